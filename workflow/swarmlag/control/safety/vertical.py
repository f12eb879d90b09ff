"""The filter's use of height: passing above or below a peer, and keeping inside the airspace."""

import math
from typing import NamedTuple

from swarmlag.control.doubt import ANY_WAY
from swarmlag.control.forecast import trusted_age
from swarmlag.control.safety.agreement import CLIMB, Follower, Limits, Pair
from swarmlag.control.safety.barrier import speed_for
from swarmlag.control.safety.neighbours import Seen, Trend, unseen
from swarmlag.kernel import F32, f32, inline, lanes_of
from swarmlag.world.geometry import X, Y, Z, clip, norm, rotate, saturate

_FADE = 0.25  # a passing height is eased in over this share of the barrier's radius
_AMPLE = 1.01 + _FADE  # with a little for rounding
_WATCHFUL = 0.6  # share of the climb's time for which even a steady leader is watched ahead
_HASTENS = 2.0  # how much nearer a pair may come than its present velocities would take it
_ALONE = 0.5  # share of a drift that a fellow follower is taken not to make too
_IN_FORMATION = 0.7  # share of a pair's distance in the formation, below which it is out of it


class Height(NamedTuple):
    told: F32  # of the slot, when the leader's message was sent
    slot: F32  # and now
    rising: F32  # its rate of climb
    lift: F32  # m that the follower is to be from it, on its own side


@inline
def find_slot(
    leader: tuple[F32, F32, F32], silence: F32, follower: Follower, limits: Limits, height: Height
) -> None:
    (was, went, age), timeout = leader, f32(limits.timeout)
    for lane in lanes_of(age):
        height.told[lane] = was[Z, lane] + follower.slot_z[lane]
        climbed = went[Z, lane] * trusted_age(age[lane], silence[lane], timeout)
        height.slot[lane] = max(height.told[lane] + climbed, f32(limits.ground))
        height.rising[lane] = f32(0) if silence[lane] > timeout else went[Z, lane]


@inline
def _is_ample(room: float, follower: Follower, lane: int) -> bool:
    """Whether so much room needs no lift. Where all lanes have it, the costly tests are skipped."""
    return room > f32(_AMPLE) * follower.passing[lane]


@inline
def _lift_for(room: float, distance: float, pair: Pair, lane: int) -> float:
    """All of the clearance with no room to spare, and none at the pair's place in the formation."""
    fade = min(f32(_FADE) * distance, f32(_FADE) * pair.slack[lane])
    return pair.clearance[lane] * clip(f32(1) - (room - distance) / fade, f32(0), f32(1))


@inline
def _no_nearer(seen: Seen, follower: Follower, pair: Pair, lane: int) -> float:
    """Whatever their courses say, a pair is taken to come only as near as it is restless."""
    return pair.apart[lane] - seen.unrest[lane] + follower.allowance[lane]


@inline
def _nearest(x: float, y: float, vx: float, vy: float, within: float) -> float:
    when = clip(-(x * vx + y * vy) / (vx * vx + vy * vy + f32(1e-6)), f32(0), within)
    return norm(x + when * vx, y + when * vy, f32(0))


@inline
def _closing_in(
    x: float,
    y: float,
    vx: float,
    vy: float,
    follower: Follower,
    pair: Pair,
    limits: Limits,
    lane: int,
) -> float:
    """The room that is left after a climb's time, if the pair goes on closing ever faster."""
    now = norm(x, y, f32(0))
    closing = now - _nearest(x, y, vx, vy, pair.notice[lane])
    closing = max(closing - f32(limits.jostle) * pair.notice[lane], f32(0))
    return now + follower.allowance[lane] - f32(_HASTENS) * closing


@inline
def pass_leader(
    own: tuple[F32, F32],
    leader: tuple[F32, F32, F32],
    seen: Seen,
    follower: Follower,
    pair: Pair,
    limits: Limits,
    lift: F32,
) -> None:
    """The leader never gives way, so it may be anywhere that speed and acceleration allow."""
    (pos, vel), (was, went, age), speed = own, leader, f32(limits.leader_speed)
    lags = limits.lag > 0  # a vehicle that obeys at once can wait and see
    for lane in lanes_of(lift):
        x, y = pos[X, lane] - was[X, lane], pos[Y, lane] - was[Y, lane]
        stale = max(age[lane], f32(0))
        unrest = min(seen.unrest[lane] / pair.slack[lane], f32(1))
        ahead = pair.notice[lane] * max(unrest, f32(_WATCHFUL))
        later = norm(x + ahead * vel[X, lane], y + ahead * vel[Y, lane], f32(0))
        by_speed = min(norm(x, y, f32(0)), later - speed * ahead) - speed * stale
        x, y = x - stale * went[X, lane], y - stale * went[Y, lane]
        vx, vy = vel[X, lane] - went[X, lane], vel[Y, lane] - went[Y, lane]
        course = _nearest(x, y, vx, vy, pair.notice[lane] * unrest) - unseen(stale, limits)
        room = max(by_speed, course, _no_nearer(seen, follower, pair, lane))
        room = min(room, _closing_in(x, y, vx, vy, follower, pair, limits, lane) if lags else room)
        room = room if stale < pair.exposed[lane] else f32(0)
        lift[lane] = max(lift[lane], _lift_for(room, follower.passing[lane], pair, lane))


