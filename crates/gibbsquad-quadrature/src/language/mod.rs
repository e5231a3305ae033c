//! The language of definitions, events and conditions: from its text to a quantity for each element of an array.

mod array;
mod conditions;
mod function;
mod meaning;
mod scope;
mod statistic;
mod sweep;
mod syntax;
mod value;

use std::fmt::{self, Display};
use std::str::FromStr;
use std::sync::Arc;

pub use self::array::Axis;
pub(crate) use self::array::{Array, places_in};
pub(crate) use self::conditions::Condition;
pub use self::function::{Argument, Prepared, RunFunction};
pub(crate) use self::scope::{Named, Scope};
pub(crate) use self::statistic::Statistic;
pub use self::sweep::Constant;
use self::syntax::Node;
pub(crate) use self::value::{PerRun, Value};
use crate::{Error, Result};

/// Something that is worked out from a run's outputs and parameters. It is parsed from text such as
/// `30000*effect - cost` or `peak > 30 and day < 60`.
#[derive(Debug, Clone)]
pub struct Expression {
    text: String,
    form: Form,
}

#[derive(Debug, Clone)]
enum Form {
    Tree(Arc<Node>),
    Function(Arc<dyn RunFunction>),
}

impl Expression {
    /// A `function` in place of text, with the `name` that tables and messages give it.
    pub fn of_function(name: &str, function: Arc<dyn RunFunction>) -> Self {
        Self { text: name.into(), form: Form::Function(function) }
    }

    /// An error that points at this place in the text.
    fn error(&self, place: std::ops::Range<usize>, cause: impl Display) -> Error {
        syntax::error_at(&self.text, place, cause)
    }
}

impl FromStr for Expression {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().replace(char::is_control, " ");
        Ok(Self { form: Form::Tree(Arc::new(syntax::parse(&text)?)), text })
    }
}

impl Display for Expression {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        match (&self.form, &other.form) {
            (Form::Tree(_), Form::Tree(_)) => self.text == other.text,
            (Form::Function(ours), Form::Function(theirs)) => self.text == other.text && Arc::ptr_eq(ours, theirs),
            _ => false,
        }
    }
}
