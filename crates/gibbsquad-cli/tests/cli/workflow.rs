//! `inspect`, `thin` and `estimate`.

use gibbsquad::sampler::{fill_normal, stream};
use serde_json::Value;

use crate::Folder;

/// Two chains of 300 draws, and 30 nodes from them.
pub fn thinned() -> Folder {
    let folder = Folder::new();
    let mut values = [0.0; 1200];
    fill_normal(&mut stream(1, 0), &mut values);
    let lines = values.chunks(2).enumerate().map(|(row, x)| format!("{},-1,{},{}\n", row / 300 + 1, x[0], x[1].exp()));
    folder.write("draws.csv", ".chain,lp__,mu,sigma\n".to_owned() + &lines.collect::<String>());
    folder.run("thin draws.csv -n 30 -o nodes.csv");
    folder
}

/// A table with this header and a line for each node, last node first.
pub fn for_each_node(folder: &Folder, header: &str, line: impl Fn(&[String]) -> String) -> String {
    folder.rows("nodes.csv")[1..].iter().rev().fold(format!("{header}\n"), |text, row| text + &line(row) + "\n")
}

pub fn json(folder: &Folder, line: &str) -> Value {
    serde_json::from_str(&folder.run(line).0).unwrap()
}

#[test]
fn inspect_applies_weights_and_shows_what_was_dropped() {
    let folder = Folder::new();
    folder.write("d.csv", "lp__,a,w\n0,1,1\n0,2,1\n0,5,2\n");
    let summary = json(&folder, "inspect d.csv --weights w --json");
    assert_eq!(
        (&summary["draws"], &summary["chains"], &summary["columns"][0]["mean"]),
        (&3.into(), &1.into(), &3.25.into())
    );
    assert!(folder.run("inspect d.csv").0.contains("lp__"));
}

#[test]
fn nodes_are_rows_of_the_file_whatever_the_threads() {
    let folder = thinned();
    let draws = folder.rows("draws.csv");
    let nodes = folder.rows("nodes.csv");
    assert_eq!(nodes[0], [".node", ".draw", ".chain", "mu", "sigma"]);
    for node in &nodes[1..] {
        let draw = &draws[node[1].parse::<usize>().unwrap()];
        assert_eq!((&node[2], &node[3..]), (&draw[0], &draw[2..]));
    }
    for options in ["", " --free"] {
        let files = [1, 3].map(|threads| {
            assert_eq!(
                folder
                    .run(&format!("thin draws.csv -n 30 -o again.csv --force --quiet --threads {threads}{options}"))
                    .1,
                ""
            );
            (folder.read("again.csv"), folder.read("again.quadrature.json"))
        });
        assert!(files[0] == files[1]);
    }
}

#[test]
fn errors_leave_outputs_and_inputs_untouched() {
    let folder = thinned();
    let before = (folder.read("nodes.csv"), folder.read("draws.csv"));
    folder.write("bad.csv", "a,b\n1,2\n3,NaN\n");
    folder.refuses("thin bad.csv -n 1 -o nodes.csv", &["bad.csv", "line 3", "\"b\""]);
    folder.run("thin bad.csv -n 1 -o fine.csv --columns a");
    folder.refuses("thin draws.csv -n 601 -o nodes.csv", &["600 draws"]);
    folder.refuses("thin draws.csv -o nodes.csv --plot nodes.bmp", &["svg"]);
    folder.refuses("thin draws.csv -o draws.csv", &["input"]);
    folder.refuses("thin draws.csv --extend nodes.csv -o nodes.csv", &["input"]);
    folder.refuses("thin draws.csv --extend nodes.csv --burn-in 5 -o more.csv", &["not chosen from these draws"]);
    assert_eq!((folder.read("nodes.csv"), folder.read("draws.csv")), before);
}

