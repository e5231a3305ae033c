//! Definitions, decisions and samples on the command line.

use crate::run::{calls, with_script};
use crate::workflow::json;

/// Its arguments are the node, mu and sigma.
const SCRIPT: &str = r#"echo "{\"gain\": {\"=old\": 1, \"<new>\": $3}}""#;

fn line(options: &str) -> String {
    crate::run::line(&format!(" {options}"))
}

#[test]
fn a_decision_is_in_the_table_the_json_the_files_and_the_figure() {
    let folder = with_script(SCRIPT);
    let options = "--define net=2*gain --best net --group both=mu,sigma --samples s.csv --plot p.svg --scatter gain,mu";
    let report = json(&folder, &line(options));
    let decision = &report["decision"];
    assert!(report.get("decisions").is_none() && decision["decided"].is_boolean());
    assert_eq!(decision["options"][1]["label"], "<new>");
    assert!(["sigma", "both"].contains(&decision["evppi"][0]["name"].as_str().unwrap()));

    // The samples of the new option are sigma itself, so EVPI can be worked out from them.
    let rows = folder.rows("s.csv");
    assert_eq!(rows[0], [".draw", "gain[=old]", "gain[<new>]", "net[=old]", "net[<new>]"]);
    let values: Vec<f64> = rows[1..].iter().map(|row| row[4].parse().unwrap()).collect();
    let mean = |of: fn(f64) -> f64| values.iter().map(|&value| of(value)).sum::<f64>() / values.len() as f64;
    let evpi = mean(|new| new.max(2.0)) - mean(|new| new).max(2.0);
    assert!((decision["evpi"]["estimate"].as_f64().unwrap() / evpi - 1.0).abs() < 0.01);
    assert!(
        folder.read("study/estimates.csv").contains("\nEVPPI(both),") && folder.read("p.svg").contains("&lt;new&gt;")
    );

    calls(&folder);
    let sweep = "estimate study --set k=0:2:0.5 --best min·gain[=old],k*gain[<new>]";
    let all = json(&folder, &format!("{sweep} --json"));
    assert!(all["decisions"][3]["at"]["k"] == 1.5 && all["decisions"][0]["best"] == "k*gain[<new>]");
    assert!(folder.run(sweep).0.contains("has the least mean") && calls(&folder).is_empty());
}

#[test]
fn a_mistake_that_can_be_seen_beforehand_costs_no_run() {
    let folder = with_script(SCRIPT);
    folder.refuses(&line("--define net=2*(gain"), &["a ) is missing", "2*(gain\n           ^"]);
    folder.refuses(&line("--best gain --group g=mu,tau2"), &["the group \"g\"", "tau2"]);
    folder.refuses(&line("--best gain --estimator average"), &["decisions come from the emulator"]);
    folder.refuses(&line("--set sigma=1"), &["\"sigma\" is a parameter"]);
    assert!(!folder.has("calls"));
}
