"""The latency budget of one controller and formation, and what fails first past it."""

from functools import partial
from typing import Any

import numpy as np

from swarmlag.analysis.criteria import CRITERIA
from swarmlag.control import kind_of
from swarmlag.search.ahead import Strand
from swarmlag.search.axis import Axis
from swarmlag.search.causes import causes
from swarmlag.search.changes import change_strands, changes, nearest, spacing_axes, speed_axis
from swarmlag.search.confirmation import confirm
from swarmlag.search.failure import replay
from swarmlag.search.ledger import Ledger
from swarmlag.search.outages import NOT_SEARCHED, RADIOS, longest_outage, longest_outages
from swarmlag.search.trials import DELAY, LINK, Case, Trials
from swarmlag.sim.protocol import ControllerSetup
from swarmlag.store.columns import Columns
from swarmlag.world.links import LINKS
from swarmlag.world.radio import PERFECT
from swarmlag.world.scenario import Scenario

_PERFECT = {LINK: PERFECT}


def _remedy(trials: Trials, axes: list[Axis]) -> float:
    """The value nearest the study's own that passes on a perfect link; or NaN."""
    return next((case[axes[0].setting] for _, case in nearest(trials, _PERFECT, axes)), np.nan)


def _advice(trials: Trials, delay: float) -> dict[str, Any]:
    """Why the formation cannot take its link as it is, and what would let it."""
    study, cell = trials.scenario.study, trials.cell
    gain = study.follow.gain if "follow" in kind_of(trials.setup.name).settings else None
    found = causes(trials.scenario, cell["grid.n_uavs"], cell["grid.d_sep"], gain)
    ways = (" and ".join(lines) for lines in changes(trials, {DELAY: delay}))
    return {"causes": " ".join(found), "changes": " or ".join(ways), "changes_delay": delay}


def _without_budget(trials: Trials) -> tuple[dict[str, Any], Case]:
    """Whether it is the link that fails, and the case that shows it."""
    as_it_is, perfect = {DELAY: 0.0}, _PERFECT
    if trials.trial(as_it_is, to_the_end=True).verdict == "undecided":
        return {"status": "undecided", "passes_as_is": "undecided"}, as_it_is
    verdict = trials.trial(perfect, to_the_end=True).verdict
    if verdict != "fails":
        return {"status": "link_fails" if verdict == "passes" else "undecided"}, as_it_is
    speed, spacing = _remedy(trials, [speed_axis(trials)]), _remedy(trials, spacing_axes(trials))
    remedies = {"passing_speed": speed, "passing_d_sep": spacing}
    return {"status": "fails_without_delay", **remedies}, perfect


def _delays(scenario: Scenario, link: str) -> tuple[Axis, list[float]]:
    """The range and the grid, as they are really flown. No delay outlasts the flight."""
    study = scenario.study
    if link == PERFECT:
        return Axis(DELAY, 0, 0, study.dt), []
    most = min(study.search.max_delay or 0.0, scenario.track.steps * study.dt)
    most, *grid = (LINKS[link].flown(delay, study.dt) for delay in (most, *study.grid.delay))
    return Axis(DELAY, 0, most, study.dt), [delay for delay in grid if delay <= most]


def _own_delay(trials: Trials) -> float:
    """The link as it is: with nothing added to a log or a channel, or at the grid's least delay."""
    adds = LINKS[trials.scenario.study.link.model].adds
    return 0.0 if adds else min(_delays(trials.scenario, trials.setup.link)[1], default=0.0)


def _longest_delay(trials: Trials) -> tuple[float, float]:
    axis, grid = _delays(trials.scenario, trials.setup.link)
    tests = (lambda d: trials.scout({DELAY: d}), lambda d: trials.shown({DELAY: d}))
    return confirm(axis, *tests, grid)


def _margins(trials: Trials, budget: float) -> dict[str, float]:
    """The worst of each measure. A trial that failed was cut short, so it has none."""
    found: dict[str, float] = {}
    for ending, case in (("", {DELAY: budget}), ("_as_is", {DELAY: 0.0})):
        values = dict.fromkeys([*(each.measure for each in CRITERIA.values()), "failures"], np.nan)
        if not np.isnan(budget):
            values |= trials.measures(case)[0] | {"failures": float(trials.trial(case).failures)}
        found |= {name + ending: value for name, value in values.items()}
    return found


def budget_trials(
    scenario: Scenario, setup: ControllerSetup, n_uavs: int, d_sep: float, ledger: Ledger | None
) -> Trials:
    cell = {"grid.n_uavs": n_uavs, "grid.d_sep": d_sep, DELAY: 0.0}
    return Trials(scenario, setup, cell, ledger=ledger)


def _unless_shown(cases: list[Case], strand: Strand) -> Strand:
    return lambda trials: any(map(trials.shown, cases)) or strand(trials)


def budget_strands(trials: Trials) -> list[Strand]:
    """The parts of `find_budget` that take the time."""
    own, radios = _own_delay(trials), () if trials.setup.link == PERFECT else RADIOS.values()
    as_it_is, remedies = {DELAY: own}, [speed_axis(trials), *spacing_axes(trials)]
    return [
        _longest_delay,
        *(partial(longest_outage, uav=uav, delay=own) for uav in radios),
        *(_unless_shown([as_it_is], strand) for strand in change_strands(trials, as_it_is)),
        *(_unless_shown([{DELAY: 0}, _PERFECT], partial(_remedy, axes=[a])) for a in remedies),
    ]


def find_budget(
    scenario: Scenario,
    setup: ControllerSetup,
    n_uavs: int,
    d_sep: float,
    ledger: Ledger | None = None,
) -> tuple[dict[str, Any], Columns, Columns]:
    """The row of budget.csv, and the series and trajectory of the run that it describes."""
    trials = budget_trials(scenario, setup, n_uavs, d_sep, ledger)
    budget, fails_at = _longest_delay(trials)
    blank = ("pass_rate_low", "age_mean", "age_max", "passing_speed", "passing_d_sep")
    row = {"delay_budget": budget, "fails_at": fails_at, "status": "", "passes_as_is": "no"}
    row |= dict.fromkeys(blank, np.nan)
    if np.isnan(budget):
        found, example = _without_budget(trials)
        row |= found | {"runs": trials.trial(example).runs}
    else:
        trial, ends = trials.trial({DELAY: budget}), np.isnan(fails_at)
        example = {DELAY: budget if ends else fails_at}
        row |= {"status": "above_range" if ends else "measured", "passes_as_is": "yes"}
        row |= {"pass_rate_low": trials.standard.shown(trial.runs, trial.failures)}
        row |= trials.measures({DELAY: budget})[1] | {"runs": trial.runs}
    row |= _margins(trials, budget)
    searched, own = setup.link != PERFECT and not np.isnan(budget), _own_delay(trials)
    row |= longest_outages(trials, min(own, budget)) if searched else NOT_SEARCHED
    row |= {"causes": "", "changes": "", "changes_delay": np.nan}
    if not budget >= own:
        row |= _advice(trials, own)
    event, series, trajectory = replay(trials, example)
    return row | event, series, trajectory
