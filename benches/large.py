"""Very many draws: reading CSV files against Polars, on one thread and on all, and thinning ten million."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import BINARY, best_of
from features import measure

# Rows, columns and decimals. `None` is every digit.
TABLES = {"long.csv": (2_000_000, 10, 6), "exact.csv": (1_000_000, 10, None), "wide.csv": (4_000, 3_000, None)}
POLARS = """
import sys, time, polars
start = time.perf_counter()
polars.read_csv(sys.argv[1])
print(time.perf_counter() - start)
"""


def write_inputs() -> None:
    rng = np.random.default_rng(0)
    np.save("draws.npy", rng.standard_normal((10_000_000, 10)))
    for name, (rows, columns, decimals) in TABLES.items():
        pl.DataFrame(rng.standard_normal((rows, columns))).write_csv(name, float_precision=decimals)


def compare_reading(name: str, threads: int) -> None:
    rows, columns, _ = TABLES[name]
    limits = {**os.environ, "RAYON_NUM_THREADS": str(threads), "POLARS_MAX_THREADS": str(threads)}
    # Options are checked after reading, so asking for more nodes than draws times the reader alone.
    command = [BINARY, "thin", name, "-o", "nodes.csv", "-n", str(rows + 1)]

    def read() -> None:
        said = subprocess.run(command, env=limits, capture_output=True, text=True, check=False).stderr
        if f"only {rows} draws" not in said:
            raise RuntimeError(said)

    [ours] = best_of(5, read)
    theirs = min(float(subprocess.check_output([sys.executable, "-c", POLARS, name], env=limits)) for _ in range(5))
    print(f"{name}, {rows:,} x {columns:,}, {threads} threads: {ours:.2f} s, {ours / theirs:.2f}x the time of Polars")


def main() -> None:
    if sys.argv[1:] == ["--write"]:
        return write_inputs()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        # A child's peak memory starts from its parent's.
        subprocess.run([sys.executable, __file__, "--write"], check=True)
        for name in TABLES:
            for threads in sorted({1, os.cpu_count() or 1}):
                compare_reading(name, threads)
        cost = measure([BINARY, "--quiet", "thin", "draws.npy", "-o", "nodes.csv"], False)
        print(f"100 of 10,000,000 x 10 ({Path('draws.npy').stat().st_size / 2**20:.0f} MiB): {cost}")


if __name__ == "__main__":
    main()
