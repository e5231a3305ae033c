//! `.npy`, Parquet and netCDF, as `fixtures/draws/make.py` writes them.

use gibbsquad_io::ReadOptions;

use crate::{account, assert_refused, fixture, read, read_with, selecting};

fn expected() -> Vec<f64> {
    (0..6).map(f64::from).flat_map(|r| [r + 0.5, 10.0 * r + 0.25, -r]).collect()
}

#[test]
fn npy_reads_in_any_order_and_precision() {
    for name in ["c_order.npy", "fortran_order.npy", "big_endian_f32.npy"] {
        let draws = read(fixture(name)).unwrap();
        assert_eq!(draws.names, ["x1", "x2", "x3"]);
        assert_eq!(draws.values, expected(), "{name}");
    }
}

#[test]
fn npy_that_is_not_a_matrix_of_reals_is_refused() {
    assert_refused(read(fixture("three_axes.npy")), "which is the chain is ambiguous");
    assert_refused(read(fixture("complex.npy")), "not plain real numbers");
    assert_refused(read(&fixture("c_order.npy")[..200]), "cut short");
}

#[test]
fn a_claimed_shape_beyond_the_limit_is_refused() {
    let mut bytes = fixture("c_order.npy");
    let shape = bytes.windows(6).position(|window| window == b"(6, 3)").unwrap();
    let claim = b"(999999999999, 3), }";
    bytes[shape..][..claim.len()].copy_from_slice(claim);
    assert_refused(read(bytes), "limit of 500000000 values");
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_reads_without_its_pandas_index() {
    for name in ["snappy.parquet", "zstd.parquet"] {
        let draws = read(fixture(name)).unwrap();
        assert_eq!(draws.values, expected(), "{name}");
        assert_eq!(account(&draws), ["1 index column: __index_level_0__"]);
    }
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_types_become_numbers_or_are_left_out() {
    let draws = read_with(&[fixture("types.parquet")], &selecting("!gap")).unwrap();
    assert_eq!(draws.names, ["single", "unsigned", "flag", "decimal"]);
    assert_eq!(draws.row(3), [3.5, 4_000_000_003.0, 0.0, -0.3]);
    assert_eq!(draws.chains.unwrap(), [1, 1, 1, 2, 2, 2]);
    assert_refused(read(fixture("types.parquet")), "row 2, column \"gap\": the value is missing");
    assert_refused(read(fixture("lists.parquet")), "column \"beta\": it holds lists");
    assert_refused(read(&fixture("snappy.parquet")[..500]), "cut short");
}

#[cfg(feature = "netcdf")]
#[test]
fn netcdf_gives_the_posterior_group_whatever_the_order_of_axes() {
    let draws = read(fixture("arviz.nc")).unwrap();
    assert_eq!(draws.names, ["mu", "beta[Eton]", "beta[Rugby]", "flag"]);
    for (row, expected) in expected().chunks(3).enumerate() {
        assert_eq!(draws.row(row), [expected, &[f64::from(row % 2 == 0)]].concat());
    }
    assert_eq!(draws.chains.unwrap(), [0, 0, 0, 1, 1, 1]);
    assert_refused(read(fixture("prior_only.nc")), "there is no posterior group, only prior");
    assert_refused(read(&fixture("arviz.nc")[..5000]), "cut short");
}

#[test]
fn npz_gives_its_arrays_as_variables() {
    let draws = read(fixture("variables.npz")).unwrap();
    assert_eq!(draws.names, ["mu", "beta[0]", "beta[1]", "count"]);
    assert_eq!(draws.row(2), [2.5, 20.25, -2.0, 2.0]);
    assert_eq!(draws.columns.iter().map(|column| column.is_whole).collect::<Vec<_>>(), [false, false, false, true]);
    assert_eq!(account(&draws), ["1 text column: names", "1 single-valued column: seed"]);
}

#[test]
fn the_chain_axis_joins_chains_end_to_end() {
    let along = |name, axis| read_with(&[fixture(name)], &ReadOptions { chain_axis: Some(axis), ..Default::default() });
    for name in ["three_axes.npy", "by_chain.npz"] {
        let draws = along(name, 0).unwrap();
        assert_eq!((draws.values, draws.chains.unwrap()), (expected(), vec![0, 0, 0, 1, 1, 1]));
        let draws = along(name, 1).unwrap();
        assert_eq!((draws.row(1), draws.chains.as_ref().unwrap()), (&expected()[9..12], &vec![0, 0, 1, 1, 2, 2]));
    }
    assert_eq!(along("three_axes.npy", 2).unwrap().row(1), [3.5, 4.5, 5.5]);
    assert_refused(along("three_axes.npy", 3), "along axis 3");
    assert_refused(along("variables.npz", 0), "\"mu\" has the shape [6]");
}

#[cfg(all(feature = "netcdf", feature = "parquet"))]
#[test]
fn variables_that_are_not_selected_are_not_read() {
    assert_refused(read(fixture("huge_variable.nc")), "limit of 1000000 columns");
    for patterns in ["mu", "M*", "!field"] {
        let draws = read_with(&[fixture("huge_variable.nc")], &selecting(patterns)).unwrap();
        assert_eq!((draws.row(4), &account(&draws)[1][..]), (&[4.5][..], "1 unselected column: field"));
    }
    assert_eq!(read_with(&[fixture("lists.parquet")], &selecting("mu")).unwrap().values, [0.5, 1.5]);
    for patterns in ["beta[Rugby]", "*Rugby*", "beta,!beta[Eton]"] {
        assert_eq!(read_with(&[fixture("arviz.nc")], &selecting(patterns)).unwrap().names, ["beta[Rugby]"]);
    }
}
