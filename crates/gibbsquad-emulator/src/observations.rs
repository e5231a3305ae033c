//! One output's runs, by site.

use gibbsquad_core::Standardiser;

use crate::Bounds;

/// An output's values at the sites that have any. A site is a distinct point, and may have been run several times.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Observations {
    pub(crate) sites: Vec<usize>,
    /// The number of runs at each.
    pub(crate) counts: Vec<usize>,
    pub(crate) values: Vec<f64>,
    /// What the output is known never to leave.
    pub bounds: Bounds,
}

impl Observations {
    /// Adds a site with its finite values, if it has any. Sites come in rising order.
    pub fn push(&mut self, site: usize, values: &[f64]) {
        if !values.is_empty() {
            self.sites.push(site);
            self.counts.push(values.len());
            self.values.extend(values);
        }
    }

    /// The sites that have values.
    pub fn sites(&self) -> &[usize] {
        &self.sites
    }

    /// All values, site after site.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Each site with its values.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &[f64])> {
        let mut rest = &self.values[..];
        self.sites.iter().zip(&self.counts).map(move |(&site, &count)| {
            let (values, later) = rest.split_at(count);
            rest = later;
            (site, values)
        })
    }

    /// The first `most` of the sites that are wanted.
    pub(crate) fn select(&self, is_wanted: impl Fn(usize) -> bool, most: usize) -> Self {
        let mut selected = Self { bounds: self.bounds, ..Self::default() };
        for (site, values) in self.iter().filter(|&(site, _)| is_wanted(site)).take(most) {
            selected.push(site, values);
        }
        selected
    }

    /// This output in the runs of an`other`, if it has a value in each of them.
    pub(crate) fn in_runs_of(&self, other: &Self) -> Option<Self> {
        let selected = self.select(|site| other.sites.binary_search(&site).is_ok(), other.sites.len());
        (selected.sites == other.sites && selected.counts == other.counts).then_some(selected)
    }

    /// The mean at each site of something that has a value for each run.
    pub(crate) fn site_means(&self, mut by_run: &[f64]) -> Vec<f64> {
        let mean = |&count: &usize| Some(by_run.split_off(..count)?.iter().sum::<f64>() / count as f64);
        self.counts.iter().filter_map(mean).collect()
    }

    /// The mean and the sd of all values.
    pub(crate) fn scale(&self) -> Standardiser {
        Standardiser::uniform(&self.values)
    }

    /// Whether a site has more than one run.
    pub fn has_replicates(&self) -> bool {
        self.values.len() > self.sites.len()
    }
}
