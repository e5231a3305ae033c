//! Points in a kernel's coordinates, and the spaces that put them there.

use gibbsquad_core::{Error, Points};

/// A fitted map into the coordinates in which a kernel compares points.
pub trait Space: Sync {
    /// The coordinates of any points, whether or not the map was fitted to them.
    fn embed(&self, points: &Points) -> Embedding;
}

/// Points in the coordinates of a [`Space`]. Single precision halves the memory, and doubles the speed of the loops.
#[derive(Debug, Clone, PartialEq)]
pub struct Embedding {
    width: usize,
    coordinates: Vec<f32>,
}

impl Embedding {
    /// Takes `coordinates` as rows of `width`.
    ///
    /// # Errors
    ///
    /// If they are not whole rows of finite numbers.
    pub fn new(width: usize, coordinates: Vec<f32>) -> Result<Self, Error> {
        if width > 0 && coordinates.len().is_multiple_of(width) && coordinates.iter().all(|value| value.is_finite()) {
            Ok(Self { width, coordinates })
        } else {
            Err(Error::Settings(format!("the coordinates are not finite rows of {width}")))
        }
    }

    pub(crate) fn of_rows(width: usize, coordinates: Vec<f32>) -> Self {
        Self { width, coordinates }
    }

    /// The number of coordinates.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.coordinates.len() / self.width
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.coordinates.is_empty()
    }

    /// One point.
    pub fn row(&self, row: usize) -> &[f32] {
        &self.coordinates[row * self.width..][..self.width]
    }

    /// Every point.
    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.coordinates.chunks_exact(self.width)
    }

    /// All coordinates, row by row.
    pub fn coordinates(&self) -> &[f32] {
        &self.coordinates
    }

    /// The points at these positions.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self { width: self.width, coordinates: rows.iter().flat_map(|&row| self.row(row)).copied().collect() }
    }

    /// The same points in double precision.
    pub fn to_points(&self) -> Points {
        Points::from_rows(self.width, self.rows().map(widened))
    }
}

pub(crate) fn widened(point: &[f32]) -> Vec<f64> {
    point.iter().map(|&value| value.into()).collect()
}
