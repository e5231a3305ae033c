//! `run`, with real child processes.

use serde_json::Value;

use crate::Folder;
use crate::workflow::{json, thinned};

pub const RUN: &str = "run draws.csv -n 24 -o study --json";

/// A folder with draws and a `sim.sh` that logs its node, the first argument, and then does this.
pub fn with_script(body: &str) -> Folder {
    let folder = thinned();
    script(&folder, body);
    folder
}

pub fn script(folder: &Folder, body: &str) {
    folder.write("sim.sh", format!("echo $1 >> {}/calls\n{body}\n", folder.0.path().display()));
}

pub fn line(options: &str) -> String {
    format!("{RUN}{options} -- sh sim.sh {{.node}} {{mu}} {{sigma}}")
}

/// The nodes that were run since the last look.
pub fn calls(folder: &Folder) -> Vec<usize> {
    let text = std::fs::read_to_string(folder.0.path().join("calls")).unwrap_or_default();
    folder.write("calls", "");
    text.lines().map(|line| line.parse().unwrap()).collect()
}

pub const PRODUCT: &str = r#"awk "BEGIN { printf \"y\n%.17g\n\", exp(0.5 * $2) * $3 }""#;

pub fn names(report: &Value) -> Vec<&str> {
    report["outputs"].as_array().unwrap().iter().map(|output| output["name"].as_str().unwrap()).collect()
}

/// The draws' mean of a function of mu and sigma.
pub fn mean(folder: &Folder, of: impl Fn(f64, f64) -> f64) -> f64 {
    let rows = &folder.rows("draws.csv")[1..];
    rows.iter().map(|row| of(row[2].parse().unwrap(), row[3].parse().unwrap())).sum::<f64>() / rows.len() as f64
}

#[track_caller]
pub fn assert_near(report: &Value, name: &str, wanted: f64) {
    let output = report["outputs"].as_array().unwrap().iter().find(|output| output["name"] == name);
    let found = output.unwrap_or_else(|| panic!("no {name} in {report}"))["estimate"].as_f64().unwrap();
    assert!((found / wanted - 1.0).abs() < 0.01, "{name} is {found}, not {wanted}");
}

#[test]
fn a_study_matches_all_draws_whatever_the_jobs_and_its_files_give_the_same() {
    let folder = with_script(&format!("sleep 0.0$(($1 * 7 % 3))\n{PRODUCT}"));
    let report = json(&folder, &line(""));
    assert_eq!((calls(&folder), &report["runs"]), (Vec::from_iter(1..=24), &24.into()));
    assert_near(&report, "y", mean(&folder, |mu, sigma| (0.5 * mu).exp() * sigma));

    assert_eq!(json(&folder, &line(" -j 5").replace("study", "wide")), report);
    let again = json(&folder, "estimate study/nodes.csv study/results.csv --json -o table.csv");
    assert_eq!((&again["outputs"], folder.read("table.csv")), (&report["outputs"], folder.read("study/estimates.csv")));
    folder.refuses("estimate study/nodes.csv study/results.csv --estimator average", &["equally weighted"]);
    calls(&folder);
    folder.refuses(&line(" --estimator average"), &["equally weighted"]);
    assert_eq!(json(&folder, &line(" --estimator average").replace("study", "plain"))["estimator"], "average");
    assert_eq!(calls(&folder).len(), 24);
}

#[test]
fn a_larger_budget_goes_on_and_a_tolerance_stops_early() {
    let folder = with_script(PRODUCT);
    json(&folder, &line(""));
    let before = (calls(&folder), folder.read("study/nodes.csv")).1;
    let (_, notes) = folder.run(&line("").replace("24", "40"));
    assert!(notes.contains("reusing 24") && folder.read("study/nodes.csv").starts_with(&before), "{notes}");
    assert_eq!(calls(&folder)[1..], Vec::from_iter(25..=40));
    folder.refuses(&line(""), &["40 nodes already"]);

    let at =
        |tolerance: &str| json(&folder, &line(&format!(" --tolerance {tolerance}")).replace("24 -o study", "35 -o t"));
    let loose = at("0.1");
    let tight = at("1e-9");
    // The second round probes the extremes.
    assert_eq!((&loose["runs"], &loose["tolerance_reached"]), (&30.into(), &true.into()));
    assert_eq!((&tight["runs"], &tight["tolerance_reached"]), (&35.into(), &false.into()));
    assert!(tight["advice"].as_str().unwrap().contains("not reached in 35 runs"));
}

#[test]
fn a_batch_queue_gets_the_same_round_from_thin() {
    let folder = with_script(PRODUCT);
    json(&folder, &line(" --rounds 2"));
    folder.run("thin draws.csv -n 12 -o first.csv");
    let results: Vec<String> = folder.read("study/results.csv").lines().take(13).map(String::from).collect();
    folder.write("first-results.csv", results.join("\n"));
    let (_, summary) = folder.run("thin draws.csv --extend first.csv --results first-results.csv -n 24 -o second.csv");
    assert!(folder.read("second.csv") == folder.read("study/nodes.csv") && summary.contains("unsure"), "{summary}");
    folder.run("thin draws.csv --extend second.csv -n 30 -o third.csv");
    folder.refuses("estimate third.csv study/results.csv --allow-missing --estimator average", &["equally weighted"]);
}

