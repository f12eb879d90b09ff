from dataclasses import replace

import numpy as np
import pytest

from swarmlag.control.pursuit import Pursuit, gain_of, tuning_of
from swarmlag.kernel import zeros
from swarmlag.sim.shaping import Shaping
from swarmlag.study.resolve import resolve
from swarmlag.world.announcement import announce
from swarmlag.world.inbox import Motion, Own
from swarmlag.world.vehicles import describe, dynamics_of
from tests.studies import flown, random_policy, scenario

VEHICLES = [
    {"preset": "arducopter"},
    {"preset": "arducopter", "a_max": 1.5, "jerk": 2},
    {"preset": "arducopter", "a_max": 5},
    {"preset": "arducopter", "a_max": 1},
    {"preset": "arducopter", "tilt_lag": 0.35},
    {"preset": "px4"},
    {"preset": "px4", "lag": 0.3},
    {"preset": "crazyflie"},
    {"preset": "multirotor"},
    {"preset": "arducopter", "setpoints": "acceleration"},
    {"preset": "arducopter", "setpoints": "acceleration", "a_max": 1.5, "jerk": 2},
]


def slower(vehicle, factor):
    times = {key: getattr(vehicle, key) * factor for key in ("lag", "tilt_lag")}
    limits = {key: getattr(vehicle, key) / factor for key in ("a_max", "a_vertical")}
    return replace(vehicle, **times, **limits, jerk=vehicle.jerk and vehicle.jerk / factor**2)


def approach(study, vehicle):
    """The share of the way that is left, (step, case), to targets level with or above the start."""
    believed, distances = describe(study), np.array([0.1, 0.5, 2, 8] * 2)
    state, target, pursue = Own(8), Motion(8), Pursuit(tuning_of(study, believed))
    target.pos[0, :4], target.pos[2, 4:] = np.split(distances, 2)
    dynamics, (wish, calm), left = dynamics_of(vehicle, 0.1, 8), zeros(2, 3, 8), []
    shaping = Shaping(believed, state)
    for _ in range(300):
        pursue(state, target, target.vel, wish)
        shaping.send(wish, 0.1)
        mean_vel, state.vel[:] = dynamics.advance(state.command, state.boost, calm)
        state.pos += 0.1 * mean_vel
        left.append((target.pos - state.pos).sum(axis=0) / distances)
    return np.array(left)


@pytest.mark.parametrize("factor", [1, 1.3])
@pytest.mark.parametrize("keys", VEHICLES, ids=str)
def test_the_default_gain_settles_even_on_a_vehicle_slower_than_believed(keys, factor):
    study = resolve({"vehicle": keys})
    left = approach(study, slower(describe(study), factor))
    assert left.min() > -0.1 and np.abs(left[-50:]).max() < 0.01


def test_an_undamped_gain_would_not_settle_on_a_slow_tilt():
    study = resolve(
        {"vehicle": {"preset": "arducopter", "tilt_lag": 0.4}, "follow": {"gain": 2, "damping": 0}}
    )
    assert np.abs(approach(study, slower(describe(study), 1.3))[-50:]).max() > 0.1


def test_acceleration_setpoints_halve_the_peak_error_in_hard_corners():
    def peak(setpoints):
        world = scenario(
            mission={"side": 60, "speed": 7},
            formation={"frame": "world"},
            vehicle={"preset": "arducopter", "setpoints": setpoints, "position_noise": 0},
            link={"model": "constant"},
        )
        return flown(world, "follow", 3, [(15, 0.4)])["e_form_max"]

    assert (peak("acceleration") < peak("velocity") / 2).all()


def test_the_papers_vehicle_keeps_its_gain():
    assert gain_of(resolve({}), describe(resolve({}))) == 2


@pytest.mark.parametrize("keys", [VEHICLES[index] for index in (0, 1, 5, 7, 8)], ids=str)
def test_an_announced_route_makes_delay_harmless_on_a_real_vehicle(keys):
    """With the true route and a policy that never leaves the slot, to test the tracking alone."""
    scale = 0.2 if keys["preset"] == "crazyflie" else 1
    world = scenario(
        mission={"side": 60 * scale, "speed": 4 * scale, "acceleration": 1.5},
        formation={"frame": "world"},
        vehicle=keys | {"position_noise": 0, "gust": 0},
        link={"model": "constant"},
        safety={"controllers": []},
        start_jitter=0,
    )
    policy = random_policy("il_preview", world.study)
    policy.tensors["w3"][:] = policy.tensors["b3"][:] = 0
    routes = announce(world.track.delayed(20), 0.1, 60, closely=True)
    world.once(("route", 60), lambda: (routes, 20))
    told = flown(world, "il_preview", 3, [(5, 2)], range(1), policy)
    assert told["e_form_max"] < flown(world, "follow", 3, [(5, 0.4)], range(1))["e_form_max"]


def test_a_fresh_message_and_an_easy_route_are_flown_as_by_follow():
    world = scenario(
        mission={"side": 20, "speed": 1.5},
        formation={"frame": "world"},
        vehicle={"preset": "arducopter"},
        link={"model": "constant"},
    )
    policy, cells = random_policy("il_preview", world.study), [(6, 0.1), (6, 1)]
    policy.tensors["w3"][:] = policy.tensors["b3"][:] = 0
    ours, follow = (flown(world, n, 3, cells, range(1), policy) for n in ("il_preview", "follow"))
    fresh, stale = ours["e_form_mean"] / follow["e_form_mean"]
    assert fresh == 1 and stale < 1


@pytest.mark.parametrize("dt", [0.02, 0.1])
def test_a_route_told_closely_stays_near_the_flown_one(dt):
    track = scenario(dt=dt, vehicle={"preset": "arducopter"}, mission={"speed": 5}).track
    sent = range(0, track.steps - round(4 / dt), round(0.7 / dt))
    for step, knots in zip(sent, announce(track, dt, 60, sent, closely=True), strict=True):
        coming = track.pos[step : step + round(4 / dt), 0] - track.pos[step, 0]
        told = np.interp(dt * np.arange(len(coming)), [0, *knots[:, 0]], [0, *knots[:, 1]])
        assert np.abs(told - coming).max() < 0.3
