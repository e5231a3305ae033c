"""What one run returns, as named arrays that keep their labels."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from . import _frames, _labels, _native
from ._arrays import Array, Axis, Floats, Rows, floats, is_logical

UNNAMED = "value"


class Shape(NamedTuple):
    """The variable that some values belong to, and their axes."""

    variable: str
    axes: list[Axis]


class Outputs(dict[str, Floats]):
    """One run's values by name. A plain dict stands for a run that was saved before labels were kept."""

    doubts: tuple[str, ...] = ()
    """What the user should know of how its tables were read."""

    def __init__(self) -> None:
        super().__init__()
        self.shapes: dict[str, Shape] = {}
        """For the values that have labels."""
        self.logical: set[str] = set()
        """The values that were true and false."""
        self.left_out: list[str] = []
        """The names of entries that were text or None."""

    @property
    def has_a_number(self) -> bool:
        return any(np.isfinite(values).any() for values in self.values())


def of_run(value: Any) -> Outputs:
    """One run's number, array, Series, frame, DataArray or dict of these."""
    outputs = Outputs()
    if (table := _frames.curves(value)) is not None:
        _add_curves(outputs, table, None, ())
        return outputs
    is_curve = _labels.is_pandas(value) and value.ndim == 1 and value.index.inferred_type.startswith(("date", "period"))
    if hasattr(value, "keys") and not is_curve:
        items = list(value.items() if hasattr(value, "items") else dict(value).items())
    else:
        items = [(UNNAMED, value)]
    names = _labels.distinct(str(name) for name, _ in items)
    for name, (_, part) in zip(names, items, strict=True):
        add(outputs, name, part)
    if _frames.has_plain_rows(value):
        # Only several runs can show that its first column is a key.
        rows = [Axis(len(value), _native.ROW_AXIS)]
        outputs.shapes |= {name: Shape(name, rows) for name in outputs if outputs[name].shape == (len(value),)}
    if not any(part.size for part in outputs.values()):
        kind = TypeError if outputs.left_out else ValueError
        raise kind(f"a run must return real numbers, not {reprlib.repr(value)}")
    return outputs


def _add_curves(outputs: Outputs, table: _frames.Table, variable: str | None, outer: tuple[str, ...]) -> None:
    """Within a `variable`, the table's columns are labels. Without one, each is a variable."""
    for curve in table.curves:
        axes = [*outer_axes(() if variable is None else (*outer, curve.name)), *curve.axes]
        labels = [label for axis in axes[:-1] for label in axis.labels or []]
        own = curve.name if variable is None else variable
        name = f"{own}[{', '.join(labels)}]" if labels else own
        outputs[name], outputs.shapes[name] = np.asarray(curve.cells), Shape(own, axes)
        if curve.is_logical:
            outputs.logical.add(name)
    outputs.left_out += table.left_out
    outputs.doubts += tuple(table.doubts)


def _is_text(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and all(isinstance(item, str) for item in value)
    if hasattr(value, "dtype"):
        cells = np.asarray(value)
        return cells.size > 0 and all(isinstance(cell, str) for cell in cells.flat)
    return isinstance(value, str | bytes | PathLike | None)


def add(outputs: Outputs, variable: str, value: Any, outer: tuple[str, ...] = ()) -> None:
    """The keys of a dict within a dict are labels, as a Series' are: `cost[drug]`."""
    if (table := _frames.curves(value)) is not None:
        _add_curves(outputs, table, variable, outer)
        return
    if (children := _children(value)) is not None:
        for label, child in children:
            add(outputs, variable, child, (*outer, label))
        return
    name = f"{variable}[{', '.join(outer)}]" if outer else variable
    if _is_text(value):
        outputs.left_out.append(name)
        return
    if name in outputs:
        raise ValueError(f"two outputs are named {name!r}")
    outputs[name] = floats(f"output {name!r}", _frames.with_nans(value))
    if is_logical(value):
        outputs.logical.add(name)
    axes = _labels.axes_of(value) or [Axis(length) for length in outputs[name].shape]
    if _labels.is_pandas(value) and isinstance(value.index.name, str):
        axes[0] = axes[0]._replace(name=value.index.name)
    if outer or any(axis.name or axis.labels for axis in axes):
        outputs.shapes[name] = Shape(variable, [*outer_axes(outer), *axes])


def outer_axes(outer: tuple[str, ...]) -> list[Axis]:
    return [Axis(1, labels=[label]) for label in outer]


def is_labelled(value: Any) -> bool:
    """Whether NumPy would lose a label in it."""
    if isinstance(value, list | tuple):
        return any(map(is_labelled, value))
    if isinstance(value, float | int):
        return False
    return isinstance(value, Mapping) or _labels.is_pandas(value) or _labels.is_frame(value) or hasattr(value, "coords")


def _children(value: Any) -> Iterator[tuple[str, Any]] | None:
    """The labelled parts of something that is not one array."""
    if isinstance(value, Mapping) or (_labels.is_pandas(value) and value.ndim == 1 and value.dtype == object):
        items = list(value.items())
        labels = _labels.distinct(_labels.label(key) for key, _ in items)
        return zip(labels, (child for _, child in items), strict=True)
    if isinstance(value, list | tuple) and is_labelled(value):
        return ((str(position), child) for position, child in enumerate(value))
    return None


def as_given(run: dict[str, Floats]) -> dict[str, Any]:
    """A run as dicts, nested as the simulator's were, of plain numbers and arrays."""
    given: dict[str, Any] = {}
    for name, values in run.items():
        variable, axes = (run.shapes if isinstance(run, Outputs) else {}).get(name) or (name, [])
        outer = axes[: max(len(axes) - values.ndim, 0)]
        *parents, last = [variable, *(label for axis in outer for label in axis.labels or [])]
        place = given
        for parent in parents:
            place = place.setdefault(parent, {})
        is_logical = isinstance(run, Outputs) and name in run.logical and not np.isnan(values).any()
        place[last] = values.astype(bool if is_logical else float)[()]
    return given


def inherit_labels(outputs: Outputs, source: dict[str, Floats]) -> None:
    """Gives a plain array the labels of the one in `source` that has its name and shape."""
    for name, shape in source.shapes.items() if isinstance(source, Outputs) else ():
        own = outputs.shapes.get(name)
        is_plain = own is None or not any(axis.labels for axis in own.axes[len(own.axes) - outputs[name].ndim :])
        if name in outputs and outputs[name].shape == source[name].shape and is_plain:
            outputs.shapes[name] = shape


def of_runs(noun: str, runs: Sequence[Outputs | None]) -> Rows:
    """`noun` is what messages call a run."""

    def array(run: Outputs, name: str) -> Array:
        variable, axes = run.shapes.get(name) or (name, [Axis(length) for length in run[name].shape])
        return Array(variable, axes, run[name].ravel(), is_logical=name in run.logical)

    rows = [None if run is None else [array(run, name) for name in run] for run in runs]
    return Rows(noun, rows, doubts_of(runs))


def doubts_of(runs: Iterable[dict[str, Floats] | None]) -> list[str]:
    """Each only once."""
    return list(dict.fromkeys(doubt for run in runs if isinstance(run, Outputs) for doubt in run.doubts))
