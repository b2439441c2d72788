//! Where a GeoTIFF lies and what its values mean, from its tags and from the files beside it, as GDAL takes them.

use quick_xml::events::Event;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use super::corrupt;
use super::geotiff::{Tiff, explain};
use crate::input::table::Crs;

/// The tag in which GDAL keeps scales and offsets, as XML.
const GDAL_METADATA: Tag = Tag::Unknown(42112);

/// The numbers of GeoTIFF's keys.
const MODEL: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC: u16 = 2048;
const DATUM: u16 = 2050;
const ANGULAR_UNIT: u16 = 2054;
const PRIME_MERIDIAN: u16 = 2061;
const PROJECTED: u16 = 3072;
const METHOD: u16 = 3075;
const LINEAR_UNIT: u16 = 3076;
/// In place of a code, for a system that the other keys define.
const USER_DEFINED: u16 = 32767;

/// The projections that keys may define, by their codes.
const METHODS: [(u16, &str); 7] =
    [(1, "tmerc"), (8, "lcc"), (10, "laea"), (11, "aea"), (12, "aeqd"), (17, "eqc"), (24, "sinu")];
/// Each term of a PROJ string, with the keys that may give it.
const TERMS: [(&str, &[u16]); 7] = [
    ("lat_1", &[3078]),
    ("lat_2", &[3079]),
    ("lon_0", &[3080, 3084, 3088]),
    ("lat_0", &[3081, 3085, 3089]),
    ("x_0", &[3082, 3086]),
    ("y_0", &[3083, 3087]),
    ("k_0", &[3092]),
];

pub struct Band {
    pub no_data: Option<f64>,
    pub scale: f64,
    pub offset: f64,
}

pub struct Georeference {
    /// As in [`crate::model::Raster`].
    pub transform: [[f64; 3]; 2],
    pub geo_keys: (Vec<u16>, Vec<f64>, String),
    pub crs: Option<Crs>,
    pub band: Band,
}

impl Georeference {
    /// `band` counts from 0. The `notes` of an `.aux.xml` file win over the tags, and those over a `world` file.
    pub fn read(
        tiff: &mut Tiff,
        band: usize,
        notes: Option<&[u8]>,
        world: Option<&[u8]>,
    ) -> Result<Self, String> {
        let mut find = |tag: Tag| tiff.find_tag(tag).map_err(explain);
        let text = |value: Option<Value>| value.map(Value::into_string).transpose().map_err(explain);
        let doubles =
            |value: Option<Value>| value.map_or(Ok(Vec::new()), Value::into_f64_vec).map_err(explain);
        let directory =
            find(Tag::GeoKeyDirectoryTag)?.map_or(Ok(Vec::new()), Value::into_u16_vec).map_err(explain)?;
        let keys = Keys(
            directory,
            doubles(find(Tag::GeoDoubleParamsTag)?)?,
            text(find(Tag::GeoAsciiParamsTag)?)?.unwrap_or_default(),
        );
        let (own, notes) = (
            elements(text(find(GDAL_METADATA)?)?.unwrap_or_default().as_bytes())?,
            elements(notes.unwrap_or_default())?,
        );
        let noted = |name: &str, band: Option<usize>| {
            notes.iter().find(|one| one.name == name && one.band == band).map(|one| &*one.text)
        };
        let tagged = |role: &str| {
            own.iter().find(|one| one.name == role && one.band == Some(band)).map(|one| &*one.text)
        };
        let no_data = text(find(Tag::GdalNodata)?)?;
        let band = Band {
            no_data: number(noted("NoDataValue", Some(band)).or(no_data.as_deref()))?,
            scale: number(noted("Scale", Some(band)).or(tagged("scale")))?.unwrap_or(1.0),
            offset: number(noted("Offset", Some(band)).or(tagged("offset")))?.unwrap_or(0.0),
        };
        let (scale, ties) =
            (doubles(find(Tag::ModelPixelScaleTag)?)?, doubles(find(Tag::ModelTiepointTag)?)?);
        let in_tags = match (&scale[..], &ties[..], &doubles(find(Tag::ModelTransformationTag)?)?[..]) {
            // Rows run down, whatever the sign of the scale.
            (&[across, down, ..], &[column, row, _, x, y, ..], _) => {
                Some([[x - column * across, across, 0.0], [y + row * down.abs(), 0.0, -down.abs()]])
            }
            (.., &[a, b, _, x, c, d, _, y, ..]) => Some([[x, a, b], [y, c, d]]),
            _ => None,
        };
        let from_centre = |axes: [[f64; 3]; 2]| {
            axes.map(|[centre, across, down]| [centre - (across + down) / 2.0, across, down])
        };
        let in_tags = if keys.code(RASTER_TYPE) == Some(2) { in_tags.map(from_centre) } else { in_tags };
        let in_notes =
            noted("GeoTransform", None).and_then(six).map(|[x, a, b, y, c, d]| [[x, a, b], [y, c, d]]);
        let in_world = || {
            six(str::from_utf8(world?).ok()?).map(|[a, c, b, d, x, y]| from_centre([[x, a, b], [y, c, d]]))
        };
        let transform = in_notes.or(in_tags).or_else(in_world).ok_or(
            "the TIFF has no georeference, so nothing says where its cells lie; save it from a GIS as a GeoTIFF",
        )?;
        let [[_, a, b], [_, c, d]] = transform;
        if !(a * d - b * c).is_normal() || !transform.as_flattened().iter().all(|number| number.is_finite()) {
            return Err(corrupt("its cells have no size"));
        }
        let crs = noted("SRS", None).map(Crs::named).or_else(|| keys.system());
        Ok(Self { transform, crs, band, geo_keys: keys.for_areas() })
    }
}

