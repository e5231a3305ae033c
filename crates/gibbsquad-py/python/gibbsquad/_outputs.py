"""What simulators return, as the named columns that the estimator takes."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Floats, elements, floats

Outputs: TypeAlias = dict[str, Floats]
Table: TypeAlias = list[tuple[str, list[float]]]

UNNAMED = "value"


def of_run(value: Any) -> Outputs:
    """One run's number, array or dict."""
    named = dict(value) if hasattr(value, "keys") else {UNNAMED: value}
    outputs = {str(name): floats(f"output {name!r}", part) for name, part in named.items()}
    if not any(part.size for part in outputs.values()):
        raise ValueError("the run returned no output")
    return outputs


def of_runs(runs: Mapping[int, Outputs], count: int) -> Table:
    """Runs by node number, with NaN for those that are absent."""
    if not runs:
        raise ValueError("no run has finished")
    first = min(runs)
    shapes = _shapes(runs[first])
    stacks = {name: np.full((count, *shape), np.nan) for name, shape in shapes.items()}
    for number, outputs in runs.items():
        if _shapes(outputs) != shapes:
            raise ValueError(
                f"every run needs the same outputs and shapes, but node {first} has {shapes} "
                f"and node {number} has {_shapes(outputs)}"
            )
        for name, part in outputs.items():
            stacks[name][number - 1] = part
    return of_columns(stacks, count)


def of_list(values: Sequence[Any], count: int) -> Table:
    """One run for each node in order, with None for a failed one."""
    if len(values) != count:
        raise ValueError(f"the results need one value for each of the {count} nodes, not {len(values)}")
    return of_runs({number: of_run(value) for number, value in enumerate(values, 1) if value is not None}, count)


def of_columns(columns: Mapping[Any, Any], count: int) -> Table:
    """Arrays whose first axis is the nodes."""
    table: Table = []
    for name, values in columns.items():
        array = floats(f"output {name!r}", values)
        if array.shape[:1] != (count,):
            raise ValueError(
                f"output {name!r} needs one value for each of the {count} nodes along its first axis, "
                f"but has shape {array.shape}"
            )
        table += [(element, column.tolist()) for element, column in elements(str(name), array)]
    return table


def write_csv(path: Path, columns: Mapping[Any, Any]) -> None:
    """A results file, for the Rust reader to join to the nodes."""
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)
        csv.writer(file).writerows([list(columns), *rows])


def _shapes(outputs: Outputs) -> dict[str, tuple[int, ...]]:
    return {name: part.shape for name, part in outputs.items()}
