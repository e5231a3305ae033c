"""One call's runs: those that it reuses, those that it makes, and the ledger that keeps them."""

from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import closing
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Self

from . import _native, _runner, _signature
from ._arrays import FilePath
from ._entries import from_entry, to_entry
from ._node import Node
from ._outputs import Outputs
from ._progress import Bar
from ._runner import Simulator, UnusableResult
from ._runs import Runs, RunsFailed


class Session:
    """Holds the checkpoint until it is left. `on_first_run` is called once a new run has finished."""

    def __init__(
        self,
        simulate: Simulator,
        executor: Executor | None,
        checkpoint: FilePath | None,
        resume: Runs | FilePath | None,
        allow_missing: bool,
        bar: Bar,
    ) -> None:
        if not callable(simulate):
            raise TypeError(f"simulate must be a function of one node, not {type(simulate).__name__}")
        if not isinstance(executor, Executor | None):
            raise TypeError(
                f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}; "
                "for a Dask client, pass client.get_executor()"
            )
        path = _journal(checkpoint, resume)
        self._simulate, self._executor, self._allow_missing, self._bar = simulate, executor, allow_missing, bar
        self._resume = resume
        self._signature = None if path is None else _signature.of(simulate)
        self._lock, self._has_new_runs = Lock(), False
        self.ledger = _native.Ledger(path)
        self.runs = Runs([])
        self.notes: list[str] = []
        self.on_first_run: Callable[[], None] = lambda: None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close(self.runs)
        self.ledger.release()

    def reuse(self, native: _native.Nodes, nodes: Sequence[Node]) -> None:
        """Takes the earlier runs, once they are seen to hold for these nodes and this simulator."""
        given = self._resume.finished_for(nodes) if isinstance(self._resume, Runs) else {}
        saved = self.ledger.finished(native)
        recheck = None if self._signature is None else self.ledger.recheck(len(nodes), self._signature)
        # The user's word covers only the runs that it names.
        is_vouched_for = self._resume is not None and (
            not isinstance(self._resume, Runs) or saved.keys() <= given.keys()
        )
        is_confirmed = recheck is not None and (is_vouched_for or self._repeat(recheck, nodes))
        for number, run in sorted(given.items()):
            self.ledger.resume(native, number, to_entry(run))
        if is_confirmed or (given and not saved):
            self._sign()
        finished = self.ledger.finished(native) if given else saved
        self.runs = Runs(nodes, {number: from_entry(entry) for number, entry in finished.items()})
        if finished:
            self._bar.say(f"reusing {len(finished)} finished runs")

    def run(self, native: _native.Nodes, nodes: Sequence[Node]) -> None:
        """Runs those of the nodes that have neither finished nor failed in this call."""
        self.runs.nodes, self.runs.plan = nodes, self.ledger.plan()

        def on_end(node: Node, ending: Outputs | BaseException) -> None:
            if isinstance(ending, BaseException):
                self.runs.errors[node.number] = ending
            else:
                self._keep(native, node, ending)

        tried = self.runs.finished.keys() | self.runs.errors.keys()
        waiting = [node for node in nodes if node.number not in tried]
        self.ledger.begin_round(len(nodes), self._allow_missing)
        self._bar.update(self.runs)
        with closing(_runner.steps(self._simulate, waiting, self._executor, on_end)) as steps:
            for _ in steps:
                self._bar.update(self.runs)
                self._check_start()
        self._check_start()
        if self._has_new_runs:
            self._sign()

    def check_executor(self) -> None:
        """A pool that has lost a worker fails every later run."""
        if any(isinstance(error, BrokenExecutor) for error in self.runs.errors.values()):
            self._fail()

    def check_failures(self) -> None:
        self._reject_misfits()
        if self.runs.errors and not (self._allow_missing and self.runs.finished):
            self._fail()
        # The estimates note only the gaps before the last result.
        if len(self.runs.nodes) in self.runs.errors:
            self.notes.append(str(RunsFailed(self.runs)))

    def _reject_misfits(self) -> None:
        """A run that is unlike most has failed too."""
        for number, how in self.ledger.misfits(len(self.runs.nodes)).items():
            self.runs.finished.pop(number, None)
            self.runs.errors.setdefault(number, ValueError(how))

    def _check_start(self) -> None:
        if self.ledger.gives_up(list(self.runs.errors), isinstance(self.runs.errors.get(1), UnusableResult)):
            self._fail()

    def _fail(self) -> None:
        self._reject_misfits()
        raise RunsFailed(self.runs) from self.runs.errors[min(list(self.runs.errors))]

    def _keep(self, native: _native.Nodes, node: Node, outputs: Outputs) -> None:
        with self._lock:
            self.runs.finished[node.number] = outputs
            notes = (f"{name!r} holds no number, so it is no output" for name in outputs.left_out)
            self.notes += [note for note in notes if note not in self.notes]
            if not self._has_new_runs:
                self._has_new_runs = True
                self.on_first_run()
                self._sign()
            self.ledger.keep(native, node.number, to_entry(outputs))

    def _sign(self) -> None:
        if self._signature is not None:
            self._signature = _signature.settled(self._signature, self._simulate)
            self.ledger.sign(self._signature)

    def _repeat(self, recheck: _native.Recheck, nodes: Sequence[Node]) -> bool:
        """Whether the repeats confirm the earlier runs."""
        repeats: dict[int, tuple[str | None, str]] = {}

        def on_end(node: Node, ending: Outputs | BaseException) -> None:
            repeats[node.number] = (None, repr(ending)) if isinstance(ending, BaseException) else (to_entry(ending), "")

        self._bar.say(f"repeating {len(recheck.numbers)} runs, as the simulator may have changed")
        chosen = [nodes[number - 1] for number in recheck.numbers]
        with closing(_runner.steps(self._simulate, chosen, self._executor, on_end)) as steps:
            for _ in steps:
                pass
        note, is_confirmed = recheck.judge([repeats[number] for number in recheck.numbers])
        self.notes.append(note)
        return is_confirmed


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
