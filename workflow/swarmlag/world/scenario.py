"""Everything that the runs of a study share."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from swarmlag.settings import Study
from swarmlag.world.airspace import Airspace, airspace_of
from swarmlag.world.formation import closest_pair, unit_offsets
from swarmlag.world.leaders import LEADERS, leader_for
from swarmlag.world.mission import plan_route
from swarmlag.world.track import Track
from swarmlag.world.waypoints import Waypoints

_T = TypeVar("_T")


@dataclass(frozen=True)
class Scenario:
    """The settings, with the contents of whichever files they name."""

    study: Study
    waypoints: Waypoints | None = None
    slots: NDArray[np.float64] | None = None  # (uav, xyz), m, as written
    log: NDArray[np.float64] | None = None  # (sample, 3): send time, one-way delay or NaN, link
    stated: frozenset[str] = frozenset()  # the dotted keys that the user set
    depth: float = 0.0  # m by which the leader starts and ends above the ground: see `standing`
    names: Sequence[str] = ()  # of the UAVs in `slots`, if their file gives any
    plan: Waypoints | None = None  # the mission that recorded `waypoints` were flown on
    points: tuple[tuple[dict[str, Any], Scenario], ...] = ()  # of a sweep, each with its values
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def once(self, key: Hashable, derive: Callable[[], _T]) -> _T:
        """Share something costly between the batches of this scenario."""
        if key not in self._derived:
            self._derived[key] = derive()
        return self._derived[key]

    def changed(self, settings: Mapping[str, Any]) -> Scenario:
        """The same files, with other values for some dotted settings."""
        study = deepcopy(self.study)
        for key, value in settings.items():
            *sections, name = key.split(".")
            setattr(reduce(getattr, sections, study), name, value)
        changed = replace(self, study=study) if settings else self
        if settings and all(key.startswith("link.") for key in settings):
            vars(changed)["track"] = self.track  # the leader hears nothing
        return changed

    @cached_property
    def route(self) -> Waypoints:
        return plan_route(self.study, self.waypoints)

    @cached_property
    def track(self) -> Track:
        """Its heading is the formation's, so it is 0 throughout if offsets are fixed."""
        study, route = self.study, self.route
        fly = LEADERS[leader_for(study.vehicle.preset, self.waypoints)]
        up = np.array([0, 0, self.depth])
        if self.depth:  # the route of the lowest slot
            route = replace(route, pos=np.maximum(route.pos - up, [-np.inf, -np.inf, 0]))
        track = fly(route, study.dt, study.mission.turn_rate, study.mission.acceleration)
        track = replace(track, pos=track.pos + up, on_ground=self.route.on_ground)
        if self.study.formation.frame == "world":
            return replace(track, heading=np.zeros_like(track.heading))
        return track

    @cached_property
    def airspace(self) -> Airspace:
        return airspace_of(self.study.airspace, self.track, self.depth, self.study.dt)

    def standing(self, n_uavs: int, d_sep: float) -> Scenario:
        """With slots below the leader, the lowest of them starts on the ground and lands."""
        depth = -float(self.offsets(n_uavs, d_sep)[:, 2].min()) * self.route.on_ground
        return self.once(("depth", depth), lambda: replace(self, depth=depth)) if depth else self

    def offsets(self, n_uavs: int, d_sep: float) -> NDArray[np.float64]:
        """d_i of Eq. 2, leader first: (uav, xyz)."""
        if self.slots is None:
            return d_sep * unit_offsets(self.study.formation, n_uavs)
        return d_sep / closest_pair(self.slots) * self.slots

    def lane_offsets(self, n_uavs: int, d_sep: NDArray[np.float64]) -> NDArray[np.float64]:
        """The same for a spacing per run: (xyz, uav, run)."""
        return self.offsets(n_uavs, 1.0).T[..., None] * d_sep
