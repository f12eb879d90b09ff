"""ArduPilot's onboard log. Its messages are described at ardupilot.org, under "Log Messages"."""

import re
import struct
from array import array
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pymavlink.DFReader import FORMAT_TO_STRUCT, DFFormat, null_term

from swarmlag.readers.flight_logs import flights
from swarmlag.readers.flight_logs.log import (
    ARDUPILOT,
    FlightLog,
    Motion,
    Setpoints,
    from_ned,
    in_force,
    last_values,
)
from swarmlag.readers.flight_logs.modes import is_guided
from swarmlag.readers.flight_logs.records import PADDING, gather, layout_of, read_padded, text_of
from swarmlag.readers.missions.mission_file import east_north
from swarmlag.readers.source import Floats, Mask

Columns = dict[str, NDArray]  # a message's fields, and under "at" each record's place in the file

_MARK = b"\xa3\x95"  # starts each record; the message's id follows
_HEADER = 3
_FMT = DFFormat(0x80, "FMT", 89, "BBnNZ", "Type,Length,Name,Format,Columns")
_ESTIMATES = ("XKF1", "NKF1", "EKF1")  # of the third, second and first Kalman filter
_NEEDS = {
    **dict.fromkeys(_ESTIMATES, "PN PE PD VN VE VD"),
    "GPS": "Status Lat Lng Alt Spd GCrs VZ",
    "GUIP": "Type vX vY vZ aX aY aZ",
    "PSCN": "DVN",
    "PSCE": "DVE",
    "NTUN": "DVelX DVelY",
    "PARM": "Name Value",
    "MSG": "Message",
    "MODE": "Mode",
    "EV": "Id",
    "ERR": "Subsys ECode",
    "FMTU": "FmtType MultIds",
}
_CM = 0.01
_LOOP_SECONDS = 0.0025  # no two targets are closer in time
_FIX_3D = 3
_GUIDED_VELOCITY = 4  # GUIP's type for a velocity with an acceleration
_AEROBATIC_MODES = (1, 14)  # ACRO and FLIP
_ARMED, _DISARMED, _LANDED, _NOT_LANDED = 10, 11, 18, 28  # values of EV.Id
_FAULTS = {12: "a crash", 16: "a bad position estimate"}  # by ERR.Subsys
_STRAY_SECONDS = 5.0  # a stamp further from its neighbours' is damaged


class _File:
    """The records of a log, found by message.

    pymavlink's own index ends the process at a damaged format, and the log at a damaged record.
    """

    def __init__(self, path: Path) -> None:
        self._data = data = read_padded(path)
        self.formats: dict[str, DFFormat] = {}
        self._starts: dict[str, array[int]] = defaultdict(lambda: array("q"))
        lengths = [0] * 256
        lengths[_FMT.type] = _FMT.len
        kept: list[array[int] | None] = [None] * 256
        self.size = size = len(data) - PADDING
        self.skipped = at = 0  # bytes
        while at < size:
            kind = data[at + 2]
            end = at + lengths[kind]
            if end == at or end > size or not data.startswith(_MARK, at):
                found = data.find(_MARK, at + 1)
                end = found if found > 0 else size
                self.skipped += end - at
            elif (starts := kept[kind]) is not None:
                if end == size or data.startswith(_MARK, end):  # else its end is overwritten
                    starts.append(at)
            elif kind == _FMT.type and (new := self._format_at(at)):
                lengths[new.type] = new.len
                usable = new.name in _NEEDS and set(_NEEDS[new.name].split()) <= set(new.columns)
                if usable and self.formats.setdefault(new.name, new).format == new.format:
                    kept[new.type] = self._starts[new.name]
            at = end

    def _format_at(self, at: int) -> DFFormat | None:
        kind, length, *texts = struct.unpack_from(_FMT.msg_struct, self._data, at + _HEADER)
        name, codes, columns = map(null_term, texts)
        if not set(codes) <= set(FORMAT_TO_STRUCT):
            return None
        new = DFFormat(kind, name, length, codes, columns)
        if len(set(new.columns)) != len(codes):
            new.name = ""  # its records can be stepped over, but not read
        return new if struct.calcsize(new.msg_struct) + _HEADER == length else None

    def __getitem__(self, name: str) -> Columns:
        if not self._starts.get(name):
            return defaultdict(lambda: np.empty(0))
        form, starts = self.formats[name], np.array(self._starts[name])
        rows = gather(self._data, starts + _HEADER, layout_of(form.msg_struct, form.columns))
        columns = {"at": starts}
        for column, factor in zip(form.columns, form.msg_mults, strict=True):
            values = rows[column]
            columns[column] = values if values.dtype.kind == "S" else values * (factor or 1.0)
        # Old firmware counts milliseconds, and its GPS message keeps them under T.
        stamps = (("TimeUS", 1e-6), ("T", 1e-3), ("TimeMS", 1e-3))
        stamp, unit = next(((key, unit) for key, unit in stamps if key in columns), ("at", np.nan))
        return columns | {"boot": columns[stamp] * unit}


