//! Random streams, and variates that are the same on every CPU.

use rand::{RngExt, SeedableRng};

/// The random number generator of every sampler.
pub type Stream = rand_chacha::ChaCha8Rng;

/// One of the independent streams of a seed.
pub fn stream(seed: u64, index: u64) -> Stream {
    let mut rng = Stream::seed_from_u64(seed);
    rng.set_stream(index);
    rng
}

/// Independent streams for parallel work, whose results then do not depend on the threads.
pub fn fork(rng: &mut Stream, count: usize) -> Vec<Stream> {
    let seed = rng.random();
    (0..count as u64).map(|index| stream(seed, index)).collect()
}

/// Fills `values` with standard normal variates, by Marsaglia's polar method.
pub fn fill_normal(rng: &mut Stream, values: &mut [f64]) {
    for pair in values.chunks_mut(2) {
        let (point, squared) = loop {
            let point = rng.random::<[f64; 2]>().map(|uniform| 2.0 * uniform - 1.0);
            let squared = point[0] * point[0] + point[1] * point[1];
            if squared < 1.0 && squared > 0.0 {
                break (point, squared);
            }
        };
        let scale = (-2.0 * libm::log(squared) / squared).sqrt();
        for (slot, x) in pair.iter_mut().zip(point) {
            *slot = scale * x;
        }
    }
}

/// `count` positions in rising order, one from each equal slice of the total weight (stratified resampling).
pub fn resample(weights: &[f64], count: usize, rng: &mut Stream) -> Vec<usize> {
    let step = weights.iter().sum::<f64>() / count as f64;
    let last = weights.iter().rposition(|&weight| weight > 0.0).unwrap_or(0);
    let mut position = 0;
    let mut passed = 0.0;
    let pick = |slice: usize| {
        let point = (slice as f64 + rng.random::<f64>()) * step;
        while position < last && passed + weights[position] <= point {
            passed += weights[position];
            position += 1;
        }
        position
    };
    (0..count).map(pick).collect()
}
