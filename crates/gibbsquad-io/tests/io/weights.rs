//! Weights are never ignored and never guessed.

use gibbsquad_core::Remedy;
use gibbsquad_io::{Array, Cells, Draws, Layout, ReadOptions};

use crate::{account, assert_refused, read, read_with, selecting};

fn weighted_by(name: &str) -> ReadOptions {
    ReadOptions { weights: Some(name.to_owned()), ..ReadOptions::default() }
}

fn with_column(name: &str, values: [f64; 2]) -> String {
    format!("mu,{name}\n0.5,{}\n1.5,{}\n", values[0], values[1])
}

/// The second row's weight over the first's.
fn ratio(draws: &Draws) -> f64 {
    let weights = draws.weights.as_ref().unwrap();
    weights[1] / weights[0]
}

#[test]
fn known_names_of_log_weights_are_applied() {
    let names = ["logwt", "log_weight", "ln_weights", "LogWeight", "logw", "Log Weight", "log_importance_weights"];
    for name in names {
        for options in [ReadOptions::default(), selecting("mu"), weighted_by(name)] {
            let draws = read_with(&[with_column(name, [50.0, 51.0])], &options).unwrap();
            assert!(draws.names == ["mu"] && (ratio(&draws) - 1.0_f64.exp()).abs() < 1e-12, "{name}");
        }
    }
    assert!((ratio(&read(with_column("log10_weight", [1.0, 3.0])).unwrap()) - 100.0).abs() < 1e-9);
    assert_refused(read("mu,logwt,log_weight\n1,2,3\n"), "may be the weights, and so may \"logwt\"");
}

#[test]
fn only_a_whole_word_makes_logarithms() {
    for name in ["catalog_weight", "analog_w", "logistic_weight", "kiln_weight"] {
        assert_eq!(ratio(&read_with(&[with_column(name, [1.0, 3.0])], &weighted_by(name)).unwrap()), 3.0, "{name}");
    }
}

#[test]
fn a_column_named_like_weight_is_an_error_until_the_user_says() {
    for name in ["weight", "Weights", "sample_weight", "importanceWeight", ".weight", "wt"] {
        let text = [with_column(name, [1.0, 3.0])];
        for options in [ReadOptions::default(), selecting("mu"), selecting("*"), selecting(&format!("!{name}"))] {
            let error = read_with(&text, &options).unwrap_err();
            assert_eq!(error.remedy(), Some(&Remedy::Weights(name.to_owned())), "{error}");
        }
        assert_eq!(ratio(&read_with(&text, &weighted_by(&name.to_lowercase())).unwrap()), 3.0);
        for options in [weighted_by("none"), selecting(&format!("mu,{name}"))] {
            let draws = read_with(&text, &options).unwrap();
            assert_eq!((draws.dim(), draws.weights), (2, None));
        }
    }
}

#[test]
fn quantities_of_the_model_stay_parameters() {
    for (name, values) in
        [("weight", [-1.0, 3.0]), ("weight[1]", [1.0, 3.0]), ("w", [1.0, 3.0]), ("blog_w", [1.0, 2.0])]
    {
        let draws = read(with_column(name, values)).unwrap();
        assert!(draws.dim() == 2 && draws.weights.is_none() && draws.notes.is_empty(), "{name}");
    }
    assert!(
        read(with_column("birth_weight", [3.1, 3.4])).unwrap().notes[0].contains("not taken for the draws' weights")
    );
    assert_refused(read("mu,model_weight\n".to_owned() + &"0.5,0.05\n".repeat(20)), "may be the draws' weights");

    let stan = |name| format!("# stan_version_major = 2\n{}", with_column(name, [1.0, 3.0]));
    assert_eq!(read(stan("weight")).unwrap().names, ["mu", "weight"]);
    assert_refused(read(stan("log_weight")), "may be log weights or a variable of the model");
}

#[test]
fn the_layout_decides_what_weight_is() {
    let read = |layout| {
        let arrays = [("weights", [1.0, 3.0]), ("mu", [0.5, 1.5])];
        let arrays = arrays.map(|(name, values)| Array::column(name, Cells::Numbers(values.into())));
        Draws::from_arrays(arrays.into(), layout, &ReadOptions::default())
    };
    assert_eq!(ratio(&read(Layout::Table(1)).unwrap()), 3.0);
    for layout in [Layout::Dict, Layout::Posterior] {
        assert_eq!(read(layout).unwrap().names, ["weights", "mu"]);
    }
    for layout in [Layout::Table(0), Layout::Archive] {
        assert_refused(read(layout), "may be the draws' weights");
    }
}

#[test]
fn none_turns_off_a_tools_own_weights() {
    let draws = read_with(&[with_column(".log_weight", [1.0, 3.0])], &weighted_by("none")).unwrap();
    assert_eq!((account(&draws), draws.weights), (vec!["1 diagnostic column: .log_weight".to_owned()], None));
}

#[test]
fn a_tempered_cobaya_chain_is_reweighted_to_the_posterior() {
    // A grid over N(0, 1), with each row's weight its density at the temperature.
    let chain = |temperature: f64| {
        let row = |a: f64| {
            let prior = 3.0;
            let chi2 = a * a;
            let tempered = (prior + 0.5 * chi2) / temperature;
            format!("{:e} {tempered:.7} {a} {prior} {chi2:.7}\n", (-tempered).exp())
        };
        let rows: String = (-200..=200).map(|step| row(f64::from(step) / 20.0)).collect();
        read(format!("# weight minuslogpost a minuslogprior chi2\n{rows}")).unwrap()
    };
    for temperature in [1.0, 3.0, 1.1] {
        let draws = chain(temperature);
        let weights = draws.weights.as_ref().unwrap();
        let squares: f64 = weights.iter().zip(&draws.values).map(|(weight, a)| weight * a * a).sum();
        assert!((squares / weights.iter().sum::<f64>() - 1.0).abs() < 1e-4, "{temperature}");
        assert_eq!(draws.notes.len(), usize::from(temperature != 1.0));
    }
}

#[test]
fn bad_weights_are_refused() {
    let read = |text| read_with(&[text], &weighted_by("w"));
    assert_refused(read("mu,w\n1,1\n2,-0.5\n"), "line 3, column \"w\": the weight -0.5 is negative");
    assert_refused(read("mu,w\n1,1\n2,inf\n"), "line 3, column \"w\": the value is infinite");
    assert_refused(read("mu,w\n1,0\n2,0\n"), "the weights are all zero");
    assert_refused(read("mu,v\n1,1\n"), "there is no column \"w\"; the columns are mu, v");
}

#[test]
fn huge_weights_keep_a_finite_sum() {
    assert_eq!(read_with(&["mu,w\n1,1e308\n2,1e308\n"], &weighted_by("w")).unwrap().weights.unwrap(), [1.0, 1.0]);
}
