//! One output's runs, by site, and the limits that they show.

use gibbsquad_core::Standardiser;

/// An output's values at the sites that have any. A site is a distinct point, and may have been run several times.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Observations {
    pub(crate) sites: Vec<usize>,
    /// The number of runs at each.
    pub(crate) counts: Vec<usize>,
    pub(crate) values: Vec<f64>,
    /// Whether predictions may cross zero although no run does.
    pub may_change_sign: bool,
}

impl Observations {
    /// Adds a site with its finite values, if it has any. Sites come in the order in which they are best spread.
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

    /// Those whose place in the order is wanted, up to `most` of them.
    pub(crate) fn select(&self, is_wanted: impl Fn(usize) -> bool, most: usize) -> Self {
        let mut selected = Self { may_change_sign: self.may_change_sign, ..Self::default() };
        for (_, (site, values)) in self.iter().enumerate().filter(|&(place, _)| is_wanted(place)).take(most) {
            selected.push(site, values);
        }
        selected
    }

    /// Whether a site has more than one run.
    pub fn has_replicates(&self) -> bool {
        self.values.len() > self.sites.len()
    }
}

/// What an output is seen never to cross.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limits {
    /// The floor on which the runs pile up, if they do.
    pub floor: Option<f64>,
    /// The ceiling, likewise.
    pub ceiling: Option<f64>,
    /// Whether the runs show those two values and no other.
    pub is_two_valued: bool,
    /// Values within this distance of the floor, and of the ceiling, lie on it.
    margins: (f64, f64),
}

impl Limits {
    /// From finite values that are not all equal.
    pub fn of(values: &[f64]) -> Self {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let least = sorted[0];
        let most = sorted[sorted.len() - 1];
        let is_two_valued = sorted.len() > 3 && sorted.iter().all(|&value| value == least || value == most);
        // Near zero the margin is relative, since small values are told apart by their logarithms.
        let sd = Standardiser::uniform(values).sd();
        let margins = (1e-3 * sd.min(least.abs()), 1e-3 * sd.min(most.abs()));
        let floor = (is_two_valued || is_piled(&sorted, margins.0)).then_some(least);
        sorted.reverse();
        let ceiling = (is_two_valued || is_piled(&sorted, margins.1)).then_some(most);
        Self { floor, ceiling, is_two_valued, margins }
    }

    /// −1 for a value on the floor, 1 for one on the ceiling, and `None` in between.
    pub(crate) fn side_of(&self, value: f64) -> Option<f64> {
        let is_on_floor = self.floor.is_some_and(|floor| value <= floor + self.margins.0);
        let is_on_ceiling = self.ceiling.is_some_and(|ceiling| value >= ceiling - self.margins.1);
        if is_on_floor { Some(-1.0) } else { is_on_ceiling.then_some(1.0) }
    }
}

/// Whether more of the sorted values lie at their start than chance or rounding would put there.
fn is_piled(sorted: &[f64], margin: f64) -> bool {
    let end = sorted[0];
    let pile = sorted.iter().take_while(|&&value| (value - end).abs() <= margin).count();
    let rest = &sorted[pile..];
    let next_pile = rest.iter().take_while(|&&value| value == rest[0]).count();
    let is_rounded = rest.windows(2).any(|pair| pair[0] == pair[1]);
    let is_exact = sorted.get(1) == Some(&end);
    end == 0.0 || (pile > next_pile && pile >= if is_exact && !is_rounded { 2 } else { 3 })
}
