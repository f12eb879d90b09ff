"""A budget holds its stated confidence, by simulation on cases whose truth is known."""

from types import SimpleNamespace

import numpy as np
import pytest

from swarmlag.search.axis import Axis
from swarmlag.search.budget import _without_budget
from swarmlag.search.confirmation import confirm
from swarmlag.search.standard import Standard
from swarmlag.search.trials import DELAY, LINK, Trials


class Coins(Trials):
    """The real decisions, on flights that fail with a known chance."""

    def __init__(self, failing, rng, runs=None):
        study = SimpleNamespace(budget=SimpleNamespace(reliability=0.99, runs=runs))
        super().__init__(SimpleNamespace(study=study), None, {})
        self.failing, self.rng, self.flown = failing, rng, {}

    def _count(self, case, stream, runs, enough=None):
        flown, failures = self.flown.get(key := (stream, *case.items()), (0, 0))
        failures += self.rng.binomial(runs - flown, min(self.failing(case), 1))
        self.flown[key] = runs, failures
        return failures


def budgets(failing, count, step=0.1):
    rng, found = np.random.default_rng(0), []
    for _ in range(count):
        coins = Coins(lambda case: failing(case[DELAY]), rng)
        tests = [
            lambda delay, test=test: test({DELAY: delay}) for test in (coins.scout, coins.shown)
        ]
        found.append(confirm(Axis(DELAY, 0, 8, step), *tests, [0.5, 1, 2])[0])
    return np.nan_to_num(found)


def test_a_fixed_number_of_runs_shows_99_percent_with_299_clean_or_473_and_a_failure():
    assert [Standard(0.99, runs).needed(1) for runs in (299, 472, 473)] == [np.inf, np.inf, 473]
    assert Standard(0.99, 299).needed(0) == 299


@pytest.mark.parametrize("runs", [None, 473])
def test_at_the_allowed_failure_rate_neither_verdict_comes_more_than_one_time_in_twenty(runs):
    rng = np.random.default_rng(0)
    verdicts = [Coins(lambda _: 0.01, rng, runs).trial({}, True).verdict for _ in range(3000)]
    slack = 2 * (0.05 * 0.95 / 3000) ** 0.5  # of this count itself
    assert 0.02 < verdicts.count("passes") / 3000 <= 0.05 + slack
    assert verdicts.count("fails") / 3000 <= 0.05


@pytest.mark.parametrize(
    ("failing", "truth"),
    [
        (lambda t: 0.0005 if t <= 1 else 0.012, 1),  # only just unreliable
        (lambda t: 0.01 * (t / 2) ** 4, 2),
        (lambda t: 0.2 if 1.1 < t < 1.9 or t > 5 else 0, 1.1),  # an island between grid delays
    ],
)
def test_the_budget_overstates_at_most_one_time_in_twenty(failing, truth):
    found = budgets(failing, 400)
    assert np.mean(found > truth) <= 0.05 and np.median(found) >= 0.75 * truth


def test_the_budget_is_steady_where_failures_rise_steeply():
    found = budgets(lambda t: 0.01 * (t / 2) ** 8, 200, step=0.02)
    assert np.median(found) >= 0.85 * 2
    assert np.mean(np.abs(found / np.median(found) - 1) <= 0.15) >= 0.98


@pytest.mark.parametrize(("rate", "usual"), [(0.3, "link_fails"), (0.011, "undecided")])
def test_a_link_is_blamed_only_at_the_budgets_confidence(rate, usual):
    rng = np.random.default_rng(0)
    studies = (Coins(lambda case: 0 if LINK in case else rate, rng) for _ in range(100))
    assert [_without_budget(coins)[0]["status"] for coins in studies].count(usual) >= 90
