//! The lines of a printed text, and what each is by itself.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::number::{Cell, kind};

pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// A name of at most three words, any unit in brackets, and the colon or equals sign.
static NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^"?([^\W\d][^\s:=,;"]*(?: [^\s:=,;"(\[]+){0,2}(?: ?[(\[][^:=]*[)\]])?)"?\s*[:=]"#));
/// Where a further pair starts within a line.
static NEXT_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\s,;]+([^\W\d][^\s:=,;]*\s*[:=])"));
static R_INDEX: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*\[([0-9]+)\] (.*)$"));
static RESOURCES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(elapsed|cpu|wall|run ?time|took|(analysis|execution) time|(done|finished) in|memory|bytes|[kmg]i?b)\b",
    )
});
static BOOKKEEPING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(converged|iterations|steps|finished|completed|written|wrote|saved)\b"));
static ALARM: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)error|fail|abort|fatal|diverg|exception|traceback|not converge|too small|killed"));
/// What R, tibble and pandas print in place of some rows or columns.
static OMISSION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\s*\[ reached |^# .* more (row|variable)|^\[[0-9]+ rows x [0-9]+ columns\]|Length: [0-9]+, dtype")
});

/// A line that holds more than a rule.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// With its padding, which may align it with a header.
    pub padded: &'a str,
    pub text: &'a str,
    /// The byte at which it starts.
    pub start: usize,
    /// The comment just above it, where NumPy and gnuplot put a header.
    pub comment: Option<&'a str>,
}

pub(super) fn lines_of(text: &str) -> Vec<Line<'_>> {
    let mut lines: Vec<Line> = Vec::new();
    let mut start = 0;
    let mut comment = None;
    for padded in text.split(['\n', '\r']) {
        let line = Line { padded, text: padded.trim_matches([' ', '\x0c']), start, comment };
        start += padded.len() + 1;
        if line.text.starts_with("# ") && !is_omission(line.text) {
            comment = Some(&line.text[2..]);
        } else if lines.last().is_some_and(|above| is_device(above.text)) && line.text.parse::<u8>().is_ok() {
            lines.pop();
        } else if !line.text.chars().all(|c| ",;|\t -=:+_".contains(c)) {
            lines.push(line);
            comment = None;
        }
    }
    lines
}

/// R's `dev.off()` prints this above the device's number.
fn is_device(line: &str) -> bool {
    line == "null device"
}

/// Whether it tells the time or the memory that a program took.
pub(super) fn is_about_resources(text: &str) -> bool {
    RESOURCES.is_match(text)
}

/// Whether it tells how the work went, so that a number in it is no result.
pub(super) fn is_bookkeeping(text: &str) -> bool {
    is_about_resources(text) || BOOKKEEPING.is_match(text)
}

pub(super) fn is_alarm(text: &str) -> bool {
    ALARM.is_match(text)
}

pub(super) fn is_omission(text: &str) -> bool {
    OMISSION.is_match(text)
}

pub(super) fn is_number(cell: &str) -> bool {
    kind(cell).is_numeric()
}

/// A number, or the mark of a missing one.
pub(super) fn is_value(cell: &str) -> bool {
    kind(cell) != Cell::Text
}

/// R's `print` starts each line of a vector with the position of its first element. This gives it, and the rest.
pub(super) fn r_vector(line: &str) -> Option<(usize, &str)> {
    let parts = R_INDEX.captures(line)?;
    Some((parts[1].parse().ok()?, parts.get(2)?.as_str().trim()))
}

/// The cells of a line that has no header to show its separator.
pub(super) fn loose_cells(line: &str) -> Vec<&str> {
    let separators: &[char] = if line.contains(';') { &[';'] } else { &[',', '\t', ' '] };
    line.split(separators).map(|cell| cell.trim().trim_matches('"')).filter(|cell| !cell.is_empty()).collect()
}

/// The names and values in `peak: 2.5 kW` or `a = 1, b = 2`.
pub(super) fn pairs(line: &str) -> Option<Vec<(&str, &str)>> {
    let mut rest = r_vector(line).map_or(line, |(_, text)| text.trim_matches('"'));
    let mut pairs = Vec::new();
    while !rest.is_empty() {
        let name = NAME.captures(rest)?;
        let after = &rest[name.get(0)?.end()..];
        let next = NEXT_NAME.captures(after).and_then(|found| Some((found.get(0)?.start(), found.get(1)?.start())));
        let (end, start) = next.unwrap_or((after.len(), after.len()));
        pairs.push((name.get(1)?.as_str(), after[..end].trim().trim_end_matches([',', ';'])));
        rest = &after[start..];
    }
    (!pairs.is_empty()).then_some(pairs)
}

/// Whether a line above a number names it, or is part of a log, such as `Solving...` or `Used the stiff solver`.
pub(super) fn is_name(line: &str) -> bool {
    let is_quoted = line.starts_with('"') && line.ends_with('"');
    let is_prose = line.contains([' ', ':', '=', '%', '/', '{', '}'])
        || line.ends_with(['.', '!'])
        || line.starts_with(['-', '*']);
    !is_number(line) && (is_quoted || !is_prose)
}

/// The numbers after a name, without brackets, and what follows a single one, such as its unit. Text has none.
pub(super) fn values_in(text: &str) -> (Vec<&str>, &str) {
    let text = text.trim_matches(['[', ']', '"']);
    let are_values = |cells: &Vec<&str>| cells.iter().all(|cell| is_value(cell) && !cell.is_empty());
    let splits = [vec![text], text.split_whitespace().collect(), loose_cells(text)];
    if let Some(cells) = splits.into_iter().find(are_values) {
        return (cells, "");
    }
    let (first, rest) = text.split_at(text.find([' ', '\t', '%']).unwrap_or(text.len()));
    let rest = rest.trim();
    let remark = ["(", "+/-", "+-", "±"].iter().filter_map(|mark| rest.find(mark)).min();
    let unit = rest[..remark.unwrap_or(rest.len())].trim();
    if is_number(first) && !unit.split_whitespace().any(is_number) { (vec![first], unit) } else { (Vec::new(), "") }
}
