"""What 0.1.0 saved opens, with the same results."""

import json
import pickle
import shutil
from pathlib import Path

import pytest

import gibbsquad

SAVED = Path(__file__).parents[3] / "fixtures/saved/v1"


@pytest.fixture
def result():
    shutil.copy(SAVED / "runs.jsonl", "runs.jsonl")
    with pytest.warns(gibbsquad.GibbsquadWarning, match="holds no draws"):
        return gibbsquad.Nodes.load(SAVED / "nodes.csv").integrate(lambda node: 1 / 0, checkpoint="runs.jsonl")


def test_a_version_1_checkpoint_needs_no_new_run(result):
    before = json.loads((SAVED / "estimates.json").read_text())["outputs"][0]
    assert result.names == ["sum", "path[0]", "path[1]"]
    for field in ["estimate", "node_se", "draws_se"]:
        assert getattr(result, field)[0] == pytest.approx(before[field], rel=1e-6)
    assert Path("runs.jsonl").read_bytes() == (SAVED / "runs.jsonl").read_bytes()


def test_a_pickled_result_whose_outputs_have_only_names_opens(result):
    picture = result.plot()._repr_png_()
    for output in result._estimates["outputs"]:
        del output["variable"], output["index"], output["fit"], output["noise"]
    del result._estimates["is_emulated"], result.fit, result.noise, result.estimator
    opened = pickle.loads(pickle.dumps(result))
    assert opened.estimator == "average" and list(opened.to_frame().index) == result.names
    assert opened["path"].names == ["path[0]", "path[1]"]
    assert opened.plot()._repr_png_() == picture
