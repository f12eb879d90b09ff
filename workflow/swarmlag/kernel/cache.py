"""Where compiled kernels are kept."""

import hashlib
import os
import re
from functools import cache
from pathlib import Path

import numba
import platformdirs
from llvmlite.binding import get_host_cpu_name
from numba.core.codegen import get_host_cpu_features

from swarmlag.home import PACKAGE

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
def cache_folder(module: str) -> Path | None:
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
