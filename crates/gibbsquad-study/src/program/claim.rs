//! Keeping two studies from one result file outside the runs' folders.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gibbsquad_quadrature::{Error, Result};
use sha2::{Digest, Sha256};

use super::Program;
use crate::saved::checkpoint_v1::hex;

/// A lock beside the result, for as long as this lives. Each study that holds it adds a byte to its file.
///
/// It is shared while a program that is told its run's folder may be writing there.
pub(super) struct Claim {
    result: String,
    path: PathBuf,
    lock: File,
}

impl Claim {
    /// On each result of a program that may lie outside.
    pub fn on_results(program: &Program, runs_in_folder: bool) -> Result<Vec<Self>> {
        let is_told_its_folder = program.command.iter().any(|word| word.contains("{.dir}"));
        let claim =
            |result: &String| Self::on(result, is_told_its_folder && Path::new(result).is_relative()).transpose();
        let is_inside = |result: &str| result.contains("{.dir}") || (runs_in_folder && Path::new(result).is_relative());
        program.results.iter().filter(|result| !is_inside(result)).filter_map(claim).collect()
    }

    /// `None` where no lock can be had.
    fn on(result: &str, is_shared: bool) -> Result<Option<Self>> {
        let full = Path::new(".").join(result);
        let Some(folder) = full.ancestors().skip(1).find(|folder| folder.is_dir()) else { return Ok(None) };
        let within = full.strip_prefix(folder).unwrap_or(&full).to_string_lossy();
        let path = folder.join(format!(".gibbsquad-{}.lock", &hex(Sha256::new_with_prefix(within.as_bytes()))[..12]));
        let Ok(mut lock) = File::options().create(true).read(true).append(true).open(&path) else { return Ok(None) };
        let is_first = match lock.try_lock() {
            Ok(()) => true,
            Err(TryLockError::WouldBlock) => false,
            Err(TryLockError::Error(_)) => {
                let _ = std::fs::remove_file(path);
                return Ok(None);
            }
        };
        if is_first {
            let _ = lock.set_len(0);
        }
        if !(if is_shared { share(&lock) } else { is_first }) {
            return Err(contested(result));
        }
        let _ = lock.write_all(b".");
        Ok(Some(Self { result: result.to_owned(), path, lock }))
    }

    /// Once a run's result was found outside its folder. The error says that it may be another study's.
    pub fn insist(&self) -> Result<()> {
        let has_had_company = self.lock.metadata().is_ok_and(|file| file.len() > 1);
        if has_had_company || self.lock.try_lock().is_err() { Err(contested(&self.result)) } else { Ok(()) }
    }
}

/// A study that starts at the same moment holds it alone for an instant.
fn share(lock: &File) -> bool {
    let _ = lock.unlock();
    (0..20).any(|_| lock.try_lock_shared().inspect_err(|_| std::thread::sleep(Duration::from_millis(10))).is_ok())
}

fn contested(result: &str) -> Error {
    Error::Input(format!(
        "another study's runs write {result} too, so they would get each other's results; wait for it, or have each \
         run write into {{.dir}}"
    ))
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.lock.try_lock().is_ok() {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}
