"""The ngspice recipe's 30 runs against running ngspice on every draw, for fresh draws and seeds."""

import csv
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import ROOT, Array, gibbsquad
from scipy.interpolate import CubicSpline

NETLIST = ROOT / "fixtures/programs/circuit.cir"
NAMES = ["resistance", "inductance", "capacitance"]
DRAWS, RUNS, TRIALS = 1000, 30, 10
LEVELS = [0.05, 0.95]


def fresh_draws(rng: np.random.Generator) -> Array:
    """From the log-normal distribution that fits the recipe's."""
    logs = np.log(np.loadtxt(NETLIST.with_suffix(".csv"), delimiter=",", skiprows=1))
    return np.exp(rng.multivariate_normal(logs.mean(axis=0), np.cov(logs.T), DRAWS))


def simulate(draw: Array, times: Array) -> Array:
    netlist = NETLIST.read_text().format(**dict(zip(NAMES, draw, strict=True)))
    printed = subprocess.run(["ngspice", "-b"], input=netlist, capture_output=True, text=True, check=True).stdout
    rows = [line.split() for line in printed.splitlines() if line[:1].isdigit()]
    _, own_times, voltage = np.array(rows, dtype=float).T
    return np.asarray(CubicSpline(own_times, voltage)(times))


def estimate(draws: Array, seed: int) -> tuple[Array, Array]:
    """The times after the first, and for each the mean and each quantile with the ends of its interval."""
    with tempfile.TemporaryDirectory() as scratch:
        path, study = Path(scratch, "draws.csv"), Path(scratch, "study")
        np.savetxt(path, draws, "%.17g", ",", header=",".join(NAMES), comments="")
        options = ["-n", RUNS, "--seed", seed, "--quantiles", ",".join(map(str, LEVELS)), "--template", NETLIST]
        gibbsquad("run", path, "-o", study, *options, "--", "ngspice", "-b", NETLIST.name)
        header, _, *rows = csv.reader((study / "estimates.csv").read_text().splitlines())
    times = np.array([row[0].removeprefix("v(out)[").removesuffix("]") for row in rows], dtype=float)
    numbers = np.array([row[1:4] + row[len(header) - 3 * len(LEVELS) :] for row in rows], dtype=float)
    return times, numbers.reshape(len(times), -1, 3)


def summaries(curves: Array) -> Array:
    return np.column_stack([curves.mean(axis=0), *np.quantile(curves, LEVELS, axis=0)])


def main() -> None:
    errors, held = [], 0
    for seed in range(1, TRIALS + 1):
        rng = np.random.default_rng(1000 + seed)
        draws = fresh_draws(rng)
        times, answers = estimate(draws, seed)
        curves = np.array([simulate(draw, times) for draw in draws])
        truth, sds = summaries(curves), curves.std(axis=0)[:, None]
        held += bool(np.all((answers[..., 1] <= truth) & (truth <= answers[..., 2])))
        random = [summaries(rng.choice(curves, RUNS, replace=False)) for _ in range(100)]
        errors.append([np.mean(((it - truth) / sds) ** 2, axis=(0, 1)) for it in (answers[None, ..., 0], random)])
    for name, (mean, *quantiles) in zip(["gibbsquad", "random draws"], np.mean(errors, axis=0), strict=True):
        print(f"{name}: rms error in sds, means {np.sqrt(mean):.4f}, quantiles {np.sqrt(np.mean(quantiles)):.4f}")
    print(f"all intervals held in {held} of {TRIALS} trials")


if __name__ == "__main__":
    main()
