import pytest

from tests.onboard.stand_in import Field, world


@pytest.fixture
def field(tmp_path):
    with Field(world(), tmp_path) as field:
        yield field.set_out()
