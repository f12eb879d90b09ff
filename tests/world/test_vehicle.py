from pathlib import Path

import numpy as np
import pytest

from swarmlag.control.setup import setup_of
from swarmlag.errors import InputError
from swarmlag.sim.loop import fly
from swarmlag.sim.shaping import Shaping
from swarmlag.study.resolve import resolve
from swarmlag.world.batch import Batch
from swarmlag.world.fleet import Fleet
from swarmlag.world.vehicles import PRESETS, describe, dynamics_of
from swarmlag.world.vehicles.playback import velocities
from tests.studies import flown, scenario

REAL = [name for name in PRESETS if name != "paper"]
AUTOPILOTS = [name for name in PRESETS if PRESETS[name].autopilot]
QUIET = {"position_noise": 0, "gust": 0}


def fleet_after(steps, wish, runs=1, n_uavs=2, dt=0.1, wind=None, **vehicle):
    world = scenario(vehicle=vehicle, dt=dt, wind=wind, grid={"delay": 1}, mission={"speed": 0.8})
    fleet, believed = Fleet(world, Batch.of(n_uavs, [(5, 0)], range(runs))), describe(world.study)
    shaping = Shaping(believed, fleet.own)
    wishes = np.tile(np.float32(wish)[:, None], fleet.pos.shape[1])
    for step in range(steps):
        shaping.send(wishes, dt)
        fleet.move(step)
    return fleet


def vehicle_of(preset, wind=None, **keys):
    return describe(resolve({"vehicle": {"preset": preset, **keys}, "wind": wind}))


def test_the_papers_vehicle_obeys_at_once_up_to_its_top_speed():
    moved = fleet_after(1, [30, 0, 40]).pos - fleet_after(0, [0, 0, 0]).pos
    assert moved.ravel() == pytest.approx([0.06, 0, 0.08])


def test_velocity_lags_by_its_time_constant():
    assert fleet_after(5, [1, 0, 0], lag=0.5).own.vel[0, 0] == pytest.approx(1 - 1 / np.e)


def test_acceleration_is_limited():
    assert fleet_after(5, [0, 9, 0], a_max=2, v_max=9).own.vel[1, 0] == pytest.approx(1)


def test_the_start_is_jittered_horizontally():
    spread = fleet_after(0, [0, 0, 0], runs=4000).pos.std(axis=1)
    assert spread == pytest.approx([0.2, 0.2, 0], abs=0.008)


@pytest.mark.parametrize(
    ("flight", "keys", "most"),
    [
        ("wander", {}, 0.15),
        ("fast_climb", {}, 0.15),
        ("boosted", {}, 0.2),  # steps of the velocity, with acceleration setpoints
        ("sluggish", {"a_max": 1.5, "jerk": 2}, 0.15),
        ("wander_wind", {"wind": {"speed": 6, "from": 270}}, 0.2),  # often at full tilt
    ],
)
def test_arducopter_responds_as_the_firmware_did(flight, keys, most):
    """Extracts, at 10 Hz, of flights of ArduCopter 4.5.7 that nothing was fitted to."""
    table = np.loadtxt(Path(__file__).parent / f"responses/{flight}.csv", delimiter=",", skiprows=1)
    commands, real, boosts = table[:, :3], table[:, -3:], table[:, 3:6] * (flight == "boosted")
    ours = velocities(vehicle_of("arducopter", **keys), commands, 0.1, boosts=boosts)
    squares = ((ours - real) ** 2).mean(0)
    assert squares[:2].sum() ** 0.5 < most and squares[2] ** 0.5 < 0.1


@pytest.mark.parametrize(
    ("preset", "up", "down"), [("arducopter", 2.5, 1.5), ("px4", 3, 1.5), ("multirotor", 2.5, 1.5)]
)
def test_climb_and_descent_have_their_own_limits(preset, up, down):
    rates = [fleet_after(150, [0, 0, z], preset=preset, **QUIET).own.vel[2, 0] for z in (9, -9)]
    assert rates == pytest.approx([up, -down], abs=0.01)


@pytest.mark.parametrize("preset", REAL)
@pytest.mark.parametrize(("v_max", "a_max"), [(3, 1), (20, 6)])
def test_stated_limits_hold_on_every_preset(preset, v_max, a_max):
    def speed(seconds):
        keys = {"preset": preset, "v_max": v_max, "a_max": a_max, **QUIET}
        return fleet_after(round(10 * seconds), [50, 0, 0], **keys).own.vel[0, 0]

    assert 0.55 * a_max < speed(2) - speed(1) < 1.1 * a_max
    assert speed(60) == pytest.approx(v_max, rel=0.02)


