//! All panels as one of kuva's figures.

use kuva::plot::legend::{LegendEntry, LegendPosition};
use kuva::render::figure::Figure as Grid;
use kuva::render::layout::{ComputedLayout, Layout};
use kuva::render::render::{Primitive, Scene};

use super::text::short;
use super::{Figure, Panel, layout, marks};

/// In pixels.
const MARGINS: f64 = 90.0;
const CATEGORY: f64 = 17.0;
const TALLEST: f64 = 1000.0;

pub(super) fn draw(figure: &Figure) -> Scene {
    let Figure { panels, columns, title } = figure;
    let (width, usual_height) = match columns {
        1 if panels.len() > 2 => (560.0, 170.0),
        1 => (560.0, 330.0),
        2 => (400.0, 250.0),
        3 => (330.0, 210.0),
        _ => (220.0, 170.0),
    };
    let height_of = |panel: &Panel| (CATEGORY * panel.y.categories.len() as f64).clamp(usual_height, TALLEST);
    let (plots, mut layouts): (Vec<_>, Vec<_>) =
        panels.iter().map(|panel| layout::of(panel, (width, height_of(panel)))).unzip();
    for layout in &mut layouts {
        layout.width = Some(width + MARGINS);
    }

    let mut grid = Grid::new(panels.len().div_ceil(*columns).max(1), *columns).with_cell_size(width + MARGINS, 0.0);
    let legends: Vec<Vec<LegendEntry>> = panels.iter().map(|panel| marks::legend(&panel.series)).collect();
    match shared(&legends) {
        Some(legend) => grid = grid.with_shared_legend().with_shared_legend_entries(legend.to_vec()),
        None => layouts = layouts.into_iter().zip(legends).map(with_own_legend).collect(),
    }
    // kuva takes a panel's margins out of its cell, so the axes of a row would not line up.
    for (row, (panels, layouts)) in panels.chunks(*columns).zip(layouts.chunks_mut(*columns)).enumerate() {
        let margins = layouts.iter().map(ComputedLayout::from_layout).map(|own| (own.margin_top, own.margin_bottom));
        let (top, bottom) = margins.fold((0.0_f64, 0.0_f64), |most, own| (most.0.max(own.0), most.1.max(own.1)));
        for layout in layouts {
            // It would stay at the foot of the cell.
            layout.x_label_offset = (0.0, ComputedLayout::from_layout(layout).margin_bottom - bottom - 4.0);
            layout.force_margin_top = Some(top);
            layout.force_margin_bottom = Some(bottom);
        }
        grid = grid.with_row_height(row, top + panels.iter().map(height_of).fold(0.0, f64::max) + bottom);
    }
    if !title.is_empty() {
        grid = grid.with_title(short(title, *columns * (width + MARGINS) as usize / 8)).with_title_size(14);
    }
    with_own_numbers(grid.with_spacing(6.0).with_plots(plots).with_layouts(layouts).render())
}

/// The legend of all panels that have one.
fn shared(legends: &[Vec<LegendEntry>]) -> Option<&[LegendEntry]> {
    let looks =
        |legend: &[LegendEntry]| legend.iter().map(|it| (it.label.clone(), it.color.clone())).collect::<Vec<_>>();
    let mut filled = legends.iter().filter(|legend| !legend.is_empty());
    let first = filled.next()?;
    filled.all(|other| looks(other) == looks(first)).then_some(first)
}

fn with_own_legend((layout, entries): (Layout, Vec<LegendEntry>)) -> Layout {
    if entries.is_empty() {
        return layout;
    }
    layout
        .with_legend_entries(entries)
        .with_legend_position(LegendPosition::OutsideBottomColumns)
        .with_legend_box(false)
}

/// kuva numbers its clip paths through the whole process, so the same figure would not give the same file.
fn with_own_numbers(mut scene: Scene) -> Scene {
    for (number, element) in scene.elements.iter_mut().enumerate() {
        if let Primitive::ClipStart { id, .. } = element {
            let old = format!("\"{}\"", std::mem::replace(id, format!("clip{number}")));
            for def in &mut scene.defs {
                *def = def.replace(&old, &format!("\"{id}\""));
            }
        }
    }
    scene
}