#[test]
fn results_join_by_node_and_survive_a_spreadsheet() {
    let folder = thinned();
    folder.write(
        "results.csv",
        for_each_node(&folder, ".node,.draw,mu,y,status", |row| {
            format!("{},{},{},{},ok", row[0], row[1], row[3], row[4])
        }),
    );
    let line = "estimate nodes.csv results.csv --json --quantiles 0.5,0.999 --estimator average";
    let clean = json(&folder, line);
    let mean = folder.rows("nodes.csv")[1..].iter().map(|row| row[4].parse::<f64>().unwrap()).sum::<f64>() / 30.0;
    let [output] = &clean["outputs"].as_array().unwrap()[..] else { panic!("{clean}") };
    assert!((output["estimate"].as_f64().unwrap() - mean).abs() < 1e-12 && output["quantiles"][1]["upper"].is_null());

    folder.run("thin draws.csv --extend nodes.csv -n 50 -o more.csv");
    assert!(folder.read("more.csv").starts_with(&folder.read("nodes.csv")));
    folder.refuses("estimate more.csv results.csv", &["20 of 50", "31, 32"]);
    assert!(!folder.run("estimate more.csv results.csv --allow-missing").1.contains("bias"));

    let rounded = |cell: &String| format!("{:.5}", cell.parse::<f64>().unwrap()).replace('.', ",");
    let saved =
        |row: &[String]| format!("{};{};{};{};{}\r", row[0], row[1], row[2], rounded(&row[3]), rounded(&row[4]));
    folder.write("nodes.csv", for_each_node(&folder, "\u{FEFF}.node;.draw;.chain;mu;sigma\r", saved));
    assert_eq!(json(&folder, line), clean);
}

#[test]
fn results_and_records_of_other_nodes_are_refused() {
    let folder = thinned();
    folder.run("thin draws.csv -n 30 --seed 2 -o other.csv");
    for (name, column) in [(".draw", 1), ("sigma", 4)] {
        folder.write(
            "results.csv",
            for_each_node(&folder, &format!(".node,{name},y"), |row| format!("{},{},1", row[0], row[column])),
        );
        folder.refuses("estimate other.csv results.csv", &["stale", name]);
    }
    folder.refuses("estimate nodes.csv results.csv --record other.quadrature.json", &["do not belong"]);
    folder.write("results.csv", ".node,y\n1,2\n31,2\n");
    folder.refuses("estimate nodes.csv results.csv", &["line 3", "unknown"]);
    folder.write("results.csv", ".node,y\n1,2\n1,2\n");
    folder.refuses("estimate nodes.csv results.csv", &["line 3", "repeated"]);
}

#[test]
fn inspect_marks_the_columns_that_need_attention() {
    let folder = Folder::new();
    let mut noise = [0.0; 2000];
    fill_normal(&mut stream(1, 0), &mut noise);
    let lines = noise.iter().enumerate().map(|(row, x)| format!("{},{x},{}\n", row / 1000, noise[row / 50]));
    folder.write("d.csv", "chain,good,sticky\n".to_owned() + &lines.collect::<String>());
    let columns = &json(&folder, "inspect d.csv --json")["columns"];
    assert_eq!(
        (&columns[0]["attention"], &columns[1]["attention"][0]),
        (&Value::Array(Vec::new()), &"ess_bulk".into())
    );
    let table = folder.run("inspect d.csv").0;
    let is_marked = |name: &str| table.lines().any(|line| line.starts_with(name) && line.contains('*'));
    assert!(is_marked("sticky") && !is_marked("good"), "{table}");
    assert!(json(&folder, "inspect d.csv --independent --json")["columns"][1]["rhat"].is_null());
}

#[test]
fn refusals_name_the_option_that_settles_them() {
    let folder = Folder::new();
    folder.write("d.csv", "mu,sample weight\n1.5,2\n2.5,1\n");
    folder.refuses("thin d.csv -n 1 -o n.csv --columns mu", &["--weights 'sample weight' or --weights none"]);
    folder.write("d.p", "[ID: 94]\nGen\tlnLike\tTL\n0\t-70.5\t5.5\n500\t-60.5\t4.5\n");
    folder.refuses("thin d.p -n 1 -o n.csv", &["--burn-in"]);
    folder.copy("draws/three_axes.npy");
    folder.refuses("inspect three_axes.npy", &["--chain-axis"]);
    assert_eq!(json(&folder, "inspect three_axes.npy --chain-axis 1 --json")["chains"], 3);
}
