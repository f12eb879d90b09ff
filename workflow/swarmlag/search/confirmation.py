"""How far along a setting a pass rate is shown at 95% confidence.

A search on one stream of draws only chooses which values to test. They are then tested in order on
another stream, and the answer is the last before the first that falls short. Since the list is
fixed beforehand and stops at its first failure, the chance that any value on it is passed wrongly
is at most 5%, however failure depends on the setting.
"""

from collections.abc import Callable, Iterable

import numpy as np

from swarmlag.search.axis import Axis, bracket, in_turn, search_one

# Shares of the search's answer: a few below it, so that an island of failure shows, and close ones
# from where a rarer failure than the search can see may set the limit.
_RUNGS = (0.125, 0.25, 0.375, *np.geomspace(0.5, 1.25, 13))
_BEYOND = 1.2  # ratio of the rungs from there on, should the search have been unlucky

Test = Callable[[float], bool]  # of a value of the setting


def scouted(axis: Axis, scout: Test, guesses: Iterable[float]) -> tuple[float, float]:
    """The distances between which a quick search finds that flights start to fail.

    It starts from the middle guess and takes those below for granted, since the list has them.
    """
    guesses = sorted({0.0, *guesses})
    middle = len(guesses) // 2
    outcomes = dict(in_turn(axis, guesses[middle:], scout))
    for distance in reversed(guesses[:middle]):
        outcomes[distance] = any(outcomes.values()) or scout(axis.value(distance))
    low, high = search_one(axis, outcomes, scout)
    return 0.0 if np.isnan(low) else low, high


def rising(axis: Axis, first: float, ratio: float) -> list[float]:
    """Distances that grow by this ratio, up to the end of the axis."""
    first = max(first, axis.step)
    count = np.log(max(axis.length, first) / first) / np.log(ratio)
    return [*axis.on_steps(first * ratio ** np.arange(count)), axis.length]


def climb(axis: Axis, ladder: Iterable[float], shown: Test) -> tuple[float, float]:
    """The last value shown to pass and the next, which was not; NaN where there is none."""
    rungs = sorted({0.0, *(distance for distance in ladder if distance <= axis.length)})
    low, high = bracket(in_turn(axis, rungs, shown))
    return axis.value(low), axis.value(high)


def confirm(axis: Axis, scout: Test, shown: Test, grid: list[float]) -> tuple[float, float]:
    """Climb a ladder that is fine near the search's answer, and has the distances of `grid`."""
    low, high = scouted(axis, scout, grid or [axis.within(axis.length / 2)])
    ladder = {low, *axis.on_steps(low * np.array(_RUNGS)), *(d for d in grid if d < low)}
    if not np.isnan(high):
        ladder |= {high, *axis.on_steps([high + axis.step]), *rising(axis, high, _BEYOND)}
    return climb(axis, ladder, shown)
