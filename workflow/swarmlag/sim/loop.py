"""The one loop that flies every controller, link and vehicle."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from swarmlag.sim.briefing import brief
from swarmlag.sim.metrics import Metrics
from swarmlag.sim.pieces import filled, pieces
from swarmlag.sim.protocol import ControllerSetup
from swarmlag.sim.shaping import Shaping
from swarmlag.store.columns import Columns, concatenate
from swarmlag.world.batch import Batch
from swarmlag.world.fleet import Fleet
from swarmlag.world.inbox import Inbox, Own
from swarmlag.world.radio import Radio
from swarmlag.world.scenario import Scenario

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


def fly_pieces(
    scenario: Scenario, batch: Batch, setup: ControllerSetup, give_up: GiveUp | None = None
) -> Iterator[tuple[Columns, bool]]:
    """Each piece's rows, and whether it flew to the end. It lands once `give_up` says so."""
    for piece in pieces(scenario, batch, setup):
        runs = len(piece)
        flight, whole = Flight(scenario, filled(piece), setup), True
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
