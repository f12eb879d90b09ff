"""How far a leader has got with its planned flight, judged from its states so far.

Its place is the moment of the plan whose position and velocity are most like its own. Where that
leaves a choice, as in a hold, the place moves on with the clock.
"""

import math

import numpy as np

from swarmlag.kernel import F64, kernel
from swarmlag.world.track import Track

# A leader is off its plan once it misses by this long a flight at the plan's top speed...
_POSITION_SECONDS = 1.0
_VELOCITY_SHARE = 0.3  # ...or by this share of that speed
_BACK_ON = 0.5  # share of that miss within which it is on its plan again
_SLIP_SECONDS = 1.0  # a place this far from the expected one counts as much as a whole miss
_SEARCH_SECONDS = 2.0  # to either side of the expected place, for a leader on its plan
_SCAN_STEPS = 3000  # the same for one off it; a longer plan is searched a stretch at each step
_FIRST_LAP = 1e-6  # a second; of places that are alike, the nearest in time is taken
# A leader that gets on at less than this pace is waiting, once it has lost so many seconds by it.
_SLOWEST_PACE, _WAITING_SECONDS, _MOST_BEHIND = 0.5, 0.5, 0.75


@kernel
def _nearest(plan: F64, state: F64, expected: float, reach: float, slip: float, out: F64) -> None:
    """The place, in steps, and its squared miss. `slip` is the cost of a step from `expected`."""
    least, last = np.inf, len(plan) - 1
    for step in range(int(max(min(expected, last) - reach, 0)), int(min(expected + reach, last))):
        along, length, miss = 0.0, 0.0, 0.0
        for axis in range(len(state)):
            move, off = plan[step + 1, axis] - plan[step, axis], state[axis] - plan[step, axis]
            along += move * off
            length += move * move
            miss += off * off
        share = min(max((along + slip * (expected - step)) / (length + slip), 0.0), 1.0)
        miss += share * (share * length - 2 * along)
        cost = miss + slip * (step + share - expected) ** 2
        if cost < least:
            least, out[0], out[1] = cost, step + share, miss


class Progress:
    """It uses nothing of the future, so a real leader can compute it from its telemetry."""

    def __init__(self, plan: Track, dt: float, start: float = 0.0) -> None:
        """It is first looked for `start` seconds into its plan, or noise would pick a place."""
        speed = np.linalg.norm(plan.vel, axis=1).max()
        self._misses = speed * np.repeat([_POSITION_SECONDS, _VELOCITY_SHARE], 3)
        self._plan = np.hstack([plan.pos, plan.vel]) / self._misses
        self._dt, self._found, self._searches = dt, np.zeros(2), 0
        self._place, self._on_plan, self._behind = start / dt, True, 0.0

    def step(self, state: F64, elapsed: float) -> float:
        """The place in steps, from position and velocity; NaN if it is not flying its plan.

        A leader that is not near its last place is at once looked for on the rest of the plan.
        """
        was_on_plan, place = self._on_plan, self._find(state, elapsed)
        return self._find(state, elapsed) if was_on_plan and not self._on_plan else place

    def _find(self, state: F64, elapsed: float) -> float:
        dt, state = self._dt, state / self._misses
        if not np.isfinite(state).all():
            return math.nan
        expected = min(self._place + elapsed / dt, len(self._plan) - 1)
        reach, slip, most = _SEARCH_SECONDS / dt + 1, (dt / _SLIP_SECONDS) ** 2, 1.0
        if not self._on_plan:
            reach, slip, most = _SCAN_STEPS, (dt * _FIRST_LAP) ** 2, _BACK_ON**2
            if len(self._plan) > reach:
                expected = (expected + self._searches * reach) % len(self._plan)
        _nearest(self._plan, state, float(expected), float(reach), slip, self._found)
        place, miss = self._found.tolist()
        self._searches = 0 if self._on_plan else self._searches + 1
        self._on_plan = miss <= most
        if not self._on_plan:
            return math.nan
        lost = _SLOWEST_PACE * elapsed - (place - self._place) * dt
        self._place, self._behind = place, min(max(self._behind + lost, 0), _MOST_BEHIND)
        return place if self._behind < _WAITING_SECONDS else math.nan
