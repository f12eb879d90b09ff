"""A small autopilot on loopback, and a swarm of them on a clock that the test turns."""

import math
import socket
import struct
from contextlib import ExitStack, closing, suppress
from functools import cache

import numpy as np
import pymap3d
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from swarmlag import api
from swarmlag.onboard.bridge import wires
from swarmlag.onboard.bridge.autopilot import Autopilot
from swarmlag.onboard.bridge.loop import Bridge
from swarmlag.onboard.bridge.orders import Orders
from swarmlag.onboard.bridge.recorder import Recorder
from tests.studies import ROOT

KEY, DT, DATE, HOME = bytes(range(32)), 0.1, 1_800_000_000, (-33.9, 151.2)
MODES = {  # the one that obeys, a manual one, and the mission's
    "arducopter": {"obey": 4, "manual": 5, "mission": 3},
    "px4": {"obey": 6 << 16, "manual": 3 << 16, "mission": 4 << 24 | 4 << 16},
}
_PARAMETERS = {
    "arducopter": {"GUID_TIMEOUT": 3.0, "GUID_OPTIONS": 0.0},
    "px4": {"COM_OF_LOSS_T": 1.0, "COM_OBL_RC_ACT": 5},
}
LAG = 0.5  # s


def udp():
    bound = socket.socket(type=socket.SOCK_DGRAM)
    bound.bind(("127.0.0.1", 0))
    bound.setblocking(False)
    return bound


def drained(bound):
    with suppress(BlockingIOError):
        while True:
            yield bound.recvfrom(1 << 16)


@cache
def world(kind="arducopter", frame="world", action=None, positioning="gps", setpoints="velocity"):
    return api.load(
        {
            "mission": {"file": str(ROOT / "data/rehearsal/mission.waypoints"), "speed": 3},
            "vehicle": {"preset": kind, "positioning": positioning, "setpoints": setpoints},
            "formation": {"frame": frame},
            "failsafe": {"action": action},
            "link": {"model": "packet"},
        }
    )


class StandIn:
    """It streams nothing but heartbeats until it is asked to."""

    def __init__(self, kind, system, pos, booted=-100.0):
        self.kind, self.socket, self.mav = kind, udp(), mavlink.MAVLink(self, system, 1)
        self.address = f"udpout:127.0.0.1:{self.socket.getsockname()[1]}"
        self.pos, self.vel, self.wanted = np.array(pos, float), np.zeros(3), np.zeros(3)
        self.mode, self.armed, self.landed_state = MODES[kind]["manual"], False, 1
        self.parameters, self.fix_type, self.flags = dict(_PARAMETERS[kind]), 3, 0b111111
        self.booted, self.mute, self.streams, self.peer = booted, False, set(), None
        self.received, self.commands, self.carried, self._out = [], [], [], b""
        self.boosts = []

    def write(self, packet):
        self._out += packet

    def hover(self, mode="obey", height=1.5):
        self.armed, self.landed_state, self.pos[2] = True, 2, height
        self.mode = MODES[self.kind][mode]

    def hear(self):
        for data, self.peer in drained(self.socket):  # noqa: B020
            for message in mavlink.MAVLink(None).parse_buffer(data):
                self.received.append(message)
                self._answer(message)

    def _answer(self, message):
        match message.get_type():
            case "COMMAND_LONG":
                self.streams.add(int(message.param1))
            case "PARAM_REQUEST_READ" if message.param_id in self.parameters:
                value, kind = self.parameters[message.param_id], mavlink.MAV_PARAM_TYPE_REAL32
                if isinstance(value, int):  # PX4 sends its bytes
                    (value,), kind = struct.unpack("<f", struct.pack("<i", value)), 6
                self.mav.param_value_send(message.param_id.encode(), value, kind, 1, 0)
            case "V2_EXTENSION":
                self.carried.append(bytes(message.get_msgbuf()))
            case "SET_POSITION_TARGET_LOCAL_NED":
                self.boosts.append([message.afy, message.afx, -message.afz])
                mask = 3079 if any(self.boosts[-1]) else 3527
                assert (message.coordinate_frame, message.type_mask) == (1, mask)
                self.commands.append(np.array([message.vy, message.vx, -message.vz]))
                if self.mode == MODES[self.kind]["obey"]:
                    self.wanted = self.commands[-1]

    def advance(self, now):
        self.vel += (self.wanted - self.vel) * DT / LAG
        self.pos += self.vel * DT
        if self.landed_state == 2 and self.pos[2] <= 0 and self.vel[2] < -0.2:
            self.landed_state, self.vel, self.wanted = 1, np.zeros(3), np.zeros(3)
        mav, boot, px4 = self.mav, round((now - self.booted) * 1e3), self.kind == "px4"
        mav.heartbeat_send(2, 12 if px4 else 3, 1 + 128 * self.armed, self.mode, 3 + self.armed)
        lat, lon = (round(a * 1e7) for a in pymap3d.enu2geodetic(*self.pos[:2], 0, *HOME, 0)[:2])
        east, north, up = (round(v * 100) for v in self.vel)
        height, home = round(self.pos[2] * 1e3), (round(a * 1e7) for a in HOME)
        for message in (
            mav.system_time_encode(round((DATE + now) * 1e6), boot),
            mav.gps_raw_int_encode(0, self.fix_type, lat, lon, 0, 100, 100, 0, 0, 12),
            mav.estimator_status_encode(0, self.flags, *[0] * 8),
            mav.ekf_status_report_encode(self.flags, *[0] * 5),
            mav.extended_sys_state_encode(0, self.landed_state),
            mav.home_position_encode(*home, 0, 0, 0, 0, [1, 0, 0, 0], 0, 0, 0),
            mav.global_position_int_encode(boot, lat, lon, 0, height, north, east, -up, 0),
        ):
            if message.get_msgId() in self.streams:
                mav.send(message)
        if self.peer and not self.mute:
            self.socket.sendto(self._out, self.peer)
        self._out = b""


