//! `gibbsquad._native`: the Rust API in plain lists, buffers and bytes. The package in `python/` makes it pleasant.

mod analysis;
mod arrays;
mod classifier;
mod columns;
mod density;
mod draws;
mod error;
mod estimates;
mod figure;
mod function;
mod ledger;
mod nodes;
mod pickled;
mod results;
mod run;
mod settings;
mod study;
mod worker;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        analysis::Analysis, arrays::curves, classifier::Classifier, classifier::are_categories,
        columns::describe_names, density::sample, draws::Draws, error::UnreliableError, estimates::Estimates,
        figure::Figure, ledger::Ledger, nodes::Nodes, run::Run, study::Study, study::Task,
    };

    #[pymodule_export]
    const DEFAULT_SEED: u64 = gibbsquad::DEFAULT_SEED;

    #[pymodule_export]
    const NUTPIE_VARIABLES: [&str; 2] = gibbsquad::io::NUTPIE_VARIABLES;

    #[pymodule_export]
    const ROW_AXIS: &str = gibbsquad::io::ROW_AXIS;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
