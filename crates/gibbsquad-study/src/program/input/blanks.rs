//! The braces that are ours to fill, and filling them.

use std::collections::HashMap;

use gibbsquad_quadrature::{Error, Result};

use super::braces::{Brace, Language, Text, root_of};
use super::names::{Meaning, Names, Values};
use super::numbers::{Format, Given};

/// A text with its blanks.
#[derive(Debug, Clone)]
pub(super) struct Form {
    pub text: Text,
    pub blanks: Vec<Blank>,
    /// The braces that name nothing of ours.
    pub others: Vec<Brace>,
}

#[derive(Debug, Clone)]
pub(super) struct Blank {
    pub brace: Brace,
    pub meaning: Meaning,
    pub format: Option<Format>,
}

/// How an array's elements are put together.
#[derive(Clone, Copy)]
enum List {
    Joined(&'static str),
    /// With commas, and these around each row.
    Nested(&'static str, &'static str),
}

impl Form {
    pub fn new(text: Text, names: &Names) -> Self {
        let mut blanks = Vec::new();
        let mut others = Vec::new();
        let mut variables = HashMap::new();
        for brace in text.braces.iter().filter(|brace| !text.follows_dollar(brace)) {
            let root = root_of(&brace.content);
            let mut is_variable = || *variables.entry(root).or_insert_with(|| text.has_variable(root));
            let is_exact = names.exactly(&brace.content).is_some();
            match Blank::of(brace, names, text.language) {
                // Without such a variable, the string could only have been meant for us.
                Some(_) if text.is_interpolated(brace) && (!is_exact || is_variable()) => {}
                Some(_) if !is_exact && text.may_be_formatted(brace) && is_variable() => {}
                Some(_) if text.is_format_field(brace) || (text.is_syntax(brace) && is_variable()) => {}
                Some(blank) => blanks.push(blank),
                None if text.is_interpolated(brace) => {}
                None => others.push(brace.clone()),
            }
        }
        Self { text, blanks, others }
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.blanks.iter().flat_map(|blank| blank.meaning.columns()).copied()
    }

    pub fn fill(&self, values: Values) -> Result<Vec<u8>> {
        let mut filled = Vec::with_capacity(self.text.bytes.len());
        let mut done = 0;
        for blank in &self.blanks {
            filled.extend(&self.text.bytes[done..blank.brace.range.start]);
            let elements = self.elements(blank, values)?;
            filled.extend(
                match &blank.meaning {
                    Meaning::Array(array) => {
                        self.list_at(blank).of(&elements, array.shape.as_deref().unwrap_or_default())
                    }
                    // -2**2 is -4.
                    _ if elements[0].starts_with('-') && self.text.is_raised(&blank.brace) => {
                        format!("({})", elements[0])
                    }
                    _ => elements.concat(),
                }
                .bytes(),
            );
            done = blank.brace.range.end;
        }
        filled.extend(&self.text.bytes[done..]);
        Ok(filled)
    }

    /// An argument that is nothing but an array gives one for each element.
    pub fn fill_words(&self, values: Values) -> Result<Vec<String>> {
        match &self.blanks[..] {
            [blank] if blank.brace.range == (0..self.text.bytes.len()) => self.elements(blank, values),
            _ => Ok(vec![String::from_utf8_lossy(&self.fill(values)?).into_owned()]),
        }
    }

    fn elements(&self, blank: &Blank, values: Values) -> Result<Vec<String>> {
        let spell = |given: Given| self.spell(blank, given);
        match &blank.meaning {
            Meaning::Column(_) | Meaning::Array(_) => {
                blank.meaning.columns().iter().map(|&k| spell(values.given(k))).collect()
            }
            Meaning::Id(place) => {
                Ok(vec![spell(Given::Digits(values.rows.ids(values.node)[*place].as_deref().unwrap_or_default()))?])
            }
            Meaning::Folder => Ok(vec![spell(Given::Text(&values.folder.to_string_lossy()))?]),
            Meaning::LeftBrace => Ok(vec!["{".into()]),
        }
    }

    pub fn spell(&self, blank: &Blank, given: Given) -> Result<String> {
        let Some(format) = &blank.format else { return Ok(given.spell()) };
        format.apply(given).map_err(|cause| Error::Input(format!("{}: {cause}", self.text.place_of(&blank.brace))))
    }

    fn list_at(&self, blank: &Blank) -> List {
        let before = self.text.before(&blank.brace).trim_ascii_end();
        let is_code = matches!(self.text.language, Language::Script | Language::R);
        let is_opened = before.ends_with(b"[")
            || before.ends_with(b"(/")
            || (before.ends_with(b"(") && self.text.language != Language::Shell && !(is_code && opens_call(before)));
        match self.text.language {
            // As in OpenFOAM's lists, round brackets alone do not call for commas.
            Language::Other if before.ends_with(b"(") => List::Joined(" "),
            _ if is_opened || before.ends_with(b"{") => List::Joined(", "),
            Language::Csv => List::Joined(","),
            Language::Word if before.starts_with(b"-") && before.ends_with(b"=") => List::Joined(","),
            Language::Script | Language::Settings if !self.text.is_quoted(&blank.brace) => List::Nested("[", "]"),
            Language::R if !self.text.is_quoted(&blank.brace) => List::Nested("c(", ")"),
            Language::Other if blank.format.as_ref().is_some_and(|format| format.width.is_some()) => List::Joined(""),
            _ => List::Joined(" "),
        }
    }
}

/// `mean(` takes the array as one argument, and R's `c(` as many.
fn opens_call(before: &[u8]) -> bool {
    let name = before.iter().rev().skip(1).take_while(|&&byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte));
    !matches!(Vec::from_iter(name)[..], [] | [b'c'])
}

impl Blank {
    fn of(brace: &Brace, names: &Names, language: Language) -> Option<Self> {
        if let Some(meaning) = names.find(&brace.content) {
            return Some(Self { brace: brace.clone(), meaning, format: None });
        }
        let (name, specification) = brace.content.rsplit_once(':')?;
        let has_dicts = matches!(language, Language::Word | Language::Script | Language::Settings | Language::R);
        let format = Format::parse(specification).filter(|format| !(has_dicts && format.is_number()))?;
        Some(Self { brace: brace.clone(), meaning: names.find(name)?, format: Some(format) })
    }
}

impl List {
    /// The elements are in row-major order.
    fn of(self, elements: &[String], shape: &[usize]) -> String {
        match (self, shape) {
            (Self::Joined(separator), _) => elements.join(separator),
            (Self::Nested(open, close), [rows, inner @ ..]) if !inner.is_empty() => {
                let rows: Vec<String> = elements.chunks(elements.len() / rows).map(|row| self.of(row, inner)).collect();
                format!("{open}{}{close}", rows.join(", "))
            }
            (Self::Nested(open, close), _) => format!("{open}{}{close}", elements.join(", ")),
        }
    }
}
