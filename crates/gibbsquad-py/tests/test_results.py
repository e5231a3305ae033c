"""Results keep their labels and masks, and are matched by label."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr

import gibbsquad

pytestmark = pytest.mark.filterwarnings("ignore:.*no model column")


def means(result):
    return dict(zip(result.names, result.estimate, strict=True))


def plain(nodes, values):
    """The estimate from values that have no labels to go wrong."""
    return nodes.estimate(np.asarray(values)).estimate[0]


def costs(node):
    """The same labels, in an order that changes from run to run."""
    items = [("drug", node["mu"]), ("care", node["sigma"])]
    return dict(items if node.number % 2 else items[::-1])


def expected_costs(nodes):
    return pytest.approx({"cost[drug]": plain(nodes, nodes["mu"]), "cost[care]": plain(nodes, nodes["sigma"])})


@pytest.mark.parametrize("wrap", [dict, pd.Series, lambda costs: pd.Series(costs).rename_axis("kind").to_xarray()])
def test_a_runs_outputs_are_matched_by_label(nodes, wrap):
    result = nodes.integrate(lambda node: {"cost": wrap(costs(node))}, checkpoint="runs")
    assert means(result) == expected_costs(nodes)
    assert result["cost"].names == ["cost[drug]", "cost[care]"]
    assert means(nodes.integrate(lambda node: 1 / 0, resume="runs")) == means(result)
    cells = [wrap(costs(node)) for node in nodes]
    for values in [[{"cost": cell} for cell in cells], {"cost": cells}]:
        assert means(nodes.estimate(values)) == means(result)


def test_frames_and_transposed_data_arrays(nodes):
    days = pd.to_datetime(["2030-01-01", "2030-01-02"])

    def simulate(node):
        table = pd.DataFrame(costs(node), index=days) * np.array([[1], [2]])
        grid = xr.DataArray(node["mu"] * np.array([[1, 2], [3, 4]]), dims=["x", "y"])
        return {"t": table, "g": grid} if node.number % 2 else {"g": grid.T, "t": table[::-1]}

    result = means(nodes.integrate(simulate))
    assert result["t[2030-01-02, care]"] == pytest.approx(plain(nodes, 2 * nodes["sigma"]))
    assert result["g[1, 0]"] == pytest.approx(plain(nodes, 3 * nodes["mu"]))


def test_labels_that_differ_are_named_and_cost_no_run(nodes):
    with pytest.raises(gibbsquad.RunsFailed, match=r"node 7 .*lacks y\[a\] and adds y\[b\], unlike that of node 1"):
        nodes.integrate(lambda node: {"y": pd.Series({"b" if node.number == 7 else "a": node["mu"]})})
    assert len(nodes.runs.finished) == 19


def test_a_checkpoint_from_before_labels_were_kept_goes_on(nodes):
    def simulate(node):
        return {"cost": pd.Series({"drug": node["mu"], "care": node["sigma"]})}

    nodes.integrate(simulate, checkpoint="runs")
    lines = [json.loads(line) for line in Path("runs").read_text().splitlines()[:8]]
    Path("runs").write_text("\n".join(json.dumps({k: v for k, v in line.items() if k != "shapes"}) for line in lines))
    assert means(nodes.integrate(simulate, checkpoint="runs")) == expected_costs(nodes)


def test_masked_values_are_missing(nodes):
    masked = np.ma.masked_equal(np.where(np.arange(20) == 3, -9999, nodes["mu"]), -9999)
    rows = [masked[[at, at]] for at in range(20)]
    keyed = {".node": np.arange(1, 21), "y": masked}
    nullable = pd.Series(masked.filled(np.nan)).convert_dtypes()
    for values in [
        masked,
        keyed,
        list(masked),
        rows,
        {"y": rows},
        [[row] for row in rows],
        {"y": list(masked)},
        nullable,
    ]:
        with pytest.warns(gibbsquad.GibbsquadWarning, match="1 of 20"):
            result = nodes.estimate(values, allow_missing=True)
        assert result.missing == [4]
        assert result.estimate == pytest.approx(nodes["mu"].mean(), abs=0.05)


def test_rows_are_matched_by_node_or_draw(nodes):
    table = nodes.to_frame().assign(y=np.cos(nodes["mu"]))
    expected = nodes.estimate(table).to_frame()
    shuffled = table.sample(frac=1, random_state=0)
    by_node = shuffled.set_index(".node")
    for values in [
        by_node.y,
        by_node[["y"]],
        shuffled.set_index(".draw").y,
        shuffled[[".draw", "y"]],
        shuffled.to_records(index=False),
        shuffled.to_dict("records"),
        by_node.to_xarray(),
        by_node.y.to_xarray(),
        {"y": by_node.y, "mu": by_node.mu.sort_index()},
        {".node": table[".node"], "y": shuffled.y},
    ]:
        assert nodes.estimate(values).to_frame().equals(expected)
    for values, message in [(shuffled.y, "out of order"), (shuffled[["mu", "y"]].to_dict("list"), "not in node order")]:
        with pytest.raises(ValueError, match=message):
            nodes.estimate(values)


def test_a_cell_may_hold_an_array(nodes):
    curves = np.outer(nodes["mu"], [1, 2, 3])
    expected = nodes.estimate({"curve": curves}).to_frame()
    keyed = {".node": np.arange(20, 0, -1), "curve": curves[::-1]}
    for values in [keyed, pd.DataFrame({**keyed, "curve": list(curves[::-1])}), pl.DataFrame(keyed)]:
        assert nodes.estimate(values).to_frame().equals(expected)
    assert means(nodes.estimate({"cost": {"drug": nodes["mu"], "care": nodes["sigma"]}})) == expected_costs(nodes)


def test_a_copied_array_confirms_the_nodes_however_they_number_it(frame):
    nodes = gibbsquad.thin(frame.set_axis(["b[1]", "b[2]"], axis=1), 20)
    values = {".node": np.arange(1, 21), "b": nodes["b"], "y": nodes["b"].sum(axis=1)}
    assert nodes.estimate(values).names == ["y"]
    with pytest.raises(ValueError, match="stale"):
        nodes.estimate({**values, "b": 2 * nodes["b"]})


def test_several_files_and_the_note_on_model_columns(nodes):
    table = nodes.to_frame().assign(y=np.cos(nodes["mu"]))
    table[:8].to_csv("first.csv")
    table[8:][[".node", "y"]].to_csv("second.csv")
    with pytest.warns(gibbsquad.GibbsquadWarning, match=r"^second.csv: with no model column"):
        assert nodes.estimate(["first.csv", Path("second.csv")]).estimate == pytest.approx(plain(nodes, table.y))


def test_a_list_may_hold_keyed_frames_or_dicts_with_text_and_gaps(nodes):
    expected = means(nodes.estimate({"y": nodes["mu"]}))
    frames = [pd.DataFrame({".node": [node.number], "y": [node["mu"]]}) for node in nodes]
    assert means(nodes.estimate(frames[::-1])) == expected
    rows = [{"y": node["mu"], "status": "ok", "error": None} for node in nodes]
    assert means(nodes.estimate(rows)) == expected
    rows[3] = {"y": None, "status": "failed", "error": "diverged"}
    with pytest.warns(match="missing"):
        assert nodes.estimate(rows, allow_missing=True).missing == [4]


def test_a_shuffle_shows_in_coordinates_and_in_a_rounded_parameter(nodes):
    order = np.random.default_rng(0).permutation(len(nodes))
    with pytest.raises(ValueError, match="out of order"):
        nodes.estimate(xr.DataArray(nodes["mu"][order], coords={"node": order + 1}))
    with pytest.raises(ValueError, match="not in node order"):
        nodes.estimate({"mu": nodes["mu"][order].round(2), "y": nodes["sigma"][order]})
    assert nodes.estimate({"mu": -nodes["mu"]}).names == ["mu"]


def test_a_coordinate_of_text_labels_a_dimension_that_has_none(nodes):
    def run(node):
        return {"cost": xr.DataArray(list(costs(node).values()), dims="k", coords={"kind": ("k", list(costs(node)))})}

    assert means(nodes.integrate(run)) == expected_costs(nodes)
