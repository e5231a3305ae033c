//! The rows of the table: outputs, definitions and differences.

use std::collections::{BTreeSet, HashMap};

use gibbsquad_core::Column;
use gibbsquad_eval::{Answers, Bounds, Interval, Operation, Quantity, Question, Unbounded};
use gibbsquad_io::Lookup;

use super::Asking;
use crate::estimate::usable::Places;
use crate::language::{Condition, Named, PerRun, Statistic, Value};
use crate::wording::named;
use crate::{Error, Output, Result, Runs};

pub(in crate::estimate) struct Row {
    pub name: String,
    pub column: Column,
    axis_names: Vec<Option<String>>,
    given: Option<String>,
    source: Source,
}

/// Where a row's numbers are among the answers.
enum Source {
    /// The question about something that each run has.
    Question(usize),
    /// The mean alone from a question.
    Mean(usize),
    Ratio(usize),
    Constant(f64),
    Of(Operation, Vec<Source>),
}

impl Row {
    /// Unless it is a function of means.
    pub fn question(&self) -> Option<usize> {
        if let Source::Question(place) = self.source { Some(place) } else { None }
    }

    pub fn output(&self, answers: &Answers) -> Output {
        let Self { name, column, axis_names, given, source } = self;
        let (name, column, axis_names, given) = (name.clone(), column.clone(), axis_names.clone(), given.clone());
        Output { name, column, axis_names, given, interval: source.interval(answers), drivers: None }
    }
}

impl Source {
    fn interval(&self, answers: &Answers) -> Interval {
        match self {
            Self::Question(place) => answers.intervals[*place].clone(),
            Self::Mean(place) => answers.intervals[*place].of_mean_alone(),
            Self::Ratio(place) => answers.ratios[*place].of_mean_alone(),
            &Self::Constant(value) => Interval { estimate: value, lower: value, upper: value, ..Interval::default() },
            Self::Of(operation, parts) => {
                combined(*operation, &parts.iter().map(|it| it.interval(answers)).collect::<Vec<_>>())
            }
        }
    }
}

/// The range of an `operation` over the intervals of its `parts`. Its errors are at most the sum of theirs.
fn combined(operation: Operation, parts: &[Interval]) -> Interval {
    let estimates: Vec<f64> = parts.iter().map(|part| part.estimate).collect();
    let estimate = operation.at(&estimates);
    let ranges: Vec<Bounds> = parts.iter().map(|&Interval { lower, upper, .. }| Bounds { lower, upper }).collect();
    let Bounds { lower, upper } = operation.range(&ranges);
    let error = |of: fn(&Interval) -> f64| {
        let moved = |(place, part): (usize, &Interval)| {
            let mut estimates = estimates.clone();
            estimates[place] += of(part);
            (operation.at(&estimates) - estimate).abs()
        };
        parts.iter().enumerate().map(moved).sum()
    };
    let cause = parts.iter().find_map(|part| part.unbounded).unwrap_or(Unbounded::Divisor);
    Interval {
        estimate,
        lower,
        upper,
        node_se: error(|part| part.node_se),
        draws_se: error(|part| part.draws_se),
        unbounded: (!(upper - lower).is_finite()).then_some(cause),
        imprecision: parts.iter().filter_map(|part| part.imprecision).reduce(f64::max),
        outlooks: parts.iter().flat_map(|part| part.outlooks.clone()).collect(),
        ..Interval::default()
    }
}

