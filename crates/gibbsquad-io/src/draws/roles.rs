//! Deciding which columns are the model's, which describe the rows, and which are left out.

use super::dropped::{self, Dropped};
use super::header::Header;
use super::options::ReadOptions;
use super::source::Content;
use super::weights::{Naming, Weights};
use crate::error::{Error, Result, listed};
use crate::names;
use crate::patterns::{is_named, negation, select_among};
use crate::reason::Reason;

/// What a column is that looked like numbers in its first rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Words {
    Category,
    /// It numbers the rows, and has names for a few of them, such as `base`.
    Members,
}

pub(super) struct Roles {
    pub model: Vec<usize>,
    /// Those of the model's columns that hold text.
    pub categories: Vec<usize>,
    pub chain: Option<usize>,
    pub iteration: Option<usize>,
    pub weights: Option<Weights>,
    pub dropped: Vec<Dropped>,
    pub notes: Vec<String>,
}

impl Roles {
    /// `words` has what later rows have shown of some columns.
    pub fn assign(header: &Header, options: &ReadOptions, words: &[(usize, Words)]) -> Result<Self> {
        let source = header.source;
        let names = &header.names;
        let is_unread = |column| matches!(source.content(column), Content::LeftOut(_));
        let selection = select_among(names, &options.columns, is_unread);
        let mut is_selected = vec![false; names.len()];
        for column in selection.map_err(|error| Error::in_file(source.file(), error))? {
            is_selected[column] = true;
        }
        let is_asked_for = |column: usize| is_selected[column] && is_named(&options.columns, &names[column]);

        let is_chain = |column: usize| match source.content(column) {
            Content::WholeNumbers | Content::Text => true,
            Content::Numbers => is_reserved(&header.keys[column]),
            Content::Empty | Content::LeftOut(_) => false,
        };
        let is_count = |column| source.content(column) == Content::WholeNumbers && !is_asked_for(column);
        let mut notes = Vec::new();
        let mut roles = Self {
            model: Vec::new(),
            categories: Vec::new(),
            chain: header.first_of(|tool| tool.chain, is_chain),
            iteration: header.first_of(|tool| tool.iteration, is_count),
            weights: Weights::find(header, options, &mut notes)?,
            dropped: Vec::new(),
            notes,
        };

        let mut left_out: Vec<(Reason, Vec<String>)> = Reason::OF_COLUMNS.map(|reason| (reason, Vec::new())).into();
        let mut unusable = Vec::new();
        for (column, name) in names.iter().enumerate() {
            let is_text = source.content(column) == Content::Text || words.contains(&(column, Words::Category));
            let reason = match roles.reason_to_drop(header, column, is_asked_for(column)) {
                None if words.contains(&(column, Words::Members)) => Some(Reason::Index),
                Some(Reason::Text) if is_text && options.names_category(name) => None,
                reason => reason,
            };
            match reason.or((!is_selected[column]).then_some(Reason::Unselected)) {
                None => {
                    roles.model.push(column);
                    roles.categories.extend(is_text.then_some(column));
                }
                Some(reason) => {
                    for list in left_out.iter_mut().filter(|list| list.0 == reason) {
                        list.1.push(name.clone());
                    }
                    unusable.extend((reason == Reason::Text && is_selected[column]).then_some(name));
                }
            }
        }
        for (reason, names) in left_out {
            dropped::record(&mut roles.dropped, Dropped::Columns(reason, names));
        }
        if roles.model.is_empty() {
            let account: Vec<String> = roles.dropped.iter().map(Dropped::to_string).collect();
            let message = format!("there are no model columns, only {}", account.join("; "));
            return Err(Error::in_file(source.file(), message));
        }
        if !unusable.is_empty() && options.columns.iter().any(|pattern| negation(pattern).is_none()) {
            roles.notes.push(format!(
                "selected, but left out as text: {}; one that is named in full is a category",
                listed(&unusable)
            ));
        }
        Ok(roles)
    }

    /// Why a column is no parameter, whether or not a pattern selects it.
    fn reason_to_drop(&self, header: &Header, column: usize, is_asked_for: bool) -> Option<Reason> {
        let source = header.source;
        let name = &header.names[column];
        let key = header.keys[column].as_str();
        let content = source.content(column);
        let is_row_label = || {
            // `draw` may also be the chance of a tie.
            let counts = key != "draw" || matches!(content, Content::WholeNumbers | Content::Empty);
            let has_role = header.tools.names(|tool| tool.iteration).any(|other| other == key);
            Some(column) == self.chain || has_role && counts || matches!(key, ".node" | ".chain")
        };
        let is_other_weights = || {
            let is_log = self.weights.is_some() && Naming::of(name) == Some(Naming::LogWeights);
            is_log || header.tools.names(|tool| tool.weights).any(|other| other == key)
        };
        if self.weights.is_some_and(|weights| weights.column == column) {
            Some(Reason::Weight)
        } else if let Content::LeftOut(reason) = content {
            Some(reason)
        } else if is_asked_for && content != Content::Text {
            None
        } else if is_row_label() || source.is_index_level(column) || names::is_index(name, || header.values(column)) {
            Some(Reason::Index)
        } else if !header.in_posterior[column] || header.tools.is_statistic(key) || is_other_weights() {
            Some(Reason::Diagnostic)
        } else {
            (content == Content::Text).then_some(Reason::Text)
        }
    }
}

/// R posterior and Stan keep these spellings from models.
fn is_reserved(key: &str) -> bool {
    key.starts_with('.') || key.ends_with("__")
}
