"""The practitioner's baseline: extrapolate the leader, and track the slot with feed-forward."""

import numpy as np

from swarmlag.control.doubt import doubt_drift
from swarmlag.control.forecast import Forecast, mean_velocity, trusted_age
from swarmlag.control.pursuit import Pursuit, tuning_of
from swarmlag.control.trend import Trend
from swarmlag.kernel import F32, bind, f32, inline, kernel, lanes_of, zeros
from swarmlag.settings import Study
from swarmlag.sim.protocol import Briefing
from swarmlag.world.geometry import Vector, Z, at, plus, put
from swarmlag.world.inbox import LEADER, Inbox, Motion, Own


@kernel
def _message_time(timeout: float, now: F32, ages: F32, silence: F32) -> None:
    for lane in lanes_of(now):
        now[lane] = trusted_age(ages[LEADER, lane], silence[lane], f32(timeout))


@inline
def _moving(poses: F32, silence: F32, timeout: float, chord: float, lane: int) -> Vector:
    velocity = mean_velocity(poses, chord, lane)
    return velocity if silence[lane] <= f32(timeout) else (f32(0), f32(0), f32(0))


@kernel
def _aim(
    poses: F32, timeout: float, chord: float, pos: F32, vel: F32, peers: F32, silence: F32
) -> None:
    """The slot's position and velocity."""
    for lane in lanes_of(silence):
        put(pos, lane, plus(at(peers[LEADER], lane), at(poses[0], lane)))
        put(vel, lane, _moving(poses, silence, timeout, chord, lane))


@kernel
def _lead(
    poses: F32, timeout: float, chord: float, share: float, now: F32, soon: F32, silence: F32
) -> None:
    """The slot's velocity at the later poses. In height, only a `share` of its change from now."""
    for lane in lanes_of(silence):
        x, y, z = _moving(poses, silence, timeout, chord, lane)
        put(soon, lane, (x, y, now[Z, lane] + f32(share) * (z - now[Z, lane])))


class Follow:
    """After `follow.timeout` of silence it holds where the slot would have been by then."""

    def __init__(
        self, study: Study, briefing: Briefing, later: F32 | None = None, chord: float = 0.0
    ) -> None:
        """A subclass may ask for the slot at `later` times too, by the announced route, and for
        its mean velocity over the next `chord` seconds."""
        vehicle, lanes = briefing.vehicle, briefing.lanes
        chord = max(chord, briefing.dt)
        # A vehicle that responds late is sent the velocity that the slot will have by then.
        self._leads = later is None and vehicle.response > 0
        starts = [0.0, vehicle.response] if self._leads else [0.0]
        times = np.add.outer(starts, [0, chord]).astype(np.float32)
        ahead = np.tile(times.reshape(-1, 1), lanes)
        ahead = ahead if later is None else np.vstack([ahead, later])
        self.forecast = Forecast(briefing.lane_offsets, ahead, routed=later is not None)
        self._trend = Trend(briefing, ahead) if self._leads else None
        self._now, self.timeout = zeros(lanes), study.follow.timeout
        self.tuning = tuning_of(study, vehicle)
        self.pursue = Pursuit(self.tuning)
        self.slot = slot = Motion(lanes)
        self.wish = zeros(3, lanes)
        self._soon = zeros(3, lanes) if self._leads else slot.vel
        poses, timing = self.forecast.poses, (self.timeout, chord)
        share = vehicle.vertical_lag / vehicle.response if self._leads else 1.0
        self._message_time = bind(_message_time, self.timeout, self._now)
        self._aim = bind(_aim, poses, *timing, slot.pos, slot.vel)
        self._lead = bind(_lead, poses[2:], *timing, share, slot.vel, self._soon)

    def look(self, inbox: Inbox) -> None:
        """Update `slot`, and `forecast.poses`, which from the third on are at the `later` times."""
        self._message_time(inbox.age, inbox.silence)
        poses = self.forecast(inbox, self._now)
        if self._trend:
            self._trend.bend(inbox, self._now, poses)
        self._aim(inbox.pos, inbox.silence)

    def command(self, own: Own, inbox: Inbox) -> F32:
        self.look(inbox)
        if self._leads:
            self._lead(inbox.silence)
            if own.advice:
                doubt_drift(own.pos, own.vel, self.slot.pos, self.slot.vel, own.advice.doubt)
        self.pursue(own, self.slot, self._soon, self.wish)
        return self.wish


def build(study: Study, briefing: Briefing, policy: None) -> Follow:
    return Follow(study, briefing)
