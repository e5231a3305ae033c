//! Runs with the emulator that was fitted to them, which every later question shares.

use gibbsquad_core::Points;
use gibbsquad_eval::{
    Assumptions, AverageTuning, Emulated, EmulatorTuning, Estimator, Interval, NodeAverage, Outcome, Question, RunSet,
    intervals, pointwise_intervals,
};

use super::advice::{Effort, advise};
use super::asked::Asked;
use super::usable::Usable;
use super::{Drivers, EstimateSettings, Estimates, EstimatorKind, Output, caveats, levels};
use crate::wording::named;
use crate::{Error, Monitor, Nodes, Result, Runs};

/// Some runs, fitted once. It gives the estimates, drivers, predictions and checks, and chooses the next round.
///
/// ```
/// use gibbsquad_quadrature::{Analysis, Draws, EstimateSettings, Runs, Silent, ThinSettings, thin};
///
/// let draws = Draws { names: vec!["x".into()], values: (1..=999).map(f64::from).collect(), ..Draws::default() };
/// let nodes = thin(&draws, &ThinSettings::new(20), &Silent)?.nodes;
/// let runs = Runs::new(vec![("root".into(), nodes.points().rows().map(|x| x[0].sqrt()).collect())]);
/// let analysis = Analysis::new(&nodes, &runs, &EstimateSettings::default(), &Silent)?;
/// assert!((analysis.estimates(&Silent)?.outputs[0].interval.estimate - 21.087).abs() < 0.05);
/// assert!((analysis.predictions(None, &Silent)?.outputs[0].1.means[399] - 20.0).abs() < 0.05);
/// # Ok::<(), gibbsquad_quadrature::Error>(())
/// ```
pub struct Analysis {
    pub(super) nodes: Nodes,
    pub(super) settings: EstimateSettings,
    pub(super) asked: Asked,
    pub(super) fitted: Fitted,
    /// The numbers, from 1, of the nodes that lack a result.
    missing: Vec<usize>,
    /// On the runs and the draws.
    notes: Vec<String>,
}

pub(super) enum Fitted {
    Emulator(Box<Emulated>),
    /// The average has nothing to keep but the runs.
    Average(RunSet),
}

impl Analysis {
    /// Fits the `runs` at the `nodes`.
    ///
    /// # Errors
    ///
    /// As [`estimate`](crate::estimate), and if `monitor` cancels.
    pub fn new(nodes: &Nodes, runs: &Runs, settings: &EstimateSettings, monitor: &dyn Monitor) -> Result<Self> {
        settings.check(nodes)?;
        runs.check(nodes.points().len(), settings.allow_missing)?;
        let runs = &*runs.without_codes(&settings.no_data)?;
        let (asked, outcomes) = settings.read(runs)?;
        let usable = Usable::of(runs, outcomes, nodes.rows(), settings.allow_missing)?;
        let (asked, left_out) = asked.restricted_to(&usable.outputs, &usable.outcomes);

        let mut notes = [&runs.notes[..], &nodes.warnings].concat();
        if settings.estimator.is_none() && nodes.population.is_none() {
            let remedy = "with its draws, the emulator does better";
            notes.push(format!("this record holds no draws, so these are plain averages; {remedy}"));
        }
        notes.extend(usable.notes);
        if !left_out.is_empty() {
            notes.push(format!("{}: left out, with results from fewer than 3 nodes", named(left_out)));
        }
        notes.extend(levels::unseen(nodes, runs));

        let assumptions = Assumptions { noise: settings.noise, pairs: asked.pairs() };
        let fitted = Fitted::new(nodes, usable.outcomes, &assumptions, settings, monitor)?;
        Ok(Self { nodes: nodes.clone(), settings: settings.clone(), asked, fitted, missing: usable.missing, notes })
    }

    /// The nodes.
    pub fn nodes(&self) -> &Nodes {
        &self.nodes
    }

    /// All that the settings ask for.
    ///
    /// # Errors
    ///
    /// If `monitor` cancels.
    pub fn estimates(&self, monitor: &dyn Monitor) -> Result<Estimates> {
        let Asked { questions, names, columns, axis_names, .. } = &self.asked;
        let intervals = self.answer(&self.fitted, questions, monitor)?;
        let probabilities = self.asked.probabilities(&intervals);
        let output = |(k, interval): (usize, Interval)| Output {
            name: names[k].clone(),
            column: columns[k].clone(),
            axis_names: axis_names[k].clone(),
            interval,
            drivers: None,
        };
        let mut outputs: Vec<Output> = intervals.into_iter().enumerate().map(output).collect();
        if self.settings.drivers {
            self.add_drivers(&mut outputs, monitor)?;
        }
        Ok(Estimates {
            level: self.settings.level,
            pointwise: self.settings.pointwise,
            estimator: match self.fitted {
                Fitted::Emulator(_) => EstimatorKind::Emulator,
                Fitted::Average(_) => EstimatorKind::Average,
            },
            advice: advise(&outputs, &Effort::of(&self.nodes, &self.fitted.runs().outcomes)),
            notes: [self.notes.clone(), caveats::of(&outputs)].concat(),
            missing: self.missing.clone(),
            outputs,
            probabilities,
        })
    }

