//! Numbers as programs read them.

use std::sync::LazyLock;

use gibbsquad_io::spell_number;
use minijinja::Value;
use minijinja::formatting::{FormatStyle, format};
use regex::Regex;

/// Python's format specification, for numbers and text.
static SPECIFICATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(?<align>.?[<>^=])?[-+ ]?#?0?(?<width>[1-9][0-9]{0,2})?(?<precision>\.[0-9]{1,2})?(?<kind>[deEfFgGs])?$",
    )
    .expect("the pattern is valid")
});

/// Every digit that it takes to read the same number back.
///
/// YAML 1.1 takes an exponent only after a point and with a sign. Python's argparse takes a negative number with any
/// exponent for an option.
pub(super) fn spell(value: f64) -> String {
    let shortest = spell_number(value);
    let Some((digits, exponent)) = shortest.split_once('e') else { return shortest };
    let point = |digits: &str| if digits.contains('.') { "" } else { ".0" };
    if value < 0.0 {
        let positional = value.to_string();
        format!("{positional}{}", point(&positional))
    } else {
        format!("{digits}{}e{}{exponent}", point(digits), if exponent.starts_with('-') { "" } else { "+" })
    }
}

/// One value of a node.
#[derive(Debug, Clone, Copy)]
pub(super) enum Given<'a> {
    Number(f64),
    /// A long integer's.
    Digits(&'a str),
    Text(&'a str),
}

impl Given<'_> {
    pub fn spell(self) -> String {
        match self {
            Self::Number(value) => spell(value),
            Self::Digits(text) | Self::Text(text) => text.to_owned(),
        }
    }
}

/// What follows the colon in `{k:10.4f}`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Format {
    specification: String,
    pub width: Option<usize>,
    kind: Option<char>,
    has_precision: bool,
}

impl Format {
    pub fn parse(specification: &str) -> Option<Self> {
        // In `{k: 3}` and `{k:-3}` a value follows the colon.
        let is_value = |rest: &str| rest.parse::<f64>().is_ok();
        if specification.trim().is_empty() || specification.strip_prefix([' ', '-']).is_some_and(is_value) {
            return None;
        }
        let parts = SPECIFICATION.captures(specification)?;
        Some(Self {
            specification: specification.to_owned(),
            width: parts.name("width").and_then(|width| width.as_str().parse().ok()),
            kind: parts.name("kind").and_then(|kind| kind.as_str().chars().next()),
            has_precision: parts.name("precision").is_some(),
        })
    }

    /// Whether it is a number too, as in a dict's `{rate:0.5}`.
    pub fn is_number(&self) -> bool {
        self.specification.parse::<f64>().is_ok()
    }

    /// The error says why the value does not fit.
    pub fn apply(&self, given: Given) -> Result<String, String> {
        let is_whole = matches!(given, Given::Number(value) if value.fract() == 0.0 && value.abs() < 1e30);
        let value = match (given, self.kind) {
            (Given::Text(text), None | Some('s')) => Value::from(text),
            (Given::Text(text), _) => return Err(format!("{text:?} is text, which takes only a width")),
            (Given::Digits(digits), None | Some('d')) => {
                digits.parse::<i128>().map_or_else(|_| digits.into(), Value::from)
            }
            (Given::Digits(digits), _) => return Err(format!("{digits} would lose digits; use the format d")),
            (Given::Number(value), Some('d')) if !is_whole => {
                return Err(format!("{} is no whole number; to round it, use the format .0f", spell(value)));
            }
            (Given::Number(value), None | Some('d')) if is_whole && !self.has_precision => Value::from(value as i128),
            (Given::Number(value), _) => Value::from(value),
        };
        let text = format(FormatStyle::StrFormat, &format!("{{:{}}}", self.specification), &[value]);
        let text = text.map_err(|cause| cause.detail().map_or_else(|| cause.to_string(), String::from))?;
        match self.width {
            Some(width) if text.chars().count() > width => Err(format!("{text} is wider than {width} characters")),
            _ => Ok(text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_suit_yaml_and_argparse_and_read_back() {
        // From the float of YAML 1.1, and from argparse's `_negative_number_matcher`.
        let yaml = Regex::new(r"^[-+]?([0-9]+|[0-9][0-9_]*\.[0-9_]*([eE][-+][0-9]+)?)$").unwrap();
        let argparse = Regex::new(r"^-\d+$|^-\d*\.\d+$").unwrap();
        for exponent in -300..300 {
            for digits in ["1", "2.5", "1.2345678901234567"] {
                let value: f64 = format!("{digits}e{exponent}").parse().unwrap();
                assert!(
                    yaml.is_match(&spell(value)) && yaml.is_match(&spell(-value)) && argparse.is_match(&spell(-value))
                );
                assert_eq!([spell(value).parse(), spell(-value).parse()], [Ok(value), Ok(-value)]);
            }
        }
        assert_eq!([1e-6, 2.5e19, 3.0, -8e-6].map(spell), ["1.0e-6", "2.5e+19", "3", "-0.000008"]);
    }

    #[test]
    fn formats_give_what_python_does() {
        let apply = |specification, given| Format::parse(specification).unwrap().apply(given);
        for (specification, value, wanted) in [
            ("10.4f", 52.12345678, "   52.1235"),
            ("12.4E", -0.000123456, " -1.2346E-04"),
            (".3g", 123456.0, "1.23e+05"),
            ("05d", 42.0, "00042"),
            ("<6", 1.5, "1.5   "),
            ("6", 3.0, "     3"),
            ("+.1f", 2.0, "+2.0"),
        ] {
            assert_eq!(apply(specification, Given::Number(value)).unwrap(), wanted);
        }
        assert_eq!(apply("22d", Given::Digits("18446744073709551615")).unwrap(), "  18446744073709551615");
        assert!(apply("6.3f", Given::Number(123.0)).unwrap_err().contains("wider than 6"));
        assert!(apply("d", Given::Number(1.5)).is_err() && apply(".2f", Given::Text("sand")).is_err());
    }
}
