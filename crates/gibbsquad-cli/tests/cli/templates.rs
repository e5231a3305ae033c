//! Templates, their support files, and what a command names beside them.

use crate::run::{RUN, assert_near, mean};
use crate::workflow::{json, thinned};

#[test]
fn a_folder_brings_its_support_files_but_no_old_result() {
    let folder = thinned();
    folder.write("case/run.sh", "cat a.in deep/b.in mesh | awk '{ s += $1 } END { print s }' >> out.txt");
    folder.write("case/a.in", "{mu}\n");
    folder.write("case/deep/b.in.j2", "{{ 2 * sigma }}\n");
    folder.write("case/mesh", "10\n");
    folder.write("case/out.txt", "7\n");
    let line = format!("{RUN} -j 3 --template case --result out.txt -- sh case/run.sh");
    assert_near(&json(&folder, &line), "value", mean(&folder, |mu, sigma| mu + 2.0 * sigma + 10.0));
    assert_eq!(folder.read("case/out.txt"), "7\n");
    folder.write("case/mesh", "20\n");
    folder.refuses(&line, &["changed (case/mesh)"]);
}

#[test]
fn the_working_directory_can_be_the_template() {
    let folder = thinned();
    folder.write("job.sh", "test ! -e study && echo {sigma}");
    for _ in 0..2 {
        assert_near(
            &json(&folder, &format!("{RUN} --template . -- sh job.sh")),
            "value",
            mean(&folder, |_, sigma| sigma),
        );
    }
}

#[test]
fn what_the_command_names_here_is_found_there() {
    let folder = thinned();
    folder.write("forcing/rain", "10\n");
    folder.write("gain", "100\n");
    folder.write("quick/stray", "");
    folder.write("a.in", "{mu}\n");
    folder.write("more/b.in", "{sigma}\n");
    folder.write(
        "sum.sh",
        r#"[ "$1" = quick ] && cat "$2/rain" "${3#*=}" "$4" "$5" | awk '{ s += $1 } END { print s }'"#,
    );
    let line =
        format!("{RUN} --template a.in --template more/b.in -- sh sum.sh quick forcing --gain=gain a.in more/b.in");
    assert_near(&json(&folder, &line), "value", mean(&folder, |mu, sigma| mu + sigma + 110.0));
    folder.write("forcing/rain", "20\n");
    folder.refuses(&line, &["changed (forcing)"]);
    folder.write("more/a.in", "{mu}");
    folder.refuses(&line.replace("--template more/b.in", "--template more/a.in"), &["would both be a.in"]);
}
