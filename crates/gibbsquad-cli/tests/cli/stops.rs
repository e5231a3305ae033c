//! `run` under real kills, timeouts and a full disk.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::Folder;
use crate::run::{PRODUCT, calls, line, with_script};
use crate::workflow::json;

/// While the file `hold` is there, node 15 starts a child of its own, and waits.
fn holding() -> Folder {
    let folder = with_script(&format!(
        "if [ $1 = 15 -a -e hold ]; then sleep 60 & echo $! > pid; mv pid held; wait; fi\n{PRODUCT}"
    ));
    folder.write("hold", "");
    folder
}

fn wait_until(is_so: impl Fn() -> bool) {
    let has_come = (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        is_so()
    });
    assert!(has_come);
}

fn held(folder: &Folder) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gibbsquad"));
    let child = command.args(line("").split(' ')).current_dir(&folder.0).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| folder.0.path().join("held").exists());
    child
}

fn signal(name: &str, pid: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {pid}")]).status().unwrap().success());
}

fn has_ended(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
    state.trim_ascii().first().is_none_or(|&state| state == b'Z')
}

/// The same command does the runs from `next` on, and ends as if nothing had happened.
fn assert_resumes(folder: &Folder, next: usize) {
    calls(folder);
    let (printed, notes) = folder.run(&line(""));
    assert!(notes.contains(&format!("reusing {} finished runs", next - 1)), "{notes}");
    assert_eq!(calls(folder), Vec::from_iter(next..=24));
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
    assert_resumes(&folder, 15);
    signal("KILL", &folder.read("held"));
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
fn a_full_disk_stops_the_runs_and_loses_at_most_the_last() {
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
    assert_eq!(calls(&folder), Vec::from_iter(paid..=24));
}
