import csv
from pathlib import Path

import numpy as np
import pytest

from swarmlag.analysis.criteria import failure_of
from swarmlag.control.setup import setup_of
from swarmlag.sim.loop import Flight, fly
from swarmlag.sim.protocol import ControllerSetup
from swarmlag.store.columns import select
from swarmlag.world.batch import Batch
from swarmlag.world.inbox import Listening
from tests.studies import flown, random_policy, scenario

REFERENCE = Path(__file__).with_name("expert_flights.csv").read_text().splitlines()
ROUGH = {
    "link": {
        "model": "packet",
        "loss": 0.2,
        "burst": 4,
        "clock_error": 0.05,
        "range": 14,
        "rate": 4,
    },
    "vehicle": {"preset": "multirotor", "v_max": 2},
}


@pytest.mark.parametrize("row", list(csv.DictReader(REFERENCE)))
def test_the_expert_flies_the_reference_flights(row):
    row = {key: float(value) for key, value in row.items()}
    link, mission = {"model": "constant", "heading": "instant"}, {"speed": row["speed"], "laps": 5}
    exact = scenario(start_jitter=0, link=link, mission=mission)
    run = flown(exact, "ardpf_delay", int(row["n_uavs"]), [(row["d_sep"], row["delay"])], range(1))
    assert run["e_form_mean"][0] == pytest.approx(row["e_form_mean"], rel=0.01)
    assert run["e_form_max"][0] == pytest.approx(row["e_form_max"], rel=0.01)
    assert run["d_min"][0] == pytest.approx(row["d_min"], rel=0.03)


@pytest.mark.parametrize("settings", [{}, ROUGH], ids=["paper", "rough"])
@pytest.mark.parametrize("name", ["ardpf_delay", "il_robust", "follow", "il_preview"])
def test_a_run_is_the_same_alone_and_in_a_batch(name, settings):
    world = scenario(mission={"side": 8}, **settings)
    policy = random_policy(name, world.study)
    together = flown(world, name, 6, [(3, 9), (5, 0.5), (4, 2)], range(13), policy)
    for row, cell, run in ((20, (5, 0.5), 7), (38, (4, 2), 12)):
        alone = flown(world, name, 6, [cell], range(run, run + 1), policy)
        np.testing.assert_equal(select(alone, 0), select(together, row))


def test_the_runs_that_fill_a_block_are_not_reported():
    rows = flown(scenario(mission={"side": 8}), "ardpf_delay", 3, [(5, 1)], range(30))
    assert list(rows["run"]) == list(range(30)) and len(set(rows["e_form_mean"])) == 30


def test_runs_streams_and_seeds_draw_differently():
    world = scenario(mission={"side": 5})
    other = fly(world, Batch.of(5, [(5, 2)], range(2), "training"), setup_of("follow", world.study))
    runs = [flown(world, "follow"), flown(scenario(mission={"side": 5}, seed=1), "follow"), other]
    assert len({value for run in runs for value in run["e_form_mean"]}) == 6


def test_metrics_match_a_plain_oracle():
    world = scenario(mission={"side": 10})
    flight = Flight(world, Batch.of(7, [(3, 5)], range(1)), setup_of("ardpf_delay", world.study))
    pos = np.array([[world.track.pos[k], *flight.fleet.pos.T.copy()] for k in flight.steps()])
    errors = np.linalg.norm(pos - world.track.slots(world.offsets(7, 3)), axis=-1)[:, 1:]
    between = pos[:-1] + np.linspace(0, 1, 50)[:, None, None, None] * np.diff(pos, axis=0)
    gaps = np.linalg.norm(between[:, :, :, None] - between[:, :, None], axis=-1).min(axis=0)
    gaps += np.tri(7) * 1e9
    step, a, b = np.unravel_index(gaps.argmin(), gaps.shape)
    worst = errors.mean(axis=1).argmax()
    expected = {
        "e_form_mean": errors.mean(),
        "e_form_max": errors[worst].mean(),
        "e_form_max_time": worst / 10,
        "e_form_max_uav": errors[worst].argmax() + 1,
        "e_off_mean": np.linalg.norm((pos[:, 1:] - pos[:, :1])[..., :2], axis=-1).mean(),
        "d_min": gaps.min(),
        "d_min_uav_a": a,
        "d_min_uav_b": b,
    }
    found = flight.metrics.so_far()
    assert {key: found[key][0] for key in expected} == pytest.approx(expected, rel=1e-4)
    assert found["d_min_time"][0] == pytest.approx((step + 0.5) / 10, abs=0.051)


class Steady:
    def __init__(self, velocity):
        self.velocity = np.array(velocity, np.float32)

    def command(self, own, inbox):
        return self.velocity.copy()


def steadily(world, velocity, runs=1):
    setup = ControllerSetup(lambda briefing: Steady(velocity), Listening(), "constant")
    return fly(world, Batch.of(3, [(5, 0)], range(runs)), setup)


def test_a_pass_between_two_steps_is_a_collision():
    world = scenario(start_jitter=0, vehicle={"v_max": 30})
    run = steadily(world, [[0, 0], [-25, 25], [0, 0]])  # 5 m closer at each step, from 7.07 m
    assert run["d_min"][0] < 1e-4
    assert (run["d_min_uav_a"][0], run["d_min_uav_b"][0], run["d_min_time"][0]) == (1, 2, 0.2)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_run_that_is_not_finite_fails_and_spares_its_neighbour(bad):
    world = scenario(mission={"side": 5})
    runs = steadily(world, [[0, bad, 0, 0], [0] * 4, [0] * 4], runs=2)
    verdicts = failure_of(runs, world.study.criteria)
    assert verdicts[1] == "non_finite" != verdicts[0]
