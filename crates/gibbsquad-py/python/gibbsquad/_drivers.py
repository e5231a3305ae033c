"""The parameters that each output's variance comes from."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _display, _native

if TYPE_CHECKING:
    import pandas

SHOWN = 4


class Drivers(dict[str, dict[str, float]]):
    """For each output, the share of its variance that each parameter explains, from the largest down.

    Dependent parameters explain the same part, so the shares may sum to more than 1.

    Attributes:
        unreliable: The outputs that the emulator fits too poorly for their shares to be trusted.
    """

    def __init__(self, estimates: _native.Estimates, by: str) -> None:
        found = estimates.drivers(by == "variable")
        super().__init__({name: dict(shares) for name, shares, _ in found})
        self.unreliable: list[str] = [name for name, _, is_in_doubt in found if is_in_doubt]

    def caveat(self) -> str:
        names = ", ".join(_display.abridged(self.unreliable))
        return f"{names}: the drivers' shares are unreliable, as the fit is poor" if names else ""

    def to_frame(self) -> pandas.DataFrame:
        """A row for each output and a column for each parameter. Needs pandas."""
        import pandas

        return pandas.DataFrame(list(self.values()), index=pandas.Index(list(self), name="output"))

    def _parts(self) -> tuple[str, dict[str, Any], str]:
        largest = [", ".join(f"{k} {v:.2f}" for k, v in list(shares.items())[:SHOWN]) for shares in self.values()]
        table = _display.shortened({"output": list(self), "largest shares": largest})
        return "The share of the variance that each parameter explains", table, self.caveat()

    def __repr__(self) -> str:
        return _display.as_text(*self._parts())

    def _repr_html_(self) -> str:
        return _display.as_html(*self._parts())
