"""A run as the native module takes and gives it."""

import numpy as np

from . import _native
from ._arrays import Axis, Floats, floats
from ._outputs import Outputs, Shape


def to_native(run: dict[str, Floats]) -> _native.Run:
    labelled = run if isinstance(run, Outputs) else Outputs()
    arrays = {name: floats(name, part) for name, part in run.items()}
    outputs = [
        (str(name), array.shape, array.ravel(), labelled.shapes.get(name), name in labelled.logical)
        for name, array in arrays.items()
    ]
    return _native.Run(outputs, isinstance(run, Outputs), labelled.doubts)


def from_native(run: _native.Run) -> dict[str, Floats]:
    outputs = Outputs()
    for name, shape, values, labels, is_logical in run.outputs():
        outputs[name] = np.frombuffer(values).reshape(shape).copy()
        if labels is not None:
            variable, axes = labels
            outputs.shapes[name] = Shape(variable, [Axis(*axis) for axis in axes])
        if is_logical:
            outputs.logical.add(name)
    return outputs if run.has_labels else dict(outputs)