impl Asking<'_> {
    /// The outputs of some `runs`, which have these `places` among the outcomes; the definitions; and the differences.
    pub(super) fn named_values(&mut self, runs: &Runs, places: &[Places]) -> Result<Vec<Named>> {
        for ((name, column), places) in runs.names.iter().zip(runs.all_columns()).zip(places) {
            let mut value = PerRun::from(places.value.map_or(Quantity::Constant(f64::NAN), Quantity::Output));
            if let Some(test) = places.is_defined.map(Quantity::Output) {
                value.quantity = value.quantity.given(test.clone());
                value.conditions.insert(self.scope.conditions.len());
                self.scope.conditions.push(Condition { name: format!("defined({name})"), test });
            }
            let axis_names = runs.axis_names.get(&column.variable).cloned().unwrap_or_default();
            self.scope.outputs.push(Named { name: name.clone(), column, axis_names, value: Value::PerRun(value) });
        }
        for constant in &self.settings.constants {
            self.scope.set(constant)?;
        }
        let mut all = self.scope.outputs.clone();
        for definition in &self.settings.definitions {
            all.extend(self.scope.define(&definition.name, &definition.expression)?);
        }
        let differences = self.settings.differences.iter().map(|(first, second)| difference(&all, first, second));
        let differences: Vec<Vec<Named>> = differences.collect::<Result<_>>()?;
        all.extend(differences.into_iter().flatten());
        Ok(all)
    }

    pub(super) fn add_row(&mut self, Named { name, column, axis_names, value }: &Named) -> Result<()> {
        let mut conditions = BTreeSet::new();
        let source = match value {
            Value::OfMeans(statistic) => {
                conditions = statistic.conditions().unwrap_or_default();
                self.source_of(statistic)?
            }
            Value::PerRun(value) => {
                let value = self.simplified(value, name)?;
                conditions.clone_from(&value.conditions);
                let quantiles = &self.settings.quantiles;
                self.question(&value, |quantity| Question::new(quantity, quantiles))?.map(Source::Question)
            }
        };
        let Some(source) = source else {
            self.left_out.push(name.clone());
            return Ok(());
        };
        let (name, column, axis_names) = (name.clone(), column.clone(), axis_names.clone());
        self.asked.rows.push(Row { name, column, axis_names, given: self.given_text(&conditions), source });
        Ok(())
    }

    /// A `value` with the conditions that its runs show. An output that is defined wherever the condition of all answers
    /// holds needs no second one.
    pub(super) fn simplified(&mut self, value: &PerRun, name: &str) -> Result<PerRun> {
        let (Some(given), Some((Operation::Given, [output @ Quantity::Output(_), test @ Quantity::Output(_)]))) =
            (self.given, value.quantity.as_operation())
        else {
            return self.scope.with_own_condition(value.clone(), name);
        };
        let test = test.clone().given(self.scope.conditions[given].test.clone());
        let is_implied = test.outcome(&self.scope.outcomes, &self.scope.rows.points)?.all().iter().all(|&it| it == 1.0);
        Ok(if is_implied { output.clone().into() } else { value.clone() })
    }

    /// `None` if a part has too few results.
    fn source_of(&mut self, statistic: &Statistic) -> Result<Option<Source>> {
        Ok(match statistic {
            Statistic::Constant(value) => Some(Source::Constant(*value)),
            Statistic::Mean(value) => self.question(value, Question::mean_of)?.map(Source::Mean),
            Statistic::Ratio(first, second) => {
                self.conditions.extend(first.conditions.iter().chain(&self.given));
                let pair = [first, second].map(|value| self.under_condition(value));
                let has_enough = self.scope.has_enough(&pair[0].clone().less(pair[1].clone()))?;
                let ratios = &mut self.asked.inquiry.ratios;
                ratios.extend(has_enough.then_some(pair));
                has_enough.then(|| Source::Ratio(ratios.len() - 1))
            }
            Statistic::Of(operation, parts) => {
                let parts: Option<_> = parts.iter().map(|part| self.source_of(part)).collect::<Result<_>>()?;
                parts.map(|parts| Source::Of(*operation, parts))
            }
        })
    }
}

/// Among some `names` with their `columns`, the one that has this `name`, or else the elements of that array.
pub(crate) fn select(names: &[String], columns: &[&Column], name: &str) -> Result<Vec<usize>> {
    if let Some(place) = Lookup::new(names).find(name) {
        return Ok(vec![place]);
    }
    let mut variables: Vec<&str> = columns.iter().map(|column| column.variable.as_str()).collect();
    let elements: Vec<usize> = (0..variables.len()).filter(|&place| variables[place] == name).collect();
    if elements.is_empty() {
        variables.dedup();
        return Err(Error::Input(format!("there is no output {name:?}, only {}", named(&variables))));
    }
    Ok(elements)
}

/// As [`select`].
pub(super) fn select_named<'a>(all: &'a [Named], name: &str) -> Result<Vec<&'a Named>> {
    let (names, columns): (Vec<String>, Vec<&Column>) = all.iter().map(|it| (it.name.clone(), &it.column)).unzip();
    Ok(select(&names, &columns, name)?.into_iter().map(|place| &all[place]).collect())
}

/// Each element of `first`, less the one of `second` that has its labels. Two lone outputs need none.
fn difference(all: &[Named], first: &str, second: &str) -> Result<Vec<Named>> {
    let firsts = select_named(all, first)?;
    let seconds = select_named(all, second)?;
    let index = |one: &Named| if firsts.len() > 1 { one.column.index.clone() } else { Vec::new() };
    let labels = |one: &Named| index(one).into_iter().map(|label| label.text).collect::<Vec<_>>();
    let by_labels: HashMap<Vec<String>, &Named> = seconds.iter().map(|&one| (labels(one), one)).collect();
    let unlike = || Error::Input(format!("{first:?} and {second:?} differ in their shapes or labels"));
    let less_its_partner = |&one: &&Named| {
        let partner = by_labels.get(&labels(one)).filter(|_| seconds.len() == firsts.len()).ok_or_else(unlike)?;
        let value = Value::of(Operation::Difference, &[&one.value, &partner.value]).map_err(Error::Input)?;
        let column = Column { index: index(one), ..Column::scalar(format!("{first}-{second}")) };
        let axis_names = if column.index.is_empty() { Vec::new() } else { one.axis_names.clone() };
        Ok(Named { name: column.to_string(), column, axis_names, value })
    };
    firsts.iter().map(less_its_partner).collect()
}
