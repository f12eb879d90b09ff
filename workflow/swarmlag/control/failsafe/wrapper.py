"""The failsafe around a controller and its safety filter."""

from collections.abc import Callable

import numpy as np

from swarmlag.control.failsafe.detour import aisles
from swarmlag.control.failsafe.modes import (
    HOLDING,
    LANDING,
    RETURNING,
    Orders,
    Rules,
    State,
    Step,
    decide,
    obey,
)
from swarmlag.control.safety.agreement import limits_of, passing_gap
from swarmlag.kernel import F32, F64, bind, f32, zeros
from swarmlag.settings import Study
from swarmlag.sim.protocol import Briefing, Controller
from swarmlag.world.inbox import LEADER, Inbox, Own
from swarmlag.world.vehicles.base import UNLIMITED

_ACTIONS = {None: HOLDING, "hold": HOLDING, "return": RETURNING, "land": LANDING}
_NOTICE = 0.5  # share of the timeout after which a follower that hears nobody steps out
_MISSED = 2.5  # but not before this many messages were due
_GAIN_TIMES_RESPONSE, _HIGHEST_GAIN = 0.8, 2.0  # the latter in 1/s
_GENEROUS = 1.25  # on the filter's passing height, since the step ends by the clock
_SETTLING = 2  # time constants that a step is given, besides its time at full rate


def _rules(study: Study, briefing: Briefing) -> Rules:
    vehicle, timeout, airspace = briefing.vehicle, study.follow.timeout, briefing.airspace
    return Rules(
        dt=briefing.dt,
        timeout=timeout,
        notice=min(max(_NOTICE * timeout, _MISSED / study.link.rate), timeout),
        action=_ACTIONS[study.failsafe.action],
        gain=min(_GAIN_TIMES_RESPONSE / max(vehicle.response, briefing.dt), _HIGHEST_GAIN),
        lag=vehicle.response,
        a_max=vehicle.a_max or UNLIMITED,
        v_max=vehicle.v_max,
        climb=vehicle.climb,
        descent=vehicle.descent,
        homeward=briefing.leader_speed,
        ground=airspace.ground,
        level_ground=min(airspace.floor, 0) if np.isfinite(airspace.floor) else 0,
    )


def _step(study: Study, briefing: Briefing, rules: Rules, slots: F64) -> Step:
    """Upwards, unless it will land or there is no room. Only a level formation has a way out."""
    gap = _GENEROUS * passing_gap(study.safety, briefing, slots)
    limits = limits_of(study.safety, rules.timeout, briefing)
    low, high = briefing.airspace.cruise
    room = {gap: high + gap <= limits.highest, -gap: low - gap >= limits.lowest}
    ways = [-gap] if rules.action == LANDING else [gap, -gap]
    rise = next((way for way in ways if room[way]), 0.0)
    rate = rules.climb if rise > 0 else rules.descent
    return Step(f32(rise), f32(abs(rise) / rate + _SETTLING / rules.gain if rise else 0))


class _Ordered:
    """The controller as the filter sees it: with the failsafe's orders in place of its own."""

    def __init__(self, controller: Controller, orders: F32) -> None:
        self.controller, self._orders, self.active = controller, orders, False
        self._level = Orders(*orders).guarded_level

    def command(self, own: Own, inbox: Inbox) -> F32:
        wish = self.controller.command(own, inbox)
        if self.active:
            obey(self._orders, True, wish)
            if own.advice:  # a follower under orders is not making for its slot
                own.advice.doubt *= self._level == 0
        return wish


class Failsafe:
    """After `follow.timeout` without the leader, a follower holds, lands or returns."""

    def __init__(
        self,
        study: Study,
        briefing: Briefing,
        build: Callable[[], Controller],
        guard: Callable[[Controller], Controller],
    ) -> None:
        """`build` makes the controller, and `guard` wraps one in the safety filter, if any."""
        lanes, uavs, rules = briefing.lanes, briefing.uavs, _rules(study, briefing)
        formations, of_run = np.unique(briefing.formation.T, axis=0, return_inverse=True)
        ways = np.stack([aisles(slots)[:, uavs] for slots in formations], axis=-1)
        steps = np.array([_step(study, briefing, rules, slots) for slots in formations]).T
        plans = (
            np.ascontiguousarray(briefing.formation.transpose(2, 0, 1), np.float32),
            np.repeat(uavs, briefing.runs).astype(np.int32),
            np.ascontiguousarray(ways[..., of_run.ravel()].reshape(-1, lanes), np.float32),
            np.ascontiguousarray(np.tile(steps[:, of_run.ravel()], len(uavs))),
        )
        states, self._orders = (zeros(len(each._fields), lanes) for each in (State, Orders))
        self.state, self._at_rest, self._started = State(*states), zeros(3, lanes), False
        self._decide = bind(decide, *plans, states, self._orders)
        self._build, self._guard = build, guard
        self.stopped = False  # set on a vehicle, to hold although the leader is heard
        self._timeout, self._rules = rules.timeout, np.array(rules, float)
        self._stopping = np.array(rules._replace(timeout=-briefing.dt, action=HOLDING), float)
        self.restart()

    def restart(self) -> None:
        """With a new controller and filter. Home is not forgotten, nor a landing or return."""
        self.ordered = _Ordered(self._build(), self._orders)
        self._guarded = self._guard(self.ordered)

    def command(self, own: Own, inbox: Inbox) -> F32:
        if not self._started:
            state, self._started = self.state, True
            state.home_x[:], state.home_y[:], state.home_z[:] = own.pos
        went = inbox.vel[LEADER] if len(inbox.vel) else self._at_rest
        heard = inbox.pos, went, inbox.age, inbox.facing, inbox.silence
        stopped = self.stopped and inbox.silence.max() <= self._timeout
        rules = self._stopping if stopped else self._rules
        active = self._decide(rules, own.pos, own.vel, *heard)
        self.ordered.active = active
        wish = self._guarded.command(own, inbox)
        if active:
            obey(self._orders, False, wish)
        return wish
