"""Runs one job: python launch.py LOG, with the job as JSON on standard input.

With no LOG, it serves such jobs instead; see warm.py.

It is run as a script, and loads the package from beside itself. Putting the package's parent on
the path would leak an installation's other packages into a conda environment.
"""

import errno
import faulthandler
import gc
import importlib
import importlib.util
import json
import os
import resource
import signal
import sys
import time
import traceback
from contextlib import nullcontext, redirect_stderr, redirect_stdout, suppress
from pathlib import Path

_POOLS = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "VECLIB_MAXIMUM", "ARROW_IO")
_VERSIONED = ("numpy", "scipy", "numba", "pandas", "pyarrow", "torch", "matplotlib", "clarabel")


def _load_package() -> None:
    init = Path(__file__).resolve().parents[1] / "__init__.py"
    spec = importlib.util.spec_from_file_location("swarmlag", init)
    assert spec and spec.loader
    sys.modules["swarmlag"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["swarmlag"])


def _peak_mb() -> int:
    """On Linux, getrusage would count the memory of the Snakemake that started this job."""
    if sys.platform == "linux":
        return int(Path("/proc/self/status").read_bytes().split(b"VmHWM:")[1].split()[0]) // 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 2**20


def _run(name: str, folder: str, recipe: dict, files: dict, library_edited: int) -> None:
    """Do the job, and log its cost, since Snakemake's benchmark cannot see a forked job."""
    from swarmlag.pipeline import locks
    from swarmlag.pipeline.code import edited, unchanged
    from swarmlag.pipeline.job import Job
    from swarmlag.store.files import write_text

    locks.join(Path(folder))
    record = Path(folder, "recipes", f"{name}.json")
    record.unlink(missing_ok=True)  # or a kill could leave new outputs under the old recipe
    step = importlib.import_module(f"swarmlag.pipeline.steps.{recipe['step']}")
    start_up, timer = [time.process_time()], nullcontext()
    if numba := sys.modules.get("numba"):
        timer = numba.core.event.install_timer("numba:compiler_lock", start_up.append)
    with unchanged(files), timer:
        step.run(Job(Path(folder), recipe))
    for module_name, module in list(sys.modules.items()):
        file = module.__file__ if module_name.startswith("swarmlag.") else None
        if file and Path(file).stat().st_ctime_ns > library_edited:
            raise edited(file)
    write_text(record, json.dumps(recipe, indent=1) + "\n")
    versions = {n: sys.modules[n].__version__ for n in _VERSIONED if n in sys.modules}
    cost = {"cpu_s": time.process_time(), "start_up_s": sum(start_up), "peak_mb": _peak_mb()}
    print(json.dumps({"recipe": name, **cost, "versions": versions, "environment": sys.prefix}))


def _explain(error: Exception, log: Path) -> str:
    from swarmlag.errors import MORE_MEMORY, InputError

    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"The job {log.stem} ran out of memory. {MORE_MEMORY}"
    frames = traceback.extract_tb(error.__traceback__)
    if any(frame.filename.endswith("numba/core/caching.py") for frame in frames):
        cache = sys.modules["swarmlag.kernel.cache"].cache_root()
        if isinstance(error, OSError):
            return f"Cannot write to the kernel cache {cache}: {error.strerror}."
        return f"The kernel cache {cache} is damaged. Delete it and run again."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"Cannot write {error.filename or log}: {error.strerror}."
    return f"{type(error).__name__}: {error} (the traceback is in {log})"


def _do(log: Path, job: str) -> int:
    from swarmlag.errors import ERROR
    from swarmlag.pipeline.stopping import end_with_parent

    end_with_parent(signal.SIGKILL)  # a fork does not inherit this
    try:
        with log.open("w", encoding="utf-8") as file, redirect_stdout(file), redirect_stderr(file):
            faulthandler.enable(file)  # a crash outside Python says so in the log
            _run(**json.loads(job))
    except Exception as error:
        line = ERROR + " ".join(_explain(error, log).splitlines())
        with suppress(OSError), log.open("a", encoding="utf-8") as file:
            traceback.print_exc(file=file)
            print(line, file=file)  # from a cluster's node, only the log reaches the screen
        print(line, file=sys.stderr, flush=True)
        return 1
    return 0


def main(log: str | None = None) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, even inside a kernel
    os.environ.update({f"{pool}_THREADS": "1" for pool in _POOLS})
    gc.set_threshold(100_000)  # collecting during imports costs a quarter of the start-up
    _load_package()
    from swarmlag.pipeline import warm
    from swarmlag.pipeline.stopping import end_with_parent

    end_with_parent(signal.SIGKILL)
    if log is None:
        warm.serve(_do)
        return 0
    job = sys.stdin.read()
    status = warm.hand_over([log, job])
    return _do(Path(log), job) if status is None else status


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))  # tearing down torch or Numba takes longer than many jobs
