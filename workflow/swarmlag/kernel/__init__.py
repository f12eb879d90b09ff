"""What Numba kernels are written with.

Kernels act on *lanes*. Lane `follower * runs + run` is one follower in one run, and it is the
last axis of every array, so a loop over `lanes_of` one is vectorised. Sums are never reordered
(fastmath): that would hide NaN, and make a lane's result depend on its place in the batch. Take an
array's rows by index or with `rows`: Numba forgets that a row is contiguous if it comes from a loop
or unpacking.
"""

import math
import operator
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from swarmlag.kernel.cache import cache_folder
from swarmlag.kernel.compiler import OPTIONS
from swarmlag.kernel.compiler import lanes_of as lanes_of
from swarmlag.kernel.compiler import scattered as scattered

F32 = NDArray[np.float32]
F64 = NDArray[np.float64]
I32 = NDArray[np.int32]
U32 = NDArray[np.uint32]
f32: Any = np.float32  # literals and scalars go through this, or Numba widens a loop to float64
i32: Any = np.int32
u32: Any = np.uint32
u64: Any = np.uint64

BLOCK = 16  # lanes in the widest vector register
_LINE = 64  # bytes in a cache line

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls. Give it one signature: only that is safe to race on.

    It counts no references, so slices are free, but it can neither make nor return an array.
    """
    folder = cache_folder(function.__module__)
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return numba.njit(cache=folder is not None, **OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = theirs


def bind(function: Any, *given: Any) -> Callable[..., Any]:
    """`partial` for a kernel, whose other arguments must keep the types of the first call.

    Later calls skip Numba's look at the types, which takes longer than a small batch's arithmetic.
    """

    def first(*arguments: Any) -> Any:
        result = function(*arguments)
        if len(function.overloads) == 1:
            (compiled,) = function.overloads.values()
            itself.__setstate__((compiled.entry_point, given, None, None))
        return result

    call = partial(first, *given)
    itself: Any = weakref.proxy(call)  # a cycle would keep the arrays until the next collection
    return call


def inline(function: _Function, **options: Any) -> _Function:
    """Compile a function into the kernels that call it."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **OPTIONS, **options)(function)


def fused(function: _Function) -> _Function:
    """The same, where a multiplication and an addition may be one instruction."""
    return inline(function, fastmath={"contract"})


@intrinsic
def rows(_: Any, fields: Any, array: Any) -> Any:
    """In a kernel, `rows(Fields, array)` is `Fields(*array)`: it names rows, or numbers, for free.

    Passing the named tuple itself would cost more at every call than a small batch's arithmetic.
    """
    row = array.copy(ndim=array.ndim - 1) if array.ndim > 1 else array.dtype
    count = len(fields.instance_class._fields)
    named = numba.types.NamedUniTuple(row, count, fields.instance_class)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        get = context.get_function(operator.getitem, row(array, numba.intp))
        indices = (context.get_constant(numba.intp, index) for index in range(count))
        views = [get(builder, (arguments[1], index)) for index in indices]
        return context.make_tuple(builder, named, views)

    return named(fields, array), generate


@inline
def clear(array: F32) -> None:
    """In a kernel, `array[:] = 0` of several rows would be done number by number."""
    flat = array.reshape(-1)
    for index in lanes_of(flat):
        flat[index] = 0


def padded(lanes: int) -> int:
    """To whole blocks."""
    return -(-lanes // BLOCK) * BLOCK


def zeros(*shape: int, dtype: Any = np.float32) -> NDArray[Any]:
    """Starts on a cache line, so that wide loads do not straddle two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + _LINE, np.uint8)
    start = -room.ctypes.data % _LINE
    return room[start : start + size].view(dtype).reshape(shape)


def aligned(values: NDArray[Any], dtype: Any = None) -> NDArray[Any]:
    """A copy that starts on one."""
    copy = zeros(*values.shape, dtype=dtype or values.dtype)
    copy[:] = values
    return copy
