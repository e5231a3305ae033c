"""The Bayes classifier as a scikit-learn estimator."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from . import _native
from ._arrays import Floats, floats, whole
from ._native import DEFAULT_SEED


class GibbsClassifier(ClassifierMixin, BaseEstimator):
    """Bayesian logistic or softmax regression, averaged over nodes of its posterior.

    Args:
        n_nodes: The number of nodes.
        method: `gibbs` (most accurate), `paper` (as published) or `metropolis`.
        standardize: Scales the features to mean 0 and sd 1.
        prior_sd: The sd of the Gaussian prior on each coefficient.
        radius: Cuts the prior to the ball of this radius.
        random_state: A whole number is the binary's `--seed`. A `RandomState` or None draws a seed.
    """

    def __init__(
        self,
        n_nodes: int = 100,
        *,
        method: str = "gibbs",
        standardize: bool = True,
        prior_sd: float = 1.0,
        radius: float | None = None,
        random_state: int | np.random.RandomState | None = DEFAULT_SEED,
    ) -> None:
        self.n_nodes = n_nodes
        self.method = method
        self.standardize = standardize
        self.prior_sd = prior_sd
        self.radius = radius
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Draws the nodes."""
        features, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) == 1:
            raise ValueError(f"there is only one class, {str(classes[0])!r}; a classifier needs at least two")
        state = self.random_state
        seed = state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1)
        settings: _native.FitSettings = {
            "nodes": whole("n_nodes", self.n_nodes),
            "seed": whole("random_state", seed),
            "method": str(self.method),
            "standardize": bool(self.standardize),
            "prior_sd": float(self.prior_sd),
            "radius": None if self.radius is None else float(self.radius),
        }
        self._model = _native.Classifier.fit(floats("X", features), labels.tolist(), list(map(str, classes)), settings)
        self.classes_: NDArray[Any] = classes
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Each row's most probable class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The posterior predictive probabilities, with one column for each of `classes_`."""
        rows = self._rows(X)
        return np.reshape(self._model.probabilities(rows), (len(rows), -1))

    def predict_interval(self, X: ArrayLike, level: float = 0.95) -> tuple[Floats, Floats]:
        """The lower and upper ends for `predict_proba`, which all hold at once with a chance of about `level`.

        They bound the integration error, not the posterior's spread.
        """
        rows = self._rows(X)
        lower, upper = self._model.intervals(rows, level)
        return np.reshape(lower, (len(rows), -1)), np.reshape(upper, (len(rows), -1))

    def _rows(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "classes_")
        return floats("X", validate_data(self, X, dtype=np.float64, reset=False))
