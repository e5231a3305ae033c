//! The questions that give the chances of events and of conditions.

use std::collections::HashSet;

use gibbsquad_eval::{Interval, Operation, Probability, Quantity, Question};

use super::Asking;
use super::rows::select_named;
use crate::estimate::events::Threshold;
use crate::language::{Condition, Named, PerRun};
use crate::{Error, Event, EventProbability, Result};

pub(in crate::estimate) struct AskedEvent {
    /// All but its numbers.
    labels: EventProbability,
    question: usize,
    /// Its place among that one's thresholds, and whether the event is the opposite of being at most that. Without
    /// any, the chance is the question's mean.
    threshold: Option<(usize, bool)>,
}

impl AskedEvent {
    /// From the `intervals` of all questions.
    pub fn answer(&self, intervals: &[Interval]) -> EventProbability {
        let &Interval { estimate, lower, upper, imprecision, ref at_most, .. } = &intervals[self.question];
        let probability = match self.threshold {
            Some((place, true)) => at_most[place].complement(),
            Some((place, false)) => at_most[place],
            None => Probability { estimate, lower, upper },
        };
        EventProbability { probability, imprecision, ..self.labels.clone() }
    }
}

impl Asking<'_> {
    /// An `event` that may be about one of `all` the rows.
    pub(super) fn add_event(&mut self, Event { name, threshold, expression }: &Event, all: &[Named]) -> Result<()> {
        let outputs = threshold.as_ref().map(|threshold| Ok((threshold, select_named(all, &threshold.output)?)));
        let expression = match (outputs, expression) {
            (Some(Ok((threshold, outputs))), _) => {
                return outputs.into_iter().try_for_each(|output| self.add_threshold(output, threshold));
            }
            (_, Ok(expression)) => expression,
            (Some(Err(error)), Err(_)) => return Err(error),
            (None, Err(error)) => return Err(error.clone()),
        };
        let array = self.scope.resolve_event(expression)?;
        let text = array.variable_for(&expression.to_string());
        for Named { name, value, .. } in array.named(name.as_ref().unwrap_or(&text)) {
            let value = self.scope.with_own_condition(value.per_run().map_err(Error::Input)?.clone(), &name)?;
            self.add_chance(name, &value)?;
        }
        Ok(())
    }

    fn add_threshold(&mut self, output: &Named, threshold: &Threshold) -> Result<()> {
        let Threshold { condition, at_most, is_opposite, .. } = threshold;
        let event = format!("{}{condition}", output.name);
        let value = output.value.per_run().map_err(|cause| Error::Input(format!("{event}: {cause}")))?;
        let value = self.simplified(value, &output.name)?;
        let labels =
            EventProbability { output: output.name.clone(), threshold: *at_most, ..self.labels(event, &value) };
        self.add_at_most(labels, &value, *at_most, *is_opposite)
    }

    /// A comparison is a threshold on the difference of its sides, which shows how near each run came to it. A side that
    /// may be infinite leaves no such difference.
    fn add_chance(&mut self, event: String, test: &PerRun) -> Result<()> {
        let labels = self.labels(event, test);
        let beside = |quantity: Quantity| PerRun { quantity, conditions: test.conditions.clone() };
        match test.quantity.as_operation().filter(|_| test.quantity.is_always_finite()) {
            Some((Operation::AtMost, [a, b])) => {
                self.add_at_most(labels, &beside(a.clone().less(b.clone())), 0.0, false)
            }
            Some((Operation::Less, [a, b])) => self.add_at_most(labels, &beside(b.clone().less(a.clone())), 0.0, true),
            _ => {
                let question = self.question(test, Question::mean_of)?;
                self.push(labels, question.map(|question| (question, None)));
                Ok(())
            }
        }
    }

    fn add_at_most(&mut self, labels: EventProbability, value: &PerRun, at_most: f64, is_opposite: bool) -> Result<()> {
        let place = self.question(value, Question::chances_of)?.map(|question| {
            let thresholds = &mut self.asked.inquiry.questions[question].thresholds;
            thresholds.push(at_most);
            (question, Some((thresholds.len() - 1, is_opposite)))
        });
        self.push(labels, place);
        Ok(())
    }

    fn push(&mut self, labels: EventProbability, place: Option<(usize, Option<(usize, bool)>)>) {
        match place {
            Some((question, threshold)) => self.asked.events.push(AskedEvent { labels, question, threshold }),
            None => self.left_out.push(labels.label()),
        }
    }

    fn labels(&self, event: String, value: &PerRun) -> EventProbability {
        let probability = Probability { estimate: f64::NAN, lower: 0.0, upper: 1.0 };
        let given = self.given_text(&value.conditions);
        EventProbability { event, output: String::new(), threshold: f64::NAN, given, probability, imprecision: None }
    }

    /// Of each that some answer is under, ahead of the events that were asked for. That of the condition of all answers
    /// comes first, and is under none.
    pub(super) fn add_chances_of_conditions(&mut self) -> Result<()> {
        let asked = std::mem::take(&mut self.asked.events);
        let mut labels: HashSet<String> = asked.iter().map(|event| event.labels.label()).collect();
        if let Some(given) = self.given.take() {
            self.add_chance_of_condition(given, &mut labels)?;
            self.given = Some(given);
        }
        for condition in self.conditions.clone().into_iter().filter(|&it| Some(it) != self.given).collect::<Vec<_>>() {
            self.add_chance_of_condition(condition, &mut labels)?;
        }
        self.asked.events.extend(asked);
        Ok(())
    }

    /// Unless it is among the `labels` that have been asked for.
    fn add_chance_of_condition(&mut self, condition: usize, labels: &mut HashSet<String>) -> Result<()> {
        let Condition { name, test } = self.scope.conditions[condition].clone();
        let test = PerRun::from(test);
        if labels.insert(self.labels(name.clone(), &test).label()) { self.add_chance(name, &test) } else { Ok(()) }
    }
}
