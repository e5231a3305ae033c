//! Figures, checked through their SVG.

use gibbsquad::figure::{Colour, Figure, Panel, Series, check_format};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::fails;

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn svg(panels: Vec<Panel>) -> String {
    String::from_utf8(Figure::new(panels, 2).render("figure.svg".as_ref()).unwrap()).unwrap()
}

fn texts(svg: &str) -> Vec<&str> {
    svg.split("</text>")
        .filter_map(|before| before.rsplit_once('>'))
        .map(|(_, text)| text)
        .filter(|text| !text.is_empty())
        .collect()
}

/// An attribute's value in each element of one kind.
fn numbers(svg: &str, element: &str, attribute: &str) -> Vec<f64> {
    let value = |tag: &str| tag.split_once(&format!(" {attribute}=\""))?.1.split_once('"')?.0.parse().ok();
    svg.split('<').filter(|tag| tag.starts_with(element)).filter_map(value).collect()
}

fn dots(x: &[f64]) -> Panel {
    Panel::new("x", "").y_categories(vec![String::new()]).with(Series::points(x, &vec![0.0; x.len()]))
}

#[test]
fn the_extension_chooses_the_format() {
    let figure = Figure::new(vec![dots(&[1.0])], 1);
    assert!(figure.render("a.PNG".as_ref()).unwrap().starts_with(b"\x89PNG"));
    assert!(figure.render("a.svg".as_ref()).unwrap().starts_with(b"<svg"));
    fails(figure.render("a.pdf".as_ref()), "a.pdf: a plot's name must end in .svg or .png");
    fails(check_format("svg".as_ref()), ".svg or .png");
    fails(Figure::new(vec![dots(&[]); 401], 20).render("a.png".as_ref()), "limit of 400 panels");
}

#[test]
fn ticks_are_readable_at_any_scale() {
    let labels = |panel| texts(&svg(vec![panel])).join("|");
    assert_eq!(labels(dots(&[0.1, 0.3])), "0.10|0.15|0.20|0.25|0.30|x");
    assert_eq!(labels(dots(&[1.0001, 1.0005])), "1.0001|1.0002|1.0003|1.0004|1.0005|x");
    assert_eq!(labels(dots(&[1e9 - 1.0, 1e9 + 1.0])), "−1.0|−0.5|0.0|0.5|1.0|x − 1000000000");
    assert_eq!(labels(dots(&[0.0, 4e-320])), "0|10|20|30|40|x (×1e-321)");
    assert_eq!(labels(dots(&[f64::MIN, f64::MAX])), "−100|0|100|x (×1e306)");
    assert!(labels(dots(&[-1.0, 0.0, 10.0, 1000.0]).log_x()).starts_with("10|"));
    assert_eq!(labels(dots(&[0.001, 0.02]).log_x()), "0.001|0.002|0.005|0.01|0.02|x");
    assert_eq!(labels(dots(&[1e-7, 2e-6]).log_x()), "1e-7|2e-7|5e-7|1e-6|2e-6|x");
    let mut days = dots(&[0.0, 80.0 * 86_400.0]);
    days.x.is_time = true;
    assert!((3..=7).contains(&labels(days.clone()).matches("197").count()), "{}", labels(days));
}

#[test]
fn the_same_figure_gives_the_same_file() {
    assert_eq!(svg(vec![dots(&[1.0]); 2]), svg(vec![dots(&[1.0]); 2]));
}

#[test]
fn values_are_placed_in_proportion_or_left_out() {
    let x = numbers(&svg(vec![dots(&[1e9, f64::NAN, 1e9 + 1.0, f64::INFINITY, 1e9 + 4.0])]), "circle", "cx");
    assert!(x.len() == 3 && ((x[1] - x[0]) / (x[2] - x[0]) - 0.25).abs() < 1e-3, "{x:?}");
}

#[test]
fn text_is_literal() {
    let svg = svg(vec![dots(&[]).title("$a^2$ \\$ <b>&\u{1b}_c_")]);
    assert!(texts(&svg).contains(&"$a^2$ \\$ &lt;b&gt;&amp; _c_"), "{svg}");
}

#[test]
fn a_shared_legend_is_drawn_once() {
    let panel =
        |colour| Panel::new("", "").with(Series::points(&[0.0, 1.0], &[0.0, 1.0]).label("nodes").colour(colour));
    let count = |svg: &str| texts(svg).iter().filter(|&&text| text == "nodes").count();
    let shared = svg(vec![panel(Colour::Black), panel(Colour::Black)]);
    assert_eq!((count(&shared), count(&svg(vec![panel(Colour::Black), panel(Colour::Grey)]))), (1, 2));
}

fn awkward() -> impl Strategy<Value = f64> + Clone {
    let finite = [0.0, 1.0, 1.0 + f64::EPSILON, -2.5, 1e9, 1e9 + 1.0, 1e-320, 5e-324, 1e308, f64::MAX, f64::MIN];
    select([&finite[..], &[f64::NAN, f64::INFINITY, f64::NEG_INFINITY]].concat())
}

fn awkward_panel() -> impl Strategy<Value = Panel> {
    let slice = || vec(awkward(), 0..4);
    let data = (slice(), slice(), vec(awkward(), 0..10), slice(), awkward());
    (data, 0..10_usize, any::<[bool; 4]>()).prop_map(|((x, y, z, w, a), kind, [log_x, log_y, is_fixed, is_dashed])| {
        let series = match kind {
            0 => Series::line(&x, &y),
            1 => Series::line_with_markers(&x, &y).size(a),
            2 => Series::points(&x, &y).opacity(a),
            3 => Series::band(&x, &y, &z),
            4 => Series::error_bars(&x, &y, &z, &w),
            5 => Series::horizontal_bars(&y, &x, &z, &w),
            6 => Series::histogram(&x, &y),
            8 => Series::bars(&x),
            7 => Series::shade(&x, &y, &z),
            _ => Series::contour(&x, &y, &z, a),
        };
        let mut panel = Panel::new("x", "y").with(if is_dashed { series.dashed() } else { series }.label("label"));
        panel = if log_x { panel.log_x() } else { panel };
        panel = if log_y { panel.log_y() } else { panel };
        if is_fixed { panel.y_range(a, w.first().copied().unwrap_or(a)) } else { panel }
    })
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn awkward_values_give_finite_coordinates(panel in awkward_panel()) {
        let svg = svg(vec![panel]);
        prop_assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
    }
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn awkward_values_rasterise(panels in vec(awkward_panel(), 0..40), columns in 0..7_usize) {
        prop_assert!(Figure::new(panels, columns).render("a.png".as_ref()).unwrap().starts_with(b"\x89PNG"));
    }
}
