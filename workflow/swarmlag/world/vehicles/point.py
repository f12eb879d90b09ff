"""A point whose velocity follows its command, at once (Eq. 5) or with a lag."""

import math
from typing import Any

from swarmlag.kernel import F32, f32, kernel, lanes_of, zeros
from swarmlag.world.geometry import at, put, saturate
from swarmlag.world.vehicles import PRESETS
from swarmlag.world.vehicles.base import DRIFT_IN_TURBULENCE, Vehicle


@kernel
def _blow(
    command: F32, turbulence: F32, east: float, north: float, airspeed: float, target: F32
) -> None:
    """The velocity that is left of a command, where only so fast a flight through the air is."""
    east, north, give = f32(east), f32(north), f32(DRIFT_IN_TURBULENCE)
    for lane in lanes_of(command):
        (x, y, z), (a, b, c) = at(command, lane), at(turbulence, lane)
        x, y, _ = saturate(x - east, y - north, f32(0), f32(airspeed))
        put(target, lane, (x + east + give * a, y + north + give * b, z + give * c))


@kernel
def _lag(target: F32, left: float, mean_left: float, mean_vel: F32, vel: F32) -> None:
    """Of the gap to the target, `left` remains after the step and `mean_left` on average."""
    for axis in range(3):
        for lane in lanes_of(vel):
            gap = vel[axis, lane] - target[axis, lane]
            mean_vel[axis, lane] = target[axis, lane] + f32(mean_left) * gap
            vel[axis, lane] = target[axis, lane] + f32(left) * gap


class Point:
    def __init__(self, vehicle: Vehicle, dt: float, lanes: int) -> None:
        left = math.exp(-dt / vehicle.lag) if vehicle.lag else 0.0
        self._left = (left, (1 - left) * vehicle.lag / dt) if vehicle.lag else None
        # A lower `v_max` holds the commands back, but takes no power from the vehicle.
        airspeed = max(vehicle.v_max, PRESETS[vehicle.preset].defaults.get("v_max", 0.0))
        self._air = (*vehicle.wind, airspeed) if any(vehicle.wind) else None
        self._target, self._mean_vel, self._vel = (zeros(3, lanes) for _ in range(3))

    def advance(self, command: F32, boost: F32, turbulence: F32) -> tuple[F32, F32]:
        if self._air:
            _blow(command, turbulence, *self._air, self._target)
            command = self._target
        if self._left is None:
            return command, command
        _lag(command, *self._left, self._mean_vel, self._vel)
        return self._mean_vel, self._vel

    def halt(self, lanes: Any) -> None:
        self._vel[:, lanes] = 0


build = Point