#[test]
fn the_row_comes_on_standard_input_and_other_braces_stay() {
    let folder = with_script(r#"[ "$2" = "{a}{{b}" ] && [ -f "$3/stdin.csv" ] && sed 's/sigma/spread/; s/mu/mu2/'"#);
    let report = json(&folder, &format!("{RUN} -- sh sim.sh {{.node}} {{a}}{{{{b}} {{.dir}}"));
    assert_eq!(names(&report), ["mu2", "spread"]);
}

#[test]
fn a_template_is_filled_in_each_runs_folder_and_the_result_may_be_a_file() {
    let folder = with_script(r#"echo solving; cp "$2" out.json"#);
    folder.write("input.json", r#"{"mu": {mu}, "status": "ok", "cost": {"drug": {sigma}}, "path": [{mu}, {sigma}]}"#);
    folder.write("out.json", "7");
    let line = format!("{RUN} -j 3 --template input.json --result out.json -- sh sim.sh {{.node}} input.json");
    let (printed, notes) = folder.run(&line);
    assert_eq!(names(&serde_json::from_str(&printed).unwrap()), ["mu", "cost[drug]", "path[0]", "path[1]"]);
    assert!(notes.matches("\"status\" holds no number").count() == 1, "{notes}");
    assert_eq!(folder.read("study/runs/3/stdout.log"), "solving\n");
    assert_eq!(json(&folder, "estimate study/nodes.csv study/results.csv --json")["outputs"][0]["name"], "output mu");
    folder.write("input.json", "mu = 3");
    folder.refuses(&line, &["names no column"]);
}

#[test]
fn a_hopeless_start_costs_five_runs_or_one() {
    let folder = with_script("echo 'no module numpy' >&2; exit 3");
    folder.refuses(&line(""), &["first five", "exit status: 3", "no module numpy", "study/runs/1"]);
    assert_eq!(calls(&folder).len(), 5);
    script(&folder, "echo all done");
    folder.refuses(&line(""), &["first run", "all done"]);
    assert_eq!(calls(&folder), [1]);
    folder.refuses(&format!("{RUN} -- no-such-simulator"), &["no program"]);
    folder.refuses(&format!("{RUN} -- ./sim.sh"), &["not executable"]);
    folder.refuses(&line(" --quantiles 5"), &["quantile"]);
    folder.refuses(&line("").replace("24", "601"), &["600 draws"]);
    assert_eq!(calls(&folder), [0; 0]);
    script(&folder, PRODUCT);
    assert_eq!(json(&folder, &line(""))["runs"], 24);
}

#[test]
fn failed_and_odd_runs_alone_are_tried_again() {
    let odd =
        "if [ -e broken ]; then case $1 in 1) echo '{\"z\": 1}'; exit;; 5) exit 1;; 15) echo nan; exit;; esac; fi";
    let folder = with_script(&format!("{odd}\n{PRODUCT}"));
    folder.write("broken", "");
    folder.refuses(&line(""), &["3 of 24 runs failed (node 1, 5, 15)", "lacks y and adds z", "--allow-missing"]);
    assert_eq!(calls(&folder).len(), 24);
    assert_eq!(json(&folder, &line(" --allow-missing"))["runs"], 21);
    folder.rename("broken", "mended");
    assert_eq!((&json(&folder, &line(""))["runs"], calls(&folder)), (&24.into(), vec![24, 1, 5, 15, 24, 1, 5, 15]));
}

#[test]
fn other_peoples_files_and_other_draws_are_refused() {
    let folder = with_script(PRODUCT);
    folder.refuses(&line("").replace("study", "."), &["nodes.csv exists without a journal"]);
    folder.run(&line(""));
    folder.refuses(&line(" --burn-in 10"), &["other draws"]);
    let edited = folder.read("study/results.csv") + "25,1,2,3\n";
    folder.write("study/results.csv", &edited);
    folder.run(&line(""));
    assert_eq!((folder.read("study/results.old1.csv"), calls(&folder).len()), (edited, 25));
}

#[test]
fn a_script_is_found_within_an_argument_and_a_template_under_any_spelling() {
    let folder = thinned();
    folder.write("a.sed", "1d; s/.*,//");
    folder.run(&format!("{RUN} -- sed --file=a.sed"));
    folder.write("a.sed", "1d; s/,.*//");
    folder.refuses(&format!("{RUN} -- sed --file=a.sed"), &["changed (a.sed)"]);
    folder.write("job.sh", "echo {sigma} # {MU}");
    let (printed, notes) = folder.run(&format!("{RUN} --template job.sh -- sh ./job.sh").replace("study", "t"));
    assert!(serde_json::from_str::<Value>(&printed).unwrap()["outputs"][0]["fit"].as_f64().unwrap() > 0.9);
    assert!(notes.contains("{MU} is not filled in") && notes.contains("node 1 gave value = "), "{notes}");
}

#[test]
fn a_simulator_that_breaks_later_or_never_agrees_with_itself_is_given_up() {
    let folder = with_script("echo y$1; echo $2");
    folder.refuses(&line(""), &["first five", "lacks y1 and adds y2"]);
    assert_eq!(calls(&folder).len(), 5);
    script(&folder, "[ $1 -le 14 ] && echo $2");
    let line = line(" --rounds 1").replace("study", "late");
    folder.refuses(&line, &["10 of 24"]);
    calls(&folder);
    folder.refuses(&line, &["first five new runs failed"]);
    assert_eq!(calls(&folder), [14, 15, 16, 17, 18, 19]);
    assert!(folder.run(&line.replace("--json", "--allow-missing")).1.contains("10 of 24 runs failed"));
}
