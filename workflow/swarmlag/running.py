"""`swarmlag run`: Snakemake on the packaged workflow, with its job text kept in its log."""

import subprocess
import sys
from collections import deque
from pathlib import Path

from swarmlag.errors import ERROR, FOLDER
from swarmlag.home import HOME
from swarmlag.locks import WAITING
from swarmlag.progress import Meter

# With these, Snakemake's own text is what was asked for.
_VERBATIM = (
    *("-n", "--dry", "-h", "--dag", "--rulegraph", "--filegraph", "--d3dag", "--lint", "--list"),
    *("--summary", "--detailed-summary", "-S", "--report", "--verbose", "--version", "--delete"),
)


def snakemake_command(arguments: list[str]) -> list[str]:
    """The study, if any, is the first argument."""
    study = []
    if arguments and not arguments[0].startswith(("-", "results/")):
        first = Path(arguments[0])
        if first.suffix.lower() in (".yaml", ".yml", ".json") or first.is_file():
            from swarmlag.resolve import read_settings

            read_settings(first)  # Snakemake's own messages for a broken file are tracebacks
            study, arguments = [f"--configfile={first.absolute()}"], arguments[1:]
    sized = any(
        word.startswith(("-c", "--cores", "-j", "--jobs", "--profile")) for word in arguments
    )
    snakefile = f"--snakefile={HOME / 'workflow' / 'Snakefile'}"
    cores = [] if sized else ["--cores=all"]
    return [sys.executable, "-P", "-m", "snakemake", *study, *cores, snakefile, *arguments]


def run_study(arguments: list[str]) -> int:
    """Returns the exit status."""
    command = snakemake_command(arguments)
    if any(word.startswith(_VERBATIM) for word in arguments):
        return subprocess.call(command)
    folder, errors, tail = None, set(), deque[str](maxlen=30)
    pipe = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with (
        subprocess.Popen(command, text=True, errors="replace", **pipe) as process,
        Meter() as meter,
    ):  # type: ignore[call-overload]
        for line in map(str.rstrip, process.stdout):
            tail.append(line)
            meter.read(line)
            if line.startswith(FOLDER):
                folder = Path(line.removeprefix(FOLDER))
            elif line.startswith(WAITING):
                meter.say(line)
            elif line.startswith(ERROR) and line not in errors:
                errors.add(line)
                meter.say(line)
    if process.returncode != 0:
        if not errors:
            print("\n".join(tail), file=sys.stderr)
        return 1
    print(meter.outcome(), file=sys.stderr)
    if folder and (folder / "answer.txt").is_file():
        print((folder / "answer.txt").read_text(encoding="utf-8"), end="")
    return 0
