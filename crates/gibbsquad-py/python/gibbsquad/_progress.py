"""A bar of the runs that are done, failed and left."""

import sys
from collections.abc import Callable
from datetime import timedelta
from time import monotonic
from typing import TypeAlias

WIDTH = 24
PERIOD = 0.1

Tally: TypeAlias = Callable[[], tuple[int, int, int]]


class Bar:
    def __init__(self, is_shown: bool) -> None:
        self._is_shown = is_shown
        self._started = monotonic()
        self._drawn: float | None = None

    def update(self, tally: Tally) -> None:
        if self._is_shown and (self._drawn is None or monotonic() - self._drawn > PERIOD):
            self._draw(tally, end="")

    def close(self, tally: Tally) -> None:
        if self._drawn is not None:
            self._draw(tally, end="\n")

    def say(self, text: str) -> None:
        if self._is_shown:
            print(text if self._drawn is None else f"\r{text:{2 * WIDTH}}", file=sys.stderr, flush=True)
            self._drawn = self._drawn and self._drawn - PERIOD

    def _draw(self, tally: Tally, end: str) -> None:
        self._drawn = monotonic()
        done, failed, left = tally()
        budget = done + failed + left
        bar = ("#" * (WIDTH * (done + failed) // budget)).ljust(WIDTH)
        failures = f", {failed} failed" if failed else ""
        elapsed = timedelta(seconds=int(self._drawn - self._started))
        print(f"\r[{bar}] {done}/{budget} runs{failures}, {elapsed}", end=end, file=sys.stderr, flush=True)
