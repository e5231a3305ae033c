//! The levels of a category that no run has met.

use std::collections::HashSet;

use crate::wording::named;
use crate::{Nodes, Runs};

/// A note on each category that has some.
pub(super) fn unseen(nodes: &Nodes, runs: &Runs) -> Vec<String> {
    let Some(draws) = nodes.population.as_deref() else { return Vec::new() };
    let mut notes = Vec::new();
    for (k, column) in nodes.rows.columns.iter().enumerate().filter(|(_, column)| column.levels.is_some()) {
        let with_results = (0..nodes.points().len()).filter(|&node| runs.has_result(node));
        let mut known: HashSet<&str> = with_results.filter_map(|node| nodes.rows.text(node, k)).collect();
        let levels = draws.points.rows().filter_map(|draw| column.level(draw[k]));
        let unseen: Vec<(&str, &f64)> = levels.zip(&draws.weights).filter(|(it, _)| !known.contains(it)).collect();
        if !unseen.is_empty() {
            let percent = 100.0 * unseen.iter().map(|(_, weight)| **weight).sum::<f64>();
            let levels = named(unseen.into_iter().map(|(level, _)| level).filter(|level| known.insert(level)));
            let name = nodes.rows.names[k].escape_debug();
            notes.push(format!(
                "no run has {name} = {levels}, as {percent:.1}% of the draws do; they are taken to be like the others"
            ));
        }
    }
    notes
}
