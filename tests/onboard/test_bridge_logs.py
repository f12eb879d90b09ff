"""What a study assumes of the bridge, and what it learns from its log."""

import numpy as np
import pytest

from swarmlag import api
from swarmlag.control.setup import heard_by
from swarmlag.readers.inspection import inspect_file
from swarmlag.settings.world import Link
from swarmlag.world.links.channel.traffic import Offer
from tests.onboard.stand_in import LAG, Field, world
from tests.studies import random_policy


@pytest.mark.parametrize("controller", ["follow", "il_preview"])
@pytest.mark.parametrize(("radio", "below"), [("wifi", 20 + 8), ("sik", 0)])
def test_a_simulated_channel_carries_what_is_really_sent(controller, radio, below, tmp_path):
    """`below` is the IPv4 and UDP headers, which a socket does not show."""
    scenario = world(frame="heading")
    policy = random_policy(controller, scenario.study) if controller == "il_preview" else None
    with Field(scenario, tmp_path, controller, policy, over_mavlink=radio == "sik") as field:
        field.set_out()
    sent = [max(len(p) for sender, p in field.sent if sender == uav) + below for uav in range(3)]
    assert sent == Offer(Link(radio=radio), 3, heard_by(controller, scenario.study)).sizes


def test_a_study_reads_the_link_between_the_vehicles_from_the_log(field):
    field.delay = 0.3
    field.fly(10)
    field.deaf = {0}
    field.fly(2)
    field.deaf = set()
    field.fly(3)
    link = {"model": "trace", "file": str(field.logs[1])}
    _, delay, index = api.load({"link": link}).log.T
    assert np.nanmedian(delay[index == 0]) == pytest.approx(0.3, abs=0.01)
    assert [np.isnan(delay[index == n]).sum() for n in (0, 1)] == [20, 0]
    assert [each["loss"] > 0 for each in inspect_file(field.logs[1])["as_link"]["heard"]] == [1, 0]


def test_a_study_fits_the_vehicle_to_the_log(tmp_path):
    with Field(world("px4"), tmp_path) as field:
        field.set_out()
        for turn in range(8):
            field.copters[0].wanted = np.array([2 * (-1) ** turn, 2 * (-1) ** (turn // 2), 0])
            field.fly(4)
    point = {"preset": "multirotor", "log": str(field.logs[1])}  # the stand-in is a plain lag too
    vehicle = api.load({"vehicle": point}).study.vehicle
    assert vehicle.lag == pytest.approx(LAG, rel=0.15)
