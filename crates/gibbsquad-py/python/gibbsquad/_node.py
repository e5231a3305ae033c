"""One node, as a simulator gets it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._arrays import Floats


class Variables:
    """Which columns hold integers, and which make up each array."""

    # Older pickles lack it.
    _left_out: Mapping[str, str] = {}

    def __init__(
        self, names: Sequence[str], description: "_native.Description", left_out: Mapping[str, str] | None = None
    ) -> None:
        """`left_out` has the kind of each column of the draws that is not among the `names`."""
        self._left_out = left_out or {}
        is_whole, arrays = description
        self._is_whole = np.array(is_whole, dtype=bool)
        self._places: dict[str, int | NDArray[np.intp] | None] = {
            name: None if shape is None else np.reshape(columns, shape) for name, columns, shape in arrays
        }
        self._places |= {name: position for position, name in enumerate(names)}
        self._names = names

    def place(self, name: str) -> int | NDArray[np.intp]:
        """The position of a column, or those of an array's elements in its shape."""
        if name in self._left_out and name not in self._places:
            kind = self._left_out[name]
            raise KeyError(
                f"the {kind} column {name!r} was left out of the draws; keep it with columns=['*', {name!r}]"
            )
        if name not in self._places:
            more = ", ..." if len(self._names) > 12 else ""
            raise KeyError(f"there is no column {name!r}, only {', '.join(self._names[:12])}{more}")
        if (place := self._places[name]) is None:
            raise KeyError(f"the columns of {name!r} are not a whole array: ask for each by its full name")
        return place

    def take(self, values: Floats, place: int | NDArray[np.intp], exact: Mapping[int, Any] | None) -> Any:
        """A copy of those columns of one node or of many, as integers if they all are.

        `exact` has the levels and the long integers, by column.
        """
        if exact and not exact.keys().isdisjoint(np.ravel(place) % values.shape[-1]):
            cells = values.astype(object)
            for column, own in exact.items():
                cells[..., column] = own
            return np.take(cells, place, axis=-1)
        taken = np.take(values, place, axis=-1)
        if not self._is_whole[place].all():
            return taken
        return taken.astype(np.int64) if taken.ndim else int(taken)


@dataclass(frozen=True, eq=False)
class Node:
    """One row of parameters.

    `node["mu"]` and `node[0]` are numbers, and `node["beta"]` gathers `beta[0]`, `beta[1]`, ... or Stan's `beta.1`,
    `beta.2`, ... into an array. Unpacking, `dict(node)` and `numpy.asarray(node)` work too. What was integers in the
    draws comes as integers, and a category as its text, except in `values` and `numpy.asarray(node)`.
    """

    number: int
    """The `.node` number, from 1. It makes a good seed for a stochastic simulator."""
    names: tuple[str, ...]
    values: Floats
    variables: Variables | None = None
    """What is known of the columns beyond their names."""
    exact: Mapping[int, str | int] | None = None
    """What `values` cannot hold, by column: a category's level, or a long integer."""

    @cached_property
    def _variables(self) -> Variables:
        return self.variables or Variables(self.names, _native.describe_names(self.names))

    def __getitem__(self, key: str | int | slice) -> Any:
        if isinstance(key, str):
            return self._variables.take(self.values, self._variables.place(key), self.exact)
        return (
            self._variables.take(self.values, key, self.exact)
            if isinstance(key, int | np.integer)
            else self.values[key]
        )

    def keys(self) -> tuple[str, ...]:
        """The column names."""
        return self.names

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __iter__(self) -> Iterator[Any]:
        return (self[position] for position in range(len(self)))

    def __len__(self) -> int:
        return len(self.names)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.values.astype(dtype or np.float64, copy=bool(copy))

    def __repr__(self) -> str:
        values = (f"{value:.6g}" if isinstance(value, float) else repr(value) for value in self)
        return f"<Node {self.number}: {', '.join(map('='.join, zip(self.names, values, strict=True)))}>"
