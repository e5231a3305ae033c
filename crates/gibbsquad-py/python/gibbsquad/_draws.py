"""Turns arrays, frames and ArviZ data into named arrays. The Rust reader decides what each column is."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np

from . import _labels, _native
from ._arrays import REAL_KINDS, Array, Axis, as_numpy, to_array, whole
from ._settings import Options

# A list of more arrays than this is a list of draws.
FEWEST_DRAWS = 16


def options(
    columns: str | Sequence[str] | None = None,
    weights: str | None = None,
    burn_in: float | str | None = None,
    independent: bool = False,
    chain_axis: int | None = None,
) -> Options:
    if not isinstance(weights, str | None):
        raise TypeError("weights must be the name of a column: add the weights to the draws, and name that column")
    if isinstance(columns, str):
        columns = [columns]
    return Options(
        [] if columns is None else list(map(str, columns)),
        weights,
        None if burn_in is None else str(burn_in),
        bool(independent),
        None if chain_axis is None else whole("chain_axis", chain_axis),
    )


def read(draws: Any, options: Options, gradients: Any = None) -> _native.Draws:
    source = _read(draws, options)
    return source if gradients is None else source.with_gradients(_gradients(gradients, options))


def _gradients(gradients: Any, options: Options) -> _native.Draws:
    options = options._replace(columns=[], weights="none")
    if (paths := _paths(gradients)) is not None:
        return _native.Draws.read_gradients(paths, options)
    statistics = getattr(gradients, "sample_stats", gradients)
    if hasattr(statistics, "data_vars") and all(name in statistics.data_vars for name in _native.NUTPIE_VARIABLES):
        return _posterior({name: statistics[name] for name in _native.NUTPIE_VARIABLES}, options)
    if hasattr(gradients, "posterior"):
        raise ValueError("this trace has no gradients; sample with nutpie's store_gradient and store_unconstrained")
    return _read(gradients, options)


def _paths(value: Any) -> Sequence[Any] | None:
    paths = value if isinstance(value, list | tuple) else [value]
    return paths if all(isinstance(path, str | PathLike) for path in paths) else None


def _read(draws: Any, options: Options) -> _native.Draws:
    if (paths := _paths(draws)) is not None:
        return _native.Draws.read(paths, options)
    if _labels.is_pandas(draws):
        _check_not_stacked(draws)
        return _pandas(draws if draws.ndim == 2 else draws.to_frame("x1"), options)
    if _labels.is_frame(draws):
        return _table(list(_labels.frame_columns(draws)), options)
    if hasattr(draws, "posterior"):
        return _posterior(dict(draws.posterior.data_vars), options)
    if _labels.is_dataset(draws):
        return _posterior(dict(draws.data_vars), options)
    if _labels.is_data_array(draws):
        return _posterior({draws.name or "x": draws}, options)
    if hasattr(draws, "column_names"):
        # NumPy would take an Arrow table, but lose the names that mark its chains and diagnostics.
        return _table([(name, draws[name]) for name in draws.column_names], options)
    if isinstance(draws, Mapping):
        return _mapping(draws, options)
    if isinstance(draws, np.ndarray) and draws.dtype.names:
        return _table([(name, draws[name]) for name in draws.dtype.names], options)
    if isinstance(draws, list | tuple) and options.chain_axis is None and _are_parameters(draws):
        names = getattr(draws, "_fields", [f"x{k + 1}" for k in range(len(draws))])
        return _mapping(dict(zip(names, draws, strict=True)), options)
    return _matrix(_labels.aligned(list(draws)) if isinstance(draws, list | tuple) else draws, options)


def _are_parameters(parts: Sequence[Any]) -> bool:
    """Whether each array has one parameter's draws, and is not one draw."""
    shapes = [np.shape(part) for part in parts]
    if not shapes or not all(shapes) or len({shape[0] for shape in shapes}) > 1:
        return False
    # Matrices of one shape may be chains.
    if len(set(shapes)) == 1 and len(shapes[0]) > 1 and not hasattr(parts, "_fields"):
        return False
    is_tuple_of_arrays = isinstance(parts, tuple) and all(hasattr(part, "shape") for part in parts)
    return len(parts) < shapes[0][0] and (is_tuple_of_arrays or len(parts) <= FEWEST_DRAWS)


def _check_not_stacked(draws: Any) -> None:
    if draws.ndim == 1 and draws.index.nlevels > 1:
        names = draws.index.get_level_values(-1)
        if names.inferred_type == "string" and names.nunique() > 1:
            raise ValueError("the draws are stacked, with the parameters' names in their index; unstack() them")


def _pandas(frame: Any, options: Options) -> _native.Draws:
    # anesthetic keeps each column's TeX label in a second level.
    if frame.columns.nlevels > 1 and "labels" in frame.columns.names:
        frame = frame.droplevel("labels", axis=1)
    levels = _index_levels(frame.index, frame.columns)
    return _table([*levels, *frame.items()], options, len(levels))


def _index_levels(index: Any, columns: Any) -> list[tuple[Any, Any]]:
    """The named levels, which may hold chains, iterations or weights."""
    named = [(at, name) for at, name in enumerate(index.names) if name is not None and name not in columns]
    return [(name, index.get_level_values(at)) for at, name in named]


