//! An array that is the axis of its siblings, as only several runs can show: `time` beside `level`.

use std::collections::BTreeSet;

use super::rounding::are_same;
use super::rows::{Identity, Rows, identity, present};
use crate::array::{Array, Axis, Cells};
use crate::dates::spell_time;
use crate::error::quoted;
use crate::results::keys::{is_coordinate, is_time};
use crate::results::{ROW_AXIS, UNNAMED};

/// Labels the siblings by each such array, which is then no output. The notes are on those that are in doubt.
pub(super) fn label_by_siblings(runs: &mut Rows<'_>) -> Vec<String> {
    let mut notes = Vec::new();
    let mut axes: Vec<(String, Vec<String>)> = Vec::new();
    let Some((_, first)) = present(runs).next() else { return notes };
    let first_column = first.iter().position(is_column);
    let is_candidate = |&(at, array): &(usize, &Array)| {
        let is_list =
            array.axes.last().is_some_and(is_plain) && array.cells.len() == array.axes[array.axes.len() - 1].length;
        let is_named = is_time(own_name(array)) || (is_coordinate(own_name(array)) && !is_column(array));
        is_list && (Some(at) == first_column || is_named) && first.len() > 1
    };
    for (at, array) in first.iter().enumerate().filter(is_candidate) {
        let wanted = identity(array);
        let in_run = |(_, arrays): (usize, &'_ [Array])| {
            find(arrays, &wanted).map(|at| arrays[at].cells.numbers().map(<[f64]>::to_vec))
        };
        let Some(lists) = present(runs).filter_map(in_run).collect::<Option<Vec<Vec<f64>>>>() else { continue };
        // A trajectory's x and y start at one point too.
        let is_surely_an_axis =
            is_time(own_name(array)) || (is_coordinate(own_name(array)) && own_name(array).len() > 1);
        match role(&lists, Some(at) == first_column, is_surely_an_axis) {
            Role::Axis => axes.push((wanted.0.to_owned(), wanted.1.into_iter().map(String::from).collect())),
            Role::Doubtful if is_time(own_name(array)) || (Some(at) == first_column && rise_from_zero(&lists)) => notes.push(format!(
                "{} differs between the runs, so it is taken for an output, and the values beside it are matched by \
                 position; to match them by it, give them as a table and call that column time",
                quoted(own_name(array))
            )),
            Role::Doubtful | Role::Output => {}
        }
    }
    for (name, outer) in &axes {
        let wanted: Identity = (name, outer.iter().map(String::as_str).collect());
        for arrays in runs.iter_mut().flatten() {
            if let Some(at) = find(arrays, &wanted) {
                label_by(arrays.to_mut(), at);
            }
        }
    }
    notes
}

/// Numbers whose names are times, as in a dict or a pandas Series, are one curve if those differ between the runs.
pub(super) fn join_named_times(runs: &mut Rows<'_>) {
    let is_point = |array: &Array| array.axes.is_empty() && array.name.parse::<f64>().is_ok_and(f64::is_finite);
    let names = |arrays: &[Array]| arrays.iter().map(|array| array.name.clone()).collect::<BTreeSet<_>>();
    if !present(runs).all(|(_, arrays)| arrays.len() > 1 && arrays.iter().all(is_point)) {
        return;
    }
    if present(runs).map(|(_, arrays)| names(arrays)).collect::<BTreeSet<_>>().len() < 2 {
        return;
    }
    for arrays in runs.iter_mut().flatten() {
        let labels = Some(arrays.iter().map(|array| array.name.clone()).collect());
        let values = arrays.iter().flat_map(|array| array.cells.numbers().unwrap_or_default()).copied().collect();
        let axes = vec![Axis { labels, ..Axis::plain(arrays.len()) }];
        *arrays = vec![Array { name: UNNAMED.into(), axes, cells: Cells::Numbers(values) }].into();
    }
}

fn rise_from_zero(lists: &[Vec<f64>]) -> bool {
    lists.iter().all(|list| list[0] == 0.0 && list.is_sorted())
}

enum Role {
    Axis,
    Output,
    Doubtful,
}

/// From its values in each run. A table's `first_column` is its key also if it is the same in all.
fn role(lists: &[Vec<f64>], is_first_column: bool, has_an_axis_name: bool) -> Role {
    let is_ordered = |list: &Vec<f64>| {
        let is_monotone = list.is_sorted() || list.iter().rev().is_sorted();
        list.len() > 1 && is_monotone && list.first() != list.last() && list.iter().all(|value| value.is_finite())
    };
    if !lists.iter().all(is_ordered) {
        return Role::Output;
    }
    let first = &lists[0];
    let shares = |end: fn(&[f64]) -> Option<&f64>| lists.iter().all(|list| end(list) == end(first));
    let differ_in_length = lists.iter().any(|list| list.len() != first.len());
    let [share_start, share_end] = [shares(<[f64]>::first), shares(<[f64]>::last)];
    if lists.iter().all(|list| list == first) {
        if is_first_column && first.windows(2).all(|pair| pair[0] != pair[1]) { Role::Axis } else { Role::Output }
    } else if lists.iter().all(|list| are_same(list, first)) || differ_in_length || (share_start && share_end) {
        Role::Axis
    } else if has_an_axis_name && (share_start || share_end) {
        // Without such a name it may be a running total, which starts at zero too.
        Role::Axis
    } else {
        Role::Doubtful
    }
}

/// The siblings are the arrays in the same dict that have a plain axis of that length.
fn label_by(arrays: &mut Vec<Array>, at: usize) {
    let list = arrays[at].clone();
    let values = list.cells.numbers().unwrap_or_default();
    let axis = Axis {
        length: values.len(),
        name: Some(own_name(&list).to_owned()),
        labels: Some(values.iter().map(|&value| spell_time(value)).collect()),
    };
    let (name, outer) = identity(&list);
    let is_sibling = |array: &Array| {
        let (other_name, other_outer) = identity(array);
        outer.is_empty() || (other_name == name && other_outer.starts_with(&outer[..outer.len() - 1]))
    };
    let mut has_siblings = false;
    for (_, array) in arrays.iter_mut().enumerate().filter(|(other, array)| *other != at && is_sibling(array)) {
        if let Some(own) = array.axes.iter_mut().rev().find(|own| is_plain(own) && own.length == axis.length) {
            *own = axis.clone();
            has_siblings = true;
        }
    }
    if has_siblings {
        arrays.remove(at);
    }
}

fn find(arrays: &[Array], wanted: &Identity) -> Option<usize> {
    arrays.iter().position(|array| {
        array.name == wanted.0 && identity(array) == *wanted && array.axes.last().is_some_and(is_plain)
    })
}

/// Its key in the innermost dict.
fn own_name(array: &Array) -> &str {
    identity(array).1.last().copied().unwrap_or(&array.name)
}

fn is_plain(axis: &Axis) -> bool {
    axis.labels.is_none() && axis.name.as_deref().is_none_or(|name| name == ROW_AXIS)
}

fn is_column(array: &Array) -> bool {
    matches!(&array.axes[..], [axis] if axis.name.as_deref() == Some(ROW_AXIS))
}
