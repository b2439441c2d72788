//! The definitions of coordinate systems, by the registry and proj4wkt, and their arithmetic, by proj4rs.

use proj4rs::Proj;
use proj4rs::adaptors::transform_xy;

use super::{Conversion, Crs, Datum, Kind, Way, registry};
use crate::input::table::shape::Position;
use crate::input::unit::Unit;

/// The parser of well-known text recurses. Real definitions have a few dozen brackets.
const MOST_BRACKETS: usize = 200;

pub fn look_up(text: &str, code: Option<u32>) -> Crs {
    /// Esri's own codes start here.
    const ESRI: u32 = 37_000;
    match code.map(|code| (code, registry::system(code))) {
        Some((code, Some((datum, definition)))) => of_proj_string(
            &format!("{}:{code}", if code < ESRI { "EPSG" } else { "ESRI" }),
            definition,
            Some(datum),
        ),
        Some(_) => {
            Crs::not_known(text, "no such code of a map is known; for a new one, give its PROJ string or WKT")
        }
        None if text.contains('[') => of_wkt(text),
        None if text.starts_with("+proj=geocent") => {
            Crs::not_known(text, "it is geocentric, and has no map coordinates")
        }
        None if text.starts_with("+proj=") => {
            let datum = registry::datum_named("NAD27").filter(|_| text.contains("+datum=NAD27"));
            match parse(text) {
                Ok(_) => of_proj_string(text, text, datum),
                Err(cause) => Crs::not_known(text, &cause),
            }
        }
        None => Crs::not_known(text, "a system is named by its code, like `EPSG:31982` or `ESRI:102003`"),
    }
}

/// `datum` is a key of the registry.
fn of_proj_string(name: &str, definition: &str, datum: Option<&'static str>) -> Crs {
    let is_geographic = definition.contains("+proj=longlat") || definition.contains("+proj=latlong");
    let unit_terms = without(definition, |key| !matches!(key, "+units" | "+to_meter"));
    let unit = parse(&format!("+proj=merc +ellps=WGS84 {unit_terms}"))
        .ok()
        .and_then(|it| Unit::of_size(it.to_meter()));
    let says = |terms: &[&str]| terms.iter().any(|term| definition.contains(term));
    // Maps of the world on a sphere take their latitudes from WGS 84.
    let is_sphere = parse(definition).is_ok_and(|it| it.ellipse_parameters().0 == it.ellipse_parameters().1);
    // A shift of nothing, which proj4wkt adds, would move them by way of the Earth's centre.
    let is_no_shift = |term: &&str| {
        term.strip_prefix("+towgs84=").is_some_and(|by| by.split(',').all(|one| one.parse() == Ok(0.0)))
    };
    let definition =
        &definition.split(' ').filter(|term| !(is_sphere && is_no_shift(term))).collect::<Vec<_>>().join(" ");
    let datum = match datum.filter(|&datum| registry::shifts(datum).is_some()) {
        _ if is_sphere => Datum::AsDefined,
        Some(datum) => Datum::Registered(datum),
        None if says(&["+towgs84", "+datum", "+nadgrids", "+ellps=GRS80", "+ellps=WGS84"]) => {
            Datum::AsDefined
        }
        None => Datum::Unknown,
    };
    let kind = if is_geographic { Kind::Geographic } else { Kind::Projected(unit) };
    Crs { name: name.to_owned(), text: name.to_owned(), kind, datum, definition: Ok(definition.to_owned()) }
}

