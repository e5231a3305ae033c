//! Which columns of a table say what each row is for: a time, a date, a place or a name. All heuristic.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::lines::pattern;
use super::printed::TableColumn;
use crate::array::Cells;
use crate::dates::seconds_of_date;
use crate::error::quoted;
use crate::names::IndexName;

/// Any of these names may have a unit after it.
fn name_pattern(names: &str) -> Regex {
    let unit = r"([ _./-]+(s|sec|seconds|ms|us|ns|min|h|hr|hours|d|days|y|yr|years|m|mm|cm|km|nm|hz))?\s*([(\[].*)?";
    pattern(&format!("(?i)^({names}){unit}$"))
}

/// A capital T is more often a temperature.
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let units = "(year|yr|quarter|month|week|day|doy|hour|minute|second|sec|cycle|period|step|tick|generation)s?";
    name_pattern(&format!(
        "(?-i:t)|tvec|ts|m?jd|elapsed([ _.]?time)?|zeit|temps|tiempo|((sim|simulation|model|step)[ _.]?)?(times?|date|{units})|time[ _.]?(step|stamp)|datetime"
    ))
});
/// These count a solver's steps, so a true time beside them goes first.
static COUNTER: LazyLock<Regex> = LazyLock::new(|| name_pattern("((time|sim|model)[ _.]?)?(step|tick|cycle)s?"));
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    name_pattern(
        "x|y|z|r|depth|distance|position|radius|lat|lon|latitude|longitude|freq|frequency|wavelength|age|dose|.*sweep",
    )
});
static NUMBERING: LazyLock<Regex> =
    LazyLock::new(|| name_pattern("id|.*[ _.]id|key|node|element|cell|station|site|well|layer|mode|bin|group"));

pub(crate) fn is_time(name: &str) -> bool {
    TIME.is_match(name.trim())
}

/// Whether it names something along which a curve can be interpolated.
pub(crate) fn is_coordinate(name: &str) -> bool {
    is_time(name) || PLACE.is_match(name.trim())
}

/// Whether some columns of a table of several rows are their key, or should be.
pub fn has_keys(columns: &[TableColumn]) -> bool {
    !matches!(Keys::find(columns), Ok(None))
}

/// Whether a column of text is among them.
pub fn has_text_key(columns: &[TableColumn]) -> bool {
    matches!(Keys::find(columns), Ok(Some(Keys(keys))) if keys.iter().any(|&k| columns[k].1.numbers().is_none()))
}

/// Whether it only numbers the rows, as R, pandas and ngspice do.
pub(super) fn is_row_number((name, cells): &TableColumn) -> bool {
    let is_whole = cells.numbers().is_some_and(|all| all.iter().all(|value| value.is_nan() || value.fract() == 0.0));
    is_whole && IndexName::of(name).is_some_and(|kind| kind != IndexName::Possible)
}

/// Positions among the columns. The last is the axis of the curves.
pub(super) struct Keys(pub Vec<usize>);

impl Keys {
    /// `None` if no column is seen to be one. The error says why a time that repeats cannot be.
    pub fn find(columns: &[TableColumn]) -> Result<Option<Self>, String> {
        let rows = columns.first().map_or(0, |(_, cells)| cells.len());
        if rows < 2 || columns.iter().any(|(_, cells)| cells.len() != rows) {
            return Ok(None);
        }
        let table = Table { columns, rows };
        let usable: Vec<usize> = (0..columns.len()).filter(|&k| table.can_be_key(k)).collect();
        // A curve needs a column beside its keys.
        let leaves_values = |keys: &[usize]| {
            let has_values = |k: usize| !table.is_text(k) && !is_row_number(&columns[k]);
            (0..columns.len()).any(|k| !keys.contains(&k) && has_values(k))
        };
        let mut named: Vec<usize> = usable.iter().copied().filter(|&k| table.is_text(k) || table.is_time(k)).collect();
        named.sort_by_key(|&k| COUNTER.is_match(columns[k].0.trim()));
        // A day of the month is unique in a short table, but not in order.
        let is_part = |k: usize| !table.is_text(k) && !table.is_monotone(&[], k) && (0..k).any(|it| table.is_time(it));
        let is_enough = |&k: &usize| (table.is_unique(&[k]) && !is_part(k)) || table.is_series(k);
        if let Some(key) = named.iter().copied().find(is_enough) {
            return Ok(leaves_values(&[key]).then(|| Self(vec![key])));
        }

        let mut keys = Vec::new();
        for &candidate in named.iter().chain(usable.iter().filter(|k| !named.contains(k))) {
            let more = [&keys[..], &[candidate]].concat();
            if table.is_unique(&keys) || !(named.contains(&candidate) || table.may_follow(&keys, candidate)) {
                break;
            }
            if table.distinct(&more) > table.distinct(&keys) && leaves_values(&more) {
                keys = more;
            }
        }
        let time = keys.iter().copied().rfind(|&k| table.is_time(k));
        if time.is_some() && !table.is_unique(&keys) {
            let may_group = |&k: &usize| usable.contains(&k) || matches!(columns[k].1, Cells::Logical(_));
            let tells_apart = |&k: &usize| table.completes_grid(&keys, k) || table.is_code_within(&keys, k);
            let group = (0..columns.len()).filter(may_group).find(tells_apart);
            keys.extend(group);
        }
        keys.sort_by_key(|&k| (Some(k) == time, !table.is_text(k)));
        match time {
            _ if table.is_unique(&keys) => Ok(leaves_values(&keys).then_some(Self(keys))),
            Some(time) => {
                Err(format!("several rows have the same {}, and no column tells them apart", quoted(&columns[time].0)))
            }
            None => Ok(None),
        }
    }
}

