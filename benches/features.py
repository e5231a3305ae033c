"""Each feature's time and peak memory, through the binary and through Python, at a usual size and at ten times that.

Every job is a process of its own. Python's time leaves out its imports and the loading of its arrays, but its memory
does not.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import BINARY, Array, save_draws, save_results, thin

COLUMNS = 12
IMPORTS = "import time, warnings, numpy as np, gibbsquad as g; warnings.simplefilter('ignore')"


class Job(NamedTuple):
    name: str
    arguments: str | None
    setup: str
    call: str | None


def simulate(x: Array, outputs: int) -> Array:
    """A damped oscillation, at so many times."""
    times = np.linspace(0.1, 6, outputs)
    rate, frequency = np.exp(0.3 * x[:, :1]), 2 + 0.2 * x[:, 1:2] + 0.1 * x[:, 2:].mean(1, keepdims=True)
    return np.asarray((3 + x[:, 3:4]) * np.exp(-0.3 * rate * times) * np.cos(frequency * times))


def write_inputs(scale: int) -> None:
    rng = np.random.default_rng(7)
    mixing = np.eye(COLUMNS) + 0.3 * np.tri(COLUMNS, k=-1) * rng.normal(size=(COLUMNS, COLUMNS))
    for name, rows in [("draws", 4000 * scale), ("usual", 4000)]:
        normal = rng.normal(size=(rows, COLUMNS))
        draws = normal @ mixing.T
        save_draws(Path(f"{name}.csv"), draws)
        save_draws(Path(f"{name}-scores.csv"), -normal @ np.linalg.inv(mixing))
    save_results(Path("results.csv"), simulate(draws[thin(Path("usual.csv"), 100)], 100 * scale))
    for name, rows in [("train", 1000 * scale), ("test", 10_000 * scale)]:
        features = rng.normal(size=(rows, 8))
        labels = (features[:, :3] + rng.gumbel(size=(rows, 3))).argmax(1)
        save_draws(Path(f"{name}.csv"), np.c_[features, labels])


def jobs(scale: int) -> Iterator[Job]:
    load = "load = lambda name: np.loadtxt(name + '.csv', delimiter=',', skiprows=1)"
    draws = f"{load}; x = load('draws'); s = load('draws-scores')"
    nodes = f"{load}; nodes = g.Nodes.load('nodes.csv'); y = load('results')[:, 1:]"
    table = f"{load}; t = load('train'); u = load('test')[:, :-1]; c = g.GibbsClassifier()"
    thinning, estimating = "thin draws.csv -o out.csv --force", "estimate nodes.csv results.csv"
    of_draws, of_outputs = f"{4000 * scale} draws", f"{100 * scale} outputs"
    yield Job(f"inspect, {of_draws}", "inspect draws.csv", "", None)
    yield Job(f"thin, {of_draws}", thinning, draws, "g.thin(x)")
    yield Job(
        f"thin, {100 * scale} nodes",
        f"thin usual.csv -o out.csv --force -n {100 * scale}",
        f"{load}; x = load('usual')",
        f"g.thin(x, {100 * scale})",
    )
    yield Job(f"thin --free, {of_draws}", f"{thinning} --free", draws, "g.thin(x, free=True)")
    yield Job(f"thin --plot, {of_draws}", f"{thinning} --plot out.png", draws, "g.thin(x).plot('out.png')")
    for name, options, call in [
        ("estimate", "", ")"),
        ("--estimator average", "--estimator average", "estimator='average')"),
        ("--quantiles", "--quantiles 0.05,0.5,0.95", "quantiles=[0.05, 0.5, 0.95])"),
        ("--drivers", "--drivers", ").drivers()"),
        ("--predictions", "--predictions out.csv", ").predictions()"),
        ("--plot", "--plot out.png", ").plot('out.png')"),
        ("--plot-checks", "--plot-checks out.png", ").plot_checks('out.png')"),
    ]:
        yield Job(f"{name}, {of_outputs}", f"{estimating} {options}", nodes, f"nodes.estimate(y, {call}")
    simulator = "lambda node: node[0], 50, progress=False"
    yield Job(f"run, {of_draws}", "run draws.csv -n 50 -o a -- echo {x0}", draws, f"g.run(x, {simulator})")
    with_scores = "run draws.csv -n 50 -o b --gradients draws-scores.csv -- echo {x0}"
    yield Job(f"run --gradients, {of_draws}", with_scores, draws, f"g.run(x, {simulator}, gradients=s)")
    fit = "c.fit(t[:, :-1], t[:, -1])"
    yield Job(f"fit, {1000 * scale} rows", "fit train.csv --label x8 -o model.json", table, fit)
    yield Job(
        f"predict, {10_000 * scale} rows",
        "predict model.json test.csv -o out.csv",
        f"{table}; {fit}",
        "c.predict_interval(u)",
    )
    student = "lambda x: (-3 * np.log1p(x * x / 5).sum(-1), -6 * x / (5 + x * x))"
    yield Job(f"sample, {3 * scale} dimensions", None, "", f"g.sample({student}, {3 * scale}, batched=True)")


def measure(command: list[str], times_itself: bool) -> str:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        printed = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"{command} failed")
    seconds = float(printed) if times_itself else time.perf_counter() - start
    return f"{seconds:.2f} s, {usage.ru_maxrss / 1024:.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", type=int, help=argparse.SUPPRESS)
    if scale := parser.parse_args().write:
        return write_inputs(scale)
    print("| Job | Binary | Python |\n|---|---|---|")
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            # A child's peak memory starts from its parent's.
            subprocess.run([sys.executable, __file__, "--write", str(scale)], check=True)
            for name, arguments, setup, call in jobs(scale):
                script = f"{IMPORTS}\n{setup}\nstart = time.perf_counter()\n{call}\nprint(time.perf_counter() - start)"
                binary = measure([BINARY, "--quiet", *arguments.split()], False) if arguments else ""
                python = measure([sys.executable, "-c", script], True) if call else ""
                print(f"| {name} | {binary} | {python} |", flush=True)


if __name__ == "__main__":
    main()
