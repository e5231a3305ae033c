//! Draws in delimited text, parsed straight into numbers.

use super::cmdstan::Config;
use super::source::{Content, PREVIEW_ROWS, Provenance, Source, Tally};
use crate::error::{Error, Result, listed, quoted};
use crate::input::check_shape;
use crate::text::{Delimited, number};

/// Wide files are previewed on fewer rows.
const PREVIEW_CELLS: usize = 200_000;

pub(super) struct TextDraws {
    source: Delimited,
    tallies: Vec<Tally>,
    stan: Option<Config>,
}

impl TextDraws {
    pub fn parse(file: String, bytes: Vec<u8>) -> Result<Self> {
        let source = Delimited::parse(file, bytes)?;
        let stan = Config::read(&source)?;
        let mut tallies = vec![Tally::default(); source.names.len()];
        let mut rows = source.rows();
        for _ in 0..(PREVIEW_CELLS / tallies.len()).clamp(10, PREVIEW_ROWS) {
            let Some((_, cells)) = rows.next()? else { break };
            tallies.iter_mut().zip(cells).for_each(|(tally, cell)| tally.add_cell(cell));
        }
        Ok(Self { source, tallies, stan })
    }

    fn offset_of(&self, row: usize) -> Option<usize> {
        let mut rows = self.source.rows();
        for _ in 0..row {
            rows.next().ok()?;
        }
        Some(rows.next().ok()??.0)
    }
}

impl Source for TextDraws {
    fn file(&self) -> &str {
        &self.source.file
    }

    fn names(&self) -> &[String] {
        &self.source.names
    }

    fn content(&self, column: usize) -> Content {
        self.tallies[column].content()
    }

    fn numbers(&self, columns: &[usize]) -> Result<Vec<f64>> {
        let mut values = Vec::new();
        let mut rows = self.source.rows();
        let mut count = 0;
        while let Some((offset, cells)) = rows.next()? {
            count += 1;
            check_shape(self.file(), count, columns.len())?;
            for &column in columns {
                values.push(number::value(&cells[column], self.source.decimal).map_err(|message| {
                    let hint = if cells[column] == self.names()[column] {
                        "; the header is repeated, so give each chain as its own file"
                    } else if count == 1 && columns.iter().all(|&other| !number::kind(&cells[other]).is_numeric()) {
                        "; if the header takes two lines, with units or a title, keep only the names"
                    } else {
                        ""
                    };
                    self.source.error_at(Some(offset), Some(column), message + hint)
                })?);
            }
        }
        Ok(values)
    }

    fn labels(&self, column: usize) -> Result<Vec<String>> {
        let mut labels = Vec::new();
        let mut rows = self.source.rows();
        while let Some((_, cells)) = rows.next()? {
            labels.push(cells[column].to_string());
        }
        Ok(labels)
    }

    fn error_at(&self, row: usize, column: usize, message: &str) -> Error {
        self.source.error_at(self.offset_of(row), Some(column), message)
    }

    fn provenance(&self, rows: usize) -> Result<Provenance> {
        let mut provenance = match &self.stan {
            Some(config) => config.provenance(&self.source, rows)?,
            None => Provenance::default(),
        };
        provenance.title_lines = self.source.title_lines;
        if let Some(name) = self.names().iter().find(|name| number::kind(name).is_numeric()) {
            let file = self.file();
            provenance
                .notes
                .push(format!("{file}: the line with {} was read as the header, not as a draw", quoted(name)));
        }
        if self.source.lacks_header {
            let names = listed(self.names());
            provenance.notes.push(format!("no header was found, so every row is a draw and the columns are {names}"));
        }
        Ok(provenance)
    }
}
