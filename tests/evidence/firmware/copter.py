"""One ArduCopter in the firmware's own simulator, which advances only when it is told to."""

import ctypes
import fcntl
import json
import os
import socket
import struct
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mavlink

VARIABLE = "SWARMLAG_ARDUCOPTER"  # names the simulator's binary
HOME = (52.1, 5.0, 2.0)  # latitude, longitude, metres above sea level
AUTO, GUIDED = 3, 4
FRAMES_A_SECOND = 1200  # SIM_RATE_HZ
TICK = 0.1  # s of flight for each `advance`; a longer one would overflow a socket's buffer

# What the simulator's own launcher gives its quad, where that bears on flight, and no logs.
PARAMETERS = {
    "FRAME_CLASS": 1,
    "FRAME_TYPE": 0,
    "ATC_RAT_YAW_P": 0.3,
    "ATC_RAT_YAW_I": 0.02,
    "MOT_THST_EXPO": 0.65,
    "MOT_THST_HOVER": 0.39,
    "MOT_BAT_VOLT_MIN": 9.6,
    "MOT_BAT_VOLT_MAX": 12.8,
    "BATT_MONITOR": 4,
    "SIM_BARO_RND": 0,
    "BARO_GND_TEMP": 15,  # without it, true heights are 4.7% low
    "LOG_BACKEND_TYPE": 0,
    **{f"INS_ACC{n}OFFS_{axis}": 0.001 for n in ("", 2) for axis in "XYZ"},
    **{f"INS_ACC{n}SCAL_{axis}": 1.001 for n in ("", 2) for axis in "XYZ"},
    **{
        f"COMPASS_OFS{n}_{axis}": offset
        for n in ("", 2, 3)
        for axis, offset in zip("XYZ", (5, 13, -18), strict=True)
    },
}

# With `--slave 1` the simulator waits for one such packet before each frame of its physics, and
# answers with the true state. It was made for a second autopilot; here it is the clock.
_FRAME = struct.pack("<HHI16H", 18458, FRAMES_A_SECOND, 0, *[0] * 16)
_CLOCK = ("127.0.0.1", 9012)
_AT_ONCE = 60  # packets in one call to the kernel, which cuts them apart
_BUSY = 0.002  # s that a tick takes at least; to wake for each answer would double its cost
_NEW_USER, _NEW_NETWORK, _SET_FLAGS, _UP, _SEGMENT = (
    0x10000000,
    0x40000000,
    0x8914,
    1,
    103,
)  # Linux's
_NO_POSITION = 0b110000000111  # POSITION_TARGET_TYPEMASK: the parts to ignore
_HEIGHT_GAIN = 0.7  # 1/s
_PATIENCE = 120  # s, of the wall clock for an answer and of flight for a condition


def _unshare(flags):
    if ctypes.CDLL(None, use_errno=True).unshare(flags):
        raise OSError(ctypes.get_errno(), "the firmware is flown only in a namespace of its own")


def isolate():
    """Move this process to a new network that has nothing but loopback."""
    _unshare(_NEW_NETWORK)
    with socket.socket() as probe:
        fcntl.ioctl(probe, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    assert [name for _, name in socket.if_nameindex()] == ["lo"]


def _own_namespaces():
    user, group = os.getuid(), os.getgid()
    _unshare(_NEW_USER)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"0 {user} 1")
    Path("/proc/self/gid_map").write_text(f"0 {group} 1")
    isolate()


def hangar():
    """Processes in which a `Copter` may be started, without privileges or a way out."""
    workers = 3 * len(os.sched_getaffinity(0))  # in lockstep, each mostly waits
    return ProcessPoolExecutor(workers, get_context("fork"), initializer=_own_namespaces)


def swapped(vector):
    """North, east, down from east, north, up, and back."""
    return np.array([vector[1], vector[0], -vector[2]], float)


