//! An input's rows: leaving out warm-up and burn-in, and checking what remains.

use std::borrow::Cow;

use gibbsquad_core::{Column, Dependence, LongIntegers};

use super::dropped::{self, Dropped};
use super::header::Header;
use super::not_draws;
use super::options::BurnIn;
use super::roles::Roles;
use super::sequence;
use super::source::{Block, Content, Provenance, not_finite};
use super::weights::Tempering;
use super::words::{self, Category};
use crate::error::{Error, Result, counted};
use crate::reason::Reason;

/// Every row of the columns that have a role.
pub(super) struct AllRows<'a> {
    header: &'a Header<'a>,
    roles: &'a Roles,
    /// The source's columns: the model's, and then any that describe the rows.
    columns: Vec<usize>,
    block: Block<'a>,
    categories: Vec<Category>,
    pub count: usize,
    pub chains: Option<Vec<i64>>,
    /// Only if they put the rows in another order.
    pub iterations: Option<Vec<i64>>,
}

impl<'a> AllRows<'a> {
    pub fn read(header: &'a Header<'a>, roles: &'a Roles) -> Result<Self> {
        let source = header.source;
        let numeric_chain = roles.chain.filter(|&column| source.content(column) != Content::Text);
        let categories = roles.categories.iter().map(|&column| Category::read(source, column));
        let categories = categories.collect::<Result<Vec<_>>>()?;
        let read_with = |iteration: Option<usize>| {
            let describing = [roles.weights.map(|weights| weights.column), numeric_chain, iteration];
            let columns: Vec<usize> = roles.model.iter().copied().chain(describing.into_iter().flatten()).collect();
            words::block(source, &columns, &categories).map(|block| (columns, block))
        };
        // Iterations that cannot be read, such as an ambiguous `1,001`, leave the rows in their own order.
        let (columns, block) = match read_with(roles.iteration) {
            Err(_) if roles.iteration.is_some() => read_with(None)?,
            read => read?,
        };
        let count = block.values.len() / columns.len();
        let mut rows = Self { header, roles, columns, block, categories, count, chains: None, iterations: None };
        rows.chains = match (roles.chain, numeric_chain) {
            (_, Some(column)) => {
                let bad_chain = |row| source.error_at(row, column, "the chain is missing, or is not a whole number");
                Some(sequence::whole_numbers(rows.column(column)).map_err(bad_chain)?)
            }
            (Some(column), None) => Some(sequence::named_chains(source, column)?),
            (None, None) => None,
        };
        rows.iterations = rows.read_iterations()?;
        Ok(rows)
    }

    fn model_row(&self, row: usize) -> &[f64] {
        &self.block.values[row * self.columns.len()..][..self.roles.model.len()]
    }

    /// One of the source's columns that were read.
    fn column(&self, column: usize) -> impl Iterator<Item = f64> {
        let at = self.columns.iter().position(|&other| other == column).unwrap_or(self.block.values.len());
        self.block.values.iter().skip(at).step_by(self.columns.len()).copied()
    }

    fn read_iterations(&self) -> Result<Option<Vec<i64>>> {
        let Some(column) = self.roles.iteration.filter(|column| self.columns.contains(column)) else { return Ok(None) };
        let Ok(iterations) = sequence::whole_numbers(self.column(column)) else { return Ok(None) };
        let chains = Dependence::Chains.chain_rows(self.chains.as_deref(), Some(&iterations), self.count);
        let bits = |row| self.model_row(row).iter().map(|value| value.to_bits());
        if let Some(repeats) = sequence::first_repeat(&chains, &iterations, |a, b| bits(a).eq(bits(b))) {
            not_draws::check_repeats(self.header, &repeats, column, self.chains.is_some())?;
            // Each of some unlabelled chains counts for itself, so only the file's order keeps them apart.
            return Ok(None);
        }
        Ok((!chains.iter().all(|rows| rows.is_sorted())).then_some(iterations))
    }

