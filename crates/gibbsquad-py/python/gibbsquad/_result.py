"""Estimates with simultaneous intervals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _display, _native
from ._arrays import FilePath, Floats, floats

if TYPE_CHECKING:
    import pandas

    from ._nodes import Nodes


Events: TypeAlias = str | Sequence[str]
Differences: TypeAlias = tuple[str, str] | Sequence[tuple[str, str]]


class Settings(NamedTuple):
    """What to estimate, as the native module takes it."""

    level: float
    quantiles: list[float]
    allow_missing: bool
    estimator: str | None
    probabilities: list[str]
    differences: list[tuple[str, str]]
    pointwise: bool

    @classmethod
    def of(
        cls,
        level: float,
        quantiles: ArrayLike,
        allow_missing: bool,
        estimator: str | None,
        probabilities: Events,
        differences: Differences,
        pointwise: bool,
    ) -> Settings:
        events = [probabilities] if isinstance(probabilities, str) else list(probabilities)
        is_one_pair = any(isinstance(pair, str) for pair in differences)
        pairs: list[Any] = [differences] if is_one_pair else list(differences)
        if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
            raise ValueError(f"differences must be pairs of outputs, such as [('policy', 'base')], not {differences!r}")
        levels = floats("quantiles", quantiles).ravel().tolist()
        return cls(level, levels, allow_missing, estimator, events, [(a, b) for a, b in pairs], pointwise)


class Probability(NamedTuple):
    """The chance of an event."""

    estimate: float
    lower: float
    upper: float


class Quantile(NamedTuple):
    """One quantile of each output. An end that the nodes cannot bound is infinite."""

    estimate: Floats
    lower: Floats
    upper: Floats


class Result:
    """Each output's mean, with intervals that hold for all outputs at once.

    The arrays have one entry for each of `names`. `result["y"]` keeps only the output `y`, or `y[0]`, `y[1]`, ...

    Attributes:
        estimate, lower, upper: The means and their intervals. An end that the runs cannot bound is infinite.
        fit: The share of each output's variance that the emulator explains on held-out runs, or NaN.
        noise: The share that is the simulator's noise, where replicates show it, or NaN.
        estimator: "emulator" or "average".
        node_se: The standard error from using the nodes in place of all draws.
        draws_se: The draws' own Monte Carlo standard error.
        quantiles: The quantiles that were asked for, by probability.
        probabilities: The chances of the events that were asked for, by event.
        missing: The numbers of the nodes whose run failed or is missing.
        advice: Whether more runs or longer chains would help.
        nodes: From `run`, the nodes that it chose, with their runs.
        tolerance_reached: From `run` with a tolerance, whether it got there.
    """

    nodes: Nodes | None = None
    tolerance_reached: bool | None = None

    def __init__(self, estimates: _native.Estimates) -> None:
        self._estimates, outputs = estimates, estimates["outputs"]
        self.names: list[str] = [output["name"] for output in outputs]
        self.estimate: Floats = np.array([output["estimate"] for output in outputs])
        self.lower: Floats = np.array([output["lower"] for output in outputs])
        self.upper: Floats = np.array([output["upper"] for output in outputs])
        self.node_se: Floats = np.array([output["node_se"] for output in outputs])
        self.draws_se: Floats = np.array([output["draws_se"] for output in outputs])
        self.fit: Floats = np.array([output["fit"] for output in outputs], dtype=np.float64)
        self.noise: Floats = np.array([output["noise"] for output in outputs], dtype=np.float64)
        self.estimator: str = "emulator" if estimates["is_emulated"] else "average"
        self.level: float = estimates["level"]
        self.probabilities: dict[str, Probability] = {
            items[0]: Probability(*items[1:]) for items in estimates["probabilities"]
        }
        self.missing: list[int] = estimates["missing"]
        self.advice: str = estimates["advice"]
        self.quantiles: dict[float, Quantile] = {}
        for of_outputs in zip(*(output["quantiles"] for output in outputs), strict=True):
            p, estimate, lower, upper = np.array(of_outputs, dtype=np.float64).T
            ends = np.where(np.isnan(lower), -np.inf, lower), np.where(np.isnan(upper), np.inf, upper)
            self.quantiles[float(p[0])] = Quantile(estimate, *ends)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Also opens a pickle from 0.1.0, which had averages, and outputs with only names."""
        vars(self).update(state)
        estimates, outputs = state["_estimates"], state["_estimates"]["outputs"]
        if "is_emulated" in estimates:
            return
        for output in outputs:
            output.update(variable=output["name"], index=[], fit=None, noise=None)
        for variable, columns, shape in _native.describe_names(self.names)[1]:
            for column, place in zip(columns, np.ndindex(*(shape or [len(columns)])), strict=True):
                outputs[column].update(variable=variable, index=[(str(position), position) for position in place])
        vars(self).update(vars(Result(estimates | {"is_emulated": False, "pointwise": False, "probabilities": []})))

    def __getitem__(self, name: str) -> Result:
        if not isinstance(name, str):
            raise TypeError("a result is indexed by an output's name; its numbers are in .estimate, .lower and .upper")
        outputs = [output for output in self._estimates["outputs"] if name in (output["name"], output["variable"])]
        if not outputs:
            stems = dict.fromkeys(output["variable"] for output in self._estimates["outputs"])
            raise KeyError(f"there is no output {name!r}, only {', '.join(stems)}")
        # The advice counts all outputs.
        return Result({**self._estimates, "outputs": outputs, "probabilities": [], "advice": ""})

    def to_frame(self) -> pandas.DataFrame:
        """One row for each output. Needs pandas."""
        import pandas

        return pandas.DataFrame(self._columns()).set_index("output")

    def plot(self, path: FilePath | None = None) -> _native.Figure:
        """A band for each array output and bars for the rest, also written to `path` (.png or .svg) if given."""
        figure = _native.plot_estimates(self._estimates)
        if path is not None:
            figure.save(path)
        return figure

    def _columns(self) -> dict[str, Any]:
        fields = ["estimate", "lower", "upper", "node_se", "draws_se"]
        columns = {"output": self.names} | {field: getattr(self, field) for field in fields}
        for p, quantile in self.quantiles.items():
            columns |= {f"q{p}": quantile.estimate, f"q{p}_lower": quantile.lower, f"q{p}_upper": quantile.upper}
        return columns | {name: share for name in ("fit", "noise") if not np.isnan(share := getattr(self, name)).all()}

    def _title(self) -> str:
        kind = "pointwise" if self._estimates["pointwise"] else "simultaneous"
        return f"Means with {kind} {100 * self.level:g}% intervals"

    def _footer(self) -> str:
        events = self.probabilities.items()
        lines = [f"P({event}) = {p.estimate:.3g}, from {p.lower:.3g} to {p.upper:.3g}" for event, p in events]
        return "\n".join([*lines, self.advice])

    def __repr__(self) -> str:
        return _display.as_text(self._title(), self._columns(), self._footer())

    def _repr_html_(self) -> str:
        return _display.as_html(self._title(), self._columns(), self._footer())
