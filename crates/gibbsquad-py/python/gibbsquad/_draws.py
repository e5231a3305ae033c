"""Turns arrays, frames and ArviZ data into named columns. The Rust reader decides what each column is."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._arrays import REAL_KINDS, Floats, elements, floats

Columns: TypeAlias = Iterator[tuple[str, Any]]

CHAIN_NAMES = {".chain", "chain__", "chain", "chain_id"}


def read(
    draws: Any, columns: str | Sequence[str] | None, weights: str | None, burn_in: float | str | None
) -> _native.Draws:
    patterns = [] if columns is None else [columns] if isinstance(columns, str) else list(map(str, columns))
    if not isinstance(weights, str | None):
        raise TypeError("weights must be the name of a column: add the weights to the draws, and name that column")
    options = (patterns, weights, None if burn_in is None else str(burn_in))
    paths = draws if isinstance(draws, list | tuple) else [draws]
    if all(isinstance(path, str | PathLike) for path in paths):
        return _native.Draws.read(paths, options)
    return _native.Draws.from_columns([(name, _cells(name, column)) for name, column in _columns(draws)], options)


def is_frame(value: object) -> bool:
    """Whether it is a pandas or Polars frame, without importing either."""
    return (hasattr(value, "iloc") and hasattr(value, "columns")) or hasattr(value, "get_columns")


def frame_columns(frame: Any) -> Columns:
    """The columns of a frame, without a pandas index."""
    return iter(frame.items() if hasattr(frame, "iloc") else zip(frame.columns, frame.get_columns(), strict=True))


def _columns(draws: Any) -> Columns:
    if is_frame(draws):
        levels = draws.index.names if hasattr(draws, "iloc") else []
        for level in levels:
            if str(level).lower() in CHAIN_NAMES and level not in draws.columns:
                yield level, np.asarray(draws.index.get_level_values(level))
        yield from _variables(frame_columns(draws))
    elif hasattr(draws, "posterior"):
        yield from _posterior(draws.posterior)
    elif hasattr(draws, "data_vars"):
        yield from _posterior(draws)
    elif hasattr(draws, "to_dataset"):
        yield from _posterior(draws.to_dataset(name=draws.name or "x"))
    elif hasattr(draws, "column_names"):
        # NumPy would take an Arrow table, but lose the names that mark its chains and diagnostics.
        yield from _variables((name, draws[name]) for name in draws.column_names)
    elif isinstance(draws, Mapping):
        yield from _variables(iter(draws.items()))
    elif isinstance(draws, np.ndarray) and draws.dtype.names:
        yield from _variables((name, draws[name]) for name in draws.dtype.names)
    else:
        yield from _matrix(draws)


def _variables(variables: Columns) -> Columns:
    for name, values in variables:
        array = np.asanyarray(values)
        if array.ndim == 0:
            raise ValueError(f"{name!r} holds a single value, not an array of draws")
        yield from elements(str(name), array)


def _posterior(posterior: Any) -> Columns:
    variables = [
        variable.transpose("chain", "draw", ...)
        for variable in posterior.data_vars.values()
        if {"chain", "draw"} <= set(variable.dims) and variable.dtype.kind in REAL_KINDS
    ]
    if not variables:
        raise ValueError("the draws have no posterior group with a numeric variable over chain and draw dimensions")
    chains, length = variables[0].shape[:2]
    yield ".chain", np.repeat(_labels(variables[0], "chain"), length)
    for variable in variables:
        rows = variable.values.reshape(chains * length, *variable.shape[2:])
        yield from elements(str(variable.name), rows, [_labels(variable, axis) for axis in variable.dims[2:]])


def _labels(variable: Any, axis: str) -> list[str]:
    """An axis's coordinates as the netCDF reader spells them, or its positions if they repeat."""
    values = variable[axis].values
    labels = [
        np.format_float_positional(value, trim="-") if values.dtype.kind == "f" else str(value) for value in values
    ]
    return labels if len(set(labels)) == len(labels) else list(map(str, range(len(labels))))


def _matrix(draws: Any) -> Columns:
    array = np.asanyarray(draws)
    if array.ndim == 0 or array.dtype.kind not in REAL_KINDS:
        found = f"an array of {array.dtype}" if array.ndim else type(draws).__name__
        raise TypeError(
            f"the draws must be an array of real numbers, a frame, a dict of arrays, ArviZ data or paths, not {found}"
        )
    if array.ndim > 2:
        raise ValueError(
            f"the array has {array.ndim} axes {list(array.shape)}, and which is the chain is ambiguous; "
            "give ArviZ data or a frame with a chain column, or join the chains with a.reshape(-1, a.shape[-1])"
        )
    for number, column in enumerate(np.atleast_2d(array.T), 1):
        yield f"x{number}", column


def _cells(name: str, column: Any) -> Floats | list[str]:
    if column.dtype.kind in REAL_KINDS + "c":
        return floats(f"column {name!r}", column)
    return ["" if cell is None else str(cell) for cell in column]
