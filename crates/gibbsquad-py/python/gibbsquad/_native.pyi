from collections.abc import Sequence
from os import PathLike
from typing import Literal, Self, TypeAlias, TypedDict, final, type_check_only

from ._arrays import Array, Floats
from ._draws import Options
from ._result import Settings
from ._sample import Target
from ._tables import Table

__all__ = [
    "DEFAULT_SEED",
    "VERSION",
    "Classifier",
    "Draws",
    "Figure",
    "Nodes",
    "UnreliableError",
    "describe_names",
    "plot_estimates",
    "sample",
]

_Path: TypeAlias = str | PathLike[str]
_Layout: TypeAlias = Literal["matrix", "dict", "posterior"]
Description: TypeAlias = tuple[list[bool], list[tuple[str, list[int], list[int] | None]]]

DEFAULT_SEED: int
VERSION: str

class UnreliableError(RuntimeError): ...

@type_check_only
class Output(TypedDict):
    name: str
    variable: str
    index: list[tuple[str, int]]
    estimate: float
    lower: float
    upper: float
    node_se: float
    draws_se: float
    fit: float | None
    noise: float | None
    quantiles: list[tuple[float, float, float | None, float | None]]

@type_check_only
class Estimates(TypedDict):
    level: float
    is_emulated: bool
    outputs: list[Output]
    missing: list[int]
    advice: str
    notes: list[str]

@type_check_only
class FitSettings(TypedDict):
    nodes: int
    seed: int
    method: str
    standardize: bool
    prior_sd: float
    radius: float | None

@final
class Figure:
    def save(self, path: _Path) -> None: ...
    def _repr_png_(self) -> bytes: ...

@final
class Draws:
    @staticmethod
    def read(paths: Sequence[_Path], options: Options) -> Draws: ...
    @staticmethod
    def from_table(columns: list[Array], levels: int, options: Options) -> Draws: ...
    @staticmethod
    def from_arrays(arrays: list[Array], layout: _Layout, options: Options) -> Draws: ...
    @staticmethod
    def needs(names: list[str], layout: _Layout, options: Options) -> list[bool]: ...
    @property
    def rows(self) -> int: ...
    @property
    def dropped(self) -> list[str]: ...
    def thin(
        self, count: int, seed: int, free: bool, earlier: Nodes | None
    ) -> tuple[Nodes, float | None, list[str]]: ...
    def plot(self, nodes: Nodes) -> Figure: ...

@final
class Nodes:
    def __new__(cls, json: bytes) -> Self: ...
    def __getnewargs__(self) -> tuple[bytes]: ...
    @staticmethod
    def load(csv: _Path, record: _Path | None) -> Nodes: ...
    def save(self, csv: _Path, overwrite: bool) -> None: ...
    @property
    def description(self) -> Description: ...
    @property
    def names(self) -> list[str]: ...
    @property
    def points(self) -> list[list[float]]: ...
    @property
    def draws(self) -> list[int | None]: ...
    @property
    def chains(self) -> list[int | None]: ...
    def first(self, count: int) -> Nodes: ...
    def with_draws(self, draws: Draws) -> Nodes: ...
    def check_settings(self, settings: Settings) -> None: ...
    def estimate(self, outputs: Sequence[_Path] | list[Table], settings: Settings) -> Estimates: ...

@final
class Classifier:
    def __new__(cls, json: bytes) -> Self: ...
    def __getnewargs__(self) -> tuple[bytes]: ...
    @staticmethod
    def fit(features: Floats, labels: list[int], classes: list[str], settings: FitSettings) -> Classifier: ...
    def probabilities(self, rows: Floats) -> list[float]: ...
    def intervals(self, rows: Floats, level: float) -> tuple[list[float], list[float]]: ...

def describe_names(names: Sequence[str]) -> Description: ...
def plot_estimates(estimates: Estimates) -> Figure: ...
def sample(target: Target, count: int, seed: int, background_size: int | None) -> tuple[Nodes, str]: ...
