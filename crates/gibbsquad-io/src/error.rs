//! The crate's one error type.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use gibbsquad_core::Remedy;

/// A failure to read or write, worded for the person who supplied the file.
///
/// It reads like `train.csv, line 7, column "x1": "abc" is not a number`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    message: String,
    kind: Kind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Kind {
    Content,
    Empty,
    Ambiguous,
    Os,
    Cancelled,
    Undecided(Remedy),
}

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// An error about content, with this exact message.
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), kind: Kind::Content }
    }

    /// Whether the operating system failed (a missing file, a full disk), as opposed to the content being bad.
    pub fn is_os(&self) -> bool {
        self.kind == Kind::Os
    }

    /// Whether a monitor stopped the reading.
    pub fn is_cancelled(&self) -> bool {
        self.kind == Kind::Cancelled
    }

    /// Whether the input has no rows at all.
    pub fn is_empty(&self) -> bool {
        self.kind == Kind::Empty
    }

    /// Whether the input could be read in two ways.
    pub fn is_ambiguous(&self) -> bool {
        self.kind == Kind::Ambiguous
    }

    /// The setting that would settle it, which the message leaves for the caller to name.
    pub fn remedy(&self) -> Option<&Remedy> {
        if let Kind::Undecided(remedy) = &self.kind { Some(remedy) } else { None }
    }

    pub(crate) fn settled_by(self, remedy: Remedy) -> Self {
        Self { kind: Kind::Undecided(remedy), ..self }
    }

    pub(crate) fn empty(file: &str, message: &str) -> Self {
        Self { kind: Kind::Empty, ..Self::in_file(file, message) }
    }

    pub(crate) fn ambiguous(file: &str, message: impl Display) -> Self {
        Self { kind: Kind::Ambiguous, ..Self::in_file(file, message) }
    }

    pub(crate) fn os(path: &Path, action: &str, cause: &io::Error) -> Self {
        Self { message: format!("{}: cannot {action}: {cause}", path.display()), kind: Kind::Os }
    }

    pub(crate) fn in_file(file: impl Display, message: impl Display) -> Self {
        Self::new(format!("{file}: {message}"))
    }

    pub(crate) fn at(file: &str, place: Option<Place>, column: Option<&str>, message: impl Display) -> Self {
        let place = match place {
            Some(Place::Line(line)) => format!(", line {line}"),
            Some(Place::Row(row)) => format!(", row {row}"),
            None => String::new(),
        };
        let column = column.map(|name| format!(", column {}", quoted(name))).unwrap_or_default();
        Self::new(format!("{file}{place}{column}: {message}"))
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<gibbsquad_core::Error> for Error {
    fn from(error: gibbsquad_core::Error) -> Self {
        let kind = if error == gibbsquad_core::Error::Cancelled { Kind::Cancelled } else { Kind::Content };
        Self { kind, ..Self::new(error) }
    }
}

/// Where a record is, counted from 1: text has lines, and binary formats have rows.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    Line(usize),
    Row(usize),
}

/// A user's text, made short and safe to print on a terminal.
pub(crate) fn printable(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut shown = String::new();
    for (position, character) in text.chars().enumerate() {
        if position == LONGEST {
            shown.push('…');
            break;
        } else if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", printable(text))
}

/// The first few names, and how many more there are.
pub(crate) fn listed<S: AsRef<str>>(names: &[S]) -> String {
    const SHOWN: usize = 12;
    let show = |name: &S| if name.as_ref().is_empty() { "(unnamed)".to_owned() } else { printable(name.as_ref()) };
    let first = names.iter().take(SHOWN).map(show).collect::<Vec<_>>().join(", ");
    if names.len() > SHOWN { format!("{first} and {} more", names.len() - SHOWN) } else { first }
}

/// `1 row`, `2 rows`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `lacks a, b and adds c`, unless both lists are empty.
pub(crate) fn differences<S: AsRef<str>>(lacking: &[S], extra: &[S]) -> Option<String> {
    let lists = [("lacks", lacking), ("adds", extra)].into_iter().filter(|(_, names)| !names.is_empty());
    lists.map(|(verb, names)| format!("{verb} {}", listed(names))).reduce(|lacks, adds| format!("{lacks} and {adds}"))
}
