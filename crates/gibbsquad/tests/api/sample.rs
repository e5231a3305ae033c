use gibbsquad::kernel::{Points, RadialKernel};
use gibbsquad::model::targets::{Banana, Gamma, Gaussian, StudentT, TwoModes};
use gibbsquad::model::{FnDensity, LogDensity, Support};
use gibbsquad::sampler::{Background, BackgroundKind, BackgroundSettings, FreeSettings, SamplerError, stream};
use gibbsquad::{Error, Monitor, Nodes, SampleSettings, Sampled, Silent, ThinSettings, sample};

use crate::{close, fails};

fn sampled(target: &dyn LogDensity, count: usize) -> Sampled {
    sample(target, &SampleSettings::new(count), &Silent).unwrap()
}

fn nodes(target: &dyn LogDensity, count: usize) -> Points {
    sampled(target, count).nodes.points().clone()
}

#[test]
fn a_gaussian_of_condition_number_a_million() {
    let target = Gaussian { sds: vec![1e-3, 0.03, 1.0, 0.3] };
    let result = sampled(&target, 100);
    assert_eq!(result.background.report.kind, BackgroundKind::Rqmc);
    let axes = result.nodes.points().map(|x| target.principal(x));
    for (k, sd) in target.sds.iter().enumerate() {
        close(axes.average(|z| z[k] / sd), 0.0, 0.002);
        close(axes.average(|z| (z[k] / sd).powi(2)), 1.0, 0.005);
        close(axes.average(|z| (z[k] / sd).cos()), (-0.5_f64).exp(), 0.005);
    }
}

#[test]
fn one_dimension_and_fifty() {
    let line = nodes(&Gaussian::standard(1), 100);
    close(line.average(|x| x[0].cos()), (-0.5_f64).exp(), 0.002);
    close(nodes(&Gaussian::standard(1), 1).row(0)[0], 0.0, 0.01);
    let wide = nodes(&Gaussian::standard(50), 100);
    for k in 0..50 {
        close(wide.average(|x| x[k]), 0.0, 0.03);
        close(wide.average(|x| x[k] * x[k]), 1.0, 0.06);
    }
}

#[test]
fn a_banana() {
    let banana = nodes(&Banana { bend: 0.5 }, 100);
    close(banana.average(|x| x[0] * x[0]), 1.0, 0.06);
    close(banana.average(|x| x[1]), 0.0, 0.04);
    close(banana.average(|x| x[0].cos()), (-0.5_f64).exp(), 0.02);
}

#[test]
fn a_student_t_is_too_heavy_for_rqmc() {
    let result = sampled(&StudentT { dim: 2, freedom: 3.0 }, 100);
    assert_eq!(result.background.report.kind, BackgroundKind::Nuts);
    // 1/(1 + r²/ν) has the law Beta(ν/2, d/2).
    close(result.nodes.points().average(|x| 1.0 / (1.0 + (x[0] * x[0] + x[1] * x[1]) / 3.0)), 0.6, 0.015);
}

#[test]
fn a_half_line_whether_declared_or_not() {
    let undeclared = FnDensity::new(1, |x: &[f64], gradient: &mut [f64]| {
        gradient[0] = -1.0;
        if x[0] > 0.0 { -x[0] } else { f64::NEG_INFINITY }
    });
    for (target, tolerance) in [(&Gamma { shape: 1.0 } as &dyn LogDensity, 0.01), (&undeclared, 0.04)] {
        let nodes = nodes(target, 50);
        assert!(nodes.rows().all(|x| x[0] > 0.0));
        close(nodes.average(|x| x[0]), 1.0, 2.0 * tolerance);
        close(nodes.average(|x| (-x[0]).exp()), 0.5, tolerance);
    }
}

#[test]
fn nodes_keep_to_a_box_and_off_its_walls() {
    let spiky = FnDensity::new(6, |x: &[f64], gradient: &mut [f64]| {
        for (slot, x) in gradient.iter_mut().zip(x) {
            *slot = -0.5 / x;
        }
        x.iter().map(|x| -0.5 * x.ln()).sum()
    });
    let nodes = nodes(&spiky.within(Support::Bounds(vec![(0.0, 1.0); 6])), 60);
    assert!(nodes.values().iter().all(|&x| 0.0 < x && x < 1.0));
    for k in 0..6 {
        close(nodes.average(|x| x[k]), 1.0 / 3.0, 0.01);
    }
}

#[test]
fn two_modes_get_their_shares() {
    let cases =
        [(1, -5.0, 5.0, 0.5), (1, 0.0, 60.0, 0.9), (5, 0.0, 8.0, 0.3), (2, 20.0, 30.0, 0.5), (1, -2.0, 2.0, 0.3)];
    for (dim, first, second, first_share) in cases {
        let target = TwoModes { centres: [vec![first; dim], vec![second; dim]], first_share };
        close(nodes(&target, 40).average(|x| (second - x[0]) / (second - first)), first_share, 0.005);
    }
}

