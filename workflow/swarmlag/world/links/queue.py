"""Links whose messages are sent at a rate, spend time in flight and may never arrive."""

from abc import ABC, abstractmethod

import numpy as np

from swarmlag.kernel import (
    F32,
    I32,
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
from swarmlag.limits import check_backlog
from swarmlag.world.inbox import LEADER
from swarmlag.world.links.base import NOTHING, Links
from swarmlag.world.scenario import Scenario
from swarmlag.world.timing import steps_covering


def check_queue(
    scenario: Scenario, longest: float, n_uavs: int, cause: str = "search.max_delay allows"
) -> None:
    """Refuse a delay of `longest` seconds if the messages in flight would not fit in memory."""
    study = scenario.study
    check_backlog(longest + 1 / study.link.rate, study.dt, n_uavs, cause)


@kernel
def _post(
    phases: F32, transit: F32, slot_of: I32, due: F32, waits: F32, step: int, start: float
) -> None:
    """File each message's age under the first step after its arrival.

    It is sent `start` plus its phase after this step. It overwrites an earlier message that is due
    at the same step. The last row of `due` takes the lost ones. `waits` has the time from the
    arrival of the leader's message to that step.
    """
    slots = i32(due.shape[1] - 1)
    now, waited = i32(step % slots), waits[-1]  # the last row is scratch
    for peer in range(transit.shape[0]):
        for lane in lanes_of(transit):
            sent, steps = f32(start) + phases[peer, lane], transit[peer, lane]
            wait = max(np.ceil(sent + steps), f32(0))
            slot = i32(now + i32(wait))
            slot = i32(slot - slots) if slot >= slots else slot
            slot_of[lane] = slot if steps >= 0 else slots
            transit[peer, lane], waited[lane] = wait - sent, wait - (sent + steps)
        for lane in scattered(transit):
            due[peer, u32(slot_of[lane]), lane] = transit[peer, lane]
        if peer == LEADER:
            for lane in scattered(transit):
                waits[u32(slot_of[lane]), lane] = waited[lane]


@kernel
def _collect(due: F32, ages: F32, step: int) -> None:
    now = step % (due.shape[1] - 1)
    for peer in range(ages.shape[0]):
        arriving = due[peer, now]
        for lane in lanes_of(ages):
            ages[peer, lane] = arriving[lane]
            arriving[lane] = NOTHING


class Queue(ABC):
    """A subclass says how long each message takes.

    Times are in steps, but not whole ones: each UAV sends once a period, from a phase of its own.
    So neither the traffic nor a message's age depends on the length of a step.
    """

    def __init__(self, links: Links, slowest: F32) -> None:
        """`slowest` (run,) is the longest transit."""
        study, batch = links.scenario.study, links.batch
        self.period = 1 / (study.link.rate * study.dt)
        self.phases = (links.shares("phase") * self.period).astype(f32)  # (source,)
        self.longest = np.ceil(slowest).astype(np.int32) + 1  # it waits for the next step
        self._number = 0  # of the next message
        self._ages, self._transit = zeros(2, *links.sources.shape)
        # Before the start, messages took the nominal delay and none was lost.
        nominal = batch.per_lane(steps_covering(batch.delay, study.dt))
        waits = np.arange(self.longest.max() + np.ceil(self.period) + 2)[:, None] < nominal
        due = zeros(links.peers, *waits.shape)
        due[:] = np.where(waits, nominal, NOTHING)
        waited, slot_of = zeros(len(waits) + 1, len(nominal)), zeros(len(nominal), dtype=np.int32)
        self.waited, self._waits = waited[0], list(waited[:-2])
        phases = aligned(self.phases[links.sources])
        self._post = bind(_post, phases, self._transit, slot_of, due, waited)
        self._collect = bind(_collect, due, self._ages)

    @abstractmethod
    def send(self, number: int, transit: F32) -> None:
        """Fill in the steps that each link's `number`th message takes, or NOTHING if it is lost."""

    def deliver(self, step: int) -> F32:
        while (start := self._number * self.period - step) <= 0:
            self.send(self._number, self._transit)
            self._post(step, start)
            self._number += 1
        self._collect(step)
        self.waited = self._waits[step % len(self._waits)]
        return self._ages
