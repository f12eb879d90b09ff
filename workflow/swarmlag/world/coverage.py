"""Messages that a link would deliver, but for the distance or a radio that is out."""

import numpy as np

from swarmlag.kernel import F32, F64, I32, bind, f32, kernel, u32, zeros
from swarmlag.settings.world import Outage
from swarmlag.world.geometry import Vector, at, minus, norm
from swarmlag.world.links.base import NOTHING, Links
from swarmlag.world.timing import SLACK


@kernel
def _drop_far(
    ages: F32, sources: I32, leader: F32, own: F32, reach: float, relay: bool, station: Vector
) -> None:
    """Through a `relay`, both ends must be in reach of its `station`, and not of each other."""
    runs = leader.shape[1]
    for peer in range(ages.shape[0]):
        senders, first = (own, runs) if peer else (leader, 0)
        for lane in range(ages.shape[1]):
            sender, receiver = at(senders, u32(sources[peer, lane] - first)), at(own, lane)
            if relay:
                hop = max(norm(*minus(sender, station)), norm(*minus(receiver, station)))
            else:
                hop = norm(*minus(sender, receiver))
            if hop > f32(reach):
                ages[peer, lane] = NOTHING


@kernel
def _drop_out(
    sources: I32, longest: int, uavs: I32, starts: F64, ends: F64, ages: F32, step: int
) -> None:
    """One outage: in each run, a UAV's radio is out from a start to an end, in steps."""
    runs = len(uavs)
    for run in range(runs):
        start, end, out = starts[run], ends[run], uavs[run] * runs + run
        if not start <= step <= end + longest:
            continue
        for lane in range(run, ages.shape[1], runs):
            deaf = runs + lane == out and step < end
            for peer in range(len(ages)):
                if deaf or (sources[peer, lane] == out and start <= step - ages[peer, lane] < end):
                    ages[peer, lane] = NOTHING


def _drawn(links: Links, index: int, outage: Outage) -> tuple[I32, F64, F64]:
    """What is left to chance is drawn for each run, so that the outage ends in the flight."""
    batch, study = links.batch, links.scenario.study
    who, when = (batch.keys(study.seed, "outage", [2 * index, 2 * index + 1]) + 0.5) / 2**32
    uav = 1 + who * (batch.n_uavs - 1) if outage.uav is None else np.full(len(batch), outage.uav)
    latest = max(links.scenario.track.steps * study.dt - outage.seconds, 0)
    at = when * latest if outage.at is None else np.full(len(batch), outage.at)
    return uav.astype(np.int32), at / study.dt - SLACK, (at + outage.seconds) / study.dt - SLACK


class Coverage:
    def __init__(self, links: Links, longest: int) -> None:
        """No message takes more than `longest` steps."""
        link, fleet, sources = links.scenario.study.link, links.fleet, links.sources
        self._ages, self._drop_far = zeros(*sources.shape), None
        if link.range:
            ends, station = (fleet.leader.pos, fleet.own.pos), links.scenario.track.pos[0]
            reach = link.range, link.relay, tuple(station.astype(f32))
            self._drop_far = bind(_drop_far, self._ages, sources, *ends, *reach)
        self._outages = [
            bind(_drop_out, sources, longest, *_drawn(links, *each), self._ages)
            for each in enumerate(link.outages)
        ]

    def heard(self, step: int, arriving: F32) -> F32:
        """What is left of `Link.deliver`."""
        self._ages[:] = arriving
        if self._drop_far:
            self._drop_far()
        for drop_out in self._outages:
            drop_out(step)
        return self._ages