class _Clock:
    """Seconds since the first position, which run on where the autopilot's own start again."""

    def __init__(self, positions: Columns) -> None:
        boot = positions["boot"]
        sound = abs(boot - flights.running_median(boot)) < _STRAY_SECONDS
        self._at, boot = positions["at"][sound], boot[sound]
        steps = np.diff(boot, prepend=boot[:1])
        restarts = steps < -_STRAY_SECONDS
        self._time = np.cumsum(np.where(restarts, flights.LONGEST_GAP, steps))
        self._shift = self._time - boot
        self.reboots: list[float] = self._time[restarts].tolist()

    def roughly(self, rows: Columns) -> Floats:
        """By the place in the file, since old firmware does not stamp its events."""
        if not len(self._at):
            return np.zeros(len(rows["at"]))
        return np.interp(rows["at"], self._at, np.maximum.accumulate(self._time))

    def exactly(self, rows: Columns) -> Floats:
        """By the records' own stamps; NaN for a damaged one."""
        time = rows["boot"] + in_force(self._at, self._shift, rows["at"], np.nan)
        return np.where(abs(time - self.roughly(rows)) < _STRAY_SECONDS, time, np.nan)


def read(path: Path) -> list[FlightLog]:
    file = _File(path)
    rows, pos, vel = _positions(file)
    clock = _Clock(rows)
    time = clock.exactly(rows)
    motion = flights.plausible(Motion(time, pos, vel)[~np.isnan(time)])
    banners = map(text_of, file["MSG"]["Message"])
    firmware = next((text for text in banners if re.match(r"(APM:|Ardu)\w+ V\d", text)), None)
    copter = firmware is None or "Copter" in firmware
    warnings = []
    if file.skipped > PADDING:
        warnings.append(f"{file.skipped:,} of its {file.size:,} bytes are damaged or empty.")
    rows = file["PARM"]
    names, values = map(text_of, rows["Name"]), rows["Value"].tolist()
    parameters = last_values(zip(clock.roughly(rows), names, values, strict=True))
    from_boot = "LOG_DISARMED" in parameters and parameters["LOG_DISARMED"].value > 0
    flying = _flying(file, clock, motion.time, from_boot)
    if copter:
        flying &= _trustworthy(file, clock, motion.time, warnings)
    flight_log = FlightLog(
        path=path,
        format="ArduPilot DataFlash log",
        autopilot=ARDUPILOT,
        firmware=firmware,
        multirotor=copter,
        seconds=float(motion.time.max(initial=0)),
        motion=motion,
        flights=flights.find_flights(motion, flying, clock.reboots),
        reboots=clock.reboots,
        parameters=parameters,
        commands=_commands(file, clock),
        targets=_targets(file, clock),
        warnings=warnings,
    )
    return [flight_log]


def _where(rows: Columns, wanted: Mask) -> Columns:
    return defaultdict(lambda: np.empty(0), {key: rows[key][wanted] for key in list(rows)})


