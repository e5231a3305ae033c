"""Checked conversion of whatever users hold into what the native module takes."""

import reprlib
from numbers import Integral
from os import PathLike
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
FilePath: TypeAlias = str | PathLike[str]

WHOLE_KINDS = "biu"
REAL_KINDS = WHOLE_KINDS + "f"


class Axis(NamedTuple):
    length: int
    name: str | None = None
    labels: list[str] | None = None


class Array(NamedTuple):
    """A variable as the native module reads it. Its cells are flat, or None if they are not needed."""

    name: str
    axes: list[Axis]
    cells: Floats | list[str] | None
    is_whole: bool = False
    is_logical: bool = False


class Rows(NamedTuple):
    """Each row's own arrays, which are matched by label, or None for a failed run."""

    noun: str
    rows: list[list[Array] | None]
    doubts: list[str]


Table: TypeAlias = list[Array | Rows]


def whole(name: str, value: object) -> int:
    """A count or a seed."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {reprlib.repr(value)}")
    if int(value) < 0:
        raise ValueError(f"{name} must not be negative, but is {value}")
    if int(value) >= 2**64:
        raise ValueError(f"{name} must be below 2**64, but is {value}")
    return int(value)


def floats(what: str, value: Any) -> Floats:
    """A copy as native doubles, with NaN for what is masked. NumPy alone would take text and drop imaginary parts."""
    array = as_numpy(value)
    if array.dtype.kind not in REAL_KINDS:
        raise TypeError(f"{what} must be real numbers, not {reprlib.repr(value)}")
    copy = np.asarray(array).astype(np.float64, order="C")
    if isinstance(array, np.ma.MaskedArray):
        copy[np.ma.getmaskarray(array)] = np.nan
    return copy


def as_numpy(value: Any) -> NDArray[Any]:
    """Like `numpy.asanyarray`, but it keeps the masks within lists, and what pandas knows to be missing."""
    if isinstance(value, list | tuple) and _holds_a_mask(value):
        value = np.ma.stack([as_numpy(item) for item in value])
    array: NDArray[Any] = np.asanyarray(value)
    if array.dtype.kind == "O" and hasattr(value, "iloc"):
        kinds = {dtype.kind for dtype in (value.dtypes if value.ndim == 2 else [value.dtype])}
        if kinds <= set(REAL_KINDS):
            return np.asarray(value.astype("Float64").to_numpy(dtype=np.float64, na_value=np.nan))
    return array


def is_logical(value: Any) -> bool:
    """Whether it holds true and false. pandas' own Booleans, which may be missing, have that kind too."""
    return getattr(getattr(value, "dtype", None), "kind", None) == "b" or as_numpy(value).dtype.kind == "b"


def _holds_a_mask(value: Any) -> bool:
    return any(map(_holds_a_mask, value)) if isinstance(value, list | tuple) else isinstance(value, np.ma.MaskedArray)


def _are_long_integers(array: NDArray[Any]) -> bool:
    """Whether a double would round one."""
    return array.dtype.kind in "iu" and array.size > 0 and max(int(array.max()), -int(array.min())) >= 2**53


def to_array(name: str, value: Any, axes: list[Axis] | None = None) -> Array:
    """Numbers keep their wholeness. Anything else becomes text, which is read as the cells of a file are."""
    array = as_numpy(value)
    axes = [Axis(length) for length in array.shape] if axes is None else axes
    if array.dtype.kind in REAL_KINDS + "c" and not _are_long_integers(array):
        return Array(name, axes, floats(f"column {name!r}", array).ravel(), array.dtype.kind in WHOLE_KINDS)
    return Array(name, axes, ["" if cell is None else str(cell) for cell in array.ravel()])
