//! Which column weighs the draws. Weights are never ignored and never guessed.

use gibbsquad_core::Remedy;

use super::header::Header;
use super::options::ReadOptions;
use super::source::{Content, Origin};
use super::tools::COBAYA_DENSITIES;
use crate::error::{Error, Result, quoted};
use crate::names::{self, Lookup};
use crate::patterns::is_named;

const WEIGHT_WORDS: [&str; 6] = ["weight", "weights", "wt", "wts", "wgt", "wgts"];

/// Words that leave `sample_weight` a draw's weight, where `birth_weight` is a quantity in the model.
#[rustfmt::skip]
const QUALIFIERS: [&str; 27] = [
    "abc", "draw", "imp", "importance", "is", "mc", "mcmc", "nested", "norm", "normalised", "normalized", "particle",
    "post", "posterior", "prob", "psis", "raw", "rel", "relative", "resampling", "sample", "samples", "sampling",
    "smc", "smoothed", "unnormalised", "unnormalized",
];

/// Words for a logarithm, each with the natural logarithm of its base.
const LOGARITHMS: [(&str, f64); 4] =
    [("log10", std::f64::consts::LN_10), ("log2", std::f64::consts::LN_2), ("log", 1.0), ("ln", 1.0)];

/// What a column's name says about its being weights.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    /// `logwt`, `ln_weights`.
    LogWeights,
    /// `weight`, `sample_weight`.
    Weights,
    /// `birth_weight`.
    Mention,
}

impl Naming {
    pub fn of(name: &str) -> Option<Self> {
        if !name.contains(['w', 'W']) || name.ends_with(']') {
            return None;
        }
        let words = words(name);
        let is_log = words.iter().any(|word| base_of(word).is_some());
        // Alone, `w` is a common parameter.
        let is_weight = |word: &String| WEIGHT_WORDS.contains(&word.as_str()) || is_log && word == "w";
        let is_known =
            |word: &String| is_weight(word) || base_of(word).is_some() || QUALIFIERS.contains(&word.as_str());
        match (words.iter().any(is_weight), words.iter().all(is_known)) {
            (true, true) => Some(if is_log { Self::LogWeights } else { Self::Weights }),
            (true, false) => words.iter().any(|word| word.starts_with("weight")).then_some(Self::Mention),
            (false, _) => None,
        }
    }
}

fn base_of(word: &str) -> Option<f64> {
    LOGARITHMS.iter().find(|(name, _)| *name == word).map(|&(_, base)| base)
}

/// The words of `log_weight`, `logWeight` or `logweight`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for character in name.chars() {
        if follows_lower_case && character.is_uppercase() {
            spaced.push(' ');
        }
        follows_lower_case = character.is_lowercase();
        spaced.extend(character.to_lowercase());
    }
    let mut words = Vec::new();
    for word in spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let prefixes = LOGARITHMS.iter().map(|&(name, _)| name).chain(QUALIFIERS);
        let mut splits = prefixes.filter_map(|prefix| Some([prefix, word.strip_prefix(prefix)?]));
        match splits.find(|[_, rest]| *rest == "w" || WEIGHT_WORDS.contains(rest)) {
            Some(parts) => words.extend(parts.map(str::to_owned)),
            None => words.push(word.to_owned()),
        }
    }
    words
}

/// The column of weights.
#[derive(Clone, Copy)]
pub(super) struct Weights {
    pub column: usize,
    /// If it holds logarithms, what turns them into natural ones.
    log_factor: Option<f64>,
}

