"""How Numba kernels are compiled and cached.

Kernels act on *lanes*. Lane `follower * runs + run` is one follower in one run, and it is the
last axis of every array, so the inner loops vectorise. Sums are never reordered (fastmath): that
would hide NaN, and make a lane's result depend on its place in the batch.
"""

import hashlib
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
import platformdirs
from numpy.typing import NDArray

from swarmlag.home import PACKAGE

F32 = NDArray[np.float32]
F64 = NDArray[np.float64]
I32 = NDArray[np.int32]
U32 = NDArray[np.uint32]
f32: Any = np.float32  # literals and scalars go through this, or Numba widens a loop to float64
i32: Any = np.int32
u32: Any = np.uint32

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _cache_folder() -> Path | None:
    """The user's cache for this very code; None if it cannot be written.

    Numba notices edits only to a kernel's own file, so the folder's name covers every part that
    has kernels: a module without any may still give them constants.
    """
    paths = (
        path for part in ("control", "sim", "world") for path in (PACKAGE / part).rglob("*.py")
    )
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths)))
    digest.update(Path(__file__).read_bytes())
    base = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("swarmlag")
    folder = Path(base) / f"kernels-{digest.hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


CACHE = _cache_folder()


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls. Give it one signature: only that is safe to race on.

    It counts no references, so slices are free, but it can neither make nor return an array.
    """
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE)
    try:
        return numba.njit(cache=CACHE is not None, error_model="numpy", _nrt=False)(function)
    finally:
        numba.config.CACHE_DIR = theirs


def inline(function: _Function, **options: Any) -> _Function:
    """Compile a function into the kernels that call it."""
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return numba.njit(forceinline=True, error_model="numpy", **options)(function)


def fused(function: _Function) -> _Function:
    """The same, where a multiplication and an addition may be one instruction."""
    return inline(function, fastmath={"contract"})


def zeros(*shape: int) -> F32:
    """Starts on a cache line, so that wide loads do not straddle two."""
    size = math.prod(shape)
    room = np.zeros(size + 16, np.float32)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + size].reshape(shape)
