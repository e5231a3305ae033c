//! What identifies a program: its command, and the files that the command is seen to name.
//!
//! Those may be its inputs, or its own logs and work files. Only the first runs can tell which.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::attempt::INPUT;
use super::folder::RUNS;
use super::input::Input;
use super::{Program, folder_files};
use crate::Signature;
use crate::saved::checkpoint_v1::hex;

/// A larger file is known by its size and its start, and so is a folder's content.
const HASHED_BYTES: u64 = 1 << 28;

/// The files that are looked at within a folder.
const MOST_MEMBERS: usize = 2000;

/// A file that changes during more of the first runs than this is one that the program writes.
const MOST_EARLY_EDITS: usize = 3;

const SCRIPT_ENDINGS: [&str; 14] =
    ["awk", "bash", "do", "jar", "jl", "js", "lua", "m", "pl", "py", "r", "rb", "sed", "sh"];

pub(super) struct Sources {
    /// The command and the filled templates, which are held in memory.
    texts: Signature,
    files: BTreeMap<String, Source>,
    study: PathBuf,
}

struct Source {
    path: PathBuf,
    digest: String,
    stamps: Stamps,
    role: Role,
}

/// Each file's size and time.
type Stamps = Vec<(u64, Option<SystemTime>)>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// No run has ended yet.
    Unknown,
    /// It has changed so many `times`, last when so many runs had `started`, and none that started later has ended.
    Changed {
        times: usize,
        started: usize,
        differs: bool,
    },
    Input,
    /// The program writes it.
    Output,
}

/// A change to an input.
pub(super) enum Edit {
    Now(String),
    /// It came after so many runs had started, and has only now been told from the program's own writing.
    Early(String, usize),
}

impl Sources {
    /// Files that are as the `earlier` signature has them are known to be inputs.
    pub fn new(program: &Program, input: &Input, study: &Path, earlier: Option<&Signature>) -> Self {
        let results = if program.results.len() > 1 {
            serde_json::json!(program.results)
        } else {
            serde_json::json!(program.results.first())
        };
        let words = serde_json::json!([program.command, results]).to_string();
        let mut texts = Signature::from([("the command".into(), hex(Sha256::new_with_prefix(words)))]);
        let filled: Vec<_> = input.templates.iter().filter(|entry| entry.is_filled()).collect();
        let content = filled
            .iter()
            .fold(Sha256::new(), |all, entry| all.chain_update(std::fs::read(&entry.source).unwrap_or_default()));
        texts.extend((!filled.is_empty()).then(|| ("the template".into(), hex(content))));

        let mut sources = Self { texts, files: BTreeMap::new(), study: study.to_owned() };
        let is_filled = |path: &Path| filled.iter().any(|entry| path.canonicalize().is_ok_and(|it| it == entry.source));
        if !is_filled(&input.executable) {
            sources.add(&program.command[0], &input.executable, Role::Input);
        }
        for entry in input.templates.iter().filter(|entry| !entry.is_filled() && !entry.is_folder()) {
            sources.add(&entry.name.display().to_string(), &entry.source, Role::Input);
        }
        let own: BTreeSet<PathBuf> =
            folder_files(study).iter().chain([&study.to_owned()]).flat_map(|path| path.canonicalize()).collect();
        let is_template = |path: &Path| input.templates.iter().any(|entry| entry.source == path);
        for name in mentions(&program.command[1..]).filter(|name| !program.results.contains(name)) {
            let Ok(path) = Path::new(&name).canonicalize() else {
                // A wrapper such as `timeout` or `mpirun` names the real program.
                if let Ok(program) = which::which(&name) {
                    sources.add(&name, &program, Role::Input);
                }
                continue;
            };
            if !members(&path, study).is_empty() && !own.contains(&path) && !is_template(&path) {
                sources.add(&name, Path::new(&name), if is_script(&path) { Role::Input } else { Role::Unknown });
            }
        }
        for (name, source) in &mut sources.files {
            if earlier.and_then(|earlier| earlier.get(name)) == Some(&source.digest) {
                source.role = Role::Input;
            }
        }
        sources
    }

    fn add(&mut self, name: &str, path: &Path, role: Role) {
        let (stamps, digest) = (stamps(path, &self.study), content_digest(path, &self.study));
        self.files.entry(name.to_owned()).or_insert(Source { path: path.to_owned(), digest, stamps, role });
    }

    /// As all is now, without what the program may have written.
    pub fn signature(&self) -> Signature {
        let inputs = self.files.iter().filter(|(_, source)| matches!(source.role, Role::Input | Role::Unknown));
        self.texts
            .clone()
            .into_iter()
            .chain(inputs.map(|(name, source)| (name.clone(), source.digest.clone())))
            .collect()
    }

