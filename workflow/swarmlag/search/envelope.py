"""The range of one setting over which a cell passes, and the region over two."""

import math
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from swarmlag import limits
from swarmlag.analysis import RISK, fewest_runs
from swarmlag.search.ahead import Strand
from swarmlag.search.axis import Axis, search_one
from swarmlag.search.confirmation import confirm
from swarmlag.search.ledger import Ledger
from swarmlag.search.trials import DELAY, Trials
from swarmlag.sim.protocol import ControllerSetup
from swarmlag.world.mission import top_speed
from swarmlag.world.scenario import Scenario

_SIDES = ("low", "high")  # of a range; they share the risk of a wrong answer
_STEP = 0.05  # of the study's own value
_LEAST, _MOST = 0.25, 4  # factors on it that bound the search
_RATES = 0.1, 10  # the same for the message rate
_LARGE_SWARM = 50  # UAVs up to which any swarm is grown
_WORST_LOSS, _LOSS_STEP = 0.9, 0.01
_GALE, _WIND_STEP = 20.0, 0.5  # m/s
_MAP = 7  # values of each setting in the region


def trials_for(
    scenario: Scenario,
    setup: ControllerSetup,
    n_uavs: int,
    d_sep: float,
    delay: float,
    ledger: Ledger | None = None,
) -> Trials:
    """A fixed number of runs is raised to what the smaller risk of each end needs."""
    budget, risk = scenario.study.budget, RISK / len(_SIDES)
    if budget.runs:
        runs = max(budget.runs, fewest_runs(budget.reliability, risk))
        scenario = scenario.changed({"budget.runs": runs})
    cell = {"grid.n_uavs": n_uavs, "grid.d_sep": d_sep, DELAY: delay}
    return Trials(scenario, setup, cell, risk, ledger)


def _range(trials: Trials, setting: str) -> tuple[float, float, float, float]:
    """The study's own value, the least and the most that are tried, and the finest step."""
    scenario, study = trials.scenario, trials.scenario.study
    if setting == "grid.n_uavs":
        own = trials.cell[setting]
        return own, 2, min(max(_MOST * own, _LARGE_SWARM), limits.UAVS), 1
    if setting == "link.loss":
        own, burst = study.link.loss, study.link.burst or math.inf
        most = math.floor(min(_WORST_LOSS, 1 - 1 / (burst + 1)) / _LOSS_STEP) * _LOSS_STEP
        return own, 0, max(own, most), _LOSS_STEP
    if setting == "wind.speed":
        return study.wind.speed, 0, max(study.wind.speed, _GALE), _WIND_STEP
    if setting == "link.rate":
        own = study.link.rate
        least, most = min(own, max(own * _RATES[0], 1 / study.follow.timeout)), own * _RATES[1]
    elif setting == "mission.speed":
        own = study.mission.speed or float(f"{top_speed(scenario.route):.3g}")
        least, most = own * _LEAST, max(own, study.vehicle.v_max)
    else:
        own = trials.cell[setting]
        least, most = own * _LEAST, own * _MOST
    return own, least, most, float(f"{own * _STEP:.1g}")


def _passing_start(trials: Trials, setting: str) -> float:
    """The study's own value if it passes, or else one well inside the nearest range that is."""
    own, least, most, step = _range(trials, setting)

    def looks_safe(value: float) -> bool:
        return trials.scout({setting: value})

    if trials.shown({setting: own}):
        return own
    axes = [Axis(setting, own, end, step) for end in (least, most)]
    edges = [(search_one(a, {0: True}, lambda v: not looks_safe(v))[1], a) for a in axes]
    if not (found := [(edge, axis) for edge, axis in edges if not math.isnan(edge)]):
        return math.nan
    edge, axis = min(found, key=lambda each: each[0])
    onward = Axis(setting, axis.value(edge), axis.end, step)
    inside = onward.value(*onward.on_steps([search_one(onward, {0: True}, looks_safe)[0] / 2]))
    return inside if trials.shown({setting: inside}) else math.nan


def _end(trials: Trials, setting: str, side: str) -> dict[str, Any]:
    """The columns of one end of the range, if it has that end."""
    (own, least, most, step), start = _range(trials, setting), _passing_start(trials, setting)
    if math.isnan(start):
        return {}
    end, sign = (least, -1) if side == "low" else (most, 1)
    last, fails_at = confirm(
        Axis(setting, start, end, step),
        lambda value: trials.scout({setting: value}),
        lambda value: trials.shown({setting: value}),
        [abs(own - start)] if sign * (own - start) > 0 else [],
    )
    if math.isnan(fails_at):
        return {}
    return {side: last, f"failure_{side}": trials.first_failure({setting: fails_at})[1]}


def envelope_strands(setting: str) -> list[Strand]:
    return [partial(_end, setting=setting, side=side) for side in _SIDES]


def envelope(trials: Trials, setting: str) -> dict[str, Any]:
    """A row of envelope.csv. An end is blank where the search ended before the range did."""
    own, least, most, _ = _range(trials, setting)
    row = {"setting": setting, "own": own, "tried_low": least, "tried_high": most}
    row |= {"low": np.nan, "high": np.nan, "failure_low": "none", "failure_high": "none"}
    for strand in envelope_strands(setting):
        row |= strand(trials)
    start = _passing_start(trials, setting)
    status = "none" if math.isnan(start) else "passes" if start == own else "elsewhere"
    return row | {"status": status}


def _values(trials: Trials, setting: str) -> list[float]:
    own, least, most, step = _range(trials, setting)
    spread = np.geomspace if least else np.linspace
    values = np.clip(np.round(spread(least, most, _MAP) / step) * step, least, most)
    values[np.abs(values - own).argmin()] = own
    return sorted({float(f"{value:.6g}") for value in values})


def _point(trials: Trials, first: str, x: float, second: str, y: float) -> dict[str, Any]:
    case = {first: x, second: y}
    verdict, failure = trials.trial(case, to_the_end=True).verdict, trials.first_failure(case)[1]
    point = {"x_setting": first, "x": x, "y_setting": second, "y": y}
    return point | {"verdict": verdict, "failure": failure}


def region_strands(trials: Trials, first: str, second: str) -> list[Strand]:
    points = product(_values(trials, first), _values(trials, second))
    return [partial(_point, first=first, x=x, second=second, y=y) for x, y in points]


def region(trials: Trials, first: str, second: str) -> list[dict[str, Any]]:
    """Rows of envelope_region.csv: a grid over two settings, each point tested by itself."""
    return [strand(trials) for strand in region_strands(trials, first, second)]
