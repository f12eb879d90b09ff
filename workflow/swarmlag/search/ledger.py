"""What has been flown of each case. A run is the same whoever flies it, so jobs can share this."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from swarmlag.analysis.criteria import failure_of, worst_of
from swarmlag.settings import Criteria
from swarmlag.store.columns import Columns, from_rows, read_columns, write_columns

_TICKS = 10**9  # a second. Whole numbers have the same sum in any order.


@dataclass(frozen=True)
class Tally:
    """Of consecutive runs that flew together."""

    start: int
    stop: int
    whole: bool  # or else they landed early, and only their failures count
    failed: list[int]
    failure: str  # how the first of those failed
    age_ticks: int
    age_max: float
    worst: dict[str, float]

    @classmethod
    def of(cls, rows: Columns, whole: bool, criteria: Criteria) -> "Tally":
        runs, failures = rows["run"], failure_of(rows, criteria)
        failed = failures != "none"
        return cls(
            start=int(runs[0]),
            stop=int(runs[-1]) + 1,
            whole=whole,
            failed=runs[failed].tolist(),
            failure=str(failures[failed.argmax()]),
            age_ticks=sum(round(age * _TICKS) for age in rows["age_mean"].tolist()),
            age_max=float(rows["age_max"].max()),
            worst=worst_of(rows),
        )


@dataclass
class Account:
    """Of one case on one stream of draws. `runs` always counts from the first."""

    failed: set[int] = field(default_factory=set)
    _whole: list[Tally] = field(default_factory=list)

    def add(self, tally: Tally) -> None:
        self.failed.update(tally.failed)
        if tally.whole and all(t.stop <= tally.start or tally.stop <= t.start for t in self._whole):
            self._whole.append(tally)  # two jobs may have flown the same runs

    def failures(self, runs: int) -> int:
        return sum(run < runs for run in self.failed)

    def gaps(self, runs: int) -> list[range]:
        """Those of the runs that have not been flown to the end."""
        gaps, reached = [], 0
        for start, stop in sorted((t.start, t.stop) for t in self._whole if t.start < runs):
            gaps.append(range(reached, start))
            reached = stop
        return list(filter(None, [*gaps, range(reached, runs)]))

    def failure(self, run: int) -> str:
        """How the first run that failed did so."""
        return next(tally.failure for tally in self._whole if run in tally.failed)

    def measures(self, runs: int) -> tuple[dict[str, float], dict[str, float]]:
        """The worst of each criterion's measure, and the ages. No tally may straddle `runs`."""
        tallies = [tally for tally in self._whole if tally.start < runs]
        assert sum(tally.stop - tally.start for tally in tallies) == runs
        ages = {
            "age_mean": sum(tally.age_ticks for tally in tallies) / (runs * _TICKS),
            "age_max": max(tally.age_max for tally in tallies),
        }
        return worst_of(from_rows([tally.worst for tally in tallies])), ages


class Ledger:
    def __init__(self, files: Iterable[Path] = ()) -> None:
        """`files` hold what other jobs flew, under the same settings."""
        self.accounts: dict[str, Account] = defaultdict(Account)
        self._added: list[tuple[str, Tally]] = []
        for file in files:
            for name, tally in map(json.loads, read_columns(file)["entry"]):
                self.accounts[name].add(Tally(**tally))

    def add(self, name: str, tally: Tally) -> None:
        self.accounts[name].add(tally)
        self._added.append((name, tally))

    def write(self, file: Path) -> None:
        """What has been added since it was read."""
        entries = [json.dumps([name, asdict(tally)]) for name, tally in self._added]
        write_columns(file, {"entry": np.array(entries, str)})
