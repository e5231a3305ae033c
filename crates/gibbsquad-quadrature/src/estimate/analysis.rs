//! Runs with the emulator that was fitted to them, which every later question shares.

use std::collections::HashMap;

use gibbsquad_core::{Points, Remedy};
use gibbsquad_eval::{
    Answers, Assumptions, AverageTuning, Emulated, EmulatorTuning, Estimator, Inquiry, Level, NodeAverage, Outcome,
    Quantity, RunSet, answer,
};

use super::advice::{Effort, advise};
use super::asked::{Asked, Row};
use super::usable::Usable;
use super::{Drivers, EstimateSettings, Estimates, EstimatorKind, Output, caveats, decision_advice, levels};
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
        let mut usable = Usable::of(runs, settings, nodes.rows())?;
        let (mut asked, outcomes) = Asked::new(runs, &mut usable, nodes.rows(), settings)?;
        if asked.is_conditional {
            let refusal = settings.check_emulator("answers about what is undefined in some runs");
            refusal.map_err(|cause| Error::Undecided(cause.to_string(), Remedy::AllowGaps))?;
            nodes.target()?;
        }

        let mut notes = [&runs.notes[..], &nodes.warnings].concat();
        if settings.estimator.is_none() && nodes.population.is_none() {
            let remedy = "with its draws, the emulator does better";
            notes.push(format!("this record holds no draws, so these are plain averages; {remedy}"));
        }
        notes.extend(usable.notes);
        notes.append(&mut asked.notes);
        notes.extend(levels::unseen(nodes, runs));

        let fitted = Fitted::new(nodes, outcomes, &asked.assumptions(settings), settings, monitor)?;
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
        let Asked { inquiry, rows, events, choices, scatters, .. } = &self.asked;
        let answers = self.answer(&self.fitted, inquiry, monitor)?;
        let (mut outputs, undefined): (Vec<Output>, Vec<Output>) = rows
            .iter()
            .map(|row| row.output(&answers))
            .partition(|output| output.interval.estimate.is_finite() || !output.is_of_means());
        if self.settings.drivers {
            self.add_drivers(&mut outputs, monitor)?;
        }
        let decisions = choices.as_ref().map_or(Vec::new(), |choices| choices.decisions(inquiry, &answers));
        let effort = Effort::of(&self.nodes, &self.fitted.runs().outcomes, &self.settings);
        let mut advice = Vec::from_iter(decision_advice::advise(&decisions, &answers.decisions, &effort));
        advice.push(advise(&outputs, &effort));
        let scatters = scatters.iter().map(|scatter| scatter.sample(self.emulator("joint samples")?, monitor));
        Ok(Estimates {
            level: self.settings.level,
            pointwise: self.settings.pointwise,
            estimator: match self.fitted {
                Fitted::Emulator(_) => EstimatorKind::Emulator,
                Fitted::Average(_) => EstimatorKind::Average,
            },
            advice: advice.join("\n"),
            notes: [self.notes.clone(), caveats::of(&outputs, &undefined, &answers.decisions)].concat(),
            missing: self.missing.clone(),
            outputs,
            probabilities: events.iter().map(|event| event.answer(&answers.intervals)).collect(),
            decisions,
            scatters: scatters.collect::<Result<_>>()?,
        })
    }

    /// Gives some `outputs` of its [estimates](Self::estimates) their drivers.
    ///
    /// # Errors
    ///
    /// If it has no emulator or no such output, or `monitor` cancels.
    pub fn add_drivers(&self, outputs: &mut [Output], monitor: &dyn Monitor) -> Result<()> {
        let quantities = self.quantities_of(outputs)?;
        let per_run: Vec<Quantity> = quantities.iter().flatten().cloned().collect();
        let mut shares = self.emulator("drivers")?.drivers(&per_run, monitor)?.into_iter();
        let shares = quantities.iter().map(|quantity| quantity.as_ref().and_then(|_| shares.next()?)).collect();
        Drivers::add_to(outputs, shares, self.nodes.rows());
        Ok(())
    }

    /// What some outputs are in each run. A function of means is nothing there.
    pub(super) fn quantities_of(&self, outputs: &[Output]) -> Result<Vec<Option<Quantity>>> {
        let Asked { rows, inquiry, .. } = &self.asked;
        let quantity = |row: &Row| Some(inquiry.questions[row.question()?].quantity.clone());
        // Two outputs may have one name.
        if outputs.iter().map(|output| &output.name).eq(rows.iter().map(|row| &row.name)) {
            return Ok(rows.iter().map(quantity).collect());
        }
        let by_name: HashMap<&String, &Row> = rows.iter().map(|row| (&row.name, row)).collect();
        let unknown = |name: &String| Error::Input(format!("there is no output {name:?}"));
        outputs
            .iter()
            .map(|Output { name, .. }| by_name.get(name).map(|row| quantity(row)).ok_or_else(|| unknown(name)))
            .collect()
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

    /// Of the rows that have a value in each run.
    pub(crate) fn quantities(&self) -> Vec<Quantity> {
        self.asked.per_run().map(|(_, quantity)| quantity.clone()).collect()
    }

    /// From all its runs, or from the first of them.
    pub(super) fn answer(&self, fitted: &Fitted, inquiry: &Inquiry, monitor: &dyn Monitor) -> Result<Answers> {
        let level = if self.settings.pointwise { Level::Pointwise } else { Level::Simultaneous }(self.settings.level);
        let ask = |estimator: &dyn Estimator| Ok(answer(estimator, inquiry, level, monitor)?);
        match fitted {
            Fitted::Emulator(emulated) => ask(&**emulated),
            Fitted::Average(runs) => {
                let summary = self.nodes.summary.first(runs.points.len());
                ask(&NodeAverage::new(&summary, runs, &AverageTuning::default(), monitor)?)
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
