//! The best option and the value of information, against closed forms.

use std::f64::consts::{SQRT_2, TAU};

use gibbsquad::{Decision, Draws, Estimate, EstimateSettings, EstimatorKind, Nodes, Noise, Runs, estimate};

use crate::{Function, close, draws, fails, named_results, nodes, normal};

fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z / SQRT_2)
}

/// E max(0, X) − max(0, E X), for a normal X.
fn value_of_knowing(mean: f64, sd: f64) -> f64 {
    let z = mean.abs() / sd;
    sd * ((-0.5 * z * z).exp() / TAU.sqrt() - z * normal_cdf(-z))
}

fn best_of(objective: &str) -> EstimateSettings {
    EstimateSettings { best: Some(objective.parse().unwrap()), ..EstimateSettings::default() }
}

fn decide(nodes: &Nodes, runs: &Runs, settings: &EstimateSettings) -> Decision {
    estimate(nodes, runs, settings).unwrap().decisions.remove(0)
}

fn evppi(decision: &Decision, name: &str) -> Estimate {
    decision.evppi.iter().find(|part| part.name == name).unwrap().value
}

#[track_caller]
fn finds(found: impl Into<Estimate>, truth: f64, tolerance: f64) {
    let Estimate { estimate, lower, upper } = found.into();
    close(estimate, truth, tolerance);
    assert!(lower <= truth && truth <= upper, "{truth} is not in {lower} to {upper}");
}

/// Both options share a large part. The new one leads by 0.5 + c0 + 0.5·c1 − 2·c2.
const LINEAR: [(&str, Function); 2] =
    [("u[old]", |x| 10.0 * x[3]), ("u[new]", |x| 10.0 * x[3] + 0.5 + x[0] + 0.5 * x[1] - 2.0 * x[2])];

#[test]
fn a_linear_normal_model_has_its_closed_forms() {
    let nodes = nodes(&draws(normal(1, 20_000, 4).rows()), 25);
    let settings = EstimateSettings { groups: vec!["pair=c0,c1".parse().unwrap()], ..best_of("u") };
    let decision = decide(&nodes, &named_results(&nodes, &LINEAR), &settings);
    assert!(decision.best == "new" && decision.is_decided);
    let sd = 5.25_f64.sqrt();
    finds(decision.options[0].gap, 0.5, 0.04);
    finds(decision.options[1].chance, normal_cdf(0.5 / sd), 0.01);
    finds(decision.evpi, value_of_knowing(0.5, sd), 0.02);
    for (name, sd) in [("c0", 1.0), ("c1", 0.5), ("c2", 2.0), ("pair", 1.25_f64.sqrt())] {
        finds(evppi(&decision, name), value_of_knowing(0.5, sd), 0.02);
    }
    finds(evppi(&decision, "c3"), 0.0, 1e-3);
    assert!(decision.evppi.iter().map(|part| &part.name).eq(["c2", "pair", "c0", "c1", "c3"]));
}

#[test]
fn a_parameter_is_worth_what_it_tells_of_the_others() {
    // The simulator ignores c1, which has a correlation of 0.8 with c0.
    let nodes = nodes(&draws(normal(2, 20_000, 2).rows().map(|x| [x[0], 0.8 * x[0] + 0.6 * x[1]])), 15);
    let decision = decide(&nodes, &named_results(&nodes, &[("a", |x| x[0] + 0.2), ("b", |_| 0.0)]), &best_of("a, b"));
    finds(evppi(&decision, "c1"), value_of_knowing(0.2, 0.8), 0.015);
    finds(evppi(&decision, "c0"), value_of_knowing(0.2, 1.0), 0.015);
}

#[test]
fn curves_and_interactions_have_value_that_a_straight_line_would_miss() {
    let nodes = nodes(&draws(normal(3, 20_000, 3).rows()), 40);
    let runs =
        named_results(&nodes, &[("square", |x| x[0] * x[0] - 1.0), ("product", |x| x[1] * x[2]), ("no", |_| 0.0)]);
    // E max(0, z² − 1) = 2φ(1), and E max(0, z₁z₂) = 1/π.
    finds(evppi(&decide(&nodes, &runs, &best_of("square, no")), "c0"), 2.0 * (-0.5_f64).exp() / TAU.sqrt(), 0.03);
    let settings = EstimateSettings { groups: vec!["both=c1,c2".parse().unwrap()], ..best_of("product, no") };
    let decision = decide(&nodes, &runs, &settings);
    finds(evppi(&decision, "both"), 2.0 / TAU, 0.02);
    finds(evppi(&decision, "c1"), 0.0, 0.02);
}

