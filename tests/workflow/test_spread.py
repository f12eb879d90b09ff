"""Which searches have jobs that fly ahead of them."""

from collections import Counter

from swarmlag.pipeline.plan import plan_study
from tests.studies import write_study
from tests.workflow.projects import EXAMPLE, recipes_planned

LARGE = {
    "name": "large",
    "controllers": ["follow"],
    "mission": {"side": 20, "laps": 1},
    "formation": {"shape": "grid", "frame": "world"},
    "grid": {"n_uavs": [3, 50], "d_sep": [5], "delay": [0.1]},
    "criteria": {"e_max": 5},
    "budget": {"build": True},
    "envelope": ["mission.speed"],
}


def test_the_example_has_none_until_its_reliability_is_raised(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plans = (
        plan_study([EXAMPLE / "study.yaml"], {"budget": {"reliability": reliability}}, False)
        for reliability in (0.99, 0.999)
    )
    usual, raised = (plan.rounds({"controller": "follow"}, scouts=3) for plan in plans)
    assert not usual and raised


def test_only_the_large_swarm_of_a_sweep_is_spread_and_each_round_reads_those_before(tmp_path):
    write_study(tmp_path, LARGE | {"sweep": {"seed": [1]}})
    recipes = recipes_planned(tmp_path).values()
    ahead = [recipe for recipe in recipes if recipe["step"] == "budget_ahead"]
    rounds = Counter(int(recipe["wildcards"]["round"]) for recipe in ahead)
    assert {recipe["wildcards"]["n_uavs"] for recipe in ahead} == {"50"} and rounds[1] > 8
    for recipe in ahead:
        index = int(recipe["wildcards"]["round"])
        assert len(recipe["inputs"]["ledgers"]) == sum(rounds[each] for each in range(index))
        assert recipe["params"]["share"]["parts"] == rounds[index]
    # A ledger holds verdicts on runs, so it must be flown under its search's own settings.
    for search, step in (("search_budget", "budget_ahead"), ("search_envelope", "envelope_ahead")):
        last, *_ = (r for r in recipes if r["step"] == search and r["inputs"]["ledgers"])
        ours = [r["params"] for r in recipes if r["step"] == step]
        assert ours and all(each["settings"] == last["params"]["settings"] for each in ours)