    /// Gives some `outputs` of its [estimates](Self::estimates) their drivers.
    ///
    /// # Errors
    ///
    /// If it has no emulator or no such output, or `monitor` cancels.
    pub fn add_drivers(&self, outputs: &mut [Output], monitor: &dyn Monitor) -> Result<()> {
        let quantities: Vec<_> = self.places_of(outputs)?.iter().map(|&k| self.asked.questions[k].quantity).collect();
        let shares = self.emulator("drivers")?.drivers(&quantities, monitor)?;
        Drivers::add_to(outputs, shares, self.nodes.rows());
        Ok(())
    }

    /// The questions that some outputs answer. They are in order, unless a caller has chosen among them.
    pub(super) fn places_of(&self, outputs: &[Output]) -> Result<Vec<usize>> {
        let names = &self.asked.names;
        if outputs.iter().map(|output| &output.name).eq(names) {
            return Ok((0..names.len()).collect());
        }
        let places: std::collections::HashMap<&String, usize> = names.iter().zip(0..).collect();
        let unknown = |name: &String| Error::Input(format!("there is no output {name:?}"));
        outputs.iter().map(|Output { name, .. }| places.get(name).copied().ok_or_else(|| unknown(name))).collect()
    }

    /// The emulator, which is what gives these `answers`.
    pub(crate) fn emulator(&self, answers: &str) -> Result<&Emulated> {
        self.settings.check_emulator(answers)?;
        self.nodes.target()?;
        match &self.fitted {
            Fitted::Emulator(emulated) => Ok(emulated),
            Fitted::Average(_) => Err(Error::Input(format!("{answers} need results at three different points"))),
        }
    }

    pub(crate) fn quantities(&self) -> Vec<gibbsquad_eval::Quantity> {
        self.asked.quantities()
    }

    /// From all its runs, or from the first of them.
    pub(super) fn answer(
        &self,
        fitted: &Fitted,
        questions: &[Question],
        monitor: &dyn Monitor,
    ) -> Result<Vec<Interval>> {
        let intervals = if self.settings.pointwise { pointwise_intervals } else { intervals };
        let ask = |estimator: &dyn Estimator| Ok(intervals(estimator, questions, self.settings.level, monitor)?);
        match fitted {
            Fitted::Emulator(emulated) => ask(&**emulated),
            Fitted::Average(runs) => {
                let summary = self.nodes.summary.first(runs.points.len());
                ask(&NodeAverage::new(&summary, &runs.outcomes, &AverageTuning::default(), monitor)?)
            }
        }
    }
}

impl Fitted {
    fn new(
        nodes: &Nodes,
        outcomes: Vec<Outcome>,
        assumptions: &Assumptions,
        settings: &EstimateSettings,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let can_learn = || outcomes.iter().all(|outcome| has_three_points(nodes.points(), outcome));
        let is_emulated = settings.needs_emulator() || (settings.estimator.is_none() && can_learn());
        let runs = nodes.run_set(outcomes);
        match nodes.target().ok().filter(|_| is_emulated) {
            Some(target) => {
                let emulated = Emulated::new(runs, target, assumptions, &EmulatorTuning::default(), monitor)?;
                Ok(Self::Emulator(emulated.into()))
            }
            None if runs.steered.is_empty() => Ok(Self::Average(runs)),
            None => Err(Error::Input("the plain average needs equally weighted nodes".into())),
        }
    }

    pub fn runs(&self) -> &RunSet {
        match self {
            Self::Emulator(emulated) => emulated.runs(),
            Self::Average(runs) => runs,
        }
    }
}

/// Under very heavy weights all nodes can be copies of one or two draws, from which nothing can be learnt.
fn has_three_points(nodes: &Points, outcome: &Outcome) -> bool {
    let mut seen = Vec::new();
    for point in outcome.present().into_iter().map(|node| nodes.row(node)) {
        if !seen.contains(&point) {
            seen.push(point);
        }
        if seen.len() == 3 {
            return true;
        }
    }
    false
}
