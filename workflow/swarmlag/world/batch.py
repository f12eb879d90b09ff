"""Which runs are flown together, and the keys of their random draws."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def _mix(key: NDArray[np.uint64], value: ArrayLike) -> NDArray[np.uint64]:
    """Fold `value` into `key` with the SplitMix64 finaliser."""
    x = key + (np.atleast_1d(value).astype(np.uint64) + 1) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> 27)) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> 31)


@dataclass(frozen=True)
class Batch:
    """Runs of one swarm size. Each draws the same numbers whatever it is batched with."""

    n_uavs: int
    d_sep: NDArray[np.float64]  # (run,), m
    delay: NDArray[np.float64]  # (run,), s
    run: NDArray[np.int64]  # (run,), its number within its cell
    stream: str = "grid"  # runs of different streams share no draws

    @classmethod
    def of(
        cls, n_uavs: int, cells: Iterable[tuple[float, float]], runs: range, stream: str = "grid"
    ) -> "Batch":
        """The given runs of each (d_sep, delay)."""
        rows = np.array([(*cell, run) for cell, run in product(cells, runs)], np.float64)
        return cls(n_uavs, rows[:, 0], rows[:, 1], rows[:, 2].astype(np.int64), stream)

    def __len__(self) -> int:
        return len(self.run)

    def __getitem__(self, rows: Any) -> "Batch":
        return replace(self, d_sep=self.d_sep[rows], delay=self.delay[rows], run=self.run[rows])

    def split(self, most: int) -> Iterator["Batch"]:
        """Pieces of at most `most` runs."""
        return (self[start : start + most] for start in range(0, len(self), max(most, 1)))

    def per_lane(self, values: NDArray[Any]) -> NDArray[Any]:
        """Repeat a value per run for each follower."""
        return np.tile(values, self.n_uavs - 1)

    def keys(self, seed: int, purpose: str, ids: ArrayLike) -> NDArray[np.uint32]:
        """A key for each id, such as a UAV or a link, and run: shaped (*ids, run)."""
        key = np.array([seed], np.uint64)
        words = (zlib.crc32(self.stream.encode()), zlib.crc32(purpose.encode()))
        cell = (self.n_uavs, np.rint(self.d_sep * 1e6), np.rint(self.delay * 1e6))
        for value in (*words, *cell, self.run):
            key = _mix(key, value)
        return (_mix(key, np.asarray(ids)[..., None]) >> 32).astype(np.uint32)

    def normal(self, seed: int, purpose: str, ids: ArrayLike) -> NDArray[np.float64]:
        """A standard normal draw for each id and run (Box–Muller)."""
        radius, angle = ((self.keys(seed, purpose + n, ids) + 0.5) / 2**32 for n in "12")
        return np.sqrt(-2 * np.log(radius)) * np.cos(2 * np.pi * angle)
