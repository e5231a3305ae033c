//! What each run is started with: its command and its files, with the node's values filled in.

mod blanks;
mod braces;
mod jinja;
mod mistakes;
mod names;
mod numbers;
mod placing;
mod templates;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf, absolute};

use gibbsquad_core::Sample;
use gibbsquad_quadrature::{Error, Result};

use self::blanks::Form;
use self::braces::{Language, Text};
use self::mistakes::Review;
use self::names::Names;
pub(super) use self::names::Values;
use self::placing::Placing;
pub(super) use self::placing::StandIn;
use self::templates::{Content, Entry};
use super::Program;
use super::sources::{members, mentions};

/// What messages call the arguments.
const COMMAND: &str = "the command";

/// A larger file that the command names is not searched for braces.
const MOST_SEARCHED_BYTES: u64 = 1 << 24;

/// A program that has been checked against the draws.
pub(super) struct Input {
    pub executable: PathBuf,
    /// The executable, if it is among the templates.
    own_executable: Option<PathBuf>,
    arguments: Vec<Form>,
    results: Vec<Form>,
    pub templates: Vec<Entry>,
    pub stand_ins: BTreeMap<PathBuf, StandIn>,
    pub notes: Vec<String>,
}

/// The names in a program's braces and Jinja templates.
pub(super) fn names_in(program: &Program, study: &Path) -> Result<Vec<String>> {
    let mut texts = words(&program.command);
    texts.extend(words(&program.results));
    let mut names = HashSet::new();
    for entry in templates::read(&program.templates, study)? {
        match entry.content {
            Content::Text(text) => texts.push(text),
            Content::Jinja(jinja) => names.extend(jinja.names),
            _ => {}
        }
    }
    for text in &texts {
        for brace in text.braces.iter().filter(|brace| !text.follows_dollar(brace) && !text.is_interpolated(brace)) {
            names.insert(brace.content.clone());
            names.extend(
                brace
                    .content
                    .rsplit_once(':')
                    .filter(|(_, it)| numbers::Format::parse(it).is_some())
                    .map(|(name, _)| name.to_owned()),
            );
        }
    }
    Ok(names.into_iter().collect())
}

/// A word after `-c` or `-e` is a script.
fn words(words: &[String]) -> Vec<Text> {
    let language = |at: usize| {
        let program =
            at.checked_sub(2).map(|at| Path::new(&words[at]).file_name().unwrap_or_default().to_string_lossy());
        let follows_option = at > 1 && words[at - 1].starts_with('-') && words[at - 1].ends_with(['c', 'e']);
        match program.filter(|_| follows_option).as_deref() {
            Some("sh" | "bash" | "dash" | "zsh" | "ksh") => Language::Shell,
            Some("Rscript" | "R") => Language::R,
            Some(name) if ["python", "julia", "node", "perl", "ruby"].iter().any(|it| name.starts_with(it)) => {
                Language::Script
            }
            _ => Language::Word,
        }
    };
    words.iter().enumerate().map(|(at, word)| Text::new(COMMAND, word.clone().into_bytes(), language(at))).collect()
}

impl Input {
    /// `study` is the study's folder.
    pub fn new(program: &Program, sample: &Sample, study: &Path) -> Result<Self> {
        let Some(name) = program.command.first().filter(|_| program.jobs > 0) else {
            return Err(Error::Input("a simulator needs a command, and at least one job".into()));
        };
        let names = Names::of(sample);
        let mut templates = templates::read(&program.templates, study)?;
        for entry in &mut templates {
            entry.resolve(&names);
        }
        // A result that a trial left among the support files must not pass for a run's own.
        let is_result = |path: &Path| Placing { templates: &[], results: &program.results }.is_result(path);
        templates.retain(|entry| entry.is_filled() || !is_result(&entry.target));

        let placing = Placing { templates: &templates, results: &program.results };
        let own_executable = placing.template(name).filter(|_| name.contains(std::path::is_separator));
        let found =
            own_executable.map(|entry| entry.source.clone()).or_else(|| absolute(which::which(name).ok()?).ok());
        let mut placed = Vec::new();
        let mut arguments = Vec::new();
        for (word, text) in program.command.iter().zip(words(&program.command)).skip(1) {
            let moved = placing.word(word).filter(|_| !templates.is_empty());
            placed.push(moved.clone().unwrap_or_else(|| word.clone()));
            let mut text = moved.clone().map_or(text, |word| Text::new(COMMAND, word.into_bytes(), Language::Word));
            // Braces in the name of the working directory are not ours.
            text.braces.retain(|_| moved.is_none());
            arguments.push(Form::new(text, &names));
        }
        let mut input = Self {
            executable: found.ok_or_else(|| Error::Input(not_found(name)))?,
            own_executable: own_executable.map(|entry| entry.target.clone()),
            arguments,
            results: words(&program.results).into_iter().map(|text| Form::new(text, &names)).collect(),
            stand_ins: if templates.is_empty() { BTreeMap::new() } else { placing.stand_ins(&placed) },
            notes: Vec::new(),
            templates,
        };
        input.notes = input.review(program, sample, &names, study)?;
        Ok(input)
    }

