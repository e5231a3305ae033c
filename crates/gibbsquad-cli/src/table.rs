//! Tables and numbers for people to read.

use crate::console::printable;

/// Aligns the first column left and the others right.
pub fn render(rows: &[Vec<String>]) -> String {
    let rows: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    let width = |k: usize| rows.iter().filter_map(|row| row.get(k)).map(|cell| cell.chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(|k| width(k).min(200)).collect();
    let align = |(k, (cell, &width)): (usize, (&String, &usize))| {
        if k == 0 { format!("{cell:width$}") } else { format!("  {cell:>width$}") }
    };
    let line = |row: &Vec<String>| {
        row.iter().zip(&widths).enumerate().map(align).collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// `value` down to the third digit of `scale`.
pub fn number(value: f64, scale: f64) -> String {
    let order = |value: f64| value.abs().log10().floor();
    let last = order(if scale > 0.0 && scale.is_finite() { scale } else { 1e-3 * value }) - 2.0;
    if value == 0.0 || !value.is_finite() {
        format!("{value}")
    } else if last >= -9.0 && value.abs() < 1e12 {
        format!("{value:.*}", (-last).max(0.0) as usize)
    } else {
        format!("{value:.*e}", (order(value) - last).clamp(0.0, 16.0) as usize)
    }
}

pub fn optional(value: Option<f64>, show: impl Fn(f64) -> String) -> String {
    value.map_or("-".into(), show)
}

/// A line of JSON.
pub fn json(value: serde_json::Result<String>) -> String {
    value.expect("results hold only lists, numbers and text") + "\n"
}
