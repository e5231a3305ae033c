//! Putting the results of many runs together, matched by name, label and time.

mod axes;
mod interpolation;
mod misfits;
mod rounding;
mod rows;
mod stack;
mod times;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use gibbsquad_core::Column;

use self::rows::{Rows, present};
use self::stack::{Key, are_laid_out_alike, elements};
pub use self::stack::{layout_difference, stack};
use crate::array::{Array, Cells};
use crate::error::{Result, listed};
use crate::input::check_shape;

/// What [`gather`] returns.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Gathered {
    /// Those that have a value in some run, in the order in which they first come.
    pub outputs: Vec<GatheredOutput>,
    /// For each array that names some of its axes, those names.
    pub axis_names: BTreeMap<String, Vec<Option<String>>>,
    /// The runs that cannot be matched with most, each with how it differs. They count as absent.
    pub misfits: Vec<(usize, String)>,
    /// What was done to match the others.
    pub notes: Vec<String>,
}

/// One output of all runs.
#[derive(Debug, Clone, PartialEq)]
pub struct GatheredOutput {
    /// Its variable and labels.
    pub column: Column,
    /// With NaN where a run lacks it.
    pub values: Vec<f64>,
    /// Whether it was given as true and false.
    pub is_logical: bool,
}

/// Puts curves on common times, and says what that took.
///
/// # Errors
///
/// If the runs' times have no range in common.
pub fn align(runs: &mut Rows<'_>) -> Result<Vec<String>> {
    axes::join_named_times(runs);
    let mut notes = axes::label_by_siblings(runs);
    notes.extend(times::make_common(runs)?);
    Ok(notes)
}

/// Each output in each of the `runs`, after [`align`]. One that a run lacks is a gap there.
///
/// # Errors
///
/// As [`align`], and beyond the limits of size.
pub fn gather(file: &str, runs: &[Option<&[Array]>]) -> Result<Gathered> {
    let mut runs: Vec<Option<Cow<[Array]>>> = runs.iter().map(|run| run.map(Cow::Borrowed)).collect();
    let notes = align(&mut runs)?;
    let mut gathered = Gathered { notes, misfits: misfits::find(&runs), ..Gathered::default() };
    for &(row, _) in &gathered.misfits {
        runs[row] = None;
    }
    let mut places: HashMap<Key, usize> = HashMap::new();
    let mut latest: (&[Array], Vec<usize>) = (&[], Vec::new());
    for (row, arrays) in present(&runs) {
        if !are_laid_out_alike(arrays, latest.0) {
            latest = (arrays, gathered.places_of(file, arrays, runs.len(), &mut places)?);
        }
        let mut places = latest.1.iter();
        for array in arrays {
            for (&value, &place) in array.cells.numbers().unwrap_or_default().iter().zip(&mut places) {
                let output = &mut gathered.outputs[place];
                output.values[row] = if value.is_finite() { value } else { f64::NAN };
                output.is_logical |= matches!(array.cells, Cells::Logical(_));
            }
        }
    }
    gathered.settle();
    Ok(gathered)
}

impl Gathered {
    /// The output for each element of these arrays, which is added if it is new.
    fn places_of(
        &mut self,
        file: &str,
        arrays: &[Array],
        rows: usize,
        known: &mut HashMap<Key, usize>,
    ) -> Result<Vec<usize>> {
        for array in arrays.iter().filter(|array| array.axes.iter().any(|axis| axis.name.is_some())) {
            let names = || array.axes.iter().map(|axis| axis.name.clone()).collect();
            self.axis_names.entry(array.name.trim().to_owned()).or_insert_with(names);
        }
        let mut places = Vec::new();
        for (key, column) in elements(arrays) {
            let place = *known.entry(key).or_insert(self.outputs.len());
            if place == self.outputs.len() {
                check_shape(file, rows, place + 1)?;
                let column = Column { is_whole: false, ..column };
                self.outputs.push(GatheredOutput { column, values: vec![f64::NAN; rows], is_logical: false });
            }
            places.push(place);
        }
        Ok(places)
    }

    fn settle(&mut self) {
        let has_values = |output: &GatheredOutput| output.values.iter().any(|value| !value.is_nan());
        let (outputs, empty): (Vec<_>, Vec<_>) = std::mem::take(&mut self.outputs).into_iter().partition(has_values);
        let variables: HashSet<&String> = outputs.iter().map(|output| &output.column.variable).collect();
        // A lone null stands for a whole array that other runs have.
        let is_lost = |column: &&Column| !column.index.is_empty() || !variables.contains(&column.variable);
        let lost: Vec<String> =
            empty.iter().map(|output| &output.column).filter(is_lost).map(Column::to_string).collect();
        self.notes
            .extend((!lost.is_empty()).then(|| format!("{}: left out, with no number in any run", listed(&lost))));
        self.outputs = outputs;
        for output in &mut self.outputs {
            output.is_logical &= output.values.iter().all(|&value| value == 0.0 || value == 1.0 || value.is_nan());
        }
    }
}
