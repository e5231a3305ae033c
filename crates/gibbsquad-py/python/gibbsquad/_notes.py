"""The binary's notes, as warnings."""

import warnings
from collections.abc import Iterable


class GibbsquadWarning(UserWarning):
    """A doubt about the draws or the results, such as that the chains disagree."""


def warn(notes: Iterable[str]) -> None:
    """Call it straight from a public function, so that the warning points at the user's line."""
    for note in notes:
        warnings.warn(note, GibbsquadWarning, stacklevel=3)
