"""The record of a simulator's runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ._arrays import Floats
from ._checkpoint import fingerprint
from ._node import Node


@dataclass(eq=False)
class Runs:
    """What `Nodes.integrate` has done so far, by node number."""

    nodes: Sequence[Node]
    finished: dict[int, dict[str, Floats]] = field(default_factory=dict)
    """Each finished run's outputs by name. A plain number or array has the name `value`."""
    errors: dict[int, BaseException] = field(default_factory=dict)
    """Why each failed run failed."""

    def finished_for(self, nodes: Sequence[Node]) -> dict[int, dict[str, Floats]]:
        """The finished runs, once `nodes` are seen to be these nodes, an extension or a first part of them."""
        if any(fingerprint(ours) != fingerprint(theirs) for ours, theirs in zip(self.nodes, nodes, strict=False)):
            raise ValueError("these runs are stale: they come from other nodes")
        return {number: run for number, run in self.finished.items() if number <= len(nodes)}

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
        return (
            f"{len(numbers)} of {len(self.runs.nodes)} runs failed (node {listed}); "
            f"node {numbers[0]} raised {self.runs.errors[numbers[0]]!r}"
        )
