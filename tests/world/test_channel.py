import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarmlag.api import InputError
from swarmlag.settings.world import Link
from swarmlag.world.batch import Batch
from swarmlag.world.inbox import Listening
from swarmlag.world.links.channel.radios import RADIOS
from swarmlag.world.links.channel.survey import survey
from swarmlag.world.links.channel.traffic import SECOND, Offer, Traffic
from tests.studies import ROOT, flown, scenario
from tests.world.radios import ages, arrivals, quick, radio_of

# From ns-3 3.37, in the set-up of tests/evidence/broadcast.cc.
NS3 = pd.read_csv(ROOT / "tests/world/ns3_broadcast.csv").to_dict("records")
CHANNEL = {"model": "channel"}


def surveyed(n_uavs, **link):
    return survey(Link(**link), n_uavs, Listening(), 0)


@pytest.mark.parametrize("row", NS3, ids=lambda row: "-".join(map(str, list(row.values())[:4])))
def test_wifi_agrees_with_ns3(row):
    link = {"bitrate": row["mbit"] * 1e6, "rate": row["rate_hz"], "payload": row["payload_bytes"]}
    ours = surveyed(row["n_uavs"], **link)
    assert ours["loss"] == pytest.approx(row["loss"], abs=0.02)
    assert ours["age_mean"] == pytest.approx(row["age_mean_ms"] / 1000, rel=0.1)
    assert ours["delay_p99"] == pytest.approx(row["p99_ms"] / 1000, rel=0.2)


@pytest.mark.parametrize(("payload", "median"), [(12, 0.064), (128, 0.105), (1024, 0.280)])
def test_sik_agrees_with_a_bench(payload, median):
    """Medians of Scott Rapson's embedded-wireless-latency-eval, for one pair of radios."""
    ours = surveyed(2, radio="sik", rate=1, payload=payload)
    assert ours["delay_median"] == pytest.approx(median, rel=0.2)


@pytest.mark.parametrize(
    ("factor", "bitrate"), list(enumerate([5470, 3125, 1760, 980, 537, 293], 7))
)
def test_loras_airtime_is_its_makers_formula(factor, bitrate):
    """As the SX1276 data sheet writes it, for 125 kHz and a coding rate of 4/5."""
    for size in range(1, 256):
        blocks = math.ceil((8 * size - 4 * factor + 28 + 16) / (4 * (factor - 2 * (factor >= 11))))
        symbols = 8 + 4.25 + 8 + max(blocks * 5, 0)
        offer = Offer(Link(radio="lora", bitrate=bitrate, payload=size, rate=1), 2, Listening())
        assert offer.load / 2 == pytest.approx(symbols * 2**factor / 125e3, rel=1e-12)


@st.composite
def channels(draw):
    """A link's settings and a swarm's size, from an idle channel to one that is thrice full."""
    radio = draw(st.sampled_from(list(RADIOS)))
    link = {"radio": radio, "bitrate": draw(st.sampled_from(RADIOS[radio].bitrates))}
    link["payload"] = draw(st.none() | st.integers(1, min(RADIOS[radio].largest, 600)))
    link["relay"] = draw(st.booleans())
    n_uavs = draw(st.integers(2, 12))
    load_at_one_hertz = Offer(Link(**link, rate=1), n_uavs, Listening(preview=9)).load
    return link | {"rate": min(draw(st.floats(0.05, 3)) / load_at_one_hertz, 1000)}, n_uavs


def carried(link, n_uavs, strides, runs=range(1)):
    """The offer, and the last run's arrivals as (sender, made, arrived) over 200 periods."""
    offer, seconds = Offer(Link(**link), n_uavs, Listening(preview=9)), 200 / link["rate"]
    traffic, parts = Traffic(offer, Batch.of(n_uavs, [(5, 0)], runs), 0, seconds / strides), []
    for until in np.linspace(0, seconds, strides + 1)[1:]:
        now = traffic.advance(until)
        parts.append(np.array(traffic.arrivals(-1)))
        assert (parts[-1][-1] <= now).all()
    return offer, np.hstack(parts)


@settings(quick, max_examples=150)
@given(channels())
def test_no_message_beats_its_airtime_or_the_bit_rate_or_waits_without_bound(channel):
    (link, _), (offer, (sender, made, arrived)) = channel, carried(*channel, 1)
    delay, hops = (arrived - made) / SECOND, 1 + link["relay"]
    assert len(sender) > 20
    assert (delay >= hops * np.array([frame.airtime for frame in offer.frames])[sender]).all()
    assert delay.max() <= offer.slowest
    # Whatever arrives between two moments crossed the air after the earliest of it was made.
    seconds = 8 * np.array(offer.sizes)[sender] / link["bitrate"]
    for start in range(0, len(sender), 25):
        span = (arrived[start:] - np.minimum.accumulate(made[start:])) / SECOND
        assert (hops * np.cumsum(seconds[start:]) <= span).all()
    # And the last hop alone fits between the arrivals, but for what a serial port holds back.
    held_back = max(frame.tail for frame in offer.frames)
    assert seconds[1:].sum() <= (arrived[-1] - arrived[0]) / SECOND + held_back
    assert all((np.diff(made[sender == uav]) > 0).all() for uav in set(sender))


