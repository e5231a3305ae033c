//! Optimal transport between equally weighted points at the cost of their distance, by Bertsekas's auction.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use gibbsquad::core::Points;

/// The falling least increments of a bid. The last bounds how far the dual value is below the optimum.
const INCREMENTS: [f64; 4] = [2e-2, 4e-3, 8e-4, 1e-4];

fn distance(from: &[f64], to: &[f64]) -> f64 {
    from.iter().zip(to).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

/// Kantorovich's dual objective. Any `prices` make it a lower bound on Wasserstein-1, and the best attain it.
pub fn dual_value(nodes: &Points, prices: &[f64], points: &Points) -> f64 {
    let cheapest = |point: &[f64]| {
        nodes.rows().zip(prices).map(|(node, price)| distance(point, node) + price).fold(f64::INFINITY, f64::min)
    };
    points.average(cheapest) - prices.iter().sum::<f64>() / prices.len() as f64
}

/// The prices at which every node attracts the same number of `points`, whose count must be a multiple of the nodes'.
pub fn prices(nodes: &Points, points: &Points) -> Vec<f64> {
    assert!(points.len().is_multiple_of(nodes.len()), "the points cannot be shared equally");
    let distances: Vec<f32> =
        points.rows().flat_map(|point| nodes.rows().map(move |node| distance(point, node) as f32)).collect();
    INCREMENTS.into_iter().fold(vec![0.0; nodes.len()], |prices, increment| auction(&distances, prices, increment))
}

/// Points bid until each has a place. A full node's price is the lowest bid that it holds.
fn auction(distances: &[f32], mut prices: Vec<f64>, increment: f64) -> Vec<f64> {
    let count = prices.len();
    let mut waiting: Vec<usize> = (0..distances.len() / count).collect();
    let places = waiting.len() / count;
    // Bids are positive, so their bits sort as they do.
    let mut held = vec![BinaryHeap::<Reverse<(u64, usize)>>::new(); count];
    while let Some(point) = waiting.pop() {
        let (node, lead) = best_offer(&distances[point * count..][..count], &prices);
        let bids = &mut held[node];
        bids.push(Reverse(((prices[node] + lead + increment).to_bits(), point)));
        if bids.len() > places {
            waiting.extend(bids.pop().map(|Reverse((_, outbid))| outbid));
        }
        if let Some(Reverse((lowest, _))) = bids.peek().filter(|_| bids.len() == places) {
            prices[node] = f64::from_bits(*lowest);
        }
    }
    prices
}

/// The cheapest node, and its lead over the next.
fn best_offer(distances: &[f32], prices: &[f64]) -> (usize, f64) {
    let mut best = 0;
    let mut least = f64::INFINITY;
    let mut next = f64::INFINITY;
    for (node, (&distance, price)) in distances.iter().zip(prices).enumerate() {
        let cost = f64::from(distance) + price;
        if cost < least {
            next = least;
            least = cost;
            best = node;
        } else if cost < next {
            next = cost;
        }
    }
    (best, if next.is_finite() { next - least } else { 0.0 })
}

#[cfg(test)]
mod tests {
    use gibbsquad::sampler::{fill_normal, stream};

    use super::*;

    /// The least total distance over every way to fill the nodes' free `places` with the points from `first` on.
    fn enumerate(nodes: &Points, places: &mut [usize], points: &Points, first: usize) -> f64 {
        let mut least = if first == points.len() { 0.0 } else { f64::INFINITY };
        for node in 0..nodes.len() {
            if places[node] > 0 {
                places[node] -= 1;
                let rest = enumerate(nodes, places, points, first + 1);
                least = least.min(distance(points.row(first), nodes.row(node)) + rest);
                places[node] += 1;
            }
        }
        least
    }

    #[test]
    fn the_auction_agrees_with_enumeration() {
        for (seed, (count, places)) in (0..40).zip([(1, 5), (2, 6), (4, 2), (7, 1)].into_iter().cycle()) {
            let [nodes, points] = [(0, count), (1, count * places)].map(|(index, count)| {
                let mut values = vec![0.0; 3 * count];
                fill_normal(&mut stream(seed, index), &mut values);
                Points::new(3, values).unwrap()
            });
            let exact = enumerate(&nodes, &mut vec![places; count], &points, 0) / points.len() as f64;
            let shortfall = exact - dual_value(&nodes, &prices(&nodes, &points), &points);
            assert!((-1e-12..1e-4).contains(&shortfall), "seed {seed}: {shortfall}");
        }
    }
}
