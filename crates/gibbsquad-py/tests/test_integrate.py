"""No finished run is lost, and none is repeated."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import gibbsquad


def simulate(node):
    return {"curve": node["mu"] * np.arange(1, 4), "spread": node["sigma"]}


class Counted:
    """`simulate`, which logs its nodes and raises at some."""

    def __init__(self, failures=()):
        self.numbers, self.failures = [], dict(failures)

    def __call__(self, node):
        self.numbers.append(node.number)
        if node.number in self.failures:
            raise self.failures[node.number]
        return simulate(node)


def assert_complete(result, nodes):
    assert result.to_frame().equals(nodes.estimate([simulate(node) for node in nodes]).to_frame())


@pytest.fixture(params=["in turn", "threads"])
def executor(request):
    with ThreadPoolExecutor(2) as threads:
        yield threads if request.param == "threads" else None


@pytest.mark.parametrize(
    ("function", "names"),
    [
        (lambda node: node["mu"], ["value"]),
        (lambda node: [[node["mu"]], [node["sigma"]]], ["value[0, 0]", "value[1, 0]"]),
        (simulate, ["curve[0]", "curve[1]", "curve[2]", "spread"]),
    ],
)
def test_numbers_arrays_and_dicts(nodes, frame, function, names, capsys):
    result = nodes.integrate(function)
    assert result.names == names
    assert result.lower[0] < frame.mu.mean() < result.upper[0]
    assert "20/20 runs" in capsys.readouterr().err


def test_a_simulator_may_work_in_place(nodes, capsys):
    buffer = np.zeros(2)

    def in_place(node):
        buffer[:] = node.values
        node.values[:] = 0
        return buffer

    result = nodes.integrate(in_place, progress=False, estimator="average")
    assert np.allclose(result.estimate, nodes.rows.mean(axis=0))
    assert capsys.readouterr().err == ""


def test_failures_leave_the_other_runs(nodes, executor):
    cause = ZeroDivisionError("diverged")
    with pytest.raises(gibbsquad.RunsFailed, match=r"2 of 20 runs failed \(node 3, 9\)") as failure:
        nodes.integrate(Counted({3: cause, 9: cause}), executor=executor, checkpoint="runs")
    assert failure.value.__cause__ is cause
    assert failure.value.runs is nodes.runs
    for earlier in [{"resume": nodes.runs}, {"resume": "runs"}]:
        rest = Counted()
        assert_complete(nodes.integrate(rest, executor=executor, **earlier), nodes)
        assert sorted(rest.numbers) == [3, 9]


@pytest.mark.parametrize("returned", [np.nan, None, "1.5", {}])
def test_an_unusable_value_is_a_failed_run(nodes, returned):
    with pytest.warns(gibbsquad.GibbsquadWarning, match="node 4"):
        result = nodes.integrate(lambda node: returned if node.number == 4 else node["mu"], allow_missing=True)
    assert result.missing == list(nodes.runs.errors) == [4]


def test_ctrl_c_keeps_the_finished_runs(nodes):
    with pytest.raises(KeyboardInterrupt, match="5 finished runs"):
        nodes.integrate(Counted({6: KeyboardInterrupt()}))
    nodes.integrate(Counted(), resume=nodes.runs, checkpoint="runs")
    assert_complete(nodes.integrate(lambda node: 1 / 0, resume="runs"), nodes)


def test_ctrl_c_cancels_waiting_runs_and_keeps_the_one_under_way(nodes):
    interrupted = threading.Event()

    def slow(node):
        if node.number == 6:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        if node.number >= 6:
            interrupted.wait()
        return simulate(node)

    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(KeyboardInterrupt):
            nodes.integrate(slow, executor=pool, checkpoint="runs")
        interrupted.set()
    assert nodes.runs.errors == {}
    rest = Counted()
    assert_complete(nodes.integrate(rest, resume="runs"), nodes)
    assert rest.numbers[0] == 7


def test_a_checkpoint_survives_a_killed_process_and_a_torn_line(nodes):
    nodes.save("nodes.csv")
    script = """
import os, gibbsquad, numpy as np
def simulate(node):
    if node.number == 11:
        os._exit(9)
    return {"curve": node["mu"] * np.arange(1, 4), "spread": node["sigma"]}
