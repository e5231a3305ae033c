//! `fit` and `predict`.

use crate::Folder;

#[test]
fn text_labels_an_index_and_shuffled_columns_work() {
    let folder = Folder::new();
    let kinds = ["=cat", "Dog.", "dog", "emu"];
    let lines =
        (0..40).map(|row| format!("{row},{},{},{}\n", [0, 5, 5, 10][row % 4] + row % 3, kinds[row % 4], row % 7));
    folder.write("train.csv", ",size,kind,age\n".to_owned() + &lines.collect::<String>());
    assert!(folder.run("fit train.csv --label kind -n 20 -o model.json").1.contains("features: size, age\n"));
    folder.write("test.csv", "AGE,note,size,kind\n3,x,0,=cat\n3,y,6,DOG\n3,z,12,yak\n");
    let (score, notes) = folder.run("predict model.json test.csv -o out.csv --plot out.svg");
    assert!(
        score.contains("accuracy 0.6667") && notes.contains("never saw") && folder.read("out.svg").contains("<svg")
    );
    let rows = folder.rows("out.csv");
    assert_eq!(rows.iter().map(|row| row[0].as_str()).collect::<Vec<_>>(), ["predicted", "'=cat", "dog", "emu"]);
    assert_eq!((rows[0].len(), rows[0][3].as_str(), rows[0][10].as_str()), (11, "p_emu", "decided"));

    folder.write("test.csv", "size\n1\n");
    folder.refuses("predict model.json test.csv -o out.csv", &["\"age\""]);
    assert_eq!(folder.rows("out.csv"), rows);
}

#[test]
fn models_do_not_depend_on_the_threads() {
    let folder = Folder::new();
    folder.copy("paper/train.csv");
    for method in ["gibbs", "paper", "metropolis"] {
        let models = [1, 3].map(|threads| {
            folder.run(&format!("fit train.csv --label y -n 20 --method {method} --threads {threads} -o model.json"));
            folder.read("model.json")
        });
        assert!(models[0] == models[1]);
    }
}

#[test]
fn bad_training_data_names_the_place_and_keeps_the_model() {
    let folder = Folder::new();
    folder.write("model.json", "precious");
    let cases: [(&str, &[&str]); 6] = [
        ("", &["train.csv", "empty"]),
        ("a,b\n1,0\n2,1\n", &["train.csv", "\"y\""]),
        ("a,y\n1,0\nabc,1\n2,1\n", &["train.csv", "line 3", "\"a\""]),
        ("a,y\n1,0\ninf,1\n", &["line 3", "\"a\"", "not finite"]),
        ("a,y\n1,1\n2,1.0\n", &["\"y\"", "one class"]),
        ("a,y\n1,b\n2,B\n3,c\n", &["one class or two"]),
    ];
    for (text, causes) in cases {
        folder.write("train.csv", text);
        folder.refuses("fit train.csv --label y -o model.json", causes);
    }
    folder.write("train.csv", "a,y\n1,0\n2,1\n");
    folder.refuses("fit train.csv --label y --radius -1 -o model.json", &["radius"]);
    folder.refuses("predict model.json train.csv", &["model.json"]);
    assert_eq!(folder.read("model.json"), "precious");
}

/// 40 rows whose label follows the sign of `u`, beside a `dose` that differs only by rounding.
fn training_rows(labels: [&str; 4]) -> String {
    let line = |row: usize| {
        let dose = if row.is_multiple_of(3) { 0.3 } else { 0.1 + 0.2 };
        format!("{},{dose},{}\n", (row % 4) as f64 - 1.5, labels[row % 4])
    };
    "u,dose,y\n".to_owned() + &(0..40).map(line).collect::<String>()
}

#[test]
fn rounding_is_no_feature_and_true_is_1() {
    let folder = Folder::new();
    folder.write("train.csv", training_rows(["False", "False", "True", "True"]));
    folder.run("fit train.csv --label y -n 20 -o model.json");
    folder.write("test.csv", "u,dose,y\n-2,0.31,0\n2,0.31,1\n2,0.29,TRUE\n");
    assert!(folder.run("predict model.json test.csv -o out.csv").0.starts_with("accuracy 1.0000, log loss 0.0"));
    assert_eq!(folder.rows("out.csv")[0][1..3], ["p_False", "p_True"]);
    folder.write("test.csv", "u,dose,y\n2,0.3,maybe\n");
    assert_eq!(folder.run("predict model.json test.csv -o out.csv").0, "accuracy 0.0000, on 1 labelled rows\n");
}

