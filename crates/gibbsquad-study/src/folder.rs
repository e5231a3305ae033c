//! A whole study of a program, kept in one folder.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use gibbsquad_core::{Remedy, Sample};
use gibbsquad_io::write_all;

use super::ledger::FIRST_RUNS;
use super::process::{Ending, Failure};
use super::queue::Queue;
use super::{Ledger, Program, Report, Run, Study, StudySettings, Tally, Watcher};
use gibbsquad_quadrature::wording::listed;
use gibbsquad_quadrature::{Error, Nodes, Result};

const JOURNAL: &str = "journal.jsonl";
const NODES: &str = "nodes.csv";
const RESULTS: &str = "results.csv";
const ESTIMATES: &str = "estimates.csv";
const RUNS: &str = "runs";

/// The failures that are told as they happen.
const TOLD_FAILURES: usize = 3;

/// The files that [`run_program`] writes in a folder.
pub fn folder_files(folder: &Path) -> Vec<PathBuf> {
    let files = [JOURNAL, NODES, RESULTS, ESTIMATES].map(|name| folder.join(name));
    files.into_iter().chain([Nodes::record_path(&folder.join(NODES))]).collect()
}

/// Runs a `program` at nodes from the `sample`, round by round, and estimates its outputs.
///
/// The `folder` gets the journal, the nodes, the results, the estimates and each run's logs. The runs that it holds
/// already are reused. If the simulator has changed, three are first repeated, unless `is_vouched_for`.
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
    let study = Study::new(sample, settings)?;
    let prepared = program.prepare()?;
    let mut ledger = open(folder)?;
    let mut nodes = study.begin(&mut ledger, watcher)?;
    for note in &prepared.check_blanks(nodes.rows())? {
        watcher.note(note);
    }
    let waiting = ledger.waiting(nodes.rows())?;
    let mut session = Session {
        queue: &Queue { prepared: &prepared, runs: &folder.join(RUNS), watcher },
        settings,
        folder,
        ledger,
        is_signed: false,
        done: nodes.points().len() - waiting.len(),
        failures: BTreeMap::new(),
        left_out: BTreeSet::new(),
    };
    session.reuse(&nodes, is_vouched_for)?;
    session.run(&nodes, &waiting)?;
    while let Some(more) = study.next(&nodes, &mut session.ledger, watcher)? {
        session.run(&more, &Vec::from_iter(nodes.points().len()..more.points().len()))?;
        nodes = more;
    }
    session.check_failures(&nodes)?;
    let report = study.report(&nodes, &session.ledger, watcher)?;
    write_all(&[(&folder.join(ESTIMATES), &report.estimates.to_csv())])?;
    Ok(report)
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

struct Session<'a> {
    queue: &'a Queue<'a>,
    settings: &'a StudySettings,
    folder: &'a Path,
    ledger: Ledger,
    /// Whether the ledger has this simulator's signature.
    is_signed: bool,
    done: usize,
    failures: BTreeMap<usize, Failure>,
    left_out: BTreeSet<String>,
}

