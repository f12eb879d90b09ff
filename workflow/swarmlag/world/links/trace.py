"""A measured log, replayed in order from a different place for each UAV's radio."""

from typing import NamedTuple

import numpy as np

from swarmlag import limits
from swarmlag.errors import InputError
from swarmlag.kernel import F32, F64, I32, f32, inline, kernel, lanes_of, rows
from swarmlag.world.links.base import NOTHING, Links, spread
from swarmlag.world.links.queue import Queue, check_queue
from swarmlag.world.scenario import Scenario
from swarmlag.world.timing import SLACK

_TICKS_A_SAMPLE = 4


def check(scenario: Scenario) -> None:
    study = scenario.study
    if study.link.file is None:
        raise InputError("link.model is trace, so link.file must name a latency log.")
    check_queue(scenario, study.search.max_delay or 0, max(study.grid.n_uavs))


class Fates(NamedTuple):
    """What becomes of a message sent at each tick of a log: that of its link's latest sample."""

    delay: F32  # (link, tick), s; NOTHING if it is lost
    tick: float  # s


def fates_of(log: F64) -> Fates:
    sent, delays, link_of = log.T
    links = [np.flatnonzero(link_of == link) for link in np.unique(link_of)]
    gaps = np.concatenate([np.diff(sent[samples]) for samples in links])
    usual = float(np.median(gaps[gaps > 0]))
    tick = max(usual / _TICKS_A_SAMPLE, np.ptp(sent) * len(links) / limits.LOG_STEPS)
    now = sent.min() + (np.arange((np.ptp(sent) + usual) / tick - SLACK) + SLACK) * tick
    latest = [own[np.maximum(np.searchsorted(sent[own], now) - 1, 0)] for own in links]
    return Fates(np.nan_to_num(delays[latest], nan=NOTHING).astype(f32), float(tick))


class _Radios(NamedTuple):
    """Where each UAV's radio is in the log: (source,)."""

    link: F64
    offset: F64  # ticks into it, at the start of the flight
    phase: F64  # ticks: of its messages


@inline
def _fate(fates: F32, radios: _Radios, source: int, ticks: float) -> float:
    """A radio that reaches the log's end goes on from its start."""
    return fates[int(radios.link[source]), int(radios.offset[source] + ticks) % fates.shape[1]]


@kernel
def _send(ticks: float, table: F64, fates: F32, first_hop: F32) -> None:
    """Each sender's delay in seconds."""
    radios = rows(_Radios, table)
    for source in range(len(first_hop)):
        first_hop[source] = _fate(fates, radios, source, ticks + radios.phase[source])


@kernel
def _relay(ticks: float, table: F64, fates: F32, tick: float, sources: I32, transit: F32) -> None:
    """Add the second hop, by the receiver's radio at the time when the first one ends."""
    radios, leaders = rows(_Radios, table), table.shape[1] - transit.shape[1]
    for peer in range(transit.shape[0]):
        for lane in range(transit.shape[1]):
            up = transit[peer, lane]
            if up >= 0:
                relayed = ticks + radios.phase[sources[peer, lane]] + up / tick
                down = _fate(fates, radios, leaders + lane, relayed)
                transit[peer, lane] = up + down if down >= 0 else f32(NOTHING)


@kernel
def _to_steps(dt: float, extra: F32, transit: F32) -> None:
    for peer in range(transit.shape[0]):
        for lane in lanes_of(transit):
            delay = transit[peer, lane]
            transit[peer, lane] = delay * f32(1 / dt) + extra[lane] if delay >= 0 else f32(NOTHING)


class Trace(Queue):
    """All who listen to one sender meet the same delay or loss, since an outage hits a radio.

    The log's links are dealt out to the UAVs in turn, one further on in each run.
    """

    def __init__(self, links: Links) -> None:
        scenario, batch, log = links.scenario, links.batch, links.scenario.log
        assert log is not None
        fates, dt = scenario.once("fates", lambda: fates_of(log)), scenario.study.dt
        self._fates, self._relay, self._sources = fates, scenario.study.link.relay, links.sources
        slowest = (1 + self._relay) * fates.delay.max(initial=0) + batch.delay
        check_queue(scenario, slowest.max(), batch.n_uavs, "link.file and the added delay give")
        super().__init__(links, (slowest / dt).astype(f32))
        dealt = np.add.outer(np.arange(batch.n_uavs), batch.run).ravel() % len(fates.delay)
        offset = links.shares("offset") * fates.delay.shape[1]
        self._radios = np.array(_Radios(dealt, offset, self.phases.astype(float) * dt / fates.tick))
        self._first_hop, self._dt = np.empty(len(dealt), f32), dt
        self._extra = batch.per_lane(batch.delay / dt).astype(f32)

    def send(self, number: int, transit: F32) -> None:
        fates, sources = self._fates, self._sources
        ticks = number * self.period * self._dt / fates.tick
        _send(ticks, self._radios, fates.delay, self._first_hop)
        spread(self._first_hop, sources, transit)
        if self._relay:
            _relay(ticks, self._radios, fates.delay, fates.tick, sources, transit)
        _to_steps(self._dt, self._extra, transit)


build = Trace