fn of_wkt(text: &str) -> Crs {
    // ArcGIS puts the system of heights after that of the map.
    let text = text.split(",VERTCS[").next().filter(|_| !text.starts_with("COMPD")).unwrap_or(text);
    let (name, upper) = (text.split('"').nth(1).unwrap_or(text), text.to_uppercase());
    let has = |keywords: &[&str]| keywords.iter().any(|keyword| upper.contains(keyword));
    let (is_projected, is_local) = (has(&["PROJCS[", "PROJCRS["]), has(&["LOCAL_CS[", "ENGCRS["]));
    let is_whole = text.ends_with(']') && text.matches('[').count() == text.matches(']').count();
    if !is_whole
        || text.matches(['[', '(']).count() > MOST_BRACKETS
        || !(is_projected || is_local || has(&["GEOGCS[", "GEOGCRS["]))
    {
        return Crs::not_known(name, "its definition is truncated, or not of a map");
    }
    if !is_projected && !is_local && has(&["UNIT[\"GRAD"]) {
        return Crs::not_known(name, "its angles are grads, not degrees");
    }
    // A `.prj` file only names its datum, which may lie hundreds of metres from WGS 84.
    let datum =
        ["DATUM[", "ENSEMBLE["].iter().find_map(|keyword| text.split_once(keyword)?.1.split('"').nth(1));
    let datum = datum.filter(|_| !has(&["TOWGS84", "BOUNDCRS["])).and_then(registry::datum_named);
    match proj4wkt::wkt_to_projstring(text) {
        // Esri's Miller is on the sphere that has the ellipsoid's area. Its Orthographic is on a sphere too, and
        // EPSG's of the same name is not, so only a code tells them apart.
        Ok(definition) if !is_local && !definition.contains("=ortho") => {
            of_proj_string(name, &definition.replace("=mill", "=mill +R_A"), datum)
        }
        _ => {
            let size = upper
                .rsplit("UNIT[")
                .next()
                .and_then(|unit| unit.split([',', ']']).nth(1)?.trim().parse().ok());
            let unit = size.and_then(Unit::of_size);
            let (kind, cause) = match (is_local, is_projected) {
                (true, _) => (Kind::Local(unit), "it is not tied to the Earth"),
                (_, true) => {
                    (Kind::Projected(unit), "its definition is faulty, or its projection is not supported")
                }
                _ => (Kind::Geographic, "its definition is faulty"),
            };
            Crs { kind, ..Crs::not_known(name, cause) }
        }
    }
}

fn without(definition: &str, is_dropped: impl Fn(&str) -> bool) -> String {
    let terms = definition.split(' ').filter(|term| !is_dropped(term.split('=').next().unwrap_or(term)));
    terms.collect::<Vec<_>>().join(" ")
}

fn parse(definition: &str) -> Result<Proj, String> {
    // proj4rs would ask for NAD27's grid files.
    Proj::from_proj_string(&definition.replace("+datum=NAD27", "+ellps=clrk66"))
        .map_err(|error| error.to_string())
}

/// To longitude and latitude on WGS 84, or with no `datum` on the system's own; or back.
pub fn conversion(definition: &str, datum: Option<Datum>, way: Way) -> Result<Conversion, String> {
    let plain = |definition: &str| plain(definition, way);
    let bare = without(definition, |key| key == "+towgs84");
    let shifts = match datum {
        None => Vec::new(),
        Some(Datum::AsDefined) => return plain(definition),
        Some(Datum::Registered(key)) => registry::shifts(key).unwrap_or_default(),
        Some(Datum::Unknown) => {
            return Err(format!(
                "no shift of its datum is known, so positions could be hundreds of metres off \
                 (`crs: '{bare} +towgs84=0,0,0'` says that there is none)"
            ));
        }
    };
    let shifted = shifts.iter().map(|shift| plain(&format!("{bare} +towgs84={}", shift.terms)));
    let (unshifted, shifted) = (plain(&bare)?, shifted.collect::<Result<Vec<_>, _>>()?);
    Ok(Box::new(move |position| {
        let moved = unshifted(position)?;
        let roughly = if way == Way::ToDegrees { moved } else { position };
        let nearest =
            shifts.iter().zip(&shifted).min_by(|a, b| a.0.gap(roughly).total_cmp(&b.0.gap(roughly)));
        nearest.map_or(Some(moved), |(_, convert)| convert(position))
    }))
}

fn plain(definition: &str, way: Way) -> Result<Conversion, String> {
    let (own, degrees) = (parse(definition)?, parse("+proj=longlat +datum=WGS84")?);
    let (source, target) = if way == Way::ToDegrees { (own, degrees) } else { (degrees, own) };
    Ok(Box::new(move |position: Position| {
        let [x, y] = if source.is_latlong() { position.map(f64::to_radians) } else { position };
        let (x, y) = transform_xy(&source, &target, x, y).ok()?;
        if !target.is_latlong() {
            return (x.is_finite() && y.is_finite()).then_some([x, y]);
        }
        let converted = [x, y].map(f64::to_degrees);
        // Degrees on a datum that agrees with WGS 84 keep their very digits, so that equal points stay equal.
        const UNMOVED: f64 = 1e-8;
        let is_unmoved =
            source.is_latlong() && (0..2).all(|axis| (converted[axis] - position[axis]).abs() < UNMOVED);
        (converted[0].is_finite() && converted[1].abs() <= 90.0).then_some(if is_unmoved {
            position
        } else {
            converted
        })
    }))
}
