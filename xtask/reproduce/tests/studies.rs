//! The `--quick` form of each study, through the real binary.
//!
//! Numbers are pinned only where every CPU gives the same bits. Elsewhere the layout is, and inequalities are asserted.

use std::collections::BTreeSet;
use std::process::Command;

use tempfile::TempDir;

/// A study's output folder.
struct Output(TempDir);

impl Output {
    /// Runs the study, and checks that its report shows these plots and no undefined number.
    fn of(study: &str, plots: &[&str]) -> Self {
        Self::under(study, plots, &[])
    }

    fn under(study: &str, plots: &[&str], environment: &[(&str, &str)]) -> Self {
        let output = Self(TempDir::new().unwrap());
        let mut command = Command::new(env!("CARGO_BIN_EXE_reproduce"));
        let run = command
            .envs(environment.iter().copied())
            .args(["--quick", "--only", study, "--out"])
            .arg(output.0.path())
            .output()
            .unwrap();
        assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
        let report = output.text("report.md");
        assert!(report.contains(&format!("(`{study}`)")) && !report.contains("NaN"), "{report}");
        for plot in plots {
            assert!(report.contains(&format!("]({plot})")), "the report lacks {plot}");
            assert!(std::fs::read(output.0.path().join(plot)).unwrap().starts_with(b"\x89PNG"));
        }
        output
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn csv(&self, name: &str) -> Csv {
        Csv(self.text(name).lines().map(|line| line.split(',').map(String::from).collect()).collect())
    }
}

/// The header, and then the rows.
struct Csv(Vec<Vec<String>>);

impl Csv {
    fn position(&self, column: &str) -> usize {
        self.0[0].iter().position(|name| name == column).unwrap()
    }

    /// The whole header, and then each distinct combination of these columns.
    fn layout(&self, columns: &[&str]) -> String {
        let key =
            |row: &Vec<String>| columns.iter().map(|name| &*row[self.position(name)]).collect::<Vec<_>>().join(",");
        let mut seen = BTreeSet::new();
        let keys = self.0[1..].iter().map(key).filter(|key| seen.insert(key.clone()));
        [self.0[0].join(",")].into_iter().chain(keys).collect::<Vec<_>>().join("\n")
    }

    /// A column of the rows that begin with `key`, of which there must be some.
    fn numbers(&self, key: &[&str], column: &str) -> Vec<f64> {
        let rows = self.0[1..].iter().filter(|row| row[..key.len()] == *key);
        let numbers: Vec<f64> = rows.map(|row| row[self.position(column)].parse().unwrap()).collect();
        assert!(!numbers.is_empty(), "no row begins with {key:?}");
        numbers
    }

