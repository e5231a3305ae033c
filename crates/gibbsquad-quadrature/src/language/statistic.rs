//! Functions of means, such as `mean(cost) / mean(effect)`.

use std::collections::BTreeSet;
use std::sync::Arc;

use gibbsquad_eval::Operation;

use super::array::Worked;
use super::{PerRun, Value};

/// The most means in one that are not folded into a sum or a ratio.
const MOST_PARTS: usize = 1000;

#[derive(Debug, Clone)]
pub(crate) enum Statistic {
    Constant(f64),
    Mean(PerRun),
    /// Of two means under the same conditions.
    Ratio(PerRun, PerRun),
    /// Its interval is the range over those of its parts, which hold at once.
    Of(Operation, Arc<[Statistic]>),
}

impl Statistic {
    pub(super) fn mean_of(value: PerRun) -> Self {
        value.quantity.as_constant().map_or(Self::Mean(value), Self::Constant)
    }

    /// Of `arguments` among which is a statistic. A sum of means becomes the mean of a sum, whose errors may cancel.
    pub(super) fn of(operation: Operation, arguments: &[&Value]) -> Worked<Self> {
        use Operation::{Difference, Given, If, Product, Quotient, Sum};
        if operation.is_logical() || matches!(operation, Given | If) {
            return Err("a mean is one number, and no event; define the difference of two, and see its interval".into());
        }
        let parts: Vec<Self> = arguments.iter().map(|value| Self::part(value)).collect::<Worked<_>>()?;
        let constant = |part: &Self| if let Self::Constant(value) = part { Some(*value) } else { None };
        if let Some(constants) = parts.iter().map(constant).collect::<Option<Vec<f64>>>() {
            return Ok(Self::Constant(operation.at(&constants)));
        }
        let as_per_run = |part: &Self| match part {
            Self::Constant(value) => Some(gibbsquad_eval::Quantity::Constant(*value).into()),
            Self::Mean(value) => Some(value.clone()),
            Self::Ratio(..) | Self::Of(..) => None,
        };
        let means: Vec<&PerRun> =
            parts.iter().filter_map(|it| if let Self::Mean(of) = it { Some(of) } else { None }).collect();
        let are_alike = means.iter().all(|mean| mean.conditions == means[0].conditions);
        let inner: Option<Vec<PerRun>> = parts.iter().map(as_per_run).collect();
        Ok(match (operation, &parts[..], inner.filter(|_| are_alike)) {
            (Sum | Difference, _, Some(inner))
            | (Product, [Self::Constant(_), _], Some(inner))
            | (Product | Quotient, [_, Self::Constant(_)], Some(inner)) => {
                Self::Mean(PerRun::of(operation, &inner.iter().collect::<Vec<_>>())?)
            }
            (Quotient, [Self::Mean(first), Self::Mean(second)], Some(_)) => Self::Ratio(first.clone(), second.clone()),
            _ if parts.iter().map(Self::size).sum::<usize>() > MOST_PARTS => {
                return Err(format!("this combines more than {MOST_PARTS} means"));
            }
            _ => Self::Of(operation, parts.into()),
        })
    }

    fn part(value: &Value) -> Worked<Self> {
        match value {
            Value::OfMeans(statistic) => Ok(statistic.clone()),
            Value::PerRun(PerRun { quantity, .. }) => quantity.as_constant().map(Self::Constant).ok_or_else(|| {
                "this mixes a mean with a value for each run, and no interval would count the mean's error; take the \
                 mean of both, or put in a number"
                    .into()
            }),
        }
    }

    /// Those that all its means are under. `None` if it has no means.
    pub fn conditions(&self) -> Option<BTreeSet<usize>> {
        match self {
            Self::Constant(_) => None,
            Self::Mean(value) | Self::Ratio(value, _) => Some(value.conditions.clone()),
            Self::Of(_, parts) => parts.iter().filter_map(Self::conditions).reduce(|ours, theirs| &ours & &theirs),
        }
    }

    fn size(&self) -> usize {
        if let Self::Of(_, parts) = self { 1 + parts.iter().map(Self::size).sum::<usize>() } else { 1 }
    }
}
