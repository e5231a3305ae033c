//! Runs that cannot be matched with the others, as after a crash that left half a result.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::rows::{Identity, Rows, identity, present};
use super::stack::{Key, are_laid_out_alike, elements, layout_difference};
use crate::array::Array;

/// Those that share no output with most runs, or have another length than most where no labels say what is missing.
pub(super) fn find(runs: &Rows<'_>) -> Vec<(usize, String)> {
    let runs: Vec<(usize, &[Array])> = present(runs).collect();
    if runs.iter().all(|(_, arrays)| are_laid_out_alike(arrays, runs[0].1)) {
        return Vec::new();
    }
    let usual = commonest(runs.iter().enumerate().map(|(at, (_, arrays))| (at, variables(arrays))));
    let usual_keys: HashSet<Key> = elements(runs[usual].1).into_iter().map(|(key, _)| key).collect();

    let mut shapes: HashMap<Identity, Vec<(usize, Vec<usize>)>> = HashMap::new();
    for (at, (_, arrays)) in runs.iter().enumerate() {
        for array in arrays.iter().filter(|array| has_plain_shape(array)) {
            shapes.entry(identity(array)).or_default().push((at, plain_lengths(array)));
        }
    }
    let mut unlike: Vec<Option<usize>> = vec![None; runs.len()];
    for shapes in shapes.values() {
        let model = commonest(shapes.iter().map(|(at, shape)| (*at, shape)));
        let wanted = shapes.iter().find(|(at, _)| *at == model).map(|(_, shape)| shape);
        for &(at, _) in shapes.iter().filter(|(_, shape)| Some(shape) != wanted) {
            unlike[at] = Some(unlike[at].map_or(model, |other| other.min(model)));
        }
    }
    let describe = |(&(row, arrays), unlike): (&(usize, &[Array]), Option<usize>)| {
        let shares_none = || {
            !are_laid_out_alike(arrays, runs[usual].1)
                && elements(arrays).iter().all(|(key, _)| !usual_keys.contains(key))
        };
        let (other, like) = runs[unlike.or_else(|| shares_none().then_some(usual))?];
        let how = layout_difference(like, arrays)?;
        Some((row, format!("its result {how}, unlike that of node {}", other + 1)))
    };
    runs.iter().zip(unlike).filter_map(describe).collect()
}

fn variables(arrays: &[Array]) -> Vec<&str> {
    let mut names: Vec<&str> = arrays.iter().map(|array| array.name.as_str()).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// A lone null has no shape of its own.
fn has_plain_shape(array: &Array) -> bool {
    let has_values = array.cells.numbers().is_some_and(|values| values.iter().any(|value| value.is_finite()));
    has_values && !(plain_lengths(array).is_empty() && array.axes.iter().any(|axis| axis.length > 1))
}

/// In the order of the axes' names, so that a transpose is the same.
fn plain_lengths(array: &Array) -> Vec<usize> {
    let mut axes: Vec<_> = array.axes.iter().filter(|axis| axis.labels.is_none()).collect();
    axes.sort_by_key(|axis| &axis.name);
    axes.into_iter().map(|axis| axis.length).collect()
}

/// The place of the first item of the commonest kind, or of the earliest kind in a tie.
fn commonest<K: Eq + Hash>(items: impl Iterator<Item = (usize, K)>) -> usize {
    let mut votes: HashMap<K, (usize, Reverse<usize>)> = HashMap::new();
    for (at, kind) in items {
        votes.entry(kind).or_insert((0, Reverse(at))).0 += 1;
    }
    votes.into_values().max().map_or(0, |(_, Reverse(at))| at)
}
