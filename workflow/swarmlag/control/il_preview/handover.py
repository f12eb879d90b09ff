"""When `il_preview` flies as `follow`, on a vehicle that lags.

It does so without a route. It also does so while its message is fresh and the way ahead is easy,
since what the leader is seen to do is then a better guide than what it predicts.
"""

import math

from swarmlag.control.follow import Follow
from swarmlag.kernel import F32, f32, inline, kernel, lanes_of, zeros
from swarmlag.settings import Study
from swarmlag.sim.protocol import Briefing
from swarmlag.world.geometry import Vector, Z, at, clip, minus, norm, over
from swarmlag.world.inbox import LEADER, Inbox, Own

# Between each pair of figures, `follow`'s share of the command falls from all to nothing.
_FRESH, STALE = 0.3, 0.6  # s: the age of the leader's message
_EASY, _HARD = 0.8, 1.0  # the strain: the slot's coming acceleration over the vehicle's limit
_VERTICAL = 0.6  # of the limit in height counts as all of it, since climbs are predicted well
_STRAIN_SECONDS = 4.0  # time constant with which a strain is forgotten
_LOOKS = (0, 4, 7, 9, 11)  # of the features' times: about a second apart, for a slot nearby


@inline
def _falling(value: float, full: float, none: float) -> float:
    return clip((none - value) / (none - full), f32(0), f32(1))


@inline
def _velocity(poses: F32, times: F32, a: int, b: int, lane: int) -> Vector:
    return over(minus(at(poses[b], lane), at(poses[a], lane)), times[b, lane] - times[a, lane])


@inline
def _acceleration(poses: F32, times: F32, a: int, b: int, c: int, lane: int) -> Vector:
    change = minus(_velocity(poses, times, b, c, lane), _velocity(poses, times, a, b, lane))
    return over(change, f32(0.5) * (times[c, lane] - times[a, lane]))


@kernel
def _feel(
    poses: F32, times: F32, away: F32, a_max: float, a_vertical: float, fading: float, strain: F32
) -> None:
    """Update the strain, level and in height. It is full where the policy leaves the slot."""
    level, up = strain[0], strain[1]
    for lane in lanes_of(away):
        level[lane] = max(f32(fading) * level[lane], min(away[lane], f32(1)))
        up[lane] *= f32(fading)
    for look in range(len(_LOOKS) - 2):
        looks = _LOOKS[look], _LOOKS[look + 1], _LOOKS[look + 2]
        for lane in lanes_of(away):
            x, y, z = _acceleration(poses, times, *looks, lane)
            level[lane] = max(level[lane], norm(x, y, f32(0)) / f32(a_max))
            up[lane] = max(up[lane], abs(z) / f32(a_vertical))


@kernel
def _mix(reach: F32, age: F32, strain: F32, plain: F32, wish: F32) -> None:
    for axis in range(3):
        strained = strain[int(axis == Z)]
        for lane in lanes_of(wish):
            share = _falling(age[LEADER, lane], f32(_FRESH), f32(STALE))
            share *= _falling(strained[lane], f32(_EASY), f32(_HARD))
            share = share if reach[lane] > 0 else f32(1)
            wish[axis, lane] = share * plain[axis, lane] + (f32(1) - share) * wish[axis, lane]


class Handover:
    def __init__(self, study: Study, briefing: Briefing, times: F32) -> None:
        """`times` are those of the poses that it is given: (time, lane), s."""
        self._follow, self._times = Follow(study, briefing), times
        limits, fading = self._follow.tuning, math.exp(-briefing.dt / _STRAIN_SECONDS)
        self._tuning = float(limits.a_max), _VERTICAL * limits.a_vertical, fading
        self._strain = zeros(2, briefing.lanes)

    def __call__(
        self, own: Own, inbox: Inbox, reach: F32, poses: F32, away: F32, wish: F32
    ) -> None:
        """Give `follow` its share of `wish`. `reach` is the seconds of route in the message."""
        _feel(poses, self._times, away, *self._tuning, self._strain)
        _mix(reach, inbox.age, self._strain, self._follow.command(own, inbox), wish)
