//! What `run` makes of gaps, codes, failures that end well, and curves.

use crate::run::{RUN, assert_near, calls, line, mean, names, script, with_script};
use crate::workflow::json;

#[test]
fn a_gap_costs_only_its_own_output_and_no_second_run() {
    let folder = with_script(r#"[ $(($1 % 3)) = 0 ] && day=$3 || day=null; echo "{\"peak\": $3, \"day\": $day}""#);
    let (printed, notes) = folder.run(&line(""));
    let report = serde_json::from_str(&printed).unwrap();
    assert!(names(&report) == ["peak", "day"] && notes.contains("day: taken as undefined"), "{notes}");
    assert!(report["outputs"][1]["given"] == "defined(day)" && report["probabilities"][0]["event"] == "defined(day)");
    assert_eq!((calls(&folder).len(), &report["runs"]), (24, &24.into()));
    assert_eq!(json(&folder, "estimate study --json")["outputs"], report["outputs"]);
    assert_eq!(json(&folder, "estimate study/nodes.csv study/results.csv --json")["outputs"], report["outputs"]);
    assert_near(&json(&folder, &line(" --allow-missing --resume")), "day", mean(&folder, |_, sigma| sigma));
    assert_eq!(calls(&folder), [0; 0]);
}

#[test]
fn an_output_that_only_the_first_runs_have_is_left_out() {
    let folder = with_script(r#"[ $1 -le 16 ] && day=$3 || day=null; echo "{\"peak\": $3, \"day\": $day}""#);
    let (printed, notes) = folder.run(&line(""));
    assert!(names(&serde_json::from_str(&printed).unwrap()) == ["peak"], "{printed}");
    assert!(notes.contains("day: not estimated, with no value in 8 of 24"), "{notes}");
    folder.refuses("estimate study --probability day>1", &["day: no value", "--allow-missing"]);
}

#[test]
fn a_code_for_no_data_stops_the_runs_until_it_is_settled() {
    let folder = with_script("[ $1 = 3 ] && echo -9999 || echo $3");
    folder.refuses(&line(""), &["-9999 at node 3", "--missing=-9999"]);
    assert_eq!(calls(&folder).len(), 8);
    let wanted = mean(&folder, |_, sigma| sigma);
    assert_near(&json(&folder, &line(" --missing -9999 --allow-missing --resume")), "value", wanted);
    assert_eq!(calls(&folder), Vec::from_iter(9..=24));
    assert_near(&json(&folder, "estimate study --json --allow-missing"), "value", wanted);
    assert_eq!(json(&folder, "estimate study --json --missing none")["missing"].as_array().unwrap().len(), 0);

    script(&folder, "echo $((990 + $1))");
    folder.run(&line("").replace("study", "counts"));
}

#[test]
fn a_log_line_marks_a_failure_also_among_earlier_runs() {
    let folder = with_script("[ $1 = 5 -a -e broken ] && { echo 'Fatal: no convergence' >&2; echo 0; } || echo $3");
    folder.write("broken", "");
    folder.run(&line(""));
    folder.refuses(&line(" --fail-on no·convergence"), &["node 5 had failed", "Fatal: no convergence", "1 of 24"]);
    folder.rename("broken", "mended");
    assert_near(&json(&folder, &line(" --fail-on no·convergence")), "value", mean(&folder, |_, sigma| sigma));
}

#[test]
fn an_ambiguous_result_stops_the_runs_and_is_shown() {
    let folder = with_script("[ $1 -lt 4 ] && echo 999.5 || echo 1,000.5");
    folder.refuses(&line(" --allow-missing"), &["ambiguous", "| 1,000.5"]);
    assert_eq!(calls(&folder), [1, 2, 3, 4]);
}

#[test]
fn curves_on_each_runs_own_times_can_be_asked_about_again() {
    let folder = with_script(
        r#"awk "BEGIN { print \"time,level\"; for (t = 0; t < 2 + $1 / 50; t += 0.05 + $1 / 700) print t \",\" $3 * exp(-t) }""#,
    );
    let (printed, notes) = folder.run(&line(""));
    assert!(notes.contains("interpolated") && !notes.contains("differed from the journal"), "{notes}");
    assert_near(&serde_json::from_str(&printed).unwrap(), "level[1]", mean(&folder, |_, sigma| sigma / 1_f64.exp()));
    calls(&folder);
    folder.run("estimate study --probability level[1]>0.4 --plot fan.svg");
    assert!(folder.read("fan.svg").contains(">time<") && calls(&folder).is_empty());
    folder.refuses("estimate study -o study/results.csv", &["overwrite the input"]);
    folder.refuses("estimate study/runs", &["no study's folder"]);
}

#[test]
fn several_files_of_any_format_are_one_result() {
    let folder = with_script("echo $2 > $3/level.txt; cp named.npz $3");
    folder.copy("results/named.npz");
    let report = json(
        &folder,
        &format!("{RUN} --result level.txt --result named.npz -- sh sim.sh {{.node}} {{sigma}} {{.dir}}"),
    );
    assert_eq!(names(&report), ["level", "deviance", "y[0]", "y[1]", "flood"]);
}

#[test]
fn a_mark_of_failure_is_remembered_and_one_that_is_too_broad_loses_no_run() {
    let folder = with_script("echo 0 errors >&2; [ $1 -gt 3 ] || echo warning >&2; echo $3");
    folder.run(&line(""));
    folder.refuses(&line(" --fail-on error"), &["every finished run", "0 errors"]);
    for options in [" --fail-on warning --resume", " --resume"] {
        folder.refuses(&line(options), &["3 of 24 runs failed"]);
    }
    calls(&folder);
    assert_near(&json(&folder, &line(" --resume --fail-on=")), "value", mean(&folder, |_, sigma| sigma));
    assert!(calls(&folder).is_empty());
}

#[test]
fn a_unit_that_changes_stops_the_study() {
    let folder = with_script("if [ $1 = 5 ]; then echo duration: $3 min; else echo duration: $3 s; fi");
    folder.refuses(&line(""), &["Node 5", "\"min\"", "\"s\""]);
}
