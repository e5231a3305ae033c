//! From draws to estimates in one go: rounds of runs, a journal that loses none of them, and when to stop.
//!
//! [`run_program`] does all of it for a simulator that is a program. For any other, drive a [`Study`]:
//!
//! ```
//! use gibbsquad::io::{Array, Cells};
//! use gibbsquad::study::{Ledger, Run, Study, StudySettings};
//! use gibbsquad::{Draws, Silent};
//!
//! let draws = Draws { names: vec!["x".into()], values: (1..=999).map(f64::from).collect(), ..Draws::default() };
//! let (sample, settings) = (draws.into_sample()?, StudySettings::new(24));
//! let (study, mut ledger) = (Study::new(&sample, &settings)?, Ledger::default());
//! let mut nodes = study.begin(&mut ledger, &Silent)?;
//! loop {
//!     for node in ledger.waiting(nodes.rows())? {
//!         let root = Cells::Numbers(vec![nodes.points().row(node)[0].sqrt()]);
//!         let run = Run::of(&[Array { name: "root".into(), axes: Vec::new(), cells: root }])?;
//!         ledger.keep(nodes.rows(), node, run)?;
//!     }
//!     let Some(more) = study.next(&nodes, &mut ledger, &Silent)? else { break };
//!     nodes = more;
//! }
//! let report = study.report(&nodes, &ledger, &Silent)?;
//! assert!((report.estimates.outputs[0].interval.estimate - 21.087).abs() < 0.05);
//! # Ok::<(), gibbsquad::Error>(())
//! ```

mod folder;
mod journal;
mod ledger;
mod process;
mod program;
mod queue;
mod recheck;
mod rounds;
mod run;
mod saved;
mod schedule;
mod sources;

pub use folder::{folder_files, run_program};
pub use ledger::{Ledger, Signature};
pub use program::Program;
pub use queue::{Tally, Watcher};
pub use recheck::Recheck;
pub use rounds::{Report, Study, StudySettings};
pub use run::Run;
pub use sources::is_script;
