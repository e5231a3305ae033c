//! Selecting columns by pattern.

use gibbsquad_io::Result;

use crate::{assert_refused, read_with, selecting};

fn selected(patterns: &str) -> Result<String> {
    let text = "lp__,theta[1],theta.2,theta_raw,\"S[1,2]\",mu,Mu\n1,2,3,4,5,6,7\n";
    Ok(read_with(&[text], &selecting(patterns))?.names.join(" "))
}

#[test]
fn patterns_select_in_file_order() {
    for (patterns, names) in [
        ("theta", "theta[1] theta.2"),
        ("THETA", "theta[1] theta.2"),
        ("theta*", "theta[1] theta.2 theta_raw"),
        ("mu, S[1,2]", "S[1,2] mu"),
        ("?u", "mu Mu"),
        ("theta*,!*_raw", "theta[1] theta.2"),
        ("-theta*,-S", "mu Mu"),
        ("lp__,mu", "lp__ mu"),
        ("*", "theta[1] theta.2 theta_raw S[1,2] mu Mu"),
    ] {
        assert_eq!(selected(patterns).unwrap(), names, "{patterns}");
    }
}

#[test]
fn a_selection_that_finds_nothing_is_refused() {
    assert_refused(selected("mu,tau"), "no column matches \"tau\"; the columns are lp__, theta[1]");
    assert_refused(selected("!*"), "exclude every column");
    assert_refused(selected("lp*"), "there are no model columns");
}
