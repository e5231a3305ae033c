//! Asking and telling, with simulators that are functions.

use std::path::Path;

use gibbsquad_io::{Array, Cells, Draws};
use gibbsquad_quadrature::{Error, Result, Sample, Silent};
use gibbsquad_study::{Ledger, Reuse, Run, Step, Study, StudySettings, Task};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn sample() -> Sample {
    let values = (0..200).map(|k| 1.0 + f64::from(k * 77 % 200) / 201.0).collect();
    Draws { names: vec!["x".into()], values, ..Draws::default() }.into_sample().unwrap()
}

fn study<'a>(sample: &'a Sample, budget: usize, journal: &Path) -> Study<'a> {
    let settings = StudySettings { rounds: Some(1), ..StudySettings::new(budget) };
    Study::new(sample, settings, Ledger::open(journal).unwrap(), Reuse::default(), &Silent).unwrap()
}

fn tell(study: &mut Study, task: &Task, simulate: &mut impl FnMut(f64) -> Vec<f64>) {
    let outputs = Cells::Numbers(simulate(study.nodes().points().row(task.node)[0]));
    study.tell(task, Ok(Run::of(&[Array::column("y", outputs)]).unwrap())).unwrap();
}

/// The number of runs that it took.
fn finish(mut study: Study, simulate: &mut impl FnMut(f64) -> Vec<f64>) -> Result<usize> {
    let mut runs = 0;
    while let Step::Run(task) = study.ask(&Silent)? {
        tell(&mut study, &task, simulate);
        runs += 1;
    }
    Ok(runs)
}

