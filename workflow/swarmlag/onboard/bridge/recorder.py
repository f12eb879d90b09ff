"""The log of a flight: a telemetry log (.tlog), with notes on the link between the vehicles."""

import struct
import time
from pathlib import Path

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from swarmlag.readers.flight_logs.swarm_link import ARRIVAL, TICK

_STAMP = struct.Struct(">Q")  # µs since 1970
TEXT_BYTES = 50  # of a STATUSTEXT


class Recorder:
    """Each step is flushed, so a process that is killed loses at most that one."""

    def __init__(self, path: Path, system: int) -> None:
        self._file, self.fault = path.open("xb", buffering=0), ""
        self._notes = mavlink.MAVLink(self, system, mavlink.MAV_COMP_ID_LOG)
        self._epoch = time.time() - time.monotonic()  # the date may be set while it runs
        self._waiting = bytearray()
        self.wall = time.monotonic()  # of the present step

    def write(self, packet: bytes) -> None:
        self._waiting += _STAMP.pack(round((self._epoch + self.wall) * 1e6)) + packet

    def arrival(self, uav: int, sent: float, delay: float, interval: float) -> None:
        self._notes.debug_vect_send(ARRIVAL, round(sent * 1e6), uav, delay, interval)

    def tick(self, now: float, airborne: bool) -> None:
        self._notes.debug_vect_send(TICK, round(now * 1e6), airborne, 0, 0)

    def say(self, text: str) -> None:
        data = text.encode("ascii", "replace")
        for start in range(0, len(data), TEXT_BYTES):
            self._notes.statustext_send(mavlink.MAV_SEVERITY_INFO, data[start:][:TEXT_BYTES])

    def flush(self) -> None:
        """A full disk ends the log, not the flight."""
        if not self.fault:
            try:
                self._file.write(self._waiting)
            except OSError as error:
                self.fault = f" The log has ended: {error.strerror}."
        self._waiting.clear()

    def close(self) -> None:
        self.flush()
        self._file.close()
