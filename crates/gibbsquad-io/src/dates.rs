//! Dates and times as labels.

use chrono::{DateTime, NaiveDate, NaiveDateTime, Timelike};

/// As NumPy and so the Python package spell it: down to the last unit that is not zero, and at least to the minute.
pub(crate) fn spell_date(time: NaiveDateTime) -> String {
    let form = match (time.num_seconds_from_midnight(), time.second(), time.nanosecond()) {
        (0, _, 0) => "%F",
        (_, 0, 0) => "%F %R",
        _ => "%F %T%.f",
    };
    time.format(form).to_string()
}

/// The date that is so many microseconds after the start of 1970.
pub(crate) fn spell_microseconds(microseconds: i64) -> Option<String> {
    DateTime::from_timestamp_micros(microseconds).map(|time| spell_date(time.naive_utc()))
}

/// Seconds since 1970 of an ISO month, date or time. One with a zone is taken to UTC.
pub fn seconds_of_date(label: &str) -> Option<f64> {
    // Age bands such as `10-12` are no months.
    if !label.get(..4)?.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let month = format!("{label}-01");
    let label = label.replace('T', " ");
    let with_zone = || DateTime::parse_from_str(&label, "%F %T%.f%#z").ok().map(|time| time.naive_utc());
    let with_clock = || ["%F %T%.f", "%F %R"].iter().find_map(|form| NaiveDateTime::parse_from_str(&label, form).ok());
    let day = || [&label, &month].iter().find_map(|text| NaiveDate::parse_from_str(text, "%F").ok());
    let time = with_zone().or_else(with_clock).or_else(|| day()?.and_hms_opt(0, 0, 0))?;
    Some(time.and_utc().timestamp_micros() as f64 / 1e6)
}

/// A time as a label. Twelve digits hide the rounding in 0.1 + 0.2, and whole numbers keep all of theirs.
pub fn spell_time(time: f64) -> String {
    let rounded = if time.fract() == 0.0 { time } else { format!("{time:.11e}").parse().unwrap_or(time) };
    (rounded + 0.0).to_string()
}
