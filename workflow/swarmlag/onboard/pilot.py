"""The controller that was simulated, filter included, for one vehicle."""

import math
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import NDArray

from swarmlag import limits
from swarmlag.control.failsafe.modes import HOLDING, LANDING, REJOINING, RETURNING
from swarmlag.control.failsafe.wrapper import Failsafe
from swarmlag.control.setup import heard_by, setup_of
from swarmlag.errors import InputError
from swarmlag.kernel import zeros
from swarmlag.onboard.mailbox import Mailbox
from swarmlag.onboard.sender import Bounds
from swarmlag.sim.briefing import brief
from swarmlag.sim.shaping import Shaping
from swarmlag.store.policy import Policy
from swarmlag.world.announcer import route_table
from swarmlag.world.batch import Batch
from swarmlag.world.geometry import Z
from swarmlag.world.inbox import LEADER, Own
from swarmlag.world.leader_messages import yaw_table
from swarmlag.world.message import Message, numbers, parts_read
from swarmlag.world.scenario import Scenario
from swarmlag.world.timing import SLACK, steps_covering

State = Literal["waiting", "following", "holding", "landing", "returning"]
_STATES: dict[int, State] = {HOLDING: "holding", LANDING: "landing", RETURNING: "returning"}

_CLOCK_SECONDS = 0.5  # by which good clocks may differ, besides the study's `link.clock_error`
_CLOCK_SIGMAS = 6  # of one clock's error: over four of the difference of two
_OVERSPEED, _WIND = 2.0, 10.0  # no true speed exceeds this many times the top speed, plus m/s
_FARTHEST = 1000.0  # m beyond its slot from which a follower still sets out for the leader
_AIRBORNE, _CLIMBING = 2.0, 0.2  # m and m/s, either of which shows that a leader has taken off
_SINKING = 0.4  # 1/s: so gently that it does not overshoot towards the ground
_HUGE = 1e18  # m/s: the square of a larger command would overflow
_LONGEST_CALL = 1.0  # s: a longer wait between calls allows no larger change of command


def leader_message(scenario: Scenario, step: int, controller: str | None = None) -> Message:
    """What the scenario's leader sends at a step. Before step 0 it waits at the start.

    If a controller is named, the message holds only what that one reads.
    """
    if not isinstance(step, Integral) or step > scenario.track.steps:
        raise InputError(f"step is {step!r}, but must be whole and at most {scenario.track.steps}.")
    study, track, at = scenario.study, scenario.track, max(step, 0)
    heading, _, _, turn = yaw_table(scenario)[:, at]
    routes, start = route_table(scenario, study.link.preview)
    velocity, route = track.vel[at] * (step >= 0), routes[max(start + step, 0)]
    message = Message(LEADER, step * study.dt, track.pos[at], velocity, heading, turn, route)
    return message.only(parts_read(heard_by(controller, study), LEADER)) if controller else message


def _check_formation(scenario: Scenario, uav: int, n_uavs: int, d_sep: float) -> None:
    if not (isinstance(n_uavs, Integral) and 2 <= n_uavs <= limits.UAVS):
        raise InputError(f"n_uavs is {n_uavs!r}, but must be whole, from 2 to {limits.UAVS}.")
    if scenario.slots is not None and n_uavs != len(scenario.slots):
        raise InputError(f"n_uavs is {n_uavs}, but formation.file has {len(scenario.slots)} UAVs.")
    if not (isinstance(uav, Integral) and 0 < uav < n_uavs):
        raise InputError(f"uav is {uav!r}, but the followers are 1 to {n_uavs - 1}.")
    if not 0 < numbers("d_sep", d_sep) * n_uavs < limits.RANGE_METRES:
        raise InputError(f"d_sep is {d_sep!r}, but must be a spacing above 0, in metres.")


