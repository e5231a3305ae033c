//! Choosing round values and spelling them. They are built in decimal, so that no label shows a rounding error.

#[derive(Default)]
pub(super) struct Ticks {
    pub labelled: Vec<(f64, String)>,
    pub minor: Vec<f64>,
    /// What was done to the values to keep the labels short, such as `− 10⁹`.
    pub offset: Option<String>,
}

pub(super) fn categories(names: &[String], most: usize) -> Ticks {
    let shown = names.iter().enumerate().step_by(names.len().div_ceil(most.max(1)).max(1));
    Ticks { labelled: shown.map(|(position, name)| (position as f64, name.clone())).collect(), ..Ticks::default() }
}

/// Multiples of 1, 2 or 5 times a power of ten: the finest that give at most `most`, but at least two.
pub(super) fn linear(lo: f64, hi: f64, most: usize) -> Ticks {
    let coarse = libm::log10((hi - lo).min(f64::MAX)).ceil() as i32;
    let mut chosen = (Vec::new(), coarse);
    'search: for power in (coarse - 3..=coarse).rev() {
        let (from, to) = (times_ten_to(lo, -power), times_ten_to(hi, -power));
        for step in [5, 2, 1] {
            let (first, last) = ((from / step as f64 - 1e-9).ceil() as i64, (to / step as f64 + 1e-9).floor() as i64);
            if last - first >= most as i64 && chosen.0.len() >= 2 {
                break 'search;
            }
            chosen = ((first..=last).map(|multiple| multiple * step).collect::<Vec<i64>>(), power);
        }
    }
    let (digits, power) = chosen;
    let is_long = digits.iter().any(|digits| digits.abs() >= 1_000_000);
    let roundest = digits.iter().copied().max_by_key(|&digits| trimmed(digits, 0).1);
    let base = roundest.filter(|_| is_long).unwrap_or(0);
    let largest = digits.iter().map(|digits| (digits - base).abs()).max().unwrap_or(0);
    let spell = |digits| if is_plain(largest, power) { plain(digits, power) } else { scientific(digits, power) };
    Ticks {
        labelled: digits.iter().map(|&digits| (times_ten_to(digits as f64, power), spell(digits - base))).collect(),
        minor: Vec::new(),
        offset: (base != 0).then(|| format!("{} {}", if base > 0 { '−' } else { '+' }, shortest(base.abs(), power))),
    }
}

/// `lo` and `hi` are logarithms.
pub(super) fn logarithmic(lo: f64, hi: f64, most: usize) -> Ticks {
    let within = |multiples: &[i64], stride: i32| -> Vec<(i64, i32)> {
        let powers = (lo.floor() as i32..=hi.ceil() as i32).filter(|power| power % stride == 0);
        let all = powers.flat_map(|power| multiples.iter().map(move |&multiple| (multiple, power)));
        all.filter(|&(digit, power)| (lo - 1e-9..=hi + 1e-9).contains(&(libm::log10(digit as f64) + f64::from(power))))
            .collect()
    };
    let mut chosen = within(&[1, 2, 5], 1);
    if chosen.len() < 3 {
        return linear(libm::exp10(lo), libm::exp10(hi).min(f64::MAX), most.min(5));
    }
    for stride in [1, 2, 3, 5, 10, 20, 50, 100, 200] {
        let sparser = within(&[1], stride);
        if sparser.len() >= 3 && stride == 1 || sparser.len() >= 2 && chosen.len() > most {
            chosen = sparser;
        }
    }
    let are_plain = chosen.iter().all(|(_, power)| (-3..=4).contains(power));
    let spell = |(digit, power)| if are_plain { plain(digit, power) } else { scientific(digit, power) };
    let value = |(digit, power): (i64, i32)| times_ten_to(digit as f64, power);
    let minor = if hi - lo <= 8.0 { within(&[1, 2, 3, 4, 5, 6, 7, 8, 9], 1) } else { Vec::new() };
    Ticks {
        labelled: chosen.into_iter().map(|tick| (value(tick), spell(tick))).collect(),
        minor: minor.into_iter().map(value).collect(),
        offset: None,
    }
}

/// `lo to hi`, for finite ends, to two digits of their difference.
pub(super) fn span(lo: f64, hi: f64) -> String {
    let size = (hi - lo).max(1e-14 * lo.abs()).min(f64::MAX);
    let power = if size == 0.0 { 0 } else { libm::log10(size).floor() as i32 - 1 };
    [lo, hi].map(|end| shortest(times_ten_to(end, -power).round() as i64, power)).join(" to ")
}

/// Through text, since the power of ten may itself be beyond a double.
fn times_ten_to(value: f64, power: i32) -> f64 {
    format!("{value}e{power}").parse().unwrap_or(value)
}

/// The same number with no trailing zeros in its digits.
fn trimmed(digits: i64, power: i32) -> (i64, i32) {
    if digits != 0 && digits % 10 == 0 { trimmed(digits / 10, power + 1) } else { (digits, power) }
}

fn is_plain(digits: i64, power: i32) -> bool {
    (-3..6).contains(&(digits.abs().max(1).ilog10() as i32 + power))
}

fn shortest(digits: i64, power: i32) -> String {
    let (digits, power) = trimmed(digits, if digits == 0 { 0 } else { power });
    let is_mostly_digits = digits.abs() >= 1000 && (-15..=3).contains(&power);
    if is_plain(digits, power) || is_mostly_digits { plain(digits, power) } else { scientific(digits, power) }
}

fn plain(digits: i64, power: i32) -> String {
    format!("{:.*}", (-power).max(0) as usize, times_ten_to(digits as f64, power)).replace('-', "−")
}

fn scientific(digits: i64, power: i32) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let (digits, power) = trimmed(digits, power);
    let Some(decimals) = digits.abs().checked_ilog10().map(|decimals| decimals as i32) else { return "0".to_owned() };
    let raise = |character: char| character.to_digit(10).map_or('⁻', |digit| RAISED[digit as usize]);
    let exponent: String = (power + decimals).to_string().chars().map(raise).collect();
    match digits {
        1 => format!("10{exponent}"),
        -1 => format!("−10{exponent}"),
        _ => format!("{}×10{exponent}", plain(digits, -decimals)),
    }
}
