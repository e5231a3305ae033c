"""Shapes, drivers, predictions and figures of a result."""

import pickle

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import gibbsquad

DAYS = pd.date_range("2027-01-01", periods=12, name="day")


@pytest.fixture(scope="module")
def draws():
    rng = np.random.default_rng(0)
    return {"a": rng.normal(size=3000), "b": rng.normal(size=(3000, 2))}


def simulate(node):
    curve = pd.Series(node["a"] + np.arange(12), index=DAYS)
    return {
        "total": node["a"] + node["b"].sum(),
        "cases": {"base": curve, "policy": 2 * curve},
        "grid": xr.DataArray(
            node["a"] + np.arange(6).reshape(2, 3), {"site": ["01", "02"], "year": [2030, 2040, 2050]}
        ),
    }


@pytest.fixture(scope="module")
def result(draws):
    quantiles = [0.05, 0.25, 0.5, 0.75, 0.95]
    return gibbsquad.run(draws, simulate, 25, quantiles=quantiles, probabilities="total>1", progress=False)


def test_shapes_and_labels_survive(result):
    assert result.estimate.shape == (31,)
    assert np.allclose(result["cases"].quantiles[0.5].estimate, np.outer([1, 2], np.arange(12)), atol=0.15)
    means = result.to_xarray().sel(statistic="estimate")
    assert float(means["cases"].sel(day="2027-01-05", cases_dim_0="policy")) == pytest.approx(8, abs=0.15)
    assert float(means["grid"].sel(site="02", year=2040)) == result["grid"].estimate[1, 1]
    assert result["grid", "total"].names == [*result["grid"].names, "total"]
    assert list(result[["total"]].probabilities) == ["total>1"] and not result["grid"].probabilities


def test_a_scalar_is_a_number_and_still_an_array(result):
    total = result["total"]
    assert float(total) == float(total.estimate) == total.estimate[0] == result.estimate[0]
    assert f"{total.upper:.1f}" == f"{result.upper[0]:.1f}" and float(total.upper - total.lower) > 0
    assert type(total.estimate.sum()) is np.float64 and repr(total.fit).startswith("array(")
    with pytest.raises(TypeError, match="choose one"):
        float(result)


def test_printing_shows_every_quantile(result):
    for text in [repr(result), result._repr_html_(), repr(result["total"])]:
        assert all(f"quantile {p}" in text for p in result.quantiles)


def test_drivers_by_column_and_by_variable(result):
    assert result.drivers()["total"] == pytest.approx({"a": 1 / 3, "b[0]": 1 / 3, "b[1]": 1 / 3}, abs=0.04)
    by_variable = result["total"].drivers("variable")
    assert list(by_variable["total"]) == ["b", "a"] and not by_variable.unreliable
    assert by_variable.to_frame().loc["total", "b"] == pytest.approx(2 / 3, abs=0.04)


def test_predictions_follow_the_draws(result, draws):
    table = pd.DataFrame(result["total"].predictions())
    assert list(table) == [".draw", "total", "total_sd"]
    assert np.allclose(table.total, draws["a"] + draws["b"].sum(1), atol=0.01)
    new = result["total"].predictions({"a": [0.0, 1.0], "b": [[0.5, 0.0], [1.0, 1.0]]})
    assert np.allclose(new["total"], [0.5, 3], atol=0.01)


def test_any_function_of_the_stored_runs(result, draws):
    runs = result.nodes.runs.map(lambda run: {"gain": (run["cases"]["policy"] - run["cases"]["base"]).max() ** 2})
    assert float(result.nodes.estimate(runs)) == pytest.approx(np.mean((draws["a"] + 11) ** 2), rel=1e-3)
    sums = result.nodes.runs.map(lambda run: {"cases": {"base": run["cases"]["base"].cumsum()}})
    assert result.nodes.estimate(sums).names[0] == "cases[base, 2027-01-01]"
    assert len(result.nodes.runs.map(lambda run: np.nan if run["total"] > 0 else 1.0).errors) > 5


def test_a_figure_hands_over_its_data(result):
    (panel,) = result["cases"].plot().data()
    band = next(series for series in panel["series"] if series["name"] == "policy: posterior, 5% to 95%")
    assert panel["x_label"] == "day" and (band["x"] == DAYS).all()
    assert np.array_equal(band["upper"], result["cases"].quantiles[0.95].estimate[1])
    assert result.plot(drivers="total").data()[-1]["title"] == "Drivers of total"
    held_out, by_runs = result["total"].plot_checks().data()
    assert len(held_out["series"][1]["x"]) == by_runs["series"][0]["x"][-1] == 25


def test_a_pickled_result_draws_the_same_but_has_no_runs(result):
    opened = pickle.loads(pickle.dumps(result["cases"]))
    assert opened.estimate.shape == (2, 12) and opened.plot()._repr_png_() == result["cases"].plot()._repr_png_()
    with pytest.raises(ValueError, match="pickled"):
        opened.predictions()


@pytest.mark.parametrize("protocol", [2, pickle.HIGHEST_PROTOCOL])
def test_a_pickle_keeps_the_answers_and_the_drivers_that_a_selection_found(result, protocol):
    drivers = result["total"].drivers()
    opened = pickle.loads(pickle.dumps(result, protocol))
    assert opened["total"].drivers() == drivers and repr(opened) == repr(result)
    assert opened.to_xarray().identical(result.to_xarray()) and opened.probabilities == result.probabilities
    assert len(opened.nodes.runs.finished) == 25


def test_a_pickle_keeps_what_its_user_changed_and_saves_nothing_twice(result):
    grid = result["grid"]
    assert grid.__getstate__()["attributes"] == {}
    grid.estimate *= 1000
    grid.unit = "g"
    opened = pickle.loads(pickle.dumps(grid))
    assert np.array_equal(opened.estimate, 1000 * result["grid"].estimate) and opened.unit == "g"


def test_bounds_and_noise_reach_every_way_to_estimate(draws):
    def share(node):
        return {"share": 1 / (1 + np.exp(-node["a"]))}

    options = {"bounds": {"share": (None, 1)}, "noise": "exclude", "quantiles": [0.999]}
    ran = gibbsquad.run(draws, share, 20, progress=False, **options)
    again = ran.nodes.integrate(share, progress=False, **options)
    for result in (ran, again, ran.nodes.estimate(ran.nodes.runs, **options)):
        assert result.quantiles[0.999].upper == 1
    faults = {"two ends": {"bounds": (0, 1)}, "below": {"bounds": {"share": (1, 0)}}, "exclude": {"noise": "no"}}
    for cause, wrong in faults.items():
        with pytest.raises(ValueError, match=cause):
            gibbsquad.run(draws, pytest.fail, 20, **wrong)
