"""Compares two policies for an outbreak from 30 simulator runs, and checks that against running every draw.

An SEIR model is fitted with NumPyro to four weeks of synthetic case counts. The simulator stands in for a costly one,
and is cheap enough to run on every draw, which gives the answers that the 30 runs try to match.

    pip install numpyro pandas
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
import pandas as pd
from numpy.typing import NDArray
from numpyro.infer import MCMC, NUTS, init_to_median
from scipy.integrate import odeint

import gibbsquad

POPULATION = 100_000
OBSERVED_DAYS = 28
FORECAST = pd.date_range("2027-02-01", periods=90, name="date")
CAPACITY = 9000
QUANTILES = [0.05, 0.5, 0.95]
RUNS = 30
TRUTH = {"r0": 2.5, "latent_days": 3.0, "infectious_days": 4.0, "first_cases": 20.0}

Parameters = Mapping[str, Any] | gibbsquad.Node


def first_state(parameters: Parameters) -> list[Any]:
    """The susceptible, exposed and infectious shares."""
    share = parameters["first_cases"] / POPULATION
    return [1 - 2 * share, share, share]


def slopes(state: Any, parameters: Parameters, contacts: float = 1.0) -> list[Any]:
    susceptible, exposed, infectious = state
    recoveries = infectious / parameters["infectious_days"]
    infections = contacts * parameters["r0"] * susceptible * recoveries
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
    # The data say nothing of a policy that has not been tried.
    numpyro.sample("contacts_cut", dist.Beta(60, 140))
    numpyro.sample("cases", dist.Poisson(expected_cases(parameters)), obs=cases)


def fit(count: int) -> dict[str, NDArray[np.float64]]:
    cases = np.random.default_rng(0).poisson(expected_cases(TRUTH))
    kernel = NUTS(model, dense_mass=True, init_strategy=init_to_median)
    mcmc = MCMC(kernel, num_warmup=500, num_samples=count, progress_bar=False)
    mcmc.run(jax.random.key(0), cases)
    return {name: np.asarray(values, dtype=np.float64) for name, values in mcmc.get_samples().items()}


def simulate(parameters: Parameters) -> dict[str, Any]:
    """The number of infectious people on each day after the data end, under each policy."""
    today = odeint(lambda state, _: slopes(state, parameters), first_state(parameters), [0, OBSERVED_DAYS])[-1]

    def forecast(contacts: float) -> pd.Series:
        states = odeint(lambda state, _: slopes(state, parameters, contacts), today, np.arange(len(FORECAST)))
        return pd.Series(POPULATION * states[:, 2], index=FORECAST)

    curves = {"no action": forecast(1.0), "distancing": forecast(1.0 - parameters["contacts_cut"])}
    return {"infectious": curves, "peak with distancing": curves["distancing"].max()}


def share_explained(x: NDArray[np.float64], y: NDArray[np.float64]) -> float:
    """Var(E[y | x])/Var(y), from the means in 25 equally likely ranges of x."""
    return float(np.var([part.mean() for part in np.array_split(y[np.argsort(x)], 25)]) / y.var())


def compare(result: gibbsquad.Result, draws: dict[str, NDArray[np.float64]]) -> None:
    runs = [simulate(dict(zip(draws, row, strict=True))) for row in zip(*draws.values(), strict=True)]
    curves = np.array([list(run["infectious"].values()) for run in runs])
    peaks = np.array([run["peak with distancing"] for run in runs])
    fan, k = np.quantile(curves, QUANTILES, axis=0), len(runs) // RUNS
    estimate, lower, upper = np.array(list(result["infectious"].quantiles.values())).swapaxes(0, 1)
    every_kth = np.array([np.quantile(curves[first::k][:RUNS], QUANTILES, axis=0) for first in range(k)])

    print(f"\nRMS error of the fan chart, against running all {len(runs)} draws:")
    print(f"  gibbsquad:       {np.sqrt(np.mean((estimate - fan) ** 2)):.3g} people")
    print(f"  every k-th draw: {np.sqrt(np.mean((every_kth - fan) ** 2)):.3g} people (k = {k}, over all starts)")
    print(f"The error bars hold {np.sum((lower <= fan) & (fan <= upper))} of its {fan.size} quantiles.")
    (chance,) = result.probabilities.values()
    print(f"Chance that the peak passes {CAPACITY}: {chance.estimate:.3f}; all draws: {np.mean(peaks > CAPACITY):.3f}")
    for name, share in result["peak with distancing"].drivers()["peak with distancing"].items():
        print(f"Share of {name}: {share:.2f}; all draws: {share_explained(draws[name], peaks):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare two policies for an outbreak from 30 simulator runs.")
    parser.add_argument("--draws", type=int, default=4000, help="the number of posterior draws")
    parser.add_argument("--plot", default="forecast.png", help="the figure, as .png or .svg")
    arguments = parser.parse_args()
    draws = fit(arguments.draws)

    result = gibbsquad.run(draws, simulate, RUNS, quantiles=QUANTILES, probabilities=f"peak with distancing>{CAPACITY}")
    result.plot(arguments.plot, drivers="peak with distancing")
    print(result["peak with distancing"])
    compare(result, draws)


if __name__ == "__main__":
    main()
