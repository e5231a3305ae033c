use std::path::Path;

use gibbsquad::eval::worst_error;
use gibbsquad::io::Table;
use gibbsquad::kernel::Points;
use gibbsquad::kernel::linalg::dot;
use gibbsquad::model::{Softmax, sigmoid};
use gibbsquad::*;

use crate::{close, normal};

fn data(features: Points, label: impl Fn(usize, &[f64]) -> usize) -> TrainingData {
    let labels: Vec<usize> = features.rows().enumerate().map(|(row, x)| label(row, x)).collect();
    let classes = (0..=*labels.iter().max().unwrap()).map(|class| class.to_string()).collect();
    TrainingData {
        label: "y".into(),
        classes,
        labels,
        names: (0..features.dim()).map(|k| format!("x{k}")).collect(),
        features,
        ..TrainingData::default()
    }
}

fn fitted(data: &TrainingData, count: usize) -> Classifier {
    fit(data, &FitSettings::new(count), &Silent).unwrap()
}

#[test]
fn the_papers_problem_matches_its_exact_integrals() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/paper");
    let data = TrainingData::read(&folder.join("train.csv"), "y", &[]).unwrap();
    let [test, reference] = ["test.csv", "reference.csv"].map(|name| Table::read(&folder.join(name)).unwrap());
    let exact = reference.numbers(reference.require("p_1").unwrap()).unwrap();
    for (method, nodes, tolerance) in
        [(Method::Gibbs, 100, 0.0004), (Method::Paper, 100, 0.05), (Method::Metropolis, 20_000, 0.02)]
    {
        let settings = FitSettings { method, standardize: false, radius: Some(5.0), ..FitSettings::new(nodes) };
        let classifier = fit(&data, &settings, &Silent).unwrap();
        let predictions = classifier.predict(&classifier.features_in(&test).unwrap(), 0.95, &Silent).unwrap();
        close(worst_error(&predictions.probabilities.column(1), &exact), 0.0, tolerance);
        assert!(
            (0..10).all(|row| (predictions.lower.row(row)[1]..=predictions.upper.row(row)[1]).contains(&exact[row]))
        );
    }
}

/// The predictive probability at `x` of a one-feature model, by the midpoint rule.
fn by_quadrature(data: &TrainingData, radius: f64, x: f64) -> f64 {
    let grid = || (0..500).map(|k| (f64::from(k) - 249.5) / 250.0 * radius);
    let mut total = 0.0;
    let mut weighted = 0.0;
    for (slope, intercept) in grid().flat_map(|a| grid().map(move |b| (a, b))).filter(|(a, b)| a.hypot(*b) <= radius) {
        let fit = |(x, &label): (&[f64], &usize)| sigmoid((2.0 * label as f64 - 1.0) * (slope * x[0] + intercept));
        let density = data.features.rows().zip(&data.labels).map(fit).product::<f64>()
            * (-0.5 * (slope * slope + intercept * intercept)).exp();
        total += density;
        weighted += density * sigmoid(slope * x + intercept);
    }
    weighted / total
}

#[test]
fn separable_classes_a_rare_class_and_a_deep_cut_match_quadrature() {
    let separable = data(normal(1, 40, 1), |_, x| usize::from(x[0] > 0.0));
    let rare = data(normal(2, 40, 1), |row, _| usize::from(row == 0));
    for (data, radius) in [(&separable, None), (&rare, None), (&separable, Some(0.5))] {
        let classifier =
            fit(data, &FitSettings { standardize: false, radius, ..FitSettings::new(100) }, &Silent).unwrap();
        assert!(classifier.nodes().rows().all(|node| dot(node, node).sqrt() <= radius.unwrap_or(f64::MAX)));
        for x in [-3.0, 0.2, 1.0] {
            close(classifier.probabilities(&[x])[1], by_quadrature(data, radius.unwrap_or(7.0), x), 0.0005);
        }
    }
}

#[test]
fn three_classes_match_importance_sampling_from_the_prior() {
    let data = data(Points::new(1, vec![-1.5, -1.0, 0.0, 0.3, 1.0, 2.0]).unwrap(), |row, _| row / 2);
    let probability = |theta: &[f64], x: &[f64], class: usize| {
        let mut all = [0.0; 3];
        Softmax::probabilities(theta, x, &mut all);
        all[class]
    };
    let prior = normal(3, 400_000, 6);
    for radius in [None, Some(1.5)] {
        let likelihood = |theta: &[f64]| {
            let is_inside = dot(theta, theta).sqrt() <= radius.unwrap_or(f64::MAX);
            data.features.rows().zip(&data.labels).map(|(x, &label)| probability(theta, x, label)).product::<f64>()
                * f64::from(is_inside)
        };
        let expected =
            prior.average(|theta| likelihood(theta) * probability(theta, &[0.8], 2)) / prior.average(likelihood);
        let classifier =
            fit(&data, &FitSettings { standardize: false, radius, ..FitSettings::new(60) }, &Silent).unwrap();
        close(classifier.probabilities(&[0.8])[2], expected, 0.003);
    }
}

#[test]
fn units_and_constant_features_change_nothing() {
    let label = |row: usize, _: &[f64]| usize::from(row.is_multiple_of(3));
    let plain = fitted(&data(normal(4, 30, 1), label), 40).probabilities(&[1.0])[1];
    let odd = Points::from_rows(2, normal(4, 30, 1).rows().map(|x| [1e200 * (x[0] + 50.0), 3.0]));
    close(fitted(&data(odd, label), 40).probabilities(&[51e200, 99.0])[1], plain, 0.001);
}

