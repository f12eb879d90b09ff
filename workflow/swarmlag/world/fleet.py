"""The followers' state (Eq. 1) and motion, and what every UAV senses of itself."""

import numpy as np

from swarmlag.kernel import F32, F64, aligned, bind, f32, kernel, lanes_of, zeros
from swarmlag.world.batch import Batch
from swarmlag.world.disturbances import NOUGHT, along, fix_errors, gusts, turbulence, wobble
from swarmlag.world.geometry import Z, at, plus, put, times
from swarmlag.world.inbox import Motion, Own
from swarmlag.world.scenario import Scenario
from swarmlag.world.vehicles import describe, dynamics_of

_JITTER = 0.2  # m, the paper's reading
_JITTERS_APART = 15  # a tighter formation starts this many standard deviations apart


@kernel
def _arrive(
    track: F32,
    gusts: F32,
    errors: F32,
    wobble: F32,
    ground: float,
    pos: F64,
    fix: F32,
    sensed: F32,
    leader_fix: F32,
    leader_vel: F32,
    step: int,
    dt: float,
    mean_vel: F32,
    vel: F32,
    gusts_share: float,
    errors_share: float,
    wobble_share: float,
) -> bool:
    """Move by `mean_vel` and the drift (Eq. 5, 18), then sense. Says if any UAV is underground.

    The leader is on its `track`: (position or velocity, xyz, step).
    """
    place, velocity, below = at(track[0], step), at(track[1], step), 0
    for run in lanes_of(leader_fix):
        put(leader_fix, run, plus(place, along(errors, errors_share, run)))
        put(leader_vel, run, plus(velocity, along(wobble, wobble_share, run)))
    for lane in lanes_of(pos):
        drift = along(gusts, gusts_share, lane)
        error = along(errors, errors_share, leader_fix.shape[1] + lane)
        x, y, z = now = plus(at(pos, lane), times(dt, plus(at(mean_vel, lane), drift)))
        put(sensed, lane, plus(at(vel, lane), drift))
        put(pos, lane, now)
        put(fix, lane, plus((f32(x), f32(y), f32(z)), error))
        below += z < ground
    return below > 0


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

        self.pos: F64 = aligned(start.reshape(3, -1))  # (xyz, lane), the truth
        self.own = Own(self.pos.shape[1])  # as each follower senses it
        self.leader = Motion(len(batch))  # as the leader senses it
        self._dt, self._ground = study.dt, float(scenario.airspace.ground)
        self.dynamics = dynamics_of(describe(study), study.dt, self.pos.shape[1])
        self._gusts, self._turbulence = gusts(study, batch) or NOUGHT, turbulence(study, batch)
        self._errors = fix_errors(study, batch) or NOUGHT
        self._wobble, self._calm = wobble(study, batch) or NOUGHT, zeros(*self.pos.shape)
        own, leader, calm = self.own, self.leader, self._calm
        path = np.array([track.pos.T, track.vel.T], np.float32, order="C")
        curves = self._gusts.ends, self._errors.ends, self._wobble.ends
        sensed = own.pos, own.vel, leader.pos, leader.vel
        self._arrive = bind(_arrive, path, *curves, self._ground, self.pos, *sensed)
        self._arrive(0, 0.0, calm, calm, 0.0, 0.0, 0.0)
        own.vel[:] = 0  # no gust has moved them yet

    def move(self, step: int) -> None:
        """Go from `step` to the next, under `own.command`."""
        own, dt = self.own, self._dt
        halfway, end = (step + 0.5) * dt, (step + 1) * dt
        air = self._turbulence.at(halfway) if self._turbulence else self._calm
        mean_vel, vel = self.dynamics.advance(own.command, own.boost, air)
        shares = self._gusts.share(halfway), self._errors.share(end), self._wobble.share(end)
        if self._arrive(step + 1, dt, mean_vel, vel, *shares):
            landed = self.pos[Z] < self._ground
            own.pos[Z, landed] += self._ground - self.pos[Z, landed]
            self.pos[Z, landed], own.vel[:, landed] = self._ground, 0
            self.dynamics.halt(landed & (own.command[Z] <= 0))
