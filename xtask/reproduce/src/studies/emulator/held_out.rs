//! Made-up simulators that play no part in choosing any constant, so that their coverage is a fair test.

use gibbsquad::model::sigmoid;
use gibbsquad::sampler::{fill_normal, stream};
use libm::{cos, exp, pow, sin};

use super::simulators::Simulator;

pub const HELD_OUT: [Simulator; 8] = [
    Simulator { name: "beam", dim: 6, marginal: |z| exp(0.15 * z), outputs: beam },
    Simulator { name: "projectile", dim: 5, marginal: |z| exp(0.2 * z), outputs: projectile },
    Simulator { name: "schedule", dim: 18, marginal: |z| exp(0.35 * z), outputs: schedule },
    Simulator { name: "arch", dim: 5, marginal: |z| exp(0.12 * z), outputs: arch },
    Simulator { name: "patients", dim: 7, marginal: |z| z, outputs: patients },
    Simulator { name: "queue", dim: 4, marginal: |z| exp(0.15 * z), outputs: queue },
    Simulator { name: "linkage", dim: 12, marginal: |z| z, outputs: linkage },
    Simulator { name: "lake", dim: 6, marginal: |z| exp(0.15 * z), outputs: lake },
];

/// A cantilever's deflection, its stress, and its margin against yielding.
fn beam(x: &[f64], _: f64) -> [f64; 3] {
    let [load, length, width, depth, stiffness, strength] = [x[0], x[1], x[2], x[3], x[4], x[5]];
    let stress = load * length / (width * depth * depth);
    [stress * length * length / (stiffness * depth), stress, 2.0 * strength - stress]
}

/// A throw against drag and wind: its range, its height and its duration.
fn projectile(x: &[f64], _: f64) -> [f64; 3] {
    let (mut forward, mut upward) = (2.0 * x[0] * cos(0.7 * x[1]), 2.0 * x[0] * sin(0.7 * x[1]));
    let (mut range, mut height, mut top, mut time) = (0.0, 0.2 * x[2], 0.0_f64, 0.0);
    while height > 0.0 {
        let relative = forward + 0.5 * x[4];
        let drag = 0.2 * x[3] * relative.hypot(upward);
        forward -= 0.02 * drag * relative;
        upward -= 0.02 * (1.0 + drag * upward);
        range += 0.02 * forward;
        height += 0.02 * upward;
        top = top.max(height);
        time += 0.02;
    }
    [range, top, time]
}

/// Six stages of three parallel tasks: the finishing time, the idle time, and a penalty for being late.
fn schedule(x: &[f64], _: f64) -> [f64; 3] {
    let finish: f64 = x.chunks(3).map(|stage| stage.iter().copied().fold(0.0, f64::max)).sum();
    [finish, 3.0 * finish - x.iter().sum::<f64>(), (finish - 8.5).max(0.0)]
}

/// A cohort that is well, ill or dead: its life years without a treatment and with it, and the treatment's net benefit.
fn patients(x: &[f64], _: f64) -> [f64; 3] {
    let years = |hazard_ratio: f64| {
        let (mut well, mut ill, mut total) = (1.0, 0.0, 0.0);
        for year in 0..30 {
            let falling = well * sigmoid(0.3 * x[0] - 2.0) * hazard_ratio;
            well = (well - falling) * (1.0 - sigmoid(0.2 * x[1] - 4.0));
            ill = (ill + falling) * (1.0 - sigmoid(0.4 * x[2] - 1.5));
            total += (well + sigmoid(0.5 + 0.3 * x[3]) * ill) * pow(0.97, f64::from(year));
        }
        total
    };
    let (usual, treated) = (years(1.0), years(exp(0.15 * x[4] - 0.3)));
    [usual, treated, treated - usual - 0.1 * exp(0.3 * x[5]) * treated + 0.2 * x[6]]
}

/// A hundred customers at one server, by chance: the mean wait, the longest, and the share that waits at all.
fn queue(x: &[f64], noise: f64) -> [f64; 3] {
    let mut chance = [0.0; 200];
    fill_normal(&mut stream(noise.to_bits(), 0), &mut chance);
    let (mut wait, mut total, mut longest, mut waiting) = (0.0_f64, 0.0, 0.0_f64, 0.0);
    for pair in chance.chunks(2) {
        wait = (wait + 0.7 * x[0] * exp(0.6 * x[1] * pair[0]) - x[2] * exp(0.6 * x[3] * pair[1])).max(0.0);
        total += wait;
        longest = longest.max(wait);
        waiting += f64::from(wait > 0.0);
    }
    [total / 100.0, longest, waiting / 100.0]
}

/// Six links with play in their lengths and angles: where the tip lies, and how far that is from its goal.
fn linkage(x: &[f64], _: f64) -> [f64; 3] {
    let (mut angle, mut across, mut up) = (0.0, 0.0, 0.0);
    for link in x.chunks(2) {
        angle += 0.3 + 0.25 * link[0];
        across += (1.0 + 0.1 * link[1]) * cos(angle);
        up += (1.0 + 0.1 * link[1]) * sin(angle);
    }
    [across, up, (across - 2.5).hypot(up - 4.5)]
}

/// A shallow arch under a rising load, which may snap through: its last deflection, its fastest speed, and its height.
fn arch(x: &[f64], _: f64) -> [f64; 3] {
    let (mut height, mut fastest) = (x[0], 0.0_f64);
    for step in 1..=300 {
        let load = 0.27 * x[1] * (f64::from(step) / 150.0).min(1.0);
        let speed = (x[2] * height * (x[0] * x[0] - height * height) - load) / x[3];
        height += 0.1 * speed;
        fastest = fastest.max(speed.abs());
    }
    [x[0] - height, fastest, height + 0.1 * x[4]]
}

/// A lake that turns turbid if its phosphorus passes a threshold: the last level, the average, and the years above 1.
fn lake(x: &[f64], _: f64) -> [f64; 3] {
    let (mut level, mut total, mut turbid) = (0.1 * x[0], 0.0, 0.0);
    for year in 0..60 {
        let inflow = 0.055 * x[1] * (1.0 + 0.3 * x[2] * sin(0.4 * f64::from(year)));
        level += inflow - 0.5 * x[3] * level + x[4] * level * level / (x[5] + level * level);
        total += level;
        turbid += f64::from(level > 1.0);
    }
    [level, total / 60.0, turbid]
}
