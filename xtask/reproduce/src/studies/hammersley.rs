//! Scrambled Hammersley sets: evenly spread points, each of which is uniform on its own.

use gibbsquad::core::{Points, normal_quantile};
use gibbsquad::sampler::Stream;
use rand::RngExt;
use rand::seq::SliceRandom;

/// `count` points in the unit cube.
pub fn cube(count: usize, dim: usize, rng: &mut Stream) -> Points {
    let primes = (2..).filter(|&number: &usize| (2..number).all(|factor| number % factor != 0));
    let mut columns = vec![(0..count).map(|index| (index as f64 + rng.random::<f64>()) / count as f64).collect()];
    columns.extend(primes.take(dim - 1).map(|base| radical_inverses(count, base, rng)));
    Points::from_rows(dim, (0..count).map(|row| columns.iter().map(|column| column[row]).collect::<Vec<_>>()))
}

/// `count` points for the standard normal distribution.
pub fn normal(count: usize, dim: usize, rng: &mut Stream) -> Points {
    cube(count, dim, rng).map(|point| point.iter().map(|&uniform| normal_quantile(uniform)).collect())
}

/// The first `count` whole numbers with their digits mirrored about the point, and permuted at random in each place.
fn radical_inverses(count: usize, base: usize, rng: &mut Stream) -> Vec<f64> {
    let mut values = vec![0.0; count];
    let mut place = 1;
    let mut digits: Vec<usize> = (0..base).collect();
    while place < count {
        digits.shuffle(rng);
        for (index, value) in values.iter_mut().enumerate() {
            *value += digits[index / place % base] as f64 / (place * base) as f64;
        }
        place *= base;
    }
    values.into_iter().map(|value| value + rng.random::<f64>() / place as f64).collect()
}

#[cfg(test)]
mod tests {
    use gibbsquad::sampler::stream;

    use super::*;

    #[test]
    fn every_box_of_a_matching_grid_holds_its_share() {
        let mut counts = [[[0; 3]; 4]; 2];
        for point in cube(48, 3, &mut stream(1, 0)).rows() {
            counts[(2.0 * point[0]) as usize][(4.0 * point[1]) as usize][(3.0 * point[2]) as usize] += 1;
        }
        assert_eq!(counts, [[[2; 3]; 4]; 2]);
    }
}
