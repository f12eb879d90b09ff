"""Cuts flying into jobs long enough to hide start-up, and short enough to share out."""

from typing import Any

from swarmlag.analysis import fewest_runs
from swarmlag.control import kind_of
from swarmlag.settings import Study

_JOB_SECONDS = 15.0
PROBES = 10  # delays that a boundary search typically flies
_TRIALS = 40  # the runs of a budget or an envelope, over the fewest that could pass one case
_SPREAD_SECONDS = 30.0  # from which such a search is worth the start-up of many jobs
_ROUNDS = (24, 24, 24, 24)  # its jobs: the first round tries each case, the rest the close ones
Share = dict[str, Any]  # n_uavs, d_sep (a list) and runs (first and stop)


def _run_seconds(study: Study, name: str, n_uavs: int, steps: int) -> float:
    """A rough cost of one run. It decides only how work is cut, never a result."""
    kind, filtered = kind_of(name), name in study.safety.controllers
    per_link = 7 if filtered else 2.5 if kind.hears_peers else 0
    per_follower = (350 if kind.preview else 150 if kind.policy else 10) + per_link * (n_uavs - 1)
    per_follower += 30 * (study.vehicle.preset != "paper")
    return steps * (n_uavs - 1) * per_follower * 1e-9


def rounds(study: Study, name: str, n_uavs: int, steps: int, scouts: int) -> list[int]:
    """The jobs of each round that flies ahead of a search, from its scouts' on. Often none."""
    runs = _TRIALS * (study.budget.runs or fewest_runs(study.budget.reliability))
    spread = runs * _run_seconds(study, name, n_uavs, steps) >= _SPREAD_SECONDS
    return [scouts, *_ROUNDS] * spread


def _cut(items: Any, count: float) -> list[Any]:
    count = max(1, min(len(items), round(count)))
    return [items[len(items) * i // count : len(items) * (i + 1) // count] for i in range(count)]


def pack(study: Study, name: str, steps: int, flights: int, cut_runs: bool) -> list[list[Share]]:
    """`flights` is how often each run of each formation is flown."""
    parts: list[list[Share]] = [[]]
    load = 0.0
    for n_uavs in study.grid.n_uavs:
        each = flights * _run_seconds(study, name, n_uavs, steps) / _JOB_SECONDS
        for spacings in _cut(study.grid.d_sep, each * study.runs * len(study.grid.d_sep)):
            for runs in _cut(range(study.runs), each * study.runs * len(spacings) * cut_runs):
                cost = each * len(runs) * len(spacings)
                if parts[-1] and load + cost > 1:
                    parts, load = [*parts, []], 0.0
                parts[-1].append(
                    {"n_uavs": n_uavs, "d_sep": spacings, "runs": [runs[0], runs.stop]}
                )
                load += cost
    return parts
