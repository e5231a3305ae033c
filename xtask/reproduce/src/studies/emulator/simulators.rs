//! Made-up simulators, from smooth to hard, each with three outputs.

use gibbsquad::core::linalg::dot;
use gibbsquad::model::sigmoid;
use libm::{cos, exp, sin};

pub struct Simulator {
    pub name: &'static str,
    pub dim: usize,
    /// A parameter from a standard normal that is correlated with its neighbours.
    pub marginal: fn(f64) -> f64,
    /// From the parameters, and a standard normal that they say nothing of.
    pub outputs: fn(&[f64], f64) -> [f64; 3],
}

pub const SIMULATORS: [Simulator; 10] = [
    Simulator { name: "pipe flow", dim: 6, marginal: |z| exp(0.3 * z), outputs: pipe_flow },
    Simulator { name: "growth", dim: 5, marginal: |z| exp(0.2 * z), outputs: growth },
    Simulator { name: "epidemic", dim: 4, marginal: |z| exp(0.2 * z), outputs: epidemic },
    Simulator { name: "portfolio", dim: 30, marginal: |z| z, outputs: portfolio },
    Simulator { name: "resonance", dim: 5, marginal: |z| exp(0.15 * z), outputs: resonance },
    Simulator { name: "decisions", dim: 8, marginal: |z| z, outputs: decisions },
    Simulator { name: "noisy", dim: 12, marginal: |z| z, outputs: noisy },
    Simulator { name: "heavy tails", dim: 6, marginal: |z| z * exp(0.08 * z * z), outputs: heavy_tails },
    Simulator { name: "waves", dim: 10, marginal: |z| sigmoid(1.7 * z), outputs: waves },
    Simulator { name: "reservoir", dim: 16, marginal: |z| exp(0.4 * z), outputs: reservoir },
];

fn pipe_flow(x: &[f64], _: f64) -> [f64; 3] {
    let flow = x[0].powi(4) * x[1] / (x[2] * x[3] + 0.3 * x[4]);
    [flow, flow / (1.0 + flow * x[5]), 3.0 * x[1] - x[4] * flow.sqrt()]
}

fn growth(x: &[f64], _: f64) -> [f64; 3] {
    [2.0, 5.0, 9.0].map(|time| x[0] * sigmoid(x[1] * (time - 4.0 * x[2])) * exp(-0.03 * x[3] * time) + 0.05 * x[4])
}

/// The peak, its day, and the share that is ever infected.
fn epidemic(x: &[f64], _: f64) -> [f64; 3] {
    let mut susceptible = 1.0;
    let mut infected = 1e-3 * x[2];
    let mut peak = infected;
    let mut peak_day = 0.0;
    for day in 1..150 {
        let contacts = 0.36 * x[0] * if day > 40 { sigmoid(x[3]) } else { 1.0 };
        let new = contacts * susceptible * infected;
        susceptible -= new;
        infected += new - 0.16 * x[1] * infected;
        if infected > peak {
            peak = infected;
            peak_day = f64::from(day);
        }
    }
    [peak, peak_day, 1.0 - susceptible]
}

fn portfolio(x: &[f64], _: f64) -> [f64; 3] {
    let value: f64 = x.iter().zip(1..).map(|(x, rank)| exp(0.4 * x) / f64::from(rank)).sum();
    [value, (value - 4.0).max(0.0), dot(x, x)]
}

fn resonance(x: &[f64], _: f64) -> [f64; 3] {
    [0.5, 0.8, 1.4].map(|drive| {
        let ratio = drive * x[0] * (x[1] / x[2]).sqrt();
        x[3] / (1.0 - ratio * ratio).hypot(0.3 * x[4] * ratio)
    })
}

fn decisions(x: &[f64], _: f64) -> [f64; 3] {
    let benefit = x[0] + 0.5 * x[3] - 0.4 * x[5] * x[6];
    [f64::from(benefit > 1.0), f64::from(x[2] > -0.4), benefit.max(0.7 * x[1]).max(0.0)]
}

fn noisy(x: &[f64], noise: f64) -> [f64; 3] {
    let trend = x[0] + 0.6 * x[4] + 0.3 * x[8] * x[8];
    [trend + 0.2 * noise, trend + 1.5 * noise, (20.0 * exp(0.3 * trend + 0.2 * noise)).round()]
}

/// The last output has a tail of index 3.
fn heavy_tails(x: &[f64], _: f64) -> [f64; 3] {
    [x[0] + 2.0 * x[1] * sigmoid(x[2]), exp(-0.2 * (x[3] * x[3] + x[4] * x[4])), x[5] * x[5]]
}

fn waves(x: &[f64], _: f64) -> [f64; 3] {
    let phase: f64 = x[..6].iter().sum();
    [cos(phase), sin(6.0 * x[0]) + x[1] * x[7], sin(9.0 * x[2] * x[8]) + x[4]]
}

/// The last level, the total that spills, and the lowest level.
fn reservoir(x: &[f64], _: f64) -> [f64; 3] {
    let mut level = 2.0;
    let mut spilled = 0.0;
    let mut lowest = f64::MAX;
    for inflow in &x[2..] {
        level = (level + inflow - (0.7 * x[0]).min(level)) * exp(-0.08 * x[1]);
        spilled += (level - 4.0).max(0.0);
        level = level.min(4.0);
        lowest = lowest.min(level);
    }
    [level, spilled, lowest]
}
