"""How near a batch comes to the floor, the ceiling, the geofence and its own downwash."""

from typing import NamedTuple

import numpy as np

from swarmlag.kernel import F32, F64, bind, f32, inline, lanes_of, rows, zeros
from swarmlag.store.columns import Columns
from swarmlag.world.airspace import CATCH_UP
from swarmlag.world.batch import Batch
from swarmlag.world.downwash import WAKE_DEPTH, intrusion
from swarmlag.world.fence import approach_fence
from swarmlag.world.geometry import Z, at, minus
from swarmlag.world.scenario import Scenario


class Extremes(NamedTuple):
    """An entry for each UAV of each run, over the flight so far."""

    lowest: F32  # height, m
    highest: F32
    lowest_aloft: F32  # take-offs and landings aside
    excused: F32  # s after the leader's take-off until its floor binds it
    downwash: F32  # the deepest that it was in another's wake
    blower: F32  # and which UAV that was
    fence: F32  # m


@inline
def _in_reach(gap: float, span: float) -> bool:
    """Of a wake, for a squared distance."""
    return gap < f32((WAKE_DEPTH * span) ** 2)


@inline
def _wakes(relative: F32, gaps: F32, runs: int, span: float, seen: Extremes) -> None:
    for a in range(len(gaps)):
        if _in_reach(gaps[a], span):
            for b in range(a + runs, len(gaps), runs):
                x, y, z = minus(at(relative, a), at(relative, b))
                depth, (upper, lower) = intrusion(x, y, z, span), (a, b) if z > 0 else (b, a)
                if depth > seen.downwash[lower]:
                    seen.downwash[lower], seen.blower[lower] = depth, upper // runs


@inline
def watch(
    leader_z: float, aloft: float, span: float, relative: F32, gaps: F32, runs: int, extremes: F32
) -> None:
    """One step, from positions relative to the leader and each UAV's least squared distance."""
    seen, near = rows(Extremes, extremes), 0
    for uav in lanes_of(gaps):
        z, least = f32(leader_z) + relative[Z, uav], seen.lowest_aloft[uav]
        seen.lowest[uav], seen.highest[uav] = min(seen.lowest[uav], z), max(seen.highest[uav], z)
        seen.lowest_aloft[uav] = z if (z < least) & (f32(aloft) > seen.excused[uav]) else least
        near += _in_reach(gaps[uav], f32(span))
    if near:
        _wakes(relative, gaps, runs, f32(span), seen)


class Hazards:
    def __init__(self, scenario: Scenario, batch: Batch, pos: F64) -> None:
        """`pos` holds the followers' true positions, (xyz, lane)."""
        self._runs, self._airspace, fence = len(batch), scenario.airspace, scenario.route.fence
        self.extremes = zeros(len(Extremes._fields), batch.n_uavs * len(batch))
        seen = self._seen = Extremes(*self.extremes)
        seen.lowest[:], seen.lowest_aloft[:], seen.fence[:] = np.inf, np.inf, np.inf
        seen.highest[:] = -np.inf
        seen.excused[self._runs :] = batch.per_lane(batch.delay) + CATCH_UP
        scratch, margin = zeros(2, pos.shape[1]), seen.fence[self._runs :]
        self._near_fence = bind(approach_fence, fence, pos, scratch, margin) if len(fence) else None

    def near_fence(self) -> None:
        if self._near_fence:
            self._near_fence()

    def _margins(self) -> dict[str, F32]:
        """By UAV and run; infinite where there is no such limit."""
        seen, airspace = self._seen, self._airspace
        margins = {
            "floor_margin": seen.lowest_aloft - f32(airspace.floor),
            "ceiling_margin": f32(airspace.ceiling) - seen.highest,
            "fence_margin": seen.fence,
        }
        return {name: margin.reshape(-1, self._runs) for name, margin in margins.items()}

    def so_far(self) -> Columns:
        seen = Extremes(*self.extremes.reshape(len(self.extremes), -1, self._runs).astype(float))
        found = {name: margin.min(axis=0).astype(float) for name, margin in self._margins().items()}
        found |= {"z_min": seen.lowest.min(axis=0), "z_max": seen.highest.max(axis=0)}
        found["downwash"] = seen.downwash.max(axis=0)
        return {name: np.where(np.isinf(values), np.nan, values) for name, values in found.items()}

    def blamed(self) -> dict[str, tuple[int, int]]:
        """For each measure, the pair of the first run that set it; a lone UAV goes with 0."""
        lower = int(self._seen.downwash[:: self._runs].argmax())
        alone = {name: (0, int(margin[:, 0].argmin())) for name, margin in self._margins().items()}
        return alone | {"downwash": (int(self._seen.blower[lower * self._runs]), lower)}
