//! Curves on each run's own times, brought to common ones.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::interpolation::resample;
use super::rounding::place_of;
use super::rows::{Identity, Rows, identity, present};
use crate::array::{Array, Axis};
use crate::dates::{seconds_of_date, spell_microseconds, spell_time};
use crate::error::{Error, Result, listed, quoted};
use crate::results::keys::is_coordinate;

/// If all runs have this share of a usual run's times, those are taken and nothing is interpolated.
const ENOUGH_SHARED: f64 = 0.75;

/// The most steps of a grid that is made up.
const MOST_STEPS: usize = 500;

/// One array of one run, along one of its axes.
struct Curve {
    row: usize,
    array: usize,
    /// In rising order, and the place along the axis of each.
    times: Vec<f64>,
    order: Vec<usize>,
}

/// The notes say which curves were changed, and how.
pub(super) fn make_common(runs: &mut Rows<'_>) -> Result<Vec<String>> {
    let mut by_note: BTreeMap<String, Vec<String>> = BTreeMap::new();
    // By run and place. Changing the runs themselves would first copy each of their labels.
    let mut changed: HashMap<(usize, usize), Array> = HashMap::new();
    for ((variable, axis), members) in unsettled(runs) {
        let array_at = |&(row, array): &(usize, usize)| &runs[row].as_deref().unwrap_or_default()[array];
        let axes: Vec<&Axis> = members.iter().map(|member| &array_at(member).axes[axis]).collect();
        let are_dates = axes[0].labels.as_ref().is_some_and(|labels| number_of(&labels[0]).is_none());
        let curve = |(&(row, array), axis): (&(usize, usize), &&Axis)| Curve::of(row, array, axis, are_dates);
        let Some(curves) = members.iter().zip(&axes).map(curve).collect::<Option<Vec<Curve>>>() else { continue };
        let name = axes[0].name.clone();
        let has_fractions = curves.iter().flat_map(|curve| &curve.times).any(|time| time.fract() != 0.0);
        if !(are_dates || has_fractions || name.as_deref().is_some_and(is_coordinate)) {
            continue;
        }
        let grid = Grid::of(&curves, are_dates)
            .map_err(|cause| Error::new(format!("output {}: {cause}", quoted(&variable))))?;
        let labels: Vec<String> = grid.times.iter().map(|&time| spell(time, are_dates)).collect();
        let common = Axis { length: labels.len(), name, labels: Some(labels) };
        for curve in &curves {
            let place = (curve.row, curve.array);
            let array = changed.get(&place).unwrap_or_else(|| array_at(&place));
            let cells = resample(array, axis, &curve.order, &curve.times, &grid.times);
            let axes = array.axes.iter().enumerate().map(|(at, own)| if at == axis { &common } else { own }.clone());
            changed.insert(place, Array { name: array.name.clone(), axes: axes.collect(), cells });
        }
        if let Some(note) = grid.note {
            by_note.entry(note).or_default().push(variable);
        }
    }
    for row in BTreeSet::from_iter(changed.keys().map(|&(row, _)| row)) {
        let arrays = runs[row].as_deref().unwrap_or_default().iter().enumerate();
        runs[row] =
            Some(arrays.map(|(at, array)| changed.remove(&(row, at)).unwrap_or_else(|| array.clone())).collect());
    }
    Ok(by_note.into_iter().map(|(note, variables)| format!("{}: {note}", listed(&variables))).collect())
}

/// Each variable and axis along which some runs differ, with the run and place of each of its arrays.
fn unsettled(runs: &Rows<'_>) -> BTreeMap<(String, usize), Vec<(usize, usize)>> {
    let mut firsts: HashMap<Identity, &Array> = HashMap::new();
    let mut unsettled: BTreeMap<(String, usize), Vec<(usize, usize)>> = BTreeMap::new();
    let arrays =
        || present(runs).flat_map(|(row, arrays)| arrays.iter().enumerate().map(move |(at, array)| (row, at, array)));
    for (.., array) in arrays().filter(|(.., array)| array.cells.len() > 1) {
        let first = *firsts.entry(identity(array)).or_insert(array);
        for (axis, (own, other)) in array.axes.iter().zip(&first.axes).enumerate() {
            if own != other && own.name == other.name {
                unsettled.entry((array.name.clone(), axis)).or_default();
            }
        }
    }
    for ((variable, axis), members) in &mut unsettled {
        let is_member =
            |array: &Array| array.name == *variable && array.axes.get(*axis).is_some_and(|it| it.length > 1);
        members.extend(arrays().filter(|(.., array)| is_member(array)).map(|(row, at, _)| (row, at)));
    }
    unsettled.retain(|_, members| !members.is_empty());
    unsettled
}

/// A number, or the seconds of a duration as pandas spells it: `2 days 01:30:00.5`.
fn number_of(label: &str) -> Option<f64> {
    if let Ok(number) = label.parse() {
        return Some(number);
    }
    let (days, clock) = label.split_once(" days ")?;
    let seconds = clock.split(':').try_fold(0.0, |total, part| Some(60.0 * total + part.parse::<f64>().ok()?))?;
    Some(86_400.0 * days.parse::<f64>().ok()? + seconds)
}

impl Curve {
    /// `None` unless the labels are all numbers, or all dates.
    fn of(row: usize, array: usize, axis: &Axis, are_dates: bool) -> Option<Self> {
        let read = |label: &String| if are_dates { seconds_of_date(label) } else { number_of(label) };
        let times: Vec<f64> = match &axis.labels {
            Some(labels) => {
                labels.iter().map(|label| read(label).filter(|time| time.is_finite())).collect::<Option<_>>()?
            }
            None => axis
                .name
                .as_deref()
                .is_some_and(is_coordinate)
                .then(|| (0..axis.length).map(|at| at as f64).collect())?,
        };
        let mut order: Vec<usize> = (0..times.len()).rev().collect();
        order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        order.dedup_by_key(|at| times[*at]);
        Some(Self { row, array, times: order.iter().map(|&at| times[at]).collect(), order })
    }

