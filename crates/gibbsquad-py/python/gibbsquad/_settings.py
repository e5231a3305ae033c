"""What to estimate."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from ._arrays import floats

Events: TypeAlias = str | Sequence[str]
Differences: TypeAlias = tuple[str, str] | Sequence[tuple[str, str]]


class Settings(NamedTuple):
    """What to estimate, as the native module takes it."""

    level: float
    quantiles: list[float]
    allow_missing: bool
    estimator: str | None
    probabilities: list[str]
    differences: list[tuple[str, str]]
    pointwise: bool

    @classmethod
    def of(
        cls,
        level: float,
        quantiles: ArrayLike,
        allow_missing: bool,
        estimator: str | None,
        probabilities: Events,
        differences: Differences,
        pointwise: bool,
    ) -> Settings:
        events = [probabilities] if isinstance(probabilities, str) else list(probabilities)
        is_one_pair = any(isinstance(pair, str) for pair in differences)
        pairs: list[Any] = [differences] if is_one_pair else list(differences)
        if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
            raise ValueError(f"differences must be pairs of outputs, such as [('policy', 'base')], not {differences!r}")
        levels = floats("quantiles", quantiles).ravel().tolist()
        return cls(level, levels, allow_missing, estimator, events, [(a, b) for a, b in pairs], pointwise)
