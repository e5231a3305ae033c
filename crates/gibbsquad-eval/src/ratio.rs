//! Ratios of two integrals, with Fieller's interval.

use gibbsquad_core::linalg::dot;
use gibbsquad_core::{Error, Monitor, Standardiser};
use gibbsquad_emulator::Bounds;

use crate::maxima::Risk;
use crate::{Assessment, Detail, Estimand, Estimator, Quantity, Question, Unbounded, intervals};

impl Estimand {
    /// Allows for the error of a `divisor`, whose unit is this `share` of its value.
    ///
    /// If the ratio is δ above its estimate R, then E[a − R·b] = δ·E[b], and the error in that has the variance
    /// V − 2δ·covariance + δ²·V(b).
    pub(crate) fn allow_for(&mut self, divisor: &Self, share: f64) {
        let budget = &mut self.budget;
        budget.divisor_variance += divisor.budget.variance() * share * share;
        let sds = (budget.usual_variance() * divisor.budget.usual_variance()).sqrt();
        let covariance = dot(&self.loadings, &divisor.loadings) * sds * share;
        budget.growth.0 += 2.0 * covariance;
        budget.growth.1 -= 2.0 * covariance;
    }
}

/// Each ratio R of two means, as the mean of (a − R·b)/E[b] about R.
pub(crate) fn assess(
    estimator: &dyn Estimator,
    ratios: &[[Quantity; 2]],
    risk: &Risk,
    monitor: &dyn Monitor,
) -> Result<Vec<Assessment>, Error> {
    if ratios.is_empty() {
        return Ok(Vec::new());
    }
    let ask = |quantities: Vec<Quantity>| {
        let questions: Vec<Question> = quantities.into_iter().map(Question::mean_of).collect();
        intervals::assess(estimator, &questions, monitor, |_, _| {})
    };
    let parts = ask(ratios.concat())?;
    let estimates: Vec<f64> = parts.chunks(2).map(|pair| pair[0].estimate() / pair[1].estimate()).collect();
    let excess = |([first, second], &ratio): (&[Quantity; 2], &f64)| {
        first.clone().less(second.clone().times(if ratio.is_finite() { ratio } else { 0.0 }))
    };
    let mut all = ask(ratios.iter().zip(&estimates).map(excess).collect())?;
    for ((excess, pair), &ratio) in all.iter_mut().zip(parts.chunks(2)).zip(&estimates) {
        excess.divide_by(&pair[1], ratio);
    }
    risk.share(all.iter_mut().map(|ratio| (Detail::Mean, ratio)));
    Ok(all)
}

impl Assessment {
    /// Turns that of a − R·b into that of the `ratio` R.
    fn divide_by(&mut self, divisor: &Self, ratio: f64) {
        let size = divisor.estimate();
        if size < 0.0 {
            let Estimand { budget, loadings, .. } = &mut self.mean;
            budget.growth = (budget.growth.1, budget.growth.0);
            loadings.iter_mut().for_each(|loading| *loading = -*loading);
            self.ends.unbounded.reverse();
        }
        self.ends.bounds = Bounds::default();
        self.is_event = false;
        self.mean.value = 0.0;
        if ratio.is_finite() {
            self.scale = Standardiser::from_parts([1.0, ratio, self.scale.sd() / size.abs()]);
            self.mean.allow_for(&divisor.mean, divisor.scale.sd() / size);
        } else {
            self.scale = Standardiser::from_parts([1.0, f64::NAN, 1.0]);
            self.ends.unbounded = [Some(Unbounded::Divisor); 2];
        }
        // A divisor that the runs cannot bound could be of any size.
        if let Some(reason) = divisor.ends.unbounded.into_iter().flatten().next() {
            self.ends.unbounded = [Some(reason); 2];
        }
    }
}
