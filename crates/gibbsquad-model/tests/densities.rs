//! Densities against finite differences and naive formulas.

use gibbsquad_model::targets::{Banana, Gamma, Gaussian, StudentT, TwoModes};
use gibbsquad_model::*;

fn wiggle(count: usize, phase: f64) -> Vec<f64> {
    (0..count).map(|k| (1.7 * k as f64 + phase).sin()).collect()
}

fn assert_gradient(target: &dyn LogDensity, point: &[f64]) {
    let mut gradient = vec![f64::NAN; point.len()];
    let value = target.log_density_and_gradient(point, &mut gradient);
    assert!((value - target.log_density(point)).abs() < 1e-12);
    for k in 0..point.len() {
        let shifted = |step: f64| {
            let mut moved = point.to_vec();
            moved[k] += step;
            target.log_density(&moved)
        };
        let numeric = (shifted(1e-6) - shifted(-1e-6)) / 2e-6;
        assert!((numeric - gradient[k]).abs() < 1e-6 * (1.0 + numeric.abs()), "{k}: {numeric} vs {}", gradient[k]);
    }
}

fn softmax_likelihood(coding: Coding) -> Softmax {
    Softmax::new(&wiggle(38, 0.0), &(0..19).map(|row| row % 4).collect::<Vec<_>>(), 4, coding).unwrap()
}

#[test]
fn gradients_match_finite_differences() {
    let prior = TruncatedGaussian::new(1.5, 7.0).unwrap();
    let labels: Vec<bool> = (0..19).map(|row| row % 3 == 0).collect();
    let bounds = vec![(0.5, f64::INFINITY), (f64::NEG_INFINITY, 2.0), (-1.0, 3.0), (f64::NEG_INFINITY, f64::INFINITY)];
    let gaussian = Gaussian { sds: vec![0.5, 1.0, 2.0, 3.0] };
    let bounded = FnDensity::new(4, |x: &[f64], g: &mut [f64]| gaussian.log_density_and_gradient(x, g));
    let targets: [&dyn LogDensity; 8] = [
        &Posterior { likelihood: Logistic::new(&wiggle(57, 0.0), &labels).unwrap(), prior },
        &Posterior { likelihood: softmax_likelihood(Coding::PerClass), prior },
        &Posterior { likelihood: softmax_likelihood(Coding::Contrasts), prior },
        &bounded.within(Support::Bounds(bounds)),
        &Banana { bend: 0.7 },
        &StudentT { dim: 3, freedom: 4.0 },
        &Gamma { shape: 2.5 },
        &TwoModes { centres: [vec![-1.0, 0.0], vec![2.0, 1.0]], first_share: 0.3 },
    ];
    for target in targets {
        assert_gradient(target, &wiggle(target.dim(), 1.0));
        assert_gradient(&Unconstrained::new(target), &wiggle(target.dim(), 1.0));
        assert_gradient(&Unconstrained::new(target), &vec![1e-5; target.dim()]);
    }
}

#[test]
fn logistic_matches_the_naive_sum_and_survives_huge_logits() {
    let features: Vec<f64> = wiggle(3000, 0.0);
    let labels: Vec<bool> = (0..3000).map(|row| row % 2 == 0).collect();
    let term = |(x, &y): (&f64, &bool)| -(1.0 + (if y { -1.0 } else { 1.0 } * (0.8 * x - 0.3)).exp()).ln();
    let naive: f64 = features.iter().zip(&labels).map(term).sum();
    assert!((Logistic::new(&features, &labels).unwrap().log_likelihood(&[0.8, -0.3], None) - naive).abs() < 1e-9);

    let mut gradient = [0.0; 2];
    let value = Logistic::new(&[1.0, 1.0], &[true, false]).unwrap().log_likelihood(&[1e6, 0.0], Some(&mut gradient));
    assert_eq!((value, gradient), (-1e6, [-1.0, -1.0]));
}

