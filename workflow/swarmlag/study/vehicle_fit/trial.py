"""A log's manoeuvres, flown again by the simulator's own vehicle."""

from dataclasses import replace

import numpy as np

from swarmlag.readers.flight_logs.manoeuvres import SETTLING, STEP, Manoeuvre
from swarmlag.readers.source import Floats
from swarmlag.world.vehicles import autopilot, point  # noqa: F401  so that their edits refit
from swarmlag.world.vehicles.base import Vehicle
from swarmlag.world.vehicles.playback import velocities

HELD_OUT = 0.3  # the last share of the manoeuvring, which no fit sees
LIVELY = 0.5  # m/s by which a setpoint must vary to show a response
_UNSHAPED = {"lag": 0.1, "jerk": 100.0, "a_max": 4.5}  # shaping that changes next to nothing
_SMOOTH = 0.5  # s
_NEARLY = 1.1  # a limit that was nearly reached shows too
LEVEL, UP = [0, 1], [2]


class Trial:
    """`planned`: the setpoints are the autopilot's own, which have been shaped already."""

    def __init__(self, manoeuvres: list[Manoeuvre], planned: bool) -> None:
        self._manoeuvres, self.planned = manoeuvres, planned
        self._steps = [each.start + np.arange(len(each.vel)) * STEP for each in manoeuvres]
        self._scored = [
            each.motion[each.motion.time > each.start + SETTLING] for each in manoeuvres
        ]
        self.time = np.concatenate([motion.time for motion in self._scored])
        self.logged = np.vstack([motion.vel for motion in self._scored])
        self.asked = self._at_samples([each.vel for each in manoeuvres])
        self.stretch = np.repeat(range(len(manoeuvres)), [len(m.time) for m in self._scored])
        done = np.linalg.norm(np.diff(self.asked, axis=0, prepend=self.asked[:1]), axis=1)
        done = np.where(np.diff(self.stretch, prepend=0), 0, done).cumsum()
        self.held_out = done > (1 - HELD_OUT) * done[-1]
        self.seconds = sum(each.seconds - SETTLING for each in manoeuvres)

    def _at_samples(self, series: list[np.ndarray]) -> Floats:
        parts = zip(self._steps, series, self._scored, strict=True)
        return np.hstack(
            [[np.interp(at.time, steps, axis) for axis in values.T] for steps, values, at in parts]
        ).T

    def varies(self, axes: list[int]) -> bool:
        """Whether both the part that is fitted and the part held out have setpoints to answer."""
        parts = (self.asked[part][:, axes] for part in (self.held_out, ~self.held_out))
        return all(len(part) and np.ptp(part, axis=0).max() > LIVELY for part in parts)

    def peak_acceleration(self, axes: list[int]) -> float:
        """As logged, in m/s², over half a second to spare it the estimate's noise."""
        later = [np.interp(self.time + _SMOOTH, self.time, axis) for axis in self.logged.T]
        change = (np.transpose(later) - self.logged)[~self.held_out][:, axes]
        return _NEARLY * float(np.linalg.norm(change, axis=1).max()) / _SMOOTH

    def fly(self, vehicle: Vehicle) -> Floats:
        """(sample, xyz), m/s: from the setpoints alone, and each stretch's first velocity."""
        if self.planned and vehicle.shapes:
            vehicle = replace(vehicle, **_UNSHAPED)  # type: ignore[arg-type]
        # Where an acceleration is not shaped along with the velocity, it is worth so many seconds.
        ahead = vehicle.lag if vehicle.autopilot and (self.planned or not vehicle.shapes) else 0.0
        return self._at_samples(
            [
                velocities(
                    vehicle,
                    each.vel + ahead * each.accel,
                    STEP,
                    each.motion.vel[0],
                    each.accel * (not ahead),
                )
                for each in self._manoeuvres
            ]
        )

    def error(self, flown: Floats, axes: list[int]) -> float:
        """On the part held out: the root mean square of the distance in velocity, m/s."""
        misses = (flown - self.logged)[self.held_out][:, axes]
        return float(np.sqrt(np.mean(np.sum(misses**2, axis=1))))
