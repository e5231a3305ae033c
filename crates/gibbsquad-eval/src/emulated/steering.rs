//! Where further runs would lower the errors of the means the most, and check the predicted extremes.

use std::collections::HashSet;
use std::sync::Arc;

use gibbsquad_core::{Error, Points, Ranking, bits_of, extent, median};
use gibbsquad_emulator::{Grid, Leader, Lookahead, Noise, Sensitivity, Simulation, Split, Trends};
use rayon::prelude::*;

use super::comparison::Comparison;
use super::composition::Rounding;
use super::integral::Integral;
use super::{Emulated, moments};
use crate::Quantity;

/// The most outputs whose errors are lowered, and the most quantities whose extremes are sought.
const OUTPUTS: usize = 12;
const QUANTITIES: usize = 64;

/// The candidates that are looked at closely: those where the outputs are most in doubt, and as many others.
const SHORTLIST: usize = 384;

/// The draws over which the means are taken.
const DRAWS: usize = 4096;

/// What the outputs ask of another round of runs.
pub struct Steering<'a> {
    estimator: &'a Emulated,
    goals: Vec<Goal>,
    quantities: Vec<Quantity>,
}

/// The mean of one output.
struct Goal {
    leader: Leader,
    /// The sd of its runs, and the variance of its mean in that unit.
    sd: f64,
    variance: f64,
    /// The nodes' share of that variance.
    need: f64,
    /// From 0 to 1, how far the folds show that its emulator can say where to go.
    trust: f64,
}

/// Some points, with what the emulator simulates there.
struct Survey {
    points: Points,
    grid: Arc<Grid>,
    simulation: Simulation,
}

impl Emulated {
    /// What some `quantities` ask of another round of runs.
    ///
    /// # Errors
    ///
    /// If the covariance of the sites is not finite.
    pub fn steering(&self, quantities: &[Quantity]) -> Result<Steering<'_>, Error> {
        let goal = |leader: Leader| Ok(Goal::new(leader, &self.compare(&[&Quantity::Output(leader.output)])?[0]));
        let mut leaders = self.emulator.leaders();
        leaders.retain(|leader| leader.output < self.runs.outcomes.len());
        let goals = evenly(&leaders, OUTPUTS).into_par_iter().map(goal).collect::<Result<_, Error>>()?;
        Ok(Steering { estimator: self, goals, quantities: evenly(quantities, QUANTITIES) })
    }

    fn survey(&self, points: &Points) -> Result<Survey, Error> {
        let grid = Arc::new(Grid::scattered(self.emulator.inputs().features_of(points), 0));
        let simulation =
            Simulation::new(&self.emulator, Split::Whole, vec![Arc::clone(&grid)], Noise::Include, Trends::Damped)?;
        Ok(Survey { points: points.clone(), grid, simulation })
    }
}

fn evenly<T: Clone>(all: &[T], most: usize) -> Vec<T> {
    all.iter().step_by(all.len().div_ceil(most).max(1)).cloned().collect()
}

impl Goal {
    fn new(leader: Leader, comparison: &Comparison<'_>) -> Self {
        let mean = Integral::of_scores(comparison);
        let budget = comparison.mean(&mean, 0.0).budget;
        let (trusted, untrusted) = comparison.estimator.tuning.steering.misfits;
        let unexplained = leader.misfit.min(mean.held_out_square());
        Self {
            leader,
            sd: comparison.scale.sd(),
            variance: budget.variance(),
            need: budget.node_variance / budget.variance(),
            trust: ((untrusted - unexplained) / (untrusted - trusted)).clamp(0.0, 1.0),
        }
    }

    /// What its gains are multiplied by, so that each output counts by the share of its error that a run removes.
    fn weight(&self) -> f64 {
        self.trust / self.variance
    }

    /// In the output's own sds.
    fn sensitivity(&self, survey: &Survey) -> Result<Sensitivity, Error> {
        let mut sensitivity = survey.simulation.sensitivity(&self.leader)?;
        for slope in &mut sensitivity.slopes {
            *slope /= self.sd;
        }
        Ok(sensitivity)
    }
}

impl<'a> Steering<'a> {
    /// The share of the round that should be steered. The rest is better spent on the nodes' balance.
    pub fn share(&self) -> f64 {
        let need: f64 = self.goals.iter().map(|goal| goal.need).sum();
        let trusted: f64 = self.goals.iter().map(|goal| goal.need * goal.trust).sum();
        if need > 0.0 { self.estimator.tuning.steering.share * trusted / need } else { 0.0 }
    }

    /// Up to `count` of the `candidates`, each the best once the `nodes` and those before it have been run. A node
    /// whose run failed counts as run, so that the next ones do not go to the same place.
    ///
    /// # Errors
    ///
    /// If the covariance of the sites is not finite.
    pub fn choose(&self, candidates: &Points, nodes: &Points, count: usize) -> Result<Vec<usize>, Error> {
        let survey = self.estimator.survey(candidates)?;
        let mut chosen = self.extremes(&survey, nodes, count.div_ceil(2))?;
        let mut shortlist = self.shortlist(&survey, SHORTLIST.max(count))?;
        shortlist.retain(|candidate| !chosen.contains(candidate));
        let mut points = candidates.select(shortlist.iter().chain(&chosen).copied());
        let finished = self.finished();
        for node in nodes.rows().filter(|node| !finished.contains(&bits_of(node))) {
            points.push(node);
        }
        let mut lookaheads = self.lookaheads(&points)?;
        for (_, lookahead) in &mut lookaheads {
            for planned in shortlist.len()..points.len() {
                lookahead.plan(planned);
            }
        }
        let mut open: Vec<usize> = (0..shortlist.len()).collect();
        while chosen.len() < count && !open.is_empty() {
            let gain = |&place: &usize| lookaheads.iter().map(|(weight, ahead)| weight * ahead.gain(place)).sum();
            let best = open.remove(largest(&open.iter().map(gain).collect::<Vec<f64>>()));
            for (_, lookahead) in &mut lookaheads {
                lookahead.plan(best);
            }
            chosen.push(shortlist[best]);
        }
        Ok(chosen)
    }

