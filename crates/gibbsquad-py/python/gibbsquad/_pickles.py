"""A result's state in a pickle, in each version that there has been.

Pickles also name classes by their modules, so `Result`, `Quantile`, `Probability`, `OneNumber` and the classes of
`_decisions` stay where they are.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _native

State: TypeAlias = dict[str, Any]

VERSION = 4


class Contents(NamedTuple):
    """All that a result is made from again."""

    estimates: _native.Estimates
    shape: tuple[int, ...] | None
    attributes: dict[str, Any]
    """Those that were set or changed after it was made, such as its nodes."""


def to_state(contents: Contents) -> State:
    estimates, shape, attributes = contents
    return {"version": VERSION, "estimates": estimates.to_record(), "shape": shape, "attributes": attributes}


def from_state(state: State) -> Contents:
    # The first two versions had no number: they were the result's own attributes.
    if "_estimates" in state:
        state = _from_version_2(state if "is_emulated" in state["_estimates"] else _from_version_1(state))
    if state["version"] == 3:
        state = _from_version_3(state)
    if state["version"] != VERSION:
        raise ValueError(f"this result was pickled in version {state['version']} of the format: upgrade gibbsquad")
    return Contents(_native.Estimates.from_record(state["estimates"]), state["shape"], state["attributes"])


def _from_version_3(state: State) -> State:
    """It had no conditions and no decisions."""
    estimates = state["estimates"]
    outputs = [output | {"given": None} for output in estimates["outputs"]]
    events = [(*event, None) for event in estimates["probabilities"]]
    added = {"outputs": outputs, "probabilities": events, "decisions": [], "scatters": []}
    return state | {"version": 4, "estimates": estimates | added}


def _from_version_2(state: State) -> State:
    attributes = {name: value for name, value in state.items() if name not in ("_estimates", "_analysis", "_shape")}
    return {"version": 3, "estimates": state["_estimates"], "shape": state["_shape"], "attributes": attributes}


def _from_version_1(state: State) -> State:
    """Release 0.1.0 had only averages, and outputs with only names."""
    lacking: State = {"index": [], "fit": None, "noise": None, "axis_names": [], "outline": [], "drivers": None}
    outputs = [output | lacking | {"variable": output["name"]} for output in state["_estimates"]["outputs"]]
    for variable, columns, shape in _native.describe_names([output["name"] for output in outputs])[1]:
        for column, place in zip(columns, np.ndindex(*(shape or [len(columns)])), strict=True):
            outputs[column].update(variable=variable, index=[(str(position), position) for position in place])
    estimates = state["_estimates"] | {
        "is_emulated": False,
        "pointwise": False,
        "probabilities": [],
        "outputs": outputs,
    }
    # Its arrays are made afresh, as `float()` would refuse the old ones.
    arrays = ("estimate", "lower", "upper", "node_se", "draws_se", "quantiles")
    kept = {name: value for name, value in state.items() if name not in arrays}
    return kept | {"_estimates": estimates, "_shape": None}
