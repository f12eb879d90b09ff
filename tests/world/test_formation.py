import numpy as np
import pytest

from swarmlag.world.formation import closest_pair
from tests.studies import scenario


@pytest.mark.parametrize("n_uavs", [2, 3, 10, 49])
@pytest.mark.parametrize("shape", ["v", "line", "column", "grid", "ring"])
def test_the_closest_pair_of_a_shape_is_its_spacing(shape, n_uavs):
    offsets = scenario(formation={"shape": shape}).offsets(n_uavs, 4)
    assert closest_pair(offsets) == pytest.approx(4)
    assert offsets.shape == (n_uavs, 3) and not offsets[0].any()


def test_odd_followers_take_the_left_arm_of_the_v():
    expected = np.array([(0, 0, 0), (-1, 1, 0), (-1, -1, 0), (-2, 2, 0)]) * 5 / 2**0.5
    assert scenario().offsets(4, 5) == pytest.approx(expected)


def test_offsets_fixed_in_the_world_do_not_turn():
    world = scenario(formation={"frame": "world"})
    offsets = world.offsets(3, 5)
    assert world.track.slots(offsets)[700] - world.track.pos[700] == pytest.approx(offsets)


def test_a_file_is_flown_as_written_unless_the_spacing_is_swept(tmp_path):
    (tmp_path / "slots.csv").write_text("x,y,z\n0,0,0\n-4,3,0\n-9,-1,2\n")
    formation = {"file": str(tmp_path / "slots.csv")}
    written = scenario(formation=formation)
    assert (written.study.grid.n_uavs, written.study.grid.d_sep) == ([3], [5])
    assert written.offsets(3, 5)[2] == pytest.approx([-9, -1, 2])
    swept = scenario(formation=formation, grid={"d_sep": [10]})
    assert swept.offsets(3, *swept.study.grid.d_sep)[2] == pytest.approx([-18, -2, 4])
