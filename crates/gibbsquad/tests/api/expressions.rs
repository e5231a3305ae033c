//! Definitions, events and ratios, against the same worked out by hand.

use gibbsquad::eval::Interval;
use gibbsquad::sampler::stream;
use gibbsquad::{Definition, EstimateSettings, Estimates, EstimatorKind, Expression, Nodes, Runs, Silent, estimate};
use rand::seq::IndexedRandom;

use crate::{Function, analysis, by, close, defining, draws, fails, holds, named_results, nodes, normal};

const OUTPUTS: [(&str, Function); 9] = [
    ("a", |x| 2.0 + x[0]),
    ("b", |x| (0.3 * x[1]).exp()),
    ("net cost", |x| x[0] * x[1]),
    ("y[low,1]", |x| x[0]),
    ("y[low,2]", |x| x[1]),
    ("y[high,1]", |x| 3.0 * x[0]),
    ("y[high,2]", |x| x[1] - x[0]),
    ("w[high]", |x| 5.0 + x[1]),
    ("w[low]", |x| 7.0 - x[0]),
];

fn study() -> (Nodes, Runs) {
    let nodes = nodes(&draws(normal(1, 500, 2).rows()), 12);
    let runs = named_results(&nodes, &OUTPUTS);
    (nodes, runs)
}

fn of<'a>(estimates: &'a Estimates, name: &str) -> &'a Interval {
    &estimates.outputs.iter().find(|output| output.name == name).expect(name).interval
}

#[test]
fn each_form_has_its_usual_meaning() {
    fn a(x: &[f64]) -> f64 {
        2.0 + x[0]
    }
    fn b(x: &[f64]) -> f64 {
        (0.3 * x[1]).exp()
    }
    let cases: [(&str, &str, Function); 20] = [
        ("a - b - 1", "z", |x| a(x) - b(x) - 1.0),
        ("a / b / 2 * 3", "z", |x| a(x) / b(x) * 1.5),
        ("-a^2 + 2^-1", "z", |x| 0.5 - a(x) * a(x)),
        ("b ** 2 ^ 3", "z", |x| b(x).powi(8)),
        ("1_000*a − 1.5e1×(b + .5)", "z", |x| 1000.0 * a(x) - 15.0 * (b(x) + 0.5)),
        ("max(a, 2*b, 1.9) - MIN(a,2)", "z", |x| a(x).max(2.0 * b(x)).max(1.9) - a(x).min(2.0)),
        ("abs(log(b)) + sqrt(b) * exp(c0)", "z", |x| (0.3 * x[1]).abs() + b(x).sqrt() * x[0].exp()),
        ("a > 2 or b > 1 and not c0 < -1", "z", |x| f64::from(x[0] > 0.0 || (x[1] > 0.0 && x[0] >= -1.0))),
        ("1.5 < a <= 2.5", "z", |x| f64::from(x[0].abs() < 0.5)),
        ("(a > 2) + (a != a) + (b == b)", "z", |x| f64::from(x[0] > 0.0) + 1.0),
        ("if(a > 2, b, -1)", "z", |x| if x[0] > 0.0 { b(x) } else { -1.0 }),
        ("`net cost` + 1", "z", |x| x[0] * x[1] + 1.0),
        ("y * w", "z[high, 2]", |x| (x[1] - x[0]) * (5.0 + x[1])),
        ("w - y", "z[low, 1]", |x| 7.0 - 2.0 * x[0]),
        ("y - y[low]", "z[high, 1]", |x| 2.0 * x[0]),
        ("y[:, 2] + y['high', 1]", "z[low]", |x| x[1] + 3.0 * x[0]),
        ("sum(y)", "z", |x| 3.0 * x[0] + 2.0 * x[1]),
        ("max(y, along=2)", "z[high]", |x| (3.0 * x[0]).max(x[1] - x[0])),
        ("sum(y * k, along=1)", "z[1, 10]", |x| 40.0 * x[0]),
        ("[a, w[low] * k]", "z[w[low] * k, 10]", |x| 10.0 * (7.0 - x[0])),
    ];
    let (nodes, runs) = study();
    for (text, name, by_hand) in cases {
        let constants = Vec::from_iter(text.contains('k').then(|| "k=1,10".parse().unwrap()));
        let definitions = defining(&[&format!("z = {text}")]).definitions;
        let settings = EstimateSettings { constants, definitions, ..by(EstimatorKind::Average) };
        let found = of(&estimate(&nodes, &runs, &settings).unwrap(), name).estimate;
        assert!((found - nodes.points().average(by_hand)).abs() < 1e-9, "{text}");
    }
}