def _table(columns: list[tuple[Any, Any]], options: Options, levels: int = 0) -> _native.Draws:
    return _native.Draws.from_table([_variable(name, values) for name, values in columns], levels, options)


def _mapping(draws: Mapping[Any, Any], options: Options) -> _native.Draws:
    if draws and all(_labels.is_data_array(value) and _row_dimensions(value) for value in draws.values()):
        return _posterior(draws, options)
    variables = list(zip(draws, _labels.aligned(list(draws.values())), strict=True))
    index = next((values.index for _, values in variables if _labels.is_pandas(values)), None)
    if index is not None and (levels := _index_levels(index, draws)):
        return _table([*levels, *variables], options, len(levels))
    needed = _native.Draws.needs(list(map(_name, draws)), "dict", options)
    arrays = [
        _variable(name, values) if is_needed else Array(_name(name), [], None)
        for (name, values), is_needed in zip(variables, needed, strict=True)
    ]
    return _native.Draws.from_arrays(arrays, "dict", options)


def _name(name: Any) -> str:
    """A tuple, as ArviZ's `to_dataframe` makes them, is spelled as in its CSV file."""
    if isinstance(name, tuple):
        return str(tuple(part.item() if isinstance(part, np.generic) else part for part in name))
    return str(name)


def _variable(name: Any, values: Any) -> Array:
    array = as_numpy(values)
    if array.ndim == 0:
        raise ValueError(f"{name!r} holds a single value, not an array of draws")
    if array.dtype.kind == "O" and array.ndim == 1 and len(array) and isinstance(array[0], np.ndarray | list):
        if len(set(map(np.shape, array))) > 1:
            raise ValueError(f"the cells of {name!r} are arrays of different shapes")
        array = as_numpy(list(array))
    return to_array(_name(name), array, _labels.axes_of(values) if array.ndim == np.ndim(values) > 1 else None)


def _row_dimensions(variable: Any) -> list[Any]:
    """Chain and draw; draw alone, if one chain was selected; or the one that they were stacked into."""
    of_draws = variable["draw"].dims if "draw" in variable.dims or "draw" in variable.coords else ()
    rows = list(of_draws or {"sample"} & set(variable.dims))
    return ["chain", *rows] if rows and "chain" in variable.dims else rows


def _posterior(variables: Mapping[Any, Any], options: Options) -> _native.Draws:
    numeric = {str(name): value for name, value in variables.items() if value.dtype.kind in REAL_KINDS}
    rows = max(map(_row_dimensions, numeric.values()), key=len, default=[])
    if not rows:
        raise ValueError("the draws have no posterior group with a numeric variable over chain and draw dimensions")
    numeric = {name: value.transpose(*rows, ...) for name, value in numeric.items() if _row_dimensions(value) == rows}
    first = next(iter(numeric.values()))
    arrays = [*_row_labels(first, rows), *_weights_in_coordinates(first, rows, options)]
    needed = _native.Draws.needs(list(numeric), "posterior", options)
    for (name, variable), is_needed in zip(numeric.items(), needed, strict=True):
        count = int(np.prod(variable.shape[: len(rows)]))
        axes = [Axis(count), *(_coordinates(variable, axis) for axis in variable.dims[len(rows) :] if is_needed)]
        arrays.append(to_array(name, variable.values, axes) if is_needed else Array(name, [], None))
    return _native.Draws.from_arrays(arrays, "posterior", options)


def _row_labels(variable: Any, rows: list[Any]) -> list[Array]:
    """Each row's chain and, since `arviz.extract` shuffles them, the number of each stacked draw."""
    if len(rows) == 2:
        chains = _coordinates(variable, "chain")
        return [to_array(".chain", np.repeat(chains.labels or range(chains.length), variable.shape[1]))]
    stacked = [name for name in ["chain", "draw"] if name in variable.coords and variable[name].dims == tuple(rows)]
    return [to_array(f".{name}", variable[name].values) for name in stacked if name not in rows]


def _weights_in_coordinates(variable: Any, rows: list[Any], options: Options) -> list[Array]:
    along = {str(name): values for name, values in variable.coords.items() if set(values.dims) == set(rows)}
    if options.weights is None and (name := next((name for name in along if "weight" in name.lower()), None)):
        raise ValueError(f'the coordinate {name!r} may weigh the draws; pass weights={name!r} or weights="none"')
    chosen = [name for name in along if name == options.weights]
    return [to_array(name, along[name].transpose(*rows).values.ravel()) for name in chosen]


def _coordinates(variable: Any, name: Any) -> Axis:
    """As in the netCDF reader, coordinates that repeat give way to positions."""
    axis = _labels.dimension(variable, name)
    return axis if len(set(map(_labels.label, variable[name].values))) == axis.length else Axis(axis.length)


def _matrix(draws: Any, options: Options) -> _native.Draws:
    array = as_numpy(draws)
    if array.ndim == 0 or array.dtype.kind not in REAL_KINDS:
        found = f"an array of {array.dtype}" if array.ndim else type(draws).__name__
        raise TypeError(
            f"the draws must be an array of real numbers, a frame, a dict of arrays, ArviZ data or paths, not {found}"
        )
    return _native.Draws.from_arrays([to_array("", array)], "matrix", options)
