//! A whole study of a program, kept in one folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use gibbsquad_core::{Remedy, Sample};
use gibbsquad_io::write_all;
use gibbsquad_quadrature::wording::listed;
use gibbsquad_quadrature::{Error, EstimateSettings, Nodes, Result, Runs};
use sha2::{Digest, Sha256};

use super::attempt::Attempt;
use super::claim::Claim;
use super::input::{Input, Values};
use super::queue::{Queue, recover};
use super::sources::Sources;
use super::{Program, Watcher};
use crate::saved::checkpoint_v1::{Line, hex};
use crate::{Ledger, Report, Reuse, Study, StudySettings};

pub(super) const JOURNAL: &str = "journal.jsonl";
const NODES: &str = "nodes.csv";
const RESULTS: &str = "results.csv";
const ESTIMATES: &str = "estimates.csv";
pub(super) const RUNS: &str = "runs";

/// The files that [`run_program`] writes in a folder.
pub fn folder_files(folder: &Path) -> Vec<PathBuf> {
    let files = [JOURNAL, NODES, RESULTS, ESTIMATES].map(|name| folder.join(name));
    files.into_iter().chain([Nodes::record_path(&folder.join(NODES))]).collect()
}

/// Runs a `program` at nodes from the `sample`, round by round, and estimates its outputs.
///
/// The `folder` gets the journal, the nodes, the results, the estimates and each run's logs. The runs that it holds
/// already are reused, once repeats have confirmed them or if that `is_vouched_for`.
///
/// # Errors
///
/// If a setting is wrong; if the folder is in use, holds other runs or cannot be written; if a changed simulator gives
/// other results; if runs fail and that is not allowed; or if the `watcher` cancels.
pub fn run_program(
    sample: &Sample,
    program: &Program,
    settings: &StudySettings,
    folder: &Path,
    is_vouched_for: bool,
    watcher: &dyn Watcher,
) -> Result<Report> {
    settings.check(sample)?;
    let input = Input::new(program, sample, folder)?;
    for note in input.notes.iter().chain(&slurm_note(program)) {
        watcher.note(note);
    }
    let mut ledger = open(folder)?;
    let claims = Claim::on_results(program, input.runs_in_folder())?;
    let program = &with_known_marks(program, &ledger);
    recover(folder, program, &mut ledger, watcher)?;
    mark_earlier_runs(folder, program, &mut ledger, watcher)?;

    let sources = Sources::new(program, &input, folder, ledger.signature.as_ref());
    let reuse = Reuse {
        signature: Some(sources.signature()),
        is_vouched_for,
        may_have_changed: sources.may_have_newer_import(&input),
        given: Vec::new(),
    };
    let study = Study::new(sample, settings.clone(), ledger, reuse, watcher)?;
    // A Jinja template shows its mistakes only when it is filled in.
    for entry in &input.templates {
        entry.fill(Values { rows: study.nodes().rows(), node: 0, folder })?;
    }
    let mut queue = Queue { program, input: &input, folder, watcher, study, sources, claims };
    let ended = queue.run();
    ended.and(write_results(folder, &mut queue.study, watcher))?;
    let report = queue.study.report(watcher)?;
    write_all(&[(&folder.join(ESTIMATES), &report.estimates.to_csv())])?;
    Ok(report)
}

/// The nodes and results of the study in a `folder`, for new questions. It starts no run, and writes nothing.
///
/// The `settings` get any no-data codes that the study was given.
///
/// # Errors
///
/// If it holds no study or no finished run, and as [`Runs::without_partial_outputs`].
pub fn read_folder(folder: &Path, settings: &mut EstimateSettings) -> Result<(Nodes, Runs)> {
    let journal = folder.join(JOURNAL);
    if !journal.is_file() {
        return Err(Error::Input(format!("{}: this is no study's folder, as it has no {JOURNAL}", folder.display())));
    }
    let ledger = Ledger::read(&journal)?;
    let table = folder.join(NODES);
    let nodes = Nodes::load(&table, &Nodes::record_path(&table))?;
    *settings = ledger.with_known_codes(settings.clone());
    let runs = ledger.runs(nodes.rows())?.without_partial_outputs(settings, nodes.rows())?.into_owned();
    Ok((nodes, runs))
}

