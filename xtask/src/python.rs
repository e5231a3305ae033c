//! The Python environment, tests and linters.

use std::path::PathBuf;

use anyhow::Result;
use xshell::cmd;

/// The interpreter of `target/venv`, with these packages installed.
pub fn environment(extra: &[&str]) -> Result<PathBuf> {
    let (shell, folder) = (crate::shell()?, crate::root().join("target/venv"));
    let python = folder.join("bin/python");
    if !python.exists() {
        cmd!(shell, "python3 -m venv {folder}").run()?;
    }
    cmd!(shell, "{python} -m pip install --quiet {extra...}").run()?;
    Ok(python)
}

pub fn test() -> Result<()> {
    anyhow::bail!("the Python tests are not written")
}

pub fn lint() -> Result<()> {
    let python = environment(&["ruff"])?;
    let shell = crate::shell()?;
    Ok(cmd!(shell, "{python} -m ruff check").run()?)
}
