"""Results that users already have, as the tables that the native module joins to the nodes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _labels, _outputs
from ._arrays import Array, Axis, Rows, Table, as_numpy, is_logical, to_array
from ._outputs import UNNAMED, Outputs

KEYS = (".node", ".draw")


class Leaf(NamedTuple):
    """Something whose first axis is the rows, and the keys that lead to it."""

    variable: str
    outer: tuple[str, ...]
    value: Any


def of_values(values: Any, draws: Sequence[int | None]) -> list[Table]:
    """One table for each order of rows among the values. `draws` has each node's position among the draws."""
    if isinstance(values, list | tuple):
        given = [value for value in values if not _is_gap(value)]
        if given and all(_labels.is_frame(value) and set(value.columns) & set(KEYS) for value in given):
            return [table for frame in given for table in of_values(frame, draws)]
        if (
            isinstance(values, tuple)
            and values
            and all(getattr(value, "shape", ())[:1] == (len(draws),) for value in values)
        ):
            if len(values) == len(draws):
                raise ValueError("this tuple could hold runs or outputs; give a list of runs, or a dict of outputs")
            names = getattr(values, "_fields", None)
            return of_values(
                dict(zip(names, values, strict=True)) if names else {UNNAMED: dict(enumerate(values))}, draws
            )
        return [[_outputs.of_runs("node", _runs_of(values))]]
    leaves = list(_top_leaves(values))
    has_key = any(leaf.variable in KEYS for leaf in leaves)
    tables: dict[object, Table] = {}
    index, keys = None, list[Array]()
    for leaf, value in zip(leaves, _labels.aligned([_rows_first(leaf.value) for leaf in leaves]), strict=True):
        # The columns of one frame share their index.
        if not (_labels.is_pandas(value) and value.index is index):
            index = value.index if _labels.is_pandas(value) else None
            keys = _own_keys(value, [leaf.variable for leaf in leaves if has_key])
            if not keys and not has_key:
                _check_order(_row_labels(value), draws)
        order = tuple((key.name, np.asarray(key.cells).tobytes()) for key in keys)
        tables.setdefault(order, list(keys)).append(_entry(leaf._replace(value=value)))
    return list(tables.values())


def _runs_of(values: Sequence[Any]) -> list[Outputs | None]:
    """As in a table, an entry that never holds a number is no output, and None in another marks a run that failed."""
    entries = [entry for value in values if isinstance(value, Mapping) for entry in value.items()]
    numeric = {name for name, part in entries if not isinstance(part, str | None)}

    def run(value: Any) -> Outputs | None:
        if isinstance(value, Mapping) and numeric:
            value = {name: part for name, part in value.items() if name in numeric}
            if not value or any(part is None for part in value.values()):
                return None
        return None if _is_gap(value) else _outputs.of_run(value)

    return list(map(run, values))


def _top_leaves(values: Any) -> Iterator[Leaf]:
    if hasattr(type(values), "column_names"):
        values = {name: values[name] for name in values.column_names}
    if isinstance(values, np.ndarray) and values.dtype.names:
        values = {name: values[name] for name in values.dtype.names}
    if not (_labels.is_frame(values) or isinstance(values, Mapping)):
        name = getattr(values, "name", None)
        yield Leaf(name if isinstance(name, str) and name else UNNAMED, (), values)
        return
    for name, value in _labels.frame_columns(values) if _labels.is_frame(values) else values.items():
        # The levels of a frame's columns, as `unstack` leaves them.
        variable, *outer = name if isinstance(name, tuple) else [name]
        yield from _leaves(str(variable), tuple(_labels.label(part) for part in outer if part != ""), value)


def _leaves(variable: str, outer: tuple[str, ...], value: Any) -> Iterator[Leaf]:
    if isinstance(value, Mapping):
        for key, child in value.items():
            yield from _leaves(variable, (*outer, _labels.label(key)), child)
    else:
        yield Leaf(variable, outer, value)


def _rows_first(value: Any) -> Any:
    if not _labels.is_data_array(value):
        return value
    along = [name for key in (*KEYS, "node") if key in value.coords or key in value.dims for name in value[key].dims]
    return value.transpose(*along[:1], ...)


def _own_keys(value: Any, columns: Sequence[str]) -> list[Array]:
    """The `.node` or `.draw` in a pandas index or in coordinates, and whatever else stands beside them there."""
    if _labels.is_pandas(value):
        names = value.index.names
        levels = {name: value.index.get_level_values(at) for at, name in enumerate(names) if name is not None}
    elif _labels.is_data_array(value):
        levels = {name: along.values for name, along in value.coords.items() if along.dims == value.dims[:1] != ()}
        # The dimension's own labels are no output.
        levels = {name: along for name, along in levels.items() if name in KEYS or name not in value.dims}
    else:
        return []
    levels = {name: along for name, along in levels.items() if name not in columns}
    return [to_array(str(name), along) for name, along in levels.items()] if levels.keys() & KEYS else []


def _row_labels(value: Any) -> list[Any]:
    """A pandas index, or the coordinates of a DataArray's first axis."""
    if _labels.is_pandas(value):
        return list(value.index.tolist())
    return value[value.dims[0]].values.tolist() if _labels.is_data_array(value) and value.dims else []


def _check_order(numbers: list[Any], draws: Sequence[int | None]) -> None:
    """Refuses an index that numbers the nodes out of order, since either it or the order of the rows is wrong."""
    numberings: list[list[int | None]] = [list(range(len(draws))), list(range(1, len(draws) + 1)), list(draws)]
    if numbers not in numberings and any(len(numbers) == len(one) and set(numbers) == set(one) for one in numberings):
        raise ValueError(
            "the results' index is out of order, so it is unclear which node each row is for: "
            "name the nodes in a .node column or index, or put the rows in node order and use reset_index(drop=True)"
        )


def _entry(leaf: Leaf) -> Array | Rows:
    variable, outer, value = leaf
    if (cells := _compound_cells(value)) is not None:
        return _outputs.of_runs("row", [None if _is_gap(cell) else _cell(leaf, cell) for cell in cells])
    array = as_numpy(value)
    if array.ndim == 0:
        raise ValueError(f"output {variable!r} needs one value for each of the nodes, but is a single value")
    inner = (_labels.axes_of(value) or [])[1:] if array.ndim > 1 else []
    inner = inner or [Axis(length) for length in array.shape[1:]]
    axes = [Axis(len(array)), *_outputs.outer_axes(outer), *inner]
    return to_array(variable, array, axes)._replace(is_logical=is_logical(value))


def _compound_cells(value: Any) -> list[Any] | None:
    """The cells of a list or of a column of objects, if some hold more than one number."""
    if not isinstance(value, list | tuple):
        array = as_numpy(value)
        value = list(array) if array.dtype.kind == "O" and array.ndim == 1 else []
    is_compound = any(_outputs.is_labelled(cell) or isinstance(cell, list | tuple) or np.ndim(cell) for cell in value)
    return list(value) if is_compound else None


def _cell(leaf: Leaf, cell: Any) -> Outputs:
    outputs = Outputs()
    _outputs.add(outputs, leaf.variable, cell, leaf.outer)
    return outputs


def _is_gap(value: Any) -> bool:
    is_nan = isinstance(value, float | np.floating) and np.isnan(value)
    return value is None or value is np.ma.masked or bool(is_nan) or type(value).__name__ == "NAType"
