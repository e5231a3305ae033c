"""The drivers' shares and an 8% event's chance from few runs, against those from running every draw.

Give folders that hold a `draws.csv` and an `outputs.csv` for each simulator.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
from common import Array, gibbsquad, save_draws, save_results, thin
from scipy.interpolate import BSpline

RUNS = (30, 100)
CHANCE = 0.08
CEILING = 10_000  # precision beyond that of so many draws earns nothing


def true_shares(x: Array, outputs: Array) -> Array:
    """The adjusted R² of a cubic spline with knots at the quantiles of x."""
    knots = np.unique(np.quantile(x, np.linspace(0, 1, 11)))
    if len(knots) < 2:
        return np.zeros(outputs.shape[1])
    basis = BSpline.design_matrix(x, np.r_[[knots[0]] * 3, knots, [knots[-1]] * 3], 3).toarray()
    coefficients, _, rank, _ = np.linalg.lstsq(basis, outputs)
    left = ((outputs - basis @ coefficients) ** 2).sum(0) / (len(x) - rank)
    return np.asarray(np.maximum(1 - left / outputs.var(0), 0))


def trial(file: Path, outputs: Array, shares: Array, runs: int, seed: int) -> Array:
    """For each output: its worst share's error, whether that is called reliable, and the chance's error."""
    results = save_results(file.with_name("results.csv"), outputs[thin(file, runs, seed)])
    thresholds = np.quantile(outputs, 1 - CHANCE, axis=0)
    events = [f"--probability=y{k}>{threshold}" for k, threshold in enumerate(thresholds)]
    report = json.loads(gibbsquad("estimate", file.with_name("nodes.csv"), results, "--drivers", "--json", *events))
    rows = []
    for k, (output, chance) in enumerate(zip(report["outputs"], report["probabilities"], strict=True)):
        errors = [abs(driver["share"] - shares[int(driver["name"][1:]), k]) for driver in output["drivers"]]
        miss = chance["estimate"] - np.mean(outputs[:, k] > thresholds[k])
        rows.append([max(errors, default=0), output["drivers_reliable"], miss])
    return np.array(rows)


def summary(rows: Array) -> str:
    errors, is_reliable = rows[:, 0], rows[:, 1] > 0
    within = (
        f"{np.mean(errors[is_reliable] <= 0.05):.0%}, worst {errors[is_reliable].max():.2f}"
        if any(is_reliable)
        else "-"
    )
    worth = CHANCE * (1 - CHANCE) / (np.mean(rows[:, 2] ** 2) + CHANCE * (1 - CHANCE) / CEILING)
    return f"reliable {is_reliable.mean():4.0%}; of those within 0.05: {within:16}; the chance is worth {worth:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=4)
    arguments = parser.parse_args()
    found: dict[int, list[Array]] = {runs: [] for runs in RUNS}
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(path for folder in arguments.folders for path in folder.glob("*/draws.csv")):
            draws, outputs = (
                np.loadtxt(path.with_name(name), delimiter=",", skiprows=1, ndmin=2)
                for name in ("draws.csv", "outputs.csv")
            )
            file = save_draws(Path(scratch) / "draws.csv", draws)
            shares = np.array([true_shares(column, outputs) for column in draws.T])
            for runs in RUNS:
                rows = np.vstack([trial(file, outputs, shares, runs, seed + 1) for seed in range(arguments.seeds)])
                found[runs].append(rows)
                print(f"{path.parent.name:14} {runs:3} runs: {summary(rows)}", flush=True)
    for runs, parts in found.items():
        print(f"{'all':14} {runs:3} runs: {summary(np.vstack(parts))}")


if __name__ == "__main__":
    main()
