//! A column's values in order, with equal ones together.

/// Each value with its row, from the smallest up.
#[derive(Debug, Clone)]
pub struct Ranking(Vec<(f64, usize)>);

/// The rows that have one value.
#[derive(Debug, Clone, Copy)]
pub struct Pile<'a> {
    /// The number of rows with a smaller value.
    pub below: usize,
    members: &'a [(f64, usize)],
}

impl Ranking {
    /// Of values that are not NaN.
    pub fn of(values: &[f64]) -> Self {
        let mut order: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        Self(order)
    }

    /// One for each different value, from the smallest up.
    pub fn piles(&self) -> impl Iterator<Item = Pile<'_>> {
        let mut below = 0;
        self.0.chunk_by(|a, b| a.0 == b.0).map(move |members| {
            let pile = Pile { below, members };
            below += members.len();
            pile
        })
    }

    /// For each row, what `of_pile` gives its pile. The piles come in their order.
    pub fn by_row<T: Copy + Default>(&self, mut of_pile: impl FnMut(Pile<'_>) -> T) -> Vec<T> {
        let mut of_rows = vec![T::default(); self.0.len()];
        for pile in self.piles() {
            let shared = of_pile(pile);
            for row in pile.rows() {
                of_rows[row] = shared;
            }
        }
        of_rows
    }

    /// For each row, the weight below its value and half of that at it.
    pub fn mid_ranks(&self, weights: &[f64]) -> Vec<f64> {
        let mut below = 0.0;
        self.by_row(|pile| {
            let weight = pile.weight(weights);
            let middle = below + 0.5 * weight;
            below += weight;
            middle
        })
    }
}

impl Pile<'_> {
    /// Their value.
    pub fn value(&self) -> f64 {
        self.members[0].0
    }

    /// Their number.
    pub fn count(&self) -> usize {
        self.members.len()
    }

    /// Their positions in the column.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|&(_, row)| row)
    }

    /// The sum of their `weights`.
    pub fn weight(&self, weights: &[f64]) -> f64 {
        self.rows().map(|row| weights[row]).sum()
    }
}

#[test]
fn equal_values_share_a_rank() {
    let ranking = Ranking::of(&[3.0, 0.0, 3.0, -0.0, -1.0]);
    assert_eq!(ranking.by_row(|pile| (pile.below, pile.count())), [(3, 2), (1, 2), (3, 2), (1, 2), (0, 1)]);
    assert_eq!(ranking.mid_ranks(&[1.0, 2.0, 3.0, 4.0, 8.0]), [16.0, 11.0, 16.0, 11.0, 4.0]);
}
