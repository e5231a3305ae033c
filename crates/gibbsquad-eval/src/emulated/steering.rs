//! Where further runs would lower the errors of the means the most.

use gibbsquad_core::{Error, Points};
use gibbsquad_emulator::{Fitted, Forecast, Lookahead, Split};
use rayon::prelude::*;

use super::Emulated;
use super::evidence::Evidence;
use super::functional::{Functional, Integral};

/// The most outputs that have a say.
const OUTPUTS: usize = 12;

/// The candidates that are looked at closely: those where the outputs are most in doubt, and as many others.
const SHORTLIST: usize = 384;

/// The draws over which the means are taken.
const DRAWS: usize = 4096;

/// What the outputs ask of another round of runs.
pub struct Steering<'a> {
    estimator: &'a Emulated<'a>,
    voices: Vec<Voice<'a>>,
}

/// One output.
struct Voice<'a> {
    fitted: Fitted<'a>,
    /// The sd of its runs, and the variance of its mean in that unit.
    sd: f64,
    variance: f64,
    /// The nodes' share of that variance.
    need: f64,
    /// From 0 to 1, how far the folds show that its emulator can say where to go.
    trust: f64,
}

impl Emulated<'_> {
    /// What the outputs ask of another round of runs.
    ///
    /// # Errors
    ///
    /// If the emulator cannot be fitted.
    pub fn steering(&self) -> Result<Steering<'_>, Error> {
        let lenders = self.emulator.lenders();
        let speakers: Vec<usize> = lenders.iter().copied().step_by(lenders.len().div_ceil(OUTPUTS).max(1)).collect();
        let voice = |&output: &usize| {
            Ok(Voice::new(self.emulator.fit(&[output], Split::Whole)?, &self.evidence(&[output])?[0]))
        };
        Ok(Steering { estimator: self, voices: speakers.par_iter().map(voice).collect::<Result<_, Error>>()? })
    }
}

impl<'a> Voice<'a> {
    fn new(fitted: Fitted<'a>, evidence: &Evidence<'_>) -> Self {
        let mean = Integral::new(evidence, Functional::Score);
        let budget = mean.mean(0.0).budget;
        let (trusted, untrusted) = evidence.estimator.tuning.steering.misfits;
        let unexplained = latent_misfit(evidence).min(mean.held_out_square());
        Self {
            fitted,
            sd: evidence.scale.sd(),
            variance: budget.variance(),
            need: budget.node_variance / budget.variance(),
            trust: ((untrusted - unexplained) / (untrusted - trusted)).clamp(0.0, 1.0),
        }
    }

    /// At each point, the output's slope in its latent value, in its own sds.
    fn slopes(&self, forecast: &Forecast) -> Vec<f64> {
        let low = forecast.values(|_| -1.0);
        let high = forecast.values(|_| 1.0);
        let slope = |((low, high), sd): ((f64, f64), &f64)| (high / self.sd - low / self.sd) / (2.0 * sd);
        low.into_iter().zip(high).zip(forecast.sds()).map(slope).collect()
    }

    /// What its gains are multiplied by, so that each output counts by the share of its error that a run removes.
    fn weight(&self) -> f64 {
        self.trust / self.variance
    }
}

/// The folds' mean squared error on the latent scale, where a skewed output's few large runs do not rule it.
fn latent_misfit(evidence: &Evidence<'_>) -> f64 {
    let mut squares = 0.0;
    let mut count = 0.0;
    for fold in &evidence.folds {
        for (point, &place) in fold.places.iter().enumerate() {
            let (site, values) = evidence.runs[place];
            if let Some(surprise) = fold.at_places.surprise(point, values[0]).filter(|_| evidence.is_typical[site]) {
                squares += (surprise * fold.at_places.sds()[point]).powi(2);
                count += 1.0;
            }
        }
    }
    if count > 0.0 { squares / count } else { f64::INFINITY }
}

impl<'a> Steering<'a> {
    /// The share of the round that should be steered. The rest is better spent on the nodes' balance.
    pub fn share(&self) -> f64 {
        let need: f64 = self.voices.iter().map(|voice| voice.need).sum();
        let trusted: f64 = self.voices.iter().map(|voice| voice.need * voice.trust).sum();
        if need > 0.0 { self.estimator.tuning.steering.share * trusted / need } else { 0.0 }
    }

    /// Up to `count` of the `candidates`, each the best once the `planned` runs and those before it are done.
    pub fn choose(&self, candidates: &Points, planned: &Points, count: usize) -> Vec<usize> {
        let inputs = self.estimator.emulator.inputs();
        let draws = self.estimator.draws.compressed_to(DRAWS);
        let shortlist = self.shortlist(candidates, SHORTLIST.max(count));
        let mut points = candidates.select(shortlist.iter().copied());
        for point in planned.rows() {
            points.push(point);
        }
        let features = inputs.features_of(&points);
        let at_draws = inputs.features_of(&draws.points);
        let look_ahead = |voice: &Voice<'a>| {
            let slopes = voice.slopes(&voice.fitted.forecast(at_draws.as_ref())[0]);
            let influences: Vec<f64> =
                slopes.iter().zip(&draws.weights).map(|(slope, weight)| slope * weight).collect();
            (voice.weight(), voice.fitted.lookahead(at_draws.as_ref(), &influences, features.as_ref()))
        };
        let trusted = self.voices.par_iter().filter(|voice| voice.trust > 0.0);
        let mut lookaheads: Vec<(f64, Lookahead<'_>)> = trusted.map(look_ahead).collect();
        for (_, lookahead) in &mut lookaheads {
            for place in shortlist.len()..points.len() {
                lookahead.plan(place);
            }
        }
        let mut open: Vec<usize> = (0..shortlist.len()).collect();
        let mut chosen = Vec::new();
        while chosen.len() < count.min(shortlist.len()) {
            let gain = |&place: &usize| lookaheads.iter().map(|(weight, ahead)| weight * ahead.gain(place)).sum();
            let gains: Vec<f64> = open.iter().map(gain).collect();
            let best = open.remove((0..open.len()).max_by(|&a, &b| gains[a].total_cmp(&gains[b])).unwrap_or(0));
            for (_, lookahead) in &mut lookaheads {
                lookahead.plan(best);
            }
            chosen.push(shortlist[best]);
        }
        chosen
    }

    /// So many candidates of the most doubt, and as many again from all the rest.
    fn shortlist(&self, candidates: &Points, count: usize) -> Vec<usize> {
        let features = self.estimator.emulator.inputs().features_of(candidates);
        let mut doubts = vec![0.0; candidates.len()];
        for voice in self.voices.iter().filter(|voice| voice.trust > 0.0) {
            let forecast = &voice.fitted.forecast(features.as_ref())[0];
            for ((doubt, slope), sd) in doubts.iter_mut().zip(voice.slopes(forecast)).zip(forecast.sds()) {
                *doubt += voice.weight() * (slope * sd).powi(2);
            }
        }
        let mut order: Vec<usize> = (0..candidates.len()).collect();
        order.sort_by(|&a, &b| doubts[b].total_cmp(&doubts[a]));
        let rest = order.split_off(count.min(order.len()));
        order.extend(rest.iter().step_by(rest.len().div_ceil(count).max(1)));
        order
    }
}
