//! Saved JSON. Each format version is a module with structs of its own, so no change in memory can alter a file.
//!
//! To change a format, add a module for its next version with a `From` that migrates the last one, chain it into the
//! `match` here, and write the new version.

mod format;
mod nodes_v1;
mod nodes_v2;
mod nodes_v3;

pub use self::format::{Format, load};
use crate::{Nodes, Result};

const NODES: Format = Format { name: "gibbsquad-nodes", newest: 3 };

/// In the lowest version that holds them, so that saving the same nodes again changes no file.
pub(crate) fn write_nodes(nodes: &Nodes) -> Vec<u8> {
    match &nodes.population {
        Some(population) => match nodes_v3::Record::new(nodes, population) {
            Some(record) => NODES.write(3, record),
            None => NODES.write(2, nodes_v2::Record::new(nodes, population)),
        },
        None => NODES.write(1, nodes_v1::Record::from(nodes)),
    }
}

pub(crate) fn read_nodes(json: &[u8]) -> Result<Nodes> {
    let nodes = match NODES.version_of(json)? {
        1 => NODES.parse::<nodes_v1::Record>(json)?.restore(),
        2 => NODES.parse::<nodes_v2::Record>(json)?.restore(),
        3 => NODES.parse::<nodes_v3::Record>(json)?.restore(),
        version => return Err(NODES.unknown(version)),
    };
    nodes.filter(Nodes::is_consistent).ok_or_else(|| NODES.inconsistent())
}
