//! Each method's nodes at each of its tunings, and their errors under equal and under optimal weights.

use anyhow::Result;
use gibbsquad::core::{Points, WeightedPoints};
use gibbsquad::kernel::{Kernel, Pairs, RadialKernel, SteinKernel, Whitening, optimal_weights};
use gibbsquad::sampler::{
    FreeNodes, LeverageSampling, Request, Selector, SteinNodes, Stream, VolumeSampling, resample,
};
use gibbsquad::{Sample, Silent};

use crate::studies::problem::Problem;

/// Of the Gaussian kernel and of the Stein kernel, in whitened coordinates.
const LENGTHS: [f64; 4] = [1.0, 2.0, 4.0, 8.0];
const RIDGES: [f64; 4] = [1e-12, 1e-9, 1e-6, 1e-3];
const REGULARISATIONS: [f64; 3] = [1e-12, 1e-8, 1e-4];

pub struct Trial {
    pub method: &'static str,
    pub weights: &'static str,
    pub tuning: String,
    pub error: f64,
}

/// One background, and the trials on it so far. They are in the same order for every seed.
pub struct Bench<'a> {
    problem: &'a Problem,
    request: Request<'a>,
    pool: usize,
    frame: Whitening,
    whitened: WeightedPoints,
    trials: Vec<Trial>,
}

impl<'a> Bench<'a> {
    pub fn run(
        problem: &'a Problem,
        sample: &'a Sample,
        count: usize,
        pool: usize,
        rng: &mut Stream,
    ) -> Result<Vec<Trial>> {
        let frame = Whitening::of(sample)?;
        let request = Request::new(sample, count).of_density(&problem.posterior);
        let whitened = sample.map(|point| frame.whiten(point));
        let mut bench = Self { problem, request, pool, frame, whitened, trials: Vec::new() };
        let independent = sample.points().select((0..count).map(|_| resample(sample.weights(), 1, rng)[0]));
        bench.under_any_kernel("iid", &independent)?;
        bench.under_any_kernel("gibbs", &bench.nodes(&FreeNodes::default(), rng)?)?;
        for length in LENGTHS {
            bench.stein(length, rng)?;
            bench.volume(length, rng)?;
            bench.leverage(length, rng)?;
        }
        Ok(bench.trials)
    }

    fn nodes(&self, selector: &dyn Selector, rng: &mut Stream) -> Result<Points> {
        Ok(self.request.points_of(&self.request.ask(selector, rng, &Silent)?.picks))
    }

    fn record_equal(&mut self, method: &'static str, tuning: String, nodes: &Points) {
        self.trials.push(Trial { method, weights: "equal", tuning, error: self.problem.error(nodes) });
    }

    fn record(&mut self, method: &'static str, tuning: String, nodes: &Points, weights: Vec<f64>) -> Result<()> {
        let error = self.problem.weighted_error(&WeightedPoints::signed(nodes.clone(), weights)?);
        self.trials.push(Trial { method, weights: "optimal", tuning, error });
        Ok(())
    }

    /// The Gaussian kernel's weights for each of some lists of ridges.
    fn gaussian_weights(&self, length: f64, nodes: &Points, ridges: &[Vec<f64>]) -> Result<Vec<Vec<f64>>> {
        let kernel = RadialKernel::Gaussian { length };
        let nodes = nodes.map(|node| self.frame.whiten(node));
        let potential = kernel.field(&nodes, &self.whitened, Pairs::All).values;
        ridges.iter().map(|ridges| Ok(optimal_weights(&kernel, &nodes, &potential, ridges)?)).collect()
    }

    fn under_kernel(&mut self, method: &'static str, length: f64, nodes: &Points) -> Result<()> {
        let all = self.gaussian_weights(length, nodes, &RIDGES.map(|ridge| vec![ridge; nodes.len()]))?;
        for (ridge, weights) in RIDGES.into_iter().zip(all) {
            self.record(method, format!("length {length}; ridge {ridge:e}"), nodes, weights)?;
        }
        Ok(())
    }

    fn under_any_kernel(&mut self, method: &'static str, nodes: &Points) -> Result<()> {
        self.record_equal(method, "none".into(), nodes);
        LENGTHS.into_iter().try_for_each(|length| self.under_kernel(method, length, nodes))
    }

    /// Neither its nodes nor its weights see the background.
    fn stein(&mut self, length: f64, rng: &mut Stream) -> Result<()> {
        let kernel = SteinKernel { length };
        let target = &self.problem.posterior;
        let nodes = self.nodes(&SteinNodes { kernel, ..SteinNodes::default() }, rng)?;
        self.record_equal("stein", format!("length {length}"), &nodes);
        let frame = Whitening::of(&WeightedPoints::uniform(nodes.clone()))?;
        let stacked = SteinNodes::with_scores(target, &frame, &nodes);
        let zeros = vec![0.0; nodes.len()];
        for ridge in RIDGES {
            let weights = optimal_weights(&kernel, &stacked, &zeros, &vec![ridge; nodes.len()])?;
            self.record("stein", format!("length {length}; ridge {ridge:e}"), &nodes, weights)?;
        }
        Ok(())
    }

    fn volume(&mut self, length: f64, rng: &mut Stream) -> Result<()> {
        let nodes = self.nodes(&VolumeSampling { kernel: &RadialKernel::Gaussian { length }, pool: self.pool }, rng)?;
        self.record_equal("volume", format!("length {length}"), &nodes);
        self.under_kernel("volume", length, &nodes)
    }

    fn leverage(&mut self, length: f64, rng: &mut Stream) -> Result<()> {
        for regularisation in REGULARISATIONS {
            let sampling =
                LeverageSampling { kernel: &RadialKernel::Gaussian { length }, regularisation, pool: self.pool };
            let (rows, ridges): (Vec<usize>, Vec<f64>) = sampling.draw(&self.request, rng)?.into_iter().unzip();
            let nodes = self.request.sample.points().select(rows);
            let tuning = format!("length {length}; λ {regularisation:e}");
            self.record_equal("leverage", tuning.clone(), &nodes);
            let weights = self.gaussian_weights(length, &nodes, &[ridges])?.remove(0);
            self.record("leverage", tuning, &nodes, weights)?;
        }
        Ok(())
    }
}