    /// The rows that are neither warm-up nor burn-in, in the input's order.
    pub fn kept(
        &self,
        provenance: &Provenance,
        burn_in: Option<BurnIn>,
        account: &mut Vec<Dropped>,
    ) -> Result<Vec<usize>> {
        let refuse = |message: String| Err(Error::in_file(self.header.source.file(), message));
        dropped::record(account, Dropped::Rows(Reason::Title, provenance.title_lines));
        let (reason, leading) = provenance.leading.unwrap_or((Reason::WarmUp, 0));
        if leading >= self.count {
            return refuse(format!("there are no draws, only {}", Dropped::Rows(reason, self.count)));
        }
        dropped::record(account, Dropped::Rows(reason, leading));
        let Some(burn_in) = burn_in else { return Ok((leading..self.count).collect()) };

        let mut kept = Vec::new();
        for mut rows in Dependence::Chains.chain_rows(self.chains.as_deref(), self.iterations.as_deref(), self.count) {
            rows.retain(|&row| row >= leading);
            let burnt = burn_in.rows_of(rows.len())?;
            let length = rows.len();
            if burnt >= length {
                return refuse(format!("a burn-in of {} leaves nothing of a chain of {length}", counted(burnt, "row")));
            }
            dropped::record(account, Dropped::Rows(Reason::BurnIn, burnt));
            kept.extend(&rows[burnt..]);
        }
        kept.sort_unstable();
        Ok(kept)
    }

    /// The kept rows' weights, and whether they are logarithms.
    pub fn weights(&self, kept: &[usize], notes: &mut Vec<String>) -> Result<(Option<Vec<f64>>, bool)> {
        let Some(weights) = self.roles.weights else { return Ok((None, false)) };
        let cells: Vec<f64> = self.column(weights.column).collect();
        let tempering = Tempering::find(self.header).filter(|_| !weights.are_logs());
        let weight_of = |&row: &usize| {
            let refuse = |message: String| self.header.source.error_at(row, weights.column, &message);
            let weight = weights.checked(cells[row]).map_err(refuse)?;
            let weight = tempering.as_ref().map_or(weight, |tempering| tempering.log_weight(row, weight));
            if weight < f64::INFINITY { Ok(weight) } else { Err(refuse("its row's density is not finite".into())) }
        };
        let values = kept.iter().map(weight_of).collect::<Result<_>>()?;
        if let Some(Tempering { temperature, .. }) = &tempering {
            notes.push(format!("the chain was run at temperature {temperature:.3}, and is reweighted to 1"));
        }
        Ok((Some(values), weights.are_logs() || tempering.is_some()))
    }

    pub fn columns(&self, names: &[String], kept: &[usize]) -> Vec<Column> {
        let mut columns = Column::complete(names, |k| self.header.source.element(self.columns[k]));
        for (k, column) in columns.iter_mut().enumerate() {
            let has_whole_values = || kept.iter().all(|&row| Column::is_whole_number(self.model_row(row)[k]));
            column.is_whole = self.block.may_be_whole[k] && has_whole_values();
            let category = self.categories.iter().find(|category| category.column == self.columns[k]);
            column.levels = category.map(|category| category.levels.clone());
        }
        columns
    }

    /// The kept rows' digits, in the columns of integers that a double may have rounded.
    pub fn long_integers(&self, kept: &[usize]) -> Result<LongIntegers> {
        let mut long = LongIntegers::new();
        for k in (0..self.roles.model.len()).filter(|&k| self.block.may_be_whole[k]) {
            if kept.iter().all(|&row| Column::is_whole_number(self.model_row(row)[k].trunc())) {
                continue;
            }
            let labels = self.header.source.labels(self.columns[k])?;
            let digits: Vec<String> = kept.iter().map(|&row| labels[row].trim_start_matches('+').into()).collect();
            if digits.iter().all(|digits| digits.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit())) {
                long.insert(k, digits);
            }
        }
        Ok(long)
    }

    pub fn check_finite(&self, kept: &[usize]) -> Result<()> {
        for &row in kept {
            let cells = self.model_row(row);
            if let Some(bad) = cells.iter().position(|value| !value.is_finite()) {
                let message = format!("{}; fix it or leave the column out", not_finite(cells[bad]));
                return Err(self.header.source.error_at(row, self.columns[bad], &message));
            }
        }
        Ok(())
    }

    /// The length of a row, and all rows unless the source has only lent them.
    pub fn into_values(self) -> (usize, Option<Vec<f64>>) {
        let owned = match self.block.values {
            Cow::Owned(values) => Some(values),
            Cow::Borrowed(_) => None,
        };
        (self.columns.len(), owned)
    }
}

/// The first `dim` of the `width` values in each kept row, in the same memory.
pub(super) fn compacted(mut values: Vec<f64>, width: usize, dim: usize, kept: &[usize]) -> Vec<f64> {
    for (to, &row) in kept.iter().enumerate() {
        values.copy_within(row * width..row * width + dim, to * dim);
    }
    values.truncate(kept.len() * dim);
    values.shrink_to_fit();
    values
}
