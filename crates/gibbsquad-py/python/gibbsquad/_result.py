"""Estimates with simultaneous intervals."""

from __future__ import annotations

import pickle
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _display, _draws, _native, _pickles, _shapes
from ._arrays import FilePath, Floats
from ._decisions import Decision, Decisions
from ._drivers import Drivers
from ._notes import warn
from ._samples import Samples

if TYPE_CHECKING:
    import pandas
    import xarray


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

    The arrays have one entry for each of `names`. `result["y"]` keeps only the output or array `y`, and its arrays have
    the shape of `y`. `result["y", "z"]` keeps several.

    Attributes:
        estimate, lower, upper: The means and their intervals. An end that the runs cannot bound is infinite.
        fit: The share of each output's variance that the emulator explains on held-out runs, or NaN.
        noise: The share that is the simulator's noise, where replicates show it, or NaN.
        estimator: "emulator" or "average".
        node_se: The standard error from using the nodes in place of all draws.
        draws_se: The draws' own Monte Carlo standard error.
        quantiles: The quantiles that were asked for, by probability.
        probabilities: The chances of the events that were asked for, and of any conditions, by event.
        given: For each output that is taken under conditions, those conditions.
        decision: With `best`, the choice.
        decisions: Along a sweep, one for each value.
        missing: The numbers of the nodes whose run failed or is missing.
        advice: Whether more runs or more draws would help.
        nodes: From `run`, the nodes that it chose, with their runs.
        tolerance_reached: From `run` with a tolerance, whether it got there.
    """

    # `Nodes` imports this module, so the type is given where `run` returns one.
    nodes: Any = None
    tolerance_reached: bool | None = None

    def __init__(
        self,
        estimates: _native.Estimates,
        analysis: _native.Analysis | None = None,
        shape: tuple[int, ...] | None = None,
    ) -> None:
        self._estimates, self._analysis = estimates, analysis
        self.names: list[str] = estimates.names
        self._shape = shape or (len(self.names),)
        self.estimate: Floats = self._array(estimates.statistic("estimate"))
        self.lower: Floats = self._array(estimates.statistic("lower"))
        self.upper: Floats = self._array(estimates.statistic("upper"))
        self.node_se: Floats = self._array(estimates.statistic("node_se"))
        self.draws_se: Floats = self._array(estimates.statistic("draws_se"))
        self.fit: Floats = self._array(estimates.statistic("fit"))
        self.noise: Floats = self._array(estimates.statistic("noise"))
        self.estimator: str = estimates.estimator
        self.level: float = estimates.level
        self.probabilities: dict[str, Probability] = {
            event: Probability(*chance) for event, _, *chance in estimates.probabilities()
        }
        self.given: dict[str, str] = dict(estimates.given())
        self.decisions: Decisions = Decisions(map(Decision._of_record, estimates.decisions()))
        self.missing: list[int] = estimates.missing
        self.advice: str = estimates.advice
        self.quantiles: dict[float, Quantile] = {
            p: Quantile(*map(self._array, parts)) for p, parts in estimates.quantiles()
        }

    @property
    def decision(self) -> Decision:
        """The choice that `best` asked for."""
        if len(self.decisions) != 1:
            several = f"this result has {len(self.decisions)} decisions, which are in .decisions"
            raise AttributeError(several if self.decisions else 'there is no decision: ask for one, as with best="net"')
        return self.decisions[0]

    def _array(self, doubles: bytes) -> Floats:
        array = np.frombuffer(doubles).reshape(self._shape).copy()
        return array.view(_shapes.OneNumber) if array.size == 1 else array

    def __getstate__(self) -> _pickles.State:
        # What it rests on is left out: that holds the draws, which can be far larger.
        derived = vars(Result(self._estimates, None, self._shape))
        attributes = {
            name: value
            for name, value in vars(self).items()
            if name not in derived or (not name.startswith("_") and pickle.dumps(value) != pickle.dumps(derived[name]))
        }
        return _pickles.to_state(_pickles.Contents(self._estimates, self._shape, attributes))

    def __setstate__(self, state: _pickles.State) -> None:
        estimates, shape, attributes = _pickles.from_state(state)
        Result.__init__(self, estimates, None, shape)
        vars(self).update(attributes)

    def __getitem__(self, key: str | Sequence[str]) -> Result:
        names = list(key) if isinstance(key, list | tuple) else [key]
        if not names or not all(isinstance(name, str) for name in names):
            raise TypeError("a result is indexed by an output's name; its numbers are in .estimate, .lower and .upper")
        positions, shape = list(dict.fromkeys(k for name in names for k in self._named(str(name)))), None
        grid = _shapes.Grid.of(self._estimates, positions) if isinstance(key, str) and len(positions) > 1 else None
        if grid and len(grid.shape) > 1:
            positions, shape = [positions[k] for k in np.argsort(grid.places)], grid.shape if grid.is_full else None
        return Result(self._estimates.select(positions), self._analysis, shape)

    def _named(self, name: str) -> list[int]:
        if positions := self._estimates.positions_of(name):
            return positions
        raise KeyError(f"there is no output {name!r}, only {', '.join(dict.fromkeys(self._estimates.variables))}")

    def __float__(self) -> float:
        if len(self.names) != 1:
            raise TypeError(f"this result has {len(self.names)} outputs; choose one, as in result[{self.names[0]!r}]")
        return float(self.estimate.item())

    def drivers(self, by: str = "column") -> Drivers:
        """The share of each output's variance that each parameter explains. It costs no runs.

        Args:
            by: "column", or "variable" to take all elements of an array together.
        """
        if by not in ("column", "variable"):
            raise ValueError(f'by must be "column" or "variable", not {by!r}')
        drivers = Drivers(self._with_drivers(), by)
        if drivers.unreliable:
            warn([drivers.caveat()])
        return drivers

    def _with_drivers(self) -> _native.Estimates:
        if not self._estimates.has_drivers:
            self._source().add_drivers(self._estimates)
        return self._estimates

    def predictions(self, draws: Any = None, **reading: Any) -> dict[str, Any]:
        """Each output's predicted value and sd at each draw, as columns that `pandas.DataFrame` takes.

        They are `.draw` (from 1), `.weight` if the weights differ, each output, and each with `_sd` added.

        Args:
            draws: By default those that the nodes hold. Others need the same columns.
            reading: `columns`, `weights`, `burn_in`, `independent` and `chain_axis`, as in `thin`.
        """
        source = _other_draws(draws, reading)
        positions, columns = self._source().predictions(set(self.names), source)
        return _by_draw(positions, columns)

    def samples(self, draws: Any = None, **reading: Any) -> Samples:
        """One joint sample of all outputs at each draw, which other tools can take as a run of every draw.

        It takes what `predictions` does, and gives such columns, with `to_frame()` and, for ArviZ, `to_xarray()`.
        """
        source = _other_draws(draws, reading)
        positions, chains, columns = self._source().samples(set(self.names), source)
        return Samples(_by_draw(positions, columns), chains, self._estimates)

    def _source(self) -> _native.Analysis:
        if self._analysis is None:
            raise ValueError("a result that was pickled no longer holds its runs: call nodes.estimate(runs) again")
        return self._analysis

    def to_frame(self) -> pandas.DataFrame:
        """One row for each output. Needs pandas."""
        import pandas

        given = {"given": [self.given.get(name, "") for name in self.names]} if self.given else {}
        return pandas.DataFrame(self._columns() | given).set_index("output")

    def to_xarray(self) -> xarray.Dataset:
        """Each output or array with its own labels, and a `statistic` for each column of `to_frame`. Needs xarray."""
        statistics = self._columns()
        del statistics["output"]
        table = np.array(list(statistics.values()))
        return _shapes.to_dataset(self._estimates, table, {"statistic": statistics}).assign_attrs(level=self.level)

    def plot(self, path: FilePath | None = None, *, drivers: bool | str | Sequence[str] = False) -> _native.Figure:
        """Fan charts and distributions, or else the decision, also written to `path` (.png or .svg) if given.

        Args:
            drivers: Adds those of all outputs, or of the ones that it names.
        """
        shown = [] if drivers is False else (self if drivers is True else self[drivers])._with_drivers().names
        return _display.saved(self._estimates.plot(set(shown)), path)

    def plot_checks(self, path: FilePath | None = None) -> _native.Figure:
        """Held-out predictions against results, and the estimates against the number of runs."""
        return _display.saved(self._source().plot_checks(self._estimates), path)

    def _columns(self) -> dict[str, Any]:
        arrays = {field: getattr(self, field) for field in ["estimate", "lower", "upper", "node_se", "draws_se"]}
        for p, quantile in self.quantiles.items():
            arrays |= {f"q{p}": quantile.estimate, f"q{p}_lower": quantile.lower, f"q{p}_upper": quantile.upper}
        arrays |= {name: share for name in ("fit", "noise") if not np.isnan(share := getattr(self, name)).all()}
        return {"output": self.names} | {name: np.asarray(array).ravel() for name, array in arrays.items()}

    def _table(self) -> dict[str, list[Any]]:
        """A row for each output, and under it one for each quantile."""
        columns = self._columns()
        columns["output"] = [f"{name} | {self.given[name]}" if name in self.given else name for name in self.names]
        table: dict[str, list[Any]] = {name: [] for name in columns if not name.startswith("q")}
        for k in _display.kept_rows(len(self.names), 1 + len(self.quantiles)):
            rows = [{name: "..." if k is None else columns[name][k] for name in table}]
            for p in (p for p in self.quantiles if k is not None and not np.isnan(columns[f"q{p}"][k])):
                fields = {"estimate": f"q{p}", "lower": f"q{p}_lower", "upper": f"q{p}_upper"}
                rows.append({"output": f"quantile {p}"} | {field: columns[name][k] for field, name in fields.items()})
            for name, cells in table.items():
                cells += [row.get(name) for row in rows]
        return table

    def _title(self) -> str:
        kind = "pointwise" if self._estimates.pointwise else "simultaneous"
        return f"Means with {kind} {100 * self.level:g}% intervals"

    def _footer(self) -> str:
        events = self._estimates.probabilities()
        lines = [f"{label} = {p:.3g}, from {lower:.3g} to {upper:.3g}" for _, label, p, lower, upper in events]
        return "\n".join(_display.abridged(lines))

    def _sections(self) -> list[tuple[str, dict[str, Any], str]]:
        """The advice ends the last."""
        sections = [(self._title(), self._table(), self._footer())]
        if self.decisions:
            sections.append((self.decisions if self.decisions[0].at else self.decision)._parts())
        title, table, footer = sections.pop()
        return [*sections, (title, table, f"{footer}\n{self.advice}".strip())]

    def __repr__(self) -> str:
        return "\n\n".join(_display.as_text(*section) for section in self._sections())

    def _repr_html_(self) -> str:
        return "".join(_display.as_html(*section) for section in self._sections())


def _other_draws(draws: Any, reading: dict[str, Any]) -> _native.Draws | None:
    return None if draws is None else _draws.read(draws, _draws.options(**reading))


def _by_draw(positions: list[int], columns: list[tuple[str, bytes]]) -> dict[str, Any]:
    return {".draw": np.array(positions) + 1} | {name: np.frombuffer(data).copy() for name, data in columns}
