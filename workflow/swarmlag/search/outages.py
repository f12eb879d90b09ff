"""The longest outage of one radio that a formation gets through."""

from typing import Any

import numpy as np

from swarmlag.search.axis import Axis
from swarmlag.search.confirmation import climb, rising, scouted
from swarmlag.search.trials import DELAY, Case, Trials
from swarmlag.settings.world import Outage
from swarmlag.world.inbox import LEADER
from swarmlag.world.mission import top_speed

RADIOS = {"leader_outage": LEADER, "follower_outage": None}  # None: any follower, by chance
_FINEST = 0.2  # s
_LONGEST, _OF_FLIGHT = 60.0, 0.5  # tried: in seconds, and as a share of the flight
_TOLERANCE = 0.35  # of the quick search
# A longer outage holds a shorter one, so few lengths are enough: these shares of the quick search's
# answer, and from there on in this ratio.
_SHARES, _RATIO = (0.35, 0.67, 0.83), 1.2

NOT_SEARCHED = dict.fromkeys([*RADIOS, "outage_delay", "outage_limit"], np.nan)


def _lengths(trials: Trials) -> Axis:
    study = trials.scenario.study
    step = max(_FINEST, study.dt)
    most = min(_LONGEST, _OF_FLIGHT * trials.scenario.track.steps * study.dt)
    return Axis("link.outages", 0, round(most // step * step, 9), step, _TOLERANCE)


def longest_outage(trials: Trials, uav: int | None, delay: float) -> float:
    """It comes at a random time, besides the study's own."""
    axis, study = _lengths(trials), trials.scenario.study

    def case(seconds: float) -> Case:
        outages = [*study.link.outages, Outage(uav=uav, seconds=seconds)]
        return {DELAY: delay} | ({axis.setting: outages} if seconds else {})

    # A follower that stood still would be e_max behind after so long.
    speed = top_speed(trials.scenario.route)
    guess = axis.within(study.criteria.e_max / speed if speed else axis.length)
    low, _ = scouted(axis, lambda seconds: trials.scout(case(seconds)), [guess])
    ladder = [*axis.on_steps(low * np.array(_SHARES)), *rising(axis, low, _RATIO)]
    return climb(axis, ladder, lambda seconds: trials.shown(case(seconds)))[0]


def longest_outages(trials: Trials, delay: float) -> dict[str, Any]:
    """Columns of budget.csv."""
    found = {column: longest_outage(trials, uav, delay) for column, uav in RADIOS.items()}
    return found | {"outage_delay": delay, "outage_limit": _lengths(trials).end}
