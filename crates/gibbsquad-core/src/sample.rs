//! The sample that nodes stand for, whoever drew it.

use std::collections::{BTreeMap, HashSet};
use std::ops::Deref;
use std::sync::OnceLock;

use crate::halving::KeptRows;
use crate::stein::Scores;
use crate::{Batches, Column, Dependence, Error, Rhat, WeightedPoints, cached};

/// For each column of whole numbers that are too long for a double, such as 64-bit seeds, every row's digits.
pub type LongIntegers = BTreeMap<usize, Vec<String>>;

/// Weighted points with their columns and chains, checked once, when it is made.
///
/// Its points are finite and its weights sum to 1. It has all the methods of those [`WeightedPoints`].
#[derive(Debug, Clone)]
pub struct Sample {
    measure: WeightedPoints,
    names: Vec<String>,
    columns: Vec<Column>,
    chains: Option<Vec<i64>>,
    iterations: Option<Vec<i64>>,
    dependence: Dependence,
    scores: Option<Scores>,
    long_integers: LongIntegers,
    kept_rows: OnceLock<KeptRows>,
    /// What its source had to say.
    pub remarks: Remarks,
}

/// What a reader tells the user about a sample.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Remarks {
    /// What was left out, and why.
    pub dropped: Vec<String>,
    /// The name of each column among those, and its kind, such as `diagnostic`.
    pub left_out: Vec<(String, String)>,
    /// Anything else, such as that the draws are an approximation.
    pub notes: Vec<String>,
    /// Whether the chains may start with a burn-in that nothing marks.
    pub unmarked_burn_in: bool,
}

impl Sample {
    /// One chain, with the columns `x1`, `x2`, ….
    ///
    /// # Errors
    ///
    /// If there are no points, one is not finite, or the weights are not those of a probability.
    pub fn new(measure: WeightedPoints) -> Result<Self, Error> {
        let names = (1..=measure.points().dim()).map(|number| format!("x{number}")).collect();
        Self::named(measure, names, &[])
    }

    /// One chain. Columns beyond those that are `known` are what their names show.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new), and unless each coordinate has a name of its own.
    pub fn named(measure: WeightedPoints, names: Vec<String>, known: &[Column]) -> Result<Self, Error> {
        let points = measure.points();
        let weights = measure.weights();
        if let Some(at) = points.values().iter().position(|value| !value.is_finite()) {
            let row = at / points.dim() + 1;
            let name = names.get(at % points.dim()).map_or("", String::as_str);
            return Err(Error::Settings(format!("row {row}, column {name:?}: the value is not finite")));
        }
        let is_probability = weights.iter().all(|&w| w >= 0.0) && (weights.iter().sum::<f64>() - 1.0).abs() < 1e-6;
        if !is_probability {
            return Err(Error::Settings("a sample needs points, with weights that sum to 1".into()));
        }
        let sample = Self {
            measure,
            names: Vec::new(),
            columns: Vec::new(),
            chains: None,
            iterations: None,
            dependence: Dependence::Chains,
            scores: None,
            long_integers: LongIntegers::new(),
            kept_rows: OnceLock::new(),
            remarks: Remarks::default(),
        };
        sample.with_columns(names, known)
    }

    /// Renames the columns. Those beyond the ones that are `known` are what their names show.
    ///
    /// # Errors
    ///
    /// Unless each coordinate has a name of its own, and each value of a category is one of its levels.
    pub fn with_columns(self, names: Vec<String>, known: &[Column]) -> Result<Self, Error> {
        Self::check_names(&names, self.points().dim())?;
        let columns = Column::complete(&names, |k| known.get(k).cloned());
        for (k, column) in columns.iter().enumerate().filter(|(_, column)| column.levels.is_some()) {
            if !self.points().rows().all(|point| column.admits(point[k])) {
                return Err(Error::Settings(format!("column {:?} has a value that is none of its levels", names[k])));
            }
        }
        Ok(Self { names, columns, ..self })
    }

    /// Adds the digits that its points have lost.
    ///
    /// # Errors
    ///
    /// If they do not fit the rows and columns.
    pub fn with_long_integers(self, long_integers: LongIntegers) -> Result<Self, Error> {
        let points = self.points();
        if long_integers.iter().any(|(&k, digits)| k >= points.dim() || digits.len() != points.len()) {
            return Err(Error::Settings("long integers need a column, and digits for each row".into()));
        }
        Ok(Self { long_integers, ..self })
    }

