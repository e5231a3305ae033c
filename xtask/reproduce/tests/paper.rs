//! Seeded `--quick` runs of `figure1` and `intervals`, through the real binary.

use std::process::Command;

/// The lines of a study's files.
fn run<const N: usize>(study: &str, environment: [(&str, &str); 2], files: [&str; N]) -> [Vec<String>; N] {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_reproduce"));
    let output =
        command.args(["--quick", "--only", study, "--out"]).arg(folder.path()).envs(environment).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    files.map(|file| std::fs::read_to_string(folder.path().join(file)).unwrap().lines().map(String::from).collect())
}

#[test]
fn figure1_is_the_same_to_the_last_bit_at_any_simd_level_and_thread_count() {
    for (level, threads) in [("best", "2"), ("avx2", "1"), ("baseline", "5")] {
        let environment = [("GIBBSQUAD_SIMD", level), ("RAYON_NUM_THREADS", threads)];
        let [curves, errors] = run("figure1", environment, ["figure1.csv", "figure1-errors.csv"]);
        // The default method passes through faer, whose last bits depend on the CPU.
        let (default, portable): (Vec<String>, Vec<String>) =
            errors.into_iter().partition(|line| line.starts_with("gibbs,"));
        assert!(
            default.len() == 3
                && default.iter().all(|line| line.rsplit(',').next().unwrap().parse::<f64>().unwrap() < 0.001)
        );
        insta::allow_duplicates! {
            insta::assert_snapshot!("figure1", curves.join("\n"));
            insta::assert_snapshot!("figure1-errors", portable.join("\n"));
        }
    }
}

#[test]
fn intervals_from_gibbs_nodes_are_the_narrowest() {
    let [lines] = run("intervals", [("GIBBSQUAD_SIMD", "best"), ("RAYON_NUM_THREADS", "2")], ["intervals.csv"]);
    let rows: Vec<Vec<&str>> = lines.iter().map(|line| line.split(',').collect()).collect();
    insta::assert_snapshot!("intervals", rows.iter().map(|row| row[..2].join(",")).collect::<Vec<_>>().join("\n"));
    let width = |method: &str| rows.iter().find(|row| row[..2] == [method, "0.95"]).unwrap()[5].parse::<f64>().unwrap();
    assert!(width("sample") < width("thin") && width("thin") < 0.4 * width("iid"));
}