gibbsquad.Nodes.load("nodes.csv").integrate(simulate, checkpoint="runs")
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    Path("runs").write_bytes(Path("runs").read_bytes()[:-9])
    for expected in [list(range(10, 21)), []]:
        rest = Counted()
        assert_complete(nodes.integrate(rest, resume="runs"), nodes)
        assert rest.numbers == expected


def test_runs_stay_valid_for_extended_nodes(nodes):
    nodes.integrate(simulate, checkpoint="runs")
    more = nodes.extend(23)
    for earlier in [{"resume": nodes.runs}, {"resume": "runs"}]:
        rest = Counted()
        assert_complete(more.integrate(rest, **earlier), more)
        assert rest.numbers == [21, 22, 23]


def test_refusals_cost_no_run_and_harm_no_file(nodes, frame):
    other = gibbsquad.thin(frame + 1, 20)
    other.integrate(simulate, checkpoint="other")
    Path("notes").write_text("mine")
    Path("future").write_text('{"format": "gibbsquad-checkpoint", "version": 2}')
    files = {path: path.read_bytes() for path in Path().iterdir()}
    counted = Counted()
    for options, kind, message in [
        ({"checkpoint": "other"}, ValueError, "other nodes"),
        ({"resume": other.runs}, ValueError, "other nodes"),
        ({"checkpoint": "notes"}, ValueError, "not a gibbsquad-checkpoint"),
        ({"checkpoint": "future"}, ValueError, "version 2"),
        ({"checkpoint": "absent/runs"}, OSError, "absent"),
        ({"level": 95}, ValueError, "level"),
        ({"quantiles": [2]}, ValueError, "quantile"),
        ({"executor": object()}, TypeError, "get_executor"),
        ({"resume": True}, TypeError, "nodes.runs"),
        ({"resume": "absent"}, OSError, "no such checkpoint"),
    ]:
        with pytest.raises(kind, match=message):
            nodes.integrate(counted, **options)
    assert counted.numbers == []
    assert files == {path: path.read_bytes() for path in Path().iterdir()}


def test_a_checkpoint_that_cannot_be_written_stops_the_runs(nodes, executor):
    Path("folder").mkdir()
    first = threading.Lock()

    def moving(node):
        with first:
            if Path("folder").exists():
                Path("folder").rename("moved")
        return simulate(node)

    with pytest.raises(OSError, match="folder"):
        nodes.integrate(moving, executor=executor, checkpoint="folder/runs")
    assert nodes.runs.finished


def die_once(marker, node):
    if node.number == 10 and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return simulate(node)


def test_a_broken_process_pool_leaves_the_finished_runs(nodes, tmp_path):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool, pytest.raises(gibbsquad.RunsFailed, match="Broken"):
        nodes.integrate(partial(die_once, tmp_path / "died"), executor=pool)
    assert sorted(nodes.runs.finished) == list(range(1, 10))


@pytest.fixture(scope="module")
def dask():
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        yield client.get_executor()


def test_dask_with_a_worker_killed_midway(nodes, dask, tmp_path):
    result = nodes.integrate(partial(die_once, tmp_path / "died"), executor=dask, checkpoint="runs")
    assert (tmp_path / "died").exists()
    assert_complete(result, nodes)
    assert_complete(nodes.integrate(lambda node: 1 / 0, resume="runs"), nodes)


def test_dask_really_repeats_a_failed_run(nodes, dask, tmp_path):
    def flaky(node):
        if node.number == 3:
            (tmp_path / "input").read_text()
        return simulate(node)

    with pytest.raises(gibbsquad.RunsFailed, match="node 3 raised FileNotFoundError") as failure:
        nodes.integrate(flaky, executor=dask)
    (tmp_path / "input").touch()
    assert_complete(nodes.integrate(flaky, executor=dask, resume=failure.value.runs), nodes)


def test_rounds_on_dask_give_the_same(frame, dask):
    here, there = (gibbsquad.run(frame, simulate, 24, executor=executor) for executor in (None, dask))
    assert there.to_frame().equals(here.to_frame())


