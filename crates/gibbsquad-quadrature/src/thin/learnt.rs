//! A round that learns from the runs so far: some nodes keep the balance, and some go where the emulator is unsure.

use std::collections::HashSet;

use gibbsquad_core::{Sample, bits_of};
use gibbsquad_eval::{EmulatorTuning, Steering};
use gibbsquad_sampler::{Pick, Request, SamplerError, Selection, Selector, Stream};

use super::round::Round;
use super::{ThinSettings, Thinned, thin, thin_with};
use crate::{Analysis, Error, EstimateSettings, Monitor, NodeRows, Nodes, Result, Runs, ToSample};

/// The most draws among which a steered node is chosen.
const CANDIDATES: usize = 1 << 14;

/// A selector that sends nodes to where an emulator says that a run is worth most, as far as its fit is good.
pub struct LearntRound<'a> {
    /// `None` for the plain average, which needs all nodes equally weighted.
    steering: Option<Steering<'a>>,
    balancing: Box<dyn Selector + 'a>,
}

impl<'a> LearntRound<'a> {
    /// From the `analysis` of the runs so far. The nodes that are not steered are chosen as the `settings` say.
    ///
    /// # Errors
    ///
    /// If the emulator's covariance is not finite.
    pub fn new(analysis: &'a Analysis, settings: &ThinSettings) -> Result<Self> {
        let emulator = analysis.emulator("steered nodes").ok().filter(|_| Self::can_steer(settings.nodes));
        let steering = emulator.map(|emulator| emulator.steering(&analysis.quantities())).transpose()?;
        Ok(Self { steering, balancing: settings.selector() })
    }

    /// Whether a round that ends with so many `nodes` may steer any. Later runs only correct the emulator, which takes
    /// nodes that stand for the draws.
    pub fn can_steer(nodes: usize) -> bool {
        nodes <= EmulatorTuning::default().process.sites_to_predict
    }
}

impl Selector for LearntRound<'_> {
    fn select(
        &self,
        request: &Request<'_>,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> std::result::Result<Selection, SamplerError> {
        let mut nodes = [request.fixed, request.steered].concat();
        // The balanced nodes may take some of the candidates.
        let steering = self.steering.as_ref().filter(|_| candidates(request.sample, &nodes).len() >= request.count);
        let to_steer = steering.map_or(0, |steering| (steering.share() * request.count as f64) as usize);
        let mut selection = request.of_count(request.count - to_steer).ask(&*self.balancing, rng, monitor)?;
        if let Some(steering) = steering.filter(|_| to_steer > 0) {
            nodes.extend(selection.picks.iter().cloned());
            let rows = candidates(request.sample, &nodes);
            let points = request.sample.points().select(rows.iter().copied());
            let places = steering.choose(&points, &request.points_of(&nodes), to_steer)?;
            selection.steered = places.into_iter().map(|place| Pick::Draw(rows[place])).collect();
        }
        Ok(selection)
    }
}

/// Rows with a weight, which differ from each other and from the `nodes`.
fn candidates(sample: &Sample, nodes: &[Pick]) -> Vec<usize> {
    let key = |row: usize| bits_of(sample.points().row(row));
    let mut seen: HashSet<Vec<u64>> = nodes.iter().filter_map(Pick::draw).map(key).collect();
    let rows: Vec<usize> = (0..sample.points().len()).filter(|&row| sample.weights()[row] > 0.0).collect();
    let step = rows.len().div_ceil(CANDIDATES);
    rows.into_iter().step_by(step).filter(|&row| seen.insert(key(row))).collect()
}

/// As [`thin`], with a [`LearntRound`] from the `runs` at the settings' earlier nodes.
///
/// # Errors
///
/// As [`thin`], and if there are no earlier nodes or the runs do not fit them.
pub fn steer(draws: &impl ToSample, settings: &ThinSettings, runs: &Runs, monitor: &dyn Monitor) -> Result<Thinned> {
    let sample = &*draws.to_sample()?;
    settings.check(sample)?;
    if settings.earlier.is_none() {
        return Err(Error::Input("results need the earlier nodes that they belong to".into()));
    }
    steer_beside(&Round::new(sample, settings)?.earlier()?, sample, settings, runs, monitor)
}

fn steer_beside(
    earlier: &Nodes,
    sample: &Sample,
    settings: &ThinSettings,
    runs: &Runs,
    monitor: &dyn Monitor,
) -> Result<Thinned> {
    if !LearntRound::can_steer(settings.nodes) {
        return thin(sample, settings, monitor);
    }
    let lenient = EstimateSettings::default().for_steering(runs)?;
    let analysis = Analysis::new(earlier, runs, &lenient, monitor)?;
    thin_with(sample, settings, &LearntRound::new(&analysis, settings)?, monitor)
}

impl Nodes {
    /// As [`thin`] with these as the `earlier` nodes, but from the draws that they hold. It is for nodes that are no
    /// rows of a user's draws, such as those of [`sample`](crate::sample), and nor are the new ones.
    ///
    /// # Errors
    ///
    /// As [`thin`] and [`held_draws`](Self::held_draws), and if a node is a draw.
    pub fn extend(&self, settings: &ThinSettings, monitor: &dyn Monitor) -> Result<Thinned> {
        self.extend_by(settings, |sample, settings| thin(sample, settings, monitor))
    }

    /// As [`extend`](Self::extend), with a [`LearntRound`] from their `runs`.
    ///
    /// # Errors
    ///
    /// As that, and if the runs do not fit them.
    pub fn steer(&self, settings: &ThinSettings, runs: &Runs, monitor: &dyn Monitor) -> Result<Thinned> {
        self.extend_by(settings, |sample, settings| steer_beside(self, sample, settings, runs, monitor))
    }

    fn extend_by(
        &self,
        settings: &ThinSettings,
        choose: impl FnOnce(&Sample, &ThinSettings) -> Result<Thinned>,
    ) -> Result<Thinned> {
        if self.rows.draws.iter().any(Option::is_some) {
            return Err(Error::Input("these nodes are draws: to extend them, give those draws again".into()));
        }
        let settings = ThinSettings { earlier: Some(self.rows.clone()), ..settings.clone() };
        let Thinned { mut nodes, gain, .. } = choose(&self.held_draws()?, &settings)?;
        let count = nodes.points().len();
        nodes.rows = NodeRows { draws: vec![None; count], chains: vec![None; count], ..nodes.rows };
        nodes.summary.effective_draws = self.summary.effective_draws;
        let nodes = Self { population: self.population.clone(), warnings: self.warnings.clone(), ..nodes };
        Ok(Thinned { notes: nodes.warnings.clone(), nodes, gain })
    }
}
