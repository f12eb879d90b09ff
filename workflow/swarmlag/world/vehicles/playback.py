"""One vehicle's response to a given series of commands, by the dynamics that are flown."""

import numpy as np
from numpy.typing import ArrayLike

from swarmlag.kernel import F32, zeros
from swarmlag.world.vehicles import dynamics_of
from swarmlag.world.vehicles.base import Vehicle

_SETTLING = 20.0  # s for which a vehicle is flown at its starting velocity first


def velocities(
    vehicle: Vehicle,
    commands: ArrayLike,
    dt: float,
    start: ArrayLike | None = None,
    boosts: ArrayLike = 0,
) -> F32:
    """The velocity just before each command; both are (step, xyz), in m/s.

    The commands and their `boosts` go to the autopilot as they are, in a steady wind without gusts.
    The vehicle starts in a hover, or in steady flight at the velocity `start`.
    """
    dynamics, calm = dynamics_of(vehicle, dt, 1), zeros(3, 1)
    settling = 0 if start is None else round(_SETTLING / dt)
    before = np.tile(np.zeros(3) if start is None else np.asarray(start), (settling, 1))
    series = np.ascontiguousarray(np.vstack([before, commands])[..., None], np.float32)
    flown, pushes = np.zeros_like(series), np.zeros_like(series)
    pushes[settling:, :, 0] = boosts
    for command, boost, after in zip(series, pushes, flown[1:], strict=False):
        after[:] = dynamics.advance(command, boost, calm)[1]
    return flown[settling:, :, 0]
