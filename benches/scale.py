"""How `thin` grows with the number of draws and of columns, as a whole process."""

import resource
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import best_of, save_draws, thin


def main() -> None:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        times = []
        for rows, columns, count in [(100_000, 10, 500), (1_000_000, 10, 500), (4000, 5000, 100)]:
            draws = rng.standard_normal((rows, columns))
            job = partial(thin, save_draws(Path(folder) / "draws.csv", draws), count)
            times += best_of(2, job)
            gain = 1 / count / np.mean((draws[job()].mean(0) - draws.mean(0)) ** 2)
            # The largest of any run so far, in KiB on Linux.
            memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
            size = f"{count} of {rows} x {columns}"
            print(f"{size:22} {times[-1]:5.1f} s  at most {memory:4.0f} MiB  means {gain:.1f}x better than random")
    print(f"ten times the draws take {times[1] / times[0]:.1f}x the time (target 13 at most)")


if __name__ == "__main__":
    main()
