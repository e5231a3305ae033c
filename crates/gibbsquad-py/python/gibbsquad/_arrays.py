"""Checked conversion of whatever users hold into what the native module takes."""

import reprlib
from collections.abc import Iterator, Sequence
from itertools import product
from numbers import Integral
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
FilePath: TypeAlias = str | PathLike[str]

REAL_KINDS = "biuf"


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
    array = np.asarray(value)
    if array.dtype.kind not in REAL_KINDS:
        raise TypeError(f"{what} must be real numbers, not {reprlib.repr(value)}")
    copy = array.astype(np.float64, order="C")
    if isinstance(value, np.ma.MaskedArray):
        copy[np.ma.getmaskarray(value)] = np.nan
    return copy


def elements(
    name: str, array: NDArray[Any], labels: Sequence[Sequence[object]] | None = None
) -> Iterator[tuple[str, NDArray[Any]]]:
    """The columns of an array whose first axis is the rows, named as ArviZ does: `mu`, `beta[0]`, `S[0, 1]`."""
    shape = array.shape[1:]
    for index, label in zip(np.ndindex(shape), product(*(labels or map(range, shape))), strict=True):
        yield f"{name}[{', '.join(map(str, label))}]" if shape else name, array[:, *index]
