//! A user's own kernel, selector and monitor reach every entry point.

use std::sync::Mutex;

use gibbsquad::io::{Table, read_draws_with};
use gibbsquad::kernel::{Kernel, linalg::dot};
use gibbsquad::model::targets::Gaussian;
use gibbsquad::sampler::{FreeNodes, Pick, Request, SamplerError, Selection, Selector, Stream, Subset};
use gibbsquad::*;

use crate::{BOTH, by, close, draws, fails, normal};

/// Looks at the means alone.
struct Linear;

impl Kernel for Linear {
    fn value_and_gradient(&self, x: &[f64], y: &[f64], gradient: &mut [f64]) -> f64 {
        gradient.copy_from_slice(y);
        dot(x, y)
    }
}

struct EveryKth(usize);

impl Selector for EveryKth {
    fn select(
        &self,
        request: &Request,
        _: &mut Stream,
        _: &dyn Monitor,
    ) -> std::result::Result<Selection, SamplerError> {
        Ok((0..request.count).map(|k| Pick::Draw(k * self.0)).collect())
    }
}

#[test]
fn thin_takes_a_users_kernel() {
    let points = normal(1, 2000, 2);
    let draws = draws(points.rows());
    let settings = ThinSettings::new(20);
    let own = thin_with(&draws, &settings, &Subset::with_kernel(&Linear), &Silent).unwrap().nodes;
    assert_ne!(own.points(), thin(&draws, &settings, &Silent).unwrap().nodes.points());
    // Random draws would err by 0.22.
    for k in 0..2 {
        close(own.points().average(|x| x[k]), points.average(|x| x[k]), 0.02);
    }
}

#[test]
fn sample_takes_a_users_kernel() {
    let target = Gaussian::standard(2);
    let settings = SampleSettings::new(20);
    let own = sample_with(&target, &settings, &FreeNodes::with_kernel(&Linear), &Silent).unwrap().nodes;
    assert_ne!(own.points(), sample(&target, &settings, &Silent).unwrap().nodes.points());
    for k in 0..2 {
        close(own.points().average(|x| x[k]), 0.0, 0.005);
    }
}

#[test]
fn thin_and_sample_take_a_users_selector_and_its_nodes_get_intervals() {
    let points = normal(2, 2000, 2);
    let draws = draws(points.rows());
    let settings = ThinSettings::new(50);
    let thinned = thin_with(&draws, &settings, &EveryKth(40), &Silent).unwrap().nodes;
    assert!(points.rows().step_by(40).all(|draw| thinned.points().rows().any(|node| node == draw)));
    fails(thin_with(&draws, &settings, &EveryKth(50), &Silent), "a selector must give 50 rows");

    let sampled = sample_with(&Gaussian::standard(2), &SampleSettings::new(50), &EveryKth(1), &Silent).unwrap();
    let first_points = sampled.background.sample.points().rows().take(50);
    assert!(first_points.into_iter().all(|point| sampled.nodes.points().rows().any(|node| node == point)));

    for nodes in [thinned, sampled.nodes] {
        let results = Runs::new(vec![("y".into(), nodes.points().rows().map(|x| x[0].cos()).collect())]);
        let interval = estimate(&nodes, &results, &EstimateSettings::default()).unwrap().outputs.remove(0).interval;
        assert!((interval.lower..interval.upper).contains(&(-0.5_f64).exp()), "{interval:?}");
    }
}

/// Notes each stage, and cancels the one whose name starts so.
struct StopAt(&'static str, Mutex<Vec<String>>);

impl Monitor for StopAt {
    fn begin(&self, stage: &str, _: usize) {
        self.1.lock().unwrap().push(stage.into());
    }

    fn advance(&self, _: usize) -> std::result::Result<(), SamplerError> {
        let is_due = self.1.lock().unwrap().last().is_some_and(|stage| stage.starts_with(self.0));
        if is_due { Err(SamplerError::Cancelled) } else { Ok(()) }
    }
}

#[test]
fn reading_and_estimating_show_progress_and_can_be_cancelled() {
    let stop_at = |stage| StopAt(stage, Mutex::default());
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/example/chain-1.csv");
    let read = |monitor: &StopAt| read_draws_with(&[&path], &Default::default(), monitor).map_err(Error::from);
    fails(read(&stop_at("reading")), "stopped");
    fails(Table::read_with(&path, &stop_at("reading")).map_err(Error::from), "stopped");

    let nodes = thin(&read(&stop_at("never")).unwrap(), &ThinSettings::new(10), &Silent).unwrap().nodes;
    let results = Runs::new(vec![("y".into(), nodes.points().column(0))]);
    for (estimator, first_stage) in BOTH.into_iter().zip(["learning", "fitting surrogates"]) {
        for stage in [first_stage, "estimating"] {
            fails(estimate_with(&nodes, &results, &by(estimator), &stop_at(stage)), "stopped");
        }
    }
}
