import pytest

from swarmlag.api import read_policy
from tests.studies import ROOT, build


@pytest.fixture(scope="session")
def policies():
    """The default study's three of il_preview, trained first if they are not up to date."""
    paths = [f"results/paper/policies/preview_seed{seed}.safetensors" for seed in range(3)]
    finished = build(ROOT, *paths)
    assert finished.returncode == 0, finished.stderr
    return [read_policy(ROOT / path) for path in paths]
