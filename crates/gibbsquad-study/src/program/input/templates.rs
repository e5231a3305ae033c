//! The files that each run gets in its own folder.

use std::fs::{self, Permissions};
use std::io;
use std::path::{Path, PathBuf};

use gibbsquad_quadrature::{Error, Result};
use walkdir::WalkDir;

use super::blanks::Form;
use super::braces::{Language, Text};
use super::jinja::Jinja;
use super::names::{Names, Values};

/// The most files among all templates.
const MOST_FILES: usize = 20_000;

/// A larger file within a folder is copied as it is.
const MOST_TEXT_BYTES: u64 = 1 << 26;

const JINJA: &str = "j2";

/// A file or folder among the templates, or within one of them.
pub(in crate::program) struct Entry {
    /// As the user would write it, and in full.
    pub name: PathBuf,
    pub source: PathBuf,
    /// Within a run's folder.
    pub target: PathBuf,
    permissions: Permissions,
    pub(super) content: Content,
}

pub(super) enum Content {
    Folder,
    /// A support file, which is copied for each run.
    Fixed,
    /// Until the draws' names are known.
    Text(Text),
    Form(Form),
    Jinja(Box<Jinja>),
}

/// All that the `templates` hold, but for the `study`'s own folder.
pub(super) fn read(templates: &[PathBuf], study: &Path) -> Result<Vec<Entry>> {
    let study = study.canonicalize().ok();
    let mut entries = Vec::new();
    for template in templates {
        let unreadable =
            |path: &Path, cause: &dyn std::fmt::Display| Error::Os(format!("{}: cannot read: {cause}", path.display()));
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.depth() == 0
                || !entry.file_type().is_dir()
                || (entry.file_name() != ".git" && entry.path().canonicalize().ok() != study)
        };
        if template.is_dir() && template.canonicalize().ok() == study {
            return Err(Error::Input(format!("{}: the study's own folder cannot be a template", template.display())));
        }
        for found in WalkDir::new(template).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted) {
            let found = found.map_err(|cause| {
                unreadable(
                    cause.path().unwrap_or(template),
                    &cause.io_error().map_or(cause.to_string(), ToString::to_string),
                )
            })?;
            let within = found.path().strip_prefix(template).unwrap_or(found.path());
            let is_named = found.depth() == 0;
            let target = if is_named && !found.file_type().is_dir() { Path::new(found.file_name()) } else { within };
            entries
                .push(Entry::read(found.path(), target, is_named).map_err(|cause| unreadable(found.path(), &cause))??);
            if entries.len() > MOST_FILES {
                return Err(Error::Input(format!("{}: more than the limit of {MOST_FILES} files", template.display())));
            }
        }
    }
    without_repeats(entries)
}

/// A file that a `.j2` template makes is left from a trial, and one may be named both alone and with its folder.
fn without_repeats(mut entries: Vec<Entry>) -> Result<Vec<Entry>> {
    entries.sort_by(|a, b| (&a.target, !a.is_jinja()).cmp(&(&b.target, !b.is_jinja())));
    let is_rival = |a: &Entry, b: &Entry| {
        a.target == b.target
            && a.source != b.source
            && a.is_jinja() == b.is_jinja()
            && !(a.is_folder() && b.is_folder())
    };
    if let Some([a, b]) = entries.windows(2).find(|pair| is_rival(&pair[0], &pair[1])) {
        let [a, b, target] = [&a.name, &b.name, &a.target].map(|path| path.display());
        return Err(Error::Input(format!(
            "{a} and {b} would both be {target} in a run's folder; give their common folder as the template"
        )));
    }
    entries.dedup_by(|a, b| a.target == b.target && !a.is_folder());
    Ok(entries)
}

impl Entry {
    fn read(path: &Path, target: &Path, is_named: bool) -> io::Result<Result<Self>> {
        let metadata = path.metadata()?;
        let name = path.display().to_string();
        let is_jinja = metadata.is_file() && path.extension().is_some_and(|ending| ending == JINJA);
        let content = if metadata.is_dir() {
            Ok(Content::Folder)
        } else if !metadata.is_file() {
            return Err(io::Error::other("it is no regular file"));
        } else if is_jinja {
            Jinja::new(&name, fs::read(path)?).map(|jinja| Content::Jinja(jinja.into()))
        } else if metadata.len() > MOST_TEXT_BYTES && !is_named {
            Ok(Content::Fixed)
        } else {
            let bytes = fs::read(path)?;
            let language = Language::of_file(path, &bytes);
            let text = (is_named || !bytes.contains(&0)).then(|| Text::new(name, bytes, language));
            Ok(text.filter(|text| !text.braces.is_empty()).map_or(Content::Fixed, Content::Text))
        };
        let source = path.canonicalize()?;
        let target = if is_jinja { target.with_extension("") } else { target.to_owned() };
        Ok(content.map(|content| Self {
            name: path.to_owned(),
            source,
            target,
            permissions: metadata.permissions(),
            content,
        }))
    }

    pub(super) fn resolve(&mut self, names: &Names) {
        self.content = match std::mem::replace(&mut self.content, Content::Fixed) {
            Content::Text(text) => Content::Form(Form::new(text, names)),
            other => other,
        };
    }

    fn is_jinja(&self) -> bool {
        matches!(self.content, Content::Jinja(_))
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.content, Content::Folder)
    }

    /// Whether it differs from run to run. It is then held in memory, and an edit on the way does not reach it.
    pub fn is_filled(&self) -> bool {
        self.is_jinja() || matches!(&self.content, Content::Form(form) if !form.blanks.is_empty())
    }

    /// What a run gets, if it [is filled](Self::is_filled).
    pub fn fill(&self, values: Values) -> Result<Option<Vec<u8>>> {
        match &self.content {
            Content::Form(form) if self.is_filled() => form.fill(values).map(Some),
            Content::Jinja(jinja) => jinja.fill(values).map(Some),
            _ => Ok(None),
        }
    }

    /// With the content that it was `filled` with, if any.
    pub fn write(&self, folder: &Path, filled: Option<Vec<u8>>) -> io::Result<()> {
        let path = folder.join(&self.target);
        match filled {
            _ if self.is_folder() => fs::create_dir_all(path),
            Some(bytes) => fs::write(&path, bytes).and_then(|()| fs::set_permissions(&path, self.permissions.clone())),
            None => fs::copy(&self.source, path).map(drop),
        }
    }
}
