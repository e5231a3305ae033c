"""A table that a run returns. The native module decides which columns are its keys."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from . import _labels, _native
from ._arrays import REAL_KINDS, Array, Axis, as_numpy, floats, is_logical


class Table(NamedTuple):
    curves: list[Array]
    left_out: list[str]
    doubts: list[str]


def curves(value: Any) -> Table | None:
    """For a frame or a list of records with a row for each time, date or key, or a dict of lists with a key of text."""
    if _labels.is_frame(value):
        # An index of any other kind labels the rows already.
        is_numbered = not _labels.is_pandas(value) or (value.index.dtype.kind in "iu" and value.index.name is None)
        items = list(_labels.frame_columns(value)) if is_numbered and len(value) > 1 else []
    elif isinstance(value, Mapping):
        is_table = all(map(_is_list, value.values())) and any(isinstance(part[0], str) for part in value.values())
        items = list(value.items()) if is_table else []
    elif isinstance(value, list) and len(value) > 1 and all(isinstance(record, Mapping) for record in value):
        names = dict.fromkeys(name for record in value for name in record)
        items = [(name, [record.get(name) for record in value]) for name in names]
    else:
        return None
    if not items:
        return None
    distinct = _labels.distinct(str(name) for name, _ in items)
    columns = [_column(name, cells) for name, (_, cells) in zip(distinct, items, strict=True)]
    plain = [column for column in columns if column is not None]
    found = _native.curves(plain, isinstance(value, Mapping)) if len(plain) == len(columns) else None
    if found is None:
        return None
    keyed, left_out, doubts = found
    arrays = [
        Array(name, [Axis(*axis) for axis in axes], np.array(values), is_logical=logical)
        for name, axes, values, logical in keyed
    ]
    return Table(arrays, left_out, doubts)


def has_plain_rows(value: Any) -> bool:
    """Whether it is a pandas frame of several rows that are only counted."""
    is_counted = _labels.is_frame(value) and _labels.is_pandas(value) and value.index.name is None
    return is_counted and len(value) > 1 and list(value.index) == list(range(len(value)))


def with_nans(value: Any) -> Any:
    """With NaN for each None or NA among numbers."""
    cells = as_numpy(value)
    if cells.dtype.kind != "O" or not all(_is_gap(cell) or isinstance(cell, Real) for cell in cells.flat):
        return value
    return np.array([np.nan if _is_gap(cell) else cell for cell in cells.flat], dtype=float).reshape(cells.shape)


def _is_gap(cell: Any) -> bool:
    return cell is None or type(cell).__name__ == "NAType"


def _is_list(value: Any) -> bool:
    return (isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim == 1)) and len(value) > 1


def _column(name: str, value: Any) -> Array | None:
    """None if its cells hold more than one value each."""
    if isinstance(value, list | tuple) and not all(_is_single(cell) for cell in value):
        return None
    cells = as_numpy(with_nans(value))
    axes = [Axis(len(cells))]
    if cells.ndim != 1:
        return None
    if cells.dtype.kind == "m":
        return Array(name, axes, np.asarray(cells / np.timedelta64(1, "s")))
    if cells.dtype.kind in REAL_KINDS:
        return Array(name, axes, floats(name, cells), is_logical=is_logical(value))
    if not all(map(_is_single, cells)):
        return None
    return Array(name, axes, ["" if _is_gap(cell) else _labels.label(cell) for cell in cells])


def _is_single(cell: Any) -> bool:
    return isinstance(cell, str) or not hasattr(cell, "__len__")
