"""Every UAV must stay above the floor, below the ceiling and within the geofence."""

import numpy as np

from swarmlag.settings import Criteria, Study


class _Margin:
    worst = np.fmin

    def limit(self, criteria: Criteria) -> float | None:
        return 0.0


class Floor(_Margin):
    name, measure, label = "floor", "floor_margin", "too low"
    quantity = "Height above the floor"

    def event(self, study: Study, a: str, b: str) -> str:
        floor = study.airspace.floor
        return f"{b} touches the ground" if floor is None else f"{b} sinks below {floor:g} m"


class Ceiling(_Margin):
    name, measure, label = "ceiling", "ceiling_margin", "too high"
    quantity = "Room below the ceiling"

    def event(self, study: Study, a: str, b: str) -> str:
        return f"{b} climbs above {study.airspace.ceiling:g} m"


class Geofence(_Margin):
    name, measure, label = "geofence", "fence_margin", "geofence crossed"
    quantity = "Distance inside the geofence"

    def event(self, study: Study, a: str, b: str) -> str:
        return f"{b} crosses the geofence"
