//! Summaries of many columns. An output that adds up many parameters follows one of these, long before the runs could
//! show each parameter's part.

use gibbsquad_core::linalg::Mat;
use gibbsquad_core::{Column, Standardiser, Variable};

/// The fewest elements of an array, and the fewest columns in all, that are summarised.
const LEAST_ARRAY: usize = 5;
const LEAST_COLUMNS: usize = 8;

#[derive(Debug, Clone)]
pub(super) struct Summary {
    /// Whether it is of one array, and not of all columns.
    pub is_of_array: bool,
    members: Vec<usize>,
    statistic: Statistic,
    scale: Standardiser,
}

/// Of some columns' standard scores at one point.
#[derive(Debug, Clone, Copy)]
enum Statistic {
    /// The mean of this power.
    Moment(i32),
    Sd,
}

impl Summary {
    /// The mean and the sd of each array, and four moments of all columns, where they vary over draws with these `scores`.
    pub fn all_of(columns: &[Column], scores: &Mat<f64>, weights: &[f64]) -> Vec<Self> {
        let mut candidates = Vec::new();
        for array in Variable::all_of(columns).into_iter().filter(|array| array.columns.len() >= LEAST_ARRAY) {
            candidates.extend([Statistic::Moment(1), Statistic::Sd].map(|kind| (true, array.columns.clone(), kind)));
        }
        if columns.len() >= LEAST_COLUMNS {
            candidates.extend((1..=4).map(|power| (false, (0..columns.len()).collect(), Statistic::Moment(power))));
        }
        let fit = |(is_of_array, members, statistic): (bool, Vec<usize>, Statistic)| {
            let values = statistic.of(&members, scores);
            let scale = Standardiser::weighted(&values, weights);
            // What is left of an array that sums to zero is rounding.
            (scale.sd() > 1e-6).then_some(Self { is_of_array, members, statistic, scale })
        };
        candidates.into_iter().filter_map(fit).collect()
    }

    pub fn values(&self, scores: &Mat<f64>) -> Vec<f64> {
        self.scale.scores(self.statistic.of(&self.members, scores))
    }
}

impl Statistic {
    fn of(self, members: &[usize], scores: &Mat<f64>) -> Vec<f64> {
        let Self::Moment(power) = self else {
            let [means, squares] = [1, 2].map(|power| Self::Moment(power).of(members, scores));
            return means.iter().zip(squares).map(|(mean, square)| (square - mean * mean).max(0.0).sqrt()).collect();
        };
        let mut means = vec![0.0; scores.nrows()];
        let share = 1.0 / members.len() as f64;
        for &member in members {
            for (mean, score) in means.iter_mut().zip(scores.col_as_slice(member)) {
                *mean += (0..power).fold(share, |product, _| product * score);
            }
        }
        means
    }
}
