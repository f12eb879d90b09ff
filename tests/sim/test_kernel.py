"""What kernels rely on in Numba and LLVM. If it broke, they would be ten times slower or wrong."""

import gc
import re
import weakref
from typing import NamedTuple

import numba
import numpy as np
import pytest

from swarmlag.kernel import bind, lanes_of, rows, scattered, zeros
from swarmlag.kernel.compiler import OPTIONS
from swarmlag.world.geometry import at, minus, plus, put


def shuffling(lanes):
    """A kernel on more rows than LLVM would check for overlap."""

    @numba.njit(**OPTIONS)
    def shuffle(a, b, c, d, e, f):
        for lane in lanes(a):
            put(a, lane, plus(at(a, lane), at(b, lane)))
            put(c, lane, minus(at(d, lane), at(c, lane)))
            put(e, lane, plus(at(f, lane), at(a, lane)))
            put(b, lane, at(e, lane))
            put(d, lane, at(c, lane))
            put(f, lane, at(d, lane))

    return shuffle


@pytest.mark.parametrize(("lanes", "vectorised"), [(lanes_of, True), (scattered, False)])
def test_a_loop_over_lanes_is_vectorised_and_misses_none(lanes, vectorised):
    shuffle = shuffling(lanes)
    for count in (0, 1, 15, 16, 37):
        arrays = np.random.default_rng(count).random((6, 3, count), np.float32)
        a, b, c, d, _, f = arrays.copy()
        shuffle(*arrays)
        total, difference = f + (a + b), d - c
        assert (arrays == [a + b, total, difference, difference, total, difference]).all()
    (code,) = shuffle.inspect_llvm().values()
    assert bool(re.search(r"fadd <\d+ x float>", code)) == vectorised


class Line(NamedTuple):
    slope: float
    start: float


def test_a_bound_kernel_sees_its_arrays_change_and_keeps_each_callers_types():
    @numba.njit(**OPTIONS)
    def evaluate(numbers, x):
        line = rows(Line, numbers)
        return line.start + line.slope * x

    single, double = zeros(2), np.array([0.1, 1])
    first, second = bind(evaluate, single), bind(evaluate, double)
    assert [first(2.0), second(2.0), second(3.0)] == [0, 1.2, 1.3]
    single[:] = 2, 5
    assert first(3.0) == 11


def test_a_bound_kernel_that_is_never_called_frees_its_arrays_at_once():
    """Jobs seldom collect garbage, and the messages in flight can take hundreds of megabytes."""
    array = zeros(3)
    watched = weakref.ref(array)
    gc.disable()
    try:
        bind(shuffling(lanes_of), array)
        del array
        assert watched() is None
    finally:
        gc.enable()
