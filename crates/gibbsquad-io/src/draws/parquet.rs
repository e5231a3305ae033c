//! Parquet, read column by column without Arrow.

use std::fs::File;

use bytes::Bytes;
use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;

use super::{Decoded, Layout, ReadOptions};
use crate::array::{Array, Cells};
use crate::error::Error;
use crate::input::{Input, check_shape};

pub(super) fn decode(input: Input, options: &ReadOptions) -> Decoded<Vec<Array>> {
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
    let reasons = Layout::Table(0).unneeded(&names, options);
    check_shape(&file, rows, reasons.iter().filter(|reason| reason.is_none()).count())?;

    let mut columns = Vec::with_capacity(fields.len());
    for ((field, name), reason) in fields.iter().zip(&names).zip(reasons) {
        if reason.is_none() && field.max_rep_level() > 0 {
            return Err(Error::at(&file, None, Some(name), "it holds lists; save one column for each element").into());
        }
        columns.push(reason.map_or_else(|| empty_cells(field), Cells::LeftOut));
    }
    watch.begin("reading", reader.num_row_groups() * fields.len());
    for group in 0..reader.num_row_groups() {
        let group = reader.get_row_group(group)?;
        let rows = group.metadata().num_rows() as usize;
        for (position, (field, column)) in fields.iter().zip(&mut columns).enumerate() {
            watch.advance(1)?;
            let chunk = Chunk { field, rows };
            match column {
                Cells::LeftOut(_) => {}
                Cells::Numbers(values) | Cells::Whole(values) | Cells::Logical(values) => {
                    values.extend(chunk.numbers(group.get_column_reader(position)?)?);
                }
                Cells::Text(cells) => cells.extend(chunk.texts(group.get_column_reader(position)?)?),
            }
        }
    }
    Ok(names.into_iter().zip(columns).map(|(name, cells)| Array::column(name, cells)).collect())
}

/// A list's own name, without the parts that Parquet adds for its elements.
fn name_of(field: &ColumnDescriptor) -> String {
    let parts = field.path().parts();
    if field.max_rep_level() > 0 { parts[..1].concat() } else { parts.join(".") }
}

fn empty_cells(field: &ColumnDescriptor) -> Cells {
    let is_integer = matches!(field.physical_type(), Type::BOOLEAN | Type::INT32 | Type::INT64);
    if !is_number(field) {
        Cells::Text(Vec::new())
    } else if is_integer && field.converted_type() != ConvertedType::DECIMAL {
        Cells::Whole(Vec::new())
    } else {
        Cells::Numbers(Vec::new())
    }
}

fn is_number(field: &ColumnDescriptor) -> bool {
    match field.logical_type_ref() {
        Some(LogicalType::Decimal { .. } | LogicalType::Float16) => true,
        Some(LogicalType::Date | LogicalType::Time { .. } | LogicalType::Timestamp { .. }) => false,
        _ => matches!(field.physical_type(), Type::BOOLEAN | Type::INT32 | Type::INT64 | Type::FLOAT | Type::DOUBLE),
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
            // Times and identifiers are never parameters, so only their kind matters.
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
