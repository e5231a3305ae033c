"""What the releases saved opens, with the same results."""

import json
import pickle
import shutil
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gibbsquad

SAVED = Path(__file__).parents[3] / "fixtures/saved/v1"


@pytest.fixture
def result():
    shutil.copy(SAVED / "runs.jsonl", "runs.jsonl")
    with pytest.warns(gibbsquad.GibbsquadWarning, match="holds no draws"):
        return gibbsquad.Nodes.load(SAVED / "nodes.csv").integrate(lambda node: 1 / 0, resume="runs.jsonl")


def test_a_version_1_checkpoint_needs_no_new_run(result):
    before = json.loads((SAVED / "estimates.json").read_text())["outputs"][0]
    assert result.names == ["sum", "path[0]", "path[1]"]
    for field in ["estimate", "node_se", "draws_se"]:
        assert getattr(result, field)[0] == pytest.approx(before[field], rel=1e-6)
    assert Path("runs.jsonl").read_bytes() == (SAVED / "runs.jsonl").read_bytes()


class Pickled:
    """It unpickles as a result with this state."""

    def __init__(self, state):
        self.state = state

    def __reduce__(self):
        return object.__new__, (gibbsquad.Result,), self.state


def test_a_pickled_result_whose_outputs_have_only_names_opens(result):
    arrays = {
        field: np.array(getattr(result, field)) for field in ["estimate", "lower", "upper", "node_se", "draws_se"]
    }
    outputs = [
        {"name": name, "quantiles": [(0.5, 1.0, None, 2.0)]} | {field: array[k] for field, array in arrays.items()}
        for k, name in enumerate(result.names)
    ]
    shared = {"level": 0.9, "missing": [3], "advice": "More runs."}
    state = {"_estimates": shared | {"outputs": outputs, "notes": []}, "names": result.names, "mine": 7}
    opened = pickle.loads(pickle.dumps(Pickled(state | shared | arrays)))
    assert (opened.level, opened.missing, opened.advice, opened.mine) == (0.9, [3], "More runs.", 7)
    assert [float(part) for part in opened["sum"].quantiles[0.5]] == [1, -np.inf, 2]
    assert opened.estimator == "average" and list(opened.to_frame().index) == result.names
    assert opened["path"].names == ["path[0]", "path[1]"]
    figure = opened.plot()
    drawn = [series["x"][0] for panel in figure.data() for series in panel["series"] if series["name"] == "mean"]
    assert drawn == list(result.estimate) and figure._repr_png_()


@pytest.mark.filterwarnings("ignore:this record holds no draws")
def test_a_version_1_checkpoint_is_checked_against_the_simulator():
    def simulate(node, factor=1):
        calls.append(node.number)
        return {"sum": factor * sum(node), "path": node[0] * np.array([1, 2])}

    calls = []
    shutil.copy(SAVED / "runs.jsonl", "runs.jsonl")
    nodes = gibbsquad.Nodes.load(SAVED / "nodes.csv")
    with pytest.raises(ValueError, match="simulator has changed"):
        nodes.integrate(lambda node: simulate(node, 100), checkpoint="runs.jsonl")
    calls.clear()
    nodes.integrate(simulate, checkpoint="runs.jsonl")
    assert len(calls) == 3


@pytest.mark.filterwarnings("ignore:the two halves")
def test_a_signed_checkpoint_and_a_pickled_result_of_version_2_open():
    def simulate(node):
        calls.append(node.number)
        return {"peak": node["level"] * node["rate"], "curve": pd.Series(list(node), index=[0.5, 2.0])}

    calls = []
    saved = SAVED.parent / "v2/run"
    before = pickle.loads((saved / "result.pickle").read_bytes())
    shutil.copy(saved / "runs.jsonl", "runs.jsonl")
    result = gibbsquad.run(saved / "draws.csv", simulate, 16, checkpoint="runs.jsonl")
    assert len(calls) == 3 and result.names == before.names == ["peak", "curve[0.5]", "curve[2]"]
    np.testing.assert_allclose(result.estimate, before.estimate, rtol=1e-5)
    np.testing.assert_allclose(before.lower, [13.804141255246558, 9.7827024518422, 1.3750071671401618])
    assert list(before.to_frame()) == list(result.to_frame())
    assert before.plot()._repr_png_() and before.nodes["rate"].shape == (16,)
    assert before.nodes.integrate(simulate).estimate == pytest.approx(before.estimate)


def test_a_pickled_result_of_version_3_opens():
    opened = pickle.loads((SAVED.parent / "v3/result.pickle").read_bytes())
    assert opened.names == ["peak", "curve[0.5]", "curve[2]"] and list(opened.probabilities) == ["peak>15"]
    assert opened["curve"].quantiles[0.5].estimate.shape == (2,) and list(opened.drivers()["curve[2]"])[:1] == ["rate"]
    assert opened.plot(drivers=True)._repr_png_()


def test_a_pickled_result_of_version_4_opens():
    opened = pickle.loads((SAVED.parent / "v4/result.pickle").read_bytes())
    assert [decision.best for decision in opened.decisions] == ["b", "a"] and opened.given["u[a]"] == "x > -1"
    assert opened.plot().data()[-1]["x_label"] == "x"


def test_a_pickled_result_of_a_later_version_is_refused(result):
    with pytest.raises(ValueError, match=r"version 99.*upgrade"):
        pickle.loads(pickle.dumps(Pickled(result.__getstate__() | {"version": 99})))


def test_fingerprints_are_those_of_the_first_release():
    values = np.array([1e-5, 1e-4, -1.5e-7, 1e15, 1e16, 1.25e100, 5e-324, 0.1 + 0.2, 3.0, -0.0])
    nodes = gibbsquad.thin({'β["é\U0001f600\x7f"]': values, "b": values[::-1]}, 10)
    nodes.integrate(lambda node: node.number, checkpoint="runs")
    lines = [json.loads(line) for line in Path("runs").read_text().splitlines()]
    spelled = (json.dumps([node.number, node.names, node.values.tolist()]).encode() for node in nodes)
    assert [line["fingerprint"] for line in lines if "node" in line] == [
        sha256(text).hexdigest()[:32] for text in spelled
    ]


@pytest.mark.parametrize("kind", ["frame", "nested", "records", "text"])
def test_a_table_that_was_saved_by_position_goes_on_by_its_key(kind):
    def simulate(node):
        table = pd.DataFrame({"day": ["a", "b"] if kind == "text" else [1, 2], "y": list(node)})
        return {"nested": {"table": table}, "records": table.to_dict("records")}.get(kind, table)

    saved = SAVED.parent / "v2/run"
    shutil.copy(saved / f"{kind}.jsonl", "runs.jsonl")
    with pytest.warns(gibbsquad.GibbsquadWarning, match="two halves"):
        result = gibbsquad.run(saved / "draws.csv", simulate, 20, checkpoint="runs.jsonl")
    assert list(result.estimate) == pytest.approx(list(pd.read_csv(saved / "draws.csv").mean()), rel=1e-3)
