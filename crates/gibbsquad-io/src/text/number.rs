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

/// A number in digits, which means the same in any file with decimal points.
#[derive(Clone, Copy, Default)]
pub(crate) struct Plain<'a> {
    pub value: f64,
    pub spelling: &'a [u8],
}

impl<'a> Plain<'a> {
    /// The one that `text` starts with.
    #[inline(always)]
    pub fn starting(text: &'a [u8]) -> Option<Self> {
        // Signs come at random, so the parser's branch on them would be mispredicted half the time.
        let sign_length = usize::from(*text.first()? == b'-');
        let digits = Some(&text[sign_length..]).filter(|digits| digits.first().is_some_and(u8::is_ascii_digit))?;
        let (size, length) = fast_float2::parse_partial::<f64, _>(digits).ok()?;
        let value = f64::from_bits(size.to_bits() | (sign_length as u64) << 63);
        Some(Self { value, spelling: &text[..sign_length + length] })
    }
}

/// The cell's number, NaN if it is missing, or what to tell the user.
#[inline]
pub(crate) fn value(cell: &str, decimal: Decimal) -> Result<f64, String> {
    match classify(cell, decimal) {
        Cell::Number(value) => Ok(value),
        Cell::Missing => Ok(f64::NAN),
        kind => Err(complaint(cell, kind)),
    }
}

#[cold]
fn complaint(cell: &str, kind: Cell) -> String {
    let fault = if kind == Cell::Ambiguous {
        "is ambiguous: its mark could be decimal or separate thousands; save numbers with a decimal point and no thousands separator"
    } else {
        "is not a number"
    };
    format!("{} {fault}", quoted(cell))
}

#[inline]
pub(crate) fn classify(cell: &str, decimal: Decimal) -> Cell {
    match fast_float2::parse::<f64, _>(cell) {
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

#[cold]
fn classify_unusual(cell: &str, decimal: Decimal) -> Cell {
    // No number is this long, and whole lines pass through here while the separator is being chosen.
    const LONGEST: usize = 400;
    let is_one_of = |words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    if cell.len() > LONGEST {
        Cell::Text
    } else if is_missing_label(cell) || is_one_of(&["null", "none", "missing", "-", "--", "."]) {
        Cell::Missing
    } else if let Some(cell) = from_compiled_code(cell) {
        cell
    } else if is_one_of(&["true", "false"]) {
        Cell::Number(f64::from(cell.eq_ignore_ascii_case("true")))
    } else {
        classify_marked(&cell.chars().map(to_ascii).collect::<String>(), decimal)
    }
}

/// What Fortran and Microsoft's C library print.
fn from_compiled_code(cell: &str) -> Option<Cell> {
    let unsigned = cell.trim_start_matches(['-', '+']);
    let starts_with = |word: &str| unsigned.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    // A number too wide for its Fortran field is all stars.
    let has_overflowed = cell.len() > 2 && cell.bytes().all(|byte| byte == b'*');
    if starts_with("1.#INF") {
        return Some(Cell::Number(if cell.starts_with('-') { f64::NEG_INFINITY } else { f64::INFINITY }));
    } else if starts_with("1.#") || starts_with("nan(") || has_overflowed {
        return Some(Cell::Missing);
    }
    // `1.9D+02`, and `3.1416-112`, where three digits leave no room for the letter.
    let has_no_letter = |at: &usize| cell.len() == at + 4 && cell[..*at].contains('.');
    let (mantissa, exponent) = match cell.split_once(['D', 'd']) {
        Some(parts) => parts,
        None => cell.split_at(cell.rfind(['+', '-']).filter(has_no_letter)?),
    };
    // An identifier such as `3d7` has neither.
    let is_fortran = mantissa.contains('.') || exponent.starts_with(['+', '-']);
    format!("{mantissa}e{exponent}").parse().ok().filter(|_| is_fortran).map(Cell::Number)
}

/// Whether a number is written as an integer would be: `3`, but not `3.0`.
#[inline]
pub(crate) fn is_spelled_whole(cell: &[u8]) -> bool {
    !cell.iter().any(|byte| matches!(byte, b'.' | b','))
}

/// Whether the cell is a finite number, with or without something attached.
pub(crate) fn looks_numeric(cell: &str) -> bool {
    match kind(cell) {
        Cell::Number(value) => value.is_finite(),
        Cell::Ambiguous => true,
        Cell::Missing => false,
        Cell::Text => is_decorated_number(cell),
    }
}

/// Whether a label is marked as missing. This is narrower than what counts as a missing number, as `none` and `-` are
/// fair names for a class.
pub fn is_missing_label(cell: &str) -> bool {
    const MARKS: [&str; 13] =
        ["", "NA", "N/A", "NaN", "<NA>", "?", "#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"];
    cell == "NULL" || MARKS.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// Whether the cell is a number with something attached, such as `12%`, `$5` or `(1.5)`.
pub(crate) fn is_decorated_number(cell: &str) -> bool {
    kind(cell.trim_matches(|c: char| c.is_whitespace() || "%$€£¥()-<>~".contains(c))).is_numeric()
}

/// The minus sign and the thousands separators that some locales' spreadsheets write.
fn to_ascii(character: char) -> char {
    match character {
        '−' => '-',
        '\u{a0}' | '\u{202f}' => ' ',
        '’' => '\'',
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
pub(crate) fn proven_mark(cell: &str) -> Option<Decimal> {
    let mark = cell.chars().rfind(|c| matches!(c, ',' | '.'))?;
    let proves = !is_grouped(cell, mark) && kind(cell).is_numeric() && kind(cell) != Cell::Ambiguous;
    proves.then_some(if mark == ',' { Decimal::Comma } else { Decimal::Point })
}
