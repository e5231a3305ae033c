import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.utils.estimator_checks import check_estimator

from gibbsquad import GibbsClassifier


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks():
    statuses = [check["status"] for check in check_estimator(GibbsClassifier(n_nodes=10))]
    assert "passed" in statuses
    assert "failed" not in statuses


@pytest.mark.parametrize("classes", [["no", "yes"], ["a", "b", "c"]])
def test_predictions_are_the_binarys(frame, binary, classes):
    features = frame[:60]
    labels = pd.qcut(features.mu + features.sigma, len(classes), labels=classes).astype(str)
    features.assign(y=labels).to_csv("train.csv", index=False)
    binary("fit", "train.csv", "--label", "y", "-n", 20, "--seed", 3, "--prior-sd", 2, "-o", "model.json")
    binary("predict", "model.json", "train.csv", "--level", 0.9, "-o", "predictions.csv")
    theirs = pl.read_csv("predictions.csv")

    classifier = GibbsClassifier(20, prior_sd=2, random_state=3).fit(features, labels)
    lower, upper = classifier.predict_interval(features, level=0.9)
    for prefix, ours in [("p_", classifier.predict_proba(features)), ("lower_", lower), ("upper_", upper)]:
        assert np.array_equal(ours, theirs[[prefix + name for name in classes]])
    assert classifier.predict(features).tolist() == theirs["predicted"].to_list()


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"method": "best"}, "gibbs, paper or metropolis"), ({"n_nodes": -1}, "n_nodes"), ({"prior_sd": 0}, "positive")],
)
def test_bad_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        GibbsClassifier(**settings).fit([[0.0], [1.0]], [0, 1])
