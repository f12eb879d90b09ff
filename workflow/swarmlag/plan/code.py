"""A hash of the code that a job runs, since Snakemake does not see edits to imported modules."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from swarmlag.home import PACKAGE


def _imported_names(node: ast.AST) -> Iterator[str]:
    """Every import that can run, inside functions too."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"):
        for field in ("body", "orelse", "handlers", "finalbody", "cases"):
            for child in getattr(node, field, ()):
                yield from _imported_names(child)


def _files(name: str, root: Path) -> Iterator[Path]:
    """The files under `root` that importing a dotted name executes."""
    for part in name.split("."):
        root = root / part
        yield from filter(Path.is_file, (root / "__init__.py", root.with_name(f"{part}.py")))


@cache
def _module(path: Path, root: Path) -> tuple[bytes, frozenset[Path]]:
    source = path.read_bytes()
    try:
        names = set(_imported_names(ast.parse(source)))
    except (SyntaxError, ValueError):
        names = set()  # the job will report it
    if root == PACKAGE.parent:
        names = {name for name in names if name.startswith(f"{PACKAGE.name}.")}
    files = frozenset(file for name in names for file in _files(name, root))
    return hashlib.sha256(source).digest(), files


def closure(paths: Iterable[Path], root: Path) -> set[Path]:
    """These files and all that they import from under `root`."""
    found, waiting = set(), list(paths)
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting.extend(_module(path, root)[1])
    return found


def _digest(paths: Iterable[Path], root: Path) -> str:
    digests = sorted(_module(path, root)[0] for path in closure(paths, root))
    return hashlib.sha256(b"".join(digests)).hexdigest()


@cache
def library_hash(*modules: str) -> str:
    root = PACKAGE.parent
    return _digest((file for module in modules for file in _files(module, root)), root)


def script_hash(path: Path) -> str:
    """Of a user's file, and of the files beside it that it imports."""
    return _digest([path], path.parent)


@cache
def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
