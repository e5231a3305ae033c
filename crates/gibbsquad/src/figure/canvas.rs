//! Drawing in pixels: the only file that knows kuva.

use kuva::RasterBackend;
use kuva::backend::svg::SvgBackend;
use kuva::render::color::Color;
pub(super) use kuva::render::render::TextAnchor as Anchor;
use kuva::render::render::{PathData, Primitive, Scene, build_path};
use kuva::render::render_utils::wrap_text;

pub(super) type Point = (f64, f64);

pub(super) const INK: Rgb = Rgb(0x222222);

#[derive(Clone, Copy)]
pub(super) enum Format {
    Svg,
    Png,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rgb(pub u32);

impl Rgb {
    /// As it looks over white at this opacity.
    pub fn faded(self, opacity: f64) -> Self {
        let fade = |channel: u8| (255.0 - f64::from(255 - channel) * opacity).round() as u8;
        Self(u32::from_be_bytes(self.0.to_be_bytes().map(fade)) & 0xff_ffff)
    }
}

impl From<Rgb> for Color {
    fn from(colour: Rgb) -> Self {
        let [_, red, green, blue] = colour.0.to_be_bytes();
        Self::Rgb(red, green, blue)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pen {
    pub colour: Rgb,
    pub width: f64,
    pub is_dashed: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Area {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    pub fn between(a: Point, b: Point) -> Self {
        Self { left: a.0.min(b.0), top: a.1.min(b.1), width: (a.0 - b.0).abs(), height: (a.1 - b.1).abs() }
    }

    pub fn right(self) -> f64 {
        self.left + self.width
    }

    pub fn bottom(self) -> f64 {
        self.top + self.height
    }

    pub fn nearest(self, (x, y): Point) -> Point {
        (x.clamp(self.left, self.right()), y.clamp(self.top, self.bottom()))
    }

    pub fn holds(self, point: Point) -> bool {
        distance(point, self.nearest(point)) < 0.01
    }
}

fn distance(a: Point, b: Point) -> f64 {
    ((a.0 - b.0) * (a.0 - b.0) + (a.1 - b.1) * (a.1 - b.1)).sqrt()
}

pub(super) fn along(a: Point, b: Point, share: f64) -> Point {
    (a.0 + share * (b.0 - a.0), a.1 + share * (b.1 - a.1))
}

pub(super) struct Label<'a> {
    text: &'a str,
    size: u32,
    anchor: Anchor,
    degrees: Option<f64>,
}

impl<'a> Label<'a> {
    pub fn new(text: &'a str, size: u32, anchor: Anchor) -> Self {
        Self { text, size, anchor, degrees: None }
    }

    /// Turned to read upwards.
    pub fn upright(self) -> Self {
        Self { degrees: Some(-90.0), ..self }
    }
}

pub(super) struct Canvas(Scene);

impl Canvas {
    pub fn new() -> Self {
        let mut scene = Scene::new(0.0, 0.0);
        scene.font_family = Some("DejaVu Sans, Helvetica, Arial, sans-serif".to_owned());
        Self(scene)
    }

    pub fn resize(&mut self, width: f64, height: f64) {
        (self.0.width, self.0.height) = (width.ceil(), height.ceil());
    }

    pub fn encode(&self, format: Format) -> Result<Vec<u8>, String> {
        match format {
            Format::Svg => Ok(SvgBackend::new().render_scene(&self.0).into_bytes()),
            Format::Png => RasterBackend::new().with_scale(2.0).render_scene(&self.0),
        }
    }

    /// One line of text, whose letters are centred on the point in their height.
    pub fn text(&mut self, (x, y): Point, Label { text, size, anchor, degrees }: Label) {
        let to_baseline = 0.36 * f64::from(size);
        let (x, y) = if degrees.is_some() { (x + to_baseline, y) } else { (x, y + to_baseline) };
        // XML forbids these characters, and kuva reads `$…$` as mathematics.
        let content = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
        let content = content.replace('$', "\\$");
        if !content.is_empty() {
            let color = Some(INK.into());
            self.0.add(Primitive::Text { x, y, content, size, anchor, rotate: degrees, bold: false, color });
        }
    }

    pub fn dot(&mut self, (cx, cy): Point, r: f64, colour: Rgb, opacity: f64) {
        let (fill, fill_opacity) = (colour.into(), (opacity < 1.0).then_some(opacity));
        self.0.add(Primitive::Circle { cx, cy, r, fill, fill_opacity, stroke: None, stroke_width: None });
    }

    pub fn rectangle(&mut self, area: Area, colour: Rgb, opacity: f64) {
        let Area { left: x, top: y, width, height } = area;
        let (fill, opacity) = (colour.into(), (opacity < 1.0).then_some(opacity));
        self.0.add(Primitive::Rect { x, y, width, height, fill, stroke: None, stroke_width: None, opacity });
    }

    /// The part of a polygon that lies within `area`.
    pub fn polygon(&mut self, corners: &[Point], area: Area, colour: Rgb, opacity: f64) {
        let Area { left: x, top: y, width, height } = area;
        let id = format!("clip{}", self.0.defs.len());
        let outline = format!(r#"<rect x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}"/>"#);
        self.0.defs.push(format!(r#"<clipPath id="{id}">{outline}</clipPath>"#));
        self.0.add(Primitive::ClipStart { x, y, width, height, id });
        self.0.add(Primitive::Path(Box::new(PathData {
            d: build_path(corners) + "Z",
            fill: Some(colour.into()),
            stroke: Color::None,
            stroke_width: 0.0,
            opacity: Some(opacity),
            stroke_dasharray: None,
        })));
        self.0.add(Primitive::ClipEnd);
    }

    pub fn line(&mut self, points: &[Point], pen: Pen) {
        // kuva's PNG restarts the dashes at every point, which makes a curve look solid.
        for points in if pen.is_dashed { dashes(points, 3.0 + 1.5 * pen.width) } else { vec![points.to_vec()] } {
            let (stroke, stroke_width) = (pen.colour.into(), pen.width);
            self.0.add(Primitive::PolyLine { points, stroke, stroke_width, stroke_dasharray: None });
        }
    }
}

/// Every other piece of this length along the line.
fn dashes(points: &[Point], length: f64) -> Vec<Vec<Point>> {
    let mut pieces = Vec::new();
    let mut piece = Vec::from_iter(points.first().copied());
    let mut left = length;
    for pair in points.windows(2) {
        let whole = distance(pair[0], pair[1]);
        while left < whole {
            let cut = along(pair[0], pair[1], left / whole);
            piece.push(cut);
            pieces.push(std::mem::replace(&mut piece, vec![cut]));
            left += length;
        }
        piece.push(pair[1]);
        left -= whole;
    }
    pieces.into_iter().chain([piece]).step_by(2).collect()
}

/// A slightly generous width in DejaVu Sans, whose metrics kuva keeps to itself.
pub(super) fn text_width(text: &str, size: u32) -> f64 {
    let ems = |character| match character {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | '|' | ' ' => 0.32,
        'f' | 'r' | 't' | '(' | ')' | '[' | ']' | '-' | '/' | '¹' | '²' | '³' | '⁰'..='⁻' => 0.43,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' => 1.0,
        'A'..='Z' | '−' | '×' | '+' | '=' | '<' | '>' | '&' | '#' => 0.8,
        _ => 0.64,
    };
    text.chars().map(ems).sum::<f64>() * f64::from(size)
}

/// The text, without its middle if it is too wide: names tend to differ at their ends.
pub(super) fn elided(text: &str, size: u32, width: f64) -> String {
    let whole = text_width(text, size);
    if whole <= width {
        return text.to_owned();
    }
    let characters: Vec<char> = text.chars().collect();
    let shortened = |half: usize| -> String {
        characters[..half].iter().chain(&['…']).chain(&characters[characters.len() - half..]).collect()
    };
    let most = (characters.len() as f64 * width / whole / 2.0) as usize;
    (0..=most).rev().map(shortened).find(|short| text_width(short, size) <= width).unwrap_or_default()
}

/// A title as at most three lines.
pub(super) fn wrapped(text: &str, size: u32, width: f64) -> Vec<String> {
    if text.is_empty() {
        return Vec::new();
    }
    let whole = text_width(text, size);
    let per_line = 0.92 * text.chars().count() as f64 * width / whole;
    let mut lines = if whole <= width { vec![text.to_owned()] } else { wrap_text(text, per_line as usize) };
    if lines.len() > 3 {
        let rest = lines.split_off(2).join(" ");
        lines.push(rest);
    }
    lines.iter().map(|line| elided(line, size, width)).collect()
}
