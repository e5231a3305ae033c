//! Names as tools write them, gathered into arrays.

use gibbsquad_core::{Column, Label, Variable};

/// The one array among the names: its columns in row-major order, and its shape.
fn array(names: &[&str]) -> (Vec<usize>, Option<Vec<usize>>) {
    let [variable] = &Variable::all_of(&Column::parse_all(names))[..] else { panic!("not one array in {names:?}") };
    (variable.columns.clone(), variable.shape.clone())
}

#[test]
fn numbered_elements_are_in_numerical_order_whatever_the_columns() {
    for names in [["a[1]", "a[10]", "a[2]"], ["a.1", "a.10", "a.2"], ["a.1.", "a.10.", "a.2."]] {
        assert_eq!(array(&names), (vec![0, 2, 1], Some(vec![3])));
    }
    assert_eq!(array(&["mu", "S.1.1", "S.2.1", "S.1.2", "S.2.2"]), (vec![1, 3, 2, 4], Some(vec![2, 2])));
    assert_eq!(array(&["S[1][0]", "S[0][0]"]), (vec![1, 0], Some(vec![2, 1])));
}

#[test]
fn named_elements_keep_their_order() {
    assert_eq!(array(&["b[Rugby]", "b[Eton]"]), (vec![0, 1], Some(vec![2])));
    assert_eq!(array(&["r[B,Intercept]", "r[A,Intercept]"]).1, Some(vec![2, 1]));
    assert_eq!(array(&["b[x, u]", "b[x, v]", "b[y, u]", "b[y, v]"]).1, Some(vec![2, 2]));
}

#[test]
fn commas_within_labels_make_no_axis() {
    for names in [
        ["r[(0, 40]]", "r[(40, 90]]"],
        ["r[[0,40)]", "r[[40,90)]"],
        ["r[Austin, TX]", "r[Dallas, TX]"],
        ["r[Austin, TX]", "r[Reno, NV]"],
        ["r[Paris]", "r[Paris, TX]"],
    ] {
        assert_eq!(array(&names).1, Some(vec![2]), "{names:?}");
        assert_eq!(Column::parse_all(&names)[1].to_string(), names[1]);
    }
}

#[test]
fn holes_and_doubles_leave_no_shape() {
    for names in [&["L[0, 0]", "L[1, 0]", "L[1, 1]"][..], &["a[1]", "a.1"], &["a[1]", "a[2,1]"]] {
        assert_eq!(array(names).1, None, "{names:?}");
    }
}

#[test]
fn other_names_are_scalars() {
    let names = ["sigma.raw", ".1", "x1", "[1]", "a[]", "a.", ""];
    assert_eq!(Column::parse_all(&names), names.map(Column::scalar));
}

#[test]
fn what_is_known_is_not_parsed() {
    let known = Column { index: vec![Label { text: "1, 2".into(), position: 7 }], ..Column::scalar("a") };
    let columns = Column::complete(&["b[2]", "a[1, 2]", "b[1]"], |at| (at == 1).then(|| known.clone()));
    assert_eq!((columns[0].index[0].position, &columns[1], columns[2].index[0].position), (1, &known, 0));
}
