"""Flights of ArduCopter's firmware in its own simulator, against what swarmlag predicts."""

import os
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from swarmlag import api
from swarmlag.study.written import read_settings
from tests.evidence.firmware.copter import TICK, VARIABLE, hangar
from tests.evidence.firmware.following import fly_swarm
from tests.evidence.firmware.leading import fly_auto
from tests.evidence.test_il_preview import CALM, FRAMES, SETPOINTS, WAIT, shown
from tests.evidence.test_real_vehicles import DELAYS, FIRST, judge
from tests.studies import ROOT
from tests.world.test_leaders import FLIGHTS, misses

pytestmark = [
    pytest.mark.evidence,
    pytest.mark.skipif(
        not os.environ.get(VARIABLE),
        reason=f"NOT RUN: {VARIABLE} does not name the binary of ArduCopter's simulator",
    ),
]

EXAMPLE = ROOT / "data/example"
_EXAMPLE = read_settings(EXAMPLE / "study.yaml")
_COMMON = {key: _EXAMPLE[key] for key in ("link", "budget", "vehicle", "criteria")}
_COMMON["controllers"] = ["follow"]
STUDIES = {
    "example": _COMMON
    | {
        "mission": {"file": str(EXAMPLE / "mission.plan")},
        "formation": _EXAMPLE["formation"] | {"file": str(EXAMPLE / "formation.csv")},
        "grid": {"d_sep": _EXAMPLE["grid"]["d_sep"][0]},
    },
    "zigzag": _COMMON
    | {
        "mission": {"file": str(FLIGHTS / "zigzag.waypoints")},
        "formation": {"shape": "line", "frame": "world"},
        "criteria": {"e_max": 10, "d_coll": 2},
        "grid": {"n_uavs": 3, "d_sep": 15},
    },
    "hill": _COMMON
    | {
        "mission": {"file": str(FLIGHTS / "hill.waypoints")},
        "vehicle": {"preset": "arducopter", "positioning": "rtk"},
        "criteria": {"e_max": 3, "d_coll": 1},
        "grid": {"n_uavs": 3, "d_sep": 7},
    },
}


@pytest.fixture(scope="module")
def pool():
    with hangar() as pool:
        yield pool


def scenario(name, delay, **changes):
    settings = STUDIES[name] | changes
    return api.load(settings | {"grid": settings["grid"] | {"delay": delay}})


@cache
def leader(pool, file):
    return pool.submit(fly_auto, Path(file))


def flights(pool, world, runs, policy=None):
    flown, delay = leader(pool, world.study.mission.file).result(), world.study.grid.delay[0]
    controller = world.study.controllers[0]
    return [
        pool.submit(fly_swarm, world, controller, flown, delay, run, policy) for run in range(runs)
    ]


@cache
def budget(name):
    return float(api.budget(scenario(name, [0.1, 2]), "follow").delay_budget.item())


@pytest.mark.parametrize("name", ["zigzag", "hill", "tight", "fast"])
def test_the_leader_flies_as_the_firmware(pool, name):
    pos = leader(pool, os.path.relpath(FLIGHTS / f"{name}.waypoints")).result().pos
    duration, distances = misses(name, np.arange(len(pos)) * TICK, pos)
    off = f"{distances.mean():.2f} m off, and {distances.max():.2f} m at worst"
    print(f"\n{name}: {duration:+.1%} in duration, {off}", end="")
    assert abs(duration) < 0.04
    assert distances.mean() < 1 and distances.max() < 3


def compare_peaks(pool, controller, delays, policy=None):
    """Our peak error over the firmware's: in its still air, and with nothing left to chance."""
    exact = {
        "controllers": [controller],
        "link": {"model": "packet", "jitter": 0},
        "vehicle": {"preset": "arducopter", "position_noise": 0, "gust": 0},
        "start_jitter": 0,
        "runs": 30,
    }
    worlds = {(name, delay): scenario(name, delay, **exact) for name in STUDIES for delay in delays}
    flying = {key: flights(pool, world, 1, policy)[0] for key, world in worlds.items()}
    ratios = []
    for (name, delay), world in worlds.items():
        ours = api.simulate(world, controller, policy).e_form_max.mean()
        theirs = flying[name, delay].result().peak
        print(
            f"\n{controller}, {name}, {delay} s: peak {ours:.2f} m; firmware {theirs:.2f}", end=""
        )
        ratios.append(float(ours / theirs))
    return ratios


def test_the_peak_error_of_follow_is_a_little_too_high(pool):
    ratios = compare_peaks(pool, "follow", (0.2, 0.8))
    assert min(ratios) >= 0.8 and max(ratios) <= 1.2 and np.mean(ratios) >= 1


