"""Tables, gaps and codes in what a simulator returns."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import gibbsquad


def decay(node, times):
    return node["sigma"] * np.exp(-np.asarray(times))


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, lambda table: pd.DataFrame(table).set_index("time")])
def test_a_frame_with_times_is_a_set_of_curves(nodes, frame, kind):
    def simulate(node):
        times = np.array([0, 0.1, 0.3, 1]) * (1 + 1e-15 * node.number)
        return kind({"time": times, "mass": decay(node, times), "lost": 2 - decay(node, times)})

    result = nodes.integrate(simulate)
    assert result["mass"].names == ["mass[0]", "mass[0.1]", "mass[0.3]", "mass[1]"] and len(result.names) == 8
    assert result["mass"].estimate == pytest.approx(frame.sigma.mean() * np.exp([0, -0.1, -0.3, -1]), rel=2e-3)


@pytest.mark.parametrize("kind", [pd.DataFrame, dict, lambda table: pd.DataFrame(table).to_dict("records")])
def test_rows_go_by_their_keys_and_not_by_position(nodes, frame, kind):
    def simulate(node):
        order = slice(None, None, -1 if node.number % 2 else 1)
        return kind({"arm": ["drug", "placebo"][order], "cost": [10 * node["sigma"], node["sigma"]][order]})

    result = nodes.integrate(simulate).to_frame()
    assert list(result.estimate[["cost[drug]", "cost[placebo]"]]) == pytest.approx(
        [10 * frame.sigma.mean(), frame.sigma.mean()], rel=2e-3
    )


@pytest.mark.parametrize("kind", [pd.DataFrame, dict])
@pytest.mark.parametrize("lengths", [(60, 60), (50, 70)])
def test_curves_on_their_own_times_are_interpolated(nodes, frame, kind, lengths):
    def simulate(node):
        times = (2 + node["sigma"]) * np.linspace(0, 1, lengths[node.number % 2]) ** 1.5
        return kind({"time": times, "mass": decay(node, times)})

    with pytest.warns(gibbsquad.GibbsquadWarning, match="interpolated"):
        curve = nodes.integrate(simulate)["mass"]
    times = np.array([float(name[5:-1]) for name in curve.names])
    assert times[0] == 0 and 2 < times[-1] <= 2 + nodes["sigma"].min()
    assert curve.estimate == pytest.approx(frame.sigma.mean() * np.exp(-times), rel=2e-3)


@pytest.mark.parametrize("gap", [np.nan, None, pd.NA])
def test_a_gap_costs_only_its_output(nodes, frame, gap):
    def simulate(node):
        return {"peak": node["sigma"], "days": [1 + node["mu"], gap if node.number % 3 else node["mu"]]}

    with pytest.warns(gibbsquad.GibbsquadWarning, match=r"days\[1\]"):
        result = nodes.integrate(simulate, checkpoint="runs")
    assert result.names == ["peak", "days[0]"] and result.estimate[0] == pytest.approx(frame.sigma.mean(), rel=2e-3)
    with pytest.warns(gibbsquad.GibbsquadWarning):
        assert len(nodes.integrate(lambda node: 1 / 0, resume="runs", allow_missing=True).names) == 3


def test_a_no_data_code_must_be_settled(nodes, frame):
    def simulate(node):
        return -9999 if node.number == 4 else node["sigma"]

    with pytest.raises(ValueError, match=r"-9999.*missing="):
        nodes.integrate(simulate, checkpoint="runs")
    with pytest.warns(gibbsquad.GibbsquadWarning, match="node 4"):
        result = nodes.integrate(simulate, checkpoint="runs", missing=-9999, allow_missing=True)
    assert result.estimate[0] == pytest.approx(frame.sigma.mean(), rel=0.01)


def test_a_tuple_has_an_array_for_each_output_or_parameter(frame):
    nodes = gibbsquad.thin((frame.mu.to_numpy(), frame.sigma.to_numpy()), 20)
    assert np.array_equal(nodes.rows, gibbsquad.thin(frame, 20).rows)
    first, second = np.asarray(nodes).T
    assert nodes.estimate((first, second)).estimate == pytest.approx(frame.mean(), abs=0.003)


def test_durations_of_each_runs_own_are_interpolated_in_seconds(nodes):
    def simulate(node):
        hours = (2 + node["sigma"]) * np.arange(20)
        return pd.DataFrame({"hours": hours}, index=pd.to_timedelta(hours, unit="h"))

    with pytest.warns(gibbsquad.GibbsquadWarning):
        result = nodes.integrate(simulate)
    assert len(result.names) > 10
    assert list(result.estimate) == pytest.approx([float(name[6:-1]) / 3600 for name in result.names])
