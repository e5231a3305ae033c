//! From training data to nodes.

use gibbsquad_core::linalg::{MatRef, dot};
use gibbsquad_core::{Monitor, Points, Remedy};
use gibbsquad_kernel::Balance;
use gibbsquad_model::{Coding, Likelihood, LogDensity, Logistic, Posterior, Softmax, TruncatedGaussian, Unconstrained};
use gibbsquad_quadrature::{DEFAULT_SEED, Error, Result, check_count};
use gibbsquad_sampler::{
    Background, BackgroundSettings, FreeNodes, Mode, Request, Selection, Selector, Stream, resample, stream,
};

use crate::classifier::logit_count;
use crate::features::Encoding;
use crate::inputs::{PredictionBalance, logit_frame};
use crate::paper::{Recipe, metropolis};
use crate::{Classifier, Method, TrainingData, tuning};

/// The most coefficients in a new model. Beyond it, sampling is impractically slow.
const MAX_COEFFICIENTS: usize = 5000;

/// The most numbers in the states of [`Method::Metropolis`].
const MAX_STATE_VALUES: usize = 50_000_000;

/// The model and how to integrate over it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FitSettings {
    /// The number of nodes.
    pub nodes: usize,
    /// The seed.
    pub seed: u64,
    /// How the nodes are drawn.
    pub method: Method,
    /// Whether features are scaled by their training mean and population sd.
    pub standardize: bool,
    /// The sd of the Gaussian prior on every coefficient.
    pub prior_sd: f64,
    /// Cuts the prior to a ball. By default nothing is cut.
    pub radius: Option<f64>,
}

impl FitSettings {
    /// The defaults for this many nodes.
    pub fn new(nodes: usize) -> Self {
        Self { nodes, seed: DEFAULT_SEED, method: Method::Gibbs, standardize: true, prior_sd: 1.0, radius: None }
    }
}

/// Fits the Bayes classifier: logistic for two classes and softmax for more, with an intercept and a Gaussian prior.
///
/// ```
/// use gibbsquad_classifier::{FitSettings, Points, Silent, TrainingData, fit};
///
/// let data = TrainingData {
///     label: "ripe".into(),
///     classes: vec!["no".into(), "yes".into()],
///     labels: vec![0, 0, 1, 0, 1, 1],
///     names: vec!["days".into()],
///     features: Points::new(1, vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?,
///     ..TrainingData::default()
/// };
/// let classifier = fit(&data, &FitSettings::new(20), &Silent)?;
/// let predictions = classifier.predict(&Points::new(1, vec![3.5, 7.0])?, 0.95, &Silent)?;
/// assert!((predictions.probabilities.row(0)[1] - 0.5).abs() < 0.001);
/// assert_eq!((predictions.decided, predictions.predicted[1]), (vec![false, true], 1));
/// # Ok::<(), gibbsquad_classifier::Error>(())
/// ```
///
/// # Errors
///
/// If the data or the settings are invalid or beyond the limits, sampling fails its checks, or `monitor` cancels.
pub fn fit(data: &TrainingData, settings: &FitSettings, monitor: &dyn Monitor) -> Result<Classifier> {
    fit_by(data, settings, None, monitor)
}

/// As [`fit`], with any `selector` in place of the one that `settings.method` picks.
///
/// # Errors
///
/// As [`fit`], and if the selector fails.
pub fn fit_with(
    data: &TrainingData,
    settings: &FitSettings,
    selector: &dyn Selector,
    monitor: &dyn Monitor,
) -> Result<Classifier> {
    fit_by(data, &FitSettings { method: Method::Gibbs, ..*settings }, Some(selector), monitor)
}

fn fit_by(
    data: &TrainingData,
    settings: &FitSettings,
    selector: Option<&dyn Selector>,
    monitor: &dyn Monitor,
) -> Result<Classifier> {
    let (rows, labels, weights) = data.distinct_rows()?;
    let classes = data.classes.len();
    let encoding = Encoding::fit(&rows, &weights, &data.categories, settings.standardize);
    if !rows.rows().all(|row| encoding.admits(row)) {
        return Err(Error::Input("each category must be given as its position among the feature's".into()));
    }
    let coefficients = (encoding.terms() + 1) * logit_count(classes);
    if coefficients > MAX_COEFFICIENTS {
        let cause = format!("the model would have {coefficients} coefficients; the limit is {MAX_COEFFICIENTS}");
        return Err(Error::Undecided(cause, Remedy::Columns));
    }
    if settings.method != Method::Metropolis || !(1..=MAX_STATE_VALUES / coefficients).contains(&settings.nodes) {
        check_count(settings.nodes)?;
    }
    let prior = TruncatedGaussian::new(settings.prior_sd, settings.radius.unwrap_or(f64::INFINITY))?;
    let features = Points::from_rows(encoding.terms(), rows.rows().map(|row| encoding.encode(row).0));
    let job = Job { features: &features, labels: &labels, weights: &weights, prior, settings, selector, monitor };
    let Fitted { nodes, check, background, acceptance_rate } =
        if classes == 2 { job.logistic()? } else { job.softmax(classes)? };
    Ok(Classifier {
        label: data.label.clone(),
        classes: data.classes.clone(),
        features: data.names.clone(),
        encoding,
        method: settings.method,
        prior_sd: settings.prior_sd,
        radius: settings.radius.filter(|radius| radius.is_finite()),
        acceptance_rate,
        background: background.report,
        nodes,
        check: check.map(|row| row.iter().map(|&value| seven_digits(value)).collect()),
    })
}

