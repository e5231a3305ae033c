//! The theorems' two settings: how each draws nodes and measures their worst-case error.

use anyhow::Result;
use gibbsquad::core::Points;
use gibbsquad::kernel::{BallPotential, Energy, RadialKernel, mmd};
use gibbsquad::sampler::Stream;
use rand::RngExt;

use super::ball;
use crate::studies::gibbs_chain::GibbsChain;
use crate::studies::{hammersley, normal};

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Independent,
    Rqmc,
    /// With β = n to this power.
    Gibbs(f64),
}

impl Method {
    pub fn name(self) -> String {
        match self {
            Self::Independent => "iid".into(),
            Self::Rqmc => "rqmc".into(),
            Self::Gibbs(power) => format!("gibbs-n^{power}"),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Setting {
    /// The Coulomb gas on the uniform ball, judged by Wasserstein-1.
    Lipschitz,
    /// A Gaussian kernel on the standard normal, judged by the MMD.
    Rkhs,
}

/// One node set's error.
pub struct Measured {
    pub error: f64,
    /// Half the width of the bracket around it; zero where it is exact.
    pub slack: f64,
}

impl Setting {
    pub fn name(self) -> &'static str {
        match self {
            Self::Lipschitz => "lipschitz",
            Self::Rkhs => "rkhs",
        }
    }

    pub fn error_name(self) -> &'static str {
        match self {
            Self::Lipschitz => "Wasserstein-1",
            Self::Rkhs => "MMD",
        }
    }

    /// The ε of the tail's table, as shares of the median error of independent draws.
    pub fn threshold_shares(self) -> [f64; 3] {
        match self {
            Self::Lipschitz => [1.0, 0.85, 0.75],
            Self::Rkhs => [1.0, 0.5, 0.2],
        }
    }

    pub fn measure(self, method: Method, count: usize, chain: GibbsChain, rng: &mut Stream) -> Result<Measured> {
        let nodes = match method {
            Method::Independent => self.independent(count, rng),
            Method::Rqmc => self.evenly_spread(count, rng),
            Method::Gibbs(power) => self.gibbs(count, libm::pow(count as f64, power), chain, rng)?,
        };
        Ok(match self {
            Self::Lipschitz => {
                let [lower, upper] = ball::wasserstein_bracket(&nodes, ball::POINTS_PER_NODE, rng);
                Measured { error: lower.midpoint(upper), slack: 0.5 * (upper - lower) }
            }
            Self::Rkhs => {
                let potential = normal::potential()?;
                Measured { error: mmd(&potential.kernel(), &nodes, &potential), slack: 0.0 }
            }
        })
    }

    fn independent(self, count: usize, rng: &mut Stream) -> Points {
        match self {
            Self::Lipschitz => Points::from_rows(3, (0..count).map(|_| ball::from_cube(&rng.random::<[f64; 3]>()))),
            Self::Rkhs => normal::draws(count, rng),
        }
    }

    fn evenly_spread(self, count: usize, rng: &mut Stream) -> Points {
        match self {
            Self::Lipschitz => hammersley::cube(count, 3, rng).map(ball::from_cube),
            Self::Rkhs => hammersley::normal(count, normal::DIM, rng),
        }
    }

    fn gibbs(self, count: usize, beta: f64, chain: GibbsChain, rng: &mut Stream) -> Result<Points> {
        let start = self.independent(count, rng);
        let potential = normal::potential()?;
        let kernel = potential.kernel();
        let energy = match self {
            Self::Lipschitz => Energy::new(&RadialKernel::Coulomb, &BallPotential).confined_to(1.0),
            Self::Rkhs => Energy::new(&kernel, &potential).confined_to(normal::RADIUS),
        };
        chain.nodes(energy, beta, &start, rng)
    }
}
