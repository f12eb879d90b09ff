"""The vehicles. `PRESETS` lists them; each one's dynamics is imported only when it is flown."""

import math
from dataclasses import replace
from importlib import import_module

from swarmlag import settings
from swarmlag.errors import InputError
from swarmlag.world.vehicles.arducopter import ARDUCOPTER
from swarmlag.world.vehicles.base import DRIFT_IN_TURBULENCE, Autopilot, Dynamics, Preset, Vehicle
from swarmlag.world.vehicles.crazyflie import CRAZYFLIE
from swarmlag.world.vehicles.multirotor import MULTIROTOR
from swarmlag.world.vehicles.positioning import positioning_of
from swarmlag.world.vehicles.px4 import PX4

PRESETS = {
    "paper": Preset("swarmlag.world.vehicles.point", {}, "the paper's equations"),
    "multirotor": MULTIROTOR,
    "arducopter": ARDUCOPTER,
    "px4": PX4,
    "crazyflie": CRAZYFLIE,
}
# Standard deviation of the wind over its mean speed, east, north and up: MIL-F-8785C at 30 m.
TURBULENCE = (0.17, 0.17, 0.1)
# The keys that retune the horizontal loop of an autopilot that shapes, and their fields in `Loop`.
GAINS = {
    "gain_p": "proportional",
    "gain_i": "integral",
    "gain_d": "derivative",
    "gain_pos": "position",
}
_SHORTEST_LAG = 0.05  # s, of an autopilot
_VERTICAL = 0.8  # the most of a ramp's acceleration that goes to height
# With acceleration setpoints, level and in height: the most, in the autopilot's own limits, and as
# a share of its thrust. The rest of that is left to its velocity loop.
_BOOSTED, _OF_THRUST = (1.8, 2.5), (0.8, 0.5)


def complete(vehicle: settings.Vehicle) -> None:
    """Fill in the keys that the study leaves to its preset, and refuse those that it cannot fly."""
    preset, stated = PRESETS[vehicle.preset], set(vehicle.model_fields_set)
    defaults, autopilot = dict(preset.defaults), preset.autopilot
    if "position_noise" in stated:
        defaults.pop("positioning", None)
    for key in defaults.keys() - stated:
        setattr(vehicle, key, defaults[key])
    if "position_noise" not in stated:
        vehicle.position_noise = positioning_of(vehicle.positioning).noise
    name = f"vehicle.preset {vehicle.preset}"
    shaping = dict.fromkeys(("jerk", *GAINS), autopilot and autopilot.shapes)
    for key, used in (*shaping.items(), ("tilt_lag", autopilot)):
        if getattr(vehicle, key) is not None and not used:
            raise InputError(f"vehicle.{key} would be ignored by {name}. Remove it.")
    if vehicle.setpoints != "velocity" and not (autopilot and autopilot.shapes):
        raise InputError(f"{name} takes only velocities. Remove vehicle.setpoints.")
    if autopilot is None:
        return
    if vehicle.a_max is None or ("lag" in stated and vehicle.lag < _SHORTEST_LAG):
        raise InputError(
            f"{name} needs a vehicle.a_max, and a vehicle.lag of at least {_SHORTEST_LAG} s. "
            "For a vehicle without them, use the preset multirotor."
        )
    if "lag" not in stated:
        own = (
            vehicle.a_max / vehicle.jerk if vehicle.jerk else 1 / autopilot.horizontal.proportional
        )
        vehicle.lag = max(round(own, 3), _SHORTEST_LAG)
    elif vehicle.jerk and "jerk" not in stated:  # or the jerk would set the lag
        vehicle.jerk = max(vehicle.jerk, vehicle.a_max / vehicle.lag)


def _boost(autopilot: Autopilot, limits: tuple[float, float]) -> tuple[float, float]:
    thrusts = autopilot.horizontal.thrust, autopilot.vertical.thrust
    level, up = (
        max(min(factor * limit, share * thrust) - limit, 0.0)
        for limit, thrust, factor, share in zip(limits, thrusts, _BOOSTED, _OF_THRUST, strict=True)
    )
    return level, up


def describe(study: settings.Study) -> Vehicle:
    """The study's vehicle in the study's wind."""
    keys, wind, autopilot = study.vehicle, study.wind, PRESETS[study.vehicle.preset].autopilot
    lag, jerk, tilt_lag, a_vertical = keys.lag, None, 0.0, keys.a_vertical or keys.a_max
    boost = (0.0, 0.0)
    if autopilot and autopilot.shapes and keys.a_max:
        if keys.setpoints == "acceleration":
            boost = _boost(autopilot, (keys.a_max, keys.a_vertical or keys.a_max))
        jerk = keys.jerk or keys.a_max / lag
        lag, tilt_lag = max(lag, keys.a_max / jerk), autopilot.horizontal.thrust_lag
        gains = {GAINS[key]: getattr(keys, key) for key in GAINS if getattr(keys, key) is not None}
        autopilot = replace(autopilot, horizontal=replace(autopilot.horizontal, **gains))
    elif keys.a_max:
        a_vertical = min(keys.a_vertical or math.inf, _VERTICAL * keys.a_max)
        if autopilot:  # a faster velocity loop needs a faster tilt
            stock = autopilot.horizontal
            tilt_lag = stock.thrust_lag * min(lag * stock.proportional, 1)
    level, _, up = positioning_of(keys.positioning).own(keys.position_noise)
    turbulence = TURBULENCE[0] * wind.speed if keys.gust else 0.0
    bearing = math.radians(wind.origin)
    return Vehicle(
        preset=keys.preset,
        v_max=keys.v_max,
        climb=min(keys.climb or math.inf, keys.v_max),
        descent=min(keys.descent or math.inf, keys.v_max),
        a_max=keys.a_max,
        a_vertical=a_vertical,
        jerk=jerk,
        lag=lag,
        tilt_lag=keys.tilt_lag or tilt_lag,
        position_noise=keys.position_noise,
        noise_apart=math.sqrt(2) * level,
        noise_up=up,
        noise_apart_up=math.sqrt(2) * up,
        gust=math.hypot(keys.gust, DRIFT_IN_TURBULENCE * turbulence),
        span=keys.span,
        wind=(-wind.speed * math.sin(bearing), -wind.speed * math.cos(bearing)),
        autopilot=autopilot,
        boost=boost,
    )


def dynamics_of(vehicle: Vehicle, dt: float, lanes: int) -> Dynamics:
    return import_module(PRESETS[vehicle.preset].module).build(vehicle, dt, lanes)
