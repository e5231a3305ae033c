"""What the benchmark scripts share."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Rows = NDArray[np.int64]

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("GIBBSQUAD", str(ROOT / "target/release/gibbsquad"))


def gibbsquad(*arguments: object) -> str:
    """Runs the binary, and returns what it printed."""
    command = [BINARY, "--quiet", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def best_of(rounds: int, *jobs: Callable[[], object]) -> list[float]:
    """Each job's shortest time. The jobs take turns, so that a busy spell slows them alike."""
    times = [[seconds(job) for job in jobs] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def save_draws(path: Path, draws: Array) -> Path:
    header = ",".join(f"x{k}" for k in range(draws.shape[1]))
    np.savetxt(path, draws, "%.9g", ",", header=header, comments="")
    return path


def save_results(path: Path, values: Array) -> Path:
    """`values` has a row for each node."""
    header = ",".join([".node", *(f"y{k}" for k in range(values.shape[1]))])
    np.savetxt(path, np.c_[1 : len(values) + 1, values], "%.9g", ",", header=header, comments="")
    return path


def thin(draws: Path, count: int, seed: int = 1) -> Rows:
    """The rows that `gibbsquad thin` picks, counted from 0."""
    nodes = draws.with_name("nodes.csv")
    gibbsquad("thin", draws, "-n", count, "--seed", seed, "-o", nodes, "--force")
    return np.loadtxt(nodes, np.int64, delimiter=",", skiprows=1, usecols=1) - 1
