//! Numbers that each run has, real or simulated: its outputs, its parameters, and formulas of those.

mod batch;
mod operation;
mod real_runs;

use std::collections::{BTreeSet, HashSet};
use std::fmt::Debug;
use std::sync::Arc;

use gibbsquad_core::Error;
use gibbsquad_emulator::Bounds;

pub(crate) use self::batch::Batch;
pub use self::operation::Operation;
pub use self::real_runs::RealRuns;
pub(crate) use self::real_runs::is_rounding;
use crate::Outcome;

/// A number that each run has. It may be undefined in some, and answers about it are then for the others.
#[derive(Debug, Clone)]
pub enum Quantity {
    /// This output.
    Output(usize),
    /// This coordinate of the run's point.
    Parameter(usize),
    /// The same in every run.
    Constant(f64),
    /// From [`Operation::of`] or [`Quantity::of_function`].
    Formula(Arc<Formula>),
}

/// Tells [quantities](Quantity::identity) apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity(u8, u64);

/// A user's own function of some quantities.
pub trait Function: Debug + Send + Sync {
    /// Each of its results in some runs, from each argument in those. NaN is undefined.
    ///
    /// # Errors
    ///
    /// Whatever it fails with ends the work.
    fn call(&self, arguments: &[&[f64]]) -> Result<Vec<Vec<f64>>, Error>;
}

/// A rule with its arguments.
#[derive(Debug)]
pub struct Formula {
    rule: Rule,
    arguments: Arc<[Quantity]>,
    degree: Degree,
    depth: usize,
    size: usize,
}

#[derive(Debug)]
enum Rule {
    Operation(Operation),
    /// This result of a function.
    Call(Arc<dyn Function>, usize),
}

/// How a quantity depends on the outputs at one point.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Degree {
    Fixed,
    Linear,
    Curved,
}

impl Operation {
    /// The quantity that it makes of these `arguments`.
    ///
    /// # Panics
    ///
    /// If it takes another number of them.
    pub fn of(self, arguments: impl IntoIterator<Item = Quantity>) -> Quantity {
        let arguments: Arc<[Quantity]> = arguments.into_iter().collect();
        assert!(self.takes(arguments.len()), "{self:?} cannot take {} arguments", arguments.len());
        let constants: Option<Vec<f64>> = arguments.iter().map(Quantity::as_constant).collect();
        match constants.filter(|_| !self.is_logical()) {
            Some(constants) => Quantity::Constant(self.at(&constants)),
            None => Formula::quantity(Rule::Operation(self), arguments),
        }
    }
}

impl Formula {
    fn quantity(rule: Rule, arguments: Arc<[Quantity]>) -> Quantity {
        use Degree::{Curved, Fixed};
        use Operation::{Difference, Given, If, Product, Quotient, Sum};
        let degrees: Vec<Degree> = arguments.iter().map(Quantity::degree).collect();
        let highest = degrees.iter().copied().max().unwrap_or(Fixed);
        let degree = match (&rule, &degrees[..]) {
            _ if highest == Fixed => Fixed,
            (Rule::Operation(Sum | Difference), _)
            | (Rule::Operation(Product | If), [Fixed, ..])
            | (Rule::Operation(Product | Quotient | Given), [_, Fixed]) => highest,
            _ => Curved,
        };
        let depth = 1 + arguments.iter().map(Quantity::depth).max().unwrap_or(0);
        let size = arguments.iter().map(Quantity::size).fold(1, usize::saturating_add);
        Quantity::Formula(Arc::new(Self { rule, arguments, degree, depth, size }))
    }
}

impl Quantity {
    /// Each of the so many `results` of a `function` of these `arguments`.
    pub fn of_function(function: &Arc<dyn Function>, arguments: Vec<Self>, results: usize) -> Vec<Self> {
        let arguments: Arc<[Self]> = arguments.into();
        let result = |place| Formula::quantity(Rule::Call(Arc::clone(function), place), Arc::clone(&arguments));
        (0..results).map(result).collect()
    }

    /// This less an`other`.
    pub fn less(self, other: Self) -> Self {
        Operation::Difference.of([self, other])
    }

    /// This times a `factor`.
    pub fn times(self, factor: f64) -> Self {
        Operation::Product.of([Self::Constant(factor), self])
    }

    /// This where a `condition` is true, and undefined elsewhere.
    pub fn given(self, condition: Self) -> Self {
        Operation::Given.of([self, condition])
    }

    /// Its value, if it is a constant.
    pub fn as_constant(&self) -> Option<f64> {
        if let Self::Constant(value) = self { Some(*value) } else { None }
    }

    /// The same for it and its clones, and for nothing else while one of those lives.
    pub fn identity(&self) -> Identity {
        match self {
            Self::Output(output) => Identity(0, *output as u64),
            Self::Parameter(column) => Identity(1, *column as u64),
            Self::Constant(value) => Identity(2, value.to_bits()),
            Self::Formula(formula) => Identity(3, Arc::as_ptr(formula).addr() as u64),
        }
    }

