"""A run as the native ledger takes and gives it: the JSON of a line in a checkpoint."""

import json

import numpy as np

from ._arrays import Axis, Floats, floats
from ._outputs import Outputs, Shape


def to_entry(run: dict[str, Floats]) -> str:
    lists = {name: _with_nulls(floats(name, part)) for name, part in run.items()}
    labels = {"shapes": run.shapes, "logical": sorted(run.logical)} if isinstance(run, Outputs) else {}
    return json.dumps({"outputs": lists, **labels})


def _with_nulls(values: Floats) -> object:
    """JSON has no NaN."""
    is_finite = np.isfinite(values)
    return (values if is_finite.all() else np.where(is_finite, values.astype(object), np.array(None))).tolist()


def from_entry(text: str) -> dict[str, Floats]:
    entry = json.loads(text)
    values = {name: np.array(part, dtype=np.float64) for name, part in entry["outputs"].items()}
    if "shapes" not in entry:
        return values
    outputs = Outputs()
    outputs.update(values)
    outputs.logical.update(entry.get("logical", []))
    for name, (variable, axes) in entry["shapes"].items():
        outputs.shapes[name] = Shape(variable, [Axis(*axis) for axis in axes])
    return outputs
