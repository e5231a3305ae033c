//! The three theorems: the worst-case error against n, and its tail against β.

mod ball;
mod plots;
mod setting;
mod text;
mod transport;

use anyhow::Result;
use gibbsquad::core::median;
use gibbsquad::eval::Coverage;
use gibbsquad::sampler::stream;

use self::setting::{Measured, Method, Setting};
use super::gibbs_chain::GibbsChain;
use super::summary::{LEVEL, Mean, log_slope, significant};
use crate::context::{Context, row};

const METHODS: [Method; 7] = [
    Method::Independent,
    Method::Rqmc,
    Method::Gibbs(1.0),
    Method::Gibbs(1.5),
    Method::Gibbs(2.0),
    Method::Gibbs(2.5),
    Method::Gibbs(3.0),
];

/// How many times longer the chains are that check the others' convergence.
const LONGER: usize = 8;

/// The sizes of the study.
struct Plan {
    counts: &'static [usize],
    seeds: usize,
    chain: GibbsChain,
    tail_count: usize,
    tail_seeds: usize,
}

/// What one method did in one setting.
struct Curve {
    method: Method,
    /// The error at each of the plan's counts.
    errors: Vec<Mean>,
    slope: Mean,
    /// The largest mean slack at any count, relative to the error.
    slack: f64,
    /// Every seed's error at the tail's count.
    tail: Vec<f64>,
    /// The error there after a longer chain, if there is a chain.
    after_longer_chain: Option<Mean>,
}

impl Curve {
    fn at_largest(&self) -> Mean {
        self.errors[self.errors.len() - 1]
    }

    fn above(&self, epsilon: f64) -> Coverage {
        Coverage { hits: self.tail.iter().filter(|&&error| error > epsilon).count(), runs: self.tail.len() }
    }
}

/// Every method in one setting.
struct Comparison {
    setting: Setting,
    independent: Curve,
    rqmc: Curve,
    /// From the hottest to the coldest.
    gibbs: Vec<Curve>,
}

impl Comparison {
    fn curves(&self) -> impl Iterator<Item = &Curve> {
        [&self.independent, &self.rqmc].into_iter().chain(&self.gibbs)
    }

    /// The one rule for β that does best at the largest count.
    fn best(&self) -> &Curve {
        let better =
            |a, b| std::cmp::min_by(a, b, |a: &&Curve, b| a.at_largest().value.total_cmp(&b.at_largest().value));
        self.gibbs.iter().fold(&self.gibbs[0], better)
    }

    fn thresholds(&self) -> [f64; 3] {
        self.setting.threshold_shares().map(|share| share * median(&self.independent.tail))
    }
}

pub fn run(context: &Context<'_>) -> Result<String> {
    let plan = context.pick(
        Plan {
            counts: &[32, 64, 128, 256, 512],
            seeds: 10,
            chain: GibbsChain { warm_start: 300, steps: 2000 },
            tail_count: 64,
            tail_seeds: 200,
        },
        Plan {
            counts: &[32, 64],
            seeds: 3,
            chain: GibbsChain { warm_start: 100, steps: 200 },
            tail_count: 32,
            tail_seeds: 10,
        },
    );
    let comparisons = [compare(context, &plan, Setting::Lipschitz)?, compare(context, &plan, Setting::Rkhs)?];
    save_tables(context, &plan, &comparisons)?;
    let figures = [
        context.save_plot("rates.png", &plots::rates(&plan, &comparisons))?,
        context.save_plot("rates-tail.png", &plots::tails(&plan, &comparisons))?,
    ];
    Ok(text::section(&plan, &comparisons, &figures))
}

fn compare(context: &Context<'_>, plan: &Plan, setting: Setting) -> Result<Comparison> {
    let curves = METHODS.into_iter().zip(0..).map(|(method, seed)| curve(context, plan, setting, method, seed));
    let mut curves = curves.collect::<Result<Vec<_>>>()?;
    Ok(Comparison { setting, independent: curves.remove(0), rqmc: curves.remove(0), gibbs: curves })
}

fn curve(context: &Context<'_>, plan: &Plan, setting: Setting, method: Method, seed: u64) -> Result<Curve> {
    let measure = |part: u64, counts: &[usize], seeds: usize, chain: GibbsChain| {
        let name = format!("rates: {} {}", setting.name(), method.name());
        context.each(&name, counts.len() * seeds, |job| {
            setting.measure(method, counts[job % counts.len()], chain, &mut stream(3 * seed + part, job as u64))
        })
    };
    let runs = measure(0, plan.counts, plan.seeds, plan.chain)?;
    let means = |field: fn(&Measured) -> f64| -> Vec<Mean> {
        (0..plan.counts.len()).map(|k| Mean::of(runs[k..].iter().step_by(plan.counts.len()).map(field))).collect()
    };
    let errors = means(|run| run.error);
    let slacks = means(|run| run.slack);
    let tail = measure(1, &[plan.tail_count], plan.tail_seeds, plan.chain)?;
    let longer = GibbsChain { steps: LONGER * plan.chain.steps, ..plan.chain };
    let has_chain = matches!(method, Method::Gibbs(_));
    let longer_runs = has_chain.then(|| measure(2, &[plan.tail_count], plan.seeds, longer)).transpose()?;
    Ok(Curve {
        method,
        slope: log_slope(&plan.sizes(), &errors),
        slack: slacks.iter().zip(&errors).map(|(slack, error)| slack.value / error.value).fold(0.0, f64::max),
        errors,
        tail: tail.iter().map(|run| run.error).collect(),
        after_longer_chain: longer_runs.map(|runs| Mean::of(runs.iter().map(|run| run.error))),
    })
}

fn save_tables(context: &Context<'_>, plan: &Plan, comparisons: &[Comparison]) -> Result<()> {
    let mut rates = Vec::new();
    let mut slopes = Vec::new();
    let mut tails = Vec::new();
    for comparison in comparisons {
        let study = comparison.setting.name();
        let named = comparison.curves().map(|curve| (curve.method.name(), curve));
        for (method, curve) in named.chain([("gibbs".into(), comparison.best())]) {
            for (count, error) in plan.counts.iter().zip(&curve.errors) {
                rates.push(row![study, method, count, significant(error.value, 5)]);
            }
            let [slope, standard_error] = [curve.slope.value, curve.slope.standard_error].map(|x| format!("{x:.4}"));
            slopes.push(row![study, method, slope, standard_error]);
            for epsilon in comparison.thresholds() {
                let above = curve.above(epsilon);
                let [lower, upper] = <[f64; 2]>::from(above.wilson_band(LEVEL, 1)).map(|end| format!("{end:.4}"));
                let epsilon = significant(epsilon, 5);
                tails.push(row![study, method, plan.tail_count, epsilon, above.proportion(), lower, upper]);
            }
        }
    }
    context.save_csv("rates.csv", "study,method,n,error", rates)?;
    context.save_csv("rates-slopes.csv", "study,method,slope,standard_error", slopes)?;
    context.save_csv("rates-tail.csv", "study,method,n,epsilon,proportion,lower,upper", tails)
}

impl Plan {
    fn sizes(&self) -> Vec<f64> {
        self.counts.iter().map(|&count| count as f64).collect()
    }
}
