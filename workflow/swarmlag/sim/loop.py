"""The one loop that flies every controller, link and vehicle."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from swarmlag.kernel import BLOCK, padded
from swarmlag.sim.briefing import brief
from swarmlag.sim.metrics import Metrics
from swarmlag.sim.protocol import ControllerSetup
from swarmlag.sim.shaping import Shaping
from swarmlag.store.columns import Columns, concatenate
from swarmlag.world.batch import Batch
from swarmlag.world.fleet import Fleet
from swarmlag.world.inbox import Inbox, Own
from swarmlag.world.radio import Radio
from swarmlag.world.scenario import Scenario

_LINKS_AT_ONCE = 14_000  # more would not stay in the processor's cache
_LANES_AT_ONCE = 2048
_MOST_LINKS = 200_000  # up to which whole blocks of runs are worth more than that
_FILLER = 0.25  # the most runs that are flown only to fill a block, as a share
_BYTES_AT_ONCE = 200_000_000  # of messages in flight

GiveUp = Callable[[Columns], object]


class Flight:
    """One batch in the air."""

    def __init__(self, scenario: Scenario, batch: Batch, setup: ControllerSetup) -> None:
        scenario = self.scenario = scenario.standing(batch.n_uavs, batch.d_sep.max())
        self.fleet = Fleet(scenario, batch)
        self.radio = Radio(scenario, batch, self.fleet, setup.listening, setup.link)
        briefing = brief(scenario, batch, self.radio.link.longest, setup.listening.nearest)
        self.briefing = replace(briefing, vehicle=setup.vehicle or briefing.vehicle)
        self.controller = setup.build(self.briefing)
        self.metrics = Metrics(scenario, batch, self.fleet.pos, self.radio.held)

    def steps(self) -> Iterator[int]:
        """Fly. Each step is yielded once it is measured, before its messages are sent."""
        fleet, radio, controller, metrics = self.fleet, self.radio, self.controller, self.metrics
        shaping, dt = Shaping(self.briefing.vehicle, fleet.own), self.briefing.dt
        metrics.update(0)
        yield 0
        for step in range(self.scenario.track.steps):
            inbox = radio.exchange(step)
            shaping.send(controller.command(fleet.own, inbox), dt)
            fleet.move(step)
            metrics.update(step + 1)
            yield step + 1


def compile_controller(scenario: Scenario, batch: Batch, setup: ControllerSetup) -> None:
    """Ask it for one command, before the world's kernels are needed.

    Jobs that start together with nothing compiled then share out that work instead of repeating it.
    """
    briefing = brief(scenario, batch[[0]], np.zeros(1, np.int32), setup.listening.nearest)
    inbox = Inbox(batch.n_uavs, briefing.lanes, setup.listening)
    setup.build(briefing).command(Own(briefing.lanes), inbox)


def pieces(scenario: Scenario, batch: Batch, setup: ControllerSetup) -> Iterator[Batch]:
    """The batch in pieces of about equal size that fly fastest."""
    followers = batch.n_uavs - 1
    links = followers * setup.listening.count(batch.n_uavs)
    slowest = batch[[batch.delay.argmax()]]
    link = Radio(scenario, slowest, Fleet(scenario, slowest), setup.listening, setup.link).link
    backlog = (int(link.longest[0]) + 1) * (4 * links + 36 * batch.n_uavs)  # bytes a run
    cached = min(_LINKS_AT_ONCE // links, _LANES_AT_ONCE // followers)
    most = min(max(cached // BLOCK, 1) * BLOCK, _MOST_LINKS // links, _BYTES_AT_ONCE // backlog)
    most = max(most, 1)
    alike = [batch]
    if scenario.standing(batch.n_uavs, batch.d_sep.max()).depth:  # each spacing has its own track
        ends = np.flatnonzero(np.diff(batch.d_sep)) + 1
        alike = [batch[rows] for rows in np.split(np.arange(len(batch)), ends)]
    for each in alike:
        even = -(-len(each) // -(-len(each) // most))
        yield from each.split(min(padded(even), most))


def _filled(piece: Batch) -> Batch:
    """With its last run repeated up to a whole block, so that every row starts on a cache line."""
    runs = len(piece)
    worth_it = padded(runs) <= (1 + _FILLER) * runs
    return piece[np.arange(padded(runs)).clip(max=runs - 1)] if worth_it else piece


def fly_pieces(
    scenario: Scenario, batch: Batch, setup: ControllerSetup, give_up: GiveUp | None = None
) -> Iterator[tuple[Columns, bool]]:
    """Each piece's rows, and whether it flew to the end. It lands once `give_up` says so."""
    for piece in pieces(scenario, batch, setup):
        runs = len(piece)
        flight, whole = Flight(scenario, _filled(piece), setup), True
        for step in flight.steps():
            if give_up and step % 256 == 0 and give_up(flight.metrics.so_far()):
                whole = False
                break
        yield {name: column[:runs] for name, column in flight.metrics.so_far().items()}, whole


def fly(
    scenario: Scenario, batch: Batch, setup: ControllerSetup, give_up: GiveUp | None = None
) -> Columns:
    """Measure each run."""
    return concatenate(rows for rows, _ in fly_pieces(scenario, batch, setup, give_up))
