//! One round of new nodes: some that keep the balance, and some that go where the emulator is unsure.

use std::collections::HashSet;

use gibbsquad_core::{Points, Sample, bits_of};
use gibbsquad_eval::{Emulated, EmulatorTuning, Population, Quadrature, Steering};
use gibbsquad_sampler::{Pick, Request, Selector, Stream, spread_order};

use crate::estimate::{Usable, has_three_points};
use crate::{Monitor, Nodes, Result, ThinSettings};

/// The most draws among which a steered node is chosen.
const CANDIDATES: usize = 1 << 14;

pub(crate) struct Round<'a> {
    sample: &'a Sample,
    settings: &'a ThinSettings,
    picks: Vec<Pick>,
    steered: Vec<usize>,
}

/// What the earlier runs say about the next.
struct Guide<'a> {
    steering: Steering<'a>,
    /// The earlier nodes without a result. They count as planned, so that the next ones do not go to the same place.
    unknown: Vec<usize>,
}

impl<'a> Round<'a> {
    pub fn new(sample: &'a Sample, settings: &'a ThinSettings) -> Result<Self> {
        let (picks, steered) = match &settings.earlier {
            Some(rows) => (rows.picks_in(sample, "the earlier nodes")?, rows.steered.clone()),
            None => Default::default(),
        };
        Ok(Self { sample, settings, picks, steered })
    }

    /// The earlier nodes, and then the new ones.
    pub fn choose(self, selector: &dyn Selector, rng: &mut Stream, monitor: &dyn Monitor) -> Result<Nodes> {
        let Self { sample, settings, .. } = self;
        let tuning = EmulatorTuning::default();
        // Later runs would only correct the emulator, which takes nodes that stand for the draws.
        let can_steer = settings.nodes <= tuning.process.sites_to_predict;
        let (Some(rows), Some(runs), true) = (&settings.earlier, &settings.runs, can_steer) else {
            return self.fill(None, selector, rng, monitor);
        };
        let mut outcomes = Usable::of(runs, rows, true)?.outcomes;
        outcomes.retain(|outcome| has_three_points(&rows.points, outcome));
        let quadrature = Quadrature {
            nodes: &rows.points,
            columns: &rows.columns,
            population: &Population::of(sample),
            effective_draws: sample.points().len() as f64,
        };
        let emulated = Emulated::new(&quadrature, &outcomes, &tuning, monitor)?;
        let unknown = (0..rows.points.len()).filter(|&node| !runs.has_result(node)).collect();
        self.fill(Some(Guide { steering: emulated.steering()?, unknown }), selector, rng, monitor)
    }

    fn fill(
        mut self,
        guide: Option<Guide<'_>>,
        selector: &dyn Selector,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Nodes> {
        let earlier = self.picks.len();
        let room = self.settings.nodes - earlier;
        // The balanced nodes may take some of the candidates.
        let guide = guide.filter(|_| self.candidates().len() >= room);
        let to_steer = guide.as_ref().map_or(0, |guide| (guide.steering.share() * room as f64) as usize);

        let is_balanced = |node: &usize| self.steered.binary_search(node).is_err();
        let fixed: Vec<Pick> = (0..earlier).filter(is_balanced).map(|node| self.picks[node].clone()).collect();
        let request = Request::new(self.sample, room - to_steer).beside(&fixed);
        if request.count > 0 {
            for pick in spread_order(&request, &request.ask(selector, rng, monitor)?.picks, monitor)? {
                self.add_balanced(pick);
            }
        }
        if let Some(Guide { steering, unknown }) = guide.filter(|_| to_steer > 0) {
            let planned = unknown.into_iter().chain(earlier..self.picks.len());
            self.add_steered(&steering, &request.points_of(&self.picks).select(planned));
        }
        if self.picks.len() < self.settings.nodes {
            return self.fill(None, selector, rng, monitor);
        }
        Nodes::of_picks(&request, &self.picks, self.steered)
    }

    /// As many as there is room for, once the `planned` runs are done.
    fn add_steered(&mut self, steering: &Steering<'_>, planned: &Points) {
        let candidates = self.candidates();
        let points = self.sample.points().select(candidates.iter().copied());
        for place in steering.choose(&points, planned, self.settings.nodes - self.picks.len()) {
            self.steered.push(self.picks.len());
            self.picks.push(Pick::Draw(candidates[place]));
        }
    }

    /// A draw that was steered to has its run already, so it only changes its role.
    fn add_balanced(&mut self, pick: Pick) {
        match self.steered.iter().position(|&node| self.picks[node] == pick) {
            Some(place) => drop(self.steered.remove(place)),
            None => self.picks.push(pick),
        }
    }

    /// Rows with a weight, which differ from each other and from the nodes.
    fn candidates(&self) -> Vec<usize> {
        let points = self.sample.points();
        let weights = self.sample.weights();
        let key = |row: usize| bits_of(points.row(row));
        let mut seen: HashSet<Vec<u64>> = self.picks.iter().filter_map(Pick::draw).map(key).collect();
        let rows: Vec<usize> = (0..points.len()).filter(|&row| weights[row] > 0.0).collect();
        let step = rows.len().div_ceil(CANDIDATES);
        rows.into_iter().step_by(step).filter(|&row| seen.insert(key(row))).collect()
    }
}
