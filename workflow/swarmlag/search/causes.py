"""What arithmetic shows of a formation on its mission, before anything is flown."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from swarmlag.world.downwash import WAKE_DEPTH, intrusion
from swarmlag.world.formation import closest_pair
from swarmlag.world.scenario import Scenario
from swarmlag.world.vehicles import describe

Array = NDArray[np.float64]

_SECONDS = 1.0  # over which a slot's speed and acceleration are taken
_OVER = 1.05  # times a limit that counts as exceeding it
_SIGMAS = 3  # standard deviations of the position fix that a flight is sure to meet
_RINGS = 2.0  # gain times response time above which a follower overshoots its slot


def _demands(scenario: Scenario, offsets: Array) -> Iterator[str]:
    """Where the most demanding slot outruns the vehicle."""
    study, vehicle = scenario.study, describe(scenario.study)
    every = max(1, round(_SECONDS / study.dt))
    span = every * study.dt
    vel = np.diff(scenario.track.slots(offsets[1:], slice(None, None, every)), axis=0) / span
    push = np.diff(vel[..., :2], axis=0) / span
    boost = vehicle.boost[0]
    hardest = "a_max" + " with its setpoints" * bool(boost), (vehicle.a_max or 0) + boost
    demands = (
        ("a speed", np.linalg.norm(vel, axis=-1), "m/s", "v_max", vehicle.v_max),
        ("a climb", vel[..., 2], "m/s", "climb", vehicle.climb),
        ("a descent", -vel[..., 2], "m/s", "descent", vehicle.descent),
        ("an acceleration", np.linalg.norm(push, axis=-1), "m/s²", *hardest),
    )
    for what, needs, unit, key, limit in demands:
        if limit and needs.max(initial=0) > _OVER * limit:
            step, follower = np.unravel_index(needs.argmax(), needs.shape)
            yield (
                f"The slot of UAV {follower + 1} needs {what} of {needs.max():.3g} {unit} at "
                f"{(step + 1) * span:.0f} s, but vehicle.{key} is {limit:g} {unit}."
            )


def _room(scenario: Scenario, offsets: Array) -> Iterator[str]:
    airspace, span = scenario.airspace, scenario.study.vehicle.span
    low, high = airspace.cruise[0] + scenario.depth, airspace.cruise[1] + scenario.depth
    low, high = low + offsets[:, 2].min(), high + offsets[:, 2].max()
    if low < airspace.floor:
        yield f"The lowest slot sinks to {low:.3g} m, below the floor at {airspace.floor:.3g} m."
    if high > airspace.ceiling:
        yield f"The top slot rises to {high:.3g} m, above the ceiling at {airspace.ceiling:g} m."
    between = offsets[:, None] - offsets
    near = np.argwhere(
        (between[..., 2] > 0) & (np.linalg.norm(between, axis=-1) < WAKE_DEPTH * span)
    )
    for upper, lower in near:
        if intrusion.py_func(*between[upper, lower], span) > 0:  # type: ignore[attr-defined]
            yield (
                f"The slot of UAV {lower} is in the downwash of UAV {upper}, which reaches "
                f"{WAKE_DEPTH * span:.2g} m down."
            )
            break


def _noise(scenario: Scenario, offsets: Array) -> Iterator[str]:
    criteria, error = scenario.study.criteria, _SIGMAS * describe(scenario.study).noise_apart
    gap = closest_pair(offsets)
    if gap - error < criteria.d_coll:
        noisy = f", and two position fixes can differ by {error:.2g} m" if error else ""
        yield f"Two slots are only {gap:.3g} m apart{noisy}; d_coll is {criteria.d_coll:g} m."
    if error > criteria.e_max:
        yield f"Two position fixes can differ by {error:.2g} m, but e_max is {criteria.e_max:g} m."


def causes(scenario: Scenario, n_uavs: int, d_sep: float, gain: float | None = None) -> list[str]:
    """Sentences on what is asked of the vehicle and cannot be done. `gain` is `follow.gain`."""
    scenario, offsets = scenario.standing(n_uavs, d_sep), scenario.offsets(n_uavs, d_sep)
    found = [cause for check in (_demands, _room, _noise) for cause in check(scenario, offsets)]
    response = describe(scenario.study).response
    if gain and gain * response > _RINGS:
        found.append(
            f"follow.gain is {gain:g}: high for a vehicle that responds in {response:.2g} s."
        )
    return found
