"""What fails a flight. Criteria are applied to a run's measurements, after it has been flown."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from swarmlag.analysis.criteria.airspace import Ceiling, Floor, Geofence
from swarmlag.analysis.criteria.position import FormationError, LostFollower
from swarmlag.analysis.criteria.separation import Collision, Downwash
from swarmlag.settings import Criteria, Study


class Criterion(Protocol):
    name: str  # in the column `failure`
    measure: str  # the column of runs.parquet that it judges; NaN there breaks nothing
    label: str  # its failure, in two or three words
    quantity: str  # what it judges, for an axis or a column
    worst: Any  # np.fmax if a larger measure is worse, else np.fmin

    def limit(self, criteria: Criteria) -> float | None:
        """The value of the measure past which a run fails, if there is one."""

    def event(self, study: Study, a: str, b: str) -> str:
        """Its failure as a clause, given the names of the pair; `b` is the one that failed."""


CRITERIA: dict[str, Criterion] = {  # where several are broken, the first names the failure
    each.name: each
    for each in (
        Collision(),
        FormationError(),
        LostFollower(),
        Floor(),
        Ceiling(),
        Geofence(),
        Downwash(),
    )
}
FAILURES = ("none", "non_finite", "both", *CRITERIA)  # both: Eq. 35 and Eq. 36


def is_broken(criterion: Criterion, values: Any, criteria: Criteria) -> NDArray[np.bool_]:
    """For each run's value of the measure, whether it is past the limit."""
    limit = criterion.limit(criteria)
    if limit is None:
        return np.zeros(np.shape(values), bool)
    return np.asarray(values > limit if criterion.worst is np.fmax else values < limit)


def failure_of(runs: Mapping[str, Any], criteria: Criteria) -> NDArray[np.str_]:
    """A name for what failed in each run."""
    broken = {
        name: is_broken(each, runs[each.measure], criteria) for name, each in CRITERIA.items()
    }
    lost = ~np.isfinite(np.asarray(runs["e_form_max"] + runs["d_min"]))
    both = broken[Collision.name] & broken[FormationError.name]
    return np.select([lost, both, *broken.values()], FAILURES[1:], FAILURES[0])


def worst_of(runs: Mapping[str, Any]) -> dict[str, float]:
    """Each criterion's measure at its worst in these runs; NaN where none has it."""
    return {c.measure: float(c.worst.reduce(runs[c.measure])) for c in CRITERIA.values()}


def passes(runs: Mapping[str, Any], criteria: Criteria) -> NDArray[np.bool_]:
    return failure_of(runs, criteria) == "none"


def is_stable(rho: Any, criteria: Criteria) -> Any:
    return rho >= criteria.pass_rate - 1e-9
