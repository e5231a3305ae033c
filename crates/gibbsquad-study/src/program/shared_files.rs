//! Files outside the runs' own folders that several runs may write.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use walkdir::WalkDir;

use super::folder::JOURNAL;
use super::sources::{is_log, is_script};

/// So much of the working directory is watched, and for at most this share of the time.
const DEPTH: usize = 2;
const MOST_ENTRIES: usize = 2000;
const SHARE_OF_TIME: f64 = 0.05;

/// The scripts that are searched for paths are at most so large.
const MOST_SCRIPT_BYTES: u64 = 1 << 20;

/// Sees which files are rewritten. A log only grows, and a run's own file is written once.
pub(super) struct Rewrites {
    roots: Vec<PathBuf>,
    seen: HashMap<PathBuf, (u64, Option<SystemTime>)>,
    next_look: Instant,
}

impl Rewrites {
    /// Watches the working directory, the `named` paths, and the paths from the root that scripts among them hold.
    pub fn new<'a>(named: impl Iterator<Item = &'a Path>) -> Self {
        let mut roots = vec![PathBuf::from(".")];
        for path in named {
            let is_searched = is_script(path) && path.metadata().is_ok_and(|it| it.len() <= MOST_SCRIPT_BYTES);
            let text = is_searched.then(|| std::fs::read_to_string(path).ok()).flatten().unwrap_or_default();
            let words = text.split(|c: char| c.is_whitespace() || "\"'<>=;(),".contains(c));
            let is_place = |word: &&str| {
                word.starts_with('/')
                    && !Path::new(word).is_dir()
                    && !word.starts_with("/dev/")
                    && !word.starts_with("/proc/")
            };
            roots.extend(words.filter(is_place).map(PathBuf::from));
            roots.push(path.to_owned());
        }
        roots.sort();
        roots.dedup();
        let mut rewrites = Self { roots, seen: HashMap::new(), next_look: Instant::now() };
        rewrites.look();
        rewrites
    }

    /// The files that were rewritten or deleted since the last look.
    pub fn look(&mut self) -> Vec<String> {
        let start = Instant::now();
        if start < self.next_look {
            return Vec::new();
        }
        let is_wanted = |entry: &walkdir::DirEntry| {
            let is_hidden = entry.depth() > 0 && entry.file_name().to_string_lossy().starts_with(['.', '_']);
            let is_study = || entry.depth() > 0 && entry.path().join(JOURNAL).exists();
            !(entry.file_type().is_dir() && (is_hidden || is_study()))
        };
        // The working directory's own files come first, whatever its folders hold.
        let walk = |root: &PathBuf, depth: usize| {
            WalkDir::new(root).max_depth(depth).into_iter().filter_entry(is_wanted).flatten().take(MOST_ENTRIES)
        };
        let entries =
            self.roots.iter().flat_map(|root| walk(root, 1).chain(walk(root, DEPTH).filter(|entry| entry.depth() > 1)));
        let stamp = |entry: walkdir::DirEntry| {
            let metadata = entry.metadata().ok().filter(|it| it.is_file() && !is_log(entry.path()))?;
            let path = entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned();
            Some((path, (metadata.len(), metadata.modified().ok())))
        };
        let now: HashMap<_, _> = entries.filter_map(stamp).collect();
        let is_rewritten = |(path, before): &(&PathBuf, &(u64, Option<SystemTime>))| match now.get(*path) {
            Some(after) => after != *before && after.0 <= before.0,
            None => !path.exists(),
        };
        let rewritten = self.seen.iter().filter(is_rewritten).map(|(path, _)| path.display().to_string()).collect();
        self.seen = now;
        self.next_look = start + Duration::div_f64(start.elapsed(), SHARE_OF_TIME);
        rewritten
    }
}
