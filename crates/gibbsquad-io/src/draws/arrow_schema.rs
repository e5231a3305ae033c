//! Which columns of a Parquet file are durations. Parquet has no such type, so pandas and Polars write integers, and
//! say what they are in an Arrow schema among the metadata.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

pub(super) const KEY: &str = "ARROW:schema";

/// The slots of fields, and a member of the union `Type`, in Arrow's `Message.fbs` and `Schema.fbs`.
const MESSAGE_HEADER: usize = 2;
const SCHEMA_FIELDS: usize = 1;
const FIELD_NAME: usize = 0;
const FIELD_TYPE_KIND: usize = 2;
const FIELD_TYPE: usize = 3;
const DURATION_UNIT: usize = 0;
const DURATION: usize = 18;
const MILLISECONDS: usize = 1;

/// Each one's name, and its ticks in a second. `None` if the schema is damaged.
pub(super) fn durations(encoded: &str) -> Option<Vec<(String, f64)>> {
    let bytes = BASE64_STANDARD.decode(encoded).ok()?;
    // A marker and the length come before the message.
    let buffer = Flatbuffer(bytes.get(if bytes.starts_with(&[0xff; 4]) { 8 } else { 4 }..)?);
    let schema = buffer.child(buffer.follow(0)?, MESSAGE_HEADER)?;
    let fields = buffer.child(schema, SCHEMA_FIELDS)?;
    let mut durations = Vec::new();
    for k in 0..buffer.number(fields, 4)? {
        let field = buffer.follow(fields + 4 + 4 * k)?;
        if buffer.slot(field, FIELD_TYPE_KIND).and_then(|at| buffer.number(at, 1)) == Some(DURATION) {
            let name = buffer.child(field, FIELD_NAME)?;
            let name = buffer.0.get(name + 4..)?.get(..buffer.number(name, 4)?)?;
            let unit = buffer.slot(buffer.child(field, FIELD_TYPE)?, DURATION_UNIT);
            let unit = unit.map_or(Some(MILLISECONDS), |at| buffer.number(at, 2))?;
            durations.push((String::from_utf8_lossy(name).into_owned(), 1000_f64.powi(unit as i32)));
        }
    }
    Some(durations)
}

/// Arrow's own reader would double the time of a build, for these few fields.
struct Flatbuffer<'a>(&'a [u8]);

impl Flatbuffer<'_> {
    fn number(&self, at: usize, bytes: usize) -> Option<usize> {
        Some(self.0.get(at..)?.get(..bytes)?.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    fn follow(&self, at: usize) -> Option<usize> {
        at.checked_add(self.number(at, 4)?)
    }

    /// Where a table has a field, unless that takes its default.
    fn slot(&self, table: usize, slot: usize) -> Option<usize> {
        let layout = table.checked_add_signed(-(self.number(table, 4)? as i32 as isize))?;
        let entry = Some(4 + 2 * slot).filter(|&entry| Some(entry) < self.number(layout, 2))?;
        self.number(layout + entry, 2).filter(|&offset| offset > 0).map(|offset| table + offset)
    }

    fn child(&self, table: usize, slot: usize) -> Option<usize> {
        self.follow(self.slot(table, slot)?)
    }
}
