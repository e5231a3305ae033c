//! Text as people save and type it.

use gibbsquad_io::{MAX_COLUMNS, MAX_FILE_BYTES, Table};

use crate::{account, assert_refused, read, table, with_files};

const CLEAN: &str = "mu,σ\n1.5,-2\n0.25,3e-2\n-7.125,4\n";
const VALUES: [f64; 6] = [1.5, -2.0, 0.25, 0.03, -7.125, 4.0];

#[test]
fn every_way_of_saving_reads_alike() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes).collect();
    let texts = [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n,\n"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replacen('\n', "\n-,---\n", 1),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', "   "),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t").replace('.', ","),
        CLEAN.replace("-2\n", "−2\n").replace('e', "E"),
        format!("\u{feff}{CLEAN}"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        format!("Posterior draws\n{CLEAN}"),
        format!("Run 3,\nseed,42\n\n{CLEAN}"),
        format!("# a comment\n{CLEAN}# another\n"),
        format!("# {}", CLEAN.replace(',', " ")),
        "#\u{a0}mu\u{a0}\u{a0}σ\n1.5 -2\n0.25 3e-2\n-7.125 4\n".to_owned(),
        "\"mu\",\"σ\"\n\"1,5\",\"-2\"\n\"0,25\",\"0,03\"\n\"-7,125\",\"4\"\n".to_owned(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        let shown = String::from_utf8_lossy(&bytes);
        let draws = read(&bytes).unwrap_or_else(|error| panic!("{shown:?}: {error}"));
        assert_eq!(draws.names, ["mu", "σ"], "{shown:?}");
        assert_eq!(draws.values, VALUES, "{shown:?}");
        assert_eq!(table(&bytes).unwrap().numbers(1).unwrap(), [-2.0, 0.03, 4.0], "{shown:?}");
    }
}

#[test]
fn a_title_is_accounted_for() {
    assert_eq!(account(&read(format!("Posterior draws\n{CLEAN}")).unwrap()), ["1 title row"]);
}

#[test]
fn a_file_with_no_header_loses_no_row() {
    let draws = read(CLEAN.split_once('\n').unwrap().1).unwrap();
    assert_eq!(draws.names, ["x1", "x2"]);
    assert_eq!(draws.values, VALUES);
    assert!(draws.notes[0].contains("no header"));
    assert_eq!(read("0\n1\n0\n").unwrap().values, [0.0, 1.0, 0.0]);
    assert_eq!(read("0,1\n2,3\n").unwrap().rows(), 2);
    assert_refused(read("nan,1\n2,3\n4,5\n"), "line 1, column \"x1\"");
}

#[test]
fn pandas_numbered_columns_are_a_header_with_a_note() {
    let draws = read("0,1\n0.5,1.5\n2.5,3.5\n").unwrap();
    assert_eq!(draws.values, [0.5, 1.5, 2.5, 3.5]);
    assert!(draws.notes[0].contains("read as the header"));
}

#[test]
fn a_name_with_a_comma_is_one_column() {
    assert_eq!(read("a,\"S(1,1)\"\n1,2\n3,4\n").unwrap().names, ["a", "S(1,1)"]);
    assert_eq!(read("\"S(1,1)\"\n1\n3\n").unwrap().names, ["S(1,1)"]);
    assert_eq!(read("a,S[1,1],S[1,2]\n1,2,3\n3,4,5\n").unwrap().names, ["a", "S[1,1]", "S[1,2]"]);
}

#[test]
fn one_column_of_decimal_commas_is_one_column() {
    assert_eq!(read("x\n1,5\n2,25\n3,125\n").unwrap().values, [1.5, 2.25, 3.125]);
}

#[test]
fn numbers_under_a_blank_name_are_kept() {
    assert_eq!(read(",a,,b,\n0,1,5.5,2,\n1,3,6.5,4,\n").unwrap().names, ["a", "column 3", "b"]);
}

#[test]
fn extreme_values_are_exact() {
    let draws = read("a,b,c\n1e-320,1000000001,1e-7\n-4.9E-324,999999999,+1.7e+308\n").unwrap();
    assert_eq!(draws.values, [1e-320, 1e9 + 1.0, 1e-7, -5e-324, 1e9 - 1.0, 1.7e308]);
}

#[test]
fn thousands_are_read_only_where_they_are_certain() {
    assert_eq!(read("a\tb\n1,234.5\t1,234,567\n2.5\t1 000\n").unwrap().values, [1234.5, 1_234_567.0, 2.5, 1000.0]);
    assert_refused(read("a\tb\n0.5\t1,234\n"), "line 2, column \"b\": \"1,234\" is ambiguous");
    assert_refused(read("a;b\n0,5;1.234\n"), "line 2, column \"b\": \"1.234\" is ambiguous");
}

#[test]
fn broken_text_is_refused_by_its_cause() {
    let cases: [(&[u8], &str); 17] = [
        (b"", "1.csv: the file is empty"),
        (b"a,b\n", "a header but no rows"),
        (b"a,b,c\n1,2,3\n4,5", "line 3: 2 cells instead of 3; the last row is cut short"),
        (b"a,b,c\n1,2\n4,5,6\n7,8,9\n", "line 2: 2 cells instead of 3"),
        (b"a,b\n1,5,2,5\n4,5,6,5\n", "line 2: 4 cells instead of 2"),
        (b"a,b\n1,2,3\n4,5,6\n7,8,9\n", "line 2: 3 cells instead of 2"),
        (b"a,b\n1,2\n\"3,4\n", "line 3: a quote is opened and never closed"),
        (b"a,b\r\n1,2\r\n\r\n3,x\r\n", "line 4, column \"b\": \"x\" is not a number"),
        (b"a,b\n1,2%\n3,4%\n", "line 2, column \"b\": \"2%\" is not a number"),
        (b"a,b\nkg,m\n1,2\n3,4\n", "the header takes two lines"),
        (b"a,b\n1,2\na,b\n3,4\n", "the header is repeated"),
        (b"a,a\n1,2\n", "two columns are named \"a\""),
        (b"a,b\n1,2\n3,caf\xe9\n", "line 3: the text is not valid UTF-8"),
        (b"a\0,\0b\0", "not a text file"),
        (b"PK\x03\x04", "zip file is damaged"),
        (b"\x1f\x8b\x08", "cut short"),
        (b"{\"mu\": [1, 2]}", "JSON"),
    ];
    for (bytes, words) in cases {
        assert_refused(read(bytes), words);
    }
}

#[test]
fn a_message_holds_no_control_characters() {
    assert_refused(read("a\n1\n2\n\u{1b}[31mred\n"), "\"\\u{1b}[31mred\"");
}

#[test]
fn limits_are_refused() {
    assert_refused(read("1,".repeat(MAX_COLUMNS) + "1\n"), "limit of 1000000 columns");
    with_files(&[""], |paths| {
        std::fs::File::create(&paths[0]).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
        assert_refused(Table::read(&paths[0]), "limit of 4 GB");
    });
}

#[test]
fn a_long_file_is_read_whole_wherever_its_pieces_are_cut() {
    // Most line ends are inside quotes, and what follows them would pass for a row.
    let row = |row: u32| format!("{row}.5,\"note\n-1,a\n-2,b\n-3,c\"\r\n");
    let text = "x,note\n".to_owned() + &(0..100_000).map(row).collect::<String>();
    assert!(read(&text).unwrap().values.into_iter().eq((0..100_000).map(|row| f64::from(row) + 0.5)));
    assert_refused(read(text.replace("\n70000.5,", "\nsoon,").replace("\n90000.5,", "\nlater,")), "line 280002");
}
