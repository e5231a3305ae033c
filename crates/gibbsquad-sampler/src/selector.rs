//! What every way of choosing nodes is asked, and what it answers.

use std::sync::{Arc, OnceLock};

use gibbsquad_core::halving::Condensed;
use gibbsquad_core::{Error, Monitor, Points, Sample, cached};
use gibbsquad_kernel::{DrawSpace, SpaceTuning};
use gibbsquad_model::LogDensity;

use crate::Stream;

/// A way to choose nodes.
///
/// ```
/// use gibbsquad_sampler::{Monitor, Pick, Request, SamplerError, Selection, Selector, Stream};
///
/// struct EveryKth;
///
/// impl Selector for EveryKth {
///     fn select(&self, request: &Request, _: &mut Stream, _: &dyn Monitor) -> Result<Selection, SamplerError> {
///         let step = request.sample.points().len() / request.count;
///         Ok((0..request.count).map(|k| Pick::Draw(k * step)).collect())
///     }
/// }
/// ```
pub trait Selector {
    /// Chooses the new nodes, in any order.
    ///
    /// # Errors
    ///
    /// If it cannot, or `monitor` cancels.
    fn select(&self, request: &Request<'_>, rng: &mut Stream, monitor: &dyn Monitor) -> Result<Selection, Error>;
}

/// One node.
#[derive(Debug, Clone, PartialEq)]
pub enum Pick {
    /// This row of the sample.
    Draw(usize),
    /// Any other point.
    Point(Vec<f64>),
}

impl Pick {
    /// Its row, if it is a draw.
    pub fn draw(&self) -> Option<usize> {
        if let Self::Draw(row) = *self { Some(row) } else { None }
    }
}

/// The new nodes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selection {
    /// Those that stand for the sample with equal weights, together with the fixed ones.
    pub picks: Vec<Pick>,
    /// Those that serve another purpose, such as teaching an emulator. They keep their order.
    pub steered: Vec<Pick>,
    /// How they were drawn, if by a Markov chain on points.
    pub report: FreeReport,
}

impl FromIterator<Pick> for Selection {
    fn from_iter<I: IntoIterator<Item = Pick>>(picks: I) -> Self {
        Self { picks: picks.into_iter().collect(), ..Self::default() }
    }
}

/// How free nodes were drawn. It is zero and empty for other nodes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FreeReport {
    /// The inverse temperature.
    pub beta: f64,
    /// MALA's acceptance rate after tuning.
    pub acceptance_rate: f64,
    /// H along those steps.
    pub energies: Vec<f64>,
}

/// What the nodes should stand for, and which are there already.
pub struct Request<'a> {
    /// The sample.
    pub sample: &'a Sample,
    /// The density behind it, where known. Free nodes keep to its support, or else to the range of each column.
    pub density: Option<&'a dyn LogDensity>,
    /// Nodes that stay.
    pub fixed: &'a [Pick],
    /// Nodes that stay, but play no part in the balance.
    pub steered: &'a [Pick],
    /// How many to add.
    pub count: usize,
    condensed: Arc<OnceLock<Result<Option<Condensed>, Error>>>,
    space: Arc<OnceLock<Result<DrawSpace, Error>>>,
}

impl<'a> Request<'a> {
    /// For `count` nodes, with no density and none fixed.
    pub fn new(sample: &'a Sample, count: usize) -> Self {
        Self {
            sample,
            density: None,
            fixed: &[],
            steered: &[],
            count,
            condensed: Arc::default(),
            space: Arc::default(),
        }
    }

    /// Says which density the sample is from.
    pub fn of_density(self, density: &'a dyn LogDensity) -> Self {
        Self { density: Some(density), ..self }
    }

    /// Says which nodes are there already.
    pub fn beside(self, fixed: &'a [Pick]) -> Self {
        Self { fixed, ..self }
    }

    /// Says which further nodes play no part in the balance.
    pub fn with_steered(self, steered: &'a [Pick]) -> Self {
        Self { steered, ..self }
    }

    /// The same for another `count`. The two share what is fitted.
    pub fn of_count(&self, count: usize) -> Self {
        Self { count, condensed: Arc::clone(&self.condensed), space: Arc::clone(&self.space), ..*self }
    }

    /// What the nodes are fitted to: the sample, or a [balanced part](Condensed) of a very large one.
    ///
    /// # Errors
    ///
    /// As [`Condensed::of`].
    pub fn measure(&self) -> Result<&Sample, Error> {
        Ok(self.condensed()?.map_or(self.sample, |part| &part.sample))
    }

    pub(crate) fn condensed(&self) -> Result<Option<&Condensed>, Error> {
        cached(&self.condensed, || Condensed::of(self.sample)).as_ref().map(Option::as_ref).map_err(Error::clone)
    }

    /// The [measure](Self::measure)'s default space. It is fitted on first use, and then shared by all steps that need it.
    ///
    /// # Errors
    ///
    /// As [`DrawSpace::fit`].
    pub fn space(&self) -> Result<&DrawSpace, Error> {
        cached(&self.space, || DrawSpace::fit(self.measure()?, &SpaceTuning::default())).as_ref().map_err(Error::clone)
    }

    /// The coordinates of some nodes.
    ///
    /// # Panics
    ///
    /// If one is no row of the sample, or has another dimension.
    pub fn points_of(&self, picks: &[Pick]) -> Points {
        let points = self.sample.points();
        let rows = picks.iter().map(|pick| match pick {
            Pick::Draw(row) => points.row(*row),
            Pick::Point(point) => point,
        });
        Points::from_rows(points.dim(), rows)
    }

    /// Asks a selector, which may be anyone's, and checks its answer.
    ///
    /// # Errors
    ///
    /// If it fails, or does not give `count` rows of the sample or finite points.
    pub fn ask(&self, selector: &dyn Selector, rng: &mut Stream, monitor: &dyn Monitor) -> Result<Selection, Error> {
        let selection = selector.select(self, rng, monitor)?;
        let points = self.sample.points();
        let is_sound = |pick: &Pick| match pick {
            Pick::Draw(row) => *row < points.len(),
            Pick::Point(point) => point.len() == points.dim() && point.iter().all(|x| x.is_finite()),
        };
        let all = || selection.picks.iter().chain(&selection.steered);
        if all().count() == self.count && all().all(is_sound) {
            Ok(selection)
        } else {
            Err(Error::Settings(format!("a selector must give {} rows of the sample or finite points", self.count)))
        }
    }
}
