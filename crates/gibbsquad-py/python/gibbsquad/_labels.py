"""The labels of pandas, Polars and xarray objects, found without importing any of them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

import numpy as np

from ._arrays import Axis


def is_pandas(value: object) -> bool:
    return hasattr(value, "iloc")


def is_frame(value: Any) -> bool:
    """Whether it is a pandas or Polars frame."""
    return (is_pandas(value) and value.ndim == 2) or hasattr(type(value), "get_columns")


def is_data_array(value: object) -> bool:
    return hasattr(type(value), "coords") and hasattr(type(value), "values") and not is_dataset(value)


def is_dataset(value: object) -> bool:
    return hasattr(type(value), "data_vars")


def frame_columns(frame: Any) -> Iterator[tuple[Any, Any]]:
    """The columns of a frame, without a pandas index."""
    return iter(frame.items() if is_pandas(frame) else zip(frame.columns, frame.get_columns(), strict=True))


def axes_of(value: Any) -> list[Axis] | None:
    """The labelled axes of a Series, a frame or a DataArray, and None for anything else."""
    if is_pandas(value):
        return [labelled_axis(index) for index in value.axes]
    if is_frame(value):
        return [Axis(value.height), labelled_axis(value.columns)]
    if is_data_array(value):
        return [dimension(value, _labelling(value, name)) for name in value.dims]
    return None


def _labelling(array: Any, name: Any) -> Any:
    """A dimension's own name or, if it has no labels, that of the one coordinate of text along it."""
    along = [key for key, values in array.coords.items() if values.dims == (name,) and values.dtype.kind in "OU"]
    return along[0] if name not in array.coords and len(along) == 1 else name


def dimension(array: Any, name: Any) -> Axis:
    """One axis of a DataArray."""
    return labelled_axis(array[name].values)._replace(name=str(name))


def labelled_axis(labels: Any) -> Axis:
    texts = distinct(map(label, labels))
    return Axis(len(texts), labels=None if texts == list(map(str, range(len(texts)))) else texts)


def label(value: object) -> str:
    """A label's text: numbers as the netCDF reader spells them, and dates without a midnight."""
    if isinstance(value, tuple):
        return ", ".join(map(label, value))
    if isinstance(value, float | np.floating):
        return np.format_float_positional(value, trim="-")
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, unit="auto")).replace("T", " ")
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)


def distinct(texts: Iterable[str]) -> list[str]:
    """A label that comes again is told apart by its count: `a`, `a #2`."""
    counts: Counter[str] = Counter()
    numbered = []
    for text in texts:
        counts[text] += 1
        numbered.append(text if counts[text] == 1 else f"{text} #{counts[text]}")
    return numbered


def aligned(values: list[Any]) -> list[Any]:
    """The values, with pandas objects that have the same rows in another order put in the order of the first."""
    first = next((value.index for value in values if is_pandas(value)), None)
    if first is None or not first.is_unique:
        return values

    def has_same_rows(index: Any) -> bool:
        return bool(len(index) == len(first) and index.is_unique and index.isin(first).all())

    def is_reordered(value: Any) -> bool:
        return is_pandas(value) and not value.index.equals(first) and has_same_rows(value.index)

    return [value.reindex(first) if is_reordered(value) else value for value in values]
