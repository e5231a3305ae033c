//! Parquet, read column by column without Arrow.

use std::fs::File;

use bytes::Bytes;
use gibbsquad_core::Column;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;

use super::arrays::Layout;
use super::arrow_schema;
use super::options::ReadOptions;
use super::purpose::Purpose;
use crate::array::{Array, Cells};
use crate::csv_writer::spell_number;
use crate::dates::spell_microseconds;
use crate::error::Error;
use crate::input::{Decoded, Input, check_shape};

pub(super) fn decode(input: Input, options: &ReadOptions, purpose: Purpose) -> Decoded<Vec<Array>> {
    let file = input.name.clone();
    let watch = input.watch;
    let reader: Box<dyn FileReader> = if input.is_seekable() {
        Box::new(SerializedFileReader::new(File::open(&input.path)?)?)
    } else {
        Box::new(SerializedFileReader::new(Bytes::from(input.bytes()?))?)
    };
    let metadata = reader.metadata();
    let fields = metadata.file_metadata().schema_descr().columns();
    let rows = metadata.row_groups().iter().fold(0_usize, |rows, group| rows.saturating_add(group.num_rows() as usize));
    let names: Vec<String> = fields.iter().map(|field| name_of(field)).collect();
    let reasons = purpose.unneeded(Layout::Table(0), &names, options);
    check_shape(&file, rows, reasons.iter().filter(|reason| reason.is_none()).count())?;

    let entries = metadata.file_metadata().key_value_metadata().into_iter().flatten();
    let schema = entries.filter(|entry| entry.key == arrow_schema::KEY).find_map(|entry| entry.value.as_deref());
    let durations = schema.and_then(arrow_schema::durations).unwrap_or_default();

    watch.begin("reading", fields.len());
    let mut arrays = Vec::with_capacity(fields.len());
    for (position, ((field, name), reason)) in fields.iter().zip(names).zip(reasons).enumerate() {
        watch.advance(1)?;
        let column = Stored { reader: &*reader, position, field };
        let ticks = durations.iter().find(|(duration, _)| *duration == name).map(|&(_, ticks)| ticks);
        let cells = match reason {
            Some(reason) => Cells::LeftOut(reason),
            None if field.max_rep_level() > 0 => {
                return Err(
                    Error::at(&file, None, Some(&name), "it holds lists; save one column for each element").into()
                );
            }
            None => column.cells(ticks.map(Time::Duration).or_else(|| Time::of(field)), purpose)?,
        };
        arrays.push(Array::column(name, cells));
    }
    Ok(arrays)
}

/// A list's own name, without the parts that Parquet adds for its elements.
fn name_of(field: &ColumnDescriptor) -> String {
    let parts = field.path().parts();
    if field.max_rep_level() > 0 { parts[..1].concat() } else { parts.join(".") }
}

/// Each with its ticks in a second.
#[derive(Clone, Copy)]
enum Time {
    Date(f64),
    Duration(f64),
}

impl Time {
    /// DuckDB gives a date only the older, converted type.
    fn of(field: &ColumnDescriptor) -> Option<Self> {
        let ticks = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1e3,
            TimeUnit::MICROS => 1e6,
            TimeUnit::NANOS => 1e9,
        };
        match (field.logical_type_ref(), field.converted_type()) {
            (Some(LogicalType::Timestamp(kind)), _) => Some(Self::Date(ticks(&kind.unit))),
            (Some(LogicalType::Time(kind)), _) => Some(Self::Duration(ticks(&kind.unit))),
            (Some(LogicalType::Date), _) | (_, ConvertedType::DATE) => Some(Self::Date(1.0 / 86_400.0)),
            (_, ConvertedType::TIMESTAMP_MILLIS) => Some(Self::Date(1e3)),
            (_, ConvertedType::TIMESTAMP_MICROS) => Some(Self::Date(1e6)),
            (_, ConvertedType::TIME_MILLIS) => Some(Self::Duration(1e3)),
            (_, ConvertedType::TIME_MICROS) => Some(Self::Duration(1e6)),
            _ => None,
        }
    }

    fn spell(self, ticks: f64) -> String {
        match self {
            _ if ticks.is_nan() => String::new(),
            Self::Date(rate) => spell_microseconds((ticks * (1e6 / rate)).round() as i64).unwrap_or_default(),
            Self::Duration(rate) => format!("{} s", spell_number(ticks / rate)),
        }
    }
}

/// One column of a file.
struct Stored<'a> {
    reader: &'a dyn FileReader,
    position: usize,
    field: &'a ColumnDescriptor,
}

