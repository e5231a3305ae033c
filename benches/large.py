"""Very many draws: reading a CSV against Polars, on one thread and on all, and thinning ten million."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import BINARY, best_of
from features import measure

# Options are checked after reading, so asking for more nodes than draws times the reader alone.
READ = [BINARY, "thin", "draws.csv", "-o", "nodes.csv", "-n", "3000000"]
POLARS = "import polars, time; t = time.perf_counter(); polars.read_csv('draws.csv'); print(time.perf_counter() - t)"


def write_inputs() -> None:
    draws = np.random.default_rng(0).standard_normal((10_000_000, 10))
    np.save("draws.npy", draws)
    pl.DataFrame(draws[:2_000_000]).write_csv("draws.csv", float_precision=6)


def compare_reading(threads: int) -> None:
    limits = {**os.environ, "RAYON_NUM_THREADS": str(threads), "POLARS_MAX_THREADS": str(threads)}

    def read() -> None:
        said = subprocess.run(READ, env=limits, capture_output=True, text=True, check=False).stderr
        if "only 2000000 draws" not in said:
            raise RuntimeError(said)

    [ours] = best_of(5, read)
    theirs = min(float(subprocess.check_output([sys.executable, "-c", POLARS], env=limits)) for _ in range(5))
    print(f"2,000,000 x 10 as CSV, {threads} threads: {ours:.2f} s, {ours / theirs:.2f}x the time of Polars")


def main() -> None:
    if sys.argv[1:] == ["--write"]:
        return write_inputs()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        # A child's peak memory starts from its parent's.
        subprocess.run([sys.executable, __file__, "--write"], check=True)
        for threads in sorted({1, os.cpu_count() or 1}):
            compare_reading(threads)
        cost = measure([BINARY, "--quiet", "thin", "draws.npy", "-o", "nodes.csv"], False)
        print(f"100 of 10,000,000 x 10 ({Path('draws.npy').stat().st_size / 2**20:.0f} MiB): {cost}")


if __name__ == "__main__":
    main()