    /// The points that have a result.
    fn finished(&self) -> HashSet<Vec<u64>> {
        let runs = &self.estimator.runs;
        let has_result = |&node: &usize| runs.outcomes.iter().any(|outcome| outcome.values[node].is_finite());
        (0..runs.points.len()).filter(has_result).map(|node| bits_of(runs.points.row(node))).collect()
    }

    /// Up to `most` candidates, each of which leaves the fewest that are predicted to lie beyond all `nodes`.
    fn extremes(&self, candidates: &Survey, nodes: &Points, most: usize) -> Result<Vec<usize>, Error> {
        let predict = |survey: &Survey| -> Result<Vec<Vec<f64>>, Error> {
            let Survey { points, simulation, .. } = survey;
            let quantities: Vec<&Quantity> = self.quantities.iter().collect();
            let samples = self.estimator.sample(simulation, &[points], &quantities, Rounding::WhereCurved)?;
            Ok(samples.iter().map(|samples| moments::likely_means(&samples[0], points.len())).collect())
        };
        let count = candidates.grid.points();
        // For each quantity and side, the share of the candidates beyond each of them, and beyond all nodes.
        let mut tails: Vec<(Vec<f64>, f64)> = Vec::new();
        for (mut values, at_nodes) in predict(candidates)?.into_iter().zip(predict(&self.estimator.survey(nodes)?)?) {
            // A candidate at which a quantity is undefined is no extreme of it.
            let middle = median(&values.iter().copied().filter(|value| !value.is_nan()).collect::<Vec<_>>());
            if middle.is_nan() {
                continue;
            }
            values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = middle);
            let (least, greatest) = extent(&at_nodes);
            let share = |is_beyond: &dyn Fn(f64) -> bool| {
                values.iter().filter(|&&it| is_beyond(it)).count() as f64 / count as f64
            };
            let below = Ranking::of(&values).mid_ranks(&vec![1.0 / count as f64; count]);
            tails.push((below.iter().map(|below| 1.0 - below).collect(), share(&|value| value > greatest)));
            tails.push((below, share(&|value| value < least)));
        }
        let mut chosen = Vec::new();
        while chosen.len() < most {
            tails.retain(|&(_, unprobed)| unprobed > self.estimator.tuning.steering.probed);
            let gain = |k: usize| tails.iter().map(|(beyond, unprobed)| (unprobed - beyond[k]).max(0.0)).sum();
            let gains: Vec<f64> = (0..count).map(gain).collect();
            let best = largest(&gains);
            if gains[best] <= 0.0 {
                break;
            }
            for (beyond, unprobed) in &mut tails {
                *unprobed = unprobed.min(beyond[best]);
            }
            chosen.push(best);
        }
        Ok(chosen)
    }

    fn trusted(&self) -> impl ParallelIterator<Item = &Goal> {
        self.goals.par_iter().filter(|goal| goal.trust > 0.0)
    }

    /// For each goal, its weight and what runs at these `points` would teach about it.
    fn lookaheads(&self, points: &Points) -> Result<Vec<(f64, Lookahead<'a>)>, Error> {
        let emulator = &self.estimator.emulator;
        let draws = self.estimator.draws.compressed_to(DRAWS);
        let survey = self.estimator.survey(&draws.points)?;
        let features = emulator.inputs().features_of(points);
        let look_ahead = |goal: &Goal| {
            let slopes = goal.sensitivity(&survey)?.slopes;
            let influences: Vec<f64> =
                slopes.iter().zip(&draws.weights).map(|(slope, weight)| slope * weight).collect();
            Ok((goal.weight(), emulator.lookahead(&goal.leader, &survey.grid, &influences, features.as_ref())?))
        };
        self.trusted().map(look_ahead).collect()
    }

    /// So many candidates of the most doubt, and as many again from all the rest.
    fn shortlist(&self, candidates: &Survey, count: usize) -> Result<Vec<usize>, Error> {
        let of_goal = |goal: &Goal| Ok((goal.weight(), goal.sensitivity(candidates)?));
        let mut doubts = vec![0.0; candidates.grid.points()];
        for (weight, Sensitivity { slopes, sds }) in self.trusted().map(of_goal).collect::<Result<Vec<_>, Error>>()? {
            for ((doubt, slope), sd) in doubts.iter_mut().zip(slopes).zip(sds) {
                *doubt += weight * (slope * sd).powi(2);
            }
        }
        let mut order: Vec<usize> = (0..doubts.len()).collect();
        order.sort_by(|&a, &b| doubts[b].total_cmp(&doubts[a]));
        let rest = order.split_off(count.min(order.len()));
        order.extend(evenly(&rest, count));
        Ok(order)
    }
}

/// The place of the largest value.
fn largest(values: &[f64]) -> usize {
    (0..values.len()).max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}