@settings(quick, max_examples=50)
@given(channels(), st.integers(2, 300))
def test_traffic_depends_on_neither_the_batch_nor_the_step(channel, strides):
    alone, together = carried(*channel, 1, range(2, 3))[1], carried(*channel, strides, range(3))[1]
    assert alone.tolist() == together.tolist()


@pytest.mark.parametrize("radio", ["wifi", "sik"])
def test_a_flight_on_a_channel_is_the_same_alone_and_in_a_batch(radio):
    link = CHANNEL | {"radio": radio, "rate": 25, "loss": 0.2, "burst": 3, "range": 14}
    world = scenario(link=link, mission={"side": 5})
    alone = flown(world, "follow", 5, [(5, 0.3)], range(2, 3))
    together = flown(world, "follow", 5, [(3, 2), (5, 0.3)], range(3))
    np.testing.assert_equal(
        *({name: rows[name][-1] for name in rows} for rows in (alone, together))
    )


@pytest.mark.parametrize(
    "link", [{"rate": 150, "payload": 250}, {"radio": "sik"}, {"radio": "sik", "rate": 40}], ids=str
)
def test_a_flight_meets_the_channels_own_age_plus_the_delay(link):
    flight = ages(radio_of(CHANNEL | link, 0.25, n_uavs=5)[0], 400)[100:].mean()
    assert flight - 0.25 == pytest.approx(surveyed(5, **link)["age_mean"], rel=0.06)


def test_silence_counts_from_the_moment_of_arrival():
    radio, _ = radio_of(CHANNEL | {"rate": 2, "payload": 124}, 0.2)
    taken = ages(radio, 20)[-1, 0] - radio.inbox.silence
    assert np.median(taken) == pytest.approx(0.2 + 0.001522, abs=1e-5)


def test_every_uav_loads_the_channel_whoever_listens():
    link = CHANNEL | {"radio": "sik", "payload": 124}
    everyone, leader_only = (
        ages(radio_of(link, 0, listening=Listening(peers=peers), n_uavs=16)[0], 100)
        for peers in (True, False)
    )
    assert (everyone[:, :1] == leader_only).all() and leader_only[-1].min() > 4


def test_five_uavs_fill_a_sik_radio_with_124_bytes_but_not_with_ours():
    large, small = (surveyed(5, radio="sik", payload=payload) for payload in (124, None))
    assert large["full"] and large["age_mean"] > 1
    assert not small["full"] and small["age_mean"] < 0.15 and small["follower_bytes"] == 75


def test_on_a_crazyradio_a_followers_message_is_bare_and_takes_one_packet():
    offer = Offer(Link(radio="crazyradio"), 2, Listening())
    assert offer.sizes[1] == 32 and offer.frames[1].airtime == offer.frames[1].idle


def test_extra_loss_strikes_each_receiver_by_itself_and_counts_messages():
    slow = arrivals(radio_of(CHANNEL | {"rate": 5, "loss": 0.3}, 0)[0], 1000) >= 0
    assert slow.mean() == pytest.approx(0.5 * 0.7, rel=0.02)
    assert (slow[:, 0] != slow[:, 10]).mean() == pytest.approx(0.5 * 2 * 0.3 * 0.7, rel=0.2)
    bursty, _ = radio_of(CHANNEL | {"rate": 50, "loss": 0.1, "burst": 15}, 0, runs=40)
    usual, in_bursts = 0.001 + 0.5 / 50, 0.1 * 15 / 50
    assert ages(bursty, 1000).mean() == pytest.approx(usual + in_bursts, rel=0.05)


@pytest.mark.parametrize(
    ("link", "error"),
    [
        ({"bitrate": 54e6}, "wifi has 1000000, 6000000 bit/s"),
        ({"radio": "espnow", "payload": 251}, "espnow carries at most 250"),
        ({"radio": "zigbee"}, "link.radio is 'zigbee'"),
        ({"jitter": 0.1}, "link.jitter would be ignored by link.model channel"),
        ({"model": "packet", "radio": "sik"}, "set link.model to channel"),
    ],
)
def test_a_channel_names_a_wrong_setting(link, error):
    with pytest.raises(InputError, match=error):
        scenario(link=CHANNEL | link)