def interrupting(parent, folder, node):
    (folder / f"started-{node.number}").touch()
    if node.number == 1:
        time.sleep(0.5)
        os.kill(parent, signal.SIGINT)
    time.sleep(1.5)
    return simulate(node)


@pytest.mark.parametrize("kind", ["processes", "dask"])
def test_no_run_starts_after_ctrl_c(nodes, dask, tmp_path, kind):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        with pytest.raises(KeyboardInterrupt):
            nodes.integrate(partial(interrupting, os.getpid(), tmp_path), executor=dask if kind == "dask" else pool)
        # A run that was handed over in time may have to wait for its process to start.
        started = {f"started-{number}" for number in (1, 2)} | {path.name for path in tmp_path.iterdir()}
    if kind == "dask":
        time.sleep(2.5)
    assert {path.name for path in tmp_path.iterdir()} <= started
    assert 1 in nodes.runs.finished


def test_a_run_that_ends_after_ctrl_c_reaches_the_checkpoint(nodes, dask, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        nodes.integrate(partial(interrupting, os.getpid(), tmp_path), executor=dask, checkpoint="runs")
    time.sleep(2.5)
    started = {int(path.name.removeprefix("started-")) for path in tmp_path.glob("started-*")}
    assert_complete(
        nodes.integrate(lambda node: simulate(node) if node.number not in started else 1 / 0, resume="runs"), nodes
    )
    assert 1 in started and not Path("runs.unsaved").exists()


def test_what_a_simulator_returns_on_ctrl_c_is_no_result(nodes):
    def careful(node):
        try:
            if node.number == 3:
                signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            return 0.0
        return node["mu"]

    with pytest.raises(KeyboardInterrupt):
        nodes.integrate(careful)
    assert list(nodes.runs.finished) == [1, 2]


class Picky(Exception):
    def __init__(self, step, size):
        super().__init__(f"step {step} of size {size}")


def picky(node):
    if node.number == 7:
        raise Picky(3, 0.5)
    return simulate(node)


def test_an_exception_that_cannot_be_unpickled_fails_one_run(nodes):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool, pytest.raises(gibbsquad.RunsFailed) as failure:
        nodes.integrate(picky, executor=pool)
    assert "Picky: step 3" in str(failure.value) and len(nodes.runs.finished) == 19


def test_a_hopeless_start_costs_few_runs_and_discards_none(nodes, executor):
    nodes.integrate(simulate)
    earlier = nodes.runs
    broken = Counted(dict.fromkeys(range(21), ImportError("no solver")))
    with pytest.raises(gibbsquad.RunsFailed, match=r"were not started.*no solver"):
        nodes.integrate(broken, executor=executor)
    assert len(broken.numbers) == 5 or (executor and len(broken.numbers) < 20)
    with pytest.raises(gibbsquad.RunsFailed, match=r"1 of 20.*19 were not started.*real numbers"):
        nodes.integrate(lambda node: "done")
    assert nodes.runs is earlier


def test_text_is_left_out_with_a_note(nodes):
    with pytest.warns(gibbsquad.GibbsquadWarning, match=r"'(status|info\[solver\])' holds no number"):
        assert_complete(
            nodes.integrate(lambda node: simulate(node) | {"status": "ok", "info": {"solver": "rk"}}), nodes
        )
    with pytest.warns(gibbsquad.GibbsquadWarning, match="'status' holds no number"):
        assert nodes.integrate(lambda node: pd.DataFrame({"a": [node["mu"]], "status": ["ok"]})).names == ["a[0]"]


def test_a_run_of_another_shape_is_tried_again(nodes):
    def short(node):
        calls.append(node.number)
        return simulate(node) | ({"curve": [0.0]} if node.number == 1 and Path("broken").exists() else {})

    calls = []
    Path("broken").touch()
    with pytest.raises(gibbsquad.RunsFailed, match=r"node 1\).*lacks curve\[1\], curve\[2\]"):
        nodes.integrate(short, checkpoint="runs")
    Path("broken").unlink()
    assert_complete(nodes.integrate(short, checkpoint="runs"), nodes)
    # Three are repeats.
    assert calls[:20] == list(range(1, 21)) and calls[23:] == [1]
