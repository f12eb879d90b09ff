"""Eq. 32, 33, the worst follower and the closest approach, accumulated as a batch flies."""

import math
from typing import NamedTuple

import numpy as np

from swarmlag.kernel import F32, F64, aligned, bind, f32, inline, kernel, lanes_of, rows, u64, zeros
from swarmlag.sim.hazards import Hazards, watch
from swarmlag.store.columns import Columns
from swarmlag.world.batch import Batch
from swarmlag.world.downwash import WAKE_DEPTH
from swarmlag.world.geometry import X, Y, Z, at, clip, dot, minus, norm, plus, put, times, yawed
from swarmlag.world.scenario import Scenario

_LARGE = 16  # followers, from which it pays to skip the pairs that are far apart
_ROOM = 1.01  # for rounding


class PerUav(NamedTuple):
    """An entry for each UAV of each run. Pairs are kept under their lower UAV."""

    error: F32  # a follower's term of Eq. 32, by lane
    offset: F32  # and of Eq. 33
    worst: F32  # its largest error so far
    oldest: F32  # and the oldest message from the leader that it has held, in steps
    gap: F32  # squared distance to the nearest later UAV, during this step
    partner: F32  # how many UAVs later that one is
    closest: F32  # the least gap so far
    closest_step: F32
    closest_partner: F32


class PerRun(NamedTuple):
    e_form: F64
    e_off: F64
    e_form_sum: F64
    e_off_sum: F64
    peak: F64  # of e_form
    peak_step: F64
    peak_uav: F64


@inline
def _errors(leader: F64, facing: F64, pos: F64, offsets: F32, now: F32, uavs: PerUav) -> None:
    """Positions relative to the leader, and each follower's term of Eq. 32 and Eq. 33."""
    runs, origin = now.shape[1] - pos.shape[1], (leader[X], leader[Y], leader[Z])
    cos, sin = f32(facing[0]), f32(facing[1])
    for lane in lanes_of(pos):
        east, north, above = minus(at(pos, lane), origin)
        x, y, z = f32(east), f32(north), f32(above)
        error = norm(*minus((x, y, z), yawed(at(offsets, lane), cos, sin)))
        put(now, u64(runs + lane), (x, y, z))
        uavs.error[lane], uavs.offset[lane] = error, math.sqrt(x * x + y * y)
        uavs.worst[lane] = max(uavs.worst[lane], error)


@inline
def _average(uavs: PerUav, followers: int, totals: PerRun) -> None:
    runs, e_form, e_off = len(totals.peak), totals.e_form, totals.e_off
    for follower in range(followers):
        errors, offsets = uavs.error[follower * runs :], uavs.offset[follower * runs :]
        for run in lanes_of(e_form):
            e_form[run] = errors[run] + (e_form[run] if follower else 0.0)
            e_off[run] = offsets[run] + (e_off[run] if follower else 0.0)
    for run in lanes_of(e_form):
        e_form[run] /= followers
        e_off[run] /= followers
        totals.e_form_sum[run] += e_form[run]
        totals.e_off_sum[run] += e_off[run]


@inline
def _peaks(step: int, followers: int, errors: F32, totals: PerRun) -> None:
    runs = len(totals.peak)
    for run in range(runs):
        error, peak = totals.e_form[run], totals.peak[run]
        if not error <= peak and peak < np.inf:  # NaN counts, once
            worst = 0
            for follower in range(1, followers):
                if errors[follower * runs + run] > errors[worst * runs + run]:
                    worst = follower
            totals.peak[run], totals.peak_step[run], totals.peak_uav[run] = error, step, worst + 1


@inline
def _within_reach(
    apart: F32, d_sep: F32, wake: float, before: F32, now: F32, uavs: PerUav
) -> float:
    """The distance between two slots, in spacings, up to which their UAVs can be the closest pair.

    Or in each other's wake. Skipping the others keeps a large swarm's cost per UAV flat.
    """
    if len(apart) < _LARGE:
        return math.inf
    runs, closest, reach, needs = now.shape[1] - len(d_sep), apart[0], f32(0), uavs.gap  # scratch
    for distance in apart:
        closest = min(closest, distance)
    for lane in lanes_of(d_sep):
        uav = u64(runs + lane)
        twice = f32(2) * (uavs.error[lane] + norm(*minus(at(now, uav), at(before, uav))))
        needed = (max(closest * d_sep[lane] + twice, f32(wake)) + twice) / d_sep[lane]
        needs[lane] = needed if twice < np.inf else f32(np.inf)
    for lane in range(len(d_sep)):
        reach = max(reach, needs[lane])
    return _ROOM * reach


