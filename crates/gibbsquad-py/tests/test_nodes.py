"""Nodes, their estimates, and how both are kept and shown."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import gibbsquad


def test_a_node_is_indexed_by_name_stem_or_position():
    names = ("mu", "S.1.1", "S.2.1", "S.1.2", "S.2.2", "b[0]", "b[1]", "L[0, 0]", "L[1, 0]", "L[1, 1]")
    node = gibbsquad.Node(1, names, np.arange(10.0))
    assert (node["mu"], node[2], node["b[1]"], dict(node)["b[0]"]) == (0, 2, 6, 5)
    assert node["S"].tolist() == [[1, 3], [2, 4]]
    assert node["b"].tolist() == [5, 6]
    assert list(node) == np.asarray(node).tolist() == list(range(10))
    with pytest.raises(KeyError, match="only mu"):
        node["m"]
    with pytest.raises(KeyError, match="not a whole array"):
        node["L"]


def test_nodes_are_indexed_by_position_or_column(nodes, frame):
    assert (nodes[0].number, nodes[-1].number) == (1, 20)
    assert nodes[3]["mu"] == nodes["mu"][3] == frame.mu[nodes.positions[3]]


@pytest.mark.filterwarnings("ignore:.*has no lower end")
def test_estimates_are_the_binarys(nodes, binary):
    nodes.save("nodes.csv")
    results = nodes.to_frame().assign(a=np.cos(nodes["mu"]), b=nodes["sigma"] ** 2).iloc[::-1]
    results.to_csv("results.csv")
    printed = binary("estimate", "nodes.csv", "results.csv", "--json", "--level", 0.9, "--quantiles", 0.01).stdout
    outputs = json.loads(printed)["outputs"]
    ordered = results[["a", "b"]].sort_index()
    forms = ["results.csv", results, results.set_index(".node"), pl.read_csv("results.csv"), ordered]
    for values in [*forms, ordered.to_dict("list"), ordered.to_dict("records"), ordered.to_numpy()]:
        result = gibbsquad.Nodes.load("nodes.csv").estimate(values, level=0.9, quantiles=[0.01])
        for field in ["estimate", "lower", "upper", "node_se", "draws_se"]:
            assert getattr(result, field).tolist() == [output[field] for output in outputs]
        quantiles = [output["quantiles"][0] for output in outputs]
        assert result.quantiles[0.01].estimate.tolist() == [quantile["estimate"] for quantile in quantiles]
        assert np.isneginf(result.quantiles[0.01].lower).tolist() == [q["lower"] is None for q in quantiles]


def test_missing_runs_must_be_allowed(nodes):
    values = [None, *nodes["mu"][1:-2], np.nan, nodes["mu"][-1]]
    with pytest.raises(ValueError, match=r"node 1, 19.*allow_missing=True"):
        nodes.estimate(values)
    with pytest.warns(gibbsquad.GibbsquadWarning, match="2 of 20"):
        assert nodes.estimate(values, allow_missing=True).missing == [1, 19]


@pytest.mark.parametrize(
    ("values", "kind", "message"),
    [
        (np.zeros((3, 20)), ValueError, "each of the 20 nodes"),
        ([1.0] * 19, ValueError, "not 19"),
        ({}, ValueError, "need an output"),
        ([["1"]] * 20, TypeError, "real numbers"),
        ([[1.0]] * 19 + [[1.0, 2.0]], ValueError, r"node 20 adds value\[1\], unlike node 1"),
        (pd.DataFrame({".node": [1], ".draw": [10**6], "y": [1.0]}), ValueError, "^the results.*stale"),
    ],
)
def test_bad_values(nodes, values, kind, message):
    with pytest.raises(kind, match=message):
        nodes.estimate(values)


def test_pickles_keep_the_runs_and_leave_the_draws(nodes, frame):
    result = nodes.integrate(lambda node: node["mu"])
    copy = pickle.loads(pickle.dumps(nodes))
    assert np.array_equal(copy.positions, nodes.positions)
    assert copy.estimate(copy.runs).to_frame().equals(pickle.loads(pickle.dumps(result)).to_frame())
    with pytest.raises(ValueError, match="give those draws again"):
        copy.extend(30)
    with pytest.raises(ValueError, match="not chosen from these draws"):
        copy.extend(30, frame + 1)


def test_a_result_selects_outputs_by_name(nodes):
    result = nodes.estimate({"y": nodes.rows, "y2": nodes["mu"]})
    assert result.names == ["y[0]", "y[1]", "y2"]
    assert result["y"].to_frame().equals(result.to_frame().iloc[:2])
    with pytest.raises(KeyError, match="only y, y2"):
        result["z"]


def test_showing_and_plotting(frame):
    nodes = gibbsquad.thin(frame.rename(columns={"mu": "<mu>"}), 30)
    result = nodes.estimate({"<y>": nodes.rows})
    assert "30 nodes from 1000 draws" in repr(nodes)
    assert "&lt;mu&gt;" in nodes._repr_html_()
    assert "&lt;y&gt;[1]" in result._repr_html_()
    assert result.advice in repr(result)
    for shown in [nodes, result]:
        assert shown.plot("figure.svg")._repr_png_().startswith(b"\x89PNG")
        assert "<svg" in Path("figure.svg").read_text()
        with pytest.raises(ValueError, match="png"):
            shown.plot("figure.pdf")
