//! What the figures of estimates show, checked through their data.

use gibbsquad::figure::{Figure, Kind, Panel, Series};
use gibbsquad::*;

use crate::{close, draws, nodes, normal};

/// Output number k is (k + 1)·x for a standard normal x.
fn figure(names: Vec<String>, settings: &EstimateSettings) -> Figure {
    let nodes = nodes(&draws(normal(1, 4000, 1).rows()), 20);
    let output =
        |(name, factor): (String, u32)| (name, nodes.points().rows().map(|x| f64::from(factor) * x[0]).collect());
    let runs = Runs::new(names.into_iter().zip(1..).map(output).collect());
    let figure = plots::estimates(&estimate(&nodes, &runs, settings).unwrap());
    assert!(figure.render("a.png".as_ref()).is_ok());
    figure
}

fn series<'a>(panel: &'a Panel, name: &str) -> &'a Series {
    panel.series.iter().find(|series| series.name == name).unwrap()
}

fn grid(variable: &str, rows: usize, columns: usize) -> Vec<String> {
    (0..rows * columns).map(|k| format!("{variable}[{},{}]", k / columns, k % columns)).collect()
}

#[test]
fn a_fan_shows_the_posterior_on_its_dates_and_the_error_apart() {
    let names = ["y[2027-01-11]", "y[2027-01-01]", "y[2027-03-01]"].map(String::from).into();
    let figure = figure(names, &EstimateSettings::default());
    let [panel] = figure.panels() else { panic!() };
    let band = series(panel, "posterior, 5% to 95%");
    let error = series(panel, "error of the mean");
    assert!(panel.x.is_time);
    assert_eq!(band.x, [20_819.0, 20_829.0, 20_878.0].map(|day| day * 86_400.0));
    for (&upper, sd) in band.upper.iter().zip([2.0, 1.0, 3.0]) {
        close(upper / sd, 1.645, 0.06);
    }
    assert!(error.kind == Kind::ErrorBars && error.upper[0] - error.lower[0] < 0.25);
}

#[test]
fn shapes_decide_between_scenarios_shades_and_ranges() {
    let kinds = |names| {
        let figure = figure(names, &EstimateSettings::default());
        figure.panels().iter().map(|panel| (panel.series[0].kind, panel.series[0].x.len())).collect::<Vec<_>>()
    };
    assert_eq!(kinds(grid("y", 2, 30)), [(Kind::Band, 30)]);
    assert_eq!(kinds(grid("y", 30, 4)), [(Kind::Band, 30); 4]);
    assert_eq!(kinds(grid("S", 5, 5)), [(Kind::Shade, 5)]);
    assert_eq!(kinds(["y_1", "y_2", "y_4"].map(String::from).into()), [(Kind::Band, 3)]);
    for names in [["x_0.1", "x_0.25", "x_0.5"], ["t_-1", "t_0", "t_1"]] {
        assert_eq!(kinds(names.map(String::from).into()), [(Kind::Band, 3)]);
    }
    assert_eq!(kinds(["pm1", "pm10", "pm25"].map(String::from).into()).len(), 3);
    assert_eq!(kinds(["cost[a]", "cost[b]"].map(String::from).into()), [(Kind::Histogram, 31); 2]);
    let ranges = kinds((0..300).map(|k| format!("o{k}x")).collect());
    assert_eq!((ranges.len(), ranges.iter().map(|(_, points)| points / 3).sum()), (2, 300));
}

#[test]
fn a_scalar_shows_its_distribution_its_threshold_and_its_drivers() {
    let settings =
        EstimateSettings { probabilities: vec!["y>1".parse().unwrap()], drivers: true, ..Default::default() };
    let figure = figure(vec!["y".into()], &settings);
    let [distribution, drivers] = figure.panels() else { panic!() };
    let bars = series(distribution, "posterior");
    let middles = bars.x.windows(2).map(|bin| bin[0].midpoint(bin[1]));
    close(middles.zip(&bars.y).map(|(x, share)| share * x.abs()).sum(), 0.798, 0.04);
    assert_eq!(series(distribution, "threshold").x, [1.0, 1.0]);
    assert!(String::from_utf8(figure.render("a.svg".as_ref()).unwrap()).unwrap().contains("P(&gt;1) = 0.1"));
    assert!(drivers.y.categories == ["c0"] && drivers.series[0].x[0] > 0.99);
}
