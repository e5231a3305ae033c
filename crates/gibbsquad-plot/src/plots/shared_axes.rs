//! One y axis for the panels of curves that could be scenarios: over the same places, and of much the same size.

use gibbsquad_core::extent;

use crate::figure::Panel;

/// No curve shrinks to less than this share of its panel.
const LEAST_SHARE: f64 = 0.2;
/// This share of the narrowest lies within the others.
const LEAST_OVERLAP: f64 = 0.6;
const MARGIN: f64 = 0.04;

/// Panels that are to have one axis.
struct Group {
    members: Vec<usize>,
    x_range: Option<(f64, f64)>,
    low: f64,
    high: f64,
    /// The least span of a member.
    narrowest: f64,
}

impl Group {
    fn of(position: usize, panel: &Panel) -> Self {
        let values = panel.series.iter().flat_map(|series| [&series.y, &series.lower, &series.upper]).flatten();
        let (low, high) = extent(&values.copied().filter(|value| value.is_finite()).collect::<Vec<_>>());
        Self { members: vec![position], x_range: panel.x.range, low, high, narrowest: high - low }
    }

    fn admits(&self, other: &Self) -> bool {
        let span = self.high.max(other.high) - self.low.min(other.low);
        let overlap = self.high.min(other.high) - self.low.max(other.low);
        let narrowest = self.narrowest.min(other.narrowest);
        self.x_range == other.x_range && narrowest >= LEAST_SHARE * span && overlap >= LEAST_OVERLAP * narrowest
    }

    fn absorb(&mut self, other: Self) {
        self.members.extend(other.members);
        self.low = self.low.min(other.low);
        self.high = self.high.max(other.high);
        self.narrowest = self.narrowest.min(other.narrowest);
    }
}

pub(super) fn share_y_axes(panels: &mut [Panel]) {
    let mut groups: Vec<Group> = Vec::new();
    for (position, panel) in panels.iter().enumerate() {
        let alone = Group::of(position, panel);
        match groups.iter_mut().find(|group| group.admits(&alone)) {
            Some(group) => group.absorb(alone),
            None => groups.push(alone),
        }
    }
    for Group { members, low, high, .. } in groups.into_iter().filter(|group| group.members.len() > 1) {
        let margin = MARGIN * (high - low);
        for member in members {
            panels[member].y.range = Some((low - margin, high + margin));
        }
    }
}
