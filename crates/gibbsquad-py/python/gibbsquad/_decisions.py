"""The best option, and what it is worth to know more."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _display

if TYPE_CHECKING:
    import pandas

SHOWN = 5


class Estimate(NamedTuple):
    """A number with its interval. An end that the runs cannot bound is infinite."""

    estimate: float
    lower: float
    upper: float

    def __str__(self) -> str:
        return f"{self.estimate:.6g} [{self.lower:.6g}, {self.upper:.6g}]"


class Option(NamedTuple):
    """One option's mean, by how much that is worse than the best, and the chance that none is better at a draw."""

    mean: Estimate
    gap: Estimate
    chance: Estimate


@dataclass(repr=False)
class Decision:
    """The choice among some options.

    Attributes:
        best: The label of the option with the best estimated mean.
        decided: Whether the runs and the draws settle that.
        options: Each option by its label.
        evpi: The expected gain from knowing every parameter before choosing.
        evppi: The same for each parameter and each group alone, the largest first.
        at: If it is one of several, the value of each swept constant or other axis.
        given: Any conditions under which it is made.
    """

    best: str
    decided: bool
    options: dict[str, Option]
    evpi: Estimate
    evppi: dict[str, Estimate]
    at: dict[str, float | str]
    given: str | None

    @classmethod
    def _of_record(cls, record: dict[str, Any]) -> Decision:
        return cls(
            record["best"],
            record["is_decided"],
            {label: Option(*map(Estimate._make, parts)) for label, *parts in record["options"]},
            Estimate(*record["evpi"]),
            {name: Estimate(*value) for name, value in record["evppi"]},
            {axis: _number_or_text(label) for axis, label in record["at"]},
            record["given"],
        )

    def to_frame(self) -> pandas.DataFrame:
        """One row for each option. Needs pandas."""
        return Decisions([self]).to_frame().set_index("option")

    def _parts(self) -> tuple[str, dict[str, Any], str]:
        columns = {field: [str(getattr(one, field)) for one in self.options.values()] for field in Option._fields}
        largest = [f"EVPPI of {name} = {value}" for name, value in list(self.evppi.items())[:SHOWN]]
        title = f"{self.best} is best" if self.decided else f"{self.best} seems best, but that is not settled"
        title += f", given {self.given}" if self.given else ""
        return title, {"option": list(self.options)} | columns, "\n".join([f"EVPI = {self.evpi}", *largest])

    def __repr__(self) -> str:
        return _display.as_text(*self._parts())

    def _repr_html_(self) -> str:
        return _display.as_html(*self._parts())


class Decisions(list[Decision]):
    """A decision for each value of a swept constant."""

    def to_frame(self) -> pandas.DataFrame:
        """One row for each option in each decision, with that decision's EVPI. Needs pandas."""
        import pandas

        def with_ends(name: str, value: Estimate) -> dict[str, float]:
            return {name: value.estimate, f"{name}_lower": value.lower, f"{name}_upper": value.upper}

        rows = []
        for decision in self:
            for label, option in decision.options.items():
                row: dict[str, Any] = {**decision.at, "option": label, "best": label == decision.best}
                for name, value in [*zip(Option._fields, option, strict=True), ("evpi", decision.evpi)]:
                    row |= with_ends(name, value)
                rows.append(row | {"decided": decision.decided})
        return pandas.DataFrame(rows)

    def _parts(self) -> tuple[str, dict[str, Any], str]:
        places = {axis: [one.at[axis] for one in self] for axis in (self[0].at if self else ())}
        columns = {field: [str(getattr(one, field)) for one in self] for field in ("best", "decided", "evpi")}
        return f"{len(self)} decisions", _display.shortened({**places, **columns}), ""

    def __repr__(self) -> str:
        return _display.as_text(*self._parts())

    def _repr_html_(self) -> str:
        return _display.as_html(*self._parts())


def _number_or_text(label: str) -> float | str:
    try:
        return float(label)
    except ValueError:
        return label
