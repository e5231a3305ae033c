//! Draws in delimited text, parsed straight into numbers.

use std::borrow::Cow;

use rayon::prelude::*;

use super::getdist;
use super::source::{Block, Content, Origin, PREVIEW_ROWS, Provenance, Source, Tally};
use super::stan::Config;
use crate::error::{Error, Result, listed, quoted};
use crate::input::{Input, check_shape};
use crate::text::number::Plain;
use crate::text::{Delimited, Rows, number};
use crate::watch::Watch;

/// Wide files are previewed on fewer rows.
const PREVIEW_CELLS: usize = 200_000;

pub(super) struct TextDraws<'a> {
    watch: &'a Watch<'a>,
    source: Delimited,
    tallies: Vec<Tally>,
    stan: Option<Config>,
    is_named_like_a_chain: bool,
}

impl<'a> TextDraws<'a> {
    pub fn parse(input: Input<'a>) -> Result<Self> {
        let path = input.path.clone();
        let watch = input.watch;
        let mut source = Delimited::parse(input.name.clone(), input.bytes()?)?;
        if source.lacks_header
            && let Some(names) = getdist::names(&path, source.names.len(), watch)?
        {
            source.names = names;
            source.lacks_header = false;
        }
        let stan = Config::read(&source)?;
        let mut tallies = vec![Tally::default(); source.names.len()];
        let mut rows = source.rows();
        for _ in 0..(PREVIEW_CELLS / tallies.len()).clamp(10, PREVIEW_ROWS) {
            let Some((_, cells)) = rows.next()? else { break };
            for (tally, cell) in tallies.iter_mut().zip(cells) {
                tally.add_cell(cell);
            }
        }
        Ok(Self { watch, source, tallies, stan, is_named_like_a_chain: getdist::stem_of(&path).is_some() })
    }

    fn offset_of(&self, row: usize) -> Option<usize> {
        let mut rows = self.source.rows();
        for _ in 0..row {
            rows.next().ok()?;
        }
        Some(rows.next().ok()??.0)
    }
}

impl Source for TextDraws<'_> {
    fn file(&self) -> &str {
        &self.source.file
    }

    fn names(&self) -> &[String] {
        &self.source.names
    }

    fn origin(&self) -> Origin {
        if self.stan.is_some() { Origin::Model } else { Origin::Table }
    }

    fn may_start_with_weights(&self) -> bool {
        self.source.lacks_header && self.is_named_like_a_chain && self.names().len() > 2
    }

    fn content(&self, column: usize) -> Content {
        self.tallies[column].content()
    }

    fn numbers(&self, columns: &[usize]) -> Result<Block<'_>> {
        let source = &self.source;
        let mut values = Vec::new();
        let mut may_be_whole = vec![true; columns.len()];
        let take = |piece: Block<'_>| {
            check_shape(self.file(), (values.len() + piece.values.len()) / columns.len().max(1), columns.len())?;
            // Touching new memory takes longer than copying, and the cores can share it.
            values.par_extend(piece.values.par_iter());
            for (all, here) in may_be_whole.iter_mut().zip(piece.may_be_whole) {
                *all &= here;
            }
            Ok(())
        };
        source.read_in_pieces(self.watch, |rows| numbers_in(source, rows, columns), take)?;
        Ok(Block { values: values.into(), may_be_whole })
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

fn numbers_in(source: &Delimited, rows: &mut Rows<'_>, columns: &[usize]) -> Result<Block<'static>> {
    let mut is_wanted = vec![false; source.names.len()];
    for &column in columns {
        is_wanted[column] = true;
    }
    let mut plain = vec![Plain::default(); is_wanted.len()];
    let mut values = Vec::new();
    let mut may_be_whole = vec![true; columns.len()];
    loop {
        if rows.next_plain(&is_wanted, &mut plain) {
            values.extend(columns.iter().map(|&column| plain[column].value));
            for (&column, may_be_whole) in columns.iter().zip(&mut may_be_whole) {
                *may_be_whole = *may_be_whole && number::is_spelled_whole(plain[column].spelling);
            }
            continue;
        }
        let Some((offset, cells)) = rows.next()? else { break };
        for (&column, may_be_whole) in columns.iter().zip(&mut may_be_whole) {
            let refuse = |message: String| {
                source.error_at(Some(offset), Some(column), message + hint(source, offset, cells, column, columns))
            };
            values.push(number::value(&cells[column], source.decimal).map_err(refuse)?);
            *may_be_whole = *may_be_whole && number::is_spelled_whole(cells[column].as_bytes());
        }
    }
    Ok(Block { values: values.into(), may_be_whole })
}

/// Why a row may have text in a `column` of numbers.
fn hint(source: &Delimited, offset: usize, cells: &[Cow<'_, str>], column: usize, columns: &[usize]) -> &'static str {
    let is_first = matches!(source.rows().next(), Ok(Some((first, _))) if first == offset);
    if source.names.iter().any(|name| !name.is_empty() && *name == cells[column]) {
        "; the header is repeated, so give each chain as its own file"
    } else if is_first && cells[0] == "labels" {
        "; this is anesthetic's header of three lines, so save with samples.drop_labels().to_csv(…)"
    } else if is_first && columns.iter().all(|&other| !number::kind(&cells[other]).is_numeric()) {
        "; if the header takes two lines, with units or a title, keep only the names"
    } else {
        ""
    }
}
