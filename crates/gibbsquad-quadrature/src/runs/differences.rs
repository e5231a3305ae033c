//! Finding outputs by name, and adding the differences between some.

use std::borrow::Cow;
use std::collections::HashMap;

use gibbsquad_core::{Column, Label};
use gibbsquad_io::Lookup;

use super::Runs;
use crate::wording::named;
use crate::{Error, Result};

impl Runs {
    /// What each name stands for, also in runs that were made by hand.
    pub(crate) fn all_columns(&self) -> Vec<Column> {
        Column::complete(&self.names, |k| self.columns.get(k).cloned())
    }

    /// The output of this name, or else the elements of the array.
    pub(crate) fn select(&self, name: &str) -> Result<Vec<usize>> {
        if let Some(output) = Lookup::new(&self.names).find(name) {
            return Ok(vec![output]);
        }
        let mut variables: Vec<String> = self.all_columns().into_iter().map(|column| column.variable).collect();
        let elements: Vec<usize> = (0..variables.len()).filter(|&output| variables[output] == name).collect();
        if elements.is_empty() {
            variables.dedup();
            return Err(Error::Input(format!("there is no output {name:?}, only {}", named(&variables))));
        }
        Ok(elements)
    }

    /// With one more output for each pair of outputs, or of elements with the same labels: the first less the second.
    pub(crate) fn with_differences(&self, pairs: &[(String, String)]) -> Result<Cow<'_, Self>> {
        if pairs.is_empty() {
            return Ok(Cow::Borrowed(self));
        }
        let mut all = Self { columns: self.all_columns(), ..self.clone() };
        all.replicates.resize(self.names.len(), Vec::new());
        for (first, second) in pairs {
            let variable = format!("{first}-{second}");
            if let Some(axis_names) = self.axis_names.get(first) {
                all.axis_names.insert(variable.clone(), axis_names.clone());
            }
            for (output, partner, index) in self.partners(&all.columns, first, second)? {
                let (values, replicates) = self.difference(output, partner);
                let column = Column { index, ..Column::scalar(&variable) };
                all.names.push(column.to_string());
                all.columns.push(column);
                all.values.push(values);
                all.replicates.push(replicates);
            }
        }
        Ok(Cow::Owned(all))
    }

    /// Each output of `first`, the one of `second` that has its labels, and those labels. Two lone outputs need none.
    fn partners(&self, columns: &[Column], first: &str, second: &str) -> Result<Vec<(usize, usize, Vec<Label>)>> {
        let firsts = self.select(first)?;
        let seconds = self.select(second)?;
        let index = |output: usize| if firsts.len() > 1 { &columns[output].index[..] } else { &[] };
        let labels = |output: usize| index(output).iter().map(|label| label.text.as_str()).collect::<Vec<_>>();
        let by_labels: HashMap<Vec<&str>, usize> = seconds.iter().map(|&output| (labels(output), output)).collect();
        let with_partner = |&output: &usize| Some((output, *by_labels.get(&labels(output))?, index(output).to_vec()));
        let partners: Option<Vec<_>> = firsts.iter().map(with_partner).collect();
        let unlike = || Error::Input(format!("{first:?} and {second:?} differ in their shapes or labels"));
        partners.filter(|_| seconds.len() == firsts.len()).ok_or_else(unlike)
    }

    /// Run by run. Where one of the two lacks some replicates it is unknown which belong together, so each node has the
    /// difference of its means.
    fn difference(&self, first: usize, second: usize) -> (Vec<f64>, Vec<(usize, f64)>) {
        let [ours, theirs] = [first, second].map(|k| self.replicates.get(k).map_or(&[][..], Vec::as_slice));
        let has_failed = |k: usize| self.failed_replicates.get(k).is_some_and(|&failed| failed > 0);
        let nodes = 0..self.values[first].len();
        let have_same_nodes = ours.iter().map(|run| run.0).eq(theirs.iter().map(|run| run.0));
        if have_same_nodes && !has_failed(first) && !has_failed(second) {
            let values = nodes.map(|node| self.values[first][node] - self.values[second][node]).collect();
            return (values, ours.iter().zip(theirs).map(|(a, b)| (a.0, a.1 - b.1)).collect());
        }
        let mean = |output: usize, replicates: &[(usize, f64)], node: usize| {
            let more = replicates.iter().filter(|run| run.0 == node).map(|run| run.1);
            (self.values[output][node] + more.clone().sum::<f64>()) / (1 + more.count()) as f64
        };
        (nodes.map(|node| mean(first, ours, node) - mean(second, theirs, node)).collect(), Vec::new())
    }
}
