"""The sizes that swarmlag accepts. Past them, a study is refused before anything is flown."""

from __future__ import annotations

from typing import TYPE_CHECKING

from swarmlag.errors import InputError

if TYPE_CHECKING:
    from swarmlag.study import Study

UAVS = 256
WAYPOINTS = 100_000  # after jumps are unrolled
LOG_LINES = 2_000_000
LOG_STEPS = 30_000_000
FLIGHT_SECONDS = 6 * 3600
FLIGHT_STEPS = 1_000_000
RANGE_METRES = 100_000  # from home; messages carry float32 positions, good to 8 mm here
DELAY_STEPS = 20_000
RUNS = 100_000  # of one cell
ROWS = 5_000_000  # runs of a whole study
PAIRS = 1_500_000
LINK_BYTES = 500_000_000  # messages in flight, for one run


def check_backlog(study: Study, longest: float, cause: str) -> None:
    """Messages wait in memory for up to `longest` seconds."""
    steps, uavs = longest / study.dt, max(study.grid.n_uavs)
    queued = uavs**2 * 2 if study.link.model in ("packet", "trace") else 0
    most = min(DELAY_STEPS, LINK_BYTES // max(queued, 1))
    if steps > most:
        raise InputError(
            f"{cause} a delay of {longest:.4g} s, but with {uavs} UAVs at dt = {study.dt:g} s the "
            f"limit is {most * study.dt:.4g} s. Lower grid.delay or search.max_delay, or raise dt."
        )
