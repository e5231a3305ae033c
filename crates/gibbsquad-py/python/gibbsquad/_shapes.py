"""Giving estimates the shapes and labels that the simulator's outputs had."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Floats

if TYPE_CHECKING:
    import xarray


class OneNumber(np.ndarray[Any, np.dtype[np.float64]]):
    """An array of one entry that `float()` and number formats take, which NumPy's own refuses."""

    def __float__(self) -> float:
        return float(self.item())

    def __round__(self, digits: int | None = None) -> float:
        return round(float(self), digits)

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else str(self)

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __array_wrap__(self, array: Any, *_: Any) -> Any:
        plain = np.asarray(array)
        return plain.view(OneNumber) if plain.shape == (1,) and plain.dtype == np.float64 else plain[()]


class Grid(NamedTuple):
    """The labels along each axis of one array, and each element's row-major place."""

    labels: list[list[str]]
    places: list[int]

    @classmethod
    def of(cls, estimates: _native.Estimates, elements: list[int]) -> Grid | None:
        """For the outputs at these positions. None unless all have as many axes."""
        indexes = [estimates.index(element) for element in elements]
        if len({len(index) for index in indexes}) > 1:
            return None
        labels, places = [], [0] * len(elements)
        for axis in zip(*indexes, strict=True):
            texts = list(dict.fromkeys(text for text, _ in sorted(axis, key=lambda label: label[1])))
            order = {text: place for place, text in enumerate(texts)}
            places = [place * len(texts) + order[text] for place, (text, _) in zip(places, axis, strict=True)]
            labels.append(texts)
        return cls(labels, places)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.labels))

    @property
    def is_full(self) -> bool:
        return len(set(self.places)) == len(self.places) == int(np.prod(self.shape))


def to_dataset(estimates: _native.Estimates, table: Floats, leading: Mapping[str, Iterable[Any]]) -> xarray.Dataset:
    """From a `table` that has the `leading` dimensions with their labels, and then one entry for each output."""
    import xarray

    members: dict[str, list[int]] = {}
    for k, variable in enumerate(estimates.variables):
        members.setdefault(variable, []).append(k)
    names = estimates.names
    arrays: dict[str, Any] = {}
    dimensions = {f"{name}_" if name in members else name: list(map(str, along)) for name, along in leading.items()}
    first = list(dimensions)
    for variable, columns in members.items():
        grid = Grid.of(estimates, columns)
        if grid is None:
            arrays |= {names[k]: (first, table[..., k]) for k in columns}
            continue
        dims: list[str] = []
        for axis, labels in enumerate(grid.labels):
            given = estimates.axis_names(columns[0])[axis:]
            name = given[0] if given else None
            if name is None or name in [*members, *first, *dims] or dimensions.get(name, labels) != labels:
                name = f"{variable}_dim_{axis}"
            dimensions[name] = labels
            dims.append(name)
        values = np.full((*table.shape[:-1], int(np.prod(grid.shape))), np.nan)
        values[..., grid.places] = table[..., columns]
        arrays[variable] = ([*first, *dims], values.reshape(*table.shape[:-1], *grid.shape))
    return xarray.Dataset(arrays, {name: _coordinates(labels) for name, labels in dimensions.items()})


def _coordinates(labels: list[str]) -> NDArray[Any]:
    """Labels are kept as text, so numbers and dates are read back. A code such as `01` stays text."""
    forms = {
        r"-?(0|[1-9]\d*)": "int64",
        r"-?(0|[1-9]\d*)(\.\d+)?": "float64",
        r"\d{4}-\d\d(-\d\d([ T][\d:.]+)?)?": "datetime64[us]",
    }
    for pattern, dtype in forms.items():
        if all(re.fullmatch(pattern, label) for label in labels):
            with suppress(ValueError, OverflowError):
                return np.array(labels).astype(dtype)
    return np.array(labels)
