//! What simulators print.

use gibbsquad_io::{Cells, Frame, Printed, Tabular, stack};
use proptest::prelude::*;

/// Such as `a=1 b=2`.
fn read(text: impl AsRef<[u8]>) -> String {
    let printed = match Printed::parse("out", text.as_ref()) {
        Ok(printed) => printed,
        Err(error) => return error.to_string(),
    };
    let frame = Frame::new("out", stack("out", "run", &[Some(printed.arrays)]).unwrap()).unwrap();
    let cell = |(k, name)| format!("{name}={}", frame.numbers_with_gaps(k).unwrap()[0]);
    frame.names().iter().enumerate().map(cell).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_number_is_found_below_a_log() {
    let forms = [
        "2.5",
        " 2.5\r\n\r\n",
        "[1] 2.5\n",
        "0.25D+01",
        "Solving...\nstep 10\n2.5\n",
        "[INFO] ok: 1\n2.5",
        "\u{feff}2.5",
    ];
    for text in &forms {
        assert_eq!(read(text), "value=2.5", "{text}");
    }
    assert_eq!(read("\"peak load\"\n2.5"), "peak load=2.5");
    assert_eq!([read("Writing to runs/7\n2.5"), read("[1] \"go\"\n[1] 2.5")], ["value=2.5"; 2]);
    assert_eq!(read("peak\n2,5"), "peak=2.5");
    assert_eq!(read("1.5, 2\n"), "value[0]=1.5 value[1]=2");
}

#[test]
fn a_header_and_a_row_in_any_dialect() {
    let tables = [
        "a,b\n1.5,2",
        "a,b\n-,-\n1.5,2\n,\n",
        "log, line\na;b\r\n1,5;2\r\n",
        "a\tb\n1.5\t2\n",
        "  a   b\n 1.5  2",
        "\"\",\"a\",\"b\"\n\"1\",1.5,2",
    ];
    for text in &tables {
        assert_eq!(read(text), "a=1.5 b=2", "{text}");
    }
    let utf16: Vec<u8> = "\u{feff}a,b\r\n1.5,2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16), "a=1.5 b=2");
    let printed = Printed::parse("out", b"status,error,flood,y\nok,,TRUE,NA").unwrap();
    assert_eq!(printed.left_out, ["status", "error"]);
    assert!(
        printed.arrays[0].cells == Cells::Logical(vec![1.0]) && printed.arrays[1].cells.numbers().unwrap()[0].is_nan()
    );
}

#[test]
fn json_keeps_its_order_and_labels() {
    assert_eq!(read("{starting}\n{\n  \"z\": 1,\n  \"a\": [[2, 3]], \"note\": \"x\"\n}\n"), "z=1 a[0, 0]=2 a[0, 1]=3");
    assert_eq!(read(r#"[{"cost": {"drug": 1, "care": true}}]"#), "cost[drug]=1 cost[care]=1");
    assert_eq!(read(r#"{"a": NaN, "b": -Infinity}"#), "a=NaN b=NaN");
}

#[test]
fn what_is_unclear_is_refused_by_name() {
    for (text, cause) in [
        ("", "empty"),
        ("2.5\ndone", "last thing printed"),
        ("Model finished\nTime 3.2", "last thing printed"),
        ("[1] 1.5\n[1] 2.5", "several rows"),
        ("a,b,c\n1.5,2", "header of 3"),
        ("  a  b\n0 1.5 2", "header of 2"),
        ("status,note\nok,fine", "no number"),
        ("1\n2\n", "several rows"),
        ("t,y\n1,2.5\n2,3.5", "several rows"),
        ("3,14", "one number or two"),
        ("result: 2.5", "last thing printed"),
        ("{'a': 1}", "JSON is not valid"),
        ("{\"a\": [[1], [2, 3]]}", "differ in length"),
        ("a,a\n1,2", "\"a\""),
    ] {
        assert!(read(text).starts_with("out") && read(text).contains(cause), "{text}: {}", read(text));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_an_error_or_a_number(text in "[-0-9a-b,;.\"{}\\[\\]: \n\r\t#é]{0,24}") {
        prop_assert!(Printed::parse("out", text.as_bytes()).ok().is_none_or(|printed| !printed.arrays.is_empty()));
    }
}
