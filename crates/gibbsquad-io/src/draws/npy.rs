//! NumPy's `.npy`: one array of draws × parameters.

use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};

use super::{Column, Decoded};
use crate::error::Error;
use crate::input::check_shape;
use crate::names::numbered_names;

pub(super) fn decode(file: &str, bytes: Vec<u8>) -> Decoded {
    let refuse = |message: String| -> Decoded { Err(Error::in_file(file, message).into()) };
    // The library allocates whatever header length the file claims.
    if let Some(&[2 | 3, _, a, b, c, d]) = bytes.get(6..12)
        && u32::from_le_bytes([a, b, c, d]) as usize > bytes.len()
    {
        return Err("the header is longer than the file".into());
    }
    let array = NpyFile::new(&bytes[..])?;
    let (rows, width) = match *array.shape() {
        [rows] => (rows as usize, 1),
        [rows, width] => (rows as usize, width as usize),
        [] => return refuse("it holds a single value, not an array of draws".to_owned()),
        ref shape => {
            return refuse(format!(
                "the array has {} axes {shape:?}, and which is the chain is ambiguous; save each chain as its own \
                 (draws, parameters) file, or join them with a.reshape(-1, a.shape[-1])",
                shape.len()
            ));
        }
    };
    check_shape(file, rows, width)?;
    let unsupported =
        format!("its type {} is not plain real numbers; save it with .astype(float)", array.dtype().descr());
    let DType::Plain(element) = array.dtype() else { return refuse(unsupported) };
    let (row_step, column_step) = if array.order() == Order::Fortran { (1, rows) } else { (width, 1) };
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
        _ => return refuse(unsupported),
    }?;
    drop(bytes);
    let column = |column| Column::Numbers((0..rows).map(|row| values[row * row_step + column * column_step]).collect());
    Ok(numbered_names(width).into_iter().zip((0..width).map(column)).collect())
}

fn widen<T: Deserialize>(
    array: NpyFile<&[u8]>,
    to_f64: impl Fn(T) -> f64,
) -> Result<Vec<f64>, Box<dyn std::error::Error>> {
    Ok(array.data::<T>()?.map(|value| value.map(&to_f64)).collect::<std::io::Result<_>>()?)
}
