//! The crate as its callers use it: real files in, values or messages out.

mod binary;
mod columns;
mod draws;
mod fuzz;
mod gather;
mod order;
mod output;
mod printed;
mod result_files;
mod stan;
mod table;
mod text;
mod tools;
mod weights;
mod words;

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use gibbsquad_io::{Draws, ReadOptions, Result, Table, read_draws};
use proptest::test_runner::{Config, RngSeed};

/// Saves the contents as `1.csv`, `2.csv`, … for the length of the call.
fn with_files<T>(contents: &[impl AsRef<[u8]>], call: impl FnOnce(&[PathBuf]) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<PathBuf> = (1..=contents.len()).map(|number| folder.path().join(format!("{number}.csv"))).collect();
    for (path, bytes) in paths.iter().zip(contents) {
        std::fs::write(path, bytes).unwrap();
    }
    call(&paths)
}

fn read_with(contents: &[impl AsRef<[u8]>], options: &ReadOptions) -> Result<Draws> {
    with_files(contents, |paths| read_draws(paths, options))
}

fn read(content: impl AsRef<[u8]>) -> Result<Draws> {
    read_with(&[content], &ReadOptions::default())
}

fn table(content: impl AsRef<[u8]>) -> Result<Table> {
    with_files(&[content], |paths| Table::read(&paths[0]))
}

fn selecting(patterns: &str) -> ReadOptions {
    ReadOptions { columns: gibbsquad_io::split_patterns(patterns), ..ReadOptions::default() }
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/draws").join(name)).unwrap()
}

fn account(draws: &Draws) -> Vec<String> {
    draws.dropped.iter().map(ToString::to_string).collect()
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{words:?} is not in {message:?}");
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
