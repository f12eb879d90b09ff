import pytest
from filelock import FileLock

from tests.studies import TINY, build, write_study


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """results/<name> of a real run of the default target. Copy it before changing it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if base.name.startswith("popen-") else base) / "tiny"
    with FileLock(f"{folder}.lock"):
        if not (folder / "results/tiny/report.html").exists():
            finished = build(folder, write_study(folder, TINY))
            assert finished.returncode == 0, finished.stderr
    return folder / "results" / "tiny"
