//! Streets from a layer of lines, in any table format that has shapes.

use super::attributes::Attributes;
use super::map::Map;
use super::noding::{crossings, node};
use super::pieces::Pieces;
use super::settings::Settings;
use super::snap::Index;
use crate::input::context::Context;
use crate::input::description::{Crossings, StreetsKeys};
use crate::input::error::{Fault, counted};
use crate::input::file::DataFile;
use crate::input::table::{Header, Kind, LineFields, Shape, read_frame, wanted_headers};

/// What osmnx, Geofabrik, GDAL and most councils call the layer of streets in a file of several.
const LAYER_WORDS: &[&str] = &["edges", "roads", "streets", "lines"];

pub fn read(
    context: &mut Context,
    mut file: DataFile,
    keys: &StreetsKeys,
    settings: &Settings,
) -> Option<Map> {
    let (label, errors_before) = (file.label.clone(), context.error_count());
    file.options.layer_words = LAYER_WORDS;
    let wanted = wanted_headers(keys.source.mapping(), LineFields::FIELDS);
    let mut frame = read_frame(context, file, Header::Naming(&wanted))?;
    frame.lines_to_degrees(context)?;
    let shapes = frame.shapes.as_deref().unwrap_or_default();
    let line_count = shapes.iter().filter(|shape| matches!(shape, Shape::Lines(_))).count();
    if line_count == 0 {
        let cause = "there is no usable street: the file is not OpenStreetMap's, and has no lines";
        return context.refuse_in(&label, 0, cause);
    }
    let streets = Attributes::find(context, &frame, keys, settings)?.streets(context);
    let (mut lines, mut usable) = (Vec::new(), 0);
    for (row, (shape, street)) in shapes.iter().zip(streets).enumerate() {
        let Some(street) = street else { continue };
        match shape {
            Shape::Lines(parts) => {
                if let Some([x, y]) =
                    parts.iter().flatten().find(|[x, y]| !(x.abs() <= 360.0 && y.abs() <= 90.0))
                {
                    let cause = format!("({x}, {y}) is no longitude and latitude");
                    frame.origin.error(
                        context,
                        row,
                        format!("{cause}; if the layer is projected, give its `crs`"),
                    );
                    return None;
                }
                lines.extend(parts.iter().map(|line| (&line[..], street)));
                usable += 1;
            }
            Shape::Unusable(cause) if shape.is_faulty() => {
                frame.origin.error(
                    context,
                    row,
                    format!("the street {cause}; mend it, or leave it out with `where`"),
                );
            }
            Shape::Point(_) | Shape::Area(..) | Shape::Unusable(_) => {}
        }
    }
    let manner = settings.manner();
    if usable == 0 && context.error_count() == errors_before {
        let cause =
            format!("there is no usable street for travel {manner}: the class of each line forbids it");
        context.error_in(&label, 0, cause);
    }
    (context.error_count() == errors_before).then_some(())?;
    context.note(&label, format!("{usable} of {} may be used {manner}", counted(line_count, "line")));
    if line_count < shapes.len() {
        context.note(
            &label,
            format!("passed over for being no lines: {}", counted(shapes.len() - line_count, "feature")),
        );
    }
    let noded = node(lines.into_iter(), keys.crossings.choice() == Some(Crossings::Meet));
    let (map, mended) = context.accept(&label, noded.map_err(|cause| Fault::new(0, cause)))?;
    if mended > 0 {
        context.note(&label, format!("{} joined to a line within 1 m", counted(mended, "loose end")));
    }
    Some(map)
}

/// A layer that falls apart where its lines cross may have been drawn with no vertices at its junctions.
pub fn refuse_doubtful_crossings(
    context: &mut Context,
    label: &str,
    map: &Map,
    index: &Index,
    pieces: &Pieces,
) -> Option<()> {
    /// The share of the length that may lie outside the longest piece before crossings are looked at.
    const STRAY_SHARE: f64 = 0.5;
    let whole: f64 = pieces.metres.iter().sum();
    if pieces.metres.iter().any(|&metres| metres >= (1.0 - STRAY_SHARE) * whole) {
        return Some(());
    }
    // Among so many, a few are just bridges that lead to a scrap.
    let (mut parting, mut within) = (Vec::new(), 0);
    for [first, second] in crossings(map, index) {
        match pieces.of_segment[first.segment] == pieces.of_segment[second.segment] {
            true => within += 1,
            false => parting.push(first),
        }
    }
    let Some([x, y]) = parting.first().filter(|_| parting.len() > within).map(|spot| spot.position()) else {
        return Some(());
    };
    let cause = format!(
        "the streets fall into pieces that cross without a common vertex, as at ({x:.6}, {y:.6}); to `streets`, \
         add `crossings: meet` if those are junctions, or `crossings: pass` if they are bridges"
    );
    context.refuse_in(label, 0, cause)
}
