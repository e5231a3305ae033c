//! From the settings to the inquiry that an estimator takes, and from its answers back to names.

mod choices;
mod events;
mod rows;

use std::collections::{BTreeSet, HashMap};

use gibbsquad_eval::{Assumptions, Detail, Identity, Inquiry, Outcome, Quantity, Question};

pub(super) use self::choices::AskedChoices;
use self::events::AskedEvent;
pub(super) use self::rows::Row;
pub(crate) use self::rows::select;
use super::EstimateSettings;
use super::scatter::AskedScatter;
use super::usable::Usable;
use crate::language::{PerRun, Scope};
use crate::wording::named;
use crate::{NodeRows, Result, Runs};

/// Up to so many outputs that a choice rests on may lean on each other, however many others there are.
const MOST_LINKED: usize = 64;

#[derive(Default)]
pub(super) struct Asked {
    pub inquiry: Inquiry,
    /// Each output, then each element of each definition, and then each difference.
    pub rows: Vec<Row>,
    pub events: Vec<AskedEvent>,
    pub choices: Option<AskedChoices>,
    pub scatters: Vec<AskedScatter>,
    /// Whether anything is undefined in some runs, which only the emulator can answer.
    pub is_conditional: bool,
    pub notes: Vec<String>,
}

/// What is needed only while the questions are put together.
pub(super) struct Asking<'a> {
    pub scope: Scope<'a>,
    settings: &'a EstimateSettings,
    asked: Asked,
    /// The scope's condition under which everything is answered.
    given: Option<usize>,
    /// The question about each quantity under each such condition.
    questions: HashMap<(Identity, Option<usize>), usize>,
    /// The conditions that some answer is under.
    conditions: BTreeSet<usize>,
    left_out: Vec<String>,
}

impl Asked {
    /// What the `settings` ask of the `usable` part of some `runs`, and the outcomes that must be learnt for that.
    pub fn new(
        runs: &Runs,
        usable: &mut Usable,
        rows: &NodeRows,
        settings: &EstimateSettings,
    ) -> Result<(Self, Vec<Outcome>)> {
        let mut asking = Asking {
            scope: Scope::new(rows, std::mem::take(&mut usable.outcomes), settings.noise),
            settings,
            asked: Self::default(),
            given: None,
            questions: HashMap::new(),
            conditions: BTreeSet::new(),
            left_out: Vec::new(),
        };
        let named_values = asking.named_values(runs, &usable.places)?;
        if let Some(condition) = &settings.given {
            asking.given = Some(asking.scope.resolve_condition(condition)?);
        }
        for one in &named_values {
            asking.add_row(one)?;
        }
        for event in &settings.probabilities {
            asking.add_event(event, &named_values)?;
        }
        if let Some(objective) = &settings.best {
            asking.add_choices(objective)?;
        }
        asking.asked.scatters =
            settings.scatters.iter().map(|pair| AskedScatter::new(pair, &mut asking)).collect::<Result<_>>()?;
        asking.add_chances_of_conditions()?;
        asking.scope.check_constants_are_used()?;

        let Asking { scope, mut asked, left_out, conditions, .. } = asking;
        asked.is_conditional = !conditions.is_empty();
        if !left_out.is_empty() {
            asked.notes.push(format!("{}: left out, with a value at fewer than 3 nodes", named(left_out)));
        }
        Ok((asked, scope.outcomes))
    }

    /// The rows that have a value in each run, each with its quantity.
    pub fn per_run(&self) -> impl Iterator<Item = (&Row, &Quantity)> {
        self.rows.iter().filter_map(|row| Some((row, &self.inquiry.questions[row.question()?].quantity)))
    }

    /// The outputs that should be kept close, as they will be compared.
    pub fn assumptions(&self, settings: &EstimateSettings) -> Assumptions {
        let Inquiry { questions, ratios, choices, .. } = &self.inquiry;
        let pair = |quantity: &Quantity| match quantity.terms()?[..] {
            [(first, plus), (second, minus)] if plus == -minus => Some((first, second)),
            _ => None,
        };
        let quantities = questions.iter().map(|question| &question.quantity).chain(ratios.iter().flatten());
        let mut pairs: Vec<(usize, usize)> = quantities.filter_map(pair).collect();

        let outputs = |option: &usize| questions[*option].quantity.outputs();
        let linked: BTreeSet<usize> = choices.iter().flat_map(|choice| &choice.options).flat_map(outputs).collect();
        if linked.len() <= MOST_LINKED {
            return Assumptions { noise: settings.noise, pairs, linked: linked.into_iter().collect() };
        }
        for choice in choices {
            let of_first = outputs(&choice.options[0]);
            let own = choice.options[1..].iter().flat_map(|option| outputs(option).into_iter().zip(of_first.clone()));
            pairs.extend(own.filter(|(ours, theirs)| ours != theirs));
        }
        Assumptions { noise: settings.noise, pairs, linked: Vec::new() }
    }
}

impl Asking<'_> {
    /// A `value` under the condition of all answers, if there is one.
    pub fn under_condition(&self, value: &PerRun) -> Quantity {
        let tests = self.given.map(|condition| self.scope.conditions[condition].test.clone());
        tests.into_iter().fold(value.quantity.clone(), Quantity::given)
    }

    /// The place of the question about a `value`, which is made `new` if there is none yet. `None` if too few runs have
    /// it.
    fn question(&mut self, value: &PerRun, new: impl FnOnce(Quantity) -> Question) -> Result<Option<usize>> {
        self.conditions.extend(value.conditions.iter().chain(&self.given));
        let identity = (value.quantity.identity(), self.given);
        let question = new(self.under_condition(value));
        let known = self.questions.get(&identity).copied();
        let is_enough = |&place: &usize| self.asked.inquiry.questions[place].detail == Detail::Full;
        if let Some(place) = known.filter(is_enough) {
            return Ok(Some(place));
        }
        if !self.scope.has_enough(&question.quantity)? {
            return Ok(None);
        }
        let questions = &mut self.asked.inquiry.questions;
        self.questions.insert(identity, questions.len());
        questions.push(question);
        Ok(Some(questions.len() - 1))
    }

    /// The names of the conditions that something with these `own` is under.
    fn given_text(&self, own: &BTreeSet<usize>) -> Option<String> {
        let names: Vec<&str> =
            self.given.iter().chain(own).map(|&it| self.scope.conditions[it].name.as_str()).collect();
        (!names.is_empty()).then(|| names.join(", "))
    }
}
