//! Reading one input's draws: leaving out warm-up and burn-in, and checking what remains.

use std::collections::{BTreeMap, HashMap};

use super::Draws;
use super::dropped::{self, Dropped, Reason};
use super::options::{BurnIn, ReadOptions};
use super::roles::Roles;
use super::source::{Content, Source};
use crate::error::{Error, Result, counted};
use crate::text::number::is_missing_label;

/// One input's draws, whose weights are still as the file gave them.
pub(super) struct Part {
    pub file: String,
    pub draws: Draws,
    pub weights_are_logs: bool,
    pub is_one_chain: bool,
}

impl Part {
    pub fn read(source: &dyn Source, options: &ReadOptions) -> Result<Self> {
        let roles = Roles::assign(source, options)?;
        let dim = roles.model.len();
        let numeric_chain = roles.chain.filter(|&column| source.content(column) != Content::Text);
        // One pass reads them all: each row is the model's values, then any weight, then any chain.
        let columns: Vec<usize> = roles.model.iter().copied().chain(roles.weight).chain(numeric_chain).collect();
        let width = columns.len();
        let mut values = source.numbers(&columns)?;
        let rows = values.len() / width;
        let chains = match (roles.chain, numeric_chain) {
            (_, Some(column)) => Some(numbered_chains(source, column, values.iter().skip(width - 1).step_by(width))?),
            (Some(column), None) => Some(named_chains(source, column)?),
            (None, None) => None,
        };

        let provenance = source.provenance(rows)?;
        let mut account = Vec::new();
        dropped::record(&mut account, Dropped::Rows(Reason::Title, provenance.title_lines));
        let mut kept: Vec<usize> = (0..rows).collect();
        if let Some((reason, leading)) = provenance.leading {
            if leading >= rows {
                return Err(Error::in_file(
                    source.file(),
                    format!("there are no draws, only {}", Dropped::Rows(reason, rows)),
                ));
            }
            kept.drain(..leading);
            dropped::record(&mut account, Dropped::Rows(reason, leading));
        }
        if let Some(burn_in) = options.burn_in {
            let before = kept.len();
            drop_burn_in(&mut kept, chains.as_deref(), burn_in)
                .map_err(|error| Error::in_file(source.file(), error))?;
            dropped::record(&mut account, Dropped::Rows(Reason::BurnIn, before - kept.len()));
        }

        let mut weights = Vec::new();
        for (to, &row) in kept.iter().enumerate() {
            let cells = &values[row * width..][..width];
            if let Some(bad) = cells[..dim].iter().position(|value| !value.is_finite()) {
                let message = format!("{}; fix it or leave the column out", not_finite(cells[bad]));
                return Err(source.error_at(row, columns[bad], &message));
            }
            if let Some(column) = roles.weight {
                check_weight(cells[dim], roles.weights_are_logs)
                    .map_err(|message| source.error_at(row, column, &message))?;
                weights.push(cells[dim]);
            }
            values.copy_within(row * width..row * width + dim, to * dim);
        }
        values.truncate(kept.len() * dim);
        values.shrink_to_fit();

        let draws = Draws {
            names: roles.names,
            values,
            chains: chains.map(|chains| kept.iter().map(|&row| chains[row]).collect()),
            weights: roles.weight.map(|_| weights),
            dropped: [account, roles.dropped].concat(),
            notes: [provenance.notes, roles.notes].concat(),
            unmarked_burn_in: roles.is_cobaya && options.burn_in.is_none(),
        };
        let (weights_are_logs, is_one_chain) = (roles.weights_are_logs, provenance.is_one_chain);
        Ok(Self { file: source.file().to_owned(), draws, weights_are_logs, is_one_chain })
    }
}

fn not_finite(value: f64) -> String {
    if value.is_nan() { "the value is missing or NaN".to_owned() } else { format!("the value is infinite ({value})") }
}

fn check_weight(weight: f64, is_log: bool) -> std::result::Result<(), String> {
    if weight.is_nan() || weight == f64::INFINITY {
        Err(not_finite(weight))
    } else if weight < 0.0 && !is_log {
        Err(format!("the weight {weight} is negative; if these are logarithms, name the column .log_weight"))
    } else {
        Ok(())
    }
}

fn numbered_chains<'a>(source: &dyn Source, column: usize, values: impl Iterator<Item = &'a f64>) -> Result<Vec<i64>> {
    let label = |(row, &value): (usize, &f64)| match value.fract() == 0.0 && value.abs() < 1e12 {
        true => Ok(value as i64),
        false => Err(source.error_at(row, column, "the chain is missing, or is not a whole number")),
    };
    values.enumerate().map(label).collect()
}

/// Numbers the chains from 1 as they first appear.
fn named_chains(source: &dyn Source, column: usize) -> Result<Vec<i64>> {
    let mut numbers = HashMap::new();
    let number = |(row, label): (usize, String)| {
        if is_missing_label(&label) {
            return Err(source.error_at(row, column, "the chain is missing"));
        }
        let next = numbers.len() as i64 + 1;
        Ok(*numbers.entry(label).or_insert(next))
    };
    source.labels(column)?.into_iter().enumerate().map(number).collect()
}

fn drop_burn_in(kept: &mut Vec<usize>, chains: Option<&[i64]>, burn_in: BurnIn) -> Result<()> {
    let chain_of = |row: usize| chains.map_or(0, |chains| chains[row]);
    let mut lengths = BTreeMap::new();
    for &row in kept.iter() {
        *lengths.entry(chain_of(row)).or_insert(0) += 1;
    }
    let mut to_drop = BTreeMap::new();
    for (chain, length) in lengths {
        let rows = burn_in.rows_of(length)?;
        if rows >= length {
            return Err(Error::new(format!(
                "a burn-in of {} leaves nothing of a chain of {length}",
                counted(rows, "row")
            )));
        }
        to_drop.insert(chain, rows);
    }
    kept.retain(|&row| {
        let left = to_drop.entry(chain_of(row)).or_default();
        let is_past = *left == 0;
        *left = left.saturating_sub(1);
        is_past
    });
    Ok(())
}