impl Stored<'_> {
    /// A time is text, and so no parameter. In a result, a duration is in seconds.
    fn cells(&self, time: Option<Time>, purpose: Purpose) -> Result<Cells, ParquetError> {
        let field = self.field;
        let is_decimal = field.converted_type() == ConvertedType::DECIMAL;
        let is_packed = matches!(field.logical_type_ref(), Some(LogicalType::Decimal { .. } | LogicalType::Float16));
        let is_integer = matches!(field.physical_type(), Type::BOOLEAN | Type::INT32 | Type::INT64) && !is_decimal;
        if !(is_integer || is_decimal || is_packed || matches!(field.physical_type(), Type::FLOAT | Type::DOUBLE)) {
            return self.all(Chunk::texts).map(Cells::Text);
        }
        let values = self.all(Chunk::numbers)?;
        let is_long = || values.iter().any(|&value| !value.is_nan() && !Column::is_whole_number(value));
        Ok(match time {
            Some(Time::Duration(rate)) if purpose == Purpose::Result => {
                Cells::Numbers(values.iter().map(|ticks| ticks / rate).collect())
            }
            Some(time) => Cells::Text(values.into_iter().map(|ticks| time.spell(ticks)).collect()),
            None if !is_integer => Cells::Numbers(values),
            None if purpose == Purpose::Result && field.physical_type() == Type::BOOLEAN => Cells::Logical(values),
            None if purpose != Purpose::Result && is_long() => Cells::Text(self.all(Chunk::texts)?),
            None => Cells::Whole(values),
        })
    }

    fn all<'a, V>(
        &'a self,
        read: impl Fn(&Chunk<'a>, ColumnReader) -> Result<Vec<V>, ParquetError>,
    ) -> Result<Vec<V>, ParquetError> {
        let mut all = Vec::new();
        for group in 0..self.reader.num_row_groups() {
            let group = self.reader.get_row_group(group)?;
            let chunk = Chunk { field: self.field, rows: group.metadata().num_rows() as usize };
            all.extend(read(&chunk, group.get_column_reader(self.position)?)?);
        }
        Ok(all)
    }
}

/// One column within one row group.
struct Chunk<'a> {
    field: &'a ColumnDescriptor,
    rows: usize,
}

impl Chunk<'_> {
    fn texts(&self, reader: ColumnReader) -> Result<Vec<String>, ParquetError> {
        match reader {
            ColumnReader::ByteArrayColumnReader(reader) => {
                self.read(reader, String::new(), |text| String::from_utf8_lossy(text.data()).into_owned())
            }
            ColumnReader::Int64ColumnReader(reader) if self.field.converted_type() == ConvertedType::UINT_64 => {
                self.read(reader, String::new(), |value| (value as u64).to_string())
            }
            ColumnReader::Int64ColumnReader(reader) => self.read(reader, String::new(), |value| value.to_string()),
            // Other times and identifiers are never parameters, so only their kind matters.
            _ => Ok(vec!["a time or identifier".to_owned(); self.rows]),
        }
    }

    fn numbers(&self, reader: ColumnReader) -> Result<Vec<f64>, ParquetError> {
        let kind = self.field.converted_type();
        let whole = |value: i128| match kind {
            // Through text, so that the result is correctly rounded.
            ConvertedType::DECIMAL => format!("{value}e-{}", self.field.type_scale()).parse().unwrap_or(f64::NAN),
            ConvertedType::UINT_32 => f64::from(value as u32),
            ConvertedType::UINT_64 => value as u64 as f64,
            _ => value as f64,
        };
        let packed = |bytes: &[u8]| match *bytes {
            [low, high] if kind != ConvertedType::DECIMAL => npyz::half::f16::from_le_bytes([low, high]).into(),
            [first, ..] if bytes.len() <= 16 => {
                whole(bytes[1..].iter().fold(i128::from(first as i8), |value, &byte| value << 8 | i128::from(byte)))
            }
            _ => f64::NAN,
        };
        match reader {
            ColumnReader::DoubleColumnReader(reader) => self.read(reader, f64::NAN, |value| value),
            ColumnReader::FloatColumnReader(reader) => self.read(reader, f64::NAN, f64::from),
            ColumnReader::BoolColumnReader(reader) => self.read(reader, f64::NAN, f64::from),
            ColumnReader::Int32ColumnReader(reader) => self.read(reader, f64::NAN, |value| whole(value.into())),
            ColumnReader::Int64ColumnReader(reader) => self.read(reader, f64::NAN, |value| whole(value.into())),
            ColumnReader::ByteArrayColumnReader(reader) => self.read(reader, f64::NAN, |value| packed(value.data())),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                self.read(reader, f64::NAN, |value| packed(value.data()))
            }
            ColumnReader::Int96ColumnReader(_) => {
                Err(ParquetError::General("a 96-bit column is marked as numeric".to_owned()))
            }
        }
    }

    /// Every row's value, with `null` where there is none.
    fn read<T: DataType, V: Clone>(
        &self,
        mut reader: ColumnReaderImpl<T>,
        null: V,
        convert: impl Fn(T::T) -> V,
    ) -> Result<Vec<V>, ParquetError> {
        let mut levels = Vec::new();
        let mut stored = Vec::new();
        let (rows, _, _) = reader.read_records(self.rows, Some(&mut levels), None, &mut stored)?;
        if rows != self.rows {
            return Err(ParquetError::EOF("a column ends early".to_owned()));
        }
        let present = self.field.max_def_level();
        let mut stored = stored.into_iter().map(convert);
        let value = |row| levels.get(row).is_none_or(|&level| level == present).then(|| stored.next()).flatten();
        Ok((0..rows).map(value).map(|value| value.unwrap_or_else(|| null.clone())).collect())
    }
}
