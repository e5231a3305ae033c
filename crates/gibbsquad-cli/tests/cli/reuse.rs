//! Old runs are reused only once repeats confirm them, and two simulators are never mixed.

use serde_json::Value;

use crate::run::{RUN, assert_near, calls, line, mean, script, with_script};
use crate::workflow::json;
use crate::{Folder, ROOT};

/// sigma times the number in the file `gain`, which is the fourth argument if there is one.
const SCALED: &str = r#"awk "BEGIN { print $3 * $(cat ${4:-gain}) }""#;

#[test]
fn a_change_that_no_file_shows_is_found_and_its_runs_never_count() {
    let folder = with_script(SCALED);
    folder.write("gain", "1");
    folder.run(&line(""));
    calls(&folder);
    folder.run(&line(""));
    assert_eq!(calls(&folder).len(), 1);
    folder.write("gain", "2");
    folder.refuses(&line(""), &["has changed", "--resume"]);
    assert_eq!(calls(&folder).len(), 2);
    folder.refuses(&line(" -j 6").replace("24", "36"), &["has changed"]);
    folder.write("gain", "1");
    assert_near(&json(&folder, &line(" --resume").replace("24", "36")), "value", mean(&folder, |_, sigma| sigma));
}

#[test]
fn a_changed_simulator_is_checked_on_its_most_extreme_runs() {
    let folder = with_script("echo $2");
    let report = json(&folder, &line(""));
    calls(&folder);
    script(&folder, "# tidied\necho $2");
    let (printed, notes) = folder.run(&line(""));
    assert!(notes.contains("changed (sim.sh)") && notes.contains("agree") && calls(&folder).len() == 3, "{notes}");
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap(), report);
    assert_eq!((json(&folder, &line("")), calls(&folder).len()), (report.clone(), 1));

    let mu = |row: &Vec<String>| row[3].parse::<f64>().unwrap();
    let largest = folder.rows("study/nodes.csv")[1..].iter().map(mu).fold(f64::MIN, f64::max);
    script(&folder, &format!("if [ $2 = {largest} ]; then echo 100; else echo $2; fi"));
    folder.refuses(&line(""), &["changed", "= 100, not", "--resume", "another folder"]);
    calls(&folder);
    assert_eq!((json(&folder, &line(" --resume")), calls(&folder)), (report, vec![]));
}

#[test]
fn a_noisy_simulator_resumes_unless_it_is_known_to_have_changed() {
    let noisy = r#"echo >> count; awk "BEGIN { print $3 + sin($(wc -l < count) * 2.4) / 10 }""#;
    let folder = with_script(noisy);
    folder.run(&line(""));
    calls(&folder);
    // Two repeats, and two at each further node if one strays by chance.
    assert!(folder.run(&line("")).1.contains("its repeats differ too") && [2, 4, 6].contains(&calls(&folder).len()));
    script(&folder, &format!("{noisy} # edited"));
    folder.refuses(&line(""), &["changed (sim.sh)", "noise"]);
}

#[test]
fn a_simulator_may_gain_an_output() {
    let folder = with_script(r#"echo "a: $3""#);
    folder.run(&line(""));
    script(&folder, r#"echo "a: $3"; echo "b: $3""#);
    let report = json(&folder, &line(" --allow-missing").replace("24", "60"));
    assert_eq!((calls(&folder).len(), &report["runs"]), (63, &60.into()));
    assert_near(&report, "b", mean(&folder, |_, sigma| sigma));
}

#[test]
fn a_changed_input_file_counts_but_a_log_does_not() {
    let folder = with_script("echo ran >> $3; echo $2$(cat $4)");
    let line = format!("{RUN} -- sh sim.sh {{.node}} {{mu}} log scale");
    folder.write("log", "start\n");
    folder.write("scale", "e0");
    folder.run(&line);
    folder.run(&line);
    assert_eq!(calls(&folder).len(), 25);
    folder.write("scale", "e2");
    folder.refuses(&line, &["changed (scale)"]);
}

/// While this node runs for the first time, the file `gain` gets this text.
fn editing(node: usize, text: &str) -> Folder {
    let folder = with_script(&format!("{SCALED}\nif [ $1 = {node} ] && mkdir edited; then echo '{text}' > gain; fi"));
    folder.write("gain", "1");
    folder
}

#[test]
fn an_edit_on_the_way_is_checked_at_once() {
    let folder = editing(6, "1.0");
    assert!(folder.run(&(line("") + " gain")).1.contains("gain was changed during the study"));
    assert_eq!(calls(&folder).len(), 24 + 3);

    let folder = editing(6, "2");
    folder.refuses(&(line(" -j 3") + " gain"), &["gain was changed during the study", "--resume"]);
    folder.write("gain", "1");
    let report = json(&folder, &(line("") + " gain"));
    assert!(report["outputs"][0]["fit"].as_f64().unwrap() > 0.999, "{report}");
}

#[test]
fn an_edit_during_the_first_runs_costs_only_those() {
    let folder = editing(1, "2");
    let report = json(&folder, &(line("") + " gain"));
    assert_near(&report, "value", mean(&folder, |_, sigma| 2.0 * sigma));
    assert!(report["outputs"][0]["fit"].as_f64().unwrap() > 0.999, "{report}");
}

#[test]
fn a_released_study_opens_and_goes_on() {
    let folder = Folder::new();
    let saved = format!("{ROOT}/fixtures/saved/v2/run/.");
    assert!(
        std::process::Command::new("cp").args(["-R", &saved, "."]).current_dir(&folder.0).status().unwrap().success()
    );
    let before = folder.rows("study/estimates.csv");
    let report = json(&folder, "estimate study --json");
    for row in &before[1..] {
        assert_near(&report, &row[0], row[1].parse().unwrap());
    }
    let notes = folder.run("run draws.csv -n 20 -o study -- sh model.sh {level} {rate}").1;
    assert!(
        notes.contains("reusing 16") && !notes.contains("changed") && !folder.has("study/results.old1.csv"),
        "{notes}"
    );
    assert!(folder.has("study/runs/17") && !folder.has("study/runs/16"));
}

#[test]
fn an_import_that_was_edited_on_the_way_shows_in_the_next_call() {
    let folder = with_script("[ $1 = 3 ] && echo gain=1.01 > gain.sh; . ./gain.sh; awk \"BEGIN { print $gain * $3 }\"");
    folder.write("gain.sh", "gain=1");
    folder.run(&line(""));
    folder.refuses(&line(""), &["has changed", "node 1 now"]);
}

#[test]
fn a_program_behind_a_wrapper_is_watched() {
    let folder = with_script("");
    folder.write("bin/solver", "#!/bin/sh\n[ $1 = 9 ] && sed -i.old s/1.0/2.0/ $0\nawk \"BEGIN { print 1.0 * $2 }\"");
    let bin = folder.0.path().join("bin");
    std::fs::set_permissions(bin.join("solver"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = folder.command("run draws.csv -n 24 -o study -- env solver {.node} {sigma}");
    let output = command.env("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap())).output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("solver was changed"));
}

#[test]
fn a_run_time_among_the_outputs_is_no_noise() {
    let script = "echo peak: $3; echo elapsed: 0.$$";
    let folder = with_script(script);
    folder.run(&line(""));
    folder.write("sim.sh", folder.read("sim.sh") + "\n# A comment.");
    assert!(folder.run(&line("")).1.contains("agree"));
}
