"""Every UAV's recent states, from which each link takes the one that its message holds.

The ring is (step, sender, position or velocity, xyz). This lookup is much of a flight's time, and
the compiler would do it number by number. So each vector is padded to four numbers, one load
fetches a state, and those of 16 lanes are shuffled into rows. LLVM compiles that for any processor.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

from swarmlag.kernel import BLOCK, F32, I32, inline, lanes_of, zeros
from swarmlag.world.geometry import Vector, at

_WIDTH = 4  # numbers in a vector
_INT = ir.IntType(32)


def ring_of(steps: int, first: F32, with_velocity: bool) -> F32:
    """Full of the `first` positions, (xyz, sender), at rest.

    A further step at its end repeats the first, so that each is followed by the next.
    """
    ring = zeros(steps + 1, first.shape[1], 1 + with_velocity, _WIDTH)
    ring[0, :, 0, :3] = first.T
    ring[1:] = ring[0]
    return ring


@inline
def _put(flat: F32, first: int, vector: Vector) -> None:
    flat[first], flat[first + 1], flat[first + 2] = vector
    flat[first + 3] = 0  # without a gap, the stores are vectorised


@inline
def keep(pos: F32, vel: F32, kept: F32) -> None:
    """From (xyz, lane) into one step of a ring, as far as that has senders and velocities."""
    flat, senders = kept.reshape(-1), pos[0, : len(kept)]
    if kept.shape[1] == 1:
        for lane in lanes_of(senders):
            _put(flat, _WIDTH * lane, at(pos, lane))
    else:
        for lane in lanes_of(senders):
            _put(flat, 2 * _WIDTH * lane, at(pos, lane))
            _put(flat, 2 * _WIDTH * lane + _WIDTH, at(vel, lane))


def _pointer(builder: Any, array: Any, index: Any, count: int) -> Any:
    vector = ir.VectorType(array.data.type.pointee, count)
    return builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer())


def _shuffle(builder: Any, a: Any, b: Any, picks: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(_INT, len(picks))(list(picks)))


def _pairs(vectors: list[Any]) -> list[tuple[Any, Any]]:
    return list(zip(vectors[::2], vectors[1::2], strict=True))


def _states(builder: Any, ring: Any, places: list[Any], size: int) -> list[Any]:
    """The `size` numbers at each place, end to end, in vectors of a block's length."""
    vectors = [builder.load(_pointer(builder, ring, place, size), align=4) for place in places]
    while (length := vectors[0].type.count) < BLOCK:
        vectors = [_shuffle(builder, *pair, range(2 * length)) for pair in _pairs(vectors)]
    return vectors


def _transposed(builder: Any, vectors: list[Any]) -> list[Any]:
    """Those as a row for each number of a state, by parting odd from even again and again."""
    for _ in range(len(vectors).bit_length() - 1):
        picks = range(0, 2 * BLOCK, 2), range(1, 2 * BLOCK, 2)
        vectors = [_shuffle(builder, *pair, each) for each in picks for pair in _pairs(vectors)]
    return vectors


def _store(builder: Any, rows: list[Any], wanted: Any, out: Any, start: Any) -> None:
    lanes = builder.extract_value(out.shape, 1)
    for axis, row in enumerate(rows[:3]):
        to = _pointer(builder, out, builder.add(start, builder.mul(lanes, start.type(axis))), BLOCK)
        kind = ir.FunctionType(ir.VoidType(), [row.type, to.type, _INT, wanted.type])
        masked = get_or_insert_function(builder.module, kind, f"llvm.masked.store.v{BLOCK}f32.p0")
        builder.call(masked, [row, to, _INT(4), wanted])


@intrinsic
def _fetch_block(_: Any, start: Any, rings: Any, places: Any, shares: Any, outs: Any) -> Any:
    """`rings` are the ring and, to blend with, the same from its second step on."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        def arrays(kind: Any, value: Any) -> list[Any]:
            members = (builder.extract_value(value, index) for index in range(len(kind)))
            return [context.make_array(kind.dtype)(context, builder, each) for each in members]

        lane, size = values[0], _WIDTH * len(outs)
        listed, shared = (
            context.make_array(kind)(context, builder, value)
            for kind, value in ((places, values[2]), (shares, values[3]))
        )
        where = [builder.gep(listed.data, [builder.add(lane, lane.type(i))]) for i in range(BLOCK)]
        where = [builder.zext(builder.load(place), lane.type) for place in where]
        share = builder.load(_pointer(builder, shared, lane, BLOCK), align=4)
        states, *later = (_states(builder, ring, where, size) for ring in arrays(rings, values[1]))
        for index, (a, b) in enumerate(zip(states, *later, strict=True) if later else ()):
            owners = [(index * BLOCK + number) // size for number in range(BLOCK)]
            change = builder.fmul(_shuffle(builder, share, share, owners), builder.fsub(b, a))
            states[index] = builder.fadd(a, change)
        rows = _transposed(builder, states)
        wanted = builder.fcmp_ordered(">=", share, share.type(None))
        for index, out in enumerate(arrays(outs, values[4])):
            _store(builder, rows[_WIDTH * index :], wanted, out, lane)

    return types.void(types.intp, rings, places, shares, outs), generate


@inline
def _fetch(ring: F32, places: I32, shares: F32, between: bool, outs: tuple[F32, ...]) -> None:
    if between:
        for start in range(0, len(places), BLOCK):
            _fetch_block(start, (ring, ring[1:]), places, shares, outs)
    else:
        for start in range(0, len(places), BLOCK):
            _fetch_block(start, (ring,), places, shares, outs)


@inline
def fetch(ring: F32, places: I32, shares: F32, between: bool, pos: F32, vel: F32) -> None:
    """Set `pos` and `vel`, (xyz, lane), to the states at `places` in the flattened ring.

    If `between`, they are `shares` of the way from those to the next step's. A lane whose share is
    negative is left alone, as the padding to whole blocks must be, but its place must be valid.
    """
    if ring.shape[2] > 1:
        _fetch(ring, places, shares, between, (pos, vel))
    else:
        _fetch(ring, places, shares, between, (pos,))
