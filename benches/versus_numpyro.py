"""`fit` beside NumPyro's 4 × 1,000 NUTS draws of the same model, compilation included, in CPU seconds on one core.

Each is a whole process. Their predictions are compared on 200 rows.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import BINARY, Array, gibbsquad

# Rows, features and classes.
PROBLEMS = [(1000, 10, 10), (1000, 100, 2), (100_000, 10, 2)]


def problem(rows: int, features: int, classes: int) -> Array:
    """The label is the last column."""
    rng = np.random.default_rng(1)
    inputs = rng.normal(size=(rows, features))
    logits = inputs @ rng.normal(size=(features, classes)) * min(1, 3 / np.sqrt(features))
    return np.asarray(np.c_[inputs, (logits + rng.gumbel(size=logits.shape)).argmax(1)])


def fit_with_numpyro(train: Path) -> None:
    import jax
    import numpyro
    import numpyro.distributions as dist

    table = np.loadtxt(train, delimiter=",", skiprows=1)
    inputs, labels = table[:, :-1], table[:, -1].astype(int)
    design = np.c_[(inputs - inputs.mean(0)) / inputs.std(0), np.ones(len(table))]
    shape = (design.shape[1], labels.max() + 1) if labels.max() > 1 else design.shape[1:]

    def model(design: Array, labels: Array) -> None:
        logits = design @ numpyro.sample("theta", dist.Normal().expand(shape).to_event())
        numpyro.sample("y", (dist.Categorical if logits.ndim > 1 else dist.Bernoulli)(logits=logits), obs=labels)

    sampler = numpyro.infer.NUTS(model)
    mcmc = numpyro.infer.MCMC(
        sampler, num_warmup=1000, num_samples=1000, num_chains=4, chain_method="sequential", progress_bar=False
    )
    mcmc.run(jax.random.key(0), design, labels)
    logits = np.einsum("rt,dt...->dr...", design[:200], mcmc.get_samples()["theta"])
    last = jax.nn.softmax(logits)[..., -1] if logits.ndim > 2 else jax.nn.sigmoid(logits)
    np.save(train.with_suffix(".npy"), last.mean(0))


def cpu_seconds(*command: object) -> float:
    def spent() -> float:
        return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))

    before = spent()
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    return spent() - before


def main() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        train, test, model = (Path(scratch) / name for name in ("train.csv", "test.csv", "model.json"))
        for rows, features, classes in PROBLEMS:
            table, header = problem(rows, features, classes), ",".join([*(f"x{k}" for k in range(features)), "y"])
            for path, part in [(train, table), (test, table[:200])]:
                np.savetxt(path, part, "%.6g", ",", header=header, comments="")
            ours = cpu_seconds(BINARY, "--quiet", "--threads", 1, "fit", train, "--label", "y", "-o", model)
            theirs = cpu_seconds(sys.executable, __file__, train)
            lines = gibbsquad("predict", model, test).splitlines()
            gap = np.loadtxt(lines, delimiter=",", skiprows=1, usecols=classes) - np.load(train.with_suffix(".npy"))
            print(
                f"{rows} rows, {features} features, {classes} classes: {ours:.1f} s against {theirs:.1f} s, "
                f"{theirs / ours:.1f}× faster; they agree to {np.abs(gap).max():.4f}",
                flush=True,
            )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        fit_with_numpyro(Path(sys.argv[1]))
    else:
        main()
