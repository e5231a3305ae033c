"""What the benchmark scripts share."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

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
