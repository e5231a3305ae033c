//! Chains, weights, burn-in and the columns that other tools add.

use gibbsquad_io::{BurnIn, Cells, Draws, ReadOptions, read_draws};

use crate::{account, assert_refused, read, read_with, selecting, with_files};

const COBAYA: &str =
    "#  weight  minuslogpost   x0  minuslogprior  chi2__norm\n  2  9.5  0.5  5.9  7.1\n  1  8.5  1.5  5.9  5.1\n";

fn burning(burn_in: &str) -> ReadOptions {
    ReadOptions { burn_in: Some(burn_in.parse().unwrap()), ..ReadOptions::default() }
}

#[test]
fn row_indices_are_not_parameters() {
    for text in [
        ",mu\n0,0.5\n1,1.5\n",
        "Unnamed: 0,mu\n0,0.5\n1,1.5\n",
        "\"\",\"mu\"\n\"1\",0.5\n\"2\",1.5\n",
        "\"mu\"\n\"7\" 0.5\n\"3\" 1.5\n",
        "X,mu\n1,0.5\n2,1.5\n",
        "Chain,Draw,mu\n0,0,0.5\n0,1,1.5\n",
        ".node,.draw,mu\n1,40,0.5\n2,7,1.5\n",
    ] {
        let draws = read(text).unwrap();
        assert_eq!((draws.names, draws.values), (vec!["mu".to_owned()], vec![0.5, 1.5]), "{text:?}");
    }
}

#[test]
fn parameters_that_only_sound_like_indices_stay() {
    assert_eq!(read("X,index,draw,chain\n0.5,0.1,0.3,0.7\n1.5,0.2,0.4,0.8\n").unwrap().dim(), 4);
}

#[test]
fn r_posterior_gives_chains_and_log_weights() {
    for name in [".log_weight", ".Log Weight"] {
        let header = format!("\"mu\";\".chain\";\".iteration\";\".draw\";\"{name}\"\n");
        let draws = read(header + "0,5;1;1;1;-1000\n1,5;2;1;2;-1001\n2,5;2;2;3;-Inf\n").unwrap();
        assert_eq!(draws.values, [0.5, 1.5, 2.5]);
        assert_eq!(draws.chains.unwrap(), [1, 2, 2]);
        let weights = draws.weights.unwrap();
        assert!(weights[0] == 1.0 && (weights[1] - (-1.0_f64).exp()).abs() < 1e-15 && weights[2] == 0.0);
    }
}

#[test]
fn arviz_frames_keep_only_the_posterior() {
    let header = "chain,draw,\"('posterior', 'mu')\",\"('posterior', 'b[0]', 0)\",\"('sample_stats', 'lp')\"\n";
    assert_eq!(read(format!("{header}0,0,0.5,1.5,-3\n0,1,2.5,3.5,-4\n")).unwrap().names, ["mu", "b[0]"]);
}

#[test]
fn cobaya_has_weights_and_an_unmarked_burn_in() {
    let draws = read(COBAYA).unwrap();
    assert_eq!(draws.names, ["x0"]);
    assert_eq!(draws.weights.unwrap(), [2.0, 1.0]);
    assert!(draws.unmarked_burn_in);
    assert!(!read_with(&[COBAYA], &burning("0")).unwrap().unmarked_burn_in);
}

#[test]
fn a_value_that_is_not_finite_matters_only_in_a_used_column() {
    for bad in ["NaN", "inf", "-Inf", "NA", "", "1e999"] {
        let text = format!("a,b\n1,2\n3,{bad}\n5,6\n");
        assert_refused(read(&text), "1.csv, line 3, column \"b\": the value is");
        assert_eq!(read_with(&[text], &selecting("a")).unwrap().values, [1.0, 3.0, 5.0]);
    }
}

#[test]
fn text_columns_are_left_out_and_accounted_for() {
    let draws = read("model,mu,ok\nfull,0.5,TRUE\nfull,1.5,false\n").unwrap();
    assert_eq!(draws.values, [0.5, 1.0, 1.5, 0.0]);
    assert_eq!(account(&draws), ["1 text column: model"]);
}

