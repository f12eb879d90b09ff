"""Rollouts of the ARD-PF expert, pushed off its slot so that it shows the way back."""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from swarmlag.control.acceleration import accelerate
from swarmlag.control.ardpf import ArdPf
from swarmlag.control.setup import link_of, listening_of
from swarmlag.kernel import F32, zeros
from swarmlag.sim.loop import Flight
from swarmlag.sim.protocol import Briefing, ControllerSetup
from swarmlag.store.columns import Columns, concatenate
from swarmlag.world.batch import Batch
from swarmlag.world.draws import RandomDrift
from swarmlag.world.inbox import Inbox, Own
from swarmlag.world.scenario import Scenario

STREAM = "training"
TRAINING, VALIDATION = 0, 1  # the two runs of each cell
STATE = ("x", "y", "z", "vx", "vy", "vz")  # position as sensed; velocity as commanded
_UAV_STEPS = 2_000_000  # most that is held at once, which also caps one rollout

Cell = tuple[int, float, float]  # n_uavs, d_sep, delay


class _Pushed:
    """ARD-PF with an offset added to each follower's target (DART, arXiv 1703.09327)."""

    def __init__(self, scenario: Scenario, batch: Batch, push: float, briefing: Briefing) -> None:
        study = scenario.study
        self._expert, self._dt, self._step = ArdPf(study, briefing), study.dt, 0
        steps = study.demonstrations.push_time / study.dt if push else 1.0
        followers = range(1, batch.n_uavs)
        self._pull = RandomDrift(
            batch, study.seed, "push", followers, study.ardpf.k_att * push, steps
        )

    def command(self, own: Own, inbox: Inbox) -> F32:
        u = self._expert.acceleration(own, inbox)
        u += self._pull.value
        accelerate(self._dt, u, own.command)
        self._pull.advance(self._step)
        self._step += 1
        return u


def length(scenario: Scenario, n_uavs: int, run: int) -> int:
    """Steps in a rollout. The validation run yields fewer pairs, so it may be shorter."""
    steps = min(scenario.track.steps, _UAV_STEPS // n_uavs)
    return steps if run == TRAINING else min(steps, max(steps // 5, 1500))


def groups(scenario: Scenario) -> Iterator[list[Cell]]:
    """The grid's cells in order, in groups that are flown together."""
    grid = scenario.study.grid
    for n in grid.n_uavs:
        cells = product([n], grid.d_sep, grid.delay)
        while group := list(islice(cells, _UAV_STEPS // (n * length(scenario, n, TRAINING)))):
            yield group


def batch_of(cells: list[Cell], run: int) -> Batch:
    return Batch.of(cells[0][0], [cell[1:] for cell in cells], range(run, run + 1), STREAM)


def _record(scenario: Scenario, cells: list[Cell], run: int, push: float) -> F32:
    """(step, state, uav, cell)."""
    study, batch = scenario.study, batch_of(cells, run)
    name = "ardpf_delay" if study.demonstrations.delayed else "ardpf"
    setup = ControllerSetup(
        lambda briefing: _Pushed(scenario, batch, push, briefing),
        listening_of(name, study),
        link_of(name, study),
    )
    flight, runs = Flight(scenario, batch, setup), len(batch)
    states = zeros(length(scenario, batch.n_uavs, run), len(STATE), batch.n_uavs * runs)
    leader, own = flight.fleet.leader, flight.fleet.own
    for pos, vel, _ in zip(*np.hsplit(states, 2), flight.steps(), strict=False):
        pos[:, :runs], pos[:, runs:] = leader.pos, own.pos
        vel[:, :runs], vel[:, runs:] = leader.vel, own.command
    return states.reshape(len(states), len(STATE), batch.n_uavs, runs)


def _table(states: F32, run: int) -> Columns:
    step, uav = np.indices((len(states), states.shape[2]), np.int32).reshape(2, -1)
    values = {name: states[:, row].ravel() for row, name in enumerate(STATE)}
    return {"run": np.full(len(step), run, np.int32), "step": step, "uav": uav, **values}


def states_of(rollout: Columns, run: int, n_uavs: int) -> F32:
    """One run of a rollout as (step, state, uav)."""
    rows = rollout["run"] == run
    return np.stack([rollout[name][rows].reshape(-1, n_uavs) for name in STATE], axis=1)


def demonstrate(scenario: Scenario, push: float) -> Iterator[Columns]:
    """One rollout for each cell of the grid, in order."""
    for cells in groups(scenario):
        runs = {run: _record(scenario, cells, run, push) for run in (TRAINING, VALIDATION)}
        for index in range(len(cells)):
            yield concatenate(_table(states[..., index], run) for run, states in runs.items())
