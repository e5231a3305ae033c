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
from ._notes import warn

LogDensity: TypeAlias = Callable[[Floats], tuple[Any, Any]]

# The least background, 2,048 points, is 160 MB at this size.
MAX_DIM = 10_000

# The rows of a batch: one for each chain, or more. With only two shapes, JAX compiles only twice.
BATCHES = (8, 32)


@dataclass
class Target:
    """A density as the native module reads it."""

    log_density: LogDensity
    dim: int
    names: list[str] | None
    start: list[float] | None
    bounds: list[tuple[float, float]] | None
    log_concave: bool
    batch: int

    def evaluate(self, points: list[list[float]]) -> list[tuple[float, list[float]]]:
        if not self.batch:
            return [self._at_one(point) for point in points]
        size = next(size for size in BATCHES if size >= len(points))
        values, gradients = self._call(points + points[-1:] * (size - len(points)))
        values, gradients = floats("the log densities", values), floats("the gradients", gradients)
        if values.shape != (size,) or gradients.shape != (size, self.dim):
            shapes = f"{(size,)} and {(size, self.dim)}, not {values.shape} and {gradients.shape}"
            raise ValueError(f"for {size} points, a batched density must return the shapes {shapes}")
        return list(zip(values.tolist()[: len(points)], gradients.tolist(), strict=False))

    def _call(self, argument: list[Any]) -> tuple[Any, Any]:
        returned = self.log_density(np.array(argument))
        if not isinstance(returned, tuple | list) or len(returned) != 2:
            raise TypeError(f"log_density must return (value, gradient), not {reprlib.repr(returned)}")
        return returned[0], returned[1]

    def _at_one(self, point: list[float]) -> tuple[float, list[float]]:
        returned = self._call(point)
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
    batched: bool = False,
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
        batched: Says that `log_density` takes a row for each of several points, and returns their values and a row
            for each gradient.
        background_size: The size of the sample that the nodes stand for, from 128 to 2**20.

    Raises:
        ValueError, TypeError: If a setting is wrong, no point of positive density is found, or NaN cuts the density.
        UnreliableError: If the chains disagree or diverge, or there are more than 16 modes.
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
        BATCHES[-1] if batched else 0,
    )
    size = None if background_size is None else whole("background_size", background_size)
    native, background, notes = _native.sample(target, whole("n", n), whole("seed", seed), size)
    warn(notes)
    return Nodes(native, f"from {background}")


def _interval(ends: tuple[float | None, float | None]) -> tuple[float, float]:
    if np.shape(np.array(ends, dtype=object)) != (2,):
        raise ValueError(f"bounds must hold a pair (lower, upper) for each parameter, not {ends!r}")
    lower, upper = ends
    return -math.inf if lower is None else float(lower), math.inf if upper is None else float(upper)
