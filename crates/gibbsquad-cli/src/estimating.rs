//! The options that `estimate` and `run` share.

use std::path::PathBuf;

use clap::Args;
use gibbsquad::io::split_patterns;
use gibbsquad::{
    Constant, Definition, EstimateSettings, EstimatorKind, Event, Expression, Group, NoData, Noise, Objective,
    OutputBounds,
};

const QUESTIONS: &str = "Questions and decisions";

#[derive(Args)]
pub struct Estimating {
    /// The chance that all intervals hold at once
    #[arg(long, default_value_t = 0.95)]
    pub level: f64,
    /// Also estimate these quantiles of each output, such as 0.05,0.95
    #[arg(long, value_delimiter = ',', value_name = "P,…")]
    pub quantiles: Vec<f64>,
    /// A further output, such as 'net = 30000*effect - cost' or 'icer = mean(cost) / mean(effect)'; may be repeated
    #[arg(long, value_name = "NAME=EXPRESSION", help_heading = QUESTIONS)]
    pub define: Vec<Definition>,
    /// A constant for expressions. With several values, as in wtp=0:50000:1000 or wtp=1,2,5, answers become curves
    #[arg(long, value_name = "NAME=VALUES", help_heading = QUESTIONS)]
    pub set: Vec<Constant>,
    /// Answer everything under a condition, such as 'peak>30'
    #[arg(long, value_name = "EVENT", allow_hyphen_values = true, help_heading = QUESTIONS)]
    pub given: Option<Expression>,
    /// Choose along an array's last axis, as in net or 'min loss', or from a list; with the value of information
    #[arg(long, value_name = "[min] OPTIONS", allow_hyphen_values = true, help_heading = QUESTIONS)]
    pub best: Option<Objective>,
    /// Parameters whose value of information is wanted together, such as eff=hr,wane; may be repeated
    #[arg(long, value_name = "NAME=A,B", requires = "best", help_heading = QUESTIONS)]
    pub group: Vec<Group>,
    /// Also estimate the chance of an event, such as 'peak>5000' or 'a>b and day<60'; may be repeated
    #[arg(long, value_name = "EVENT", allow_hyphen_values = true, help_heading = QUESTIONS)]
    pub probability: Vec<Event>,
    /// Also estimate one output or curve less another, run by run, such as policy,base; may be repeated
    #[arg(long, value_name = "A,B", value_parser = pair, help_heading = QUESTIONS)]
    pub difference: Vec<(String, String)>,
    /// What an output or array never leaves, such as share=0:1 or cases=0:; may be repeated
    #[arg(long, value_name = "NAME=LOW:HIGH")]
    pub bounds: Vec<OutputBounds>,
    /// The simulator is stochastic. With exclude, quantiles, chances and drivers are those of its expected result
    #[arg(long, value_name = "include|exclude")]
    pub noise: Option<Noise>,
    /// Also give the share of each output's variance that each parameter explains
    #[arg(long)]
    pub drivers: bool,
    /// Write each draw's predicted outputs and their sds, as CSV
    #[arg(long, value_name = "FILE")]
    pub predictions: Option<PathBuf>,
    /// Write one joint sample of all outputs at each draw, as CSV, for other tools to take as a run of every draw
    #[arg(long, value_name = "FILE")]
    pub samples: Option<PathBuf>,
    /// Make each interval hold at the level by itself, and not all at once
    #[arg(long)]
    pub pointwise: bool,
    /// Go on without failed or missing runs, correcting for the gaps
    #[arg(long)]
    pub allow_missing: bool,
    /// With --allow-missing, an output that is undefined and has not failed where it has no value; may be repeated
    #[arg(long, value_name = "NAME")]
    pub undefined: Vec<String>,
    /// The numbers that stand for no data, such as -9999, with commas between; or none
    #[arg(long, value_name = "CODE|none", allow_hyphen_values = true)]
    pub missing: Option<NoData>,
    /// emulator, a Gaussian process that is averaged over all draws, or the plain average [default: emulator]
    #[arg(long, value_name = "NAME")]
    pub estimator: Option<EstimatorKind>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Draw fan charts and distributions, or the decision, and any drivers, as .png or .svg
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,
    /// Add two outputs or expressions against each other to the plot, such as effect,cost; may be repeated
    #[arg(long, value_name = "X,Y", value_parser = expressions, requires = "plot", allow_hyphen_values = true)]
    pub scatter: Vec<[Expression; 2]>,
    /// Draw held-out predictions against results, and the estimates against the number of runs
    #[arg(long, value_name = "FILE")]
    pub plot_checks: Option<PathBuf>,
}

impl Estimating {
    pub fn settings(&self) -> EstimateSettings {
        let Self { level, allow_missing, estimator, noise, pointwise, drivers, .. } = *self;
        EstimateSettings {
            level,
            quantiles: self.quantiles.clone(),
            allow_missing,
            no_data: self.missing.clone().unwrap_or_default(),
            estimator,
            undefined: self.undefined.clone(),
            constants: self.set.clone(),
            definitions: self.define.clone(),
            given: self.given.clone(),
            best: self.best.clone(),
            groups: self.group.clone(),
            scatters: self.scatter.clone(),
            probabilities: self.probability.clone(),
            differences: self.difference.clone(),
            bounds: self.bounds.clone(),
            noise,
            pointwise,
            drivers,
        }
    }
}

fn pair(text: &str) -> Result<(String, String), String> {
    match &split_patterns(text)[..] {
        [first, second] => Ok((first.trim().into(), second.trim().into())),
        _ => Err("give two outputs with a comma between, such as policy,base".into()),
    }
}

fn expressions(text: &str) -> Result<[Expression; 2], String> {
    let (across, up) = pair(text)?;
    let parse = |text: String| text.parse().map_err(|error: gibbsquad::Error| error.to_string());
    Ok([parse(across)?, parse(up)?])
}
