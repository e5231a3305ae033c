"""Many integrals against one distribution, from about a hundred evaluations.

result = gibbsquad.run(draws, simulate, 50)
result.estimate, result.lower, result.upper
"""

from typing import TYPE_CHECKING

from ._decisions import Decision, Decisions, Estimate, Option
from ._drivers import Drivers
from ._native import VERSION, Figure, UnreliableError
from ._node import Node
from ._nodes import Nodes, thin
from ._notes import GibbsquadWarning
from ._result import Probability, Quantile, Result
from ._runs import Runs, RunsFailed
from ._sample import sample
from ._samples import Samples
from ._study import run

__version__ = VERSION

# GibbsClassifier is left out so that `import *` needs no scikit-learn.
__all__ = [
    "Decision",
    "Decisions",
    "Drivers",
    "Estimate",
    "Figure",
    "GibbsquadWarning",
    "Node",
    "Nodes",
    "Option",
    "Probability",
    "Quantile",
    "Result",
    "Runs",
    "RunsFailed",
    "Samples",
    "UnreliableError",
    "run",
    "sample",
    "thin",
]

if TYPE_CHECKING:
    from ._classifier import GibbsClassifier as GibbsClassifier
else:

    def __getattr__(name: str) -> type:
        if name != "GibbsClassifier":
            raise AttributeError(f"module 'gibbsquad' has no attribute {name!r}")
        from ._classifier import GibbsClassifier

        return GibbsClassifier
