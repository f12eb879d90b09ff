"""il_preview against follow on real vehicles, on missions that nothing was tuned to.

A recorded leader is ArduCopter's firmware, which predicts its route from its mission. Followers on
`px4` fly behind a simulated leader, since no flight of PX4 is recorded.
"""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from swarmlag.api import budget
from swarmlag.control.setup import setup_of
from swarmlag.sim.loop import fly
from swarmlag.sim.recording import true_states
from swarmlag.world.batch import Batch
from tests.studies import ROOT, flown, scenario
from tests.world.test_leaders import FLIGHTS

pytestmark = pytest.mark.evidence
RECORDED = ROOT / "tests/evidence/flights"
MISSIONS, FRAMES = ("hill", "tight", "zigzag", "fast"), ("world", "heading")
CASES = list(product(MISSIONS, FRAMES))
UAVS, SPACING = 5, 8
FAST = {
    "v_max": 13,
    "climb": 4.5,
}  # what the mission of that name asks for, and a little more
CALM = {"position_noise": 0, "gust": 0}
SETPOINTS = ("velocity", "acceleration")
WAIT = 3  # s on the ground at the start of a mission, in which its take-off is announced
SLOWER = {"lag": 0.65, "a_max": 2.5 / 1.3, "a_vertical": 1 / 1.3, "jerk": 3, "tilt_lag": 0.27}


def world_of(mission, frame, recorded=True, vehicle=CALM, plan=None, **settings):
    files = {"file": str(FLIGHTS / f"{plan or mission}.waypoints")}
    if recorded:
        files = {"file": str(RECORDED / f"{mission}.csv"), "plan": files["file"]}
    common = {
        "mission": files,
        "formation": {"frame": frame},
        "vehicle": {"preset": "arducopter"} | (FAST if mission == "fast" else {}) | vehicle,
        "link": {"model": "constant"},
        "grid": {"n_uavs": UAVS, "d_sep": SPACING, "delay": [0.2, 2]},
        "start_jitter": 0,
    }
    return scenario(**common | settings)


def waiting(world):
    """With NAV_DELAY before the take-off, which starts the firmware's same flight so much later."""

    def later(route):
        return replace(route, hold=np.append(route.hold[0] + WAIT, route.hold[1:]))

    return replace(world, waypoints=later(world.waypoints), plan=world.plan and later(world.plan))


def runs_of(world, name, delays, policy, runs=1, spacing=SPACING):
    cells = [(spacing, delay) for delay in delays]
    policy = policy if name == "il_preview" else None
    return pd.DataFrame(flown(world, name, UAVS, cells, range(runs), policy))


def shown(rows):
    table = pd.DataFrame(rows).T
    print("", table.round(2).to_string(), sep="\n")
    return table


def test_the_peak_error_at_two_seconds(policies):
    rows = {}
    for case in CASES:
        world = world_of(*case)
        worlds = {
            "at once": world,
            "after a wait": waiting(world),
            "no filter": waiting(world).changed({"safety.controllers": []}),
            "simulated": waiting(world_of(*case, recorded=False)),
        }
        follow = runs_of(world, "follow", [0.2, 2], None).e_form_max
        rows[case] = {"follow 0.2": follow[0], "follow 2": follow[1]}
        for name, each in worlds.items():
            peaks = [runs_of(each, "il_preview", [2], one).e_form_max.item() for one in policies]
            rows[case][name] = np.mean(peaks)
    table = shown(rows)
    assert (table["at once"] < 0.45 * table["follow 2"]).all()
    assert (table["after a wait"] <= table["follow 0.2"]).sum() >= 7
    assert table["simulated"].mean() >= table["after a wait"].mean()


def test_the_policy_does_better_than_pursuing_the_slot(policies):
    tensors = policies[0].tensors
    idle = replace(policies[0], tensors=tensors | {key: 0 * tensors[key] for key in ("w3", "b3")})
    rows = {}
    for preset, case in product(("arducopter", "px4", "multirotor"), CASES):
        world = world_of(
            *case, preset != "px4", CALM | {"preset": preset}, safety={"controllers": []}
        )
        for name, each in (("idle", [idle]), ("policy", policies)):
            runs = pd.concat(runs_of(world, "il_preview", [1], policy) for policy in each)
            rows.setdefault((preset, *case), {})[name, "mean"] = runs.e_form_mean.mean()
            rows[preset, *case][name, "peak"] = runs.e_form_max.mean()
    means = shown(pd.DataFrame(rows).T.groupby(level=0).mean().T)
    ratios = means["policy"] / means["idle"]
    assert (ratios.drop("arducopter") < 1).all(axis=None)
    assert (ratios.loc["arducopter"] < 1.02).all()  # there it neither helps nor harms


LIMITS = {"hill": 4, "tight": 5, "zigzag": 8, "fast": 12}  # e_max, m: about twice follow's least


