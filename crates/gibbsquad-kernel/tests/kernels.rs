//! The kernels, potentials and energies against finite differences, naive loops and Monte Carlo.

use gibbsquad_core::{Sample, Silent, Standardiser};
use gibbsquad_kernel::linalg::dot;
use gibbsquad_kernel::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn uniform(rng: &mut ChaCha8Rng, count: usize, dim: usize) -> Points {
    Points::new(dim, (0..count * dim).map(|_| rng.random_range(-1.0..1.0)).collect()).unwrap()
}

fn weighted(rng: &mut ChaCha8Rng, count: usize, dim: usize) -> WeightedPoints {
    WeightedPoints::new(uniform(rng, count, dim), (0..count).map(|_| rng.random()).collect()).unwrap()
}

fn kernels(dim: usize) -> Vec<RadialKernel> {
    let matern = [Smoothness::Half, Smoothness::ThreeHalves, Smoothness::FiveHalves]
        .map(|smoothness| RadialKernel::Matern { smoothness, length: 0.7 });
    let riesz = [1.0, 2.0, 5.0, 0.5].map(|exponent| RadialKernel::Riesz { exponent, epsilon: 0.3 });
    let gaussian = [0.8, 0.03].map(|length| RadialKernel::Gaussian { length });
    let others = [RadialKernel::SmoothedDistance { offset: 0.5 }, RadialKernel::Coulomb];
    let all = matern.into_iter().chain(riesz).chain(gaussian).chain(others);
    all.filter(|kernel| kernel.validate(dim).is_ok()).collect()
}

/// Hides a kernel's SIMD override.
struct Naive(RadialKernel);

impl Kernel for Naive {
    fn value_and_gradient(&self, x: &[f64], y: &[f64], gradient: &mut [f64]) -> f64 {
        self.0.value_and_gradient(x, y, gradient)
    }
}

struct Quadratic;

impl Kernel for Quadratic {
    fn value_and_gradient(&self, x: &[f64], y: &[f64], gradient: &mut [f64]) -> f64 {
        for (slot, b) in gradient.iter_mut().zip(y) {
            *slot = 2.0 * (1.0 + dot(x, y)) * b;
        }
        (1.0 + dot(x, y)).powi(2)
    }
}

fn assert_close(ours: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    assert_eq!(ours.len(), expected.len(), "{what}");
    let scale = expected.iter().fold(1e-6, |scale: f64, value| scale.max(value.abs()));
    for (a, b) in ours.iter().zip(expected) {
        assert!((a - b).abs() <= tolerance * scale, "{what}: {a} against {b}");
    }
}

#[test]
fn simd_matches_naive_loops_at_awkward_sizes() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for (count, sources, dim) in [(1, 1, 1), (7, 9, 2), (8, 16, 3), (9, 7, 3), (17, 63, 5), (100, 701, 3), (3, 65, 31)]
    {
        let nodes = weighted(rng, count, dim);
        let background = weighted(rng, sources, dim);
        for kernel in kernels(dim) {
            for (sources, pairs) in [(&background, Pairs::All), (&nodes, Pairs::Distinct)] {
                let fast = kernel.field(nodes.points(), sources, pairs);
                let naive = Naive(kernel).field(nodes.points(), sources, pairs);
                assert_close(&fast.values, &naive.values, 1e-12, &format!("{kernel:?} values"));
                assert_close(&fast.gradients, &naive.gradients, 1e-11, &format!("{kernel:?} gradients"));
            }
        }
    }
}

fn assert_gradient_matches_differences(energy: Energy<'_>, nodes: &Points) {
    let at = |values: &[f64]| energy.value_and_gradient(nodes.dim(), values, &mut vec![0.0; values.len()]);
    let mut gradient = vec![0.0; nodes.values().len()];
    energy.value_and_gradient(nodes.dim(), nodes.values(), &mut gradient);
    let difference = |k: usize| {
        let mut up = nodes.values().to_vec();
        let mut down = nodes.values().to_vec();
        up[k] += 1e-6;
        down[k] -= 1e-6;
        (at(&up) - at(&down)) / 2e-6
    };
    assert_close(&gradient, &(0..gradient.len()).map(difference).collect::<Vec<_>>(), 1e-6, "gradient");
}

