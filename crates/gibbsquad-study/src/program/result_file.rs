//! Finding the files that a run has written, which are never stale or another run's.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf, absolute};
use std::time::{Duration, Instant};

use super::attempt::PRINTED;
use super::sources::digest;
use crate::saved::order_v1::{FoundFile, Order, Outcome, ResultFile, Stamp};

/// How long a file may take to show. NFS remembers for up to a minute that it did not find one.
const LOCAL_PATIENCE: Duration = Duration::from_secs(3);
const REMOTE_PATIENCE: Duration = Duration::from_secs(65);
const PAUSE: Duration = Duration::from_millis(200);

/// Programs that run theirs on another machine.
const LAUNCHERS: [&str; 12] =
    ["srun", "sbatch", "salloc", "qsub", "qrsh", "bsub", "jsrun", "aprun", "flux", "ssh", "mpirun", "mpiexec"];

/// Files get their times from a clock that ticks only every few milliseconds.
const CLOCK_TICK: Duration = Duration::from_millis(12);

impl ResultFile {
    /// Just before a run starts in this `folder`.
    pub fn before_run(name: String, folder: &Path, is_common: bool, jobs: usize) -> Self {
        let inside = Path::new(&name).is_relative().then(|| Stamp::of(&folder.join(&name))).flatten();
        let outside = Stamp::of(Path::new(&name));
        let ages = inside.iter().chain(&outside).filter_map(|stamp| stamp.modified?.elapsed().ok());
        std::thread::sleep(CLOCK_TICK.saturating_sub(ages.min().unwrap_or(CLOCK_TICK)));
        Self { name, inside, outside, is_common, is_contested: is_common && jobs > 1 }
    }

    /// `None` if it has not been written.
    fn find(&self, folder: &Path, runs_in_folder: bool) -> Result<Option<FoundFile>, String> {
        let found = |path, was_outside| Some(FoundFile { name: self.name.clone(), path, was_outside });
        let name = Path::new(&self.name);
        if name.is_relative() && is_written(&folder.join(name), self.inside.as_ref()) {
            return Ok(found(name.to_owned(), false));
        }
        if !is_written(name, self.outside.as_ref()) {
            return Ok(None);
        }
        let shown = &self.name;
        if self.is_contested {
            let remedy =
                if runs_in_folder { "give it a name within the run's folder" } else { "have each write into {.dir}" };
            return Err(format!("runs side by side would all write {shown}; {remedy}"));
        }
        let was_appended_to =
            |before: &Stamp| before.size > 0 && size(name) > before.size && digest(name, before.size) == before.digest;
        if self.outside.as_ref().is_some_and(was_appended_to) {
            return Err(format!("it added to what {shown} held before; move that file away"));
        }
        if !self.is_common {
            return absolute(name).map(|path| found(path, true)).map_err(|cause| format!("{shown}: {cause}"));
        }
        // The next run would write over it. A file that was there before is the user's, and stays.
        let kept = PathBuf::from(shown.trim_start_matches(['.', '/']).replace(['/', '\\', ':'], "_"));
        let copied = fs::copy(name, folder.join(&kept));
        let cleared = copied.and_then(|_| if self.outside.is_none() { fs::remove_file(name) } else { Ok(()) });
        cleared
            .map(|()| found(kept, true))
            .map_err(|cause| format!("{shown}: cannot copy it into the run's folder: {cause}"))
    }
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some(Self { modified: metadata.modified().ok(), size: metadata.len(), digest: digest(path, metadata.len()) })
    }
}

fn is_written(path: &Path, before: Option<&Stamp>) -> bool {
    match before {
        Some(before) => Stamp::of(path).is_some_and(|now| now != *before),
        None => path.is_file(),
    }
}

fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}

/// Once a run has ended well: its results, safe on the disk.
pub(super) fn collect(order: &Order, folder: &Path, is_stopped: &dyn Fn() -> bool) -> Outcome {
    let ended = Instant::now();
    let mut files = Vec::new();
    for result in &order.results {
        let file = loop {
            match result.find(folder, order.runs_in_folder) {
                Ok(Some(file)) => break file,
                Ok(None) if is_stopped() || ended.elapsed() > patience(order, folder) => {
                    return Outcome::Unwritten(format!("it did not write {}", result.name));
                }
                Ok(None) => std::thread::sleep(PAUSE),
                Err(cause) => return Outcome::Unwritten(cause),
            }
            // Listing a folder makes NFS ask its server again.
            for path in [folder.join(&result.name), Path::new(".").join(&result.name)] {
                let _ = path.parent().map(|parent| parent.read_dir().map(|mut entries| entries.next()));
            }
        };
        files.push(file);
    }
    let written =
        files.iter().map(|file| folder.join(&file.path)).chain(order.results.is_empty().then(|| folder.join(PRINTED)));
    for path in written {
        if let Err(cause) = secure(&path) {
            return Outcome::Failed(format!("its result may be cut short: {cause}"));
        }
    }
    Outcome::Finished(files)
}

/// Many programs end well although a write has failed.
fn secure(path: &Path) -> io::Result<()> {
    let file = File::open(path)?;
    let _ = file.sync_data();
    #[cfg(unix)]
    if let Ok(disk) = rustix::fs::fstatvfs(&file) {
        // A write that fails leaves a whole number of blocks.
        let is_full = disk.f_blocks > 0 && disk.f_bavail == 0;
        if is_full && size(path).is_multiple_of(512) {
            return Err(io::ErrorKind::StorageFull.into());
        }
    }
    Ok(())
}

fn patience(order: &Order, folder: &Path) -> Duration {
    let is_launcher =
        |word: &String| Path::new(word).file_name().is_some_and(|name| LAUNCHERS.iter().any(|it| name == *it));
    if order.command.iter().any(is_launcher) || is_remote(folder) || is_remote(Path::new(".")) {
        REMOTE_PATIENCE
    } else {
        LOCAL_PATIENCE
    }
}

#[cfg(target_os = "linux")]
fn is_remote(folder: &Path) -> bool {
    rustix::fs::statfs(folder).is_ok_and(|disk| disk.f_type == rustix::fs::NFS_SUPER_MAGIC)
}

#[cfg(not(target_os = "linux"))]
fn is_remote(_: &Path) -> bool {
    false
}
