"""One vehicle's autopilot over MAVLink: what it reports, and the few things that it is sent.

Nothing here can arm a vehicle, change its mode or set a parameter.
"""

import math
import statistics
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from swarmlag.errors import InputError
from swarmlag.onboard.bridge.firmware import FIRMWARES, Firmware, Required, parameter_value
from swarmlag.onboard.bridge.recorder import TEXT_BYTES, Recorder
from swarmlag.onboard.bridge.wires import Wire
from swarmlag.readers.flight_logs.log import MULTIROTORS
from swarmlag.readers.flight_logs.parameters import parameter_names

_COMPONENT = mavlink.MAV_COMP_ID_ONBOARD_COMPUTER  # not a ground station, whose loss it would hide
_AUTOPILOT = mavlink.MAV_COMP_ID_AUTOPILOT1
_VELOCITY_ONLY = 0b110111000111  # POSITION_TARGET_TYPEMASK: the parts to ignore
_WITH_ACCELERATION = 0b110000000111
_SWARM_TYPE, _SWARM_BYTES = 40_123, 249  # V2_EXTENSION: types from 32768 up are for local use
_STATUS_RATE = 5.0  # Hz, of the mode, the fix's quality and the landed state
_STALE = 2.5  # s of the autopilot's clock after which such a report no longer counts
_CHORE, _RENEWAL = 0.5, 10.0  # s between heartbeats, and between requests for the same streams
_REBOOTED = 1000  # ms by which its clock must go back; less is a packet that was overtaken
_ROUND_TRIPS = 5  # whose median is taken
_PARAMETERS_A_CHORE = 2  # of those that only the log needs
_WORST_ACCURACY = 5.0  # m
_FASTEST, _POLE = 60.0, 90e7  # m/s, about what a packet holds, and 1e-7 °
_EARLIEST = 1.6e9  # s: a date before 2020 is no GPS time
_NAVIGATING = mavlink.ESTIMATOR_POS_HORIZ_ABS | mavlink.ESTIMATOR_VELOCITY_HORIZ  # EKF_* alike
_AIRBORNE = (mavlink.MAV_LANDED_STATE_IN_AIR, mavlink.MAV_LANDED_STATE_LANDING)


class Fix(NamedTuple):
    time: float  # s, UTC by GPS; NaN while that is unknown
    lat: int  # 1e-7 °
    lon: int
    height: float  # m above the place where it was armed
    vel: tuple[float, float, float]  # m/s east, north and up


