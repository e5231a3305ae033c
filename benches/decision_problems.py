"""Made-up decisions whose outputs are cheap at every draw, so that each answer is known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass
class Problem:
    draws: Floats
    outputs: dict[str, Floats]
    """Each with a row for each draw and a column for each option."""
    objective: str
    values: Floats
    """The objective's expected value at each draw, which is maximised."""
    is_noisy: bool = False


def of_health(draws: Floats, cost: Floats, effect: Floats, price: float) -> Problem:
    return Problem(draws, {"cost": cost, "effect": effect}, f"{price}*effect - cost", price * effect - cost)


def screening(rng: np.random.Generator, count: int) -> Problem:
    """A decision tree with five intervals between tests, and products of rates and costs."""
    rate, dwell = rng.lognormal([-5.0, 1.0], [0.25, 0.3], (count, 2)).T
    sensitivity, specificity, cure, uptake = rng.beta([40, 190, 30, 60], [10, 10, 15, 30], (count, 4)).T
    test, biopsy, late, early, years = (rng.gamma(16, mean / 16, count) for mean in (60, 900, 60000, 20000, 8))
    draws = np.c_[rate, dwell, sensitivity, specificity, cure, uptake, test, biopsy, late, early, years]
    tests = np.array([0.1, 0.2, 0.33, 0.5, 1.0])[:, None]
    found = uptake * (1 - np.exp(-sensitivity * dwell * tests))
    cost = 20 * (uptake * tests * (test + (1 - specificity) * biopsy) + rate * (found * early + (1 - found) * late))
    return of_health(draws, cost.T, (25 - 20 * rate * years * (1 - cure * found)).T, 2500)


def vaccines(rng: np.random.Generator, count: int) -> Problem:
    """The final size of an epidemic under four coverages, of which the highest may stop it."""
    draws = rng.lognormal([0.7, -0.35, -4.6, 3.7, 8.5, 1.5], [0.12, 0.1, 0.3, 0.2, 0.3, 0.2], (count, 6))
    spread, efficacy, severity, price, care, years = draws.T
    coverage = np.array([0.0, 0.3, 0.55, 0.8])[:, None]
    open_share = 1 - coverage * np.minimum(efficacy, 1)
    size = open_share
    for _ in range(300):
        size = open_share * (1 - 0.995 * np.exp(-spread * size))
    cost = 8 * price * coverage * (1 + 2 * coverage) + size * severity * care
    return of_health(draws, cost.T, (30 - size * severity * years).T, 20000)


def capacity(rng: np.random.Generator, count: int) -> Problem:
    """Six sizes of a plant, whose sales stop at its capacity."""
    draws = rng.normal([100, 0.03, 12, 5, 0.07, 40, 0.8, 1], [15, 0.012, 1, 0.6, 0.01, 5, 0.04, 0.1], (count, 8))
    demand, growth, price, running, discount, building, scale, _ = draws.T
    sizes, years = np.array([70, 90, 110, 130, 150, 180.0])[:, None, None], np.arange(20)[:, None]
    sold = np.minimum(sizes, demand * np.exp(growth * years))
    income = ((price - running) * sold * np.exp(-discount * years)).sum(1).T
    outlay = (building * 100 * (sizes[:, 0] / 100) ** scale).T
    return Problem(draws, {"income": income, "outlay": outlay}, "income - outlay", income - outlay)


def trial(rng: np.random.Generator, count: int) -> Problem:
    """Three treatments, each simulated on the same 400 patients."""
    draws = rng.lognormal(
        [-1.6, -0.3, -0.45, 8, 7.6, 8.1, -0.3, 9], [0.1, 0.12, 0.15, 0.2, 0.1, 0.1, 0.05, 0.3], (count, 8)
    )
    hazard, first, second, care, first_price, second_price, utility, end_of_life = draws.T
    hazards, prices = (
        hazard * np.array([np.ones(count), first, second]),
        np.array([0 * care, first_price, second_price]),
    )

    def problem(lives: Floats) -> Problem:
        return of_health(draws, ((care + prices) * lives + end_of_life).T, (utility * lives).T, 16000)

    shared, own = rng.normal(size=count), rng.normal(size=(3, count))
    noisy = problem((1 + (0.95 * shared + 0.3 * own) / np.sqrt(400)) / hazards)
    return Problem(draws, noisy.outputs, noisy.objective, problem(1 / hazards).values, is_noisy=True)


def suppliers(rng: np.random.Generator, count: int, options: int = 10, parameters: int = 20) -> Problem:
    """Options that share a large, curved part, and differ by a few parameters each."""
    draws = rng.normal(size=(count, parameters))
    fixed = np.random.default_rng(0)
    shared = np.exp(0.25 * draws @ (fixed.normal(size=parameters) / (1 + np.arange(parameters))))[:, None]
    slopes = fixed.normal(size=(2, 6, options))
    cost = 5e4 * shared + 1500 * draws[:, 2:8] @ slopes[0] + 900 * np.arange(options)
    effect = 10 / shared**0.3 + 0.04 * draws[:, :6] @ slopes[1] + 0.08 * np.sqrt(np.arange(options))
    return of_health(draws, cost, effect, 30000)


PROBLEMS: list[Callable[[np.random.Generator, int], Problem]] = [screening, vaccines, capacity, trial, suppliers]