/// The keys that name a system by its EPSG code, if it has one.
pub fn coded_keys(crs: &Crs) -> Option<(Vec<u16>, Vec<f64>, String)> {
    let code = u16::try_from(crs.code().filter(|code| code.0 == "EPSG")?.1).ok()?;
    let (model, key) = if crs.is_geographic() { (2, GEOGRAPHIC) } else { (1, PROJECTED) };
    Some((
        [[1, 1, 0, 3], [MODEL, 0, 1, model], [RASTER_TYPE, 0, 1, 1], [key, 0, 1, code]].concat(),
        Vec::new(),
        String::new(),
    ))
}

fn number(text: Option<&str>) -> Result<Option<f64>, String> {
    let parse = |text: &str| match text.trim() {
        // As Windows prints NaN.
        "1.#QNAN" | "-1.#QNAN" | "-1.#IND" => Ok(f64::NAN),
        text => text
            .replace(',', ".")
            .parse()
            .map_err(|_| corrupt("its no-data value, scale or offset is no number")),
    };
    text.map(parse).transpose()
}

fn six(text: &str) -> Option<[f64; 6]> {
    let words =
        text.split(|letter: char| letter == ',' || letter.is_whitespace()).filter(|word| !word.is_empty());
    words.map(|word| word.parse().ok()).collect::<Option<Vec<f64>>>()?.try_into().ok()
}

/// An element of GDAL's XML, under its `role` if it has one.
struct Element {
    name: String,
    /// From 0.
    band: Option<usize>,
    text: String,
}

