//! What simulators print.

use gibbsquad_io::{Cells, Gathered, Printed, gather};
use proptest::prelude::*;

/// The first run's, such as `a=1 b=2`.
pub fn spelled(gathered: &Gathered) -> String {
    let cells = gathered.outputs.iter().map(|output| format!("{}={}", output.column, output.values[0]));
    cells.collect::<Vec<_>>().join(" ")
}

pub fn outputs(printed: gibbsquad_io::Result<Printed>) -> String {
    match printed {
        Ok(printed) => spelled(&gather("out", &[Some(&printed.arrays)]).unwrap()),
        Err(error) => error.to_string(),
    }
}

fn read(text: impl AsRef<[u8]>) -> String {
    outputs(Printed::parse("out", text.as_ref()))
}

#[track_caller]
fn assert_all(texts: &[&str], wanted: &str) {
    let wrong: Vec<_> = texts.iter().map(|text| (text, read(text))).filter(|(_, found)| found != wanted).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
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
    assert_eq!(read(r#"{"a": NaN, "b": -Infinity, "c": null, "d": 1}"#), "d=1");
}

#[test]
fn named_lines() {
    let texts = [
        "peak: 2.5\ntotal: 40",
        "Solving\npeak = 2.5 kW\nwriting files\ntotal = 40\nDone.",
        "peak=2.5, total=40",
        "peak                =  2.500000e+00 total=  4.0e+01\nngspice-39 done",
        "[1] \"peak: 2.5\"\n[1] \"total: 40\"",
        "$peak\n[1] 2.5\n\n$total\n[1] 40\n",
        "peak     2.5\ntotal    40.0\ndtype: float64",
        "peak,2.5\ntotal,40",
        "peak: 2,5\nstatus: ok\ntotal: 40",
        "step: 1\nstep: 2\npeak: 2.5\ntotal: 40",
        "iter resid\n1 0.1\n2 0.01\npeak: 2.5\ntotal: 40",
        "{\"peak\": 2.5}\ntotal: 40\nelapsed: 0.31 s",
        "{\"peak\": 2.5, \"total\": 40}\nnull device\n          1 ",
        "peak,total\n2.5,40\nFinished in 3.2 s",
        "peak,total\n2.5,40\nSolver converged in 19 iterations",
        "peak = 2.5 kg m-2\ntotal: 40%",
        "peak = 2.5 +/- 0.02\ntotal: 40 (95% CI 32 to 51)",
        "{'peak': np.float64(2.5), 'total': 40, 'note': None}",
    ];
    assert_all(&texts, "peak=2.5 total=40");
    assert_all(&["y: 1 2", "y = [1, 2]", "$y\n[1] 1 2"], "y[0]=1 y[1]=2");
    assert_eq!(read("Peak load (kW): 2.5"), "Peak load (kW)=2.5");
}

#[test]
fn a_row_of_units_is_no_header() {
    let texts = [
        "Power\tThrust\n(kW)\t(kN)\n5\t2",
        "Power,Thrust\nkW,kN\n5,2",
        "Power;Thrust\n[kW];-\n5;2",
        "Power Thrust\nkW m/s\n5 2",
        "Starting now\nPower Thrust\n5 2",
    ];
    assert_all(&texts, "Power=5 Thrust=2");
    assert_eq!(read("Power\n(kW)\n5"), "Power=5");
}

#[test]
fn a_row_for_each_time_is_a_set_of_curves() {
    let texts = [
        "time,a,b\n0,1,2\n0.5,3,4",
        "Run 7\nTime;a;b\r\n0;1;2\r\n;;\r\n0,5;3;4\r\n",
        "a\tb\tt\n1\t2\t0\n3\t4\t0.5\n",
        "time (s),a,b\n0.5,3,4\n0,1,2",
        "time (s)  a  b\n0 1 2\n0.5 3 4",
        "time,a,b\ns,m,kg\n0,1,2\n0.5,3,4",
        "# time a b\n0 1 2\n0.5 3 4",
        "\"\",\"time\",\"a\",\"b\"\n\"1\",0,1,2\n\"2\",0.5,3,4",
        "| time | a | b |\n|---|---|---|\n| 0 | 1 | 2 |\n| 0.5 | 3 | 4 |",
        "time,a,b,phase\n0,1,2,x\n0.5,9,9,x\n0.5,3,4,y",
        r#"[{"time": 0, "a": 1, "b": 2}, {"time": 0.5, "a": 3, "b": 4}]"#,
        // R, as it is, wrapped, and with spaces in a cell; data.table; pandas.
        "  time a b\n1  0.0 1 2\n2  0.5 3 4",
        "  time a\n1  0.0 1\n2  0.5 3\n  b\n1 2\n2 4",
        "  time a b       note\n1  0.0 1 2 usual care\n2  0.5 3 4         ok",
        "    time     a     b\n   <num> <num> <num>\n1:   0.0     1     2\n2:   0.5     3     4",
        "      a  b\ntime      \n0.0   1  2\n0.5   3  4",
    ];
    assert_all(&texts, "a[0]=1 a[0.5]=3 b[0]=2 b[0.5]=4");
}

#[test]
fn ngspice_prints_pages_and_parts_and_then_its_use_of_memory() {
    let part = |name: &str, [a, b, c]: [u8; 3]| {
        let header = format!("Index   time            {name}\n----------\n");
        format!(
            "  RC step\n  Transient Analysis  Sat Jan  2 16:00:00  2027\n----------\n{header}0\t0.0e+00\t{a}\t\n\
             1\t1.0e-03\t{b}\t\n\x0c\n{header}2\t2.0e-03\t{c}\t\n\n"
        )
    };
    let end = "Total analysis time (seconds) = 0.001\nTotal DRAM available = 24102.723 MB.\nStack = 0 bytes.\n";
    let text = format!("Node  Voltage\nin  0\nout  0\n{}{}{end}", part("v", [1, 2, 3]), part("i", [4, 5, 6]));
    assert_eq!(read(text), "v[0]=1 v[0.001]=2 v[0.002]=3 i[0]=4 i[0.001]=5 i[0.002]=6");
}

#[test]
fn rows_go_by_their_keys() {
    let texts = [
        "policy,cost\ndrug,1\nusual care,2",
        "cost,policy\n1,drug\n2,usual care",
        "           cost\ndrug          1\nusual care    2",
        r#"{"policy": ["drug", "usual care"], "cost": [1, 2]}"#,
    ];
    assert_all(&texts, "cost[drug]=1 cost[usual care]=2");
    assert_eq!(read("date,y\n2027-01-01,1\n2027-02-01,2"), "y[2027-01-01]=1 y[2027-02-01]=2");
    let long = "y[a, 0]=1 y[a, 1]=3 y[b, 0]=2 y[b, 1]=4";
    assert_all(&["day,arm,y\n0,a,1\n0,b,2\n1,a,3\n1,b,4", "arm,day,y\na,0,1\na,1,3\nb,0,2\nb,1,4"], long);
    assert_eq!(read("day,band,y\n0,5,1\n0,9,2\n1,5,3\n1,9,4"), long.replace('a', "5").replace('b', "9"));
    assert_eq!(read("region,2020,2030\nnorth,1.5,2.5\nsouth,3.5,4.5").split(' ').next(), Some("2020[north]=1.5"));
}

#[test]
fn what_r_wraps_is_whole() {
    let named = "a=1.5 long_name=3 c=2";
    assert_all(
        &["        a long_name \n      1.5       3.0 \n        c \n      2.0 ", "    a long_name c\n1 1.5         3 2"],
        named,
    );
    assert_eq!(read(" [1] 1 2\n [3] 3 4\n [5] 5"), "value[0]=1 value[1]=2 value[2]=3 value[3]=4 value[4]=5");
}

#[test]
fn a_log_above_the_result_changes_nothing() {
    let logs = [
        "iter resid\n1 0.1\n2 0.01\nconverged.",
        "seed: 7",
        "step 1\nstep 2",
        "Loading 3 files, please wait...",
        "[1] \"starting\"",
        "2027-01-02 10:00:00 INFO solver: done in 3 s",
    ];
    for (result, wanted) in [("2.5", "value=2.5"), ("a,b\n1,2", "a=1 b=2"), ("{\"a\": 1}", "a=1"), ("y\n3", "y=3")] {
        let texts = logs.map(|log| format!("{log}\n{result}"));
        assert_all(&texts.each_ref().map(String::as_str), wanted);
    }
    assert!(Printed::parse("out", b"seed: 7\n2.5").unwrap().doubts[0].contains("seed: 7"));
}

#[test]
fn what_could_mean_two_things_is_ambiguous() {
    let wrong = [
        ("[1] 1.5\n[1] 2.5", "several rows"),
        ("1\n2\n", "several rows"),
        ("1 2\n3 4\n", "several rows"),
        ("a,b,c\n1.5,2", "header of 3"),
        ("a,b\n1,234.50,7", "header of 2"),
        ("3,14", "one number or two"),
        ("50,123.50", "one number or two"),
        ("1.234,5", "one number or two"),
        ("1,5 2,5", "one number or two"),
        ("cost: 1,234", "ambiguous"),
        ("{\"peak\": 2.5}\n0", "peak"),
        ("{\"peak\": 2.5}\nseconds\n0.3", "peak"),
        ("a,b\n1,2\nexit code\n0", "a,b"),
        ("2.5\nelapsed: 0.3", "2.5"),
        ("Dry\ntime,y\n0,1\n1,2\n\nWet\ntime,y\n0,3\n1,4", "could be the result"),
        ("$peak\n[1] 2.5\n\n$days\n  time y\n1    0 1\n2    5 2", "part of a list"),
        ("y = 1.5 2.5 3.5\n    4.5 5.5", "line above"),
        ("U at time 0.5\n\n5 0.1 0.2\n\nU at time 1.0\n\n5 0.3 0.4", "5 0.1 0.2"),
        ("t=0 y=1\nt=1 y=2", "more than once"),
        ("time,y\n0,1\n0,2\n1,3\n1,4", "same \"time\""),
        ("  t y\n1 0 1\n2 1 2\n [ reached 'max' / getOption(\"max.print\") -- omitted 5 rows ]", "left out"),
        ("     t y\n  1: 0 1\n  2: 1 2\n ---    \n200: 9 3", "leaves out rows"),
    ]
    .into_iter()
    .map(|(text, cause)| (text, cause, Printed::parse("out", text.as_bytes())))
    .filter(|(_, cause, found)| !found.as_ref().is_err_and(|it| it.is_ambiguous() && it.to_string().contains(cause)));
    assert_eq!(wrong.collect::<Vec<_>>(), []);
}

#[test]
fn what_holds_no_result_is_refused_by_name() {
    for (text, cause) in [
        ("", "empty"),
        ("2.5\ndone", "a result is"),
        ("Model finished\nTime 3.2", "a result is"),
        ("status,note\nok,fine", "no number"),
        ("t,y\n0,1\n1,2\nERROR: timestep too small", "ERROR"),
        ("rate: 1.5\nThe peak is 3.2", "no result"),
        ("{a: 1}", "JSON is not valid"),
        ("{\"a\": [[1], [2, 3]]}", "differ in length"),
        ("a,a\n1,2", "\"a\""),
    ] {
        assert!(read(text).starts_with("out") && read(text).contains(cause), "{text}: {}", read(text));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_an_error_or_a_number(text in "[-0-9a-b,;.\"{}\\[\\]: \n\r\t#é=t()|]{0,40}") {
        prop_assert!(Printed::parse("out", text.as_bytes()).ok().is_none_or(|printed| !printed.arrays.is_empty()));
    }
}

#[test]
fn a_word_among_the_numbers_is_named_and_drops_no_row() {
    for separator in [",", " "] {
        let row = |day| format!("2027-01-1{day}{separator}{}\n", if day == 3 { "overflow" } else { "1.5" });
        let text = format!("date{separator}flow\n{}", String::from_iter((0..9).map(row)));
        assert!(Printed::parse("out", text.as_bytes()).unwrap_err().to_string().contains("overflow"));
    }
}

#[test]
fn what_python_prints() {
    assert_all(
        &["[1.  2.5]", "[1.e+00\n 2.5e+00]", "(1, 2.5)", "[np.float64(1.0), np.float64(2.5)]"],
        "value[0]=1 value[1]=2.5",
    );
    assert_eq!(read("{'y': array([[1., 2.]]), 'wet': True, 'by': {2030: 3}}"), "y[0, 0]=1 y[0, 1]=2 wet=1 by[2030]=3");
    assert!(Printed::parse("out", b"[0. 1. 2. ... 7. 8. 9.]").is_err());
}

#[test]
fn no_row_is_dropped_for_sharing_a_time_with_another_curve() {
    assert_eq!(read("time,species,n\n0,1,5.5\n0,2,6.5\n1,1,7.5"), "n[1, 0]=5.5 n[1, 1]=7.5 n[2, 0]=6.5");
    assert_eq!(
        read("time,wet,n\n0,true,5.5\n0,false,6.5\n1,true,7.5\n1,false,8.5"),
        "n[1, 0]=5.5 n[1, 1]=7.5 n[0, 0]=6.5 n[0, 1]=8.5"
    );
    assert_eq!(read("year,month,n\n2026,11,5\n2026,12,6\n2027,12,7"), "n[2026, 11]=5 n[2026, 12]=6 n[2027, 12]=7");
    assert_eq!(read("Step Time n\n0 0 5\n1 0.25 6"), "Step[0]=0 Step[0.25]=1 n[0]=5 n[0.25]=6");
    assert!(
        Printed::parse("out", b"time,y\n0,1.5\n1,2.5\n1,3.5\n2,4.5").unwrap().doubts[0].contains("the last is taken")
    );
}

#[test]
fn json_lines_are_a_table_in_a_file_and_a_log_in_print() {
    let text = "{\"time\": 0, \"y\": 1}\n{\"time\": 2, \"y\": 3}\n";
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    assert_eq!(outputs(Printed::read_files(&[("out", file.path())])), "y[0]=1 y[2]=3");
    assert!(read(text) == "time=2 y=3" && Printed::parse("out", text.as_bytes()).unwrap().doubts.len() == 1);
}
