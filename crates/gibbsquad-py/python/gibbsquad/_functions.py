"""A function of one run in place of an expression, called on many runs at once where that gives the same."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _labels
from ._arrays import Floats

Rule: TypeAlias = str | Callable[..., Any]
Axis: TypeAlias = tuple[str | None, list[str]]
Prepared: TypeAlias = tuple[list[Axis], bool, Callable[[bytes], bytes]]
NativeRule: TypeAlias = str | tuple[str, list[str], Callable[[Any, bytes], Prepared]]

# Where the runs go among the axes of an array. Last suits `cost * price`, and first suits `cost @ weights`.
RUN_AXES = (-1, 0)
CHECKED_RUNS = 8


def to_native(rule: Rule, name: str | None = None) -> NativeRule:
    """A function's arguments are those that have no default."""
    if isinstance(rule, str):
        return rule
    if not callable(rule):
        raise TypeError(f"an expression is text or a function, not {rule!r}")
    title: str = name or getattr(rule, "__name__", "<lambda>")
    parameters = inspect.signature(rule).parameters.values()
    named = [one for one in parameters if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY)]
    arguments = [one.name for one in named if one.default is one.empty]

    title = title.replace("<lambda>", f"f({', '.join(arguments)})")

    def prepare(shapes: Any, values: bytes) -> Prepared:
        return Function(title, rule, dict(zip(arguments, map(Argument._make, shapes), strict=True))).prepare(values)

    return title, arguments, prepare


class Labelled(np.ndarray[Any, np.dtype[Any]]):
    """An array that takes labels as indices, as in `cost["drug"]`. Where they are numbers, so does `cases[2030]`."""

    labels: Sequence[list[str]] = ()

    def __getitem__(self, key: Any) -> Any:
        keys = list(key) if isinstance(key, tuple) else [key]
        for axis, (part, labels) in enumerate(zip(keys, self.labels, strict=False)):
            if part is None or part is Ellipsis:
                break
            is_number = isinstance(part, int | float | np.number) and not part < 0
            if isinstance(part, str) or (is_number and all(map(_is_number, labels))):
                keys[axis] = _place_of(part, labels)
        return np.asarray(self)[tuple(keys)]

    def __iter__(self) -> Any:
        return iter(np.asarray(self))

    def __array_wrap__(self, array: Any, *_: Any) -> Any:
        return np.asarray(array)[()]


def _is_number(label: str) -> bool:
    return label.replace(".", "", 1).isdigit()


def _place_of(key: Any, labels: list[str]) -> int:
    places = [place for place, label in enumerate(labels) if (label if isinstance(key, str) else float(label)) == key]
    if not places:
        raise KeyError(f"there is no label {key!r}, only {', '.join(labels)}")
    return places[0]


class Truth(int):
    """True or false that adds up as Python's does, which NumPy's does not, and is negated by ~ as NumPy's is."""

    def __invert__(self) -> Any:
        return not self

    def __and__(self, other: Any) -> Any:
        return bool(self) & np.bool_(other) if np.ndim(other) == 0 else bool(self) & other

    def __or__(self, other: Any) -> Any:
        return bool(self) | np.bool_(other) if np.ndim(other) == 0 else bool(self) | other

    __rand__, __ror__ = __and__, __or__


class Argument(NamedTuple):
    axes: list[Axis]
    levels: list[str] | None
    is_logical: bool

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(labels) for _, labels in self.axes)


