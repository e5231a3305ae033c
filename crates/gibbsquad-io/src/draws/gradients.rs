//! Joining the score at each draw to the draws.

use gibbsquad_core::stein::{Controls, Scores};
use gibbsquad_core::{Points, Sample};

use crate::error::{Error, Result, listed};
use crate::names::{Lookup, numbered_names};

/// nutpie's statistics for a draw's unconstrained coordinates, and for the score there.
pub const NUTPIE_VARIABLES: [&str; 2] = ["unconstrained_draw", "gradient"];

/// The `draws` with their scores, from a `table` that has the same rows and is one of these:
///
/// - ∂ log π/∂x under the names of some of the draws' columns;
/// - CmdStan's diagnostics: unconstrained parameters x, then `p_x`, and then `g_x`, which is minus the score;
/// - [nutpie's two variables](NUTPIE_VARIABLES).
///
/// Weighted draws need the scores of the weighted distribution. Any that could be the sampler's own are left out, with
/// a note.
///
/// # Errors
///
/// If the rows differ in number, no column matches, or the scores are not those of the draws.
pub fn with_gradients(mut draws: Sample, table: &Sample) -> Result<Sample> {
    let rows = draws.points().len();
    let own = table.points().len();
    if rows != own {
        return Err(Error::new(format!("there are gradients for {own} draws, but {rows} draws")));
    }
    let of_variable = |name: &str| -> Vec<usize> {
        (0..table.names().len()).filter(|&k| table.columns()[k].variable == name).collect()
    };
    let [nutpie_coordinates, nutpie_gradients] = NUTPIE_VARIABLES.map(of_variable);
    let (source, coordinates, gradients, sign) = if let Some(count) = stan_coordinates(table.names()) {
        (table, (0..count).collect(), (2 * count..3 * count).collect(), -1.0)
    } else if !nutpie_coordinates.is_empty() {
        (table, nutpie_coordinates, nutpie_gradients, 1.0)
    } else {
        let (coordinates, gradients) = matching_columns(&mut draws, table)?;
        (&draws, coordinates, gradients, 1.0)
    };
    if gradients.len() != coordinates.len() {
        return Err(Error::new("each unconstrained coordinate needs a gradient"));
    }
    let names: Vec<String> = coordinates.iter().map(|&k| source.names()[k].clone()).collect();
    if names.len() > Controls::most_coordinates(rows as f64) {
        let note = format!("the gradients are not used: {rows} draws are too few for {} coordinates", names.len());
        draws.remarks.notes.push(note);
        return Ok(draws);
    }
    let scores =
        Scores { coordinates: columns(source, &coordinates, 1.0), gradients: columns(table, &gradients, sign) };
    if fit_without_weights(&scores, &names, &draws) {
        let cause = "they may be those of the draws before these were weighted, which would undo the weights";
        draws.remarks.notes.push(format!("the gradients are not used: {cause}"));
        return Ok(draws);
    }
    Ok(draws.with_scores(scores, &names)?)
}

/// Whether some `draws` have unequal weights, and the `scores` would pass their tests without those.
fn fit_without_weights(scores: &Scores, names: &[String], draws: &Sample) -> bool {
    let weights = draws.weights();
    let unweighted = || draws.clone().reweighted(vec![1.0; weights.len()])?.with_scores(scores.clone(), names);
    weights.iter().any(|&weight| weight != weights[0]) && unweighted().is_ok()
}

/// Some columns, times a `sign`.
fn columns(from: &Sample, columns: &[usize], sign: f64) -> Points {
    let rows = from.points().rows().map(|row| columns.iter().map(|&k| sign * row[k]).collect::<Vec<_>>());
    Points::from_rows(columns.len(), rows)
}

/// The number of parameters, if these are the model columns of Stan's diagnostic file.
pub(super) fn stan_coordinates(names: &[String]) -> Option<usize> {
    let count = names.len() / 3;
    let has_all = |prefix: &str, third: usize| {
        (0..count).all(|k| names[third * count + k].strip_prefix(prefix) == Some(names[k].as_str()))
    };
    (count > 0 && names.len() == 3 * count && has_all("p_", 1) && has_all("g_", 2)).then_some(count)
}

/// The draws' columns that have a gradient, and where that is. The identities hold for any part of the parameters.
fn matching_columns(draws: &mut Sample, table: &Sample) -> Result<(Vec<usize>, Vec<usize>)> {
    let names = draws.names();
    let lookup = Lookup::new(table.names());
    if table.names() == numbered_names(names.len()) && names.iter().all(|name| lookup.find(name).is_none()) {
        return Ok((0..names.len()).map(|k| (k, k)).unzip());
    }
    let lacking: Vec<&String> = names.iter().filter(|name| lookup.find(name).is_none()).collect();
    if lacking.len() == names.len() {
        let wanted = listed(names);
        let found = listed(table.names());
        return Err(Error::new(format!("the gradients need the draws' column names, {wanted}, but have {found}")));
    }
    let note = (!lacking.is_empty()).then(|| format!("there is no gradient for {}", listed(&lacking)));
    let pairs = names.iter().enumerate().filter_map(|(k, name)| Some((k, lookup.find(name)?))).unzip();
    draws.remarks.notes.extend(note);
    Ok(pairs)
}
