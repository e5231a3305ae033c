//! Made-up simulators, from smooth to hard, each with three outputs. The constants are chosen on these.

use gibbsquad::core::linalg::dot;
use gibbsquad::model::sigmoid;
use gibbsquad::sampler::{fill_normal, stream};
use libm::{cos, exp, sin};

pub struct Simulator {
    pub name: &'static str,
    pub dim: usize,
    /// A parameter from a standard normal that is correlated with its neighbours.
    pub marginal: fn(f64) -> f64,
    /// From the parameters, and a standard normal that they say nothing of.
    pub outputs: fn(&[f64], f64) -> [f64; 3],
}

pub const SIMULATORS: [Simulator; 16] = [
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
    Simulator { name: "front", dim: 5, marginal: |z| exp(0.25 * z), outputs: front },
    Simulator { name: "layers", dim: 40, marginal: |z| z, outputs: layers },
    Simulator { name: "yielding", dim: 24, marginal: |z| z, outputs: yielding },
    Simulator { name: "branching", dim: 6, marginal: |z| exp(0.25 * z), outputs: branching },
    Simulator { name: "fishery", dim: 5, marginal: |z| exp(0.25 * z), outputs: fishery },
    Simulator { name: "ignition", dim: 6, marginal: |z| exp(0.12 * z), outputs: ignition },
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

/// A bistable reaction on a line, which spreads or dies out: its total, its reach, and its level at the centre.
fn front(x: &[f64], _: f64) -> [f64; 3] {
    let mut levels: [f64; 16] = std::array::from_fn(|cell| 0.75 * x[0] * exp(-(cell as f64 / (2.2 * x[1])).powi(2)));
    for _ in 0..80 {
        let before = levels;
        for (cell, level) in levels.iter_mut().enumerate() {
            let curvature = before[cell.saturating_sub(1)] + before[(cell + 1).min(15)] - 2.0 * *level;
            *level += 0.12 * x[2] * curvature + 0.4 * x[3] * *level * (1.0 - *level) * (*level - 0.3 * x[4]);
        }
    }
    [levels.iter().sum(), levels.iter().map(|&level| sigmoid(20.0 * (level - 0.5))).sum(), levels[0]]
}

/// Flow through 24 layers whose log resistance has 40 modes: the flux, the head in the middle, and the steepest drop.
fn layers(x: &[f64], _: f64) -> [f64; 3] {
    let mode = |layer: usize, k: usize| cos(0.131 * (layer as f64 + 0.5) * k as f64) / (3.0 + k as f64);
    let resistances: [f64; 24] =
        std::array::from_fn(|layer| exp(2.0 * (0..40).map(|k| x[k] * mode(layer, k)).sum::<f64>()));
    let total: f64 = resistances.iter().sum();
    [24.0 / total, resistances[..12].iter().sum::<f64>() / total, resistances.into_iter().fold(0.0, f64::max) / total]
}

/// A spring that yields, shaken by 20 pulses: its largest and its last displacement, and the work that it absorbs.
fn yielding(x: &[f64], _: f64) -> [f64; 3] {
    let [stiffness, strength, damping, shaking] = [0.15 * x[0], 0.2 * x[1], 0.3 * x[2], 0.4 * x[3]].map(exp);
    let (mut position, mut speed, mut force, mut peak, mut work) = (0.0_f64, 0.0, 0.0_f64, 0.0_f64, 0.0);
    for step in 0..100 {
        speed += 0.2 * (shaking * x[4 + step / 5] - force - 0.3 * damping * speed);
        position += 0.2 * speed;
        force = (force + 0.2 * stiffness * speed).clamp(-2.0 * strength, 2.0 * strength);
        peak = peak.max(position.abs());
        work += 0.2 * force * speed;
    }
    [peak, position, work]
}

/// An outbreak among 2,000 that may die out by chance: all cases, those of the worst week, and the deaths.
fn branching(x: &[f64], noise: f64) -> [f64; 3] {
    let mut chance = [0.0; 21];
    fill_normal(&mut stream(noise.to_bits(), 0), &mut chance);
    let count = |mean: f64, spread: f64, z: f64| (mean + (spread * mean).sqrt() * z).round().max(0.0);
    let mut cases = (4.0 * x[0]).round();
    let (mut total, mut worst) = (cases, cases);
    for (week, z) in chance[..20].iter().enumerate() {
        let spread = 1.7 * x[1] / x[2].sqrt() * if week > 8 { sigmoid(1.5 * x[3]) } else { 1.0 };
        cases = count(cases * spread * (1.0 - total / 2000.0), 3.0 * x[4], *z).min(2000.0 - total);
        total += cases;
        worst = worst.max(cases);
    }
    [total, worst, count(0.02 * x[5] * total, 1.0, chance[20])]
}

/// A stock under a fixed quota, which collapses if that is too high: its last size, its least, and the whole catch.
fn fishery(x: &[f64], _: f64) -> [f64; 3] {
    let (mut stock, mut least, mut caught) = (0.7 * x[0], f64::MAX, 0.0);
    for _ in 0..30 {
        let catch = 0.09 * x[3] * stock / (stock + 0.05 * x[4]);
        stock = (stock * exp(0.45 * x[1] * (1.0 - stock / x[2])) - catch).max(0.0);
        least = least.min(stock);
        caught += catch;
    }
    [stock, least, caught]
}

/// A cooled reaction that may run away: its highest temperature, the share that reacts, and whether it overheats.
fn ignition(x: &[f64], _: f64) -> [f64; 3] {
    let (mut heat, mut fuel, mut highest) = (0.1 * x[0], 1.0, 0.0_f64);
    for _ in 0..200 {
        let burnt = fuel * (1.0 - exp(-0.002 * x[1] * exp(x[2] * heat / (1.0 + 0.05 * heat))));
        fuel -= burnt;
        heat += 10.0 * x[3] * burnt - 0.055 * x[4] * (heat - 0.1 * x[5]);
        highest = highest.max(heat);
    }
    [highest, 1.0 - fuel, f64::from(highest > 3.0)]
}
