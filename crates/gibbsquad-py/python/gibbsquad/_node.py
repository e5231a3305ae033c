"""One node, as a simulator gets it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._arrays import Floats


@dataclass(frozen=True, eq=False)
class Node:
    """One row of parameters.

    `node["mu"]` and `node[0]` are numbers, and `node["beta"]` gathers `beta[0]`, `beta[1]`, ... or Stan's `beta.1`,
    `beta.2`, ... into an array. Unpacking, `dict(node)` and `numpy.asarray(node)` work too.
    """

    number: int
    """The `.node` number, from 1. It makes a good seed for a stochastic simulator."""
    names: tuple[str, ...]
    values: Floats

    def __getitem__(self, key: str | int | slice) -> Any:
        if not isinstance(key, str):
            return self.values[key]
        return self.values[self.names.index(key)] if key in self.names else self._gather(key)

    def _gather(self, stem: str) -> Floats:
        pattern = re.compile(re.escape(stem) + r"(?:\[(.+)\]|\.([\d.]+))")
        cells = {}
        for name, value in zip(self.names, self.values, strict=True):
            if match := pattern.fullmatch(name):
                labels = match[1].split(",") if match[1] else match[2].split(".")
                cells[tuple(label.strip() for label in labels)] = value
        if not cells:
            more = ", ..." if len(self.names) > 12 else ""
            raise KeyError(f"there is no column {stem!r}, only {', '.join(self.names[:12])}{more}")
        # Going by labels puts Stan's column-major matrices and ArviZ's row-major ones the same way up.
        axes = [dict.fromkeys(labels) for labels in zip(*cells, strict=False)]
        if set(product(*axes)) != cells.keys():
            raise KeyError(f"the columns of {stem!r} are not a whole array: ask for each by its full name")
        return np.reshape([cells[index] for index in product(*axes)], [len(axis) for axis in axes])

    def keys(self) -> tuple[str, ...]:
        """The column names."""
        return self.names

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __iter__(self) -> Iterator[float]:
        return iter(self.values)

    def __len__(self) -> int:
        return len(self.names)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.values.astype(dtype or np.float64, copy=bool(copy))

    def __repr__(self) -> str:
        return f"<Node {self.number}: {', '.join(f'{name}={self[name]:.6g}' for name in self.names)}>"
