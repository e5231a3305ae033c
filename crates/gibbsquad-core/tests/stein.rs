//! Control variates against known moments, and the refusal of scores that are not the draws'.

use gibbsquad_core::linalg::dot;
use gibbsquad_core::stein::{Controls, Scores};
use gibbsquad_core::{Dependence, Points, Sample, WeightedPoints, normal_quantile};
use rand::{RngExt, SeedableRng, distr::Open01};
use rand_chacha::ChaCha8Rng;

const SDS: [f64; 3] = [0.01, 1.0, 300.0];

fn normal(seed: u64, count: usize) -> Points {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Points::from_rows(3, (0..count).map(|_| SDS.map(|sd| sd * normal_quantile(rng.sample(Open01)))))
}

fn scores(points: &Points) -> Scores {
    let gradients = points.map(|x| x.iter().zip(SDS).map(|(x, sd)| -x / (sd * sd)).collect());
    Scores { coordinates: points.clone(), gradients }
}

fn attach(points: &Points, scores: Scores) -> Result<Sample, String> {
    let chains = (0..points.len()).map(|row| (4 * row / points.len()) as i64).collect();
    let sample = Sample::new(WeightedPoints::uniform(points.clone())).unwrap();
    let sample = sample.with_order(Some(chains), None, Dependence::Chains).unwrap();
    sample.clone().with_scores(scores, sample.names()).map_err(|error| error.to_string())
}

#[test]
fn the_weights_give_a_gaussians_moments_exactly() {
    let points = normal(1, 2000);
    let controls = Controls::new(&scores(&points), &[1.0 / 2000.0; 2000], 2000.0).unwrap();
    assert_eq!(controls.count(), 34);
    let polynomial: Vec<f64> = points.rows().map(|x| x[1].powi(4) + x[0] * x[2] + (x[2] / 300.0).powi(2)).collect();
    assert!((dot(&controls.weights, &polynomial) - 4.0).abs() < 1e-3);
    assert!(controls.residuals(&polynomial).iter().all(|residual| residual.abs() < 1e-6));
}

#[test]
fn few_effective_draws_get_few_controls() {
    let points = normal(2, 2000);
    let weights = [1.0 / 2000.0; 2000];
    let count = |effective| Controls::new(&scores(&points), &weights, effective).map(|controls| controls.count());
    assert_eq!([20.0, 50.0, 100.0].map(count), [None, Some(3), Some(9)]);
}

#[test]
fn sound_scores_pass_and_each_fault_is_named() {
    assert!((0..30).all(|seed| attach(&normal(seed, 1000), scores(&normal(seed, 1000))).is_ok()));
    let points = normal(3, 4000);
    let sound = scores(&points);
    let changed =
        |change: &dyn Fn(&[f64]) -> Vec<f64>| Scores { gradients: sound.gradients.map(change), ..sound.clone() };
    let reversed: Vec<usize> = (0..4000).rev().collect();
    let swapped: Vec<usize> = (1000..2000).chain(0..1000).chain(2000..4000).collect();
    let faults = [
        (changed(&|g| g.iter().map(|g| -g).collect()), "wrong sign"),
        (changed(&|g| g.iter().map(|g| 0.8 * g).collect()), "wrong scale, about 0.8"),
        (changed(&|g| vec![g[0], 2.0 * g[1], g[2]]), "\"x2\" has the wrong scale"),
        (Scores { gradients: sound.gradients.select(reversed), ..sound.clone() }, "order of the rows"),
        (sound.select(&swapped), "order of the files and chains"),
    ];
    for (scores, cause) in faults {
        let message = attach(&points, scores).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    let half = points.map(|x| vec![x[0], x[1].abs(), x[2]]);
    assert!(
        attach(&half, scores(&half)).unwrap_err().contains("\"x2\" does not average zero, as happens on a bounded")
    );
}
