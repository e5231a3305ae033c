//! Results that users already have, in any of their forms, as the library's runs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use gibbsquad::study::Ledger;
use gibbsquad::{Monitor, Nodes, Runs};
use pyo3::prelude::*;

use crate::arrays::{Entry, results_frame};
use crate::run::Run;

/// Files of results, tables of them, or runs by their nodes' numbers from 1.
#[derive(FromPyObject)]
pub enum Results {
    Runs(BTreeMap<usize, Run>),
    Tables(Vec<Vec<Entry>>),
    Files(Vec<PathBuf>),
}

impl Results {
    pub fn runs(self, nodes: &Nodes, monitor: &dyn Monitor) -> gibbsquad::Result<Runs> {
        match self {
            Self::Runs(runs) => {
                let mut ledger = Ledger::default();
                for (number, Run(run)) in runs {
                    ledger.keep(nodes.rows(), number - 1, run)?;
                }
                ledger.runs(nodes.rows())
            }
            Self::Files(paths) => Runs::read_all(&paths, nodes, monitor),
            Self::Tables(tables) => {
                let mut notes = Vec::new();
                let frames = tables.into_iter().map(|table| results_frame(table, &mut notes));
                let mut runs = Runs::from_frames(&frames.collect::<gibbsquad::Result<Vec<_>>>()?, nodes)?;
                runs.notes.append(&mut notes);
                Ok(runs)
            }
        }
    }
}
