import numpy as np
import pytest

from swarmlag.api import Message, leader_message
from swarmlag.world.announcement import announce
from tests.studies import scenario


def test_a_message_with_its_route_fits_128_bytes_and_loses_nothing():
    message = leader_message(scenario(), 333)
    packet = message.pack()
    back = Message.unpack(packet)
    assert len(packet) <= 128
    assert message.route.any() and (back.route == message.route).all()
    assert back.time == message.time and back.pos == pytest.approx(message.pos)


@pytest.mark.parametrize(("shape", "metres"), [("square", 0.005), ("circle", 0.4)])
def test_the_knots_trace_the_route_and_stop_at_the_preview(shape, metres):
    track = scenario(mission={"shape": shape}).track
    routes = announce(track, 0.1, 60)
    assert routes[..., 0].max() <= 60.01
    for step in range(0, 500, 37):
        knots = np.vstack([np.zeros(5), routes[step][routes[step, :, 0] > 0]])
        times = np.arange(585) / 10
        told = np.column_stack([np.interp(times, knots[:, 0], axis) for axis in knots.T[1:4]])
        misses = np.abs(track.pos[step] + told - track.pos[step : step + 585]).max(axis=1)
        assert (misses < metres * (1 + times / 10)).all()  # the near future is told best
