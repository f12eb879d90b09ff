"""What each autopilot does with a mission under its default parameters, which are named here."""

import math
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Autopilot:
    label: str
    speed: float  # m/s over the ground, where the mission sets none
    climb: float  # m/s
    descent: float  # m/s
    acceleration: float  # m/s², level
    corner_acceleration: float  # m/s², level
    vertical_acceleration: float  # m/s²
    jerk: float  # m/s³
    radius: float  # m from a waypoint at which it counts as reached
    brakes_early: bool = False  # it allows for the time that its acceleration takes to reverse

    spool_up: float = 0.0  # s on the ground before it lifts off
    arming: float = 0.0  # s of that which pass during a wait, or before the start if it is armed
    takeoff_acceleration: float  # m/s²
    takeoff_braking: float  # m/s²
    takeoff_speed: float = math.inf  # m/s below `slow_height`
    landing_speed: float  # m/s below `slow_height`
    slow_height: float  # m
    flies_to_takeoff: bool = False  # after the climb, it goes to the take-off item's place

    return_height: float = 0.0  # m that it climbs to before it returns to launch...
    return_slope: float = 0.0  # ...but no more than this for each metre from home
    return_wait: float = 0.0  # s above home before it lands


AUTOPILOTS = {
    # Version 4.5.7. Its take-off has no such parameters: those four figures are from flights.
    "arducopter": Autopilot(
        label="ArduCopter",
        speed=10.0,  # WPNAV_SPEED
        climb=2.5,  # WPNAV_SPEED_UP
        descent=1.5,  # WPNAV_SPEED_DN
        acceleration=2.5,  # WPNAV_ACCEL
        corner_acceleration=5.0,  # WPNAV_ACCEL_C
        vertical_acceleration=1.0,  # WPNAV_ACCEL_Z
        jerk=1.0,  # WPNAV_JERK
        radius=2.0,  # WPNAV_RADIUS
        spool_up=2.2,
        arming=1.3,
        takeoff_acceleration=1.15,
        takeoff_braking=0.65,
        landing_speed=0.5,  # LAND_SPEED
        slow_height=10.5,  # LAND_ALT_LOW is 10 m, and it has slowed half a metre higher
        return_height=15.0,  # RTL_ALT
        return_slope=3.0,  # RTL_CONE_SLOPE
        return_wait=5.0,  # RTL_LOIT_TIME
    ),
    "px4": Autopilot(
        label="PX4",
        speed=5.0,  # MPC_XY_CRUISE
        climb=3.0,  # MPC_Z_V_AUTO_UP
        descent=1.5,  # MPC_Z_V_AUTO_DN
        acceleration=3.0,  # MPC_ACC_HOR
        corner_acceleration=2.1,  # gives a right angle the speed that MPC_XY_TRAJ_P allows
        vertical_acceleration=3.0,  # MPC_ACC_DOWN_MAX
        jerk=4.0,  # MPC_JERK_AUTO
        radius=2.0,  # NAV_ACC_RAD
        brakes_early=True,
        takeoff_acceleration=0.5,  # MPC_TKO_SPEED over MPC_TKO_RAMP_T
        takeoff_braking=1.2,  # as it brakes from its climb rate
        takeoff_speed=1.5,  # MPC_TKO_SPEED
        landing_speed=0.7,  # MPC_LAND_SPEED
        slow_height=7.5,  # it slows between MPC_LAND_ALT1 and MPC_LAND_ALT2
        flies_to_takeoff=True,
        return_height=30.0,  # RTL_RETURN_ALT
        return_slope=1.0,  # RTL_CONE_ANG
    ),
    # It stores no mission. The speed is that of cflib's PositionHlCommander; we chose the rest.
    "crazyflie": Autopilot(
        label="the Crazyflie",
        speed=0.5,
        climb=1.0,
        descent=1.0,
        acceleration=1.0,
        corner_acceleration=1.0,
        vertical_acceleration=1.0,
        jerk=2.0,
        radius=0.2,
        takeoff_acceleration=1.0,
        takeoff_braking=1.0,
        takeoff_speed=0.5,
        landing_speed=0.5,
        slow_height=math.inf,
    ),
}
