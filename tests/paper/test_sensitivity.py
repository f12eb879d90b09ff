import pandas as pd

from swarmlag.pipeline.job import Job
from swarmlag.pipeline.steps import sensitivity_table
from tests.studies import TINY, write_study
from tests.workflow.projects import recipes_planned


def test_the_table_has_every_reading_under_its_own_settings(built, tmp_path):
    """Every reading is given the study's own flights, to save flying them."""
    write_study(tmp_path, TINY)
    recipe = recipes_planned(tmp_path, "sensitivity")["sensitivity_table"]
    five = [file.split("/")[-2] for file in recipe["inputs"]["default"]]
    flights = [file for name in set(five) for file in (built / "flights" / name).iterdir()]
    recipe["inputs"] = dict.fromkeys(recipe["inputs"], flights)
    sensitivity_table.run(Job(tmp_path, recipe))
    table = pd.read_csv(tmp_path / "sensitivity.csv").set_index(["reading", "controller"])
    assert list(table.index.unique("reading")) == list(recipe["inputs"])
    relabelled = table.knows.unstack().ne(table.knows["default"]).any(axis=1)
    assert list(relabelled[relabelled].index) == ["heading"]
    assert recipe["params"]["readings"]["pass_rate"][1]["criteria"]["pass_rate"] == 0.7
