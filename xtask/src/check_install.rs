//! Installs the last commit in every supported way, each in an empty folder, and runs the main job.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::python::{self, PACKAGE};

const PYTHON_JOB: &str = r#"
import importlib.resources
import numpy as np
import gibbsquad

draws = np.random.default_rng(0).normal(size=(4000, 2))
result = gibbsquad.thin(draws, 50).integrate(lambda node: np.cos(node["x1"]))
assert result.lower[0] < np.cos(draws[:, 0]).mean() < result.upper[0], result
result.plot("result.png")
assert all((importlib.resources.files(gibbsquad) / name).is_file() for name in ["py.typed", "_native.pyi"])
print(result)
"#;

const LIBRARY_JOB: &str = r#"
use gibbsquad::{Draws, EstimateSettings, Runs, Silent, ThinSettings, estimate, thin};

fn main() -> gibbsquad::Result<()> {
    let values = (0..1000).map(|k| f64::from(k * 387 % 1000)).collect();
    let draws = Draws { names: vec!["x".into()], values, ..Draws::default() };
    let nodes = thin(&draws, &ThinSettings::new(20), &Silent)?.nodes;
    let results = Runs::new(vec![("y".into(), nodes.points().column(0))]);
    let mean = &estimate(&nodes, &results, &EstimateSettings::default())?.outputs[0].interval;
    assert!(mean.lower < 499.5 && 499.5 < mean.upper, "{mean:?}");
    Ok(())
}
"#;

const KERNEL_JOB: &str = r#"
use gibbsquad_kernel::{GaussianPotential, KernelError, Points, mmd};

fn main() -> Result<(), KernelError> {
    let normal = GaussianPotential::new(1.0)?;
    let error = |nodes| Points::new(1, nodes).map(|nodes| mmd(&normal.kernel(), &nodes, &normal));
    assert!(error(vec![-1.0, 0.0, 1.0])? < error(vec![-0.1, 0.0, 0.1])?);
    Ok(())
}
"#;

pub fn run() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let check = Check { scratch: scratch.path(), url: format!("file://{}", crate::root().display()) };
    check.binary()?;
    check.pip("pip-git", &format!("git+{}#subdirectory={PACKAGE}", check.url))?;
    check.distributions()?;
    check.dependent_crate("gibbsquad", LIBRARY_JOB)?;
    check.dependent_crate("gibbsquad-kernel", KERNEL_JOB)?;
    check.published_crates()?;
    println!("Every way to install works.");
    Ok(())
}

struct Check<'a> {
    scratch: &'a Path,
    url: String,
}

impl Check<'_> {
    /// A shell in a new folder. All steps share compiled dependencies.
    fn empty_folder(&self, name: &str) -> Result<Shell> {
        println!("== {name}");
        let shell = Shell::new()?;
        shell.change_dir(shell.create_dir(self.scratch.join(name))?);
        shell.set_var("CARGO_TARGET_DIR", crate::root().join("target/check-install"));
        shell.set_var("PYTHONPATH", "");
        shell.set_var("PIP_DISABLE_PIP_VERSION_CHECK", "1");
        Ok(shell)
    }

    fn fresh_clone(&self, name: &str) -> Result<Shell> {
        let shell = self.empty_folder(name)?;
        let url = &self.url;
        cmd!(shell, "git clone --quiet {url} .").run()?;
        Ok(shell)
    }

    fn binary(&self) -> Result<()> {
        let shell = self.empty_folder("cargo-install")?;
        let url = &self.url;
        cmd!(shell, "cargo install --quiet --locked --root . --git {url} gibbsquad-cli").run()?;
        let binary = shell.current_dir().join("bin/gibbsquad");
        let draws: String = (0..1000).map(|k| format!("{}\n", k * 387 % 1000)).collect();
        shell.write_file("draws.csv", format!("x\n{draws}"))?;
        cmd!(shell, "{binary} thin draws.csv -n 20 -o nodes.csv").run()?;
        // The simulator returns its parameter.
        shell.write_file("results.csv", shell.read_file("nodes.csv")?.replacen(",x", ",echo", 1))?;
        let estimates = cmd!(shell, "{binary} estimate nodes.csv results.csv --plot result.png").read()?;
        ensure!(estimates.contains("echo") && shell.path_exists("result.png"), "no estimate or plot in: {estimates}");
        ensure!(cmd!(shell, "{binary} completions bash").read()?.contains("thin"), "the completions lack `thin`");
        ensure!(cmd!(shell, "{binary} --help").read()?.contains("Examples:"), "the help has no examples");
        Ok(())
    }

    /// Installs into an environment that holds nothing else, so only NumPy can be imported.
    fn pip(&self, name: &str, requirement: &str) -> Result<()> {
        let shell = self.empty_folder(name)?;
        let python = shell.current_dir().join("venv/bin/python");
        cmd!(shell, "python3 -m venv venv").run()?;
        cmd!(shell, "{python} -m pip install --quiet --no-cache-dir {requirement}").run()?;
        shell.write_file("job.py", PYTHON_JOB)?;
        Ok(cmd!(shell, "{python} job.py").run()?)
    }

    fn distributions(&self) -> Result<()> {
        let shell = self.fresh_clone("maturin")?;
        let python = python::environment(&["maturin"])?;
        let manifest = format!("{PACKAGE}/Cargo.toml");
        let wheels = self.scratch.join("wheels");
        let sources = self.scratch.join("sources");
        cmd!(shell, "{python} -m maturin build --quiet --release --locked -m {manifest} --out {wheels}").run()?;
        cmd!(shell, "{python} -m maturin sdist -m {manifest} --out {sources}").run()?;
        // Neither may lean on the folder that it was built in.
        shell.remove_path(shell.current_dir())?;
        let only_file =
            |folder: &Path| -> Result<PathBuf> { shell.read_dir(folder)?.pop().context("nothing was built") };
        self.pip("pip-wheel", &only_file(&wheels)?.to_string_lossy())?;
        self.pip("pip-sdist", &only_file(&sources)?.to_string_lossy())
    }

    fn dependent_crate(&self, dependency: &str, job: &str) -> Result<()> {
        let shell = self.empty_folder(&format!("uses-{dependency}"))?;
        let url = &self.url;
        cmd!(shell, "cargo init --quiet --vcs none").run()?;
        cmd!(shell, "cargo add --quiet --git {url} {dependency}").run()?;
        shell.write_file("src/main.rs", job)?;
        Ok(cmd!(shell, "cargo run --quiet").run()?)
    }

    fn published_crates(&self) -> Result<()> {
        let shell = self.fresh_clone("cargo-package")?;
        // `--workspace` would also build the crates that are never published.
        let mut folders = shell.read_dir("crates")?;
        folders.retain(|folder| !folder.ends_with(PACKAGE));
        let packages = folders.iter().filter_map(|folder| folder.file_name()).flat_map(|name| ["-p".as_ref(), name]);
        // Cargo takes a packaged version for immutable, so a kept build folder could verify an earlier commit's code.
        Ok(cmd!(shell, "cargo package --locked --target-dir target {packages...}").run()?)
    }
}