impl Session<'_> {
    /// Makes sure that the earlier runs hold for this simulator, and says how many there are.
    fn reuse(&mut self, nodes: &Nodes, is_vouched_for: bool) -> Result<()> {
        let watcher = self.queue.watcher;
        let signature = self.queue.prepared.sources.signature.clone();
        match self.ledger.recheck(nodes.points().len(), &signature)? {
            Some(_) if is_vouched_for => self.ledger.sign(signature)?,
            Some(recheck) => {
                watcher.begin("repeating runs", recheck.nodes.len());
                let mut repeats = BTreeMap::new();
                self.queue.run(nodes.rows(), &recheck.nodes, |node, ending| {
                    repeats.insert(node, ending.map(|(run, _)| run).map_err(|failure| failure.cause));
                    Ok(watcher.advance(1)?)
                })?;
                let (note, is_confirmed) = recheck.judge(&Vec::from_iter(repeats.into_values()))?;
                watcher.note(&note);
                if is_confirmed {
                    self.sign()?;
                }
            }
            None => {}
        }
        if self.done > 0 {
            watcher.note(&format!("reusing {} finished runs from {}", self.done, self.folder.display()));
        }
        Ok(())
    }

    fn sign(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.is_signed, true) {
            self.ledger.sign(self.queue.prepared.sources.settled())?;
        }
        Ok(())
    }

    /// Runs the `waiting` among the nodes. However that ends, the folder then shows the results so far.
    fn run(&mut self, nodes: &Nodes, waiting: &[usize]) -> Result<()> {
        nodes.overwrite(&self.folder.join(NODES))?;
        self.ledger.begin_round(nodes.points().len(), self.settings.estimate.allow_missing);
        self.tally();
        let ended = self.queue.run(nodes.rows(), waiting, |node, ending| {
            let taken = self.take(nodes, node, ending);
            self.tally();
            taken
        });
        ended.and(self.write_results(nodes))
    }

    fn take(&mut self, nodes: &Nodes, node: usize, ending: Ending) -> Result<()> {
        match ending {
            Ok((run, left_out)) => self.keep(nodes, node, run, left_out)?,
            Err(failure) => drop(self.failures.insert(node, failure)),
        }
        self.check_start(nodes)?;
        if let Some(failure) = self.failures.get(&node).filter(|_| self.failures.len() <= TOLD_FAILURES) {
            self.queue.watcher.note(&format!("node {} failed: {}", node + 1, failure.cause));
        }
        Ok(())
    }

    /// Fails if the first runs show that the fault is in the simulator.
    fn check_start(&self, nodes: &Nodes) -> Result<()> {
        let is_unusable = self.failures.get(&0).is_some_and(|first| first.is_unusable);
        let Some(node) = self.ledger.gives_up(|node| self.failures.contains_key(&node), is_unusable) else {
            return Ok(());
        };
        let what = if is_unusable && self.failures.len() < FIRST_RUNS {
            "the first run left no result"
        } else {
            "the first five new runs failed"
        };
        let cause = match self.failures.get(&node) {
            Some(failure) => failure.cause.clone(),
            None => {
                let mut misfits = self.ledger.misfits(nodes.points().len()).into_iter();
                misfits.find(|&(misfit, _)| misfit == node).map(|(_, how)| how).unwrap_or_default()
            }
        };
        Err(Error::Input(format!("{what}, so no more were started. Node {}: {cause}", node + 1)))
    }

    fn keep(&mut self, nodes: &Nodes, node: usize, run: Run, left_out: Vec<String>) -> Result<()> {
        let watcher = self.queue.watcher;
        for name in left_out.into_iter().filter(|name| self.left_out.insert(name.clone())) {
            watcher.note(&format!("{name:?} holds no number, so it is no output"));
        }
        // A misreading is best seen before the budget is spent.
        if self.done == 0 {
            watcher.summary(&format!("node {} gave {}", node + 1, run.glimpse()));
        }
        self.done += 1;
        self.sign()?;
        self.ledger.keep(nodes.rows(), node, run)
    }

    fn tally(&self) {
        let done = self.done;
        let failed = self.failures.len();
        self.queue.watcher.tally(Tally { done, failed, left: self.settings.budget.saturating_sub(done + failed) });
    }

    fn check_failures(&self, nodes: &Nodes) -> Result<()> {
        let misfits = self.ledger.misfits(nodes.points().len());
        for (node, how) in misfits.iter().filter(|(node, _)| !self.failures.contains_key(node)).take(TOLD_FAILURES) {
            self.queue.watcher.note(&format!("node {} failed: {how}", node + 1));
        }
        let numbers: Vec<usize> = self.ledger.waiting(nodes.rows())?.iter().map(|node| node + 1).collect();
        let count = nodes.points().len();
        let cause = format!("{} of {count} runs failed (node {})", numbers.len(), listed(&numbers));
        if !numbers.is_empty() && !self.settings.estimate.allow_missing {
            return Err(Error::Undecided(cause, Remedy::AllowMissing));
        }
        // The estimates note only the gaps before the last result.
        if numbers.last() == Some(&count) {
            self.queue.watcher.note(&cause);
        }
        Ok(())
    }

    /// The table only gains rows. If it has one that the journal does not, someone has edited it, and it is set aside.
    fn write_results(&self, nodes: &Nodes) -> Result<()> {
        let Ok(runs) = self.ledger.runs(nodes) else { return Ok(()) };
        let path = self.folder.join(RESULTS);
        let table = runs.to_csv(nodes.rows());
        let old = std::fs::read(&path).unwrap_or_default();
        let lines: HashSet<&[u8]> = table.split(|&byte| byte == b'\n').collect();
        if !old.split(|&byte| byte == b'\n').all(|line| lines.contains(line)) {
            let mut names = (1..).map(|k| self.folder.join(format!("results.old{k}.csv")));
            let aside = names.find(|path| !path.exists()).unwrap_or_default();
            write_all(&[(&aside, &old)])?;
            let note = format!("{} differed from the journal, and is now {}", path.display(), aside.display());
            self.queue.watcher.note(&note);
        }
        Ok(write_all(&[(&path, &table)])?)
    }
}