    /// Whether some other script, in or just below the working directory, is newer than the study's first run. The
    /// program may import it.
    pub fn may_have_newer_import(&self, input: &Input) -> bool {
        let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
        let Some(start) = modified(&self.study.join(RUNS).join("1").join(INPUT)) else { return false };
        let templates = input.templates.iter().map(|entry| entry.source.as_path());
        let known: BTreeSet<PathBuf> =
            self.paths().chain(templates).chain([self.study.as_path()]).flat_map(Path::canonicalize).collect();
        let is_other = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || entry.path().canonicalize().is_ok_and(|path| !known.contains(&path))
        };
        let mut entries =
            WalkDir::new(".").max_depth(2).into_iter().filter_entry(is_other).flatten().take(MOST_MEMBERS);
        entries.any(|entry| modified(entry.path()) > Some(start) && is_script(entry.path()))
    }

    /// The files and folders that the command names.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.values().map(|source| source.path.as_path())
    }

    /// Looks for changes, once so many runs have `started`.
    pub fn look(&mut self, started: usize) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (name, source) in self.files.iter_mut().filter(|(_, source)| source.role != Role::Output) {
            let now = stamps(&source.path, &self.study);
            if now == source.stamps {
                continue;
            }
            source.stamps = now;
            let digest = content_digest(&source.path, &self.study);
            let differs = std::mem::replace(&mut source.digest, digest) != source.digest;
            match source.role {
                _ if is_log(&source.path) => source.role = Role::Output,
                Role::Input => edits.extend(differs.then(|| Edit::Now(name.clone()))),
                Role::Unknown => source.role = Role::Changed { times: 1, started, differs },
                Role::Changed { times, differs: differed, .. } if times < MOST_EARLY_EDITS => {
                    source.role = Role::Changed { times: times + 1, started, differs: differs || differed };
                }
                Role::Changed { .. } | Role::Output => source.role = Role::Output,
            }
        }
        edits
    }

    /// After a [look](Self::look): a run has ended that started after so many `others`.
    pub fn run_ended(&mut self, others: usize, has_finished: bool) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (name, source) in &mut self.files {
            match source.role {
                Role::Unknown if has_finished => source.role = Role::Input,
                Role::Changed { started, differs, .. } if has_finished && started <= others => {
                    source.role = Role::Input;
                    edits.extend(differs.then(|| Edit::Early(name.clone(), started)));
                }
                _ => {}
            }
        }
        edits
    }

    /// Once no more runs will start, a file that changed once cannot be told from an edit.
    pub fn finish(&mut self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (name, source) in &mut self.files {
            if let Role::Changed { times, started, differs } = source.role {
                source.role = Role::Output;
                edits.extend((differs && times == 1).then(|| Edit::Early(name.clone(), started)));
            }
        }
        edits
    }
}

/// Each argument, the words within it as in `--file=a.sed`, `-Idata` or `sh -c 'sh a.sh'`, and the module after `-m`.
pub(super) fn mentions(arguments: &[String]) -> impl Iterator<Item = String> {
    let words =
        arguments.iter().flat_map(|argument| argument.split([' ', '=', ';', ',', '"', '\'', '(', ')', '<', '@', '\n']));
    let values = arguments.iter().filter_map(|argument| argument.strip_prefix('-')?.strip_prefix(char::is_alphabetic));
    let modules = arguments.windows(2).filter(|pair| pair[0] == "-m").map(|pair| pair[1].replace('.', "/"));
    let modules = modules.flat_map(|module| [format!("{module}.py"), format!("{module}/__main__.py")]);
    let all = arguments.iter().cloned().chain(words.chain(values).map(String::from)).chain(modules);
    all.filter(|word| !word.is_empty()).collect::<BTreeSet<_>>().into_iter()
}

/// The first files within a folder, but for hidden ones, caches and the `study`'s own.
///
/// The working directory and those above it have none: a word such as `/` or `.` says nothing of what a program reads.
pub(super) fn members(folder: &Path, study: &Path) -> Vec<PathBuf> {
    if folder.canonicalize().is_ok_and(|folder| std::env::current_dir().is_ok_and(|here| here.starts_with(folder))) {
        return Vec::new();
    }
    let study = study.canonicalize().ok();
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_hidden = entry.depth() > 0 && entry.file_name().to_string_lossy().starts_with(['.', '_']);
        let is_study = entry.file_type().is_dir() && entry.path().canonicalize().ok() == study;
        !(is_hidden || is_study)
    };
    let entries =
        WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted).flatten().take(MOST_MEMBERS);
    entries.map(walkdir::DirEntry::into_path).filter(|path| path.is_file()).collect()
}

/// Whether a file is code, by its ending or its `#!`.
pub(super) fn is_script(path: &Path) -> bool {
    let has_ending =
        path.extension().is_some_and(|ending| SCRIPT_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)));
    let has_shebang = || {
        let mut start = [0; 2];
        File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
    };
    path.is_file() && (has_ending || has_shebang())
}

/// Whether its name says that it is written to be read by people, and not by the program.
pub(super) fn is_log(path: &Path) -> bool {
    let is_among =
        |ending: &std::ffi::OsStr| ["log", "err", "pdf", "png", "svg"].iter().any(|it| ending.eq_ignore_ascii_case(it));
    path.extension().is_some_and(is_among)
}

fn stamps(path: &Path, study: &Path) -> Stamps {
    let stamp =
        |path: &PathBuf| path.metadata().map_or((0, None), |metadata| (metadata.len(), metadata.modified().ok()));
    members(path, study).iter().map(stamp).collect()
}

fn content_digest(path: &Path, study: &Path) -> String {
    if !path.is_dir() {
        return digest(path, path.metadata().map_or(0, |metadata| metadata.len()));
    }
    let members = members(path, study);
    let share = HASHED_BYTES / members.len().max(1) as u64;
    let add = |all: Sha256, member: &PathBuf| {
        let size = member.metadata().map_or(0, |metadata| metadata.len());
        all.chain_update(member.to_string_lossy().as_bytes())
            .chain_update(digest(member, size.min(share)))
            .chain_update(size.to_le_bytes())
    };
    hex(members.iter().fold(Sha256::new(), add))
}

/// Of the first so many bytes of a file.
pub(super) fn digest(path: &Path, size: u64) -> String {
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    if let Ok(mut start) = File::open(path).map(|file| file.take(size.min(HASHED_BYTES))) {
        while let Ok(count @ 1..) = start.read(&mut buffer) {
            hasher.update(&buffer[..count]);
        }
    }
    hex(hasher.chain_update(size.to_le_bytes()))
}
