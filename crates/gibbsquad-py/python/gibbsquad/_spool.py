"""A folder beside a checkpoint, in which workers leave each run until the checkpoint has it.

So a run is not lost if it ends after the caller has gone, provided its worker sees that folder.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from . import _native
from ._arrays import FilePath
from ._native_runs import to_native
from ._outputs import Outputs


class Slot(NamedTuple):
    """Where one run goes."""

    path: Path
    ticket: str

    def fill(self, run: Outputs) -> None:
        # The caller still gets the run in the usual way, and judges it.
        with suppress(OSError, ValueError):
            line = to_native(run).checkpoint_line(self.ticket)
            unfinished = self.path.with_suffix(".part")
            unfinished.write_text(line, encoding="utf-8")
            unfinished.replace(self.path)

    def clear(self) -> None:
        with suppress(OSError):
            self.path.unlink()


class Spool:
    def __init__(self, checkpoint: FilePath) -> None:
        self._folder = Path(f"{Path(checkpoint).absolute()}.unsaved")

    def recover(self, ledger: _native.Ledger) -> None:
        for path in sorted(self._folder.glob("*.run"), key=lambda path: path.stat().st_mtime):
            ledger.recover(path.read_text(encoding="utf-8", errors="replace"))
            path.unlink(missing_ok=True)

    def slot(self, ticket: str) -> Slot:
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)
        return Slot(self._folder / f"{uuid4().hex}.run", ticket)

    def remove_if_empty(self) -> None:
        with suppress(OSError):
            self._folder.rmdir()
