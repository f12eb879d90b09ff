"""The observation of Eq. 19–20, for datasets and in flight alike."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from swarmlag.kernel import F32, I32, f32, i32, inline, kernel, lanes_of, scattered, u32, zeros
from swarmlag.sim.protocol import Briefing
from swarmlag.world.geometry import X, Y, Z, at, put, rotate
from swarmlag.world.inbox import LEADER, Inbox, Own
from swarmlag.world.timing import steps_within

_OUTAGE_SECONDS = 5.0  # past the link's longest delay, an own position gets no older than this


@inline
def _displacement(
    step: int, back: int, dt: float, past: F32, ages: I32, pos: F32, vel: F32, entry: F32
) -> None:
    """Eq. 19, 23: the leader as its message has it, less the follower `ages` steps ago."""
    slots = i32(len(past))
    now = i32((step - back) % slots)
    for lane in scattered(entry):
        slot = i32(now - ages[lane])
        put(entry, lane, at(past[u32(i32(slot + slots) if slot < 0 else slot)], lane))
    for axis in range(3):
        for lane in lanes_of(entry):
            earlier = pos[axis, lane] - f32(back * dt) * vel[axis, lane]
            entry[axis, lane] = earlier - entry[axis, lane]


@inline
def _turned(source: F32, facing: F32, turn: bool, target: F32) -> None:
    for lane in lanes_of(target):
        cos, sin = (facing[X, lane], -facing[Y, lane]) if turn else (f32(1), f32(0))
        target[X, lane], target[Y, lane] = rotate(source[X, lane], source[Y, lane], cos, sin)
        target[Z, lane] = source[Z, lane]


@kernel
def _observe(
    step: int,
    pos: F32,
    command: F32,
    peer_pos: F32,
    peer_vel: F32,
    ages: F32,
    facing: F32,
    past: F32,
    reach: I32,
    entries: F32,
    one_shift: bool,
    turn: bool,
    dt: float,
    out: F32,
) -> None:
    history, now, oldest, age = len(entries), past[step % len(past)], reach[0], reach[1]
    for axis in range(3):
        for lane in lanes_of(pos):
            now[axis, lane] = pos[axis, lane]
    for lane in lanes_of(pos):
        steps = i32(ages[LEADER, lane] * f32(1 / dt) + f32(0.5))
        age[lane] = min(max(steps, i32(0)), oldest[lane])
    for back in range(history if one_shift or step == 0 else 1):
        entry, leader = entries[(step - back) % history], (peer_pos[LEADER], peer_vel[LEADER])
        _displacement(step, back if step else 0, dt, past, age, *leader, entry)
    for back in range(history):
        _turned(entries[(step - back) % history], facing, turn, out[3 * back : 3 * back + 3])
    _turned(command, facing, turn, out[3 * history : 3 * history + 3])


@kernel
def turn_frame(vectors: F32, facing: F32, sign: float) -> None:
    """Turn vectors out of the heading frame (sign 1) or into it (-1), in place."""
    for lane in lanes_of(vectors):
        cos, sin = facing[X, lane], f32(sign) * facing[Y, lane]
        vectors[X, lane], vectors[Y, lane] = rotate(vectors[X, lane], vectors[Y, lane], cos, sin)


class Observer:
    """Call once a step, in order. The result, (3H + 6, lane), is reused by the next call."""

    def __init__(self, settings: Mapping[str, Any], briefing: Briefing) -> None:
        history, lanes = settings["history"], briefing.lanes
        self.turns = settings["frame"] == "heading"
        self._options = (settings["delay"] == "one_shift", self.turns, briefing.dt)
        oldest = briefing.longest_delay + steps_within(_OUTAGE_SECONDS, briefing.dt)
        oldest = np.tile(oldest * (settings["own_position"] == "delayed"), (2, len(briefing.uavs)))
        self._reach = oldest.astype(np.int32)  # the limit on each lane's age, and scratch
        self._past = zeros(oldest.max() + history, 3, lanes)
        self._entries, self._out = zeros(history, 3, lanes), zeros(3 * history + 6, lanes)
        self._out[-3:] = briefing.lane_offsets
        self._step = 0

    def __call__(self, own: Own, inbox: Inbox) -> F32:
        if self._step == 0:
            self._past[:] = own.pos
        memory = (self._past, self._reach, self._entries)
        known = (own.pos, own.command, inbox.pos, inbox.vel, inbox.age, inbox.facing)
        _observe(self._step, *known, *memory, *self._options, self._out)
        self._step += 1
        return self._out