class Pilot:
    """Whatever arrives, `step` returns a finite velocity within the vehicle's limits.

    After each step, `state` says what it is doing and `reason` says why.
    """

    def __init__(
        self,
        scenario: Scenario,
        controller: str,
        *,
        uav: int,
        n_uavs: int,
        d_sep: float,
        policy: Policy | None = None,
        max_age: float | None = None,
    ) -> None:
        """A message that arrives over `max_age` seconds old is refused; unset, `follow.timeout`."""
        if scenario.points:
            raise InputError("The study has a sweep. Write the values to fly in its place.")
        _check_formation(scenario, uav, n_uavs, d_sep)
        self._study = study = scenario.study
        oldest = study.follow.timeout if max_age is None else numbers("max_age", max_age)
        most = limits.DELAY_STEPS * study.dt
        if not 0 < oldest <= most:
            raise InputError(f"max_age is {oldest:g} s, but must be above 0 and at most {most:g}.")
        self._setup = setup = setup_of(controller, study, policy, onboard=True)
        batch = Batch.of(n_uavs, [(d_sep, 0)], range(1))
        briefing = brief(
            scenario, batch, steps_covering([oldest], study.dt), setup.listening.nearest
        )
        self._briefing = replace(briefing, uavs=np.array([uav]))
        self._controller = cast(Failsafe, setup.build(self._briefing))

        clock = _CLOCK_SECONDS + _CLOCK_SIGMAS * study.link.clock_error
        speed = _OVERSPEED * max(briefing.vehicle.v_max, briefing.leader_speed) + _WIND
        bounds = Bounds(oldest * (1 + SLACK), clock, speed, setup.listening.freshest)
        offsets = scenario.offsets(n_uavs, d_sep)
        peers = self._briefing.peers[0].tolist()
        self._mailbox = Mailbox(peers, offsets, setup.listening, bounds)
        self._farthest = _FARTHEST + math.hypot(*offsets[uav])

        self._uav, self._own, self._wish = uav, Own(1), zeros(3, 1)
        self._shaping = Shaping(self._briefing.vehicle, self._own)
        self._last: float | None = None  # the vehicle's clock at the last step
        self._steady = 0.0  # s of flight: goes on when that clock goes back
        self._owed = 0.0  # steps of the controller that are due
        self._idle = 0.0  # s since the controller last flew
        self._before_takeoff = scenario.route.on_ground
        self.state: State = "waiting"
        self.reason = "The leader has not been heard."

    @property
    def bad_packets(self) -> int:
        """How many could not be unpacked."""
        return self._mailbox.bad_packets

    @property
    def acceleration(self) -> NDArray[np.float64]:
        """The setpoint to send with the last velocity, m/s²: zero unless the study asks for one."""
        return self._own.boost[:, 0].astype(np.float64)

    def message(self, now: float, pos: Any, vel: Any) -> Message:
        """What this vehicle tells the others: only what their controller reads."""
        return Message(self._uav, now, pos, vel).only(parts_read(self._setup.listening, self._uav))

    def step(
        self, now: float, pos: Any, vel: Any, messages: Iterable[Message | bytes], hold: str = ""
    ) -> NDArray[np.float64]:
        """The velocity to fly, from the time, own state, and the messages or packets that are new.

        Call it about every `dt`. Limits go by `now`, however often that is. `hold` is a reason
        of your own to stop: it then holds as in a silence, but never lands or returns for that.
        """
        now, pos, vel = numbers("now", now), numbers("pos", pos, (3,)), numbers("vel", vel, (3,))
        elapsed = self._advance(now)
        self._mailbox.receive(messages, now, self._steady)
        if obstacle := self._obstacle(now, elapsed, pos, vel):
            self._hold(obstacle, elapsed)
        else:
            self._own.pos[:, 0], self._own.vel[:, 0] = pos, vel
            self._controller.stopped = bool(hold)
            self._follow(elapsed, hold)
        return self._own.command[:, 0].astype(np.float64)

    def _advance(self, now: float) -> float:
        """The seconds since the last step; one `dt` where the clock cannot tell."""
        elapsed = math.nan if self._last is None else now - self._last
        elapsed = min(elapsed, limits.FLIGHT_SECONDS) if elapsed >= 0 else self._study.dt
        self._last, self._steady = now if math.isfinite(now) else None, self._steady + elapsed
        return elapsed

    def _obstacle(self, now: float, elapsed: float, pos: Any, vel: Any) -> str:
        """What keeps it from following, if anything."""
        leader, speed = self._mailbox.leader, self._mailbox.bounds.speed
        if not math.isfinite(now):
            return "The vehicle's own time is not a number."
        if not (math.hypot(*pos) < 2 * limits.RANGE_METRES and math.hypot(*vel) <= speed):
            return "The vehicle's own position or velocity is impossible."
        if leader.held is None:
            return f"The leader has not been heard{leader.why}"
        distance, silence = math.dist(pos, leader.held.pos), self._steady - leader.heard_at
        if min(elapsed, silence) > self._study.follow.timeout:  # one wrong time must not land it
            return f"The vehicle's own clock has leapt by {elapsed:.1f} s."
        pursuing = self._controller.state.mode[0] < RETURNING
        if distance > self._farthest and pursuing and silence <= self._study.follow.timeout:
            return f"The leader is {distance:,.0f} m away, too far to follow."
        return ""

    def _hold(self, reason: str, elapsed: float) -> None:
        self.state = "waiting" if self._mailbox.leader.held is None else "holding"
        self.reason, self._idle, self._wish[:] = reason, self._idle + elapsed, 0
        self._shape(elapsed)
        self._own.boost[:] = 0  # its own velocity may be unknown

    def _follow(self, elapsed: float, hold: str) -> None:
        """Step the controller once for each `dt` that has passed, as the simulator does."""
        if self._idle > self._study.follow.timeout:  # what it remembers is out of date
            self._controller.restart()
        elapsed = min(elapsed, _LONGEST_CALL)
        self._owed += elapsed / self._study.dt
        steps = max(round(self._owed), self._idle > 0 or self.state == "waiting")
        self._owed, self._idle = max(self._owed - steps, -0.5), 0.0
        for done in range(steps):
            self._mailbox.fill(self._steady - elapsed * (1 - (done + 1) / steps))
            if fault := self._ask_controller():
                self._idle = math.inf
                return self._hold(fault, elapsed * (1 - done / steps))
            self._await_takeoff()
            self._shape(elapsed / steps)
        if not steps:
            self._shape(elapsed)
        self._explain(hold)

    def _explain(self, hold: str) -> None:
        """Set the state and the reason from the failsafe's mode."""
        leader, mode = self._mailbox.leader, int(self._controller.state.mode[0])
        self.state, silence = _STATES.get(mode, "following"), self._steady - leader.heard_at
        if self.state == "following":
            self.reason = "The leader's messages are good."
            self.reason += " It is on its way back to its slot." * (mode == REJOINING)
            self.reason += self._mailbox.unheard(self._steady - self._study.follow.timeout)
        elif hold and self.state == "holding" and silence <= self._study.follow.timeout:
            self.reason = hold
        elif silence > self._study.follow.timeout or self.state == "holding":
            self.reason = f"The leader has been silent for {silence:.1f} s{leader.why}"
        else:
            self.reason = f"The leader was silent for too long, and {self.state} is for good."

    def _ask_controller(self) -> str:
        """Update the wish, or say why not."""
        try:
            self._wish[:] = self._controller.command(self._own, self._mailbox.inbox)
        except InputError as error:  # from a user's controller
            return f"The controller failed: {error}"
        sound = math.hypot(*self._wish[:, 0].tolist()) < _HUGE
        return "" if sound else "The controller's command is not a number."

    def _await_takeoff(self) -> None:
        """A follower that has lifted off first does not go back down to a slot on the ground.

        It does go back to the height at which it began, if the filter has lifted it.
        """
        leader, landing = self._mailbox.leader.held, self._controller.state.mode[0] == LANDING
        if self._before_takeoff and leader and not landing:
            rising = leader.vel[Z] > _CLIMBING and self._wish[Z, 0] > 0
            self._before_takeoff = not (rising or leader.pos[Z] > _AIRBORNE)
            if self._before_takeoff:
                lifted = np.maximum(self._own.pos[Z] - self._controller.state.home_z, 0)
                self._wish[Z] = np.maximum(self._wish[Z], -_SINKING * lifted)

    def _shape(self, elapsed: float) -> None:
        self._shaping.send(self._wish, min(elapsed, _LONGEST_CALL))
