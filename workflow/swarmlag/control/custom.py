"""A user's controller: a class in plain NumPy, behind the loop's protocol."""

import importlib.util
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from swarmlag.control.peeking import peeks
from swarmlag.errors import InputError
from swarmlag.kernel import F32, zeros
from swarmlag.settings import Study
from swarmlag.sim.protocol import Briefing, by_run
from swarmlag.world.inbox import Inbox, Own


@contextmanager
def _blaming(name: str, path: Path) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [
            frame.lineno for frame in frames if Path(frame.filename) in (path, path.absolute())
        ]
        place = f"{path}, line {lines[-1]}" if lines else path
        raise InputError(f"{name} ({place}) raised {type(error).__name__}: {error}") from error


@cache
def _execute(path: Path, source: bytes, use: str) -> ModuleType:
    """From source: cached bytecode misses an edit made within the same second.

    Each `use` has a module of its own, so that checking a class leaves no trace in its flights.
    """
    spec = importlib.util.spec_from_loader(f"swarmlag_{use}_{path.stem}", None)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    module.__file__ = str(path)
    sys.path.append(str(path.parent))  # for the files beside it
    writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(source, path, "exec"), vars(module))
    finally:
        sys.dont_write_bytecode = writes
    return module


def _file(study: Study, name: str, given: type | None) -> Path:
    if given is None:
        return Path(study.custom[name])
    code = getattr(getattr(given, "command", None), "__code__", None)
    return Path(code.co_filename if code else given.__module__)


def _viewed(arrays: dict[str, F32], runs: int) -> SimpleNamespace:
    return SimpleNamespace(**{name: by_run(lanes, runs) for name, lanes in arrays.items()})


class Custom:
    """`given` is the class itself, where it does not come from a file of the study."""

    def __init__(
        self, study: Study, briefing: Briefing, name: str, given: type | None, use: str = "user"
    ) -> None:
        self._name, self._path = name, _file(study, name, given)
        with _blaming(name, self._path):
            module = given or _execute(self._path.absolute(), self._path.read_bytes(), use)
        theirs: Any = given or getattr(module, name, None)
        if not hasattr(theirs, "command"):
            raise InputError(f"{self._path} has no class {name} with a method command(own, inbox).")
        with _blaming(name, self._path):
            self._theirs = theirs(briefing, **deepcopy(study.parameters.get(name, {})))
        self._wish = zeros(3, briefing.lanes)
        self._by_run = self._wish.reshape(3, -1, briefing.runs).T
        self._views: list[SimpleNamespace] = []

    def command(self, own: Own, inbox: Inbox) -> F32:
        if not self._views:  # the loop passes the same arrays at every step
            sensed = {"pos": own.pos, "vel": own.vel, "command": own.command}
            self._views = [_viewed(each, len(self._by_run)) for each in (sensed, vars(inbox))]
        with _blaming(self._name, self._path):
            returned = self._theirs.command(*self._views)
            velocity = np.asarray(returned)
        if velocity.shape != self._by_run.shape or velocity.dtype.kind not in "fiu":
            found = f"{type(returned).__name__} of shape {velocity.shape} and type {velocity.dtype}"
            raise InputError(
                f"{self._name}.command ({self._path}) returned {found}, but must return numbers "
                f"shaped (run, follower, xyz) like own.pos: {self._by_run.shape}."
            )
        self._by_run[:] = velocity
        return self._wish


_checked: set[tuple[bytes | type, str, int, str]] = set()


def build(study: Study, briefing: Briefing, which: str | type) -> Custom:
    name, given = (which, None) if isinstance(which, str) else (which.__name__, which)
    path = _file(study, name, given)
    with _blaming(name, path):
        key = (given or path.read_bytes(), name, len(briefing.uavs), repr(study.parameters))
    if key not in _checked and peeks(lambda b: Custom(study, b, name, given, "check"), briefing):
        raise InputError(
            f"{name} ({path}) reads other followers' true state from `own`: a follower's command "
            "changed when only the others' entries did. No vehicle knows that. Compute each "
            "follower from its own entries, and take the others from `inbox`."
        )
    _checked.add(key)
    return Custom(study, briefing, name, given)
