"""`--best` against running every draw: its accuracy, its intervals and its time."""

import argparse
import json
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from common import Array, best_of, gibbsquad, save_draws, thin
from decision_problems import PROBLEMS, Problem, suppliers

RUNS = 40
DRAWS = 2000
# The distribution's own answers, which the intervals must hold, come from so many draws.
FOR_THE_TRUTH = 400_000
LEADING = 3


def evpi(values: Array) -> float:
    return float(values.max(1).mean() - values.mean(0).max())


def evppi(column: Array, values: Array) -> float:
    """From a straight line within each of some equally likely ranges."""
    expected = np.zeros_like(values)
    for rows in np.array_split(np.argsort(column), round(len(column) ** 0.3)):
        basis = np.c_[np.ones(len(rows)), column[rows] - column[rows].mean()]
        expected[rows] = basis @ np.linalg.lstsq(basis, values[rows])[0]
    return evpi(expected)


def exact(problem: Problem) -> dict[str, Array]:
    values = problem.values
    return {
        "mean": values.mean(0),
        "chance": np.bincount(values.argmax(1), minlength=values.shape[1]) / len(values),
        "evpi": np.array([evpi(values)]),
        "evppi": np.array([evppi(column, values) for column in problem.draws.T]),
    }


def save_runs(problem: Problem, folder: Path, seed: int) -> list[Path]:
    rows = thin(save_draws(folder / "draws.csv", problem.draws), RUNS, seed)
    names = [f"{name}[o{option}]" for name, values in problem.outputs.items() for option in range(values.shape[1])]
    table = np.c_[1 : RUNS + 1, np.hstack(list(problem.outputs.values()))[rows]]
    np.savetxt(folder / "results.csv", table, "%.10g", ",", header=",".join([".node", *names]), comments="")
    return [folder / "nodes.csv", folder / "results.csv"]


def decide(problem: Problem, folder: Path, seed: int) -> dict[str, Any]:
    """The decision, with a row of an estimate and its two ends for each number that `exact` gives."""
    options = [f"--best={problem.objective}", "--json", *(["--noise=exclude"] if problem.is_noisy else [])]
    decision: dict[str, Any] = json.loads(gibbsquad("estimate", *save_runs(problem, folder, seed), *options))[
        "decision"
    ]
    by_column = sorted(decision["evppi"], key=lambda part: int(part["name"][1:]))
    chances = [option["chance"] for option in decision["options"]]
    numbers = {"mean": decision["options"], "chance": chances, "evpi": [decision["evpi"]], "evppi": by_column}
    for kind, intervals in numbers.items():
        table = np.array([[one[part] for part in ("estimate", "lower", "upper")] for one in intervals], float)
        decision[kind] = np.where(np.isnan(table), [np.nan, -np.inf, np.inf], table)
    return decision


def squared_errors(problem: Problem, decision: dict[str, Any]) -> list[float]:
    """Against all of the same draws, each over the variance of one draw's. EVPPI is measured on EVPI's scale."""
    truth = exact(problem)
    squares = {kind: (decision[kind][:, 0] - values) ** 2 for kind, values in truth.items()}
    regret = problem.values.max(1) - problem.values[:, truth["mean"].argmax()]
    return [
        squares["chance"].sum() / (truth["chance"] * (1 - truth["chance"])).sum(),
        squares["evpi"][0] / regret.var(),
        squares["evppi"][np.argsort(-truth["evppi"])[:LEADING]].mean() / regret.var(),
    ]


def holds(decision: dict[str, Any], truth: dict[str, Array]) -> bool:
    # The truth's own regression gives a little value to a parameter that has none.
    slack = {"evppi": 2e-3 * truth["evpi"][0]}
    is_right = not decision["decided"] or decision["best"] == f"o{truth['mean'].argmax()}"
    return is_right and all(
        np.all((decision[kind][:, 1] <= values) & (values - slack.get(kind, 0) <= decision[kind][:, 2]))
        for kind, values in truth.items()
    )


def accuracy(folder: Path, seeds: range) -> None:
    print("problem: draws that the chances, EVPI and EVPPI are worth; held; EVPI's median width over itself; decided")
    for make in PROBLEMS:
        truth = exact(make(np.random.default_rng(0), FOR_THE_TRUTH))
        trials = []
        for seed in seeds:
            problem = make(np.random.default_rng(seed), DRAWS)
            decision = decide(problem, folder, seed)
            width = np.ptp(decision["evpi"]) / truth["evpi"][0]
            trials.append([*squared_errors(problem, decision), holds(decision, truth), width, decision["decided"]])
        means = np.mean(trials, 0)
        means[4] = np.median(trials, 0)[4]
        print(f"{make.__name__}:", *np.round(1 / means[:3]).astype(int), *(f"{mean:.2f}" for mean in means[3:]))


def speed(folder: Path) -> None:
    sweep = ["--define=net = wtp*effect - cost", "--set=wtp=1000:50000:1000", "--best=net"]
    for draws in (4000, 40_000):
        files = save_runs(suppliers(np.random.default_rng(1), draws, 10, 50), folder, 1)
        options: list[list[str]] = [[], ["--best=30000*effect - cost"], sweep]
        times = best_of(3, *(partial(gibbsquad, "estimate", *files, "--json", *each) for each in options))
        names = ["plain", "one decision", "50 values of a sweep"]
        spelled = [f"{name} {time:.2f} s" for name, time in zip(names, times, strict=True)]
        print(f"10 options, 50 parameters, {draws} draws:", *spelled, sep="  ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["accuracy", "speed"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--trials", type=int, default=100)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.part == "speed":
            speed(Path(scratch))
        else:
            accuracy(Path(scratch), range(arguments.seed, arguments.seed + arguments.trials))


if __name__ == "__main__":
    main()
