//! `run` under real kills, timeouts and a full disk.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::Folder;
use crate::run::{PRODUCT, calls, line, with_script};
use crate::workflow::json;

/// While the file `hold` is there, node 15 starts a child of its own, and waits.
fn holding() -> Folder {
    let folder = with_script(&format!(
        "if [ $1 = 15 -a -e hold ]; then (while [ -e hold ]; do sleep 0.02; done) & echo $! > pid; mv pid held; wait; fi\n{PRODUCT}"
    ));
    folder.write("hold", "");
    folder
}

pub fn wait_until(is_so: impl Fn() -> bool) {
    let has_come = (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        is_so()
    });
    assert!(has_come);
}

fn held(folder: &Folder) -> Child {
    let child = folder.command(&line("")).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| folder.has("held"));
    child
}

fn signal(name: &str, pid: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {pid}")]).status().unwrap().success());
}

fn has_ended(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
    state.trim_ascii().first().is_none_or(|&state| state == b'Z')
}

/// The same command repeats the last run, does those from `next` on, and ends as if nothing had happened.
fn assert_resumes(folder: &Folder, next: usize) {
    calls(folder);
    let (printed, notes) = folder.run(&line(""));
    assert!(notes.contains(&format!("reusing {} finished runs", next - 1)), "{notes}");
    assert_eq!(calls(folder), Vec::from_iter(next - 1..=24));
    assert_eq!(printed, folder.run(&line("").replace("study", "unbroken")).0);
}

#[test]
fn a_kill_loses_no_run_and_a_second_process_is_shut_out() {
    let folder = holding();
    let mut first = held(&folder);
    folder.refuses(&line(""), &["in use by another process"]);
    first.kill().unwrap();
    first.wait().unwrap();
    folder.rename("hold", "free");
    wait_until(|| folder.read("study/runs/15/.gibbsquad-run").contains("Finished"));
    assert_resumes(&folder, 16);
}

#[test]
fn a_run_that_a_kill_left_going_is_waited_for() {
    let folder = holding();
    let mut first = held(&folder);
    first.kill().unwrap();
    first.wait().unwrap();
    let log = std::fs::File::create(folder.0.path().join("second")).unwrap();
    let mut second = folder.command(&line("")).stdout(Stdio::null()).stderr(log).spawn().unwrap();
    wait_until(|| folder.read("second").contains("left going (1)"));
    folder.rename("hold", "free");
    assert!(second.wait().unwrap().success());
    assert_eq!(calls(&folder).len(), 24 + 1);
}

#[test]
fn what_a_run_prints_as_the_whole_job_is_ended_is_not_kept() {
    let folder = with_script(&format!(
        "trap 'echo y; echo 50; exit 0' TERM\n\
         if [ $1 = 15 -a ! -e held ]; then echo $$ > pid; mv pid held; while :; do sleep 0.01; done; fi\n{PRODUCT}"
    ));
    let mut first = held(&folder);
    signal("TERM", &format!("{} {}", folder.read("held").trim(), first.id()));
    first.wait().unwrap();
    assert_eq!(folder.run(&line("")).0, folder.run(&line("").replace("study", "unbroken")).0);
}

#[test]
fn every_process_of_a_run_gets_its_grace_and_then_ends() {
    let mut wrappers = vec![("sh", "TERM"), ("sh", "HUP")];
    // These put the program in a group or a session of its own.
    wrappers
        .extend([("timeout 100 sh", "INT"), ("setsid sh", "TERM")].into_iter().filter(|_| cfg!(target_os = "linux")));
    for (wrapper, name) in wrappers {
        let folder = with_script(&format!("{wrapper} inner.sh; echo 1"));
        let stubborn = if wrapper == "setsid sh" { "" } else { "exit" };
        let tidy = format!("trap 'trap \"\" TERM; sleep 0.3; : > tidied; {stubborn}' TERM");
        folder.write("inner.sh", format!("{tidy}\necho $$ > pid; mv pid held; while :; do sleep 0.02; done"));
        let mut first = held(&folder);
        signal(name, &first.id().to_string());
        assert_eq!(first.wait().unwrap().code(), Some(130), "{wrapper}");
        assert!(folder.has("tidied") && has_ended(&folder.read("held")), "{wrapper}");
    }
}

#[test]
fn nohup_outlives_the_terminal() {
    let folder = holding();
    let mut nohup = Command::new("nohup");
    nohup.arg(env!("CARGO_BIN_EXE_gibbsquad")).args(line("").split(' ')).current_dir(&folder.0);
    let mut first = nohup.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| folder.has("held"));
    signal("HUP", &first.id().to_string());
    folder.rename("hold", "free");
    assert!(first.wait().unwrap().success());
}

#[test]
fn a_run_that_is_stopped_for_the_terminal_has_failed() {
    let folder = with_script("kill -TTIN $$");
    folder.refuses(&line(""), &["first five", "such as a password"]);
}

#[test]
fn ctrl_c_ends_the_children_and_starts_no_more() {
    let folder = holding();
    let mut first = held(&folder);
    signal("INT", &first.id().to_string());
    assert_eq!(first.wait().unwrap().code(), Some(130));
    wait_until(|| has_ended(&folder.read("held")));
    assert_eq!((calls(&folder).len(), folder.rows("study/results.csv").len()), (15, 15));
    folder.rename("hold", "free");
    assert_resumes(&folder, 15);
}

#[test]
fn a_timeout_ends_a_run_and_its_children() {
    let folder = holding();
    assert_eq!(json(&folder, &line(" --timeout 2s --allow-missing"))["missing"][0], 15);
    wait_until(|| has_ended(&folder.read("held")));
}

#[test]
fn a_full_disk_stops_the_runs_and_loses_none() {
    // Long outputs make the journal the first file to reach the limit of size.
    let folder = with_script(
        r#"awk "BEGIN { printf \"[$2\"; for (k = 0; k < 1500; k++) printf \",0.123456789\"; print \"]\" }""#,
    );
    let limited =
        format!("trap '' XFSZ; ulimit -f 400; exec {} {}", env!("CARGO_BIN_EXE_gibbsquad"), line(" --rounds 1"));
    let output = Command::new("sh").args(["-c", &limited]).current_dir(&folder.0).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.contains("journal.jsonl: cannot write it"), "{message}");
    let paid = calls(&folder).len();
    assert!((2..24).contains(&paid));
    folder.run(&line(" --rounds 1"));
    assert_eq!(calls(&folder), Vec::from_iter(paid..=24), "one is repeated, and none is made again");
    assert!(!folder.has(&format!("study/runs/{paid}.2")));
}