#[test]
fn more_features_than_rows_work() {
    let data = data(normal(5, 12, 40), |_, x| usize::from(x[0] > 0.0));
    let predictions = fitted(&data, 40).predict(&data.features, 0.95, &Silent).unwrap();
    assert_eq!(predictions.predicted, data.labels);
    let widths = predictions.upper.values().iter().zip(predictions.lower.values()).map(|(upper, lower)| upper - lower);
    assert!(widths.fold(0.0, f64::max) < 0.25);
    assert!(predictions.decided.iter().all(|&decided| decided));
}

#[test]
fn the_default_radius_cuts_nothing_however_far_the_data_pull() {
    let data = data(normal(6, 3000, 1), |_, x| usize::from(x[0] > 0.0));
    let slope = |method| {
        fit(&data, &FitSettings { method, ..FitSettings::new(10) }, &Silent).unwrap().nodes().average(|theta| theta[0])
    };
    let best = slope(Method::Gibbs);
    assert!(best > 10.0);
    close(slope(Method::Paper), best, 1.5);
}

#[test]
fn the_papers_recipe_stays_on_the_posterior_in_many_dimensions() {
    let data = data(normal(7, 100, 9), |_, x| usize::from(x[0] + x[1] > 0.0));
    let spread = |method| {
        fit(&data, &FitSettings { method, ..FitSettings::new(20) }, &Silent)
            .unwrap()
            .nodes()
            .average(|theta| dot(theta, theta))
    };
    close(spread(Method::Paper) / spread(Method::Gibbs), 1.0, 0.25);
}

fn with_column(labels: Vec<usize>, column: FeatureColumn) -> TrainingData {
    let data = TrainingData { classes: vec!["no".into(), "yes".into()], labels, ..TrainingData::default() };
    data.with_columns(vec![("x".into(), column)]).unwrap()
}

/// The mean of a function of a standard normal, by the midpoint rule.
fn normal_mean(function: impl Fn(f64) -> f64) -> f64 {
    let grid = (-600..600).map(|step| (f64::from(step) + 0.5) / 100.0);
    grid.map(|z| function(z) * (-0.5 * z * z).exp()).sum::<f64>() / 100.0 / std::f64::consts::TAU.sqrt()
}

#[test]
fn a_category_has_its_own_effect_and_an_unseen_one_the_priors() {
    // With one category, only the sum s of its effect and the intercept is learnt. Its prior is N(0, 2).
    let texts = |names: &[&str]| FeatureColumn::Texts(names.iter().map(|name| Some(name.to_string())).collect());
    let classifier = fitted(&with_column((0..10).map(|row| usize::from(row > 0)).collect(), texts(&["a"; 10])), 100);
    let posterior_mean = |function: &dyn Fn(f64) -> f64| {
        let likelihood = |z: f64| sigmoid(z * 2_f64.sqrt()).powi(9) * sigmoid(-z * 2_f64.sqrt());
        normal_mean(|z| likelihood(z) * function(z * 2_f64.sqrt())) / normal_mean(likelihood)
    };
    // Given s, the intercept is N(s/2, ½), and a new category adds N(0, 1).
    let unseen = posterior_mean(&|sum| normal_mean(|z| sigmoid(0.5 * sum + 1.5_f64.sqrt() * z)));
    let FeatureRows { rows, notes } = classifier.features_of(vec![texts(&["a", "new"])]).unwrap();
    let predictions = classifier.predict(&rows, 0.95, &Silent).unwrap();
    close(predictions.probabilities.row(0)[1], posterior_mean(&sigmoid), 0.001);
    close(predictions.probabilities.row(1)[1], unseen, 0.004);
    assert!(predictions.upper.row(1)[1] - predictions.lower.row(1)[1] < 0.05 && notes[0].contains("never saw \"new\""));
    let [lower, _] = classifier.credible_intervals(&rows, 0.8, &Silent).unwrap();
    close(posterior_mean(&|sum| f64::from(sigmoid(sum) < lower.row(0)[1])), 0.1, 0.02);
}

#[test]
fn coefficients_are_in_the_features_own_units_and_a_gap_has_its_effect() {
    // The logit is 0.05·(x − 100), and every tenth row lacks x and is nearly always of the first class.
    let points = normal(8, 6000, 1);
    let mut rng = sampler::stream(8, 0);
    let x: Vec<f64> =
        (0..6000).map(|row| if row % 10 == 0 { f64::NAN } else { 100.0 + 20.0 * points.row(row)[0] }).collect();
    let chance = |x: f64| if x.is_nan() { 0.1 } else { sigmoid(0.05 * (x - 100.0)) };
    let labels = x.iter().map(|&x| usize::from(rand::RngExt::random::<f64>(&mut rng) < chance(x))).collect();
    let classifier = fitted(&with_column(labels, FeatureColumn::Numbers(x)), 30);
    let classifier = Classifier::from_json(&classifier.to_json()).unwrap();
    let truths = [("x", 0.05, 0.02), ("x: missing", -2.197, 1.2), ("intercept", -5.0, 1.5)];
    for (coefficient, (term, truth, widest)) in classifier.coefficients(0.999).unwrap().iter().zip(truths) {
        let Coefficient { lower, upper, .. } = *coefficient;
        assert!(
            coefficient.term == term && lower < truth && truth < upper && upper - lower < widest,
            "{coefficient:?}"
        );
    }
    close(classifier.probabilities(&[f64::NAN])[1], 0.1, 0.04);
}

#[test]
fn any_selector_can_choose_a_classifiers_nodes() {
    let data = data(normal(9, 50, 1), |_, x| usize::from(x[0] > 0.0));
    let subset = fit_with(&data, &FitSettings::new(40), &sampler::Subset::default(), &Silent).unwrap();
    let free = fitted(&data, 40);
    assert_ne!(subset.nodes(), free.nodes());
    close(subset.probabilities(&[0.3])[1], free.probabilities(&[0.3])[1], 0.002);
}