@inline
def pass_follower(
    wish: F32,
    peer: tuple[F32, F32, F32],
    seen: Seen,
    follower: Follower,
    pair: Pair,
    limits: Limits,
    lift: F32,
) -> None:
    """Raise `lift` if this peer can come close within the time that clearing it takes.

    A pair that is well inside its distance in the formation is manoeuvring, so its course is not
    trusted: the gap is taken to close at the top speed.
    """
    (_, went, age), ample = peer, 0
    for lane in lanes_of(lift):
        ample += _is_ample(_no_nearer(seen, follower, pair, lane), follower, lane)
    if ample == len(lift):
        return
    for lane in lanes_of(lift):
        x, y, distance = seen.x[lane], seen.y[lane], follower.passing[lane]
        vx, vy = wish[X, lane] - went[X, lane], wish[Y, lane] - went[Y, lane]
        room = _nearest(x, y, vx, vy, pair.notice[lane]) - seen.margin[lane]
        now = norm(x, y, f32(0))
        closed = now - f32(limits.v_max) * (age[lane] + pair.notice[lane])
        room = min(room, max(closed, distance + now - f32(_IN_FORMATION) * pair.apart[lane]))
        room = max(room, _no_nearer(seen, follower, pair, lane))
        needed, most = _lift_for(room, distance, pair, lane), lift[lane]
        lift[lane] = needed if needed > most else most


@inline
def pass_in_doubt(
    doubt: F32, trend: Trend, follows: bool, follower: Follower, pair: Pair, lift: F32
) -> None:
    """Raise `lift` if the controller itself says that the follower may stray to this peer."""
    share, ample = f32(_ALONE) if follows else f32(1), 0
    for lane in lanes_of(lift):
        most = share * (abs(doubt[X, lane]) + abs(doubt[Y, lane])) + doubt[ANY_WAY, lane]
        ample += _is_ample(pair.apart[lane] + follower.allowance[lane] - most, follower, lane)
    if ample == len(lift):
        return
    for lane in lanes_of(lift):
        x, y = rotate(pair.forward[lane], pair.left[lane], trend.cos[lane], trend.sin[lane])
        room = _nearest(x, y, doubt[X, lane], doubt[Y, lane], share) - doubt[ANY_WAY, lane]
        room += follower.allowance[lane]
        lift[lane] = max(lift[lane], _lift_for(room, follower.passing[lane], pair, lane))


@inline
def climb(own: tuple[F32, F32], way: F32, height: Height, limits: Limits, wish: F32) -> None:
    """Take over the vertical command where a lift is needed, and give it first call on speed."""
    (pos, vel), v_max, lifted = own, f32(limits.v_max), 0
    for lane in lanes_of(way):
        lifted += height.lift[lane] > 0
    if not lifted:
        return
    for lane in lanes_of(way):
        lift, rising = height.lift[lane], height.rising[lane]
        gap = height.slot[lane] + way[lane] * lift - pos[Z, lane]
        gap += f32(limits.lag) * (rising - vel[Z, lane])
        rate = math.copysign(min(speed_for(abs(gap), limits), f32(CLIMB) * v_max), gap)
        z = clip(rising + rate, -v_max, v_max)
        left = math.sqrt(max(v_max * v_max - z * z, f32(1e-6)))
        x, y, _ = saturate(wish[X, lane], wish[Y, lane], f32(0), left if lift > 0 else f32(1e9))
        wish[X, lane], wish[Y, lane], wish[Z, lane] = x, y, z if lift > 0 else wish[Z, lane]


@inline
def keep_inside(own: tuple[F32, F32], height: Height, limits: Limits, wish: F32) -> None:
    """Brake for the floor and the ceiling, unless the leader has taken the slot past them."""
    (pos, vel), lowest, highest = own, f32(limits.lowest), f32(limits.highest)
    for lane in lanes_of(wish):
        z, told = pos[Z, lane] + f32(limits.lag) * vel[Z, lane], height.told[lane]
        down, up = (
            speed_for(z - min(lowest, told), limits),
            speed_for(max(highest, told) - z, limits),
        )
        down += max(-height.rising[lane], f32(0)) if told < lowest else f32(0)
        wish[Z, lane] = clip(wish[Z, lane], -down, up)
