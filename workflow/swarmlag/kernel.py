"""How Numba kernels are compiled and cached.

Kernels act on *lanes*. Lane `follower * runs + run` is one follower in one run, and it is the
last axis of every array, so the inner loops vectorise. Sums are never reordered (fastmath): that
would hide NaN, and make a lane's result depend on its place in the batch. Take an array's rows by
index or with `rows`: Numba forgets that a row is contiguous if it comes from a loop or unpacking.
"""

import hashlib
import math
import operator
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
import platformdirs
from llvmlite.binding import get_host_cpu_name, set_option
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic
from numpy.typing import NDArray

from swarmlag.home import PACKAGE

F32 = NDArray[np.float32]
F64 = NDArray[np.float64]
I32 = NDArray[np.int32]
U32 = NDArray[np.uint32]
f32: Any = np.float32  # literals and scalars go through this, or Numba widens a loop to float64
i32: Any = np.int32
u32: Any = np.uint32

# LLVM checks that a loop's arrays do not overlap. Made once for a whole nest of loops, that check
# fails on rows of one array, and nothing is vectorised. Unrolling the rest only slows compiling.
set_option("swarmlag", "-hoist-runtime-checks=false")
set_option("swarmlag", "-unroll-runtime=false")

_Function = TypeVar("_Function", bound=Callable[..., Any])


_IMPORT = re.compile(rb"^from swarmlag([\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def cache_root() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("swarmlag"))


@cache
def _module(name: str) -> tuple[bytes, list[str]]:
    """The text of one of our modules, if there is one, and the names that it imports at its top."""
    path = PACKAGE.joinpath(*name.split("."))
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    source = path.read_bytes() if path.is_file() else b""
    names = []
    for package, members in _IMPORT.findall(source):
        names += [package, *(package + b"." + each for each in re.findall(rb"\b[a-z]\w*", members))]
    return source, [each.decode() for each in names]


def _sources(module: str) -> list[bytes]:
    found, waiting = set(), [module.removeprefix("swarmlag")]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += _module(name)[1]
    return sorted({_module(name)[0] for name in found})


@cache
def _processor() -> bytes:
    """What Numba compiles for. Machines that share a home must not race on one cache's index."""
    name, features = numba.config.CPU_NAME, numba.config.CPU_FEATURES
    features = get_host_cpu_features() if features is None else features
    return f"{name or get_host_cpu_name()} {features}".encode()


@cache
def _cache_folder(module: str) -> Path | None:
    """The user's cache for this very code and processor; None if it cannot be written.

    Numba notices edits only to a kernel's own file, so the folder's name covers every module that
    can give it a function or a constant.
    """
    digest = hashlib.sha256(b"".join([_processor(), *_sources(module)]))
    folder = cache_root() / f"kernels-{digest.hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls. Give it one signature: only that is safe to race on.

    It counts no references, so slices are free, but it can neither make nor return an array.
    """
    folder = _cache_folder(function.__module__)
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return numba.njit(cache=folder is not None, error_model="numpy", _nrt=False)(function)
    finally:
        numba.config.CACHE_DIR = theirs


def inline(function: _Function, **options: Any) -> _Function:
    """Compile a function into the kernels that call it."""
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return numba.njit(forceinline=True, error_model="numpy", **options)(function)


def fused(function: _Function) -> _Function:
    """The same, where a multiplication and an addition may be one instruction."""
    return inline(function, fastmath={"contract"})


@intrinsic
def rows(_: Any, fields: Any, array: Any) -> Any:
    """In a kernel, `rows(Fields, array)` is `Fields(*array)`: it names an array's rows for free.

    Passing the named tuple itself would cost more at every call than a small batch's arithmetic.
    """
    row, count = array.copy(ndim=array.ndim - 1), len(fields.instance_class._fields)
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
    for index in range(len(flat)):
        flat[index] = 0


def zeros(*shape: int) -> F32:
    """Starts on a cache line, so that wide loads do not straddle two."""
    size = math.prod(shape)
    room = np.zeros(size + 16, np.float32)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + size].reshape(shape)
