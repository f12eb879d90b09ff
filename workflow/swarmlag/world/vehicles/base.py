"""What describes a vehicle, and what the fleet asks of its dynamics."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from swarmlag.kernel import F32

GRAVITY = 9.81  # m/s²
UNLIMITED = 1e9  # in arithmetic, for a limit that a vehicle does not have
_SHORTEST_VERTICAL_LAG = 0.1  # s
DRIFT_IN_TURBULENCE = 0.2  # m/s of a vehicle's drift per m/s of turbulence, at a stock tuning


@dataclass(frozen=True)
class Loop:
    """An autopilot's velocity loop along one direction, and the airframe under it."""

    proportional: float  # m/s² per m/s of error
    integral: float  # m/s² per m
    thrust_lag: float  # s, from asking for an acceleration to having it
    thrust: float  # m/s², the most that tilt or throttle gives
    drag: float = 0.0  # m/s² per m/s of airspeed
    derivative: float = 0.0  # m/s² per m/s²
    position: float = 0.0  # m/s per m by which the vehicle is behind its shaped command


def tilted(degrees: float) -> float:
    """The horizontal acceleration of a multirotor that keeps its height at this tilt, m/s²."""
    return GRAVITY * math.tan(math.radians(degrees))


@dataclass(frozen=True)
class Autopilot:
    horizontal: Loop
    vertical: Loop
    body_drag: float = 0.0  # m/s² per (m/s)² of airspeed
    vertical_jerk: float = 0.0  # m/s³; 0 if it tracks commands as they come

    @property
    def shapes(self) -> bool:
        """Whether it makes a reference of limited acceleration and jerk from each command."""
        return self.vertical_jerk > 0


@dataclass(frozen=True)
class Preset:
    module: str  # has build(vehicle: Vehicle, dt, lanes) -> Dynamics
    defaults: Mapping[str, Any]  # of the keys under `vehicle`
    checked: str  # what it was checked against, to follow "checked against"
    autopilot: Autopilot | None = None


@dataclass(frozen=True)
class Vehicle:
    """The `vehicle` settings, and what follows from them and from the wind."""

    preset: str
    v_max: float  # m/s over the ground, in any direction
    climb: float  # m/s, at most v_max
    descent: float  # m/s, positive, at most v_max
    a_max: float | None  # m/s²
    a_vertical: float | None  # m/s²; None if it has no limit
    jerk: float | None  # m/s³; None unless the autopilot shapes commands
    lag: float  # s
    tilt_lag: float  # s; 0 without an autopilot
    position_noise: float  # m, standard deviation of a fix along a horizontal axis
    noise_apart: float  # m, the same for the difference of two neighbours' fixes
    noise_up: float  # m, of a fix in height
    noise_apart_up: float  # m, of the difference of two in height
    gust: float  # m/s, standard deviation of the drift per axis, the wind's turbulence included
    span: float  # m from a motor to the opposite one; 0 for a point
    wind: tuple[float, float]  # m/s east and north: the steady motion of the air
    autopilot: Autopilot | None
    boost: tuple[float, float] = (0.0, 0.0)  # m/s² that setpoints add to `a_max` and `a_vertical`

    @property
    def response(self) -> float:
        """Seconds by which the velocity trails a small change of command, shaping included."""
        return self.lag + self.tilt_lag

    @property
    def vertical_lag(self) -> float:
        """`lag` for a change of climb, which an autopilot handles apart from the rest."""
        if self.autopilot is None:
            return self.lag
        if self.autopilot.shapes and self.a_vertical:
            return max(self.a_vertical / self.autopilot.vertical_jerk, _SHORTEST_VERTICAL_LAG)
        return 1 / self.autopilot.vertical.proportional

    @property
    def shapes(self) -> bool:
        """Whether the vehicle limits its own acceleration, so that commands need not ramp."""
        return self.autopilot is not None and self.autopilot.shapes


class Dynamics(Protocol):
    """Vehicles that start in a hover. Arrays are (xyz, lane), in m/s."""

    def advance(self, command: F32, boost: F32, turbulence: F32) -> tuple[F32, F32]:
        """Fly a step, in the steady wind plus `turbulence`: its mean and its final velocity.

        `boost` is an acceleration setpoint, m/s². Only an autopilot that shapes commands takes one.
        """

    def halt(self, lanes: Any) -> None:
        """Put these lanes back at rest, as at the start."""
