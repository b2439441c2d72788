//! A placement as GeoJSON: a point for each chosen site and demand point, and a line for each assignment.

use serde_json::{Value, json};

use super::Entry;
use super::record::{Assignment, Detail};

pub const SIGNATURE: &str = "{\"type\":\"FeatureCollection\",\"generator\":\"emplace\",";

fn feature(shape: &str, coordinates: Value, properties: Value) -> String {
    let geometry = json!({ "type": shape, "coordinates": coordinates });
    json!({ "type": "Feature", "geometry": geometry, "properties": properties }).to_string()
}

/// `None` unless the problem has longitudes and latitudes.
pub fn document(entry: &Entry, detail: &Detail) -> Option<String> {
    let (geography, sites) = (detail.geography.as_ref()?, &entry.row.sites);
    let mut features = Vec::new();
    for (at, (id, position)) in sites.iter().zip(&geography.sites).enumerate() {
        let Some(position) = position else { continue };
        let mut properties = detail.loads.get(at).map_or_else(|| json!({}), |load| json!(load));
        (properties["kind"], properties["id"]) = (json!("site"), json!(id));
        features.push(feature("Point", json!(position), properties));
    }
    for (Assignment(id, weight, service), position) in detail.assignments.iter().zip(&geography.demand) {
        let Some(position) = position else { continue };
        let (site, distance) = service.unzip();
        let properties = |kind: &str| {
            let site = site.and_then(|site| sites.get(site));
            json!({ "kind": kind, "id": id, "site": site, "distance": distance, "weight": weight })
        };
        features.push(feature("Point", json!(position), properties("demand")));
        if let Some(Some(origin)) = site.and_then(|site| geography.sites.get(site)) {
            features.push(feature("LineString", json!([origin, position]), properties("assignment")));
        }
    }
    Some(format!("{SIGNATURE}\"name\":{},\"features\":[\n{}\n]}}\n", json!(entry.name), features.join(",\n")))
}