@inline
def _approaches(
    step: int, runs: int, apart: F32, reach: float, before: F32, now: F32, uavs: PerUav
) -> None:
    """For each UAV, the least squared distance to any later one on the way from the last step."""
    gap, partner = uavs.gap, uavs.partner
    gap[:] = np.inf
    for shift in range(1, now.shape[1] // runs):
        if apart[shift - 1] > reach:
            continue
        skip = u64(shift * runs)
        for a in lanes_of(gap[skip:]):
            b = u64(a) + skip
            end = minus(at(now, b), at(now, a))
            way = minus(minus(at(before, b), at(before, a)), end)
            back = clip(-dot(end, way) / (dot(way, way) + f32(1e-20)), f32(0), f32(1))
            nearest = plus(end, times(back, way))
            squared, least, other = dot(nearest, nearest), gap[a], partner[a]
            partner[a] = f32(shift) if squared < least else other
            gap[a] = squared if squared < least else least
    for a in lanes_of(gap):
        if gap[a] < uavs.closest[a]:
            uavs.closest[a], uavs.closest_step[a] = gap[a], step
            uavs.closest_partner[a] = partner[a]


@kernel
def _update(
    pos: F64,
    held: F32,
    track: F64,
    offsets: F32,
    span: float,
    apart: F32,
    d_sep: F32,
    relative: F32,
    per_uav: F32,
    per_run: F64,
    extremes: F32,
    age_sums: F64,
    step: int,
) -> None:
    uavs, totals, runs = rows(PerUav, per_uav), rows(PerRun, per_run), per_run.shape[1]
    now, followers = relative[step % 2], pos.shape[1] // runs
    leader, facing, aloft = track[step, :3], track[step, 3:5], track[step, 5]
    _errors(leader, facing, pos, offsets, now, uavs)
    _average(uavs, followers, totals)
    _peaks(step, followers, uavs.error, totals)
    before = relative[1 - step % 2] if step else now
    reach = _within_reach(apart, d_sep, WAKE_DEPTH * span, before, now, uavs)
    _approaches(step, runs, apart, reach, before, now, uavs)
    watch(leader[Z], aloft, span, now, uavs.gap, runs, extremes)
    if step:
        for lane in lanes_of(held):
            age_sums[lane] += held[lane]
            uavs.oldest[lane] = max(uavs.oldest[lane], held[lane])


class Metrics:
    """Takes no more memory for a long flight than for a short one."""

    def __init__(self, scenario: Scenario, batch: Batch, pos: F64, held: F32) -> None:
        """It watches the followers' true positions, and the ages of their leader's messages."""
        track, size = scenario.track, batch.n_uavs * len(batch)
        self._batch, self._dt, self._steps = batch, scenario.study.dt, 0
        facing = (np.cos(track.heading), np.sin(track.heading))
        poses = np.column_stack([track.pos, *facing, scenario.airspace.aloft])
        slots = scenario.lane_offsets(batch.n_uavs, batch.d_sep)[:, 1:]
        offsets = aligned(slots.reshape(3, -1), np.float32)
        per_uav = zeros(len(PerUav._fields), size)
        per_run = zeros(len(PerRun._fields), len(batch), dtype=float)
        self._hazards, span = Hazards(scenario, batch, pos), scenario.study.vehicle.span
        slots = scenario.offsets(batch.n_uavs, 1.0)
        # The least distance between the slots of two UAVs whose numbers differ by 1, 2, and so on.
        apart = [np.linalg.norm(slots[n:] - slots[:-n], axis=1).min() for n in range(1, len(slots))]
        d_sep = aligned(batch.per_lane(batch.d_sep), f32)
        given = poses, offsets, span, np.array(apart, f32), d_sep
        self._uavs, self._totals = PerUav(*per_uav), PerRun(*per_run)
        self._uavs.closest[:], self._totals.peak[:] = np.inf, -1
        self._age_sums = zeros(len(held), dtype=float)
        state = (zeros(2, 3, size), per_uav, per_run, self._hazards.extremes, self._age_sums)
        self._update = bind(_update, pos, held, *given, *state)

    def update(self, step: int) -> None:
        self._steps = step + 1
        self._update(step)
        self._hazards.near_fence()

    def _by_uav(self, lanes: np.ndarray) -> np.ndarray:
        return lanes.reshape(-1, len(self._batch))

    def now(self) -> Columns:
        """Each run's values at the latest step."""
        gap = np.sqrt(self._by_uav(self._uavs.gap).min(axis=0))
        e_form, e_off = self._totals.e_form.copy(), self._totals.e_off.copy()
        return {"e_form": e_form, "e_off": e_off, "d_min": np.where(e_form < np.inf, gap, np.nan)}

    def so_far(self) -> Columns:
        """One row per run. A run that left the finite numbers has NaN for its measures."""
        batch, totals, dt = self._batch, self._totals, self._dt
        a = self._by_uav(self._uavs.closest).argmin(axis=0)
        pair = PerUav(*np.array(self._uavs, float)[:, a * len(batch) + np.arange(len(batch))])
        finite = np.where(np.isfinite(totals.e_form_sum), 1.0, np.nan)
        ages = self._by_uav(self._age_sums)
        return {
            "n_uavs": np.full(len(batch), batch.n_uavs),
            "d_sep": batch.d_sep,
            "delay": batch.delay,
            "run": batch.run,
            "e_form_mean": finite * totals.e_form_sum / self._steps,
            "e_form_max": finite * totals.peak,
            "e_form_max_time": (totals.peak_step * dt).round(6),
            "e_form_max_uav": totals.peak_uav.astype(np.int64),
            "e_off_mean": finite * totals.e_off_sum / self._steps,
            "d_min": finite * np.sqrt(pair.closest),
            "d_min_time": (pair.closest_step * dt).round(6),
            "d_min_uav_a": a,
            "d_min_uav_b": a + pair.closest_partner.astype(np.int64),
            "age_mean": ages.sum(axis=0) / (len(ages) * max(self._steps - 1, 1)) * dt,
            "age_max": (self._by_uav(self._uavs.oldest).max(axis=0).astype(float) * dt).round(6),
            "e_worst_max": finite * self._by_uav(self._uavs.worst).max(axis=0),
            **{name: finite * values for name, values in self._hazards.so_far().items()},
        }

    def blamed(self) -> dict[str, tuple[int, int]]:
        """For each measure, the pair of the first run that set it; a lone UAV goes with 0."""
        run = {name: values[0] for name, values in self.so_far().items()}
        worst = self._by_uav(self._uavs.worst)[:, 0].argmax() + 1
        return self._hazards.blamed() | {
            "d_min": (int(run["d_min_uav_a"]), int(run["d_min_uav_b"])),
            "e_form_max": (0, int(run["e_form_max_uav"])),
            "e_worst_max": (0, int(worst)),
        }
