//! Results as users have them: in many files, joined, keyed by draw, or printed by compiled code.

use crate::Folder;
use crate::workflow::{for_each_node, json, thinned};

/// `.node`, `mu` and the outputs `y` = sigma and `z` = −sigma.
fn line(row: &[String]) -> String {
    format!("{},{},{},-{}", row[0], row[3], row[4], row[4])
}

fn outputs(folder: &Folder, files: &str) -> serde_json::Value {
    json(folder, &format!("estimate nodes.csv {files} --json"))["outputs"].take()
}

#[test]
fn any_division_into_files_gives_the_same_result() {
    let folder = thinned();
    folder.write("all.csv", for_each_node(&folder, ".node,mu,y,z", line));
    let expected = outputs(&folder, "all.csv");

    let mut names = Vec::new();
    for (at, row) in folder.rows("nodes.csv")[1..].iter().enumerate() {
        names.push(format!("{at}.csv"));
        let reordered = format!("\u{feff}Z,y,.node,mu\n-{},{},{},{}\n", row[4], row[4], row[0], row[3]);
        folder.write(&names[at], if at % 2 == 0 { format!(".node,mu,y,z\n{}\n", line(row)) } else { reordered });
    }
    folder.write("joined.csv", names.iter().map(|name| folder.read(name)).collect::<String>());
    folder.write("y.csv", for_each_node(&folder, ".draw,y", |row| format!("{},{}", row[1], row[4])));
    folder.write("z.csv", for_each_node(&folder, ".node,z", |row| format!("{},-{}", row[0], row[4])));
    folder.write("failed.csv", ".node,y,z\n3,NA,\n");
    folder.write("killed.csv", "");
    folder.write("partial.csv", ".node,y,z\n3,99,NA\n");
    let commented = |name: &String| format!("# {}", folder.read(name).replace("\u{feff}Z", "z"));
    folder.write("commented.csv", names.iter().map(commented).collect::<String>());
    let every_third = |(at, name): (usize, &String)| if at % 3 == 0 { commented(name) } else { folder.read(name) };
    folder.write("mixed.csv", names.iter().enumerate().map(every_third).collect::<String>());
    folder.write("blank.csv", ".node,y,z\n3,98,\n");
    let retried = ["failed.csv killed.csv all.csv", "blank.csv partial.csv all.csv", "all.csv partial.csv blank.csv"];
    for files in
        [&names.join(" "), "joined.csv", "commented.csv", "mixed.csv", "y.csv z.csv"].into_iter().chain(retried)
    {
        assert_eq!(outputs(&folder, files), expected, "{files}");
    }
    folder.write("capital.csv", folder.read("z.csv").replace(",z", ",Y"));
    assert_eq!(outputs(&folder, "y.csv capital.csv")[1]["estimate"], expected[1]["estimate"]);
    folder.refuses("estimate nodes.csv all.csv y.csv", &["y.csv", "repeated"]);
    folder.refuses("estimate nodes.csv killed.csv", &["empty"]);
    folder.refuses("estimate nodes.csv 0.csv killed.csv", &["29 of 30", "--allow-missing"]);
    folder.write("y.csv", ".draw,y\n601,1\n");
    folder.refuses("estimate nodes.csv y.csv", &["no node is draw 601", "stale"]);
}

#[test]
fn no_output_vanishes_without_a_note() {
    let folder = thinned();
    let distinct = |row: &[String]| format!("{},{},{},{},{},", row[0], row[0], row[3], row[1], row[0]);
    folder.write("results.csv", for_each_node(&folder, ",.node,mu,index,level_0,status", distinct));
    let estimates = json(&folder, "estimate nodes.csv results.csv --json");
    assert_eq!(
        (estimates["outputs"].as_array().unwrap().len(), &estimates["outputs"][0]["name"]),
        (1, &"index".into())
    );
    let notes = [
        "column \"level_0\" numbers the rows, so it is no output",
        "column \"status\" holds no numbers, so it is no output",
    ];
    assert_eq!(estimates["notes"], serde_json::json!(notes));
}

#[test]
fn results_with_no_model_column_get_a_note() {
    let folder = thinned();
    for (header, column, is_noted) in [(".node,.draw,y", 1, true), (".node,mu,y", 3, false)] {
        folder.write("r.csv", for_each_node(&folder, header, |row| format!("{},{},{}", row[0], row[column], row[4])));
        assert_eq!(folder.run("estimate nodes.csv r.csv").1.contains("no model column"), is_noted);
    }
}
