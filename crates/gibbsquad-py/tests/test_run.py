"""`gibbsquad.run`, and the reuse of earlier runs."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gibbsquad

SCRIPT = """
import sys, numpy as np, gibbsquad
SCALE, KINDS, calls = {scale}, {{"a", "b", "c"}}, []
def helper(x):
    return SCALE * x
def simulate(node):
    calls.append(node.number)
    return helper(node["mu"]) * len(KINDS)
result = gibbsquad.run("draws.csv", simulate, 20, checkpoint="runs", progress=False)
print(len(calls))
"""


def growth(node):
    return node["sigma"] * np.exp(0.5 * node["mu"])


def test_the_binary_gives_the_same(frame, binary):
    frame.to_csv("draws.csv", index=False)
    ours = gibbsquad.run("draws.csv", lambda node: node["sigma"], 30, quantiles=[0.9])
    theirs = json.loads(
        binary(
            *["run", "draws.csv", "-n", "30", "-o", "study", "--json", "--quantiles", "0.9", "--", "echo", "{sigma}"]
        ).stdout
    )
    assert (ours.estimate[0], ours.upper[0]) == (theirs["outputs"][0]["estimate"], theirs["outputs"][0]["upper"])
    assert np.array_equal(ours.nodes.rows, gibbsquad.Nodes.load("study/nodes.csv").rows)


def test_extend_with_runs_is_one_round(frame):
    result = gibbsquad.run(frame, growth, 30, rounds=2)
    assert result.estimate[0] == pytest.approx(growth(frame).mean(), rel=0.003)
    first = gibbsquad.thin(frame, 12)
    first.integrate(growth)
    for runs in (first.runs, growth(first)):
        second = first.extend(30, runs=runs)
        assert np.array_equal(second.rows, result.nodes.rows) and second.steered
    assert second.integrate(growth, resume=first.runs).estimate == result.estimate
    with pytest.raises(ValueError, match="equally weighted"):
        second.integrate(lambda node: 1 / 0, estimator="average")


def test_a_tolerance_stops_early_and_says_so(frame):
    result = gibbsquad.run(frame, growth, 200, tolerance=0.05)
    assert result.tolerance_reached and len(result.nodes) == 30 and "was reached in 30 runs" in str(result)


@pytest.mark.parametrize("checkpoint", [None, "runs"])
def test_an_interrupted_study_goes_on_also_to_a_larger_budget(frame, checkpoint):
    def simulate(node):
        if node.number == 17 and not Path("stopped").exists():
            Path("stopped").touch()
            raise KeyboardInterrupt
        calls.append(node.number)
        return growth(node)

    calls = []
    with pytest.raises(KeyboardInterrupt, match="16 finished runs") as stop:
        gibbsquad.run(frame, simulate, 30, checkpoint=checkpoint)
    result = gibbsquad.run(frame, simulate, 30, checkpoint=checkpoint, resume=None if checkpoint else stop.value.runs)
    assert result.estimate == gibbsquad.run(frame, growth, 30).estimate
    gibbsquad.run(frame, simulate, 40, checkpoint=checkpoint, resume=None if checkpoint else result.nodes.runs)
    # Each call with a checkpoint repeats three runs.
    assert list(dict.fromkeys(calls)) == list(range(1, 41)) and len(calls) == (46 if checkpoint else 40)
    with pytest.raises(ValueError, match="other draws"):
        gibbsquad.run(frame + 1, simulate, 40, checkpoint=checkpoint, resume=result.nodes.runs)


def test_another_process_reuses_the_runs_until_a_constant_changes(frame):
    frame.to_csv("draws.csv", index=False)

    def run(scale):
        return subprocess.run([sys.executable, "-c", SCRIPT.format(scale=scale)], capture_output=True, text=True)

    assert [run(scale).stdout for scale in ("1", "1.0")] == ["20\n", "3\n"]
    refusal = run("100").stderr
    assert "ValueError: the simulator has changed" in refusal and "resume" in refusal


def test_a_changed_function_is_checked_unless_resumed(nodes):
    before = nodes.integrate(growth, checkpoint="runs")
    assert nodes.integrate(lambda node: growth(node), checkpoint="runs").estimate == before.estimate
    for changed in (lambda node: 100 * growth(node), lambda node: 1 / 0, lambda node: {"y": growth(node)}):
        with pytest.raises(ValueError, match="has changed"):
            nodes.integrate(changed, checkpoint="runs")
    assert nodes.integrate(lambda node: 100.0, resume="runs").estimate == before.estimate


def test_a_second_process_is_shut_out(nodes):
    nodes.save("nodes.csv")
    other = "import gibbsquad; gibbsquad.Nodes.load('nodes.csv').integrate(lambda n: n['mu'], resume='runs')"

    def simulate(node):
        if node.number == 2:
            errors.append(subprocess.run([sys.executable, "-c", other], capture_output=True, text=True).stderr)
        return node["mu"]

    errors = []
    nodes.integrate(simulate, checkpoint="runs")
    assert "in use by another process" in errors[0]
    assert subprocess.run([sys.executable, "-c", other]).returncode == 0


@pytest.mark.parametrize(
    "kind", [lambda dose: {0: dose, 1: 0}, lambda dose: [dose, 0], lambda dose: np.array([dose, 0.0])]
)
def test_settings_count_although_the_simulator_writes_among_them(nodes, kind):
    def make(settings):
        def simulate(node):
            settings[1] = node["mu"]
            return settings[0] * settings[1]

        return simulate

    nodes.integrate(make(kind(1)), checkpoint="runs")
    with pytest.raises(ValueError, match="has changed"):
        nodes.integrate(make(kind(100)), checkpoint="runs")


def test_data_that_the_simulator_reads_count(nodes):
    def simulate(node):
        return float(Path("dose").read_text()) * growth(node)

    Path("dose").write_text("1")
    before = nodes.integrate(simulate, checkpoint="runs")
    Path("dose").write_text("1.001")
    with pytest.raises(ValueError, match="has changed"):
        nodes.integrate(simulate, checkpoint="runs")
    Path("dose").write_text("1")
    assert nodes.integrate(simulate, checkpoint="runs").estimate == before.estimate


def test_an_unseeded_simulator_resumes(nodes):
    rng = np.random.default_rng(1)

    def simulate(node):
        return growth(node) + 0.2 * rng.normal()

    before = nodes.integrate(simulate, checkpoint="runs")
    with pytest.warns(gibbsquad.GibbsquadWarning, match="its repeats differ too"):
        assert nodes.integrate(simulate, checkpoint="runs").estimate == before.estimate


def test_runs_that_are_resumed_win_over_a_checkpoint_and_vouch_only_for_themselves(nodes):
    nodes.integrate(growth, checkpoint="runs")
    first = nodes[:10]
    first.integrate(lambda node: 100 * growth(node))
    with pytest.raises(ValueError, match="has changed"):
        nodes.integrate(lambda node: 100 * growth(node), checkpoint="runs", resume=first.runs)
    new = nodes.integrate(lambda node: 100 * growth(node))
    assert nodes.integrate(lambda node: 1 / 0, checkpoint="runs", resume=nodes.runs).estimate == new.estimate
