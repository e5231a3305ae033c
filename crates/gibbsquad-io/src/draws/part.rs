//! Reading one input's draws, whatever its format.

use gibbsquad_core::Dependence;

use super::header::Header;
use super::kept::Draws;
use super::options::ReadOptions;
use super::purpose::Purpose;
use super::roles::Roles;
use super::rows::{AllRows, compacted};
use super::source::Source;
use super::tools::Start;
use super::{not_draws, ordering, words};
use crate::error::Result;
use crate::names::check_distinct;

/// One input's draws, whose weights are not yet on a common scale with those of other inputs.
pub(super) struct Part {
    pub file: String,
    pub draws: Draws,
    pub weights_are_logs: bool,
    pub is_one_chain: bool,
}

impl Part {
    /// `is_alone` says that it is the only input.
    pub fn read(source: Box<dyn Source + '_>, options: &ReadOptions, purpose: Purpose, is_alone: bool) -> Result<Self> {
        let header = Header::of(source.as_ref());
        not_draws::check_header(&header, purpose)?;
        let mut first_roles = Roles::assign(&header, options, &[])?;
        let codes = words::codes(&header, &first_roles, options);
        if !codes.is_empty() {
            first_roles = Roles::assign(&header, options, &codes)?;
        }
        if options.columns.is_empty() {
            not_draws::check_model(&header, &first_roles)?;
        }
        let names_of = |roles: &Roles| Vec::from_iter(roles.model.iter().map(|&column| header.names[column].clone()));
        check_distinct(source.file(), &names_of(&first_roles))?;

        // Only the first rows have been looked at so far, and words may come later.
        let later_roles;
        let (roles, rows) = match AllRows::read(&header, &first_roles) {
            Ok(rows) => (&first_roles, rows),
            Err(error) if error.is_cancelled() => return Err(error),
            Err(error) => {
                let words = words::among_numbers(&header, &first_roles, options);
                if words.is_empty() {
                    return Err(error);
                }
                later_roles = Roles::assign(&header, options, &[codes, words].concat())?;
                (&later_roles, AllRows::read(&header, &later_roles)?)
            }
        };
        let names = names_of(roles);
        let provenance = source.provenance(rows.count)?;
        let mut account = Vec::new();
        let kept = rows.kept(&provenance, options.burn_in, &mut account)?;
        let mut notes = [provenance.notes, roles.notes.clone()].concat();
        let (weights, weights_are_logs) = rows.weights(&kept, &mut notes)?;
        let of_kept = |labels: &Vec<i64>| kept.iter().map(|&row| labels[row]).collect();
        rows.check_finite(&kept)?;
        let mut draws = Draws {
            columns: rows.columns(&names, &kept),
            long_integers: rows.long_integers(&kept)?,
            names,
            chains: rows.chains.as_ref().map(of_kept),
            iterations: rows.iterations.as_ref().map(of_kept),
            weights,
            dropped: [account, roles.dropped.clone()].concat(),
            notes,
            ..Draws::default()
        };
        let file = source.file().to_owned();
        let is_one_chain = provenance.is_one_chain;
        let is_labelled = draws.chains.is_some() || is_one_chain;
        let likelihood = header.first_of(|tool| tool.likelihood, |_| !is_labelled);
        let likelihood = likelihood.and_then(|column| header.values(column));
        let has_burn_in = match header.tools.start() {
            Start::Clean => false,
            Start::Unknown => likelihood.as_deref().is_some_and(ordering::shows_burn_in),
            Start::Unmarked => true,
        };
        let (width, values) = rows.into_values();
        draws.values = compacted(values.unwrap_or_else(|| source.into_lent()), width, draws.dim(), &kept);

        if options.independent {
            draws.dependence = Dependence::Independent;
        } else if !is_labelled {
            draws.dependence = ordering::dependence(&draws, weights_are_logs, likelihood.as_deref(), is_alone);
        }
        draws.unmarked_burn_in =
            has_burn_in && options.burn_in.is_none() && draws.dependence != Dependence::Independent;
        Ok(Self { file, draws, weights_are_logs, is_one_chain })
    }
}
