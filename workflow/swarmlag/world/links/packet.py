"""A packet radio: a delay drawn for each message, and loss in bursts."""

import numpy as np

from swarmlag.errors import InputError
from swarmlag.kernel import (
    F32,
    F64,
    I32,
    U32,
    aligned,
    bind,
    f32,
    i32,
    kernel,
    lanes_of,
    scattered,
    u32,
    zeros,
)
from swarmlag.world.draws import draw
from swarmlag.world.links.base import Links
from swarmlag.world.links.loss import Loss, check_loss
from swarmlag.world.links.queue import Queue, check_queue
from swarmlag.world.scenario import Scenario

_LEVELS = 1024  # of a table of delays
_SHARES = (np.arange(_LEVELS) + 0.5) / _LEVELS
_BITS = 22  # of a draw: few enough that its root stays below 1 in float32


def _quantiles(distribution: str, jitter: float) -> F64:
    """Equally likely, rising delays with mean 1 and a standard deviation of about `jitter`."""
    from scipy import special  # slow to import

    if jitter == 0 or distribution == "uniform":
        values = 1 + jitter * np.sqrt(12) * (_SHARES - 0.5)
    elif distribution == "lognormal":
        values = np.exp(np.sqrt(np.log1p(jitter**2)) * special.ndtri(_SHARES))
    else:
        values = special.gammaincinv(max(jitter, 1e-4) ** -2, _SHARES)
    return values / values.mean()


def _own_delays(quantiles: F64, gap: float) -> F64:
    """What to draw from, so that delays have these quantiles once no message overtakes another.

    A message takes its own draw or, if longer, its predecessor's delay less the `gap` between
    them. Delays are then distributed as F if the draws are as F(x) / F(x + gap). Entry i is
    exceeded by a share (i / levels)² of the draws, since long delays come from rare ones.
    """
    below = np.maximum.accumulate(_SHARES / np.interp(quantiles + gap, quantiles, _SHARES))
    return np.interp(1 - _SHARES**2, below, quantiles)


def check(scenario: Scenario) -> None:
    study, link = scenario.study, scenario.study.link
    check_loss(scenario)
    if link.distribution == "uniform" and link.jitter > 3**-0.5:
        raise InputError("link.jitter above 0.577 would make a uniform delay negative. Lower it.")
    longest = (study.search.max_delay or 0) * _quantiles(link.distribution, link.jitter)[-1]
    check_queue(scenario, longest, max(study.grid.n_uavs))


@kernel
def _delay(
    keys: U32,
    tables: F32,
    firsts: I32,
    places: U32,
    gap: float,
    last: F32,
    number: int,
    transit: F32,
) -> None:
    for peer in range(keys.shape[0]):
        own = transit[peer]
        for lane in lanes_of(keys):
            share = f32(i32(draw(keys[peer, lane], number) >> u32(32 - _BITS))) * f32(0.5**_BITS)
            places[lane] = firsts[lane] + i32(np.sqrt(share) * f32(_LEVELS))
        for lane in scattered(own):
            own[lane] = tables[places[lane]]
        for lane in lanes_of(keys):
            last[peer, lane] = own[lane] = max(own[lane], last[peer, lane] - f32(gap))


class Packet(Queue):
    def __init__(self, links: Links) -> None:
        study, link, batch = links.scenario.study, links.scenario.study.link, links.batch
        quantiles, mean = _quantiles(link.distribution, link.jitter), batch.delay / study.dt
        super().__init__(links, (quantiles[-1] * mean).astype(f32))
        gap = np.inf if link.reorder else self.period
        means, table_of = np.unique(mean, return_inverse=True)
        tables = np.array([_own_delays(quantiles * each, gap) for each in means], f32)
        firsts = aligned(batch.per_lane(table_of * _LEVELS), np.int32)  # of each lane's table
        places = zeros(len(firsts), dtype=np.uint32)  # scratch
        drawing = links.keys("delay"), tables.ravel(), firsts, places
        self._delay = bind(_delay, *drawing, gap, links.per_link(mean))
        self._loss = Loss(links)

    def send(self, number: int, transit: F32) -> None:
        self._delay(number, transit)
        self._loss.strike(number, transit)


build = Packet