#[test]
fn burn_in_applies_to_each_chain() {
    let text = "chain,mu\na,nan\nb,2\na,3\nb,4\na,5\na,7\n";
    assert_eq!(read_with(&[text], &burning("1")).unwrap().values, [3.0, 4.0, 5.0, 7.0]);
    let halved = read_with(&[text], &burning("50%")).unwrap();
    assert_eq!((halved.values, halved.chains), (vec![4.0, 5.0, 7.0], Some(vec![2, 1, 1])));
    assert_refused(read_with(&[text], &burning("2")), "leaves nothing of a chain of 2");
}

#[test]
fn burn_in_is_rows_or_a_fraction() {
    assert_eq!("500".parse(), Ok(BurnIn::Rows(500)));
    assert_eq!("0.3".parse(), Ok(BurnIn::Fraction(0.3)));
    for bad in ["-1", "1.5", "100%", "nan", "inf", "half"] {
        assert_refused(bad.parse::<BurnIn>(), "a whole number of rows or a fraction below 1");
    }
}

#[test]
fn files_are_joined_by_name_and_share_no_chain() {
    let draws = read_with(&["chain,a,b\n0,1,2\n1,3,4\n", "B,a,chain\n6,5,0\n"], &ReadOptions::default()).unwrap();
    assert_eq!(draws.values, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    assert_eq!(draws.chains.unwrap(), [0, 1, 2]);
}

#[test]
fn files_that_do_not_belong_together_are_refused() {
    let options = ReadOptions::default();
    assert_refused(read_with(&["a,b\n1,2\n", "a,c\n1,2\n"], &options), "it lacks b and adds c");
    assert_refused(read_with(&["a\n1\n", "a,.log_weight\n1,2\n"], &options), "not weighted in the same way");
    with_files(&["a\n1\n"], |paths| assert_refused(read_draws(&[&paths[0], &paths[0]], &options), "given twice"));
}

#[test]
fn a_missing_file_is_the_systems_error() {
    with_files(&["a\n"], |paths| {
        assert!(read_draws(&[paths[0].with_extension("tsv")], &ReadOptions::default()).unwrap_err().is_os());
        assert!(!read_draws(paths, &ReadOptions::default()).unwrap_err().is_os());
    });
}

#[test]
fn a_frame_in_memory_follows_the_same_rules() {
    let frame = |mu: &[f64]| {
        let columns = [("mu", mu), ("lp__", &[f64::NAN, 0.0]), (".chain", &[1.0, 2.0])];
        let columns = columns.map(|(name, values)| (name.to_owned(), Cells::Numbers(values.to_vec())));
        Draws::from_columns(columns.into(), &ReadOptions::default())
    };
    assert_eq!(frame(&[0.5, 1.5]), read("mu,lp__,.chain\n0.5,NaN,1\n1.5,0,2\n"));
    assert_refused(frame(&[0.5, f64::NAN]), "row 2, column \"mu\"");
    assert_refused(frame(&[0.5]), "2 values, but \"mu\" has 1");
}

#[test]
fn a_column_is_whole_if_every_file_spells_it_so() {
    let whole = |texts: &[&str]| -> Vec<bool> {
        read_with(texts, &ReadOptions::default()).unwrap().columns.iter().map(|column| column.is_whole).collect()
    };
    assert_eq!(whole(&["a,b,c,d,e\n1,1.0,TRUE,1e-3,1e30\n-2,2.0,FALSE,1,1\n"]), [true, false, true, false, false]);
    assert_eq!(whole(&["a,b\n1,2\n", "b,a\n3.5,4\n"]), [true, false]);
}

#[test]
fn a_chain_column_that_is_missing_throughout_says_nothing() {
    let draws = read(".chain,.iteration,.draw,a\nNA,NA,1,0.5\nNA,NA,2,1.5\n").unwrap();
    assert_eq!((draws.dim(), draws.chains), (1, None));
}
