//! The choices that an objective stands for: one for each place on its other axes.

use gibbsquad_eval::{Choice, Question};

use super::Asking;
use crate::estimate::requests::sets_of_parameters;
use crate::language::places_in;
use crate::{Error, Objective, Result};

const MOST_OPTIONS: usize = 200;
const MOST_CHOICES: usize = 2000;

/// The names that go with the inquiry's choices.
pub(in crate::estimate) struct AskedChoices {
    pub objective: String,
    pub options: Vec<String>,
    /// For each choice, each other axis with its label there.
    pub places: Vec<Vec<(String, String)>>,
    /// For each choice, any conditions that it is under.
    pub given: Vec<Option<String>>,
    /// Of each of the inquiry's sets of parameters.
    pub parameters: Vec<String>,
}

impl Asking<'_> {
    pub(super) fn add_choices(&mut self, Objective { expression, is_loss }: &Objective) -> Result<()> {
        let refuse = |cause: &str| Error::Input(format!("there is no best of {expression}: {cause}"));
        let array = self.scope.resolve(expression)?;
        let Some(last) = array.own_rank().checked_sub(1).filter(|&last| array.axes[last].labels.len() > 1) else {
            return Err(refuse("it is one value, and the options are an array's last axis, or a list such as a, b"));
        };
        let options = array.axes[last].labels.clone();
        let (axes, groups) = array.gathered(|axis| axis == last);
        if options.len() > MOST_OPTIONS || groups.len() > MOST_CHOICES {
            return Err(refuse(&format!(
                "the limits are {MOST_OPTIONS} options and {MOST_CHOICES} choices among them"
            )));
        }

        let (mut places, mut given) = (Vec::new(), Vec::new());
        for (group, indices) in groups.iter().zip(places_in(&axes)) {
            let mut questions = Vec::new();
            for value in group {
                questions.push(self.question(value.per_run().map_err(|cause| refuse(&cause))?, Question::mean_of)?);
            }
            // The options are defined in the same runs, or else they are refused.
            let first = group[0].per_run().map_err(|cause| refuse(&cause))?;
            let conditions = self.scope.with_own_condition(first.clone(), &expression.to_string())?.conditions;
            self.conditions.extend(&conditions);
            let label = |(number, (axis, place)): (usize, (&crate::Axis, usize))| {
                (axis.name.clone().unwrap_or_else(|| format!("axis {}", number + 1)), axis.labels[place].clone())
            };
            match questions.into_iter().collect() {
                Some(options) => self.asked.inquiry.choices.push(Choice { options, is_loss: *is_loss }),
                None => {
                    self.left_out.push(format!("the best of {expression}"));
                    continue;
                }
            }
            given.push(self.given_text(&conditions));
            places.push(axes.iter().zip(indices).enumerate().map(label).collect());
        }
        self.left_out.dedup();
        let (parameters, columns) = sets_of_parameters(&self.settings.groups, self.scope.rows)?.into_iter().unzip();
        self.asked.inquiry.parameters = columns;
        self.asked.choices =
            Some(AskedChoices { objective: expression.to_string(), options, places, given, parameters });
        Ok(())
    }
}
