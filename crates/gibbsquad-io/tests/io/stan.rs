//! Stan's CSV files.

use gibbsquad_io::ReadOptions;

use crate::{account, assert_refused, read, read_with};

const MARKER: &str =
    "# Adaptation terminated\n# Step size = 0.9\n# Diagonal elements of inverse mass matrix:\n# 1, 2\n";
const TIMING: &str = "# \n#  Elapsed Time: 0.01 seconds (Warm-up)\n# \n";

/// `settings` are lines of `key = value`.
fn head(settings: &str) -> String {
    let comments: String = settings.lines().map(|line| format!("#     {line}\n")).collect();
    format!("# stan_version_major = 2\n# model = toy_model\n{comments}lp__,stepsize__,theta.1,theta.2\n")
}

fn rows(thetas: &[i32]) -> String {
    thetas.iter().map(|theta| format!("-7.5,0.9,{theta},0.5\n")).collect()
}

#[test]
fn saved_warm_up_is_dropped_under_either_flag_with_thinning() {
    for flag in ["1", "true"] {
        for marker in [MARKER, ""] {
            let settings = "method = sample (Default)\nnum_samples = 6\nnum_warmup = 7\nthin = 3\nsave_warmup = ";
            let text = head(&format!("{settings}{flag}")) + &rows(&[90, 91, 92]) + marker + &rows(&[1, 2]) + TIMING;
            let draws = read(text).unwrap();
            assert_eq!(draws.values, [1.0, 0.5, 2.0, 0.5]);
            assert_eq!(account(&draws), ["3 warm-up rows", "2 diagnostic columns: lp__, stepsize__"]);
            assert!(draws.notes.is_empty());
        }
    }
}

#[test]
fn warm_up_that_was_not_saved_costs_no_draws() {
    for settings in ["save_warmup = 0 (Default)", "save_warmup = false", "save_warmup = 1\nalgorithm = fixed_param"] {
        let text = head(&format!("num_samples = 3\nnum_warmup = 2\n{settings}")) + &rows(&[1, 2, 3]) + TIMING;
        assert_eq!(read(text).unwrap().rows(), 3, "{settings}");
    }
}

#[test]
fn infinities_in_the_warm_up_or_diagnostics_do_no_harm() {
    let text = head("save_warmup = 1") + "-1,1,inf,NaN\n" + MARKER + "-inf,+inf,1,2\n";
    assert_eq!(read(text).unwrap().values, [1.0, 2.0]);
}

#[test]
fn each_file_is_a_chain() {
    let chain = |thetas| head("method = sample") + MARKER + &rows(thetas) + TIMING;
    let draws = read_with(&[chain(&[1, 2]), chain(&[3])], &ReadOptions::default()).unwrap();
    assert_eq!(draws.chains.unwrap(), [1, 1, 2]);
    assert_eq!(draws.values, [1.0, 0.5, 2.0, 0.5, 3.0, 0.5]);
}

#[test]
fn approximations_say_so_and_the_variational_mean_is_no_draw() {
    for (method, kept) in [("variational", 2), ("pathfinder", 3), ("laplace", 3)] {
        let draws = read(head(&format!("method = {method}")) + &rows(&[1, 2, 3])).unwrap();
        assert_eq!(draws.rows(), kept);
        assert!(draws.notes[0].contains("approximation"));
    }
}

#[test]
fn an_optimisers_output_is_refused() {
    assert_refused(read(head("method = optimize") + &rows(&[1, 2])), "an optimiser's output");
}

#[test]
fn an_interrupted_run_is_noted_or_refused() {
    let start = head("num_samples = 10\nnum_warmup = 5\nsave_warmup = 1") + &rows(&[90, 91]);
    assert_refused(read(&start), "there are no draws, only 2 warm-up rows");
    let sampling = start + MARKER + &rows(&[1, 2]);
    assert!(read(&sampling).unwrap().notes[0].contains("2 of the 10 draws"));
    assert_refused(read(sampling.clone() + "-7.5,0.9"), "the last row is cut short");
    assert_refused(read(sampling + "-7.5,0.9,3,0."), "the last row is cut short");
}

#[test]
fn rstan_names_no_method_and_counts_its_warm_up_in_iter() {
    let variational = read(head("iter=10000\noutput_samples=2\nalgorithm=meanfield") + &rows(&[9, 1, 2])).unwrap();
    assert_eq!((variational.row(0)[0], variational.notes.len()), (1.0, 1));
    assert_refused(read(head("iter=2000\nalgorithm=LBFGS") + &rows(&[1, 2])), "an optimiser's output");

    let start = head("iter=10\nwarmup=4\nsave_warmup=1\nthin=2") + &rows(&[90, 91]);
    assert_refused(read(&start), "only 2 warm-up rows");
    assert!(read(start.clone() + MARKER + &rows(&[1, 2])).unwrap().notes[0].contains("2 of the 3 draws"));
    assert!(read(start + MARKER + &rows(&[1, 2, 3])).unwrap().notes.is_empty());
}