#[test]
fn the_least_loss_is_the_greatest_gain() {
    let nodes = nodes(&draws(normal(4, 2000, 4).rows()), 20);
    let runs = named_results(&nodes, &LINEAR);
    let [gain, loss] = ["u", "min -u"].map(|objective| decide(&nodes, &runs, &best_of(objective)));
    assert!(loss.best == "new" && loss.is_loss);
    close(loss.evpi.estimate, gain.evpi.estimate, 1e-9);
    close(loss.options[0].gap.estimate, gain.options[0].gap.estimate, 1e-9);
    close(loss.options[0].mean.estimate, -gain.options[0].mean.estimate, 1e-9);
    assert_eq!(decide(&nodes, &runs, &best_of("min u")).best, "old");
}

#[test]
fn a_sweep_gives_what_each_of_its_values_gives_alone() {
    let nodes = nodes(&draws(normal(5, 2000, 4).rows()), 20);
    let runs = named_results(&nodes, &LINEAR);
    let with = |values: &str| {
        let settings =
            EstimateSettings { constants: vec![values.parse().unwrap()], ..best_of("u[old], u[new] - price") };
        estimate(&nodes, &runs, &settings).unwrap()
    };
    let (all, one) = (with("price=-1:2:0.5"), with("price=1.5").decisions.remove(0));
    assert_eq!(all.decisions[5].place(), "price = 1.5");
    close(all.decisions[5].evpi.estimate, one.evpi.estimate, 1e-12);
    close(all.decisions[5].options[1].chance.estimate, one.options[1].chance.estimate, 1e-12);
    // The options are equal at a price of 0.5.
    assert!(all.decisions.iter().map(|it| it.is_decided).eq([true, true, true, false, true, true, true]));
    assert!(all.advice.contains("1 of 7 choices are not settled. Most is at stake at price = 0.5"), "{}", all.advice);
}

#[test]
fn equal_options_are_not_called_decided_and_idle_parameters_have_no_value() {
    let mut false_claims = 0;
    for seed in 0..20 {
        let nodes = nodes(&draws(normal(100 + seed, 1000, 8).rows()), 20);
        let decision = decide(&nodes, &named_results(&nodes, &[("a", |x| x[0]), ("b", |x| x[1])]), &best_of("a, b"));
        let has_idle_value = (2..8).any(|column| evppi(&decision, &format!("c{column}")).lower > 0.0);
        let evpi = decision.evpi.lower..=decision.evpi.upper;
        false_claims +=
            usize::from(decision.is_decided || has_idle_value || !evpi.contains(&value_of_knowing(0.0, SQRT_2)));
    }
    assert!(false_claims <= 2, "{false_claims}");
}

#[test]
fn copies_tie_and_a_constant_lead_is_certain() {
    let nodes = nodes(&draws(normal(6, 1000, 2).rows()), 15);
    let runs = named_results(&nodes, &[("a", |x| x[0]), ("copy", |x| x[0]), ("less", |x| x[0] - 1.0)]);
    let tied = estimate(&nodes, &runs, &best_of("a, copy, less")).unwrap();
    assert!(tied.decisions[0].options.iter().map(|it| it.chance.estimate).eq([1.0, 1.0, 0.0]));
    assert!(tied.advice.contains("a and copy are equal in every run") && tied.notes[0].contains("tie"));
    let certain = decide(&nodes, &runs, &best_of("a, less"));
    assert!(certain.is_decided && certain.evpi.upper < 1e-9, "{certain:?}");
}

#[test]
fn a_decision_under_a_condition_is_that_of_the_draws_that_meet_it() {
    let nodes = nodes(&draws(normal(7, 20_000, 4).rows()), 30);
    let settings = EstimateSettings { given: Some("u[old] > 0".parse().unwrap()), ..best_of("u") };
    // The lead is independent of the condition.
    let decision = decide(&nodes, &named_results(&nodes, &LINEAR), &settings);
    finds(decision.evpi, value_of_knowing(0.5, 5.25_f64.sqrt()), 0.04);
    finds(evppi(&decision, "c2"), value_of_knowing(0.5, 2.0), 0.04);
    let settings = EstimateSettings { given: Some("c2 > 0".parse().unwrap()), ..settings };
    let decision = decide(&nodes, &named_results(&nodes, &LINEAR), &settings);
    assert_eq!(decision.best, "old");
    finds(decision.options[1].gap, 4.0 / TAU.sqrt() - 0.5, 0.05);
}

