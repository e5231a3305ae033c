"""The columns of whatever scikit-learn passes as X."""

from __future__ import annotations

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import check_array

from . import _labels, _native
from ._arrays import Floats

# Sparse features are made dense, at eight bytes each.
MAX_VALUES = 500_000_000


def columns_of(X: Any) -> list[Any]:
    """Those of a frame keep their own types."""
    if _labels.is_frame(X) and 0 not in X.shape:
        return [column for _, column in _labels.frame_columns(X)]
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(object), np.nan)
    elif isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
        # NumPy would spell the numbers and the NaNs beside some text.
        X = np.array(X, dtype=object)
    array = check_array(X, dtype=None, accept_sparse=["csr", "csc", "coo"], ensure_all_finite=False)
    if array.shape[0] * array.shape[1] > MAX_VALUES:
        raise ValueError(f"X has more than the limit of {MAX_VALUES} values")
    return list((array.toarray() if hasattr(array, "toarray") else array).T)


def has_categories(column: Any) -> bool:
    """Whether its type says so, or the binary would take its text for categories."""
    return _is_declared(column) or (np.asarray(column).dtype.kind in "OUT" and _has_words(column))


def _is_declared(column: Any) -> bool:
    return str(column.dtype).lower().startswith(("categor", "enum"))


def _has_words(column: Any) -> bool:
    return any(isinstance(cell, str) for cell in np.asarray(column)) and _native.are_categories(texts(column)[0])


def texts(column: Any) -> tuple[list[str | None], bool]:
    cells = np.asarray(column, dtype=object)
    return [None if _is_missing(cell) else _labels.label(cell).strip() for cell in cells], _is_declared(column)


def numbers(name: str, column: Any) -> Floats:
    cells = np.asarray(column)
    if cells.dtype.kind in "cmM":
        raise ValueError(f"feature {name!r} must be real numbers or categories, not {cells.dtype}")
    if cells.dtype.kind == "O":
        cells = np.array([np.nan if _is_missing(cell) else cell for cell in cells], dtype=object)
    try:
        values = np.ascontiguousarray(cells, dtype=np.float64)
    except (ValueError, TypeError) as error:
        raise type(error)(f"feature {name!r} must be numbers, or have the type 'category': {error}") from None
    if np.isinf(values).any():
        raise ValueError(f"feature {name!r} contains infinity")
    return values


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, Real):
        return bool(np.isnan(float(cell)))
    return cell is None or type(cell).__name__ == "NAType" or (isinstance(cell, str) and not cell.strip())
