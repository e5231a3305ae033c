//! `thin` loses no file, and a node set is never left without its record.

use crate::workflow::thinned;

#[test]
fn other_content_is_replaced_only_by_force() {
    let folder = thinned();
    let before = (folder.read("nodes.csv"), folder.read("nodes.quadrature.json"));
    folder.run("thin draws.csv -n 30 -o nodes.csv");
    folder.refuses("thin draws.csv -n 30 --seed 2 -o nodes.csv", &["nodes.csv", "--force"]);
    folder.refuses("thin draws.csv -n 30 --seed 2 -o nodes --force", &["nodes.quadrature.json"]);
    assert_eq!((folder.read("nodes.csv"), folder.read("nodes.quadrature.json")), before);

    // What the shell makes of `-o chain-*.csv`.
    folder.write("chain-1.csv", folder.read("draws.csv"));
    folder.write("figure.svg", "mine");
    folder.refuses("thin -o chain-1.csv draws.csv", &["chain-1.csv", "--force"]);
    folder.refuses("thin draws.csv -o new.csv --plot figure.svg", &["figure.svg", "--force"]);
    assert_eq!((folder.read("chain-1.csv"), folder.read("figure.svg")), (folder.read("draws.csv"), "mine".into()));

    folder.run("thin draws.csv -n 30 --seed 2 -o nodes.csv --force");
    assert_ne!(folder.read("nodes.csv"), before.0);
    assert_eq!(folder.names(), ["chain-1.csv", "draws.csv", "figure.svg", "nodes.csv", "nodes.quadrature.json"]);
}

#[test]
fn names_that_differ_in_their_extension_get_different_records() {
    let folder = thinned();
    folder.run("thin draws.csv -n 30 -o set.1");
    folder.run("thin draws.csv -n 30 -o set.2 --seed 2");
    for name in ["set.1", "set.2"] {
        folder.write("results.csv", folder.read(name).replacen("sigma", "y", 1));
        folder.run(&format!("estimate {name} results.csv"));
    }
    // Where release 0.1.0 put it.
    folder.rename("set.2.quadrature.json", "set.quadrature.json");
    folder.run("estimate set.2 results.csv");
}

#[test]
fn every_state_that_a_kill_can_leave_is_usable() {
    let folder = thinned();
    folder.run("thin draws.csv -n 30 --seed 2 -o new.csv");
    let estimate = || {
        folder.write("results.csv", folder.read("nodes.csv").replacen("sigma", "y", 1));
        folder.run("estimate nodes.csv results.csv");
    };
    folder.write("nodes.quadrature.json.new", folder.read("new.quadrature.json"));
    estimate();
    folder.write("nodes.csv", folder.read("new.csv"));
    estimate();
    // Repeating the command finishes the job.
    folder.run("thin draws.csv -n 30 --seed 2 -o nodes.csv");
    assert_eq!(folder.read("nodes.quadrature.json"), folder.read("new.quadrature.json"));
    assert!(!folder.names().contains(&"nodes.quadrature.json.new".to_owned()));
}
