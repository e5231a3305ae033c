"""Settings, as the native module takes them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from ._arrays import floats
from ._questions import Questions

Differences: TypeAlias = tuple[str, str] | Sequence[tuple[str, str]]
Bounds: TypeAlias = Mapping[str, tuple[float | None, float | None]] | None
Codes: TypeAlias = float | Sequence[float] | str | None


class Options(NamedTuple):
    """The binary's reading options."""

    columns: list[str]
    weights: str | None
    burn_in: str | None
    independent: bool
    chain_axis: int | None


class Rounds(NamedTuple):
    """How `run` spends its budget."""

    budget: int
    rounds: int | None
    tolerance: float | None
    seed: int


class Settings(NamedTuple):
    """What to estimate."""

    level: float
    quantiles: list[float]
    allow_missing: bool
    estimator: str | None
    questions: Questions
    differences: list[tuple[str, str]]
    pointwise: bool
    missing: str | None
    bounds: list[tuple[str, float, float]]
    noise: str | None

    @classmethod
    def of(
        cls,
        level: float,
        quantiles: ArrayLike,
        allow_missing: bool,
        estimator: str | None,
        questions: Questions,
        differences: Differences,
        pointwise: bool,
        missing: Codes,
        bounds: Bounds,
        noise: str | None,
    ) -> Settings:
        is_one_pair = any(isinstance(pair, str) for pair in differences)
        pairs: list[Any] = [differences] if is_one_pair else list(differences)
        if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
            raise ValueError(f"differences must be pairs of outputs, such as [('policy', 'base')], not {differences!r}")
        levels = floats("quantiles", quantiles).ravel().tolist()
        codes = missing if isinstance(missing, str | None) else ",".join(map(str, floats("missing", missing).flat))
        return cls(
            level,
            levels,
            allow_missing,
            estimator,
            questions,
            [(a, b) for a, b in pairs],
            pointwise,
            "none" if codes == "" else codes,
            _ranges(bounds),
            noise,
        )


def _ranges(bounds: Any) -> list[tuple[str, float, float]]:
    """Each output with its two bounds, which are infinite where they are None."""
    try:
        return [
            (name, -math.inf if lower is None else float(lower), math.inf if upper is None else float(upper))
            for name, (lower, upper) in ({} if bounds is None else bounds).items()
        ]
    except (AttributeError, TypeError, ValueError):
        example = '{"share": (0, 1), "cases": (0, None)}'
        raise ValueError(f"bounds must give outputs their two ends, as in {example}, not {bounds!r}") from None