#[test]
fn an_error_points_at_its_place() {
    let (nodes, runs) = study();
    let cases = [
        ("a + * b", "    ^", "a number, a name or ("),
        ("2 * (a + b", "          ^", "a ) is missing"),
        ("a b", "  ^", "an operator must come here"),
        ("30000 a", "      ^", "an operator must come here"),
        ("a = 2", "  ^", "to compare"),
        ("30,000*a", "  ^", "no commas"),
        ("max(a, 1,000)", "        ^", "no commas"),
        ("é + efect", "^", "nothing is called \"é\" (outputs: a, b, net cost, y, w; parameters: c0, c1)"),
        ("a + w[mid]", "    ^^^^^^", "no label \"mid\" here, only high, low"),
        ("1 + w * y[low]", "    ^^^^^^^^^^", "matched by label"),
        ("a and b > 1", "^", "true or false is needed"),
        ("a - mean(a)", "^^^^^^^^^^^", "mixes a mean"),
        ("1 + cos(a)", "    ^^^^^^", "no function \"cos\""),
        ("log(a, 2)", "^^^^^^^^^", "takes 1 argument"),
    ];
    for (text, marks, cause) in cases {
        let ask = |expression| {
            let definitions = vec![Definition { name: "z".into(), expression }];
            estimate(&nodes, &runs, &EstimateSettings { definitions, ..EstimateSettings::default() })
        };
        let message = text.parse::<Expression>().and_then(ask).unwrap_err().to_string();
        assert!(message.contains(cause) && message.ends_with(&format!("\n    {text}\n    {marks}")), "{message}");
    }
    fails(estimate(&nodes, &runs, &defining(&["a = b"])), "is an output already");
    let hyphenated = named_results(&nodes, &[("a", |x| x[0]), ("b", |x| x[1]), ("a-b", |x| x[0] * x[1])]);
    fails(estimate(&nodes, &hyphenated, &defining(&["z = `a-b` + a - b", "y = 1 + a-b"])), "put it in backticks");
    let unused = EstimateSettings { constants: vec!["wpt=3".parse().unwrap()], ..defining(&["z = a"]) };
    fails(estimate(&nodes, &runs, &unused), "no expression uses it");
    for constant in ["k=30,000", "k=0:10", "k=1:0:1", "k=0:1:1e-9", "k=1,1", "k=nan", "=1"] {
        assert!(constant.parse::<gibbsquad::Constant>().is_err(), "{constant}");
    }
}

#[test]
fn any_text_is_answered_or_refused() {
    let (nodes, runs) = study();
    let operands = ["a", "y", "w[low]", "0", "1e308", "c0", "mean(a)", "max(y)", "log(c1)", "defined(b)", "(a > 9)"];
    let operators = [",", "-", "/", "^", ">", "==", " and ", " given ", "*"];
    let strays = ["(", ")", "[", "]", "`", "'", "é", " ", "not ", "-"];
    let mut rng = stream(1, 0);
    let mut answered = 0;
    for trial in 0..600 {
        let piece = |place: usize| *[&operands[..], &operators][place % 2].choose(&mut rng).unwrap();
        let mut pieces: Vec<&str> = (0..=2 * (trial % 4)).map(piece).collect();
        if trial % 3 == 0 {
            pieces.insert(trial % pieces.len(), strays.choose(&mut rng).unwrap());
        }
        let Ok(definition) = format!("z = {}", pieces.concat()).parse() else { continue };
        let settings = EstimateSettings { definitions: vec![definition], ..crate::with_quantiles(&[0.5]) };
        for output in estimate(&nodes, &runs, &settings).iter().flat_map(|all| &all.outputs[OUTPUTS.len()..]) {
            let Interval { estimate, lower, upper, .. } = output.interval;
            assert!(lower <= upper && !(estimate < lower || estimate > upper), "{pieces:?}: {output:?}");
            answered += 1;
        }
    }
    assert!(answered > 200, "{answered}");
    fails(("(".repeat(100_000) + "a").parse::<Expression>(), "split it");
    assert!(("max(".repeat(32) + "a" + &")".repeat(32)).parse::<Expression>().is_ok());
    assert!(("(".repeat(32) + "a +").parse::<Expression>().is_err());
    fails(("0<(".repeat(25) + "a" + &")<2".repeat(25)).parse::<Expression>(), "must hold no comparison");
    let doubling: Vec<String> = (1..40).map(|k| format!("d{k} = d{0} * d{0}", k - 1)).collect();
    let all: Vec<&str> = ["d0 = a"].into_iter().chain(doubling.iter().map(String::as_str)).collect();
    fails(estimate(&nodes, &runs, &defining(&all)), "parts");
}

