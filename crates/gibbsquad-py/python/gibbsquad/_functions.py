"""A function of one run in place of an expression, called on many runs at once where that gives the same."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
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


def to_native(rule: Rule, name: str | None = None) -> NativeRule:
    """A function's arguments are those that have no default."""
    if isinstance(rule, str):
        return rule
    if not callable(rule):
        raise TypeError(f"an expression is text or a function, not {rule!r}")
    title: str = name or getattr(rule, "__name__", "function")
    parameters = inspect.signature(rule).parameters.values()
    named = [one for one in parameters if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY)]
    arguments = [one.name for one in named if one.default is one.empty]

    def prepare(shapes: Any, values: bytes) -> Prepared:
        return Function(title, rule, dict(zip(arguments, map(Argument._make, shapes), strict=True))).prepare(values)

    return title, arguments, prepare


class Labelled(np.ndarray[Any, np.dtype[Any]]):
    """An array that also takes labels as indices, as in `cost["drug"]`."""

    labels: Sequence[list[str]] = ()

    def __getitem__(self, key: Any) -> Any:
        keys = list(key) if isinstance(key, tuple) else [key]
        for axis, (part, labels) in enumerate(zip(keys, self.labels, strict=False)):
            if isinstance(part, str):
                if part not in labels:
                    raise KeyError(f"there is no label {part!r}, only {', '.join(labels)}")
                keys[axis] = labels.index(part)
        return np.asarray(self)[tuple(keys)]

    def __array_wrap__(self, array: Any, *_: Any) -> Any:
        return np.asarray(array)[()]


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
        self.run_axis: int | None = None

    def prepare(self, data: bytes) -> Prepared:
        """From the real runs, finds the result's axes and whether the function can take many runs at once."""
        values = np.frombuffer(data).reshape(self.size, -1)
        values = values[:, ~np.isnan(values).any(axis=0)]
        if not values.size:
            raise ValueError(f"the function {self.name!r} has all its arguments in no run")
        results = self._each_result(values)
        first = next((result for result in results if result is not None), None)
        self.shape = _numbers(first).shape
        expected = self._stacked(results)
        for run_axis in RUN_AXES:
            with suppress(Exception):
                if np.allclose(self._at_once(values, run_axis), expected, rtol=1e-10, atol=0, equal_nan=True):
                    self.run_axis = run_axis
                    break
        # The real runs are asked for again with each element of the result.
        remembering = lru_cache(maxsize=1024)(self.call)

        def call(given: bytes) -> bytes:
            return remembering(given) if len(given) <= 2 * len(data) else self.call(given)

        return self._axes_of(first), _numbers(first).dtype == bool, call

    def call(self, data: bytes) -> bytes:
        """A run in which an argument is undefined has no result."""
        values = np.frombuffer(data).reshape(self.size, -1)
        results = np.full((math.prod(self.shape), values.shape[1]), np.nan)
        is_whole = ~np.isnan(values).any(axis=0)
        if is_whole.any():
            whole = values if is_whole.all() else values[:, is_whole]
            if self.run_axis is None:
                results[:, is_whole] = self._stacked(self._each_result(whole))
            else:
                results[:, is_whole] = self._at_once(whole, self.run_axis)
        return results.tobytes()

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
            return array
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

    def _stacked(self, results: list[Any]) -> Floats:
        stacked = np.full((len(results), *self.shape), np.nan)
        for run, result in enumerate(results):
            if result is not None:
                numbers = _numbers(result)
                if numbers.shape != self.shape or numbers.dtype.kind not in "biuf":
                    raise ValueError(f"the function {self.name!r} must give numbers of one shape, not {result!r}")
                stacked[run] = numbers
        return stacked.reshape(len(results), -1).T

    def _at_once(self, values: Floats, run_axis: int) -> Floats:
        arrays = self._arrays(values).items()
        given = {name: self._labelled(name, all) if run_axis else np.moveaxis(all, -1, 0) for name, all in arrays}
        with np.errstate(all="ignore"):
            results = np.moveaxis(_numbers(self._apply(given)), run_axis, -1)
        if results.shape != (*self.shape, values.shape[1]):
            raise ValueError(f"the function {self.name!r} gave another shape than before")
        return np.asarray(results, np.float64).reshape(-1, values.shape[1])

    def _axes_of(self, result: Any) -> list[Axis]:
        """Its own labels; or else those of the arguments, wherever only one of their axes has that length."""
        keys = (
            list(result) if isinstance(result, Mapping) else list(result.index) if _labels.is_pandas(result) else None
        )
        axes: list[Axis] = []
        for length in self.shape:
            alike = [axis for axis in self.axes.values() if len(axis[1]) == length]
            axes.append(alike[0] if len(alike) == 1 else (None, [str(place) for place in range(length)]))
        return [(None, _labels.distinct(map(_labels.label, keys))), *axes[1:]] if keys else axes


def _numbers(result: Any) -> Any:
    return np.asarray(list(result.values()) if isinstance(result, Mapping) else result)
