//! Columns of draws that hold words: categories, and the names of an ensemble's members.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::header::Header;
use super::options::ReadOptions;
use super::roles::{Roles, Words};
use super::source::{Block, Content, Source};
use crate::categories::are_categories;
use crate::csv_writer::unguarded;
use crate::error::Result;
use crate::text::number::{Cell, kind, looks_numeric};

/// Each column that is looked into costs a pass over the file.
const MOST_TRIED: usize = 30;

/// Fewer whole numbers may all differ by chance.
const FEWEST_MEMBERS: usize = 20;

/// The model's columns whose words are no stray ones.
pub(super) fn among_numbers(header: &Header, roles: &Roles, options: &ReadOptions) -> Vec<(usize, Words)> {
    let is_named = |column: usize| options.names_category(&header.names[column]);
    let may_have_words = |&column: &usize| is_named(column) || header.source.content(column) == Content::WholeNumbers;
    let judge = |column: usize| {
        let labels = header.source.labels(column).ok()?;
        let are_members = are_members(&labels);
        if is_named(column) && (are_members || are_categories(labels.iter().map(String::as_str))) {
            Some((column, Words::Category))
        } else {
            are_members.then_some((column, Words::Members))
        }
    };
    roles.model.iter().copied().filter(may_have_words).take(MOST_TRIED).filter_map(judge).collect()
}

/// The model's named columns that look like numbers, but would lose something as such: postcodes, or the versions
/// `1.1` and `1.10`. In a text file a padded month or hour is a number.
pub(super) fn codes(header: &Header, roles: &Roles, options: &ReadOptions) -> Vec<(usize, Words)> {
    let source = header.source;
    let may_be_code = |&column: &usize| {
        let name = &header.names[column];
        let is_named = options.columns.contains(name) || options.categories.contains(name);
        is_named && (source.is_typed_text(column) || source.content(column) == Content::WholeNumbers)
    };
    let is_code = |&column: &usize| {
        let labels: HashSet<String> = source.labels(column).into_iter().flatten().collect();
        let shortest = if source.is_typed_text(column) { 2 } else { 3 };
        let is_padded = |label: &String| {
            label.len() >= shortest && label.starts_with('0') && label.bytes().all(|byte| byte.is_ascii_digit())
        };
        let numbers: Vec<u64> = labels.iter().filter_map(|label| label.parse().ok().map(f64::to_bits)).collect();
        let has_aliases = labels.len() <= MOST_TRIED && HashSet::<&u64>::from_iter(&numbers).len() < numbers.len();
        labels.iter().any(is_padded) || (source.is_typed_text(column) && has_aliases)
    };
    let tried = roles.model.iter().copied().filter(|column| !roles.categories.contains(column)).filter(may_be_code);
    tried.take(MOST_TRIED).filter(is_code).map(|column| (column, Words::Category)).collect()
}

/// Whether all differ, some are words, and the others count the rows: in rising order, or with few numbers left out.
fn are_members(labels: &[String]) -> bool {
    let is_word = |label: &&String| kind(label) == Cell::Text && !looks_numeric(label);
    let (words, others): (Vec<&String>, Vec<&String>) = labels.iter().partition(is_word);
    let Ok(numbers) = others.iter().map(|label| label.parse()).collect::<std::result::Result<Vec<usize>, _>>() else {
        return false;
    };
    let count_rows = numbers.is_sorted() || numbers.iter().all(|&number| number <= 10 * labels.len());
    !words.is_empty()
        && labels.len() >= FEWEST_MEMBERS
        && count_rows
        && labels.iter().collect::<HashSet<_>>().len() == labels.len()
}

/// A category's levels, and each row's position among them.
pub(super) struct Category {
    pub column: usize,
    pub levels: Arc<[String]>,
    values: Vec<f64>,
}

impl Category {
    pub fn read(source: &dyn Source, column: usize) -> Result<Self> {
        let labels = source.labels(column)?;
        let labels: Vec<&str> = labels.iter().map(|label| unguarded(label)).collect();
        let levels = Vec::from_iter(labels.iter().copied().filter(|label| !label.is_empty()).collect::<BTreeSet<_>>());
        let value = |label: &&str| levels.binary_search(label).map_or(f64::NAN, |position| position as f64);
        let values = labels.iter().map(value).collect();
        Ok(Self { column, levels: levels.into_iter().map(String::from).collect(), values })
    }
}

/// Some `columns` of a source, of which these are `categories`.
pub(super) fn block<'a>(source: &'a dyn Source, columns: &[usize], categories: &[Category]) -> Result<Block<'a>> {
    if categories.is_empty() {
        return source.numbers(columns);
    }
    let category_of = |column: usize| categories.iter().find(|category| category.column == column);
    let kinds: Vec<Option<&Category>> = columns.iter().map(|&column| category_of(column)).collect();
    let numeric: Vec<usize> = columns.iter().copied().filter(|&column| category_of(column).is_none()).collect();
    let numbers = source.numbers(&numeric)?;
    let rows = categories[0].values.len();
    let mut values = Vec::with_capacity(rows * columns.len());
    let mut next_number = numbers.values.iter().copied();
    for row in 0..rows {
        values.extend(kinds.iter().filter_map(|kind| kind.map(|it| it.values[row]).or_else(|| next_number.next())));
    }
    let mut is_whole = numbers.may_be_whole.into_iter();
    let may_be_whole = kinds.iter().map(|kind| kind.is_none() && is_whole.next() == Some(true)).collect();
    Ok(Block { values: values.into(), may_be_whole })
}
