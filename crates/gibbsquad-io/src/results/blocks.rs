//! A printed text as blocks of lines, from its end backwards.

use std::collections::HashSet;

use serde_json::Value;

use super::grid::Grid;
use super::json;
use super::lines::{Line, is_name, is_number, is_value, lines_of, loose_cells, pairs, r_vector};
use crate::text::split::Separator;

const MARKS: [Separator; 4] =
    [Separator::Byte(b'\t'), Separator::Byte(b';'), Separator::Byte(b'|'), Separator::Byte(b',')];

/// Lines of a log may start like JSON too, so only so many starts may fail in all.
const JSON_TRIES: usize = 1000;

pub(super) enum Content<'a> {
    Json(Value),
    /// What starts like a JSON object, and why it is none.
    BadJson(String),
    Table(Grid<'a>),
    /// Names with their values' text, the last first.
    Named(Vec<(String, String)>),
    /// One row of numbers without names.
    Numbers(Vec<&'a str>),
    Prose,
}

pub(super) struct Block<'a> {
    pub content: Content<'a>,
    pub first: &'a str,
    pub last: &'a str,
}

pub(super) struct Blocks<'a> {
    text: &'a str,
    /// Those that are still to be read.
    lines: Vec<Line<'a>>,
    json_tries: usize,
}

impl<'a> Blocks<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, lines: lines_of(text), json_tries: JSON_TRIES }
    }

    /// The line above the block that was read last.
    pub fn line_above(&self) -> Option<&'a str> {
        self.lines.last().map(|line| line.text)
    }

    /// What ends the lines, and its first line.
    fn last_content(&mut self) -> (Content<'a>, usize) {
        if let Some(found) = self.json().or_else(|| self.r_vector()) {
            return found;
        }
        let end = self.lines.len() - 1;
        let last = self.lines[end].text;
        let table = |grid: Grid<'a>| {
            let start = grid.start;
            (Content::Table(grid), start)
        };
        let marked = match Grid::ending(&self.lines, &MARKS) {
            Some(grid) if grid.has_header => return table(grid),
            marked => marked,
        };
        if let Some(pairs) = pairs(last) {
            return (
                Content::Named(pairs.into_iter().rev().map(|(name, value)| (name.into(), value.into())).collect()),
                end,
            );
        }
        let spaced = Grid::ending(&self.lines, &[Separator::Whitespace]);
        let cells = loose_cells(last);
        let are_values = |grid: &Grid| grid.rows.iter().flatten().all(|cell| is_value(cell));
        match spaced.into_iter().chain(marked).min_by_key(|grid| (!grid.has_header, grid.names.len() < 2)) {
            Some(grid) if grid.has_header || are_values(&grid) => table(grid),
            Some(grid) if are_pairs(&grid) => {
                let pairs = grid.rows.iter().rev().map(|row| (row[0].to_string(), row[1].to_string()));
                (Content::Named(pairs.collect()), grid.start)
            }
            _ if cells.iter().all(|cell| is_value(cell)) => (Content::Numbers(cells), end),
            Some(grid) => (Content::Prose, grid.start),
            None => (Content::Prose, end),
        }
    }

    /// JSON that starts at the start of a line.
    fn json(&mut self) -> Option<(Content<'a>, usize)> {
        let last = self.lines.last().filter(|line| line.text.ends_with(['}', ']', ')']))?;
        let end = last.start + last.padded.len();
        if last.text.ends_with(')') {
            let tuple = last.text.starts_with('(').then(|| json::parse(last.text).ok()).flatten();
            return tuple.map(|value| (Content::Json(value), self.lines.len() - 1));
        }
        let mut fault = None;
        for (at, line) in self.lines.iter().enumerate().rev() {
            if !(line.padded.starts_with(['{', '[']) || (at == 0 && line.text.starts_with('{'))) {
                continue;
            }
            let text = &self.text[line.start..end];
            match json::parse(text) {
                Ok(value) => return Some((Content::Json(value), at)),
                Err(cause) => drop(fault.get_or_insert(line.text.starts_with('{').then(|| cause.to_string()))),
            }
            self.json_tries = self.json_tries.checked_sub(1)?;
        }
        fault.flatten().map(|cause| (Content::BadJson(cause), self.lines.len() - 1))
    }

    /// A vector as R prints it, over as many lines as it takes, with any name of a list's element above it.
    fn r_vector(&self) -> Option<(Content<'a>, usize)> {
        let mut parts = Vec::new();
        let mut next_position = None;
        for (at, line) in self.lines.iter().enumerate().rev() {
            let (position, rest) = r_vector(line.text)?;
            let cells = loose_cells(rest);
            if !cells.iter().all(|cell| is_value(cell))
                || next_position.is_some_and(|next| next != position + cells.len())
            {
                return None;
            }
            parts.push(cells);
            next_position = Some(position);
            if position == 1 {
                let cells: Vec<&str> = parts.into_iter().rev().flatten().collect();
                let is_its_name = |line: &&str| line.starts_with('$') || (cells.len() == 1 && is_name(line));
                return Some(match self.lines[..at].last().map(|line| line.text).filter(is_its_name) {
                    Some(name) => {
                        (Content::Named(vec![(name.trim_matches(['$', '`', '"']).into(), cells.join(" "))]), at - 1)
                    }
                    None => (Content::Numbers(cells), at),
                });
            }
        }
        None
    }
}

impl<'a> Iterator for Blocks<'a> {
    type Item = Block<'a>;

    fn next(&mut self) -> Option<Block<'a>> {
        let last = self.lines.last()?.text;
        let (content, start) = self.last_content();
        let first = self.lines[start].text;
        self.lines.truncate(start);
        Some(Block { content, first, last })
    }
}

/// Whether each row is a name of its own and a number, as pandas prints a Series.
fn are_pairs(grid: &Grid) -> bool {
    let mut names = HashSet::new();
    grid.rows.iter().all(|row| row.len() == 2 && !is_number(&row[0]) && names.insert(&row[0]))
}
