//! The emulator's calibrated constants: the values that are tried for each, and the rule that chooses among them.

use gibbsquad::eval::Calibration;

use super::trial::Variant;
use super::{Summary, USUAL};

/// Among values whose worth is at least this share of the best, the most cautious is chosen.
const NEAR: f64 = 0.97;

pub struct Constant {
    pub name: &'static str,
    pub field: fn(&mut Calibration) -> &mut f64,
    /// From the smallest up.
    pub values: &'static [f64],
    pub rule: Rule,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rule {
    BestMeans,
    BestQuantiles,
    LeastThatHolds,
    LeastThatHoldsWithGaps,
}

pub const CONSTANTS: [Constant; 4] = [
    Constant { name: "trust", field: |c| &mut c.trust, values: &[1.0, 5.0, 30.0, 200.0, 1e6], rule: Rule::BestMeans },
    Constant { name: "widening", field: |c| &mut c.widening, values: &[0.0, 0.5, 1.0], rule: Rule::BestQuantiles },
    Constant {
        name: "error_weight",
        field: |c| &mut c.error_weight,
        values: &[0.125, 0.25, 0.5, 1.0],
        rule: Rule::LeastThatHolds,
    },
    Constant {
        name: "extrapolation",
        field: |c| &mut c.extrapolation,
        values: &[0.0, 0.25, 0.5, 1.0],
        rule: Rule::LeastThatHoldsWithGaps,
    },
];

impl Constant {
    /// The defaults, with this `value` for the constant.
    pub fn variant(&self, value: f64) -> Variant {
        let mut calibration = Calibration::default();
        *(self.field)(&mut calibration) = value;
        Variant { calibration: Some(calibration), level: USUAL, has_gaps: self.rule == Rule::LeastThatHoldsWithGaps }
    }

    pub fn in_use(&self) -> f64 {
        *(self.field)(&mut Calibration::default())
    }

    /// By its rule, given how each variant did. `None` if no value holds.
    pub fn choose(&self, summary: impl Fn(Variant) -> Summary) -> Option<f64> {
        let tried: Vec<(f64, Summary)> =
            self.values.iter().map(|&value| (value, summary(self.variant(value)))).collect();
        let near_best = |worth: fn(&Summary) -> f64| {
            let best = tried.iter().map(|(_, summary)| worth(summary)).fold(0.0, f64::max);
            tried.iter().filter(move |(_, summary)| worth(summary) >= NEAR * best)
        };
        let chosen = match self.rule {
            Rule::BestMeans => near_best(|summary| summary.means).next(),
            Rule::BestQuantiles => near_best(|summary| summary.quantiles).next_back(),
            Rule::LeastThatHolds | Rule::LeastThatHoldsWithGaps => {
                tried.iter().find(|(_, summary)| summary.coverage.proportion() >= USUAL)
            }
        };
        chosen.map(|&(value, _)| value)
    }
}

impl Rule {
    pub fn text(self) -> &'static str {
        match self {
            Self::BestMeans => "the least with means within 3% of the best",
            Self::BestQuantiles => "the largest with quantiles within 3% of the best",
            Self::LeastThatHolds => "the least with which the intervals hold",
            Self::LeastThatHoldsWithGaps => "the same, where failures cluster",
        }
    }
}
