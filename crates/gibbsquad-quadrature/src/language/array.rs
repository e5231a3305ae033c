//! Arrays whose axes are matched by their labels.

use std::collections::{HashMap, HashSet};

use gibbsquad_core::{Column, Label};

use super::Value;
use crate::wording::named;

/// The most elements in an array that an expression makes.
const MOST_ELEMENTS: usize = 200_000;

/// The cause of an error, which the caller gives a place in the text.
pub(crate) type Worked<T> = Result<T, String>;

/// One axis of an array.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Axis {
    /// Its name, if it has one.
    pub name: Option<String>,
    /// Its labels.
    pub labels: Vec<String>,
    /// Whether it holds the values of a constant. Such axes come last.
    pub is_swept: bool,
}

/// A single value has no axes.
#[derive(Debug, Clone)]
pub(crate) struct Array {
    pub axes: Vec<Axis>,
    /// Row-major.
    pub elements: Vec<Value>,
}

/// For one axis of an array, the axis of a larger one that it matches, and its own place for each place along that.
type Match = (usize, Vec<usize>);

impl Axis {
    fn is_like(&self, other: &Self) -> bool {
        if self.is_swept || other.is_swept {
            return self == other;
        }
        self.labels.len() == other.labels.len()
            && (self.labels == other.labels
                || self.labels.iter().collect::<HashSet<_>>() == other.labels.iter().collect())
    }

    /// The place of a label. `2.0` finds `2`.
    fn place_of(&self, label: &str) -> Option<usize> {
        let number = label.parse::<f64>().ok();
        let by_number = || self.labels.iter().position(|own| number.is_some() && own.parse().ok() == number);
        self.labels.iter().position(|own| own == label).or_else(by_number)
    }
}

impl Array {
    pub fn single(value: Value) -> Self {
        Self { axes: Vec::new(), elements: vec![value] }
    }

    /// From the `elements` of one variable, in any order. `None` if they leave holes.
    pub(super) fn of_columns(elements: &[(&Column, &Value)], axis_names: &[Option<String>]) -> Option<Self> {
        let rank = elements[0].0.index.len();
        let axis = |axis: usize| {
            let mut labels: Vec<&Label> = elements.iter().filter_map(|(column, _)| column.index.get(axis)).collect();
            labels.sort_by_key(|label| label.position);
            labels.dedup();
            let labels = labels.into_iter().map(|label| label.text.clone()).collect();
            Axis { name: axis_names.get(axis).cloned().flatten(), labels, is_swept: false }
        };
        let axes: Vec<Axis> = (0..rank).map(axis).collect();
        let mut sorted = elements.to_vec();
        sorted.sort_by_cached_key(|(column, _)| column.index.iter().map(|label| label.position).collect::<Vec<_>>());
        let is_full = size_of(&axes) == elements.len() && elements.iter().all(|(column, _)| column.index.len() == rank);
        is_full.then(|| Self { axes, elements: sorted.into_iter().map(|(_, value)| value.clone()).collect() })
    }

    /// Each element's label on each axis.
    pub fn indices(&self) -> impl Iterator<Item = Vec<Label>> {
        let label = |(axis, position): (&Axis, usize)| Label { text: axis.labels[position].clone(), position };
        places_in(&self.axes).map(move |places| self.axes.iter().zip(places).map(label).collect())
    }

    /// The number of axes that are not swept.
    pub fn own_rank(&self) -> usize {
        self.axes.iter().filter(|axis| !axis.is_swept).count()
    }

    /// A `function` of the elements of some `arrays` that have the same labels. One of them has the own axes of all.
    pub fn zip(arrays: &[Self], mut function: impl FnMut(&[&Value]) -> Worked<Value>) -> Worked<Self> {
        let widest = arrays.iter().rev().max_by_key(|array| array.own_rank());
        let mut axes = widest.map_or(Vec::new(), |array| array.axes[..array.own_rank()].to_vec());
        for axis in arrays.iter().flat_map(|array| &array.axes[array.own_rank()..]) {
            if !axes.contains(axis) {
                axes.push(axis.clone());
            }
        }
        check_size(&axes)?;
        let matches: Vec<Vec<Match>> = arrays.iter().map(|array| array.matches_in(&axes)).collect::<Worked<_>>()?;
        let element = |places: Vec<usize>| {
            let of_array = |(array, matches): (&'_ Self, &Vec<Match>)| {
                array.offset(matches.iter().map(|(axis, own)| own[places[*axis]]))
            };
            let offsets = arrays.iter().zip(&matches).map(of_array);
            function(&arrays.iter().zip(offsets).map(|(array, at)| &array.elements[at]).collect::<Vec<_>>())
        };
        Ok(Self { elements: places_in(&axes).map(element).collect::<Worked<_>>()?, axes })
    }

