import math

import numpy as np
import pytest

from swarmlag import api
from swarmlag.onboard.bridge.envelope import Envelope
from tests.onboard.stand_in import KEY, MODES, Field, world
from tests.studies import random_policy

NORTH_EAST = math.atan2(2, 1.5)
HARMLESS = {"HEARTBEAT", "TIMESYNC", "PARAM_REQUEST_READ", "STATUSTEXT", "COMMAND_LONG"}
both = pytest.mark.parametrize("kind", MODES)


def still(copter):
    return np.linalg.norm(copter.vel[:2]) < 0.15


@both
@pytest.mark.parametrize("over_mavlink", [False, True])
def test_followers_keep_their_slots_and_land_and_nothing_else_is_sent(kind, over_mavlink, tmp_path):
    with Field(world(kind), tmp_path, over_mavlink=over_mavlink) as field:
        field.set_out().fly(3)
        assert max(field.error(1), field.error(2)) < 0.5, field.lines
        field.copters[0].wanted = np.array([0, 0, -0.8])
        field.copters[1].pos[2] += 0.5
        field.fly(10)
    assert [copter.landed_state for copter in field.copters] == [1, 1, 1]
    assert field.said(1).startswith("yielded: The vehicle has landed")
    for uav, copter in enumerate(field.copters):
        others = {message.get_type() for message in copter.received} - HARMLESS - {"V2_EXTENSION"}
        assert others == ({"SET_POSITION_TARGET_LOCAL_NED"} if uav else set())
        commands = {m.command for m in copter.received if m.get_type() == "COMMAND_LONG"}
        assert commands == {511}  # SET_MESSAGE_INTERVAL
        assert KEY not in (log := field.logs[uav].read_bytes()) and KEY.hex().encode() not in log


@both
def test_it_leaves_a_vehicle_alone_on_the_ground_in_a_take_off_and_in_other_modes(kind, tmp_path):
    with Field(world(kind), tmp_path) as field:
        copter = field.copters[1]
        field.copters[0].hover("mission", 10)
        for mode, armed, landed_state in [
            ("obey", 0, 1),
            ("obey", 1, 1),
            ("obey", 1, 3),
            ("manual", 1, 2),
        ]:
            copter.mode, copter.armed, copter.landed_state = MODES[kind][mode], armed, landed_state
            field.fly(2)
            assert field.said(1).startswith("standby: It waits for you")
    assert not np.any(copter.commands)
    assert bool(copter.commands) == (kind == "px4")  # or it would refuse Offboard


@both
def test_it_yields_at_once_and_for_good_but_is_still_heard(kind, tmp_path):
    with Field(world(kind), tmp_path) as field:
        copter = field.set_out().copters[1]
        copter.mode, before = MODES[kind]["manual"], len(copter.commands)
        copter.advance(field.now + 0.01)  # changed back before the bridge has looked
        copter.mode = MODES[kind]["obey"]
        field.fly(4)
    assert len(copter.commands) == before and field.said(1).startswith(
        "yielded: The vehicle has left"
    )
    assert field.said(0) == "leading: Every follower is heard."


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        ("arducopter", "GUID_TIMEOUT", 60.0),
        ("arducopter", "GUID_OPTIONS", 32.0),
        ("px4", "COM_OF_LOSS_T", 20.0),
        ("px4", "COM_OBL_RC_ACT", 7),
    ],
)
def test_it_takes_no_vehicle_that_would_not_stop_without_it(kind, name, value, tmp_path):
    with Field(world(kind), tmp_path) as field:
        copter = field.copters[1]
        copter.parameters[name] = value
        copter.hover()
        field.fly(2)
        assert f"{name} is {value:g}" in field.said(1) and not copter.commands


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [("fix_type", 2, "no 3-D fix"), ("flags", 0b111, "estimator"), ("flags", 0x803F, "estimator")],
)
def test_it_holds_on_a_bad_fix_and_tells_no_one_that_position(field, name, value, words):
    copter, good = field.copters[1], getattr(field.copters[1], name)
    setattr(copter, name, value)
    field.fly(4)
    assert field.bridges[1].state == "holding" and words in field.said(1) and still(copter)
    assert "UAV 1 is not heard" in field.said(0)
    setattr(copter, name, good)
    field.fly(1)
    assert field.bridges[1].state == "following"


def test_a_leader_with_an_impossible_velocity_falls_silent(field):
    field.copters[0].vel[0] = 200
    field.fly(0.1)
    assert field.said(0).startswith("silent: The autopilot reports an impossible")


@pytest.mark.parametrize("setpoints", ["velocity", "acceleration"])
def test_an_acceleration_is_sent_only_if_the_study_flew_one(setpoints, tmp_path):
    with Field(world(setpoints=setpoints), tmp_path) as field:
        copter = field.copters[1]
        copter.parameters["GUID_TIMEOUT"] = 0.5
        field.set_out()
        copter.vel = copter.vel + np.array([-4, 0, -1])
        copter.boosts.clear()
        field.fly(0.4)
    assert np.any(copter.boosts) == (setpoints == "acceleration")
    east, _, up = np.max(copter.boosts, axis=0)
    assert (east > 0.5 and up > 0.5) == (setpoints == "acceleration")


def test_accelerations_need_a_vehicle_that_stops_obeying_them_soon(tmp_path):
    with Field(world(setpoints="acceleration"), tmp_path) as field:
        field.copters[1].hover()
        field.fly(2)
        assert "GUID_TIMEOUT is 3, but must be at most 0.5 s" in field.said(1)
        assert not field.copters[1].commands


