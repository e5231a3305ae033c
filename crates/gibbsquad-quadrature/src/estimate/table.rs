//! Estimates as a table.

use gibbsquad_eval::Interval;
use gibbsquad_io::{CsvWriter, spell_number};

use super::{Alternative, Decision, Estimate, Estimates, Information, Output};

impl Estimates {
    /// The probabilities of the quantiles that were asked for.
    pub fn quantile_levels(&self) -> Vec<f64> {
        let quantiles = self.outputs.iter().map(|output| &output.interval.quantiles).find(|all| !all.is_empty());
        quantiles.into_iter().flatten().map(|quantile| quantile.p).collect()
    }

    /// One row for each output, with three more columns for each quantile, and then one for each event and each number
    /// of a decision. An unbounded end is `inf` or `-inf`.
    pub fn to_csv(&self) -> Vec<u8> {
        let mut header =
            ["output", "estimate", "lower", "upper", "node_se", "draws_se", "fit", "noise"].map(String::from).to_vec();
        let levels = self.quantile_levels();
        for p in &levels {
            header.extend([format!("q{p}"), format!("q{p}_lower"), format!("q{p}_upper")]);
        }
        let is_conditional = self.outputs.iter().any(|output| output.given.is_some());
        header.extend(is_conditional.then(|| "given".into()));
        let mut csv = CsvWriter::new();
        csv.texts(&header).end_row();
        for Output { name, interval, given, .. } in &self.outputs {
            let Interval { estimate, lower, upper, node_se, draws_se, fit, noise, .. } = *interval;
            csv.text(name).numbers(&[estimate, lower, upper, node_se, draws_se]);
            csv.texts([fit, noise].map(|share| share.map(spell_number).unwrap_or_default()));
            for quantile in &interval.quantiles {
                csv.numbers(&quantile.with_ends());
            }
            csv.texts(std::iter::repeat_n("", 3 * (levels.len() - interval.quantiles.len())));
            csv.texts(is_conditional.then(|| given.as_deref().unwrap_or_default())).end_row();
        }
        let events = self.probabilities.iter().map(|event| (event.label(), event.probability.into()));
        for (name, Estimate { estimate, lower, upper }) in events.chain(self.decisions.iter().flat_map(rows_of)) {
            csv.text(&name).numbers(&[estimate, lower, upper]);
            csv.texts(header[4..].iter().map(|_| "")).end_row();
        }
        csv.finish()
    }
}

fn rows_of(decision: &Decision) -> Vec<(String, Estimate)> {
    let mut rows = Vec::new();
    for Alternative { label, mean, gap, chance } in &decision.options {
        rows.push((format!("mean({label})"), *mean));
        rows.push((format!("gap({label})"), *gap));
        rows.push((format!("P({label} is best)"), (*chance).into()));
    }
    rows.push(("EVPI".into(), decision.evpi));
    rows.extend(decision.evppi.iter().map(|Information { name, value }| (format!("EVPPI({name})"), *value)));
    for (name, _) in rows.iter_mut().filter(|_| !decision.at.is_empty()) {
        *name += &format!(" at {}", decision.place());
    }
    for (name, _) in rows.iter_mut() {
        name.extend(decision.given.iter().map(|given| format!(" | {given}")));
    }
    rows
}