def _positions(file: _File) -> tuple[Columns, Floats, Floats]:
    """The records that tell the motion, with their positions and velocities."""
    for name in _ESTIMATES:
        if len((rows := file[name])["at"]):
            rows = _where(rows, rows["C"] == 0) if "C" in rows else rows  # the first of its cores
            pos, vel = (from_ned(*(rows[kind + axis] for axis in "NED")) for kind in "PV")
            return rows, pos, vel
    rows = file["GPS"]
    rows = _where(rows, (rows["Status"] >= _FIX_3D) & (rows.get("I", 0) == 0))
    if not len(rows["at"]):
        return rows, np.empty((0, 3)), np.empty((0, 3))
    level = east_north(rows["Lat"], rows["Lng"], (rows["Lat"][0], rows["Lng"][0]))
    course, speed = np.radians(rows["GCrs"]), rows["Spd"]
    vel = from_ned(speed * np.cos(course), speed * np.sin(course), rows["VZ"])
    return rows, np.column_stack([level, rows["Alt"] - rows["Alt"][0]]), vel


def _flying(file: _File, clock: _Clock, times: Floats, from_boot: bool) -> Mask:
    """A log that starts on arming may have missed that event."""
    events = file["EV"]
    up = _NOT_LANDED if _NOT_LANDED in events["Id"] else _ARMED
    events = _where(events, np.isin(events["Id"], (up, _LANDED, _DISARMED)))
    rising = events["Id"] == up
    return in_force(clock.roughly(events), rising, times, not (from_boot or rising[:1].any()))


def _trustworthy(file: _File, clock: _Clock, times: Floats, warnings: list[str]) -> Mask:
    modes, errors = file["MODE"], file["ERR"]
    wild = in_force(clock.roughly(modes), np.isin(modes["Mode"], _AEROBATIC_MODES), times, False)
    if wild.any():
        warnings.append(f"Flight in ACRO or FLIP, from {times[wild][0]:,.0f} s, is left out.")
    for subsystem, fault in _FAULTS.items():
        rows = _where(errors, errors["Subsys"] == subsystem)
        when, raised = clock.roughly(rows), rows["ECode"] > 0
        if raised.any():
            warnings.append(f"The autopilot reports {fault} at {when[raised][0]:,.0f} s.")
        # A crash is never reported as over, so a fault also ends with the next take-off.
        events = file["EV"]
        take_offs = clock.roughly(events)[events["Id"] == _NOT_LANDED]
        order = np.argsort(changes := np.append(when, take_offs), kind="stable")
        states = np.append(raised, np.zeros(len(take_offs), bool))
        wild |= in_force(changes[order], states[order], times, False)
    return ~wild


def _commands(file: _File, clock: _Clock) -> Setpoints | None:
    rows, modes, units = file["GUIP"], file["MODE"], file["FMTU"]
    if _GUIDED_VELOCITY not in rows["Type"]:
        return None
    # Up to version 4.6 they are cm north, east and up; since then, m north, east and down.
    own = units["MultIds"][units["FmtType"] == file.formats["GUIP"].type]
    scale = (1, 1, -1) if len(own) and b"B" not in own[0] else (_CM, _CM, _CM)
    vel, accel = (np.column_stack([rows[kind + axis] for axis in "YXZ"]) * scale for kind in "va")
    vel[rows["Type"] != _GUIDED_VELOCITY] = np.nan
    left = clock.roughly(modes)[~is_guided(modes["Mode"])]
    return Setpoints("GUIP", clock.exactly(rows), vel, accel, sampled=False).ended_at(left)


def _targets(file: _File, clock: _Clock) -> Setpoints | None:
    north, east, old = file["PSCN"], file["PSCE"], file["NTUN"]
    if len(north["at"]) and len(east["at"]):
        source, time = "PSCN", clock.exactly(north)
        beside = np.searchsorted(east["at"], north["at"]).clip(max=len(east["at"]) - 1)
        level = east["DVE"][beside], north["DVN"]
    elif len(old["at"]):
        source, time, level = "NTUN", clock.exactly(old), (old["DVelY"] * _CM, old["DVelX"] * _CM)
    else:
        return None
    vel = np.column_stack([*level, np.zeros(len(time))])
    rows = Setpoints(source, time, vel, vel, sampled=True).ended_at(np.empty(0))
    if len(rows.time) < 2:
        return None
    seconds = np.gradient(rows.time).clip(min=_LOOP_SECONDS)[:, None]
    return replace(rows, accel=np.gradient(rows.vel, axis=0) / seconds)  # which it feeds forward
