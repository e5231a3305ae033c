"""Runs a simulator at each node that still needs it, and keeps every run as soon as it ends."""

import sys
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import closing, suppress
from datetime import timedelta
from functools import partial
from queue import Empty, SimpleQueue
from threading import Event
from time import monotonic
from typing import Any, TypeAlias
from uuid import uuid4

import numpy as np

from ._checkpoint import Checkpoint
from ._node import Node
from ._outputs import Outputs, of_run
from ._runs import Runs

Simulator: TypeAlias = Callable[[Node], Any]

BAR_WIDTH = 24
BAR_PERIOD = 0.1


def run_once(simulate: Simulator, node: Node, _attempt: str = "") -> Outputs:
    """Runs on the worker. The copy keeps a simulator that works in place from changing the node."""
    outputs = of_run(simulate(Node(node.number, node.names, node.values.copy(), node.variables)))
    for name, part in outputs.items():
        if not np.isfinite(part).all():
            raise ValueError(f"output {name!r} is not finite")
    return outputs


class Runner:
    def __init__(self, simulate: Simulator, runs: Runs, checkpoint: Checkpoint | None) -> None:
        self._simulate, self._runs, self._checkpoint = simulate, runs, checkpoint
        self._waiting = [node for node in runs.nodes if node.number not in runs.finished]

    def run(self, executor: Executor | None, progress: bool) -> None:
        started, shown = monotonic(), 0.0
        try:
            with closing(self._in_turn() if executor is None else self._on(executor)) as steps:
                for _ in steps:
                    if progress and monotonic() - shown > BAR_PERIOD:
                        shown = monotonic()
                        self._show(shown - started, end="")
        finally:
            if progress:
                self._show(monotonic() - started, end="\n")

    def _in_turn(self) -> Generator[None, None, None]:
        for node in self._waiting:
            yield
            try:
                outputs = run_once(self._simulate, node)
            except Exception as error:
                self._runs.errors[node.number] = error
            else:
                self._keep(node, outputs)

    def _on(self, executor: Executor) -> Generator[None, None, None]:
        ended: SimpleQueue[Exception | None] = SimpleQueue()
        left_early = Event()

        # As a callback, it also keeps the runs that end after Ctrl-C.
        def collect(node: Node, future: Future[Outputs]) -> None:
            try:
                if future.cancelled():
                    if not left_early.is_set():
                        self._runs.errors[node.number] = CancelledError()
                elif (error := future.exception()) is not None:
                    self._runs.errors[node.number] = error
                else:
                    self._keep(node, future.result())
            except Exception as unsaved:
                ended.put(unsaved)
            else:
                ended.put(None)

        futures = []
        try:
            for node in self._waiting:
                # Dask answers a call that it has seen from its cache, which would replay a failure.
                futures.append(executor.submit(run_once, self._simulate, node, uuid4().hex))
                futures[-1].add_done_callback(partial(collect, node))
            left = len(futures)
            while left:
                yield
                # Waking up keeps the bar's clock going, and lets Ctrl-C through on Windows.
                with suppress(Empty):
                    if unsaved := ended.get(timeout=1):
                        raise unsaved
                    left -= 1
        finally:
            left_early.set()
            for future in reversed(futures):
                future.cancel()

    def _keep(self, node: Node, outputs: Outputs) -> None:
        self._runs.finished[node.number] = outputs
        if self._checkpoint:
            self._checkpoint.add(node, outputs)

    def _show(self, seconds: float, end: str) -> None:
        finished, failed, count = len(self._runs.finished), len(self._runs.errors), len(self._runs.nodes)
        bar = ("#" * (BAR_WIDTH * (finished + failed) // count)).ljust(BAR_WIDTH)
        failures = f", {failed} failed" if failed else ""
        line = f"\r[{bar}] {finished}/{count} runs{failures}, {timedelta(seconds=int(seconds))}"
        print(line, end=end, file=sys.stderr, flush=True)
