//! Columns as numbers that can be compared: a category has no order, so each of its levels is 1 or 0.

use crate::{Column, Points, Standardiser, WeightedPoints};

/// A category with more levels than this, such as a file's name, has terms only for those above that share.
const MOST_LEVELS: usize = 50;

/// A column of numbers, or whether a category is at one level.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Term {
    /// The column's position.
    pub column: usize,
    /// The level's value.
    pub level: Option<f64>,
}

impl Term {
    /// Those of some `draws` with these `columns`, in the columns' order.
    pub fn all_of(draws: &WeightedPoints, columns: &[Column]) -> Vec<Self> {
        let mut terms = Vec::new();
        for column in 0..draws.points().dim() {
            let Some(levels) = columns.get(column).and_then(|column| column.levels.as_ref()) else {
                terms.push(Self { column, level: None });
                continue;
            };
            let mut shares = vec![0.0; levels.len()];
            for (draw, weight) in draws.points().rows().zip(draws.weights()) {
                shares[draw[column] as usize] += weight;
            }
            let least = if levels.len() > MOST_LEVELS { 1.0 / MOST_LEVELS as f64 } else { 0.0 };
            let common: Vec<usize> = (0..levels.len()).filter(|&level| shares[level] > least).collect();
            // Of two levels, either one tells the other.
            let needed = if levels.len() == 2 { 1 } else { common.len() };
            terms.extend(common.into_iter().take(needed).map(|level| Self { column, level: Some(level as f64) }));
        }
        terms
    }

    /// Its value at a point.
    #[inline]
    pub fn at(self, point: &[f64]) -> f64 {
        let value = point[self.column];
        self.level.map_or(value, |level| f64::from(value == level))
    }

    /// Its value at each of some points.
    pub fn values(self, points: &Points) -> Vec<f64> {
        points.rows().map(|point| self.at(point)).collect()
    }

    /// Its mean and sd over some draws.
    pub fn standardiser(self, draws: &WeightedPoints) -> Standardiser {
        match self.level {
            None => draws.standardiser(self.column),
            Some(_) => Standardiser::weighted(&self.values(draws.points()), draws.weights()),
        }
    }
}