class Field(ExitStack):
    """A leader and two followers at 8 m. Their bridges are stepped here, without any waiting."""

    def __init__(self, scenario, folder, controller="follow", policy=None, over_mavlink=False):
        super().__init__()
        self._scenario, self._folder, self._flown = scenario, folder, (controller, policy)
        self.now, self.delay, self.deaf, self.air, self.sent = 0.0, 0.0, set(), [], []
        self._over_mavlink, self.antenna = over_mavlink, self.enter_context(udp())
        kind, places = scenario.study.vehicle.preset, scenario.track.slots(scenario.offsets(3, 8))
        self.copters = [StandIn(kind, u + 1, places[0, u], -100.0 * (u + 1)) for u in range(3)]
        self.bridges, self.radios, self.logs, self.lines = {}, {}, {}, {0: [], 1: [], 2: []}
        for uav, copter in enumerate(self.copters):
            self.enter_context(copter.socket)
            self.start(uav)

    def start(self, at, key=KEY, system=None, **changes):
        orders = {"uav": at, "n_uavs": 3, "d_sep": 8, "age_limit": 0.5} | changes
        orders, radio = Orders(self._scenario, *self._flown, **orders), None
        if not self._over_mavlink:
            with udp() as free:
                self.radios[at] = free.getsockname()
            addresses = (f"127.0.0.1:{a[1]}" for a in (self.radios[at], self.antenna.getsockname()))
            radio = wires.Udp("--listen", next(addresses), list(addresses))
            self.callback(radio.close)
        self.logs[at] = self._folder / f"{at}-{len(list(self._folder.iterdir()))}.tlog"
        recorder = self.enter_context(closing(Recorder(self.logs[at], at + 1)))
        wire = self.enter_context(closing(wires.connect(self.copters[at].address)))
        autopilot = Autopilot(wire, system or at + 1, orders.fix_rate, recorder)
        self.bridges[at] = Bridge(orders, key, autopilot, radio, recorder, self.lines[at].append)

    def fly(self, seconds):
        for _ in range(round(seconds / DT)):
            self.now += DT
            for copter in self.copters:
                copter.advance(self.now)
            for uav, bridge in self.bridges.items():
                bridge.step(self.now)
                self.copters[uav].hear()
                self._broadcast(uav)

    def _broadcast(self, sender):
        """The sender hears its own packets too, as on a real broadcast."""
        packets = [packet for packet, _ in drained(self.antenna)] + self.copters[sender].carried
        self.copters[sender].carried = []
        self.sent += [(sender, packet) for packet in packets]
        self.air += [(self.now + self.delay, p) for p in packets if sender not in self.deaf]
        for _, packet in (each for each in self.air if each[0] <= self.now + DT / 2):
            for uav in set(self.bridges) - self.deaf:
                self.deliver(packet, uav)
        self.air = [each for each in self.air if each[0] > self.now + DT / 2]

    def deliver(self, packet, uav):
        if self._over_mavlink:
            self.copters[uav].write(packet)
        else:
            self.antenna.sendto(packet, self.radios[uav])

    def set_out(self):
        """Everyone in the air, and the leader on its way north-east at 2.5 m/s."""
        self.fly(3)
        for copter in self.copters[1:]:
            copter.hover()
        self.fly(0.5)
        self.copters[0].hover("mission", 0.1)
        self.copters[0].wanted = np.array([0, 0, 1.5])
        self.fly(3)
        self.copters[0].wanted = np.array([1.5, 2, 0])
        self.fly(4)
        return self

    def said(self, uav):
        return f"{self.bridges[uav].state}: {self.bridges[uav].reason}"

    def error(self, uav, heading=0.0):
        (x, y, z), cos, sin = (
            self._scenario.offsets(3, 8)[uav],
            math.cos(heading),
            math.sin(heading),
        )
        slot = self.copters[0].pos + np.array([x * cos - y * sin, x * sin + y * cos, z])
        return math.dist(slot, self.copters[uav].pos)
