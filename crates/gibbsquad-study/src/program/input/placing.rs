//! Where a command runs in a folder of its own, what it names here must still be found.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf, absolute};

use super::templates::Entry;
use crate::program::sources::{is_script, mentions};

/// A larger file is linked and not copied.
const MOST_COPIED_BYTES: u64 = 1 << 24;

/// What a run's folder gets under a name that the command uses.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::program) enum StandIn {
    /// A folder for results, or an empty one.
    NewFolder,
    /// The program may write to it, and a copy keeps runs apart.
    Copy(PathBuf),
    Link(PathBuf),
}

pub(super) struct Placing<'a> {
    pub templates: &'a [Entry],
    pub results: &'a [String],
}

impl Placing<'_> {
    /// The template that a word of the command means, here or in a run's folder.
    pub fn template(&self, word: &str) -> Option<&Entry> {
        let path = Path::new(word);
        let source = path.canonicalize().ok();
        let is_source = |entry: &&Entry| source.as_ref() == Some(&entry.source);
        let is_target = |entry: &&Entry| !word.is_empty() && entry.target == plain(path);
        self.templates.iter().find(is_target).or_else(|| self.templates.iter().find(is_source))
    }

    /// The word as a run needs it, if that differs. The same goes for the value in `--option=value`.
    pub fn word(&self, word: &str) -> Option<String> {
        let value = word.split_once('=').map(|(option, value)| (&word[..=option.len()], value));
        let whole = self.path(word, Path::new(word).is_file());
        whole.or_else(|| value.and_then(|(option, value)| Some(format!("{option}{}", self.path(value, false)?))))
    }

    fn path(&self, word: &str, is_given_in_full: bool) -> Option<String> {
        let path = Path::new(word);
        if let Some(template) = self.template(word) {
            let target = if template.target.as_os_str().is_empty() { Path::new(".") } else { &template.target };
            return (plain(path) != template.target).then(|| target.display().to_string());
        }
        let leads_out = path.starts_with("..") && path.exists();
        let is_needed = (is_given_in_full || leads_out) && !self.is_result(path);
        is_needed.then(|| absolute(path).ok()).flatten().map(|path| path.display().to_string())
    }

    /// For the files and folders here that the `words` mention, but do not give in full.
    ///
    /// A word such as `run` may only happen to be a folder's name too, so the words themselves stay.
    pub fn stand_ins(&self, words: &[String]) -> BTreeMap<PathBuf, StandIn> {
        let mut stand_ins = BTreeMap::new();
        for mention in mentions(words).chain(self.results.iter().cloned()) {
            let path = plain(Path::new(&mention));
            let Some(Component::Normal(first)) = path.components().next() else { continue };
            let name = Path::new(first);
            let (Ok(metadata), Ok(full)) = (name.metadata(), absolute(name)) else { continue };
            if self.templates.iter().any(|entry| entry.target == name) || self.is_result(name) {
                continue;
            }
            let holds_results = self.results.iter().any(|result| plain(Path::new(result)).starts_with(name));
            let is_empty = || name.read_dir().is_ok_and(|mut entries| entries.next().is_none());
            let stand_in = if holds_results || is_empty() {
                StandIn::NewFolder
            } else if metadata.is_file() && metadata.len() <= MOST_COPIED_BYTES && !is_script(name) {
                StandIn::Copy(full)
            } else {
                StandIn::Link(full)
            };
            stand_ins.insert(name.to_owned(), stand_in);
        }
        stand_ins
    }

    pub fn is_result(&self, path: &Path) -> bool {
        self.results.iter().any(|result| plain(Path::new(result)) == plain(path))
    }
}

impl StandIn {
    pub fn make(&self, path: &Path) -> io::Result<()> {
        match self {
            Self::NewFolder => std::fs::create_dir_all(path),
            Self::Copy(source) => std::fs::copy(source, path).map(drop),
            #[cfg(unix)]
            Self::Link(source) => std::os::unix::fs::symlink(source, path),
            #[cfg(windows)]
            Self::Link(source) if source.is_dir() => std::os::windows::fs::symlink_dir(source, path),
            #[cfg(windows)]
            Self::Link(source) => std::os::windows::fs::symlink_file(source, path),
        }
    }
}

/// Without a leading `./`.
fn plain(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}
