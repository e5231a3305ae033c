"""Accuracy and time of gibbsquad, goodpoints and coreax on the same draws: 64 of 4,096.

Each peer is given its best of several bandwidths, picked on the very functions that it is scored on.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import coreax.data
import coreax.kernels
import coreax.solvers
import jax.numpy as jnp
import matplotlib.pyplot as plt
import numpy as np
from common import Array, Rows, save_draws, thin
from goodpoints.compress import compresspp_kt
from matplotlib.ticker import LogLocator

DRAWS, NODES, SEEDS = 4096, 64, 5
BANDWIDTHS = (0.25, 1.0, 4.0)  # the Gaussian kernel's squared length over the dimension

Method = Callable[[int], Rows]


def synthetic() -> Iterator[tuple[str, Array]]:
    rng = np.random.default_rng(0)

    def normal(dim: int) -> Array:
        return rng.standard_normal((DRAWS, dim))

    yield "normal, d = 8", normal(8)
    yield "correlated, d = 30", normal(4) @ rng.standard_normal((4, 30)) + normal(30)
    yield "three modes, d = 5", normal(5) + 4 * rng.standard_normal((3, 5))[rng.choice(3, DRAWS, p=[0.6, 0.3, 0.1])]
    yield "Student t(3), d = 6", normal(6) / np.sqrt(rng.chisquare(3, (DRAWS, 1)) / 3)
    yield "counts and scales, d = 6", np.hstack([rng.poisson(2, (DRAWS, 3)), np.exp(normal(3))])


def from_file(path: Path) -> tuple[str, Array]:
    with path.open() as file:
        columns = [k for k, name in enumerate(file.readline().split(",")) if not name.startswith(".")]
        return path.stem, np.loadtxt(file, delimiter=",", usecols=columns, max_rows=DRAWS, ndmin=2)


def integrands(scores: Array) -> Array:
    """Means, products, sigmoids, kinks and thresholds, each scaled to mean 0 and variance 1 over the draws."""
    rng = np.random.default_rng(1)
    first, second = (scores[:, rng.integers(scores.shape[1], size=100)] for _ in range(2))
    ridges, offsets = scores @ rng.standard_normal((scores.shape[1], 100)), rng.uniform(-1, 1, 100)
    ridges = ridges / ridges.std(0) - offsets
    values = np.hstack([first, first * second, np.tanh(ridges), np.maximum(ridges, 0), second > offsets])
    values = values[:, values.std(0) > 0]
    return np.asarray((values - values.mean(0)) / values.std(0))


def kernel_thinning(scores: Array, squared_length: float, seed: int) -> Rows:
    return np.asarray(compresspp_kt(scores, b"gaussian", k_params=np.array([2 * squared_length]), g=4, seed=seed))


def herding(scores: Array, squared_length: float, _seed: int) -> Rows:
    kernel = coreax.kernels.SquaredExponentialKernel(length_scale=squared_length**0.5)
    subset, _ = coreax.solvers.KernelHerding(NODES, kernel).reduce(coreax.data.Data(jnp.asarray(scores)))
    return np.asarray(subset.unweighted_indices)


def measure(method: Method, values: Array) -> tuple[float, float]:
    """Effective draws, and the shortest time, which leaves out any compilation."""
    errors, times = [], []
    for seed in range(1, SEEDS + 1):
        start = time.perf_counter()
        rows = method(seed)
        times.append(time.perf_counter() - start)
        errors.append(np.mean(values[rows].mean(0) ** 2))
    return float(1 / np.mean(errors)), min(times)


def compare(draws: Array, folder: Path) -> dict[str, tuple[float, float]]:
    scores = (draws - draws.mean(0)) / draws.std(0)
    values, lengths = integrands(scores), [share * draws.shape[1] for share in BANDWIDTHS]
    results = {"gibbsquad": measure(partial(thin, save_draws(folder / "draws.csv", draws), NODES), values)}
    for name, peer in {"goodpoints": kernel_thinning, "coreax": herding}.items():
        results[name] = max(measure(partial(peer, scores, length), values) for length in lengths)
    return results


def report(files: list[Path], plot: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        results = {name: compare(draws, Path(folder)) for name, draws in [*synthetic(), *map(from_file, files)]}

    methods = list(next(iter(results.values())))
    print(f"| Effective draws (seconds) | {' | '.join(methods)} |\n{'|---' * (len(methods) + 1)}|")
    for name, row in results.items():
        print(f"| {name} | " + " | ".join(f"{worth:.0f} ({seconds:.3f})" for worth, seconds in row.values()) + " |")
    figure, axes = plt.subplots(1, 2, sharey=True, figsize=(10, 1.5 + 0.4 * len(results)), layout="constrained")
    for k, (axis, label) in enumerate(zip(axes, [f"effective draws of {NODES} nodes", "seconds"], strict=True)):
        for method in methods:
            axis.semilogx([row[method][k] for row in results.values()], list(results), "o", label=method)
        axis.set_xlabel(label)
        axis.grid(alpha=0.3)
        axis.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.xaxis.set_major_formatter("{x:g}")
        axis.minorticks_off()
    axes[1].legend(loc="upper left", bbox_to_anchor=(1, 1))
    plot.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(plot, dpi=120)
