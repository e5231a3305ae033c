//! `.npy`, Parquet and netCDF, as `fixtures/draws/make.py` writes them.

use crate::{assert_refused, fixture, read};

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
        assert_eq!(crate::account(&draws), ["1 index column: __index_level_0__"]);
    }
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_types_become_numbers_or_are_left_out() {
    let draws = crate::read_with(&[fixture("types.parquet")], &crate::selecting("!gap")).unwrap();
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
