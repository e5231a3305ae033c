//! Tables of numbers and labels.

use crate::{assert_refused, fixture, table};

#[test]
fn columns_are_found_as_other_tools_respell_them() {
    let table = table("Label,theta.1.,a,A\nx,1,2,3\n").unwrap();
    let found = [" label", "theta[1]", "a", "A", "b"].map(|name| table.find(name));
    assert_eq!(found, [Some(0), Some(1), Some(2), Some(3), None]);
    assert_refused(table.require("b"), "there is no column \"b\"; the columns are Label, theta.1., a, A");
}

#[test]
fn cells_stay_text_until_they_are_asked_for() {
    let table = table(",y,x\n0,\"two\nlines, \"\"quoted\"\"\",1.5\n1,none,NA\n2,007,inf\n").unwrap();
    assert_eq!([0, 1, 2].map(|column| table.is_index(column)), [true, false, false]);
    assert_eq!(table.texts(1).unwrap(), ["two\nlines, \"quoted\"", "none", "007"]);
    let gaps = table.numbers_with_gaps(2).unwrap();
    assert!(gaps[0] == 1.5 && gaps[1].is_nan() && gaps[2] == f64::INFINITY);
    assert_refused(table.numbers(2), "1.csv, line 4, column \"x\": the value is missing (\"NA\")");
    assert_refused(table.numbers(1), "line 2, column \"y\"");
}

#[test]
fn a_missing_label_is_refused() {
    assert_refused(table("x,y\n1,cat\n2,\n3,dog\n").unwrap().texts(1), "line 3, column \"y\": the cell is empty");
}

#[test]
fn a_spreadsheet_error_is_a_gap_and_not_a_comment() {
    let gaps = table("y,.node\n1.5,1\n#N/A,2\n").unwrap().numbers_with_gaps(0).unwrap();
    assert!(gaps.len() == 2 && gaps[1].is_nan());
}

#[test]
fn a_binary_file_is_no_table() {
    assert_refused(table(fixture("c_order.npy")), "must be CSV");
}

#[test]
fn numbers_from_fortran_and_windows_are_read() {
    let read = |cells: &str| table(format!("y\n1\n2\n{}\n", cells.replace(' ', "\n"))).unwrap().numbers_with_gaps(0);
    assert_eq!(read("1.9D+02 -1d-3 3.1416-112 -0.25+101").unwrap()[2..], [190.0, -1e-3, 3.1416e-112, -0.25e101]);
    assert_eq!(read("1.#INF -1.#INF00").unwrap()[2..], [f64::INFINITY, f64::NEG_INFINITY]);
    assert!(read("-nan(ind) -1.#IND 1.#QNAN ******").unwrap()[2..].iter().all(|value| value.is_nan()));
    for text in ["3d7", "2020-112", "1.5-2"] {
        assert_refused(read(text), "is not a number");
    }
}
