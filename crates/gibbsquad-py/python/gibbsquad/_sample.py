"""Nodes for a log density."""

import math
import reprlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, floats, whole
from ._native import DEFAULT_SEED
from ._nodes import Nodes

LogDensity: TypeAlias = Callable[[Floats], tuple[Any, Any]]

# The least background, 2,048 points, is 160 MB at this size.
MAX_DIM = 10_000


@dataclass
class Target:
    """A density as the native module reads it."""

    log_density: LogDensity
    dim: int
    names: list[str] | None
    start: list[float] | None
    bounds: list[tuple[float, float]] | None
    log_concave: bool

    def evaluate(self, point: list[float]) -> tuple[float, list[float]]:
        returned = self.log_density(np.array(point))
        if not isinstance(returned, tuple | list) or len(returned) != 2:
            raise TypeError(f"log_density must return (value, gradient), not {reprlib.repr(returned)}")
        value = floats("the log density", returned[0])
        if value.size != 1:
            raise ValueError(f"the log density must be one number, but has shape {value.shape}")
        if not math.isfinite(value.item()):
            return value.item(), []
        gradient = floats("the gradient", returned[1])
        if gradient.size != self.dim:
            raise ValueError(f"the gradient must be {self.dim} numbers, but has shape {gradient.shape}")
        return value.item(), gradient.ravel().tolist()


def sample(
    log_density: LogDensity,
    dim: int,
    n: int = 100,
    *,
    seed: int = DEFAULT_SEED,
    names: Sequence[str] | None = None,
    start: ArrayLike | None = None,
    bounds: Sequence[tuple[float | None, float | None]] | None = None,
    log_concave: bool = False,
    background_size: int | None = None,
) -> Nodes:
    """Draws `n` equally weighted nodes for a differentiable density in `dim` dimensions.

    Args:
        log_density: Gets an array, and returns the log density (up to a constant) and its gradient. It is called on
            this thread only, and an exception in it reaches you unchanged. Outside the support, return `-inf`.
        names: The parameters' names. By default `x1`, `x2`, ...
        start: A point of positive density, for when a search around the origin would find none.
        bounds: Each parameter's open interval, with None or infinity for no end.
        log_concave: A promise that saves the search for other modes.
        background_size: The size of the sample that the nodes stand for, from 128 to 2**20.

    Raises:
        ValueError, TypeError: If a setting is wrong, or no point of positive density is found.
        UnreliableError: If the chains disagree, diverge or miss a mode.
    """
    if not callable(log_density):
        raise TypeError(f"log_density must be a function, not {type(log_density).__name__}")
    if not 1 <= whole("dim", dim) <= MAX_DIM:
        raise ValueError(f"dim must be from 1 to {MAX_DIM}, not {dim}")
    if isinstance(names, str):
        raise TypeError("names must be a list with one name for each parameter")
    target = Target(
        log_density,
        int(dim),
        None if names is None else list(map(str, names)),
        None if start is None else floats("start", start).ravel().tolist(),
        None if bounds is None else list(map(_interval, bounds)),
        bool(log_concave),
    )
    size = None if background_size is None else whole("background_size", background_size)
    native, background = _native.sample(target, whole("n", n), whole("seed", seed), size)
    return Nodes(native, f"from {background}")


def _interval(ends: tuple[float | None, float | None]) -> tuple[float, float]:
    if np.shape(np.array(ends, dtype=object)) != (2,):
        raise ValueError(f"bounds must hold a pair (lower, upper) for each parameter, not {ends!r}")
    lower, upper = ends
    return -math.inf if lower is None else float(lower), math.inf if upper is None else float(upper)
