import pytest

from swarmlag.errors import InputError
from tests.studies import ROOT, flown, scenario

CLASS = """class Mine:
    def __init__(self, briefing): pass
    def command(self, own, inbox):
        {}
"""


def fly_source(tmp_path, source):
    (tmp_path / "mine.py").write_text(source)
    return flown(scenario(controllers=[f"{tmp_path / 'mine.py'}:Mine"]), "Mine")


def test_the_example_holds_formation_as_well_as_the_expert():
    entry = f"{ROOT / 'data/example/controller.py'}:Spring"
    world = scenario(controllers=[entry], safety={"controllers": [entry]})
    spring, expert = (flown(world, name) for name in ("Spring", "ardpf_delay"))
    assert (spring["e_form_mean"] < expert["e_form_mean"]).all()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (CLASS.format("return 1 / 0"), r"Mine \(.*mine.py, line 4\) raised ZeroDivisionError"),
        (CLASS.format("return own.pos[0]"), r"shape \(4, 3\).*like own.pos: \(2, 4, 3\)"),
        (CLASS.format("pass"), "returned NoneType"),
        (CLASS.format("inbox.pos[:] = 0"), "read-only"),
        (CLASS.format("raise SystemExit"), "SystemExit"),
        ("class Other: pass", "has no class Mine"),
        ("class Mine(", "SyntaxError"),
        ("import not_there", "line 1.*not_there"),
    ],
)
def test_a_broken_controller_gets_a_clear_error(tmp_path, source, message):
    with pytest.raises(InputError, match=message):
        fly_source(tmp_path, source)


def test_an_edit_is_flown_at_once(tmp_path):
    first, second = (fly_source(tmp_path, CLASS.format(f"return own.pos * {k}")) for k in (0, 1))
    assert (first["e_form_mean"] != second["e_form_mean"]).all()
