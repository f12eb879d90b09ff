from dataclasses import replace

import numpy as np
import pytest

from swarmlag.api import InputError, leader_message
from swarmlag.control import knows
from swarmlag.world.announcer import Announcer, route_table
from swarmlag.world.course import Course
from swarmlag.world.leaders.sampling import interpolated
from tests.studies import flown, random_policy, scenario
from tests.world.test_leaders import FLIGHTS

FLOWN, PLAN = str(FLIGHTS / "survey_flown.csv"), str(FLIGHTS / "survey.waypoints")
AHEAD = 20  # steps


def survey(preset="arducopter", **mission):
    return scenario(mission=mission, vehicle={"preset": preset, "v_max": 10.5})


def states_of(track):
    return np.hstack([track.pos, track.vel])


def misses(routes, pos):
    """How far each announced route is from where the leader is AHEAD steps later, m."""
    told = [
        interpolated([AHEAD / 10], np.r_[0, knots[:, 0]], np.vstack([np.zeros(3), knots[:, 1:4]]))
        for knots in routes[: len(pos) - AHEAD]
    ]
    return np.linalg.norm(np.vstack(told) - (pos[AHEAD:] - pos[:-AHEAD]), axis=1)


def misses_in(world):
    routes, start = route_table(world, 60)
    return misses(routes[start:], world.track.pos)[AHEAD:]


@pytest.mark.parametrize("preset", ["arducopter", "paper"])
def test_a_recorded_flight_is_predicted_from_its_mission(preset):
    world = survey(preset, file=FLOWN, plan=PLAN)
    pos, vel = world.track.pos, world.track.vel[:-AHEAD]
    straight_on = np.linalg.norm(pos[AHEAD:] - pos[:-AHEAD] - vel * AHEAD / 10, axis=1)
    assert "60 s of route" in knows("il_preview", world.study)
    assert route_table(world, 60)[0][1:].any(axis=(1, 2)).all()
    assert preset == "paper" or misses_in(world).max() < 0.4 * straight_on.max()


@pytest.mark.parametrize(("wait", "lift_off"), [(0, 1.6), (3, 4.6)])
def test_noise_on_the_ground_does_not_bring_the_announced_take_off_forward(wait, lift_off):
    """The armed firmware lifted off after so many seconds. That is the route's first knot."""
    world = survey(file=PLAN)
    holds = np.append(wait, world.waypoints.hold[1:])
    announcer = Announcer(replace(world, waypoints=replace(world.waypoints, hold=holds)))
    route = announcer.route([0, 0, 0.03], [0, 0, 0.03], 0.1)
    assert route[0, 0] == pytest.approx(lift_off, abs=0.3)


def test_a_prediction_uses_nothing_of_the_recorded_future():
    world = survey(file=FLOWN, plan=PLAN)
    cut = replace(world, waypoints=world.waypoints.taken(slice(300)))
    steps = cut.track.steps - 10  # the replay is smoothed over a sample to either side
    assert (route_table(cut, 60)[0][:steps] == route_table(world, 60)[0][:steps]).all()


def test_a_simulated_autopilot_predicts_no_better_than_the_firmware():
    real, simulated = misses_in(survey(file=FLOWN, plan=PLAN)), misses_in(survey(file=PLAN))
    assert np.mean(simulated**2) > np.mean(real**2)
    assert not leader_message(survey(file=PLAN), -1).route.any()


def test_a_recording_without_its_mission_announces_nothing_and_is_flown_as_by_follow():
    world = survey(file=FLOWN)
    assert "no route" in knows("il_preview", world.study)
    assert not route_table(world, 60)[0].any()
    policy = random_policy("il_preview", world.study)
    ours, follow = (flown(world, name, 3, policy=policy) for name in ("il_preview", "follow"))
    assert (ours["e_form_mean"] == follow["e_form_mean"]).all()


def test_a_vehicle_announces_what_the_study_does():
    world = survey(file=FLOWN, plan=PLAN)
    live, track = Announcer(survey(file=PLAN)), world.track
    for step in range(700):
        route = live.route(track.pos[step], track.vel[step], 0.1, track.heading[step])
        assert (route == leader_message(world, step).route).all()


def test_a_slower_leader_is_predicted_at_its_own_pace():
    world = survey(file=PLAN)
    steps = np.arange(world.track.steps + 1.0)
    states = interpolated(steps * 0.9, steps, states_of(world.track) * np.repeat([1, 0.9], 3))
    cruising = misses(Announcer(world).routes(states, 0.1), states[:, :3])[400:500]
    assert cruising.max() < 0.3  # 1.6 m at the planned pace


def test_a_leader_is_silent_off_its_mission_and_finds_it_again():
    world = survey(file=PLAN)
    states = states_of(world.track)[300:1000]  # it is switched on in flight
    states[100:200, 1] += 12
    states[250] = np.nan
    told = Announcer(world).routes(states, 0.1).any(axis=(1, 2))
    assert np.flatnonzero(~told).tolist() == [*range(100, 200), 250]


def test_a_leader_switched_on_late_in_a_long_mission_soon_finds_its_place():
    world = scenario(mission={"side": 1500, "speed": 4}, vehicle={"preset": "arducopter"})
    told = Announcer(world).routes(states_of(world.track)[13_000:13_020], 0.1).any(axis=(1, 2))
    assert not told[0] and told[5:].all()


def test_a_formation_that_turned_the_other_way_is_told_no_route():
    world = survey(file=PLAN)
    states, heading = states_of(world.track)[300:400], world.track.heading[300:400]
    assert Announcer(world).routes(states, 0.1, heading + 2 * np.pi).any(axis=(1, 2)).all()
    assert not Announcer(world).routes(states, 0.1, heading + 1).any()


@pytest.mark.parametrize("noise", [-0.1, 0, 0.1])
def test_noise_does_not_choose_the_way_round_a_reversal(noise):
    course = Course(survey(file=PLAN).route, None, 0.0)
    headings = [course.step((-4, noise, 0), 0.1)[0] for _ in range(200)]
    assert headings[-1] == pytest.approx(np.pi, abs=0.05)


def test_a_leader_that_waits_stops_promising_to_leave():
    routes = Announcer(survey(file=PLAN)).routes(np.zeros((100, 6)), 0.1)
    assert routes[0].any() and not routes[45:].any()


@pytest.mark.parametrize(
    ("mission", "cause"),
    [
        ({"plan": PLAN}, "names no flight log"),
        ({"file": PLAN, "plan": PLAN}, "names no flight log"),
        ({"file": FLOWN, "plan": FLOWN}, "own future"),
        ({"file": FLOWN, "plan": "lost.plan"}, "not a file"),
    ],
)
def test_a_plan_goes_only_with_a_recording(mission, cause):
    with pytest.raises(InputError, match=cause):
        survey(**mission)
