//! Text columns that the simulator takes.

use crate::Folder;
use crate::run::assert_near;
use crate::workflow::json;

const SOILS: [(&str, f64); 5] = [("sand", 0.9), ("clay", 0.2), ("=loam", 0.7), ("silt, wet", 0.1), ("peat", 0.5)];

/// Its effect has no order along the levels' names. The mean is that of rain × the soil's factor.
fn soils() -> (Folder, f64) {
    let folder = Folder::new();
    let draw =
        |k: usize| (8.0 + (k * 387 % 1000) as f64 / 125.0, SOILS[[0, 0, 0, 1, 1, 1, 2, 2, 3, 4][(k * k / 7 + k) % 10]]);
    let row = |(rain, (soil, _)): (f64, (&str, f64))| format!("{rain},\"{soil}\"\n");
    folder.write("draws.csv", "rain,soil\n".to_owned() + &String::from_iter((0..1000).map(draw).map(row)));
    let cases = SOILS.map(|(soil, factor)| format!("'{soil}') f={factor};;")).join(" ");
    folder.write(
        "sim.sh",
        format!("case $2 in {cases} esac; grep -qE \",\\\"?$2\" && awk \"BEGIN {{ print $1 * $f }}\""),
    );
    (folder, (0..1000).map(draw).map(|(rain, (_, factor))| rain * factor).sum::<f64>() / 1000.0)
}

#[test]
fn a_category_is_passed_balanced_learnt_and_saved() {
    let (folder, mean) = soils();
    let report = json(&folder, "run draws.csv -n 30 -o study --json --drivers -- sh sim.sh {rain} {soil}");
    assert_near(&report, "value", mean);
    let output = &report["outputs"][0];
    // The rain alone explains a tenth. No fold can predict the only run of a rare level.
    assert!(output["fit"].as_f64().unwrap() > 0.8 && output["drivers"][0]["name"] == "soil", "{output}");
    for line in ["study", "study/nodes.csv study/results.csv", "study --draws draws.csv --predictions all.csv"] {
        assert_eq!(json(&folder, &format!("estimate {line} --json --drivers"))["outputs"], report["outputs"]);
    }

    folder.run("thin draws.csv --columns rain,soil -n 40 -o nodes.csv");
    for (soil, _) in SOILS {
        let share = |file: &str, rows: f64| folder.read(file).matches(soil).count() as f64 / rows;
        assert!((share("nodes.csv", 40.0) - share("draws.csv", 1000.0)).abs() <= 1.0 / 40.0, "{soil}");
    }
    assert!(
        folder.read("nodes.csv").contains(",'=loam")
            && folder.run("inspect draws.csv --columns soil").0.contains("soil: peat")
    );
    folder.run("thin draws.csv --extend nodes.csv -n 45 -o more.csv");
    folder.refuses("thin draws.csv --columns rain,soil --free -o free.csv", &["category"]);
    folder.write("nodes.csv", folder.read("nodes.csv").replacen("sand", "clay", 1));
    folder.refuses("estimate nodes.csv study/results.csv", &["has \"sand\", not \"clay\""]);
}

#[test]
fn a_level_stays_text_and_one_that_no_run_met_is_named() {
    let (folder, _) = soils();
    folder.refuses("run draws.csv -n 12 -o study -- sh -c echo·{soil}", &["\"silt, wet\" would not stay one piece"]);
    folder.write("draws.csv", folder.read("draws.csv").replacen("sand", "$(touch ran)", 1));
    folder.refuses("run draws.csv -n 12 -o study -- sh -c echo·\"{soil}\"", &["$(touch ran)"]);
    let notes = folder.run("run draws.csv -n 12 --rounds 1 -o study -- awk BEGIN{print·{rain}} {soil}").1;
    assert!(notes.contains("no run has soil = $(touch ran)") && !folder.has("ran"), "{notes}");
}

#[test]
fn a_level_that_yaml_would_misread_needs_quotes() {
    let (folder, _) = soils();
    folder.write("draws.csv", folder.read("draws.csv").replace("sand", "NO"));
    let line = "run draws.csv -o study --dry-run --template in.yaml -- cat in.yaml";
    folder.write("in.yaml", "soil: {soil}");
    folder.refuses(line, &["\"NO\"", "quotes"]);
    folder.write("in.yaml", "soil: '{soil}'");
    folder.run(line);
}