#[test]
fn a_kink_costs_no_accuracy_and_sums_add_up() {
    let points = normal(2, 4000, 3);
    let nodes = nodes(&draws(points.rows()), 20);
    let kinked: Function = |x| (x[0] + 0.5 * x[1] - x[2]).abs();
    let runs = named_results(&nodes, &[("a", |x| x[0] + 0.5 * x[1]), ("b", |x| x[2]), ("whole", kinked)]);
    let settings =
        EstimateSettings { drivers: true, ..defining(&["composed = abs(a - b)", "sum = 2*a - whole/4 + 1"]) };
    let all = estimate(&nodes, &runs, &settings).unwrap();
    let error = |name: &str| (of(&all, name).estimate - points.average(kinked)).abs();
    assert!(error("composed") < 2e-3 && 5.0 * error("composed") < error("whole"));
    close(of(&all, "sum").estimate, 2.0 * of(&all, "a").estimate - of(&all, "whole").estimate / 4.0 + 1.0, 1e-9);
    assert_eq!(all.outputs[3].drivers.as_ref().unwrap().columns[2].name, "c1");
}

#[test]
fn events_of_several_outputs_have_their_shares_of_the_draws() {
    let points = normal(3, 4000, 2);
    let nodes = nodes(&draws(points.rows()), 30);
    let runs =
        named_results(&nodes, &[("a", |x| x[0]), ("b", |x| 0.5 * x[1] + 1.0), ("n", |x| (3.0 * x[0] + 20.0).round())]);
    let cases: [(&str, Function); 5] = [
        ("a>b", |x| f64::from(x[0] > 0.5 * x[1] + 1.0)),
        ("a > 0 and b < 1", |x| f64::from(x[0] > 0.0 && x[1] < 0.0)),
        ("n == 20", |x| f64::from((3.0 * x[0]).round() == 0.0)),
        ("a > 2.8 and b > 1", |x| f64::from(x[0] > 2.8 && x[1] > 0.0)),
        ("c0 > 2.5", |x| f64::from(x[0] > 2.5)),
    ];
    let probabilities = cases.iter().map(|(text, _)| text.parse().unwrap()).collect();
    let found =
        estimate(&nodes, &runs, &EstimateSettings { probabilities, ..Default::default() }).unwrap().probabilities;
    for (event, (text, by_hand)) in found.iter().zip(cases) {
        let (chance, truth) = (event.probability, points.average(by_hand));
        assert!(event.event == text && chance.lower <= truth && truth <= chance.upper, "{event:?}");
        // The emulator takes rounding for noise, which blurs a single count.
        close(chance.estimate, truth, if text == "n == 20" { 0.03 } else { 0.012 });
    }
    // No run has met the fourth, while the fifth needs none.
    assert!(found[3].probability.upper > 0.1 && found[4].probability.upper < 0.015);
}

#[test]
fn an_infinite_side_still_compares_and_rounding_is_no_spread() {
    let points = normal(7, 4000, 2);
    let nodes = nodes(&draws(points.rows()), 30);
    let count: Function = |x| (1.0 + 2.0 * x[0]).round().max(0.0);
    let runs = named_results(&nodes, &[("n", count), ("w", |x| 7.0 + x[1]), ("more", |x| 7.1 + x[1])]);
    let asked = defining(&["step = more - w", "none = sqrt(-mean(w))"]);
    let all = estimate(&nodes, &runs, &EstimateSettings { probabilities: vec!["w / n > 3".parse().unwrap()], ..asked })
        .unwrap();
    close(
        all.probabilities[0].probability.estimate,
        points.average(|x| f64::from((7.0 + x[1]) / count(x) > 3.0)),
        0.06,
    );
    assert!(of(&all, "step").is_flat && all.notes.iter().any(|note| note.starts_with("none: left out")));
}

