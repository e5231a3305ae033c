//! Runs from the second release, which numbered a table's rows and kept a key of numbers as one more output.

use std::collections::{HashMap, HashSet};

use gibbsquad_io::{Array, Axis, Cells, ROW_AXIS, spell_time};

/// What a list of records was called if it had no name.
const UNNAMED: &str = "value";

/// Whether it is a table's column along its key.
pub fn is_keyed(array: &Array) -> bool {
    array.axes.last().is_some_and(|axis| axis.labels.is_some() && axis.name.as_deref().is_some_and(|it| it != ROW_AXIS))
}

/// The `old` arrays, with their tables keyed as those of a run of today are. Keys of text were not kept, so they are
/// taken from that run.
pub fn keyed_like(old: &[Array], today: &[Array]) -> Vec<Array> {
    let elements = Elements::of(old);
    let mut arrays = Vec::new();
    let mut replaced = HashSet::new();
    for curve in today.iter().filter(|array| is_keyed(array)) {
        let Some((axis, outer)) = curve.axes.split_last() else { continue };
        let mut path = vec![curve.name.clone()];
        path.extend(outer.iter().flat_map(|axis| axis.labels.iter().flatten().cloned()));
        let Some((column, table)) = path.split_last() else { continue };
        let (holders, values) = elements.column(table, column);
        let (key_holders, keys) = elements.column(table, axis.name.as_deref().unwrap_or_default());
        let labels =
            if keys.is_empty() { axis.labels.clone() } else { Some(keys.into_iter().map(spell_time).collect()) };
        if labels.as_ref().is_none_or(|labels| labels.len() != values.len()) {
            continue;
        }
        replaced.extend(holders.into_iter().chain(key_holders));
        let axis = Axis { length: values.len(), name: axis.name.clone(), labels };
        arrays.push(Array { name: curve.name.clone(), axes: [outer, &[axis]].concat(), cells: Cells::Numbers(values) });
    }
    arrays.extend(old.iter().enumerate().filter(|(at, _)| !replaced.contains(at)).map(|(_, array)| array.clone()));
    arrays
}

/// By its variable and labels, each value and the array that holds it.
struct Elements(HashMap<Vec<String>, (usize, f64)>);

impl Elements {
    fn of(arrays: &[Array]) -> Self {
        let mut elements = HashMap::new();
        for (holder, array) in arrays.iter().enumerate().filter(|(_, array)| !is_keyed(array)) {
            for (at, &value) in array.cells.numbers().unwrap_or_default().iter().enumerate() {
                let element = array.element(&array.axes, at);
                let labels = element.index.into_iter().map(|label| label.text);
                elements.insert([element.variable].into_iter().chain(labels).collect(), (holder, value));
            }
        }
        Self(elements)
    }

    /// A table was saved by its columns or by its rows. The `table` is the path to it within the run.
    fn column(&self, table: &[String], name: &str) -> (Vec<usize>, Vec<f64>) {
        let unnamed = [UNNAMED.to_owned()];
        let cell = |row: usize| {
            let by_columns = [table, &[name.to_owned(), row.to_string()]].concat();
            let by_rows =
                [if table.is_empty() { &unnamed } else { table }, &[row.to_string(), name.to_owned()]].concat();
            self.0.get(&by_columns).or_else(|| self.0.get(&by_rows)).copied()
        };
        (0..).map_while(cell).unzip()
    }
}
