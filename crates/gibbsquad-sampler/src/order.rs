//! Putting nodes in an order in which any first part is well spread.

use gibbsquad_core::{Error, Monitor};
use gibbsquad_kernel::{Placed, Space};

use crate::{HeatBath, Pick, Request};

/// The `picks` in the order in which greedy herding would add them to the request's fixed nodes.
///
/// # Errors
///
/// If the space cannot be fitted, or `monitor` cancels.
pub fn spread_order(request: &Request<'_>, picks: &[Pick], monitor: &dyn Monitor) -> Result<Vec<Pick>, Error> {
    let space = request.space()?;
    let Placed { points, potential } =
        space.with_potential(&request.points_of(picks), request.measure()?.weights(), monitor)?;
    let kernel = space.kernel();
    let fixed = space.embed(&request.points_of(request.fixed));
    let mut bath = HeatBath::new(&kernel, points, &potential, &fixed);
    for _ in picks {
        bath.add_best();
    }
    Ok(bath.nodes().into_iter().map(|position| picks[position].clone()).collect())
}
