"""Spares local jobs their imports, which take longer than most of them do.

One process imports each step when it is first asked for, and forks a copy of itself for each job.
So jobs still share no state. The command that Snakemake starts only hands its job over and waits.
"""

import atexit
import gc
import json
import os
import select
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

_ADDRESS = "SWARMLAG_WARM"  # the environment variable that holds the socket's path
_PIPE_BYTES = 2**16
# Imported in this order, until the jobs are planned. NumPy comes first, as in every step: under
# conda it brings the C++ library that PyTorch needs, where a wheel would bring the system's.
_COMMON = "numpy", "pandas", "pandera.pandas", "numba", "matplotlib.figure", "seaborn"
Run = Callable[[Path, str], int]  # from a log's path and a job to its exit status


class Server:
    """For as long as this process lives."""

    def __init__(self, launcher: Path) -> None:
        """It starts on its imports at once, while the jobs are still being planned."""
        import subprocess

        self._line, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-P", str(launcher)]
            self._process = subprocess.Popen(command, stdin=theirs.fileno())
        atexit.register(self._process.wait)
        atexit.register(self._process.kill)

    def open(self) -> None:
        """To the jobs that are started from now on. Where that fails, each runs by itself."""
        import tempfile

        with suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
            folder = tempfile.TemporaryDirectory(prefix="swarmlag-")  # only this user may enter it
            atexit.register(folder.cleanup)
            listener.bind(f"{folder.name}/jobs")
            listener.listen()
            socket.send_fds(self._line, [b"."], [listener.fileno()])
            os.environ[_ADDRESS] = listener.getsockname()
            atexit.register(self._process.wait)  # this comes before the kill
            atexit.register(hand_over, None)


def hand_over(request: list[str] | None) -> int | None:
    """The job's exit status, or None if nobody takes it. No request asks the server to end."""
    with socket.socket(socket.AF_UNIX) as server:
        try:
            server.connect(os.environ[_ADDRESS])
        except (KeyError, OSError):
            return None
        with suppress(OSError):
            server.sendall(json.dumps(request).encode() + b"\n")
            return int(server.recv(1) != b"0")  # a job that is killed says nothing
    return 1


def _prepare(job: str, late_imports: int) -> None:
    """Import a job's step, and whatever earlier jobs reported that they had to import."""
    names = [f"swarmlag.pipeline.steps.{json.loads(job)['recipe']['step']}"]
    with suppress(BlockingIOError):
        names += os.read(late_imports, _PIPE_BYTES).decode().split()
    _load(names)


def _load(names: list[str]) -> None:
    for name in names:
        with suppress(Exception):  # a job that needs it will meet this again, and report it
            import_module(name)
    if "numba" in sys.modules:  # Numba leaves half of its set-up to the first kernel
        import_module("numba.core.registry").cpu_target.target_context.refresh()
    gc.freeze()  # so that no fork copies these objects only to collect among them


def _work(run: Run, request: list[str], client: socket.socket, late_imports: int) -> NoReturn:
    """In the fork. It reports only parts of packages that are loaded, so no user's module."""
    try:
        loaded = set(sys.modules)
        status = run(Path(request[0]), request[1])
        late = (n for n in sys.modules if n not in loaded and n.partition(".")[0] in loaded)
        with suppress(BlockingIOError):
            os.write(late_imports, "".join(f" {name} " for name in late).encode())
        client.sendall(b"%d" % status)
    finally:
        os._exit(0)


def _await_listener() -> list[int]:
    """It comes by standard input, unless the run ends first."""
    with socket.socket(fileno=os.dup(0)) as line:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for name in _COMMON:
            if not select.select([line], [], [], 0)[0]:
                _load([name])
        return socket.recv_fds(line, 1, 1)[1]


def serve(run: Run) -> None:
    """Take requests, each a log's path and a job."""
    if not (given := _await_listener()):
        return
    listener, (reported, report) = socket.socket(fileno=given[0]), os.pipe2(os.O_NONBLOCK)
    while True:
        with listener.accept()[0] as client, client.makefile("rb") as lines:
            if request := json.loads(lines.readline() or "[]"):
                _prepare(request[1], reported)
                if os.fork() == 0:
                    listener.close()
                    _work(run, request, client, report)
        with suppress(ChildProcessError):  # their CPU time counts only once they are waited for
            while os.waitpid(-1, 0 if request is None else os.WNOHANG)[0]:
                pass
        if request is None:
            return
