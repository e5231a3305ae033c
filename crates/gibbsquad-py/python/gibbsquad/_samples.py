"""One joint sample of all outputs at each draw."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native, _shapes
from ._notes import warn

if TYPE_CHECKING:
    import pandas
    import xarray


class Samples(dict[str, Any]):
    """The columns `.draw` (from 1), `.weight` if the weights differ, and each output. NaN is undefined."""

    def __init__(self, columns: dict[str, Any], chains: list[list[int]], estimates: _native.Estimates) -> None:
        super().__init__(columns)
        self._chains, self._estimates = chains, estimates

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def to_frame(self) -> pandas.DataFrame:
        """One row for each draw. Needs pandas."""
        import pandas

        return pandas.DataFrame(self)

    def to_xarray(self) -> xarray.Dataset:
        """Each output or array by `chain` and `draw`, as ArviZ takes it. Unequal chains are joined into one."""
        import xarray

        are_equal = len({len(rows) for rows in self._chains}) == 1
        rows = np.array(self._chains) if are_equal else np.concatenate(self._chains)[None]
        names = self._estimates.names
        estimates = self._estimates.select([place for place, name in enumerate(names) if name in self])
        table = np.stack([self[name][rows] for name in estimates.names], axis=-1)
        dataset = _shapes.to_dataset(estimates, table, {"chain": range(len(rows)), "draw": range(rows.shape[1])})
        if ".weight" not in self:
            return dataset
        warn(["the draws have unequal weights, which are the coordinate `weight`; ArviZ ignores them"])
        return dataset.assign_coords(weight=xarray.DataArray(self[".weight"][rows], dims=("chain", "draw")))
