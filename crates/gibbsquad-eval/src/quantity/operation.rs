//! What formulas are made of: each operation on numbers, and on ranges of numbers.

use gibbsquad_core::vectorised;
use gibbsquad_emulator::Bounds;

/// True is 1, false is 0, and NaN is undefined. An undefined argument makes the result so, unless it plays no part.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    /// Of one argument or more.
    Sum,
    /// a − b.
    Difference,
    /// a·b.
    Product,
    /// a/b.
    Quotient,
    /// aᵇ.
    Power,
    /// Of one argument or more.
    Least,
    /// Of one argument or more.
    Greatest,
    /// |a|.
    Abs,
    /// eᵃ.
    Exp,
    /// The natural logarithm.
    Log,
    /// a < b.
    Less,
    /// a ≤ b.
    AtMost,
    /// a = b.
    Equal,
    /// Whether each of one argument or more is true.
    All,
    /// Whether any is.
    Any,
    /// The opposite.
    Not,
    /// If a then b, and else c.
    If,
    /// a where b is true, and undefined elsewhere.
    Given,
    /// Whether a is defined.
    Defined,
}

impl Operation {
    /// Whether it can have so many `arguments`.
    pub fn takes(self, arguments: usize) -> bool {
        match self {
            Self::Sum | Self::Least | Self::Greatest | Self::All | Self::Any => arguments > 0,
            Self::Abs | Self::Exp | Self::Log | Self::Not | Self::Defined => arguments == 1,
            Self::If => arguments == 3,
            _ => arguments == 2,
        }
    }

    /// Whether its result is true or false.
    pub fn is_logical(self) -> bool {
        matches!(self, Self::Less | Self::AtMost | Self::Equal | Self::All | Self::Any | Self::Not | Self::Defined)
    }

    /// Its value for these `arguments`.
    pub fn at(self, arguments: &[f64]) -> f64 {
        self.apply(&arguments.iter().map(std::slice::from_ref).collect::<Vec<_>>())[0]
    }

    /// Its value in each of some runs, from each argument's values in those.
    pub(crate) fn apply(self, arguments: &[&[f64]]) -> Vec<f64> {
        let truth = |a: f64, b: f64, is_true: bool| if a.is_nan() || b.is_nan() { f64::NAN } else { is_true.into() };
        match self {
            Self::Sum => fold(arguments, |a, b| a + b),
            Self::Difference => fold(arguments, |a, b| a - b),
            Self::Product => fold(arguments, |a, b| a * b),
            Self::Quotient => fold(arguments, |a, b| a / b),
            Self::Power => fold(arguments, |a, b| if a.is_nan() || b.is_nan() { f64::NAN } else { a.powf(b) }),
            Self::Least => fold(arguments, |a, b| if a < b || a.is_nan() { a } else { b }),
            Self::Greatest => fold(arguments, |a, b| if a > b || a.is_nan() { a } else { b }),
            Self::Abs => map(arguments[0], f64::abs),
            Self::Exp => map(arguments[0], f64::exp),
            Self::Log => map(arguments[0], f64::ln),
            Self::Less => fold(arguments, |a, b| truth(a, b, a < b)),
            Self::AtMost => fold(arguments, |a, b| truth(a, b, a <= b)),
            Self::Equal => fold(arguments, |a, b| truth(a, b, a == b)),
            Self::All => fold(arguments, |a, b| if a == 0.0 || b == 0.0 { 0.0 } else { truth(a, b, true) }),
            Self::Any => fold(arguments, |a, b| if a == 1.0 || b == 1.0 { 1.0 } else { truth(a, b, false) }),
            Self::Not => map(arguments[0], |a| 1.0 - a),
            Self::If => {
                let case = |run: usize, test: f64| if test.is_nan() { test } else { arguments[2 - test as usize][run] };
                arguments[0].iter().enumerate().map(|(run, &test)| case(run, test.clamp(0.0, 1.0).round())).collect()
            }
            Self::Given => fold(arguments, |a, b| if b > 0.5 { a } else { f64::NAN }),
            Self::Defined => map(arguments[0], |a| a.is_finite().into()),
        }
    }

