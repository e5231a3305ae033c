//! The best option and the value of information, by name.

use gibbsquad_eval::{Answers, Choice, Inquiry, Interval, Probability};
use serde::{Serialize, Serializer};

use super::asked::AskedChoices;

/// A number with its interval. An end that the runs cannot bound is infinite.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Estimate {
    /// The estimate.
    pub estimate: f64,
    /// The lower end.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
}

/// The choice among some options.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Decision {
    /// If it is one of several, each swept constant or other axis with its label here.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_map")]
    pub at: Vec<(String, String)>,
    /// What the options are valued by.
    pub objective: String,
    /// Whether the least is best, and not the greatest.
    #[serde(rename = "minimise")]
    pub is_loss: bool,
    /// The conditions under which it is made, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given: Option<String>,
    /// The label of the option with the best estimated mean.
    pub best: String,
    /// Whether the interval of every other option's gap lies above zero.
    #[serde(rename = "decided")]
    pub is_decided: bool,
    /// The options, in their own order.
    pub options: Vec<Alternative>,
    /// The expected value of perfect information: the gain from knowing every parameter before choosing.
    pub evpi: Estimate,
    /// The same for each parameter and each group alone, the largest first.
    pub evppi: Vec<Information>,
    /// The greatest [imprecision](Interval::imprecision) of a gap or a chance.
    #[serde(skip)]
    pub imprecision: Option<f64>,
}

/// One option.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Alternative {
    /// Its label.
    pub label: String,
    /// Its mean value.
    #[serde(flatten)]
    pub mean: Estimate,
    /// By how much that is worse than the best one's.
    pub gap: Estimate,
    /// The chance that no other option is better at a draw.
    pub chance: Probability,
}

/// What it is worth to know a parameter or a group.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Information {
    /// Its name.
    pub name: String,
    /// In the objective's unit.
    #[serde(flatten)]
    pub value: Estimate,
}

/// Labels that are numbers are written as such.
fn as_map<S: Serializer>(at: &[(String, String)], serializer: S) -> Result<S::Ok, S::Error> {
    let value = |label: &String| label.parse().map_or_else(|_| label.as_str().into(), serde_json::Value::Number);
    serializer.collect_map(at.iter().map(|(axis, label)| (axis, value(label))))
}

impl From<&Interval> for Estimate {
    fn from(&Interval { estimate, lower, upper, .. }: &Interval) -> Self {
        Self { estimate, lower, upper }
    }
}

impl From<Probability> for Estimate {
    fn from(Probability { estimate, lower, upper }: Probability) -> Self {
        Self { estimate, lower, upper }
    }
}

impl Decision {
    /// The option whose label is [`best`](Self::best).
    pub fn best_option(&self) -> Option<&Alternative> {
        self.options.iter().find(|option| option.label == self.best)
    }

    /// Such as `wtp = 20000`. It is empty for the only one.
    pub fn place(&self) -> String {
        self.at.iter().map(|(axis, label)| format!("{axis} = {label}")).collect::<Vec<_>>().join(", ")
    }
}

impl AskedChoices {
    pub(super) fn decisions(&self, inquiry: &Inquiry, answers: &Answers) -> Vec<Decision> {
        let decision = |(number, (choice, found)): (usize, (&Choice, &gibbsquad_eval::Decision))| {
            let option = |(place, label): (usize, &String)| Alternative {
                label: label.clone(),
                mean: (&answers.intervals[choice.options[place]]).into(),
                gap: (&found.gaps[place]).into(),
                chance: found.chances[place],
            };
            Decision {
                at: self.places[number].clone(),
                given: self.given[number].clone(),
                imprecision: found.imprecision,
                objective: self.objective.clone(),
                is_loss: choice.is_loss,
                best: self.options[found.best].clone(),
                is_decided: found.rivals().next().is_none(),
                options: self.options.iter().enumerate().map(option).collect(),
                evpi: (&found.evpi).into(),
                evppi: self.ranked(&found.evppi, &inquiry.parameters),
            }
        };
        inquiry.choices.iter().zip(&answers.decisions).enumerate().map(decision).collect()
    }

    /// A group is worth at least as much as any of its members, which come first among the `sets`.
    fn ranked(&self, values: &[Interval], sets: &[Vec<usize>]) -> Vec<Information> {
        let information = |((name, own), columns): ((&String, &Interval), &Vec<usize>)| {
            let most = |of: fn(&Interval) -> f64| columns.iter().map(|&it| of(&values[it])).fold(of(own), f64::max);
            let value =
                Estimate { estimate: most(|it| it.estimate), lower: most(|it| it.lower), upper: most(|it| it.upper) };
            Information { name: name.clone(), value }
        };
        let mut all: Vec<Information> = self.parameters.iter().zip(values).zip(sets).map(information).collect();
        all.sort_by(|a, b| b.value.estimate.total_cmp(&a.value.estimate));
        all
    }
}
