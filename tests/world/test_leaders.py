from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

from swarmlag.errors import InputError
from swarmlag.world.course import Course
from swarmlag.world.leaders import LEADERS, leader_for
from swarmlag.world.mission import top_speed
from swarmlag.world.scenario import Scenario
from swarmlag.world.waypoints import Waypoints
from tests.studies import scenario

FLIGHTS = Path(__file__).with_name("flights")
AUTOPILOTS = ["arducopter", "px4", "crazyflie"]
SQUARE = [(0, 0, 9), (90, 0, 9), (90, 90, 9), (0, 90, 9)]


def route(points, speed=5.0, hold=0.0, **more):
    count = len(points)
    return Waypoints(np.array(points, float), np.ones(count) * speed, np.ones(count) * hold, **more)


def mission(file, dt=0.1, **more):
    vehicle = {"preset": "multirotor", "v_max": 15}
    return scenario(mission={"file": str(file), **more}, vehicle=vehicle, dt=dt)


def on_multirotor(waypoints, **more):
    study = scenario(vehicle={"preset": "multirotor"}, mission=more).study
    return Scenario(study, waypoints)


def level(vectors):
    return np.hypot(vectors[:, 0], vectors[:, 1])


def recorded(times, pos):
    spans = np.diff(times, prepend=times[0] - 1)
    speed = np.linalg.norm(np.diff(pos, axis=0, prepend=pos[:1]), axis=1) / spans
    hold = spans * (speed == 0)
    hold[0] = 0
    return Waypoints(pos, speed + (speed == 0), hold, recorded=True)


def misses(name, times, pos):
    """Our duration over the firmware's less 1, and each flown point's distance from our path."""
    track = mission(FLIGHTS / f"{name}.waypoints", dt=0.02).track
    return track.steps * 0.02 / times[-1] - 1, KDTree(track.pos).query(pos)[0]


@pytest.mark.parametrize("name", ["survey", "nospeed", "zigzag", "hill", "tight", "fast"])
def test_a_mission_is_flown_as_arducopter_flew_it(name):
    flown = np.loadtxt(FLIGHTS / f"{name}_flown.csv", delimiter=",", skiprows=1)
    duration, distances = misses(name, flown[:, 0], flown[:, 1:])
    assert abs(duration) < 0.04
    assert distances.mean() < 1 and distances.max() < 3


def test_each_vehicle_and_file_gets_its_leader():
    table, plan = route(SQUARE), route(SQUARE, autopilot="px4")
    assert [leader_for("paper", file) for file in (None, table, plan)] == ["exact"] * 3
    assert [leader_for("arducopter", file) for file in (None, table, plan)] == ["arducopter"] * 3
    generic = [leader_for("multirotor", file) for file in (None, table, plan)]
    assert generic == ["exact", "arducopter", "px4"]
    assert leader_for("paper", route(SQUARE, recorded=True)) == "recorded"


def test_px4_takes_a_right_angle_at_the_speed_that_its_source_gives():
    track = LEADERS["px4"](route(SQUARE[:3]), 0.1, None, None)
    # The square root of MPC_XY_TRAJ_P × MPC_ACC_HOR × NAV_ACC_RAD
    assert level(track.vel[50:-50]).min() == pytest.approx(3**0.5, rel=0.15)
    assert np.linalg.norm(track.pos - SQUARE[1], axis=1).min() < 2


@pytest.mark.parametrize("name", AUTOPILOTS)
def test_a_hold_is_a_full_stop_on_the_waypoint(name):
    track = LEADERS[name](route(SQUARE, hold=np.array([0, 4, 0, 0])), 0.1, None, None)
    there = np.linalg.norm(track.pos - SQUARE[1], axis=1) < 1e-3
    assert 40 <= there.sum() <= 50
    assert level(track.vel[100:-100][~there[100:-100]]).max() == pytest.approx(5)


@pytest.mark.parametrize("name", AUTOPILOTS)
def test_acceleration_and_turn_rate_override_the_autopilots(name):
    track = LEADERS[name](route(SQUARE), 0.1, 5, 0.5)
    assert level(np.diff(track.vel, axis=0)).max() / 0.1 == pytest.approx(0.5, rel=0.25)
    assert np.degrees(track.turn(0.1)).max() == pytest.approx(5, rel=0.01)


@pytest.mark.parametrize("name", AUTOPILOTS)
def test_the_flight_is_the_same_at_every_step(name):
    coarse, fine = (LEADERS[name](route(SQUARE), dt, None, None) for dt in (0.1, 0.01))
    for field in ("pos", "vel", "heading"):
        same = getattr(fine, field)[::10]
        np.testing.assert_allclose(getattr(coarse, field)[: len(same)], same, atol=1e-6)


