//! Runs the commands that the manual shows.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use crate::{Folder, ROOT};

/// Runs a page's `sh` blocks in one shell, apart from those that call the build tools.
fn run_page(page: &str, products: &[&str]) {
    let text = std::fs::read_to_string(Path::new(ROOT).join(page)).unwrap();
    let text = text.replace("cargo run --release --bin gibbsquad --", "gibbsquad");
    let blocks = text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let script: String =
        blocks.filter(|block| !["cargo ", "pip ", "benches/"].iter().any(|tool| block.contains(tool))).collect();
    let folder = Folder::new();
    let binary = Path::new(env!("CARGO_BIN_EXE_gibbsquad"));
    std::os::unix::fs::symlink(Path::new(ROOT).join("fixtures"), folder.0.path().join("fixtures")).unwrap();
    let path = format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let output = Command::new("sh").args(["-ec", &script]).env("PATH", path).current_dir(&folder.0).output().unwrap();
    assert!(output.status.success(), "{page}: {}", String::from_utf8_lossy(&output.stderr));
    for name in products {
        assert!(folder.0.path().join(name).exists(), "{page} made no {name}");
    }
}

#[test]
fn readme() {
    run_page("README.md", &["study/estimates.csv", "study/fan.png", "nodes.quadrature.json", "predictions.csv"]);
}

#[test]
fn run() {
    run_page("docs/run.md", &["study/band.png"]);
}

#[test]
fn input() {
    run_page("docs/input.md", &[]);
}

#[test]
fn answers() {
    run_page("docs/answers.md", &["answers.png", "checks.png", "predictions.csv"]);
}

#[test]
fn workflow() {
    run_page("docs/workflow.md", &["nodes.png", "band.png", "more.csv"]);
}

#[test]
fn classifier() {
    run_page("docs/classifier.md", &["predictions.png", "paper.json"]);
}

#[test]
fn completions_know_the_options() {
    assert!(Folder::new().run("completions bash").0.contains("--allow-missing"));
}
