"""The followers' motion, and what every UAV senses of itself."""

import math

import numpy as np

from swarmlag.kernel import F32, F64, f32, kernel, zeros
from swarmlag.world.batch import Batch
from swarmlag.world.draws import Wander
from swarmlag.world.geometry import saturate
from swarmlag.world.inbox import COMMAND, POS, VEL, Own
from swarmlag.world.scenario import Scenario

NOISE_SECONDS = 5.0  # time constant of the error of a position fix
GUST_SECONDS = 2.0


@kernel
def obey(wish: F32, own: F32, v_max: float) -> None:
    """The saturation of Eq. 17."""
    for lane in range(wish.shape[1]):
        x, y, z = saturate(wish[0, lane], wish[1, lane], wish[2, lane], f32(v_max))
        own[COMMAND, lane], own[COMMAND + 1, lane], own[COMMAND + 2, lane] = x, y, z


@kernel
def _lag(own: F32, airspeed: F32, gust: F32, share: float, most: float) -> None:
    """Close `share` of the gap to the command, by no more than `most`; gusts add to it."""
    share, most = f32(share), f32(most)
    for lane in range(own.shape[1]):
        x, y, z = saturate(
            share * (own[COMMAND, lane] - airspeed[0, lane]),
            share * (own[COMMAND + 1, lane] - airspeed[1, lane]),
            share * (own[COMMAND + 2, lane] - airspeed[2, lane]),
            most,
        )
        airspeed[0, lane] += x
        airspeed[1, lane] += y
        airspeed[2, lane] += z
    for axis in range(3):
        for lane in range(own.shape[1]):
            own[VEL + axis, lane] = airspeed[axis, lane] + gust[axis, lane]


@kernel
def _travel(
    step: int, track: F32, noise: F32, leader: F32, own: F32, pos: F64, row: int, dt: float
) -> None:
    """Move by the velocity in `row` (Eq. 5, 18), then take a position fix for `step`."""
    runs = leader.shape[1]
    for axis in range(3):
        error, velocity = noise[axis, runs:], own[row + axis]
        for lane in range(own.shape[1]):
            own[VEL + axis, lane] = velocity[lane]
            pos[axis, lane] += velocity[lane] * dt
            own[POS + axis, lane] = f32(pos[axis, lane]) + error[lane]
        for run in range(runs):
            leader[POS + axis, run] = track[step, POS + axis] + noise[axis, run]
            leader[VEL + axis, run] = track[step, VEL + axis]


class Fleet:
    """Every UAV of a batch. The followers start at rest, near their slots."""

    def __init__(self, scenario: Scenario, batch: Batch) -> None:
        study, track = scenario.study, scenario.track
        vehicle, dt, everyone = study.vehicle, study.dt, range(batch.n_uavs)
        slots = track.slots(scenario.offsets(batch.n_uavs, 1.0), slice(1))[0, 1:] - track.pos[0]
        start = track.pos[0, :, None, None] + slots.T[..., None] * batch.d_sep
        ids = np.add.outer(np.arange(2), 2 * np.array(everyone[1:]))
        start[:2] += study.start_jitter * batch.normal(study.seed, "start", ids)

        self.pos: F64 = np.ascontiguousarray(start.reshape(3, -1))  # (xyz, lane), the truth
        self.own = Own(zeros(9, self.pos.shape[1]), len(batch))  # as each follower senses it
        self.leader = zeros(6, len(batch))  # position and velocity, as the leader senses them
        self._track = np.hstack([track.pos, track.vel]).astype(np.float32)
        self._dt, self._v_max = dt, vehicle.v_max
        self._noisy, self._gusty = vehicle.position_noise > 0, vehicle.gust > 0
        self._ideal = not (vehicle.lag or vehicle.a_max or self._gusty)
        self._share = 1 - math.exp(-dt / vehicle.lag) if vehicle.lag else 1.0
        self._most = (vehicle.a_max or 1e9) * dt
        self._airspeed = zeros(*self.pos.shape)
        self._noise = Wander(
            batch, study.seed, "noise", everyone, vehicle.position_noise, NOISE_SECONDS / dt
        )
        self._gust = Wander(
            batch, study.seed, "gust", everyone[1:], vehicle.gust, GUST_SECONDS / dt
        )
        self._travel(0, VEL)

    def move(self, step: int, wish: F32) -> None:
        """Go from `step` to the next, given the velocities (xyz, lane) that were asked for."""
        obey(wish, self.own.lanes, self._v_max)
        if self._noisy:
            self._noise.advance(step)
        if self._gusty:
            self._gust.advance(step)
        if not self._ideal:
            _lag(self.own.lanes, self._airspeed, self._gust.value, self._share, self._most)
        self._travel(step + 1, COMMAND if self._ideal else VEL)

    def _travel(self, step: int, row: int) -> None:
        noise, own = self._noise.value, self.own.lanes
        _travel(step, self._track, noise, self.leader, own, self.pos, row, self._dt)
