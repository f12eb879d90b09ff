"""The practitioner's baseline: extrapolate the leader, and track the slot with feed-forward."""

import numpy as np

from swarmlag.control.doubt import doubt_drift
from swarmlag.control.forecast import Forecast, trusted_age
from swarmlag.control.pursuit import Pursuit, tuning_of
from swarmlag.control.trend import Trend
from swarmlag.kernel import F32, f32, kernel, zeros
from swarmlag.settings import Study
from swarmlag.sim.protocol import Briefing
from swarmlag.world.geometry import Z
from swarmlag.world.inbox import KNOTS, LEADER, Inbox, Motion, Own


@kernel
def _message_time(ages: F32, silence: F32, timeout: float, now: F32) -> None:
    for lane in range(len(now)):
        now[lane] = trusted_age(ages[LEADER, lane], silence[lane], f32(timeout))


@kernel
def _aim(
    poses: F32, peers: F32, silence: F32, timeout: float, chord: float, pos: F32, vel: F32
) -> None:
    """The slot's position and velocity, from two poses that are `chord` apart."""
    for axis in range(3):
        for lane in range(len(silence)):
            here, later = poses[0, axis, lane], poses[1, axis, lane]
            pos[axis, lane] = peers[LEADER, axis, lane] + here
            moving = silence[lane] <= f32(timeout)
            vel[axis, lane] = (later - here) * f32(1 / chord) if moving else f32(0)


@kernel
def _shorten(now: F32, share: float, later: F32) -> None:
    for lane in range(len(now)):
        later[lane] = now[lane] + f32(share) * (later[lane] - now[lane])


class Follow:
    """After `follow.timeout` of silence it holds where the slot would have been by then."""

    def __init__(
        self, study: Study, briefing: Briefing, later: F32 | None = None, chord: float = 0.0
    ) -> None:
        """A subclass may ask for the slot at `later` times too, by the announced route, and for
        its mean velocity over the next `chord` seconds."""
        vehicle, lanes = briefing.vehicle, briefing.lanes
        self._chord = max(chord, briefing.dt)
        # A vehicle that responds late is sent the velocity that the slot will have by then.
        self._leads = later is None and vehicle.response > 0
        starts = [0.0, vehicle.response] if self._leads else [0.0]
        times = np.add.outer(starts, [0, self._chord]).astype(np.float32)
        ahead = np.tile(times.reshape(-1, 1), lanes)
        ahead = ahead if later is None else np.vstack([ahead, later])
        self._forecast = Forecast(briefing.lane_offsets, ahead, 0 if later is None else KNOTS)
        self._trend = Trend(briefing, ahead) if self._leads else None
        self._vertical_share = vehicle.vertical_lag / vehicle.response if self._leads else 1.0
        self._now, self.timeout = zeros(lanes), study.follow.timeout
        self.tuning = tuning_of(study, vehicle)
        self.pursue = Pursuit(self.tuning)
        self.slot, self.wish = Motion(lanes), zeros(3, lanes)
        self._soon = Motion(lanes) if self._leads else self.slot

    def _locate(self, poses: F32, inbox: Inbox, slot: Motion) -> None:
        _aim(poses, inbox.pos, inbox.silence, self.timeout, self._chord, slot.pos, slot.vel)

    def look(self, inbox: Inbox) -> F32:
        """Update `slot`, and return its poses at the `later` times."""
        _message_time(inbox.age, inbox.silence, self.timeout, self._now)
        poses = self._forecast(inbox, self._now)
        if self._trend:
            self._trend.bend(inbox, self._now, poses)
        self._locate(poses, inbox, self.slot)
        return poses[2:]

    def command(self, own: Own, inbox: Inbox) -> F32:
        poses = self.look(inbox)
        if self._leads:
            self._locate(poses, inbox, self._soon)
            _shorten(self.slot.vel[Z], self._vertical_share, self._soon.vel[Z])
            doubt_drift(own.pos, own.vel, self.slot.pos, self.slot.vel, own.doubt)
        self.pursue(own, self.slot, self._soon.vel, self.wish)
        return self.wish


def build(study: Study, briefing: Briefing, policy: None) -> Follow:
    return Follow(study, briefing)
