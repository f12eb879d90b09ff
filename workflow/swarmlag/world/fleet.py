"""The followers' state (Eq. 1) and motion, and what every UAV senses of itself."""

import numpy as np

from swarmlag.kernel import F32, F64, f32, kernel, zeros
from swarmlag.world.batch import Batch
from swarmlag.world.disturbances import fix_errors, gusts, turbulence, wobble
from swarmlag.world.geometry import Z
from swarmlag.world.inbox import Motion, Own
from swarmlag.world.scenario import Scenario
from swarmlag.world.vehicles import describe, dynamics_of

_JITTER = 0.2  # m, the paper's reading
_JITTERS_APART = 15  # a tighter formation starts this many standard deviations apart


@kernel
def _travel(
    mean_vel: F32,
    vel: F32,
    drift: F32,
    dt: float,
    error: F32,
    ground: float,
    pos: F64,
    fix: F32,
    sensed: F32,
) -> bool:
    """Move by `mean_vel` and the drift (Eq. 5, 18), then sense. Says if any UAV is underground."""
    for axis in range(3):
        followers = error[axis, error.shape[1] - pos.shape[1] :]
        for lane in range(pos.shape[1]):
            sensed[axis, lane] = vel[axis, lane] + drift[axis, lane]
        for lane in range(pos.shape[1]):
            pos[axis, lane] += (mean_vel[axis, lane] + drift[axis, lane]) * dt
            fix[axis, lane] = f32(pos[axis, lane]) + followers[lane]
    below = 0
    for lane in range(pos.shape[1] if ground > -np.inf else 0):
        below += pos[Z, lane] < ground
    return below > 0


@kernel
def _lead(step: int, track: F32, error: F32, wobble: F32, fix: F32, vel: F32) -> None:
    """What the leader senses on its track: (step, position or velocity, xyz)."""
    for axis in range(3):
        for run in range(fix.shape[1]):
            fix[axis, run] = track[step, 0, axis] + error[axis, run]
            vel[axis, run] = track[step, 1, axis] + wobble[axis, run]


class Fleet:
    """Every UAV of a batch. The followers start at rest, near their slots."""

    def __init__(self, scenario: Scenario, batch: Batch) -> None:
        study, track = scenario.study, scenario.track
        slots = track.slots(scenario.offsets(batch.n_uavs, 1.0), slice(1))[0, 1:] - track.pos[0]
        start = track.pos[0, :, None, None] + slots.T[..., None] * batch.d_sep
        ids = np.add.outer(np.arange(2), 2 * np.arange(1, batch.n_uavs))
        jitter = study.start_jitter
        spread = np.minimum(_JITTER, batch.d_sep / _JITTERS_APART) if jitter is None else jitter
        start[:2] += spread * batch.normal(study.seed, "start", ids)

        self.pos: F64 = np.ascontiguousarray(start.reshape(3, -1))  # (xyz, lane), the truth
        self.own = Own(self.pos.shape[1])  # as each follower senses it
        self.leader = Motion(len(batch))  # as the leader senses it
        self._track = np.stack([track.pos, track.vel], axis=1).astype(np.float32)
        self._dt, self._ground = study.dt, float(scenario.airspace.ground)
        self.dynamics = dynamics_of(describe(study), study.dt, self.pos.shape[1])
        self._gusts, self._turbulence = gusts(study, batch), turbulence(study, batch)
        self._errors, self._wobble = fix_errors(study, batch), wobble(study, batch)
        self._calm, self._exact = zeros(*self.pos.shape), zeros(3, batch.n_uavs * len(batch))
        self._arrive(0, self._calm, self._calm, self._calm)

    def move(self, step: int) -> None:
        """Go from `step` to the next, under `own.command`."""
        halfway = (step + 0.5) * self._dt
        air = self._turbulence.at(halfway) if self._turbulence else self._calm
        mean_vel, vel = self.dynamics.advance(self.own.command, self.own.boost, air)
        drift = self._gusts.at(halfway) if self._gusts else self._calm
        if self._arrive(step + 1, mean_vel, vel, drift):
            landed = self.pos[Z] < self._ground
            self.own.pos[Z, landed] += self._ground - self.pos[Z, landed]
            self.pos[Z, landed], self.own.vel[:, landed] = self._ground, 0
            self.dynamics.halt(landed & (self.own.command[Z] <= 0))

    def _arrive(self, step: int, mean_vel: F32, vel: F32, drift: F32) -> bool:
        time, own = step * self._dt, self.own
        error = self._errors.at(time) if self._errors else self._exact
        wobbles = self._wobble.at(time) if self._wobble else self._exact
        _lead(step, self._track, error, wobbles, self.leader.pos, self.leader.vel)
        return _travel(
            mean_vel, vel, drift, self._dt, error, self._ground, self.pos, own.pos, own.vel
        )