def test_a_study_with_rtk_needs_it(tmp_path):
    with Field(world(positioning="rtk"), tmp_path) as field:
        field.set_out()
    assert "assumes RTK" in field.said(1) and not field.copters[1].commands


def test_a_slow_link_makes_it_hold_and_only_silence_makes_it_land(tmp_path):
    with Field(world(action="land"), tmp_path) as field:
        field.set_out().delay = 0.3
        field.fly(6)
        assert field.bridges[1].state == "following"
        field.delay = 1.2
        field.fly(7)
        assert field.said(1).startswith("holding: The link is worse than the budget")
        assert still(field.copters[1]) and field.copters[1].pos[2] > 4
        field.delay, field.air = 0, []
        field.fly(15)
        assert field.bridges[1].state == "following" and field.error(1) < 1
        field.deaf = {0}
        field.fly(3.5)
        assert field.said(1).startswith("landing: The leader has been silent")


def test_noise_on_either_wire_changes_nothing(field):
    rng, said = np.random.default_rng(0), []
    for _ in range(20):
        field.copters[1].write(rng.bytes(3).replace(b"\xfd", b"").replace(b"\xfe", b""))
        field.deliver(rng.bytes(rng.integers(300)), 1)
        field.fly(0.1)
        said.append(field.bridges[1].state)
    assert set(said) == {"following"} and field.error(1) < 1


def test_a_short_outage_is_flown_through_as_in_the_study(field):
    field.deaf, said = {0}, len(field.lines[1])
    field.fly(2.5)
    field.deaf = set()
    field.fly(3)
    assert field.lines[1][said:] == []


def test_repeated_and_altered_packets_and_another_key_are_silence(field):
    old = [packet for sender, packet in field.sent if sender == 0]
    field.start(0, key=bytes(32))
    field.start(2)  # it remembers no stamp
    field.deaf = {0}
    field.fly(3.5)
    for packet in old[-40:]:
        for uav in (1, 2):
            field.deliver(packet, uav)
        field.fly(0.1)
    assert field.bridges[1].state == "holding" and still(field.copters[1])
    assert "following" not in field.said(2)
    field.deaf = set()
    field.fly(1)
    assert field.bridges[1].state == "holding" and "not signed with this key" in field.said(1)
    packet = old[-1]
    assert Envelope.open(packet, KEY)
    for at in range(len(packet)):
        assert not Envelope.open(packet[:at], KEY)
        assert not Envelope.open(packet[:at] + bytes([packet[at] ^ 1]) + packet[at + 1 :], KEY)


@pytest.mark.parametrize(
    ("at", "changes", "words"),
    [
        (0, {"d_sep": 9}, "UAV 0 flies another study"),
        (2, {"uav": 1}, "holding: Another vehicle also sends as UAV 1"),
        (1, {"system": 9}, "It hears system 2: if that is this vehicle"),
    ],
)
def test_a_wrong_option_on_one_vehicle_is_named(field, at, changes, words):
    field.start(at, **changes)
    field.fly(4)
    assert words in field.said(1)


def test_a_follower_on_anothers_place_does_not_cross_over(tmp_path):
    with Field(world(), tmp_path) as field:
        _, left, right = field.copters
        left.pos, right.pos = right.pos, left.pos
        field.fly(2)
        left.hover()
        field.fly(2)
    assert field.said(1).startswith("holding: It is far from its slot") and still(left)


def test_a_follower_that_was_lifted_before_the_take_off_comes_back_to_its_hover(tmp_path):
    with Field(world(), tmp_path) as field:
        field.fly(2)
        (copter := field.copters[1]).hover(height=1.5)
        field.fly(1)
        copter.pos[2] = 6
        field.fly(12)
    assert copter.pos[2] == pytest.approx(1.5, abs=0.2)


def test_another_autopilot_than_the_studys_is_refused(tmp_path):
    with Field(world(), tmp_path) as field, pytest.raises(api.InputError, match="runs PX4"):
        field.copters[1].kind = "px4"
        field.fly(1)


def test_an_autopilot_that_falls_silent_is_stopped_and_then_left_alone(field):
    copter = field.copters[1]
    copter.mute = True
    field.fly(2.2)
    assert field.bridges[1].state == "disconnected" and not copter.commands[-1].any()
    copter.mute, before = False, len(copter.commands)
    field.fly(1)
    assert field.bridges[1].state == "yielded" and len(copter.commands) == before


def test_the_heading_follows_the_course_and_outlasts_a_restart_and_a_reboot(tmp_path):
    with Field(world(frame="heading"), tmp_path) as field:
        field.set_out().fly(8)
        assert field.error(1, NORTH_EAST) < 0.7
        leader = field.copters[0]
        leader.wanted = np.zeros(3)
        field.fly(3)
        field.start(0)
        field.fly(4)
        leader.booted, leader.streams = field.now, set()
        field.fly(5)
        assert field.bridges[1].state == "following" and field.error(1, NORTH_EAST) < 0.7


def test_a_leader_announces_its_route_only_on_its_mission(tmp_path):
    policy = random_policy("il_preview", world().study)
    with Field(world(), tmp_path, "il_preview", policy) as field:
        field.fly(3)
        field.copters[0].hover("mission", 1)
        field.copters[0].wanted = np.array([0, 0, 1.5])
        field.fly(1)
    routes = [Envelope.open(p, KEY).message.route.any() for uav, p in field.sent if uav == 0]
    assert not any(routes[:-10]) and routes[-1]
