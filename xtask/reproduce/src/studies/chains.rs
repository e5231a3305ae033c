//! Points, as the draws of some chains of one length.

use gibbsquad::Draws;
use gibbsquad::core::Points;

pub fn draws_of(points: &Points, chains: usize) -> Draws {
    Draws {
        names: (0..points.dim()).map(|k| format!("x{k}")).collect(),
        values: points.values().to_vec(),
        chains: Some((0..points.len()).map(|row| (row * chains / points.len()) as i64).collect()),
        ..Draws::default()
    }
}
