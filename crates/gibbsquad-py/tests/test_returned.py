"""Tables, gaps and codes in what a simulator returns."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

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
    assert result.given == {"days[1]": "defined(days[1])"}
    assert result.estimate[0] == pytest.approx(frame.sigma.mean(), rel=2e-3)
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


def with_a_time_twice(node):
    return pd.DataFrame({"time": [0, 0.5, 0.5, 2], "mass": node["sigma"] * np.array([1, 2, 3, 4])})


def on_processes(nodes):
    with ProcessPoolExecutor(1, get_context("fork")) as executor:
        return nodes.integrate(with_a_time_twice, executor=executor)


def by_mapping(nodes):
    nodes.integrate(lambda node: {"sigma": node["sigma"]})
    return nodes.estimate(nodes.runs.map(with_a_time_twice))


@pytest.mark.parametrize(
    "ask",
    [
        lambda nodes: nodes.integrate(with_a_time_twice),
        lambda nodes: nodes.integrate(lambda node: {"a": with_a_time_twice(node), "b": with_a_time_twice(node)})["a"],
        lambda nodes: nodes.estimate([with_a_time_twice(node) for node in nodes]),
        lambda nodes: nodes.estimate({key: [with_a_time_twice(node) for node in nodes] for key in "ab"})["a"],
        on_processes,
        by_mapping,
    ],
)
def test_two_rows_at_one_time_give_one_warning(nodes, frame, ask):
    with pytest.warns(gibbsquad.GibbsquadWarning) as caught:
        result = ask(nodes)
    notes = [(str(it.message), it.filename) for it in caught if it.category is gibbsquad.GibbsquadWarning]
    assert notes == [('of rows with the same "time", the last is taken', __file__)]
    assert result.estimate.ravel() == pytest.approx(frame.sigma.mean() * np.array([1, 3, 4]), rel=2e-3)


def test_runs_come_back_from_a_checkpoint_as_they_were_returned(nodes):
    def simulate(node):
        grid = np.arange(6).reshape(2, 3) + node["mu"]
        return {"grid": grid, "one": pd.Series([node["mu"]], ["a"]), "cost": {"drug": grid[0]}, "up": node["mu"] > 0}

    nodes.integrate(simulate, checkpoint="runs")
    again = nodes[:20]
    again.integrate(lambda node: 1 / 0, resume="runs")
    made, read = nodes.runs.finished[1], again.runs.finished[1]
    assert list(read) == list(made) and (read.shapes, read.logical) == (made.shapes, {"up"})
    assert all(np.array_equal(read[name], made[name]) and read[name].flags.writeable for name in made)
