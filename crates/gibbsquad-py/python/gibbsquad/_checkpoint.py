"""A file of finished runs: a header line, then one line of JSON for each, so that adding a run cannot harm the rest."""

import hashlib
import json
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ._arrays import Axis, FilePath, Floats, floats
from ._node import Node
from ._outputs import Outputs, Shape

FORMAT = "gibbsquad-checkpoint"
VERSION = 1


def fingerprint(node: Node) -> str:
    """Depends on this node alone, so runs stay valid when their nodes are extended."""
    return hashlib.sha256(json.dumps([node.number, node.names, node.values.tolist()]).encode()).hexdigest()[:32]


class Checkpoint:
    def __init__(self, path: FilePath) -> None:
        # A simulator may change the working directory.
        self._path = Path(path).absolute()
        self._lock = threading.Lock()

    def open(self, nodes: Sequence[Node]) -> dict[int, dict[str, Floats]]:
        """The runs in the file, which is created if need be. A file that is refused is left as it was."""
        with self._path.open("a+b") as file:
            file.seek(0)
            content = file.read()
            if not content:
                self._append({"format": FORMAT, "version": VERSION})
                return {}
            header, *lines = content.split(b"\n")
            self._check_header(header)
            fingerprints = {node.number: fingerprint(node) for node in nodes}
            return dict(run for line in lines if (run := self._parse(line, fingerprints)))

    def add(self, node: Node, outputs: dict[str, Floats]) -> None:
        lists = {name: part.tolist() for name, part in outputs.items()}
        shapes = {"shapes": outputs.shapes, "logical": sorted(outputs.logical)} if isinstance(outputs, Outputs) else {}
        self._append({"node": node.number, "fingerprint": fingerprint(node), "outputs": lists, **shapes})

    def _append(self, record: dict[str, object]) -> None:
        with self._lock, self._path.open("ab") as file:
            # Starting with the line break keeps this record apart from one that a crash cut short.
            file.write((b"\n" if file.tell() else b"") + json.dumps(record).encode())
            file.flush()
            os.fsync(file.fileno())

    def _check_header(self, line: bytes) -> None:
        try:
            header = json.loads(line)
            name, version = header["format"], header["version"]
        except (ValueError, TypeError, KeyError):
            name = version = None
        if name != FORMAT:
            raise ValueError(f"{self._path}: this is not a {FORMAT} file; choose another name")
        if version != VERSION:
            raise ValueError(f"{self._path}: format version {version} is unknown; this release reads version {VERSION}")

    def _parse(self, line: bytes, fingerprints: dict[int, str]) -> tuple[int, dict[str, Floats]] | None:
        try:
            run = json.loads(line)
            number, is_ours = run["node"], fingerprints.get(run["node"]) == run["fingerprint"]
            outputs = _outputs_of(run)
        except (ValueError, TypeError, KeyError, AttributeError):
            # A line that was cut short counts as a run that did not finish.
            return None
        if not is_ours:
            raise ValueError(
                f"{self._path}: this checkpoint comes from other nodes (node {number} differs); "
                "choose another name, or delete it to start again"
            )
        return number, outputs


def _outputs_of(run: dict[str, Any]) -> dict[str, Floats]:
    values = {name: floats(name, part) for name, part in run["outputs"].items()}
    if "shapes" not in run:
        return values
    outputs = Outputs()
    outputs.update(values)
    outputs.logical.update(run.get("logical", []))
    for name, (variable, axes) in run["shapes"].items():
        outputs.shapes[name] = Shape(variable, [Axis(*axis) for axis in axes])
    return outputs
