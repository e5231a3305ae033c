//! Braces that look meant for us and cannot be filled as meant. They are found before any run is paid for.

use std::collections::HashSet;
use std::sync::LazyLock;

use gibbsquad_core::{Column, Remedy, Sample, extent};
use gibbsquad_quadrature::wording::named;
use gibbsquad_quadrature::{Error, Result};
use regex::bytes::Regex;

use super::blanks::{Blank, Form};
use super::braces::{Brace, Language, Text, pattern, root_of};
use super::names::{LEFT_BRACE, Names};
use super::numbers::Given;

/// A format that moves a value by more than this share of its column's sd is worth a note.
const NOTABLE_ROUNDING: f64 = 0.05;

/// The draws on which a format's rounding is measured.
const ROUNDED_DRAWS: usize = 200;

/// Those that YAML 1.1 reads as true, false or null.
const YAML_WORDS: [&str; 7] = ["yes", "no", "on", "off", "true", "false", "null"];

/// A name with any subscripts, and then any format or simple arithmetic.
static NAME_LIKE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*(\.?[A-Za-z_\x80-\xff][\w.\x80-\xff]*(?:-[A-Za-z]\w*)*(?:\[[\w, .-]+\]|\([0-9, ]+\))*)\s*([:!|,][^\s:]*|\s?[-+*/]\s?[0-9.]+)?\s*$",
    )
});
static FORMAT_LIKE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[:|,](%.*|[A-Za-z]{1,2}[0-9]+\.[0-9]+|[0-9,]*\.?[0-9]+[A-Za-z%]{1,2})$"));
static LATEX_COMMAND: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\[A-Za-z]+\z"));
static READS_INPUT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)stdin|\bread\s|\binput\("));

/// What could be filled in, and what is.
pub(super) struct Review<'a> {
    pub sample: &'a Sample,
    pub names: &'a Names,
    pub forms: Vec<&'a Form>,
    /// The columns that some braces or Jinja template passes on.
    pub passed: HashSet<usize>,
}

