//! Points laid out for SIMD loops, eight at a time.

/// The points in a tile.
pub const LANES: usize = 8;

/// Where the unused lanes of a last tile sit: so far out that no singular function of distance meets a real point.
const FAR_AWAY: f64 = 1e30;

/// One coordinate of eight points, in one cache line.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub struct Line(pub [f64; LANES]);

/// The tiles of these rows, one after another. A tile is one [`Line`] for each coordinate.
pub fn tiles_of(dim: usize, values: &[f64]) -> Vec<Line> {
    let mut lines = vec![Line([FAR_AWAY; LANES]); values.len().div_ceil(LANES * dim) * dim];
    for (index, point) in values.chunks_exact(dim).enumerate() {
        for (line, &x) in lines[index / LANES * dim..].iter_mut().zip(point) {
            line.0[index % LANES] = x;
        }
    }
    lines
}
