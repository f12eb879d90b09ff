"""How many runs it takes to show a pass rate at 95% confidence, or to show that it is not met.

Wald's sequential test spends runs where the decision is close. If flights fail as often as is
allowed, the likelihood of any rarer failure, over that of the allowed one, is a martingale. It
reaches 1 / RISK with a chance of at most RISK, whenever one stops to look (Ville's inequality).
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from swarmlag.analysis import RISK, fewest_runs
from swarmlag.analysis.intervals import lowest_rate

_RARER = 0.25  # the failure rate that a pass is tested for, over the allowed one
_COMMONER = np.array([2, 6, 30])  # and those that a failure is tested for
_PATIENCE = 10  # times the fewest runs, after which a close decision is given up
_CHEAP_RUNS = 1000  # but never before so many
_LEAST_HOPE = 0.02  # below which it is given up sooner


@dataclass(frozen=True)
class Standard:
    reliability: float
    fixed_runs: int | None = None  # fly just so many, in place of the sequential test
    risk: float = RISK  # of a wrong verdict

    @property
    def most(self) -> int:
        return self.fixed_runs or max(_PATIENCE * fewest_runs(self.reliability), _CHEAP_RUNS)

    def _evidence(self, rate: Any) -> tuple[Any, Any]:
        """What a pass and a failure add to the log likelihood of this failure rate."""
        return np.log((1 - rate) / self.reliability), np.log(rate / (1 - self.reliability))

    def needed(self, failures: int) -> float:
        """The runs that show the reliability despite so many failures; infinite past `most`."""
        if runs := self.fixed_runs:
            enough = lowest_rate(runs - failures, runs, self.risk) >= self.reliability
            return runs if enough else math.inf
        passed, failed = self._evidence(_RARER * (1 - self.reliability))
        runs = failures + math.ceil((-math.log(self.risk) - failures * failed) / passed)
        return runs if runs <= self.most else math.inf

    def refuted(self, runs: int, failures: int) -> bool:
        """Whether these runs show, at the same confidence, that the reliability is not met."""
        rates = np.minimum(_COMMONER * (1 - self.reliability), 1 - self.reliability / 10)
        passed, failed = self._evidence(rates)
        likelihood = np.logaddexp.reduce((runs - failures) * passed + failures * failed)
        return bool(likelihood >= math.log(len(rates) / self.risk))

    def refuting(self, runs: int) -> int:
        """The fewest failures that refute it in so many runs."""
        return bisect_left(range(runs + 1), True, key=lambda count: self.refuted(runs, count))

    def hope(self, runs: int, failures: int) -> float:
        """The chance that failures are rare enough for more runs to lead towards a pass.

        It is by Jeffreys' prior, and only ever decides which runs are flown.
        """
        passed, failed = self._evidence(_RARER * (1 - self.reliability))
        even = passed / (passed - failed)  # the failure rate at which the evidence stands still
        return float(special.betainc(failures + 0.5, runs - failures + 0.5, even))

    def futile(self, runs: int, failures: int) -> bool:
        """Whether to give up showing the reliability. That can only make a wrong pass rarer."""
        out_of_reach = math.isinf(self.needed(failures))
        return out_of_reach or self.hope(runs, failures) < _LEAST_HOPE

    def shown(self, runs: int, failures: int) -> float:
        """The pass rate that runs which met the standard show."""
        if self.fixed_runs:
            return float(lowest_rate(runs - failures, runs, self.risk))
        return self.reliability
