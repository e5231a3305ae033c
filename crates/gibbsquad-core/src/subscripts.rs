//! The one place where variables and labels are read from names.

use std::collections::{HashMap, HashSet};

use crate::{Column, Label};

/// A name in its parts.
struct Element<'a> {
    variable: &'a str,
    /// All that stands between the brackets.
    subscript: &'a str,
    labels: Vec<&'a str>,
}

pub fn parse_all(names: &[&str]) -> Vec<Column> {
    let mut columns: Vec<Column> = names.iter().map(|&name| Column::scalar(name)).collect();
    let mut arrays: HashMap<&str, (Vec<usize>, Vec<Element>)> = HashMap::new();
    for (position, name) in names.iter().enumerate() {
        if let Some(element) = bracketed(name).or_else(|| dotted(name)) {
            let (positions, elements) = arrays.entry(element.variable).or_default();
            positions.push(position);
            elements.push(element);
        }
    }
    for (variable, (positions, mut elements)) in arrays {
        if commas_belong_to_labels(&elements) {
            for element in &mut elements {
                element.labels = vec![element.subscript];
            }
        }
        let axes = axes_of(&elements);
        for (position, element) in positions.into_iter().zip(elements) {
            let label = |(&text, axis): (&&str, &Axis)| Label { text: text.to_owned(), position: axis[text] };
            let index = element.labels.iter().zip(&axes).map(label).collect();
            columns[position] = Column { index, ..Column::scalar(variable) };
        }
    }
    columns
}

/// The trimmed parts of `text` between the commas that no bracket encloses.
pub fn split_at_outer_commas(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let is_outer_comma = move |character| {
        match character {
            '[' | '(' => depth += 1,
            ']' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == ',' && depth == 0
    };
    text.split(is_outer_comma).map(str::trim)
}

/// `S[1,2]`. A comma within further brackets, as in `risk[(0, 40]]`, is part of a label.
fn bracketed(name: &str) -> Option<Element<'_>> {
    let (variable, subscript) = name.strip_suffix(']')?.split_once('[')?;
    // `S[1][2]` has two axes too.
    let axes: Vec<&str> = subscript.split("][").collect();
    let labels = if axes.len() > 1 { axes } else { split_at_outer_commas(subscript).collect() };
    (!variable.is_empty() && !subscript.is_empty()).then_some(Element { variable, subscript, labels })
}

/// Stan's `S.1.2`, and `S.1.2.`, which is what R makes of `S[1,2]`.
fn dotted(name: &str) -> Option<Element<'_>> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let name = name.strip_suffix('.').unwrap_or(name);
    let mut variable = name;
    while let Some((stem, _)) = variable.rsplit_once('.').filter(|(stem, last)| !stem.is_empty() && is_number(last)) {
        variable = stem;
    }
    let subscript = name.get(variable.len() + 1..)?;
    Some(Element { variable, subscript, labels: subscript.split('.').collect() })
}

/// Whether these are labels such as `Austin, TX`: words that, split at their commas, would make no proper grid.
fn commas_belong_to_labels(elements: &[Element]) -> bool {
    let is_word = |label: &&str| label.parse::<f64>().is_err();
    let is_prose = |element: &Element| element.subscript.contains(", ") && element.labels.iter().any(is_word);
    if !elements.iter().any(is_prose) {
        return false;
    }
    let axes = axes_of(elements);
    let cells = axes.iter().fold(1_usize, |cells, axis| cells.saturating_mul(axis.len()));
    let is_grid = cells == elements.len() && elements.iter().all(|element| element.labels.len() == axes.len());
    !is_grid || axes.iter().any(|axis| axis.len() == 1 && axis.keys().all(is_word))
}

/// Each label's position.
type Axis<'a> = HashMap<&'a str, usize>;

fn axes_of<'a>(elements: &[Element<'a>]) -> Vec<Axis<'a>> {
    let mut axes: Vec<(Vec<&str>, HashSet<&str>)> = Vec::new();
    for element in elements {
        axes.resize_with(axes.len().max(element.labels.len()), Default::default);
        for (&label, (labels, seen)) in element.labels.iter().zip(&mut axes) {
            if seen.insert(label) {
                labels.push(label);
            }
        }
    }
    let numbered = |(mut labels, _): (Vec<&'a str>, _)| {
        if labels.iter().all(|label| label.parse::<i64>().is_ok()) {
            labels.sort_by_cached_key(|label| label.parse::<i64>().ok());
        }
        labels.into_iter().zip(0..).collect()
    };
    axes.into_iter().map(numbered).collect()
}
