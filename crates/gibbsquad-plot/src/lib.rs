//! Figures as SVG or PNG: [`figure`] draws any panels, and [`plots`] makes those of nodes, estimates and predictions.

pub mod figure;
pub mod plots;

pub use gibbsquad_quadrature::{Error, Result};
