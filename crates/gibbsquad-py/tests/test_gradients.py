"""Scores beside the draws."""

import pickle

import numpy as np
import pytest
import xarray as xr

import gibbsquad

FREE = np.random.default_rng(0).normal(size=(4, 500, 2))


def trace(**statistics):
    """A standard normal `mu` and a log-normal `tau`, laid out as nutpie does."""
    rows = ("chain", "draw")
    posterior = xr.Dataset({"mu": (rows, FREE[..., 0]), "tau": (rows, np.exp(FREE[..., 1]))})
    statistics = {name: ((*rows, "unconstrained_parameter"), values) for name, values in statistics.items()}
    return xr.DataTree.from_dict({"posterior": posterior, "sample_stats": xr.Dataset(statistics)})


def simulate(node):
    return node["mu"] + np.log(node["tau"]) ** 2


@pytest.mark.parametrize("is_saved", [False, True])
def test_nutpies_statistics(is_saved):
    given = trace(unconstrained_draw=FREE, gradient=-FREE)
    if is_saved:
        given.to_netcdf("trace.nc", engine="h5netcdf")
    source = "trace.nc" if is_saved else given
    result = gibbsquad.run(source, simulate, 40, gradients=source, burn_in=100, progress=False)
    assert result.lower[0] < 1 < result.upper[0] < result.lower[0] + 0.03
    with pytest.raises(ValueError, match="store_gradient"):
        gibbsquad.thin(source, gradients=trace(unconstrained_draw=FREE))


def test_a_table_for_some_of_the_columns_and_a_pickle():
    draws = {"mu": FREE[..., 0].ravel(), "count": np.arange(2000) % 7}
    with pytest.warns(gibbsquad.GibbsquadWarning, match="no gradient for count"):
        nodes = pickle.loads(pickle.dumps(gibbsquad.thin(draws, 30, gradients={"mu": -draws["mu"]})))
    result = nodes.estimate(nodes["mu"] ** 2, quantiles=[0.5])
    assert abs(float(result) - 1) < 0.002 and result.draws_se[0] < 0.002
    assert result.quantiles[0.5].lower[0] < 0.4549 < result.quantiles[0.5].upper[0]
    with pytest.raises(ValueError, match="wrong sign"):
        gibbsquad.thin(FREE[0], gradients=FREE[0])
