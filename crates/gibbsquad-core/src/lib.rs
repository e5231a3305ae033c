//! What the other crates share, and nothing of the method: columns, and how draws depend on each other.
//!
//! ```
//! use gibbsquad_core::{Column, Variable};
//!
//! let columns = Column::parse_all(&["mu", "beta[10]", "beta[9]"]);
//! let beta = &Variable::all_of(&columns)[0];
//! assert_eq!((beta.name.as_str(), &beta.columns[..]), ("beta", &[2, 1][..]));
//! ```

mod column;
mod dependence;
mod remedy;
mod subscripts;
mod sums;
mod variable;

pub use column::{Column, Label};
pub use dependence::{Dependence, Rows, split_chains};
pub use remedy::Remedy;
pub use sums::dot;
pub use variable::Variable;
