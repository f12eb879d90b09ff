"""When `il_preview` flies as `follow`, on a vehicle that lags.

It does so without a route. It also does so while its message is fresh and the way ahead is easy,
since what the leader is seen to do is then a better guide than what it predicts.
"""

import math
from typing import NamedTuple

import numpy as np

from swarmlag.control.doubt import ANY_WAY, doubt_drift, doubt_leader
from swarmlag.control.follow import Follow
from swarmlag.control.il_preview.foresight import Foresight
from swarmlag.kernel import F32, f32, inline, kernel, zeros
from swarmlag.settings import Study
from swarmlag.sim.protocol import Briefing
from swarmlag.world.geometry import X, Y, Z, clip, norm
from swarmlag.world.inbox import KNOT_TIME, LEADER, Inbox, Motion, Own


class _Tuning(NamedTuple):
    """Between each pair of figures, `follow`'s share of the command falls from all to nothing."""

    a_max: float
    a_vertical: float
    fading: float  # what is left of a strain after a step
    fresh: float = 0.3  # s: the age of the leader's message
    stale: float = 0.6
    easy: float = 0.8  # the strain: the slot's coming acceleration over the vehicle's limit
    hard: float = 1.0


_VERTICAL = 0.6  # of the limit in height counts as all of it, since climbs are predicted well
_STRAIN_SECONDS = 4.0  # time constant with which a strain is forgotten
_LOOKS = (0, 4, 7, 9, 11)  # of the features' times: about a second apart, for a slot nearby


@inline
def _falling(value: float, full: float, none: float) -> float:
    return clip((none - value) / (none - full), f32(0), f32(1))


@inline
def _acceleration(poses: F32, times: F32, look: int, axis: int, lane: int) -> float:
    a, b, c = _LOOKS[look], _LOOKS[look + 1], _LOOKS[look + 2]
    first = (poses[b, axis, lane] - poses[a, axis, lane]) / (times[b, lane] - times[a, lane])
    second = (poses[c, axis, lane] - poses[b, axis, lane]) / (times[c, lane] - times[b, lane])
    return f32(2) * (second - first) / (times[c, lane] - times[a, lane])


@kernel
def _feel(poses: F32, times: F32, away: F32, tuning: F32, strain: F32) -> None:
    """Update the strain on each axis. It is full where the policy leaves the slot."""
    a_max, a_vertical, fading, _, _, _, _ = tuning
    for lane in range(len(away)):
        level = max(fading * strain[X, lane], min(away[lane], f32(1)))
        up = fading * strain[Z, lane]
        for look in range(len(_LOOKS) - 2):
            x = _acceleration(poses, times, look, X, lane)
            y = _acceleration(poses, times, look, Y, lane)
            level = max(level, norm(x, y, f32(0)) / a_max)
            up = max(up, abs(_acceleration(poses, times, look, Z, lane)) / a_vertical)
        strain[X, lane], strain[Y, lane], strain[Z, lane] = level, level, up


@kernel
def _mix(reach: F32, age: F32, strain: F32, tuning: F32, plain: F32, wish: F32) -> None:
    _, _, _, fresh, stale, easy, hard = tuning
    for lane in range(wish.shape[1]):
        for axis in range(3):
            share = _falling(age[LEADER, lane], fresh, stale)
            share = share * _falling(strain[axis, lane], easy, hard) if reach[lane] > 0 else f32(1)
            wish[axis, lane] = share * plain[axis, lane] + (f32(1) - share) * wish[axis, lane]


class Handover:
    def __init__(self, study: Study, briefing: Briefing, times: F32) -> None:
        """`times` are those of the poses that it is given: (time, lane), s."""
        self._follow, self._times = Follow(study, briefing), times
        limits, fading = self._follow.tuning, math.exp(-briefing.dt / _STRAIN_SECONDS)
        tuning = _Tuning(limits.a_max, _VERTICAL * limits.a_vertical, fading)
        self._tuning, self._stale = np.array(tuning, np.float32), tuning.stale
        self._strain = zeros(3, briefing.lanes)
        self._doubt, self._announced = zeros(3, briefing.lanes), zeros(briefing.lanes)
        self._foresight = Foresight(briefing.lanes)
        self._vehicle = limits.a_max, briefing.vehicle.response

    def __call__(
        self, own: Own, inbox: Inbox, reference: Motion, poses: F32, away: F32, wish: F32
    ) -> None:
        """Give `follow` its share of `wish`, and tell the safety filter what is known."""
        reach = inbox.route[:, KNOT_TIME].max(axis=0)  # s
        _feel(poses, self._times, away, self._tuning, self._strain)
        plain = self._follow.command(own, inbox)
        _mix(reach, inbox.age, self._strain, self._tuning, plain, wish)
        # `follow` has set its own doubt. While it has a share, the smaller of the two counts.
        doubt_drift(own.pos, own.vel, reference.pos, reference.vel, self._doubt)
        stale = inbox.age[LEADER] > self._stale
        ours = (self._doubt < own.doubt)[ANY_WAY] | stale
        np.copyto(own.doubt, self._doubt, where=ours & (reach > 0))
        doubt_leader(reach, inbox.vel, inbox.age, *self._vehicle, self._announced, own.doubt)
        own.foreseen = self._foresight(inbox, stale & (reach > 0))
