"""The autopilots' flight modes, as a heartbeat's `custom_mode` has them. Arrays are taken too."""

from typing import Any

_AUTO, _GUIDED = 3, 4  # ArduCopter's
_OFFBOARD = 6  # PX4's main mode, in the third byte
_MISSION = 0x0404  # its main mode AUTO, and in the fourth byte the sub-mode MISSION


def is_guided(mode: Any) -> Any:
    return mode == _GUIDED


def is_auto(mode: Any) -> Any:
    return mode == _AUTO


def is_offboard(mode: Any) -> Any:
    return mode >> 16 & 0xFF == _OFFBOARD


def is_px4_mission(mode: Any) -> Any:
    return mode >> 16 == _MISSION