#[test]
fn energy_gradients_match_finite_differences() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    for dim in [1, 3, 4] {
        let nodes = uniform(rng, 11, dim);
        let background = weighted(rng, 20, dim);
        let built_in = kernels(dim);
        for kernel in built_in.iter().map(|kernel| kernel as &dyn Kernel).chain([&Quadratic as &dyn Kernel]) {
            let potential = BackgroundPotential { kernel, background: &background };
            assert_gradient_matches_differences(Energy::new(kernel, &potential).confined_to(0.8), &nodes);
        }
        let normal = GaussianPotential::new(0.9).unwrap();
        assert_gradient_matches_differences(Energy::new(&normal.kernel(), &normal), &nodes);
        let moments = MomentBalance::of(&background);
        let totals = TotalsBalance::of(&background, 11);
        for balance in [&moments as &dyn Balance, &totals] {
            let kernel = normal.kernel();
            let balances = [(3.0, balance)];
            assert_gradient_matches_differences(Energy::new(&kernel, &normal).with_balances(&balances), &nodes);
        }
        let kernel = DrawKernel { axes: dim.div_ceil(2), distance: 1.0, offset: 0.3, moments: 0.1, marginals: 0.7 };
        let potential = BackgroundPotential { kernel: &kernel, background: &background };
        assert_gradient_matches_differences(Energy::new(&kernel, &potential), &nodes);
        let imbalance = moments.value_and_gradient(nodes.values(), &mut vec![0.0; nodes.values().len()]);
        let discrepancy = mmd(&Quadratic, &nodes, &BackgroundPotential { kernel: &Quadratic, background: &background });
        assert_close(&[imbalance], &[0.5 * discrepancy.powi(2) / (dim * (dim + 3)) as f64], 1e-9, "moments");
        if dim >= 3 {
            assert_gradient_matches_differences(Energy::new(&RadialKernel::Coulomb, &BallPotential), &nodes);
        }
    }
}

#[test]
fn energy_of_two_nodes_matches_the_formula() {
    let kernel = RadialKernel::Coulomb;
    let background = WeightedPoints::uniform(Points::from_rows(3, [[0.0, 0.0, 0.0]]));
    let potential = BackgroundPotential { kernel: &kernel, background: &background };
    let nodes = [1.0, 0.0, 0.0, -3.0, 0.0, 0.0];
    let energy = Energy::new(&kernel, &potential).confined_to(2.0).value_and_gradient(3, &nodes, &mut [0.0; 6]);
    assert_close(&[energy], &[2.0 / 4.0 / 8.0 + (-1.0 - 1.0 / 3.0 + 5.0) / 2.0], 1e-15, "energy");
}

#[test]
fn energy_differences_are_half_those_of_the_squared_mmd() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    let background = weighted(rng, 30, 2);
    let sets = [uniform(rng, 5, 2), uniform(rng, 5, 2)];
    for kernel in [&RadialKernel::SmoothedDistance { offset: 1.0 } as &dyn Kernel, &Quadratic] {
        let potential = BackgroundPotential { kernel, background: &background };
        let [first, second] = sets.each_ref().map(|nodes| {
            let energy = Energy::new(kernel, &potential).value_and_gradient(2, nodes.values(), &mut [0.0; 10]);
            energy - 0.5 * mmd(kernel, nodes, &potential).powi(2)
        });
        assert_close(&[first], &[second], 1e-12, "constant");
        let equal = WeightedPoints::uniform(sets[0].clone());
        assert!(mmd(kernel, &sets[0], &BackgroundPotential { kernel, background: &equal }) < 1e-7);
    }
}

#[test]
fn closed_form_potentials_match_monte_carlo() {
    let rng = &mut ChaCha8Rng::seed_from_u64(4);
    let cube = uniform(rng, 400_000, 3);
    let nodes = uniform(rng, 12, 3);
    let ball = WeightedPoints::uniform(Points::from_rows(3, cube.rows().filter(|x| dot(x, x) < 1.0)));
    let wide = cube.map(|x| x.iter().map(|x| 4.5 * x).collect());
    let bell = wide.rows().map(|x| (-0.5 * dot(x, x)).exp()).collect();
    let normal = WeightedPoints::new(wide, bell).unwrap();
    let gaussian = GaussianPotential::new(1.5).unwrap();
    let cases: [(&dyn Potential, _, _); 2] =
        [(&BallPotential, RadialKernel::Coulomb, ball), (&gaussian, gaussian.kernel(), normal)];
    for (exact, kernel, sample) in cases {
        assert_close(&exact.field(&nodes).values, &kernel.field(&nodes, &sample, Pairs::All).values, 0.01, "potential");
        let mean = dot(&exact.field(sample.points()).values, sample.weights());
        assert_close(&[exact.self_energy(3)], &[mean], 0.01, "self energy");
    }
}

