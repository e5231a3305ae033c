//! Reading the rows of a long text on all cores.

use std::ops::Range;

use rayon::prelude::*;

use super::{Delimited, Rows};
use crate::error::Result;
use crate::watch::Watch;

const PIECE_BYTES: usize = 1 << 19;
/// It bounds the memory of what is read and not yet taken.
const PIECES_AT_ONCE: usize = 32;

impl Delimited {
    /// Has each piece of the rows `read`, and hands the results to `take` in their order.
    pub fn read_in_pieces<T: Send>(
        &self,
        watch: &Watch<'_>,
        read: impl Fn(&mut Rows<'_>) -> Result<T> + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        watch.begin("parsing", self.text.len());
        let read_within = |bytes: Range<usize>| {
            let mut rows = self.rows_within(bytes);
            read(&mut rows).map(|piece| (piece, rows.records.position()))
        };
        let mut position = self.body;
        for pieces in self.pieces().chunks(PIECES_AT_ONCE) {
            let results: Vec<_> = pieces.par_iter().cloned().map(read_within).collect();
            for (bytes, result) in pieces.iter().zip(results) {
                // A quoted cell may hold the line end at which this piece was cut.
                let (piece, end) = if bytes.start == position { result } else { read_within(position..bytes.end) }?;
                take(piece)?;
                position = end;
                watch.advance(bytes.len())?;
            }
        }
        Ok(())
    }

    /// The body, cut after line ends.
    fn pieces(&self) -> Vec<Range<usize>> {
        let bytes = self.text.as_bytes();
        let mut pieces = Vec::new();
        let mut start = self.body;
        while start < bytes.len() {
            let least = (start + PIECE_BYTES).min(bytes.len());
            let end = memchr::memchr2(b'\n', b'\r', &bytes[least..]).map_or(bytes.len(), |at| least + at + 1);
            pieces.push(start..end);
            start = end;
        }
        pieces
    }
}
