//! Telling a column of categories from one of numbers with a stray word in it.

use std::collections::HashSet;

use crate::text::number::{Cell, kind, looks_numeric};

/// Codes such as `0`, `1`, `2` and `3+` have at most so many different values.
const MOST_CODES: usize = 20;

/// Whether more of the cells are words than numbers; or there are few different ones, and over a twentieth are words.
pub fn are_categories<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let mut words = 0;
    let mut decorated = 0;
    let mut numbers = 0;
    let mut different = HashSet::new();
    for cell in cells {
        match kind(cell) {
            Cell::Missing => continue,
            Cell::Text if looks_numeric(cell) => decorated += 1,
            Cell::Text => words += 1,
            Cell::Number(_) | Cell::Ambiguous => numbers += 1,
        }
        if different.len() <= MOST_CODES {
            different.insert(cell);
        }
    }
    let texts = words + decorated;
    let all = words + decorated + numbers;
    let are_codes = different.len() <= MOST_CODES.min(all / 3) && texts > 2 && 20 * texts > all;
    2 * words > all || are_codes
}
