//! GeoTIFF. Each cell above 0 is a row. One strip or tile is unpacked at a time, so memory follows those cells.

use std::io::Cursor;

use tiff::TiffError;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::georeference::{Band, Georeference, coded_keys};
use super::{corrupt, parsed};
use crate::input::context::Context;
use crate::input::error::counted;
use crate::input::file::DataFile;
use crate::input::limits::{GRID_CELLS, RASTER_CELLS, RASTER_CHUNK_BYTES};
use crate::input::table::{Frame, Header};
use crate::model::Raster;

pub type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

/// A cell's row in the frame, the table and the space, roughly.
const BYTES_PER_CELL: usize = 150;
/// The bits of `NewSubfileType` that mark an overview, and a mask.
const OVERVIEW: u32 = 1;
const MASK: u32 = 4;

pub fn read(context: &mut Context, file: DataFile, _: Header) -> Option<Frame> {
    let extension = file.path.extension().unwrap_or_default().to_string_lossy();
    let (notes, world) =
        (file.side_file(context, &format!("{extension}.aux.xml"))?, file.side_file(context, "tfw")?);
    parsed(context, &file.label, |context| {
        let mut limits = Limits::default();
        (limits.decoding_buffer_size, limits.intermediate_buffer_size) =
            (RASTER_CHUNK_BYTES, RASTER_CHUNK_BYTES);
        let mut tiff = Decoder::new(Cursor::new(&file.bytes[..])).map_err(explain)?.with_limits(limits);
        let (columns, rows) = tiff.dimensions().map_err(explain)?;
        if u64::from(columns) * u64::from(rows) > RASTER_CELLS {
            let size = format!("the raster has {columns} × {rows} cells, past the limit of {RASTER_CELLS}");
            return Err(format!("{size}; cut it down to the area"));
        }
        refuse_other_images(&mut tiff)?;
        let bands = tiff.find_tag_unsigned(Tag::SamplesPerPixel).map_err(explain)?.unwrap_or(1);
        let band = match file.options.band {
            None if bands > 1 => return Err(format!("the raster has {bands} bands; choose one with `band`")),
            Some(band) if band > bands => {
                return Err(format!("there is no band {band}, as the raster has {}", counted(bands, "band")));
            }
            band => band.unwrap_or(1) - 1,
        };
        let reference = Georeference::read(&mut tiff, band, notes.as_deref(), world.as_deref())?;
        let (cells, weights): (Vec<u32>, Vec<_>) =
            populated(context, &mut tiff, [band, bands], &reference.band)?
                .into_iter()
                .map(|(cell, weight)| (cell, Some(weight)))
                .unzip();
        if cells.is_empty() {
            return Err("no cell of the raster is above 0".to_owned());
        }
        context.note(
            &file.label,
            format!("a GeoTIFF of {columns} × {rows} cells, of which {} are above 0", cells.len()),
        );
        let Georeference { transform, geo_keys, crs, .. } = reference;
        // A code may come from `crs` or from beside the file, and then its own keys do not say it.
        let geo_keys = file.options.crs.as_ref().or(crs.as_ref()).and_then(coded_keys).unwrap_or(geo_keys);
        let mut frame =
            Frame::of_cells(&file.label, Raster { rows, columns, transform, geo_keys }, cells, weights);
        frame.declared_crs = crs;
        Ok(frame)
    })
}

pub fn explain(error: TiffError) -> String {
    match error {
        TiffError::LimitsExceeded => format!(
            "a strip or a tile unpacks past the limit of {} MiB; save the raster in tiles",
            RASTER_CHUNK_BYTES >> 20
        ),
        TiffError::UnsupportedError(cause) => {
            format!(
                "this kind of TIFF is not read ({cause}); save it as plain numbers, with DEFLATE, LZW or ZSTD"
            )
        }
        other => corrupt(other),
    }
}

/// Overviews are the same people again, and are passed over. A mask or a further page would change who is there.
fn refuse_other_images(tiff: &mut Tiff) -> Result<(), String> {
    let mut next = tiff.image_ifd().directory().next();
    // A corrupt chain may have no end, and no real one is so long.
    for _ in 0..u32::BITS * 2 {
        let Some(pointer) = next else { break };
        let directory = tiff.read_directory(pointer).map_err(explain)?;
        let kind =
            tiff.read_directory_tags(&directory).find_tag_unsigned(Tag::NewSubfileType).map_err(explain)?;
        match kind.unwrap_or(0_u32) {
            kind if kind & MASK != 0 => {
                return Err(
                    "the raster marks its empty cells by a mask; save it with a no-data value".to_owned()
                );
            }
            kind if kind & OVERVIEW == 0 => {
                return Err("the file holds several images; save the one that is meant by itself".to_owned());
            }
            _ => next = directory.next(),
        }
    }
    Ok(())
}

