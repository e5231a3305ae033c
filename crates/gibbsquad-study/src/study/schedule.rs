//! How many nodes there are after each round.

/// Fewer runs teach an emulator too little to go by.
const LEAST_FIRST: usize = 12;

/// The first round's share of a budget, and the usual number of rounds. Later ones have at least so many runs.
const FIRST_SHARE: f64 = 0.4;
const ROUNDS: usize = 3;
const LEAST_LATER: usize = 4;

/// Towards a tolerance, the first round and the growth from one to the next.
const FIRST_TRY: usize = 20;
const GROWTH: f64 = 1.5;

/// Rising totals that end at the `budget`.
pub(super) fn totals(budget: usize, rounds: Option<usize>, may_stop_early: bool) -> Vec<usize> {
    let first = if may_stop_early { FIRST_TRY } else { LEAST_FIRST.max((FIRST_SHARE * budget as f64) as usize) };
    let first = first.min(budget);
    let ratio = budget as f64 / first as f64;
    let usual = if may_stop_early {
        1 + (ratio.ln() / GROWTH.ln()).ceil() as usize
    } else {
        ROUNDS.min(1 + (budget - first) / LEAST_LATER)
    };
    let later = rounds.unwrap_or(usual).clamp(1, budget) - 1;
    let total = |round: usize| match rounds {
        _ if !may_stop_early => first + (budget - first) * round / later,
        None => (first as f64 * GROWTH.powi(round as i32)) as usize,
        Some(_) => (first as f64 * ratio.powf(round as f64 / later as f64)) as usize,
    };
    let mut totals: Vec<usize> = (0..later).map(total).chain([budget]).collect();
    totals.dedup();
    totals
}

#[cfg(test)]
mod tests {
    use super::totals;

    #[test]
    fn totals_rise_to_the_budget() {
        assert_eq!(totals(50, None, false), [20, 35, 50]);
        assert_eq!(totals(200, None, true), [20, 30, 45, 67, 101, 151, 200]);
        assert_eq!(totals(80, Some(3), true), [20, 40, 80]);
        assert_eq!([totals(14, None, false), totals(14, Some(1), true)], [[14], [14]]);
        for (budget, rounds) in (3..300).flat_map(|budget| [None, Some(2), Some(1000)].map(|rounds| (budget, rounds))) {
            for totals in [false, true].map(|may_stop_early| totals(budget, rounds, may_stop_early)) {
                assert!(totals.is_sorted_by(|a, b| a < b) && totals[0] >= 3 && totals.last() == Some(&budget));
            }
        }
    }
}
