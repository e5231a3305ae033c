//! Answers under a condition, and outputs that are undefined in some runs.

use gibbsquad::kernel::Points;
use gibbsquad::{EstimateSettings, Silent, estimate};

use crate::{Function, analysis, close, defining, draws, fails, holds, named_results, nodes, normal};

const PEAK: Function = |x| (3.0 + 0.6 * x[0] + 0.2 * x[1]).exp();
const DAY: Function = |x| 60.0 - 8.0 * x[0] + 3.0 * x[2];
const DAY_IF_ANY: Function = |x| if PEAK(x) > 20.0 { DAY(x) } else { f64::NAN };

fn given(condition: &str) -> EstimateSettings {
    EstimateSettings { given: Some(condition.parse().unwrap()), quantiles: vec![0.5], ..EstimateSettings::default() }
}

/// The chance of an outbreak, and the day's mean and median given one.
fn truth(points: &Points) -> [f64; 3] {
    let days: Vec<f64> = points.rows().map(DAY_IF_ANY).filter(|day| day.is_finite()).collect();
    [
        days.len() as f64 / points.len() as f64,
        days.iter().sum::<f64>() / days.len() as f64,
        gibbsquad::core::median(&days),
    ]
}

#[test]
fn a_condition_gives_the_answers_of_the_draws_that_meet_it() {
    let points = normal(1, 4000, 3);
    let nodes = nodes(&draws(points.rows()), 30);
    let [chance, mean, median] = truth(&points);
    // Whether the day has a value elsewhere makes no difference.
    for day in [DAY, DAY_IF_ANY] {
        let settings =
            EstimateSettings { probabilities: vec!["day<50".parse().unwrap()], drivers: true, ..given("peak > 20") };
        let all = estimate(&nodes, &named_results(&nodes, &[("peak", PEAK), ("day", day)]), &settings).unwrap();
        let day = &all.outputs[1];
        assert_eq!(day.given.as_deref(), Some("peak > 20"));
        close(day.interval.estimate, mean, 0.15);
        close(day.interval.quantiles[0].estimate, median, 0.15);
        assert!(all.probabilities.iter().map(|event| event.label()).eq(["P(peak > 20)", "P(day<50 | peak > 20)"]));
        close(all.probabilities[0].probability.estimate, chance, 0.005);
        close(
            all.probabilities[1].probability.estimate,
            points.average(|x| f64::from(DAY_IF_ANY(x) < 50.0)) / chance,
            0.02,
        );
        // Half of c0's range is gone, so c2 explains more than its 0.12 of all draws.
        assert!(day.drivers.as_ref().unwrap().columns.iter().any(|it| it.name == "c2" && it.share > 0.2));
    }
}

#[test]
fn intervals_hold_for_an_output_that_is_sometimes_undefined() {
    let [chance, mean, median] = truth(&normal(2, 400_000, 3));
    let mut held = 0;
    for seed in 0..30 {
        let nodes = nodes(&draws(normal(10 + seed, 2000, 3).rows()), 30);
        let runs = named_results(&nodes, &[("other", |x| x[1]), ("day", DAY_IF_ANY)]);
        let all = estimate(&nodes, &runs, &crate::with_quantiles(&[0.5])).unwrap();
        let (day, defined) = (&all.outputs[1].interval, all.probabilities[0].probability);
        assert!(all.missing.is_empty() && all.probabilities[0].event == "defined(day)");
        assert!(day.upper - day.lower < 12.0, "{day:?}");
        let [_, lower, upper] = day.quantiles[0].with_ends();
        let are_right = holds(day, mean) && (lower..=upper).contains(&median);
        held += usize::from(are_right && (defined.lower..=defined.upper).contains(&chance));
    }
    assert!(held >= 27, "{held}");
}

#[test]
fn a_failed_run_is_told_from_an_undefined_output() {
    let points = normal(3, 4000, 3);
    let nodes = nodes(&draws(points.rows()), 40);
    let mut runs = named_results(&nodes, &[("peak", PEAK), ("day", DAY_IF_ANY)]);
    runs.values.iter_mut().for_each(|values| values[7] = f64::NAN);
    fails(estimate(&nodes, &runs, &EstimateSettings::default()), "1 of 40 runs failed");
    let allowing = EstimateSettings { allow_missing: true, ..EstimateSettings::default() };
    close(estimate(&nodes, &runs, &allowing).unwrap().outputs[1].interval.estimate, 60.0, 1.0);
    let declared = estimate(&nodes, &runs, &EstimateSettings { undefined: vec!["day".into()], ..allowing }).unwrap();
    assert_eq!(declared.missing, [8]);
    close(declared.outputs[1].interval.estimate, truth(&points)[1], 1.0);

    // Neither an overflow nor a column that stops early says anything about the parameters.
    for (gaps, value) in [(3..4, f64::INFINITY), (30..40, f64::NAN)] {
        let mut runs = named_results(&nodes, &[("peak", PEAK), ("day", DAY)]);
        runs.values[1][gaps].fill(value);
        fails(estimate(&nodes, &runs, &EstimateSettings::default()), "failed or are missing");
    }
}

