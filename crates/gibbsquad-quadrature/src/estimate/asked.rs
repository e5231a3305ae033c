//! From the names in the settings to the questions that an estimator takes.

use std::collections::HashMap;

use gibbsquad_core::{Column, Label};
use gibbsquad_eval::{Interval, Outcome, Quantity, Question, check_nodes};
use gibbsquad_io::Lookup;

use super::{EstimateSettings, Event, EventProbability};
use crate::wording::named;
use crate::{Error, Result, Runs};

/// A question for each output, and then for each difference.
pub(super) struct Asked {
    pub questions: Vec<Question>,
    pub names: Vec<String>,
    pub columns: Vec<Column>,
    /// The names of each one's axes, if it has any.
    pub axis_names: Vec<Vec<Option<String>>>,
    /// Each event, with its question and its place among that one's thresholds.
    events: Vec<(Event, usize, usize)>,
}

impl Asked {
    pub fn new(runs: &Runs, settings: &EstimateSettings) -> Result<Self> {
        let columns = runs.all_columns();
        let axes_of = |column: &Column| runs.axis_names.get(&column.variable).cloned().unwrap_or_default();
        let mut asked = Self {
            questions: Question::of_each(runs.names.len(), &settings.quantiles),
            names: runs.names.clone(),
            axis_names: columns.iter().map(axes_of).collect(),
            columns,
            events: Vec::new(),
        };
        let partners = settings.differences.iter().map(|(first, second)| asked.partners(first, second));
        let partners: Vec<_> = partners.collect::<Result<_>>()?;
        for ((first, second), partners) in settings.differences.iter().zip(partners) {
            for (output, partner, index) in partners {
                let column = Column { index, ..Column::scalar(format!("{first}-{second}")) };
                let question = Question::mean_of(Quantity::Difference(output, partner));
                asked.questions.push(Question { quantiles: settings.quantiles.clone(), ..question });
                asked.names.push(column.to_string());
                asked.axis_names.push(runs.axis_names.get(first).cloned().unwrap_or_default());
                asked.columns.push(column);
            }
        }
        for event in &settings.probabilities {
            for question in asked.select(event.output())? {
                let thresholds = &mut asked.questions[question].thresholds;
                asked.events.push((event.clone(), question, thresholds.len()));
                thresholds.push(event.threshold());
            }
        }
        Ok(asked)
    }

    /// The question of this name, or else those about the elements of the array.
    pub fn select(&self, name: &str) -> Result<Vec<usize>> {
        if let Some(question) = Lookup::new(&self.names).find(name) {
            return Ok(vec![question]);
        }
        let mut variables: Vec<&str> = self.columns.iter().map(|column| column.variable.as_str()).collect();
        let elements: Vec<usize> = (0..variables.len()).filter(|&question| variables[question] == name).collect();
        if elements.is_empty() {
            variables.dedup();
            return Err(Error::Input(format!("there is no output {name:?}, only {}", named(&variables))));
        }
        Ok(elements)
    }

    /// Each output of `first`, the one of `second` that has its labels, and those labels. Two lone outputs need none.
    fn partners(&self, first: &str, second: &str) -> Result<Vec<(usize, usize, Vec<Label>)>> {
        let firsts = self.select(first)?;
        let seconds = self.select(second)?;
        let index = |output: usize| if firsts.len() > 1 { &self.columns[output].index[..] } else { &[] };
        let labels = |output: usize| index(output).iter().map(|label| label.text.as_str()).collect::<Vec<_>>();
        let by_labels: HashMap<Vec<&str>, usize> = seconds.iter().map(|&output| (labels(output), output)).collect();
        let with_partner = |&output: &usize| Some((output, *by_labels.get(&labels(output))?, index(output).to_vec()));
        let partners: Option<Vec<_>> = firsts.iter().map(with_partner).collect();
        let unlike = || Error::Input(format!("{first:?} and {second:?} differ in their shapes or labels"));
        partners.filter(|_| seconds.len() == firsts.len()).ok_or_else(unlike)
    }

    /// The questions that the `outcomes` of some `outputs` can answer, renumbered for those; and the others' names.
    pub fn restricted_to(self, outputs: &[usize], outcomes: &[Outcome]) -> (Self, Vec<String>) {
        let place = |output: usize| outputs.binary_search(&output).ok();
        let renumbered = |quantity: Quantity| match quantity {
            Quantity::Output(output) => place(output).map(Quantity::Output),
            Quantity::Difference(first, second) => Some(Quantity::Difference(place(first)?, place(second)?))
                .filter(|difference| check_nodes(difference.outcome(outcomes).present().len()).is_ok()),
        };
        let mut kept = Self {
            questions: Vec::new(),
            names: Vec::new(),
            columns: Vec::new(),
            axis_names: Vec::new(),
            events: Vec::new(),
        };
        let mut places = Vec::new();
        let mut left_out = Vec::new();
        let labels = self.names.into_iter().zip(self.columns).zip(self.axis_names);
        for (question, ((name, column), axis_names)) in self.questions.into_iter().zip(labels) {
            let quantity = renumbered(question.quantity);
            places.push(quantity.map(|_| kept.questions.len()));
            let Some(quantity) = quantity else {
                left_out.push(name);
                continue;
            };
            kept.questions.push(Question { quantity, ..question });
            kept.names.push(name);
            kept.columns.push(column);
            kept.axis_names.push(axis_names);
        }
        kept.events =
            self.events.into_iter().filter_map(|(event, old, place)| Some((event, places[old]?, place))).collect();
        (kept, left_out)
    }

    pub fn quantities(&self) -> Vec<Quantity> {
        self.questions.iter().map(|question| question.quantity).collect()
    }

    /// The outputs of each difference.
    pub fn pairs(&self) -> Vec<(usize, usize)> {
        let pair =
            |quantity| if let Quantity::Difference(first, second) = quantity { Some((first, second)) } else { None };
        self.quantities().into_iter().filter_map(pair).collect()
    }

    /// From the questions' `intervals`.
    pub fn probabilities(&self, intervals: &[Interval]) -> Vec<EventProbability> {
        let answer = |(event, question, place): &(Event, usize, usize)| {
            event.of(&self.names[*question], intervals[*question].at_most[*place])
        };
        self.events.iter().map(answer).collect()
    }
}