class Copter:
    """Positions are east, north and up from where it stood. Each has a network to itself."""

    def __init__(self, home=HOME, date=None, **parameters):
        """`date` is the GPS time at which it is switched on, in whole seconds since 1970."""
        isolate()
        self._folder = tempfile.TemporaryDirectory()
        lines = (f"{name} {value}\n" for name, value in (PARAMETERS | parameters).items())
        Path(self._folder.name, "quad.parm").write_text("".join(lines))
        options = "--model + --speedup 1000 --slave 1 --defaults quad.parm --wipe"
        options += f" --start-time {date}" if date else ""
        place = ",".join(map(str, (*home, 90)))
        with socket.create_server(("127.0.0.1", 5760)) as server:
            link = "--serial0 tcpclient:127.0.0.1:5760"
            self._process = subprocess.Popen(
                [os.environ[VARIABLE], *options.split(), *link.split(), "--home", place],
                cwd=self._folder.name,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            server.settimeout(_PATIENCE)
            self._link = server.accept()[0]
        self._link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._clock = socket.socket(type=socket.SOCK_DGRAM)
        self._clock.setsockopt(socket.SOL_UDP, _SEGMENT, len(_FRAME))
        self.mav = mavlink.MAVLink(self, srcSystem=255)
        self.mav.robust_parsing = True
        self.heard, self.said = {}, []
        self._start_clock()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._process.kill()
        self._process.wait()
        self._link.close()
        self._clock.close()
        self._folder.cleanup()

    def write(self, packet):
        self._link.sendall(packet)

    def _start_clock(self):
        """Packets are lost until the simulator listens, so knock until one is answered."""
        self._clock.settimeout(1)
        for _ in range(_PATIENCE):
            self._clock.sendto(_FRAME, _CLOCK)
            try:
                self._clock.recv(1024)
                break
            except TimeoutError:
                assert self._process.poll() is None, "the simulator ended at its start"
        self._clock.settimeout(_PATIENCE)

    def advance(self, seconds=TICK):
        """Fly for one `TICK`, then update the true state and what the autopilot has said."""
        frames = round(seconds * FRAMES_A_SECOND)
        for _ in range(frames // _AT_ONCE):
            self._clock.sendto(_FRAME * _AT_ONCE, _CLOCK)
        time.sleep(_BUSY)
        for _ in range(frames):
            answer = self._clock.recv(1024)
        truth = json.loads(answer)
        self.time = truth["timestamp"]
        self.pos, self.vel = swapped(truth["position"]), swapped(truth["velocity"])
        try:
            received = self._link.recv(1 << 16, socket.MSG_DONTWAIT)
        except BlockingIOError:
            return
        for message in self.mav.parse_buffer(received) or ():
            self.heard[message.get_type()] = message
            if message.get_type() == "STATUSTEXT":
                self.said.append(message.text)

    def estimate(self):
        """Position and velocity as the autopilot believes them, carried on to the present."""
        last = self.heard["LOCAL_POSITION_NED"]
        vel = swapped((last.vx, last.vy, last.vz))
        return swapped((last.x, last.y, last.z)) + vel * (self.time - last.time_boot_ms / 1e3), vel

    def wait(self, condition):
        for _ in range(round(_PATIENCE / TICK)):
            self.advance()
            if condition():
                return
        raise TimeoutError(f"the firmware said: {self.said[-5:]}")

    def ask(self, command, *params):
        self.mav.command_long_send(1, 1, command, 0, *params, *[0] * (7 - len(params)))

    def insist(self, command, *params):
        """Repeat a command until the autopilot accepts it."""

        def accepted():
            answer = self.heard.pop("COMMAND_ACK", None)
            if answer and (answer.command, answer.result) == (command, mavlink.MAV_RESULT_ACCEPTED):
                return True
            self.ask(command, *params)
            return False

        self.heard.pop("COMMAND_ACK", None)
        self.wait(accepted)

    def set_mode(self, mode):
        self.insist(mavlink.MAV_CMD_DO_SET_MODE, mavlink.MAV_MODE_FLAG_CUSTOM_MODE_ENABLED, mode)

    def stream(self, message, rate):
        self.insist(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, message, 1e6 / rate)

    def boot(self):
        """Wait until it navigates by GPS."""
        self.wait(lambda: "HEARTBEAT" in self.heard)
        self.mav.heartbeat_send(mavlink.MAV_TYPE_GCS, mavlink.MAV_AUTOPILOT_INVALID, 0, 0, 0)
        self.wait(lambda: any("is using GPS" in text for text in self.said))
        self.stream(mavlink.MAVLINK_MSG_ID_LOCAL_POSITION_NED, 20)
        self.stream(mavlink.MAVLINK_MSG_ID_EXTENDED_SYS_STATE, 5)
        self.set_mode(GUIDED)

    def arm(self):
        self.insist(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 1)

    def idle(self, seconds):
        start = self.time
        self.wait(lambda: self.time > start + seconds)

    def take_off(self, height, settling):
        """Velocity commands alone never lift it off the ground."""
        self.arm()
        ground = self.pos[2]
        self.insist(mavlink.MAV_CMD_NAV_TAKEOFF, 0, 0, 0, 0, 0, 0, height)
        self.wait(lambda: self.pos[2] > ground + height / 2)
        for _ in range(round(settling / TICK)):  # a low take-off overshoots
            self.command((0, 0, _HEIGHT_GAIN * (ground + height - self.pos[2])))
            self.advance()

    def command(self, vel, acceleration=(0, 0, 0)):
        frame, setpoints = mavlink.MAV_FRAME_LOCAL_NED, (*swapped(vel), *swapped(acceleration))
        self.mav.set_position_target_local_ned_send(
            0, 1, 1, frame, _NO_POSITION, 0, 0, 0, *setpoints, 0, 0
        )

    @property
    def landed(self):
        state = self.heard["EXTENDED_SYS_STATE"].landed_state
        return state == mavlink.MAV_LANDED_STATE_ON_GROUND

    def upload(self, items):
        """A mission: for each item its command, frame and seven parameters. The first is home."""
        self.mav.mission_count_send(1, 1, len(items))

        def stored():
            if request := self.heard.pop("MISSION_REQUEST", None):
                command, frame, (*params, lat, lon, alt) = items[request.seq]
                place = round(lat * 1e7), round(lon * 1e7), alt
                self.mav.mission_item_int_send(
                    1, 1, request.seq, frame, command, 0, 1, *params, *place
                )
            return "MISSION_ACK" in self.heard

        self.wait(stored)
        assert self.heard.pop("MISSION_ACK").type == mavlink.MAV_MISSION_ACCEPTED
