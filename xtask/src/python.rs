//! The Python environment, tests and linters.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;

use anyhow::Result;
use xshell::cmd;

pub const PACKAGE: &str = "crates/gibbsquad-py";

/// What the package, its tests and its example import. The linters need them too, for their types.
const LIBRARIES: &[&str] =
    &["distributed", "h5netcdf", "h5py", "numpy", "numpyro", "pandas", "polars", "pytest", "scikit-learn", "xarray"];

/// Pinned, because new releases bring new rules.
const RUFF: &str = "ruff~=0.17.8";
const MYPY: &str = "mypy~=2.5.0";

/// The interpreter of `target/venv`, with these packages installed.
pub fn environment(extra: &[&str]) -> Result<PathBuf> {
    let shell = crate::shell()?;
    let folder = crate::root().join("target/venv");
    let python = folder.join("bin/python");
    if !python.exists() {
        cmd!(shell, "python3 -m venv {folder}").run()?;
    }
    if !extra.is_empty() {
        // Most modules are never imported, so compiling them all would waste time.
        cmd!(shell, "{python} -m pip install --quiet --disable-pip-version-check --no-compile {extra...}").run()?;
    }
    Ok(python)
}

/// Builds the extension into the package's source folder, and runs pytest on that.
pub fn test() -> Result<()> {
    let shell = crate::shell()?;
    let python = environment(LIBRARIES)?;
    // These targets give the features of `cargo test --workspace`, so its dependencies are reused. maturin's don't.
    cmd!(shell, "cargo build --workspace --lib --bins --tests --locked").run()?;
    // This program is itself in the dev profile's folder, wherever that is.
    let built = |name: &str| std::env::current_exe().map(|xtask| xtask.with_file_name(name));
    let source = crate::root().join(PACKAGE).join("python");
    let extension = source.join("gibbsquad/_native.abi3.so");
    // Writing over it would crash any interpreter that has it loaded.
    shell.remove_path(&extension)?;
    shell.copy_file(built(&format!("{DLL_PREFIX}_native{DLL_SUFFIX}"))?, extension)?;
    let pytest = cmd!(shell, "{python} -m pytest --quiet {PACKAGE}");
    Ok(pytest.env("PYTHONPATH", source).env("GIBBSQUAD", built("gibbsquad")?).run()?)
}

/// Runs ruff on all Python, and mypy on all but the tests.
pub fn lint() -> Result<()> {
    let shell = crate::shell()?;
    let python = environment(&[LIBRARIES, &[RUFF, MYPY]].concat())?;
    let settings = format!("{PACKAGE}/pyproject.toml");
    cmd!(shell, "{python} -m ruff check --config {settings}").run()?;
    cmd!(shell, "{python} -m ruff format --check --config {settings}").run()?;
    let mut scripts = shell.read_dir("benches")?;
    scripts.retain(|path| path.extension().is_some_and(|extension| extension == "py"));
    let mypy = cmd!(shell, "{python} -m mypy --config-file {settings}");
    Ok(mypy.arg(format!("{PACKAGE}/python/gibbsquad")).arg(format!("{PACKAGE}/examples")).args(scripts).run()?)
}