class Autopilot:
    def __init__(self, wire: Wire, system: int, rate: float, recorder: Recorder) -> None:
        """`system` is its MAVLink id, and `rate` that of the positions to ask for, Hz."""
        self.wire, self.system, self._rate, self._recorder = wire, system, rate, recorder
        self._mav = mavlink.MAVLink(self, system, _COMPONENT)
        self._mav.robust_parsing = True
        self.firmware: Firmware | None = None
        self.boosts = False  # whether it will be sent accelerations
        self.others: set[int] = set()  # the ids of other autopilots that were heard
        self.carried: list[bytes] = []  # the swarm's packets that came this way
        self.fixed_at = -math.inf  # by this computer's steady clock, as is every `wall`
        self._round_trips: deque[float] = deque([0.0], _ROUND_TRIPS)
        self._chore_at = -math.inf
        self._forget()

    def _forget(self) -> None:
        self._latest: dict[int, tuple[Any, int]] = {}  # by message id, with `_boot_ms` on arrival
        self._parameters: dict[str, float] = {}
        self._unasked: list[str] | None = None
        self._boot_ms, self._asked_at = 0, -math.inf

    def write(self, packet: bytes) -> None:
        """For pymavlink."""
        self.wire.write(packet)
        self._recorder.write(packet)

    def poll(self, wall: float, on_heartbeat: Callable[[], None]) -> Fix | None:
        """Read what has come. Every heartbeat counts, but of new positions only the last."""
        position = None
        for data in self.wire.read():
            for message in self._mav.parse_buffer(data) or ():
                if self._take(message, wall):
                    position, self.fixed_at = message, wall
                elif message.get_type() == "HEARTBEAT":
                    on_heartbeat()
        if wall >= self._chore_at:
            self._chore_at = wall + _CHORE
            self._chores(wall)
        if position is None:
            return None
        clock, time = self._recent(mavlink.MAVLINK_MSG_ID_SYSTEM_TIME), math.nan
        if clock and clock.time_unix_usec / 1e6 > _EARLIEST:
            time = clock.time_unix_usec / 1e6 + (position.time_boot_ms - clock.time_boot_ms) / 1e3
        vel = position.vy / 100, position.vx / 100, -position.vz / 100
        return Fix(time, position.lat, position.lon, position.relative_alt / 1e3, vel)

    def _take(self, message: Any, wall: float) -> bool:
        """Returns whether it is a new position."""
        kind = message.get_type()
        if kind == "V2_EXTENSION" and message.message_type == _SWARM_TYPE:
            self.carried.append(bytes(message.payload[1 : 1 + message.payload[0]]))
        if (message.get_srcSystem(), message.get_srcComponent()) != (self.system, _AUTOPILOT):
            if kind == "HEARTBEAT" and message.autopilot in FIRMWARES:
                self.others.add(message.get_srcSystem())
            return False
        self._recorder.write(message.get_msgbuf())
        if kind == "HEARTBEAT":
            self._identify(message)
        elif kind == "PARAM_VALUE" and self.firmware:
            self._parameters[message.param_id] = parameter_value(message, self.firmware)
        elif kind == "TIMESYNC" and message.tc1 and message.ts1 % 256 == _COMPONENT:
            if 0 <= (seconds := wall - message.ts1 / 1e9 + 1e-6) < _RENEWAL:
                self._round_trips.append(seconds)
        elif kind == "GLOBAL_POSITION_INT":
            if message.time_boot_ms < self._boot_ms - _REBOOTED:
                self._forget()
            elif message.time_boot_ms <= self._boot_ms:
                return False
            if not self._boot_ms:  # what came before the first position is no older than it
                self._latest = {k: (m, message.time_boot_ms) for k, (m, _) in self._latest.items()}
            self._boot_ms = message.time_boot_ms
        self._latest[message.get_msgId()] = message, self._boot_ms
        return kind == "GLOBAL_POSITION_INT"

    def _identify(self, beat: Any) -> None:
        self.firmware = FIRMWARES.get(beat.autopilot)
        if self.firmware is None or beat.type not in MULTIROTORS:
            raise InputError(f"System {self.system} is no multirotor with ArduCopter or PX4.")

    def _recent(self, kind: int) -> Any:
        message, at = self._latest.get(kind, (None, 0))
        return message if self._boot_ms - at < _STALE * 1e3 else None

    def _chores(self, wall: float) -> None:
        mav, nobody = self._mav, mavlink.MAV_AUTOPILOT_INVALID
        mav.heartbeat_send(mavlink.MAV_TYPE_ONBOARD_CONTROLLER, nobody, 0, 0, 0)
        if self.firmware is None:
            return
        mav.timesync_send(0, int(wall * 1e9) // 256 * 256 + _COMPONENT)  # marked as ours
        rates = {
            mavlink.MAVLINK_MSG_ID_GLOBAL_POSITION_INT: self._rate,
            mavlink.MAVLINK_MSG_ID_HEARTBEAT: _STATUS_RATE,
            mavlink.MAVLINK_MSG_ID_EXTENDED_SYS_STATE: _STATUS_RATE,
            mavlink.MAVLINK_MSG_ID_GPS_RAW_INT: _STATUS_RATE,
            mavlink.MAVLINK_MSG_ID_SYSTEM_TIME: _STATUS_RATE,
            self.firmware.estimator: _STATUS_RATE,
        }
        missing = wall - self.fixed_at > _CHORE or not all(map(self._recent, rates))
        if missing or wall - self._asked_at > _RENEWAL:
            self._asked_at = wall
            for kind, rate in (rates | {mavlink.MAVLINK_MSG_ID_HOME_POSITION: 1}).items():
                asked = mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, 0, kind, 1e6 / rate
                mav.command_long_send(self.system, _AUTOPILOT, *asked, 0, 0, 0, 0, 0)
        if self._unasked is None:
            self._unasked = parameter_names(self.firmware.name)
        names = [name for name in self._required if self._fault_of(name)]
        for name in names + self._unasked[:_PARAMETERS_A_CHORE]:
            mav.param_request_read_send(self.system, _AUTOPILOT, name.encode(), -1)
        del self._unasked[:_PARAMETERS_A_CHORE]

    @property
    def _required(self) -> Required:
        assert self.firmware
        return {**self.firmware.required, **(self.firmware.to_boost if self.boosts else {})}

    def _fault_of(self, name: str) -> str:
        (passes, wanted), value = self._required[name], self._parameters.get(name)
        if value is None:
            return f"The autopilot has not told its {name}."
        sound = math.isfinite(value) and passes(value)
        return "" if sound else f"{name} is {value:g}, but must be {wanted}."

    def unsafe_parameter(self) -> str:
        return next(filter(None, map(self._fault_of, self._required)), "")

    def bad_fix(self, fix: Fix, rtk: bool) -> str:
        """Why this position is not to be flown by, if so."""
        gps = self._recent(mavlink.MAVLINK_MSG_ID_GPS_RAW_INT)
        estimator = self.firmware and self._recent(self.firmware.estimator)
        if not (self.firmware and gps and estimator):
            return "The autopilot does not report on its GPS and its estimator."
        if gps.fix_type < mavlink.GPS_FIX_TYPE_3D_FIX or not (fix.lat or fix.lon):
            return "The GPS has no 3-D fix."
        if math.hypot(*fix.vel) > _FASTEST or abs(fix.lat) > _POLE:
            return "The autopilot reports an impossible position or velocity."
        if rtk and gps.fix_type != mavlink.GPS_FIX_TYPE_RTK_FIXED:
            return "The study assumes RTK, but the GPS has no fixed RTK solution."
        if gps.h_acc / 1e3 > _WORST_ACCURACY:
            return f"The GPS is accurate to {gps.h_acc / 1e3:.0f} m only."
        if ~estimator.flags & _NAVIGATING or estimator.flags & self.firmware.glitch:
            return "The autopilot's estimator does not trust its position."
        return "The autopilot has no GPS time." if math.isnan(fix.time) else ""

    @property
    def heartbeat(self) -> Any:
        return self._recent(mavlink.MAVLINK_MSG_ID_HEARTBEAT)

    @property
    def armed(self) -> bool:
        beat = self.heartbeat
        return bool(beat and beat.base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED)

    @property
    def on_mission(self) -> bool:
        firmware = self.firmware
        return bool(self.armed and firmware and firmware.on_mission(self.heartbeat.custom_mode))

    @property
    def landed_state(self) -> int:
        report = self._recent(mavlink.MAVLINK_MSG_ID_EXTENDED_SYS_STATE)
        return report.landed_state if report else mavlink.MAV_LANDED_STATE_UNDEFINED

    @property
    def airborne(self) -> bool:
        """Not while it takes off: on ArduCopter a velocity command would end the take-off."""
        return self.armed and self.landed_state in _AIRBORNE

    @property
    def home(self) -> tuple[int, int] | None:
        message, _ = self._latest.get(mavlink.MAVLINK_MSG_ID_HOME_POSITION, (None, 0))
        return message and (message.latitude, message.longitude)

    @property
    def round_trip(self) -> float:
        """Seconds to the autopilot and back, by which a command is later than its position."""
        return statistics.median(self._round_trips)

    def command(self, vel: Any, acceleration: Any = (0, 0, 0)) -> None:
        """East, north and up, in m/s and m/s²."""
        mask = _WITH_ACCELERATION if any(acceleration) else _VELOCITY_ONLY
        head = self._boot_ms, self.system, _AUTOPILOT, mavlink.MAV_FRAME_LOCAL_NED, mask
        ned = [part for east, north, up in (vel, acceleration) for part in (north, east, -up)]
        self._mav.set_position_target_local_ned_send(*head, 0, 0, 0, *ned, 0, 0)

    def carry(self, packet: bytes) -> None:
        """To every system, so that autopilots pass it on. Its length goes first."""
        payload = (bytes([len(packet)]) + packet).ljust(_SWARM_BYTES, b"\0")
        self._mav.v2_extension_send(0, 0, 0, _SWARM_TYPE, payload)

    def tell(self, text: str) -> None:
        """A ground station shows it."""
        shown = text.encode("ascii", "replace")[:TEXT_BYTES]
        self._mav.statustext_send(mavlink.MAV_SEVERITY_NOTICE, shown)
