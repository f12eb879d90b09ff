"""The sizes that swarmlag accepts. Past them, a study is refused before anything is flown."""

UAVS = 256
WAYPOINTS = 100_000  # after jumps are unrolled
LOG_LINES = 2_000_000
FLIGHT_SECONDS = 6 * 3600
FLIGHT_STEPS = 1_000_000
RANGE_METRES = 100_000  # from home; messages carry float32 positions, good to 8 mm here
DELAY_STEPS = 6000
RUNS = 100_000
PAIRS = 1_500_000
LINK_BYTES = 500_000_000  # messages in flight, for one run