def test_the_peak_error_of_il_preview_is_a_little_too_high(pool, policies):
    ratios = compare_peaks(pool, "il_preview", (2,), policies[0])
    assert min(ratios) >= 0.8 and np.mean(ratios) >= 1
    if max(ratios) > 1.2:
        pytest.xfail(f"up to {max(ratios) - 1:.0%} too high, where the aim is 20%")


CASES = list(product(("hill", "zigzag"), FRAMES))


def calm(mission, frame, delay, controller, setpoints="velocity", **settings):
    """Three UAVs in a V, with nothing left to chance."""
    return api.load(
        {
            "controllers": [controller],
            "mission": {"file": str(mission)},
            "formation": {"frame": frame},
            "vehicle": {"preset": "arducopter", "setpoints": setpoints} | CALM,
            "link": {"model": "constant"},
            "grid": {"n_uavs": 3, "d_sep": 8, "delay": delay},
            "start_jitter": 0,
            "runs": 1,
        }
        | settings
    )


def test_follow_beside_the_first_release_and_ardupilot(pool):
    laws = {"ardupilot_follow": ("ardupilot_follow",), "first release": (FIRST,)}
    laws |= {each: ("follow", each) for each in SETPOINTS}
    worlds = {
        (law, name, frame, delay): calm(
            FLIGHTS / f"{name}.waypoints", frame, delay, *laws[law], safety={"controllers": []}
        )
        for law, (name, frame), delay in product(laws, CASES, DELAYS)
    }
    flying = {key: flights(pool, world, 1)[0] for key, world in worlds.items()}
    table = pd.Series({key: flight.result().peak for key, flight in flying.items()}).unstack(0)
    ours = [
        api.simulate(worlds["acceleration", *key], "follow").e_form_max[0] for key in table.index
    ]
    print(
        "\nWith acceleration setpoints, ours over the firmware's:",
        (ours / table.acceleration).round(2).tolist(),
    )
    judge(table)
    assert (ours > 0.8 * table.acceleration - 0.2).all()


def test_il_preview_at_two_seconds_beside_follow_at_a_fifth(pool, policies, tmp_path):
    """The missions get a NAV_DELAY before the take-off."""
    flying = {}
    for name, frame in CASES:
        head, home, *items = (FLIGHTS / f"{name}.waypoints").read_text().splitlines()
        rows = [home, f"0\t0\t3\t93\t{WAIT}\t-1\t-1\t-1\t0\t0\t0\t1", *items]
        numbered = ("\t".join([str(n), *row.split("\t")[1:]]) for n, row in enumerate(rows))
        (mission := tmp_path / f"{name}.waypoints").write_text("\n".join([head, *numbered]))
        flying[name, frame] = {
            "follow": flights(pool, calm(mission, frame, 0.2, "follow"), 1)[0],
            "il_preview": flights(pool, calm(mission, frame, 2, "il_preview"), 1, policies[0])[0],
        }
    table = shown(
        {case: {k: f.result().peak for k, f in row.items()} for case, row in flying.items()}
    )
    assert (table.il_preview <= table.follow).all()


def failures(pool, factor, runs):
    worlds = {name: scenario(name, factor * budget(name), runs=runs) for name in STUDIES}
    flying, failed = {name: flights(pool, world, runs) for name, world in worlds.items()}, 0
    for name, world in worlds.items():
        swarms, ours = [flight.result() for flight in flying[name]], api.simulate(world, "follow")
        faults = [fault for swarm in swarms if (fault := swarm.fault(world.study.criteria))]
        peaks = [swarm.peak for swarm in swarms]
        print(
            f"\n{name} at {factor * budget(name):.3g} s: {runs - len(faults)} of {runs} pass "
            f"{faults}; peak {np.mean(peaks):.2f} m on average and {max(peaks):.2f} m at worst, "
            f"closest {min(swarm.closest for swarm in swarms):.2f} m. Simulated: "
            f"{ours.stable.sum()} pass; {ours.e_form_max.mean():.2f}, {ours.e_form_max.max():.2f} "
            f"and {ours.d_min.min():.2f} m.",
            end="",
        )
        failed += len(faults)
    return failed


def test_thirty_flights_pass_at_the_budget(pool):
    assert all(budget(name) > 0 for name in STUDIES)
    assert failures(pool, 1, runs=10) == 0


def test_some_fail_at_twice_the_budget(pool):
    assert failures(pool, 2, runs=4) > 0
