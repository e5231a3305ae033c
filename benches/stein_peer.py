"""Stein nodes among draws beside the stein-thinning package, under its own kernel and its own discrepancy."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from common import ROOT, Array, Rows, save_draws
from stein_thinning.kernel import make_imq
from stein_thinning.thinning import thin

NODES = 100
REPEATS = 3


def posteriors() -> dict[str, tuple[Array, Array]]:
    """Draws of about unit scale, with their scores."""
    rng = np.random.default_rng(0)
    normal, wide, heavy = rng.normal(size=(4000, 5)), rng.normal(size=(40_000, 20)), rng.standard_t(5, (4000, 3))
    skewed = np.log(rng.gamma(2, size=(20_000, 2)))
    return {
        "normal, 4,000 × 5": (normal, -normal),
        "Student t(5), 4,000 × 3": (heavy, -6 * heavy / (5 + heavy**2)),
        "log-gamma, 20,000 × 2": (skewed, 2 - np.exp(skewed)),
        "normal, 40,000 × 20": (wide, -wide),
    }


def discrepancy(draws: Array, scores: Array, rows: Rows) -> float:
    first, second = (rows[side].ravel() for side in np.indices((len(rows),) * 2))
    return float(np.sqrt(make_imq(draws, "id")(draws[first], draws[second], scores[first], scores[second]).mean()))


def ours(files: list[Path]) -> tuple[float, Rows]:
    example = ["--manifest-path", ROOT / "Cargo.toml", "--package", "gibbsquad-benches", "--example", "stein_nodes"]
    command = ["cargo", "run", "--quiet", "--release", "--locked", *example, "--", *files, NODES]
    seconds, *rows = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout.split()
    return float(seconds), np.array(list(map(int, rows)))


def theirs(draws: Array, scores: Array) -> tuple[float, Rows]:
    start = time.perf_counter()
    rows = thin(draws, scores, NODES, standardize=False, preconditioner="id")
    return time.perf_counter() - start, rows


def report() -> None:
    print(f"{NODES} nodes: the Stein discrepancy and the best of {REPEATS} times, ours against stein-thinning's")
    with tempfile.TemporaryDirectory() as scratch:
        for name, (draws, scores) in posteriors().items():
            files = [save_draws(Path(scratch) / file, table) for file, table in [("x.csv", draws), ("g.csv", scores)]]
            turns = [(ours(files), theirs(draws, scores)) for _ in range(REPEATS)]
            times = [min(turn[side][0] for turn in turns) for side in (0, 1)]
            errors = [discrepancy(draws, scores, rows) for _, rows in turns[0]]
            print(f"{name}: {errors[0]:.4f} against {errors[1]:.4f}; {times[0]:.3f} s against {times[1]:.3f} s")
