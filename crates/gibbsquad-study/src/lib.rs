//! From draws to estimates in one go: rounds of runs, a journal that loses none of them, and when to stop.
//!
//! [`run_program`] does all of it for a simulator that is a program. For any other, ask a [`Study`] which run to make,
//! and tell it how that ended:
//!
//! ```
//! use gibbsquad_io::{Array, Cells, Draws};
//! use gibbsquad_quadrature::Silent;
//! use gibbsquad_study::{Ledger, Reuse, Run, Step, Study, StudySettings};
//!
//! let draws = Draws { names: vec!["x".into()], values: (1..=999).map(f64::from).collect(), ..Draws::default() };
//! let sample = draws.into_sample()?;
//! let mut study = Study::new(&sample, StudySettings::new(24), Ledger::default(), Reuse::default(), &Silent)?;
//! while let Step::Run(task) = study.ask(&Silent)? {
//!     let root = Cells::Numbers(vec![study.nodes().points().row(task.node)[0].sqrt()]);
//!     let run = Run::of(&[Array { name: "root".into(), axes: Vec::new(), cells: root }])?;
//!     study.tell(&task, Ok(run))?;
//! }
//! let report = study.report(&Silent)?;
//! assert!((report.estimates.outputs[0].interval.estimate - 21.087).abs() < 0.05);
//! # Ok::<(), gibbsquad_quadrature::Error>(())
//! ```

mod journal;
mod ledger;
mod named_values;
mod program;
mod run;
mod saved;
mod study;

pub use ledger::{Ledger, Signature, Ticket};
pub use named_values::NamedValues;
pub use program::{Program, Watcher, dry_run, folder_files, keep_run, read_folder, run_program};
pub use run::{Ending, Failure, FailureKind, Run};
pub use study::{GivenRun, Message, Report, Reuse, Step, Study, StudySettings, Tally, Task};