    /// What it cannot leave while its arguments keep to these `ranges`.
    pub fn range(self, ranges: &[Bounds]) -> Bounds {
        let at_ends = |end: fn(&Bounds) -> f64| self.at(&ranges.iter().map(end).collect::<Vec<_>>());
        let rising = || Bounds { lower: at_ends(|range| range.lower), upper: at_ends(|range| range.upper) };
        let range = match (self, ranges) {
            _ if self.is_logical() => Bounds::UNIT,
            (Self::Sum | Self::Least | Self::Greatest | Self::Exp | Self::Log, _) => rising(),
            (Self::Difference, [a, b]) => Bounds { lower: a.lower - b.upper, upper: a.upper - b.lower },
            (Self::Product, [a, b]) => at_corners(a, b, |a, b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b }),
            (Self::Quotient, [a, b]) if b.lower >= 0.0 || b.upper < 0.0 => {
                Self::Product.range(&[*a, Bounds { lower: b.upper.recip(), upper: (b.lower + 0.0).recip() }])
            }
            (Self::Power, [a, b]) => power_range(a, b),
            (Self::Abs, [a]) => Bounds { lower: a.lower.max(-a.upper).max(0.0), upper: a.upper.max(-a.lower) },
            (Self::If, [_, a, b]) => Bounds { lower: a.lower.min(b.lower), upper: a.upper.max(b.upper) },
            (Self::Given, [a, _]) => *a,
            _ => Bounds::default(),
        };
        // An end that is NaN gives way to the infinite one.
        Bounds { lower: range.lower.max(f64::NEG_INFINITY), upper: range.upper.min(f64::INFINITY) }
    }
}

fn map(values: &[f64], function: impl Fn(f64) -> f64) -> Vec<f64> {
    values.iter().map(|&value| function(value)).collect()
}

fn fold(arguments: &[&[f64]], function: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    let mut results = arguments[0].to_vec();
    vectorised!(for argument in &arguments[1..] {
        for (result, &value) in results.iter_mut().zip(*argument) {
            *result = function(*result, value);
        }
    });
    results
}

/// For a `function` that is monotone in each argument.
fn at_corners(a: &Bounds, b: &Bounds, function: fn(f64, f64) -> f64) -> Bounds {
    let corners = [a.lower, a.upper].map(|a| [b.lower, b.upper].map(|b| function(a, b)));
    let corners = || corners.into_iter().flatten();
    Bounds { lower: corners().fold(f64::INFINITY, f64::min), upper: corners().fold(f64::NEG_INFINITY, f64::max) }
}

fn power_range(base: &Bounds, exponent: &Bounds) -> Bounds {
    let fixed = Some(exponent.lower).filter(|_| exponent.width() == 0.0);
    match fixed {
        _ if base.lower >= 0.0 => at_corners(base, exponent, f64::powf),
        Some(even) if even % 2.0 == 0.0 => at_corners(&Operation::Abs.range(&[*base]), exponent, f64::powf),
        Some(odd) if odd % 2.0 == 1.0 => at_corners(base, exponent, f64::powf),
        // A root is undefined below zero.
        Some(root) if root.fract() != 0.0 => {
            at_corners(&Bounds { lower: 0.0, upper: base.upper.max(0.0) }, exponent, f64::powf)
        }
        _ => Bounds::default(),
    }
}

#[cfg(test)]
mod tests {
    use super::Operation::*;
    use super::*;

    #[test]
    fn a_range_holds_every_value_that_its_arguments_can_give() {
        let ends = [f64::NEG_INFINITY, -3.0, -1.0, 0.0, 0.5, 2.0, 3.0, f64::INFINITY];
        let pairs = ends.iter().flat_map(|&lower| ends.map(|upper| Bounds { lower, upper }));
        let ranges: Vec<Bounds> = pairs.filter(|it| it.lower <= it.upper && !it.width().is_nan()).collect();
        let within = |range: Bounds| (-20..=20).map(move |step| range.clamp(f64::from(step) / 4.0));
        for (a, b) in ranges.iter().flat_map(|&a| ranges.iter().map(move |&b| (a, b))) {
            for operation in [Sum, Difference, Product, Quotient, Power, Least, Greatest, Abs, Exp, Log, Less, Given] {
                let count = if operation.takes(2) { 2 } else { 1 };
                let range = operation.range(&[a, b][..count]);
                let values = within(a).flat_map(|x| within(b).map(move |y| operation.at(&[x, y][..count])));
                for value in values.filter(|value| value.is_finite()) {
                    let slack = 1e-12 * value.abs();
                    assert!(range.lower - slack <= value && value <= range.upper + slack, "{operation:?} {a:?} {b:?}");
                }
            }
        }
        let (a, b) = (Bounds { lower: -1.0, upper: 2.0 }, Bounds { lower: 2.0, upper: 4.0 });
        assert_eq!(Quotient.range(&[a, b]), Bounds { lower: -0.5, upper: 1.0 });
    }
}
