//! What an output does not cross: the bounds that are known, and the limits that its runs suggest.

use gibbsquad_core::Standardiser;

/// What an output is known never to leave. Either end may be infinite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    /// The least value that it can have.
    pub lower: f64,
    /// The greatest.
    pub upper: f64,
}

impl Bounds {
    /// Those of a probability.
    pub const UNIT: Self = Self { lower: 0.0, upper: 1.0 };

    /// The nearest value within them.
    pub fn clamp(&self, value: f64) -> f64 {
        // Adding zero turns −0 into 0.
        value.max(self.lower).min(self.upper) + 0.0
    }

    /// The distance between them.
    pub fn width(&self) -> f64 {
        self.upper - self.lower
    }
}

impl Default for Bounds {
    fn default() -> Self {
        Self { lower: f64::NEG_INFINITY, upper: f64::INFINITY }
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
    /// From finite values that are not all equal. One that lies on a bound is enough to make that a limit.
    pub fn of(values: &[f64], bounds: Bounds) -> Self {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let least = sorted[0];
        let most = sorted[sorted.len() - 1];
        let is_two_valued = sorted.len() > 3 && sorted.iter().all(|&value| value == least || value == most);
        // Near zero the margin is relative, since small values are told apart by their logarithms.
        let sd = Standardiser::uniform(values).sd();
        let margins = (1e-3 * sd.min(least.abs()), 1e-3 * sd.min(most.abs()));
        let floor = (is_two_valued || least == bounds.lower || is_piled(&sorted, margins.0)).then_some(least);
        sorted.reverse();
        let ceiling = (is_two_valued || most == bounds.upper || is_piled(&sorted, margins.1)).then_some(most);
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
