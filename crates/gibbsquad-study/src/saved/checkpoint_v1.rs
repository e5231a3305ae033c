//! The lines of a journal, in format version 1. Readers pass over the kinds of line that they do not know.

use std::collections::BTreeMap;

use gibbsquad_core::Column;
use gibbsquad_io::{Array, Axis, Cells};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use gibbsquad_quadrature::NodeRows;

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
    shapes: Option<BTreeMap<String, (String, Vec<SavedAxis>)>>,
    #[serde(default)]
    logical: Vec<String>,
}

impl Outputs {
    pub fn of(arrays: &[Array]) -> Self {
        let mut outputs = Map::new();
        let mut shapes = BTreeMap::new();
        let mut logical = Vec::new();
        for Array { name, axes, cells } in arrays {
            let outer = axes.iter().filter(|axis| axis.length == 1).flat_map(|axis| &axis.labels).flatten();
            let outer: Vec<&str> = outer.map(String::as_str).collect();
            let mut key = if outer.is_empty() { name.clone() } else { format!("{name}[{}]", outer.join(", ")) };
            while outputs.contains_key(&key) {
                key.push('\'');
            }
            let values = cells.numbers().unwrap_or_default();
            if axes.is_empty() {
                outputs.insert(key.clone(), values.first().copied().into());
            } else {
                let saved = |axis: &Axis| (axis.length, axis.name.clone(), axis.labels.clone());
                shapes.insert(key.clone(), (name.clone(), axes.iter().map(saved).collect()));
                outputs.insert(key.clone(), values.into());
            }
            logical.extend(matches!(cells, Cells::Logical(_)).then_some(key));
        }
        Self { outputs, shapes: Some(shapes), logical }
    }

    pub fn has_labels(&self) -> bool {
        self.shapes.is_some()
    }

    /// `None` unless all are numbers that fit their shapes.
    pub fn arrays(&self) -> Option<Vec<Array>> {
        let restore = |(key, value): (&String, &Value)| {
            let mut array = Array::of_json(key, value).ok()??;
            let values = array.cells.numbers()?.to_vec();
            if let Some((variable, axes)) = self.shapes.as_ref().and_then(|shapes| shapes.get(key)) {
                array.name.clone_from(variable);
                array.axes = axes.iter().cloned().map(|(length, name, labels)| Axis { length, name, labels }).collect();
            }
            array.cells = if self.logical.contains(key) { Cells::Logical(values) } else { Cells::Numbers(values) };
            array.check("").is_ok().then_some(array)
        };
        self.outputs.iter().map(restore).collect()
    }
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
