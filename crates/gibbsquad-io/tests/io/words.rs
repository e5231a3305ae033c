//! Categories, long integers, members' names and times among the draws.

use gibbsquad_io::{Draws, ReadOptions};

use crate::{read_with, selecting};

fn asking_for(name: &str) -> ReadOptions {
    ReadOptions { categories: vec![name.into(), "nothing".into()], ..ReadOptions::default() }
}

fn levels(draws: &Draws, k: usize) -> Vec<&str> {
    (0..draws.rows()).map(|row| draws.columns[k].level(draws.row(row)[k]).unwrap()).collect()
}

fn fixture(name: &str, options: &ReadOptions) -> Draws {
    gibbsquad_io::read_draws(&[format!("{}/../../fixtures/draws/{name}", env!("CARGO_MANIFEST_DIR"))], options).unwrap()
}

#[test]
fn text_is_a_category_only_where_it_is_named() {
    let files = ["soil,x,wet\nsand,1.5,TRUE\nclay,2.5,FALSE\n", "x,wet,soil\n3.5,true,\"loam, wet\"\n4.5,true,sand\n"];
    assert_eq!(read_with(&files, &selecting("*")).unwrap().names, ["x", "wet"]);
    for options in [selecting("*,soil"), asking_for("soil")] {
        let draws = read_with(&files, &options).unwrap();
        assert_eq!(
            (levels(&draws, 0), &draws.row(2)[1..]),
            (vec!["sand", "clay", "loam, wet", "sand"], &[3.5, 1.0][..])
        );
    }
    assert!(read_with(&files, &asking_for("wet")).unwrap().columns[1].levels.is_none());
    assert!(read_with(&["soil,x\nsand,1.5\n,2.5\n"], &asking_for("soil")).unwrap_err().to_string().contains("missing"));
}

#[test]
fn words_among_numbers_are_codes_or_members_or_a_mistake() {
    let file = |cell: fn(usize) -> String| {
        (0..300).fold("k,x\n".to_owned(), |text, row| format!("{text}{},0.{row}\n", cell(row)))
    };
    let codes = file(|row| ["0", "1", "2", "3+"][row % 4].into());
    assert_eq!(levels(&read_with(&[codes], &asking_for("k")).unwrap(), 0)[..4], ["0", "1", "2", "3+"]);
    let members = file(|row| if row == 299 { "base".into() } else { row.to_string() });
    assert_eq!(read_with(&[&members], &ReadOptions::default()).unwrap().names, ["x"]);
    assert_eq!(levels(&read_with(&[&members], &asking_for("k")).unwrap(), 0)[298..], ["298", "base"]);
    let mistake = file(|row| if row == 299 { "seven".into() } else { (row % 9).to_string() });
    assert!(read_with(&[mistake], &asking_for("k")).unwrap_err().to_string().contains("\"seven\" is not a number"));
}

#[test]
fn long_integers_keep_their_digits() {
    let files = ["x,seed\n0.5,7\n1.5,8\n", "x,seed\n2.5,9007199254740993\n3.5,-18446744073709551615\n"];
    let draws = read_with(&files, &ReadOptions::default()).unwrap();
    assert_eq!(draws.long_integers[&1], ["7", "8", "9007199254740993", "-18446744073709551615"]);
    assert!(read_with(&["x\n1e20\n2e20\n"], &ReadOptions::default()).unwrap().long_integers.is_empty());
    for name in ["words.npz"].into_iter().chain(cfg!(feature = "parquet").then_some("words.parquet")) {
        let draws = fixture(name, &asking_for("soil"));
        assert_eq!(levels(&draws, 1), ["sand", "clay", "sand", "loam"]);
        assert_eq!(draws.long_integers[&2], ["18446744073709551615", "18446744073709551614", "5", "9007199254740993"]);
    }
}

#[test]
#[cfg(feature = "parquet")]
fn dates_and_durations_are_no_parameters() {
    for name in ["duckdb.parquet", "pandas_durations.parquet", "polars_durations.parquet"] {
        assert_eq!(fixture(name, &ReadOptions::default()).values, [0.5, 1.5, 2.5, 3.5], "{name}");
    }
}

#[test]
#[cfg(feature = "netcdf")]
fn stacked_draws_keep_their_chains_and_dates_are_labels() {
    let draws = fixture("stacked.nc", &ReadOptions::default());
    assert_eq!(draws.names, ["mu", "r[2027-01-01]", "r[2027-01-02 06:30]"]);
    let in_order: Vec<Vec<f64>> =
        draws.chain_rows().iter().map(|rows| rows.iter().map(|&row| draws.row(row)[0]).collect()).collect();
    assert!(
        in_order.len() == 2 && in_order.contains(&vec![0.5, 1.5]) && in_order.contains(&vec![2.5, 3.5]),
        "{in_order:?}"
    );
}
