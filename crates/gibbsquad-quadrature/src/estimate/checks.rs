//! Evidence by which to judge an estimate: held-out predictions, and the estimate from fewer runs.

use gibbsquad_eval::{HeldOutRun, Interval, Question};
use rayon::prelude::*;

use super::analysis::Fitted;
use super::{Analysis, Output};
use crate::{Error, Monitor, Result};

/// The shares of the runs from which the earlier estimates are made, if that leaves the fewest.
const EARLIER: [f64; 3] = [0.25, 0.5, 0.75];
const FEWEST_RUNS: usize = 8;

/// How one output's estimate came about.
#[derive(Debug, Clone, PartialEq)]
pub struct Check {
    /// The output.
    pub name: String,
    /// Its runs as the emulator predicts them without having seen them. The plain average has none.
    pub held_out: Vec<HeldOutRun>,
    /// The estimate from the first so many nodes, ending with all of them. The emulator keeps the kernels that
    /// all runs taught it, so the earlier ones are somewhat better than they would have been at the time.
    pub by_runs: Vec<(usize, Interval)>,
}

impl Analysis {
    /// Each output's runs, as the emulator predicts them without having seen them. The plain average has none.
    ///
    /// # Errors
    ///
    /// If `monitor` cancels.
    pub fn held_out(&self, monitor: &dyn Monitor) -> Result<Vec<Vec<HeldOutRun>>> {
        self.held_out_of(&self.asked.questions, monitor)
    }

    fn held_out_of(&self, questions: &[Question], monitor: &dyn Monitor) -> Result<Vec<Vec<HeldOutRun>>> {
        let Fitted::Emulator(emulated) = &self.fitted else { return Ok(vec![Vec::new(); questions.len()]) };
        Ok(emulated.held_out(&questions.iter().map(|question| question.quantity).collect::<Vec<_>>(), monitor)?)
    }

    /// A check for each of some `outputs` of its [estimates](Self::estimates).
    ///
    /// # Errors
    ///
    /// If it has no such output, or `monitor` cancels.
    pub fn checks(&self, outputs: &[Output], monitor: &dyn Monitor) -> Result<Vec<Check>> {
        let mean = |place: usize| Question::mean_of(self.asked.questions[place].quantity);
        let questions: Vec<Question> = self.places_of(outputs)?.into_iter().map(mean).collect();
        let all = self.fitted.runs().outcomes.iter().map(|outcome| outcome.design_size()).max().unwrap_or(0);
        let counts = EARLIER.map(|share| (share * all as f64).round() as usize);
        let from_first = |count: usize| Ok((count, self.answer_from_first(count, &questions, monitor)?));
        let earlier = counts.into_par_iter().filter(|&count| count >= FEWEST_RUNS).map(from_first);
        let earlier: Vec<(usize, Vec<Interval>)> = earlier.collect::<Result<_>>()?;
        // The outputs' own intervals share their risk with other questions, so they would look wider.
        let steps = [earlier, vec![(all, self.answer(&self.fitted, &questions, monitor)?)]].concat();
        let check = |(k, (output, held_out)): (usize, (&Output, Vec<HeldOutRun>))| {
            let by_runs = steps.iter().filter_map(|(count, intervals)| Some((*count, intervals.get(k)?.clone())));
            Check { name: output.name.clone(), held_out, by_runs: by_runs.collect() }
        };
        Ok(outputs.iter().zip(self.held_out_of(&questions, monitor)?).enumerate().map(check).collect())
    }

    /// Empty if the first runs alone have too many gaps.
    fn answer_from_first(&self, count: usize, questions: &[Question], monitor: &dyn Monitor) -> Result<Vec<Interval>> {
        let first = match &self.fitted {
            Fitted::Emulator(emulated) => emulated.first(count)?.map(|first| Fitted::Emulator(first.into())),
            Fitted::Average(runs) => Some(Fitted::Average(runs.first(count))),
        };
        match first.map(|first| self.answer(&first, questions, monitor)) {
            Some(Err(Error::Cancelled)) => Err(Error::Cancelled),
            answers => Ok(answers.and_then(Result::ok).unwrap_or_default()),
        }
    }
}
