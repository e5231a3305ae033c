//! `--gradients`.

use gibbsquad::core::normal_quantile;
use rand::{RngExt, distr::Open01};

use crate::Folder;

/// Two chains of a standard normal `mu` and a log-normal `tau`, as CmdStan writes them and their diagnostics.
fn stan_files() -> Folder {
    let folder = Folder::new();
    let mut rng = gibbsquad::sampler::stream(1, 0);
    for chain in 1..=2 {
        let mut output = String::from("# method = sample\nlp__,mu,tau\n");
        let mut table = String::from("tau,mu\n");
        let mut diagnostics = String::from("# method = sample\nlp__,mu,tau,p_mu,p_tau,g_mu,g_tau\n");
        for _ in 0..500 {
            let [mu, free] = [(); 2].map(|()| normal_quantile(rng.sample(Open01)));
            output += &format!("0,{mu},{}\n", (0.3 * free).exp());
            diagnostics += &format!("0,{mu},{},0.1,0.2,{mu},{}\n", 0.3 * free, free / 0.3);
            table += &format!("{},{}\n", -(1.0 + free / 0.3) / (0.3 * free).exp(), -mu);
        }
        folder.write(&format!("out{chain}.csv"), output);
        folder.write(&format!("diagnostics{chain}.csv"), diagnostics);
        folder.write(&format!("table{chain}.csv"), table);
    }
    folder
}

/// The estimate of E(mu + tau) less the truth, and its `draws_se`.
fn error(folder: &Folder, options: &str) -> (f64, f64) {
    folder.run(format!("thin out1.csv out2.csv -n 30 -o nodes.csv --force {options}").trim_end());
    let line = |row: &Vec<String>| {
        format!("{},{},{}\n", row[0], row[3], row[3].parse::<f64>().unwrap() + row[4].parse::<f64>().unwrap())
    };
    folder.write(
        "results.csv",
        ".node,mu,y\n".to_owned() + &folder.rows("nodes.csv")[1..].iter().map(line).collect::<String>(),
    );
    let report: serde_json::Value =
        serde_json::from_str(&folder.run("estimate nodes.csv results.csv --json").0).unwrap();
    let number = |field: &str| report["outputs"][0][field].as_f64().unwrap();
    (number("estimate") - 0.045_f64.exp(), number("draws_se"))
}

#[test]
fn diagnostic_files_and_tables_shrink_the_draws_own_error() {
    let folder = stan_files();
    assert!(error(&folder, "").1 > 0.02);
    for files in ["diagnostics1.csv diagnostics2.csv", "table1.csv table2.csv"] {
        let (error, draws_se) = error(&folder, &format!("--gradients {files}"));
        assert!(error.abs() < 0.002 && draws_se < 0.002, "{files}: {error}, {draws_se}");
    }
}

#[test]
fn gradients_that_are_not_the_draws_are_refused() {
    let folder = stan_files();
    let thin = |files: &str| format!("thin out1.csv out2.csv -o nodes.csv --gradients {files}");
    folder.refuses(&thin("diagnostics2.csv diagnostics1.csv"), &["order of the files"]);
    folder.refuses(&thin("table2.csv table1.csv"), &["order of the rows"]);
    folder.refuses(&thin("table1.csv"), &["500 draws, but 1000"]);
    folder.refuses("thin out1.csv -o table1.csv --force --gradients table1.csv", &["input"]);
    folder.refuses("thin diagnostics1.csv -o nodes.csv", &["as their gradients"]);
}

#[test]
fn weighted_draws_take_the_scores_of_the_weighted_distribution_alone() {
    let folder = Folder::new();
    let mut rng = gibbsquad::sampler::stream(2, 0);
    let normals: Vec<f64> = (0..2000).map(|_| normal_quantile(rng.sample(Open01))).collect();
    let summary = |tilt: f64, centre: f64| {
        let lines = |line: &dyn Fn(f64) -> String| normals.iter().map(|&x| line(x)).collect::<String>();
        folder.write("draws.csv", "x,.log_weight\n".to_owned() + &lines(&|x| format!("{x},{}\n", tilt * x)));
        folder.write("scores.csv", "x\n".to_owned() + &lines(&|x| format!("{}\n", centre - x)));
        let (printed, notes) = folder.run("thin draws.csv -n 20 -o nodes.csv --force --gradients scores.csv");
        printed + &notes
    };
    assert!(summary(0.05, 0.0).contains("the gradients are not used"));
    assert!(summary(0.5, 0.0).contains("the gradients are not used"));
    assert!(summary(0.5, 0.5).contains("(with gradients)"));
}
