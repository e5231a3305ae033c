//! A panel's axes, ticks and labels, and the room that they need.

use super::axis::Axis;
use super::canvas::{Anchor, Area, Canvas, INK, Label, Rgb, elided, text_width, wrapped};
use super::marks::Plane;
use super::panel::Panel;
use super::ticks::Ticks;

const TICK_SIZE: u32 = 11;
const LABEL_SIZE: u32 = 12;
const TITLE_SIZE: u32 = 13;
const LINE: f64 = 17.0;
/// From the axis to its tick labels.
const TICK_ROOM: f64 = 7.0;
const WIDEST_CATEGORY: f64 = 190.0;
const TALLEST: f64 = 1000.0;

pub(super) struct Frame<'a> {
    panel: &'a Panel,
    x: Axis<'a>,
    y: Axis<'a>,
    x_ticks: Ticks,
    y_ticks: Ticks,
    x_ticks_are_upright: bool,
    title: Vec<String>,
    pub height: f64,
}

/// The room around the plotting area.
#[derive(Default)]
pub(super) struct Margins {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

impl Margins {
    /// Enough for each of the frames.
    pub fn around<'a>(frames: impl Iterator<Item = &'a Frame<'a>>) -> Self {
        frames.map(Frame::margins).fold(Self::default(), |a, b| Self {
            left: a.left.max(b.left.ceil()),
            right: a.right.max(b.right.ceil()),
            top: a.top.max(b.top.ceil()),
            bottom: a.bottom.max(b.bottom.ceil()),
        })
    }
}

fn widest(ticks: &Ticks) -> f64 {
    ticks.labelled.iter().map(|(_, label)| text_width(label, TICK_SIZE)).fold(0.0, f64::max)
}

impl<'a> Frame<'a> {
    pub fn new(panel: &'a Panel, width: f64, usual_height: f64) -> Self {
        let all = || panel.series.iter().map(|series| (series, series.is_flush()));
        let x = Axis::fit(&panel.x, all().map(|(series, [flush, ..])| (series.xs(), [flush; 2])));
        let y = Axis::fit(&panel.y, all().map(|(series, [_, lower, upper])| (series.ys(), [lower, upper])));
        let height = match panel.y.categories.len() as f64 {
            0.0 => usual_height,
            rows => usual_height.clamp(LINE * rows, 50.0 * rows).min(TALLEST),
        };

        let fits = |ticks: &Ticks| {
            let gaps = ticks.labelled.windows(2).map(|pair| (x.share(pair[1].0) - x.share(pair[0].0)).abs() * width);
            gaps.fold(width, f64::min) >= widest(ticks) + 10.0
        };
        let mut x_ticks = if x.has_categories() {
            x.ticks((width / 13.0) as usize)
        } else {
            let most = (width / 75.0) as usize + 3;
            (3..=most).rev().map(|most| x.ticks(most)).find(fits).unwrap_or_else(|| x.ticks(2))
        };
        let mut y_ticks = y.ticks(if y.has_categories() { height / 14.0 } else { height / 60.0 + 3.0 } as usize);
        for (_, label) in x_ticks.labelled.iter_mut().chain(&mut y_ticks.labelled) {
            *label = elided(label, TICK_SIZE, WIDEST_CATEGORY);
        }
        let x_ticks_are_upright = !fits(&x_ticks);
        let title = wrapped(&panel.title, TITLE_SIZE, width);
        Self { panel, x, y, x_ticks, y_ticks, x_ticks_are_upright, title, height }
    }

    fn x_ticks_depth(&self) -> f64 {
        TICK_ROOM + if self.x_ticks_are_upright { widest(&self.x_ticks) } else { 12.0 }
    }