#[test]
fn whitening_gives_unit_covariance_whatever_the_units() {
    let rng = &mut ChaCha8Rng::seed_from_u64(5);
    let sample = weighted(rng, 200, 3).map(|x| vec![1e6 + x[0], 1e-9 * (x[0] + 0.01 * x[1]), 1e5 * x[2]]);
    let whitening = Whitening::of(&sample).unwrap();
    let round = sample.map(|x| whitening.whiten(x));
    for (a, b) in [(0, 0), (0, 1), (1, 1), (1, 2), (2, 2)] {
        assert!((round.integrate(|z| z[a] * z[b]) - f64::from(a == b)).abs() < 1e-6);
    }
    let back = whitening.whiten(&whitening.colour(&[0.3, -1.0, 2.0]));
    assert_close(&back, &[0.3, -1.0, 2.0], 1e-6, "round trip");
    // x ↦ g·x has gradient g, and changes by the whitened gradient over a unit step in z.
    let slope = [2.0, 3e9, 1e-5];
    let rise = dot(&slope, &whitening.colour(&[0.0, 1.0, 0.0])) - dot(&slope, &whitening.colour(&[0.0; 3]));
    assert_close(&[whitening.whiten_gradient(&slope)[1]], &[rise], 1e-6, "gradient");
    assert_close(&whitening.colour_gradient(&whitening.whiten_gradient(&slope)), &slope, 1e-9, "gradient and back");
}

#[test]
fn standardising_survives_extreme_magnitudes() {
    for (centre, gap) in [(0.0, 1e-320), (1e9, 1.0), (0.0, 1e308)] {
        let column = Standardiser::uniform(&[centre - gap, centre + gap]);
        assert_close(&[column.score(centre + gap), column.sd() / gap], &[1.0, 1.0], 1e-12, "score");
    }
    assert!(Standardiser::uniform(&[0.1; 7]).is_constant());
}

#[test]
fn totals_are_balanced_by_the_sample_itself_and_by_what_completes_it() {
    let rng = &mut ChaCha8Rng::seed_from_u64(7);
    let points = uniform(rng, 30, 6);
    let totals = TotalsBalance::of(&WeightedPoints::uniform(points.clone()), 30);
    let imbalance = |totals: &TotalsBalance, nodes: &[f64]| totals.value_and_gradient(nodes, &mut nodes.to_vec());
    let rest = &points.values()[10 * 6..];
    assert!(imbalance(&totals, points.values()) < 1e-20 && imbalance(&totals, rest) > 1e-4);
    assert!(imbalance(&totals.beside(&Points::from_rows(6, points.rows().take(10)), 20), rest) < 1e-20);
}

#[test]
fn draw_kernel_rows_and_sums_match_naive_loops() {
    let rng = &mut ChaCha8Rng::seed_from_u64(6);
    for (count, dim) in [(2, 1), (63, 2), (65, 7), (700, 3), (70, 200)] {
        // Rounding makes ties.
        let draws = weighted(rng, count, dim).map(|x| x.iter().map(|x| (8.0 * x).round()).collect());
        let draws = Sample::new(draws).unwrap();
        let space = DrawSpace::fit(&draws, &SpaceTuning::default()).unwrap();
        assert_close(space.embed(draws.points()).to_points().values(), space.draws().to_points().values(), 1e-6, "map");

        let kernel = space.kernel();
        let embedded = space.draws().to_points();
        let between = |i, j| kernel.value(embedded.row(i), embedded.row(j));
        let naive: Vec<f64> =
            (0..count).map(|i| (0..count).map(|j| draws.weights()[j] * between(i, j)).sum()).collect();
        let pool = kernel.pool(space.draws().clone());
        assert_close(&pool.means(space.draws(), draws.weights(), &Silent).unwrap(), &naive, 1e-5, "sums");
        assert_close(
            &space.with_potential(draws.points(), draws.weights(), &Silent).unwrap().potential,
            &naive,
            1e-5,
            "potential",
        );

        let of_draws = space.draws_with_potential(&[1, 0], draws.weights(), &Silent).unwrap().potential;
        assert_close(&of_draws, &[naive[1], naive[0]], 1e-5, "potential of draws");

        let mut row = Row::new(&vec![0.0; count], f32::INFINITY);
        let mut lowest = Vec::new();
        pool.fill_row(space.draws().row(1), &mut row);
        let values: Vec<f64> = (0..count).map(|i| row.get(i).into()).collect();
        assert_close(&values, &(0..count).map(|i| between(i, 1)).collect::<Vec<_>>(), 1e-5, "row");
        Row::new(&vec![0.0; count], f32::INFINITY).lowest_without(&row, 0, 0.25, &mut lowest);
        let top = values.iter().copied().fold(f64::MIN, f64::max);
        let expected: Vec<usize> = (0..count).filter(|&i| top - values[i] <= 0.25).collect();
        assert_eq!(lowest.iter().map(|hit| hit.0).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn nonsense_is_refused() {
    assert!(RadialKernel::Coulomb.validate(2).is_err());
    assert!(RadialKernel::Gaussian { length: f64::NAN }.validate(2).is_err());
    assert!(Points::new(2, vec![0.0; 3]).is_err());
    for weights in [vec![0.0, 0.0], vec![1.0, -0.1], vec![1.0]] {
        assert!(WeightedPoints::new(Points::from_rows(1, [[0.0], [1.0]]), weights).is_err());
    }
}
