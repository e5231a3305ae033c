//! What each part of an expression's tree comes to.

use gibbsquad_eval::{Operation, Quantity};

use super::array::Worked;
use super::syntax::{Kind, Node};
use super::{Array, Expression, PerRun, Scope, Statistic, Value};
use crate::Result;
use crate::wording::named;

/// A sum or an extreme of more outputs than this is emulated from its own results, and not composed from theirs.
const MOST_COMPOSED: usize = 1024;

const FUNCTIONS: &str = "min, max, sum, abs, exp, log, log10, sqrt, if, defined and mean";

impl Scope<'_> {
    /// A `node` of this `expression`.
    pub(super) fn work_out(&mut self, node: &Node, expression: &Expression) -> Result<Array> {
        let at_node = |cause: String| expression.error(node.place.clone(), cause);
        match &node.kind {
            Kind::Number(value) => Ok(Array::single(Quantity::Constant(*value).into())),
            Kind::Text(_) => {
                Err(at_node("text can only be compared with a category, as in region == \"north\"".into()))
            }
            Kind::Name(name, _) if self.category(name).is_some() => {
                Err(at_node(format!("this is a category, so compare it with a level, as in {name} == \"…\"")))
            }
            Kind::Name(name, labels) => self.array_of(name, labels).map_err(at_node),
            Kind::List(items) => {
                let labels: Vec<String> = items.iter().map(|item| text_of(item, expression).into()).collect();
                if let Some(twice) = (1..items.len()).find(|&item| labels[..item].contains(&labels[item])) {
                    return Err(expression.error(items[twice].place.clone(), "this is in the list twice"));
                }
                Array::stack(&self.work_out_all(items, expression)?, labels).map_err(at_node)
            }
            Kind::Operation(operation, arguments) => match self.level_test(*operation, arguments) {
                Some(test) => test.map_err(at_node),
                None => self.operate(*operation, arguments, node, expression),
            },
            Kind::Call(name, arguments, along) => self.apply(name, arguments, along.as_deref(), node, expression),
        }
    }

    /// Refuses an output's name such as `net-benefit` outside backticks, where it would be read as arithmetic.
    pub(super) fn check_bare_names(&self, expression: &Expression) -> Result<()> {
        let text = &expression.text;
        let is_letter = |character: char| character.is_alphanumeric() || "_.".contains(character);
        let names = self.outputs.iter().map(|output| &output.column.variable);
        for name in names.filter(|name| name.contains(['-', '+', '*', '/']) && name.starts_with(char::is_alphabetic)) {
            let is_bare = |&(at, _): &(usize, &str)| {
                let (before, after) = (&text[..at], &text[at + name.len()..]);
                before.matches('`').count() % 2 == 0 && !before.ends_with(is_letter) && !after.starts_with(is_letter)
            };
            if let Some((at, _)) = text.match_indices(name).find(is_bare) {
                let cause = "an output has this name: put it in backticks, or put spaces around the sign";
                return Err(expression.error(at..at + name.len(), cause));
            }
        }
        Ok(())
    }

    fn work_out_all(&mut self, nodes: &[Node], expression: &Expression) -> Result<Vec<Array>> {
        nodes.iter().map(|node| self.work_out(node, expression)).collect()
    }

    /// Whether a category has some level, if that is what these `arguments` ask.
    fn level_test(&self, operation: Operation, arguments: &[Node]) -> Option<Worked<Array>> {
        let [first, second] = arguments else { return None };
        let ((Kind::Name(name, _), Kind::Text(level)) | (Kind::Text(level), Kind::Name(name, _))) =
            (&first.kind, &second.kind)
        else {
            return None;
        };
        let place = self.category(name).filter(|_| operation == Operation::Equal)?;
        let column = &self.rows.columns[place];
        let test = |value: f64| Operation::Equal.of([Quantity::Parameter(place), Quantity::Constant(value)]);
        let unknown =
            || format!("{name} has no level {level:?}, only {}", named(column.levels.iter().flat_map(|it| &**it)));
        Some(column.value_of(level).map(|value| Array::single(test(value).into())).ok_or_else(unknown))
    }

    /// Element by element.
    fn operate(
        &mut self,
        operation: Operation,
        nodes: &[Node],
        whole: &Node,
        expression: &Expression,
    ) -> Result<Array> {
        let at = |node: &Node| {
            let place = node.place.clone();
            move |cause: String| expression.error(place, cause)
        };
        if !operation.takes(nodes.len()) {
            let count = (1..).find(|&count| operation.takes(count)).unwrap_or(1);
            return Err(at(whole)(format!("this takes {count} argument{}", if count > 1 { "s" } else { "" })));
        }
        let arrays = self.work_out_all(nodes, expression)?;
        let tests = match operation {
            Operation::All | Operation::Any | Operation::Not => 0..nodes.len(),
            Operation::If => 0..1,
            Operation::Given => 1..2,
            _ => 0..0,
        };
        for test in tests {
            self.check_logical(&arrays[test], false).map_err(at(&nodes[test]))?;
        }
        match operation {
            Operation::Given => self.given(&arrays[0], &arrays[1], text_of(&nodes[1], expression)),
            _ => Array::zip(&arrays, |values| Value::of(operation, values)),
        }
        .map_err(at(whole))
    }

    /// Each of the `tests` becomes a condition, which is named after their `text`.
    fn given(&mut self, values: &Array, tests: &Array, text: &str) -> Worked<Array> {
        let mut conditions = tests.clone();
        for (named, element) in tests.named(&tests.variable_for(text)).into_iter().zip(&mut conditions.elements) {
            let place = self.add_condition(named.name, named.value.per_run()?);
            *element =
                Value::PerRun(PerRun { quantity: self.conditions[place].test.clone(), conditions: [place].into() });
        }
        Array::zip(&[values.clone(), conditions], |pair| Value::of(Operation::Given, pair))
    }

    fn apply(
        &mut self,
        function: &str,
        nodes: &[Node],
        along: Option<&str>,
        whole: &Node,
        expression: &Expression,
    ) -> Result<Array> {
        let refuse = |cause: String| expression.error(whole.place.clone(), cause);
        let function = function.to_lowercase();
        let gathering = match function.as_str() {
            "sum" => Some(Operation::Sum),
            "min" | "pmin" => Some(Operation::Least),
            "max" | "pmax" => Some(Operation::Greatest),
            _ => None,
        };
        let operation = match (function.as_str(), gathering, nodes) {
            (_, Some(operation), [only]) => {
                let array = self.work_out(only, expression)?;
                let gathered = gather(&array, operation, along).map_err(refuse)?;
                return self.with_wide_ones_emulated(gathered);
            }
            _ if along.is_some() => return Err(refuse("only sum, min and max of one array work along an axis".into())),
            (_, Some(operation), _) => operation,
            ("mean", _, [only]) => return self.mean(only, expression),
            ("sqrt", _, [only]) => {
                let half = Node { place: whole.place.clone(), kind: Kind::Number(0.5) };
                return self.operate(Operation::Power, &[only.clone(), half], whole, expression);
            }
            ("log10", _, [_]) => {
                let logs = self.operate(Operation::Log, nodes, whole, expression)?;
                let factor = Array::single(Quantity::Constant(std::f64::consts::LOG10_E).into());
                return Array::zip(&[factor, logs], |pair| Value::of(Operation::Product, pair)).map_err(refuse);
            }
            ("mean" | "sqrt" | "log10", ..) => return Err(refuse("this takes 1 argument".into())),
            ("abs", ..) => Operation::Abs,
            ("exp", ..) => Operation::Exp,
            ("log" | "ln", ..) => Operation::Log,
            ("if" | "ifelse", ..) => Operation::If,
            ("defined", ..) => Operation::Defined,
            _ => return Err(refuse(format!("there is no function {function:?}, only {FUNCTIONS}"))),
        };
        self.operate(operation, nodes, whole, expression)
    }

    /// Of each element, over the draws.
    fn mean(&mut self, node: &Node, expression: &Expression) -> Result<Array> {
        let mut array = self.work_out(node, expression)?;
        for (named, element) in array.named(text_of(node, expression)).into_iter().zip(&mut array.elements) {
            let value = element.per_run().map_err(|cause| expression.error(node.place.clone(), cause))?;
            *element = Value::OfMeans(Statistic::mean_of(self.with_own_condition(value.clone(), &named.name)?));
        }
        Ok(array)
    }

    fn with_wide_ones_emulated(&mut self, mut array: Array) -> Result<Array> {
        for element in &mut array.elements {
            let Value::PerRun(PerRun { quantity, .. }) = element else { continue };
            if quantity.size() > MOST_COMPOSED && quantity.outputs().len() > MOST_COMPOSED {
                let outcome = quantity.outcome(&self.outcomes, &self.rows.points)?.into_owned();
                if outcome.undefined.is_empty() && gibbsquad_eval::check_nodes(outcome.present().len()).is_ok() {
                    *quantity = Quantity::Output(self.outcomes.len());
                    self.outcomes.push(outcome);
                }
            }
        }
        Ok(array)
    }
}

fn text_of<'a>(node: &Node, expression: &'a Expression) -> &'a str {
    &expression.text[node.place.clone()]
}

/// An `operation` on all elements, or on those `along` the axis with this name or number. Swept axes stay.
fn gather(array: &Array, operation: Operation, along: Option<&str>) -> Worked<Array> {
    let rank = array.own_rank();
    let find = |along: &str| {
        let by_name = array.axes[..rank].iter().position(|axis| axis.name.as_deref() == Some(along));
        let by_number = || along.parse::<usize>().ok()?.checked_sub(1).filter(|&axis| axis < rank);
        by_name
            .or_else(by_number)
            .ok_or_else(|| format!("there is no axis {along:?}; the array has {rank}, which are numbered from 1"))
    };
    let only = along.map(find).transpose()?;
    let (axes, groups) = array.gathered(|axis| only.map_or(axis < rank, |only| axis == only));
    Ok(Array { axes, elements: groups.iter().map(|group| Value::of(operation, group)).collect::<Worked<_>>()? })
}