    /// The digits that its points have lost.
    pub fn long_integers(&self) -> &LongIntegers {
        &self.long_integers
    }

    /// Checks names before there is a sample to give them to.
    ///
    /// # Errors
    ///
    /// Unless there are `dim` different ones.
    pub fn check_names(names: &[String], dim: usize) -> Result<(), Error> {
        if names.len() == dim && names.iter().collect::<HashSet<_>>().len() == dim {
            Ok(())
        } else {
            Err(Error::Settings(format!("{dim} parameters need as many different names")))
        }
    }

    /// Says which chain each row is in, its place there if the rows are not in order, and how they depend on each other.
    ///
    /// # Errors
    ///
    /// If a list has not one label for each row.
    pub fn with_order(
        self,
        chains: Option<Vec<i64>>,
        iterations: Option<Vec<i64>>,
        dependence: Dependence,
    ) -> Result<Self, Error> {
        if [&chains, &iterations].into_iter().flatten().any(|labels| labels.len() != self.points().len()) {
            return Err(Error::Settings("the draws need one chain and one iteration for each row, if any".into()));
        }
        Ok(Self { chains, iterations, dependence, kept_rows: OnceLock::new(), ..self })
    }

    /// Adds the score at each row, in coordinates of these `names`. Set the order of the rows first.
    ///
    /// # Errors
    ///
    /// If the scores do not fit the rows, or [fail their identities](Scores::check_identities).
    pub fn with_scores(self, scores: Scores, names: &[String]) -> Result<Self, Error> {
        scores.check_shape(self.points().len())?;
        Self::check_names(names, scores.gradients.dim())?;
        scores.check_rows(self.points(), &self.chain_rows())?;
        scores.check_identities(names, self.weights(), &self.batches(Batches::USUAL))?;
        Ok(Self { scores: Some(scores), ..self })
    }

    /// The same rows under other weights.
    ///
    /// # Errors
    ///
    /// As [`WeightedPoints::new`].
    pub fn reweighted(self, weights: Vec<f64>) -> Result<Self, Error> {
        let measure = WeightedPoints::new(self.points().clone(), weights)?;
        Ok(Self { measure, kept_rows: OnceLock::new(), ..self })
    }

    /// The score at each row, if it was given.
    pub fn scores(&self) -> Option<&Scores> {
        self.scores.as_ref()
    }

    /// The columns' names, as their source spells them.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// What each name stands for.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// A row's chain, where known.
    pub fn chain_of(&self, row: usize) -> Option<i64> {
        self.chains.as_ref().map(|chains| chains[row])
    }

    /// How the rows depend on each other.
    pub fn dependence(&self) -> Dependence {
        self.dependence
    }

    /// The rows of each chain or walker, in the order in which they were drawn.
    pub fn chain_rows(&self) -> Vec<Vec<usize>> {
        self.dependence.chain_rows(self.chains.as_deref(), self.iterations.as_deref(), self.points().len())
    }

    /// Up to about `wanted` batches, whose means give the sample's own error.
    pub fn batches(&self, wanted: usize) -> Batches {
        /// Only long stretches of a Sobol sequence are evenly spread. Even so, they overstate the error of the whole.
        const SOBOL_BATCHES: usize = 16;
        match self.dependence {
            Dependence::Independent => Batches::independent(self.weights(), wanted),
            Dependence::Sobol => Batches::new(None, self.weights(), wanted.min(SOBOL_BATCHES)),
            Dependence::Chains | Dependence::Walkers(_) => {
                Batches::of_chains(&self.chain_rows(), self.weights(), wanted)
            }
        }
    }

    /// The rows that stand for it, which are chosen on first use.
    pub fn kept_rows(&self) -> &KeptRows {
        cached(&self.kept_rows, || KeptRows::of(self))
    }

    /// The test of whether its chains agree, if it has any that are long enough.
    pub fn rhat(&self) -> Option<Rhat> {
        let has_chains = matches!(self.dependence, Dependence::Chains | Dependence::Walkers(_));
        has_chains.then(|| Rhat::of_chains(self.chain_rows(), self.weights())).flatten()
    }
}

impl Deref for Sample {
    type Target = WeightedPoints;

    fn deref(&self) -> &WeightedPoints {
        &self.measure
    }
}
