"""Shares a search's flights among jobs, by flying them before the search asks for them.

The jobs work in rounds. Each follows the search as far as the earlier rounds' ledger allows, and
guesses the rest, so all of them list the same runs that are likely to be needed. Each flies its
share. The search itself comes last and flies what is missing, so a wrong guess costs only time.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise
from typing import Any, NamedTuple

from swarmlag.search.trials import CONFIRMATION, SEARCH, Case, Trial, Trials
from swarmlag.world.mission import timetable

_WORTH_FLYING = 0.1  # the least chance that the search gets as far as a case
_UNSEEN = 0.6  # the chance that a case passes, from the first that a scout saw fail
_GROWTH = 4  # the most by which one round multiplies the runs of a close decision
_LEAST_WORK = 500  # of a share. Less would be done no sooner.

Strand = Callable[[Trials], Any]  # a part of a search that need not wait for the others


class _Order(NamedTuple):
    case: Case
    runs: range
    until: int  # the runs of the case that are wanted in all
    enough: float  # failures among those, after which no more are
    work: int  # of one run, in flights of one UAV over the study's own mission


class _Unknown(Exception):
    """What the search does from here on cannot be foreseen."""


class _Forecast(Trials):
    """Takes a case to pass where the ledger cannot tell, and notes the runs that would tell."""

    def __init__(self, trials: Trials, scouting: bool) -> None:
        super().__init__(
            trials.scenario, trials.setup, trials.cell, trials.standard.risk, trials.ledger
        )
        self._scouting = scouting
        self.orders: dict[str, list[_Order]] = {}  # by account
        self.needs_scouts = False
        self._chance, self._doubtful = 1.0, False

    def follow(self, strand: Strand) -> "_Forecast":
        with suppress(_Unknown):
            strand(self)
        return self

    def fly(self, case: Case, stream: str, runs: range, until: int, enough: float) -> None:
        if stream == SEARCH and self._scouting:
            return super().fly(case, stream, runs, until, enough)
        self.needs_scouts |= stream == SEARCH
        raise _Unknown

    def _looks_ahead(self, trial: Trial) -> Iterator[int]:
        """The numbers of runs at which the trial may end, as far as it is likely to go."""
        standard, runs, failures = self.standard, trial.runs, trial.failures
        yield self._next_look(trial)
        if runs and not trial.given_up:
            for more in range(failures + 1, standard.most):
                if (needed := standard.needed(more)) > min(_GROWTH * runs, standard.most):
                    return
                yield int(needed)
                if more >= failures / runs * needed:
                    return

    def _order(self, case: Case, ends: list[int], enough: float) -> None:
        """A trial's measures are summed by batch, so no batch may run past a possible end."""
        scenario, batch, _ = self.flight(case, range(1), CONFIRMATION)
        longer = timetable(scenario.route)[0][-1] / timetable(self.scenario.route)[0][-1]
        account, work = self.account(case, CONFIRMATION), math.ceil(batch.n_uavs * longer)
        orders = [
            _Order(case, runs, ends[-1], enough, work)
            for start, stop in pairwise([0, *ends])
            for gap in account.gaps(stop)
            if (runs := range(max(start, gap.start), gap.stop))
        ]
        self.orders.setdefault(self.name(case, CONFIRMATION), orders)

    def trial(self, case: Case, to_the_end: bool = False) -> Trial:
        self._doubtful |= bool(self.account(case, SEARCH).failed)
        try:
            return super().trial(case, to_the_end)
        except _Unknown:
            if self._chance < _WORTH_FLYING:
                raise
        trial = self._trials[self.name(case, CONFIRMATION)]
        if self.name(case, CONFIRMATION) not in self.orders:
            ends = list(self._looks_ahead(trial))
            self._order(case, ends, self.standard.refuting(ends[-1]))
            unseen = _UNSEEN if self._doubtful else 1
            self._chance *= self.standard.hope(trial.runs, trial.failures) if trial.runs else unseen
        return Trial("passes")

    def first_failure(self, case: Case) -> tuple[int, str]:
        if failed := self.account(case, CONFIRMATION).failed:
            self._order(case, [min(failed) + 1], enough=math.inf)
        raise _Unknown


def _share(orders: list[_Order], part: int, parts: int) -> Iterator[_Order]:
    """One of so many consecutive stretches of equal work."""
    size = max(sum(len(order.runs) * order.work for order in orders) / parts, _LEAST_WORK)
    before = 0
    for order in orders:
        edges = (round(size * each) - before for each in (part, part + 1))
        start, stop = (max(math.ceil(edge / order.work), 0) for edge in edges)
        if runs := order.runs[start:stop]:
            yield order._replace(runs=runs)
        before += len(order.runs) * order.work


def fly_ahead(
    trials: Trials, strands: Sequence[Strand], part: int, parts: int, only_scouts: bool
) -> None:
    """Add one job's flights to the ledger. A strand's scouts go in turn, so one job flies them."""
    forecasts = [_Forecast(trials, scouting=False).follow(strand) for strand in strands]
    if not only_scouts:
        wanted = {name: each for forecast in forecasts for name, each in forecast.orders.items()}
        for case, runs, until, enough, _ in _share([*chain(*wanted.values())], part, parts):
            trials.fly(case, CONFIRMATION, runs, until, enough)
    stuck = [strand for strand, each in zip(strands, forecasts, strict=True) if each.needs_scouts]
    for strand in stuck[part::parts]:
        _Forecast(trials, scouting=True).follow(strand)