#[test]
fn a_formula_that_is_undefined_says_how_often() {
    let points = normal(4, 4000, 3);
    let nodes = nodes(&draws(points.rows()), 30);
    let runs = named_results(&nodes, &[("peak", PEAK), ("day", DAY)]);
    let asked = ["root = sqrt(day - 58)", "gap = mean(day given peak > 20) - mean(day given peak <= 20)"];
    let analysis = analysis(&nodes, &runs, &defining(&asked));
    let all = analysis.estimates(&Silent).unwrap();
    let chance = points.average(|x| f64::from(DAY(x) >= 58.0));
    assert_eq!(all.outputs[2].given.as_deref(), Some("defined(root)"));
    close(all.outputs[2].interval.estimate, points.average(|x| (DAY(x) - 58.0).max(0.0).sqrt()) / chance, 0.02);
    close(all.probabilities.iter().find(|it| it.event == "defined(root)").unwrap().probability.estimate, chance, 0.01);
    let [outbreaks, mean, _] = truth(&points);
    close(all.outputs[3].interval.estimate, mean - (points.average(DAY) - outbreaks * mean) / (1.0 - outbreaks), 0.1);

    let predicted = &analysis.predictions(None, &Silent).unwrap().outputs[2].1.means;
    let wrong = points.rows().zip(predicted).filter(|(x, root)| root.is_nan() != (DAY(x) < 58.0));
    assert!(wrong.count() < 20);
}

#[test]
fn a_condition_that_too_few_runs_meet_gets_only_its_chance() {
    let nodes = nodes(&draws(normal(5, 2000, 3).rows()), 20);
    let runs = named_results(&nodes, &[("peak", PEAK), ("y[a]", DAY), ("y[b]", PEAK)]);
    let all = estimate(&nodes, &runs, &given("peak > 150")).unwrap();
    assert!(
        all.outputs.is_empty() && all.notes[0].contains("left out") && all.probabilities[0].probability.estimate < 0.01
    );
    fails(estimate(&nodes, &runs, &given("y > 50")), "has 2 elements");
    fails(estimate(&nodes, &runs, &given("peak")), "true or false is needed");
}

#[test]
fn each_answer_names_the_conditions_that_it_is_under_and_no_others() {
    let points = normal(6, 4000, 3);
    let nodes = nodes(&draws(points.rows()), 40);
    let runs = named_results(&nodes, &[("peak", PEAK), ("day", DAY_IF_ANY)]);
    let [chance, mean, _] = truth(&points);
    let settings = EstimateSettings {
        probabilities: vec!["peak < 20 or day > 50".parse().unwrap()],
        best: Some("day, day + c1".parse().unwrap()),
        ..defining(&["filled = if(defined(day), day, 0)", "m = mean(day)", "rest = mean(day) - mean(filled)"])
    };
    let all = estimate(&nodes, &runs, &settings).unwrap();
    let of_day = Some("defined(day)");
    assert!(all.outputs.iter().map(|it| it.given.as_deref()).eq([None, of_day, None, of_day, None]));
    assert!(holds(&all.outputs[2].interval, chance * mean) && holds(&all.outputs[4].interval, mean - chance * mean));
    assert_eq!(all.decisions[0].given.as_deref(), of_day);
    assert_ne!(all.probabilities.last().unwrap().given.as_deref(), of_day);

    // A condition is not met where it is undefined.
    let late = &estimate(&nodes, &runs, &given("day > 55")).unwrap().probabilities[0];
    assert_eq!(late.label(), "P(day > 55)");
    close(late.probability.estimate, points.average(|x| f64::from(DAY_IF_ANY(x) > 55.0)), 0.05);
}

#[test]
fn an_output_that_two_runs_have_gets_its_chance_of_being_defined() {
    let nodes = nodes(&draws(normal(7, 2000, 3).rows()), 30);
    let mut runs = named_results(&nodes, &[("peak", PEAK), ("day", DAY)]);
    let second = gibbsquad::eval::Sorted::new(&runs.values[0]).values()[28];
    runs.values[1] = nodes.points().rows().map(|x| if PEAK(x) >= second { DAY(x) } else { f64::NAN }).collect();
    let all = estimate(&nodes, &runs, &defining(&["twice = 2 * day", "has = defined(day)"])).unwrap();
    let ([defined], [_, has]) = (&all.probabilities[..], &all.outputs[..]) else { panic!("{all:?}") };
    close(defined.probability.estimate, 2.0 / 30.0, 0.04);
    close(has.interval.estimate, defined.probability.estimate, 1e-12);
}

#[test]
fn replicates_may_all_be_undefined_at_a_node() {
    let points = normal(8, 2000, 3);
    let nodes = nodes(&draws(points.rows()), 30);
    let mut runs = named_results(&nodes, &[("peak", PEAK), ("day", DAY_IF_ANY)]);
    let again =
        |values: &Vec<f64>| values.iter().map(|value| value + 0.01).enumerate().filter(|it| it.1.is_finite()).collect();
    runs.replicates = runs.values.iter().map(again).collect();
    let all = estimate(&nodes, &runs, &defining(&["product = day * peak"])).unwrap();
    let sum = points.average(|x| if PEAK(x) > 20.0 { DAY(x) * PEAK(x) } else { 0.0 });
    assert!(holds(&all.outputs[2].interval, sum / truth(&points)[0]));
}

#[test]
fn without_the_noise_an_event_of_a_run_is_only_a_probability() {
    let nodes = nodes(&draws(normal(9, 1000, 3).rows()), 20);
    let runs = named_results(
        &nodes,
        &[("a", |x| f64::from(x[0] > 0.0)), ("b", |x| f64::from(x[1] > 0.0)), ("day", DAY_IF_ANY)],
    );
    let asking = |event: &str| {
        let settings = EstimateSettings { noise: Some(gibbsquad::Noise::Exclude), ..EstimateSettings::default() };
        estimate(&nodes, &runs, &EstimateSettings { probabilities: vec![event.parse().unwrap()], ..settings })
    };
    fails(asking("a and b"), "this is a probability");
    let all = asking("a").unwrap();
    assert!(all.outputs.len() == 2 && all.notes[0].starts_with("day: undefined in some runs"), "{:?}", all.notes);
}
