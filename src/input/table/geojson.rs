//! GeoJSON point features as a sheet: `id`, `lon`, `lat` and a column for each property.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Sheet, header_key};
use crate::input::error::{Fault, quote};
use crate::input::file::DataFile;
use crate::input::number::Decimal;

/// Bounds the sheet, which would be quadratic if each feature had properties of its own.
const MOST_PROPERTIES: usize = 1_000;
/// Properties that would shadow the geometry.
const RESERVED: [&str; 9] = ["id", "x", "y", "lon", "long", "lng", "longitude", "lat", "latitude"];

/// The members of an object, each still as text, because parsing would turn the id `1.10` into 1.1.
type Members<'a> = BTreeMap<String, &'a RawValue>;

struct Feature<'a> {
    own: Members<'a>,
    properties: Members<'a>,
}

fn parsed<'a, T: Deserialize<'a>>(members: &Members<'a>, name: &str) -> Option<T> {
    serde_json::from_str(members.get(name)?.get()).ok()
}

fn features(text: &str) -> Result<Vec<Feature<'_>>, Fault> {
    let whole: &RawValue = serde_json::from_str(text)
        .map_err(|error| Fault::new(error.line(), format!("not valid JSON: {error}")))?;
    let members = |object| serde_json::from_str::<Members>(RawValue::get(object)).unwrap_or_default();
    let document = members(whole);
    let objects = match (parsed::<&str>(&document, "type"), parsed(&document, "features")) {
        (Some("Feature"), _) => vec![whole],
        (_, Some(features)) => features,
        _ => return Err(Fault::new(0, "GeoJSON must be a `FeatureCollection` of points")),
    };
    let feature = |own| Feature { properties: parsed(&own, "properties").unwrap_or_default(), own };
    Ok(objects.into_iter().map(members).map(feature).collect())
}

pub fn sheet(file: &DataFile) -> Result<Sheet, Fault> {
    let features = &features(&file.text)?;
    let names = features.iter().flat_map(|feature| feature.properties.keys());
    let mut properties: BTreeSet<&str> = names.map(String::as_str).collect();
    if properties.len() > MOST_PROPERTIES {
        return Err(Fault::new(
            0,
            format!("the features have more properties than the limit of {MOST_PROPERTIES}"),
        ));
    }
    let ids = ids(features, &properties);
    properties.retain(|name| !RESERVED.contains(&header_key(name).as_str()));
    let mut sheet = Sheet::default();
    sheet.file.clone_from(&file.label);
    sheet.decimal = file.decimal.or(Some(Decimal::Point));
    sheet.of_features = true;
    sheet.push_row(0, ["id", "lon", "lat"].into_iter().chain(properties.iter().copied()));
    for ((number, feature), id) in (1..).zip(features).zip(ids) {
        let geometry = parsed(&feature.own, "geometry").unwrap_or_default();
        let degrees =
            position(&geometry).map_err(|cause| Fault::new(0, format!("feature {number} {cause}")))?;
        let values = properties.iter().map(|&name| text(&feature.properties, name));
        let cells: Vec<String> = degrees.into_iter().map(Value::to_string).chain(values).collect();
        sheet.push_row(number, [&id].into_iter().chain(&cells).map(String::as_str));
    }
    Ok(sheet)
}

/// The `id` property, else the features' own ids, else distinct `name`s, else numbers from 1.
fn ids(features: &[Feature], properties: &BTreeSet<&str>) -> Vec<String> {
    let property = |wanted: &str| -> Option<Vec<String>> {
        let name = properties.iter().find(|name| name.eq_ignore_ascii_case(wanted))?;
        Some(features.iter().map(|feature| text(&feature.properties, name)).collect())
    };
    let given = |ids: &Vec<String>| ids.iter().any(|id| !id.is_empty());
    let distinct =
        |ids: &Vec<String>| ids.iter().filter(|id| !id.is_empty()).collect::<HashSet<_>>().len() == ids.len();
    (property("id").filter(given))
        .or_else(|| Some(features.iter().map(|feature| text(&feature.own, "id")).collect()).filter(given))
        .or_else(|| property("name").filter(distinct))
        .unwrap_or_else(|| (1..=features.len()).map(|number| number.to_string()).collect())
}

fn position(geometry: &Value) -> Result<[&Value; 2], String> {
    let coordinates = &geometry["coordinates"];
    let point = match geometry["type"].as_str() {
        Some("Point") => coordinates,
        Some("MultiPoint") if coordinates[1].is_null() => &coordinates[0],
        Some(kind) => return Err(format!("is a {}, not a `Point`; export centroids instead", quote(kind))),
        None => return Err("has no geometry".to_owned()),
    };
    let pair = [&point[0], &point[1]];
    if pair.iter().all(|number| number.is_number()) {
        Ok(pair)
    } else {
        Err("lacks two numbers in `coordinates`".to_owned())
    }
}

fn text(members: &Members, name: &str) -> String {
    match members.get(name).map(|value| value.get()) {
        None | Some("null") => String::new(),
        Some(written) => parsed::<String>(members, name).as_deref().unwrap_or(written).trim().to_owned(),
    }
}