impl Review<'_> {
    /// The notes are on what may be meant.
    pub fn check(&self) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        for form in &self.forms {
            let mut seen = HashSet::new();
            for blank in &form.blanks {
                self.check_levels(form, blank)?;
                if seen.insert(&blank.brace.content) {
                    notes.extend(self.check_format(form, blank)?);
                    notes.extend(doubled(&form.text, blank));
                }
            }
            let mut seen = HashSet::new();
            for brace in form.others.iter().filter(|brace| seen.insert((&brace.content, form.text.is_commented(brace))))
            {
                notes.extend(self.check_other(&form.text, brace)?);
            }
            self.check_dollars(&form.text)?;
        }
        notes.dedup();
        Ok(notes)
    }

    /// A file that the command names, and that is no template.
    pub fn check_named(&self, text: Text) -> Result<()> {
        // Such a script may fill in braces of its own.
        if text.language.is_code() && READS_INPUT.is_match(&text.bytes) {
            return Ok(());
        }
        let form = Form::new(text, self.names);
        let is_missed = |blank: &&Blank| {
            let is_own = || form.text.is_commented(&blank.brace) || form.text.defines(root_of(&blank.brace.content));
            blank.meaning.columns().iter().any(|column| !self.passed.contains(column)) && !is_own()
        };
        let Some(blank) = form.blanks.iter().find(is_missed) else { return Ok(()) };
        let cause = format!("{} would not be filled in, as that file is no template", form.text.place_of(&blank.brace));
        Err(Error::Undecided(cause, Remedy::Template(form.text.name.clone())))
    }

    fn check_other(&self, text: &Text, brace: &Brace) -> Result<Option<String>> {
        let Some(parts) = NAME_LIKE.captures(brace.content.as_bytes()) else { return Ok(None) };
        let name = &*String::from_utf8_lossy(&parts[1]);
        let suffix = parts.get(2).map_or(&[][..], |suffix| suffix.as_bytes());
        let Some((fault, remedy)) = self.fault(name, suffix, brace, text) else { return Ok(None) };
        if LATEX_COMMAND.is_match(text.before(brace)) || self.forms.iter().any(|form| form.text.defines(root_of(name)))
        {
            return Ok(None);
        }
        let place = text.place_of(brace);
        if text.is_commented(brace) {
            return Ok(Some(format!("{place} is not filled in; {fault}")));
        }
        let cause = format!("{place} cannot be filled in: {fault}");
        Err(match remedy {
            Some(remedy) => Error::Undecided(cause, remedy),
            None => Error::Input(format!("{cause}. If the brace is the program's own, write it as {{{LEFT_BRACE}}}")),
        })
    }

    /// What is wrong with a name and what follows it, if they look meant for us.
    fn fault(&self, name: &str, suffix: &[u8], brace: &Brace, text: &Text) -> Option<(String, Option<Remedy>)> {
        let told = |fault: String| Some((fault, None));
        if let Some(meaning) = self.names.find(name) {
            let is_passed = meaning.columns().iter().all(|column| self.passed.contains(column));
            return match suffix.trim_ascii_start().first() {
                Some(_) if FORMAT_LIKE.is_match(suffix) => {
                    told(format!("formats are Python's, as in {{{name}:10.4f}}"))
                }
                Some(b'-' | b'+' | b'*' | b'/') if !is_passed => told("arithmetic needs a template named .j2".into()),
                None if text.before(brace).ends_with(b"{") => told("double braces need a template named .j2".into()),
                None => told(format!("write {{{name}}}, with no spaces")),
                Some(_) => None,
            };
        }
        if !(suffix.is_empty() || suffix.starts_with(b":") && suffix.iter().any(u8::is_ascii_digit)) {
            return None;
        }
        let variable = Column::parse_all(&[name]).pop()?.variable;
        let is_it = |(other, _): &&(String, String)| {
            other == name
                || other.strip_prefix(&variable).is_some_and(|rest| rest.starts_with(['[', '.']) || rest.is_empty())
        };
        let own_id = format!(".{name}");
        if self.names.exactly(&own_id).is_some() {
            return told(format!("write {{{own_id}}}"));
        }
        if let Some((column, kind)) = self.sample.remarks.left_out.iter().find(is_it) {
            return Some((
                format!("the {kind} column {column:?} was left out of the draws"),
                Some(Remedy::Select(variable)),
            ));
        }
        if let Some(array) = self.names.array(&variable) {
            let elements = named(array.columns.iter().map(|&column| &self.sample.names()[column]));
            return told(format!("the elements of {variable} are {elements}"));
        }
        if name == gibbsquad_quadrature::CHAIN {
            return told("the draws have no chains".into());
        }
        let nearest = self.names.all().filter_map(|known| Some((distance(name, known)?, known))).min()?.1;
        told(format!("there is no such column, but there is {{{nearest}}}"))
    }

    /// A shell gives an unset variable as nothing, without a word.
    fn check_dollars(&self, text: &Text) -> Result<()> {
        for brace in text.braces.iter().filter(|brace| text.follows_dollar(brace) && !text.is_commented(brace)) {
            let name = &brace.content;
            let columns = self.names.find(name).map_or(Vec::new(), |meaning| meaning.columns().to_vec());
            let is_set =
                || std::env::var_os(name).is_some() || self.forms.iter().any(|form| form.text.defines(root_of(name)));
            if columns.iter().any(|column| !self.passed.contains(column)) && !is_set() {
                let place = text.place_of(brace).replace(": {", ": ${");
                return Err(Error::Input(format!(
                    "{place} stays as it is, and nothing sets it; for the column, write {{{name}}}"
                )));
            }
        }
        Ok(())
    }

    /// A level must stay text where it stands in a script.
    fn check_levels(&self, form: &Form, blank: &Blank) -> Result<()> {
        let text = &form.text;
        let is_special = |c: char| match text.language {
            Language::Shell if text.is_quoted(&blank.brace) => "\"'`$\\\n".contains(c),
            Language::Shell => "\"'`$\\\n;&|<>()*?#~ \t".contains(c),
            Language::Script | Language::R => "\"'`\\\n".contains(c),
            _ => c == '\n',
        };
        let levels = blank.meaning.columns().iter().flat_map(|&k| self.sample.columns()[k].levels.as_deref());
        let is_flag = |level: &&String| YAML_WORDS.iter().any(|word| level.eq_ignore_ascii_case(word));
        if text.language == Language::Settings
            && !text.is_quoted(&blank.brace)
            && !levels.clone().flatten().all(|level| is_flag(&level))
            && let Some(level) = levels.clone().flatten().find(is_flag)
        {
            let place = text.place_of(&blank.brace);
            return Err(Error::Input(format!(
                "{place}: YAML would not read the level {level:?} as text; put it in quotes"
            )));
        }
        match levels.flatten().find(|level| level.contains(is_special)) {
            Some(level) => Err(Error::Input(format!(
                "{}: the level {level:?} would not stay one piece of text there; pass it as an argument of its own",
                text.place_of(&blank.brace)
            ))),
            None => Ok(()),
        }
    }

    /// Whether every draw fits the format, and keeps something of its value.
    fn check_format(&self, form: &Form, blank: &Blank) -> Result<Option<String>> {
        let mut note = None;
        for &k in blank.meaning.columns().iter().filter(|_| blank.format.is_some()) {
            let levels =
                self.sample.columns()[k].levels.iter().flat_map(|levels| levels.iter()).map(|level| Given::Text(level));
            let digits = self.sample.long_integers().get(&k).into_iter().flatten().map(|digits| Given::Digits(digits));
            let texts = levels.chain(digits).map(|given| form.spell(blank, given)).collect::<Result<Vec<_>>>()?;
            if !texts.is_empty() {
                continue;
            }
            let values = self.sample.points().column(k);
            let (low, high) = extent(&values);
            let mut rounding: f64 = 0.0;
            let mut spellings = HashSet::new();
            for value in values.iter().copied().step_by(values.len().div_ceil(ROUNDED_DRAWS)).chain([low, high]) {
                let spelled = form.spell(blank, Given::Number(value))?;
                rounding = rounding.max(spelled.trim().parse().map_or(0.0, |read: f64| (read - value).abs()));
                spellings.insert(spelled.trim().trim_start_matches('-').to_owned());
            }
            let place = form.text.place_of(&blank.brace);
            let share = rounding / self.sample.standardiser(k).sd();
            if share > NOTABLE_ROUNDING && low < high && spellings.len() == 1 {
                let same = spellings.into_iter().collect::<String>();
                return Err(Error::Input(format!(
                    "{place} gives {same} for every draw; use more digits, or the format e"
                )));
            } else if share > NOTABLE_ROUNDING && low < high {
                note = Some(format!("{place} rounds by up to {share:.2} of the column's sd"));
            }
        }
        Ok(note)
    }
}

/// `{{rate}}` gives `{1.5}`, which is right in C and in SPICE.
fn doubled(text: &Text, blank: &Blank) -> Option<String> {
    let is_doubled = text.before(&blank.brace).ends_with(b"{") && text.after(&blank.brace).starts_with(b"}");
    is_doubled.then(|| {
        format!(
            "{} keeps the outer braces around it; only a template named .j2 drops them",
            text.place_of(&blank.brace)
        )
    })
}

/// How many slips of the hand lie between two names, if they are few enough for one to mean the other.
fn distance(written: &str, known: &str) -> Option<usize> {
    let fold = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    if written.len().abs_diff(known.len()) > 4 || written.starts_with('.') != known.starts_with('.') {
        return None;
    }
    let (written, known) = (fold(written), fold(known));
    let has_same_stem =
        written.trim_end_matches(|c: char| c.is_ascii_digit()) == known.trim_end_matches(|c: char| c.is_ascii_digit());
    let most = match written.chars().count().max(known.chars().count()) {
        _ if has_same_stem => 2,
        0..3 => 0,
        3..7 => 1,
        _ => 2,
    };
    Some(strsim::osa_distance(&written, &known)).filter(|&slips| slips <= most)
}
