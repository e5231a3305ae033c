import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.feature_selection import SelectFromModel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator

from gibbsquad import GibbsClassifier, GibbsquadWarning


@pytest.mark.filterwarnings("ignore::gibbsquad.GibbsquadWarning")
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


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"site": pd.Categorical(rng.choice([10, 20, 30], 300)), "mass": rng.normal(50, 5, 300)})
    return table.assign(y=rng.logistic(size=300) < 0.2 * (table.mass - 50) + 2 * (table.site == 30))


@pytest.mark.parametrize(
    "convert", [lambda frame: frame, lambda frame: pl.DataFrame(frame.astype(object).to_dict("list"))]
)
def test_frames_with_categories_and_gaps(table, convert):
    table = table.assign(site=table.site.map("s{}".format), mass=table.mass.mask(table.index == 3))
    with pytest.warns(GibbsquadWarning, match="1 of 300 rows lack"):
        classifier = GibbsClassifier(30).fit(convert(table[["site", "mass"]]), table.y)
    terms = classifier.terms(0.99)
    assert list(terms) == ["site: s10", "site: s20", "site: s30", "mass", "mass: missing", "intercept"]
    assert classifier.coef_.tolist() == [[terms[name][0, 0] for name in classifier.coef_names_]]
    lower, upper = classifier.coef_interval(0.99)
    assert lower[0, 1] < 0.2 < upper[0, 1] and lower[0, -1] < classifier.intercept_[0] < upper[0, -1]
    with pytest.warns(GibbsquadWarning, match="never saw"):
        low, high = classifier.predict_credible_interval(convert(pd.DataFrame({"site": ["s10", "new"], "mass": 50.0})))
    assert (high - low)[1, 1] > 2 * (high - low)[0, 1]


@pytest.mark.filterwarnings("ignore::gibbsquad.GibbsquadWarning")
def test_a_selector_names_the_right_feature_beside_gaps():
    rng = np.random.default_rng(0)
    features = pd.DataFrame(rng.normal(size=(200, 3)), columns=["gappy", "cause", "noise"])
    labels = features.cause + 0.5 * rng.normal(size=200) > 0
    features.loc[::7, "gappy"] = np.nan
    selector = SelectFromModel(GibbsClassifier(20)).fit(features, labels)
    assert list(selector.get_feature_names_out()) == ["cause"]


def test_a_one_hot_pipeline_agrees_with_the_categories_themselves(table):
    pipeline = make_pipeline(OneHotEncoder(), GibbsClassifier(30, standardize=False)).fit(table[["site"]], table.y)
    direct = GibbsClassifier(30).fit(table[["site"]], table.y)
    assert np.allclose(pipeline.predict_proba(table[["site"]]), direct.predict_proba(table[["site"]]), atol=0.002)