/// Each part has its share, its centre and its scale. They are normal, or Student's t with so many degrees of `freedom`.
fn mixture(parts: Vec<(f64, Vec<f64>, f64)>, freedom: Option<f64>) -> impl LogDensity {
    let dim = parts[0].1.len();
    FnDensity::new(dim, move |x: &[f64], gradient: &mut [f64]| {
        let term = |(share, centre, scale): &(f64, Vec<f64>, f64)| {
            let square: f64 = x.iter().zip(centre).map(|(x, c)| ((x - c) / scale).powi(2)).sum();
            let (log, pull) = freedom.map_or((-0.5 * square, 1.0), |freedom| {
                let power = freedom + dim as f64;
                (-0.5 * power * (square / freedom).ln_1p(), power / (freedom + square))
            });
            (log + share.ln() - dim as f64 * scale.ln(), pull / (scale * scale))
        };
        let terms: Vec<(f64, f64)> = parts.iter().map(term).collect();
        let top = terms.iter().map(|term| term.0).fold(f64::MIN, f64::max);
        let total = top + terms.iter().map(|term| (term.0 - top).exp()).sum::<f64>().ln();
        for (k, slot) in gradient.iter_mut().enumerate() {
            *slot = terms
                .iter()
                .zip(&parts)
                .map(|((log, pull), part)| (log - total).exp() * pull * (part.1[k] - x[k]))
                .sum();
        }
        total
    })
}

#[test]
fn modes_of_other_widths_and_tails_are_weighed() {
    let pair = sampled(&mixture(vec![(0.3, vec![-6.0], 1.0), (0.7, vec![6.0], 0.7)], None), 100);
    close(pair.nodes.points().average(|x| x[0]), 2.4, 0.01);
    let parts =
        vec![(0.2, vec![-8.0, 0.0, 3.0], 1.0), (0.5, vec![7.0, 7.0, 0.0], 0.5), (0.3, vec![0.0, -9.0, -6.0], 1.5)];
    for (freedom, kind, tolerance) in [(None, BackgroundKind::Rqmc, 0.02), (Some(3.0), BackgroundKind::Nuts, 0.1)] {
        let three = sampled(&mixture(parts.clone(), freedom), 100);
        assert_eq!((three.background.report.modes, three.background.report.kind), (3, kind));
        for (k, mean) in [1.9, 0.8, -1.2].into_iter().enumerate() {
            close(three.nodes.points().average(|x| x[k]), mean, tolerance);
        }
    }
    let comb = mixture((-15..15).map(|k| (1.0, vec![f64::from(k) * 4.0], 0.3)).collect(), None);
    fails(sample(&comb, &SampleSettings::new(10), &Silent), "more than 16 separate modes");
}

#[test]
fn a_narrower_mode_is_found_and_a_ring_is_one() {
    let target = mixture(vec![(0.5, vec![0.0; 5], 1.0), (0.5, vec![4.0; 5], 0.5)], None);
    let settings = BackgroundSettings { size: Some(256), ..BackgroundSettings::default() };
    for seed in 0..10 {
        let background = Background::build(&target, &settings, &mut stream(seed, 0), &Silent).unwrap();
        close(background.sample.integrate(|x| x[0]), 2.0, 0.1);
    }
    let ring = FnDensity::new(2, |x: &[f64], gradient: &mut [f64]| {
        let radius = x[0].hypot(x[1]);
        for (slot, x) in gradient.iter_mut().zip(x) {
            *slot = 4.0 * (3.0 - radius) * x / radius;
        }
        -2.0 * (radius - 3.0).powi(2)
    });
    let ring = sampled(&ring, 50);
    assert_eq!(ring.background.report.modes, 1);
    close(ring.nodes.points().average(|x| x[0] * x[0]), 0.5 * (9.0 + 3.0 * 0.25), 0.2);
}

#[test]
fn short_chains_on_a_sound_target_are_not_refused_by_chance() {
    let settings = BackgroundSettings { kind: Some(BackgroundKind::Nuts), size: Some(128), start: None };
    for seed in 0..40 {
        let background = Background::build(&Gaussian::standard(6), &settings, &mut stream(seed, 0), &Silent).unwrap();
        assert_eq!(background.sample.points().len(), 128);
    }
}

#[test]
fn nan_is_an_error_where_it_cuts_off_mass() {
    let holed = FnDensity::new(2, |x: &[f64], gradient: &mut [f64]| {
        gradient.copy_from_slice(&[-x[0], -x[1]]);
        if x[0] > 1.0 { f64::NAN } else { -0.5 * (x[0] * x[0] + x[1] * x[1]) }
    });
    fails(sample(&holed, &SampleSettings::new(10), &Silent), "is NaN at [1.");
    let gamma = FnDensity::new(1, |x: &[f64], gradient: &mut [f64]| {
        gradient[0] = 2.0 / x[0] - 1.0;
        2.0 * x[0].ln() - x[0]
    });
    close(nodes(&gamma, 50).average(|x| x[0]), 3.0, 0.05);
}

