"""One node, as a simulator gets it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._arrays import Floats


class Variables:
    """Which columns hold integers, and which make up each array."""

    def __init__(self, names: Sequence[str], description: "_native.Description") -> None:
        is_whole, arrays = description
        self._is_whole = np.array(is_whole, dtype=bool)
        self._places: dict[str, int | NDArray[np.intp] | None] = {
            name: None if shape is None else np.reshape(columns, shape) for name, columns, shape in arrays
        }
        self._places |= {name: position for position, name in enumerate(names)}
        self._names = names

    def place(self, name: str) -> int | NDArray[np.intp]:
        """The position of a column, or those of an array's elements in its shape."""
        if name not in self._places:
            more = ", ..." if len(self._names) > 12 else ""
            raise KeyError(f"there is no column {name!r}, only {', '.join(self._names[:12])}{more}")
        if (place := self._places[name]) is None:
            raise KeyError(f"the columns of {name!r} are not a whole array: ask for each by its full name")
        return place

    def take(self, values: Floats, place: int | NDArray[np.intp]) -> Any:
        """A copy of those columns of one node or of many, as integers if they all are."""
        taken = np.take(values, place, axis=-1)
        if not self._is_whole[place].all():
            return taken
        return taken.astype(np.int64) if taken.ndim else int(taken)


@dataclass(frozen=True, eq=False)
class Node:
    """One row of parameters.

    `node["mu"]` and `node[0]` are numbers, and `node["beta"]` gathers `beta[0]`, `beta[1]`, ... or Stan's `beta.1`,
    `beta.2`, ... into an array. Unpacking, `dict(node)` and `numpy.asarray(node)` work too. What was integers in the
    draws comes as integers, except in `values` and `numpy.asarray(node)`.
    """

    number: int
    """The `.node` number, from 1. It makes a good seed for a stochastic simulator."""
    names: tuple[str, ...]
    values: Floats
    variables: Variables | None = None
    """What is known of the columns beyond their names."""

    @cached_property
    def _variables(self) -> Variables:
        return self.variables or Variables(self.names, _native.describe_names(self.names))

    def __getitem__(self, key: str | int | slice) -> Any:
        if isinstance(key, str):
            return self._variables.take(self.values, self._variables.place(key))
        return self._variables.take(self.values, key) if isinstance(key, int | np.integer) else self.values[key]

    def keys(self) -> tuple[str, ...]:
        """The column names."""
        return self.names

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __iter__(self) -> Iterator[float]:
        return (self[position] for position in range(len(self)))

    def __len__(self) -> int:
        return len(self.names)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.values.astype(dtype or np.float64, copy=bool(copy))

    def __repr__(self) -> str:
        return f"<Node {self.number}: {', '.join(f'{name}={self[name]:.6g}' for name in self.names)}>"
