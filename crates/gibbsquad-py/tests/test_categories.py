"""Text and long integers that a simulator takes."""

import pickle

import numpy as np
import polars as pl
import pytest

import gibbsquad

FACTORS = {"sand": 0.9, "clay": 0.2, "loam": 0.7}


@pytest.fixture
def soils(frame):
    return frame.assign(soil=np.random.default_rng(1).choice(list(FACTORS), len(frame), p=[0.5, 0.3, 0.2]))


def runoff(node):
    return node["sigma"] * FACTORS[node["soil"]]


@pytest.mark.parametrize(
    "kind",
    [
        lambda table: table,
        lambda table: table.astype({"soil": "category"}),
        lambda table: table.to_dict("list"),
        lambda table: pl.DataFrame(table.to_dict("list")),
    ],
)
def test_a_category_is_passed_and_learnt(soils, kind):
    result = gibbsquad.run(kind(soils), runoff, 30, columns=["*", "soil"])
    assert result.estimate[0] == pytest.approx((soils.sigma * soils.soil.map(FACTORS)).mean(), rel=0.01)
    assert list(result.nodes["soil"]) == list(soils.set_index("mu").soil[result.nodes["mu"]])


def test_a_category_is_balanced_and_saved(soils):
    nodes = gibbsquad.thin(soils, 30, columns=["*", "soil"])
    shares = nodes.to_frame().soil.value_counts(normalize=True)
    assert (shares - soils.soil.value_counts(normalize=True)).abs().max() <= 1 / 30
    nodes.save("nodes.csv")
    for opened in (gibbsquad.Nodes.load("nodes.csv"), pickle.loads(pickle.dumps(nodes))):
        assert [dict(node) for node in opened] == [dict(node) for node in nodes]


@pytest.mark.filterwarnings("ignore::gibbsquad.GibbsquadWarning")
def test_a_text_column_that_was_left_out_says_how_to_keep_it(soils):
    with pytest.raises(gibbsquad.RunsFailed, match=r"columns=\['\*', 'soil'\]"):
        gibbsquad.run(soils, runoff, 30)


def test_long_integers_keep_every_digit(frame):
    seeds = 2**62 + 1 + 1_000_003 * np.random.default_rng(1).permutation(len(frame))
    nodes = gibbsquad.thin(frame.assign(stream=seeds), 12, columns=["*", "stream"])
    assert [node["stream"] for node in nodes] == [int(seeds[frame.mu == node["mu"]][0]) for node in nodes]


@pytest.mark.parametrize("levels", [["01", "02"], ["01", "02", "NA"], ["1.1", "1.10"]])
def test_text_that_looks_like_numbers_stays_as_it_is(frame, levels):
    nodes = gibbsquad.thin(
        frame.assign(code=np.random.default_rng(1).choice(levels, len(frame))), 12, columns=["*", "code"]
    )
    assert set(nodes["code"]) == set(levels)
