"""What `estimate`'s options cost beside a plain one, and what that costs beside another build, as whole processes."""

import argparse
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import BINARY, best_of, save_draws, save_results, thin
from emulator_scale import curves

# Draws, columns, runs and outputs.
SIZES = [(4000, 8, 30, 4), (4000, 30, 100, 4), (4000, 8, 50, 40), (40_000, 8, 100, 10), (4000, 8, 100, 10_000)]
QUESTIONS = ["--quantiles", "0.05,0.5,0.95", "--probability", "y0>1", "--difference", "y1,y0", "--bounds", "y0=0:"]


def estimate(binary: str, folder: Path, *options: str) -> None:
    command = [binary, "--quiet", "estimate", "nodes.csv", "results.csv", "--json", *options]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="the binary of another build")
    against = parser.parse_args().against
    every_option = [*QUESTIONS, "--drivers", "--plot", "a.svg", "--plot-checks", "b.svg", "--predictions", "p.csv"]
    for rows, columns, count, outputs in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            draws = np.random.default_rng(0).standard_normal((rows, columns))
            values = curves(draws[thin(save_draws(folder / "draws.csv", draws), count)], max(outputs // 10, 4))
            save_results(folder / "results.csv", values[:, np.linspace(1, values.shape[1] - 1, outputs).astype(int)])
            jobs = {"plain": partial(estimate, BINARY, folder)}
            if outputs < 1000:
                jobs["every option"] = partial(estimate, BINARY, folder, *every_option)
            if against:
                jobs["the other build"] = partial(estimate, str(against.resolve()), folder)
            plain, *others = best_of(5 if outputs < 1000 else 2, *jobs.values())
            ratios = [f"{name} {time / plain:.2f}x" for name, time in zip(list(jobs)[1:], others, strict=True)]
            print(f"{rows} x {columns} draws, {count} runs, {outputs} outputs: {plain:.2f} s", *ratios, sep="; ")


if __name__ == "__main__":
    main()
