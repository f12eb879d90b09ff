"""From the paper's control input to a velocity command."""

from swarmlag.kernel import F32, f32, kernel, lanes_of


@kernel
def accelerate(dt: float, u: F32, command: F32) -> None:
    """Turn u into v[k] + u·dt, in place (Eq. 17; the vehicle saturates it)."""
    for axis in range(3):
        for lane in lanes_of(u):
            u[axis, lane] = command[axis, lane] + u[axis, lane] * f32(dt)
