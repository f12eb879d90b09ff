"""The presets beside full quadrotor models. Two take their drag from these; none is fitted."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from swarmlag.analysis.criteria import is_stable, passes
from swarmlag.sim.shaping import Shaping
from swarmlag.study.resolve import resolve
from swarmlag.world.inbox import Own
from swarmlag.world.vehicles import describe
from swarmlag.world.vehicles.playback import velocities
from tests.control.test_follow import along
from tests.studies import flown, scenario

pytestmark = pytest.mark.evidence
QUIET = {"position_noise": 0, "gust": 0}
PAPERS_SPEED = {"vehicle": {"preset": "multirotor", "v_max": 1, "positioning": "rtk"}}


@pytest.mark.parametrize(
    ("preset", "kind", "most"), [("crazyflie", "Crazyflie", 0.05), ("px4", "Px4", 0.15)]
)
def test_a_preset_responds_as_its_control_law_does_on_rotorpy(preset, kind, most):
    """Twenty vehicles wander for 30 s, at up to 60% of the top speed along each axis."""
    from tests.evidence import autopilots

    vehicle, rng = describe(resolve({"vehicle": {"preset": preset}})), np.random.default_rng(0)
    wishes = rng.uniform(-0.6, 0.6, (10, 3, 20)) * [
        [vehicle.v_max],
        [vehicle.v_max],
        [vehicle.climb],
    ]
    bodies, own = getattr(autopilots, kind)(np.zeros((20, 3))), Own(20)
    shaping, commands, real = Shaping(vehicle, own), [], []
    for wish in wishes.astype(np.float32).repeat(30, axis=0):
        shaping.send(wish, 0.1)
        commands.append(own.command.T.astype(float))
        real.append(bodies.sensed("v"))
        list(bodies.fly(commands[-1], 0.1))
    modelled = np.stack([velocities(vehicle, each, 0.1) for each in np.stack(commands, 1)], 1)
    squares = ((modelled - real) ** 2).mean(axis=(0, 1))
    level, upright = squares[:2].sum() ** 0.5, squares[2] ** 0.5
    print(f"\n{preset}: {level:.3f} m/s RMS horizontally, {upright:.3f} vertically")
    assert level < most and upright < most


@pytest.mark.parametrize(
    ("preset", "kind", "size"),
    [
        ("crazyflie", "Crazyflie", 0.15),
        ("px4", "Px4", 1),
        ("multirotor", "Px4", 1),
    ],
)
def test_a_preset_predicts_the_peak_error_of_pilots_on_rotorpy(preset, kind, size, policies):
    from tests.evidence import autopilots
    from tests.evidence.quadrotors import Swarm, fly_quadrotors

    world = scenario(
        vehicle={"preset": preset, **QUIET},
        mission={"side": 30 * size, "speed": 4 * size, "acceleration": 2, "turn_rate": 20},
        link={"model": "constant"},
        criteria={"d_coll": size},
        start_jitter=0,
    )
    cases = list(product(("follow", "il_preview"), [5], [6 * size], (0.1, 0.4, 0.8, 2)))
    swarms = [Swarm(world, *case, policies[0]) for case in cases]
    table = pd.DataFrame(cases, columns=["controller", "n_uavs", "d_sep", "delay"])
    table["real"] = [peak for _, peak, _ in fly_quadrotors(swarms, getattr(autopilots, kind))]
    runs = [flown(world, name, n, [cell], range(1), policies[0]) for name, n, *cell in cases]
    table["ratio"] = [run["e_form_max"][0] for run in runs] / table.real
    print("", table.round(2).to_string(), sep="\n")
    off = table[~table.ratio.between(0.8, 1.2)]
    assert (off.real * (off.ratio - 1)).abs().le(0.3 * size).all()
    if len(off):
        pytest.xfail(f"ratios of {off.ratio.round(2).tolist()}, where the aim is within 20%")


def test_the_preset_passes_no_tight_formation_that_collides_on_rotorpy(policies):
    """A column whose leader turns sharply back along it, where ARD-PF does collide."""
    from tests.evidence.autopilots import Quadrotors
    from tests.evidence.quadrotors import Swarm, fly_quadrotors

    settings = {"link": {"model": "constant"}, "formation": {"shape": "column"}, **PAPERS_SPEED}
    world = along([(0, 0), (20, 0), (2, 4), (2, 16)], **settings)
    names = ("ardpf_delay", "follow", "il_preview")
    cases = list(product(names, [5], (1.5, 2, 3), (0, 0.5, 1, 2, 5)))
    real = fly_quadrotors([Swarm(world, *case, policies[0]) for case in cases], Quadrotors)
    table = pd.DataFrame(cases, columns=["controller", "n_uavs", "d_sep", "delay"])
    preset = [flown(world, name, n, [cell], range(100), policies[0]) for name, n, *cell in cases]
    table["rho"] = [passes(runs, world.study.criteria).mean() for runs in preset]
    table["real_d_min"] = [d_min for _, _, d_min in real]
    print("", table.round(2).to_string(), sep="\n")
    collided = table[table.real_d_min < world.study.criteria.d_coll]
    assert len(collided) > 0
    assert not is_stable(collided.rho, world.study.criteria).any()