@pytest.mark.parametrize("preset", REAL)
@pytest.mark.parametrize("lag", [0.4, 1.2])
def test_a_stated_lag_holds_on_every_preset(preset, lag):
    speeds = velocities(vehicle_of(preset, lag=lag), [[0.2, 0, 0]] * 400, 0.01)[:, 0]
    assert 0.01 * np.argmax(speeds > speeds[round(250 * lag)] * (1 - 1 / np.e)) == pytest.approx(
        lag, rel=0.2, abs=0.3
    )


@pytest.mark.parametrize("preset", AUTOPILOTS)
@pytest.mark.parametrize("keys", [{"lag": 0.05}, {"lag": 5}, {"a_max": 20}, {"a_vertical": 0.1}])
def test_an_extreme_tuning_still_settles(preset, keys):
    speeds = velocities(vehicle_of(preset, **keys), [[0.5, 0, 0.5]] * 600, 1.0)
    assert speeds[-2:] == pytest.approx(np.array([[0.5, 0, 0.5]] * 2), abs=0.02)


@pytest.mark.parametrize("preset", REAL)
def test_the_response_does_not_depend_on_the_step(preset):
    vehicle = vehicle_of(preset, wind={"speed": 3})
    commands = np.random.default_rng(0).normal(0, 0.3, (100, 3)).cumsum(axis=0)
    fine, coarse = (velocities(vehicle, commands.repeat(n, axis=0), 0.2 / n)[::n] for n in (20, 1))
    assert np.sqrt(((fine - coarse) ** 2).mean()) < 0.02


@pytest.mark.parametrize("preset", REAL)
def test_a_halted_vehicle_starts_afresh(preset):
    dynamics = dynamics_of(vehicle_of(preset), 0.1, 2)
    command, calm = np.ones((3, 2), np.float32), np.zeros((3, 2), np.float32)
    first = dynamics.advance(command, calm, calm)[1].copy()
    dynamics.halt(np.array([True, False]))
    second = dynamics.advance(command, calm, calm)[1]
    assert (second[:, 0] == first[:, 0]).all() and (second[:, 1] > first[:, 1]).all()


def test_a_replay_can_start_in_steady_flight():
    speeds = velocities(vehicle_of("arducopter"), [[4, 0, 1]] * 10, 0.1, start=[4, 0, 1])
    assert speeds == pytest.approx(np.array([[4, 0, 1]] * 10), abs=0.01)


@pytest.mark.parametrize("preset", PRESETS)
def test_resolved_settings_resolve_to_themselves(preset):
    study = resolve({"vehicle": {"preset": preset}, "wind": {"speed": 2, "from": 10}})
    assert describe(resolve(study.model_dump())) == describe(study)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"preset": "ardupilot"}, "Did you mean arducopter"),
        ({"preset": "px4", "setpoints": "acceleration"}, "px4 takes only velocities"),
        ({"preset": "px4", "jerk": 3}, "vehicle.jerk would be ignored"),
        ({"preset": "multirotor", "tilt_lag": 0.3}, "vehicle.tilt_lag would be ignored"),
        ({"preset": "arducopter", "lag": 0}, "at least 0.05 s"),
        ({"preset": "arducopter", "a_max": None}, "needs a vehicle.a_max"),
    ],
)
def test_keys_that_a_preset_cannot_fly_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        resolve({"vehicle": keys})


def test_a_vehicle_can_be_flown_slower_than_its_controller_believes():
    def error(believed, real):
        worlds = [scenario(vehicle={"lag": lag}) for lag in (believed, real)]
        setup = setup_of("follow", worlds[0].study)
        return fly(worlds[1], Batch.of(3, [(5, 0)], range(1)), setup)["e_form_mean"][0]

    assert error(1, 1) < error(1, 1.3) != error(1.3, 1.3)


@pytest.mark.parametrize("side", [30, 100])
def test_the_generic_preset_flies_no_better_than_a_stock_autopilot(side):
    def peaks(preset):
        mission = {"side": side, "speed": 4, "acceleration": 2, "turn_rate": 20}
        settings = {"mission": mission, "link": {"model": "constant"}, "start_jitter": 0}
        world = scenario(
            vehicle={"preset": preset, **QUIET}, safety={"controllers": []}, **settings
        )
        vars(world)["track"] = scenario(vehicle={"v_max": 4}, **settings).track  # the same leader
        return flown(world, "follow", 5, [(6, 0.1), (6, 0.8)], range(1))["e_form_max"]

    assert (peaks("multirotor") > np.maximum(peaks("arducopter"), peaks("px4"))).all()
