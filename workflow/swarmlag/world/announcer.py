"""The route that a leader announces, predicted from its mission and its present state."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from swarmlag.kernel import F32, F64
from swarmlag.world.announcement import announce, as_sent, strides
from swarmlag.world.autopilots import AUTOPILOTS
from swarmlag.world.inbox import KNOT_FIELDS, KNOT_TIME, KNOTS
from swarmlag.world.leaders import leader_for
from swarmlag.world.leaders.sampling import averaged
from swarmlag.world.leaders.whereabouts import Progress
from swarmlag.world.scenario import Scenario
from swarmlag.world.timing import steps_covering
from swarmlag.world.track import Track
from swarmlag.world.waypoints import Waypoints

# A simulated autopilot flies its plan exactly, and no real one does. So it predicts from a plan
# that is averaged over this long to either side, which misleads as much as the firmware does.
_BLUR_SECONDS = 1.3
_OFF_HEADING = 0.5  # rad from the planned heading, at which the plan's turns say nothing
_SLOW = 0.3  # of the plan's top speed; well below this, a leader's speed says little of its pace
_PACES = 0.5, 2.0  # the least and the most that are believed


def plan_of(scenario: Scenario) -> Track | None:
    """The flight that the leader's mission should give; None for a recording without one."""
    if not scenario.route.recorded:
        return scenario.track
    if (mission := scenario.plan) is None:
        return None
    if scenario.study.vehicle.preset == "paper":  # what was recorded was no exact leader
        scenario = scenario.changed({"vehicle.preset": "multirotor"})
    plan = replace(scenario, waypoints=mission).track
    return replace(plan, pos=plan.pos + scenario.route.pos[0] - mission.pos[0])


def _head_start(mission: Waypoints, leader: str) -> float:
    """Seconds by which a leader that is already armed takes off sooner than its plan."""
    arming = AUTOPILOTS[leader].arming if leader in AUTOPILOTS and mission.on_ground else 0.0
    return max(arming - float(mission.hold[0]), 0.0)


def _blurred(track: Track, dt: float) -> Track:
    reach = min(round(_BLUR_SECONDS / dt), track.steps)
    pos, vel, heading = (
        averaged(np.pad(values, [(reach, reach), (0, 0)], "edge"), 2 * reach + 1)
        for values in (track.pos, track.vel, track.heading[:, None])
    )
    return replace(track, pos=pos, vel=vel, heading=heading[:, 0])


class Announcer:
    """It finds the leader's place on a plan, and tells how the plan goes on from there."""

    def __init__(
        self, scenario: Scenario, plan: Track | None = None, preview: float | None = None
    ) -> None:
        """Unless they are given, the plan is the mission's and the preview is `link.preview`."""
        leader = leader_for(scenario.study.vehicle.preset, scenario.plan or scenario.waypoints)
        start = 0.0 if plan else _head_start(scenario.plan or scenario.route, leader)
        study, plan = scenario.study, plan or plan_of(scenario)
        preview = study.link.preview if preview is None else preview
        self._progress = Progress(plan, study.dt, start) if plan and preview else None
        if plan and preview:
            self._routes = announce(plan, study.dt, preview, closely=study.vehicle.lag > 0)
            self._strides, self._vel, self._heading = (
                strides(plan, study.dt),
                plan.vel,
                plan.heading,
            )
            self._slow = _SLOW * np.linalg.norm(plan.vel, axis=1).max()

    def route(self, pos: ArrayLike, vel: ArrayLike, elapsed: float, heading: float = np.nan) -> F32:
        """`Message.route` for a leader in this state, `elapsed` seconds after the last call.

        It is all zeros while the leader is not flying its mission, or the formation's
        `heading` is given and is not the planned one.
        """
        return self.routes(np.hstack([pos, vel], dtype=np.float64)[None], elapsed, heading)[0]

    def routes(self, states: F64, elapsed: float, heading: F64 | float = np.nan) -> F32:
        """The same for (step, position and velocity), each from the states up to its own."""
        routes = np.zeros((len(states), KNOTS, KNOT_FIELDS), np.float32)
        if self._progress is None:
            return routes
        places = np.array([self._progress.step(state, elapsed) for state in states])
        turned = heading - self._heading[np.nan_to_num(places).astype(int)]
        on_plan = np.isfinite(places) & ~(np.cos(turned) < np.cos(_OFF_HEADING))
        shares, steps = np.modf(places[on_plan])
        steps, shares = steps.astype(int), shares[:, None]
        knots, flown = self._routes[steps], shares * self._strides[steps]
        routes[on_plan] = (knots - flown[:, None]) * (knots[..., [KNOT_TIME]] > 0)
        planned = (1 - shares) * self._vel[steps] + shares * self._vel[steps + (shares[:, 0] > 0)]
        routes[on_plan, :, KNOT_TIME] /= self._pace(states[on_plan, 3:], planned)[:, None]
        return as_sent(routes)

    def _pace(self, vel: F64, planned: F64) -> F64:
        """A leader that is slower than planned, as in a headwind, is taken to stay so."""
        ahead, squares = ((vel - planned) * planned).sum(axis=1), (planned**2).sum(axis=1)
        return np.clip(1 + ahead / (squares + self._slow**2), *_PACES)


def _simulated_routes(scenario: Scenario, preview: float) -> tuple[F32, int]:
    study, recorded = scenario.study, scenario.route.recorded
    exact = leader_for(study.vehicle.preset, scenario.waypoints) == "exact"
    # A route that begins in the air is the rest of a flight, and was announced on the way there.
    # But no leader knows when its operator will tell it to take off.
    foreseen = exact or not (recorded or scenario.route.on_ground)
    wait = int(steps_covering(preview, study.dt)) * foreseen
    track = scenario.track.delayed(wait)
    if exact:
        return announce(track, study.dt, preview, closely=study.vehicle.lag > 0), wait
    plan = None if recorded else _blurred(track, study.dt)
    states = np.hstack([track.pos, track.vel])
    routes = Announcer(scenario, plan, preview).routes(states, study.dt, track.heading)
    if not recorded:  # no leader is trusted with more notice than the one that was measured
        routes[: round(_head_start(scenario.route, "arducopter") / study.dt)] = 0
    return np.pad(routes, [(1, 0), (0, 0), (0, 0)]), wait + 1


def route_table(scenario: Scenario, preview: float) -> tuple[F32, int]:
    """`Inbox.route` as a study's leader sends it at each step, and the row of step 0.

    Only the exact leader knows its own future. Any other predicts it.
    """
    return scenario.once(("route", preview), lambda: _simulated_routes(scenario, preview))
