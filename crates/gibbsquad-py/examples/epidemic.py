"""Forecasts an outbreak from 100 simulator runs, and compares that with taking every k-th draw.

An SEIR model is fitted with NumPyro to four weeks of synthetic case counts. The simulator stands in for a costly one,
and is cheap enough to run on every draw, which gives the answer that both choices of 100 runs try to match.

    pip install numpyro
    python epidemic.py --plot forecast.png
"""

import argparse
from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpy.typing import NDArray
from numpyro.infer import MCMC, NUTS, init_to_median
from scipy.integrate import odeint

import gibbsquad

POPULATION = 100_000
OBSERVED_DAYS = 28
FORECAST_DAYS = 90
RUNS = 100
TRUTH = {"r0": 2.5, "latent_days": 3.0, "infectious_days": 4.0, "first_cases": 20.0}

Parameters = Mapping[str, Any] | gibbsquad.Node


def first_state(parameters: Parameters) -> list[Any]:
    """The susceptible, exposed and infectious shares."""
    share = parameters["first_cases"] / POPULATION
    return [1 - 2 * share, share, share]


def slopes(state: Any, parameters: Parameters) -> list[Any]:
    susceptible, exposed, infectious = state
    recoveries = infectious / parameters["infectious_days"]
    infections = parameters["r0"] * susceptible * recoveries
    onsets = exposed / parameters["latent_days"]
    return [-infections, infections - onsets, onsets - recoveries]


def expected_cases(parameters: Parameters) -> jax.Array:
    """Daily onsets, by the midpoint rule in steps of one day."""

    def step(state: jax.Array, _: None) -> tuple[jax.Array, jax.Array]:
        middle = state + 0.5 * jnp.array(slopes(state, parameters))
        return state + jnp.array(slopes(middle, parameters)), POPULATION * middle[1] / parameters["latent_days"]

    return jax.lax.scan(step, jnp.array(first_state(parameters)), length=OBSERVED_DAYS)[1]


def model(cases: NDArray[np.int64]) -> None:
    priors = {"r0": (2.0, 0.3), "latent_days": (3.0, 0.2), "infectious_days": (4.0, 0.2), "first_cases": (10.0, 1.0)}
    parameters = {name: numpyro.sample(name, dist.LogNormal(np.log(mid), sd)) for name, (mid, sd) in priors.items()}
    numpyro.sample("cases", dist.Poisson(expected_cases(parameters)), obs=cases)


def fit(count: int) -> dict[str, NDArray[np.float64]]:
    cases = np.random.default_rng(0).poisson(expected_cases(TRUTH))
    kernel = NUTS(model, dense_mass=True, init_strategy=init_to_median)
    mcmc = MCMC(kernel, num_warmup=500, num_samples=count, progress_bar=False)
    mcmc.run(jax.random.key(0), cases)
    return {name: np.asarray(values, dtype=np.float64) for name, values in mcmc.get_samples().items()}


def simulate(parameters: Parameters) -> dict[str, NDArray[np.float64]]:
    """The number of infectious people on each day after the data end."""
    days = np.arange(OBSERVED_DAYS + FORECAST_DAYS)
    states = odeint(lambda state, _: slopes(state, parameters), first_state(parameters), days)
    return {"infectious": POPULATION * states[OBSERVED_DAYS:, 2]}


def main() -> None:
    parser = argparse.ArgumentParser(description="Forecast an outbreak from 100 simulator runs.")
    parser.add_argument("--draws", type=int, default=10_000, help="the number of posterior draws")
    parser.add_argument("--plot", default="forecast.png", help="the band, as .png or .svg")
    arguments = parser.parse_args()
    draws = fit(arguments.draws)

    nodes = gibbsquad.thin(draws, RUNS, seed=1)
    result = nodes.integrate(simulate, quantiles=[0.1, 0.9])
    result.plot(arguments.plot)
    print(result)

    rows = (dict(zip(draws, row, strict=True)) for row in zip(*draws.values(), strict=True))
    every_run = np.array([simulate(row)["infectious"] for row in rows])
    answer, k = every_run.mean(axis=0), arguments.draws // RUNS
    every_kth = np.array([every_run[first::k][:RUNS].mean(axis=0) for first in range(k)])
    covered = np.sum((result.lower <= answer) & (answer <= result.upper))
    print(f"\nRMS error of the mean forecast, against running all {arguments.draws} draws:")
    print(f"  gibbsquad nodes: {np.sqrt(np.mean((result.estimate - answer) ** 2)):.3g} people")
    print(f"  every k-th draw: {np.sqrt(np.mean((every_kth - answer) ** 2)):.3g} people (k = {k}, over all starts)")
    print(f"The band holds that answer on {covered} of {FORECAST_DAYS} days.")


if __name__ == "__main__":
    main()
