//! The legend, which goes below the axes so that it never covers data.

use super::axis::extent;
use super::canvas::{Anchor, Area, Canvas, Label, Point, elided, text_width};
use super::series::{Series, Shape};
use super::ticks::span;

const SIZE: u32 = 12;
const ROW: f64 = 19.0;
const SWATCH: f64 = 26.0;
const BEFORE_TEXT: f64 = SWATCH + 6.0;
const GAP: f64 = 18.0;

/// Each entry's text, and the series that share it.
pub(super) struct Legend<'a>(Vec<(String, Vec<&'a Series>)>);

impl<'a> Legend<'a> {
    pub fn of(all: &'a [Series]) -> Self {
        let mut entries: Vec<(String, Vec<&Series>)> = Vec::new();
        for series in all.iter().filter(|series| !series.label.is_empty()) {
            let scale = if let Shape::Shade(z) = &series.shape { extent(z.iter().copied()) } else { None };
            let text = match scale {
                Some((least, greatest)) => format!("{} ({})", series.label, span(least, greatest)),
                None => series.label.clone(),
            };
            match entries.iter_mut().find(|(earlier, _)| *earlier == text) {
                Some((_, sharers)) => sharers.push(series),
                None => entries.push((text, vec![series])),
            }
        }
        Self(entries)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether either could stand for both. Shapes may differ, as a histogram's does from its points'.
    pub fn looks_like(&self, other: &Self) -> bool {
        let key =
            |(text, sharers): &(String, Vec<&Series>)| (text.clone(), sharers[0].rgb(), sharers[0].pen().is_dashed);
        self.0.iter().map(key).eq(other.0.iter().map(key))
    }

    /// Draws centred rows within `width`, and gives their height.
    pub fn draw(&self, canvas: &mut Canvas, (left, top): Point, width: f64) -> f64 {
        let mut rows: Vec<(f64, Vec<_>)> = Vec::new();
        for (text, sharers) in &self.0 {
            let text = elided(text, SIZE, width - BEFORE_TEXT);
            let needed = BEFORE_TEXT + text_width(&text, SIZE);
            match rows.last_mut().filter(|(used, _)| used + GAP + needed <= width) {
                Some((used, row)) => {
                    row.push((*used + GAP, text, sharers));
                    *used += GAP + needed;
                }
                None => rows.push((needed, vec![(0.0, text, sharers)])),
            }
        }
        for (position, (used, row)) in rows.iter().enumerate() {
            let y = top + ROW * (position as f64 + 0.5);
            for (indent, text, sharers) in row {
                let x = (left + (width - used) / 2.0 + indent).round();
                sharers.iter().for_each(|series| swatch(canvas, series, (x, y)));
                canvas.text((x + BEFORE_TEXT, y), Label::new(text, SIZE, Anchor::Start));
            }
        }
        ROW * rows.len() as f64
    }
}

fn swatch(canvas: &mut Canvas, series: &Series, (x, y): Point) {
    let from = |indent: f64| Area { left: x + indent, top: y - 5.5, width: SWATCH - indent, height: 11.0 };
    let middle = x + SWATCH / 2.0;
    match series.shape {
        Shape::Points => {}
        Shape::Band(_) | Shape::Histogram => canvas.rectangle(from(0.0), series.rgb(), series.opacity),
        Shape::Shade(_) => {
            for strength in (0..13).map(|step| f64::from(step) / 13.0) {
                canvas.rectangle(from(strength * SWATCH), series.rgb().faded(strength * series.opacity), 1.0);
            }
        }
        Shape::ErrorBars(_) => canvas.line(&[(middle, y - 7.0), (middle, y + 7.0)], series.pen()),
        _ => canvas.line(&[(x, y), (x + SWATCH, y)], series.pen()),
    }
    if let Some(radius) = series.radius() {
        // One dot of a faint cloud would be invisible.
        canvas.dot((middle, y), radius.clamp(2.5, 6.0), series.rgb(), series.opacity.max(0.6));
    }
}
