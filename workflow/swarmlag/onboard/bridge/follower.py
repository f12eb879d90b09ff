"""A follower: when its `Pilot` has the vehicle, and when it is told to hold."""

import math

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from swarmlag.control.failsafe.modes import TOUCHDOWN
from swarmlag.onboard.bridge.autopilot import Autopilot, Fix
from swarmlag.onboard.bridge.envelope import Status
from swarmlag.onboard.bridge.orders import Orders
from swarmlag.onboard.bridge.swarm import Swarm
from swarmlag.onboard.pilot import Pilot, leader_message
from swarmlag.world.geometry import Z
from swarmlag.world.inbox import LEADER
from swarmlag.world.message import Message

_STOP = (0.0, 0.0, 0.0)
_STOPPING = 2.0  # s for which an autopilot that is not heard is told to stop; then it times out
_LOW = 2.0  # m below which it sets down beside a landed leader
_MISPLACED = 0.5  # spacings from its slot, beyond which it may have another's number


class Follower:
    """It takes the vehicle once, and never takes it back from the operator."""

    def __init__(self, orders: Orders, autopilot: Autopilot, swarm: Swarm) -> None:
        self._orders, self._autopilot, self._swarm = orders, autopilot, swarm
        self._slot = orders.scenario.offsets(orders.n_uavs, orders.d_sep)[orders.uav]
        autopilot.boosts = orders.scenario.study.vehicle.setpoints == "acceleration"
        self._rehearse()
        self._pilot = self._new_pilot()
        self._engaged = self._commanding = self._leader_flew = False
        self._ended = ""  # why it has given the vehicle up

    def _new_pilot(self) -> Pilot:
        orders = self._orders
        return Pilot(
            orders.scenario,
            orders.controller,
            uav=orders.uav,
            n_uavs=orders.n_uavs,
            d_sep=orders.d_sep,
            policy=orders.policy,
            max_age=orders.max_age,
        )

    def _rehearse(self) -> None:
        """Run every kernel now, since compiling one in the air would take seconds."""
        pilot, orders = self._new_pilot(), self._orders
        first = leader_message(orders.scenario, 0, orders.controller)
        for step, hold in enumerate(("", "To compile.", "")):
            pilot.step(
                step * orders.scenario.study.dt, first.pos + self._slot, _STOP, [first], hold
            )

    def step(self, fix: Fix, fault: str) -> tuple[str, str]:
        """Returns its state and the reason."""
        swarm, news = self._swarm, self._swarm.news()
        pos = (math.nan,) * 3 if fault else swarm.position(fix)
        leader = swarm.latest.get(LEADER)
        if not fault and swarm.is_due(fix.time):  # also after yielding: the others keep clear
            flown = (Status.HEADING, leader.message.heading) if self._engaged and leader else ()
            swarm.send(fix, self._pilot.message(fix.time, pos, fix.vel), *flown)
        self._commanding = False
        if ended := self._ended or self._check_mode():
            self._ended, self._engaged = ended, False
            return "yielded", f"{ended} Start this command again to let it follow."
        unsafe = self._autopilot.unsafe_parameter() if self._autopilot.firmware else ""
        if not self._engaged:
            if waiting := fault or unsafe or self._awaited():
                if not (fault or unsafe) and self._autopilot.firmware.primed:  # type: ignore[union-attr]
                    self._autopilot.command(_STOP)
                return "standby", waiting + ("" if fault else self._preflight(fix, pos))
            self._engaged, news = True, [each.message for each in swarm.latest.values()]
            unsafe = "It has just been given the vehicle."  # so that it joins as after a hold
        return self._fly(fix, pos, news, fault or unsafe or self._doubt(fix, pos))

    def _obeys(self) -> bool:
        beat, firmware = self._autopilot.heartbeat, self._autopilot.firmware
        return bool(beat and firmware and firmware.obeys(beat.custom_mode))

    def _check_mode(self) -> str:
        """Why a vehicle that it has been flying is no longer its own, if so."""
        autopilot = self._autopilot
        if not self._engaged or not autopilot.firmware:
            return ""
        if not autopilot.heartbeat:
            return "The autopilot has restarted, or no longer tells its mode."
        if not autopilot.armed:
            return "The vehicle was disarmed."
        return "" if self._obeys() else f"The vehicle has left {autopilot.firmware.mode}."

    def notice_mode(self) -> None:
        """Between positions too, so that even a short change of mode is for good."""
        self._ended = self._ended or self._check_mode()
        self._commanding &= not self._ended

    def _awaited(self) -> str:
        assert self._autopilot.firmware
        if not self._autopilot.airborne:
            return "It waits for you to take off."
        return (
            "" if self._obeys() else f"It waits for you to choose {self._autopilot.firmware.mode}."
        )

    def _preflight(self, fix: Fix, pos: tuple[float, ...]) -> str:
        """What would keep it from following, while that can still be put right on the ground."""
        leader = self._swarm.latest.get(LEADER)
        if not leader or fix.time - leader.message.time > self._orders.max_age:
            return " The leader is not heard."
        return f" {self._doubt(fix, pos) or 'The leader is heard.'}"

    def _doubt(self, fix: Fix, pos: tuple[float, ...]) -> str:
        """A reason to hold that `Pilot` cannot see."""
        swarm, orders, leader = self._swarm, self._orders, self._swarm.latest.get(LEADER)
        if twin := swarm.twin(fix.time):
            return twin
        if swarm.link.bad:
            return (
                f"The link is worse than the budget: the leader's messages are "
                f"{swarm.link.age:.2f} s old on average, and {orders.age_limit:.2f} s is allowed."
            )
        if leader and Status.LANDED in leader.status and not self._leader_flew:
            off = self._off_slot(leader.message, pos)
            if abs(off) > _MISPLACED * orders.d_sep:
                return (
                    f"It is far from its slot, which is {off.real:.0f} m east and {off.imag:.0f} m "
                    "north of here. Check --uav, and where the vehicle stands."
                )
        return ""

    def _off_slot(self, leader: Message, pos: tuple[float, ...]) -> complex:
        slot = complex(*self._slot[:Z]) * np.exp(1j * leader.heading)
        return complex(*leader.pos[:Z]) + slot - complex(*pos[:Z])

    def _fly(
        self, fix: Fix, pos: tuple[float, ...], news: list[Message], hold: str
    ) -> tuple[str, str]:
        pilot, autopilot, leader = self._pilot, self._autopilot, self._swarm.latest.get(LEADER)
        command = pilot.step(fix.time, pos, fix.vel, news, hold)
        state, reason = str(pilot.state), hold if math.isnan(pos[Z]) else pilot.reason
        acceleration = pilot.acceleration
        if leader and Status.LANDED not in leader.status:
            self._leader_flew |= leader.message.pos[Z] > _LOW
        elif self._leader_flew and state == "following" and pos[Z] < _LOW:
            # A barometer drifts, so the slot may be above the ground. The autopilot must feel it.
            command[Z] = min(command[Z], -min(TOUCHDOWN, self._descent))
            state, reason, acceleration = "landing", "The leader has landed.", np.zeros(3)
        if autopilot.landed_state == mavlink.MAV_LANDED_STATE_ON_GROUND:
            self._ended = "The vehicle has landed."
            command = acceleration = np.zeros(3)  # it must not take off
        self._commanding = True
        autopilot.command(command, acceleration)
        return state, reason

    @property
    def _descent(self) -> float:
        return self._orders.scenario.study.vehicle.descent or TOUCHDOWN

    def lose_autopilot(self, seconds: float) -> None:
        """It may still hear us. Later the operator may be flying it, so nothing more is sent."""
        if self._commanding and seconds < _STOPPING:
            self._autopilot.command(_STOP)
        elif self._engaged:
            self._ended = self._ended or "The autopilot was not heard for too long."

    def leave(self) -> None:
        if self._commanding and not self._ended:
            self._autopilot.command(_STOP)
