//! One run's result in files of any format.

use std::path::{Path, PathBuf};

use gibbsquad_io::Printed;

use crate::printed::outputs;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/results").join(name)
}

fn read(name: &str) -> String {
    outputs(Printed::read_files(&[(name, &fixture(name))]))
}

fn read_texts(files: &[(&str, &str)]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<PathBuf> = files.iter().map(|(name, _)| folder.path().join(name)).collect();
    for ((_, text), path) in files.iter().zip(&paths) {
        std::fs::write(path, text).unwrap();
    }
    outputs(Printed::read_files(&Vec::from_iter(files.iter().zip(&paths).map(|((name, _), path)| (*name, &**path)))))
}

#[test]
fn numpy() {
    assert_eq!(read("scalar.npy"), "value=2.5");
    assert_eq!(read("cube.npy"), "value[0, 0, 0]=1 value[0, 0, 1]=2");
    assert_eq!(read("named.npz"), "deviance=2.5 y[0]=1 y[1]=2 flood=1");
    assert_eq!(read("table.csv.gz"), "y[0]=1 y[5]=2");
}

#[test]
#[cfg(feature = "parquet")]
fn parquet() {
    assert_eq!(read("dates.parquet"), "y[2027-01-01]=1 y[2027-02-01]=2");
    assert_eq!(read("durations.parquet"), "y[0]=1 y[90]=2");
}

#[test]
#[cfg(feature = "netcdf")]
fn netcdf() {
    for name in ["field.nc", "classic.nc"] {
        let mut outputs =
            Vec::from_iter(read(name).split_inclusive(char::is_whitespace).map(|it| it.trim().to_owned()));
        outputs.sort();
        assert_eq!(outputs, ["peak=2.5", "y[2027-01-01]=1", "y[2027-01-03]=3"], "{name}");
    }
}

#[test]
fn a_file_needs_no_header_and_several_keep_their_outputs_apart() {
    assert_eq!(read_texts(&[("out", "1\n2\n")]), "value[0]=1 value[1]=2");
    assert_eq!(read_texts(&[("out", "0 1.5\n5 2.5\n")]), "x2[0]=1.5 x2[5]=2.5");
    assert!(read_texts(&[("out", "first\nblock:\n1 2\n3 4\nsecond block:\n5 6\n7 8")]).contains("could be the result"));
    let files = [("a.txt", "2.5"), ("b.csv", "x,y\n1,2"), ("c.json", r#"{"y": 3}"#)];
    assert_eq!(read_texts(&files), "a=2.5 x=1 b.y=2 c.y=3");
}
