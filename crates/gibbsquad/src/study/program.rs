//! A simulator that is a program: what each run is started with, and what identifies it.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf, absolute};
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::Signature;
use crate::nodes::{CHAIN, DRAW, NODE};
use crate::saved::checkpoint_v1::hex;
use crate::{Error, NodeRows, Result};

const DIR: &str = ".dir";

/// A larger file is known by its size and its start.
const HASHED_BYTES: u64 = 1 << 28;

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
    /// Its file name and content.
    pub template: Option<(OsString, Vec<u8>)>,
    /// The program and the first file among its arguments, which is taken for its script; and the other files there.
    scripts: Vec<(String, PathBuf)>,
    files: Vec<(String, PathBuf)>,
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
        let executable =
            which::which(name).and_then(|path| absolute(path).map_err(|_| which::Error::CannotCanonicalize));
        let executable = executable.map_err(|_| Error::Input(not_found(name)))?;
        let read = |path: &PathBuf| {
            let content =
                fs::read(path).map_err(|cause| Error::Os(format!("{}: cannot read: {cause}", path.display())))?;
            Ok::<_, Error>((path.file_name().unwrap_or_default().to_owned(), content))
        };
        let template = self.template.as_ref().map(read).transpose()?;
        let mut prepared = Prepared {
            program: self,
            command: vec![executable.display().to_string()],
            template,
            scripts: vec![(name.clone(), executable)],
            files: Vec::new(),
        };
        arguments.iter().for_each(|argument| prepared.add(argument));
        Ok(prepared)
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
    /// Where the command runs in another folder, the files that it names here are given in full.
    fn add(&mut self, argument: &str) {
        let template = self.template.as_ref().map(|(name, _)| name.as_os_str());
        let is_template =
            self.program.template.as_deref() == Some(Path::new(argument)) || template == Some(OsStr::new(argument));
        if let Some(name) = template.filter(|_| is_template) {
            return self.command.push(name.display().to_string());
        }
        let is_input = Path::new(argument).is_file() && self.program.result.as_deref() != Some(argument);
        let Some(path) = absolute(argument).ok().filter(|_| is_input) else {
            return self.command.push(argument.into());
        };
        self.command.push(if template.is_some() { path.display().to_string() } else { argument.into() });
        let kind = if self.scripts.len() < 2 { &mut self.scripts } else { &mut self.files };
        kind.push((argument.into(), path));
    }

    pub fn signature(&self) -> Signature {
        let words = serde_json::json!([self.program.command, self.program.result]).to_string();
        let mut signature = Signature::from([("the command".into(), hex(Sha256::new_with_prefix(words)))]);
        signature
            .extend(self.template.iter().map(|(_, text)| ("the template".into(), hex(Sha256::new_with_prefix(text)))));
        signature.extend(self.scripts.iter().chain(&self.files).map(|(name, path)| (name.clone(), digest(path))));
        signature
    }

    /// Once a run has ended, a `signature` from before it without the files that it wrote, such as a log.
    pub fn settled(&self, mut signature: Signature) -> Signature {
        for (name, path) in &self.files {
            if signature.get(name) != Some(&digest(path)) {
                signature.remove(name);
            }
        }
        signature
    }

    /// A template that fills in nothing would give every run the same parameters.
    pub fn check_template(&self, rows: &NodeRows) -> Result<()> {
        match (&self.program.template, &self.template) {
            (Some(path), Some((_, text))) if Blanks::of(rows, 0, Path::new("")).fill_bytes(text) == *text => {
                let (path, example) = (path.display(), rows.names[0].escape_debug());
                Err(Error::Input(format!("{path}: the template names no column, as {{{example}}} would")))
            }
            _ => Ok(()),
        }
    }
}

fn digest(path: &Path) -> String {
    let mut content = Vec::new();
    let size =
        File::open(path).and_then(|file| (&file).take(HASHED_BYTES).read_to_end(&mut content).and(file.metadata()));
    hex(Sha256::new_with_prefix(content).chain_update(size.map_or(0, |metadata| metadata.len()).to_le_bytes()))
}

impl Blanks {
    pub fn of(rows: &NodeRows, node: usize, folder: &Path) -> Self {
        let ids = [NODE, DRAW, CHAIN]
            .into_iter()
            .zip(rows.ids(node))
            .filter_map(|(name, id)| Some((name.into(), id?.to_string())));
        let values = rows.points.row(node).iter().map(|&value| gibbsquad_io::spell_number(value));
        Self(
            rows.names
                .iter()
                .cloned()
                .zip(values)
                .chain(ids)
                .chain([(DIR.into(), folder.display().to_string())])
                .collect(),
        )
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
            match end.and_then(|end| Some((self.0.get(str::from_utf8(&piece[..end]).ok()?)?, &piece[end + 1..]))) {
                Some((value, rest)) => filled.extend([value.as_bytes(), rest].concat()),
                None => filled.extend([b"{", piece].concat()),
            }
        }
        filled
    }
}
