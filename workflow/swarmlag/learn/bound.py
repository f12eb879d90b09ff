"""A lower bound on e_form for any controller: each follower's offline optimum, collisions aside.

Long flights are solved for the means of blocks of steps. Those means obey the same speed limit,
and by convexity their error is no larger, so the result is still a bound. A follower starts on
its slot; by convexity again, jitter about it cannot lower the expected error.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from swarmlag.learn.optimum import best_path
from swarmlag.world.scenario import Scenario

_BLOCKS = 4000  # aimed at; a block is never longer than a second


def block_steps(scenario: Scenario) -> int:
    steps = scenario.track.steps + 1
    return max(1, min(-(-steps // _BLOCKS), round(1 / scenario.study.dt)))


def _least_errors(scenario: Scenario, offset: NDArray[np.float64]) -> NDArray[np.float64]:
    size, study = block_steps(scenario), scenario.study
    length = study.vehicle.v_max * size * study.dt
    exact = scenario.track.slots(offset[None])[:, 0] / length
    exact = exact if np.ptp(exact[:, 2]) else exact[:, :2]
    slots = exact[: len(exact) // size * size].reshape(-1, size, exact.shape[1]).mean(axis=1)
    if np.linalg.norm(np.diff(exact, axis=0), axis=1).max() * size <= 1:
        return np.zeros(len(slots))
    reach = np.ones(len(slots))
    reach[0] = (size - 1) / (2 * size) + 1e-6  # from the start to the first block's mean
    path = best_path(slots, reach, exact[0], np.ones(len(slots)))
    return (length * np.linalg.norm(path - slots, axis=1)).round(3)  # finer is the solver's noise


def least_e_form(scenario: Scenario, n_uavs: int, d_sep: float) -> NDArray[np.float64]:
    """e_form of the optimum in each block of steps."""
    errors = [
        scenario.once(("optimum", *offset.round(9)), partial(_least_errors, scenario, offset))
        for offset in scenario.offsets(n_uavs, d_sep)[1:]
    ]
    return np.mean(errors, axis=0)
