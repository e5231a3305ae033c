"""The emulator, through Python."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import gibbsquad


def growth(draws):
    return draws["sigma"] * np.exp(0.3 * draws["mu"])


def test_twenty_runs_stand_for_all_draws_also_after_pickling(nodes, frame):
    result = nodes.integrate(growth, quantiles=[0.05, 0.95])
    assert result.estimator == "emulator" and result.fit[0] > 0.99 and "fit" in result.to_frame()
    assert result.estimate[0] == pytest.approx(growth(frame).mean(), rel=0.005)
    assert result.quantiles[0.95].estimate[0] == pytest.approx(growth(frame).quantile(0.95), rel=0.02)
    assert pickle.loads(pickle.dumps(nodes)).estimate(growth(nodes)).estimate == result.estimate
    with pytest.raises(ValueError, match="emulator or average"):
        nodes.integrate(lambda node: 1 / 0, estimator="kriging")


def test_the_binary_agrees(nodes, binary):
    nodes.save("nodes.csv")
    nodes.to_frame().assign(y=growth(nodes)).to_csv("results.csv", index=False)
    (theirs,) = json.loads(binary("estimate", "nodes.csv", "results.csv", "--json").stdout)["outputs"]
    ours = nodes.estimate(growth(nodes))
    assert (ours.estimate[0], ours.upper[0], ours.fit[0]) == (theirs["estimate"], theirs["upper"], theirs["fit"])


@pytest.mark.filterwarnings("error")
def test_the_first_nodes_are_a_design(nodes):
    first = nodes[:12]
    assert np.array_equal(first.rows, nodes.rows[:12])
    padded = nodes.estimate([*growth(first), *[None] * 8], allow_missing=True)
    assert first.integrate(growth).estimate == pytest.approx(padded.estimate)
    with pytest.raises(ValueError, match="first so many"):
        nodes[3:12]


def test_false_is_an_event_and_zero_is_a_number(nodes):
    with pytest.warns(gibbsquad.GibbsquadWarning, match="^loss: the runs cannot bound"):
        first = nodes.integrate(lambda node: {"flood": node["mu"] > 9, "loss": 0.0}, checkpoint="runs")
    with pytest.warns(gibbsquad.GibbsquadWarning):
        again = nodes.integrate(lambda node: 1 / 0, resume="runs")
    for result in (first, again):
        assert list(result.lower) == [0, -np.inf] and result.upper[0] < 0.25 and result.upper[1] == np.inf
    assert first.plot()._repr_png_()


def test_replicates_show_the_noise(nodes):
    rng = np.random.default_rng(1)
    runs = pd.concat(nodes.to_frame().assign(**{".replicate": k}) for k in range(10))
    result = nodes.estimate(runs.assign(y=runs.mu + rng.normal(size=len(runs))))
    assert result.noise[0] == pytest.approx(0.5, abs=0.12)


def test_nodes_without_draws_take_them_again(nodes, frame, tmp_path):
    nodes.save("nodes.csv")
    record = tmp_path / "nodes.quadrature.json"
    record.write_text(json.dumps({"format": "gibbsquad-nodes", "version": 1} | json.loads(record.read_text())["nodes"]))
    old = gibbsquad.Nodes.load("nodes.csv")
    with pytest.raises(ValueError, match="with_draws"):
        old.estimate(growth(old), estimator="emulator")
    assert old.with_draws(frame).estimate(growth(old)).estimate == nodes.estimate(growth(nodes)).estimate


def test_probabilities_and_differences(frame):
    def simulate(node):
        return {"base": growth(node) * np.array([1, 2]), "policy": growth(node) * np.array([1.5, 2.5])}

    questions = {"probabilities": "policy-base[1] > 0.8", "differences": ("policy", "base"), "pointwise": True}
    result = gibbsquad.run(frame, simulate, 24, **questions)
    assert result["policy-base"].estimate == pytest.approx([0.5 * growth(frame).mean()] * 2, rel=0.01)
    assert result.probabilities["policy-base[1]>0.8"].estimate == pytest.approx((growth(frame) > 1.6).mean(), abs=0.01)
    assert "pointwise" in str(result) and "P(policy-base[1]>0.8) = " in str(result)
    with pytest.raises(ValueError, match='nothing is called "peak"') as failure:
        gibbsquad.run(frame, simulate, 24, probabilities=["peak>1"])
    assert len(failure.value.runs.finished) == 12
