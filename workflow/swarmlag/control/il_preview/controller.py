"""`il_preview`: a policy that imitates the offline optimum, on the leader's announced route.

The policy moves a reference point, and `follow`'s law flies the vehicle after it. So a vehicle
that is slow to respond cannot unsettle the policy. The paper's vehicle is its own reference.
The policy gives a horizontal velocity, or with inertia an acceleration, and says whether the
optimum is away from the slot; where it is not, the reference simply pursues the slot.
"""

import math

import numpy as np

from swarmlag.control.follow import Follow
from swarmlag.control.forecast import Pose
from swarmlag.control.il_preview.advice import Adviser
from swarmlag.control.il_preview.features import INPUTS, SLOT_INPUTS, SlotFeatures
from swarmlag.control.il_preview.handover import Handover
from swarmlag.control.network import Network
from swarmlag.control.pursuit import Pursuit
from swarmlag.kernel import F32, f32, kernel, lanes_of, rows, zeros
from swarmlag.settings import Study
from swarmlag.sim.protocol import Briefing
from swarmlag.store.policy import Policy
from swarmlag.world.geometry import X, Y, Z, at, clip, rotate, saturate
from swarmlag.world.inbox import KNOT_TIME, Inbox, Motion, Own

_EASING, _LONGEST_EASING = 2.5, 0.5  # the reference's time constant: in vehicle lags, and in s
_CHORD = 2.4  # easings over which the slot's velocity is averaged
_DAMPING = 0.5  # share of the easing that the reference allows for
_AWAY = 2  # the policy's last output
_FLAT_OUT = 0.8  # of v_max: away from its slot the optimum flies flat out; a regression falls short


@kernel
def _advance(pos: F32, vel: F32, own: F32, slot: F32, leash: float, dt: float) -> None:
    """Move the reference a step on, but no further from the vehicle than `leash`."""
    for lane in lanes_of(own):
        x = pos[X, lane] + f32(dt) * vel[X, lane] - own[X, lane]
        y = pos[Y, lane] + f32(dt) * vel[Y, lane] - own[Y, lane]
        x, y, _ = saturate(x, y, f32(0), f32(leash))
        pos[X, lane], pos[Y, lane] = own[X, lane] + x, own[Y, lane] + y
        pos[Z, lane] = slot[Z, lane]


@kernel
def _propose(output: F32, poses: F32, side: F32, push: F32, vel: F32, v_max: float) -> None:
    """Turn the output into a velocity. Where `push` is set, it is that much of a change."""
    now = rows(Pose, poses[0])
    for lane in lanes_of(side):
        x, y = output[X, lane], output[Y, lane] * side[lane]
        scale = f32(v_max) / max(math.sqrt(x * x + y * y), f32(_FLAT_OUT))
        scale, kept = (push[lane], f32(1)) if push[lane] > 0 else (scale, f32(0))
        x, y = rotate(scale * x, scale * y, now.cos[lane], now.sin[lane])
        x, y, _ = saturate(x + kept * vel[X, lane], y + kept * vel[Y, lane], f32(0), f32(v_max))
        output[X, lane], output[Y, lane] = x, y


@kernel
def _blend(proposed: F32, silence: F32, timeout: float, pursuit: F32) -> None:
    for lane in lanes_of(silence):
        x, y, away = at(proposed, lane)
        away = clip(f32(2) * away - f32(0.5), f32(0), f32(1))
        away = away if silence[lane] <= f32(timeout) else f32(0)
        pursuit[X, lane] += away * (x - pursuit[X, lane])
        pursuit[Y, lane] += away * (y - pursuit[Y, lane])


@kernel
def _ease(vel: F32, wish: F32, share: float, steps_late: F32, forward: F32) -> None:
    """Change the reference's velocity. `forward` is where that trend is once the vehicle obeys."""
    for axis in range(3):
        late = steps_late[axis]
        for lane in lanes_of(wish):
            change = f32(share) * (wish[axis, lane] - vel[axis, lane])
            vel[axis, lane] += change
            forward[axis, lane] = vel[axis, lane] + late * change


def _without_inertia(policy: Policy) -> Policy:
    """The same, and faster, for a vehicle whose last inputs are always zero."""
    tensors, used, rest = policy.tensors, slice(SLOT_INPUTS), slice(SLOT_INPUTS, None)
    constant = (tensors["w1"] * -tensors["mean"] / tensors["scale"])[:, rest].sum(axis=1)
    shorter = {key: tensors[key][..., used].copy() for key in ("w1", "mean", "scale")}
    return Policy(tensors | shorter | {"b1": tensors["b1"] + constant}, policy.settings)


class IlPreview(Follow):
    def __init__(self, study: Study, briefing: Briefing, policy: Policy) -> None:
        vehicle = briefing.vehicle
        ramp = vehicle.v_max / vehicle.a_max if vehicle.a_max else 0.0  # s
        policy = policy if ramp else _without_inertia(policy)
        self._inputs = len(policy.tensors["mean"])  # those of the first release know no inertia
        known = ramp * (self._inputs == INPUTS)
        self._features = SlotFeatures(briefing.lane_offsets, vehicle.v_max, known)
        # Knots make a staircase of the slot's velocity, which would shake a real vehicle. So the
        # reference eases into a velocity, and looks as far ahead as that makes it late.
        easing, self._dt = min(_EASING * vehicle.lag, _LONGEST_EASING), briefing.dt
        self._share = self._dt / (easing + self._dt)
        self._push = self._features.inert * f32((vehicle.a_max or 0) * (easing + self._dt))
        super().__init__(study, briefing, self._features.times, _CHORD * easing)
        damped = _DAMPING * easing
        self._guide = Pursuit(self.tuning._replace(lag=damped, vertical_lag=damped, reach=math.inf))
        lags = np.array([vehicle.lag, vehicle.lag, vehicle.vertical_lag], np.float32)
        self._steps_late, self._forward = lags / f32(self._dt), zeros(3, briefing.lanes)
        self._network = Network(policy, briefing.lanes)
        self._reference = Motion(briefing.lanes)
        self._leash, self._started = max(vehicle.v_max * (vehicle.lag + ramp), 1e-9), False
        late = vehicle.response > 0
        self._handover = Handover(study, briefing, self._features.times) if late else None
        self._adviser = Adviser(self.forecast.segments, self.tuning.a_max, vehicle.response)

    def command(self, own: Own, inbox: Inbox) -> F32:
        reference, features, v_max = self._reference, self._features, self.tuning.v_max
        if not self._started:
            reference.pos[:], self._started = own.pos, True
        self.look(inbox)
        poses = self.forecast.poses[2:]
        _advance(reference.pos, reference.vel, own.pos, self.slot.pos, self._leash, self._dt)
        inputs = features(poses, inbox.pos, reference.pos, reference.vel)
        output = self._network(inputs[: self._inputs])
        _propose(output, poses, features.side, self._push, reference.vel, v_max)
        self._guide(reference, self.slot, self.slot.vel, self.wish)
        _blend(output, inbox.silence, self.timeout, self.wish)
        _ease(reference.vel, self.wish, self._share, self._steps_late, self._forward)
        self.pursue(own, reference, self._forward, self.wish)
        if self._handover:
            reach = inbox.route[:, KNOT_TIME].max(axis=0)  # s
            self._handover(own, inbox, reach, poses, output[_AWAY], self.wish)
            if own.advice:
                self._adviser(own, inbox, reference, reach, own.advice)
        return self.wish


build = IlPreview
