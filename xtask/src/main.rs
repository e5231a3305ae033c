//! The workspace's own commands, run as `cargo xtask NAME`.

mod check_install;
mod python;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use xshell::{Shell, cmd};

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Command {
    /// Reproduce the paper and the further studies, and write a report with its tables and plots
    #[command(disable_help_flag = true)]
    Reproduce {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        options: Vec<String>,
    },
    /// Run the Rust and the Python tests
    Test,
    /// Run rustfmt, clippy, rustdoc, ruff, mypy and lintr
    Lint,
    /// Install every package from outside the checkout, and run its main job
    CheckInstall,
}

fn main() -> Result<()> {
    let shell = shell()?;
    match Command::parse() {
        // The studies are a crate of their own, so that the other commands start without a release build.
        Command::Reproduce { options } => {
            shell.change_dir(std::env::current_dir()?);
            Ok(cmd!(shell, "cargo run --release --locked --package reproduce -- {options...}").quiet().run()?)
        }
        Command::Test => {
            cmd!(shell, "cargo test --workspace --locked").run()?;
            python::test()
        }
        Command::Lint => {
            cmd!(shell, "cargo fmt --all --check").run()?;
            cmd!(shell, "cargo clippy --workspace --all-targets --locked -- -D warnings").run()?;
            cmd!(shell, "cargo doc --workspace --no-deps --locked").env("RUSTDOCFLAGS", "-D warnings").run()?;
            python::lint()?;
            let lintr = "lints <- lintr::lint_dir('fixtures'); print(lints); quit(status = length(lints) > 0)";
            Ok(cmd!(shell, "Rscript -e {lintr}").run()?)
        }
        Command::CheckInstall => check_install::run(),
    }
}

/// The workspace's folder.
fn root() -> PathBuf {
    let mut folder = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    folder.pop();
    folder
}

fn shell() -> Result<Shell> {
    let shell = Shell::new()?;
    shell.change_dir(root());
    Ok(shell)
}
