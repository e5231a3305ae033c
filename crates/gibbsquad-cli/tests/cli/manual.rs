//! Runs the commands that the manual shows.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use crate::{Folder, ROOT};

/// Runs a page's `sh` blocks in one shell, apart from those that call the build tools.
fn run_page(page: &str, products: &[&str]) -> Folder {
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
    folder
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
fn questions() {
    run_page("docs/questions.md", &["samples.csv"]);
}

#[test]
fn the_worked_decision_is_that_of_running_every_draw() {
    let folder = run_page("docs/decisions.md", &["decision.png", "sweep.png", "sweep.csv"]);
    let mut model = Command::new("awk");
    model.args(["-f", "fixtures/decision/model.awk", "fixtures/decision/draws.csv"]).current_dir(&folder.0);
    folder.write("every.csv", model.output().unwrap().stdout);
    let net = |pair: &[String]| 20_000.0 * pair[1].parse::<f64>().unwrap() - pair[0].parse::<f64>().unwrap();
    let nets: Vec<Vec<f64>> =
        folder.rows("every.csv")[1..].iter().map(|row| row.chunks(2).map(net).collect()).collect();
    let mean = |of: fn(&[f64]) -> f64| nets.iter().map(|net| of(net)).sum::<f64>() / nets.len() as f64;
    let exact = [
        ("gap(usual)", mean(|net| net[1] - net[0])),
        ("gap(surgery)", mean(|net| net[1] - net[2])),
        ("P(drug is best)", mean(|net| f64::from(net[1] > net[0].max(net[2])))),
        ("EVPI", mean(|net| net[0].max(net[1]).max(net[2]) - net[1])),
    ];
    let table = folder.rows("study/estimates.csv");
    for (name, exact) in exact {
        let found: f64 = table.iter().find(|row| row[0] == name).unwrap()[1].parse().unwrap();
        assert!((found / exact - 1.0).abs() < 0.02, "{name} is {found}, not {exact}");
    }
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