@pytest.mark.parametrize("smooth", [True, False])
def test_a_curve_is_flown_at_its_speed_not_from_point_to_point(smooth):
    angles = np.linspace(0, 2 * np.pi, 181)
    circle = route(
        20 * np.column_stack([np.sin(angles), np.cos(angles), 0 * angles]), smooth=smooth
    )
    track = LEADERS["arducopter"](circle, 0.1, None, None)
    assert level(track.vel[60:-60]) == pytest.approx(5, rel=0.03)
    assert level(track.pos) == pytest.approx(20, abs=0.4)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(*[st.integers(-2, 2)] * 2, st.integers(0, 2)), min_size=1, max_size=6),
    st.sampled_from([0.3, 4, 30]),
    st.sampled_from([None, "arducopter", "px4"]),
)
def test_any_route_is_flown_to_its_end_within_the_limits(points, scale, autopilot):
    points = scale * np.array([(0, 0, 0), (0, 0, 3), *points])
    track = on_multirotor(route(points, autopilot=autopilot)).track
    assert np.isfinite([*track.pos.T, *track.vel.T, track.heading]).all()
    assert track.pos[-1] == pytest.approx(points[-1], abs=1e-3)
    assert level(track.vel).max() < 5.3 and track.vel[:, 2].min() > -2.1
    assert np.linalg.norm(np.diff(track.vel, axis=0), axis=1).max() / 0.1 < 5.5
    assert track.pos[:, 2].min() > -1e-6


def test_take_off_and_landing_are_the_vertical_legs_at_the_ground():
    world = mission(FLIGHTS / "zigzag.waypoints")
    track = world.track
    assert world.route.on_ground and track.takeoff[0] and track.landing[-1]
    for steps in (track.takeoff, track.landing):
        assert np.ptp(track.pos[steps], axis=0) == pytest.approx([0, 0, 8], abs=0.1)
    assert track.pos[~track.takeoff & ~track.landing, 2].min() > 7.9
    assert track.vel[track.landing, 2].min() == pytest.approx(-0.5)


@pytest.mark.parametrize(
    ("points", "grounded"),
    [
        ([(0, 0, 0), (0, 0, 5), (9, 0, 5)], True),
        ([(0, 0, 0), (40, 0, 10)], True),
        ([(0, 0, 0), (40, 0, 0), (40, 9, 5)], False),
        ([(0, 0, 10), (0, 0, 20), (9, 0, 20)], False),
        ([(0, 0, 0.4), (0, 0, 1), (1, 0, 1)], False),
    ],
)
def test_a_route_is_on_the_ground_if_it_climbs_from_height_zero(points, grounded):
    world = on_multirotor(route(points))
    assert world.route.on_ground == world.track.takeoff.any() == grounded
    assert not world.track.landing.any()


def test_a_ground_stations_mission_is_on_the_ground_however_gently_it_climbs():
    assert route([(0, 0, 0), (900, 0, 10)], autopilot="px4").on_ground


def test_every_lap_of_a_long_mission_takes_as_long():
    laps = [(0, 0, 9), (9, 0, 9), (9, 9, 9), (0, 9, 9)]
    few, more, many = (
        LEADERS["arducopter"](route(laps * n), 0.1, None, None) for n in (1, 51, 101)
    )
    assert many.steps - more.steps == pytest.approx(more.steps - few.steps, abs=1)


def test_a_recorded_flight_is_replayed_and_noise_in_its_hover_turns_nothing():
    times = np.arange(400) * 0.1
    pos = np.column_stack(
        [0 * times, np.interp(times, [0, 10, 30, 40], [0, 40, 40, 80]), 9 + 0 * times]
    )
    noisy = pos + np.random.default_rng(0).normal(0, 0.05, pos.shape)
    world = on_multirotor(recorded(times, noisy))
    assert np.abs(world.track.pos - pos).max() < 0.3
    assert np.degrees(world.track.heading) == pytest.approx(90, abs=4)
    assert top_speed(world.route) == pytest.approx(4, rel=0.06)
    slower = on_multirotor(recorded(times, noisy), speed=2).track
    assert slower.steps == pytest.approx(2 * world.track.steps, rel=0.06)


def test_the_course_turns_the_short_way_and_gently():
    course = Course(route(SQUARE), None, np.radians(170))
    heading, turn = np.degrees([course.step((0, -5, 0), 0.1) for _ in range(200)]).T
    assert heading[-1] == pytest.approx(270, abs=0.1)
    assert 19 < turn.max() <= 20.001 and np.abs(np.diff(turn)).max() / 0.1 < 11


def test_a_wait_before_the_take_off_covers_the_arming():
    """After a NAV_DELAY of 3 s, the firmware was 5 cm up at 4.6 s."""
    climb = route([(0, 0, 0), (0, 0, 10)], 2.5, hold=np.array([3, 0]))
    heights = LEADERS["arducopter"](climb, 0.1, None, None).pos[:, 2]
    assert 0.1 * np.argmax(heights > 0.05) == pytest.approx(4.6, abs=0.35)


def test_a_speed_is_known_unless_the_placeholder_stands_in():
    assert not on_multirotor(route(SQUARE, np.nan)).route.speed_known
    assert on_multirotor(route(SQUARE, np.nan), speed=2).route.speed_known
    assert on_multirotor(route(SQUARE, np.nan, autopilot="px4")).route.speed_known
    assert on_multirotor(route(SQUARE, np.array([np.nan, 1, 2, 3]))).route.speed_known


@pytest.mark.parametrize("name", AUTOPILOTS)
def test_a_climb_past_the_longest_flight_is_refused(name):
    with pytest.raises(InputError, match="more than 6 h"):
        LEADERS[name](route([(0, 0, 1), (0, 0, 9e4), (0, 0, 1)], 50), 0.1, None, None)
