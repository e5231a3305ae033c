//! What the first run would get, without starting it or writing anything.

use std::path::{Path, absolute};

use gibbsquad_core::Sample;
use gibbsquad_quadrature::Result;
use gibbsquad_quadrature::wording::{listed, shell_word};

use super::attempt::Attempt;
use super::folder::{JOURNAL, RUNS};
use super::input::{Input, StandIn, Values};
use super::{Program, Watcher};
use crate::{Ledger, Reuse, Study, StudySettings};

/// Of a longer file, only the lines that were filled in are shown.
const MOST_LINES: usize = 200;

/// The command, the input and the files of the first run that [`run_program`](super::run_program) would make.
///
/// # Errors
///
/// As that, before its first run.
pub fn dry_run(
    sample: &Sample,
    program: &Program,
    settings: &StudySettings,
    folder: &Path,
    watcher: &dyn Watcher,
) -> Result<String> {
    let input = Input::new(program, sample, folder)?;
    for note in &input.notes {
        watcher.note(note);
    }
    let journal = folder.join(JOURNAL);
    let ledger = if journal.exists() { Ledger::read(&journal)? } else { Ledger::default() };
    let study = Study::new(sample, settings.clone(), ledger, Reuse::default(), watcher)?;
    let rows = study.nodes().rows();
    let finished = study.ledger().finished();
    let node = (0..rows.points.len()).find(|node| !finished.contains_key(node)).unwrap_or(0);
    let own_folder = Attempt::latest(&folder.join(RUNS), node).folder;
    let values = Values { rows, node, folder: &absolute(&own_folder).unwrap_or_default() };

    let command: Vec<String> = input.command(values)?.iter().map(|word| shell_word(word)).collect();
    let place = if input.runs_in_folder() { own_folder.display().to_string() } else { "the working directory".into() };
    let mut text = format!("Node {} would run in {place}:\n  {}\n", node + 1, command.join(" "));
    text += &format!("\nIts standard input:\n{}", indented(&String::from_utf8_lossy(&rows.csv_of(node))));
    let mut copied = Vec::new();
    for entry in input.templates.iter().filter(|entry| !entry.is_folder()) {
        match entry.fill(values)? {
            Some(filled) => text += &format!("\n{}:\n{}", entry.target.display(), shown(&filled, &entry.source)),
            None => copied.push(entry.target.display()),
        }
    }
    let of_kind = |is_it: fn(&StandIn) -> bool| {
        input.stand_ins.iter().filter(move |(_, it)| is_it(it)).map(|(name, _)| name.display())
    };
    copied.extend(of_kind(|it| matches!(it, StandIn::Copy(_))));
    let linked = of_kind(|it| matches!(it, StandIn::Link(_))).collect();
    for (verb, names) in [("Copied", copied), ("Linked", linked)].iter().filter(|(_, names)| !names.is_empty()) {
        text += &format!("\n{verb} into its folder: {}\n", listed(names));
    }
    let results = input.results(values)?;
    let source = if results.is_empty() { "what it prints".into() } else { listed(&results) };
    Ok(format!("{text}\nIts result would be read from {source}.\n"))
}

fn shown(filled: &[u8], source: &Path) -> String {
    let filled = String::from_utf8_lossy(filled);
    if filled.lines().count() <= MOST_LINES {
        return indented(&filled);
    }
    let template = std::fs::read(source).unwrap_or_default();
    let template = String::from_utf8_lossy(&template);
    let fixed: std::collections::HashSet<&str> = template.lines().collect();
    let changed = filled.lines().zip(1..).filter(|(line, _)| !fixed.contains(line));
    changed.take(MOST_LINES).map(|(line, number)| format!("  line {number}: {line}\n")).collect()
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}\n")).collect()
}
