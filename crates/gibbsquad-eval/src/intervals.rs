//! From an estimator's assessments to intervals that hold all at once.

use gibbsquad_core::{Error, Monitor};

use crate::decision::Weighed;
use crate::estimator::each_question;
use crate::maxima::Risk;
use crate::{Assessment, Decision, Estimator, Inquiry, Interval, Question, check_level, ratio};

/// The values of knowing single parameters are many. They share this part of the risk, so as not to widen all else.
const RISK_OF_PARAMETERS: f64 = 0.2;

/// The answers to an [`Inquiry`], in its order.
#[derive(Debug, Clone, PartialEq)]
pub struct Answers {
    /// To its questions.
    pub intervals: Vec<Interval>,
    /// To its ratios.
    pub ratios: Vec<Interval>,
    /// To its choices.
    pub decisions: Vec<Decision>,
}

/// What the level of some intervals is the chance of.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Level {
    /// That all hold at once.
    Simultaneous(f64),
    /// That any one holds by itself.
    Pointwise(f64),
}

/// Checks what [`intervals`] would be asked, before any run is paid for.
///
/// # Errors
///
/// If there are fewer than three nodes, or a probability is out of range.
pub fn check_request(nodes: usize, level: f64, quantiles: &[f64]) -> Result<(), Error> {
    check_nodes(nodes)?;
    check_level(level)?;
    check_quantiles(quantiles)
}

/// Checks the number of nodes that have results.
///
/// # Errors
///
/// If it is below three.
pub fn check_nodes(nodes: usize) -> Result<(), Error> {
    if nodes < 3 {
        return Err(Error::Settings(format!("an interval needs results from at least 3 nodes, not {nodes}")));
    }
    Ok(())
}

fn check_quantiles(quantiles: &[f64]) -> Result<(), Error> {
    match quantiles.iter().find(|&&p| !(p > 0.0 && p < 1.0)) {
        Some(p) => Err(Error::Settings(format!("a quantile is a probability between 0 and 1, such as 0.05, not {p}"))),
        None => Ok(()),
    }
}

/// Intervals for the `questions`, which all hold at once with probability about `level`.
///
/// # Errors
///
/// As [`answer`].
pub fn intervals(
    estimator: &dyn Estimator,
    questions: &[Question],
    level: f64,
    monitor: &dyn Monitor,
) -> Result<Vec<Interval>, Error> {
    let inquiry = Inquiry { questions: questions.to_vec(), ..Inquiry::default() };
    Ok(answer(estimator, &inquiry, Level::Simultaneous(level), monitor)?.intervals)
}

/// Answers an `inquiry`. The intervals' coverage is measured, not proved.
///
/// # Errors
///
/// If a probability is out of range, a quantity has values at fewer than three nodes, the estimator fails or cannot
/// weigh a choice, or `monitor` cancels.
pub fn answer(
    estimator: &dyn Estimator,
    inquiry: &Inquiry,
    level: Level,
    monitor: &dyn Monitor,
) -> Result<Answers, Error> {
    let questions = &inquiry.questions;
    questions.iter().try_for_each(|question| check_quantiles(&question.quantiles))?;
    let has_choices = !inquiry.choices.is_empty();
    let risk = Risk::new(level, if has_choices { 1.0 - RISK_OF_PARAMETERS } else { 1.0 }, estimator.sources())?;
    let assessments = assess(estimator, questions, monitor, |block, assessments| {
        risk.share(block.iter().map(|question| question.detail).zip(assessments));
    })?;
    let ratios = ratio::assess(estimator, &inquiry.ratios, &risk, monitor)?;
    let (bands, decisions) = if has_choices {
        let of_parameters = Risk::new(level, RISK_OF_PARAMETERS, estimator.sources())?;
        let choices = Weighed::all(estimator, inquiry, &assessments, [&risk, &of_parameters], monitor)?;
        let (bands, of_parameters) = (risk.bands()?, of_parameters.bands()?);
        let decisions = choices.iter().map(|choice| choice.decision(&bands, &of_parameters)).collect();
        (bands, decisions)
    } else {
        (risk.bands()?, Vec::new())
    };
    let interval = |(assessment, question): (&Assessment, &Question)| {
        assessment.interval(bands.of(assessment), question, questions.len())
    };
    Ok(Answers {
        intervals: assessments.iter().zip(questions).map(interval).collect(),
        ratios: ratios.iter().map(|ratio| ratio.mean_interval(bands.of(ratio))).collect(),
        decisions,
    })
}

/// Each question's assessment. The loadings are most of the memory, so `on_block` may take them as they come.
pub(crate) fn assess(
    estimator: &dyn Estimator,
    questions: &[Question],
    monitor: &dyn Monitor,
    on_block: impl Fn(&[&Question], &mut [Assessment]) + Sync,
) -> Result<Vec<Assessment>, Error> {
    each_question(&estimator.blocks(questions)?, "estimating", monitor, |block| {
        let block: Vec<&Question> = block.iter().map(|&place| &questions[place]).collect();
        let mut assessments = estimator.assess(&block, questions.len())?;
        on_block(&block, &mut assessments);
        Ok(assessments)
    })
}
