"""Rollouts of the offline optimum on random missions, slots, vehicles and links, and their pairs.

Each rollout is one follower that holds one message. The optimum is solved for the route that the
message announces, straight on beyond it, so a label never depends on what a follower cannot know.
Times, lengths and speeds are in the follower's own units, as in `control/il_preview/features.py`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from swarmlag.control.forecast import Forecast, Pose
from swarmlag.control.il_preview.features import SlotFeatures, time_unit
from swarmlag.kernel import F32
from swarmlag.learn.il_preview_cases import CASE, case_with_inertia, case_without_inertia
from swarmlag.learn.optimum import Array, Inertia, best_path
from swarmlag.learn.pairs import table_of, validation_size
from swarmlag.store.columns import Columns, concatenate, select
from swarmlag.world.inbox import LEADER, Inbox, Listening

PAIRS_PER_ROLLOUT = 12
_INERTIA_EVERY = 3  # rollouts
_ON_SLOT = 0.01
# With inertia, the follower is away from its slot if it will be this far off within so many steps.
_STRAYING, _STRAYING_STEPS = 0.03, np.arange(2, 8)
_BUILD_UP = 0.4, 0.9  # s that a vehicle's acceleration may take to build up
_STATE = ("age", "x", "y", "vx", "vy", "ax", "ay", "away")  # v and a are shares of their limits
_Samples = tuple[np.ndarray, Array, Array]  # the steps, the positions, and the rest of the state


def _without_inertia(rng: Generator, slots: Array, spans: Array, *_: float) -> _Samples:
    start = slots[0] + rng.choice([0, 0.05, 0.3, 1], p=[0.3, 0.1, 0.3, 0.3]) * rng.normal(size=2)
    path = np.vstack([start, best_path(slots[1:], spans, start, spans)])
    steps = np.sort(rng.choice(26, PAIRS_PER_ROLLOUT, replace=False))
    away = np.linalg.norm(path - slots, axis=1)[steps + 2] > _ON_SLOT
    vel = (path[steps + 1] - path[steps]) / spans[steps, None]
    return steps, path[steps], np.column_stack([vel, 0 * vel, away])


def _with_inertia(rng: Generator, slots: Array, spans: Array, unit: float, ramp: float) -> _Samples:
    miss = rng.choice([0, 0.02, 0.06, 0.2], p=[0.3, 0.3, 0.25, 0.15])
    start = slots[0] + miss * rng.normal(size=2)
    first = (slots[1] - slots[0]) / spans[0] + 1.5 * miss * rng.normal(size=2)
    first /= max(1, 1.001 * float(np.linalg.norm(first)))
    a_max = unit / ramp
    inertia = Inertia(first, a_max, a_max * unit / rng.uniform(*_BUILD_UP))
    path = np.vstack([start, best_path(slots[1:], spans, start, spans, 1e-4, inertia)])
    steps = np.sort(rng.choice(20, PAIRS_PER_ROLLOUT, replace=False))
    misses = np.linalg.norm(path - slots, axis=1)[steps[:, None] + _STRAYING_STEPS]
    means = np.diff(path, axis=0) / spans[:, None]
    vel = np.vstack([first, (means[:-1] + means[1:]) / 2])
    push = (vel[steps + 2] - vel[steps]) / (2 * spans[0] * a_max)
    return steps, path[steps], np.column_stack([vel[steps], push, misses.max(axis=1) > _STRAYING])


class _Lesson(NamedTuple):
    case: Callable[[Generator], Array]
    # To the steps that become pairs, the position at each, and the rest of _STATE.
    solve: Callable[[Generator, Array, Array, float, float], tuple[Array, ...]]
    spans: Array  # the solver's steps: fine where pairs are taken, then coarser
    mean_age: float


_LESSONS = (
    _Lesson(case_without_inertia, _without_inertia, 0.06 * 1.15 ** np.r_[[0] * 28, 1:22], 0.1),
    _Lesson(case_with_inertia, _with_inertia, 0.1 * 1.4 ** np.r_[[0] * 26, 1:7], 0.3),
)


def _unpack(rows: Columns) -> tuple[Inbox, F32, F32, F32]:
    """The inbox, offsets, top speed and time to reach it, of a lane per row."""
    fields = np.array([rows[name] for name in CASE], np.float32)
    inbox = Inbox(2, fields.shape[1], Listening())
    inbox.vel[LEADER], inbox.turn[:], inbox.facing[:] = fields[:3], fields[3], [[1], [0]]
    inbox.route[:] = fields[4:-4].reshape(inbox.route.shape)
    return inbox, np.pad(fields[-4:-2], [(0, 1), (0, 0)]), fields[-2], fields[-1]


def rollouts_needed(pairs: int) -> int:
    held_out = validation_size(pairs)
    return -(-held_out // PAIRS_PER_ROLLOUT) - (-(pairs - held_out) // PAIRS_PER_ROLLOUT)


def _taught(lesson: _Lesson, seed: int, rollouts: list[int]) -> Columns:
    rngs = [np.random.default_rng([seed, 0x7EAC, rollout]) for rollout in rollouts]
    rows = dict(zip(CASE, np.array([lesson.case(rng) for rng in rngs], np.float32).T, strict=True))
    inbox, offsets, v_max, ramp = _unpack(rows)
    unit, times = time_unit(offsets, v_max, ramp), np.append(0, lesson.spans.cumsum())
    ages = np.array([rng.exponential(lesson.mean_age) for rng in rngs], np.float32) * unit
    poses = Forecast(offsets, (times[:, None] * unit).astype(np.float32))(inbox, ages)
    samples = []
    for lane, rng in enumerate(rngs):
        length = float(unit[lane] * v_max[lane])
        slots = poses[:, :2, lane].astype(np.float64) / length
        steps, pos, rest = lesson.solve(rng, slots, lesson.spans, unit[lane], ramp[lane])
        age = ages[lane] + np.take(times, steps.astype(int)) * unit[lane]
        samples.append(np.column_stack([age, pos * length, rest]))
    each = np.arange(len(rngs)).repeat(PAIRS_PER_ROLLOUT)
    rows = select({"rollout": np.array(rollouts), **rows}, each)
    return rows | dict(zip(_STATE, np.vstack(samples).T.astype(np.float32), strict=True))


def teach(seed: int, rollouts: range) -> Columns:
    """States along each rollout, with the message held and what the optimum does there."""
    shares = ([r for r in rollouts if (r % _INERTIA_EVERY == 0) == has] for has in (False, True))
    rows = concatenate(
        _taught(lesson, seed, share)
        for lesson, share in zip(_LESSONS, shares, strict=True)
        if share
    )
    return select(rows, np.argsort(rows["rollout"], kind="stable"))


def pairs_of(rows: Columns, pairs: int) -> Columns:
    """The dataset: the first rows for training and the last, of other rollouts, held out."""
    held_out = validation_size(pairs)
    rows = select(rows, np.r_[: pairs - held_out, -held_out:0])
    x, y = [], []
    for block in np.array_split(np.arange(pairs), pairs // 4096 + 1):
        part = select(rows, block)
        inbox, offsets, v_max, ramp = _unpack(part)
        features = SlotFeatures(offsets, v_max, ramp)
        poses = Forecast(offsets, features.times)(inbox, part["age"])
        pos, vel = np.stack([part["x"], part["y"]]), np.stack([part["vx"], part["vy"]]) * v_max
        x.append(features(poses, inbox.pos, pos, vel))
        label = np.where(features.inert, part["ax"] + 1j * part["ay"], part["vx"] + 1j * part["vy"])
        now = Pose(*poses[0])
        turned = label / (now.cos + 1j * now.sin)
        y.append(np.stack([turned.real, turned.imag * features.side, part["away"]]))
    split = np.arange(pairs) >= pairs - held_out
    return {"rollout": rows["rollout"]} | table_of(np.hstack(x), np.hstack(y), split)