#[test]
fn runs_beside_a_check_that_never_ended_are_checked_themselves() {
    let sample = sample();
    for (gain, runs) in [(1.0, 3 + 1), (2.0, 3 + 2 + 4)] {
        let folder = tempfile::tempdir().unwrap();
        let journal = folder.path().join("journal");
        finish(study(&sample, 12, &journal), &mut |x| vec![x]).unwrap();
        finish(study(&sample, 16, &journal), &mut |x| vec![x]).unwrap();
        // Without the last four runs, the journal has a round that is still to be made.
        let text = std::fs::read_to_string(&journal).unwrap();
        std::fs::write(
            &journal,
            text.lines().filter(|line| !line.contains(r#""session":2"#)).collect::<Vec<_>>().join("\n"),
        )
        .unwrap();

        let mut stopped = study(&sample, 16, &journal);
        while let Step::Run(task) = stopped.ask(&Silent).unwrap() {
            if task.ticket.is_some() {
                tell(&mut stopped, &task, &mut |x| vec![gain * x]);
            }
        }
        assert_eq!(stopped.ledger().finished().len(), 12);
        drop(stopped);
        assert_eq!(finish(study(&sample, 16, &journal), &mut |x| vec![x]), Ok(runs));
        let last = study(&sample, 16, &journal);
        assert_eq!(last.results().unwrap().values[0], last.nodes().points().column(0));
    }
}

type Noisy = fn(f64, &mut ChaCha8Rng) -> Vec<f64>;

fn normal(rng: &mut ChaCha8Rng) -> f64 {
    (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0
}

/// Of 200 studies, those that are refused when they are resumed with this change to the outputs.
fn refusals(simulate: Noisy, change: fn(&mut [f64])) -> usize {
    let sample = sample();
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let settings = StudySettings { rounds: Some(1), ..StudySettings::new(20) };
    let nodes =
        Study::new(&sample, settings.clone(), Ledger::default(), Reuse::default(), &Silent).unwrap().nodes().clone();
    let is_refused = |_: &usize| {
        let mut ledger = Ledger::default();
        for (node, x) in nodes.points().column(0).into_iter().enumerate() {
            ledger
                .keep(nodes.rows(), node, Run::of(&[Array::column("y", Cells::Numbers(simulate(x, rng)))]).unwrap())
                .unwrap();
        }
        let study = Study::of_nodes(nodes.clone(), settings.estimate.clone(), ledger, Reuse::default()).unwrap();
        let mut changed = |x| {
            let mut outputs = simulate(x, rng);
            change(&mut outputs);
            outputs
        };
        matches!(finish(study, &mut changed), Err(Error::Undecided(..)))
    };
    (0..200).filter(is_refused).count()
}

#[test]
fn noise_is_seldom_taken_for_a_change() {
    let simulators: [(&str, Noisy); 9] = [
        ("a few outputs", |x, rng| (0..4).map(|_| x + 0.1 * normal(rng)).collect()),
        ("counts by day", |x, rng| (0..30).map(|_| (50.0 * x + 5.0 * normal(rng)).round()).collect()),
        ("slight", |x, rng| vec![x + 0.01 * normal(rng)]),
        ("strong", |x, rng| vec![x + normal(rng)]),
        ("skewed", |x, rng| vec![x * normal(rng).exp()]),
        ("count", |x, rng| vec![(10.0 * x + 3.0 * normal(rng)).round()]),
        ("dying out", |x, rng| vec![if rng.random_bool(0.3) { 0.0 } else { 100.0 * x + 10.0 * normal(rng) }]),
        ("with an event", |x, rng| vec![x + 0.1 * normal(rng), f64::from(rng.random_bool(0.1))]),
        ("curve", |x, rng| (0..30).map(|_| x + 0.1 * normal(rng)).collect()),
    ];
    let counts = simulators.map(|(name, simulate)| (name, refusals(simulate, |_| ())));
    assert!(counts.iter().all(|&(_, count)| count <= 6), "{counts:?}");
}

#[test]
fn a_change_is_found_beside_noise() {
    let simulators: [(&str, Noisy); 4] = [
        ("slight", |x, rng| vec![x + 0.01 * normal(rng)]),
        ("a twentieth", |x, rng| vec![x * (1.0 + 0.05 * normal(rng))]),
        ("with its run time", |x, rng| vec![x, rng.random()]),
        ("curve", |x, rng| (0..30).map(|_| x + 0.1 * normal(rng)).collect()),
    ];
    let counts =
        simulators.map(|(name, simulate)| (name, refusals(simulate, |all| all.iter_mut().for_each(|y| *y *= 2.0))));
    assert!(counts.iter().all(|&(_, count)| count >= 190), "{counts:?}");
}

#[test]
fn a_change_in_one_output_is_found_beside_the_noise_of_others() {
    let simulators: [(&str, Noisy); 2] = [
        ("a few outputs", |x, rng| (0..4).map(|_| x + 0.01 * normal(rng)).collect()),
        ("rounded, beside noise", |x, rng| vec![(100.0 * x).round() / 100.0, rng.random()]),
    ];
    let counts = simulators.map(|(name, simulate)| (name, refusals(simulate, |all| all[0] += 0.5)));
    assert!(counts.iter().all(|&(_, count)| count >= 190), "{counts:?}");
}

#[test]
fn earlier_runs_with_the_same_result_are_both_repeated() {
    let sample = sample();
    let settings = StudySettings { rounds: Some(1), ..StudySettings::new(12) };
    let reuse = || Reuse { signature: Some(Default::default()), ..Reuse::default() };
    let folder = tempfile::tempdir().unwrap();
    let open = || {
        let ledger = Ledger::open(&folder.path().join("journal")).unwrap();
        Study::new(&sample, settings.clone(), ledger, reuse(), &Silent).unwrap()
    };
    // The first two get the third's result, and then the study is stopped.
    let mut stopped = open();
    let third = stopped.nodes().points().row(2)[0];
    for _ in 0..3 {
        let Ok(Step::Run(task)) = stopped.ask(&Silent) else { panic!("there are runs to make") };
        tell(&mut stopped, &task, &mut |_| vec![third]);
    }
    drop(stopped);
    assert!(matches!(finish(open(), &mut |x| vec![x]), Err(Error::Undecided(..))));
}

/// The runs that a study with a tolerance of 0.02 makes of its 100, and whether it got there.
fn with_tolerance(events: &[&str], mut simulate: impl FnMut(f64) -> Vec<f64>) -> (usize, bool) {
    let sample = sample();
    let mut settings = StudySettings { tolerance: Some(0.02), ..StudySettings::new(100) };
    settings.estimate.probabilities = events.iter().map(|event| event.parse().unwrap()).collect();
    let mut study = Study::new(&sample, settings, Ledger::default(), Reuse::default(), &Silent).unwrap();
    while let Step::Run(task) = study.ask(&Silent).unwrap() {
        tell(&mut study, &task, &mut simulate);
    }
    let report = study.report(&Silent).unwrap();
    let (least, most) = gibbsquad_core::extent(&report.analysis.nodes().points().column(0));
    assert!(least < 1.011 && most > 1.98, "{least} to {most}");
    (report.runs, report.tolerance_reached.unwrap())
}

#[test]
fn a_tolerance_waits_for_the_extremes_and_takes_no_unseen_event_for_exact() {
    assert_eq!(with_tolerance(&[], |x| vec![x]), (30, true));
    assert_eq!(with_tolerance(&["y>5"], |x| vec![x]), (100, false));
}
