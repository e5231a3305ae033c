"""A bar of the runs that are done, failed and left."""

import sys
from datetime import timedelta
from time import monotonic

from ._runs import Runs

WIDTH = 24
PERIOD = 0.1


class Bar:
    def __init__(self, budget: int, is_shown: bool) -> None:
        self._budget, self._is_shown = budget, is_shown
        self._started = monotonic()
        self._drawn: float | None = None

    def update(self, runs: Runs) -> None:
        if self._drawn is None or monotonic() - self._drawn > PERIOD:
            self._draw(runs, end="")

    def close(self, runs: Runs) -> None:
        if self._drawn is not None:
            self._draw(runs, end="\n")

    def say(self, text: str) -> None:
        if self._is_shown:
            print(text, file=sys.stderr, flush=True)

    def _draw(self, runs: Runs, end: str) -> None:
        self._drawn = monotonic()
        finished, failed = len(runs.finished), len(runs.errors)
        bar = ("#" * (WIDTH * (finished + failed) // self._budget)).ljust(WIDTH)
        failures = f", {failed} failed" if failed else ""
        elapsed = timedelta(seconds=int(self._drawn - self._started))
        if self._is_shown:
            print(
                f"\r[{bar}] {finished}/{self._budget} runs{failures}, {elapsed}", end=end, file=sys.stderr, flush=True
            )
