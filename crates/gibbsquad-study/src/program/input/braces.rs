//! The pairs of braces in an argument or a file, and signs that a pair is the program's own. All heuristic.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;

/// Texts are bytes, so that any encoding that agrees with ASCII stays as it is.
pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?m-u){text}")).expect("the pattern is valid")
}

static BRACES: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{([^{}\r\n]{1,300})\}"));

/// Strings whose braces their language fills in: Python's f-strings and `format`, R's glue, and Rust's macros.
static INTERPOLATED: LazyLock<Regex> = LazyLock::new(|| {
    let string = r#"(?s:""".*?"""|\x27{3}.*?\x27{3})|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;
    let f_string = format!(r#"(?:^|[^\w.-])(?i:r?f|fr)(?:\\".*?\\"|{string})"#);
    let call = format!(
        r"\b(?:glue|str_glue|glue_data|cli_\w+|(?:e?print|write)(?:ln)?!|format!)\s*\([^\n\x22\x27]*(?:{string})"
    );
    // Plain strings are matched too, so that the end of one is not taken for the start of another.
    pattern(&format!(r"({f_string}|{call})|(?:{string})(\s*\.format(?:_map)?\()?"))
});
static FORMAT_CALL: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.format(_map)?\("));
static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*([*!%;]|//|--\s)|(^|\s)(#|//\s|!\s)"));

/// An argument of the command, or a file.
#[derive(Debug, Clone)]
pub(super) struct Text {
    /// What messages call it.
    pub name: String,
    pub bytes: Vec<u8>,
    pub language: Language,
    pub braces: Vec<Brace>,
    interpolated: Vec<Range<usize>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    /// A word that reaches the program as it is.
    Word,
    /// A script for a shell.
    Shell,
    /// Another script, in which a list is in square brackets.
    Script,
    R,
    /// JSON, YAML or TOML.
    Settings,
    Csv,
    Other,
}

#[derive(Debug, Clone)]
pub(super) struct Brace {
    /// With the braces themselves.
    pub range: Range<usize>,
    pub content: String,
}

impl Language {
    pub fn of_file(path: &Path, bytes: &[u8]) -> Self {
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let first_line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii_end();
        match ending.as_str() {
            "sh" | "bash" | "zsh" | "ksh" | "sbatch" | "slurm" | "pbs" | "bat" | "cmd" | "ps1" => Self::Shell,
            "py" | "jl" | "js" | "m" | "rb" | "pl" => Self::Script,
            "r" => Self::R,
            "json" | "yaml" | "yml" | "toml" => Self::Settings,
            "csv" => Self::Csv,
            _ if first_line.starts_with(b"#!") && first_line.ends_with(b"sh") => Self::Shell,
            _ if first_line.starts_with(b"#!") => Self::Script,
            _ => Self::Other,
        }
    }

    pub fn is_code(self) -> bool {
        matches!(self, Self::Shell | Self::Script | Self::R)
    }
}

impl Text {
    pub fn new(name: impl Into<String>, bytes: Vec<u8>, language: Language) -> Self {
        let brace = |found: regex::bytes::Captures| {
            Some(Brace { range: found.get(0)?.range(), content: str::from_utf8(&found[1]).ok()?.to_owned() })
        };
        let braces: Vec<Brace> = BRACES.captures_iter(&bytes).filter_map(brace).collect();
        let has_strings = !braces.is_empty() && !matches!(language, Language::Settings | Language::Csv);
        let interpolated = if has_strings { interpolated(&bytes, language) } else { Vec::new() };
        Self { name: name.into(), bytes, language, braces, interpolated }
    }

    pub fn before(&self, brace: &Brace) -> &[u8] {
        &self.bytes[self.line_of(brace).start..brace.range.start]
    }

    pub fn after(&self, brace: &Brace) -> &[u8] {
        &self.bytes[brace.range.end..self.line_of(brace).end]
    }

    fn line_of(&self, brace: &Brace) -> Range<usize> {
        // A minified file is one line, and may have many braces.
        const REACH: usize = 2000;
        let Range { start, end } = brace.range;
        let from = start.saturating_sub(REACH);
        let to = (end + REACH).min(self.bytes.len());
        let first = memchr::memrchr(b'\n', &self.bytes[from..start]).map_or(from, |at| from + at + 1);
        first..memchr::memchr(b'\n', &self.bytes[end..to]).map_or(to, |at| end + at)
    }

    /// Such as `input.yaml, line 7: {rate}`.
    pub fn place_of(&self, brace: &Brace) -> String {
        let lines = memchr::memchr_iter(b'\n', &self.bytes[..brace.range.start]).count();
        let line = if self.name == super::COMMAND { String::new() } else { format!(", line {}", lines + 1) };
        format!("{}{line}: {{{}}}", self.name, brace.content.escape_debug())
    }

    /// Whether it is a shell's `${name}`.
    pub fn follows_dollar(&self, brace: &Brace) -> bool {
        self.before(brace).ends_with(b"$") && !brace.content.starts_with('.')
    }

    pub fn is_interpolated(&self, brace: &Brace) -> bool {
        self.is_within_interpolated(brace.range.start) && !brace.content.starts_with('.')
    }

    fn is_within_interpolated(&self, at: usize) -> bool {
        let after = self.interpolated.partition_point(|range| range.end <= at);
        self.interpolated.get(after).is_some_and(|range| range.contains(&at))
    }

    /// Whether it may be in a string that is formatted somewhere else.
    pub fn may_be_formatted(&self, brace: &Brace) -> bool {
        self.language == Language::Script && self.is_quoted(brace) && FORMAT_CALL.is_match(&self.bytes)
    }

    /// Whether it is in a string, and a call of `format` gives that name a value.
    pub fn is_format_field(&self, brace: &Brace) -> bool {
        static CALL: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.format\(([^()]*,)?\s*$"));
        let is_given =
            |word: Brace| CALL.is_match(self.before(&word)) && self.after(&word).trim_ascii_start().starts_with(b"=");
        self.may_be_formatted(brace) && self.words(root_of(&brace.content)).any(is_given)
    }

    /// Whether it stands where a script would have braces of its own: a hash's or a cell's index, or a function's body.
    pub fn is_syntax(&self, brace: &Brace) -> bool {
        static BEFORE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"([A-Za-z_]\w*|->|(function|\\)\s*\([^()]*\)\s*)\z"));
        matches!(self.language, Language::Script | Language::R)
            && !brace.content.starts_with('.')
            && !self.is_quoted(brace)
            && BEFORE.is_match(self.before(brace))
    }

    /// Whether a power follows it.
    pub fn is_raised(&self, brace: &Brace) -> bool {
        let after = self.after(brace).trim_ascii_start();
        ["**", "^", ".^"].iter().any(|power| after.starts_with(power.as_bytes()))
    }

    pub fn is_quoted(&self, brace: &Brace) -> bool {
        b"\"'".iter().any(|&quote| memchr::memchr_iter(quote, self.before(brace)).count() % 2 == 1)
    }

    pub fn is_commented(&self, brace: &Brace) -> bool {
        self.language != Language::Word && COMMENT.is_match(self.before(brace))
    }

    /// Whether the text has a variable of this name: the word by itself, outside braces, comments and interpolation.
    pub fn has_variable(&self, name: &str) -> bool {
        self.words(name).any(|word| {
            let is_part = word.range.start.checked_sub(1).is_some_and(|at| b"{-.\"'".contains(&self.bytes[at]));
            !is_part && !self.is_within_interpolated(word.range.start) && !self.is_commented(&word)
        })
    }

    /// Whether the text gives that name a value, on a line other than where it stands in braces.
    pub fn defines(&self, name: &str) -> bool {
        static BEFORE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(\b(set|for|read|as)\s|(function|def \w+|\\)\s*\()[\w\s,-]*$"));
        static AFTER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(=[^=]|<-|:=)"));
        let starts_with_name = |rest: &[u8]| rest.trim_ascii_start().starts_with(name.as_bytes());
        self.words(name).any(|word| {
            let after = self.after(&word);
            let is_assigned = AFTER.is_match(after) && !after.split(|&byte| byte == b'{').skip(1).any(starts_with_name);
            let is_braced =
                self.before(&word).trim_ascii_end().ends_with(b"{") && after.trim_ascii_start().starts_with(b"}");
            (is_assigned || BEFORE.is_match(self.before(&word))) && !is_braced && !self.is_commented(&word)
        })
    }

    /// Each place where the name is a whole word.
    fn words<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Brace> {
        let is_letter = |at: Option<usize>| {
            at.and_then(|at| self.bytes.get(at)).is_some_and(|&it| it == b'_' || it.is_ascii_alphanumeric())
        };
        let places = memchr::memmem::find_iter(&self.bytes, name.as_bytes()).map(|at| at..at + name.len());
        let words = places.filter(move |range| {
            !name.is_empty() && !is_letter(range.start.checked_sub(1)) && !is_letter(Some(range.end))
        });
        words.map(|range| Brace { range, content: String::new() })
    }
}

fn interpolated(bytes: &[u8], language: Language) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for found in INTERPOLATED.captures_iter(bytes) {
        let Some(whole) = found.get(0).map(|whole| whole.range()) else { continue };
        if found.get(1).or(found.get(2)).is_some() {
            ranges.push(whole);
        } else if language == Language::Shell && whole.len() > 2 {
            // A shell's string may hold a whole script.
            let start = whole.start + 1;
            let within = interpolated(&bytes[start..whole.end - 1], Language::Script);
            ranges.extend(within.into_iter().map(|range| start + range.start..start + range.end));
        }
    }
    ranges
}

/// The name that some content starts with: `beta` of `beta[1]:.3f`.
pub(super) fn root_of(content: &str) -> &str {
    let content = content.trim();
    &content[..content.find(|c: char| !(c.is_alphanumeric() || c == '_')).unwrap_or(content.len())]
}
