"""Heights that followers agree on before take-off, to pass each other without any message."""

import numpy as np
from numpy.typing import NDArray

_CHOICES = np.array(sorted(range(-6, 7), key=abs))  # levels about a slot's own, nearest first


def assign_levels(offsets: NDArray[np.float64], gap: float) -> NDArray[np.float64]:
    """A height above the leader for each UAV: a multiple of `gap`, and 0 only for the leader.

    Up to 12 followers each get their own. Past that, UAVs share with those furthest from them.
    """
    levels = np.full(len(offsets), np.nan)
    levels[0] = 0
    for uav in np.argsort(np.linalg.norm(offsets, axis=1).round(6), kind="stable")[1:]:
        choices = np.rint(offsets[uav, 2] / gap) + _CHOICES
        choices = choices[choices != 0]
        apart = np.linalg.norm(offsets[:, :2] - offsets[uav, :2], axis=1)
        room = np.where(levels == choices[:, None], apart, np.inf).min(axis=1)
        levels[uav] = choices[room.argmax()]
    return levels * gap
