//! The cited methods against enumeration, finite differences and closed forms.

use std::collections::HashMap;

use gibbsquad_core::stein::Scores;
use gibbsquad_core::{Points, Sample, WeightedPoints};
use gibbsquad_kernel::*;
use gibbsquad_model::targets::Banana;
use gibbsquad_sampler::*;

const KERNEL: RadialKernel = RadialKernel::Gaussian { length: 1.0 };
const WEIGHTS: [f64; 5] = [0.1, 0.3, 0.2, 0.25, 0.15];

fn tiny() -> (Sample, impl Fn(usize, usize) -> f64) {
    let points = Points::new(1, vec![-2.0, -0.3, 0.0, 0.8, 1.5]).unwrap();
    let sample = Sample::new(WeightedPoints::new(points, WEIGHTS.into()).unwrap()).unwrap();
    let frame = Whitening::of(&sample).unwrap();
    let matrix = gram(&KERNEL, &sample.points().map(|x| frame.whiten(x)));
    (sample, move |i, j| matrix[(i, j)])
}

fn rows(selector: &dyn Selector, request: &Request<'_>, rng: &mut Stream) -> Vec<usize> {
    request.ask(selector, rng, &Silent).unwrap().picks.iter().filter_map(Pick::draw).collect()
}

#[test]
fn volume_sampling_has_its_law_also_beside_a_fixed_node() {
    const TRIALS: usize = 20_000;
    let (sample, k) = tiny();
    let rng = &mut stream(1, 0);
    let mass = |&[a, b, c]: &[usize; 3]| {
        let determinant = 1.0 + 2.0 * k(a, b) * k(b, c) * k(a, c) - k(a, b).powi(2) - k(b, c).powi(2) - k(a, c).powi(2);
        determinant * WEIGHTS[a] * WEIGHTS[b] * WEIGHTS[c]
    };
    for fixed in [vec![], vec![3]] {
        let picks: Vec<Pick> = fixed.iter().map(|&row| Pick::Draw(row)).collect();
        let request = Request::new(&sample, 3 - fixed.len()).beside(&picks);
        let mut counts: HashMap<Vec<usize>, usize> = HashMap::new();
        for _ in 0..TRIALS {
            let mut set = [rows(&VolumeSampling { kernel: &KERNEL, pool: 5 }, &request, rng), fixed.clone()].concat();
            set.sort_unstable();
            *counts.entry(set).or_default() += 1;
        }
        let all = (0..5).flat_map(|a| (a + 1..5).flat_map(move |b| (b + 1..5).map(move |c| [a, b, c])));
        let sets: Vec<[usize; 3]> = all.filter(|set| fixed.iter().all(|row| set.contains(row))).collect();
        let total: f64 = sets.iter().map(mass).sum();
        for set in &sets {
            let expected = TRIALS as f64 * mass(set) / total;
            let seen = *counts.get(&set[..]).unwrap_or(&0) as f64;
            assert!((seen - expected).abs() < 4.0 * expected.sqrt(), "{set:?}: {seen} against {expected}");
        }
    }
}

#[test]
fn leverage_scores_run_from_the_weights_to_equality() {
    let (sample, _) = tiny();
    // K(x, x) is constant, so a large λ leaves the weights. With none, every point has the leverage 1.
    for (regularisation, shares) in [(1e6, WEIGHTS), (1e-13, [0.2; 5])] {
        let sampling = LeverageSampling { kernel: &KERNEL, regularisation, pool: 5 };
        let drawn = sampling.draw(&Request::new(&sample, 20_000), &mut stream(2, 0)).unwrap();
        for (row, share) in shares.into_iter().enumerate() {
            let own: Vec<f64> = drawn.iter().filter(|pick| pick.0 == row).map(|pick| pick.1).collect();
            assert!((own.len() as f64 / 20_000.0 - share).abs() < 0.012);
            assert!((own[0] / (20_000.0 * regularisation) - share / WEIGHTS[row]).abs() < 1e-4);
        }
    }
}

#[test]
fn optimal_weights_on_all_points_are_the_samples_own() {
    let (sample, _) = tiny();
    let potential = KERNEL.field(sample.points(), &sample, Pairs::All).values;
    let weights = optimal_weights(&KERNEL, sample.points(), &potential, &[0.0; 5]).unwrap();
    assert!(weights.iter().zip(WEIGHTS).all(|(ours, theirs)| (ours - theirs).abs() < 1e-9));
}

#[test]
fn the_stein_kernel_has_the_mean_zero_and_the_right_gradient() {
    let kernel = SteinKernel { length: 1.3 };
    let grid = (-900..900).map(|step| f64::from(step) / 100.0);
    let mean: f64 = grid.map(|y| kernel.value(&[0.7, -0.7], &[y, -y]) * (-0.5 * y * y).exp() / 100.0).sum();
    assert!(mean.abs() < 1e-10);

    let first = [0.3, -1.0, 0.8, 0.1];
    let second = [1.1, 0.2, -0.5, 2.0];
    let mut gradient = [0.0; 4];
    let value = kernel.value_and_gradient(&first, &second, &mut gradient);
    for (k, slope) in gradient.into_iter().enumerate() {
        let [up, down] = [1e-6, -1e-6].map(|step| {
            let mut moved = first;
            moved[k] += step;
            kernel.value(&moved, &second)
        });
        assert!(((up - down) / 2e-6 - slope).abs() < 1e-8);
    }
    let [candidates, sources] = [first, second].map(|point| Embedding::new(4, point.map(|x| x as f32).into()).unwrap());
    assert!((kernel.pool(candidates).weighted_sums(&sources, &[0], &[1.0])[0] - value).abs() < 1e-6);
}

#[test]
fn stein_nodes_need_no_background() {
    let target = Banana { bend: 0.3 };
    let none = Points::new(2, Vec::new()).unwrap();
    let nodes = SteinNodes::default().of_density(&target, &[1.0, 1.0], 60, &none, &mut stream(3, 0), &Silent).unwrap();
    // Sixty random draws would err by 0.06 and by 0.14.
    assert!((nodes.average(|x| x[0].cos()) - (-0.5_f64).exp()).abs() < 0.01);
    assert!(nodes.average(|x| x[1]).abs() < 0.03);
}

#[test]
fn stein_nodes_among_draws_follow_the_scores_and_not_the_draws() {
    let mut values = vec![0.0; 1000];
    fill_normal(&mut stream(4, 0), &mut values);
    // The draws' mean is off by two and a half standard errors, as chance may have it.
    let shift = 0.08 - values.iter().sum::<f64>() / 1000.0;
    let points = Points::new(1, values.iter().map(|z| z + shift).collect()).unwrap();
    let scores = Scores { coordinates: points.clone(), gradients: points.map(|x| vec![-x[0]]) };
    let plain = Sample::new(WeightedPoints::uniform(points)).unwrap();
    assert!(Request::new(&plain, 30).ask(&SteinNodes::default(), &mut stream(4, 1), &Silent).is_err());
    let sample = plain.clone().with_scores(scores, plain.names()).unwrap();
    let nodes = sample.points().select(rows(&SteinNodes::default(), &Request::new(&sample, 30), &mut stream(4, 1)));
    assert!(nodes.average(|x| x[0]).abs() < 0.02 && sample.integrate(|x| x[0]) > 0.05);
}
