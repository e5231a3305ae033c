//! Lists and words within messages.

use std::fmt::Display;

/// The first few items, and how many more there are.
pub fn listed(items: &[impl Display]) -> String {
    const SHOWN: usize = 20;
    let first = items.iter().take(SHOWN).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    if items.len() > SHOWN { format!("{first} and {} more", items.len() - SHOWN) } else { first }
}

/// As [`listed`], for names from a file, which may hold anything.
pub fn named(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    listed(&names.into_iter().map(|name| name.as_ref().escape_debug().to_string()).collect::<Vec<_>>())
}

/// A number with four significant digits.
pub fn rounded(value: f64) -> String {
    let short: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    if short == 0.0 || (1e-5..1e12).contains(&short.abs()) { short.to_string() } else { format!("{short:e}") }
}

/// A word, safe to paste into a shell.
pub fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_./=+-,:".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
