"""The bridge's loop. It steps once for each position, so it keeps the autopilot's time."""

import math
import re
import select
import time
from collections.abc import Callable
from contextlib import suppress

from swarmlag.errors import InputError
from swarmlag.onboard.bridge.autopilot import Autopilot
from swarmlag.onboard.bridge.follower import Follower
from swarmlag.onboard.bridge.leader import Leader
from swarmlag.onboard.bridge.orders import Orders
from swarmlag.onboard.bridge.recorder import Recorder
from swarmlag.onboard.bridge.swarm import Swarm
from swarmlag.onboard.bridge.wires import Wire
from swarmlag.readers.flight_logs.log import GENERIC_PRESET
from swarmlag.world.inbox import LEADER

_SILENCE = 0.6  # s without a position after which the vehicle is stopped
_WAKING = 0.1  # s: the longest sleep
_FIGURES = re.compile(r"(?<!UAV )-?\b\d[\d.,]*")  # a reason is not repeated when only these change


class Bridge:
    def __init__(
        self,
        orders: Orders,
        key: bytes,
        autopilot: Autopilot,
        radio: Wire | None,
        recorder: Recorder,
        show: Callable[[str], None],
    ) -> None:
        """Without a `radio`, the swarm's messages go over the autopilot's connection."""
        self._orders, self._autopilot, self._radio = orders, autopilot, radio
        self._recorder, self._show = recorder, show
        self._swarm = Swarm(orders, key, radio.write if radio else autopilot.carry, recorder)
        self._role = (Leader if orders.uav == LEADER else Follower)(orders, autopilot, self._swarm)
        self._now = math.nan  # GPS time of the last position
        self._silent_at = -math.inf
        self._said = self.state = self.reason = ""

    def run(self, stopped: Callable[[], bool]) -> None:
        """However it ends, a vehicle that it was flying is told to stop."""
        wires = [wire for wire in (self._autopilot.wire, self._radio) if wire]
        try:
            while not stopped():
                self.step(time.monotonic())
                select.select(wires, [], [], _WAKING)
        finally:
            with suppress(OSError):
                self._role.leave()

    def step(self, wall: float) -> None:
        """Deal with whatever has arrived. `wall` is this computer's steady clock."""
        autopilot, swarm, vehicle = (
            self._autopilot,
            self._swarm,
            self._orders.scenario.study.vehicle,
        )
        self._recorder.wall = wall
        fix = autopilot.poll(wall, self._role.notice_mode)
        self._check_firmware()
        self._now, silence = fix.time if fix else self._now, wall - autopilot.fixed_at
        packets = list(self._radio.read()) if self._radio else autopilot.carried
        now = self._now + silence if silence < _SILENCE else math.nan
        swarm.receive(packets, now, autopilot.round_trip)
        autopilot.carried.clear()
        if fix:
            fault = autopilot.bad_fix(fix, rtk=vehicle.positioning == "rtk")
            state, reason = self._role.step(fix, fault)
            self._say(state, reason + swarm.complaint(now))
            if not fault:
                self._recorder.tick(now, autopilot.airborne)
        elif silence >= _SILENCE and wall - self._silent_at >= _WAKING:
            self._silent_at = wall
            self._role.lose_autopilot(silence)
            self._say("disconnected", self._unheard())
        self._recorder.flush()

    def _check_firmware(self) -> None:
        firmware, preset = self._autopilot.firmware, self._orders.scenario.study.vehicle.preset
        if (
            firmware
            and self._orders.uav != LEADER
            and preset not in (firmware.preset, GENERIC_PRESET)
        ):
            raise InputError(
                f"The vehicle runs {firmware.name}, but the study flew vehicle.preset {preset}. "
                f"Set it to {firmware.preset}, and run the study again."
            )

    def _unheard(self) -> str:
        autopilot = self._autopilot
        reason = f"No position comes from MAVLink system {autopilot.system}."
        if autopilot.others and not autopilot.firmware:
            others = ", ".join(map(str, sorted(autopilot.others)))
            reason += f" It hears system {others}: if that is this vehicle, say so with --system."
        return reason

    def _say(self, state: str, reason: str) -> None:
        self.state, self.reason = state, reason + self._recorder.fault
        line = f"{state}: {self.reason}"
        if (gist := _FIGURES.sub("", line)) != self._said:
            self._said = gist
            self._recorder.say(line)
            self._autopilot.tell(line)
            self._show(line)
