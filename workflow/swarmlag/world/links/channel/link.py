"""The shared channel as a link: everyone hears a message that gets through at the same moment."""

import numpy as np

from swarmlag.kernel import F32, I32, f32, kernel, lanes_of, rows
from swarmlag.limits import check_backlog
from swarmlag.world.inbox import LEADER, Listening
from swarmlag.world.links.base import NOTHING, Links, spread
from swarmlag.world.links.channel.stations import DELIVERED, I64, Messages
from swarmlag.world.links.channel.traffic import SECOND, Offer, Traffic
from swarmlag.world.links.loss import Loss, check_loss
from swarmlag.world.scenario import Scenario

_BURST = 32  # messages of one sender, besides its usual ones, that may each be lost in one step


def check(scenario: Scenario) -> None:
    study = scenario.study
    check_loss(scenario)
    offer = Offer(study.link, max(study.grid.n_uavs), Listening(preview=study.link.preview))
    cause = f"link.rate, the queues of {study.link.radio} and search.max_delay allow"
    longest = offer.slowest + 1 / offer.rate + (study.search.max_delay or 0)
    check_backlog(longest, study.dt, cause=cause)


@kernel
def _sort(
    now: int,
    delivered: I64,
    tally: I64,
    step: float,
    extra: F32,
    counts: I32,
    by_sender: F32,
    waited: F32,
) -> int:
    """Put the ages of each sender's arrivals in a column of `by_sender`, the freshest last.

    Where it has too few rows, the last is overwritten. Returns the number of rows in use.
    """
    runs, used = len(tally), 0
    counts[:] = 0
    for run in range(runs):
        messages = rows(Messages, delivered[run])
        for index in range(tally[run, DELIVERED]):
            source = messages.sender[index] * runs + run
            row = min(counts[source], len(by_sender) - 1)
            by_sender[row, source] = f32((now - messages.made[index]) / step) + extra[run]
            counts[source], used = row + 1, max(used, row + 1)
            if messages.sender[index] == LEADER:
                waited[run::runs] = (now - messages.arrived[index]) / step
    for row in range(max(used, 1)):
        for source in range(len(counts)):
            by_sender[row, source] = by_sender[row, source] if row < counts[source] else NOTHING
    return used


@kernel
def _overwrite(later: F32, ages: F32) -> None:
    for peer in range(ages.shape[0]):
        for lane in lanes_of(ages):
            ages[peer, lane] = later[peer, lane] if later[peer, lane] >= 0 else ages[peer, lane]


class Channel:
    """`delay` is added to the channel's own, and `link.loss` strikes each receiver separately."""

    def __init__(self, links: Links) -> None:
        study, batch, link = links.scenario.study, links.batch, links.scenario.study.link
        offer, self._dt = Offer(link, batch.n_uavs, links.listening), study.dt
        self.longest = np.ceil((offer.slowest + batch.delay) / study.dt).astype(np.int32) + 1
        self._traffic = traffic = Traffic(offer, batch, study.seed, study.dt)
        self._loss, self._sources = Loss(links), links.sources
        # Without loss, only a sender's freshest message matters.
        kept = int(link.rate * study.dt) + _BURST if link.loss else 1
        counts = np.zeros(batch.n_uavs * len(batch), np.int32)
        self._by_sender = np.empty((kept, len(counts)), f32)
        self._ages, self._later = np.empty((2, *links.sources.shape), f32)
        self.waited = np.zeros(links.sources.shape[1], f32)
        timing = study.dt * SECOND, (batch.delay / study.dt).astype(f32)
        self._sorting = traffic.delivered, traffic.tally, *timing, counts, self._by_sender

    def deliver(self, step: int) -> F32:
        used = _sort(self._traffic.advance(step * self._dt), *self._sorting, self.waited)
        for row in range(max(used, 1)):
            ages = self._later if row else self._ages
            spread(self._by_sender[row], self._sources, ages)
            self._loss.strike(step * len(self._by_sender) + row, ages)
            if row:
                _overwrite(ages, self._ages)
        return self._ages


build = Channel
