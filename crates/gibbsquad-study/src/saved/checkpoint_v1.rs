//! The lines of a journal, in format version 1. Readers pass over the kinds of line that they do not know.

use std::collections::BTreeMap;

use gibbsquad_core::Column;
use gibbsquad_io::{Array, Axis};
use gibbsquad_quadrature::NodeRows;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::{NamedValues, Run};

pub const FORMAT: &str = "gibbsquad-checkpoint";
pub const HEADER: &str = r#"{"format": "gibbsquad-checkpoint", "version": 1}"#;

/// A line after the header. Of each kind, and for each node, the last one counts.
#[derive(Default, Serialize, Deserialize)]
pub struct Line {
    /// A run has its node's number from 1, that node's [`fingerprint`], and the fields of [`Outputs`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub simulator: Option<BTreeMap<String, String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Plan>,
    /// The session that a run belongs to, or that `standing` is about. Runs without one are trusted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standing: Option<Standing>,
    /// The number of a node whose runs so far do not count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withdrawn: Option<usize>,
    /// The texts that mark a failed run, and the numbers of the nodes whose runs so far do not count for having one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marks: Option<(Vec<String>, Vec<usize>)>,
    /// A digest of the table of results, as it was last written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    /// The codes that the user has said stand for a missing result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_data: Option<Vec<f64>>,
}

/// Whether the runs of a session, which is one call with one simulator, are seen to go with the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Trusted,
    Unchecked,
    Refuted,
}

/// The nodes that rounds have chosen so far.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// A digest of the draws.
    pub draws: String,
    pub seed: u64,
    /// Each node's row among the draws, and the nodes that were steered; both from 0.
    pub rows: Vec<usize>,
    pub steered: Vec<usize>,
}

/// An axis's length, name and labels.
type SavedAxis = (usize, Option<String>, Option<Vec<String>>);

#[derive(Serialize, Deserialize)]
pub struct Outputs {
    /// Numbers, or nested lists of them, with null for a gap.
    outputs: Map<String, Value>,
    /// For those that have labels, their variable and axes. Release 0.1.0 kept none.
    #[serde(skip_serializing_if = "Option::is_none")]
    shapes: Option<BTreeMap<String, (String, Vec<SavedAxis>)>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    logical: Option<Vec<String>>,
}

/// A run's line, as it is written.
#[derive(Serialize)]
pub struct RunLine<'a> {
    pub node: usize,
    pub fingerprint: &'a str,
    pub session: usize,
    #[serde(flatten)]
    pub outputs: Outputs,
}

impl Outputs {
    pub fn of(run: &Run) -> Self {
        let mut outputs = Map::new();
        let mut shapes = BTreeMap::new();
        let mut logical = Vec::new();
        for NamedValues { name, shape, values, labels, is_logical } in run.named_values() {
            outputs.insert(name.clone(), nested(values, shape));
            if let Some((variable, axes)) = labels {
                let saved = |axis: &Axis| (axis.length, axis.name.clone(), axis.labels.clone());
                shapes.insert(name.clone(), (variable.clone(), axes.iter().map(saved).collect()));
            }
            logical.extend(is_logical.then(|| name.clone()));
        }
        Self { outputs, shapes: run.has_labels().then_some(shapes), logical: run.has_labels().then_some(logical) }
    }

    /// `None` unless all are numbers that fit their shapes, and one is finite.
    pub fn restore(&self) -> Option<Run> {
        let restore = |(name, value): (&String, &Value)| {
            let array = Array::of_json(name, value).ok()??;
            let labels = self.shapes.as_ref().and_then(|shapes| shapes.get(name)).cloned().map(|(variable, axes)| {
                (variable, axes.into_iter().map(|(length, name, labels)| Axis { length, name, labels }).collect())
            });
            let is_logical = self.logical.as_ref().is_some_and(|names| names.contains(name));
            let values = array.cells.numbers()?.to_vec();
            Some(NamedValues { name: name.clone(), shape: array.shape(), values, labels, is_logical })
        };
        Run::of_values(self.outputs.iter().map(restore).collect::<Option<_>>()?, self.shapes.is_some()).ok()
    }
}

/// Lists within lists, for values that fit their shape.
fn nested(values: &[f64], shape: &[usize]) -> Value {
    let Some((&length, inner)) = shape.split_first() else { return values[0].into() };
    let size: usize = inner.iter().product();
    (0..length).map(|at| nested(&values[at * size..][..size], inner)).collect()
}

/// Depends on this node alone, so runs stay valid when their nodes are extended.
///
/// It is the start of the SHA-256 of `[number, names, values]`, spelled as Python's `json.dumps` does.
pub fn fingerprint(rows: &NodeRows, node: usize) -> String {
    let names: Vec<String> = rows.names.iter().map(|name| ascii_json(name)).collect();
    let spell = |(column, &value): (&Column, &f64)| column.level(value).map_or_else(|| python_float(value), ascii_json);
    let values: Vec<String> = rows.columns.iter().zip(rows.points.row(node)).map(spell).collect();
    hex(Sha256::new_with_prefix(format!("[{}, [{}], [{}]]", node + 1, names.join(", "), values.join(", "))))
}

/// The first 128 bits of a digest.
pub fn hex(hasher: Sha256) -> String {
    hasher.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn ascii_json(text: &str) -> String {
    let escaped = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte < 0x7f => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    Value::from(text).to_string().encode_utf16().map(escaped).collect()
}

/// Rust and Python choose the same digits and notation, but Python gives an exponent a sign and two digits.
fn python_float(value: f64) -> String {
    let text = format!("{value:?}");
    match text.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => text,
    }
}
