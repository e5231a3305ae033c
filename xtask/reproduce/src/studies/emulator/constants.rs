//! The emulator's calibrated constants: the values that are tried for each, and the rule that chooses among them.

use gibbsquad::eval::Calibration;

use super::trial::Variant;
use super::{Summary, USUAL};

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
        let mut tried = self.values.iter().map(|&value| (value, summary(self.variant(value))));
        let chosen = match self.rule {
            Rule::BestMeans => tried.max_by(|a, b| a.1.means.total_cmp(&b.1.means)),
            Rule::BestQuantiles => tried.max_by(|a, b| a.1.quantiles.total_cmp(&b.1.quantiles)),
            Rule::LeastThatHolds | Rule::LeastThatHoldsWithGaps => {
                tried.find(|(_, summary)| summary.coverage.proportion() >= USUAL)
            }
        };
        chosen.map(|(value, _)| value)
    }
}

impl Rule {
    pub fn text(self) -> &'static str {
        match self {
            Self::BestMeans => "the most accurate means",
            Self::BestQuantiles => "the most accurate quantiles",
            Self::LeastThatHolds => "the least with which the intervals hold",
            Self::LeastThatHoldsWithGaps => "the same, where failures cluster",
        }
    }
}
