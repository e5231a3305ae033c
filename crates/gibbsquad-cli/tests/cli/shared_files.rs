//! Runs and studies that write the same file get the right answer or an error.

use std::process::Stdio;

use crate::run::{assert_near, calls, line, mean, with_script};
use crate::stops::wait_until;
use crate::workflow::json;

#[test]
fn a_result_file_is_never_stale_and_the_users_own_is_never_moved() {
    let folder = with_script("[ $1 = 4 ] || echo $2 > out.txt");
    folder.write("out.txt", "7");
    folder.refuses(&line(" --result out.txt"), &["node 4 failed: it did not write out.txt", "1 of 24"]);
    assert!(folder.has("out.txt") && folder.has("study/runs/24/out.txt"));
    folder.refuses(&line(" --result out.txt -j 2").replace("study", "wide"), &["side by side", "{.dir}"]);
}

#[test]
fn a_result_that_is_added_to_or_shows_late_is_read_whole() {
    let folder =
        with_script("if [ $1 = 2 ]; then (sleep 0.5; echo $3 > part; mv part out.txt) & else echo $3 >> out.txt; fi");
    assert_near(&json(&folder, &line(" --result out.txt")), "value", mean(&folder, |_, sigma| sigma));
    folder.write("out.txt", "7\n");
    folder.refuses(&line(" --result out.txt").replace("study", "other"), &["added to what out.txt held"]);
}

#[test]
fn two_studies_cannot_share_a_result_file() {
    let folder = with_script(": > started; while [ -e hold ]; do sleep 0.01; done; echo $3 > out.txt");
    folder.write("hold", "");
    let mut first =
        folder.command(&line(" --result out.txt")).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| folder.has("started"));
    folder.refuses(&line(" --result ./out.txt").replace("study", "other"), &["another study", "out.txt"]);
    folder.rename("hold", "free");
    assert!(first.wait().unwrap().success() && folder.names().iter().all(|name| !name.ends_with(".lock")));
}

#[test]
fn runs_that_collide_are_found_and_set_aside() {
    let elsewhere = tempfile::tempdir().unwrap();
    // Nothing shows the second file but the results that it gives.
    for file in ["work".to_owned(), format!("$(echo {})/work", elsewhere.path().display())] {
        let folder = with_script(&format!("echo $3 > {file}.$1; mv {file}.$1 {file}; sleep 0.15; cat {file}"));
        folder.refuses(&line(" -j 4"), &["collide", "-j 1"]);
        assert!(calls(&folder).len() < 20);
        folder.refuses("estimate study", &["no run has finished"]);
    }
}

#[test]
fn a_shared_log_or_files_of_their_own_are_no_collision() {
    let folder =
        with_script("echo $1 >> progress; echo $1 > own.$1; echo $1 > last.log; sleep 0.02; rm own.$1; echo $3");
    folder.run(&line(" -j 4"));
    assert_eq!(calls(&folder).len(), 24);
    let folder = with_script("echo x > status; sleep 0.05; echo $3");
    assert!(folder.run(&line(" -j 4")).1.contains("all write status") && calls(&folder).len() == 24 + 2);
}

#[test]
fn runs_that_get_part_of_each_others_input_are_found() {
    let elsewhere = tempfile::tempdir().unwrap();
    for file in ["work".to_owned(), format!("$(echo {})/work", elsewhere.path().display())] {
        let write = format!("echo $3 > {file}.$1; mv {file}.$1 {file}; sleep 0.1");
        let folder = with_script(&format!("{write}; awk \"BEGIN {{ print $(cat {file}) + 0.01 * $2 }}\""));
        folder.refuses(&line(" -j 3"), &["collide", "-j 1"]);
    }
}

#[test]
fn studies_that_are_told_their_folders_share_a_name_only_within_them() {
    for (place, is_allowed) in [("$4/", true), ("", false)] {
        let script = format!(": > started.$5; while [ -e hold ]; do sleep 0.01; done; echo $3 > {place}out.txt");
        let folder = with_script(&script);
        folder.write("hold", "");
        let start = |name: &str| {
            let line = format!("{} {{.dir}} {name}", line(" --result out.txt").replace("study", name));
            folder.command(&line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
        };
        let studies = ["one", "other"].map(start);
        wait_until(|| folder.has("started.one") && folder.has("started.other"));
        folder.rename("hold", "free");
        assert_eq!(studies.map(|mut study| study.wait().unwrap().success()), [is_allowed; 2]);
    }
}

#[test]
fn a_repeat_alone_that_fails_loses_no_run() {
    let rough = r#"[ -e down -a -e done.$1 ] && exit 1; : > done.$1; awk "BEGIN { print sin(1000 * $3) }""#;
    let folder = with_script(rough);
    folder.write("down", "");
    folder.refuses(&line(" -j 4"), &["could not be checked"]);
    folder.rename("down", "up");
    calls(&folder);
    folder.run(&line(" -j 4"));
    assert_eq!(calls(&folder).len(), 1);
}
