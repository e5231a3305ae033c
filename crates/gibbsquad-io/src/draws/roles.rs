//! Deciding which columns are the model's, which give chains and weights, and which are left out.

use std::collections::HashSet;

use super::dropped::{self, Dropped, Reason};
use super::options::ReadOptions;
use super::source::{Content, Source};
use crate::error::{Error, Result, listed, quoted};
use crate::names::{self, Lookup, select_columns};

pub(super) struct Roles {
    pub model: Vec<usize>,
    pub names: Vec<String>,
    pub chain: Option<usize>,
    pub weight: Option<usize>,
    pub weights_are_logs: bool,
    pub is_cobaya: bool,
    pub dropped: Vec<Dropped>,
    pub notes: Vec<String>,
}

impl Roles {
    pub fn assign(source: &dyn Source, options: &ReadOptions) -> Result<Self> {
        let file = source.file();
        let (names, in_posterior): (Vec<String>, Vec<bool>) =
            source.names().iter().map(|name| arviz_name(name)).unzip();
        let lower: Vec<String> = names.iter().map(|name| name.to_lowercase().replace(' ', "_")).collect();
        let position = |wanted: &str| lower.iter().position(|name| name == wanted);

        let is_cobaya = position("weight").is_some() && position("minuslogpost").is_some();
        let chain = position(".chain").or_else(|| position("chain__")).or_else(|| {
            ["chain", "chain_id"]
                .into_iter()
                .filter_map(position)
                .find(|&column| source.content(column) != Content::Numbers)
        });
        let weight = match &options.weights {
            Some(name) => Some(
                Lookup::new(&names)
                    .find(name)
                    .ok_or_else(|| Error::in_file(file, names::no_such_column(name, &names)))?,
            ),
            None => position(if is_cobaya { "weight" } else { ".log_weight" }),
        };
        let mut selected = vec![false; names.len()];
        for column in select_columns(&names, &options.columns).map_err(|error| Error::in_file(file, error))? {
            selected[column] = true;
        }
        let asked_for: HashSet<&str> = options.columns.iter().map(|pattern| pattern.trim()).collect();

        let reason_to_drop = |column: usize| {
            let name = lower[column].as_str();
            let is_count =
                matches!(name, "draw" | "iteration" | "iter") && source.content(column) == Content::WholeNumbers;
            if Some(column) == weight {
                Some(Reason::Weight)
            } else if selected[column] && asked_for.contains(names[column].as_str()) {
                None
            } else if Some(column) == chain
                || is_count
                || matches!(name, ".iteration" | ".draw" | ".node" | "iter__" | "draw__")
                || names::is_index(&names[column], || source.numbers(&[column]).ok())
            {
                Some(Reason::Index)
            } else if !in_posterior[column] || is_diagnostic(name, is_cobaya) {
                Some(Reason::Diagnostic)
            } else if source.content(column) == Content::Text {
                Some(Reason::Text)
            } else {
                (!selected[column]).then_some(Reason::Unselected)
            }
        };
        let reasons: Vec<Option<Reason>> = (0..names.len()).map(reason_to_drop).collect();
        let with_reason =
            |reason| -> Vec<usize> { (0..names.len()).filter(|&column| reasons[column] == reason).collect() };
        let names_of =
            |columns: &[usize]| -> Vec<String> { columns.iter().map(|&column| names[column].clone()).collect() };

        let mut dropped = Vec::new();
        for reason in [Reason::Index, Reason::Diagnostic, Reason::Weight, Reason::Text, Reason::Unselected] {
            dropped::record(&mut dropped, Dropped::Columns(reason, names_of(&with_reason(Some(reason)))));
        }
        let model = with_reason(None);
        if model.is_empty() {
            let account: Vec<String> = dropped.iter().map(Dropped::to_string).collect();
            return Err(Error::in_file(file, format!("there are no model columns, only {}", account.join("; "))));
        }
        let model_names = names_of(&model);
        names::check_distinct(file, &model_names)?;
        let looks_like_weights = |name: &&String| {
            matches!(
                name.to_lowercase().trim_start_matches('.'),
                "weight" | "weights" | "log_weight" | "log_weights" | "logw"
            )
        };
        let suspect =
            model_names.iter().find(looks_like_weights).filter(|_| weight.is_none() && options.columns.is_empty());
        let mut notes = Vec::from_iter(suspect.map(|name| {
            format!(
                "the column {} is read as a parameter; if it holds the draws' weights, name it as the weights",
                quoted(name)
            )
        }));
        let unusable: Vec<usize> =
            with_reason(Some(Reason::Text)).into_iter().filter(|&column| selected[column]).collect();
        if !unusable.is_empty() && options.columns.iter().any(|pattern| !pattern.starts_with(['!', '-'])) {
            notes.push(format!("selected, but left out as text: {}", listed(&names_of(&unusable))));
        }
        let weights_are_logs = weight.is_some_and(|column| holds_logarithms(&lower[column]));
        Ok(Self { model, names: model_names, chain, weight, weights_are_logs, is_cobaya, dropped, notes })
    }
}

fn is_diagnostic(name: &str, is_cobaya: bool) -> bool {
    name.ends_with("__")
        || name == ".log_weight"
        || is_cobaya && (name == "weight" || name.starts_with("minuslog") || name.starts_with("chi2"))
}

/// `.log_weight`, `logw`, `log_wt` and the like.
fn holds_logarithms(name: &str) -> bool {
    name.split_once("log").is_some_and(|(_, rest)| rest.trim_start_matches(['_', '.', ' ', '-']).starts_with('w'))
}

/// The plain name within ArviZ's `('beta[0]', 0)` or `('posterior', 'mu')`, and whether it is in the posterior group.
fn arviz_name(name: &str) -> (String, bool) {
    const OTHER_GROUPS: [&str; 7] = [
        "prior_predictive",
        "sample_stats",
        "log_likelihood",
        "log_prior",
        "prior",
        "posterior_predictive",
        "predictions",
    ];
    let Some((first, rest)) =
        name.strip_prefix("('").filter(|_| name.ends_with(')')).and_then(|tuple| tuple.split_once("', "))
    else {
        return (name.to_owned(), true);
    };
    let second = rest.strip_prefix('\'').and_then(|rest| rest.split_once('\'')).map(|(second, _)| second);
    let (plain, index) = match second {
        Some(second) if first == "posterior" => (second, rest.split_once("', ").map(|(_, index)| index)),
        Some(_) if OTHER_GROUPS.contains(&first) || first.starts_with("warmup_") => return (name.to_owned(), false),
        _ if first.ends_with(']') => (first, Some(rest)),
        _ => return (name.to_owned(), true),
    };
    match index.filter(|_| !plain.ends_with(']')) {
        Some(index) => (format!("{plain}[{}]", index.trim_end_matches(')').replace('\'', "")), true),
        None => (plain.to_owned(), true),
    }
}
