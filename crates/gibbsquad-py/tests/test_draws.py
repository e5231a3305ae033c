"""Every kind of draws gives the nodes that the binary gives for the same data in a file."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr

import gibbsquad


def assert_same_files(nodes, binary, *arguments):
    nodes.save("ours.csv", overwrite=True)
    binary("thin", *arguments, "-n", len(nodes), "-o", "theirs.csv", "--force")
    for ending in ["csv", "quadrature.json"]:
        assert Path(f"ours.{ending}").read_text() == Path(f"theirs.{ending}").read_text()


@pytest.mark.parametrize(
    "arrange",
    [
        np.ascontiguousarray,
        np.asfortranarray,
        lambda a: a[::-2, ::-1],
        lambda a: a[:, 0],
        lambda a: a.astype(">f4"),
        lambda a: a.astype(np.float16),
        lambda a: (100 * a).astype(np.int32),
    ],
)
def test_arrays(frame, binary, arrange):
    array = arrange(frame.to_numpy())
    np.save("draws.npy", array)
    nodes = gibbsquad.thin(array, 20, seed=5)
    assert_same_files(nodes, binary, "draws.npy", "--seed", 5)
    assert np.array_equal(nodes.rows, array.reshape(len(array), -1)[nodes.positions])


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.set_index(["chain", "draw"]),
        lambda frame: frame.to_records(index=False),
        lambda frame: frame.to_dict("list"),
        lambda frame: pl.DataFrame(frame.to_dict("list")),
        lambda frame: "draws.csv",
        lambda frame: [Path("draws.csv")],
    ],
)
def test_frames_follow_the_rules_for_files(frame, binary, convert):
    rows = np.arange(len(frame))
    frame = frame.assign(chain=rows // 500, draw=rows % 500, lp__=-1.0, w=1.0 + rows % 3, note="text", spare=rows % 7)
    frame.to_csv("draws.csv")
    nodes = gibbsquad.thin(convert(frame), 20, weights="w", burn_in=0.1, columns="!spare")
    assert nodes.names == ("mu", "sigma")
    assert set(nodes.chains) == {0, 1}
    assert_same_files(nodes, binary, "draws.csv", "--weights", "w", "--burn-in", 0.1, "--columns", "!spare")


def test_arviz_data(binary):
    rng = np.random.default_rng(0)
    posterior = xr.Dataset(
        {
            "mu": (("draw", "chain"), rng.normal(size=(400, 2))),
            "beta": (("chain", "draw", "school", "dose"), rng.normal(size=(2, 400, 2, 2))),
        },
        coords={"chain": [3, 4], "school": ["Eton", "Rugby"], "dose": [0.5, 1.0]},
    )
    tree = xr.DataTree.from_dict({"posterior": posterior, "sample_stats": posterior.rename(mu="lp")})
    tree.to_netcdf("draws.nc", engine="h5netcdf")
    for draws in [tree, posterior, "draws.nc"]:
        nodes = gibbsquad.thin(draws, 20)
        assert_same_files(nodes, binary, "draws.nc")
    assert np.array_equal(nodes["beta"], posterior.beta.values.reshape(800, 2, 2)[nodes.positions])
    assert gibbsquad.thin(posterior.mu, 20).names == ("mu",)


def test_free_and_extended_nodes(frame, binary):
    frame.to_csv("draws.csv")
    free = gibbsquad.thin(frame, 10, free=True)
    assert free.positions is None
    assert_same_files(free, binary, "draws.csv", "--free")

    nodes = gibbsquad.thin(frame, 10)
    nodes.save("old.csv")
    for more in [nodes.extend(20), gibbsquad.Nodes.load("old.csv").extend(20, frame)]:
        assert np.array_equal(more.rows[:10], nodes.rows)
        assert_same_files(more, binary, "draws.csv", "--extend", "old.csv")


def test_the_message_is_the_binarys(frame, binary):
    frame.loc[7, "mu"] = np.nan
    frame.to_csv("draws.csv")
    with pytest.raises(ValueError) as error:
        gibbsquad.thin("draws.csv", 20)
    assert str(error.value) in binary("thin", "draws.csv", "-o", "nodes.csv", check=False).stderr


def test_chains_that_disagree_are_a_warning_at_the_callers_line(frame):
    chain = np.arange(len(frame)) // 500
    with pytest.warns(gibbsquad.GibbsquadWarning, match="mu") as caught:
        gibbsquad.thin(frame.assign(chain=chain, mu=frame.mu + 5 * chain), 20)
    assert caught[0].filename == __file__


LINE = np.linspace(0, 1, 50)


@pytest.mark.parametrize(
    ("draws", "options", "kind", "message"),
    [
        (None, {}, TypeError, "not NoneType"),
        (LINE * 1j, {}, TypeError, "complex"),
        (pd.DataFrame({"z": LINE * 1j}), {}, TypeError, "real numbers"),
        (np.zeros((2, 50, 2)), {}, ValueError, "3 axes"),
        (np.zeros((0, 2)), {}, ValueError, "no rows"),
        (np.zeros((50, 0)), {}, ValueError, "no rows"),
        ([], {}, ValueError, "no "),
        (np.append(LINE, np.inf), {}, ValueError, "row 51"),
        (np.ma.masked_greater(LINE, 0.99), {}, ValueError, "row 50"),
        (pl.DataFrame({"a": [*LINE, None]}), {}, ValueError, "row 51"),
        (pd.DataFrame({"a": pd.array([*LINE, None], dtype="Float64")}), {}, ValueError, "row 51"),
        (pd.DataFrame(np.c_[LINE, LINE], columns=["a", "a"]), {}, ValueError, '"a"'),
        ({"a": LINE, "b": LINE[1:]}, {}, ValueError, "49 values"),
        ({"a": 1.0}, {}, ValueError, "single value"),
        (xr.DataTree.from_dict({"prior": xr.Dataset({"a": ("draw", LINE)})}), {}, ValueError, "no posterior"),
        ("absent.csv", {}, OSError, "absent.csv"),
        (LINE, {"n": 51}, ValueError, "only 50 draws"),
        (LINE, {"n": 0}, ValueError, "from 1 to"),
        (LINE, {"n": -1}, ValueError, "negative"),
        (LINE, {"n": 2.5}, TypeError, "whole number"),
        (LINE, {"seed": 2**64}, ValueError, "seed"),
        (LINE, {"burn_in": 1.5}, ValueError, "burn-in"),
        (LINE, {"weights": LINE}, TypeError, "name of a column"),
        (LINE, {"columns": ["nope"]}, ValueError, "nope"),
    ],
)
def test_bad_input(draws, options, kind, message):
    with pytest.raises(kind, match=message):
        gibbsquad.thin(draws, **{"n": 10} | options)


def test_weights_are_found_or_asked_about_wherever_they_hide(frame):
    mu, logs = frame.mu.to_numpy(), frame.mu.to_numpy()
    expected = gibbsquad.thin({"mu": mu, "log_weight": logs}, 20)["mu"]
    assert expected.mean() > 0.7
    assert (gibbsquad.thin({"mu": mu, "log_weight": logs[:, None]}, 20)["mu"] == expected).all()
    with pytest.raises(ValueError, match=r"weights.*logw"):
        gibbsquad.thin({"mu": mu, "weights": np.exp(logs), "logw": 0 * logs}, 20)
    dataset = xr.Dataset({"mu": ("draw", mu)}, coords={"log_weight": ("draw", logs)})
    with pytest.raises(ValueError, match="coordinate 'log_weight'"):
        gibbsquad.thin(dataset, 20)
    assert gibbsquad.thin(dataset, 20, weights="log_weight")["mu"].mean() == pytest.approx(expected.mean(), abs=0.05)


def test_long_tables_are_refused_whatever_their_names(frame):
    with pytest.raises(ValueError, match="long table"):
        gibbsquad.thin(frame.melt(var_name="par", value_name="val"), 20)
    assert len(gibbsquad.thin(frame.assign(sigma=np.arange(1000) % 7, fit=["a", "b"] * 500), 20).names) == 2
    with pytest.raises(ValueError, match="unstack"):
        gibbsquad.thin(frame.stack(), 20)


def test_a_list_of_series_is_matched_by_label(frame):
    rows = [row if number % 2 == 0 else row[::-1] for number, row in frame.iterrows()]
    assert (gibbsquad.thin(rows, 20)["x2"] == gibbsquad.thin(frame, 20)["sigma"]).all()
