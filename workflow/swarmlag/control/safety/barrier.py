"""A control barrier function: the speed towards a peer is limited by the room left to brake."""

import math
from typing import NamedTuple

from swarmlag.control.safety.agreement import TRUSTED, Follower, Limits
from swarmlag.control.safety.neighbours import Seen, Trend
from swarmlag.kernel import F32, f32, inline, lanes_of
from swarmlag.world.geometry import X, Y, Z, at, dot, norm, saturate

_NO_BOUND = 1e9  # m/s
_SIDESTEP = 0.1  # to the right, per unit of correction: it breaks head-on deadlocks
_IN_STEP = 2.0  # times the leader's change of velocity that a fellow follower may have made unseen


class Bound(NamedTuple):
    """A command must have at least `least` along the unit vector that points away from a peer."""

    x: F32
    y: F32
    z: F32
    least: F32


@inline
def speed_for(room: float, limits: Limits) -> float:
    """The fastest approach that can still stop within `room`; negative where there is none."""
    return min(room / f32(limits.reaction), math.sqrt(f32(limits.a_max) * max(room, f32(0))))


@inline
def bound_by(
    went: F32,
    age: F32,
    seen: Seen,
    follower: Follower,
    trend: Trend,
    follows: bool,
    limits: Limits,
    bound: Bound,
) -> None:
    """The barrier is an ellipsoid round the peer. The margin widens it, but does not heighten it.

    A peer that `follows` heard of the leader's change of velocity too, and its message is from
    before it reacted. Taken at its word, the one behind would push a braking follower into the one
    ahead. So a closing that the change can explain is let pass.
    """
    for lane in lanes_of(age):
        radius = min(follower.distance[lane] + seen.margin[lane], follower.widest[lane])
        stretch = radius / follower.height[lane]
        x, y, z = seen.x[lane], seen.y[lane], seen.z[lane] * stretch
        length = norm(x, y, z) + f32(1e-6)
        steep = f32(1) / (norm(x, y, z * stretch) + f32(1e-6))
        bound.x[lane], bound.y[lane], bound.z[lane] = x * steep, y * steep, z * stretch * steep
        bound.least[lane] = (length - radius) * length * steep  # the room, for now
    share = f32(_IN_STEP) if follows else f32(0)
    for lane in lanes_of(age):
        away = (bound.x[lane], bound.y[lane], bound.z[lane])
        change = (trend.change_x[lane], trend.change_y[lane], trend.change_z[lane])
        explained = share * abs(dot(away, change))
        room = bound.least[lane] + f32(0.5) * explained * (age[lane] + f32(limits.lag))
        least = dot(away, at(went, lane)) - speed_for(room, limits) - explained
        heeded = (age[lane] <= follower.patience[lane]) | (not follows)
        bound.least[lane] = least if heeded else f32(-_NO_BOUND)


@inline
def _shortfall(bound: Bound, wish: F32, lane: int) -> float:
    return bound.least[lane] - dot((bound.x[lane], bound.y[lane], bound.z[lane]), at(wish, lane))


@inline
def keep_off(bound: Bound, age: F32, v_max: float, wish: F32) -> bool:
    """Move each wish that breaks this bound onto it, within the top speed. Says if any did."""
    broken = 0
    for lane in lanes_of(age):
        broken += _shortfall(bound, wish, lane) > 0
    if not broken:
        return False
    for lane in lanes_of(age):
        short, nx, ny, nz = (
            _shortfall(bound, wish, lane),
            bound.x[lane],
            bound.y[lane],
            bound.z[lane],
        )
        x, y, z = at(wish, lane)
        away, aside = min(bound.least[lane], v_max), f32(_SIDESTEP) * short
        had = bound.least[lane] - short
        across = (x - had * nx - aside * ny, y - had * ny + aside * nx, z - had * nz)
        a, b, c = saturate(*across, math.sqrt(max(v_max * v_max - away * away, f32(1e-12))))
        wish[X, lane] = a + away * nx if short > 0 else x
        wish[Y, lane] = b + away * ny if short > 0 else y
        wish[Z, lane] = c + away * nz if (short > 0) & (age[lane] <= f32(TRUSTED)) else z
    return True
