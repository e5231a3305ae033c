//! One column's mid-ranks, as a function that can be asked at any value.

use gibbsquad_core::Ranking;

/// A column with more distinct values keeps about this many, and is interpolated between them.
const MOST_KNOTS: usize = 16_384;

/// A value's place in its column.
#[derive(Debug, Clone, Copy, Default)]
pub struct Rank {
    /// u: the weight below the value, and half of that at it.
    pub rank: f32,
    /// The weighted mean of |u − u′| over the column.
    pub gap: f32,
}

#[derive(Debug, Clone)]
pub struct Ranks {
    values: Vec<f64>,
    ranks: Vec<Rank>,
}

impl Ranks {
    /// From finite values with weights that sum to 1. It also gives each value's own rank.
    pub fn of(column: &[f64], weights: &[f64]) -> (Self, Vec<Rank>) {
        let spacing = if column.len() > MOST_KNOTS { 1.0 / MOST_KNOTS as f64 } else { 0.0 };
        let mut knots = Self { values: Vec::new(), ranks: Vec::new() };
        let mut below = 0.0;
        let mut moment_below = 0.0;
        let mut skipped = None;
        let of_rows = Ranking::of(column).by_row(|pile| {
            let weight = pile.weight(weights);
            let rank = below + 0.5 * weight;
            // |u − u′| = u′ − u + 2(u − u′)₊, and mid-ranks have mean ½.
            let gap = 0.5 - rank + 2.0 * (rank * below - moment_below);
            let place = Rank { rank: rank as f32, gap: gap as f32 };
            // An atom makes the rank jump, so its neighbours are kept with it.
            let is_atom = weight >= spacing;
            knots.extend(skipped.take().filter(|_| is_atom));
            if is_atom || knots.ranks.last().is_none_or(|last| rank - f64::from(last.rank) >= 0.5 * spacing) {
                knots.extend(Some((pile.value(), place)));
            } else {
                skipped = Some((pile.value(), place));
            }
            below += weight;
            moment_below += weight * rank;
            place
        });
        knots.extend(skipped);
        (knots, of_rows)
    }

    fn extend(&mut self, knot: Option<(f64, Rank)>) {
        if let Some((value, rank)) = knot {
            self.values.push(value);
            self.ranks.push(rank);
        }
    }

    /// Beyond the column's ends it stays as it is there.
    pub fn at(&self, value: f64) -> Rank {
        let above = self.values.partition_point(|&knot| knot < value).min(self.values.len() - 1);
        if above == 0 || self.values[above] <= value {
            return self.ranks[above];
        }
        let low = self.ranks[above - 1];
        let high = self.ranks[above];
        // Halved, so that the difference of two huge values cannot overflow.
        let [from, at, to] = [self.values[above - 1], value, self.values[above]].map(|x| 0.5 * x);
        let share = if to > from { ((at - from) / (to - from)) as f32 } else { 0.5 };
        Rank { rank: low.rank + share * (high.rank - low.rank), gap: low.gap + share * (high.gap - low.gap) }
    }
}

#[test]
fn a_long_column_with_an_atom_keeps_its_ranks() {
    let column: Vec<f64> =
        (0..100_000).map(|row| f64::from(row).clamp(0.0, 30_000.0) + f64::from(row - 70_000).max(0.0)).collect();
    let (ranks, _) = Ranks::of(&column.iter().map(|value| value * value).collect::<Vec<_>>(), &vec![1e-5; 100_000]);
    assert!(ranks.values.len() <= 2 * MOST_KNOTS);
    for row in [0, 12_345, 29_999, 70_001, 99_999] {
        assert!((ranks.at(column[row] * column[row]).rank - (row as f32 + 0.5) / 1e5).abs() < 2e-5, "{row}");
    }
    assert!((ranks.at(9e8).rank - 0.5).abs() < 2e-5);
}
