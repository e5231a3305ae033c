//! The real binary, as a user runs it.

#[cfg(unix)]
mod braces;
#[cfg(unix)]
mod categories;
mod classify;
#[cfg(unix)]
mod decisions;
mod emulator;
mod files;
mod gradients;
mod manual;
#[cfg(unix)]
mod outputs;
mod results;
#[cfg(unix)]
mod reuse;
#[cfg(unix)]
mod run;
#[cfg(unix)]
mod shared_files;
#[cfg(unix)]
mod stops;
#[cfg(unix)]
mod templates;
mod workflow;

use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// An empty folder to work in.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn has(&self, name: &str) -> bool {
        self.0.path().join(name).exists()
    }

    fn copy(&self, fixture: &str) {
        let path = Path::new(ROOT).join("fixtures").join(fixture);
        std::fs::copy(&path, self.0.path().join(path.file_name().unwrap())).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn rename(&self, from: &str, to: &str) {
        std::fs::rename(self.0.path().join(from), self.0.path().join(to)).unwrap();
    }

    fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn rows(&self, name: &str) -> Vec<Vec<String>> {
        self.read(name).lines().map(|line| line.split(',').map(String::from).collect()).collect()
    }

    fn output(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    /// A `·` stands for a space within a word.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gibbsquad"));
        command.args(line.split(' ').map(|word| word.replace('·', " "))).current_dir(&self.0);
        command
    }

    /// Standard output and standard error.
    #[track_caller]
    fn run(&self, line: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.output(line);
        let stdout = String::from_utf8(stdout).unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert!(status.success(), "{line}: {stderr}");
        (stdout, stderr)
    }

    #[track_caller]
    fn refuses(&self, line: &str, causes: &[&str]) {
        let output = self.output(line);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(matches!(output.status.code(), Some(1 | 2)), "{line}: {message}");
        assert!(causes.iter().all(|cause| message.contains(cause)), "{line}: {message}");
    }
}