    /// The operation that it comes from, with its arguments.
    pub fn as_operation(&self) -> Option<(Operation, &[Self])> {
        match self.formula()? {
            Formula { rule: Rule::Operation(operation), arguments, .. } => Some((*operation, arguments)),
            Formula { rule: Rule::Call(..), .. } => None,
        }
    }

    fn formula(&self) -> Option<&Formula> {
        if let Self::Formula(formula) = self { Some(formula) } else { None }
    }

    /// How deeply its formulas are nested. Work on it recurses that deep.
    pub fn depth(&self) -> usize {
        self.formula().map_or(0, |formula| formula.depth)
    }

    /// The number of its parts, if it were written out in full.
    pub fn size(&self) -> usize {
        self.formula().map_or(1, |formula| formula.size)
    }

    fn degree(&self) -> Degree {
        match self {
            Self::Output(_) => Degree::Linear,
            Self::Parameter(_) | Self::Constant(_) => Degree::Fixed,
            Self::Formula(formula) => formula.degree,
        }
    }

    /// Whether it is linear in the outputs at each point, so that their noise leaves its mean alone.
    pub(crate) fn is_linear(&self) -> bool {
        self.degree() <= Degree::Linear
    }

    /// Whether it needs no output, so that it is known at every draw.
    pub(crate) fn is_known(&self) -> bool {
        self.degree() == Degree::Fixed
    }

    /// Whether its form rules out a pole or an overflow, as in a quotient or a logarithm.
    pub fn is_always_finite(&self) -> bool {
        use Operation::{Exp, Log, Power, Quotient};
        match self.as_operation() {
            Some((Quotient, [first, Self::Constant(divisor)])) => *divisor != 0.0 && first.is_always_finite(),
            Some((Quotient | Power | Exp | Log, _)) => false,
            Some((_, arguments)) => arguments.iter().all(Self::is_always_finite),
            None => self.formula().is_none(),
        }
    }

    /// The outputs that it is a function of, in order.
    pub fn outputs(&self) -> Vec<usize> {
        Self::outputs_of(&[self]).into_iter().collect()
    }

    /// Those that any of some `quantities` is a function of.
    pub fn outputs_of(quantities: &[&Self]) -> BTreeSet<usize> {
        let mut outputs = BTreeSet::new();
        let mut seen = HashSet::new();
        let mut open = quantities.to_vec();
        while let Some(quantity) = open.pop() {
            match quantity {
                Self::Output(output) => outputs.extend([*output]),
                Self::Formula(formula) if seen.insert(formula.arguments.as_ptr()) => open.extend(&*formula.arguments),
                _ => {}
            }
        }
        outputs
    }

    /// The outputs that it is a sum of, up to a constant, with their coefficients. `None` if it is no such sum.
    pub fn terms(&self) -> Option<Vec<(usize, f64)>> {
        let scaled = |quantity: &Self, factor: f64| {
            Some(quantity.terms()?.into_iter().map(|(output, own)| (output, factor * own)).collect::<Vec<_>>())
        };
        match self {
            Self::Output(output) => return Some(vec![(*output, 1.0)]),
            Self::Constant(_) => return Some(Vec::new()),
            Self::Parameter(_) | Self::Formula(_) => {}
        }
        match self.as_operation()? {
            (Operation::Sum, parts) => Some(parts.iter().map(Self::terms).collect::<Option<Vec<_>>>()?.concat()),
            (Operation::Difference, [first, second]) => Some([first.terms()?, scaled(second, -1.0)?].concat()),
            (Operation::Product, [Self::Constant(factor), other] | [other, Self::Constant(factor)]) => {
                scaled(other, *factor)
            }
            (Operation::Quotient, [other, Self::Constant(divisor)]) => scaled(other, divisor.recip()),
            _ => None,
        }
    }

    /// Whether it is true or false wherever it is defined, for outputs with these `outcomes`.
    pub fn is_logical(&self, outcomes: &[Outcome]) -> bool {
        match (self, self.as_operation()) {
            (Self::Output(output), _) => outcomes[*output].is_event(),
            (_, Some((Operation::Given, [value, _]))) => value.is_logical(outcomes),
            (_, Some((Operation::If, [_, cases @ ..]))) => cases.iter().all(|case| case.is_logical(outcomes)),
            (_, operation) => operation.is_some_and(|(operation, _)| operation.is_logical()),
        }
    }

    /// What it cannot leave, by its form and by the bounds of the outputs.
    pub(crate) fn bounds(&self, outcomes: &[Outcome]) -> Bounds {
        match (self, self.as_operation()) {
            (Self::Output(output), _) => outcomes[*output].known_bounds(),
            (&Self::Constant(value), _) => Bounds { lower: value, upper: value },
            (_, Some((operation, arguments))) => {
                operation.range(&arguments.iter().map(|argument| argument.bounds(outcomes)).collect::<Vec<_>>())
            }
            (_, None) => Bounds::default(),
        }
    }
}
