"""A mission as the leader is to fly it, whatever it was read from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Waypoints:
    """Points in flying order, with jumps and laps unrolled. The leader starts on the first."""

    pos: NDArray[np.float64]  # (point, xyz), metres east, north and up
    speed: NDArray[np.float64]  # (point,), m/s on the leg that ends here; NaN where none is given
    hold: NDArray[np.float64]  # (point,), seconds spent here on arrival
    smooth: bool = False  # the points sample a curve, so the heading turns gradually

    @property
    def length(self) -> float:
        """Horizontal length in metres."""
        return float(np.linalg.norm(np.diff(self.pos[:, :2], axis=0), axis=1).sum())
