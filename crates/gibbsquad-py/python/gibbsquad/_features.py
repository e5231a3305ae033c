"""The columns of whatever scikit-learn passes as X."""

from __future__ import annotations

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import check_array

from . import _labels
from ._arrays import Floats

# Sparse features are made dense, at eight bytes each.
MAX_VALUES = 500_000_000


def columns_of(X: Any) -> list[Any]:
    """Those of a frame keep their own types."""
    if _labels.is_frame(X) and 0 not in X.shape:
        return [column for _, column in _labels.frame_columns(X)]
    array = check_array(X, dtype=None, accept_sparse=["csr", "csc", "coo"], ensure_all_finite=False)
    if array.shape[0] * array.shape[1] > MAX_VALUES:
        raise ValueError(f"X has more than the limit of {MAX_VALUES} values")
    return list((array.toarray() if hasattr(array, "toarray") else array).T)


def has_categories(column: Any) -> bool:
    """Whether its type says so, or more of its cells are words than numbers."""
    if str(column.dtype).lower().startswith(("categor", "enum")):
        return True
    cells = np.asarray(column)
    words = (
        [isinstance(cell, str) and not _is_number(cell) for cell in _present(cells)]
        if cells.dtype.kind in "OUT"
        else []
    )
    return 2 * sum(words) > len(words)


def texts(column: Any) -> list[str | None]:
    return [None if _is_missing(cell) else _labels.label(cell).strip() for cell in np.asarray(column, dtype=object)]


def numbers(name: str, column: Any) -> Floats:
    cells = np.asarray(column)
    if cells.dtype.kind in "cmM":
        raise ValueError(f"feature {name!r} must be real numbers or categories, not {cells.dtype}")
    if cells.dtype.kind == "O":
        cells = np.array([np.nan if _is_missing(cell) else cell for cell in cells], dtype=object)
    try:
        values = np.ascontiguousarray(cells, dtype=np.float64)
    except ValueError as error:
        raise ValueError(f"feature {name!r} is a column of numbers: {error}") from None
    if np.isinf(values).any():
        raise ValueError(f"feature {name!r} contains infinity")
    return values


def _present(cells: Any) -> list[Any]:
    return [cell for cell in cells if not _is_missing(cell)]


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, Real):
        return bool(np.isnan(float(cell)))
    return cell is None or type(cell).__name__ == "NAType" or (isinstance(cell, str) and not cell.strip())


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
