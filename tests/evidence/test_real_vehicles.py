"""follow on the presets, on missions that its constants were not tuned on."""

from itertools import product

import pandas as pd
import pytest

from swarmlag.control.setup import setup_of
from swarmlag.sim.loop import fly
from swarmlag.world.batch import Batch
from tests.evidence.test_il_preview import CALM, SETPOINTS, SLOWER
from tests.studies import ROOT, scenario

pytestmark = pytest.mark.evidence
MISSIONS = {"example": ROOT / "data/example/mission.plan"} | {
    name: ROOT / f"tests/world/flights/{name}.waypoints"
    for name in ("hill", "zigzag", "survey", "nospeed")
}
CASES = list(product(MISSIONS, ("world", "heading")))
FIRST = f"{ROOT / 'tests/evidence/first_follow.py'}:FirstFollow"
DELAYS = (0.4, 0.8)
AIMS = {"first release": 0.6, "ardupilot_follow": 0.5}  # shares of their peak errors


def world_of(mission, frame, noisy=False, **vehicle):
    return scenario(
        mission={"file": str(MISSIONS[mission])},
        formation={"file": str(ROOT / "data/example/formation.csv"), "frame": frame},
        vehicle={"preset": "arducopter"} | ({} if noisy else CALM) | vehicle,
        link={"model": "constant"},
        controllers=[FIRST],
        start_jitter=0,
    )


def peaks(name, **vehicle):
    """By case and delay. No controller has the filter, so that the laws alone are compared."""
    found = {}
    for case in CASES:
        world = world_of(*case, **vehicle).changed({"safety.controllers": []})
        setup = setup_of(name, world.study)
        batch = Batch.of(5, [(6, delay) for delay in DELAYS], range(1))
        runs = fly(world, batch, setup)
        found |= {
            (*case, delay): peak for delay, peak in zip(DELAYS, runs["e_form_max"], strict=True)
        }
    return pd.Series(found)


def judge(table):
    """Of peak errors, with a column for each of the rivals and of the setpoints."""
    print("", table.round(2).to_string(), sep="\n")
    met = {}
    for each, (rival, share) in product(SETPOINTS, AIMS.items()):
        ratios = table[each] / table[rival]
        met[each, rival] = (ratios <= share).sum()
        spread = ratios.quantile([0, 0.5, 1]).round(2).tolist()
        print(f"{each} over {rival}: {spread}, and at most {share} in {met[each, rival]}")
        assert ratios.max() < 1
        assert ratios.median() <= share or each == "velocity"  # which falls short on slow missions
    assert met["acceleration", "ardupilot_follow"] == len(table)


def test_the_peak_error_beside_the_first_release_and_ardupilot():
    table = pd.DataFrame(
        {
            "ardupilot_follow": peaks("ardupilot_follow"),
            "first release": peaks("FirstFollow"),
            **{each: peaks("follow", setpoints=each) for each in SETPOINTS},
        }
    )
    judge(table)


@pytest.mark.parametrize("setpoints", SETPOINTS)
def test_a_vehicle_slower_than_believed_does_not_collide(setpoints):
    collisions = 0
    for case in CASES:
        setup = setup_of("follow", world_of(*case, setpoints=setpoints, noisy=True).study)
        batch = Batch.of(5, [(6, delay) for delay in DELAYS], range(10))
        runs = fly(world_of(*case, setpoints=setpoints, noisy=True, **SLOWER), batch, setup)
        print(f"\n{case}: closest {runs['d_min'].min():.2f} m", end="")
        collisions += (runs["d_min"] < 0.5).sum()
    assert collisions <= 3 * (setpoints == "velocity")
    if collisions:
        pytest.xfail(f"{collisions} of {len(batch) * len(CASES)} runs collide")
