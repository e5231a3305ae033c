//! Where the elements of an array lie along one of its axes.

use gibbsquad_io::seconds_of_date;

use crate::figure::Panel;

/// Text labels that begin with a digit, such as `2027Q1`, make a curve if there are so many.
const FEWEST_PERIODS: usize = 8;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Places {
    /// One for each label, in the labels' order.
    pub x: Vec<f64>,
    kind: Kind,
}

#[derive(Debug, Clone, PartialEq)]
enum Kind {
    Numbers,
    Times,
    Periods(Vec<String>),
}

impl Places {
    /// `None` if the labels have no order.
    pub fn of(labels: &[&str]) -> Option<Self> {
        let all = |read: fn(&str) -> Option<f64>| labels.iter().map(|label| read(label)).collect::<Option<Vec<f64>>>();
        if let Some(x) = all(number) {
            return Some(Self { x, kind: Kind::Numbers });
        }
        if let Some(x) = all(seconds_of_date) {
            return Some(Self { x, kind: Kind::Times });
        }
        let are_periods = labels.iter().all(|label| label.starts_with(|first: char| first.is_ascii_digit()));
        (are_periods && labels.len() >= FEWEST_PERIODS).then(|| Self {
            x: (0..labels.len()).map(|place| place as f64).collect(),
            kind: Kind::Periods(labels.iter().map(|&label| label.into()).collect()),
        })
    }

    pub fn are_times(&self) -> bool {
        self.kind == Kind::Times
    }

    /// Whether they only count the elements, from 0 or from 1.
    pub fn are_positions(&self) -> bool {
        self.kind == Kind::Numbers && self.x[0] <= 1.0 && self.x.windows(2).all(|pair| pair[1] == pair[0] + 1.0)
    }

    /// Puts them in order, and gives the labels' positions in that order.
    pub fn sort(&mut self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.x.len()).collect();
        order.sort_by(|&a, &b| self.x[a].total_cmp(&self.x[b]));
        self.x.sort_by(f64::total_cmp);
        order
    }

    /// An empty panel with these places on its x axis.
    pub fn panel(&self, x_label: &str, y_label: &str) -> Panel {
        let mut panel = Panel::new(x_label, y_label).x_range(self.x[0], self.x[self.x.len() - 1]);
        panel.x.is_time = self.are_times();
        if let Kind::Periods(labels) = &self.kind { panel.x_categories(labels.clone()) } else { panel }
    }
}

/// `y` and `2` for a name such as `y_2` or `y2`, and likewise for a date. A minus sign must follow a separator.
pub(super) fn split_ending(name: &str) -> Option<(&str, &str)> {
    const SEPARATORS: [char; 3] = ['.', '_', ' '];
    let name = name.trim_end_matches('.');
    let can_start = |(stem, ending): &(&str, &str)| {
        let is_signed = ending.starts_with('-') && (stem.is_empty() || stem.ends_with(SEPARATORS));
        is_signed || ending.starts_with(|first: char| first.is_ascii_digit())
    };
    let mut splits = name.char_indices().map(|(at, _)| name.split_at(at)).filter(can_start);
    let (stem, ending) = splits.find(|(_, ending)| number(ending).or(seconds_of_date(ending)).is_some())?;
    Some((stem.trim_end_matches(SEPARATORS), ending))
}

fn number(label: &str) -> Option<f64> {
    label.parse().ok().filter(|value: &f64| value.is_finite())
}
