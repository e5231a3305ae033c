//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use gibbsquad::io::BurnIn;
use gibbsquad::{DEFAULT_SEED, Method};

use crate::estimating::Estimating;

pub const KEEP: &str = "keep-run";

/// Many integrals against one distribution, from about a hundred evaluations.
#[derive(Parser)]
#[command(
    name = "gibbsquad",
    version,
    after_help = "Examples:
  gibbsquad run chain-*.csv -n 50 -o study -- ./sim  run your simulator 50 times, and estimate
  gibbsquad thin chain-*.csv -n 100 -o nodes.csv     or only choose 100 of your draws
  gibbsquad estimate nodes.csv results.csv           after running your simulator on each
  gibbsquad fit train.csv --label y -o model.json
  gibbsquad predict model.json test.csv -o predictions.csv"
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Threads to use; the result does not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(0..=1024))]
    pub threads: Option<u16>,
    /// Show no progress or summary, only results, warnings and errors
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a simulator at a few of your draws, and estimate its outputs over all of them
    #[command(
        after_help = "The simulator is started without a shell. It gets the header and its row of nodes.csv on standard input.
In its arguments and templates, {name} stands for a column or a whole array, {name:10.4f} for it in a format,
{.node} for the run's number, {.dir} for its folder and {.lbrace} for a literal brace.
It prints a number, a table, lines of name: value, or JSON. If it is stopped, the same command does the rest.

Examples:
  gibbsquad run chain-*.csv -n 50 -o study -j 4 --quantiles 0.05,0.95 -- python model.py --rate {rate}
  gibbsquad run trace.nc -n 200 -o study --tolerance 0.02 --template input.yaml --result out.json -- ./solver input.yaml
  gibbsquad run draws.csv -n 100 -o study --rounds 1 -j 100 --timeout 2h -- srun -n1 -N1 --exact ./simulate"
    )]
    Run(Run),
    /// Show what is kept of some draw files, and how well the chains mixed
    #[command(after_help = "Examples:
  gibbsquad inspect chain-*.csv
  gibbsquad inspect trace.nc --columns theta --json")]
    Inspect(Inspect),
    /// Choose the n draws that best stand for all of them
    #[command(after_help = "Examples:
  gibbsquad thin chain-*.csv -n 100 -o nodes.csv --plot nodes.png
  gibbsquad thin trace.nc --columns 'beta,sigma*' -n 100 -o nodes.csv
  gibbsquad thin chain.1.txt chain.2.txt --burn-in 0.3 -n 100 -o nodes.csv
  gibbsquad thin chain-*.csv --extend nodes.csv --results results.csv -n 150 -o more.csv")]
    Thin(Thin),
    /// Estimate means and quantiles from a simulator's results at the nodes, with intervals that hold for all outputs at once
    #[command(after_help = "The results have a .node column, a copy of a model column, and one column for each output.
A .replicate column tells apart several runs of one node.

