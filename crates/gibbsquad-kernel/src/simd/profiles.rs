//! Each radial kernel as a function of r², eight lanes at a time.

use fearless_simd::{Simd, f64x8, prelude::*};
use gibbsquad_core::tiles::LANES;

use crate::Smoothness;
use gibbsquad_core::simd::exp_lanes;

pub type Tile<S> = [f64x8<S>; LANES];

pub trait Profile: Copy + Sync {
    /// K and (dK/dr)/r, each without its constant factor.
    fn tile<S: Simd>(self, simd: S, squared: Tile<S>) -> (Tile<S>, Tile<S>);

    /// Those two factors, which are applied once to the sums.
    fn scales(self) -> (f64, f64);
}

/// A [`Profile`] that shares no work between the vectors of a tile.
pub trait Pointwise: Copy + Sync {
    fn at<S: Simd>(self, simd: S, squared: f64x8<S>) -> (f64x8<S>, f64x8<S>);

    fn scales(self) -> (f64, f64);
}

impl<P: Pointwise> Profile for P {
    fn scales(self) -> (f64, f64) {
        Pointwise::scales(self)
    }

    #[inline(always)]
    fn tile<S: Simd>(self, simd: S, squared: Tile<S>) -> (Tile<S>, Tile<S>) {
        let mut values = squared;
        let mut slopes = squared;
        for j in 0..LANES {
            (values[j], slopes[j]) = self.at(simd, squared[j]);
        }
        (values, slopes)
    }
}

/// 1/a and 1/b for each pair of square roots, from one division: the divider is the loop's bottleneck.
#[inline(always)]
fn roots_and_inverses<S: Simd>(squared: Tile<S>, offset: f64) -> (Tile<S>, Tile<S>) {
    let mut roots = squared;
    let mut inverses = squared;
    for j in (0..LANES).step_by(2) {
        roots[j] = (squared[j] + offset).sqrt();
        roots[j + 1] = (squared[j + 1] + offset).sqrt();
        let shared = 1.0 / (roots[j] * roots[j + 1]);
        inverses[j] = shared * roots[j + 1];
        inverses[j + 1] = shared * roots[j];
    }
    (roots, inverses)
}

/// (r² + c)^(−1/2).
#[derive(Clone, Copy)]
pub struct InverseDistance {
    pub offset: f64,
}

impl Profile for InverseDistance {
    fn scales(self) -> (f64, f64) {
        (1.0, -1.0)
    }

    #[inline(always)]
    fn tile<S: Simd>(self, _: S, squared: Tile<S>) -> (Tile<S>, Tile<S>) {
        let (_, inverses) = roots_and_inverses(squared, self.offset);
        let mut cubes = inverses;
        for cube in &mut cubes {
            *cube = *cube * *cube * *cube;
        }
        (inverses, cubes)
    }
}

/// (r² + c)^(−s/2) for a whole s.
#[derive(Clone, Copy)]
pub struct InversePower {
    pub exponent: u32,
    pub offset: f64,
}

impl Pointwise for InversePower {
    #[inline(always)]
    fn at<S: Simd>(self, simd: S, squared: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
        let inverse = 1.0 / (squared + self.offset);
        let mut value = if self.exponent % 2 == 1 { inverse.sqrt() } else { f64x8::splat(simd, 1.0) };
        for _ in 0..self.exponent / 2 {
            value *= inverse;
        }
        (value, value * inverse)
    }

    fn scales(self) -> (f64, f64) {
        (1.0, -f64::from(self.exponent))
    }
}

/// −√(r² + c).
#[derive(Clone, Copy)]
pub struct Distance {
    pub offset: f64,
}

impl Profile for Distance {
    fn scales(self) -> (f64, f64) {
        (-1.0, -1.0)
    }

    #[inline(always)]
    fn tile<S: Simd>(self, _: S, squared: Tile<S>) -> (Tile<S>, Tile<S>) {
        roots_and_inverses(squared, self.offset)
    }
}

#[derive(Clone, Copy)]
pub struct Gaussian {
    pub precision: f64,
}

impl Pointwise for Gaussian {
    #[inline(always)]
    fn at<S: Simd>(self, simd: S, squared: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
        let value = exp_lanes(simd, squared * (-0.5 * self.precision));
        (value, value)
    }

    fn scales(self) -> (f64, f64) {
        (1.0, -self.precision)
    }
}

#[derive(Clone, Copy)]
pub struct Matern {
    pub smoothness: Smoothness,
    pub rate: f64,
}

impl Pointwise for Matern {
    #[inline(always)]
    fn at<S: Simd>(self, simd: S, squared: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
        let t = squared.sqrt() * self.rate;
        let decay = exp_lanes(simd, -t);
        match self.smoothness {
            Smoothness::Half => (decay, t.simd_gt(0.0).select(decay / t, f64x8::splat(simd, 0.0))),
            Smoothness::ThreeHalves => ((t + 1.0) * decay, decay),
            Smoothness::FiveHalves => ((t + 1.0 + t * t * (1.0 / 3.0)) * decay, (t + 1.0) * (1.0 / 3.0) * decay),
        }
    }

    fn scales(self) -> (f64, f64) {
        (1.0, -self.rate * self.rate)
    }
}
