from dataclasses import replace

import numpy as np
import pytest

from swarmlag.api import InputError, Message, Pilot, leader_message
from swarmlag.control.setup import setup_of
from swarmlag.sim.loop import Flight
from swarmlag.world.batch import Batch
from tests.studies import random_policy, scenario


@pytest.mark.parametrize("name", ["ardpf_delay", "il_robust", "follow", "il_preview"])
def test_a_pilot_commands_what_the_simulator_did(name):
    """It gets UAV 2's own state and, as bytes, everyone's messages of five steps before."""
    world = scenario(mission={"side": 8}, link={"model": "constant"}, vehicle={"lag": 0.2})
    policy = random_policy(name, world.study)
    if policy:  # an untrained policy's own feedback would amplify rounding
        policy.tensors["w3"] *= 0.1
    flight = Flight(world, Batch.of(4, [(2, 0.5)], range(1)), setup_of(name, world.study, policy))
    pilot, own = Pilot(world, name, uav=2, n_uavs=4, d_sep=2, policy=policy), flight.fleet.own
    sent, wanted, misses = [], None, []
    for step in flight.steps():
        if wanted is not None:
            misses.append(np.abs(wanted - own.command[:, 1]).max())
        now = [Message(u, step / 10, own.pos[:, u - 1], own.vel[:, u - 1]) for u in (1, 3)]
        if step == 0:
            for k in range(-5, 0):
                still = (leader_message(world, k), *(replace(m, time=k / 10) for m in now))
                sent.append([message.pack() for message in still])
        sent.append([message.pack() for message in (leader_message(world, step), *now)])
        wanted = pilot.step(step / 10, own.pos[:, 1], own.vel[:, 1], sent[step])
    assert max(misses) < 5e-3  # packets round velocities


def test_a_pilot_that_holds_for_a_fault_sends_no_acceleration():
    world = scenario(vehicle={"preset": "arducopter", "setpoints": "acceleration"})
    pilot = Pilot(world, "follow", uav=1, n_uavs=3, d_sep=5)
    pilot.step(0, world.offsets(3, 5)[1], [-5, 0, 0], [leader_message(world, 0)])
    assert 1 < pilot.acceleration[0] <= 2
    pilot.step(0.1, [np.nan] * 3, [np.nan] * 3, [])
    assert not pilot.acceleration.any()


def test_a_pilot_waits_for_the_leader_and_ignores_a_corrupt_message():
    world = scenario()
    pilot = Pilot(world, "follow", uav=1, n_uavs=3, d_sep=5)
    slot, corrupt = world.offsets(3, 5)[1], Message(0, 0, [np.nan, 0, 0], [0, 0, 0])
    assert not pilot.step(0, slot, [0, 0, 0], [corrupt]).any()
    assert pilot.step(0, slot, [0, 0, 0], [leader_message(world, 0)]) == pytest.approx(
        [0.8, 0, 0], abs=1e-4
    )


def test_a_pilot_refuses_a_missing_or_wrong_policy():
    world = scenario()
    for policy in (None, random_policy("il_robust", world.study)):
        with pytest.raises(InputError, match="preview_seed0"):
            Pilot(world, "il_preview", uav=1, n_uavs=3, d_sep=5, policy=policy)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"uav": 0}, "followers are 1 to 2"),
        ({"uav": 1.5}, "followers are 1 to 2"),
        ({"n_uavs": "3"}, "n_uavs is '3'"),
        ({"n_uavs": 10**6}, "from 2 to 256"),
        ({"d_sep": 0}, "d_sep is 0"),
        ({"d_sep": np.nan}, "d_sep is nan"),
        ({"d_sep": None}, "d_sep is None, but must be a number"),
        ({"max_age": -1}, "max_age is -1 s"),
    ],
)
def test_a_pilot_names_a_wrong_formation(arguments, error):
    with pytest.raises(InputError, match=error):
        Pilot(scenario(), "follow", **{"uav": 1, "n_uavs": 3, "d_sep": 5} | arguments)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"now": "noon"}, "now is 'noon', but must be a number"),
        ({"pos": (0, 0)}, "pos is .* but must be 3 numbers"),
        ({"vel": [0, [0], 0]}, "vel is .* but must be 3 numbers"),
        ({"messages": None}, "must be a list"),
        ({"messages": b"a packet"}, "must be a list"),
        ({"messages": [{"sender": 0}]}, "no Message and no bytes"),
    ],
)
def test_a_step_names_a_wrong_argument(arguments, error):
    pilot = Pilot(scenario(), "follow", uav=1, n_uavs=3, d_sep=5)
    with pytest.raises(InputError, match=error):
        pilot.step(**{"now": 0, "pos": (0, 0, 0), "vel": (0, 0, 0), "messages": []} | arguments)


def test_a_follower_that_has_lifted_off_waits_there_for_the_leader(tmp_path):
    (tmp_path / "hop.csv").write_text("x,y,z\n0,0,0\n0,0,10\n30,0,10\n30,0,0\n")
    world = scenario(mission={"file": str(tmp_path / "hop.csv")}, safety={"controllers": []})
    pilot, (x, y, _) = Pilot(world, "follow", uav=1, n_uavs=2, d_sep=5), world.offsets(2, 5)[1]
    heights = [0, 0, 0.2, 3, 3, 0.2]
    leader = (Message(0, time, (0, 0, z), (0, 0, 0)) for time, z in enumerate(heights))
    climbs = [pilot.step(each.time, (x, y, 1), (0, 0, 0), [each])[2] for each in leader]
    assert np.sign(climbs).tolist() == [0, 0, 0, 1, 1, -1]