fn elements(xml: &[u8]) -> Result<Vec<Element>, String> {
    let text = String::from_utf8_lossy(xml);
    let (mut reader, mut open, mut all) =
        (quick_xml::Reader::from_str(&text), Vec::<Element>::new(), Vec::new());
    let faulty = |cause: &dyn std::fmt::Display| corrupt(format!("GDAL's notes on it are no XML: {cause}"));
    loop {
        match reader.read_event().map_err(|error| faulty(&error))? {
            Event::Start(start) => {
                let attribute = |name: &str| Some(start.try_get_attribute(name).ok()??.value.into_owned());
                let count = |name: &str| attribute(name)?.parse::<usize>().ok();
                let band = count("sample")
                    .or_else(|| count("band")?.checked_sub(1))
                    .or(open.last().and_then(|parent| parent.band));
                let name = attribute("role").unwrap_or_else(|| start.name().as_ref().to_owned());
                open.push(Element { name, band, text: String::new() });
            }
            Event::Text(text) => open.last_mut().into_iter().for_each(|one| one.text += &text),
            Event::GeneralRef(name) => {
                let text = quick_xml::escape::resolve_xml_entity(&name).unwrap_or_default();
                open.last_mut().into_iter().for_each(|one| one.text += text);
            }
            Event::End(_) => all.extend(open.pop()),
            Event::Eof => return Ok(all),
            _ => {}
        }
    }
}

/// The directory of keys, with its numbers and its text.
struct Keys(Vec<u16>, Vec<f64>, String);

impl Keys {
    /// The tag that holds a key's value, and the value or its position there.
    fn entry(&self, key: u16) -> Option<(u16, u16)> {
        self.0.chunks_exact(4).skip(1).find(|entry| entry[0] == key).map(|entry| (entry[1], entry[3]))
    }

    fn code(&self, key: u16) -> Option<u16> {
        self.entry(key)
            .filter(|entry| entry.0 == 0 && ![0, USER_DEFINED].contains(&entry.1))
            .map(|entry| entry.1)
    }

    fn double(&self, key: u16) -> Option<f64> {
        self.1
            .get(usize::from(self.entry(key).filter(|entry| entry.0 == Tag::GeoDoubleParamsTag.to_u16())?.1))
            .copied()
    }

    fn system(&self) -> Option<Crs> {
        const METRES: u16 = 9001;
        const DEGREES: u16 = 9102;
        const WGS84: u16 = 6326;
        let coded = |key: u16| self.code(key).map(|code| Crs::named(&format!("EPSG:{code}")));
        let of_esri = || self.2.split("ESRI PE String = ").nth(1)?.split('|').next().map(Crs::named);
        let defined = || {
            let method = METHODS.iter().find(|method| Some(method.0) == self.code(METHOD))?.1;
            let term = |(name, keys): &(&str, &[u16])| {
                Some(format!(" +{name}={}", keys.iter().find_map(|&key| self.double(key))?))
            };
            let terms: String = TERMS.iter().filter_map(term).collect();
            // GDAL spells out the parts of EPSG:4326 where the system came from a PROJ string.
            let has_its_parts = (self.code(DATUM), self.code(ANGULAR_UNIT), self.double(PRIME_MERIDIAN))
                == (Some(WGS84), Some(DEGREES), Some(0.0));
            let is_usual = (self.code(GEOGRAPHIC) == Some(4326) || has_its_parts)
                && self.code(LINEAR_UNIT) == Some(METRES);
            let terms = if method == "eqc" { terms.replace("lat_1", "lat_ts") } else { terms };
            is_usual.then(|| Crs::named(&format!("+proj={method}{terms} +datum=WGS84 +units=m")))
        };
        let found = match self.code(MODEL) {
            Some(2) => coded(GEOGRAPHIC).or_else(of_esri),
            _ => coded(PROJECTED).or_else(of_esri).or_else(defined),
        };
        // Such a system is there, so the coordinates must not pass for those of another table.
        let is_stated = [MODEL, GEOGRAPHIC, PROJECTED].iter().any(|&key| self.entry(key).is_some());
        found.or_else(|| {
            is_stated.then(|| Crs::not_known("of the raster", "it has no code, and its keys are not read"))
        })
    }

    /// The same keys, for a raster whose tie point is the corner of a cell.
    fn for_areas(mut self) -> (Vec<u16>, Vec<f64>, String) {
        self.0
            .chunks_exact_mut(4)
            .skip(1)
            .filter(|entry| entry[0] == RASTER_TYPE)
            .for_each(|entry| entry[3] = 1);
        (self.0, self.1, self.2)
    }
}
