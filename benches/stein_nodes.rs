//! Stein nodes for `stein_peer.py`: prints the seconds that they took, and then their rows from 0.
//!
//! Its arguments are the draws, their gradients and the number of nodes. The kernel has the length 1 on the draws as
//! they stand.

use std::time::Instant;

use gibbsquad::kernel::{SteinKernel, Whitening};
use gibbsquad::sampler::{Pick, Request, SteinNodes, stream};
use gibbsquad::{ReadOptions, Silent, read_draws, with_gradients};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, draws, gradients, count] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give the draws, their gradients and the number of nodes".into());
    };
    let [draws, gradients] = [draws, gradients].map(|path| read_draws(&[path], &ReadOptions::default())?.into_sample());
    let draws = draws?;
    let gradients = gradients?;

    let start = Instant::now();
    let dim = draws.points().dim();
    let sample = with_gradients(draws, &gradients)?;
    let space = Whitening::diagonal(vec![0.0; dim], vec![1.0; dim]);
    let selector = SteinNodes { kernel: SteinKernel { length: 1.0 }, space: Some(&space), ..SteinNodes::default() };
    let picks = Request::new(&sample, count.parse()?).ask(&selector, &mut stream(1, 0), &Silent)?.picks;
    println!("{}", start.elapsed().as_secs_f64());
    for row in picks.iter().filter_map(Pick::draw) {
        println!("{row}");
    }
    Ok(())
}