    fn matches_in(&self, axes: &[Axis]) -> Worked<Vec<Match>> {
        let are_in_order = self.own_rank() == axes.iter().filter(|axis| !axis.is_swept).count()
            && self.axes.iter().zip(axes).all(|(ours, theirs)| ours.is_swept || ours.is_like(theirs));
        let mut matches: Vec<Match> = Vec::new();
        for (place, axis) in self.axes.iter().enumerate() {
            let is_free = |other: &usize| axes[*other].is_like(axis) && matches.iter().all(|taken| taken.0 != *other);
            let free: Vec<usize> = (0..axes.len()).filter(is_free).collect();
            let namesake = free.iter().find(|&&other| axis.name.is_some() && axes[other].name == axis.name);
            let other = match (namesake, &free[..]) {
                (Some(&other), _) | (None, &[other]) => other,
                (None, _) if are_in_order && free.contains(&place) => place,
                (None, []) => {
                    let theirs: Vec<String> =
                        axes.iter().filter(|it| !it.is_swept).map(|it| named(&it.labels)).collect();
                    let (ours, theirs) = (named(&axis.labels), theirs.join("] × ["));
                    return Err(format!("arrays are matched by label, but one has [{ours}] and another [{theirs}]"));
                }
                (None, _) => {
                    return Err(format!(
                        "two axes have the labels [{}], so either could be meant",
                        named(&axis.labels)
                    ));
                }
            };
            let places: HashMap<&String, usize> = axis.labels.iter().zip(0..).collect();
            matches.push((other, axes[other].labels.iter().map(|label| places[label]).collect()));
        }
        Ok(matches)
    }

    fn offset(&self, places: impl Iterator<Item = usize>) -> usize {
        self.axes.iter().zip(places).fold(0, |offset, (axis, place)| offset * axis.labels.len() + place)
    }

    /// The other axes, and for each place on those, the elements along the axes that `are_gathered`.
    pub fn gathered(&self, are_gathered: impl Fn(usize) -> bool) -> (Vec<Axis>, Vec<Vec<&Value>>) {
        let kept: Vec<usize> = (0..self.axes.len()).filter(|&axis| !are_gathered(axis)).collect();
        let outer = Self { axes: kept.iter().map(|&axis| self.axes[axis].clone()).collect(), elements: Vec::new() };
        let mut groups = vec![Vec::new(); size_of(&outer.axes)];
        for (places, element) in places_in(&self.axes).zip(&self.elements) {
            groups[outer.offset(kept.iter().map(|&axis| places[axis]))].push(element);
        }
        (outer.axes, groups)
    }

    /// The part with these `labels`. With one for each axis, `:` takes a whole axis. With fewer, each finds its own.
    pub(super) fn select(&self, labels: &[String]) -> Worked<Self> {
        let is_whole = |label: &String| label == ":" || label.is_empty();
        let is_in_order = labels.len() >= self.own_rank() || labels.iter().any(is_whole);
        if labels.len() > self.axes.len() {
            return Err(format!("it has {} axes, and not {}", self.axes.len(), labels.len()));
        }
        let mut chosen: Vec<Option<usize>> = vec![None; self.axes.len()];
        for (place, label) in labels.iter().enumerate().filter(|(_, label)| !is_whole(label)) {
            let open: Vec<usize> = if is_in_order {
                vec![place]
            } else {
                (0..self.own_rank()).filter(|&it| chosen[it].is_none()).collect()
            };
            let found = |&axis: &usize| Some((axis, self.axes[axis].place_of(label)?));
            match open.iter().filter_map(found).collect::<Vec<_>>()[..] {
                [(axis, place)] => chosen[axis] = Some(place),
                [] => {
                    let labels = named(open.iter().flat_map(|&axis| &self.axes[axis].labels));
                    return Err(format!("there is no label {label:?} here, only {labels}"));
                }
                _ => return Err(format!("two axes have the label {label:?}; give each its label, or : for all of it")),
            }
        }
        let is_chosen =
            |places: &Vec<usize>| chosen.iter().zip(places).all(|(one, &place)| one.is_none_or(|it| it == place));
        let elements = places_in(&self.axes).zip(&self.elements).filter(|(places, _)| is_chosen(places));
        Ok(Self {
            elements: elements.map(|(_, element)| element.clone()).collect(),
            axes: self
                .axes
                .iter()
                .zip(&chosen)
                .filter(|(_, one)| one.is_none())
                .map(|(axis, _)| axis.clone())
                .collect(),
        })
    }

    /// These `items` side by side, along a last own axis with these `labels`.
    pub(super) fn stack(items: &[Self], labels: Vec<String>) -> Worked<Self> {
        let mut rows: Vec<Vec<Value>> = Vec::new();
        let mut stacked = Self::zip(items, |values| {
            rows.push(values.iter().copied().cloned().collect());
            Ok(values[0].clone())
        })?;
        let rank = stacked.own_rank();
        let swept = size_of(&stacked.axes[rank..]);
        stacked.axes.insert(rank, Axis { name: None, labels, is_swept: false });
        check_size(&stacked.axes)?;
        stacked.elements.clear();
        for block in rows.chunks(swept) {
            for item in 0..items.len() {
                stacked.elements.extend(block.iter().map(|row| row[item].clone()));
            }
        }
        Ok(stacked)
    }
}

pub(super) fn size_of(axes: &[Axis]) -> usize {
    axes.iter().fold(1, |size, axis| size.saturating_mul(axis.labels.len()))
}

pub(super) fn check_size(axes: &[Axis]) -> Worked<()> {
    match size_of(axes) {
        size if size > MOST_ELEMENTS => Err(format!("this has {size} elements, and the limit is {MOST_ELEMENTS}")),
        _ => Ok(()),
    }
}

/// Each element's place along each of the `axes`, row-major.
pub(crate) fn places_in(axes: &[Axis]) -> impl Iterator<Item = Vec<usize>> {
    (0..size_of(axes)).map(move |mut offset| {
        let mut places = vec![0; axes.len()];
        for (place, axis) in places.iter_mut().zip(axes).rev() {
            *place = offset % axis.labels.len();
            offset /= axis.labels.len();
        }
        places
    })
}