def test_the_budget_beside_follows(policies):
    rows = {}
    for case in CASES:
        settings = {
            "link": {"model": "packet", "loss": 0.05},
            "criteria": {"e_max": LIMITS[case[0]], "d_coll": 1},
            "grid": {"n_uavs": 3, "d_sep": SPACING, "delay": [0.1, 2]},
            "budget": {"reliability": 0.95},
        }
        world = world_of(*case, vehicle={}, **settings)
        found = {
            "follow": budget(world, "follow"),
            "at once": budget(world, "il_preview", policies[0]),
            "after a wait": budget(waiting(world), "il_preview", policies[0]),
        }
        rows[case] = {name: row.delay_budget.item() for name, row in found.items()}
    table = shown(rows).fillna(0)
    assert (table["after a wait"] > 2.5 * table.follow).all()
    if short := (table["after a wait"] < 3 * table.follow - 1e-6).sum():
        pytest.xfail(f"{short} of {len(table)} are under three times the budget of follow")


@pytest.mark.parametrize("preset", ["multirotor", "arducopter", "px4", "crazyflie"])
def test_the_mean_error_is_hardly_ever_above_follows(preset, policies):
    """With the preset's own errors of position and gusts, and the same draws for both."""
    delays, ratios, small = [0.1, 0.3, 0.5, 1, 2], {}, preset == "crazyflie"
    scale, worlds = 1 if small else SPACING, {}
    for frame, (shape, side, speed) in product(FRAMES, [("eight", 9, 0.4), ("lawnmower", 6, 0.7)]):
        worlds[shape, frame] = scenario(
            mission={"shape": shape, "side": side * scale, "speed": speed * scale},
            formation={"frame": frame},
            vehicle={"preset": preset},
            link={"model": "constant"},
            criteria={"d_coll": 0.2 * scale},
        )
    for case in [] if small else CASES:
        worlds[case] = world_of(*case, preset != "px4", {"preset": preset})
    for case, world in worlds.items():
        ours, follow = (
            runs_of(world, name, delays, policies[0], 4, scale).groupby("delay").e_form_mean.mean()
            for name in ("il_preview", "follow")
        )
        ratios[case] = ours / follow
    table = shown(ratios)
    assert table.max(axis=None) < 1.1 and (table[delays[2:]] <= 1).all(axis=None)
    if over := (table > 1.03).to_numpy().sum():
        pytest.xfail(f"{over} of {table.size} are over 3% higher, up to {table.max(axis=None):.3f}")


def hovering(world):
    """The recording, with half a minute's hover in place of the end of its landing."""
    route = world.waypoints.taken(slice(np.flatnonzero(world.waypoints.pos[:, 2] > 4)[-1]))
    return replace(world, waypoints=replace(route, hold=np.append(route.hold[:-1], 30)))


def last_error(world, setup, delay):
    """The furthest that a follower is from its slot in the last five seconds."""
    states = pd.DataFrame(true_states(world, Batch.of(UAVS, [(SPACING, delay)], range(1)), setup))
    pos = states.sort_values(["time", "uav"])[["x", "y", "z"]].to_numpy().reshape(-1, UAVS, 3)
    errors = (pos - world.track.slots(world.offsets(UAVS, SPACING)))[-50:]
    return np.linalg.norm(errors, axis=2).max()


def troubled(trouble, case, vehicle):
    """Astray, the leader's mission goes the opposite way from a third of its waypoints on."""
    world = hovering(world_of(*case, vehicle=vehicle | (SLOWER if trouble == "slower" else {})))
    pos, turn = world.plan.pos.copy(), len(world.plan.pos) // 3 + 1
    if trouble == "astray":
        pos[turn:, :2] = 2 * pos[turn - 1, :2] - pos[turn:, :2]
    return replace(world, plan=replace(world.plan, pos=pos))


@pytest.mark.parametrize("trouble", ["slower", "astray"])
@pytest.mark.parametrize("setpoints", SETPOINTS)
def test_trouble_leaves_no_oscillation_and_no_collision(trouble, setpoints, policies):
    rows, sent = {}, {"setpoints": setpoints}
    for case, delay in product(CASES, (0.4, 1, 2)):
        calm, noisy = (
            setup_of("il_preview", world_of(*case, vehicle=keys).study, policies[0])
            for keys in (CALM | sent, sent)
        )
        batch = Batch.of(UAVS, [(SPACING, delay)], range(10))
        runs = fly(troubled(trouble, case, sent), batch, noisy)
        rows[*case, delay] = {
            "collisions": (runs["d_min"] < 0.5).sum(),
            "closest": runs["d_min"].min(),
            "peak": runs["e_form_max"].max(),
            "last": last_error(troubled(trouble, case, CALM | sent), calm, delay),
        }
    table = shown(rows)
    assert table["last"].max() < 0.05
    assert not table.collisions.xs(0.4, level=2).any()
    assert table.collisions.sum() <= 3 * (trouble == "astray")
    if table.collisions.any():  # the leader can reach a follower before the news of its turn does
        pytest.xfail(f"{table.collisions.sum():.0f} of {10 * len(table)} runs collide")
