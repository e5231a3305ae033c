//! Templates named `.j2`.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::sync::Arc;

use gibbsquad_core::{Column, Variable};
use gibbsquad_quadrature::{Error, Result};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};

use super::names::Values;
use super::numbers::{Given, spell};

/// It holds `node`, `draw`, `chain`, `dir`, and every column under its full name.
const RUN: &str = "run";

#[derive(Debug)]
pub(super) struct Jinja {
    name: String,
    environment: Environment<'static>,
    /// What it refers to, and any quoted names.
    pub names: HashSet<String>,
}

impl Jinja {
    pub fn new(name: &str, bytes: Vec<u8>) -> Result<Self> {
        let source =
            String::from_utf8(bytes).map_err(|_| Error::Input(format!("{name}: a Jinja template must be UTF-8")))?;
        let mut environment = Environment::new();
        // Errors then say what is at fault.
        environment.set_debug(true);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_syntax(SyntaxConfig::builder().keep_trailing_newline(true).build().map_err(error)?);
        environment.set_formatter(|output, state, value| match value.kind() {
            ValueKind::Number | ValueKind::Seq | ValueKind::Map => Ok(output.write_str(&spelled(value))?),
            _ => minijinja::escape_formatter(output, state, value),
        });
        // The built-in one would spell numbers in its own way.
        environment.add_filter(
            "join",
            |items: Value, separator: Option<&str>| -> std::result::Result<String, minijinja::Error> {
                Ok(items.try_iter()?.map(|item| spelled(&item)).collect::<Vec<_>>().join(separator.unwrap_or_default()))
            },
        );
        let subscripted = format!("{RUN}[");
        let quoted = source.split(&subscripted).skip(1).filter_map(|rest| rest.split(['"', '\'']).nth(1));
        let mut names: HashSet<String> = quoted.map(String::from).collect();
        environment.add_template_owned(name.to_owned(), source).map_err(error)?;
        names.extend(environment.get_template(name).map_err(error)?.undeclared_variables(false));
        Ok(Self { name: name.to_owned(), environment, names })
    }

    pub fn fill(&self, values: Values) -> Result<Vec<u8>> {
        let template = self.environment.get_template(&self.name).map_err(error)?;
        Ok(template.render(context(values)).map_err(error)?.into_bytes())
    }
}

fn error(cause: minijinja::Error) -> Error {
    let place = cause.range().and_then(|range| cause.template_source()?.get(range));
    let hint = if cause.kind() == minijinja::ErrorKind::UndefinedError {
        "; an array's elements go by the draws' own labels"
    } else {
        ""
    };
    let hint = if place.is_some_and(|place| place.contains('[')) { hint } else { "" };
    Error::Input(format!("{cause}{}{hint}", place.map_or(String::new(), |place| format!(": {place}"))))
}

fn context(values: Values) -> Value {
    let rows = values.rows;
    let value = |k: usize| match values.given(k) {
        Given::Number(number) if rows.columns[k].is_whole => Value::from(number as i64),
        Given::Number(number) => Value::from(number),
        Given::Digits(digits) => digits.parse::<i128>().map_or_else(|_| digits.into(), Value::from),
        Given::Text(text) => Value::from(text),
    };
    let mut all: BTreeMap<String, Value> = BTreeMap::new();
    for Variable { name, columns, .. } in Variable::all_of(&rows.columns) {
        let elements: Vec<(&Column, Value)> = columns.into_iter().map(|k| (&rows.columns[k], value(k))).collect();
        all.insert(name, array(&elements, 0));
    }
    all.extend(rows.names.iter().cloned().zip((0..rows.names.len()).map(value)));
    let mut run = all.clone();
    let ids = ["node", "draw", "chain"].into_iter().zip(rows.ids(values.node));
    run.extend(ids.filter_map(|(name, id)| Some((name.to_owned(), Value::from(id?.parse::<i64>().ok()?)))));
    run.insert("dir".into(), values.folder.display().to_string().into());
    all.entry(RUN.into()).or_insert_with(|| run.into());
    all.into()
}

/// The `elements`, which are in row-major order, from one axis inwards.
fn array(elements: &[(&Column, Value)], axis: usize) -> Value {
    let label = |element: &(&Column, Value)| element.0.index.get(axis).map(|label| label.text.clone());
    if label(&elements[0]).is_none() {
        return elements[0].1.clone();
    }
    let parts = elements.chunk_by(|a, b| label(a) == label(b));
    let (labels, items): (Vec<String>, Vec<Value>) =
        parts.map(|part| (label(&part[0]).unwrap_or_default(), array(part, axis + 1))).unzip();
    let is_plain = labels.iter().zip(0_usize..).all(|(label, position)| *label == position.to_string());
    if is_plain { items.into() } else { Value::from_object(Labelled { labels, items }) }
}

/// An array that is indexed by its labels, so that `beta[1]` is the draws' own `beta[1]`. A loop gives its values.
#[derive(Debug)]
struct Labelled {
    labels: Vec<String>,
    items: Vec<Value>,
}

impl Object for Labelled {
    /// A sequence would turn a negative index into a position.
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Map
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let key = key.to_string();
        self.labels.iter().position(|label| *label == key).map(|at| self.items[at].clone())
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.items.clone())
    }

    fn render(self: &Arc<Self>, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&spelled(&self.items.clone().into()))
    }
}

fn spelled(value: &Value) -> String {
    match (value.kind(), f64::try_from(value.clone()), value.try_iter()) {
        (ValueKind::Number, Ok(number), _)
            if !value.is_integer() && (number.fract() != 0.0 || number.abs() >= 1e16) =>
        {
            spell(number)
        }
        (ValueKind::Seq, _, Ok(items)) => {
            let item = |item: Value| {
                if item.kind() == ValueKind::String { format!("{:?}", item.to_string()) } else { spelled(&item) }
            };
            format!("[{}]", items.map(item).collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}