#[test]
fn a_ratio_of_means_has_fiellers_interval() {
    let points = normal(4, 2000, 2);
    let nodes = nodes(&draws(points.rows()), 20);
    let (top, bottom): (Function, Function) = (|x| 1.0 + x[0] + x[1], |x| -0.12 + x[1]);
    let runs = named_results(&nodes, &[("top", top), ("bottom", bottom), ("zero", |x| x[0])]);
    let asked = ["r = mean(top) / mean(bottom)", "s = 1 - 100*mean(top) / mean(bottom)", "t = mean(top) / mean(zero)"];
    let all = estimate(&nodes, &runs, &EstimateSettings { pointwise: true, ..defining(&asked) }).unwrap();
    let ratio = of(&all, "r");
    close(ratio.estimate, of(&all, "top").estimate / of(&all, "bottom").estimate, 1e-9);

    // At each end R, the mean of top − R·bottom is 1.96 standard errors from zero.
    for end in [ratio.lower, ratio.upper] {
        let mean = points.average(|x| top(x) - end * bottom(x));
        let variance = points.average(|x| (top(x) - end * bottom(x) - mean).powi(2));
        close(mean.abs() / (variance / 2000.0).sqrt(), 1.96, 0.3);
    }
    close(of(&all, "s").lower, 1.0 - 100.0 * ratio.upper, 1e-6);
    assert!(of(&all, "t").upper == f64::INFINITY && all.notes.iter().any(|note| note.contains("may be near zero")));
}

#[test]
fn a_sum_of_thousands_of_outputs_is_emulated_whole() {
    let points = normal(5, 1000, 2);
    let nodes = nodes(&draws(points.rows()), 15);
    let cell = |x: &[f64], k: i32| 3.0 + x[0] + 1e-4 * f64::from(k) * x[1] * x[1];
    let column = |k| (format!("y[{k}]"), nodes.points().rows().map(|x| cell(x, k)).collect());
    let all = estimate(&nodes, &Runs::new((0..1100).map(column).collect()), &defining(&["total = sum(y)"])).unwrap();
    assert!(holds(of(&all, "total"), points.average(|x| (0..1100).map(|k| cell(x, k)).sum())));
}

#[test]
fn samples_are_like_a_run_of_every_draw() {
    let points = normal(6, 4000, 3);
    let nodes = nodes(&draws(points.rows()), 30);
    let sick: Function = |x| (50.0 + 10.0 * x[0] + 5.0 * (9.0 * x[2]).sin()).round();
    let well: Function = |x| (80.0 + 10.0 * x[1]).round();
    let mut runs = named_results(&nodes, &[("sick", sick), ("well", well)]);
    runs.names.push("all".into());
    runs.values.push(nodes.points().rows().map(|x| sick(x) + well(x)).collect());
    let settings = defining(&["share = sick / all", "icer = mean(sick) / mean(all)"]);
    let samples = analysis(&nodes, &runs, &settings).samples(None, &Silent).unwrap();
    let [(_, sick_ones), (_, well_ones), (_, all), (_, share)] = &samples.outputs[..] else { panic!("four outputs") };
    for draw in 0..4000 {
        assert!(sick_ones[draw].fract() == 0.0 && sick_ones[draw] + well_ones[draw] == all[draw]);
        assert_eq!(share[draw], sick_ones[draw] / all[draw]);
    }
    for (node, draw) in nodes.rows().draws.iter().enumerate() {
        assert_eq!(sick_ones[draw.unwrap()], runs.values[0][node]);
    }
    // The part that the emulator cannot learn stays in their spread.
    let sd = gibbsquad::core::Standardiser::uniform(sick_ones).sd();
    close(sd, points.average(|x| (sick(x) - 50.0).powi(2)).sqrt(), 0.6);
}
