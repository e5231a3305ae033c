//! Outputs that are exact sums of others, such as a total, a copy, or the same in another unit.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use gibbsquad_core::{Error, Standardiser, bits_of, extent};
use rayon::prelude::*;

use crate::Observations;
use crate::stepwise::Stepwise;

/// A relation is exact if rounding explains what it leaves, which is taken to be between these shares of the variance.
const EXACT: (f64, f64) = (1e-22, 1e-8);

/// Its last term must also cut the variance by this factor. Points on a smooth curve explain each other gradually.
const SUDDEN: f64 = 1e-5;

/// The runs beyond its number of terms that must bear a relation out.
const SPARE_RUNS: usize = 5;

/// The most terms in a relation, and the most products spent on the search. With many outputs it allows fewer terms.
const MOST_TERMS: usize = 32;
const MOST_PRODUCTS: usize = 1 << 26;

/// The sizes that a coefficient may have, so that sums of sums cannot overflow.
const FACTORS: Range<f64> = 1e-50..1e50;

/// A constant, plus some outputs with their coefficients.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Sum {
    pub constant: f64,
    pub terms: Vec<(usize, f64)>,
}

/// The outputs that are sums. Their terms may be sums too, but never in a circle.
///
/// Of those in one relation, the sum is the one that has the largest error by its `difficulty`, as it then gains the
/// most from the others.
pub(crate) fn find(outputs: &[Observations], difficulty: Difficulty<'_>) -> Result<BTreeMap<usize, Sum>, Error> {
    let mut sums = BTreeMap::new();
    let mut first_with = HashMap::new();
    let mut by_sites: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (output, runs) in outputs.iter().enumerate() {
        let first = *first_with.entry((&runs.sites, &runs.counts, bits_of(&runs.values))).or_insert(output);
        if runs.values.iter().all(|&value| value == runs.values[0]) {
            sums.insert(output, Sum { constant: runs.values[0], terms: Vec::new() });
        } else if first != output {
            sums.insert(output, Sum { constant: 0.0, terms: vec![(first, 1.0)] });
        } else {
            by_sites.entry((&runs.sites, &runs.counts)).or_default().push(output);
        }
    }
    for search in by_sites.values().filter_map(|members| Search::new(outputs, members)) {
        sums.extend(search.sums(difficulty)?);
    }
    Ok(sums)
}

type Difficulty<'a> = &'a (dyn Fn(usize) -> Result<f64, Error> + Sync);

/// Among outputs that have values in the same runs.
struct Search<'a> {
    members: &'a [usize],
    scales: Vec<Standardiser>,
    scores: Vec<Vec<f64>>,
    most_terms: usize,
    /// For each, the most that rounding can move a value, in its sds.
    roundings: Vec<f64>,
}

impl<'a> Search<'a> {
    fn new(outputs: &[Observations], members: &'a [usize]) -> Option<Self> {
        let runs = &outputs[members[0]];
        let affordable = MOST_PRODUCTS / members.len().pow(2) / runs.values.len();
        // Runs that agree in everything, as where nothing happened, bear a relation out only once.
        let of_run = |run: usize| members.iter().map(|&k| outputs[k].values[run].to_bits()).collect::<Vec<u64>>();
        let distinct = || (0..runs.values.len()).map(of_run).collect::<std::collections::HashSet<_>>().len();
        let most_terms = Some(affordable.min(MOST_TERMS)).filter(|&terms| terms > 0)?;
        let most_terms = most_terms.min(distinct().saturating_sub(1 + SPARE_RUNS));
        let scales: Vec<Standardiser> = members.iter().map(|&k| outputs[k].scale()).collect();
        let scores = members.iter().zip(&scales).map(|(&k, scale)| scale.scores(outputs[k].values.clone())).collect();
        let precision = members.iter().map(|&k| precision_of(&outputs[k].values)).fold(1.0, f64::min);
        let rounding = |(&k, scale): (&usize, &Standardiser)| {
            let (least, most) = extent(&outputs[k].values);
            precision * most.max(-least) / scale.sd()
        };
        let roundings = members.iter().zip(&scales).map(rounding).collect();
        Some(Self { members, scales, scores, most_terms, roundings })
    }

