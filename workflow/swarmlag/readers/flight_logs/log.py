"""What a flight log holds, whatever its format.

All times are seconds on one clock that starts with the log and runs on through reboots.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmlag.errors import InputError
from swarmlag.readers.source import Floats, Ints, Mask

ARDUPILOT, PX4 = "ArduPilot", "PX4"
OWN_PRESET = {ARDUPILOT: "arducopter", PX4: "px4"}
GENERIC_PRESET = "multirotor"  # stands for either autopilot
MULTIROTORS = (2, 3, 4, 13, 14, 15, 29, 35, 43)  # the values of MAV_TYPE that hover as one
LINK_FLIGHT = 10.0  # s in the air, from which on a link is measured in flight alone


@dataclass(frozen=True)
class Motion:
    """The autopilot's own estimate."""

    time: Floats  # (sample,), increasing
    pos: Floats  # (sample, xyz), m east, north and up; height is above home
    vel: Floats  # (sample, xyz), m/s

    def __getitem__(self, samples: slice | Mask) -> "Motion":
        return Motion(self.time[samples], self.pos[samples], self.vel[samples])


@dataclass(frozen=True)
class Flight:
    motion: Motion
    takes_off: bool  # it starts on the ground
    lands: bool

    @property
    def start(self) -> float:
        return float(self.motion.time[0])

    @property
    def end(self) -> float:
        return float(self.motion.time[-1])

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Setpoints:
    """What the vehicle was asked to fly. A row of NaN ends the row before it."""

    source: str  # the message's name
    time: Floats  # (row,)
    vel: Floats  # (row, xyz), m/s
    accel: Floats  # (row, xyz), m/s²; zero where none was given
    sampled: bool  # the rows sample a stream at the logger's rate; else each is one command

    def ended_at(self, times: Floats) -> "Setpoints":
        """In order, without rows of unknown time, and with a row of NaN at each of `times`."""
        time, blank = np.append(self.time, times), np.full((len(times), 3), np.nan)
        order = np.argsort(time, kind="stable")[: np.count_nonzero(~np.isnan(time))]
        vel, accel = (np.vstack([rows, blank])[order] for rows in (self.vel, self.accel))
        return Setpoints(self.source, time[order], vel, accel, self.sampled)


@dataclass(frozen=True)
class Packets:
    """Every packet that a ground station heard from the vehicle."""

    arrival: Floats  # (packet,)
    counter: NDArray[np.uint8]  # (packet,), MAVLink's sequence number
    flying: Mask  # (packet,), by the latest heartbeat
    booting: Mask  # (packet,), from the last stamp before a reboot until the first after it
    stamped: Ints  # (stamp,), the packets that carry the vehicle's clock
    lateness: Floats  # (stamp,), how much longer each travelled than the fastest, s
    round_trips: Floats  # s, of the ground station's TIMESYNC and PING requests


class Parameter(NamedTuple):
    value: float  # the last in the log
    since: float  # when it was changed to that; -inf if it never changed


@dataclass(frozen=True)
class FlightLog:
    path: Path
    format: str
    autopilot: str | None  # ARDUPILOT, PX4, or None for any other
    firmware: str | None
    multirotor: bool  # also where the log does not tell
    seconds: float
    motion: Motion
    flights: list[Flight]
    reboots: list[float]  # when the vehicle was first heard again
    parameters: dict[str, Parameter]
    commands: Setpoints | None = None  # velocities from outside, as a follower gets them
    targets: Setpoints | None = None  # velocities that the autopilot planned for itself
    packets: Packets | None = None
    system: int | None = None  # its MAVLink id, in a telemetry log
    warnings: list[str] = field(default_factory=list)

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.path}: {problem}")

    def longest_flight(self) -> Flight:
        """Raises the reason why a log has no flight of a multirotor."""
        if not self.multirotor:
            raise self.error("this is not a multirotor's log. Only multirotors are simulated.")
        if not len(self.motion.time):
            raise self.error(
                "it holds no position: the vehicle had no fix, or the log is damaged or ends too "
                "soon. Use the log of a flight."
            )
        if not self.flights:
            raise self.error(
                f"the vehicle never flew in these {self.seconds:,.0f} s. Use the log of a flight."
            )
        return max(self.flights, key=lambda flight: flight.seconds)


def from_ned(north: Floats, east: Floats, down: Floats) -> Floats:
    return np.column_stack([east, north, -down]).astype(np.float64)


def last_values(records: Iterable[tuple[float, str, float]]) -> dict[str, Parameter]:
    """Parameters from (time, name, value), in the log's order."""
    parameters: dict[str, Parameter] = {}
    for time, name, value in records:
        if name not in parameters:
            parameters[name] = Parameter(value, -np.inf)
        elif parameters[name].value != value:
            parameters[name] = Parameter(value, time)
    return parameters


def in_force(changes: Floats, values: NDArray, times: Floats, before: float) -> NDArray:
    """The value at each of `times`, of something that takes `values` at `changes`."""
    return np.append(np.array(before, values.dtype), values)[
        np.searchsorted(changes, times, "right")
    ]
