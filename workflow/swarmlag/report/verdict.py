"""The verdict of a mission's report: every case with its margins, and what fits on one page."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from swarmlag.analysis.criteria import CRITERIA, Criterion, is_broken
from swarmlag.errors import UNKNOWN_DELAY
from swarmlag.report import cases, sentences
from swarmlag.report.replay import replay_id
from swarmlag.report.wording import counted, failure_event
from swarmlag.settings import Study
from swarmlag.world.scenario import Scenario

_FIRST_CASES, _FIRST_NOTES = 5, 1100  # cases, and characters of notes, that the first page holds
_URGENT = ("do not rely", "channel is full", UNKNOWN_DELAY)  # notes that go first


class Margin(NamedTuple):
    at_budget: str
    as_it_is: str
    broken: bool


class Case(NamedTuple):
    name: str
    outcome: str  # the budget, or why there is none
    verdict: sentences.Verdict
    replay: str  # the id of its flight
    failure: str  # what fails first, as a clause; empty if nothing did
    runs: str
    margins: list[Margin]  # for each of `judged`; none without a budget


def judged(budget: pd.DataFrame, study: Study) -> list[Criterion]:
    """The criteria that the cases with a budget were held to."""
    return [
        each
        for each in CRITERIA.values()
        if budget[each.measure].notna().any()
        and each.limit(study.criteria) is not None
        and (each.name != "downwash" or study.vehicle.span)
    ]


def heading(criterion: Criterion, study: Study) -> str:
    limit = criterion.limit(study.criteria)
    side = "under" if criterion.worst is np.fmax else "over"
    return f"{criterion.quantity} {side} {limit:g}\xa0m" if limit else criterion.quantity


def _margin(case: pd.Series, criterion: Criterion, study: Study) -> Margin:
    def text(worst: float) -> str:
        if criterion.name == "downwash":
            return "entered" if worst > 0 else "none"
        room = (criterion.limit(study.criteria) or 0) - worst
        room = room if criterion.worst is np.fmax else -room
        return f"{np.floor(100 * room + 1e-6) / 100:+.2f} m"  # never rounded up

    at_budget, as_it_is = (case[criterion.measure + ending] for ending in ("", "_as_is"))
    return Margin(
        text(at_budget), text(as_it_is), bool(is_broken(criterion, at_budget, study.criteria))
    )


def listed(budget: pd.DataFrame, scenario: Scenario, notes: Sequence[str]) -> list[Case]:
    """In the order of budget.csv."""
    study, names, found = scenario.study, scenario.names, list[Case]()
    verdicts, criteria = sentences.verdicts(budget, study, notes, names), judged(budget, study)
    for case, verdict in zip(cases.cases_of(budget), verdicts, strict=True):
        measured = not np.isnan(case.failures)
        found.append(
            Case(
                cases.case_name(case),
                cases.outcome(case),
                verdict,
                replay_id(len(found) + 1),
                failure_event(case, study, names) if case.failure != "none" else "",
                f"{case.failures:.0f} of {case.runs:,}",
                [_margin(case, each, study) for each in criteria if measured],
            )
        )
    return found


def _overall(ranked: list[Case], study: Study, notes: Sequence[str]) -> list[str]:
    """The headline, and the condition on which it stands."""
    passing, best = sum(case.verdict.passes for case in ranked), ranked[0]
    if not passing:
        why = " ".join([f"{best.name}:", best.verdict.headline, *best.verdict.details])
        return ["No case was shown to pass. Do not fly on this study.", why]
    headline = f"{best.name}: {best.verdict.headline}"
    tally = f"That is the best of {len(ranked)} cases, of which {passing} passed. " * (
        len(ranked) > 1
    )
    if study.link.model == "trace" and not any(UNKNOWN_DELAY in note for note in notes):
        condition = "It holds while the link in flight is no worse than its log."
    elif study.link.model == "channel":
        condition = "The radio was modelled, not measured: check it against a log of your link."
    else:
        what = "mean delay" if study.link.model == "packet" else "delay"
        condition = f"Your link's {what} was not measured: fly only if it stays within the budget."
    return [headline, tally + condition]


def first_page(
    budget: pd.DataFrame, every: list[Case], study: Study, notes: Sequence[str]
) -> dict[str, Any]:
    """The cases with the largest budgets, under one headline."""
    order = np.argsort(-budget.delay_budget.fillna(-1).to_numpy(), kind="stable")
    ranked = [every[row] for row in order]
    rest = [case.verdict.passes for case in ranked[_FIRST_CASES:]]
    more = f"The next page has {counted(len(rest), 'more case')}, of which {sum(rest)} passed."
    headline, condition = _overall(ranked, study, notes)
    return {
        "best": ranked[0],
        "headline": headline,
        "condition": condition,
        "cases": ranked[:_FIRST_CASES],
        "more": more if rest else "",
    }


def first_notes(notes: Sequence[str]) -> list[str]:
    """As many as fit, those that put the verdict in doubt first."""
    kept: list[str] = []
    for note in sorted(notes, key=lambda note: not any(words in note for words in _URGENT)):
        if sum(map(len, [*kept, note])) <= _FIRST_NOTES:
            kept.append(note)
    return kept
