"""A ground station's telemetry log. Its messages are those of MAVLink's common.xml."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from swarmlag.errors import InputError
from swarmlag.readers.flight_logs import flights, tlog_clock
from swarmlag.readers.flight_logs.log import (
    ARDUPILOT,
    MULTIROTORS,
    PX4,
    FlightLog,
    Motion,
    Packets,
    Setpoints,
    from_ned,
    in_force,
    last_values,
)
from swarmlag.readers.flight_logs.modes import is_guided, is_offboard
from swarmlag.readers.flight_logs.records import text_of
from swarmlag.readers.flight_logs.tlog_file import TlogFile
from swarmlag.readers.missions.mission_file import east_north
from swarmlag.readers.source import Floats, Ints, Mask

_AUTOPILOTS = {mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA: ARDUPILOT, mavlink.MAV_AUTOPILOT_PX4: PX4}
_ECHO = "POSITION_TARGET_LOCAL_NED"  # in which ArduPilot repeats the command that it holds
_COMMANDS = ("SET_POSITION_TARGET_LOCAL_NED", "SET_POSITION_TARGET_GLOBAL_INT")
_STAMPED = ("GLOBAL_POSITION_INT", "LOCAL_POSITION_NED", "ATTITUDE", _ECHO)
_BODY_FRAMES = (mavlink.MAV_FRAME_BODY_NED, mavlink.MAV_FRAME_BODY_OFFSET_NED)
_POSITION, _VELOCITY, _ACCELERATION = 0o7, 0o70, 0o700  # bits of type_mask that say "ignore"
_LONGEST_ROUND_TRIP = 60.0  # s


class _Vehicle:
    """One autopilot's packets, on the ground station's clock."""

    def __init__(self, file: TlogFile, system: int, component: int) -> None:
        self.file, self.system = file, system
        self.own = (file.system == system) & (file.component == component)
        stamps = [
            (packets, rows["time_boot_ms"] / 1e3) for packets, rows in map(self.read, _STAMPED)
        ]
        stamped, boot = map(np.concatenate, zip(*stamps, strict=True))
        order = stamped.argsort()
        self.stamped = stamped[order]
        self.lateness, firsts = tlog_clock.lateness(file.arrival[self.stamped], boot[order])
        self.reboots: list[float] = self.sent(self.stamped[firsts]).tolist()
        self.booting = np.zeros(len(self.own), bool)
        for first in firsts:
            self.booting[self.stamped[first - 1] : self.stamped[first]] = True
        beats, self.beats = self.read("HEARTBEAT")
        self.beat_times = file.arrival[beats]
        self.autopilot = _AUTOPILOTS.get(self.beats["autopilot"][-1]) if len(beats) else None

    def read(self, name: str) -> tuple[Ints, NDArray]:
        return self.file.read(name, self.own)

    def sent(self, packets: Ints) -> Floats:
        """When stamped packets would have arrived, had they been as fast as the fastest."""
        return self.file.arrival[packets] - self.lateness[np.searchsorted(self.stamped, packets)]


def read(path: Path) -> list[FlightLog]:
    file = TlogFile(path)
    file.arrival = tlog_clock.steady(file.arrival)
    return [_log(path, _Vehicle(file, *sender)) for sender in _autopilots(path, file).items()]


def _log(path: Path, vehicle: _Vehicle) -> FlightLog:
    file = vehicle.file
    motion = flights.plausible(_motion(vehicle))
    airborne = _airborne(vehicle.beats)
    # Only between two heartbeats that agree, so that a fall after disarming is left out.
    agreed = airborne & np.append(airborne[1:], True)
    flying = in_force(vehicle.beat_times, agreed, motion.time, bool(airborne[:1].all()))
    packets, rows = vehicle.read("PARAM_VALUE")
    names, values = map(text_of, rows["param_id"]), rows["param_value"].tolist()
    texts = map(text_of, vehicle.read("STATUSTEXT")[1]["text"])
    return FlightLog(
        path=path,
        format="MAVLink telemetry log",
        autopilot=vehicle.autopilot,
        firmware=next((text for text in texts if "Copter V" in text), None),
        multirotor=bool(np.isin(vehicle.beats["type"][-1:], (0, *MULTIROTORS)).all()),
        seconds=float(file.arrival[-1]),
        motion=motion,
        flights=flights.find_flights(motion, flying, vehicle.reboots),
        reboots=vehicle.reboots,
        parameters=last_values(zip(file.arrival[packets], names, values, strict=True)),
        commands=_commands(vehicle),
        packets=Packets(
            arrival=file.arrival[vehicle.own],
            counter=file.counter[vehicle.own],
            flying=in_force(vehicle.beat_times, airborne, file.arrival[vehicle.own], False),
            booting=vehicle.booting[vehicle.own],
            stamped=np.searchsorted(np.flatnonzero(vehicle.own), vehicle.stamped),
            lateness=vehicle.lateness,
            round_trips=_round_trips(vehicle),
        ),
        system=vehicle.system,
    )


def _autopilots(path: Path, file: TlogFile) -> dict[int, int]:
    """Each vehicle's component, by system. Ground stations, radios and cameras send too."""
    packets, beats = file.read("HEARTBEAT")
    piloted = beats["autopilot"] != mavlink.MAV_AUTOPILOT_INVALID
    packets = packets[piloted & (beats["type"] != mavlink.MAV_TYPE_GCS)]
    if not len(packets):
        packets = file.read("GLOBAL_POSITION_INT")[0]
    senders = set(zip(file.system[packets].tolist(), file.component[packets].tolist(), strict=True))
    if not senders:
        raise InputError(
            f"{path}: none of its {len(file.arrival):,} packets comes from a vehicle. "
            "Use a log in which the ground station was connected."
        )
    return {
        system: min(part for of, part in senders if of == system) for system, _ in sorted(senders)
    }


