//! Users' text, made fit for kuva.

/// The text as it is written. XML forbids some characters, and kuva reads `$…$` as mathematics.
pub(super) fn literal(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ").replace('$', "\\$")
}

/// The same without its middle if it has more than `most` characters, since names tend to differ at their ends. kuva
/// gives a label all the room that it asks for, even the plot's.
pub(super) fn short(text: &str, most: usize) -> String {
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= most {
        return literal(text);
    }
    let start = &characters[..most / 2];
    let end = &characters[characters.len() - most / 2..];
    literal(&start.iter().chain(&['…']).chain(end).collect::<String>())
}