    fn review(&self, program: &Program, sample: &Sample, names: &Names, study: &Path) -> Result<Vec<String>> {
        let mut forms: Vec<&Form> = self.arguments.iter().chain(&self.results).collect();
        let mut passed = HashSet::new();
        for entry in &self.templates {
            match &entry.content {
                Content::Form(form) => forms.push(form),
                Content::Jinja(jinja) => {
                    let meanings = jinja.names.iter().filter_map(|name| names.find(name));
                    passed.extend(meanings.flat_map(|meaning| meaning.columns().to_vec()));
                }
                _ => {}
            }
        }
        passed.extend(forms.iter().flat_map(|form| form.columns()));
        let review = Review { sample, names, forms, passed };
        let notes = review.check()?;
        for path in self.named_files(program, study, !review.passed.is_empty()) {
            if let Some(bytes) = std::fs::read(&path).ok().filter(|bytes| !bytes.contains(&0)) {
                let language = Language::of_file(&path, &bytes);
                review.check_named(Text::new(path.display().to_string(), bytes, language))?;
            }
        }
        // Every run would get the same parameters.
        let is_idle =
            !self.templates.iter().any(|entry| entry.is_filled() || entry.is_folder()) && review.passed.is_empty();
        if let Some(template) = self.templates.first().filter(|_| is_idle) {
            let name = template.name.display();
            let example = sample.names()[0].escape_debug();
            return Err(Error::Input(format!("{name}: the template names no column, as {{{example}}} would")));
        }
        Ok(notes)
    }

    /// The small files that the command names and that are no templates, and perhaps those `within_folders` too.
    fn named_files(&self, program: &Program, study: &Path, within_folders: bool) -> Vec<PathBuf> {
        let placing = Placing { templates: &self.templates, results: &program.results };
        let named = mentions(&program.command).filter(|word| placing.template(word).is_none()).map(PathBuf::from);
        let with_members =
            |path: PathBuf| if path.is_dir() && within_folders { members(&path, study) } else { vec![path] };
        let is_small = |path: &PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.len() <= MOST_SEARCHED_BYTES);
        named.flat_map(with_members).filter(|path| is_small(path) && !placing.is_result(path)).collect()
    }

    /// Whether the command runs in the run's own folder, and not in the working directory.
    pub fn runs_in_folder(&self) -> bool {
        !self.templates.is_empty()
    }

    pub fn command(&self, values: Values) -> Result<Vec<String>> {
        let executable =
            self.own_executable.as_ref().map_or_else(|| self.executable.clone(), |own| values.folder.join(own));
        let mut command = vec![executable.display().to_string()];
        for argument in &self.arguments {
            command.extend(argument.fill_words(values)?);
        }
        Ok(command)
    }

    pub fn results(&self, values: Values) -> Result<Vec<String>> {
        self.results.iter().map(|result| Ok(String::from_utf8_lossy(&result.fill(values)?).into_owned())).collect()
    }
}

fn not_found(name: &str) -> String {
    if Path::new(name).is_file() && !name.contains(std::path::is_separator) {
        format!("there is no program {name:?} on the PATH; for the file here, write ./{name}")
    } else if Path::new(name).is_file() {
        format!("{name} is not executable; put its interpreter before it, such as python or sh")
    } else {
        format!("there is no program {name:?}; give the program and each argument as a word of its own")
    }
}
