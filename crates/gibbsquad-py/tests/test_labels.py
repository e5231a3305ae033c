"""Names, labels, wholeness and weights get from users' objects to the simulator."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr

import gibbsquad


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def every_form(nodes):
    """The nodes, and what becomes of them in a file, in a pickle and when extended."""
    nodes.save("nodes.csv", overwrite=True)
    return [nodes, gibbsquad.Nodes.load("nodes.csv"), pickle.loads(pickle.dumps(nodes)), nodes.extend(len(nodes) + 1)]


@pytest.mark.parametrize("name", ["th[{}]".format, "th.{}".format, lambda i: (f"th[{i}]", np.int64(i))])
def test_element_i_is_at_place_i_whatever_the_order_of_the_columns(rng, name):
    order = sorted(range(1, 12), key=str)
    draws = pd.DataFrame(rng.normal(order, 0.01, (200, 11)), columns=pd.Index(map(name, order), tupleize_cols=False))
    for nodes in every_form(gibbsquad.thin(draws, 5)):
        assert nodes[0]["th"].round().tolist() == list(range(1, 12))


@pytest.mark.parametrize(
    "labels", [["(0, 40]", "(40, 90]"], ["Austin, TX", "Reno, TX"], ["1, 2", "1, 3"], [2020, 2010]]
)
def test_coordinates_keep_their_axis_and_order(rng, labels):
    values = rng.normal([1, 2], 0.01, (2, 100, 2))
    posterior = xr.Dataset({"risk": (("chain", "draw", "age"), values)}, coords={"age": labels})
    posterior.to_netcdf("draws.nc", group="posterior", engine="h5netcdf")
    for draws in [posterior, "draws.nc", {"risk": pd.DataFrame(values[0], columns=labels)}]:
        for nodes in every_form(gibbsquad.thin(draws, 5)):
            assert nodes[0]["risk"].round().tolist() == [1, 2]
            assert nodes[0][f"risk[{labels[1]}]"].round() == 2


def test_integers_reach_the_simulator_as_integers(rng):
    draws = {"days": rng.integers(3, 8, 200), "z": rng.integers(0, 2, (200, 2)), "dose": np.ones(200)}
    flat = pd.DataFrame({"days": draws["days"], "z[0]": draws["z"][:, 0], "z[1]": draws["z"][:, 1], "dose": 1.0})
    flat.to_csv("draws.csv")
    for form in [draws, flat, "draws.csv", pl.DataFrame({**draws, "z": draws["z"].tolist()})]:
        for nodes in every_form(gibbsquad.thin(form, 10)):
            assert [type(value) for value in nodes[0]] == [int, int, int, np.float64]
            assert (nodes[0]["z"].dtype, nodes["days"].dtype, nodes.to_frame().days.dtype) == (np.int64,) * 3
            assert nodes.integrate(
                lambda node: len(range(node["days"])), estimator="average"
            ).estimate == pytest.approx(nodes["days"].mean())


def test_free_nodes_are_not_cut_to_integers(rng):
    with pytest.warns(gibbsquad.GibbsquadWarning, match="whole numbers"):
        nodes = gibbsquad.thin({"days": rng.integers(3, 30, 200), "a": rng.normal(size=200)}, 10, free=True)
    assert np.array_equal(nodes["days"], nodes.rows[:, 0])


def test_weights_in_the_index_are_applied(rng):
    a = rng.normal(size=2000)
    weights = np.exp(-2 * (a - 1) ** 2)
    draws = pd.DataFrame({"a": a, "weights": weights}).set_index("weights", append=True)
    with_tex = draws.set_axis(pd.MultiIndex.from_tuples([("a", "$a$")], names=[None, "labels"]), axis=1)
    for form, options in [
        (draws, {}),
        (draws, {"weights": "weights"}),
        (with_tex, {}),
        (draws.a, {}),
        (dict(draws), {}),
    ]:
        assert gibbsquad.thin(form, 40, **options).rows.mean() == pytest.approx(
            np.average(a, weights=weights), abs=0.01
        )
    assert gibbsquad.thin(draws, 40, weights="none").rows.mean() == pytest.approx(a.mean(), abs=0.01)
    with pytest.raises(ValueError, match='weights="weights" or weights="none"'):
        gibbsquad.thin(draws.reset_index("weights"), 40, columns="a")
    assert gibbsquad.thin({"a": a, "weights": weights}, 40).names == ("a", "weights")


def test_stacked_and_selected_chains(rng):
    posterior = xr.Dataset(
        {
            "mu": (("chain", "draw"), rng.normal(size=(4, 100))),
            "b": (("chain", "draw", "k"), rng.normal(size=(4, 100, 2))),
        }
    )
    stacked = posterior.stack(sample=("chain", "draw"))
    assert np.array_equal(gibbsquad.thin(stacked, 10).to_frame(), gibbsquad.thin(posterior, 10).to_frame())
    shuffled = stacked.isel(sample=rng.permutation(400))
    nodes = gibbsquad.thin(shuffled, 10)
    assert np.array_equal(nodes["b"], shuffled.b.values.T[nodes.positions])
    assert np.array_equal(nodes.chains, shuffled.chain.values[nodes.positions])
    posterior.sel(chain=2).to_netcdf("one.nc", group="posterior", engine="h5netcdf")
    for draws in [posterior.sel(chain=2), "one.nc"]:
        nodes = gibbsquad.thin(draws, 10)
        assert np.array_equal(nodes["b"], posterior.b.values[2, nodes.positions])
    with pytest.raises(ValueError, match=r'long table.*"k"'):
        gibbsquad.thin(posterior.to_dataframe(), 10)


def test_the_chain_axis_of_an_array_or_a_dict(rng):
    by_chain = rng.normal(size=(4, 100, 3))
    grouped = {"a": by_chain[..., 0], "b": by_chain[..., 1:]}
    for draws, axis in [(by_chain, 0), (by_chain.swapaxes(0, 1), 1), (grouped, 0)]:
        nodes = gibbsquad.thin(draws, 10, chain_axis=axis)
        assert np.array_equal(nodes.rows, by_chain.reshape(400, 3)[nodes.positions])
        assert np.array_equal(nodes.chains, nodes.positions // 100)
        with pytest.raises(ValueError, match="give chain_axis"):
            gibbsquad.thin(draws, 3)


def test_a_variable_that_is_not_selected_is_never_copied(rng):
    field = np.broadcast_to(0.0, (2, 100, 10**9))
    posterior = xr.Dataset(
        {"mu": (("chain", "draw"), rng.normal(size=(2, 100))), "log_lik": (("chain", "draw", "cell"), field)}
    )
    assert gibbsquad.thin(posterior, 5).names == ("mu",)
    assert gibbsquad.thin(posterior.rename(log_lik="field"), 5, columns="mu").names == ("mu",)


def test_series_in_a_dict_are_aligned(frame):
    nodes = gibbsquad.thin({"mu": frame.mu, "sigma": frame.sigma.sort_values()}, 10)
    assert np.array_equal(nodes.rows, frame.to_numpy()[nodes.positions])


def test_saving_replaces_other_nodes_only_when_told_to(nodes, frame):
    other = gibbsquad.thin(frame, 20, seed=2)
    nodes.save("nodes.csv")
    nodes.save("nodes.csv")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        other.save("nodes.csv")
    assert np.array_equal(gibbsquad.Nodes.load("nodes.csv").rows, nodes.rows)
    other.save("nodes.csv", overwrite=True)
    assert np.array_equal(gibbsquad.Nodes.load("nodes.csv").rows, other.rows)
