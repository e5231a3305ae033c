//! Joining the draws of several inputs.

use std::collections::BTreeSet;
use std::sync::Arc;

use gibbsquad_core::Dependence;

use super::dropped;
use super::kept::Draws;
use super::part::Part;
use crate::csv_writer::spell_number;
use crate::error::{Error, Result, differences, listed};
use crate::input::check_shape;
use crate::names::Lookup;

pub(super) fn merge(mut parts: Vec<Part>) -> Result<Draws> {
    label_chains(&mut parts);
    number_iterations(&mut parts);
    let mut parts = parts.into_iter();
    let mut all = parts.next().ok_or_else(|| Error::new("no draw files were given"))?;
    let mut files = vec![all.file.clone()];
    for part in parts {
        files.push(part.file.clone());
        append(&mut all, part)?;
    }
    if let Some(weights) = &mut all.draws.weights {
        finish_weights(weights, all.weights_are_logs).map_err(|message| Error::in_file(listed(&files), message))?;
    }
    Ok(all.draws)
}

/// Gives every row a chain, unless a lone file says nothing about them.
fn label_chains(parts: &mut [Part]) {
    let several = parts.len() > 1;
    let mut taken = BTreeSet::new();
    for (part, number) in parts.iter_mut().zip(1..) {
        if part.draws.chains.is_none() && (several || part.is_one_chain) {
            part.draws.chains = Some(vec![number; part.draws.rows()]);
        }
        let Some(chains) = part.draws.chains.as_mut().filter(|_| several) else { continue };
        let own: BTreeSet<i64> = chains.iter().copied().collect();
        let shift = match (own.first(), taken.last()) {
            (Some(lowest), Some(highest)) if !own.is_disjoint(&taken) => highest + 1 - lowest,
            _ => 0,
        };
        for chain in chains.iter_mut() {
            *chain += shift;
        }
        taken.extend(own.iter().map(|chain| chain + shift));
    }
}

/// If one file's rows are out of order, the others' need numbers too.
fn number_iterations(parts: &mut [Part]) {
    if parts.iter().any(|part| part.draws.iterations.is_some()) {
        for draws in parts.iter_mut().map(|part| &mut part.draws).filter(|draws| draws.iterations.is_none()) {
            draws.iterations = Some((0..draws.rows() as i64).collect());
        }
    }
}

fn append(all: &mut Part, part: Part) -> Result<()> {
    let order = column_order(all, &part)?;
    if (part.draws.weights.is_some(), part.weights_are_logs) != (all.draws.weights.is_some(), all.weights_are_logs) {
        return Err(Error::in_file(
            &part.file,
            format!("its draws are not weighted in the same way as those of {}", all.file),
        ));
    }
    let all = &mut all.draws;
    let mut new = part.draws;
    check_shape(&part.file, all.rows() + new.rows(), all.dim())?;
    for (ours, &theirs) in order.iter().enumerate() {
        share_levels([(&mut *all, ours), (&mut new, theirs)]);
        append_digits(all, ours, &new, theirs);
    }
    all.values.reserve(new.values.len());
    for row in new.values.chunks_exact(order.len()) {
        all.values.extend(order.iter().map(|&column| row[column]));
    }
    if let (Some(chains), Some(more)) = (&mut all.chains, new.chains) {
        chains.extend(more);
    }
    if let (Some(iterations), Some(more)) = (&mut all.iterations, new.iterations) {
        iterations.extend(more);
    }
    for (column, &other) in all.columns.iter_mut().zip(&order) {
        column.is_whole &= new.columns[other].is_whole;
    }
    // Where the files differ, take the reading that claims least.
    all.dependence = match (all.dependence, new.dependence) {
        (Dependence::Independent, other) | (Dependence::Chains, other @ Dependence::Walkers(_)) => other,
        (kept, _) => kept,
    };
    if let (Some(weights), Some(more)) = (&mut all.weights, new.weights) {
        weights.extend(more);
    }
    for entry in new.dropped {
        dropped::record(&mut all.dropped, entry);
    }
    for note in new.notes {
        if !all.notes.contains(&note) {
            all.notes.push(note);
        }
    }
    all.unmarked_burn_in |= new.unmarked_burn_in;
    Ok(())
}

/// If a column is a category in either of two inputs, gives it the levels of both.
fn share_levels(columns: [(&mut Draws, usize); 2]) {
    if columns.iter().all(|(draws, k)| draws.columns[*k].levels.is_none()) {
        return;
    }
    let texts = columns.each_ref().map(|(draws, k)| spellings(draws, *k));
    let levels: Arc<[String]> = texts.iter().flatten().collect::<BTreeSet<_>>().into_iter().cloned().collect();
    for ((draws, k), texts) in columns.into_iter().zip(texts) {
        draws.long_integers.remove(&k);
        let column = &mut draws.columns[k];
        column.levels = Some(Arc::clone(&levels));
        column.is_whole = false;
        for (row, text) in draws.values.chunks_exact_mut(draws.names.len()).zip(texts) {
            row[k] = column.value_of(&text).unwrap_or(f64::NAN);
        }
    }
}

/// Before the values are appended. The digits are kept only if both inputs have integers.
fn append_digits(all: &mut Draws, ours: usize, new: &Draws, theirs: usize) {
    let is_long = |draws: &Draws, k: usize| draws.long_integers.contains_key(&k);
    let is_integer = |draws: &Draws, k: usize| is_long(draws, k) || draws.columns[k].is_whole;
    if (is_long(all, ours) || is_long(new, theirs)) && is_integer(all, ours) && is_integer(new, theirs) {
        let mut digits = all.long_integers.remove(&ours).unwrap_or_else(|| spellings(all, ours));
        digits.extend(spellings(new, theirs));
        all.long_integers.insert(ours, digits);
    } else {
        all.long_integers.remove(&ours);
    }
}

fn spellings(draws: &Draws, k: usize) -> Vec<String> {
    let spell = |row: &[f64]| draws.columns[k].level(row[k]).map_or_else(|| spell_number(row[k]), String::from);
    let of_values = || draws.values.chunks_exact(draws.dim()).map(spell).collect();
    draws.long_integers.get(&k).cloned().unwrap_or_else(of_values)
}

/// Where each of the first file's columns is in `part`.
fn column_order(first: &Part, part: &Part) -> Result<Vec<usize>> {
    let wanted = &first.draws.names;
    let found = &part.draws.names;
    let lookup = Lookup::new(found);
    let mut unmatched = vec![true; found.len()];
    let mut order = Vec::new();
    let mut lacking = Vec::new();
    for name in wanted {
        match lookup.find(name).filter(|&column| std::mem::take(&mut unmatched[column])) {
            Some(column) => order.push(column),
            None => lacking.push(name),
        }
    }
    let extra: Vec<&String> =
        found.iter().zip(unmatched).filter_map(|(name, unmatched)| unmatched.then_some(name)).collect();
    match differences(&lacking, &extra) {
        None => Ok(order),
        Some(how) => Err(Error::in_file(&part.file, format!("it has different columns from {}: it {how}", first.file))),
    }
}

fn finish_weights(weights: &mut [f64], are_logs: bool) -> std::result::Result<(), &'static str> {
    let largest = weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if largest == if are_logs { f64::NEG_INFINITY } else { 0.0 } {
        return Err("the weights are all zero");
    }
    if are_logs {
        for weight in weights.iter_mut() {
            *weight = libm::exp(*weight - largest);
        }
    } else if weights.iter().sum::<f64>().is_infinite() {
        for weight in weights.iter_mut() {
            *weight /= largest;
        }
    }
    Ok(())
}
