"""A set of nodes, and choosing one from draws."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _display, _draws, _native, _tables
from ._arrays import FilePath, Floats, whole
from ._functions import Rule
from ._native import DEFAULT_SEED
from ._native_runs import to_native
from ._node import Node, Variables
from ._notes import warn
from ._progress import Bar
from ._questions import Constants, Definitions, Events, Groups, Pairs, Questions
from ._result import Result
from ._runner import Simulator
from ._runs import Runs
from ._session import Session
from ._settings import Bounds, Codes, Differences, Settings

if TYPE_CHECKING:
    import pandas


def thin(
    draws: Any,
    n: int = 100,
    *,
    seed: int = DEFAULT_SEED,
    columns: str | Sequence[str] | None = None,
    weights: str | None = None,
    burn_in: float | str | None = None,
    independent: bool = False,
    chain_axis: int | None = None,
    gradients: Any = None,
    free: bool = False,
) -> Nodes:
    """Chooses the `n` draws that best stand for all of them. The same seed gives the same nodes as the binary.

    Args:
        draws: An array of draws by parameters, a pandas or Polars frame, ArviZ data, a dict of arrays whose first
            axis is the draws, a path, or a list of paths.
        columns: Patterns: `theta` takes `theta[1]` too, `*` is a wildcard, and `!name` leaves out. Text that is
            named in full is a category.
        weights: The column that holds the draws' weights or log weights, or "none".
        burn_in: Rows to drop from the start of each chain, or a share such as 0.3 or "30%".
        independent: Says that the draws are independent, so that their order means nothing.
        chain_axis: The axis of an array, or of each in a dict, that is the chain: 1 for emcee's `get_chain()`, and 0
            for NumPyro's `group_by_chain`.
        gradients: The score at each draw, which lowers the draws' own error. Either ∂ log π/∂x in the form of the
            draws, or a nutpie trace with `store_gradient` and `store_unconstrained`, or CmdStan's diagnostic files.
        free: Lets nodes leave the draws. They keep to each column's range, but not to other constraints.

    Raises:
        ValueError, TypeError: If the draws or the settings are wrong.
        OSError: If a file cannot be read.
    """
    count, seed = whole("n", n), whole("seed", seed)
    options = _draws.options(columns, weights, burn_in, independent, chain_axis)
    source = _draws.read(draws, options, gradients)
    native, gain, notes = _native.Nodes.thin(source, count, seed, free, None, None)
    warn(notes)
    return Nodes._of_draws(native, source, gain)


class Nodes:
    """Nodes from `thin`, `run`, `sample` or `Nodes.load`. Any first part of them is itself well spread.

    Iterating gives each `Node`, as does `nodes[0]`. `nodes["mu"]` is a column, and `nodes[:40]` the first 40 nodes.

    Attributes:
        names: The model columns.
        gain: How many random draws each node is worth on smooth test functions, if `thin` measured it.
        runs: The runs of the latest `integrate` that had any, however it ended.
    """

    def __init__(
        self, native: _native.Nodes, origin: str, draws: _native.Draws | None = None, gain: float | None = None
    ) -> None:
        self._native, self._origin, self._draws = native, origin, draws
        self._points: Floats = np.array(native.points)
        self.names: tuple[str, ...] = tuple(native.names)
        self.gain: float | None = gain
        self.runs: Runs = Runs(list(self))

    @classmethod
    def _of_draws(cls, native: _native.Nodes, draws: _native.Draws, gain: float | None = None) -> Nodes:
        origin = f"from {draws.rows} draws" + "".join(f"; dropped {what}" for what in draws.dropped)
        return cls(native, origin, draws, gain)

    @cached_property
    def _variables(self) -> Variables:
        return Variables(self.names, self._native.description, dict(self._draws.left_out) if self._draws else None)

    @cached_property
    def _exact(self) -> dict[int, list[Any]]:
        """Each node's level or long integer, by column."""
        columns = self._native.texts.items()
        return {column: texts if is_category else list(map(int, texts)) for column, (is_category, texts) in columns}

    def _node(self, row: int) -> Node:
        exact = {column: cells[row] for column, cells in self._exact.items()}
        return Node(row + 1, self.names, self._points[row].copy(), self._variables, exact or None)

    @property
    def rows(self) -> Floats:
        """A copy of the nodes, with one column for each of `names`."""
        return self._points.copy()

    @property
    def positions(self) -> NDArray[np.int64] | None:
        """Each node's row among the kept draws, from 0. None if any node is not a draw."""
        return None if None in self._native.draws else np.array(self._native.draws, dtype=np.int64)

    @property
    def chains(self) -> NDArray[np.int64] | None:
        """Each node's chain. None unless all are known."""
        return None if None in self._native.chains else np.array(self._native.chains, dtype=np.int64)

    @property
    def steered(self) -> list[int]:
        """The numbers of the nodes that went where the emulator was unsure. The others are equally weighted."""
        return [node + 1 for node in self._native.steered]

    def integrate(
        self,
        simulate: Simulator,
        *,
        executor: Executor | None = None,
        checkpoint: FilePath | None = None,
        resume: Runs | FilePath | None = None,
        progress: bool = True,
        level: float = 0.95,
        quantiles: ArrayLike = (),
        allow_missing: bool = False,
        missing: Codes = None,
        estimator: str | None = None,
        probabilities: Events = (),
        differences: Differences = (),
        pointwise: bool = False,
        bounds: Bounds = None,
        noise: str | None = None,
        define: Definitions = (),
        set: Constants = None,
        given: Rule | None = None,
        best: Rule | None = None,
        groups: Groups = None,
        undefined: str | Sequence[str] = (),
        scatter: Pairs = (),
    ) -> Result:
        """Runs `simulate` once at each node, and estimates the mean of each output.

        A run fails if it raises, returns no finite number, or cannot be matched with most. The others go on, unless
        the first five fail. A NaN or None in one output costs only that output. However the call ends, `runs` holds the
        finished ones.

        Args:
            simulate: Gets a `Node`, and returns a number, an array, or a dict of these.
            executor: Any `concurrent.futures` executor, which is left open. By default the runs take turns here.
            checkpoint: A file that gets each run as it finishes. The runs that it holds are reused, once repeats
                of three show that the simulator has not changed.
            resume: Earlier `runs` of these nodes or of those that they extend, or a checkpoint, to reuse unchecked.
            progress: Shows a bar on stderr.
            level, quantiles, allow_missing, missing, estimator, probabilities, differences, pointwise, bounds, noise,
            define, set, given, best, groups, undefined, scatter: As in `estimate`.

        Raises:
            RunsFailed: If runs failed, unless `allow_missing` is set and some finished.
            ValueError: If the checkpoint or `resume` comes from other nodes, if a changed simulator gives other
                results, and as `estimate`.
        """
        # Settings that the estimator would refuse must not cost any runs.
        questions = Questions.of(probabilities, define, set, given, best, groups, undefined, scatter)
        settings = Settings.of(
            level, quantiles, allow_missing, estimator, questions, differences, pointwise, missing, bounds, noise
        )
        self._native.check_settings(settings)
        if isinstance(resume, Runs):
            resume.finished_for(list(self))
        session = Session(simulate, executor, checkpoint, resume, Bar(progress))
        session.begin(partial(_native.Study.of_nodes, self._native, settings), lambda _: list(self))

        def take_runs() -> None:
            self.runs = session.runs

        # The earlier runs may be saved nowhere else, so they stay until there are new ones.
        session.on_new_run = take_runs
        if resume is self.runs or not self.runs.finished:
            take_runs()
        try:
            estimates, analysis, _ = session.finish()
        except BaseException as error:
            if self.runs is session.runs and self.runs.finished and not isinstance(error, ValueError):
                error.add_note(
                    f"The {len(self.runs.finished)} finished runs are in nodes.runs. Do the rest with "
                    "nodes.integrate(simulate, resume=nodes.runs), or go on without them with "
                    "nodes.estimate(nodes.runs, allow_missing=True)."
                )
            raise
        take_runs()
        warn([*session.notes, *estimates.notes])
        return Result(estimates, analysis)

    def estimate(
        self,
        values: Any,
        *,
        level: float = 0.95,
        quantiles: ArrayLike = (),
        allow_missing: bool = False,
        missing: Codes = None,
        estimator: str | None = None,
        probabilities: Events = (),
        differences: Differences = (),
        pointwise: bool = False,
        bounds: Bounds = None,
        noise: str | None = None,
        define: Definitions = (),
        set: Constants = None,
        given: Rule | None = None,
        best: Rule | None = None,
        groups: Groups = None,
        undefined: str | Sequence[str] = (),
        scatter: Pairs = (),
    ) -> Result:
        """Estimates each output's mean from results that you already have.

        Args:
            values: In node order: an array, a list with each run's number, array or dict, a dict of arrays, or a
                frame. In any order: `runs`, one or more results files, or a frame, Series, DataArray or dict with
                `.node` or `.draw`. NaN or a mask in all outputs marks a failed run, as does None in a list. In
                only some, it makes those undefined there. A `.replicate` column beside `.node` tells apart several runs
                of one node.
            level: The chance that all intervals hold at once.
            quantiles: The probabilities of quantiles to estimate too.
            allow_missing: Goes on without failed runs, correcting for the gaps.
            missing: The numbers that stand for no data, such as -9999, or "none".
            estimator: "emulator", a Gaussian process that is averaged over all draws, or the plain "average". By
                default the emulator, unless the nodes were saved by 0.1.0: see `with_draws`.
            probabilities: Events such as "peak>5000" or "a > b and day < 60", or functions. One about an array is one
                for each element.
            differences: Pairs of outputs or arrays, such as ("policy", "base"), which adds the output "policy-base".
            pointwise: Makes each interval hold at `level` by itself, and not all at once.
            bounds: What outputs or arrays never leave, such as {"share": (0, 1), "cases": (0, None)}.
            noise: Says that the simulator is stochastic. With "exclude", quantiles, chances and drivers are those of
                its expected result. With "include", as by default, they are those of single runs.
            define: Further outputs, such as {"net": "30000*effect - cost"}. Wherever an expression is taken, so is a
                function of one run whose arguments are named after outputs, parameters, constants or definitions.
            set: Constants for those. With several values, as in {"wtp": range(0, 50001, 1000)}, answers become curves.
            given: A condition under which everything is answered, such as "peak > 30".
            best: Options to choose among, such as "net" or "min loss" for an array's last axis. See `Result.decision`.
            groups: Parameters whose value of information is wanted together, such as {"eff": ["hr", "wane"]}.
            undefined: With `allow_missing`, outputs that are undefined and have not failed where they have no value.
            scatter: Two expressions that `Result.plot` draws against each other, such as ("effect", "cost").

        Raises:
            ValueError, TypeError: If the values do not fit these nodes, runs are missing, or a setting is wrong.
        """
        questions = Questions.of(probabilities, define, set, given, best, groups, undefined, scatter)
        settings = Settings.of(
            level, quantiles, allow_missing, estimator, questions, differences, pointwise, missing, bounds, noise
        )
        estimates, analysis = self._native.estimate(self._results(values), settings)
        warn(estimates.notes)
        return Result(estimates, analysis)

    def _results(self, values: Any) -> _native.Results:
        paths = values if isinstance(values, list | tuple) else [values]
        if paths and all(isinstance(path, str | PathLike) for path in paths):
            return paths
        if not isinstance(values, Runs):
            return _tables.of_values(values, self._native.draws)
        return {number: to_native(run) for number, run in values.finished_for(list(self)).items()}

    def with_draws(
        self,
        draws: Any,
        *,
        columns: str | Sequence[str] | None = None,
        weights: str | None = None,
        burn_in: float | str | None = None,
        independent: bool = False,
        chain_axis: int | None = None,
        gradients: Any = None,
    ) -> Nodes:
        """The same nodes, holding the `draws` that `thin` was given, read with the same options.

        Nodes that were saved by 0.1.0 need them for the emulator. Their runs stay valid.
        """
        source = _draws.read(draws, _draws.options(columns, weights, burn_in, independent, chain_axis), gradients)
        nodes = Nodes(self._native.with_draws(source), self._origin, source, self.gain)
        nodes.runs = self.runs
        return nodes

    def extend(
        self,
        n: int,
        draws: Any = None,
        *,
        runs: Any = None,
        seed: int = DEFAULT_SEED,
        columns: str | Sequence[str] | None = None,
        weights: str | None = None,
        burn_in: float | str | None = None,
        independent: bool = False,
        chain_axis: int | None = None,
        gradients: Any = None,
        free: bool = False,
    ) -> Nodes:
        """New nodes, `n` in all, that begin with these. Their runs and checkpoints stay valid.

        With `runs`, which is anything that `estimate` takes, new nodes go where the emulator says that a run is worth
        most. They are then not all equally weighted.

        Nodes from `thin` remember their draws, and those from `sample` need none. After `load` or unpickling of the
        former, give the same `draws` and reading options again. The other arguments are as in `thin`.
        """
        options = _draws.options(columns, weights, burn_in, independent, chain_axis)
        if draws is None and (options != _draws.options() or gradients is not None):
            raise ValueError("the reading options apply only to draws that are given with them")
        source = self._draws if draws is None else _draws.read(draws, options, gradients)
        results = None if runs is None else self._results(runs)
        count, seed = whole("n", n), whole("seed", seed)
        if source is None:
            native, gain, notes = self._native.extend(count, seed, free, results)
        else:
            native, gain, notes = _native.Nodes.thin(source, count, seed, free, self._native, results)
        warn(notes)
        return Nodes(native, self._origin, gain=gain) if source is None else Nodes._of_draws(native, source, gain)

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Writes `NAME.csv` and, beside it, `NAME.quadrature.json`, as the binary does.

        Raises:
            FileExistsError: If one exists with other content, unless `overwrite` is set.
        """
        self._native.save(path, bool(overwrite))

    @classmethod
    def load(cls, path: FilePath, record: FilePath | None = None) -> Nodes:
        """Reads what `save` or the binary wrote. By default the `record` is `NAME.quadrature.json` beside `path`."""
        return cls(_native.Nodes.load(path, record), f"from {path}")

    def to_frame(self) -> pandas.DataFrame:
        """The columns of the nodes file: `.node` and `.draw` (both from 1), `.chain`, and the model's. Needs pandas."""
        import pandas

        return pandas.DataFrame(self._columns())

    def plot(self, path: FilePath | None = None) -> _native.Figure:
        """The nodes over their draws, also written to `path` (.png or .svg) if given."""
        return _display.saved(self._native.plot(), path)

    def __len__(self) -> int:
        return len(self._points)

    def __iter__(self) -> Iterator[Node]:
        return map(self._node, range(len(self)))

    def __getitem__(self, key: int | str | slice) -> Any:
        if isinstance(key, slice):
            return self._first(range(len(self))[key])
        if isinstance(key, str):
            return self._variables.take(self._points, self._variables.place(key), self._exact)
        return self._node(range(len(self))[operator.index(key)])

    def _first(self, rows: range) -> Nodes:
        if rows != range(len(rows)):
            raise ValueError("only the first so many nodes are well spread by themselves, as in nodes[:40]")
        return Nodes(self._native.first(len(rows)), self._origin, self._draws)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self._points.astype(dtype or np.float64)

    def __getstate__(self) -> dict[str, Any]:
        # The draws may be gigabytes, and a simulator's exceptions may not pickle.
        return self.__dict__ | {
            "_draws": None,
            "runs": replace(self.runs, finished=dict(self.runs.finished), errors={}),
        }

    def _columns(self) -> dict[str, Any]:
        draws, chains = self._native.draws, self._native.chains
        columns: dict[str, Any] = {".node": range(1, len(self) + 1)}
        if any(draw is not None for draw in draws):
            columns[".draw"] = [None if draw is None else draw + 1 for draw in draws]
        if any(chain is not None for chain in chains):
            columns[".chain"] = chains
        return columns | {name: self[name] for name in self.names}

    def _title(self) -> str:
        return f"{len(self)} nodes {self._origin}"

    def __repr__(self) -> str:
        return _display.as_text(self._title(), _display.shortened(self._columns()))

    def _repr_html_(self) -> str:
        return _display.as_html(self._title(), _display.shortened(self._columns()))
