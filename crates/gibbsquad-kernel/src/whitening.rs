//! Affine maps that make a distribution round.

use gibbsquad_core::linalg::{Eigen, Mat, MatRef, dot, product};
use gibbsquad_core::{Error, Points, Standardiser, WeightedPoints};

use crate::{Embedding, Space};

/// z = W·(x − centre)/scales, where the symmetric W removes correlations.
#[derive(Debug, Clone)]
pub struct Whitening {
    centre: Vec<f64>,
    scales: Vec<f64>,
    /// W and its inverse; `None` stands for the identity.
    mixing: Option<(Mat<f64>, Mat<f64>)>,
}

impl Whitening {
    /// Above this dimension, correlations cost too much to estimate and to apply, and only the scales are used.
    pub const MAX_DENSE: usize = 500;

    /// Standardises each coordinate and leaves the correlations.
    pub fn diagonal(centre: Vec<f64>, scales: Vec<f64>) -> Self {
        Self { centre, scales, mixing: None }
    }

    /// Gives `sample` mean zero and, up to [`MAX_DENSE`](Self::MAX_DENSE) dimensions, unit covariance.
    ///
    /// # Errors
    ///
    /// If a point is not finite.
    pub fn of(sample: &WeightedPoints) -> Result<Self, Error> {
        let dim = sample.points().dim();
        let columns: Vec<Standardiser> = (0..dim).map(|k| sample.standardiser(k)).collect();
        let scales = columns.iter().map(|column| if column.sd() > 0.0 { column.sd() } else { 1.0 }).collect();
        let diagonal = Self::diagonal(columns.iter().map(Standardiser::mean).collect(), scales);
        if dim > Self::MAX_DENSE {
            return Ok(diagonal);
        }
        let scores = Mat::from_fn(sample.weights().len(), dim, |i, k| {
            columns[k].score(sample.points().row(i)[k]) * sample.weights()[i].sqrt()
        });
        diagonal.with_covariance(product(scores.transpose(), scores.as_ref()).as_ref())
    }

    /// Keeps the centre and scales, and whitens this covariance of the standardised coordinates.
    ///
    /// # Errors
    ///
    /// If the matrix is not finite.
    pub fn with_covariance(self, covariance: MatRef<'_, f64>) -> Result<Self, Error> {
        let eigen = Eigen::of(covariance)?;
        // Null directions are stretched only so far that rounding errors in them stay small.
        let floor = 1e-14 * eigen.values.last().map_or(1.0, |largest| largest.max(1e-100));
        let root = |value: f64| value.max(floor).sqrt();
        Ok(Self { mixing: Some((eigen.apply(|value| 1.0 / root(value)), eigen.apply(root))), ..self })
    }

    /// Rescales the whitened directions so that distances are those of a quadratic `form` on x, at the same total
    /// variance. A diagonal whitening stays as it is.
    ///
    /// # Errors
    ///
    /// If the form is not finite.
    pub fn emphasise(self, form: MatRef<'_, f64>) -> Result<Self, Error> {
        let Some((_, root)) = &self.mixing else { return Ok(self) };
        let sandwich =
            |outer: MatRef<'_, f64>, inner: MatRef<'_, f64>| product(outer.transpose(), product(inner, outer).as_ref());
        let colouring = Mat::from_fn(root.nrows(), root.ncols(), |i, j| self.scales[i] * root[(i, j)]);
        let eigen = Eigen::of(sandwich(colouring.as_ref(), form).as_ref())?;
        // No direction is left out altogether, or nodes would be free to stray along it.
        let floor = 1e-4 * eigen.values[eigen.values.len() - 1].max(1e-100);
        let variance = |value: f64| value.max(floor);
        let mean = eigen.values.iter().map(|&value| variance(value)).sum::<f64>() / eigen.values.len() as f64;
        let covariance = sandwich(root.as_ref(), eigen.apply(|value| mean / variance(value)).as_ref());
        self.with_covariance(covariance.as_ref())
    }

    /// z from x.
    pub fn whiten(&self, point: &[f64]) -> Vec<f64> {
        let scores = point.iter().zip(&self.centre).zip(&self.scales).map(|((x, centre), scale)| (x - centre) / scale);
        mix(self.mixing.as_ref().map(|(forward, _)| forward), scores.collect())
    }

    /// x from z.
    pub fn colour(&self, whitened: &[f64]) -> Vec<f64> {
        let mut point = mix(self.mixing.as_ref().map(|(_, backward)| backward), whitened.to_vec());
        for ((x, centre), scale) in point.iter_mut().zip(&self.centre).zip(&self.scales) {
            *x = centre + *x * scale;
        }
        point
    }

    /// A function's gradient in z, from its gradient in x.
    pub fn whiten_gradient(&self, gradient: &[f64]) -> Vec<f64> {
        let scaled = gradient.iter().zip(&self.scales).map(|(slope, scale)| slope * scale);
        mix(self.mixing.as_ref().map(|(_, backward)| backward), scaled.collect())
    }

    /// A function's gradient in x, from its gradient in z.
    pub fn colour_gradient(&self, gradient: &[f64]) -> Vec<f64> {
        let mut mixed = mix(self.mixing.as_ref().map(|(forward, _)| forward), gradient.to_vec());
        for (slope, scale) in mixed.iter_mut().zip(&self.scales) {
            *slope /= scale;
        }
        mixed
    }
}

impl Space for Whitening {
    fn embed(&self, points: &Points) -> Embedding {
        let coordinates = points.rows().flat_map(|point| self.whiten(point)).map(|z| z as f32);
        Embedding::of_rows(points.dim(), coordinates.collect())
    }
}

fn mix(symmetric: Option<&Mat<f64>>, vector: Vec<f64>) -> Vec<f64> {
    match symmetric {
        Some(matrix) => (0..vector.len()).map(|k| dot(matrix.col_as_slice(k), &vector)).collect(),
        None => vector,
    }
}
