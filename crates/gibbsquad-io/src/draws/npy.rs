//! NumPy's `.npy`, which is one array, and `.npz`, which is a zip archive of them.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek};

use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};
use zip::ZipArchive;

use super::arrays::{Layout, check_matrix};
use super::options::ReadOptions;
use super::purpose::Purpose;
use crate::array::{Array, Axis, Cells, size};
use crate::error::{Error, quoted};
use crate::input::{Decoded, Input, check_shape};
use crate::reason::Reason;
use crate::watch::Watch;

/// In characters. The library allocates whatever length the file claims.
const LONGEST_TEXT: u64 = 1 << 16;

pub(super) fn decode_npy(input: Input, options: &ReadOptions, purpose: Purpose) -> Decoded<Vec<Array>> {
    let file = open(input.stream)?;
    if purpose != Purpose::Result {
        check_matrix(&input.name, &shape_of(&file), options.chain_axis)?;
    }
    Size::default().add(&input.name, &shape_of(&file), options.chain_axis)?;
    Ok(vec![read(&input.name, "", file, purpose)?])
}

pub(super) fn decode_npz(input: Input, options: &ReadOptions, purpose: Purpose) -> Decoded<Vec<Array>> {
    let name = input.name.clone();
    let watch = input.watch;
    if input.is_seekable() {
        read_archive(&name, BufReader::new(File::open(&input.path)?), options, purpose, watch)
    } else {
        read_archive(&name, Cursor::new(input.bytes()?), options, purpose, watch)
    }
}

fn read_archive(
    file: &str,
    reader: impl Read + Seek,
    options: &ReadOptions,
    purpose: Purpose,
    watch: &Watch,
) -> Decoded<Vec<Array>> {
    let mut archive = ZipArchive::new(reader)?;
    let mut names = Vec::new();
    for entry in 0..archive.len() {
        let not_numpy =
            || Error::in_file(file, "this is a workbook or zip archive, not .npz; save or unpack it as CSV");
        names.push(archive.by_index_raw(entry)?.name()?.strip_suffix(".npy").ok_or_else(not_numpy)?.to_owned());
    }
    // All headers first, so that a size beyond the limits costs no reading.
    let mut reasons = purpose.unneeded(Layout::Archive, &names, options);
    let mut total = Size::default();
    for (entry, reason) in reasons.iter_mut().enumerate().filter(|(_, reason)| reason.is_none()) {
        let array = open(archive.by_index(entry)?)?;
        let is_needed = purpose == Purpose::Result || options.names_category(&names[entry]);
        let is_text =
            |kind| kind == TypeChar::Object || (matches!(kind, TypeChar::UnicodeStr | TypeChar::ByteStr) && !is_needed);
        if array.shape().is_empty() && purpose != Purpose::Result {
            *reason = Some(Reason::SingleValue);
        } else if matches!(array.dtype(), DType::Plain(element) if is_text(element.type_char())) {
            *reason = Some(Reason::Text);
        } else {
            total.add(file, &shape_of(&array), options.chain_axis)?;
        }
    }
    let read_entry = |(entry, (name, reason)): (usize, (String, Option<Reason>))| match reason {
        Some(reason) => Ok(Array::left_out(name, reason)),
        None => read(file, &name, open(watch.reader(archive.by_index(entry)?))?, purpose),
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

fn read(file: &str, name: &str, array: NpyFile<impl Read>, purpose: Purpose) -> Decoded<Array> {
    let which = if name.is_empty() { "its type".to_owned() } else { format!("in {}, the type", quoted(name)) };
    let message = format!("{which} {} is not plain real numbers; save it with .astype(float)", array.dtype().descr());
    let unsupported = || Err(Error::in_file(file, &message).into());
    let DType::Plain(element) = array.dtype() else { return unsupported() };
    let mut axes: Vec<Axis> = shape_of(&array).into_iter().map(Axis::plain).collect();
    let is_reversed = array.order() == Order::Fortran;
    let cells = match (element.type_char(), element.size_field()) {
        (TypeChar::Float, 8) => Cells::Numbers(widen(array, |value: f64| value)?),
        (TypeChar::Float, 4) => Cells::Numbers(widen::<f32, _>(array, f64::from)?),
        (TypeChar::Float, 2) => Cells::Numbers(widen::<npyz::half::f16, _>(array, f64::from)?),
        (TypeChar::Int, 8) => purpose.integers(widen(array, |value: i64| value)?),
        (TypeChar::Int, 4) => Cells::Whole(widen::<i32, _>(array, f64::from)?),
        (TypeChar::Int, 2) => Cells::Whole(widen::<i16, _>(array, f64::from)?),
        (TypeChar::Int, 1) => Cells::Whole(widen::<i8, _>(array, f64::from)?),
        (TypeChar::Uint, 8) => purpose.integers(widen(array, |value: u64| value)?),
        (TypeChar::Uint, 4) => Cells::Whole(widen::<u32, _>(array, f64::from)?),
        (TypeChar::Uint, 2) => Cells::Whole(widen::<u16, _>(array, f64::from)?),
        (TypeChar::Uint, 1) => Cells::Whole(widen::<u8, _>(array, f64::from)?),
        (TypeChar::Bool, 1) if purpose == Purpose::Result => Cells::Logical(widen::<bool, _>(array, f64::from)?),
        (TypeChar::Bool, 1) => Cells::Whole(widen::<bool, _>(array, f64::from)?),
        (TypeChar::UnicodeStr | TypeChar::ByteStr, ..=LONGEST_TEXT) if !name.is_empty() => {
            Cells::Text(widen(array, |text: String| text)?)
        }
        _ => return unsupported(),
    };
    if cells.len() != size(&axes) {
        return Err("an array's size differs from its shape".into());
    }
    let mut order: Vec<usize> = (0..axes.len()).collect();
    if is_reversed {
        axes.reverse();
        order.reverse();
    }
    Ok(Array { name: name.to_owned(), axes, cells }.with_first(&order))
}

fn widen<T: Deserialize, V>(array: NpyFile<impl Read>, convert: impl Fn(T) -> V) -> Decoded<Vec<V>> {
    let mut values = Vec::new();
    values.try_reserve_exact(array.len() as usize)?;
    for value in array.data::<T>()? {
        values.push(convert(value?));
    }
    Ok(values)
}