fn noisy(draws: &Draws, count: usize, lead: f64) -> (Nodes, Runs) {
    let nodes = nodes(draws, count);
    let noise = normal(9, count, 1);
    let new = nodes.points().rows().zip(noise.values()).map(|(x, noise)| lead + x[0] + noise).collect();
    (nodes, Runs::new(vec![("new".into(), new)]))
}

#[test]
fn noise_that_is_excluded_has_no_value_and_the_advice_weighs_it() {
    let (nodes, runs) = noisy(&draws(normal(8, 8000, 2).rows()), 150, 0.0);
    let with = |noise| estimate(&nodes, &runs, &EstimateSettings { noise: Some(noise), ..best_of("new, 0") }).unwrap();
    let (without, within) = (with(Noise::Exclude), with(Noise::Include));
    finds(without.decisions[0].evpi, value_of_knowing(0.0, 1.0), 0.1);
    finds(within.decisions[0].evpi, value_of_knowing(0.0, SQRT_2), 0.1);
    assert!(without.advice.contains("The simulator's noise is about") && !without.advice.contains("chains"));
}

#[test]
fn the_runs_that_the_advice_names_settle_the_choice() {
    let draws = draws(normal(10, 20_000, 2).rows());
    let settings = EstimateSettings { noise: Some(Noise::Exclude), ..best_of("new, 0") };
    let ask = |count| {
        let (nodes, runs) = noisy(&draws, count, 0.35);
        estimate(&nodes, &runs, &settings).unwrap()
    };
    let few = ask(25);
    let count: usize = few.advice.split("about ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!(!few.decisions[0].is_decided && count > 25, "{}", few.advice);
    // The gap itself was only an estimate.
    assert!(ask(3 * count).decisions[0].is_decided);
}

#[test]
fn many_options_beside_many_outputs_stay_close() {
    let points = normal(11, 4000, 5);
    let nodes = nodes(&draws(points.rows()), 40);
    let shared = |x: &[f64]| 20.0 * (x[0] + (2.0 * x[1]).sin() * x[2]);
    let lead = |x: &[f64], option: usize| x[3] * (option as f64).sin() + x[4] * (option as f64).cos();
    let column = |name: String, of: &dyn Fn(&[f64]) -> f64| (name, nodes.points().rows().map(of).collect());
    let options =
        (0..12).map(|k| column(format!("u[o{k}]"), &|x| shared(x) + lead(x, k) + 0.1 * (x[3] * k as f64).cos()));
    let curve = (0..30).map(|t| column(format!("y[{t}]"), &|x| (0.02 * f64::from(t + 1) * x[1]).exp()));
    let decision = decide(&nodes, &Runs::new(curve.chain(options).collect()), &best_of("u"));
    let value = |x: &[f64], k: usize| lead(x, k) + 0.1 * (x[3] * k as f64).cos();
    let most = points.average(|x| (0..12).map(|k| value(x, k)).fold(f64::MIN, f64::max));
    finds(decision.evpi, most - points.average(|x| value(x, 0)), 0.1);
}

#[test]
fn what_is_no_choice_is_refused() {
    let nodes = nodes(&draws(normal(12, 500, 4).rows()), 10);
    let runs = named_results(&nodes, &LINEAR);
    fails(estimate(&nodes, &runs, &best_of("u[old]")), "it is one value");
    fails(estimate(&nodes, &runs, &best_of("mean(u)")), "a mean is one number");
    fails(estimate(&nodes, &runs, &best_of("u given u > 0")), "undefined in runs where others are not");
    let average = EstimateSettings { estimator: Some(EstimatorKind::Average), ..best_of("u") };
    fails(average.check(&nodes), "decisions come from the emulator");
    fails(EstimateSettings { groups: vec!["g=c0,c9".parse().unwrap()], ..best_of("u") }.check(&nodes), "c9");
}
