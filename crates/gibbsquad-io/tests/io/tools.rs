//! Other samplers' files, and files that are not draws.

use std::io::Write;

use gibbsquad_io::{Draws, ReadOptions, Result, read_draws};

use crate::{assert_refused, read, read_with, selecting, table};

/// Three rows under this header. Columns that count get 1, 2, 3, a chain gets 1, and the rest get fractions.
fn under(header: &str) -> String {
    let cell = |name: &str, row: usize| match name.to_lowercase().trim_start_matches('.') {
        "chain" | "walker" => "1".to_owned(),
        "iter" | "iteration" | "draw" | "gen" | "state" | "sample" | "step" => row.to_string(),
        _ => format!("{row}.5"),
    };
    let line = |row| header.split(',').map(|name| cell(name, row)).collect::<Vec<_>>().join(",");
    format!("{header}\n{}\n{}\n{}\n", line(1), line(2), line(3))
}

/// Reads the first of these files, with the others beside it.
fn read_beside(files: &[(&str, &str)]) -> Result<Draws> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    read_draws(&[folder.path().join(files[0].0)], &ReadOptions::default())
}

#[test]
fn samplers_statistics_are_no_parameters() {
    for (header, has_burn_in) in [
        ("a,b,lprior,lp__,.chain,.iteration,.draw", false),
        ("a,b,log_lik[1],log_lik.2", false),
        ("CHAIN,ITER,a,b,deviance", false),
        ("a,b,log_likelihood,log_prior", false),
        ("iteration,chain,a,b,lp", false),
        ("iteration,chain,a,b,n_steps,log_density,hamiltonian_energy,step_size,nom_step_size,logjoint", false),
        ("a,b,logwt,logl,logvol,logz", false),
        ("a,b,diverging,energy,lp", false),
        ("step,walker,a,b,log_prob", false),
        ("Gen,lnLike,lnPrior,a,b", true),
        ("Gen,LnL,LnPr,a,b", true),
        ("Sample,posterior,likelihood,prior,a,b", true),
        ("Iteration,Posterior,Likelihood,Prior,a,b", true),
    ] {
        let draws = read(under(header)).unwrap();
        assert_eq!((draws.names.join(" "), draws.unmarked_burn_in), ("a b".to_owned(), has_burn_in), "{header}");
    }
}

#[test]
fn their_names_are_parameters_without_the_rest_of_the_tools_columns() {
    let header = "step_size,logL,lp,prior,energy,log_density,mean,sd,step,state";
    assert_eq!(read(under(header)).unwrap().names.join(","), header);
}

#[test]
fn a_statistic_is_kept_when_it_is_asked_for_by_name() {
    let names = |patterns| read_with(&[under("a,log_lik[1],log_lik[2],deviance")], &selecting(patterns)).unwrap().names;
    assert_eq!(names("a,log_lik,Deviance"), ["a", "log_lik[1]", "log_lik[2]", "deviance"]);
    assert_eq!(names("log_lik[2]"), ["log_lik[2]"]);
    assert_eq!(names("*"), ["a"]);
}

#[test]
fn getdist_chains_take_their_names_from_beside_them() {
    let chain = "3 -4.2 0.5 7.5\n1 -2.6 1.5 8.5\n1 -2.9 2.5 9.5\n";
    let names = "omega  \\Omega_m\nH0*\tH_0 # derived\n\n";
    for name in ["run_1.txt", "run.12.txt", "run.txt", "run_equal_weights.txt"] {
        let draws = read_beside(&[(name, chain), ("run.paramnames", names)]).unwrap();
        assert_eq!((draws.names.join(" "), draws.row(0)), ("omega H0".to_owned(), &[0.5, 7.5][..]));
        assert_eq!(draws.weights.unwrap(), [3.0, 1.0, 1.0]);
    }
    assert_refused(read_beside(&[("run_1.txt", chain), ("run.paramnames", "omega\n")]), "it has 4 columns");
    let at = |temperature| {
        read_beside(&[("run.txt", chain), ("run.paramnames", names), ("run.properties.ini", temperature)])
    };
    assert_refused(at("sampler=mcmc\ntemperature = 3\n"), "temperature 3");
    assert!(at("temperature=1.0\ncooled=3\n").is_ok());
    assert_refused(read_beside(&[("run_1.txt", chain)]), "may be weights, as in GetDist's layout");
    assert_refused(read_beside(&[("run_dead-birth.txt", chain), ("run.paramnames", names)]), "dead or live points");
}

