//! Writing outputs so that a failure leaves the existing files as they were.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use gibbsquad_core::Remedy;
use tempfile::NamedTempFile;

use crate::error::{Error, Result};

/// Checks quickly, before long work, that the outputs can be written without destroying anything.
///
/// # Errors
///
/// If an output is an input or another output under any spelling or link, is a folder, or lies in a folder that does
/// not exist or cannot be written to.
pub fn check_outputs(outputs: &[&Path], inputs: &[&Path]) -> Result<()> {
    let mut earlier: Vec<PathBuf> = Vec::new();
    for &output in outputs {
        let failed = |cause| Error::os(output, "write it", &cause);
        let Target::File(target) = Target::of(output).map_err(failed)? else { continue };
        // Comparing opens the files, which would block on a named pipe.
        let is_same = |other: &Path| other.is_file() && same_file::is_same_file(other, &target).unwrap_or(false);
        if let Some(input) = inputs.iter().find(|input| is_same(input)) {
            let message = format!("writing it would overwrite the input {}; choose another name", input.display());
            return Err(Error::in_file(output.display(), message));
        }
        if earlier.iter().any(|other| *other == target || is_same(other)) {
            return Err(Error::in_file(output.display(), "two outputs are the same file; choose another name"));
        }
        stage(&target, &[]).map_err(failed)?;
        earlier.push(target);
    }
    Ok(())
}

/// Checks that writing these files would lose nothing: each is new or empty, or already has these bytes.
///
/// # Errors
///
/// With [`Remedy::Overwrite`], if one has other content.
pub fn check_unchanged(files: &[(&Path, &[u8])]) -> Result<()> {
    for &(path, bytes) in files {
        let failed = |cause| Error::os(path, "write it", &cause);
        let Target::File(target) = Target::of(path).map_err(failed)? else { continue };
        let size = fs::metadata(&target).map_or(0, |metadata| metadata.len());
        if size > 0 && (size != bytes.len() as u64 || fs::read(&target).map_err(failed)? != bytes) {
            let message = "the file exists with other content, which would be lost";
            return Err(Error::in_file(path.display(), message).settled_by(Remedy::Overwrite));
        }
    }
    Ok(())
}

/// Writes a file and its companion so that, wherever it is stopped, the file has a companion that belongs to it.
///
/// No rename replaces two files at once. So the new companion waits at `pending` while the file is replaced, and a
/// reader must look there if the companion does not fit.
///
/// # Errors
///
/// If one cannot be written.
pub fn write_pair(file: (&Path, &[u8]), companion: (&Path, &[u8]), pending: &Path) -> Result<()> {
    check_outputs(&[file.0, companion.0, pending], &[])?;
    let failed = |cause| Error::os(companion.0, "write it", &cause);
    let Target::File(target) = Target::of(companion.0).map_err(failed)? else { return write_all(&[file, companion]) };
    let staged = stage(&target, companion.1).map_err(failed)?;
    write_all(&[(pending, companion.1), file])?;
    staged.persist(&target).map_err(|failure| failed(failure.error))?;
    sync_folder(&target);
    fs::remove_file(pending).map_err(failed)
}

/// Writes every file beside its target, and only then renames them into place, in their order.
///
/// A new file gets ordinary permissions and an existing one keeps its own. Symbolic links are written through.
/// Devices and pipes, such as `/dev/stdout`, are written directly.
///
/// # Errors
///
/// If a file cannot be written. No file has then been replaced, unless a rename itself failed.
pub fn write_all(files: &[(&Path, &[u8])]) -> Result<()> {
    let mut staged = Vec::new();
    let mut streams = Vec::new();
    for &(path, bytes) in files {
        let failed = |cause| Error::os(path, "write it", &cause);
        match Target::of(path).map_err(failed)? {
            Target::File(target) => staged.push((path, stage(&target, bytes).map_err(failed)?, target)),
            Target::Stream => streams.push((path, bytes)),
        }
    }
    for (path, bytes) in streams {
        match OpenOptions::new().append(true).open(path).and_then(|mut stream| stream.write_all(bytes)) {
            // A reader such as `head` may leave once it has enough.
            Err(cause) if cause.kind() != ErrorKind::BrokenPipe => return Err(Error::os(path, "write it", &cause)),
            _ => {}
        }
    }
    for (path, temporary, target) in staged {
        temporary.persist(&target).map_err(|failure| Error::os(path, "write it", &failure.error))?;
        sync_folder(&target);
    }
    Ok(())
}

/// Makes a rename outlast a power cut, on the systems that can.
fn sync_folder(file: &Path) {
    let _ = File::open(file.parent().unwrap_or(file)).and_then(|folder| folder.sync_all());
}

enum Target {
    /// A regular file, which may not exist yet, with every link resolved.
    File(PathBuf),
    /// A device, pipe or open descriptor, which a rename would destroy or miss.
    Stream,
}

impl Target {
    fn of(path: &Path) -> io::Result<Self> {
        const MOST_LINKS: usize = 40;
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let ends_in_slash = path.to_string_lossy().ends_with(std::path::is_separator);
            let Some(name) = path.file_name().filter(|_| !ends_in_slash && !path.is_dir()) else {
                return Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder; give a file name"));
            };
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            if !folder.is_dir() {
                return Err(io::Error::new(
                    ErrorKind::NotFound,
                    format!("the folder {} does not exist", folder.display()),
                ));
            }
            let folder = folder.canonicalize()?;
            let is_descriptor = folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev"));
            if is_descriptor || fs::metadata(&path).is_ok_and(|metadata| !metadata.is_file()) {
                return Ok(Self::Stream);
            }
            match fs::read_link(&path) {
                Ok(link) => path = folder.join(link),
                Err(_) => return Ok(Self::File(folder.join(name))),
            }
        }
        Err(io::Error::other("its symbolic links form a loop"))
    }
}

fn stage(target: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let existing = fs::metadata(target).ok().map(|metadata| metadata.permissions());
    if existing.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    // Opened by hand, since a temporary file is otherwise private whatever the umask says.
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    let mut file = tempfile::Builder::new().make_in(target.parent().unwrap_or(target), create)?;
    if let Some(permissions) = existing {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file_mut().write_all(bytes)?;
    if !bytes.is_empty() {
        file.as_file().sync_all()?;
    }
    Ok(file)
}