/// The cells above 0 with their weights, in reading order.
fn populated(
    context: &mut Context,
    tiff: &mut Tiff,
    [band, bands]: [usize; 2],
    meaning: &Band,
) -> Result<Vec<(u32, f64)>, String> {
    let mut tag =
        |tag: Tag| tiff.find_tag_unsigned_vec::<u64>(tag).map(Option::unwrap_or_default).map_err(explain);
    // The decoder would turn such values upside down, and leave narrow ones packed.
    if tag(Tag::PhotometricInterpretation)? == [0]
        || tag(Tag::BitsPerSample)?.first().is_none_or(|bits| bits % 8 != 0)
    {
        return Err(
            "the raster is a picture, or has cells of part of a byte; save it as plain numbers".to_owned()
        );
    }
    let (is_planar, cell_bytes) =
        (tag(Tag::PlanarConfiguration)? == [2], tag(Tag::BitsPerSample)?[0] as usize / 8);
    let sizes = [tag(Tag::StripByteCounts)?, tag(Tag::TileByteCounts)?].concat();
    let ((columns, rows), (width, height)) = (tiff.dimensions().map_err(explain)?, tiff.chunk_dimensions());
    let (across, down) = (columns.div_ceil(width), rows.div_ceil(height));
    let (first, offset, stride) =
        if is_planar { (band as u32 * across * down, 0, 1) } else { (0, band, bands) };
    let chunk_bytes =
        (width as usize).saturating_mul(height.min(rows) as usize).saturating_mul(stride * cell_bytes);
    if chunk_bytes > RASTER_CHUNK_BYTES {
        return Err(explain(TiffError::LimitsExceeded));
    }
    context.room.ask(chunk_bytes, 1)?;
    let (mut cells, mut room) = (Vec::new(), 0);
    for chunk in 0..across * down {
        // GDAL leaves out a chunk that is all empty.
        if sizes.get((first + chunk) as usize) == Some(&0) {
            continue;
        }
        let (left, top) = (chunk % across * width, chunk / across * height);
        let (width, height) = (width.min(columns - left) as usize, height.min(rows - top) as usize);
        let mut keep = |at: usize, stored: f64, no_data: Option<f64>| {
            let weight = stored * meaning.scale + meaning.offset;
            if weight > 0.0 && Some(stored) != no_data && cells.len() <= GRID_CELLS {
                cells.push(((top + (at / width) as u32) * columns + left + (at % width) as u32, weight));
            }
        };
        macro_rules! each {
            ($values:expr, $widen:expr, $no_data:expr) => {
                for (at, &value) in
                    $values.iter().skip(offset).step_by(stride).take(width * height).enumerate()
                {
                    keep(at, $widen(value), $no_data);
                }
            };
        }
        match tiff.read_chunk(first + chunk).map_err(explain)? {
            DecodingResult::U8(values) => each!(values, f64::from, meaning.no_data),
            DecodingResult::U16(values) => each!(values, f64::from, meaning.no_data),
            DecodingResult::U32(values) => each!(values, f64::from, meaning.no_data),
            DecodingResult::U64(values) => each!(values, |value| value as f64, meaning.no_data),
            DecodingResult::I8(values) => each!(values, f64::from, meaning.no_data),
            DecodingResult::I16(values) => each!(values, f64::from, meaning.no_data),
            DecodingResult::I32(values) => each!(values, f64::from, meaning.no_data),
            DecodingResult::I64(values) => each!(values, |value| value as f64, meaning.no_data),
            DecodingResult::F16(values) => each!(values, f64::from, meaning.no_data),
            DecodingResult::F32(values) => each!(values, f64::from, meaning.no_data.map(as_single)),
            DecodingResult::F64(values) => each!(values, f64::from, meaning.no_data),
        }
        if cells.len() > GRID_CELLS {
            return Err(format!(
                "more cells are above 0 than the limit of {GRID_CELLS}; cut the raster down, or use a coarser one"
            ));
        } else if cells.len() > room {
            room = cells.len() + cells.len() / 4;
            context.room.ask(cells.len(), BYTES_PER_CELL)?;
        }
    }
    cells.sort_unstable_by_key(|cell| cell.0);
    Ok(cells)
}

/// The no-data value is text, often with too few digits. GDAL takes one that is near the largest float for that.
fn as_single(value: f64) -> f64 {
    const NEAR: f64 = 1e-5;
    let largest = f64::from(f32::MAX);
    if (value.abs() / largest - 1.0).abs() < NEAR { largest.copysign(value) } else { f64::from(value as f32) }
}