impl Weights {
    /// The column that the user named; else the one that the tool, the index or a name for log weights makes certain.
    pub fn find(header: &Header, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Option<Self>> {
        let column = match options.weights.as_deref() {
            Some(name) if name.trim().eq_ignore_ascii_case("none") => None,
            Some(name) => {
                let unknown = || Error::in_file(header.source.file(), names::no_such_column(name, &header.names));
                Some(Lookup::new(&header.names).find(name).ok_or_else(unknown)?)
            }
            None => certain_column(header, options, notes)?,
        };
        Ok(column.map(|column| {
            let words = words(&header.names[column]);
            let sign = if words.iter().any(|word| matches!(word.as_str(), "minus" | "neg")) { -1.0 } else { 1.0 };
            Self { column, log_factor: words.iter().find_map(|word| base_of(word)).map(|base| sign * base) }
        }))
    }

    pub fn are_logs(&self) -> bool {
        self.log_factor.is_some()
    }

    /// A cell's weight or its natural logarithm, or what is wrong with it.
    pub fn checked(&self, cell: f64) -> std::result::Result<f64, String> {
        let weight = cell * self.log_factor.unwrap_or(1.0);
        if weight.is_nan() || weight == f64::INFINITY {
            Err(super::source::not_finite(cell))
        } else if weight < 0.0 && !self.are_logs() {
            Err(format!("the weight {weight} is negative; if these are logarithms, name the column log_weight"))
        } else {
            Ok(weight)
        }
    }
}

fn certain_column(header: &Header, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Option<usize>> {
    let source = header.source;
    let of_tool = header.first_of(|tool| tool.weights, |_| true);
    let mut certain = of_tool;
    let mut in_dict = None;
    for (column, name) in header.names.iter().enumerate().filter(|&(column, _)| Some(column) != of_tool) {
        let is_unnamed_first = column == 0 && source.may_start_with_weights();
        let Some(naming) = Naming::of(name).or(is_unnamed_first.then_some(Naming::Mention)) else { continue };
        let is_level = source.is_index_level(column) && naming != Naming::Mention;
        let is_element = source.element(column).is_some();
        if is_element || !header.in_posterior[column] || is_named(&options.columns, name) && !is_level {
            continue;
        }
        let undecided = |doubt: &str| {
            let error = Error::in_file(source.file(), format!("the column {} {doubt}", quoted(name)));
            Err(error.settled_by(Remedy::Weights(name.clone())))
        };
        match (naming, source.origin()) {
            (Naming::LogWeights, Origin::Model) => return undecided("may be log weights or a variable of the model"),
            _ if is_level || naming == Naming::LogWeights => {
                if let Some(other) = certain.replace(column) {
                    return undecided(&format!("may be the weights, and so may {}", quoted(&header.names[other])));
                }
            }
            (Naming::Weights, Origin::Dict) => in_dict = Some(name),
            (_, Origin::Model | Origin::Dict) => {}
            (_, Origin::Table) => match Values::of(header, column) {
                Values::Other => {}
                Values::Counts if is_unnamed_first => return undecided("may be weights, as in GetDist's layout"),
                Values::Shares => return undecided("may be the draws' weights or a parameter"),
                _ if naming == Naming::Weights => return undecided("may be the draws' weights or a parameter"),
                _ if is_unnamed_first || of_tool.is_some() => {}
                _ => notes.push(format!("the column {} is not taken for the draws' weights", quoted(name))),
            },
        }
    }
    // UltraNest's `logw` is only the prior's part of its `weights`.
    if let (Some(name), Some(logs)) = (in_dict, certain.filter(|_| of_tool.is_none())) {
        let doubt =
            format!("the column {} may be the weights, and so may {}", quoted(name), quoted(&header.names[logs]));
        return Err(Error::in_file(source.file(), doubt).settled_by(Remedy::Weights(name.clone())));
    }
    Ok(certain)
}

/// How much a column's values look like weights.
enum Values {
    /// They sum to 1.
    Shares,
    /// Whole numbers from 1 up, most of them repeated.
    Counts,
    NotNegative,
    Other,
}

impl Values {
    fn of(header: &Header, column: usize) -> Self {
        let is_numeric = matches!(header.source.content(column), Content::Numbers | Content::WholeNumbers);
        let Some(values) = header.values(column).filter(|_| is_numeric) else { return Self::Other };
        let ones = values.iter().filter(|&&value| value == 1.0).count();
        if values.iter().any(|&value| value < 0.0) {
            Self::Other
        } else if values.len() > 10 && (values.iter().sum::<f64>() - 1.0).abs() < 1e-3 {
            Self::Shares
        } else if ones > 1 && values.iter().all(|&value| value >= 1.0 && value.fract() == 0.0) {
            Self::Counts
        } else {
            Self::NotNegative
        }
    }
}

/// A Cobaya chain that was sampled at a temperature T other than 1.
pub(super) struct Tempering {
    pub temperature: f64,
    /// Each row's −log posterior, over T.
    tempered: Vec<f64>,
}

impl Tempering {
    /// T = (minuslogprior + chi2/2)/minuslogpost in every row, to the relative 10⁻³ that Cobaya itself allows.
    pub fn find(header: &Header) -> Option<Self> {
        const TOLERANCE: f64 = 1e-3;
        let columns = COBAYA_DENSITIES.iter().map(|key| header.position(key)).collect::<Option<Vec<_>>>()?;
        let block = header.source.numbers(&columns).ok()?;
        let rows = block.values.as_chunks::<3>().0;
        let pairs = || rows.iter().map(|&[tempered, prior, chi2]| (tempered, prior + 0.5 * chi2));
        let sum = |term: &dyn Fn((f64, f64)) -> f64| pairs().map(term).filter(|term| term.is_finite()).sum::<f64>();
        // Least squares, since single rows with a density near 1 give noisy ratios.
        let temperature = sum(&|(tempered, plain)| tempered * plain) / sum(&|(tempered, _)| tempered * tempered);
        let misfit = sum(&|(tempered, plain)| (plain - temperature * tempered).powi(2));
        let fits = misfit <= TOLERANCE.powi(2) * sum(&|(_, plain)| plain * plain);
        let is_tempered = fits && temperature > 0.0 && (temperature - 1.0).abs() > TOLERANCE;
        is_tempered.then(|| Self { temperature, tempered: pairs().map(|(tempered, _)| tempered).collect() })
    }

    /// log w − (T − 1)·minuslogpost, which is the row's log weight under the posterior itself.
    pub fn log_weight(&self, row: usize, weight: f64) -> f64 {
        libm::log(weight) - (self.temperature - 1.0) * self.tempered[row]
    }
}
