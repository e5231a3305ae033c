"""A run as the native ledger takes and gives it: the JSON of a line in a checkpoint."""

import json

from ._arrays import Axis, Floats, floats
from ._outputs import Outputs, Shape


def to_entry(run: dict[str, Floats]) -> str:
    lists = {name: floats(name, part).tolist() for name, part in run.items()}
    labels = {"shapes": run.shapes, "logical": sorted(run.logical)} if isinstance(run, Outputs) else {}
    return json.dumps({"outputs": lists, **labels})


def from_entry(text: str) -> dict[str, Floats]:
    entry = json.loads(text)
    values = {name: floats(name, part) for name, part in entry["outputs"].items()}
    if "shapes" not in entry:
        return values
    outputs = Outputs()
    outputs.update(values)
    outputs.logical.update(entry.get("logical", []))
    for name, (variable, axes) in entry["shapes"].items():
        outputs.shapes[name] = Shape(variable, [Axis(*axis) for axis in axes])
    return outputs
