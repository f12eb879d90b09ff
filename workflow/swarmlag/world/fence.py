"""A geofence: areas that a vehicle must stay inside, and areas that it must keep out of."""

import math

import numpy as np

from swarmlag.kernel import F32, F64, f32, kernel, lanes_of
from swarmlag.world.geometry import X, Y, clip

# A fence is a table with a row for each corner of a polygon, and one for each circle.
AREA, INCLUDED, EAST, NORTH, RADIUS = range(5)  # its columns; a corner's radius is 0


@kernel
def approach_fence(fence: F64, pos: F64, scratch: F32, margin: F32) -> None:
    """Lower each lane's `margin` to its distance from the fence, negative on the wrong side."""
    squared, inside = scratch[0], scratch[1]
    first = 0
    for row in range(len(fence)):
        if row == first:
            squared[:], inside[:] = np.inf, -1
        last = row + 1 == len(fence) or fence[row + 1, AREA] != fence[row, AREA]
        start, end = fence[row], fence[first if last else row + 1]
        dx, dy = f32(end[EAST] - start[EAST]), f32(end[NORTH] - start[NORTH])
        per_length = f32(1) / (dx * dx + dy * dy + f32(1e-12))
        for lane in lanes_of(margin):
            x, y = f32(pos[X, lane] - start[EAST]), f32(pos[Y, lane] - start[NORTH])
            along = clip((x * dx + y * dy) * per_length, f32(0), f32(1))
            squared[lane] = min(squared[lane], (x - along * dx) ** 2 + (y - along * dy) ** 2)
            straddles = (start[NORTH] > pos[Y, lane]) != (end[NORTH] > pos[Y, lane])
            if straddles & ((x * dy < y * dx) == (dy > 0)):  # a ray to the east crosses this edge
                inside[lane] = -inside[lane]
        if last:
            side, first = f32(1 if start[INCLUDED] else -1), row + 1
            for lane in lanes_of(margin):
                within = inside[lane] * math.sqrt(squared[lane]) + f32(start[RADIUS])
                margin[lane] = min(margin[lane], side * within)
