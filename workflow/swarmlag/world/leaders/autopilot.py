"""A leader that flies its route as an autopilot flies a mission."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from swarmlag.world.autopilots import AUTOPILOTS, Autopilot
from swarmlag.world.leaders.curving import follow_curve
from swarmlag.world.leaders.legs import Legs, at_the_ground, in_the_air
from swarmlag.world.leaders.sampling import TICK, Floats, check_duration, track_of
from swarmlag.world.track import Track
from swarmlag.world.waypoints import Waypoints, is_level

_DENSE = 2.0  # s; a table whose legs mostly take less than this samples a curve
_GROUND_JERK = 5.0  # m/s³ in a take-off or landing, which no waypoint's limit slows: PSC_JERK_Z


def _samples_a_curve(route: Waypoints) -> bool:
    """Stopping short at each of its points would be far slower than whoever wrote it meant."""
    seconds = np.linalg.norm(np.diff(route.pos, axis=0), axis=1) / route.speed[1:]
    return route.smooth or (route.autopilot is None and bool(np.median(seconds) < _DENSE))


def fly_mission(
    name: str,
    plan: Callable[[Legs, Autopilot], Floats],
    route: Waypoints,
    dt: float,
    turn_rate: float | None,
    acceleration: float | None,
) -> Track:
    """As the autopilot `name`, which gets from one stop to the next by `plan`."""
    autopilot = AUTOPILOTS[name]
    if acceleration:
        autopilot = replace(autopilot, acceleration=acceleration, corner_acceleration=acceleration)
    if _samples_a_curve(route):
        plan = follow_curve
    grounded = route.on_ground & (route.pos[:, 2] <= route.pos[0, 2])
    upright = ~is_level(np.diff(route.pos, axis=0)) & (grounded[:-1] ^ grounded[1:])
    stops = route.stop | (route.hold > 0) | np.append(True, upright) | np.append(upright, True)
    stretches, flown = [route.pos[:1]], 0.0

    def add(stretch: Floats, wait: float) -> None:
        nonlocal flown
        check_duration(flown := flown + wait + TICK * (len(stretch) - 1))
        stretches.extend([stretch[:1].repeat(round(wait / TICK), axis=0), stretch[1:]])

    for first, last in pairwise(np.flatnonzero(stops)):
        part, wait = route.taken(slice(first, last + 1)), route.hold[first]
        if upright[first]:
            stretch = follow_curve(
                at_the_ground(part, autopilot), replace(autopilot, jerk=_GROUND_JERK)
            )
            on_ground = autopilot.spool_up + max(wait - autopilot.arming, 0)
            add(stretch, on_ground if grounded[first] else wait)
        else:
            add(plan(in_the_air(part, autopilot), autopilot), wait)
    add(route.pos[-1:], route.hold[-1])
    return track_of(route, np.concatenate(stretches), dt, turn_rate)