fn open(folder: &Path) -> Result<Ledger> {
    let journal = folder.join(JOURNAL);
    if let Some(file) = folder_files(folder).into_iter().find(|file| file.exists() && !journal.exists()) {
        let cause = format!("{} exists without a journal, and would be lost", file.display());
        return Err(Error::Undecided(cause, Remedy::Elsewhere));
    }
    std::fs::create_dir_all(folder)
        .map_err(|cause| Error::Os(format!("{}: cannot create it: {cause}", folder.display())))?;
    Ledger::open(&journal)
}

/// Within an allocation, a plain `srun` starts the program once for each of its tasks, and takes all of its cores.
fn slurm_note(program: &Program) -> Option<String> {
    let is_step = Path::new(&program.command[0]).ends_with("srun") && std::env::var_os("SLURM_JOB_ID").is_some();
    let has =
        |options: [&str; 2]| program.command.iter().any(|word| options.iter().any(|option| word.starts_with(option)));
    let is_confined = has(["-n", "--ntasks"]) && has(["--exact", "--exclusive"]);
    (is_step && !is_confined)
        .then(|| "within an allocation, each run takes all of it unless srun has -n1 -N1 --exact".into())
}

/// With the journal's marks of failure if it has none of its own. An empty one stands for none at all.
fn with_known_marks(program: &Program, ledger: &Ledger) -> Program {
    let mut fail_on = if program.fail_on.is_empty() { &ledger.marks } else { &program.fail_on }.clone();
    fail_on.retain(|mark| !mark.is_empty());
    Program { fail_on, ..program.clone() }
}

/// Earlier runs were judged by other marks, or by none. A mark that proves too broad loses no run.
fn mark_earlier_runs(folder: &Path, program: &Program, ledger: &mut Ledger, watcher: &dyn Watcher) -> Result<()> {
    if program.fail_on == ledger.marks {
        return Ok(());
    }
    let nodes = ledger.markable();
    let mut failures = Vec::new();
    for &node in &nodes {
        let attempt = Attempt::latest(&folder.join(RUNS), node);
        let results: Vec<PathBuf> = program.results.iter().map(|name| attempt.folder.join(name)).collect();
        failures.extend(attempt.marked_failure(&program.fail_on, &results).map(|failure| (node + 1, failure.cause)));
    }
    let numbers: Vec<usize> = failures.iter().map(|(number, _)| *number).collect();
    if let Some((_, cause)) = failures.first() {
        if numbers.len() == nodes.len() {
            return Err(Error::Input(format!("that text marks every finished run as failed: {cause}")));
        }
        watcher.note(&format!("the earlier run of node {} had failed: {cause}", listed(&numbers)));
    }
    ledger.record(Line { marks: Some((program.fail_on.clone(), numbers)), ..Line::default() })
}

pub(super) fn write_nodes(folder: &Path, study: &Study) -> Result<()> {
    study.nodes().overwrite(&folder.join(NODES))
}

/// If the table is not as it was last written, someone has edited it, and it is set aside.
pub(super) fn write_results(folder: &Path, study: &mut Study, watcher: &dyn Watcher) -> Result<()> {
    let path = folder.join(RESULTS);
    let old = std::fs::read(&path).unwrap_or_default();
    let table = match study.results() {
        Ok(runs) => runs.to_csv(study.nodes().rows()),
        // Runs that were set aside must not stay in it.
        Err(_) if study.ledger().finished().is_empty() => Vec::new(),
        Err(_) => return Ok(()),
    };
    if table == old {
        return Ok(());
    }
    let digest = |table: &[u8]| Some(hex(Sha256::new_with_prefix(table)));
    let lines: HashSet<&[u8]> = table.split(|&byte| byte == b'\n').collect();
    if digest(&old) != study.ledger().table && !old.split(|&byte| byte == b'\n').all(|line| lines.contains(line)) {
        let mut names = (1..).map(|k| folder.join(format!("results.old{k}.csv")));
        let aside = names.find(|path| !path.exists()).unwrap_or_default();
        write_all(&[(&aside, &old)])?;
        watcher.note(&format!("{} differed from the journal, and is now {}", path.display(), aside.display()));
    }
    write_all(&[(&path, &table)])?;
    study.ledger_mut().record(Line { table: digest(&table), ..Line::default() })
}
