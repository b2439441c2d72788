//! Writes a number for some of a raster's cells as a GeoTIFF on the same lattice, one row at a time.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use flate2::write::ZlibEncoder;
use tiff::encoder::TiffEncoder;
use tiff::tags::{CompressionMethod, PhotometricInterpretation, SampleFormat, Tag};

use super::Written;
use crate::model::Raster;
use crate::report::disk;

const NO_DATA: f32 = -1.0;

/// `cells` ascend.
pub fn write(path: &Path, raster: &Raster, cells: impl Iterator<Item = (u32, f32)>) -> Written {
    let mut out = BufWriter::new(File::create(path)?);
    let mut encoder = TiffEncoder::new(&mut out)?;
    let mut image = encoder.image_directory()?;
    let (mut cells, mut offsets, mut sizes) = (cells.peekable(), Vec::new(), Vec::new());
    for row in 0..raster.rows {
        let mut values = vec![NO_DATA; raster.columns as usize];
        while let Some((cell, value)) = cells.next_if(|cell| cell.0 / raster.columns == row) {
            values[(cell % raster.columns) as usize] = value;
        }
        let mut packer = ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(&values.into_iter().flat_map(f32::to_ne_bytes).collect::<Vec<_>>())?;
        let strip = packer.finish()?;
        offsets.push(u32::try_from(image.write_data(&strip[..])?)?);
        sizes.push(strip.len() as u32);
    }
    for (tag, numbers) in [
        (Tag::ImageWidth, &[raster.columns][..]),
        (Tag::ImageLength, &[raster.rows]),
        (Tag::RowsPerStrip, &[1]),
        (Tag::StripOffsets, &offsets),
        (Tag::StripByteCounts, &sizes),
    ] {
        image.write_tag(tag, numbers)?;
    }
    image.write_tag(Tag::BitsPerSample, 32_u16)?;
    image.write_tag(Tag::SampleFormat, SampleFormat::IEEEFP.to_u16())?;
    image.write_tag(Tag::Compression, CompressionMethod::Deflate.to_u16())?;
    image.write_tag(Tag::PhotometricInterpretation, PhotometricInterpretation::BlackIsZero.to_u16())?;
    image.write_tag(Tag::GdalNodata, &*NO_DATA.to_string())?;
    match raster.transform {
        [[x, across, 0.0], [y, 0.0, down]] if down < 0.0 => {
            image.write_tag(Tag::ModelPixelScaleTag, &[across, -down, 0.0][..])?;
            image.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0][..])?;
        }
        [[x, a, b], [y, c, d]] => {
            image.write_tag(
                Tag::ModelTransformationTag,
                [[a, b, 0.0, x], [c, d, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]].as_flattened(),
            )?;
        }
    }
    let (keys, numbers, text) = &raster.geo_keys;
    if !keys.is_empty() {
        image.write_tag(Tag::GeoKeyDirectoryTag, &keys[..])?;
    }
    if !numbers.is_empty() {
        image.write_tag(Tag::GeoDoubleParamsTag, &numbers[..])?;
    }
    if !text.is_empty() {
        // A byte for a byte, so that the keys still point at their texts.
        let ascii: String =
            text.bytes().map(|byte| if byte.is_ascii() { char::from(byte) } else { '?' }).collect();
        image.write_tag(Tag::GeoAsciiParamsTag, &*ascii)?;
    }
    image.finish()?;
    Ok(disk::close(out.into_inner()?)?)
}
