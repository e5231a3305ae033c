//! The pair loops across n and d, and the main jobs at growing sizes. Run with `cargo bench`.

use std::path::Path;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use gibbsquad::kernel::{BackgroundPotential, Energy, Points, RadialKernel, WeightedPoints};
use gibbsquad::sampler::{fill_normal, stream};
use gibbsquad::{
    Draws, EstimateSettings, FitSettings, Method, Runs, Silent, ThinSettings, TrainingData, estimate, fit, thin,
};

fn normal(count: usize, dim: usize) -> Points {
    let mut values = vec![0.0; count * dim];
    fill_normal(&mut stream(count as u64, 0), &mut values);
    Points::new(dim, values).unwrap()
}

fn draws(count: usize, dim: usize) -> Draws {
    let names = (0..dim).map(|k| format!("x{k}")).collect();
    Draws { names, values: normal(count, dim).values().to_vec(), ..Draws::default() }
}

fn energy(criterion: &mut Criterion) {
    let kernels = [
        ("riesz", RadialKernel::Riesz { exponent: 1.0, epsilon: 0.01 }),
        ("distance", RadialKernel::SmoothedDistance { offset: 3.0 }),
        ("gaussian", RadialKernel::Gaussian { length: 2.0 }),
    ];
    for (name, kernel) in kernels {
        let mut group = criterion.benchmark_group(format!("energy/{name}"));
        for (count, dim) in [(25, 3), (100, 3), (400, 3), (100, 10), (100, 50)] {
            let nodes = normal(count, dim);
            let background = WeightedPoints::uniform(normal(1000, dim));
            let potential = BackgroundPotential { kernel: &kernel, background: &background };
            let energy = Energy::new(&kernel, &potential);
            let mut gradient = vec![0.0; count * dim];
            group.throughput(Throughput::Elements((count * (count + 1000)) as u64));
            group.bench_function(format!("n={count},d={dim}"), |bencher| {
                bencher.iter(|| energy.value_and_gradient(dim, nodes.values(), &mut gradient));
            });
        }
    }
}

fn fitting(criterion: &mut Criterion) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/paper/train.csv");
    let data = TrainingData::read(&path, "y", &[]).unwrap();
    let mut group = criterion.benchmark_group("fit");
    for method in [Method::Gibbs, Method::Paper] {
        let settings = FitSettings { method, standardize: false, radius: Some(5.0), ..FitSettings::new(100) };
        group.bench_function(format!("{method:?}"), |bencher| bencher.iter(|| fit(&data, &settings, &Silent).unwrap()));
    }
}

fn thinning(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("thin");
    for (count, rows, dim) in [(64, 4096, 8), (100, 4000, 50), (400, 4000, 8), (100, 100_000, 10)] {
        let draws = draws(rows, dim);
        group.bench_function(format!("{count} of {rows}x{dim}"), |bencher| {
            bencher.iter(|| thin(&draws, &ThinSettings::new(count), &Silent).unwrap());
        });
    }
}

fn estimating(criterion: &mut Criterion) {
    let nodes = thin(&draws(4000, 8), &ThinSettings::new(200), &Silent).unwrap().nodes;
    let mut group = criterion.benchmark_group("estimate");
    for outputs in [100, 1000, 10_000, 30_000] {
        let wave =
            |k: usize| nodes.points().rows().map(|x| (x[k % 8] + x[0] * k as f64 / outputs as f64).sin()).collect();
        let results = Runs::new((0..outputs).map(|k| (format!("y[{k}]"), wave(k))).collect());
        group.throughput(Throughput::Elements(outputs as u64));
        group.bench_function(BenchmarkId::from_parameter(outputs), |bencher| {
            bencher.iter(|| estimate(&nodes, &results, &EstimateSettings::default()).unwrap());
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = energy, fitting, thinning, estimating
}
criterion_main!(benches);
