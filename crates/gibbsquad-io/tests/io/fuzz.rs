//! Seeded fuzzing: any input gives sound draws or a message, and whatever is written reads back.

use gibbsquad_io::{CsvWriter, ReadOptions, Table, select_columns, split_patterns};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::{fixture, read, read_with, seeded, selecting, table};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    ",", ",", ",", ";", "\t", " ", "|", "\n", "\n", "\n", "\r", "\r\n", "\"", "'", "#", "# ", "[", "]", "(", ")", "=",
    "0", "1", "2", "-3.5", "1,234", "1e999", "nan", "NA", "TRUE", ".", "a", "b", "X", "é", "１", "\u{a0}", "\u{feff}",
    "sep=", "lp__", ".chain", ".log_weight", "weight", "minuslogpost", "draw", "logwt", "D", "('posterior', '", "', ",
    "# stan_version_major = 2\n", "# save_warmup = 1\n", "# num_warmup = 2\n", "# thin = 0\n", "# num_samples = 3\n",
    "# method = variational\n", "# Adaptation terminated\n",
];

#[rustfmt::skip]
const CELLS: &[&str] = &[
    "1", "1", "1", "-2.5", "-2.5", "-2.5", "7e-3", "7e-3", "0.25", "0.25", "-0", "+4", ".5", "6.", "1e999", "1e", "1.9D+02",
    "3.1-112", "1,234", "1 2", " 8 ", "--3", "-", "", "nan", "\"9\"", "\"x,y\"", "\"", "5\"", "# 3", "#3", "\u{feff}2", "2x",
];

fn soup() -> impl Strategy<Value = String> {
    vec(select(PIECES), 0..40).prop_map(|pieces| pieces.concat())
}

fn check(bytes: &[u8], options: &ReadOptions) {
    match read_with(&[bytes], options) {
        Ok(draws) => {
            assert!(draws.rows() > 0 && draws.values.len() == draws.rows() * draws.dim());
            assert!(draws.values.iter().all(|value| value.is_finite()));
            assert!(draws.chains.as_ref().is_none_or(|chains| chains.len() == draws.rows()));
            if let Some(weights) = &draws.weights {
                assert!(weights.len() == draws.rows() && weights.iter().all(|&weight| weight >= 0.0));
                assert!(weights.iter().sum::<f64>() > 0.0);
            }
        }
        Err(error) => assert!(error.to_string().contains("1.csv"), "{error}"),
    }
    let Ok(table) = table(bytes) else { return };
    for column in 0..table.names().len() {
        assert!(table.numbers(column).ok().is_none_or(|numbers| numbers.len() == table.rows()));
        assert!(table.texts(column).ok().is_none_or(|texts| texts.len() == table.rows()));
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_text_is_read_or_refused(text in soup(), burn_in in select(&["", "1", "0.5"][..])) {
        check(text.as_bytes(), &ReadOptions { burn_in: burn_in.parse().ok(), ..ReadOptions::default() });
    }

    #[test]
    fn any_bytes_are_read_or_refused(mark in select(vec![&b""[..], b"\xff\xfe"]), bytes in vec(any::<u8>(), 0..60)) {
        check(&[mark, &bytes].concat(), &ReadOptions::default());
    }

    #[test]
    fn an_edited_table_is_read_or_refused(edits in vec((any::<Index>(), select(PIECES)), 1..4)) {
        let mut pieces: Vec<&str> = ",a,.chain,.log_weight\n0,1.5,1,0\n1,2.5,1,-1\n2,3,2,-2\n".split("").collect();
        for (place, piece) in edits {
            *place.get_mut(&mut pieces) = piece;
        }
        check(pieces.concat().as_bytes(), &ReadOptions::default());
    }

    /// Beyond the hundred rows that they preview, draws take a shortcut through plain rows. Tables do not.
    #[test]
    fn draws_and_tables_read_the_same_numbers(
        separator in select(&[",", ";", "\t", " ", ", "][..]),
        line_end in select(&["\n", "\r\n", "\r", "\n\n"][..]),
        unread in 0..3_usize,
        cells in vec(select(CELLS), 6),
    ) {
        let lines = [&["a", "b", "c"][..]].into_iter().chain([&["0.5", "-2", "3e2"][..]; 101]).chain(cells.chunks(3));
        let text = lines.map(|cells| cells.join(separator)).collect::<Vec<_>>().join(line_end);
        let wanted: Vec<usize> = (0..3).filter(|&column| column != unread).collect();
        let by_column = |table: Table| wanted.iter().map(|&column| table.numbers(column).ok()).collect::<Option<Vec<_>>>();
        let by_row = |columns: Vec<Vec<f64>>| (0..columns[0].len()).flat_map(|row| [columns[0][row], columns[1][row]]).collect();
        let expected: Option<Vec<f64>> = table(&text).ok().and_then(by_column).map(by_row);
        let draws = read_with(&[&text], &selecting(["!a", "!b", "!c"][unread]));
        prop_assert_eq!(format!("{:?}", draws.ok().map(|draws| draws.values)), format!("{expected:?}"));
    }

    #[test]
    fn a_damaged_binary_file_is_read_or_refused(
        name in select(&["c_order.npy", "snappy.parquet", "types.parquet", "arviz.nc", "variables.npz"][..]),
        edits in vec((any::<Index>(), any::<u8>()), 1..4),
    ) {
        let mut bytes = fixture(name);
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        check(&bytes, &ReadOptions::default());
    }

    #[test]
    fn any_pattern_selects_in_order_or_is_refused(names in vec("[ab.1é\\[\\]]{0,4}", 0..5), list in "[abé*?!,.1\\[\\]-]{0,8}") {
        if let Ok(columns) = select_columns(&names, &split_patterns(&list)) {
            prop_assert!(columns.is_sorted_by(|a, b| a < b) && columns.iter().all(|&column| column < names.len()));
        }
    }

    #[test]
    fn written_numbers_read_back_exactly(width in 1..4_usize, bits in vec(any::<u64>(), 12), digits in 0..5) {
        let short = |bits| (bits % 4000) as f64 / 10_f64.powi(digits);
        let number = |&bits: &u64| Some(f64::from_bits(bits)).filter(|n| n.is_finite() && bits % 3 == 0).unwrap_or(short(bits));
        let values: Vec<f64> = bits.iter().map(number).collect();
        let mut csv = CsvWriter::new();
        for name in &["a", "b", "c"][..width] {
            csv.text(name);
        }
        for row in values.chunks(width) {
            row.iter().fold(csv.end_row(), |csv, &value| csv.number(value));
        }
        prop_assert_eq!(read(csv.finish()).unwrap().values, values);
    }

    #[test]
    fn written_names_and_labels_read_back(texts in vec("[a1 ,;|\t\n\"'#=@+()\\[\\]é-]{1,8}", 5)) {
        let texts: Vec<&str> = texts.iter().map(|text| text.trim()).collect();
        prop_assume!(texts.iter().all(|text| !text.is_empty()) && texts[0] != texts[1]);
        let mut csv = CsvWriter::new();
        csv.text(texts[0]).text(texts[1]).text("p").end_row();
        for label in &texts[2..] {
            csv.text(label).integer(7).number(0.5).end_row();
        }
        let table = table(csv.finish()).unwrap();
        prop_assert_eq!(table.names(), [texts[0], texts[1], "p"]);
        prop_assert_eq!(table.texts(0).unwrap(), &texts[2..]);
    }
}
