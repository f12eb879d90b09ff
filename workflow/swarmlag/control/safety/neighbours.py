"""Where a follower believes one of its peers to be, and how far it trusts that."""

from typing import NamedTuple

from swarmlag.control.forecast import BLIND_TURN
from swarmlag.control.safety.agreement import TRUSTED, Limits, Pair
from swarmlag.kernel import F32, f32, inline, lanes_of
from swarmlag.world.geometry import (
    X,
    Y,
    Z,
    at,
    clip,
    cos_sin,
    minus,
    norm,
    over,
    plus,
    rotate,
    times,
)

_DOUBLING = 3.0  # s of age at which a peer's drift is taken to have doubled
_VOUCHES, _VOUCHES_PER_LAG = 1.0, 2.0  # s for which a message does; longer for a slow vehicle
_NEARING = 1.5  # how much nearer than in the formation a pair may come, over how much it is now


class Seen(NamedTuple):
    """Of the peer in hand, at the moment when a new command takes effect."""

    x: F32  # m from the peer to the follower
    y: F32
    z: F32
    margin: F32  # m by which the peer may have left its course since its message
    unrest: F32  # m by which the pair may be out of formation; 0 in steady flight


class Trend(NamedTuple):
    """What the leader's messages say of the whole formation."""

    cos: F32  # of the heading when a new command takes effect
    sin: F32
    vx: F32  # the leader's velocity, averaged over the time that followers take to match it
    vy: F32
    vz: F32
    change_x: F32  # m/s by which the leader is ahead of that
    change_y: F32
    change_z: F32
    explained: F32  # m by which that change may have put a pair out of shape


@inline
def follow_trend(
    leader: tuple[F32, F32, F32], facing: F32, turn: F32, limits: Limits, trend: Trend
) -> None:
    (_, went, age), dt, lag = leader, f32(limits.dt), f32(limits.lag)
    for lane in lanes_of(age):
        cos, sin = cos_sin(clip(turn[lane] * (age[lane] + lag), -f32(BLIND_TURN), f32(BLIND_TURN)))
        trend.cos[lane], trend.sin[lane] = rotate(cos, sin, facing[X, lane], facing[Y, lane])
        settled = trend.vx[lane], trend.vy[lane], trend.vz[lane]
        change = minus(at(went, lane), settled)
        settled = plus(settled, over(times(dt, change), dt + max(age[lane], f32(0)) + lag))
        trend.vx[lane], trend.vy[lane], trend.vz[lane] = settled
        trend.change_x[lane], trend.change_y[lane], trend.change_z[lane] = change
        trend.explained[lane] = norm(*change) * (age[lane] + lag)


@inline
def unseen(age: float, limits: Limits) -> float:
    """How far a peer may have left its place, m, once its message is too old to vouch for it."""
    overdue = max(age - f32(_VOUCHES + _VOUCHES_PER_LAG * limits.lag), f32(0))
    return f32(limits.a_max / 2) * overdue * overdue


@inline
def see(
    own: tuple[F32, F32],
    peer: tuple[F32, F32, F32],
    leader: tuple[F32, F32, F32],
    trend: Trend,
    pair: Pair,
    limits: Limits,
    seen: Seen,
) -> None:
    """Dead reckoning from the peer's position, velocity and the age of its message.

    A pair is restless by as much as it is out of shape, less what the leader's change of velocity
    explains, or as it has really closed in; and by what an old message may hide.
    """
    (pos, vel), (was, went, age), lag = own, peer, f32(limits.lag)
    leader_climb, leader_age = leader[1][Z], leader[2]
    for lane in lanes_of(age):
        old, (vx, vy, vz), (ux, uy, uz) = age[lane], at(vel, lane), at(went, lane)
        x = pos[X, lane] + vx * lag - (was[X, lane] + ux * (old + lag))
        y = pos[Y, lane] + vy * lag - (was[Y, lane] + uy * (old + lag))
        brief = min(old, f32(TRUSTED))
        climb = uz * (brief + lag) + leader_climb[lane] * (old - brief)
        z = pos[Z, lane] + vz * lag - was[Z, lane] - climb

        east, north = rotate(pair.forward[lane], pair.left[lane], trend.cos[lane], trend.sin[lane])
        unrest = norm(x - east, y - north, f32(0)) - trend.explained[lane]
        nearer = pair.apart[lane] - norm(x - lag * (vx - ux), y - lag * (vy - uy), f32(0))
        unrest = max(unrest, f32(_NEARING) * nearer, f32(0))
        # A peer that alone is silent steps out of the way by itself.
        unrest += unseen(min(old, leader_age[lane]), limits)

        stale = max(old, f32(0))
        drift = f32(limits.drift) * (f32(1) + stale * f32(1 / _DOUBLING))
        swerve = f32(limits.a_max / 2) * (stale + lag)
        seen.x[lane], seen.y[lane], seen.z[lane], seen.unrest[lane] = x, y, z, unrest
        seen.margin[lane] = min(stale * min(drift, swerve), unrest)