class Function:
    """All arrays here have a row for each element and a column for each run."""

    def __init__(self, name: str, function: Callable[..., Any], arguments: dict[str, Argument]) -> None:
        self.name, self.function, self.arguments = name, function, arguments
        # NumPy matches arrays by position, so axes with the same labels are all put in the order of the first.
        self.axes: dict[frozenset[str], Axis] = {}
        for axis in (axis for argument in arguments.values() for axis in argument.axes):
            self.axes.setdefault(frozenset(axis[1]), axis)
        self.size = sum(math.prod(argument.shape) for argument in arguments.values())
        self.shape: tuple[int, ...] = ()
        self.keys: list[Any] | None = None
        self.is_logical = False
        self.run_axes = list(RUN_AXES)

    def prepare(self, data: bytes) -> Prepared:
        """From the real runs, finds the result's axes and kind."""
        values = np.frombuffer(data).reshape(self.size, -1)
        values = values[:, ~np.isnan(values).any(axis=0)]
        if not values.size:
            raise ValueError(f"the function {self.name!r} has all its arguments in no run")
        results = self._each_result(values)
        first: Any = next((result for result in results if result is not None), None)
        self.keys = list(first.keys()) if _has_keys(first) else None
        self.shape = self._numbers(first).shape
        self.is_logical = all(self._numbers(result).dtype == bool for result in results if result is not None)
        # The real runs come again for each value of a sweep, and for each element of the result.
        of_real_runs = lru_cache(maxsize=1024)(partial(self.call, self._results_of_few))

        def call(given: bytes) -> bytes:
            return of_real_runs(given) if len(given) <= 2 * len(data) else self.call(self._results_of_many, given)

        return self._axes(), self.is_logical, call

    def call(self, work_out: Callable[[Floats], Floats], data: bytes) -> bytes:
        """A run in which an argument is undefined has no result."""
        values = np.frombuffer(data).reshape(self.size, -1)
        results = np.full((math.prod(self.shape), values.shape[1]), np.nan)
        is_whole = ~np.isnan(values).any(axis=0)
        if is_whole.any():
            results[:, is_whole] = work_out(values if is_whole.all() else values[:, is_whole])
        if self.is_logical and not np.isin(results[~np.isnan(results)], (0, 1)).all():
            raise ValueError(f"the function {self.name!r} gives true or false in some runs, and numbers in others")
        return results.tobytes()

    def _results_of_few(self, values: Floats) -> Floats:
        """One by one, which also rules out the ways of taking many runs that would give something else."""
        results = self._one_by_one(values)
        self.run_axes = [axis for axis in self.run_axes if _are_alike(self._at_once(values, axis), results)]
        return results

    def _results_of_many(self, values: Floats) -> Floats:
        """The real runs may not have met every branch, so a few of these check it again."""
        checked = np.linspace(0, values.shape[1] - 1, CHECKED_RUNS).astype(int)
        for run_axis in self.run_axes:
            results = self._at_once(values, run_axis)
            if results is not None and _are_alike(results[:, checked], self._one_by_one(values[:, checked])):
                return results
        return self._one_by_one(values)

    def _arrays(self, values: Floats) -> dict[str, Any]:
        """Each argument in its own shape, with the runs last."""
        arrays, start = {}, 0
        for name, argument in self.arguments.items():
            size = math.prod(argument.shape)
            array: Any = values[start : start + size].reshape(*argument.shape, -1).copy()
            start += size
            for axis, (_, labels) in enumerate(argument.axes):
                if (order := self.axes[frozenset(labels)][1]) != labels:
                    array = array.take([labels.index(label) for label in order], axis)
            if argument.levels:
                array = np.array(argument.levels)[array.astype(int)]
            arrays[name] = array > 0.5 if argument.is_logical else array
        return arrays

    def _labelled(self, name: str, array: Any) -> Any:
        if not self.arguments[name].axes:
            return Truth(array) if isinstance(array, np.bool_) else array
        array = array.view(Labelled)
        array.labels = [self.axes[frozenset(labels)][1] for _, labels in self.arguments[name].axes]
        return array

    def _apply(self, arguments: dict[str, Any]) -> Any:
        try:
            return self.function(**arguments)
        except Exception as error:
            raise ValueError(f"the function {self.name!r} raised {error!r}") from error

    def _each_result(self, values: Floats) -> list[Any]:
        by_run = {name: np.moveaxis(array, -1, 0) for name, array in self._arrays(values).items()}
        with np.errstate(all="ignore"):
            runs = range(values.shape[1])
            return [self._apply({name: self._labelled(name, all[run]) for name, all in by_run.items()}) for run in runs]

    def _one_by_one(self, values: Floats) -> Floats:
        results = self._each_result(values)
        stacked = np.full((len(results), *self.shape), np.nan)
        for run, result in enumerate(results):
            if result is not None:
                numbers = self._numbers(result)
                if numbers.shape != self.shape or numbers.dtype.kind not in "biuf":
                    raise ValueError(f"the function {self.name!r} must give numbers of one shape, not {result!r}")
                stacked[run] = numbers
        return stacked.reshape(len(results), -1).T

    def _at_once(self, values: Floats, run_axis: int) -> Floats | None:
        """None if the function cannot take the runs along this axis."""
        arrays = self._arrays(values).items()
        given = {name: self._labelled(name, all) if run_axis else np.moveaxis(all, -1, 0) for name, all in arrays}
        with suppress(ValueError, TypeError), np.errstate(all="ignore"):
            results = np.moveaxis(self._numbers(self._apply(given)), run_axis, -1)
            if results.shape == (*self.shape, values.shape[1]):
                return np.asarray(results, np.float64).reshape(-1, values.shape[1])
        return None

    def _numbers(self, result: Any) -> Any:
        """A dict or a Series is read by the keys of the first."""
        if self.keys is not None and _has_keys(result):
            if len(result) != len(self.keys) or not all(key in result for key in self.keys):
                raise ValueError(f"the function {self.name!r} must give the same keys in every run, not {result!r}")
            result = [result[key] for key in self.keys]
        return np.asarray(bool(result) if isinstance(result, Truth) else result)

    def _axes(self) -> list[Axis]:
        """The result's own labels; or else those of the arguments, wherever only one of their axes has that length."""
        axes: list[Axis] = []
        for length in self.shape:
            alike = [axis for axis in self.axes.values() if len(axis[1]) == length]
            axes.append(alike[0] if len(alike) == 1 else (None, [str(place) for place in range(length)]))
        return [(None, _labels.distinct(map(_labels.label, self.keys))), *axes[1:]] if self.keys else axes


def _has_keys(result: Any) -> bool:
    return isinstance(result, Mapping) or _labels.is_pandas(result)


def _are_alike(ours: Floats | None, theirs: Floats) -> bool:
    return ours is not None and bool(np.allclose(ours, theirs, rtol=1e-10, atol=0, equal_nan=True))
