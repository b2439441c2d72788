//! A placement as GeoJSON: a point for each chosen site and demand point, and a line for each assignment.

use serde_json::{Value, json};

use super::columns::{assignment_table, load_table};
use super::detail::{Detail, Position};
use super::entry::Entry;
use super::json::objects;

pub const SIGNATURE: &str = "{\"type\":\"FeatureCollection\",\"generator\":\"emplace\",";

fn feature(shape: &str, coordinates: Value, properties: Value) -> String {
    let geometry = json!({ "type": shape, "coordinates": coordinates });
    json!({ "type": "Feature", "geometry": geometry, "properties": properties }).to_string()
}

/// Some sources count longitudes up to 360.
fn wrapped([longitude, latitude]: Position) -> Position {
    [
        if longitude.abs() <= 180.0 { longitude } else { (longitude + 180.0).rem_euclid(360.0) - 180.0 },
        latitude,
    ]
}

/// The shorter way between two positions, cut at the antimeridian as RFC 7946 asks, lest a map draw it
/// round the world. Parts of no length are left out, since GIS programs call them invalid.
fn segments(from: Position, to: Position) -> Vec<[Position; 2]> {
    let (from, to) = (wrapped(from), wrapped(to));
    let mut parts = if (to[0] - from[0]).abs() <= 180.0 {
        vec![[from, to]]
    } else {
        let edge = 180f64.copysign(from[0]);
        let (before, after) = ((edge - from[0]).abs(), (edge + to[0]).abs());
        let latitude =
            if after == 0.0 { to[1] } else { from[1] + (to[1] - from[1]) * before / (before + after) };
        vec![[from, [edge, latitude]], [[-edge, latitude], to]]
    };
    parts.retain(|[start, end]| start != end);
    parts
}

/// A row of a CSV table as properties, with its column `id_column` named `id`.
fn properties(mut row: Value, id_column: &str) -> Value {
    row["id"] = row.as_object_mut().and_then(|row| row.remove(id_column)).unwrap_or_default();
    row
}

/// `None` unless the problem has longitudes and latitudes.
pub fn document(entry: &Entry, detail: Detail) -> Option<String> {
    let (geography, row) = (detail.geography?, &entry.row);
    let mut features = Vec::new();
    let mut add = |kind: &str, shape: &str, coordinates: Value, mut properties: Value| {
        properties["kind"] = json!(kind);
        features.push(feature(shape, coordinates, properties));
    };
    let named = |id: &str| json!({ "id": id, "label": row.label_of(id) });
    let mut loads = objects(load_table(row, detail.loads).without(&["x", "y"]));
    for (at, (id, position)) in row.sites.iter().zip(&geography.sites).enumerate() {
        let mut site = loads.next().map_or_else(|| named(id), |load| properties(json!(load), "site"));
        site["role"] = json!(row.role(at));
        position.iter().for_each(|&position| add("site", "Point", json!(wrapped(position)), site.clone()));
    }
    for (kind, sites) in [("closed", &geography.closed), ("rival", &geography.rivals)] {
        sites.iter().for_each(|(id, position)| add(kind, "Point", json!(wrapped(*position)), named(id)));
    }
    let servers: Vec<Option<usize>> =
        detail.assignments.iter().map(|part| part.2.map(|trip| trip.0)).collect();
    let parts = objects(assignment_table(row, detail.assignments)).zip(servers);
    for ((part, site), position) in parts.zip(&geography.demand) {
        let Some(position) = *position else { continue };
        let part = properties(json!(part), "demand");
        add("demand", "Point", json!(wrapped(position)), part.clone());
        let Some(&Some(origin)) = site.and_then(|site| geography.sites.get(site)) else { continue };
        match &segments(origin, position)[..] {
            [] => {}
            [whole] => add("assignment", "LineString", json!(whole), part),
            pieces => add("assignment", "MultiLineString", json!(pieces), part),
        }
    }
    Some(format!("{SIGNATURE}\"name\":{},\"features\":[\n{}\n]}}\n", json!(entry.name), features.join(",\n")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_take_the_short_way_and_have_a_length() {
        let cut = [[[179.0, 0.0], [180.0, 1.0]], [[-180.0, 1.0], [-177.0, 4.0]]];
        assert_eq!(segments([179.0, 0.0], [-177.0, 4.0]), cut);
        assert_eq!(segments([179.0, 0.0], [183.0, 4.0]), cut);
        assert_eq!(segments([-177.0, 4.0], [179.0, 0.0]), [[cut[1][1], cut[1][0]], [cut[0][1], cut[0][0]]]);
        assert_eq!(segments([180.0, 0.0], [-179.0, 1.0]), [[[-180.0, 0.0], [-179.0, 1.0]]]);
        assert_eq!(segments([179.0, 0.1], [-180.0, 0.3]), [[[179.0, 0.1], [180.0, 0.3]]]);
        assert_eq!(segments([180.0, 0.0], [-180.0, 1.0]), [[[180.0, 0.0], [180.0, 1.0]]]);
        assert!(
            segments([5.0, 5.0], [5.0, 5.0]).is_empty() && segments([180.0, 5.0], [-180.0, 5.0]).is_empty()
        );
    }
}
