"""What a controller tells the safety filter, and what comes of it."""

import numpy as np
import pytest

from swarmlag.control.setup import setup_of
from swarmlag.sim.loop import Flight, fly
from swarmlag.world.announcement import announce
from swarmlag.world.batch import Batch
from tests.studies import random_policy, through

REVERSAL = [(0, 0, 30), (90, 0, 30), (0, 70, 30), (90, 90, 30)]


def world_of(speed, **vehicle):
    return through(
        REVERSAL,
        mission={"speed": speed},
        formation={"frame": "world"},
        vehicle={"preset": "arducopter", "position_noise": 0} | vehicle,
        link={"model": "constant"},
    )


def test_a_follower_that_cannot_keep_up_is_out_of_the_leaders_way_in_time(monkeypatch):
    def closest():
        batch = Batch.of(5, [(d_sep, 2) for d_sep in np.arange(5, 12, 0.25)], range(1))
        setup = setup_of("follow", world_of(8).study)
        return fly(world_of(8, a_max=1.9, lag=0.65), batch, setup)["d_min"].min()

    warned = closest()
    monkeypatch.setattr("swarmlag.control.follow.doubt_drift", lambda *_: None)
    assert closest() < 1 < warned


@pytest.mark.parametrize("withdrawn", [False, True])
def test_with_old_messages_followers_change_height_only_once_the_route_is_withdrawn(withdrawn):
    world = world_of(4, gust=0).changed({"mission.acceleration": 1.0})  # which they can match
    policy = random_policy("il_preview", world.study)
    policy.tensors["w3"][:] = policy.tensors["b3"][:] = 0  # it never leaves the slot
    routes = announce(world.track.delayed(20), 0.1, 60, closely=True)
    routes[400:] *= not withdrawn
    world.once(("route", 60), lambda: (routes, 20))
    setup = setup_of("il_preview", world.study, policy)
    flight = Flight(world, Batch.of(5, [(8, 2)], range(1)), setup)
    heights = np.array([np.abs(flight.fleet.pos[2] - 30).max() for _ in flight.steps()])
    assert heights[:400].max() < 0.1  # the first corner included
    assert (heights[450] > 2) == withdrawn
