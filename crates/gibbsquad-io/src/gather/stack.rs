//! Stacking the arrays of many runs into rows, matched by name and label and never by position.

use std::collections::{HashMap, HashSet};

use gibbsquad_core::Column;

use crate::array::{Array, Axis, Cells, size};
use crate::error::{Error, Result, differences};

/// Gives the arrays of the first row that is present a leading axis with every row's values. Absent rows are NaN.
///
/// `noun` is what messages call a row, which they count from 1.
///
/// # Errors
///
/// If no row is present, a value is text, or two rows differ in their names, labels or shapes.
pub fn stack(file: &str, noun: &str, rows: &[Option<Vec<Array>>]) -> Result<Vec<Array>> {
    let mut present = rows.iter().enumerate().filter_map(|(row, arrays)| Some((row, arrays.as_deref()?))).peekable();
    let &(first_row, first) = present.peek().ok_or_else(|| Error::empty(file, "no run has finished"))?;
    let mut stacked: Vec<Vec<f64>> = Vec::new();
    for array in first {
        array.check(file)?;
        stacked.push(vec![f64::NAN; rows.len() * size(&array.axes)]);
    }
    let mut wanted = None;
    for (row, arrays) in present {
        let mut values = numbers_of(file, arrays)?;
        if !are_laid_out_alike(arrays, first) {
            let order = positions(wanted.get_or_insert_with(|| elements(first)), &elements(arrays)).map_err(|how| {
                let rule = "every run needs the same outputs, labels and shapes";
                Error::in_file(file, format!("{rule}, but {noun} {} {how}, unlike {noun} {}", row + 1, first_row + 1))
            })?;
            values = order.into_iter().map(|at| values[at]).collect();
        }
        let mut rest = &values[..];
        for (array, stacked) in first.iter().zip(&mut stacked) {
            let width = size(&array.axes);
            stacked[row * width..][..width].copy_from_slice(&rest[..width]);
            rest = &rest[width..];
        }
    }
    let arrays = rows.iter().flatten().flatten();
    let logical: HashSet<&str> =
        arrays.filter(|array| matches!(array.cells, Cells::Logical(_))).map(|array| array.name.as_str()).collect();
    let is_logical = |array: &Array, values: &[f64]| {
        logical.contains(array.name.as_str())
            && values.iter().all(|&value| value == 0.0 || value == 1.0 || value.is_nan())
    };
    let with_rows = |(array, values): (&Array, Vec<f64>)| Array {
        name: array.name.clone(),
        axes: [&[Axis::plain(rows.len())], &array.axes[..]].concat(),
        cells: if is_logical(array, &values) { Cells::Logical(values) } else { Cells::Numbers(values) },
    };
    Ok(first.iter().zip(stacked).map(with_rows).collect())
}

/// How the arrays that were `found` differ from those `wanted`, such as `lacks y[a] and adds y[b]`.
pub fn layout_difference(wanted: &[Array], found: &[Array]) -> Option<String> {
    positions(&elements(wanted), &elements(found)).err()
}

pub(super) fn are_laid_out_alike(one: &[Array], other: &[Array]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(a, b)| a.name == b.name && a.axes == b.axes)
}

fn numbers_of(file: &str, arrays: &[Array]) -> Result<Vec<f64>> {
    let mut values = Vec::new();
    for array in arrays {
        array.check(file)?;
        let not_numbers = || Error::at(file, None, Some(&array.name), "it must hold numbers");
        values.extend(array.cells.numbers().ok_or_else(not_numbers)?);
    }
    Ok(values)
}

/// An element's variable and labels, with named axes in the order of their names so that a transpose is the same.
pub(super) type Key = (String, Vec<String>);

pub(super) fn elements(arrays: &[Array]) -> Vec<(Key, Column)> {
    let mut elements = Vec::new();
    for array in arrays {
        let mut by_name: Vec<usize> = (0..array.axes.len()).collect();
        by_name.sort_by_key(|&axis| &array.axes[axis].name);
        for element in 0..size(&array.axes) {
            let column = array.element(&array.axes, element);
            let labels = by_name.iter().map(|&axis| column.index[axis].text.clone()).collect();
            elements.push(((column.variable.clone(), labels), column));
        }
    }
    elements
}

/// Where each wanted element is among those found, or how the two sets differ.
fn positions(wanted: &[(Key, Column)], found: &[(Key, Column)]) -> std::result::Result<Vec<usize>, String> {
    let mut unmatched: HashMap<&Key, usize> = found.iter().map(|(key, _)| key).zip(0..).collect();
    let mut order = Vec::with_capacity(wanted.len());
    let mut lacking = Vec::new();
    for (key, column) in wanted {
        match unmatched.remove(key) {
            Some(position) => order.push(position),
            None => lacking.push(column.to_string()),
        }
    }
    let extra = found.iter().filter(|(key, _)| unmatched.contains_key(key));
    let extra: Vec<String> = extra.map(|(_, column)| column.to_string()).collect();
    differences(&lacking, &extra).map_or(Ok(order), Err)
}