    fn sums(&self, difficulty: Difficulty<'_>) -> Result<Vec<(usize, Sum)>, Error> {
        let mut kept: Vec<usize> = (0..self.members.len()).collect();
        let related: Vec<usize> = kept.par_iter().copied().filter(|&k| self.slopes(k, &kept).is_some()).collect();
        let errors = related.par_iter().map(|&member| Ok((member, difficulty(self.members[member])?)));
        let errors: BTreeMap<usize, f64> = errors.collect::<Result<_, Error>>()?;
        let mut sums = Vec::new();
        for (&member, &own) in errors.iter().rev() {
            let is_less =
                |(other, slope): &(usize, f64)| errors.get(other).is_none_or(|error| slope.abs() * error < 1.001 * own);
            let slopes = self.slopes(member, &kept).filter(|slopes| slopes.iter().all(is_less));
            let is_safe = |sum: &Sum| sum.terms.iter().all(|(_, coefficient)| FACTORS.contains(&coefficient.abs()));
            if let Some(sum) = slopes.map(|slopes| self.in_own_units(member, &slopes)).filter(is_safe) {
                kept.retain(|&other| other != member);
                sums.push((self.members[member], sum));
            }
        }
        Ok(sums)
    }

    /// The slopes of a `member`'s scores on those of some `others`, if those explain it exactly.
    fn slopes(&self, member: usize, others: &[usize]) -> Option<Vec<(usize, f64)>> {
        let others: Vec<usize> = others.iter().copied().filter(|&other| other != member).collect();
        let target = &self.scores[member];
        let mut regression = Stepwise::new(target, others.iter().map(|&other| &self.scores[other][..]).collect());
        let mut before = 1.0;
        let exact = |chosen: &[usize]| {
            let terms = chosen.iter().map(|&place| others[place]).chain([member]);
            terms.map(|term| self.roundings[term].powi(2)).sum::<f64>().clamp(EXACT.0, EXACT.1)
        };
        while regression.left() > exact(&regression.chosen) {
            before = regression.left();
            if regression.chosen.len() == self.most_terms || !regression.step(0.0) {
                return None;
            }
        }
        let slopes = regression.basis.on_given(&regression.basis.project(target));
        let terms = regression.chosen.iter().map(|&place| others[place]).zip(slopes);
        (regression.left() < SUDDEN * before).then(|| terms.filter(|(_, slope)| slope.abs() > 1e-12).collect())
    }

    fn in_own_units(&self, member: usize, slopes: &[(usize, f64)]) -> Sum {
        let own = self.scales[member];
        let mut sum = Sum { constant: own.mean(), terms: Vec::new() };
        for &(other, slope) in slopes {
            let coefficient = slope * own.sd() / self.scales[other].sd();
            sum.constant -= coefficient * self.scales[other].mean();
            sum.terms.push((self.members[other], coefficient));
        }
        sum
    }
}

/// The relative step of the last digit that these values were written with.
fn precision_of(values: &[f64]) -> f64 {
    if values.iter().all(|&value| f64::from(value as f32) == value) {
        return 1e-6;
    }
    let digits =
        |value: &f64| format!("{value:e}").chars().take_while(|&c| c != 'e').filter(char::is_ascii_digit).count();
    10_f64.powi(1 - values.iter().map(digits).max().unwrap_or(0) as i32)
}

/// Outputs that share kernels err apart. So where the first of a pair is close to the second, their difference is added
/// to the `outputs`, and the first becomes a sum.
pub(crate) fn pair(outputs: &mut Vec<Observations>, pairs: &[(usize, usize)], sums: &mut BTreeMap<usize, Sum>) {
    for &(first, second) in pairs {
        let are_free = !sums.contains_key(&first) && !sums.contains_key(&second);
        let Some(mut difference) = outputs[second].in_runs_of(&outputs[first]).filter(|_| are_free) else { continue };
        difference.bounds = crate::Bounds::default();
        for (value, minuend) in difference.values.iter_mut().zip(&outputs[first].values) {
            *value = minuend - *value;
        }
        let sd = difference.scale().sd();
        if sd > 0.0 && sd < 0.5 * outputs[first].scale().sd() {
            sums.insert(first, Sum { constant: 0.0, terms: vec![(second, 1.0), (outputs.len(), 1.0)] });
            outputs.push(difference);
        }
    }
}

/// The same sums, in terms of outputs that are none.
pub(crate) fn expanded(sums: &BTreeMap<usize, Sum>) -> BTreeMap<usize, Sum> {
    sums.keys().map(|&output| (output, expand(output, sums))).collect()
}

fn expand(output: usize, sums: &BTreeMap<usize, Sum>) -> Sum {
    let mut constant = 0.0;
    let mut terms = BTreeMap::from([(output, 1.0)]);
    while let Some((term, sum)) = terms.keys().find_map(|term| Some((*term, sums.get(term)?))) {
        let coefficient = terms.remove(&term).unwrap_or(0.0);
        constant += coefficient * sum.constant;
        for &(inner, factor) in &sum.terms {
            *terms.entry(inner).or_insert(0.0) += coefficient * factor;
        }
    }
    Sum { constant, terms: terms.into_iter().collect() }
}
