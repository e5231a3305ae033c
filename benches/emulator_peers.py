"""Accuracy and time of `estimate` beside BoTorch's Gaussian process and OpenTURNS' sparse chaos, on one core.

The peers are fitted to runs that goodpoints chooses. Each simulator's best peer is picked on the very errors that are
reported, for means and for quantiles apart.
"""

import json
import tempfile
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import openturns as ot
import torch
import uqtestfuns
from botorch.fit import fit_gpytorch_mll
from botorch.models import SingleTaskGP
from botorch.models.transforms import Normalize
from common import Array, Rows, gibbsquad, save_draws, save_results, thin
from goodpoints import kt
from gpytorch.mlls import ExactMarginalLogLikelihood
from scipy.spatial.distance import cdist
from scipy.stats import gmean, iqr

RUNS = (30, 100)
PROBABILITIES = np.array([0.05, 0.5, 0.95])
CEILING = 10_000  # precision beyond that of so many draws earns nothing
FUNCTIONS = ("Borehole", "Piston20D", "WingWeight", "OTLCircuit20D", "DampedOscillator", "Friedman10D", "Ishigami")


class Simulator(NamedTuple):
    name: str
    file: Path
    draws: Array
    outputs: Array


class Prediction(NamedTuple):
    """One output at every draw: its expected value, a simulated one, and the seconds that the fit took."""

    means: Array
    samples: Array
    seconds: float


Peer = Callable[[Array, Array, Array], Prediction]


def simulators(folders: list[Path], scratch: Path) -> Iterator[Simulator]:
    for file in sorted(file for folder in folders for file in folder.glob("*/draws.csv")):
        tables = (
            np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2) for path in (file, file.with_name("outputs.csv"))
        )
        copy = scratch / "draws.csv"
        copy.write_bytes(file.read_bytes())
        yield Simulator(file.parent.name, copy, *tables)
    for name in () if folders else FUNCTIONS:
        function = getattr(uqtestfuns, name)()
        draws = function.prob_input.get_sample(4000, rng=np.random.default_rng(0))
        yield Simulator(name, save_draws(scratch / "draws.csv", draws), draws, function(draws)[:, None])


def kernel_thinning(draws: Array, count: int, seed: int) -> Rows:
    """goodpoints halves its input, so it gets the most random draws that halve down to `count`."""
    halvings = int(np.log2(len(draws) / count))
    rows = np.random.default_rng(seed).permutation(len(draws))[: count << halvings]
    scores = (draws[rows] - draws.mean(0)) / np.where(draws.std(0) > 0, draws.std(0), 1)
    gram = np.exp(-cdist(scores, scores, "sqeuclidean") / (2 * draws.shape[1]))
    return np.asarray(rows[kt.thin_K(gram, gram, halvings, seed=seed, unique=True)])


def botorch(inputs: Array, values: Array, draws: Array) -> Prediction:
    start = time.perf_counter()
    model = SingleTaskGP(
        torch.tensor(inputs), torch.tensor(values[:, None]), input_transform=Normalize(inputs.shape[1])
    )
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    seconds = time.perf_counter() - start
    with torch.no_grad():
        parts = [model.posterior(part, observation_noise=True) for part in torch.tensor(draws).split(500)]
        means = torch.cat([part.mean for part in parts]).numpy().ravel()
        sds = torch.cat([part.variance for part in parts]).sqrt().numpy().ravel()
    return Prediction(means, means + sds * np.random.default_rng(0).standard_normal(len(draws)), seconds)


def botorch_in_logs(inputs: Array, values: Array, draws: Array) -> Prediction:
    is_positive = (draws > 0).all(0)
    inputs, draws = (np.log(points, out=points.copy(), where=is_positive) for points in (inputs, draws))
    if (values <= 0).any():
        return botorch(inputs, values, draws)
    means, samples, seconds = botorch(inputs, np.log(values), draws)
    return Prediction(np.exp(means), np.exp(samples), seconds)


