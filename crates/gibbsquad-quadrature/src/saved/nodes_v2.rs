//! A node set's record, in format version 2: that of version 1, the draws, and which nodes were steered.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use gibbsquad_core::Points;
use gibbsquad_core::stein::Scores;
use gibbsquad_eval::Population;
use serde::{Deserialize, Serialize};

use super::nodes_v1;
use crate::Nodes;

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    nodes: nodes_v1::Record,
    draws: Draws,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    steered: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct Draws {
    compressed: bool,
    per_chain: Vec<usize>,
    batch_sizes: Vec<usize>,
    /// Positions among the kept draws, from 0.
    rows: Vec<usize>,
    /// Both are little-endian doubles in Base64. The points are in rows.
    weights: String,
    points: String,
    /// The coordinates and the gradients, likewise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    scores: Option<[String; 2]>,
}

impl Record {
    pub fn new(nodes: &Nodes, population: &Population) -> Self {
        let draws = Draws {
            compressed: population.is_compressed,
            per_chain: population.per_chain.clone(),
            batch_sizes: population.batch_sizes.clone(),
            rows: population.rows.clone(),
            weights: encode(&population.weights),
            points: encode(population.points.values()),
            scores: population
                .scores
                .as_ref()
                .map(|it| [&it.coordinates, &it.gradients].map(|all| encode(all.values()))),
        };
        Self { nodes: nodes.into(), draws, steered: nodes.rows.steered.clone() }
    }

    /// `None` if a table in it is ragged.
    pub fn restore(self) -> Option<Nodes> {
        let mut nodes = self.nodes.restore()?;
        nodes.rows.steered = self.steered;
        let Draws { compressed, per_chain, batch_sizes, rows, weights, points, scores } = self.draws;
        let points = Points::new(nodes.points().dim(), decode(&points)?).ok()?;
        let table = |text: &str| decode(text).and_then(|all| Points::new(all.len().checked_div(rows.len())?, all).ok());
        let scores = match scores {
            Some([coordinates, gradients]) => {
                Some(Scores { coordinates: table(&coordinates)?, gradients: table(&gradients)? })
            }
            None => None,
        };
        let population = Population {
            points,
            scores,
            rows,
            weights: decode(&weights)?,
            batch_sizes,
            per_chain,
            is_compressed: compressed,
        };
        Some(Nodes { population: Some(population.into()), ..nodes })
    }
}

fn encode(values: &[f64]) -> String {
    BASE64_STANDARD.encode(values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>())
}

fn decode(text: &str) -> Option<Vec<f64>> {
    let bytes = BASE64_STANDARD.decode(text).ok()?;
    let (whole, rest) = bytes.as_chunks();
    rest.is_empty().then(|| whole.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect())
}
