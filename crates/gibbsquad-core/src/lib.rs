//! What the other crates share, and nothing of the method: samples and their columns, chain diagnostics, linear
//! algebra, L-BFGS, and progress.
//!
//! ```
//! use gibbsquad_core::{Points, Sample, Variable, WeightedPoints};
//!
//! let points = Points::from_rows(2, [[1.0, 2.0], [3.0, 6.0]]);
//! let names = vec!["beta[10]".into(), "beta[9]".into()];
//! let sample = Sample::new(WeightedPoints::new(points, vec![3.0, 1.0])?)?.with_columns(names, &[])?;
//! assert_eq!(sample.integrate(|x| x[1]), 3.0);
//! assert_eq!(Variable::all_of(sample.columns())[0].columns, [1, 0]);
//! # Ok::<(), gibbsquad_core::Error>(())
//! ```

mod batches;
mod cache;
mod column;
mod dependence;
mod error;
mod ess;
pub mod halving;
pub mod lbfgs;
pub mod linalg;
mod monitor;
mod points;
mod ranking;
mod remedy;
mod rhat;
mod sample;
pub mod simd;
mod statistics;
pub mod stein;
mod subscripts;
mod term;
pub mod tiles;
mod variable;

pub use batches::{BatchLayout, Batches, MeanError};
pub use cache::cached;
pub use column::{Column, Label};
pub use dependence::{Dependence, Rows, split_chains};
pub use error::Error;
pub use ess::{RankSizes, SplitChains};
pub use monitor::{Monitor, Silent, Uncounted};
pub use points::{Points, WeightedPoints, bits_of, normalise};
pub use ranking::{Pile, Ranking};
pub use remedy::Remedy;
pub use rhat::Rhat;
pub use sample::{LongIntegers, Remarks, Sample};
pub use statistics::{Standardiser, extent, median, normal_quantile};
pub use subscripts::split_at_outer_commas;
pub use term::Term;
pub use variable::Variable;