Examples:
  gibbsquad estimate study --quantiles 0.05,0.95     new questions about the runs in a folder
  gibbsquad estimate nodes.csv results.csv --plot band.png
  gibbsquad estimate nodes.csv runs/*.csv --quantiles 0.1,0.9 --json
  gibbsquad estimate nodes.csv results.csv --difference policy,base --probability 'peak>5000' --drivers
  gibbsquad estimate study --define 'net = wtp*effect - cost' --set wtp=0:50000:1000 --best net --plot decision.png")]
    Estimate(Estimate),
    /// Fit the Bayes classifier (logistic or softmax, with a Gaussian prior)
    #[command(after_help = "Examples:
  gibbsquad fit train.csv --label species -o model.json
  gibbsquad fit train.csv --label y --method paper --no-standardize --radius 5 -o model.json")]
    Fit(Fit),
    /// Give class probabilities, with intervals for their integration error
    #[command(after_help = "Example:
  gibbsquad predict model.json test.csv -o predictions.csv --plot predictions.png")]
    Predict(Predict),
    /// Print a shell's completion script
    #[command(after_help = "Example:
  gibbsquad completions bash > ~/.local/share/bash-completion/completions/gibbsquad")]
    Completions { shell: clap_complete::Shell },
    /// Watch over one run on behalf of `run`
    #[command(hide = true, name = KEEP)]
    Keep { folder: PathBuf },
}

#[derive(Args)]
pub struct DrawFiles {
    /// CmdStan or other CSV or text, GetDist or Cobaya chains, .npy, .npz, Parquet or ArviZ netCDF; gzipped too
    #[arg(required = true, value_name = "DRAWS")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

impl DrawFiles {
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().chain(&self.reading.gradients)
    }
}

#[derive(Args, Default, PartialEq)]
pub struct Reading {
    /// Columns to use, with commas between: theta takes theta[1] too, * is a wildcard, and !name leaves out.
    /// Text that is named in full is a category
    #[arg(long, value_name = "PATTERNS", allow_hyphen_values = true)]
    pub columns: Vec<String>,
    /// The column that holds the draws' weights or log weights, or none
    #[arg(long, value_name = "COLUMN")]
    pub weights: Option<String>,
    /// Rows to drop from the start of each chain, or a fraction below 1
    #[arg(long, value_name = "ROWS")]
    pub burn_in: Option<BurnIn>,
    /// The draws are independent, so their order means nothing
    #[arg(long)]
    pub independent: bool,
    /// The axis of a .npy or .npz array that is the chain, from 0: 1 for emcee's get_chain(), 0 for NumPyro's
    #[arg(long, value_name = "AXIS")]
    pub chain_axis: Option<usize>,
    /// The score at each draw, which lowers the draws' own error: a table with the draws' rows and column names,
    /// CmdStan's diagnostic files, or nutpie's netCDF
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub gradients: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Inspect {
    #[command(flatten)]
    pub draws: DrawFiles,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Thin {
    #[command(flatten)]
    pub draws: DrawFiles,
    /// The number of nodes
    #[arg(short, long, default_value_t = 100, value_name = "N")]
    pub nodes: usize,
    /// The nodes, as CSV. Their record goes beside it, as NAME.quadrature.json
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Let nodes leave the draws. They keep to each column's range, but not to whole numbers or other constraints
    #[arg(long)]
    pub free: bool,
    /// Keep these nodes and their numbers, and add new ones up to N
    #[arg(long, value_name = "OLD.csv")]
    pub extend: Option<PathBuf>,
    /// The results at those nodes. New ones then go where the emulator says that a run is worth most
    #[arg(long, value_name = "FILE", num_args = 1.., requires = "extend")]
    pub results: Vec<PathBuf>,
    /// Replace files that have other content. Runs of the nodes in them are then of no use
    #[arg(long)]
    pub force: bool,
    /// Draw the nodes over the draws, as .png or .svg
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,
    /// The same seed gives the same nodes
    #[arg(long, default_value_t = DEFAULT_SEED)]
    pub seed: u64,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub draws: DrawFiles,
    /// The most runs. A larger number goes on from those that are done
    #[arg(short, long, default_value_t = 100, value_name = "N")]
    pub nodes: usize,
    /// The folder for the journal, nodes, results, estimates and logs
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Runs at a time; the result does not depend on it
    #[arg(short, long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: u16,
    /// Later rounds go where the emulator says that a run is worth most; 1 chooses all nodes at once [default: 3]
    #[arg(long, value_name = "N")]
    pub rounds: Option<usize>,
    /// Start small, and stop once every estimate's node se is below so many posterior sds, such as 0.02
    #[arg(long, value_name = "SDS")]
    pub tolerance: Option<f64>,
    /// End a run and its children after so long, such as 90s or 2h
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub timeout: Option<Duration>,
    /// Fill in this file, or all within this folder, in each run's folder, and run the command there. Files named .j2
    /// are Jinja templates. May be repeated
    #[arg(long, value_name = "FILE|FOLDER")]
    pub template: Vec<PathBuf>,
    /// Read each run's result from this file, and not from what it prints: text, .npy, .npz, Parquet or netCDF. May be
    /// repeated
    #[arg(long, value_name = "FILE")]
    pub result: Vec<String>,
    /// A run has failed if its logs or results hold this text, whatever its exit status. May be repeated. The
    /// folder remembers it, until it is given as ''
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub fail_on: Vec<String>,
    /// Show the first run's command and files, and start nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Keep the finished runs without repeating any, even if the simulator has changed
    #[arg(long)]
    pub resume: bool,
    /// The same seed gives the same nodes
    #[arg(long, default_value_t = DEFAULT_SEED)]
    pub seed: u64,
    #[command(flatten)]
    pub estimating: Estimating,
    /// The simulator and its arguments
    #[arg(last = true, required = true, value_name = "COMMAND")]
    pub command: Vec<String>,
}

/// A bare number is in seconds.
fn duration(text: &str) -> Result<Duration, String> {
    let unit = if text.parse::<f64>().is_ok() { "s" } else { "" };
    let duration = humantime::parse_duration(&format!("{text}{unit}")).ok().filter(|duration| !duration.is_zero());
    duration.ok_or_else(|| "give a time such as 90s, 30min or 2h".into())
}

#[derive(Args)]
pub struct Estimate {
    /// The nodes, as thin wrote them, or the folder of a study
    #[arg(value_name = "NODES|FOLDER")]
    pub nodes: PathBuf,
    /// The simulator's results, in one file or many. A study has its own
    pub results: Vec<PathBuf>,
    #[command(flatten)]
    pub estimating: Estimating,
    /// Also write the estimates, as CSV
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The nodes' record [default: NAME.quadrature.json beside the nodes]
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// The draws that thin was given, if the record is from 0.1.0 or too many are to be predicted
    #[arg(long, value_name = "DRAWS", num_args = 1.., help_heading = "Giving the draws again")]
    pub draws: Vec<PathBuf>,
    #[command(flatten, next_help_heading = "Giving the draws again")]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Fit {
    /// A table of features and a label. Text is a category, and values may be missing
    pub train: PathBuf,
    /// The column of class labels
    #[arg(long, value_name = "COLUMN")]
    pub label: String,
    /// The number of nodes
    #[arg(short, long, default_value_t = 100, value_name = "N")]
    pub nodes: usize,
    /// The model, as JSON
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// gibbs (most accurate), paper (as published) or metropolis
    #[arg(long, default_value = "gibbs")]
    pub method: Method,
    /// Features to use, with commas between: * is a wildcard, and !name leaves out [default: all]
    #[arg(long, value_name = "PATTERNS", allow_hyphen_values = true)]
    pub columns: Vec<String>,
    /// Columns that are categories even if they are numbers, with commas between
    #[arg(long, value_name = "COLUMNS")]
    pub categories: Vec<String>,
    /// The column that says how many times each row counts
    #[arg(long, value_name = "COLUMN")]
    pub weights: Option<String>,
    /// Use the features as they stand, not scaled to mean 0 and sd 1
    #[arg(long)]
    pub no_standardize: bool,
    /// The sd of the Gaussian prior on each coefficient
    #[arg(long, default_value_t = 1.0, value_name = "SD", allow_negative_numbers = true)]
    pub prior_sd: f64,
    /// Cut the prior to the ball of this radius [default: no cut]
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    pub radius: Option<f64>,
    /// The same seed gives the same model
    #[arg(long, default_value_t = DEFAULT_SEED)]
    pub seed: u64,
}

#[derive(Args)]
pub struct Predict {
    /// The model, as fit wrote it
    pub model: PathBuf,
    /// A table with the model's features, in any order
    pub test: PathBuf,
    /// The predictions, as CSV [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The chance that all intervals hold at once
    #[arg(long, default_value_t = 0.95)]
    pub level: f64,
    /// Copy these columns of the table, such as an identifier, with commas between
    #[arg(long, value_name = "COLUMNS")]
    pub keep: Vec<String>,
    /// Also give each probability's credible interval at the level: its posterior spread, not the integration error
    #[arg(long)]
    pub credible: bool,
    /// Draw the probabilities, with the decision boundary if there are two features, as .png or .svg
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,
}
