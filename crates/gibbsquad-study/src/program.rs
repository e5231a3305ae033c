//! A simulator that is a program, and what each of its runs is started with.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::path::{Path, PathBuf, absolute};
use std::time::Duration;

use super::sources::Sources;
use gibbsquad_quadrature::{CHAIN, DRAW, NODE};
use gibbsquad_quadrature::{Error, NodeRows, Result};

const DIR: &str = ".dir";

/// A program that is started once for each node, without a shell.
#[derive(Debug, Clone, PartialEq)]
pub struct Program {
    /// The program and its arguments, in which `{name}` stands for a column, and `{.dir}` for the run's own folder.
    pub command: Vec<String>,
    /// A file that is filled in likewise, under its own name in that folder. The command then runs there.
    pub template: Option<PathBuf>,
    /// The file in which a run leaves its result, if it does not print it. It may hold `{name}` too.
    pub result: Option<String>,
    /// Ends a run, and all that it started, after so long.
    pub timeout: Option<Duration>,
    /// The most runs at a time.
    pub jobs: usize,
}

/// A program that has been checked, with its files found.
pub(super) struct Prepared<'a> {
    pub program: &'a Program,
    /// As it is started.
    pub command: Vec<String>,
    pub template: Option<Template>,
    pub sources: Sources,
}

pub(super) struct Template {
    path: PathBuf,
    pub name: OsString,
    pub text: Vec<u8>,
    pub permissions: Permissions,
}

/// The values that one run fills in.
pub(super) struct Blanks(HashMap<String, String>);

impl Program {
    /// One run at a time, for as long as it takes.
    pub fn new(command: Vec<String>) -> Self {
        Self { command, template: None, result: None, timeout: None, jobs: 1 }
    }

    /// Every file that it is seen to need.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.command.iter().map(PathBuf::from).chain(self.template.clone()).filter(|path| path.is_file()).collect()
    }

    pub(super) fn prepare(&self) -> Result<Prepared<'_>> {
        let (Some((name, arguments)), 1..) = (self.command.split_first(), self.jobs) else {
            return Err(Error::Input("a simulator needs a command, and at least one job".into()));
        };
        let executable = which::which(name).ok().and_then(|path| absolute(path).ok());
        let executable = executable.ok_or_else(|| Error::Input(not_found(name)))?;
        let template = self.template.as_deref().map(Template::read).transpose()?;
        let is_input =
            |word: &str| self.result.as_deref() != Some(word) && !template.as_ref().is_some_and(|t| t.is(word));
        // Where the command runs in another folder, the files that it names here are given in full.
        let placed = |word: &String| match (&template, absolute(word)) {
            (Some(template), _) if template.is(word) => template.name.display().to_string(),
            (Some(_), Ok(path)) if is_input(word) && path.is_file() => path.display().to_string(),
            _ => word.clone(),
        };
        let first = match &template {
            Some(template) if template.is(&executable) => format!("{{{DIR}}}/{}", template.name.display()),
            _ => executable.display().to_string(),
        };
        let command = [first].into_iter().chain(arguments.iter().map(placed)).collect();
        let words = serde_json::json!([self.command, self.result]).to_string();
        let texts = [("the command", words.as_bytes())].into_iter();
        let texts = texts.chain(template.iter().map(|template| ("the template", &template.text[..])));
        let sources = Sources::new(texts, (name, &executable), arguments, is_input);
        Ok(Prepared { program: self, command, template, sources })
    }
}

impl Template {
    fn read(path: &Path) -> Result<Self> {
        let read = || {
            let text = fs::read(path)?;
            let permissions = path.metadata()?.permissions();
            let name = path.file_name().unwrap_or_default().to_owned();
            Ok(Self { path: path.canonicalize()?, name, text, permissions })
        };
        read().map_err(|cause: std::io::Error| Error::Os(format!("{}: cannot read: {cause}", path.display())))
    }

    /// Whether a word of the command means it, here or in a run's folder.
    fn is(&self, word: impl AsRef<Path>) -> bool {
        let word = word.as_ref();
        word.strip_prefix(".").unwrap_or(word) == self.name || word.canonicalize().is_ok_and(|path| path == self.path)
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

impl Prepared<'_> {
    /// A note on each pair of braces that would name a column but for its letter case or its spaces.
    ///
    /// A template that fills in nothing is an error, as it would give every run the same parameters.
    pub fn check_blanks(&self, rows: &NodeRows) -> Result<Vec<String>> {
        let blanks = Blanks::of(rows, 0, Path::new(""));
        if let Some(template) = self.template.as_ref().filter(|t| blanks.fill_bytes(&t.text) == t.text) {
            let name = template.name.display();
            let example = rows.names[0].escape_debug();
            return Err(Error::Input(format!("{name}: the template names no column, as {{{example}}} would")));
        }
        let template = self.template.iter().map(|template| String::from_utf8_lossy(&template.text).into_owned());
        let text = self.program.command.iter().cloned().chain(template).collect::<Vec<_>>().join(" ").replace("${", "");
        let braced: BTreeSet<&str> =
            text.split('{').skip(1).filter_map(|piece| Some(piece.split_once('}')?.0)).collect();
        let note = |word: &str| {
            let name = rows.names.iter().find(|name| name.eq_ignore_ascii_case(word.trim()))?;
            Some(format!("{{{word}}} is not filled in; the column is {{{name}}}"))
        };
        Ok(braced.into_iter().filter(|&word| !blanks.0.contains_key(word)).filter_map(note).collect())
    }
}

impl Blanks {
    pub fn of(rows: &NodeRows, node: usize, folder: &Path) -> Self {
        let mut blanks = HashMap::new();
        for (name, &value) in rows.names.iter().zip(rows.points.row(node)) {
            blanks.insert(name.clone(), gibbsquad_io::spell_number(value));
        }
        for (name, id) in [NODE, DRAW, CHAIN].into_iter().zip(rows.ids(node)) {
            blanks.extend(id.map(|id| (name.to_owned(), id)));
        }
        blanks.insert(DIR.into(), folder.display().to_string());
        Self(blanks)
    }

    pub fn fill(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.fill_bytes(text.as_bytes())).into_owned()
    }

    /// Other braces stay, and so does any encoding that agrees with ASCII.
    pub fn fill_bytes(&self, text: &[u8]) -> Vec<u8> {
        let mut pieces = text.split(|&byte| byte == b'{');
        let mut filled = pieces.next().unwrap_or_default().to_vec();
        for piece in pieces {
            let end = piece.iter().position(|&byte| byte == b'}');
            let name = end.and_then(|end| str::from_utf8(&piece[..end]).ok());
            match name.and_then(|name| self.0.get(name)).zip(end) {
                Some((value, end)) => filled.extend([value.as_bytes(), &piece[end + 1..]].concat()),
                None => filled.extend([b"{", piece].concat()),
            }
        }
        filled
    }
}
