"""Starts runs, here or on an executor, and hands over each as soon as it ends."""

import pickle
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from types import FrameType
from typing import Any, TypeAlias
from uuid import uuid4

from ._node import Node
from ._outputs import Outputs, of_run
from ._spool import Slot

Simulator: TypeAlias = Callable[[Node], Any]
OnEnd: TypeAlias = Callable[[Outputs | BaseException], None]


class UnusableResult(ValueError):
    """The simulator returned something that holds no numbers."""


def run_once(simulate: Simulator, node: Node) -> Outputs:
    """The copy keeps a simulator that works in place from changing the node."""
    with _uncaught_interrupts():
        returned = simulate(replace(node, values=node.values.copy()))
    try:
        outputs = of_run(returned)
    except (TypeError, ValueError) as cause:
        raise UnusableResult(str(cause)) from None
    if not outputs.has_a_number:
        raise ValueError("no output is finite")
    return outputs


@contextmanager
def _uncaught_interrupts() -> Iterator[None]:
    """Some simulators catch Ctrl-C and return what they have so far, which is no result."""
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield
        return
    interrupts: list[KeyboardInterrupt] = []

    def remember(number: int, frame: FrameType | None) -> None:
        try:
            usual(number, frame)
        except KeyboardInterrupt:
            interrupts.append(KeyboardInterrupt())
            raise

    signal.signal(signal.SIGINT, remember)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if interrupts:
        raise interrupts[0]


def run_remotely(simulate: Simulator, node: Node, slot: Slot | None, gate: str | None, _attempt: str) -> Outputs:
    """An exception that cannot be unpickled would break a whole process pool.

    `gate` names a Dask event that is set once no more runs are to start. Dask answers a call that it has seen from its
    cache, which would replay a failure, so each attempt has a name.
    """
    if gate is not None and _dask_event(gate).is_set():
        raise RuntimeError("the study has stopped")
    try:
        outputs = run_once(simulate, node)
    except Exception as error:
        try:
            pickle.loads(pickle.dumps(error))
        except Exception:
            stand_in = RuntimeError(f"{type(error).__name__}: {error}")
            stand_in.add_note("".join(traceback.format_exception(error)))
        else:
            raise
    else:
        if slot is not None:
            slot.fill(outputs)
        return outputs
    # Not chained to the original, since Dask has the causes of exceptions pickled too.
    raise stand_in


def _dask_event(name: str, client: Any = None) -> Any:
    from distributed import Event

    return Event(name, client)


class Runner:
    """Without an executor, each run is made as it is started."""

    def __init__(self, simulate: Simulator, executor: Executor | None) -> None:
        self._simulate, self._executor = simulate, executor
        self._futures: set[Future[Outputs]] = set()
        self._ended: SimpleQueue[tuple[Future[Outputs], Exception | None]] = SimpleQueue()
        self._has_left = False
        # Cancelling a run on Dask would discard its result even if it is under way.
        self._client = (
            getattr(executor, "_client", None) if type(executor).__module__.startswith("distributed") else None
        )
        self._gate = None if self._client is None else f"gibbsquad-{uuid4().hex}"

    @property
    def is_remote(self) -> bool:
        return not isinstance(self._executor, ThreadPoolExecutor | None)

    @property
    def is_idle(self) -> bool:
        return not self._futures

    def has_room(self) -> bool:
        """A pool takes on runs ahead of its workers, which then cannot be cancelled. A cluster needs a backlog."""
        while not self._ended.empty():
            self.wait()
        return len(self._futures) < (getattr(self._executor, "_max_workers", None) or float("inf"))

    def start(self, node: Node, slot: Slot | None, on_end: OnEnd) -> None:
        if self._executor is None:
            ending: Outputs | Exception
            try:
                ending = run_once(self._simulate, node)
            except Exception as error:
                ending = error
            on_end(ending)
            return

        # As a callback, it also keeps the runs that end after Ctrl-C.
        def collect(future: Future[Outputs]) -> None:
            try:
                error = CancelledError() if future.cancelled() else future.exception()
                if error is None or not self._has_left:
                    on_end(future.result() if error is None else error)
            except Exception as unsaved:
                self._ended.put((future, unsaved))
            else:
                self._ended.put((future, None))

        future = self._submit(self._executor, node, slot)
        self._futures.add(future)
        future.add_done_callback(collect)

    def _submit(self, executor: Executor, node: Node, slot: Slot | None) -> Future[Outputs]:
        if not self.is_remote:
            return executor.submit(run_once, self._simulate, node)
        try:
            return executor.submit(run_remotely, self._simulate, node, slot, self._gate, uuid4().hex)
        except BrokenExecutor as error:
            failed = Future[Outputs]()
            failed.set_exception(error)
            return failed

    def wait(self) -> None:
        """For a run to end. Waking up keeps the bar's clock going, and lets Ctrl-C through on Windows."""
        with suppress(Empty):
            future, unsaved = self._ended.get(timeout=1)
            self._futures.discard(future)
            if unsaved:
                raise unsaved

    def close(self) -> None:
        """No run starts after this. Those under way are still handed over."""
        self._has_left = True
        if self._gate is not None and self._futures:
            with suppress(OSError, RuntimeError):
                _dask_event(self._gate, self._client).set()
                return
        for future in self._futures:
            future.cancel()