#[test]
fn a_getdist_chain_needs_a_burn_in_only_if_it_shows_one() {
    for (start, shows) in [(90.0, true), (2.0, false)] {
        let row = |row: i32| format!("2 {} {}\n", if row == 0 { start } else { f64::from(row * 7 % 5) }, row * 3 % 11);
        let draws = read_beside(&[("r_1.txt", &(0..60).map(row).collect::<String>()), ("r.paramnames", "a\n")]);
        assert_eq!(draws.unwrap().unmarked_burn_in, shows);
    }
}

#[test]
fn gzip_is_unpacked() {
    let packed = |text: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(text).unwrap();
        encoder.finish().unwrap()
    };
    let members = [packed(b"a;b\n1,5;2\n"), packed(b"3,5;4\n")].concat();
    assert_eq!(read(&members).unwrap().values, [1.5, 2.0, 3.5, 4.0]);
    assert_eq!(table(&members).unwrap().rows(), 2);
    assert_refused(read(&members[..members.len() - 9]), "cut short");
    assert_refused(read(packed(b"X\n\0\0\0\x03")), "R's own format");
}

#[test]
fn long_tables_are_refused_as_such() {
    for text in [
        "group,theta,.chain,.iteration,.draw\nA,0.5,1,1,1\nB,9.5,1,1,1\nA,0.7,1,2,2\nB,9.1,1,2,2\n",
        "chain,draw,time,y\n0,0,0.5,1.5\n0,1,0.5,1.6\n0,0,1.5,2.5\n0,1,1.5,2.6\n",
        ".draw,i,theta\n1,1,0.5\n1,2,9.5\n2,1,0.7\n2,2,9.1\n",
        "Iteration,Chain,Parameter,value\n1,1,mu,0.5\n2,1,mu,0.7\n1,1,tau,9.5\n2,1,tau,9.1\n",
        "variable,value\nmu,0.5\nmu,0.7\ntau,9.5\ntau,9.1\n",
    ] {
        assert_refused(read(text), "long table");
    }
}

#[test]
fn resampled_draws_and_unlabelled_chains_are_no_long_table() {
    assert_eq!(read("chain,draw,a\n0,5,0.5\n0,2,0.7\n0,5,0.5\n").unwrap().rows(), 3);
    let joined = read("iteration,a\n1,0.5\n2,0.7\n1,0.6\n2,0.8\n").unwrap();
    assert_eq!(joined.chain_rows(), [[0, 1, 2, 3]]);
}

#[test]
fn other_tables_are_refused_by_what_they_are() {
    for (header, words) in [
        ("Mean,MCSE,StdDev,R_hat", "a summary"),
        ("mean,sd,hdi_3%,hdi_97%", "a summary"),
        ("Estimate,Est.Error,Q2.5", "a summary"),
        ("1.mu,2.mu,1.sigma,2.sigma", "R draws array, with 2 chains"),
        ("chain:1.b[1],chain:2.b[1],chain:3.b[1]", "R draws array, with 3 chains"),
        ("lp__,a,b.1,p_a,p_b.1,g_a,g_b.1", "Stan's diagnostic file"),
        ("N,acceptance_rate,Rminus1", "progress file"),
    ] {
        assert_refused(read(under(header)), words);
    }
    assert_eq!(read(under("lp__,a,p_a,g_b")).unwrap().dim(), 3);
}
