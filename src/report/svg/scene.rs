//! Renders a scene as a still picture.

use super::canvas::{Canvas, INNER, LETTER, MARGIN, Short, WIDTH, outline};
use crate::report::scene::style::{Shape, Style, colour};
use crate::report::scene::{Bar, Grid, Ground, Labels, Layer, Picture, Ramp, Scene, Spot};
use crate::report::text::{abridged, figure, round_step};

/// A scene's radii suit a page, which is wider than the canvas.
const SHRINK: f64 = 0.75;
const LARGEST_CELL: f64 = 48.0;
/// More would hide the map.
const MOST_LABELS: usize = 25;
const MOST_LETTERS: usize = 20;

pub fn draw(canvas: &mut Canvas, scene: &Scene) {
    match scene {
        Scene::Picture(picture) => draw_picture(canvas, picture),
        Scene::Bars(charts) => charts.iter().for_each(|(title, bars)| draw_bars(canvas, title, bars)),
    }
}

fn draw_bars(canvas: &mut Canvas, title: &str, bars: &[Bar]) {
    canvas.heading(title);
    let room = |text: fn(&Bar) -> &String| {
        bars.iter().map(|bar| text(bar).chars().count()).max().unwrap_or(0).min(MOST_LETTERS) as f64 * LETTER
            + 8.0
    };
    let left = MARGIN + room(|bar| &bar.0).max(70.0);
    let track = WIDTH - MARGIN - left - room(|bar| &bar.1);
    for Bar(label, figure, blocks) in bars {
        let (top, end) = (canvas.top, blocks.iter().map(|block| block.1).fold(0.0, f64::max) * track);
        canvas.text((left - 8.0, top + 12.0), r#"text-anchor="end""#, &abridged(label, MOST_LETTERS));
        for &(style, share) in blocks {
            canvas.rectangle(style, (left, top), (share * track, 15.0));
            canvas.explain(style, style.meaning);
        }
        canvas.text((left + end + 6.0, top + 12.0), "", figure);
        canvas.top += 21.0;
    }
    canvas.top += 8.0;
}

fn draw_picture(canvas: &mut Canvas, picture: &Picture) {
    // A grid has its numbers above and to the left, and a map has its scale below.
    let (side, above, below) = if picture.grid.is_some() { (26.0, 16.0, 4.0) } else { (18.0, 26.0, 38.0) };
    let (size, most) = (picture.size, if picture.grid.is_some() { LARGEST_CELL } else { f64::MAX });
    let zoom = ((INNER - 2.0 * side) / size.0.max(size.1).max(1.0)).min(most);
    let (top, height) = (canvas.top, above + size.1 * zoom + below);
    let corner = ((WIDTH - size.0 * zoom) / 2.0, top + above);
    let at = |(x, y): Spot| (corner.0 + x * zoom, corner.1 + y * zoom);
    picture.layers.iter().rev().for_each(|layer| canvas.explain(layer.style, layer.style.meaning));

    // An inner picture clips the streets to the frame.
    let [x, y, high] = [corner.0 - MARGIN, above, height].map(Short);
    write!(canvas, r#"<svg x="{MARGIN}" y="{top}" width="{INNER}" height="{high}">"#);
    write!(canvas, r#"<g transform="translate({x} {y})scale({})">"#, zoom as f32);
    for ground in &picture.ground {
        let (Ground::Path(style, _) | Ground::Cells(style, ..)) = *ground;
        match (ground, &picture.grid) {
            (Ground::Path(_, path), _) => canvas.path(style, path, zoom),
            (&Ground::Cells(_, symbol, _, ink), Some(grid)) => {
                draw_cells(canvas, grid, style, symbol, ink, zoom)
            }
            (Ground::Cells(..), None) => {}
        }
        canvas.explain(style, style.meaning);
    }
    write!(canvas, "</g></svg>");
    canvas.top += height + 4.0;
    if let Some(grid) = &picture.grid {
        number_lines(canvas, grid, size, corner, zoom);
    }
    if let Some((step, metres)) = picture.scale {
        canvas.rectangle(Style::line(colour::RULE, 1.0, ""), (MARGIN, top), (INNER, height));
        scale_bar(canvas, step / zoom, metres);
    }

    let heaviest = if picture.room > 0.0 { (picture.room * zoom * SHRINK).clamp(2.5, 11.0) } else { 9.0 };
    let growth = if picture.grid.is_some() { (zoom / 26.0).max(SHRINK) } else { SHRINK };
    for Layer { style, radius, marks, .. } in &picture.layers {
        let radius = |share: f32| radius.map_or(heaviest * f64::from(share).max(0.4), |own| own * growth);
        let outlines = marks.iter().map(|mark| outline(style.shape, at(mark.spot), radius(mark.share)));
        canvas.path(*style, &outlines.collect::<String>(), 1.0);
    }
    let labelled = || picture.layers.iter().rev().filter(|layer| layer.labels != Labels::Never);
    let are_few = labelled().map(|layer| layer.marks.len()).sum::<usize>() <= MOST_LABELS;
    let marks =
        labelled().filter(|layer| are_few || layer.labels == Labels::Always).flat_map(|layer| &layer.marks);
    // On a grid the numbers of the rows and columns say the same, and hide no cell.
    let marks: Vec<_> =
        marks.filter(|_| picture.grid.is_none()).map(|mark| (&*mark.name, at(mark.spot))).collect();
    label(canvas, if marks.len() <= MOST_LABELS { &marks } else { &[] });
    picture.ramp.iter().for_each(|ramp| draw_ramp(canvas, ramp));
    picture.credit.iter().for_each(|credit| canvas.note(credit.join(", ")));
    picture.notes.iter().for_each(|note| canvas.note(note));
}

fn draw_cells(canvas: &mut Canvas, grid: &Grid, style: Style, symbol: char, ink: Option<&str>, zoom: f64) {
    let squares: Vec<_> = grid.squares_of(symbol as u8).collect();
    let centres = || squares.iter().map(|&(row, column)| (f64::from(column) + 0.5, f64::from(row) + 0.5));
    let runs = squares.chunk_by(|first, next| (first.0, first.1 + 1) == *next);
    let path: String = match style.shape {
        Shape::Block => {
            runs.map(|run| format!("M{} {}h{2}v1h-{2}z", run[0].1, run[0].0, run.len())).collect()
        }
        shape => centres().map(|centre| outline(shape, centre, 0.46)).collect(),
    };
    canvas.path(style, &path, zoom);
    if let Some(ink) = ink {
        let size = (13.0 / zoom).min(0.6);
        write!(canvas, r#"<g fill="{ink}" font-size="{}" text-anchor="middle">"#, Short(size));
        centres().for_each(|(x, y)| canvas.text((x, y + size * 0.35), "", &symbol.to_string()));
        write!(canvas, "</g>");
    }
}

/// Numbers the rows and columns as ids do, since a file cannot be asked about a cell.
fn number_lines(canvas: &mut Canvas, grid: &Grid, size: Spot, (left, top): Spot, zoom: f64) {
    let (scale, (first_row, first_column)) = (f64::from(grid.scale), grid.corner);
    let last = f64::from(first_row.max(first_column)) + size.0.max(size.1) * scale;
    let every = round_step((6.0 + last.to_string().len() as f64 * LETTER) * scale / zoom).max(1.0) as usize;
    let numbered = |skipped: u32, squares: f64| {
        let (first, last) = (skipped as usize + 1, skipped as usize + (squares * scale) as usize);
        let numbers = (first.next_multiple_of(every)..=last).step_by(every);
        numbers.map(move |number| (((number - first) as f64 + 0.5) * zoom / scale, number.to_string()))
    };
    write!(canvas, r#"<g font-size="11" fill="{}" text-anchor="middle">"#, colour::GREY);
    numbered(first_column, size.0).for_each(|(x, number)| canvas.text((left + x, top - 5.0), "", &number));
    for (y, number) in numbered(first_row, size.1) {
        canvas.text((left - 5.0, top + y + 4.0), r#"text-anchor="end""#, &number);
    }
    write!(canvas, "</g>");
}

/// Each label goes above its mark, or below if that place is taken, or nowhere if both are.
fn label(canvas: &mut Canvas, marks: &[(&str, Spot)]) {
    let mut taken: Vec<_> = marks.iter().map(|&(_, (x, y))| (x, y + 4.0, 6.0)).collect();
    write!(canvas, r##"<g text-anchor="middle" font-weight="bold" font-size="12" stroke="#fff" "##);
    write!(canvas, r#"stroke-width="3" stroke-linejoin="round" paint-order="stroke">"#);
    for &(name, (x, y)) in marks {
        let label = abridged(name, MOST_LETTERS);
        let half = label.chars().count() as f64 * LETTER * 0.53;
        let x = x.min(WIDTH - MARGIN - half).max(MARGIN + half);
        let is_free = |y: &f64| {
            taken.iter().all(|other| (other.0 - x).abs() > half + other.2 || (other.1 - y).abs() > 13.0)
        };
        if let Some(y) = [y - 11.0, y + 20.0].into_iter().find(is_free) {
            canvas.text((x, y), "", &label);
            taken.push((x, y, half));
        }
    }
    write!(canvas, "</g>");
}

fn scale_bar(canvas: &mut Canvas, per_pixel: f64, metres: bool) {
    let length = round_step(per_pixel * 40.0);
    let (left, y, width) = (MARGIN + 10.0, canvas.top - 13.0, (length / per_pixel).min(INNER / 2.0));
    canvas.path(
        Style::line(colour::INK, 1.0, ""),
        &format!("M{left} {}v4h{}v-4", Short(y - 4.0), Short(width)),
        1.0,
    );
    let label = match (metres, length >= 1000.0) {
        (true, true) => format!("{} km", figure(length / 1000.0, 3)),
        (true, false) => format!("{} m", figure(length, 3)),
        (false, _) => format!("{} in units of x and y", figure(length, 3)),
    };
    canvas.text((left + width + 6.0, y + 1.0), r#"font-size="11""#, &label);
}

fn draw_ramp(canvas: &mut Canvas, Ramp { title, colours, exact }: &Ramp) {
    let (title, top) = (abridged(title, MOST_LETTERS), canvas.top + 8.0);
    let left = MARGIN + title.chars().count() as f64 * LETTER + 6.0;
    let swatch = ((WIDTH - MARGIN - left) / colours.len() as f64).min(if *exact { 32.0 } else { 56.0 });
    let all_fit = colours.iter().all(|(_, from)| from.len() as f64 * 6.5 < swatch);
    canvas.text((MARGIN, top + 11.0), "", &title);
    for (at, (fill, from)) in (0..).zip(colours) {
        let x = left + swatch * f64::from(at);
        canvas.rectangle(Style::of(Shape::Block, fill, colour::RULE, 1.0), (x, top), (swatch, 13.0));
        if all_fit || at % 2 == 0 {
            let x = if *exact { x + swatch / 2.0 } else { x };
            canvas.text((x, top + 26.0), r#"font-size="11" text-anchor="middle""#, from);
        }
    }
    canvas.top = top + 26.0;
}
