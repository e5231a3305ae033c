//! One panel as kuva's plots and layout.

use kuva::render::layout::Layout;
use kuva::render::plots::Plot;

use super::axis::{Axis, TICKS};
use super::marks::Plane;
use super::panel::{AxisOptions, Panel};
use super::series::{Kind, Series};
use super::text::short;

/// In pixels, at the sizes below.
const LETTER: f64 = 7.5;
const TICK_LINE: f64 = 14.0;
const DATE: f64 = 80.0;
const LONGEST_CATEGORY: usize = 24;

/// For a plotting area of about this `width` and `height`.
pub(super) fn of(panel: &Panel, (width, height): (f64, f64)) -> (Vec<Plot>, Layout) {
    let has = |kind: Kind| panel.series.iter().any(|series| series.kind == kind);
    let all = |values: fn(&Series) -> Vec<f64>| panel.series.iter().flat_map(values).collect::<Vec<_>>();
    let shade = panel.series.iter().find(|series| series.kind == Kind::Shade);
    let colours = AxisOptions { label: shade.map_or("", |shade| &shade.label).into(), ..AxisOptions::default() };
    let x = from_zero(&panel.x, has(Kind::Bars));
    let y = from_zero(&panel.y, has(Kind::Histogram));
    let plane = Plane {
        x: Axis::fit(&x, &all(Series::xs), shade.is_some()),
        y: Axis::fit(&y, &all(Series::ys), shade.is_some()),
        z: Axis::fit(&colours, shade.map_or(&[], |shade| &shade.z), true),
    };
    let plots: Vec<Plot> = panel.series.iter().flat_map(|series| plane.plots(series, shade.is_some())).collect();

    let Plane { x, y, z } = &plane;
    let letters = |pixels: f64| (pixels / LETTER) as usize;
    let mut layout = Layout::new(x.ends, y.ends)
        .with_x_axis_min(x.ends.0)
        .with_x_axis_max(x.ends.1)
        .with_y_axis_min(y.ends.0)
        .with_y_axis_max(y.ends.1)
        .with_ticks(TICKS)
        .with_x_tick_format(x.tick_format())
        .with_y_tick_format(y.tick_format())
        .with_x_label(short(&x.label(), letters(width) + 8))
        .with_y_label(short(&y.label(), letters(height) + 8))
        .with_title_size(13)
        .with_label_size(12)
        .with_tick_size(11)
        .with_title_wrap(letters(width));
    // kuva leaves out a colour bar's own label.
    let title = [panel.title.clone(), z.label()].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>();
    layout.title = (!title.is_empty()).then(|| short(&title.join(": "), 2 * letters(width) - 10));
    layout.log_x = panel.x.is_log;
    layout.log_y = panel.y.is_log;
    layout.show_colorbar = shade.is_some();
    layout.theme.grid_color = "#ececec".into();
    layout.x_datetime = panel.x.is_time.then(|| x.time_ticks((width / DATE).max(2.0) as usize));
    layout.y_categories = thinned(&panel.y.categories, height / TICK_LINE);
    let widest = panel.x.categories.iter().map(|name| name.chars().count().min(LONGEST_CATEGORY)).max().unwrap_or(0);
    let side_by_side = width / (LETTER * (widest + 1) as f64);
    // Short labels such as numbers can do without their neighbours.
    let is_turned = widest > 4 && side_by_side < panel.x.categories.len() as f64;
    layout.x_tick_rotate = is_turned.then_some(-45.0);
    layout.x_categories =
        thinned(&panel.x.categories, if is_turned { width / (2.0 * TICK_LINE) } else { side_by_side });
    (plots, layout)
}

/// Bars start at zero.
fn from_zero(options: &AxisOptions, has_bars: bool) -> AxisOptions {
    AxisOptions { range: options.range.or(has_bars.then_some((0.0, f64::NAN))), ..options.clone() }
}

/// With blanks for all but the `most` that fit. Within a figure, kuva forgets its own setting for that.
fn thinned(names: &[String], most: f64) -> Option<Vec<String>> {
    let step = (names.len() as f64 / most).ceil().max(1.0) as usize;
    let name = |(k, name): (usize, &String)| if k % step == 0 { short(name, LONGEST_CATEGORY) } else { String::new() };
    (!names.is_empty()).then(|| names.iter().enumerate().map(name).collect())
}
