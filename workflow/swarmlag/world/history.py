"""Every UAV's recent states, from which each link takes the one that its message holds.

The ring is (step, sender, position or velocity, xyz). This lookup is much of a flight's time, and
the compiler would do it number by number. So each vector is padded to four numbers, which one load
fetches, and those of 16 lanes are shuffled into rows. LLVM compiles that for any processor.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

from swarmlag.kernel import F32, I32, inline, zeros
from swarmlag.world.geometry import Vector, at

_WIDTH, _BLOCK = 4, 16  # numbers in a vector, and lanes at once
_INT = ir.IntType(32)


def ring_of(steps: int, first: F32, with_velocity: bool) -> F32:
    """Full of the `first` positions, (xyz, sender), at rest."""
    ring = zeros(steps, first.shape[1], 1 + with_velocity, _WIDTH)
    ring[:, :, 0, :3] = first.T
    return ring


@inline
def _put(flat: F32, first: int, vector: Vector) -> None:
    flat[first], flat[first + 1], flat[first + 2] = vector
    flat[first + 3] = 0  # without a gap, the stores are vectorised


@inline
def keep(pos: F32, vel: F32, kept: F32) -> None:
    """From (xyz, lane) into one step of a ring, as far as that has senders and velocities."""
    flat = kept.reshape(-1)
    if kept.shape[1] == 1:
        for lane in range(len(kept)):
            _put(flat, _WIDTH * lane, at(pos, lane))
    else:
        for lane in range(len(kept)):
            _put(flat, 2 * _WIDTH * lane, at(pos, lane))
            _put(flat, 2 * _WIDTH * lane + _WIDTH, at(vel, lane))


def padded(lanes: int) -> int:
    """The length that `fetch` needs of its lists of lanes."""
    return -(-lanes // _BLOCK) * _BLOCK


def _pointer(builder: Any, array: Any, index: Any, count: int) -> Any:
    vector = ir.VectorType(array.data.type.pointee, count)
    return builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer())


def _rows(builder: Any, ring: Any, places: Any, start: Any) -> list[Any]:
    """x, y and z of a block of lanes: four transposes of 4 × 4 numbers, side by side."""

    def vector(lane: int) -> Any:
        place = builder.load(builder.gep(places.data, [builder.add(start, start.type(lane))]))
        return builder.load(
            _pointer(builder, ring, builder.zext(place, start.type), _WIDTH), align=4
        )

    def shuffle(a: Any, b: Any, picks: Any) -> Any:
        return builder.shuffle_vector(a, b, ir.VectorType(_INT, len(picks))(list(picks)))

    def mix(a: Any, b: Any, *picks: int) -> Any:
        return shuffle(a, b, [first + pick for first in range(0, _BLOCK, 4) for pick in picks])

    halves = [
        shuffle(vector(lane), vector(lane + 4), range(8)) for lane in (0, 1, 2, 3, 8, 9, 10, 11)
    ]
    a, b, c, d = (shuffle(halves[lane], halves[lane + 4], range(_BLOCK)) for lane in range(4))
    xy, z = (
        [mix(*pair, *picks) for pair in ((a, b), (c, d))]
        for picks in ((0, 16, 1, 17), (2, 18, 3, 19))
    )
    return [mix(*xy, 0, 1, 16, 17), mix(*xy, 2, 3, 18, 19), mix(*z, 0, 1, 16, 17)]


@intrinsic
def _fetch_block(
    _: Any, start: Any, between: Any, ring: Any, places: Any, later: Any, shares: Any, out: Any
) -> Any:
    arrays = ring, places, later, shares, out

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        start, between, *given = values
        ring, places, later, shares, out = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(arrays, given, strict=True)
        )
        share = builder.load(_pointer(builder, shares, start, _BLOCK), align=4)
        wanted, lanes = (
            builder.fcmp_ordered(">=", share, share.type(None)),
            builder.extract_value(out.shape, 1),
        )

        def store(rows: list[Any]) -> None:
            for axis, row in enumerate(rows):
                to = _pointer(
                    builder, out, builder.add(start, builder.mul(lanes, start.type(axis))), _BLOCK
                )
                kind = ir.FunctionType(ir.VoidType(), [row.type, to.type, _INT, wanted.type])
                masked = get_or_insert_function(builder.module, kind, "llvm.masked.store.v16f32.p0")
                builder.call(masked, [row, to, _INT(4), wanted])

        rows = _rows(builder, ring, places, start)
        with builder.if_else(between) as (blended, whole):
            with blended:
                pairs = zip(rows, _rows(builder, ring, later, start), strict=True)
                store([builder.fadd(a, builder.fmul(share, builder.fsub(b, a))) for a, b in pairs])
            with whole:
                store(rows)

    return types.void(types.intp, types.boolean, *arrays), generate


@inline
def fetch(
    ring: F32, places: I32, later: I32, shares: F32, between: bool, pos: F32, vel: F32
) -> None:
    """Set `pos` and `vel`, (xyz, lane), to the states at `places` in the flattened ring.

    If `between`, they are `shares` of the way from those to the `later` ones. A lane whose share
    is negative is left alone, as the padding must be, but its places must still be in the ring.
    """
    positions = ring.reshape(-1)
    velocities = positions[_WIDTH:]
    for start in range(0, len(places), _BLOCK):
        _fetch_block(start, between, positions, places, later, shares, pos)
        if ring.shape[2] > 1:
            _fetch_block(start, between, velocities, places, later, shares, vel)