    pub fn margins(&self) -> Margins {
        let room_for = |label: String| if label.is_empty() { 0.0 } else { LINE + 3.0 };
        let overhang = if self.x.has_categories() { 0.0 } else { widest(&self.x_ticks) / 2.0 };
        Margins {
            left: (TICK_ROOM + widest(&self.y_ticks) + room_for(self.y.label(&self.y_ticks)) + 4.0).max(overhang),
            right: overhang.max(14.0),
            top: 10.0 + LINE * self.title.len() as f64,
            bottom: self.x_ticks_depth() + room_for(self.x.label(&self.x_ticks)) + 6.0,
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Area) {
        if self.panel.is_gap() {
            return;
        }
        let plane = Plane { x: &self.x, y: &self.y, area };
        self.draw_grid(canvas, &plane);
        for series in &self.panel.series {
            plane.draw(canvas, series);
        }
        self.draw_axes(canvas, &plane);

        let (centre, middle) = (area.left + area.width / 2.0, area.top + area.height / 2.0);
        for (above, line) in self.title.iter().rev().enumerate() {
            let y = area.top - 14.0 - LINE * above as f64;
            canvas.text((centre, y), Label::new(line, TITLE_SIZE, Anchor::Middle));
        }
        let label = elided(&self.x.label(&self.x_ticks), LABEL_SIZE, area.width);
        let y = area.bottom() + self.x_ticks_depth() + 12.0;
        canvas.text((centre, y), Label::new(&label, LABEL_SIZE, Anchor::Middle));
        let label = elided(&self.y.label(&self.y_ticks), LABEL_SIZE, area.height + 30.0);
        let x = area.left - TICK_ROOM - widest(&self.y_ticks) - 13.0;
        canvas.text((x, middle), Label::new(&label, LABEL_SIZE, Anchor::Middle).upright());
    }

    fn draw_grid(&self, canvas: &mut Canvas, plane: &Plane) {
        const FAINT: Rgb = Rgb(0xececec);
        let area = plane.area;
        for &(value, _) in &self.x_ticks.labelled {
            rule(canvas, (plane.x(value), area.top), (0.0, area.height), FAINT);
        }
        for &(value, _) in &self.y_ticks.labelled {
            rule(canvas, (area.left, plane.y(value)), (area.width, 0.0), FAINT);
        }
    }

    fn draw_axes(&self, canvas: &mut Canvas, plane: &Plane) {
        let (left, bottom) = (plane.area.left, plane.area.bottom());
        rule(canvas, (left, bottom), (plane.area.width, 0.0), INK);
        rule(canvas, (left, bottom), (0.0, -plane.area.height), INK);
        self.x_ticks.minor.iter().for_each(|&value| rule(canvas, (plane.x(value), bottom), (0.0, 2.0), INK));
        self.y_ticks.minor.iter().for_each(|&value| rule(canvas, (left, plane.y(value)), (-2.0, 0.0), INK));
        for (value, text) in &self.x_ticks.labelled {
            let x = plane.x(*value);
            rule(canvas, (x, bottom), (0.0, 4.0), INK);
            if self.x_ticks_are_upright {
                canvas.text((x, bottom + TICK_ROOM), Label::new(text, TICK_SIZE, Anchor::End).upright());
            } else {
                canvas.text((x, bottom + TICK_ROOM + 6.0), Label::new(text, TICK_SIZE, Anchor::Middle));
            }
        }
        for (value, text) in &self.y_ticks.labelled {
            let y = plane.y(*value);
            rule(canvas, (left, y), (-4.0, 0.0), INK);
            canvas.text((left - TICK_ROOM, y), Label::new(text, TICK_SIZE, Anchor::End));
        }
    }
}

/// A horizontal or vertical line, as a rectangle so that its ends are square.
fn rule(canvas: &mut Canvas, (x, y): (f64, f64), (across, down): (f64, f64), colour: Rgb) {
    let Area { left, top, width, height } = Area::between((x, y), (x + across, y + down));
    canvas.rectangle(Area { left: left - 0.5, top: top - 0.5, width: width + 1.0, height: height + 1.0 }, colour, 1.0);
}
