//! The order in which rows were drawn, and whether it means anything.

use gibbsquad_core::Dependence;
use gibbsquad_io::ReadOptions;

use crate::{read, read_with};

/// Independent values between −1 and 1.
fn noise(count: usize) -> Vec<f64> {
    let states = std::iter::successors(Some(12_345_u64), |state| Some(state * 48_271 % 2_147_483_647));
    states.take(count).map(|state| state as f64 / 1_073_741_823.5 - 1.0).collect()
}

/// AR(1) walkers that take turns.
fn walk(walkers: usize, count: usize) -> Vec<f64> {
    let mut values = noise(count);
    for row in walkers..count {
        values[row] += 0.9 * values[row - walkers];
    }
    values
}

fn text(header: &str, values: &[f64], second: impl Fn(usize, f64) -> f64) -> String {
    let lines = values.iter().enumerate().map(|(row, &value)| format!("{value},{}\n", second(row, value)));
    format!("{header}\n{}", lines.collect::<String>())
}

fn dependence(text: &str) -> Dependence {
    read(text).unwrap().dependence
}

#[test]
fn rows_follow_their_iteration_and_keep_their_place() {
    let text = "chain,draw,a\n1,2,0.5\n0,1,1.5\n1,0,2.5\n0,0,3.5\n1,1,4.5\n";
    let draws = read(text).unwrap();
    assert_eq!(draws.values, [0.5, 1.5, 2.5, 3.5, 4.5]);
    assert_eq!(draws.chain_rows(), [vec![3, 1], vec![2, 4, 0]]);
    let burnt = read_with(&[text], &ReadOptions { burn_in: "1".parse().ok(), ..ReadOptions::default() }).unwrap();
    assert_eq!((burnt.chain_rows(), burnt.values), (vec![vec![1], vec![2, 0]], vec![0.5, 1.5, 4.5]));
    let joined = read_with(&["a\n7\n8\n", text], &ReadOptions::default()).unwrap();
    assert_eq!(joined.chain_rows(), [vec![0, 1], vec![5, 3], vec![4, 6, 2]]);
}

#[test]
fn nested_and_importance_draws_are_independent() {
    // With one parameter, nested sampling's rows are sorted by it.
    let shells: Vec<f64> = (0..1000).map(|row| 8.0 * (-f64::from(row) / 150.0).exp()).collect();
    assert_eq!(dependence(&text("a,logwt", &shells, |_, a| a.ln() - 0.5 * a * a)), Dependence::Independent);
    assert_eq!(dependence(&text("a,log_likelihood", &shells, |_, a| -a * a)), Dependence::Independent);
    assert_eq!(dependence(&text("a,log_weight", &noise(1000), |_, a| 2.0 * a)), Dependence::Independent);
}

#[test]
fn a_reweighted_chain_is_still_a_chain_unless_the_user_says() {
    let reweighted = text("a,logwt", &walk(1, 1000), |_, a| 0.3 * a);
    assert_eq!(dependence(&reweighted), Dependence::Chains);
    let options = ReadOptions { independent: true, ..ReadOptions::default() };
    assert_eq!(read_with(&[reweighted], &options).unwrap().dependence, Dependence::Independent);
}

#[test]
fn interleaved_walkers_are_chains_with_no_column_of_their_own() {
    let draws = read(text("a,b", &walk(12, 2400), |_, a| a * a)).unwrap();
    assert_eq!((draws.dependence, &draws.chains), (Dependence::Walkers(12), &None));
    assert_eq!(draws.chain_rows()[5][..3], [5, 17, 29]);
}
