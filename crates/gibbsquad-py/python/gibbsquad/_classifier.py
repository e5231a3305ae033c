"""The Bayes classifier as a scikit-learn estimator."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from . import _features, _native
from ._arrays import Floats, floats, whole
from ._native import DEFAULT_SEED
from ._notes import warn


class GibbsClassifier(ClassifierMixin, BaseEstimator):
    """Bayesian logistic or softmax regression, averaged over nodes of its posterior.

    It takes arrays, sparse matrices, and frames with categories and missing values.

    Args:
        n_nodes: The number of nodes.
        method: `gibbs` (most accurate), `paper` (as published) or `metropolis`.
        standardize: Scales the features to mean 0 and sd 1.
        prior_sd: The sd of the Gaussian prior on each coefficient.
        radius: Cuts the prior to the ball of this radius.
        random_state: A whole number is the binary's `--seed`. A `RandomState` or None draws a seed.

    Attributes:
        coef_, intercept_: The posterior means, in the features' own units, with one row for two classes. `coef_` has a
            column for each feature: for a category, that of its level with the largest coefficient.
        coef_names_: The term of each column of `coef_`, such as `mass` or `island: Dream`. `terms` gives all others.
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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Draws the nodes. A row counts as many times as its `sample_weight` says."""
        y, columns = validate_data(self, y=y), _features.columns_of(X)
        validate_data(self, X, skip_check_array=True)
        check_consistent_length(columns[0], y)
        weights = None if sample_weight is None else floats("sample_weight", sample_weight)
        if weights is not None and weights.shape != np.shape(y):
            raise ValueError(f"sample_weight must have one number for each of the {len(columns[0])} rows")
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
        names = list(map(str, getattr(self, "feature_names_in_", [f"x{k + 1}" for k in range(len(columns))])))
        features = [
            (name, _features.texts(column) if _features.has_categories(column) else _features.numbers(name, column))
            for name, column in zip(names, columns, strict=True)
        ]
        self._model, notes = _native.Classifier.fit(
            features, labels.tolist(), list(map(str, classes)), None if weights is None else weights.tolist(), settings
        )
        self.classes_: NDArray[Any] = classes
        warn(notes)
        return self

    @property
    def coef_(self) -> Floats:
        return self._coefficients(0.95)[0, :, :-1]

    @property
    def intercept_(self) -> Floats:
        return self._coefficients(0.95)[0, :, -1]

    @property
    def coef_names_(self) -> list[str]:
        names = [term for term, *_ in self._fitted().coefficients(0.95)]
        return [names[term] for term in self._leading_terms()]

    def coef_interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """The lower and upper ends of credible intervals for `coef_`, with those for `intercept_` as a last column."""
        _, lower, upper = self._coefficients(level)
        return lower, upper

    def terms(self, level: float = 0.95) -> dict[str, Floats]:
        """Every term, such as `mass: missing` or `intercept`: its mean and its interval's two ends, for each class."""
        numbers = self._all_coefficients(level)
        names = [term for term, *_ in self._fitted().coefficients(level)]
        return {names[term]: numbers[:, :, term] for term in range(numbers.shape[2])}

    def _coefficients(self, level: float) -> Floats:
        return self._all_coefficients(level)[:, :, [*self._leading_terms(), -1]]

    def _all_coefficients(self, level: float) -> Floats:
        numbers = np.array([numbers for _, *numbers in self._fitted().coefficients(level)])
        return numbers.T.reshape(3, 1 if len(self.classes_) == 2 else len(self.classes_), -1)

    def _leading_terms(self) -> list[int]:
        """One for each feature, as scikit-learn's selectors expect."""
        sizes = np.abs(self._all_coefficients(0.95)[0]).sum(axis=0)
        leading, first = [], 0
        for count, has_gaps in self._fitted().terms:
            leading.append(first + int(sizes[first : first + count].argmax()))
            first += count + has_gaps
        return leading

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Each row's most probable class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The posterior predictive probabilities, with one column for each of `classes_`."""
        return self._predict(X, None)[0]

    def predict_interval(self, X: ArrayLike, level: float = 0.95) -> tuple[Floats, Floats]:
        """The lower and upper ends for `predict_proba`, which all hold at once with a chance of about `level`.

        They bound the integration error, not the posterior's spread.
        """
        lower, upper = self._predict(X, level)
        return lower, upper

    def predict_credible_interval(self, X: ArrayLike, level: float = 0.95) -> tuple[Floats, Floats]:
        """The lower and upper ends of the range that holds each probability with the posterior chance `level`."""
        lower, upper = self._predict(X, level, is_credible=True)
        return lower, upper

    def _fitted(self) -> _native.Classifier:
        check_is_fitted(self, "classes_")
        return self._model

    def _predict(self, X: ArrayLike, level: float | None, is_credible: bool = False) -> list[Floats]:
        model, columns = self._fitted(), _features.columns_of(X)
        validate_data(self, X, skip_check_array=True, reset=False)
        # A model from 0.1.0 numbers even named features.
        names = [f"x{k + 1}" for k in range(len(columns))]
        if [name for name, _ in model.features] != names:
            names = list(map(str, getattr(self, "feature_names_in_", names)))
        named = dict(zip(names, columns, strict=True))
        features: list[_native.Feature] = [
            _features.texts(named[name]) if has_categories else _features.numbers(name, named[name])
            for name, has_categories in model.features
        ]
        tables, notes = model.predict(features, level, is_credible)
        warn(notes)
        return [np.frombuffer(table).reshape(-1, len(self.classes_)).copy() for table in tables]
