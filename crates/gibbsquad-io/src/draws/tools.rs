//! What each tool's columns mean, as data. The next tool is a row of [`TOOLS`].
//!
//! Names are [keys](key): `loglik` stands for `log_lik`, `logLik` and `Log Lik`.

use std::collections::HashSet;

use wildmatch::WildMatch;

use crate::patterns::stem;

type Names = &'static [&'static str];

pub(super) struct Tool {
    /// It applies to a table that has one name from each of these lists.
    signature: &'static [Names],
    /// Why such a table is not draws.
    refusal: Option<&'static str>,
    pub chain: Names,
    pub iteration: Names,
    pub weights: Names,
    /// The sampler's own columns and variables. `*` is a wildcard.
    statistics: Names,
    /// Those of them by which nested sampling sorts its rows.
    pub likelihood: Names,
    pub start: Start,
}

/// Whether a chain's first rows are burn-in that nothing marks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Start {
    Clean,
    /// It may have been cut off. It has not if the first row's likelihood is below all of the second half's.
    Unknown,
    Unmarked,
}

const PLAIN: Tool = Tool {
    signature: &[],
    refusal: None,
    chain: &[],
    iteration: &[],
    weights: &[],
    statistics: &[],
    likelihood: &[],
    start: Start::Clean,
};

/// The columns that the GetDist reader puts before the parameters.
pub(super) const GETDIST_COLUMNS: [&str; 2] = ["weight", "minusloglike"];

/// Cobaya's −log posterior as sampled, its −log prior, and its −2 log likelihood.
pub(super) const COBAYA_DENSITIES: [&str; 3] = ["minuslogpost", "minuslogprior", "chi2"];

#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    // Any input: Stan, CmdStanPy, R posterior, brms, ArviZ, JAGS, bilby and PyMC, and common spellings of the same.
    Tool {
        chain: &[".chain", "chain__", "chain", "chainid"],
        iteration: &[".iteration", "iter__", "iteration", "iter", ".draw", "draw__", "draw"],
        weights: &[".logweight"],
        statistics: &[
            "*__", "lprior", "deviance", "loglik", "loglike", "lnlike", "loglikelihood", "logprior", "lnprior",
            "logprob", "lnprob", "logpost", "lnpost", "logposterior",
        ],
        likelihood: &["loglikelihood", "loglike", "lnlike"],
        ..PLAIN
    },
    // Stan's statistics, after something such as janitor's clean_names has taken their underscores.
    Tool {
        signature: &[&["lp"], &["lprior", "acceptstat", "logg"]],
        statistics: &["lp", "acceptstat", "stepsize", "treedepth", "nleapfrog", "divergent", "energy", "logp", "logg"],
        ..PLAIN
    },
    // Cobaya.
    Tool {
        signature: &[&["weight"], &["minuslogpost"]],
        weights: &["weight"],
        statistics: &["minuslog*", "chi2*"],
        likelihood: &["chi2"],
        start: Start::Unmarked,
        ..PLAIN
    },
    // GetDist's layout, which CosmoMC, MontePython and PolyChord write.
    Tool {
        signature: &[&[GETDIST_COLUMNS[0]], &[GETDIST_COLUMNS[1]]],
        weights: &[GETDIST_COLUMNS[0]],
        statistics: &[GETDIST_COLUMNS[1]],
        likelihood: &[GETDIST_COLUMNS[1]],
        start: Start::Unknown,
        ..PLAIN
    },
    // dynesty.
    Tool {
        signature: &[&["logwt"]],
        statistics: &[
            "logl", "logvol", "logz", "logzerr", "information", "ncall", "samplesu", "samplesid", "samplesit",
            "samplesn", "samplesbatch", "samplesbound", "bounditer",
        ],
        likelihood: &["logl"],
        ..PLAIN
    },
    // UltraNest, nautilus and anesthetic. Without weights beside it, logL may be a luminosity.
    Tool {
        signature: &[&["weight", "weights", "logw"], &["logl"]],
        statistics: &["logl", "loglbirth", "nlive"],
        likelihood: &["logl"],
        ..PLAIN
    },
    // Turing, with any sampler.
    Tool { signature: &[&["iteration"], &["chain"], &["lp", "logjoint"]], statistics: &["lp", "logjoint"], ..PLAIN },
    // Turing's Hamiltonian samplers.
    Tool {
        signature: &[&["hamiltonianenergy", "nomstepsize"]],
        statistics: &[
            "lp", "logjoint", "nsteps", "isaccept", "isadapt", "acceptancerate", "logdensity",
            "hamiltonianenergy", "hamiltonianenergyerror", "maxhamiltonianenergyerror", "treedepth",
            "numericalerror", "stepsize", "nomstepsize",
        ],
        ..PLAIN
    },
    // ArviZ's sample_stats and NumPyro's extra fields, joined to the draws.
    Tool {
        signature: &[&["diverging", "treedepth", "potentialenergy"]],
        statistics: &[
            "lp", "diverging", "treedepth", "nsteps", "numsteps", "stepsize", "stepsizebar", "stepsizenom",
            "acceptancerate", "acceptprob", "meanacceptprob", "energy", "energyerror", "maxenergyerror",
            "potentialenergy", "reachedmaxtreedepth",
        ],
        ..PLAIN
    },
    // An ensemble sampler's output as a table.
    Tool { signature: &[&["walker"]], chain: &["walker"], iteration: &["step"], ..PLAIN },
    // MrBayes.
    Tool {
        signature: &[&["gen"], &["lnlike", "lnl"]],
        iteration: &["gen"],
        statistics: &["lnl", "lnpr"],
        start: Start::Unmarked,
        ..PLAIN
    },
    // BEAST and RevBayes.
    Tool {
        signature: &[&["state", "sample", "iteration"], &["posterior", "joint"], &["likelihood"], &["prior"]],
        iteration: &["state", "sample"],
        statistics: &["posterior", "joint", "likelihood", "prior"],
        start: Start::Unmarked,
        ..PLAIN
    },
    // stansummary, and the summaries of RStan, R posterior, brms, ArviZ, NumPyro, coda, Turing and MrBayes.
    Tool {
        signature: &[
            &["mean", "estimate", "median"],
            &[
                "rhat", "psrf", "essbulk", "bulkess", "neff", "n.eff", "mcse", "mcsemean", "semean",
                "naivese", "naive.se", "est.error", "2.5%", "5%", "q5", "hdi3%",
            ],
        ],
        refusal: Some("this is a summary, with a row for each parameter; give the draws that it was made from"),
        ..PLAIN
    },
    // Cobaya's .progress file.
    Tool {
        signature: &[&["rminus1"], &["acceptancerate"]],
        refusal: Some("this is Cobaya's progress file; give the chains, which are NAME.1.txt and so on"),
        ..PLAIN
    },
];

