//! Coordinate reference systems.

#[cfg(feature = "gis")]
mod proj;
#[cfg(feature = "gis")]
mod registry;
mod tables;

use std::collections::HashSet;

pub use tables::{Purpose, to_one_system};

use super::shape::Position;
#[cfg(feature = "gis")]
use super::{Frame, Shape};
use crate::input::context::Context;
use crate::input::error::quote;
use crate::input::unit::Unit;
use crate::model::Instance;

/// The EPSG code of longitude and latitude on WGS 84.
const WGS84: u32 = 4326;

#[derive(Clone, Debug)]
pub struct Crs {
    /// How messages name it.
    pub name: String,
    /// What [`Self::named`] makes it from. Equal systems may differ in this.
    pub text: String,
    kind: Kind,
    datum: Datum,
    /// As a PROJ string, or why there is none.
    definition: Result<String, String>,
}

impl PartialEq for Crs {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.kind, self.datum, &self.definition)
            == (&other.name, other.kind, other.datum, &other.definition)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "gis"), expect(dead_code, reason = "only degrees are known without projections"))]
enum Kind {
    Unknown,
    Geographic,
    Projected(Option<Unit>),
    /// A plane that is tied to no place, as in a drawing of a site.
    Local(Option<Unit>),
}

/// What brings positions to WGS 84.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "gis"), expect(dead_code, reason = "only degrees are known without projections"))]
enum Datum {
    Unknown,
    /// The definition has the shift, or needs none.
    AsDefined,
    Registered(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    ToDegrees,
    FromDegrees,
}

/// Gives a position in other coordinates, unless it lies outside a system.
pub type Conversion = Box<dyn Fn(Position) -> Option<Position>>;

impl Crs {
    pub fn degrees() -> Self {
        let definition = Ok("+proj=longlat +datum=WGS84".to_owned());
        let name = format!("EPSG:{WGS84}");
        Self { text: name.clone(), name, kind: Kind::Geographic, datum: Datum::AsDefined, definition }
    }

    /// From `EPSG:31982` or `ESRI:102003`, the bare code, a URN or URL that ends in it, well-known text, or a PROJ
    /// string.
    pub fn named(text: &str) -> Self {
        let (text, upper) = (text.trim(), text.trim().to_uppercase());
        // A system of heights may follow, as in `EPSG:25832+5783`.
        let mut parts = upper.split([',', '+']).filter(|_| !text.contains('[') && !text.contains("+proj"));
        let first = parts.find(|part| part.contains("EPSG") || part.contains("ESRI"));
        let last = first.unwrap_or(&upper).rsplit([':', '/', ' ', '#']).next().unwrap_or_default();
        let code = last.parse().ok().filter(|_| first.is_some() || last == upper);
        if code == Some(WGS84) || matches!(last, "CRS84" | "CRS84H" | "WGS84") {
            return Self::degrees();
        }
        #[cfg(feature = "gis")]
        return Self { text: text.to_owned(), ..proj::look_up(text, code) };
        #[cfg(not(feature = "gis"))]
        Self::not_known(text, super::format::NEEDS_GIS)
    }

    pub fn not_known(name: &str, cause: &str) -> Self {
        Self {
            name: name.to_owned(),
            text: name.to_owned(),
            kind: Kind::Unknown,
            datum: Datum::Unknown,
            definition: Err(cause.to_owned()),
        }
    }

    /// The system of an instance's input, and whether its positions are now longitude and latitude in place of that.
    pub fn of_instance(instance: &Instance) -> (Option<Self>, bool) {
        match &instance.system {
            Some(system) => (Some(Self::named(&system.text)), system.is_converted),
            None => (instance.is_geographic().then(Self::degrees), false),
        }
    }

    /// Its authority and its number there.
    #[cfg(feature = "gis")]
    pub fn code(&self) -> Option<(&str, i32)> {
        let (authority, code) =
            self.name.split_once(':').filter(|name| ["EPSG", "ESRI"].contains(&name.0))?;
        Some((authority, code.parse().ok()?))
    }