    fn error(&self, key: &[&str]) -> f64 {
        self.numbers(key, "error")[0]
    }
}

#[test]
fn rates() {
    let output = Output::of("rates", &["rates.png", "rates-tail.png"]);
    for name in ["rates", "rates-slopes", "rates-tail"] {
        insta::assert_snapshot!(name, output.text(&format!("{name}.csv")));
    }
    let rates = output.csv("rates.csv");
    let tail = output.csv("rates-tail.csv");
    // No 64 points are closer to the ball than 0.75/4.
    assert!(rates.error(&["lipschitz", "gibbs", "64"]) > 0.1875);
    for (study, lead) in [("lipschitz", 1.2), ("rkhs", 3.0)] {
        assert!(rates.error(&[study, "iid", "64"]) > lead * rates.error(&[study, "gibbs", "64"]), "{study}");
        let shares = ["gibbs-n^1", "gibbs-n^3"].map(|method| tail.numbers(&[study, method], "proportion")[0]);
        assert_eq!(shares, [1.0, 0.0], "{study}");
    }
}

#[test]
fn potential() {
    let csv = Output::of("potential", &["potential.png"]).csv("potential.csv");
    let exact = csv.error(&["normal", "exact"]);
    let layout = csv.layout(&["problem", "background", "size"]);
    insta::assert_snapshot!("potential", format!("{layout}\n\nwith the exact potential: {exact}"));
    assert!((csv.error(&["normal", "rqmc", "4096"]) / exact - 1.0).abs() < 0.2);
    for problem in ["normal", "paper"] {
        for kind in ["metropolis", "nuts", "rqmc"] {
            assert!(csv.error(&[problem, kind, "4096"]) < csv.error(&[problem, kind, "128"]), "{problem} {kind}");
        }
        let poor = [problem, "metropolis", "128"];
        assert!(csv.error(&poor) > 2.0 * csv.error(&[problem, "rqmc", "128"]), "{problem}");
        // Nodes inherit the error of a poor background.
        assert!((csv.error(&poor) / csv.numbers(&poor, "background_error")[0] - 1.0).abs() < 0.2, "{problem}");
    }
}

#[test]
fn equal_cost() {
    let output = Output::of("equal-cost", &["equal-cost-paper.png", "equal-cost-synthetic.png"]);
    let best = output.csv("equal-cost.csv");
    let all = output.csv("equal-cost-tunings.csv");
    insta::assert_snapshot!("equal-cost", best.layout(&["problem", "method", "integrand_seconds"]));
    insta::assert_snapshot!("equal-cost-tunings", all.layout(&["problem", "method", "tuning", "n"]));

    let [counts, builds, costs, totals] =
        ["n", "build_seconds", "integrand_seconds", "total_seconds"].map(|column| best.numbers(&[], column));
    for (row, total) in totals.iter().enumerate() {
        assert!(((builds[row] + counts[row] * costs[row]) / total - 1.0).abs() < 0.01, "row {row}");
    }
    for problem in ["paper", "synthetic"] {
        let gibbs = all.error(&[problem, "gibbs", "default", "32"]);
        for method in ["metropolis", "nuts", "rqmc"] {
            let [counts, errors] = ["n", "error"].map(|column| all.numbers(&[problem, method], column));
            let as_few = counts.iter().zip(&errors).filter(|&(&count, _)| count == 32.0).map(|(_, &error)| error);
            let least = as_few.reduce(f64::min).unwrap();
            assert!(least > 2.0 * gibbs, "{problem} {method}: {least} against {gibbs}");
        }
        // An independent sampler agrees with the reference.
        assert!(all.error(&[problem, "nuts", "1 state in 1", "2048"]) < 0.02, "{problem}");
    }
}

#[test]
fn figure1_is_the_same_to_the_last_bit_at_any_simd_level_and_thread_count() {
    for (level, threads) in [("best", "2"), ("avx2", "1"), ("baseline", "5")] {
        let environment = [("GIBBSQUAD_SIMD", level), ("RAYON_NUM_THREADS", threads)];
        let output = Output::under("figure1", &["figure1.png", "figure1-log.png", "figure1-nodes.png"], &environment);
        let curves = output.text("figure1.csv");
        let errors = output.text("figure1-errors.csv");
        // The default method passes through faer, whose last bits depend on the CPU.
        let (default, portable): (Vec<&str>, Vec<&str>) = errors.lines().partition(|line| line.starts_with("gibbs,"));
        assert!(
            default.len() == 3
                && default.iter().all(|line| line.rsplit(',').next().unwrap().parse::<f64>().unwrap() < 0.001)
        );
        insta::allow_duplicates! {
            insta::assert_snapshot!("figure1", curves);
            insta::assert_snapshot!("figure1-errors", portable.join("\n"));
        }
    }
}

#[test]
fn intervals_from_gibbs_nodes_are_the_narrowest() {
    let text = Output::of("intervals", &["intervals.png"]).text("intervals.csv");
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    // Metropolis gives the same bits on every CPU.
    let pinned = |row: &Vec<&str>| match row[0] {
        "metropolis" => format!("{},{:.6}", row[..3].join(","), row[5].parse::<f64>().unwrap()),
        _ => row[..2].join(","),
    };
    insta::assert_snapshot!("intervals", rows.iter().map(pinned).collect::<Vec<_>>().join("\n"));
    let at_95 = |method: &str| rows.iter().find(|row| row[..2] == [method, "0.95"]).unwrap();
    let width = |method: &str| at_95(method)[5].parse::<f64>().unwrap();
    assert!(["sample", "thin", "iid"].iter().all(|method| at_95(method)[2] == "1"), "{text}");
    assert!((0.05..0.08).contains(&width("iid")), "{text}");
    assert!((0.15..0.32).contains(&(width("thin") / width("iid"))), "{text}");
    assert!((0.03..0.08).contains(&(width("sample") / width("iid"))), "{text}");
}

#[test]
fn the_emulator_beats_the_average_and_its_constants_matter() {
    let output = Output::of("emulator", &["emulator.png"]);
    let worths = output.csv("emulator.csv");
    let constants = output.csv("emulator-constants.csv");
    let worth = |column: &str| worths.numbers(&["beam", "30"], column)[0];
    assert!(worth("means") > 1.5 * worth("average_means") && worth("quantiles") > 5.0 * worth("average_quantiles"));
    let by_trust = constants.numbers(&["trust"], "means");
    assert!(by_trust.len() == 5 && by_trust[0] != by_trust[4], "{by_trust:?}");
    // Of the least weight, and of the one in use.
    let held = |weight: f64| constants.numbers(&["error_weight", &weight.to_string()], "coverage")[0];
    let in_use = held(gibbsquad::eval::Calibration::default().error_weight);
    assert!(held(0.06) < in_use && in_use > 0.85, "{} and {in_use}", held(0.06));
    let by_level = output.csv("emulator-coverage.csv").numbers(&["30"], "coverage");
    assert!(by_level.is_sorted() && by_level[4] > 0.8, "{by_level:?}");
}

#[test]
fn optimal_weights_improve_every_cited_method() {
    let errors = Output::of("cited", &["cited.png"]).csv("cited.csv");
    assert_eq!(errors.0[0], ["method", "weights", "n", "error"]);
    for method in ["iid", "volume", "leverage"] {
        assert!(errors.error(&[method, "optimal"]) < 0.5 * errors.error(&[method, "equal"]), "{method}");
    }
    for method in ["gibbs", "stein"] {
        assert!(errors.error(&[method, "equal"]) < 0.3 * errors.error(&["iid", "equal"]), "{method}");
    }
}

#[test]
fn gradients_make_the_means_worth_more_than_all_draws() {
    let worths = Output::of("gradients", &[]).csv("gradients.csv");
    assert!(worths.numbers(&["yes"], "worth").iter().all(|&worth| worth > 20_000.0));
    assert!(worths.numbers(&["no"], "claimed_worth").iter().all(|&worth| worth < 10_000.0));
}
