//! The emulator's calibrated constants: the values that are tried for each, and the rule that chooses among them.

use anyhow::Result;
use gibbsquad::eval::Calibration;

use super::USUAL;
use super::measurements::{Measurements, Plan};
use super::simulators::SIMULATORS;
use super::trial::Variant;
use crate::context::{Context, row, table};

/// Means count as the best if their worth is at least this share of the highest.
const NEAR: f64 = 0.97;

struct Constant {
    name: &'static str,
    field: fn(&mut Calibration) -> &mut f64,
    /// From the smallest up.
    values: &'static [f64],
    rule: Rule,
}

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    BestMeans,
    LeastThatHolds,
    LeastThatHoldsWithGaps,
}

/// How one value did.
struct Tried {
    value: f64,
    means: f64,
    coverage: f64,
    /// That of the simulator on which it is lowest.
    worst: f64,
}

const CONSTANTS: [Constant; 3] = [
    Constant { name: "trust", field: |c| &mut c.trust, values: &[1.0, 6.0, 40.0, 250.0, 1e6], rule: Rule::BestMeans },
    Constant {
        name: "error_weight",
        field: |c| &mut c.error_weight,
        values: &[0.06, 0.1, 0.16, 0.25, 0.4],
        rule: Rule::LeastThatHolds,
    },
    Constant {
        name: "extrapolation",
        field: |c| &mut c.extrapolation,
        values: &[0.0, 0.25, 0.5, 1.0],
        rule: Rule::LeastThatHoldsWithGaps,
    },
];

pub fn run(context: &Context<'_>) -> Result<String> {
    let variants = CONSTANTS.iter().flat_map(|constant| constant.values.iter().map(|&value| constant.variant(value)));
    let plan = Plan {
        simulators: &SIMULATORS,
        first_seed: 200,
        counts: context.pick(&[15, 30], &[20]),
        trials: context.pick(40, 5),
    };
    let measurements = Measurements::take(context, &plan, variants)?;
    let mut rows = Vec::new();
    let mut chosen = Vec::new();
    for constant in &CONSTANTS {
        let tried: Vec<Tried> = constant.values.iter().map(|&value| constant.try_out(value, &measurements)).collect();
        for Tried { value, means, coverage, worst } in &tried {
            rows.push(row![constant.name, value, means.round(), format!("{coverage:.3}"), format!("{worst:.3}")]);
        }
        let value = constant.rule.choose(&tried).map_or("none".into(), |value| value.to_string());
        chosen.push(row![format!("`{}`", constant.name), constant.rule.text(), value, constant.in_use()]);
    }
    context.save_csv("emulator-constants.csv", "constant,value,means,coverage,worst", rows.clone())?;
    Ok(format!(
        "The constants are chosen on {} other simulators, in {} trials at each of {:?} runs. Each is varied alone. Where \
         failures cluster, the runs with the largest first parameter fail.\n\n{}\n\n{}",
        SIMULATORS.len(),
        plan.trials,
        plan.counts,
        table("Constant | Value | Worth of means | Held | On the worst simulator", rows),
        table("Constant | Rule | Found here | In use", chosen)
    ))
}

impl Constant {
    /// The defaults, with this `value` for the constant.
    fn variant(&self, value: f64) -> Variant {
        let mut calibration = Calibration::default();
        *(self.field)(&mut calibration) = value;
        Variant { calibration: Some(calibration), level: USUAL, has_gaps: self.rule == Rule::LeastThatHoldsWithGaps }
    }

    fn in_use(&self) -> f64 {
        *(self.field)(&mut Calibration::default())
    }

    fn try_out(&self, value: f64, measurements: &Measurements) -> Tried {
        let variant = self.variant(value);
        let all = measurements.summary(variant, |_| true);
        let held = |name: &str| measurements.summary(variant, |cell| cell.simulator == name).coverage.proportion();
        let worst = SIMULATORS.iter().map(|simulator| held(simulator.name)).fold(1.0, f64::min);
        Tried { value, means: all.means, coverage: all.coverage.proportion(), worst }
    }
}

impl Rule {
    /// `None` if no value holds.
    fn choose(self, tried: &[Tried]) -> Option<f64> {
        let chosen = match self {
            Self::BestMeans => tried.iter().find(|one| tried.iter().all(|other| one.means >= NEAR * other.means)),
            Self::LeastThatHolds | Self::LeastThatHoldsWithGaps => tried.iter().find(|one| one.coverage >= USUAL),
        };
        chosen.map(|one| one.value)
    }

    fn text(self) -> &'static str {
        match self {
            Self::BestMeans => "the least with means within 3% of the best",
            Self::LeastThatHolds => "the least with which the intervals hold",
            Self::LeastThatHoldsWithGaps => "the same, where failures cluster",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The record is `emulator-constants.csv` of a full run. Replace it after any change to the emulator.
    #[test]
    fn the_constants_in_use_are_those_that_the_full_study_chose() {
        let record = include_str!("constants.csv");
        for constant in &CONSTANTS {
            let rows = record.lines().filter_map(|line| line.strip_prefix(constant.name)?.strip_prefix(','));
            let parse = |row: &str| {
                let numbers: Vec<f64> = row.split(',').map(|cell| cell.parse().unwrap()).collect();
                Tried { value: numbers[0], means: numbers[1], coverage: numbers[2], worst: numbers[3] }
            };
            let tried: Vec<Tried> = rows.map(parse).collect();
            assert!(tried.iter().map(|one| &one.value).eq(constant.values), "{}", constant.name);
            assert_eq!(constant.rule.choose(&tried), Some(constant.in_use()), "{}", constant.name);
        }
    }
}
