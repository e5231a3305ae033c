"""How `estimate` grows with the number of outputs and of nodes, as a whole process on one core."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import Array, best_of, gibbsquad, save_draws, save_results, thin


def curves(points: Array, length: int) -> Array:
    """Ten damped waves on a logistic rise, each at `length` times."""
    rate, midpoint, period, damping, size = (np.exp(0.2 * points[:, k, None]) for k in range(5))
    times = np.linspace(0, 10, length)
    rise = size / (1 + np.exp(-rate * (times - 4 * midpoint)))
    return np.hstack([rise * (2 + np.exp(-0.1 * k * damping * times) * np.sin(times / period + k)) for k in range(10)])


def main() -> None:
    draws = np.random.default_rng(0).standard_normal((10_000, 8))

    def prepare(folder: Path, rows: int, count: int, length: int, outputs: slice) -> partial[str]:
        folder.mkdir()
        nodes = thin(save_draws(folder / "draws.csv", draws[:rows]), count)
        results = save_results(folder / "results.csv", curves(draws[nodes], length)[:, outputs])
        return partial(gibbsquad, "estimate", folder / "nodes.csv", results, "--threads", 1, "--json")

    with tempfile.TemporaryDirectory() as scratch:
        many = prepare(Path(scratch) / "many", 4000, 100, 1000, slice(None))
        for name, options in {"means": [], "means and three quantiles": ["--quantiles", "0.05,0.5,0.95"]}.items():
            ours, plain = best_of(2, partial(many, *options), partial(many, *options, "--estimator", "average"))
            print(f"10,000 outputs, {name}: {ours:.1f} s, {ours / plain:.1f}x the average's (target 15 at most)")
        jobs = [prepare(Path(scratch) / str(count), 10_000, count, 4, slice(1, 4)) for count in (500, 5000)]
        few, most = best_of(2, *jobs)
        print(f"3 outputs at 5,000 nodes: {most:.1f} s, {most / few:.1f}x the time of 500 (target 20 at most)")


if __name__ == "__main__":
    main()