struct Table<'a> {
    columns: &'a [TableColumn],
    rows: usize,
}

impl Table<'_> {
    fn can_be_key(&self, k: usize) -> bool {
        match &self.columns[k].1 {
            Cells::Text(cells) => cells.iter().all(|cell| !cell.is_empty()),
            Cells::Numbers(values) | Cells::Whole(values) => {
                values.iter().all(|value| value.is_finite()) && !is_row_number(&self.columns[k])
            }
            Cells::Logical(_) | Cells::LeftOut(_) => false,
        }
    }

    fn is_text(&self, k: usize) -> bool {
        self.columns[k].1.numbers().is_none()
    }

    fn is_time(&self, k: usize) -> bool {
        let (name, cells) = &self.columns[k];
        is_time(name) || matches!(cells, Cells::Text(cells) if seconds_of_date(&cells[0]).is_some())
    }

    /// Within each group of rows that agree in the `keys`.
    fn is_monotone(&self, keys: &[usize], k: usize) -> bool {
        let Some(values) = self.columns[k].1.numbers() else { return false };
        let in_order =
            |rows: &Vec<usize>| rows.is_sorted_by_key(|&row| values[row]) || rows.is_sorted_by_key(|&row| -values[row]);
        groups(self.columns, keys).iter().all(in_order)
    }

    /// Times in order, of which a solver may repeat a few at a jump. No other column may be what tells those apart.
    fn is_series(&self, k: usize) -> bool {
        let Some(times) = self.columns[k].1.numbers() else { return false };
        let is_group = |other: usize| {
            // A solver's own switch changes only at its jumps.
            let cell = |row: usize| cell_key(&self.columns[other].1, row);
            let changes_with_time = |row: usize| cell(row) != cell(row - 1) && times[row] != times[row - 1];
            self.is_code_within(&[k], other) && (1..self.rows).any(changes_with_time)
        };
        let is_finer_time =
            |other: usize| other != k && self.is_time(other) && !COUNTER.is_match(&self.columns[other].0);
        self.is_time(k)
            && self.is_monotone(&[], k)
            && 2 * self.distinct(&[k]) > self.rows
            && !(0..self.columns.len()).any(|other| is_group(other) || is_finer_time(other))
    }

    /// Whether it has few values, all text or whole, that tell apart the rows that agree in the `keys`.
    fn is_code_within(&self, keys: &[usize], k: usize) -> bool {
        let is_whole = self.columns[k].1.numbers().is_none_or(|values| values.iter().all(|value| value.fract() == 0.0));
        is_whole && self.distinct(&[k]) <= self.rows.div_ceil(2) && self.is_unique(&[keys, &[k]].concat())
    }

    /// Such a name is often an output's too, so it counts only among the first columns, and if the values fit it.
    fn may_follow(&self, keys: &[usize], k: usize) -> bool {
        let (name, cells) = &self.columns[k];
        let is_whole = || cells.numbers().is_some_and(|values| values.iter().all(|value| value.fract() == 0.0));
        let is_an_axis = || !keys.iter().any(|&key| self.is_time(key)) && self.is_monotone(keys, k);
        let is_on_a_grid = || is_an_axis() || 2 * self.distinct(&[k]) <= self.rows;
        (PLACE.is_match(name.trim()) && is_on_a_grid()) || (NUMBERING.is_match(name.trim()) && is_whole())
    }

    /// Whether each of its values comes once with each of the keys'.
    fn completes_grid(&self, keys: &[usize], k: usize) -> bool {
        self.distinct(keys) * self.distinct(&[k]) == self.rows && self.is_unique(&[keys, &[k]].concat())
    }

    fn is_unique(&self, keys: &[usize]) -> bool {
        self.distinct(keys) == self.rows
    }

    fn distinct(&self, keys: &[usize]) -> usize {
        groups(self.columns, keys).len()
    }
}

/// The rows that agree in these columns, in the order of their first.
pub(super) fn groups(columns: &[TableColumn], keys: &[usize]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut places = HashMap::new();
    for row in 0..columns[0].1.len() {
        let cell = |&k: &usize| cell_key(&columns[k].1, row);
        let place = *places.entry(keys.iter().map(cell).collect::<Vec<_>>()).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(row);
    }
    groups
}

/// Equal for equal cells.
fn cell_key(cells: &Cells, row: usize) -> (&str, u64) {
    match cells {
        Cells::Text(cells) => (cells[row].as_str(), 0),
        other => ("", other.numbers().map_or(0, |values| (values[row] + 0.0).to_bits())),
    }
}
