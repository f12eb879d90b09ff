"""The one search: how far a setting can move from its start before an outcome changes."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

_PROBES = 2  # inside a bracket, per round

Outcomes = Mapping[float, bool]  # whether the outcome held, by distance from the start
_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True)
class Axis:
    """The values of one setting, from `start` up or down to `end`."""

    setting: str  # by its dotted name
    start: float
    end: float
    step: float  # the finest change worth trying
    tolerance: float = 0.04  # a bracket is narrowed to this share of its distance, or to one step

    @property
    def length(self) -> float:
        return abs(self.end - self.start)

    def value(self, distance: float) -> float:
        return round(self.start + float(np.sign(self.end - self.start)) * distance, 9)

    def on_steps(self, distances: Any) -> list[float]:
        """The nearest whole steps, distinct and rising."""
        return sorted({round(round(float(d) / self.step) * self.step, 9) for d in distances})

    def within(self, distance: float) -> float:
        """The nearest whole step past the start, or else the end."""
        return min(*self.on_steps([max(distance, self.step)]), self.length)

    def next_distances(self, outcomes: Outcomes) -> list[float]:
        """What to try next; nothing once the first change is known."""
        if 0 not in outcomes:
            return [0.0]
        low, high = bracket(outcomes)
        if np.isnan(high):
            return [min(max(2 * low, self.step), self.length)] if low < self.length else []
        if np.isnan(low) or high - low <= self.tolerance * low:
            return []
        inside = self.on_steps(np.linspace(low, high, _PROBES + 2)[1:-1])
        return [distance for distance in inside if low < distance < high]


def bracket(outcomes: Outcomes) -> tuple[float, float]:
    """The last distance before the first at which it did not hold, and that one; else NaN."""
    high = min((distance for distance, held in outcomes.items() if not held), default=np.nan)
    return max((distance for distance in outcomes if not distance >= high), default=np.nan), high


def verdict(low: float, high: float) -> dict[str, Any]:
    """A bracket on the delay, in the columns of boundary.csv."""
    status = "fails_without_delay" if np.isnan(low) else "above_range" if np.isnan(high) else None
    return {"tau_max": low, "status": status or "measured", "unstable_at": high}


def search(
    axis: Axis,
    known: Mapping[_Key, Outcomes],
    holds: Callable[[list[tuple[_Key, float]]], list[bool]],
) -> dict[_Key, tuple[float, float]]:
    """The bracket of each case in `known`. `holds` judges several (case, value) at once."""
    tried = {case: dict(outcomes) for case, outcomes in known.items()}
    while wanted := [(case, d) for case in tried for d in axis.next_distances(tried[case])]:
        answers = holds([(case, axis.value(distance)) for case, distance in wanted])
        for (case, distance), held in zip(wanted, answers, strict=True):
            tried[case][distance] = held
    return {case: bracket(outcomes) for case, outcomes in tried.items()}


def in_turn(axis: Axis, distances: list[float], holds: Callable[[float], bool]) -> Outcomes:
    """Up to the first at which it does not hold."""
    outcomes = {}
    for distance in distances:
        outcomes[distance] = holds(axis.value(distance))
        if not outcomes[distance]:
            break
    return outcomes


def search_one(axis: Axis, known: Outcomes, holds: Callable[[float], bool]) -> tuple[float, float]:
    tried = dict(known)
    while distances := axis.next_distances(tried):
        tried |= in_turn(axis, distances, holds)
    return bracket(tried)
