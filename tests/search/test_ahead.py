"""A search gives the same answer however its flights are shared among jobs."""

import numpy as np
import pytest

from swarmlag.control.setup import setup_of
from swarmlag.search import ahead
from swarmlag.search.budget import budget_strands, budget_trials, find_budget
from swarmlag.search.envelope import envelope, envelope_strands, region_strands, trials_for
from swarmlag.search.ledger import Ledger
from swarmlag.search.trials import DELAY
from swarmlag.sim import loop
from tests.studies import through


def world_of(route=((0, 0, 10), (10, 0, 10)), **settings):
    """The link loses messages in bursts, so some runs fail well before most do."""
    base = {"link": {"model": "packet", "loss": 0.2, "burst": 3}, "criteria": {"e_max": 1.5}}
    base |= {"budget": {"reliability": 0.9}, "grid": {"delay": [0.1, 1]}}
    base |= {"mission": {"speed": 1}, "vehicle": {"v_max": 3}, "safety": {"controllers": []}}
    world = through(list(route), **base | settings)
    return world, setup_of("follow", world.study), 3, 5.0


@pytest.fixture
def flown(monkeypatch):
    """The runs of each piece that takes off."""
    runs, flight = [], loop.Flight
    monkeypatch.setattr(loop, "Flight", lambda *a: runs.append(len(a[1])) or flight(*a))
    return runs


@pytest.fixture
def spread(tmp_path, monkeypatch):
    """Does the jobs of each round, and returns their ledger."""
    monkeypatch.setattr(ahead, "_LEAST_WORK", 1)

    def jobs(trials_of, strands_of, rounds):
        files = []
        for index, parts in enumerate(rounds):
            earlier = list(files)
            for part in range(parts):
                trials = trials_of(Ledger(earlier))
                ahead.fly_ahead(trials, strands_of(trials), part, parts, only_scouts=not index)
                files.append(tmp_path / f"{index}_{part}.parquet")
                trials.ledger.write(files[-1])
        return Ledger(files)

    return jobs


@pytest.mark.parametrize(
    ("settings", "rounds", "status"),
    [
        ({}, [3, 7], "measured"),
        ({"budget": {"reliability": 0.9, "runs": 60}}, [2, 3, 2], "measured"),
        (
            {"link": {"model": "packet", "rate": 0.6}, "criteria": {"e_max": 0.5}},
            [3, 2, 2, 2],
            "link_fails",
        ),
    ],
)
def test_a_budget_that_is_spread_is_the_same_to_the_last_bit(spread, settings, rounds, status):
    given = world_of(**settings)
    alone = find_budget(*given)
    ledger = spread(lambda ledger: budget_trials(*given, ledger), budget_strands, rounds)
    np.testing.assert_equal(find_budget(*given, ledger), alone)
    assert alone[0]["status"] == status


def test_the_rounds_leave_little_for_the_search_itself_to_fly(spread, flown):
    given = world_of()
    ledger = spread(lambda ledger: budget_trials(*given, ledger), budget_strands, [3, 2, 2, 2, 2])
    before = sum(flown)
    find_budget(*given, ledger)
    assert sum(flown) - before < before / 20


@pytest.mark.parametrize(("speed", "status"), [(0.5, "passes"), (2.5, "elsewhere")])
def test_an_envelope_that_is_spread_is_the_same(spread, speed, status):
    given, setting = (*world_of(mission={"speed": speed}), 0.5), "mission.speed"
    alone, strands = envelope(trials_for(*given), setting), envelope_strands(setting)
    ledger = spread(lambda ledger: trials_for(*given, ledger), lambda _: strands, [2, 3, 3, 3])
    np.testing.assert_equal(envelope(trials_for(*given, ledger), setting), alone)
    assert alone["status"] == status


def test_a_region_is_flown_wholly_ahead(spread, flown):
    given = (*world_of(budget={"reliability": 0.7, "runs": 12}), 0.5)
    strands = region_strands(trials_for(*given), "mission.speed", "grid.d_sep")[::8]
    alone = [strand(trials_for(*given)) for strand in strands]
    ledger = spread(lambda ledger: trials_for(*given, ledger), lambda _: strands, [0, 4, 2])
    flown.clear()
    assert [strand(trials_for(*given, ledger)) for strand in strands] == alone
    assert not flown and {"passes", "fails"} <= {row["verdict"] for row in alone}


def test_the_first_failure_is_found_among_runs_that_landed_early():
    """Many runs fail as they set out, and the others where the leader turns back."""
    route = [(0, 0, 10), (10, 0, 10), (9, 0, 10)]
    given = world_of(route, mission={"speed": 0.3}, criteria={"e_max": 0.33})
    early, whole = budget_trials(*given, None), budget_trials(*given, None)
    case = {DELAY: 0.8}
    runs = early.trial(case).runs
    seen = min(early.account(case, "confirmation").failed)
    whole.fly(case, "confirmation", range(runs), runs, enough=np.inf)
    assert early.first_failure(case) == whole.first_failure(case)
    assert early.first_failure(case)[0] < seen
