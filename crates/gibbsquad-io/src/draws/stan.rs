//! What the `#` lines of a Stan CSV file say about its rows.

use std::collections::HashMap;

use super::source::Provenance;
use crate::error::{Error, Result, quoted};
use crate::reason::Reason;
use crate::text::Delimited;

/// The `key = value` comments above the header.
pub(super) struct Config(HashMap<String, String>);

impl Config {
    /// `None` unless Stan wrote the file; an error if what it wrote is not draws.
    pub fn read(source: &Delimited) -> Result<Option<Self>> {
        let mut settings = HashMap::new();
        for line in source.text[..source.body].split(['\n', '\r']) {
            if let Some((key, value)) =
                line.trim_start_matches('"').strip_prefix('#').and_then(|line| line.split_once('='))
            {
                // The first word leaves out ` (Default)`, and any separators that a spreadsheet padded the line with.
                let value = value.trim().split([' ', ',', ';', '\t', '"']).next().unwrap_or_default();
                settings.entry(key.trim().to_owned()).or_insert_with(|| value.to_owned());
            }
        }
        let config = Self(settings);
        let has_stan_columns = source.names.iter().any(|name| name == "lp__");
        if !config.0.contains_key("stan_version_major") && (!has_stan_columns || config.0.is_empty()) {
            return Ok(None);
        }
        let what = match config.method() {
            "optimize" | "optim" => "an optimiser's output".to_owned(),
            method @ ("diagnose" | "log_prob") => format!("the output of Stan's method {}", quoted(method)),
            _ => return Ok(Some(config)),
        };
        Err(Error::in_file(&source.file, format!("this is {what}, not posterior draws; run Stan with method=sample")))
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// RStan writes no method, but its algorithm gives that away.
    fn method(&self) -> &str {
        self.get("method").unwrap_or(match self.get("algorithm") {
            Some("meanfield" | "fullrank") => "variational",
            Some("Newton" | "BFGS" | "LBFGS") => "optimize",
            _ => "sample",
        })
    }

    fn count(&self, key: &str) -> Option<usize> {
        self.get(key)?.parse().ok()
    }

    /// How many rows these iterations leave after thinning.
    fn saved_rows(&self, iterations: usize) -> usize {
        iterations.div_ceil(self.count("thin").unwrap_or(1).max(1))
    }

    /// The draws of a finished run. RStan's `iter` counts the warm-up too.
    fn expected_draws(&self) -> Option<usize> {
        match self.method() {
            "variational" => self.count("output_samples"),
            "sample" => {
                let of_rstan = || self.count("iter")?.checked_sub(self.count("warmup")?);
                Some(self.saved_rows(self.count("num_samples").or_else(of_rstan)?))
            }
            _ => None,
        }
    }

    pub fn provenance(&self, source: &Delimited, rows: usize) -> Result<Provenance> {
        let mut provenance = Provenance { is_one_chain: true, ..Provenance::default() };
        let approximation =
            |method| format!("{method} draws are an approximation, not a sample from the posterior itself");
        match self.method() {
            "variational" => {
                provenance.leading = Some((Reason::VariationalMean, 1));
                provenance.notes.push(approximation("variational"));
            }
            "pathfinder" => provenance.notes.push(approximation("Pathfinder")),
            "laplace" => provenance.notes.push(approximation("Laplace")),
            "sample" => provenance.leading = Some((Reason::WarmUp, self.warm_up_rows(source, rows)?)),
            _ => {}
        }
        let found = rows.saturating_sub(provenance.leading.map_or(0, |(_, leading)| leading));
        if let Some(expected) = self.expected_draws().filter(|&expected| found < expected) {
            let count = format!("it has {found} of the {expected} draws that were asked for");
            // A row cut inside its last number still has all its cells.
            let last_line = source.text.rsplit(['\n', '\r']).next().unwrap_or_default();
            if !last_line.trim().is_empty() && !last_line.starts_with('#') {
                let message = format!("the last row is cut short; {count}");
                return Err(source.error_at(Some(source.text.len()), None, message));
            }
            provenance.notes.push(format!("{}: the run may be unfinished, as {count}", source.file));
        }
        Ok(provenance)
    }

    fn warm_up_rows(&self, source: &Delimited, rows: usize) -> Result<usize> {
        if let Some(marker) = memchr::memmem::find(source.text.as_bytes(), b"# Adaptation terminated") {
            let mut before = 0;
            let mut reader = source.rows();
            while reader.next()?.is_some_and(|(offset, _)| offset < marker) {
                before += 1;
            }
            return Ok(before);
        }
        let is_saved = self.get("save_warmup").is_some_and(|flag| flag == "1" || flag.eq_ignore_ascii_case("true"));
        let sampler = self.get("algorithm").or_else(|| self.get("sampler_t"));
        let is_fixed = sampler.is_some_and(|sampler| sampler.eq_ignore_ascii_case("fixed_param"));
        // Stan turns to fixed_param by itself for a model with no parameters, and then writes no step size.
        let has_no_step = source.names.iter().all(|name| name != "stepsize__");
        if !is_saved || is_fixed || has_no_step && self.expected_draws() == Some(rows) {
            return Ok(0);
        }
        Ok(self.saved_rows(self.count("num_warmup").or_else(|| self.count("warmup")).unwrap_or(0)))
    }
}
