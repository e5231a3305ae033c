//! Point sets, plain and weighted.

use std::slice::ChunksExact;
use std::sync::OnceLock;

use crate::tiles::{Line, tiles_of};
use crate::{Error, Standardiser};

/// Points in ℝᵈ, stored row by row.
#[derive(Debug, Clone, PartialEq)]
pub struct Points {
    dim: usize,
    values: Vec<f64>,
}

impl Points {
    /// Takes `values` as rows of `dim` coordinates.
    ///
    /// # Errors
    ///
    /// If `dim` is zero or the last row is incomplete.
    pub fn new(dim: usize, values: Vec<f64>) -> Result<Self, Error> {
        if dim == 0 || !values.len().is_multiple_of(dim) {
            return Err(Error::Settings(format!("{} values do not make rows of {dim}", values.len())));
        }
        Ok(Self { dim, values })
    }

    /// No points yet.
    ///
    /// # Panics
    ///
    /// If `dim` is zero.
    pub fn empty(dim: usize) -> Self {
        assert!(dim > 0, "points need a coordinate");
        Self { dim, values: Vec::new() }
    }

    /// Collects rows of `dim` coordinates.
    ///
    /// # Panics
    ///
    /// If `dim` is zero or a row has another length.
    pub fn from_rows(dim: usize, rows: impl IntoIterator<Item = impl AsRef<[f64]>>) -> Self {
        let rows = rows.into_iter();
        let mut points = Self::empty(dim);
        points.values.reserve_exact(dim * rows.size_hint().0);
        for row in rows {
            points.push(row.as_ref());
        }
        points
    }

    /// Adds a point.
    ///
    /// # Panics
    ///
    /// If it has another dimension.
    pub fn push(&mut self, point: &[f64]) {
        assert_eq!(point.len(), self.dim, "a point of another dimension");
        self.values.extend_from_slice(point);
    }

    /// The number of coordinates.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.values.len() / self.dim
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// One point.
    pub fn row(&self, index: usize) -> &[f64] {
        &self.values[index * self.dim..][..self.dim]
    }

    /// Every point.
    pub fn rows(&self) -> ChunksExact<'_, f64> {
        self.values.chunks_exact(self.dim)
    }

    /// One coordinate of every point.
    pub fn column(&self, index: usize) -> Vec<f64> {
        self.rows().map(|row| row[index]).collect()
    }

    /// All coordinates, row by row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The points at these positions.
    pub fn select(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        Self::from_rows(self.dim, indices.into_iter().map(|index| self.row(index)))
    }

    /// The image of each point under a map within ℝᵈ.
    pub fn map(&self, map: impl Fn(&[f64]) -> Vec<f64>) -> Self {
        Self::from_rows(self.dim, self.rows().map(map))
    }

    /// The average of `function` over the points: the quadrature rule, when they are nodes.
    pub fn average(&self, function: impl FnMut(&[f64]) -> f64) -> f64 {
        self.rows().map(function).sum::<f64>() / self.len() as f64
    }
}

impl TryFrom<Vec<Vec<f64>>> for Points {
    type Error = Error;

    fn try_from(rows: Vec<Vec<f64>>) -> Result<Self, Error> {
        let dim = rows.first().map_or(0, Vec::len);
        if rows.iter().any(|row| row.len() != dim) {
            return Err(Error::Settings("the rows have different lengths".into()));
        }
        Self::new(dim, rows.concat())
    }
}

impl From<Points> for Vec<Vec<f64>> {
    fn from(points: Points) -> Self {
        points.rows().map(<[f64]>::to_vec).collect()
    }
}

/// A point as a key for a map or a set.
pub fn bits_of(point: &[f64]) -> Vec<u64> {
    point.iter().map(|value| value.to_bits()).collect()
}

/// Scales weights to sum to 1.
///
/// # Errors
///
/// Unless all are finite and not negative, and one is positive.
pub fn normalise(mut weights: Vec<f64>) -> Result<Vec<f64>, Error> {
    let largest = weights.iter().copied().fold(0.0, f64::max);
    if largest == 0.0 || !weights.iter().all(|weight| weight.is_finite() && *weight >= 0.0) {
        return Err(Error::Settings("weights must be finite and not negative, and not all zero".into()));
    }
    // Two steps, so that the sum cannot overflow.
    for weight in &mut weights {
        *weight /= largest;
    }
    let total: f64 = weights.iter().sum();
    for weight in &mut weights {
        *weight /= total;
    }
    Ok(weights)
}

/// A discrete measure: points with a weight each.
#[derive(Debug, Clone)]
pub struct WeightedPoints {
    points: Points,
    weights: Vec<f64>,
    tiles: OnceLock<Vec<Line>>,
}

impl WeightedPoints {
    /// A probability measure: the weights are scaled to sum to 1.
    ///
    /// # Errors
    ///
    /// Unless there is one finite, non-negative weight for each point, and one of them is positive.
    pub fn new(points: Points, weights: Vec<f64>) -> Result<Self, Error> {
        Self::signed(points, normalise(weights)?)
    }

    /// A signed measure: the weights stay as they are.
    ///
    /// # Errors
    ///
    /// Unless there is one weight for each point.
    pub fn signed(points: Points, weights: Vec<f64>) -> Result<Self, Error> {
        if weights.len() != points.len() {
            return Err(Error::Settings(format!("there are {} weights for {} points", weights.len(), points.len())));
        }
        Ok(Self { points, weights, tiles: OnceLock::new() })
    }

    /// Equal weights that sum to 1.
    pub fn uniform(points: Points) -> Self {
        let weights = vec![1.0 / points.len() as f64; points.len()];
        Self { points, weights, tiles: OnceLock::new() }
    }

    /// The same weights on the images of the points.
    pub fn map(&self, map: impl Fn(&[f64]) -> Vec<f64>) -> Self {
        Self { points: self.points.map(map), weights: self.weights.clone(), tiles: OnceLock::new() }
    }

    /// The points.
    pub fn points(&self) -> &Points {
        &self.points
    }

    /// The weights.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Each point with its weight.
    pub fn iter(&self) -> impl Iterator<Item = (&[f64], f64)> {
        self.points.rows().zip(self.weights.iter().copied())
    }

    /// The integral of `function`.
    pub fn integrate(&self, mut function: impl FnMut(&[f64]) -> f64) -> f64 {
        self.iter().map(|(point, weight)| weight * function(point)).sum()
    }

    /// The mean and standard deviation of one coordinate.
    pub fn standardiser(&self, coordinate: usize) -> Standardiser {
        Standardiser::weighted(&self.points.column(coordinate), &self.weights)
    }

    /// The points in [tiles](tiles_of), which are laid out on first use.
    pub fn tiles(&self) -> &[Line] {
        self.tiles.get_or_init(|| tiles_of(self.points.dim, &self.points.values))
    }
}
