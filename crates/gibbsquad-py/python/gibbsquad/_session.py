"""Makes the runs that a native study asks for. What to run, reuse, repeat or give up is decided there."""

from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor
from functools import partial
from os import PathLike
from pathlib import Path
from threading import Lock

from . import _native
from ._arrays import FilePath
from ._native_runs import from_native, to_native
from ._node import Node
from ._outputs import Outputs
from ._progress import Bar
from ._runner import Runner, Simulator, UnusableResult
from ._runs import Runs, RunsFailed
from ._spool import Slot, Spool


class Session:
    """Holds the checkpoint from `begin` until `finish` ends. `on_new_run` is called as each new run finishes."""

    def __init__(
        self,
        simulate: Simulator,
        executor: Executor | None,
        checkpoint: FilePath | None,
        resume: Runs | FilePath | None,
        bar: Bar,
    ) -> None:
        if not callable(simulate):
            raise TypeError(f"simulate must be a function of one node, not {type(simulate).__name__}")
        if not isinstance(executor, Executor | None):
            raise TypeError(
                f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}; "
                "for a Dask client, pass client.get_executor()"
            )
        self._path, self._resume, self._bar = _journal(checkpoint, resume), resume, bar
        self._runner = Runner(simulate, executor)
        self._spool = None if self._path is None else Spool(self._path)
        self._lock = Lock()
        self._left_out: dict[str, None] = {}
        self.runs = Runs([])
        self.notes: list[str] = []
        self.on_new_run: Callable[[], None] = lambda: None

    def begin(
        self,
        start: Callable[[_native.Ledger, "_native.Reuse"], _native.Study],
        nodes_of: Callable[[_native.Nodes], Sequence[Node]],
        resumes_plan: bool = False,
    ) -> _native.Study:
        earlier = self._resume if isinstance(self._resume, Runs) else Runs([])
        given = [
            (k, earlier.nodes[k - 1].values.tolist(), to_native(run)) for k, run in sorted(earlier.finished.items())
        ]
        is_vouched_for = not isinstance(self._resume, Runs | None)
        ledger = _native.Ledger(self._path)
        try:
            if self._spool is not None:
                self._spool.recover(ledger)
            if resumes_plan and earlier.plan is not None:
                ledger.resume_plan(earlier.plan)
            self._study = start(ledger, (is_vouched_for, given))
        finally:
            ledger.release()
        self._nodes_of = nodes_of
        self._follow_nodes()
        self._follow_runs()
        return self._study

    def finish(self) -> "tuple[_native.Estimates, _native.Analysis, bool | None]":
        try:
            is_done = self._make_runs()
        finally:
            self._runner.close()
            self._study.release()
            self._follow_nodes()
            self._follow_runs()
            self._bar.close(self._study.tally)
            if self._spool is not None and self._runner.is_idle:
                self._spool.remove_if_empty()
        if not is_done:
            raise RunsFailed(self.runs) from self.runs.errors[min(list(self.runs.errors))]
        report = self._study.report()
        outputs = {*report[0].names, *report[0].variables}
        self.notes += [
            f"{name!r} holds no number, so it is no output" for name in self._left_out if name not in outputs
        ]
        return report

    def _make_runs(self) -> bool:
        """False if too many have failed."""
        while True:
            has_room = self._runner.has_room()
            # A pool that has lost a worker fails every later run.
            is_broken = any(isinstance(error, BrokenExecutor) for error in list(self.runs.errors.values()))
            step = "give up" if is_broken else self._study.ask() if has_room else "wait"
            summaries, notes = self._study.messages()
            self.notes += notes
            for summary in summaries:
                self._bar.say(summary)
            self._bar.update(self._study.tally)
            if isinstance(step, _native.Task):
                self._start(step)
            elif step == "wait":
                self._runner.wait()
            else:
                return step == "done"

    def _start(self, task: _native.Task) -> None:
        if task.number > len(self.runs.nodes):
            self._follow_nodes()
        slot = self._spool.slot(task.ticket) if self._spool and task.ticket and self._runner.is_remote else None
        self._runner.start(self.runs.nodes[task.number - 1], slot, partial(self._tell, task, slot))

    def _tell(self, task: _native.Task, slot: Slot | None, ending: Outputs | BaseException) -> None:
        with self._lock:
            if isinstance(ending, BaseException):
                if task.ticket is not None:
                    self.runs.errors[task.number] = ending
                self._study.tell_failure(task, repr(ending), isinstance(ending, UnusableResult))
                return
            try:
                run = to_native(ending)
            except ValueError as cause:
                self._study.tell_failure(task, str(cause), False)
                return
            counts = self._study.tell(task, run)
            if slot is not None:
                slot.clear()
            if counts and task.ticket is not None:
                self._left_out |= dict.fromkeys(ending.left_out)
                self.runs.finished[task.number] = ending
                self.on_new_run()

    def _follow_nodes(self) -> None:
        self.runs.nodes, self.runs.plan = self._nodes_of(self._study.nodes()), self._study.plan()

    def _follow_runs(self) -> None:
        """Repeats can confirm runs or set them aside, and only several runs show which are unlike the others."""
        with self._lock:
            known = self.runs.finished
            runs, failures = self._study.runs(list(known))
            self.runs.finished = {k: known[k] if run is None else from_native(run) for k, run in runs.items()}
            errors = self.runs.errors
            self.runs.errors = {k: errors.get(k) or ValueError(cause) for k, cause in failures.items()}


def _journal(checkpoint: FilePath | None, resume: Runs | FilePath | None) -> FilePath | None:
    if isinstance(resume, Runs | None):
        return checkpoint
    if not isinstance(resume, str | PathLike):
        raise TypeError(
            f"resume must be earlier runs, such as nodes.runs, or a checkpoint, not {type(resume).__name__}"
        )
    if not Path(resume).is_file():
        raise FileNotFoundError(f"{resume}: there is no such checkpoint to resume")
    if checkpoint is not None and Path(checkpoint).resolve() != Path(resume).resolve():
        raise ValueError("a checkpoint that is resumed also gets the new runs, so give no other")
    return resume
