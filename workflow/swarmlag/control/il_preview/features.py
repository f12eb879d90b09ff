"""The input of `il_preview`: the slot's future, free of scale, for datasets and in flight alike.

Time is counted in the follower's own unit, the time it needs to cross its offset at top speed,
and length in what it flies in that time. Everything is in the heading frame, mirrored so that
the slot is on the left. A vehicle's inertia is the time that it needs to reach its top speed.
"""

import math

import numpy as np

from swarmlag.control.forecast import Pose
from swarmlag.kernel import F32, f32, kernel, lanes_of, rows, zeros
from swarmlag.world.geometry import X, Y, rotate
from swarmlag.world.inbox import LEADER

TIMES = np.array(
    [0, 0.05, 0.12, 0.2, 0.3, 0.42, 0.56, 0.72, 0.9, 1.1, 1.35, 1.65, 2, 2.45, 3, 3.7, 4.6, 6],
    np.float32,
)
_SHORTEST_UNIT = 2.0  # s; a vehicle cannot act on anything finer
INERTIAS = 0.3, 3.0  # less counts as none; for more, the unit is made longer
SLOT_INPUTS = 2 * len(TIMES)  # all that a policy of the first release takes
INPUTS = SLOT_INPUTS + 4  # with inertia: the velocity, the inertia and a 1; without, zeros


def time_unit(offsets: F32, v_max: F32 | float, ramp: F32 | float) -> F32:
    """(lane,), s. `ramp` is the seconds from rest to `v_max`."""
    shortest = np.maximum(_SHORTEST_UNIT, ramp / INERTIAS[1])
    return np.maximum(np.hypot(offsets[X], offsets[Y]) / v_max, shortest).astype(np.float32)


@kernel
def _describe(poses: F32, peers: F32, at: F32, times: F32, frame: F32, out: F32) -> None:
    """For each time, the velocity that would meet the slot then, squeezed to below 2."""
    now, side, per_length = rows(Pose, poses[0]), frame[0], frame[1]
    for index in range(len(times)):
        per_time, x, y = f32(1) / (times[index] + f32(0.1)), out[2 * index], out[2 * index + 1]
        for lane in lanes_of(side):
            east = peers[LEADER, X, lane] - at[X, lane] + poses[index, X, lane]
            north = peers[LEADER, Y, lane] - at[Y, lane] + poses[index, Y, lane]
            east, north = east * per_length[lane] * per_time, north * per_length[lane] * per_time
            a, b = rotate(east, north, now.cos[lane], -now.sin[lane])
            squeeze = f32(1) / (f32(1) + f32(0.5) * math.sqrt(a * a + b * b))
            x[lane], y[lane] = a * squeeze, b * squeeze * side[lane]


@kernel
def _describe_motion(poses: F32, vel: F32, per_speed: F32, side: F32, out: F32) -> None:
    now = rows(Pose, poses[0])
    for lane in lanes_of(side):
        x, y = rotate(vel[X, lane], vel[Y, lane], now.cos[lane], -now.sin[lane])
        out[SLOT_INPUTS + X, lane] = x * per_speed[lane]
        out[SLOT_INPUTS + Y, lane] = y * per_speed[lane] * side[lane]


class SlotFeatures:
    def __init__(self, offsets: F32, v_max: F32 | float, ramp: F32 | float) -> None:
        unit = time_unit(offsets, v_max, ramp)
        self.inert = (ramp / unit >= INERTIAS[0]).astype(np.float32)  # (lane,), 1 or 0
        self._per_speed = (self.inert / v_max).astype(np.float32)
        self.times = TIMES[:, None] * unit  # (time, lane), s: where the slot's poses are needed
        self.side = np.where(offsets[Y] < 0, -1, 1).astype(np.float32)
        self._frame = np.stack([self.side, 1 / (unit * v_max)]).astype(np.float32)
        self._out = zeros(INPUTS, len(unit))
        self._out[-2:] = self.inert * ramp / unit, self.inert

    def __call__(self, poses: F32, peers: F32, at: F32, vel: F32) -> F32:
        """(input, lane) for followers `at` positions, with `vel`, given their inboxes' `peers`."""
        _describe(poses, peers, at, TIMES, self._frame, self._out)
        _describe_motion(poses, vel, self._per_speed, self.side, self._out)
        return self._out