/// Halves the model file, and is far below the check sample's own error.
fn seven_digits(value: f64) -> f64 {
    format!("{value:.6e}").parse().unwrap_or(value)
}

struct Fitted {
    nodes: Points,
    check: Points,
    background: Background,
    acceptance_rate: f64,
}

struct Job<'a> {
    features: &'a Points,
    labels: &'a [usize],
    weights: &'a [f64],
    prior: TruncatedGaussian,
    settings: &'a FitSettings,
    selector: Option<&'a dyn Selector>,
    monitor: &'a dyn Monitor,
}

impl Job<'_> {
    fn logistic(&self) -> Result<Fitted> {
        let labels: Vec<bool> = self.labels.iter().map(|&label| label == 1).collect();
        let likelihood = Logistic::new(self.features.values(), &labels)?.weighted(self.weights)?;
        self.run(&Posterior { likelihood, prior: self.prior }, MatRef::from_row_major_slice(&[0.0, 1.0], 2, 1))
    }

    /// Its points have a vector for each class, however they were sampled.
    fn softmax(&self, classes: usize) -> Result<Fitted> {
        let coding = if self.prior.radius().is_finite() { Coding::PerClass } else { Coding::Contrasts };
        let likelihood = Softmax::new(self.features.values(), self.labels, classes, coding)?.weighted(self.weights)?;
        let matrix = likelihood.coding_matrix();
        let posterior = Posterior { likelihood, prior: self.prior };
        let fitted = self.run(&posterior, MatRef::from_row_major_slice(&matrix, classes, matrix.len() / classes))?;
        let per_class = |points: &Points| {
            let rows = points.rows().map(|row| posterior.likelihood.class_coefficients(row));
            Points::from_rows(classes * (self.features.dim() + 1), rows)
        };
        Ok(Fitted { nodes: per_class(&fitted.nodes), check: per_class(&fitted.check), ..fitted })
    }

    /// `coding` says how much of each block of parameters (column) is in each class's coefficients (row).
    fn run<L: Likelihood>(&self, posterior: &Posterior<L>, coding: MatRef<'_, f64>) -> Result<Fitted> {
        let FitSettings { seed, method, nodes: count, .. } = *self.settings;
        let size = tuning::background_size(self.features.len(), posterior.dim(), count, method == Method::Gibbs);
        let settings = BackgroundSettings { size, ..BackgroundSettings::default() };
        let background = Background::build(posterior, &settings, &mut stream(seed, 1), self.monitor)?;
        let sample = &background.sample;
        // Weights that only balance control variates would repeat some draws, and gain the check nothing.
        let equal = vec![1.0; sample.weights().len()];
        let is_balanced = background.report.controls > 0;
        let weights = if is_balanced { &equal } else { sample.weights() };
        let check_rows = resample(weights, tuning::check_size(posterior.dim()), &mut stream(seed, 2));
        let check = sample.points().select(check_rows);

        let rng = &mut stream(seed, 0);
        let (nodes, acceptance_rate) = if method == Method::Gibbs {
            let request = Request::new(sample, count).of_density(posterior);
            let selection = match self.selector {
                Some(selector) => request.ask(selector, rng, self.monitor)?,
                None => self.gibbs_nodes(&request, coding, rng)?,
            };
            (request.points_of(&selection.picks), selection.report.acceptance_rate)
        } else {
            self.paper_nodes(posterior, rng)?
        };
        Ok(Fitted { nodes, check, background, acceptance_rate })
    }

    /// Free nodes, with a space and a balance that are fitted to the training rows.
    fn gibbs_nodes(&self, request: &Request<'_>, coding: MatRef<'_, f64>, rng: &mut Stream) -> Result<Selection> {
        let space = logit_frame(self.features, coding, request.sample, rng)?;
        let share = tuning::prediction_share(self.features.dim());
        let predictions = (share > 0.0)
            .then(|| PredictionBalance::new(self.features, coding, request.sample, &space, request.count, rng))
            .flatten();
        let balance = predictions.as_ref().map(|balance| (share, balance as &dyn Balance));
        Ok(request.ask(&FreeNodes { space: Some(&space), balance, ..FreeNodes::default() }, rng, self.monitor)?)
    }

    fn paper_nodes<L: Likelihood>(&self, posterior: &Posterior<L>, rng: &mut Stream) -> Result<(Points, f64)> {
        // From anywhere else, 500 steps of a random walk would not reach the posterior of a large data set.
        let mut mode = vec![0.0; posterior.dim()];
        let free = Mode::climb(&Unconstrained::new(posterior), &mode, self.monitor)?;
        posterior.support().constrain(&free.point, &mut mode);
        if self.settings.method == Method::Metropolis {
            let chain = metropolis(posterior, &mode, self.settings.nodes, rng, self.monitor)?;
            return Ok((chain.states, chain.acceptance_rate));
        }
        // The posterior is at least as concentrated as the prior, so under e⁻³² of it lies further from its mode.
        let reach = dot(&mode, &mode).sqrt() + posterior.prior.sd() * ((mode.len() as f64).sqrt() + 8.0);
        let radius = posterior.prior.radius().min(reach);
        let recipe = Recipe { beta_factor: tuning::paper_beta_factor(mode.len()), ..Recipe::PAPER };
        let (nodes, chain) = recipe.nodes(posterior, &mode, radius, self.settings.nodes, rng, self.monitor)?;
        Ok((nodes, chain.acceptance_rate))
    }
}
