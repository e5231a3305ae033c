"""`run`'s own time with an instant simulator, beside that of only starting the simulator as often."""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import best_of, gibbsquad, save_draws


def study(draws: Path, count: int, command: list[str]) -> None:
    folder = draws.with_name("study")
    shutil.rmtree(folder, ignore_errors=True)
    gibbsquad("run", draws, "-n", count, "-o", folder, "--quantiles", "0.05,0.95", "--", *command)


def bare(count: int, command: list[str]) -> None:
    for _ in range(count):
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


def main() -> None:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        for rows, dim, count, outputs in [
            (4000, 8, 100, 3),
            (4000, 8, 100, 1000),
            (100_000, 50, 100, 3),
            (10_000, 8, 1000, 3),
        ]:
            draws = save_draws(Path(scratch) / "draws.csv", rng.standard_normal((rows, dim)))
            curve = f'printf "%s%.9g", (t > 1 ? "," : "["), exp(0.3 * a) * sin(b + 4 * t / {outputs})'
            program = f'BEGIN {{ for (t = 1; t <= {outputs}; t++) {curve}; print "]" }}'
            command = ["awk", "-v", "a={x1}", "-v", "b={x2}", program]
            whole, simulator = best_of(2, partial(study, draws, count, command), partial(bare, count, command))
            job = f"{count} runs, {rows} x {dim} draws, {outputs} outputs"
            print(f"{job}: {whole:.1f} s, of which the simulator {simulator:.1f} s", flush=True)


if __name__ == "__main__":
    main()
