"""The record of a simulator's runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _outputs
from ._arrays import Floats
from ._node import Node
from ._notes import warn


@dataclass(eq=False)
class Runs:
    """What `run` or `Nodes.integrate` has done so far, by node number."""

    nodes: Sequence[Node]
    finished: dict[int, dict[str, Floats]] = field(default_factory=dict)
    """Each finished run's outputs by name. A plain number or array has the name `value`."""
    errors: dict[int, BaseException] = field(default_factory=dict)
    """Why each failed run failed."""
    plan: str | None = None
    """The nodes that the rounds of `run` have chosen, for it to go on from."""

    def finished_for(self, nodes: Sequence[Node]) -> dict[int, dict[str, Floats]]:
        """The finished runs, once `nodes` are seen to be these nodes, an extension or a first part of them."""
        pairs = zip(self.nodes, nodes, strict=False)
        if any(ours.names != theirs.names or not np.array_equal(ours.values, theirs.values) for ours, theirs in pairs):
            raise ValueError("these runs are stale: they come from other nodes")
        return {number: run for number, run in self.finished.items() if number <= len(nodes)}

    def map(self, function: Callable[[dict[str, Any]], Any]) -> "Runs":
        """The runs of a simulator that returns `function(outputs)`, for `Nodes.estimate`. Nothing is run again.

        `function` gets a run as a dict of NumPy arrays, nested as the simulator's was; a bare number or array is named
        `value`. It may return whatever a simulator may. An array that keeps its name and shape keeps its labels, and a
        value that is not finite is a gap.
        """
        mapped = Runs(self.nodes, errors=dict(self.errors))
        for number, run in self.finished.items():
            outputs = _outputs.of_run(function(_outputs.as_given(run)))
            _outputs.inherit_labels(outputs, run)
            if outputs.has_a_number:
                mapped.finished[number] = outputs
            else:
                mapped.errors[number] = ValueError("the function's result is not finite")
        warn(_outputs.doubts_of(mapped.finished.values()))
        return mapped

    def __repr__(self) -> str:
        return f"<Runs: {len(self.finished)} of {len(self.nodes)} finished, {len(self.errors)} failed>"


class RunsFailed(RuntimeError):
    """Some runs failed. `runs` holds the finished ones, and the cause of each failure."""

    def __init__(self, runs: Runs) -> None:
        super().__init__(runs)
        self.runs = runs

    def __str__(self) -> str:
        numbers = sorted(self.runs.errors)
        listed = ", ".join(map(str, numbers[:20])) + (f" and {len(numbers) - 20} more" if len(numbers) > 20 else "")
        untried = len(self.runs.nodes) - len(numbers) - len(self.runs.finished)
        stop = f", so {untried} were not started" if untried else ""
        return (
            f"{len(numbers)} of {len(self.runs.nodes)} runs failed (node {listed}){stop}; "
            f"node {numbers[0]} raised {self.runs.errors[numbers[0]]!r}"
        )