def chaos(inputs: Array, values: Array, draws: Array) -> Prediction:
    """Least-angle Hermite chaos of degree 3 in the standardised inputs, or of degree 1 if they are many."""
    dim, mean, sd = draws.shape[1], draws.mean(0), np.where(draws.std(0) > 0, draws.std(0), 1)
    start = time.perf_counter()
    basis = ot.OrthogonalProductPolynomialFactory([ot.HermiteFactory()] * dim)
    terms = ot.FixedStrategy(basis, basis.getEnumerateFunction().getBasisSizeFromTotalDegree(3 if dim <= 25 else 1))
    selection = ot.LeastSquaresStrategy(ot.LeastSquaresMetaModelSelectionFactory())
    algorithm = ot.FunctionalChaosAlgorithm((inputs - mean) / sd, values[:, None], ot.Normal(dim), terms, selection)
    algorithm.run()
    seconds = time.perf_counter() - start
    means = np.array(algorithm.getResult().getMetaModel()((draws - mean) / sd)).ravel()
    return Prediction(means, means, seconds)


PEERS: dict[str, Peer] = {"BoTorch": botorch, "BoTorch in logs": botorch_in_logs, "OpenTURNS": chaos}


def errors(truth: Array, mean: float, quantiles: Array) -> list[float]:
    """The squared errors of the mean and of the quantiles, over those of one draw. A quantile's is in probability."""
    slack = 1e-3 * iqr(truth)
    below, up_to = (np.mean(truth <= quantiles[:, None] + side * slack, 1) for side in (-1, 1))
    misses = PROBABILITIES - np.clip(PROBABILITIES, below, up_to)
    return [(mean - truth.mean()) ** 2 / truth.var(), np.mean(misses**2 / (PROBABILITIES * (1 - PROBABILITIES)))]


def trial(simulator: Simulator, count: int, seed: int) -> Iterator[tuple[str, list[float], float]]:
    """For each output and method, the errors and the seconds."""
    _, file, draws, outputs = simulator
    results = save_results(file.with_name("results.csv"), outputs[thin(file, count, seed)])
    options = ["--threads", 1, "--json", "--quantiles", ",".join(map(str, PROBABILITIES))]
    start = time.perf_counter()
    printed = gibbsquad("estimate", file.with_name("nodes.csv"), results, *options)
    seconds = (time.perf_counter() - start) / outputs.shape[1]
    rows = kernel_thinning(draws, count, seed)
    for truth, ours in zip(outputs.T, json.loads(printed)["outputs"], strict=True):
        yield (
            "gibbsquad",
            errors(truth, ours["estimate"], np.array([q["estimate"] for q in ours["quantiles"]])),
            seconds,
        )
        quantiles = partial(np.quantile, q=PROBABILITIES)
        yield "goodpoints", errors(truth, truth[rows].mean(), quantiles(truth[rows])), 0.0
        for name, peer in PEERS.items():
            fit = peer(draws[rows], truth[rows], draws)
            yield name, errors(truth, fit.means.mean(), quantiles(fit.means)), fit.seconds
            yield f"{name}, sampled", errors(truth, fit.samples.mean(), quantiles(fit.samples)), fit.seconds


def compare(simulator: Simulator, count: int, seeds: int) -> list[float]:
    """Our worth and the best peer's, for means and for quantiles; and BoTorch's time to fit over our whole time."""
    squares: dict[str, list[list[float]]] = defaultdict(list)
    times: dict[str, list[float]] = defaultdict(list)
    for seed in range(1, seeds + 1):
        for name, error, seconds in trial(simulator, count, seed):
            squares[name].append(error)
            times[name].append(seconds)
    worths = {
        name: gmean(1 / (np.reshape(all_, (seeds, -1, 2)).mean(0) + 1 / CEILING)) for name, all_ in squares.items()
    }
    ours = worths.pop("gibbsquad")
    best = np.nanmax(list(worths.values()), 0)
    return [ours[0], best[0], ours[1], best[1], float(np.median(times["BoTorch"]) / np.median(times["gibbsquad"]))]


def report(folders: list[Path], seeds: int) -> None:
    torch.set_num_threads(1)
    ot.Log.Show(ot.Log.NONE)
    warnings.simplefilter("ignore")
    for count in RUNS:
        print(f"\n| Worth of {count} runs | Means | Best peer | Quantiles | Best peer | Faster than BoTorch |")
        print("|---" * 6 + "|")
        rows = []
        with tempfile.TemporaryDirectory() as scratch:
            for simulator in simulators(folders, Path(scratch)):
                rows.append(compare(simulator, count, seeds))
                show(simulator.name, rows[-1])
        show("geometric mean", gmean(rows))


def show(name: str, row: list[float]) -> None:
    print(f"| {name} | " + " | ".join(f"{worth:.0f}" for worth in row[:-1]) + f" | {row[-1]:.1f}× |", flush=True)
