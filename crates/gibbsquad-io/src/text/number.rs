//! Reading one cell as a number, however its locale or spreadsheet spelled it.

use crate::error::quoted;

/// A file's decimal mark. It matters only for `1,234` and `1.234`: every other spelling speaks for itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Cell {
    /// Infinities included.
    Number(f64),
    Missing,
    /// The mark could be decimal or could group thousands.
    Ambiguous,
    Text,
}

impl Cell {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number(_) | Self::Ambiguous)
    }
}

/// The cell's number, NaN if it is missing, or what to tell the user.
#[inline]
pub(crate) fn value(cell: &str, decimal: Decimal) -> Result<f64, String> {
    match classify(cell, decimal) {
        Cell::Number(value) => Ok(value),
        Cell::Missing => Ok(f64::NAN),
        Cell::Ambiguous => Err(format!(
            "{} is ambiguous: its mark could be decimal or separate thousands; save numbers with a decimal point and no thousands separator",
            quoted(cell)
        )),
        Cell::Text => Err(format!("{} is not a number", quoted(cell))),
    }
}

#[inline]
pub(crate) fn classify(cell: &str, decimal: Decimal) -> Cell {
    match cell.parse::<f64>() {
        Ok(value) if value.is_nan() => Cell::Missing,
        Ok(_) if decimal == Decimal::Comma && is_grouped(cell, '.') => Cell::Ambiguous,
        Ok(value) => Cell::Number(value),
        Err(_) => classify_unusual(cell, decimal),
    }
}

/// What a cell is before the file's decimal mark is known.
pub(crate) fn kind(cell: &str) -> Cell {
    classify(cell, Decimal::Point)
}

fn classify_unusual(cell: &str, decimal: Decimal) -> Cell {
    // No number is this long, and whole lines pass through here while the separator is being chosen.
    const LONGEST: usize = 400;
    let is_one_of = |words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    if cell.len() > LONGEST {
        Cell::Text
    } else if is_missing_label(cell) || is_one_of(&["null", "none", "missing", "-", "--", ".", "–", "—"]) {
        Cell::Missing
    } else if is_one_of(&["true", "false"]) {
        Cell::Number(f64::from(cell.eq_ignore_ascii_case("true")))
    } else {
        classify_marked(&cell.chars().map(to_ascii).collect::<String>(), decimal)
    }
}

/// Narrower than what counts as a missing number, as `none` and `-` are fair names for a class.
pub(crate) fn is_missing_label(cell: &str) -> bool {
    const MARKS: [&str; 13] =
        ["", "NA", "N/A", "NaN", "<NA>", "?", "#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"];
    cell == "NULL" || MARKS.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// Whether the cell is a number with something attached, such as `12%`, `$5` or `(1.5)`.
pub(crate) fn is_decorated_number(cell: &str) -> bool {
    kind(cell.trim_matches(|c: char| c.is_whitespace() || "%$€£¥()-<>~".contains(c))).is_numeric()
}

fn to_ascii(character: char) -> char {
    match character {
        '−' | '–' => '-',
        '\u{a0}' | '\u{202f}' | '\u{2009}' => ' ',
        '’' => '\'',
        // Full-width forms.
        '！'..='～' => char::from((character as u32 - 0xfee0) as u8),
        _ => character,
    }
}

/// Reads decimal commas and thousands separators.
fn classify_marked(cell: &str, decimal: Decimal) -> Cell {
    let parse = |plain: &str| plain.parse().ok().filter(|value: &f64| !value.is_nan()).map_or(Cell::Text, Cell::Number);
    let marks = cell.matches([',', '.', ' ', '\'']).count();
    if marks == 1 && is_grouped(cell, if decimal == Decimal::Point { ',' } else { '.' }) {
        return Cell::Ambiguous;
    }
    if marks <= 1 && !cell.contains([' ', '\'']) && !cell.ends_with(',') {
        return parse(&cell.replace(',', "."));
    }
    for (group, point) in [(',', '.'), ('.', ','), (' ', ','), (' ', '.'), ('\'', '.')] {
        let (whole, fraction) = cell.split_once(point).unwrap_or((cell, "0"));
        if is_grouped(whole, group) {
            return parse(&format!("{}.{fraction}", whole.replace(group, "")));
        }
    }
    Cell::Text
}

/// Whether this is a whole number with `mark` between its thousands.
fn is_grouped(cell: &str, mark: char) -> bool {
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    cell.trim_start_matches(['-', '+']).split_once(mark).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && digits(first)
            && rest.split(mark).all(|group| group.len() == 3 && digits(group))
    })
}

/// The decimal mark that a cell proves its file to use.
pub(super) fn proven_mark(cell: &str) -> Option<Decimal> {
    let mark = cell.chars().rfind(|c| matches!(c, ',' | '.'))?;
    let proves = !is_grouped(cell, mark) && kind(cell).is_numeric() && kind(cell) != Cell::Ambiguous;
    proves.then_some(if mark == ',' { Decimal::Comma } else { Decimal::Point })
}