    fn start(&self) -> f64 {
        self.times[0]
    }

    fn end(&self) -> f64 {
        self.times[self.times.len() - 1]
    }
}

struct Grid {
    times: Vec<f64>,
    note: Option<String>,
}

impl Grid {
    fn of(curves: &[Curve], are_dates: bool) -> std::result::Result<Self, String> {
        let spell = |time: f64| spell(time, are_dates);
        let by = |end: fn(&Curve) -> f64| move |a: &&Curve, b: &&Curve| end(a).total_cmp(&end(b));
        let latest = curves.iter().max_by(by(Curve::start)).unwrap_or(&curves[0]);
        let shortest = curves.iter().min_by(by(Curve::end)).unwrap_or(&curves[0]);
        let (start, end) = (latest.start(), shortest.end());
        if start >= end {
            return Err(format!(
                "the runs' times differ, with no range in common: node {} ends at {}, and node {} starts at {}",
                shortest.row + 1,
                spell(end),
                latest.row + 1,
                spell(start)
            ));
        }
        let shared = shared_times(curves);
        if curves.iter().all(|curve| curve.times.len() == shared.len()) {
            return Ok(Self { times: shared, note: None });
        }
        let within =
            |curve: &Curve| Vec::from_iter(curve.times.iter().copied().filter(|time| (start..=end).contains(time)));
        let mut own: Vec<Vec<f64>> = curves.iter().map(within).collect();
        own.sort_by_key(Vec::len);
        let usual = &own[own.len() / 2];
        let (times, mut note) = if shared.len() > 2 && shared.len() as f64 >= ENOUGH_SHARED * usual.len() as f64 {
            let note = format!("only the {} times that all runs have are kept", shared.len());
            (shared, note)
        } else {
            let times = even_times(start, end, usual, are_dates);
            let note = format!(
                "each curve was interpolated to {} common ones, with an error that no interval counts",
                times.len()
            );
            (times, note)
        };
        note = format!("the runs' times differ, so from {} to {} {note}", spell(start), spell(end));
        if let Some(longest) = curves.iter().max_by(by(Curve::end)).filter(|it| it.end() - end > 0.01 * (end - start)) {
            note += &format!(". Node {} ends there, though others go on to {}", shortest.row + 1, spell(longest.end()));
        }
        Ok(Self { times, note: Some(note) })
    }
}

/// The times that all curves have, each as the shortest of its spellings.
fn shared_times(curves: &[Curve]) -> Vec<f64> {
    let in_all = |&time: &f64| {
        let found = curves.iter().map(|curve| Some(curve.times[place_of(time, &curve.times)?]));
        let mut found = found.collect::<Option<Vec<f64>>>()?;
        found.dedup();
        found.into_iter().min_by_key(|&time| spell_time(time).len())
    };
    let mut shared: Vec<f64> = curves[0].times.iter().filter_map(in_all).collect();
    shared.dedup();
    shared
}

/// Round times within a range, about as dense as the `usual` ones, and spaced by factors if those crowd at the start.
fn even_times(start: f64, end: f64, usual: &[f64], are_dates: bool) -> Vec<f64> {
    let range = end - start;
    let is_crowded = usual.len() > 8 && usual[usual.len() / 2] - start < 0.05 * range && start >= 0.0 && !are_dates;
    let inner: Vec<f64> = if is_crowded {
        let least = usual.iter().find(|&&time| time > 0.0).unwrap_or(&end);
        let decades = least.log10().floor() as i32..=end.log10().ceil() as i32;
        decades.flat_map(|decade| [1.0, 1.5, 2.0, 3.0, 5.0, 7.0].map(|digit| digit * 10_f64.powi(decade))).collect()
    } else {
        let step = round_step(range / usual.len().clamp(4, MOST_STEPS) as f64, are_dates);
        let first = (start / step).ceil();
        (0..=(range / step) as usize).map(|k| (first + k as f64) * step).collect()
    };
    let margin = 1e-9 * if is_crowded { start } else { range };
    let is_inside = |&time: &f64| time > start + margin && time < end * (1.0 - 1e-9 * end.signum());
    [start].into_iter().chain(inner.into_iter().filter(is_inside)).chain([end]).collect()
}

/// The nearest of 1, 2 and 5 times a power of ten, or of a clock's own steps.
fn round_step(step: f64, are_dates: bool) -> f64 {
    const DAY: f64 = 86_400.0;
    let unit = if are_dates && step > DAY { DAY } else { 1.0 };
    let decade = unit * 10_f64.powf((step / unit).log10().floor());
    let steps = match are_dates && (10.0..=DAY).contains(&step) {
        true => vec![10.0, 30.0, 60.0, 300.0, 900.0, 3600.0, 10_800.0, 21_600.0, DAY],
        false => [1.0, 2.0, 5.0, 10.0].map(|digit| digit * decade).into(),
    };
    steps.into_iter().min_by(|a, b| (a / step).ln().abs().total_cmp(&(b / step).ln().abs())).unwrap_or(step)
}

fn spell(time: f64, is_date: bool) -> String {
    is_date.then(|| spell_microseconds((time * 1e6).round() as i64)).flatten().unwrap_or_else(|| spell_time(time))
}
