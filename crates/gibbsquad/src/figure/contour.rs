//! Level curves of a grid, by marching squares.

use std::collections::BTreeMap;

use super::axis::share;
use super::canvas::{Point, along};

/// Two neighbours in the grid, as positions in `z`, the lower first.
type Edge = (usize, usize);

/// Whole curves, so that dashes run on from cell to cell. Cells with a corner that is not finite are left out.
pub(super) fn trace(xs: &[f64], ys: &[f64], z: &[f64], level: f64) -> Vec<Vec<Point>> {
    let width = xs.len();
    let height = ys.len().min(z.len().checked_div(width).unwrap_or(0));
    let mut links: BTreeMap<Edge, Vec<Edge>> = BTreeMap::new();
    for first in (1..height).flat_map(|row| (1..width).map(move |column| (row - 1) * width + column - 1)) {
        let [a, b, c, d] = [first, first + 1, first + width + 1, first + width];
        if [a, b, c, d].iter().any(|&corner| !z[corner].is_finite()) {
            continue;
        }
        let is_above = |corner: usize| z[corner] > level;
        let mut crossed = vec![(a, b), (b, c), (d, c), (a, d)];
        crossed.retain(|&(from, to)| is_above(from) != is_above(to));
        // At a saddle, the centre says which corners are joined.
        if crossed.len() == 4 && ((z[a] + z[b] + z[c] + z[d]) / 4.0 > level) != is_above(a) {
            crossed.rotate_left(1);
        }
        for pair in crossed.chunks_exact(2) {
            links.entry(pair[0]).or_default().push(pair[1]);
            links.entry(pair[1]).or_default().push(pair[0]);
        }
    }

    let place = |corner: usize| (xs[corner % width], ys[corner / width]);
    let crossing = |(from, to): Edge| along(place(from), place(to), share(level, z[from], z[to]));
    // Open curves are followed from an end; what then remains is loops.
    let mut starts: Vec<Edge> = links.keys().copied().collect();
    starts.sort_by_key(|edge| links[edge].len());
    let mut curves = Vec::new();
    for mut edge in starts {
        let mut curve = vec![crossing(edge)];
        while let Some(next) = links.get_mut(&edge).and_then(Vec::pop) {
            links.entry(next).or_default().retain(|&back| back != edge);
            curve.push(crossing(next));
            edge = next;
        }
        if curve.len() > 1 {
            curves.push(curve);
        }
    }
    curves
}
