//! The file in a run's folder that says what is to be run and, once it has ended, how. It lasts only until the journal
//! has the run.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::Ticket;

pub const ORDER: &str = ".gibbsquad-run";

/// The first line.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Order {
    /// A repeat has none, and is not recovered.
    pub ticket: Option<Ticket>,
    pub command: Vec<String>,
    pub runs_in_folder: bool,
    pub timeout: Option<Duration>,
    pub results: Vec<ResultFile>,
}

/// Where a run may leave a result.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ResultFile {
    /// Within its folder, or else from the working directory.
    pub name: String,
    /// What was in those two places before.
    pub inside: Option<Stamp>,
    pub outside: Option<Stamp>,
    /// Whether all runs have this name, and whether they can be under way together.
    pub is_common: bool,
    pub is_contested: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub modified: Option<SystemTime>,
    pub size: u64,
    pub digest: String,
}

/// The second line, which is blank until then.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Outcome {
    /// It ended well, and left these files.
    Finished(Vec<FoundFile>),
    /// It ended well, but without one of them.
    Unwritten(String),
    Failed(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FoundFile {
    pub name: String,
    /// From the run's folder.
    pub path: PathBuf,
    /// Whether the run wrote it elsewhere.
    pub was_outside: bool,
}
