"""What users fly today: the behaviour of FOLLOW mode in stock ArduCopter 4.5.7.

It asks for the leader's last velocity plus a gain times its distance from the slot. It carries the
leader's position on at that velocity, but only by the time that a message is older than the
quickest: with no shared clock, it can see a link's jitter and not its constant delay.
"""

import math
from typing import NamedTuple

from swarmlag.kernel import F32, bind, f32, inline, kernel, lanes_of, rows, zeros
from swarmlag.settings import Study
from swarmlag.sim.protocol import Briefing
from swarmlag.world.geometry import X, Y, at, minus, norm, plus, put, yawed
from swarmlag.world.inbox import LEADER, Inbox, Own

_TIMEOUT = 3.0  # s after the leader's last position, at which it stops
_FURTHEST = 100.0  # m from the leader, beyond which it stops: FOLL_DIST_MAX
_LEVEL_BRAKING, _VERTICAL_BRAKING = 1.25, 0.5  # m/s²: half of WPNAV_ACCEL and of WPNAV_ACCEL_Z
_POSITION_GAIN = 1.0  # 1/s: PSC_POSXY_P and PSC_POSZ_P
_BATCH = 100  # messages after which the least delay is taken afresh
_NEVER = 1e9  # s


class _Delays(NamedTuple):
    last_age: F32  # of the leader's message, at the last step
    least: F32  # the part of the delay that is taken for a difference of the clocks
    batch_least: F32
    messages: F32  # in this batch
    elapsed: F32  # s by which the leader's position is carried on


@inline
def _note_delays(age: F32, silence: F32, dt: float, noted: _Delays) -> None:
    for lane in lanes_of(age):
        new = age[lane] < noted.last_age[lane] + f32(dt / 2)
        delay = age[lane] - silence[lane] if new else f32(_NEVER)
        least, of_batch = min(noted.least[lane], delay), min(noted.batch_least[lane], delay)
        count = noted.messages[lane] + f32(new)
        if count == f32(_BATCH):
            least, of_batch, count = of_batch, f32(_NEVER), f32(0)
        noted.least[lane], noted.batch_least[lane], noted.messages[lane] = least, of_batch, count
        noted.last_age[lane], noted.elapsed[lane] = age[lane], max(age[lane] - least, silence[lane])


@inline
def _pull(distance: float, gain: float, braking: float) -> float:
    """The gain, lowered where the vehicle could not brake in time from the speed it gives."""
    near = f32(braking / _POSITION_GAIN**2)
    if distance <= near:
        return min(gain, f32(_POSITION_GAIN))
    return min(gain, math.sqrt(f32(braking) * (f32(2) * distance - near)) / distance)


@kernel
def _command(
    offsets: F32,
    gain: float,
    dt: float,
    delays: F32,
    wish: F32,
    own: F32,
    pos: F32,
    vel: F32,
    ages: F32,
    silence: F32,
    facing: F32,
) -> None:
    leader_pos, leader_vel, noted = pos[LEADER], vel[LEADER], rows(_Delays, delays)
    _note_delays(ages[LEADER], silence, dt, noted)
    for lane in lanes_of(own):
        (vx, vy, vz), time = at(leader_vel, lane), noted.elapsed[lane]
        x, y, z = minus(at(leader_pos, lane), at(own, lane))
        x, y, z = x + vx * time, y + vy * time, z + vz * time
        following = f32(time <= f32(_TIMEOUT) and norm(x, y, z) <= f32(_FURTHEST))
        x, y, z = plus((x, y, z), yawed(at(offsets, lane), facing[X, lane], facing[Y, lane]))
        level = _pull(norm(x, y, f32(0)), f32(gain), _LEVEL_BRAKING)
        vz += z * _pull(abs(z), f32(gain), _VERTICAL_BRAKING)
        put(
            wish, lane, (following * (vx + level * x), following * (vy + level * y), following * vz)
        )


class ArduPilotFollow:
    def __init__(self, study: Study, briefing: Briefing) -> None:
        self._wish, delays = zeros(3, briefing.lanes), zeros(len(_Delays._fields), briefing.lanes)
        noted, gain = _Delays(*delays), study.ardupilot_follow.gain
        noted.last_age[:], noted.least[:], noted.batch_least[:] = -_NEVER, _NEVER, _NEVER
        self._command = bind(_command, briefing.lane_offsets, gain, briefing.dt, delays, self._wish)

    def command(self, own: Own, inbox: Inbox) -> F32:
        self._command(own.pos, inbox.pos, inbox.vel, inbox.age, inbox.silence, inbox.facing)
        return self._wish


def build(study: Study, briefing: Briefing, policy: None) -> ArduPilotFollow:
    return ArduPilotFollow(study, briefing)