#[test]
fn trees_at_their_maximum_depth_are_reported() {
    // Along this curved ridge, a trajectory needs thousands of steps.
    let ridge = FnDensity::new(2, |x: &[f64], gradient: &mut [f64]| {
        let off = (x[1] - x[0] * x[0]) / 0.004;
        gradient.copy_from_slice(&[2.0 * x[0] * off / 0.004 - x[0], -off / 0.004]);
        -0.5 * (x[0] * x[0] + off * off)
    });
    let mut settings = SampleSettings::new(5);
    settings.background.size = Some(1000);
    let said = sample(&ridge, &settings, &Silent)
        .map_or_else(|error| error.to_string(), |it| it.background.report.warning().unwrap());
    assert!(said.contains("reached their maximum depth"), "{said}");
}

#[test]
fn nodes_are_extended_from_the_background_that_they_hold() {
    let first = Nodes::from_json(&sampled(&Gamma { shape: 3.0 }, 20).nodes.to_json()).unwrap();
    let more = first.extend(&ThinSettings::new(50), &Silent).unwrap().nodes;
    assert_eq!(more.points().select(0..20), *first.points());
    assert!(more.rows().draws.iter().all(Option::is_none) && more.extend(&ThinSettings::new(51), &Silent).is_ok());
    close(more.points().average(|x| (-x[0]).exp()), 0.125, 0.003);
}

#[test]
fn a_funnel_an_improper_density_and_a_wrong_gradient_are_errors() {
    let funnel = FnDensity::new(6, |x: &[f64], gradient: &mut [f64]| {
        let precision = (-x[0]).exp();
        let squares = x[1..].iter().map(|x| x * x).sum::<f64>();
        for (slot, x) in gradient.iter_mut().zip(x) {
            *slot = -x * precision;
        }
        gradient[0] = -x[0] / 9.0 + 0.5 * squares * precision - 2.5;
        -x[0] * x[0] / 18.0 - 0.5 * squares * precision - 2.5 * x[0]
    });
    let mut settings = SampleSettings::new(10);
    settings.background.size = Some(2000);
    for seed in 1..=4 {
        settings.seed = seed;
        assert!(matches!(sample(&funnel, &settings, &Silent), Err(Error::Unreliable(_))), "{seed}");
    }
    let flat = FnDensity::new(2, |x: &[f64], gradient: &mut [f64]| {
        gradient.copy_from_slice(&[-x[0], 0.0]);
        -0.5 * x[0] * x[0]
    });
    fails(sample(&flat, &settings, &Silent), "parameter 2");
    let negated = FnDensity::new(2, |x: &[f64], gradient: &mut [f64]| {
        gradient.copy_from_slice(x);
        -0.5 * (x[0] * x[0] + x[1] * x[1])
    });
    fails(sample(&negated, &settings, &Silent), "gradient");
}

#[test]
fn intervals_hold_where_the_only_error_is_beyond_the_outermost_nodes() {
    let holds = |&seed: &u64| {
        let settings = SampleSettings { seed, ..SampleSettings::new(50) };
        let nodes = sample(&Gaussian::standard(2), &settings, &Silent).unwrap().nodes;
        let wave = nodes.points().rows().map(|x| (x[0] + x[1]).cos()).collect();
        let runs = gibbsquad::Runs::new(vec![("wave".into(), wave)]);
        let estimates = gibbsquad::estimate(&nodes, &runs, &gibbsquad::EstimateSettings::default()).unwrap();
        let interval = &estimates.outputs[0].interval;
        assert!(interval.upper - interval.lower < 0.02);
        (interval.lower..interval.upper).contains(&(-1.0_f64).exp())
    };
    assert!((0..12).filter(holds).count() >= 11);
}

#[test]
fn settings_are_honoured() {
    let kernel = RadialKernel::Gaussian { length: 1.5 };
    let spread = |beta: f64| {
        let mut settings = SampleSettings::new(30);
        settings.background.kind = Some(BackgroundKind::Nuts);
        settings.background.size = Some(2000);
        settings.gibbs = FreeSettings { kernel: Some(kernel), beta: Some(beta), warm_start: None, steps: Some(600) };
        let result = sample(&Gaussian::standard(2), &settings, &Silent).unwrap();
        assert_eq!((result.report.energies.len(), result.background.report.size), (300, 2000));
        result.report.energies.iter().sum::<f64>() / 300.0
    };
    let cold = spread(1e6);
    assert!(spread(30.0) > cold + 0.01);
    // At its minimum H is −½·E K(x, y) − 1/(2n), and E K = ℓ²/(ℓ² + 2) for this kernel.
    close(cold, -0.5 * 2.25 / 4.25 - 1.0 / 60.0, 0.01);
}

#[test]
fn a_monitor_can_cancel() {
    struct Stop;
    impl Monitor for Stop {
        fn advance(&self, _: usize) -> Result<(), SamplerError> {
            Err(SamplerError::Cancelled)
        }
    }
    assert_eq!(sample(&Gaussian::standard(2), &SampleSettings::new(5), &Stop).unwrap_err(), Error::Cancelled);
}
