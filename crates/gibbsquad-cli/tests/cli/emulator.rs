//! The emulator's options and fields.

use crate::Folder;
use crate::workflow::{for_each_node, json, thinned};

#[test]
fn the_emulator_is_the_default_and_unbounded_ends_are_null() {
    let folder = thinned();
    let results =
        for_each_node(&folder, ".node,mu,y,year,flood", |row| format!("{},{},{},2030,False", row[0], row[3], row[4]));
    folder.write("results.csv", results);
    let report = json(&folder, "estimate nodes.csv results.csv --json");
    let [y, year, flood] = &report["outputs"].as_array().unwrap()[..] else { panic!("{report}") };
    let mean = folder.rows("draws.csv")[1..].iter().map(|row| row[3].parse::<f64>().unwrap()).sum::<f64>() / 600.0;
    assert!((y["estimate"].as_f64().unwrap() / mean - 1.0).abs() < 0.01 && y["fit"].as_f64().unwrap() > 0.99, "{y}");
    assert!(year["lower"].is_null() && year["upper"].is_null() && year["unbounded"] == "never_varied");
    assert!(flood["lower"] == 0.0 && flood["upper"].as_f64().unwrap() < 0.2);
    let (table, notes) = folder.run("estimate nodes.csv results.csv --plot band.svg");
    assert!(table.contains("-inf") && table.contains("about 10% of the posterior") && notes.contains("year: the runs"));
    folder.refuses("estimate nodes.csv results.csv --estimator kriging", &["emulator or average"]);
}

#[test]
fn replicates_need_their_column() {
    let folder = thinned();
    let twice = |row: &[String]| format!("{0},{1},1,{2}\n{0},{1},2,{2}1", row[0], row[3], &row[4][..3]);
    folder.write("results.csv", for_each_node(&folder, ".node,mu,.replicate,y", twice));
    assert!(json(&folder, "estimate nodes.csv results.csv --json")["outputs"][0]["noise"].as_f64().unwrap() > 0.0);
    folder.write("failed.csv", ".node,.replicate,y\n4,3,\n");
    for files in ["results.csv failed.csv", "failed.csv results.csv"] {
        folder
            .refuses(&format!("estimate nodes.csv {files}"), &["1 of the replicates failed for y", "--allow-missing"]);
        assert!(folder.run(&format!("estimate nodes.csv {files} --allow-missing")).1.contains("bias"));
    }
    folder.write("results.csv", for_each_node(&folder, ".node,mu,seed,y", twice));
    folder.refuses("estimate nodes.csv results.csv", &["repeated", ".replicate"]);
}

#[test]
fn nodes_from_the_first_release_take_their_draws_again() {
    let folder = Folder::new();
    for name in ["v1/nodes.csv", "v1/nodes.quadrature.json", "v1/results.csv"] {
        folder.copy(&format!("saved/{name}"));
    }
    assert_eq!(json(&folder, "estimate nodes.csv results.csv --json")["estimator"], "average");
    folder.refuses("estimate nodes.csv results.csv --estimator emulator", &["--draws"]);
    folder.refuses("estimate nodes.csv results.csv --burn-in 5", &["--draws"]);

    let folder = thinned();
    let mut record =
        serde_json::from_str::<serde_json::Value>(&folder.read("nodes.quadrature.json")).unwrap()["nodes"].take();
    (record["format"], record["version"]) = ("gibbsquad-nodes".into(), 1.into());
    folder.write("old.json", record.to_string());
    folder.write("results.csv", for_each_node(&folder, ".node,y", |row| format!("{},{}", row[0], row[4])));
    let new = json(&folder, "estimate nodes.csv results.csv --json");
    assert_eq!(json(&folder, "estimate nodes.csv results.csv --json --record old.json --draws draws.csv"), new);
}

#[test]
fn probabilities_and_differences_reach_the_table_the_file_and_the_json() {
    let folder = thinned();
    folder.write("results.csv", for_each_node(&folder, ".node,a,b", |row| format!("{},{},{}", row[0], row[4], row[3])));
    let line =
        "estimate nodes.csv results.csv --difference a,b --probability b>0 --quantiles 0.5 --pointwise -o table.csv";
    let table = folder.run(line).0;
    assert!(table.contains("\na-b ") && table.contains("\nP(b>0) ") && table.contains("by itself"), "{table}");
    let rows = folder.rows("table.csv");
    assert!(rows[4][0] == "P(b>0)" && rows.iter().all(|row| row.len() == 11));
    let answer = &json(&folder, &format!("{line} --json"))["probabilities"][0];
    let share = folder.rows("draws.csv")[1..].iter().filter(|row| !row[2].starts_with('-')).count() as f64 / 600.0;
    assert!(answer["event"] == "b>0" && (answer["estimate"].as_f64().unwrap() - share).abs() < 0.005, "{answer}");
    folder.refuses("estimate nodes.csv results.csv --difference a", &["two outputs"]);
}

#[test]
fn drivers_and_predictions() {
    let folder = thinned();
    folder
        .write("results.csv", for_each_node(&folder, ".node,mu,y", |row| format!("{},{},{}", row[0], row[3], row[4])));
    let report = json(&folder, "estimate nodes.csv results.csv --drivers --json --predictions all.csv");
    let draws = folder.rows("draws.csv");
    let first = &report["outputs"][0]["drivers"][0];
    assert!(first["name"] == draws[0][3].as_str() && first["share"].as_f64().unwrap() > 0.99, "{report}");
    let predictions = folder.rows("all.csv");
    assert_eq!((predictions.len(), predictions[0].join(",")), (601, ".draw,y,y_sd".into()));
    let ratio = predictions[600][1].parse::<f64>().unwrap() / draws[600][3].parse::<f64>().unwrap();
    assert!((ratio - 1.0).abs() < 0.01, "{ratio}");
    assert!(folder.run("estimate nodes.csv results.csv --drivers").0.contains(&format!("y: {} 1.00", draws[0][3])));
    folder.refuses("estimate nodes.csv results.csv --predictions results.csv", &["results.csv", "input"]);
    folder.refuses("estimate nodes.csv results.csv --predictions p.csv --estimator average", &["from the emulator"]);
}

#[test]
fn bounds_and_noise_are_options() {
    let folder = thinned();
    folder
        .write("results.csv", for_each_node(&folder, ".node,mu,y", |row| format!("{},{},{}", row[0], row[3], row[4])));
    let lower = |options: &str| {
        let report = json(&folder, &format!("estimate nodes.csv results.csv --quantiles 0.001 --json {options}"));
        report["outputs"][0]["quantiles"][0]["lower"].as_f64()
    };
    assert_eq!([lower("--noise Exclude"), lower("--bounds y=-1e3:")], [None, Some(-1000.0)]);
    folder.refuses("estimate nodes.csv results.csv --bounds y=:-1000", &["node 1", "outside its bounds"]);
    folder.refuses("estimate nodes.csv results.csv --noise none", &["include or exclude"]);
    folder.refuses("estimate nodes.csv results.csv --noise exclude --estimator average", &["from the emulator"]);
}
