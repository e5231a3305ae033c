//! The ask-and-tell study behind `gibbsquad.run` and `Nodes.integrate`. Nodes go by their numbers from 1.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gibbsquad::study::{self, Failure, FailureKind, GivenRun, Message, Reuse, Step};
use pyo3::prelude::*;

use crate::analysis::Analysis;
use crate::draws::Draws;
use crate::error::exception;
use crate::estimates::Estimates;
use crate::ledger::Ledger;
use crate::nodes::Nodes;
use crate::run::Run;
use crate::settings::{Rounds, Settings};
use crate::worker::run;

/// Whether the ledger's runs are vouched for, and each given run with its number and point.
#[derive(FromPyObject)]
struct ReuseFields(bool, Vec<(usize, Vec<f64>, Run)>);

impl From<ReuseFields> for Reuse {
    fn from(ReuseFields(is_vouched_for, given): ReuseFields) -> Self {
        let given = given.into_iter().map(|(number, point, Run(run))| GivenRun { node: number - 1, point, run });
        Self { is_vouched_for, given: given.collect(), ..Self::default() }
    }
}

#[pyclass(frozen, module = "gibbsquad._native")]
pub struct Task(study::Task);

#[pymethods]
impl Task {
    #[getter]
    fn number(&self) -> usize {
        self.0.node + 1
    }

    /// `None` for a repeat.
    #[getter]
    fn ticket(&self) -> Option<String> {
        serde_json::to_string(self.0.ticket.as_ref()?).ok()
    }
}

#[derive(IntoPyObject)]
enum Answer {
    Task(Task),
    Word(&'static str),
}

#[pyclass(frozen, module = "gibbsquad._native")]
#[derive(Clone)]
pub struct Study(Arc<Mutex<study::Study<'static>>>);

impl Study {
    fn of(study: study::Study<'static>) -> Self {
        Self(Arc::new(Mutex::new(study)))
    }

    fn lock(&self) -> MutexGuard<'_, study::Study<'static>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Other threads go on while this one waits for the lock or the disk.
    fn with<T: Send>(&self, py: Python<'_>, work: impl FnOnce(&mut study::Study<'static>) -> T + Send) -> T {
        py.detach(|| work(&mut self.lock()))
    }
}

#[pymethods]
impl Study {
    #[staticmethod]
    fn of_draws(
        py: Python<'_>,
        draws: &Draws,
        rounds: Rounds,
        settings: Settings,
        ledger: Ledger,
        reuse: ReuseFields,
    ) -> PyResult<Self> {
        let sample = Arc::clone(&draws.0);
        let settings = rounds.with(settings)?;
        let ledger = std::mem::take(&mut *ledger.lock());
        run(py, move |caller| study::Study::new(sample, settings, ledger, reuse.into(), caller).map(Self::of))
    }

    #[staticmethod]
    fn of_nodes(
        py: Python<'_>,
        nodes: &Nodes,
        settings: Settings,
        ledger: Ledger,
        reuse: ReuseFields,
    ) -> PyResult<Self> {
        let nodes = Arc::clone(&nodes.0);
        let settings = settings.parse()?;
        let ledger = std::mem::take(&mut *ledger.lock());
        run(py, move |_| study::Study::of_nodes(nodes, settings, ledger, reuse.into()).map(Self::of))
    }

    /// A task, or else `wait`, `done` or `give up`.
    fn ask(&self, py: Python<'_>) -> PyResult<Answer> {
        let this = self.clone();
        Ok(match run(py, move |caller| this.lock().ask(caller))? {
            Step::Run(task) => Answer::Task(Task(task)),
            Step::Wait => Answer::Word("wait"),
            Step::Done => Answer::Word("done"),
            Step::GiveUp(_) => Answer::Word("give up"),
        })
    }

    /// Says whether the run counts at once.
    fn tell(&self, py: Python<'_>, task: &Task, run: Run) -> PyResult<bool> {
        self.with(py, |study| study.tell(&task.0, Ok(run.0)).map(|()| study.is_trusted())).map_err(exception)
    }

    fn tell_failure(&self, py: Python<'_>, task: &Task, cause: String, is_unusable: bool) -> PyResult<()> {
        let kind = if is_unusable { FailureKind::Unusable } else { FailureKind::Crashed };
        self.with(py, |study| study.tell(&task.0, Err(Failure { cause, kind }))).map_err(exception)
    }

    /// The summaries and the notes that have come up. Python tells of failures by raising them.
    fn messages(&self, py: Python<'_>) -> (Vec<String>, Vec<String>) {
        let (mut summaries, mut notes) = (Vec::new(), Vec::new());
        for message in self.with(py, study::Study::messages) {
            match message {
                Message::Summary(summary) => summaries.push(summary),
                Message::Note(note) => notes.push(note),
                Message::Failure(_) => {}
            }
        }
        (summaries, notes)
    }

    /// The runs that are done, that have failed, and that are left.
    fn tally(&self, py: Python<'_>) -> (usize, usize, usize) {
        let tally = self.with(py, |study| study.tally());
        (tally.done, tally.failed, tally.left)
    }

    fn nodes(&self, py: Python<'_>) -> Nodes {
        Nodes(self.with(py, |study| Arc::clone(study.nodes())))
    }

    fn plan(&self, py: Python<'_>) -> Option<String> {
        self.with(py, |study| study.ledger().plan_json())
    }

    /// The runs that count, with `None` for those whose number is `known`; and why others do not.
    fn runs(&self, py: Python<'_>, known: Vec<usize>) -> (BTreeMap<usize, Option<Run>>, BTreeMap<usize, String>) {
        self.with(py, |study| {
            let failures: BTreeMap<usize, String> =
                study.failures().into_iter().map(|(node, why)| (node + 1, why)).collect();
            let numbered = study.ledger().finished().into_iter().map(|(node, run)| (node + 1, run));
            let counted = numbered
                .filter(|(number, _)| *number <= study.nodes().points().len() && !failures.contains_key(number));
            let unknown = counted.map(|(number, run)| (number, (!known.contains(&number)).then(|| Run(run.clone()))));
            (unknown.collect(), failures)
        })
    }

    fn release(&self, py: Python<'_>) {
        self.with(py, |study| study.ledger_mut().release());
    }

    /// The estimates, what they rest on, and whether the tolerance was reached.
    fn report(&self, py: Python<'_>) -> PyResult<(Estimates, Analysis, Option<bool>)> {
        let this = self.clone();
        let report = run(py, move |caller| this.lock().report(caller))?;
        Ok((report.estimates.into(), Analysis(report.analysis), report.tolerance_reached))
    }
}
