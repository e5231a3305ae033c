//! Sorting outputs into curves, matrices and the rest, by their shapes and labels.

use std::collections::HashMap;

use gibbsquad_quadrature::Output;

use super::places::{Places, split_ending};

const FEWEST_POINTS: usize = 3;
/// An array with several axes is a set of curves only if it has few of them, and they are long or have
/// labels of their own.
const MOST_SCENARIOS: usize = 9;
const FEWEST_POINTS_OF_SCENARIOS: usize = 8;

/// An array's curves over the same places: one for each scenario.
pub(super) struct Curves<'a> {
    pub variable: String,
    /// Whether the scenarios' names say which variable they are.
    pub has_full_names: bool,
    pub x_label: String,
    pub places: Places,
    /// Each with its name, which is empty if it is the only one.
    pub scenarios: Vec<(String, Vec<&'a Output>)>,
}

pub(super) struct Matrix<'a> {
    pub variable: String,
    pub axis_names: [String; 2],
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// Row-major.
    pub cells: Vec<&'a Output>,
}

#[derive(Default)]
pub(super) struct Arrangement<'a> {
    pub curves: Vec<Curves<'a>>,
    pub matrices: Vec<Matrix<'a>>,
    pub others: Vec<&'a Output>,
}

/// An output with its label on each axis.
type Element<'a> = (Vec<&'a str>, &'a Output);

impl<'a> Arrangement<'a> {
    pub fn of(outputs: &'a [Output]) -> Self {
        let elements = outputs.iter().map(|output| {
            let (variable, labels) = variable_and_labels(output);
            ((variable, labels.len()), (labels, output))
        });
        let mut arrangement = Self::default();
        for ((variable, _), elements) in grouped(elements) {
            if let Some(curves) = Curves::of(variable, &elements) {
                arrangement.curves.push(curves);
            } else if let Some(matrix) = Matrix::of(variable, &elements) {
                arrangement.matrices.push(matrix);
            } else {
                arrangement.others.extend(elements.iter().map(|(_, output)| output));
            }
        }
        arrangement
    }
}

impl<'a> Curves<'a> {
    /// Along the axis of times, or else the longest that has an order.
    fn of(variable: &str, elements: &[Element<'a>]) -> Option<Self> {
        let rank = elements[0].0.len();
        let ordered = (0..rank).filter_map(|axis| Some((axis, Places::of(&labels_along(elements, axis))?)));
        let (axis, mut places) = ordered.max_by_key(|(_, places)| (places.are_times(), places.x.len()))?;
        let rows = rows_along(elements, axis)?;
        let are_named = rows.iter().all(|(name, _)| name.parse::<f64>().is_err()) && rank == 2;
        let is_curve = places.are_times() || are_named || !places.are_positions();
        let is_long = places.x.len() >= FEWEST_POINTS_OF_SCENARIOS.max(rows.len() + 1)
            || (is_curve && rows.len() != places.x.len());
        if places.x.len() < FEWEST_POINTS || (rows.len() > 1 && !is_long) || rows.len() > MOST_SCENARIOS {
            return None;
        }
        // Names such as `pm1`, `pm10` and `pm25` are no curve.
        let is_joined = |(labels, output): &Element<'_>| {
            rank == 1 && !variable.is_empty() && output.name == format!("{variable}{}", labels[0])
        };
        let steps: Vec<f64> = places.x.windows(2).map(|pair| pair[1] - pair[0]).collect();
        if elements.iter().all(is_joined) && steps.iter().any(|&step| step != steps[0]) {
            return None;
        }
        let order = places.sort();
        let is_alone = rows.len() == 1;
        let has_full_names = rows.iter().all(|(name, _)| name.starts_with(|first: char| first.is_ascii_digit()));
        let in_order = |(name, row): (String, Vec<&'a Output>)| {
            let name = if has_full_names { format!("{variable}[{name}]") } else { name };
            (if is_alone { String::new() } else { name }, order.iter().map(|&place| row[place]).collect())
        };
        let scenarios = rows.into_iter().map(in_order).collect();
        Some(Self { variable: variable.into(), has_full_names, x_label: axis_name(elements, axis), places, scenarios })
    }

    /// Such as `cases` or `cases, lockdown`.
    pub fn title(&self, scenario: &str) -> String {
        match scenario {
            "" => self.variable.clone(),
            _ if self.has_full_names => scenario.into(),
            _ => format!("{}, {scenario}", self.variable),
        }
    }
}

impl<'a> Matrix<'a> {
    /// The last axis runs across, and all others down.
    fn of(variable: &str, elements: &[Element<'a>]) -> Option<Self> {
        let last = elements[0].0.len().checked_sub(1)?;
        let (rows, cells): (Vec<String>, Vec<Vec<&Output>>) = rows_along(elements, last)?.into_iter().unzip();
        let columns: Vec<String> = labels_along(elements, last).into_iter().map(String::from).collect();
        let down: Vec<String> =
            (0..last).map(|axis| axis_name(elements, axis)).filter(|name| !name.is_empty()).collect();
        let axis_names = [down.join(", "), axis_name(elements, last)];
        let is_matrix = rows.len() > 1 && columns.len() > 1;
        is_matrix.then(|| Self { variable: variable.into(), axis_names, rows, columns, cells: cells.concat() })
    }
}

/// Scalars such as `y_1`, `y_2` count as elements too.
fn variable_and_labels(output: &Output) -> (&str, Vec<&str>) {
    // Stan would spell the element 25 of `x_0` in the same way, but such a variable is the less likely.
    let is_decimal = output.column.index.len() == 1
        && !output.name.contains('[')
        && split_ending(&output.column.variable)
            .is_some_and(|(stem, ending)| stem.len() + ending.len() < output.column.variable.len());
    match split_ending(&output.name).filter(|_| output.column.index.is_empty() || is_decimal) {
        Some((stem, ending)) => (stem, vec![ending]),
        None => (&output.column.variable, output.column.index.iter().map(|label| label.text.as_str()).collect()),
    }
}

fn axis_name(elements: &[Element<'_>], axis: usize) -> String {
    elements[0].1.axis_names.get(axis).cloned().flatten().unwrap_or_default()
}

fn labels_along<'a>(elements: &[Element<'a>], axis: usize) -> Vec<&'a str> {
    grouped(elements.iter().map(|(labels, _)| (labels[axis], ()))).into_iter().map(|(label, _)| label).collect()
}

/// The outputs along an axis, for each combination of the other labels. `None` if there are holes.
fn rows_along<'a>(elements: &[Element<'a>], axis: usize) -> Option<Vec<(String, Vec<&'a Output>)>> {
    let labels = labels_along(elements, axis);
    let keyed = elements.iter().map(|(own, output)| ([&own[..axis], &own[axis + 1..]].concat(), (own[axis], *output)));
    let row = |(others, cells): (Vec<&str>, Vec<(&str, &'a Output)>)| {
        let is_whole = cells.len() == labels.len();
        let cells: HashMap<&str, &Output> = cells.into_iter().filter(|_| is_whole).collect();
        Some((others.join(", "), labels.iter().map(|label| cells.get(label).copied()).collect::<Option<_>>()?))
    };
    grouped(keyed).into_iter().map(row).collect()
}

/// In the order in which the keys first come.
fn grouped<K: Clone + Eq + std::hash::Hash, V>(items: impl Iterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    let mut places = HashMap::new();
    for (key, item) in items {
        let place = *places.entry(key.clone()).or_insert(groups.len());
        if place == groups.len() {
            groups.push((key, Vec::new()));
        }
        groups[place].1.push(item);
    }
    groups
}
