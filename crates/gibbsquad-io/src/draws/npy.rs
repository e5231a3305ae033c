//! NumPy's `.npy`, which is one array, and `.npz`, which is a zip archive of them.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek};

use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};
use zip::ZipArchive;

use super::arrays::{Layout, check_matrix};
use super::{Decoded, ReadOptions, Reason};
use crate::array::{Array, Axis, Cells, size};
use crate::error::{Error, quoted};
use crate::input::{Input, check_shape};
use crate::watch::Watch;

pub(super) fn decode_npy(input: Input, options: &ReadOptions) -> Decoded<Vec<Array>> {
    let file = open(input.stream)?;
    check_matrix(&input.name, &shape_of(&file), options.chain_axis)?;
    Size::default().add(&input.name, &shape_of(&file), options.chain_axis)?;
    Ok(vec![read(&input.name, "", file)?])
}

pub(super) fn decode_npz(input: Input, options: &ReadOptions) -> Decoded<Vec<Array>> {
    let name = input.name.clone();
    let watch = input.watch;
    if input.is_seekable() {
        read_archive(&name, BufReader::new(File::open(&input.path)?), options, watch)
    } else {
        read_archive(&name, Cursor::new(input.bytes()?), options, watch)
    }
}

fn read_archive(file: &str, reader: impl Read + Seek, options: &ReadOptions, watch: &Watch) -> Decoded<Vec<Array>> {
    let mut archive = ZipArchive::new(reader)?;
    let mut names = Vec::new();
    for entry in 0..archive.len() {
        let not_numpy =
            || Error::in_file(file, "this is a workbook or zip archive, not .npz; save or unpack it as CSV");
        names.push(archive.by_index_raw(entry)?.name()?.strip_suffix(".npy").ok_or_else(not_numpy)?.to_owned());
    }
    // All headers first, so that a size beyond the limits costs no reading.
    let mut reasons = Layout::Archive.unneeded(&names, options);
    let mut total = Size::default();
    for (entry, reason) in reasons.iter_mut().enumerate().filter(|(_, reason)| reason.is_none()) {
        let array = open(archive.by_index(entry)?)?;
        let is_text = |kind| matches!(kind, TypeChar::UnicodeStr | TypeChar::ByteStr | TypeChar::Object);
        if array.shape().is_empty() {
            *reason = Some(Reason::SingleValue);
        } else if matches!(array.dtype(), DType::Plain(element) if is_text(element.type_char())) {
            *reason = Some(Reason::Text);
        } else {
            total.add(file, &shape_of(&array), options.chain_axis)?;
        }
    }
    let read_entry = |(entry, (name, reason)): (usize, (String, Option<Reason>))| match reason {
        Some(reason) => Ok(Array::left_out(name, reason)),
        None => read(file, &name, open(watch.reader(archive.by_index(entry)?))?),
    };
    names.into_iter().zip(reasons).enumerate().map(read_entry).collect()
}

/// The rows and columns that some headers claim.
#[derive(Default)]
struct Size {
    rows: usize,
    columns: usize,
}

impl Size {
    fn add(&mut self, file: &str, shape: &[usize], chain_axis: Option<usize>) -> crate::Result<()> {
        let is_row_axis = |axis: usize| axis == usize::from(chain_axis == Some(0)) || Some(axis) == chain_axis;
        let product = |of_rows: bool| {
            let lengths = shape.iter().enumerate().filter(|&(axis, _)| is_row_axis(axis) == of_rows);
            lengths.fold(1_usize, |product, (_, &length)| product.saturating_mul(length))
        };
        self.rows = self.rows.max(product(true));
        self.columns = self.columns.saturating_add(product(false));
        check_shape(file, self.rows, self.columns)
    }
}

/// Reads the header alone.
fn open(mut reader: impl Read) -> Decoded<NpyFile<impl Read>> {
    let mut start = [0; 12];
    reader.read_exact(&mut start)?;
    // The library allocates whatever header length the file claims.
    if let [.., 2 | 3, _, a, b, c, d] = start
        && u32::from_le_bytes([a, b, c, d]) > 1 << 20
    {
        return Err("the header is too long".into());
    }
    Ok(NpyFile::new(BufReader::with_capacity(1 << 16, Cursor::new(start).chain(reader)))?)
}

fn shape_of(file: &NpyFile<impl Read>) -> Vec<usize> {
    file.shape().iter().map(|&length| length as usize).collect()
}

fn read(file: &str, name: &str, array: NpyFile<impl Read>) -> Decoded<Array> {
    let which = if name.is_empty() { "its type".to_owned() } else { format!("in {}, the type", quoted(name)) };
    let message = format!("{which} {} is not plain real numbers; save it with .astype(float)", array.dtype().descr());
    let unsupported = || Err(Error::in_file(file, &message).into());
    let DType::Plain(element) = array.dtype() else { return unsupported() };
    let mut axes: Vec<Axis> = shape_of(&array).into_iter().map(Axis::plain).collect();
    let is_reversed = array.order() == Order::Fortran;
    let values = match (element.type_char(), element.size_field()) {
        (TypeChar::Float, 8) => widen(array, |value: f64| value),
        (TypeChar::Float, 4) => widen::<f32>(array, f64::from),
        (TypeChar::Float, 2) => widen::<npyz::half::f16>(array, f64::from),
        (TypeChar::Int, 8) => widen(array, |value: i64| value as f64),
        (TypeChar::Int, 4) => widen::<i32>(array, f64::from),
        (TypeChar::Int, 2) => widen::<i16>(array, f64::from),
        (TypeChar::Int, 1) => widen::<i8>(array, f64::from),
        (TypeChar::Uint, 8) => widen(array, |value: u64| value as f64),
        (TypeChar::Uint, 4) => widen::<u32>(array, f64::from),
        (TypeChar::Uint, 2) => widen::<u16>(array, f64::from),
        (TypeChar::Uint, 1) => widen::<u8>(array, f64::from),
        (TypeChar::Bool, 1) => widen::<bool>(array, f64::from),
        _ => return unsupported(),
    }?;
    if values.len() != size(&axes) {
        return Err("an array's size differs from its shape".into());
    }
    let cells = if element.type_char() == TypeChar::Float { Cells::Numbers(values) } else { Cells::Whole(values) };
    let mut order: Vec<usize> = (0..axes.len()).collect();
    if is_reversed {
        axes.reverse();
        order.reverse();
    }
    Ok(Array { name: name.to_owned(), axes, cells }.with_first(&order))
}

fn widen<T: Deserialize>(array: NpyFile<impl Read>, to_f64: impl Fn(T) -> f64) -> Decoded<Vec<f64>> {
    let mut values = Vec::new();
    values.try_reserve_exact(array.len() as usize)?;
    for value in array.data::<T>()? {
        values.push(to_f64(value?));
    }
    Ok(values)
}