    /// As it came, or else its PROJ string in the wrapping that GDAL gives one.
    #[cfg(all(feature = "cli", feature = "gis"))]
    pub fn well_known_text(&self) -> String {
        const GLOBE: &str = r#"DATUM["unknown",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]"#;
        let (name, size) = (self.name.replace('"', ""), self.unit().map_or(1.0, |unit| unit.size));
        match self
            .definition
            .as_ref()
            .map(|terms| format!(r#"EXTENSION["PROJ4","{}"]"#, terms.replace('"', "")))
        {
            _ if self.text.contains('[') => self.text.clone(),
            Ok(terms) if self.is_geographic() => format!(r#"GEOGCS["{name}",{GLOBE},{terms}]"#),
            Ok(terms) => format!(
                r#"PROJCS["{name}",GEOGCS["unknown",{GLOBE}],PROJECTION["custom_proj4"],UNIT["unit",{size}],{terms}]"#
            ),
            Err(_) => "undefined".to_owned(),
        }
    }

    /// Why nothing is known of it, if so.
    pub fn unknown(&self) -> Option<&str> {
        self.definition.as_ref().err().filter(|_| self.kind == Kind::Unknown).map(String::as_str)
    }

    pub fn is_geographic(&self) -> bool {
        self.kind == Kind::Geographic
    }

    fn unit(&self) -> Option<Unit> {
        if let Kind::Projected(unit) | Kind::Local(unit) = self.kind { unit } else { None }
    }

    /// To WGS 84 if `is_shifted`, and otherwise to the system's own datum.
    fn conversion(&self, is_shifted: bool) -> Result<Conversion, String> {
        self.converting(is_shifted, Way::ToDegrees)
    }

    /// From positions in this system, or in its longitude and latitude if `are_converted`, to `target`.
    /// `sample` is a position in `target`.
    pub fn transfer(
        &self,
        are_converted: bool,
        target: &Self,
        sample: Position,
    ) -> Result<Conversion, String> {
        match (are_converted, target.is_same(self, sample)) {
            (false, true) => Ok(Box::new(Some)),
            // As in `Table::convert`, a datum with no known shift was left as it is.
            (true, true) => {
                self.converting(true, Way::FromDegrees).or_else(|_| self.converting(false, Way::FromDegrees))
            }
            (_, false) => {
                let (up, down) = (self.conversion(true)?, target.converting(true, Way::FromDegrees)?);
                Ok(if are_converted { down } else { Box::new(move |position| down(up(position)?)) })
            }
        }
    }

    #[cfg_attr(not(feature = "gis"), expect(unused_variables, reason = "degrees need no conversion"))]
    fn converting(&self, is_shifted: bool, way: Way) -> Result<Conversion, String> {
        let conversion: Result<Conversion, String> =
            match (&self.definition, is_shifted.then_some(self.datum)) {
                #[cfg(feature = "gis")]
                (Ok(definition), datum) if *self != Self::degrees() => {
                    proj::conversion(definition, datum, way)
                }
                (Ok(_), _) => Ok(Box::new(Some)),
                (Err(cause), _) => Err(cause.clone()),
            };
        conversion.map_err(|cause| {
            let fault = format!("the coordinate system {} cannot be converted: {cause}", quote(&self.name));
            format!("{fault}; name another with `crs`, or save the file in EPSG:{WGS84}")
        })
    }

    /// One system has many spellings and editions, so it is known by where it puts `sample`.
    fn is_same(&self, other: &Self, sample: Position) -> bool {
        /// In degrees: about a centimetre, and what the published shifts of one datum differ by.
        const ROUNDING: f64 = 1e-7;
        const SHIFTS: f64 = 2e-4;
        let agree = |is_shifted: bool, tolerance: f64| {
            let [own, others] = [self, other].map(|crs| crs.conversion(is_shifted).ok()?(sample));
            own.zip(others).is_some_and(|(a, b)| (a[0] - b[0]).hypot(a[1] - b[1]) < tolerance)
        };
        let are_unshifted = self.datum == Datum::Unknown && other.datum == Datum::Unknown;
        self == other
            || agree(true, ROUNDING)
            || (agree(false, ROUNDING) && (are_unshifted || agree(true, SHIFTS)))
    }

    /// The largest share by which the plane's scale is off, in any direction at any of `positions`.
    fn scale_error(&self, positions: impl Iterator<Item = Position>) -> Result<f64, String> {
        /// In metres: the step that is measured, and the side of a square in which one position stands for all.
        const STEP: f64 = 10.0;
        const SQUARE: f64 = 2000.0;
        let (convert, size) = (self.conversion(false)?, self.unit().map_or(1.0, |unit| unit.size));
        let (mut squares, mut worst) = (HashSet::new(), 0.0_f64);
        for [x, y] in
            positions.filter(|at| squares.insert(at.map(|along| (along * size / SQUARE).floor() as i64)))
        {
            let on_ground = |at: Position| convert(at).map(on_ellipsoid).ok_or_else(|| self.outside([x, y]));
            let origin = on_ground([x, y])?;
            // Towards the middle of the plane, since a map of the world has edges.
            let [across, up] = [x, y].map(|along| along - (STEP / size).copysign(along));
            let [first, second] = [on_ground([across, y])?, on_ground([x, up])?]
                .map(|end| [0, 1, 2].map(|axis| (end[axis] - origin[axis]) / STEP));
            let dot = |a: [f64; 3], b: [f64; 3]| (0..3).map(|axis| a[axis] * b[axis]).sum::<f64>();
            // The axes of Tissot's ellipse.
            let (a, b, shear) = (dot(first, first), dot(second, second), dot(first, second));
            let (mean, spread) = ((a + b) / 2.0, ((a - b) / 2.0).hypot(shear));
            let errors = [mean - spread, mean + spread].map(|squared| (squared.sqrt().recip() - 1.0).abs());
            worst = errors.into_iter().fold(worst, f64::max);
        }
        Ok(worst)
    }

    fn report(&self, context: &mut Context, label: &str) {
        if *self != Self::degrees() {
            context.note(label, "brought to longitude and latitude");
        }
    }

    fn outside(&self, [x, y]: Position) -> String {
        format!("({x}, {y}) lies outside the coordinate system {}; is `crs` right?", quote(&self.name))
    }
}

/// In metres from the centre of WGS 84.
fn on_ellipsoid(position: Position) -> [f64; 3] {
    const EQUATOR: f64 = 6_378_137.0;
    const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;
    let [(east, prime), (north, level)] = position.map(|degrees| degrees.to_radians().sin_cos());
    let normal = EQUATOR / (1.0 - ECCENTRICITY_SQUARED * north * north).sqrt();
    [normal * level * prime, normal * level * east, normal * (1.0 - ECCENTRICITY_SQUARED) * north]
}

#[cfg(feature = "gis")]
impl Frame {
    /// Brings the lines to longitude and latitude, which they are taken to be if no system is declared.
    pub fn lines_to_degrees(&mut self, context: &mut Context) -> Option<()> {
        let Some(crs) = self.stated_crs.take().or(self.declared_crs.take()) else { return Some(()) };
        let convert =
            crs.conversion(true).map_err(|cause| context.error_in(self.origin.label(), 0, cause)).ok()?;
        for (row, shape) in self.shapes.iter_mut().flatten().enumerate() {
            let Shape::Lines(lines) = shape else { continue };
            for vertex in lines.iter_mut().flatten() {
                let Some(converted) = convert(*vertex) else {
                    self.origin.error(context, row, crs.outside(*vertex));
                    return None;
                };
                *vertex = converted;
            }
        }
        crs.report(context, self.origin.label());
        Some(())
    }
}