def _motion(vehicle: _Vehicle) -> Motion:
    packets, rows = vehicle.read("GLOBAL_POSITION_INT")
    fixed = (rows["lat"] != 0) | (rows["lon"] != 0)
    if fixed.any():
        packets, rows = packets[fixed], rows[fixed]
        lat, lon = rows["lat"] / 1e7, rows["lon"] / 1e7
        home = len(lat) // 2  # a first fix can be far off
        level = east_north(lat, lon, (lat[home], lon[home]))
        pos, per_metre = np.column_stack([level, rows["relative_alt"] / 1e3]), 100
    else:  # indoors
        packets, rows = vehicle.read("LOCAL_POSITION_NED")
        pos, per_metre = from_ned(rows["x"], rows["y"], rows["z"]), 1
    vel = from_ned(*(rows[axis] / per_metre for axis in ("vx", "vy", "vz")))
    return Motion(vehicle.sent(packets), pos, vel)


def _airborne(beats: NDArray) -> Mask:
    armed = beats["base_mode"] & mavlink.MAV_MODE_FLAG_SAFETY_ARMED > 0
    if mavlink.MAV_STATE_ACTIVE not in beats["system_status"]:
        return armed
    return armed & (beats["system_status"] != mavlink.MAV_STATE_STANDBY)  # armed on the ground


def _commands(vehicle: _Vehicle) -> Setpoints | None:
    """As the ground station sent them, or else as the vehicle repeated them."""
    mode = vehicle.beats["custom_mode"]
    obeys = is_offboard(mode) if vehicle.autopilot == PX4 else is_guided(mode)
    found = []
    for name in (*_COMMANDS, _ECHO) if vehicle.autopilot == ARDUPILOT else _COMMANDS:
        if name == _ECHO:
            packets, rows = vehicle.read(name)
            time = vehicle.sent(packets)
        else:
            packets, rows = vehicle.file.read(name)
            addressed = np.isin(rows["target_system"], (0, vehicle.system))
            time, rows = vehicle.file.arrival[packets[addressed]], rows[addressed]
        vel, accel = _velocities(vehicle, time, rows)
        vel[~in_force(vehicle.beat_times, obeys, time, False)] = np.nan
        if count := np.count_nonzero(~np.isnan(vel[:, 0])):
            given = Setpoints(name, time, vel, accel, sampled=name == _ECHO)
            found.append((name != _ECHO, count, given.ended_at(vehicle.beat_times[~obeys])))
    return max(found, key=lambda entry: entry[:2])[2] if found else None


def _velocities(vehicle: _Vehicle, time: Floats, rows: NDArray) -> tuple[Floats, Floats]:
    """Velocity and acceleration of setpoints. The velocity is NaN where a position comes too."""
    vel = from_ned(rows["vx"], rows["vy"], rows["vz"])
    accel = np.nan_to_num(from_ned(rows["afx"], rows["afy"], rows["afz"]))
    accel[rows["type_mask"] & _ACCELERATION > 0] = 0
    vel[rows["type_mask"] & (_POSITION | _VELOCITY) != _POSITION] = np.nan
    if (body := np.isin(rows["coordinate_frame"], _BODY_FRAMES)).any():
        packets, attitude = vehicle.read("ATTITUDE")
        yaw = np.full(body.sum(), np.nan)
        if len(packets):
            yaw = np.interp(time[body], vehicle.sent(packets), np.unwrap(attitude["yaw"]))
        for vector in (vel, accel):  # yaw runs clockwise from north
            turned = (vector[body, 0] + 1j * vector[body, 1]) * np.exp(-1j * yaw)
            vector[body, :2] = np.column_stack([turned.real, turned.imag])
    return vel, accel


def _round_trips(vehicle: _Vehicle) -> Floats:
    """From a request to the vehicle's answer. The vehicle's own requests end at the log."""
    file, trips = vehicle.file, []
    for name, token, answers in (
        ("TIMESYNC", "ts1", "tc1"),
        ("PING", "time_usec", "target_system"),
    ):
        packets, rows = file.read(name)
        asked: dict[int, float] = {}
        for packet, key, answer in zip(packets, rows[token], rows[answers], strict=True):
            if not answer and file.system[packet] != vehicle.system:
                asked.setdefault(key, file.arrival[packet])
            elif answer and vehicle.own[packet] and key in asked:
                trips.append(file.arrival[packet] - asked.pop(key))
    return np.array([trip for trip in trips if 0 < trip < _LONGEST_ROUND_TRIP])