#[test]
fn softmax_matches_the_naive_sum_and_contrasts_keep_lengths() {
    let contrasts = softmax_likelihood(Coding::Contrasts);
    let parameters = wiggle(9, 2.0);
    let coefficients = contrasts.class_coefficients(&parameters);
    let squared = |v: &[f64]| v.iter().map(|x| x * x).sum::<f64>();
    assert!((squared(&coefficients) - squared(&parameters)).abs() < 1e-12);

    let term = |(row, x): (usize, &[f64])| {
        let odds: Vec<f64> = coefficients.chunks(3).map(|c| (c[0] * x[0] + c[1] * x[1] + c[2]).exp()).collect();
        (odds[row % 4] / odds.iter().sum::<f64>()).ln()
    };
    let naive: f64 = wiggle(38, 0.0).chunks(2).enumerate().map(term).sum();
    assert!((contrasts.log_likelihood(&parameters, None) - naive).abs() < 1e-12);
    assert!((softmax_likelihood(Coding::PerClass).log_likelihood(&coefficients, None) - naive).abs() < 1e-12);
    assert!(contrasts.log_likelihood(&[1e8; 9], None).is_finite());
}

#[test]
fn jacobians_integrate_to_the_volume_and_maps_invert() {
    let disc = (Support::Ball(2.0), 4.0 * std::f64::consts::PI);
    for (support, volume) in [disc, (Support::Bounds(vec![(0.0, 2.0), (-1.0, 2.0)]), 6.0)] {
        let mut point = [0.0; 2];
        let grid = || (-200..=200).map(|k| 0.1 * f64::from(k));
        let cells = grid().flat_map(|u| grid().map(move |v| [u, v]));
        let integral: f64 = cells.map(|free| support.constrain(&free, &mut point).exp() * 0.01).sum();
        assert!((integral - volume).abs() < 1e-6, "{integral}");
        support.constrain(&[0.3, -1.2], &mut point);
        let free = support.unconstrain(&point);
        assert!((free[0] - 0.3).abs() + (free[1] + 1.2).abs() < 1e-12);
    }
}

#[test]
fn the_prior_is_cut_at_its_radius() {
    let likelihood = Logistic::new(&[1.0], &[true]).unwrap();
    let posterior = Posterior { likelihood, prior: TruncatedGaussian::new(1.0, 5.0).unwrap() };
    assert!(posterior.log_density(&[3.0, 3.99]).is_finite());
    assert_eq!(posterior.log_density(&[3.0, 4.01]), f64::NEG_INFINITY);
    assert!(TruncatedGaussian::new(0.0, 1.0).is_err() && TruncatedGaussian::new(1.0, f64::NAN).is_err());
}

#[test]
fn a_weight_of_two_is_the_row_twice() {
    let features = wiggle(70, 0.0);
    let weights = (0..70).map(|row| f64::from(row % 3)).collect::<Vec<_>>();
    let repeated: Vec<usize> = (0..70).flat_map(|row| vec![row; row % 3]).collect();
    let of_rows = |rows: &[usize]| {
        let x: Vec<f64> = rows.iter().map(|&row| features[row]).collect();
        let logistic = Logistic::new(&x, &rows.iter().map(|row| row % 2 == 0).collect::<Vec<_>>()).unwrap();
        (logistic, Softmax::new(&x, &rows.iter().map(|row| row % 4).collect::<Vec<_>>(), 4, Coding::Contrasts).unwrap())
    };
    let once = of_rows(&Vec::from_iter(0..70));
    let twice = of_rows(&repeated);
    let pairs: [[&dyn Likelihood; 2]; 2] =
        [[&once.0.weighted(&weights).unwrap(), &twice.0], [&once.1.weighted(&weights).unwrap(), &twice.1]];
    for pair in pairs {
        let [weighted, plain] = pair.map(|likelihood| {
            let mut gradient = vec![0.0; likelihood.dim()];
            let value = likelihood.log_likelihood(&wiggle(likelihood.dim(), 1.0), Some(&mut gradient));
            [gradient, vec![value]].concat()
        });
        assert!(weighted.iter().zip(plain).all(|(a, b)| (a - b).abs() < 1e-11));
    }
}
