"""Flies one controller and formation under changed settings, until a pass rate is decided."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal

import numpy as np

from swarmlag.analysis import RISK, fewest_runs
from swarmlag.analysis.criteria import passes
from swarmlag.control.setup import setup_of
from swarmlag.search.ledger import Account, Ledger, Tally
from swarmlag.search.standard import Standard
from swarmlag.sim.loop import fly, fly_pieces
from swarmlag.sim.protocol import ControllerSetup
from swarmlag.store.columns import Columns
from swarmlag.world.batch import Batch
from swarmlag.world.scenario import Scenario

DELAY, LINK = "grid.delay", "link.model"
SEARCH, CONFIRMATION = "search", "confirmation"  # streams of draws; answers rest on the second
_MOST_AT_ONCE = 20_000  # runs
_GROWTH = 4  # of the runs, from look to look, of a trial that can no longer pass
_FEWEST_SCOUTS, _SCOUT_SHARE = 20, 0.25  # of the runs that could show the reliability

Case = dict[str, Any]  # the settings that differ from the study's, by dotted name


@dataclass
class Trial:
    verdict: Literal["passes", "fails", "undecided"] = "undecided"
    runs: int = 0
    failures: int = 0  # at least, if it fails
    given_up: bool = False  # so it can no longer pass


class Trials:
    def __init__(
        self,
        scenario: Scenario,
        setup: ControllerSetup,
        cell: Case,
        risk: float = RISK,
        ledger: Ledger | None = None,
    ) -> None:
        """`cell` has the swarm's size and spacing, and the delay of a case that names none."""
        self.scenario, self.setup, self.cell = scenario, setup, cell
        budget = scenario.study.budget
        self.standard = Standard(budget.reliability, budget.runs, risk)
        self.ledger = ledger or Ledger()
        self._trials: dict[str, Trial] = {}
        self._changed: tuple[Case, Scenario] = ({}, scenario)  # the latest, with its track

    def flight(
        self, case: Case, runs: range, stream: str
    ) -> tuple[Scenario, Batch, ControllerSetup]:
        case = self.cell | case
        n_uavs, cell = case.pop("grid.n_uavs"), (case.pop("grid.d_sep"), case.pop(DELAY))
        setup, link = self.setup, case.pop(LINK, self.setup.link)
        scenario = self.scenario.changed(case) if case != self._changed[0] else self._changed[1]
        self._changed = (case, scenario)
        if case:
            setup = setup_of(setup.name, scenario.study, setup.policy)
        return scenario, Batch.of(int(n_uavs), [cell], runs, stream), replace(setup, link=link)

    def name(self, case: Case, stream: str) -> str:
        """The same in every job, however the case is spelt."""
        settings = sorted((self.cell | case).items())
        return repr([stream, *((k, float(v) if isinstance(v, Real) else v) for k, v in settings)])

    def account(self, case: Case, stream: str) -> Account:
        return self.ledger.accounts[self.name(case, stream)]

    def fly(self, case: Case, stream: str, runs: range, until: int, enough: float) -> None:
        """Add these runs to the ledger, or as many as show `enough` failures before `until`."""
        account, criteria = self.account(case, stream), self.scenario.study.criteria

        def give_up(rows: Columns) -> bool:
            failed = account.failed.union(rows["run"][~passes(rows, criteria)].tolist())
            return sum(run < until for run in failed) >= enough

        for start in range(0, len(runs), _MOST_AT_ONCE):
            if account.failures(until) >= enough:
                return
            flight = self.flight(case, runs[start : start + _MOST_AT_ONCE], stream)
            for rows, whole in fly_pieces(*flight, give_up):
                self.ledger.add(self.name(case, stream), Tally.of(rows, whole, criteria))
                if account.failures(until) >= enough:
                    return

    def _count(self, case: Case, stream: str, runs: int, enough: float = math.inf) -> int:
        """The failures in the first so many runs. Past `enough`, not all of them."""
        account = self.account(case, stream)
        for gap in account.gaps(runs):
            if account.failures(runs) < enough:
                self.fly(case, stream, gap, runs, enough)
        return account.failures(runs)

    def scout(self, case: Case) -> bool:
        """A quick look, on draws of its own."""
        fewest = fewest_runs(self.standard.reliability)
        runs = max(int(_SCOUT_SHARE * fewest), min(fewest, _FEWEST_SCOUTS))
        return not self._count(case, SEARCH, runs, enough=1)

    def glance(self, case: Case) -> bool:
        """A still quicker one."""
        return not self._count(case, SEARCH, _FEWEST_SCOUTS, enough=1)

    def shortfall(self, case: Case) -> float:
        """How far a few runs are from passing: the share that fail, and by what factors."""
        rows = fly(*self.flight(case, range(_FEWEST_SCOUTS), SEARCH))
        limits = self.scenario.study.criteria
        factors = (
            rows["e_form_max"] / limits.e_max,
            2 * limits.d_coll / (rows["d_min"] + limits.d_coll + 1e-9),
        )
        excess = np.log(np.maximum(np.nan_to_num(factors, nan=np.inf), 1)).sum(axis=0).mean()
        return float(excess + np.mean(~passes(rows, limits)))

    def _next_look(self, trial: Trial) -> int:
        if trial.given_up:
            return min(_GROWTH * trial.runs, self.standard.most)
        return int(min(self.standard.needed(trial.failures), self.standard.most))

    def trial(self, case: Case, to_the_end: bool = False) -> Trial:
        """It stops once it is unlikely to pass, unless it is to go on and show that it fails."""
        standard = self.standard
        trial = self._trials.setdefault(self.name(case, CONFIRMATION), Trial())
        while trial.verdict == "undecided" and trial.runs < standard.most:
            if trial.given_up and not to_the_end:
                break
            runs = self._next_look(trial)
            failures = self._count(case, CONFIRMATION, runs, standard.refuting(runs))
            trial.runs, trial.failures = runs, failures
            if standard.refuted(runs, failures):
                trial.verdict = "fails"
            elif runs >= standard.needed(failures) and not trial.given_up:
                trial.verdict = "passes"
            else:
                trial.given_up |= standard.futile(runs, failures)
        return trial

    def shown(self, case: Case) -> bool:
        return self.trial(case).verdict == "passes"

    def first_failure(self, case: Case) -> tuple[int, str]:
        """The first run of the case's trial that failed, and how; or else its first run."""
        account = self.account(case, CONFIRMATION)
        if not self.trial(case).failures:
            return 0, "none"
        # Runs that landed early would have failed later, or in more ways.
        self._count(case, CONFIRMATION, min(account.failed) + 1)
        return min(account.failed), account.failure(min(account.failed))

    def measures(self, case: Case) -> tuple[dict[str, float], dict[str, float]]:
        """Of a case that passes: the worst of each criterion's measure, and the messages' ages."""
        return self.account(case, CONFIRMATION).measures(self.trial(case).runs)
