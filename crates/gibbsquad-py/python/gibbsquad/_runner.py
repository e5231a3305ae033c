"""Runs a simulator at some nodes, here or on an executor, and hands over every run as soon as it ends."""

import pickle
import traceback
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any, TypeAlias
from uuid import uuid4

import numpy as np

from ._node import Node
from ._outputs import Outputs, of_run

Simulator: TypeAlias = Callable[[Node], Any]
OnEnd: TypeAlias = Callable[[Node, Outputs | BaseException], None]


class UnusableResult(ValueError):
    """The simulator returned something that holds no numbers."""


def run_once(simulate: Simulator, node: Node) -> Outputs:
    """The copy keeps a simulator that works in place from changing the node."""
    returned = simulate(Node(node.number, node.names, node.values.copy(), node.variables))
    try:
        outputs = of_run(returned)
    except (TypeError, ValueError) as cause:
        raise UnusableResult(str(cause)) from None
    for name, part in outputs.items():
        if not np.isfinite(part).all():
            raise ValueError(f"output {name!r} is not finite")
    return outputs


def run_remotely(simulate: Simulator, node: Node, _attempt: str) -> Outputs:
    """An exception that cannot be unpickled would break a whole process pool.

    Dask answers a call that it has seen from its cache, which would replay a failure, so each attempt has a name.
    """
    try:
        return run_once(simulate, node)
    except Exception as error:
        try:
            pickle.loads(pickle.dumps(error))
        except Exception:
            stand_in = RuntimeError(f"{type(error).__name__}: {error}")
            stand_in.add_note("".join(traceback.format_exception(error)))
        else:
            raise
    # Not chained to the original, since Dask has the causes of exceptions pickled too.
    raise stand_in


def steps(
    simulate: Simulator, nodes: Sequence[Node], executor: Executor | None, on_end: OnEnd
) -> Generator[None, None, None]:
    """Does the runs, and yields before each start and while waiting. None starts once it is closed."""
    if executor is not None:
        yield from _on(executor, simulate, nodes, on_end)
        return
    for node in nodes:
        yield
        ending: Outputs | Exception
        try:
            ending = run_once(simulate, node)
        except Exception as error:
            ending = error
        on_end(node, ending)


def _on(executor: Executor, simulate: Simulator, nodes: Sequence[Node], on_end: OnEnd) -> Generator[None, None, None]:
    ended: SimpleQueue[Exception | None] = SimpleQueue()
    left_early = Event()

    # As a callback, it also keeps the runs that end after Ctrl-C.
    def collect(node: Node, future: Future[Outputs]) -> None:
        try:
            error = CancelledError() if future.cancelled() else future.exception()
            if error is None or not left_early.is_set():
                on_end(node, future.result() if error is None else error)
        except Exception as unsaved:
            ended.put(unsaved)
        else:
            ended.put(None)

    def submit(node: Node) -> Future[Outputs]:
        if isinstance(executor, ThreadPoolExecutor):
            return executor.submit(run_once, simulate, node)
        try:
            return executor.submit(run_remotely, simulate, node, uuid4().hex)
        except BrokenExecutor as error:
            failed = Future[Outputs]()
            failed.set_exception(error)
            return failed

    # A pool takes on runs ahead of its workers, and those can no longer be cancelled. A cluster needs a backlog.
    room = getattr(executor, "_max_workers", None) or len(nodes)
    futures: list[Future[Outputs]] = []
    collected = 0
    try:
        while collected < len(nodes):
            yield
            if len(futures) < min(len(nodes), collected + room):
                node = nodes[len(futures)]
                futures.append(submit(node))
                futures[-1].add_done_callback(partial(collect, node))
                continue
            # Waking up keeps the bar's clock going, and lets Ctrl-C through on Windows.
            with suppress(Empty):
                if unsaved := ended.get(timeout=1):
                    raise unsaved
                collected += 1
    finally:
        left_early.set()
        for future in reversed(futures):
            future.cancel()