#[test]
fn labels_that_differ_in_case_are_never_merged_in_silence() {
    let folder = Folder::new();
    for labels in [["CO", "Co", "Ni", "Ni"], ["AaBb", "aabb", "x", "x"]] {
        folder.write("train.csv", training_rows(labels));
        folder.refuses("fit train.csv --label y -n 20 -o model.json", &[labels[0], labels[1], "one class or two"]);
    }
    folder.write("train.csv", training_rows(["No", "no", "YES", "yes"]));
    let notes = folder.run("fit train.csv --label y -n 20 -o model.json --quiet").1;
    assert!(notes.contains("\"No\" = \"no\"") && notes.contains("\"YES\" = \"yes\""), "{notes}");
}

#[test]
fn a_table_with_categories_gaps_identifiers_and_weights_is_fitted_as_it_stands() {
    let folder = Folder::new();
    let line = |row: usize| {
        let (island, kind) = [("Dream", "a"), ("dream", "a"), ("Biscoe", "b"), ("Biscoe", "NA")][row % 4];
        format!(
            "N{row},{island},{},{},{kind}\n",
            if row == 4 { "NA".into() } else { (row % 7).to_string() },
            1 + row % 2
        )
    };
    folder.write("train.csv", "id,island,mass,count,y\n".to_owned() + &(0..60).map(line).collect::<String>());
    let (table, notes) = folder.run("fit train.csv --label y --weights count -n 30 -o model.json");
    for said in
        ["island (2 categories), mass\n", "15 rows have no label", "id: left out", "1 of 45 rows lack a value of mass"]
    {
        assert!(notes.contains(said), "{notes}");
    }
    assert!(
        table.contains("island: Biscoe") && table.contains("mass: missing") && table.contains("credible"),
        "{table}"
    );

    folder.write("test.csv", "id,mass,island\n=1+1,NA,BISCOE\n007,2,Torgersen\nx,2,Dream\n");
    assert!(
        folder.run("predict model.json test.csv --keep id --credible -o out.csv").1.contains("never saw \"Torgersen\"")
    );
    let rows = folder.rows("out.csv");
    let column = |name: &str| {
        let at = rows[0].iter().position(|other| other == name).unwrap();
        rows[1..].iter().map(|row| row[at].as_str()).collect::<Vec<_>>()
    };
    assert_eq!(column("id"), ["'=1+1", "007", "x"]);
    let numbers = |name: &str| column(name).iter().map(|cell| cell.parse::<f64>().unwrap()).collect::<Vec<_>>();
    assert!(numbers("p_b").is_sorted_by(|a, b| a > b), "{rows:?}");
    assert!(numbers("credible_lower_b")[1] + 0.2 < numbers("lower_b")[1]);
    folder.refuses("predict model.json test.csv --keep name", &["\"name\""]);
    folder.refuses("fit train.csv --label y --weights mass -o model.json", &["line 6", "weight"]);
}

#[test]
fn codes_are_categories_and_dates_and_numbered_rows_are_left_out() {
    let folder = Folder::new();
    let line = |row: usize| {
        let children = ["0", "1", "3+"][row % 3];
        let gene = ["AA", "Aa", "aa"][row / 3 % 3];
        let label = ["a", "b", "N/A"][row / 9 % 3];
        format!("{},{children},{gene},{},2026-{:02}-{:02},{label}\n", 7 * row + 3, row % 4, 1 + row % 12, 1 + row % 5)
    };
    folder
        .write("train.csv", "user_id,children,gene,zone,seen,y\n".to_owned() + &(0..81).map(line).collect::<String>());
    let notes = folder.run("fit train.csv --label y --categories zone -n 20 -o model.json").1;
    assert!(notes.contains("features: children (3 categories), gene (3 categories), zone (4 categories)\n"), "{notes}");
    assert!(notes.contains("user_id: left out") && notes.contains("seen: left out"), "{notes}");
    assert!(folder.run("predict --credible model.json train.csv -o out.csv").0.contains("on 54 labelled rows"));
}