/// A name in lower case, without the spaces and underscores between its words.
pub(super) fn key(name: &str) -> String {
    let name = name.trim().to_lowercase();
    let words = name.trim_end_matches('_');
    words.replace([' ', '_'], "") + &name[words.len()..]
}

/// The rows that apply to one input.
pub(super) struct Tools {
    rows: Vec<&'static Tool>,
    statistics: HashSet<&'static str>,
    wildcards: Vec<WildMatch>,
}

impl Tools {
    /// Those whose signature is among these [keys](key). With no keys, only the rules for any input.
    pub fn matching(keys: &[String]) -> Self {
        let present: HashSet<&str> = keys.iter().map(String::as_str).collect();
        let applies = |tool: &&Tool| tool.signature.iter().all(|names| names.iter().any(|name| present.contains(name)));
        Self::of(TOOLS.iter().filter(applies).collect())
    }

    fn of(rows: Vec<&'static Tool>) -> Self {
        let names = rows.iter().flat_map(|tool| tool.statistics).copied();
        let (wildcards, statistics): (HashSet<&str>, _) = names.partition(|name| name.contains('*'));
        Self { rows, statistics, wildcards: wildcards.into_iter().map(WildMatch::new).collect() }
    }

    /// One field of every row, most telling name first.
    pub fn names(&self, field: fn(&Tool) -> Names) -> impl Iterator<Item = &'static str> {
        self.rows.iter().flat_map(move |tool| field(tool)).copied()
    }

    pub fn is_statistic(&self, key: &str) -> bool {
        self.statistics.contains(stem(key)) || self.wildcards.iter().any(|pattern| pattern.matches(key))
    }

    pub fn refusal(&self) -> Option<&'static str> {
        self.rows.iter().find_map(|tool| tool.refusal)
    }

    pub fn start(&self) -> Start {
        self.rows.iter().map(|tool| tool.start).max().unwrap_or(Start::Clean)
    }
}

/// Whether some tool's column of this name says which chain a row is in, when it was drawn, or what it weighs.
pub(super) fn describes_rows(key: &str) -> bool {
    let has_it = |tool: &Tool| {
        [tool.chain, tool.iteration, tool.weights, tool.likelihood].iter().any(|names| names.contains(&key))
    };
    COBAYA_DENSITIES.contains(&key) || TOOLS.iter().any(has_it)
}
