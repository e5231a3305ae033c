//! Writing CSV that reads back exactly and is safe to open in a spreadsheet.

/// Builds a comma-separated UTF-8 file in memory, cell by cell.
///
/// ```
/// let mut csv = gibbsquad_io::CsvWriter::new();
/// csv.text(".node").text("S[1,2]").end_row();
/// csv.integer(1).number(2.5e-300).end_row();
/// assert_eq!(csv.finish(), b".node,\"S[1,2]\"\n1,2.5e-300\n");
/// ```
#[derive(Debug, Default, Clone)]
pub struct CsvWriter {
    text: String,
    row_is_open: bool,
}

impl CsvWriter {
    /// An empty file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds text. If a spreadsheet would run it as a formula, an apostrophe goes in front, which this crate's readers
    /// take off again. They also trim the space around any cell.
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.quoted(if needs_guard(text) { "'" } else { "" }, text)
    }

    /// Adds text as it stands, for a program and not for a spreadsheet.
    pub fn verbatim(&mut self, text: &str) -> &mut Self {
        self.quoted("", text)
    }

    fn quoted(&mut self, guard: &str, text: &str) -> &mut Self {
        if text.contains([',', ';', '|', '"', '\t', '\n', '\r']) || text.starts_with(['#', '{', '[', '<']) {
            self.cell(&format!("\"{guard}{}\"", text.replace('"', "\"\"")))
        } else {
            self.cell(&format!("{guard}{text}"))
        }
    }

    /// Adds a number, [in full](spell_number).
    pub fn number(&mut self, value: f64) -> &mut Self {
        self.cell(shortest(&mut ryu::Buffer::new(), value))
    }

    /// Adds a cell for each of some [texts](Self::text).
    pub fn texts(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        for text in texts {
            self.text(text.as_ref());
        }
        self
    }

    /// Adds a cell for each of some [numbers](Self::number).
    pub fn numbers(&mut self, values: &[f64]) -> &mut Self {
        for &value in values {
            self.number(value);
        }
        self
    }

    /// Adds a whole number.
    pub fn integer(&mut self, value: i64) -> &mut Self {
        self.cell(&value.to_string())
    }

    /// Ends the current row.
    pub fn end_row(&mut self) -> &mut Self {
        self.text.push('\n');
        self.row_is_open = false;
        self
    }

    /// The file's bytes. A row that is still open is ended.
    pub fn finish(mut self) -> Vec<u8> {
        if self.row_is_open {
            self.end_row();
        }
        self.text.into_bytes()
    }

    fn cell(&mut self, cell: &str) -> &mut Self {
        if self.row_is_open {
            self.text.push(',');
        }
        self.text.push_str(cell);
        self.row_is_open = true;
        self
    }
}

/// The shortest spelling that reads back as the same number.
pub fn spell_number(value: f64) -> String {
    shortest(&mut ryu::Buffer::new(), value).into()
}

/// Whole numbers have no decimal point, as a simulator may read them as integers.
fn shortest(buffer: &mut ryu::Buffer, value: f64) -> &str {
    let spelled = buffer.format(value);
    spelled.strip_suffix(".0").unwrap_or(spelled)
}

/// Text that already looks guarded is guarded again, so that reading can always undo exactly one guard.
fn needs_guard(text: &str) -> bool {
    let bare = text.trim_start_matches(['\'', ' ']);
    bare.starts_with(['=', '+', '-', '@', '\t', '\r']) && !bare.parse::<f64>().is_ok_and(f64::is_finite)
}

/// A cell without the apostrophe that [`CsvWriter::text`] may have put before it.
pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(cell)
}
