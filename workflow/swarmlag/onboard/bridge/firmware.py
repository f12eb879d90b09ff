"""What differs between the autopilots that can be flown. `FIRMWARES` lists them."""

import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from swarmlag.readers.flight_logs.log import ARDUPILOT, OWN_PRESET, PX4
from swarmlag.readers.flight_logs.modes import is_auto, is_guided, is_offboard, is_px4_mission

LONGEST_TIMEOUT = 3.0  # s for which a vehicle may fly on after this process has died
_STOPPING = (0, 3, 4, 5)  # COM_OBL_RC_ACT: Position, Return, Land, Hold. Others drift or fall.
_UNSTABILISED = 0b110000  # GUID_OPTIONS: bits that switch position or velocity control off
_BOOSTED_TIMEOUT = 0.5  # s; until then it would go on accelerating

Required = Mapping[str, tuple[Callable[[float], bool], str]]  # each parameter's test, in words too


@dataclass(frozen=True)
class Firmware:
    name: str  # as the readers of flight logs have it
    preset: str
    mode: str  # in which it obeys velocity commands
    obeys: Callable[[int], bool]  # from a heartbeat's custom_mode
    on_mission: Callable[[int], bool]
    primed: bool  # it enters that mode only while commands already arrive
    estimator: int  # the message that holds its estimator's flags
    glitch: int  # those of the flags that say that its position is wrong
    required: Required
    to_boost: Required = field(default_factory=dict)  # in its place, for acceleration setpoints


def _brief(seconds: float) -> bool:
    return seconds <= LONGEST_TIMEOUT


_TIMEOUT = _brief, f"at most {LONGEST_TIMEOUT:g} s, so that the vehicle stops if this process dies"
FIRMWARES = {
    mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA: Firmware(
        ARDUPILOT,
        OWN_PRESET[ARDUPILOT],
        "GUIDED",
        is_guided,
        is_auto,
        primed=False,
        estimator=mavlink.MAVLINK_MSG_ID_EKF_STATUS_REPORT,
        glitch=mavlink.EKF_UNINITIALIZED | 1 << 15,  # the latter is EKF_GPS_GLITCHING
        required={
            "GUID_TIMEOUT": _TIMEOUT,
            "GUID_OPTIONS": (
                lambda bits: not int(bits) & _UNSTABILISED,
                "without bits 4 and 5, so that a vehicle that is told to stop stays in place",
            ),
        },
        to_boost={
            "GUID_TIMEOUT": (
                lambda seconds: seconds <= _BOOSTED_TIMEOUT,
                f"at most {_BOOSTED_TIMEOUT:g} s with vehicle.setpoints: acceleration, so that the "
                "vehicle does not speed away if this process dies",
            )
        },
    ),
    mavlink.MAV_AUTOPILOT_PX4: Firmware(
        PX4,
        OWN_PRESET[PX4],
        "Offboard",
        is_offboard,
        is_px4_mission,
        primed=True,
        estimator=mavlink.MAVLINK_MSG_ID_ESTIMATOR_STATUS,
        glitch=mavlink.ESTIMATOR_GPS_GLITCH,
        required={
            "COM_OF_LOSS_T": _TIMEOUT,
            "COM_OBL_RC_ACT": (
                lambda action: action in _STOPPING,
                "Position, Hold, Land or Return, so that the vehicle stops if this process dies",
            ),
        },
    ),
}


def parameter_value(message: mavlink.MAVLink_param_value_message, firmware: Firmware) -> float:
    """PX4 sends the bytes of a whole number as if they were a float's; ArduPilot converts it."""
    if firmware.name == PX4 and message.param_type != mavlink.MAV_PARAM_TYPE_REAL32:
        return struct.unpack("<i", struct.pack("<f", message.param_value))[0]
    return message.param_value
