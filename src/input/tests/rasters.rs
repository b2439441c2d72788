//! GeoTIFF files, sound and broken. `python/tests/test_gdal.py` holds many more kinds to what GDAL reads.

use std::io::Cursor;

use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use super::*;

const CELLS: [f32; 6] = [0.0, 5.0, 99.0, f32::NAN, -3.0, 2.5];

/// Three columns and two rows of 10 m, with 99 for no data.
fn raster(is_placed: bool) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut image = encoder.new_image::<colortype::Gray32Float>(3, 2).unwrap();
    image.encoder().write_tag(Tag::GdalNodata, "99").unwrap();
    if is_placed {
        image.encoder().write_tag(Tag::ModelPixelScaleTag, &[10.0, 10.0, 0.0][..]).unwrap();
        image.encoder().write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, 1000.0, 2000.0, 0.0][..]).unwrap();
    }
    image.write_data(&CELLS).unwrap();
    bytes.into_inner()
}

fn of_raster(keys: &str) -> String {
    median(&format!("points: {{file: r.tif{keys}}}"))
}

#[test]
fn each_cell_above_0_is_a_row_at_its_centre() {
    let read = problem(&of_raster(""), &[("r.tif", &raster(true))]);
    assert_eq!(
        (site_ids(&read), weights(&read)),
        (["r1c2", "r2c3"].map(String::from).into(), vec![5.0, 2.5])
    );
    assert_eq!(read.instance.demand_position(1), Some([1025.0, 1985.0]));
    let heavy = problem(&of_raster(", where: {weight: {below: 3}}"), &[("r.tif", &raster(true))]);
    assert_eq!(site_ids(&heavy), ["r2c3"]);
    let named = format!("{}existing: [r2c3]", of_raster(""));
    assert_eq!(problem(&named, &[("r.tif", &raster(true))]).existing, [1]);
}

#[test]
fn files_beside_it_place_it_and_say_what_its_values_mean() {
    let notes = br#"<PAMDataset><PAMRasterBand band="1"><NoDataValue>5</NoDataValue><Scale>2</Scale></PAMRasterBand></PAMDataset>"#;
    let files = [
        ("r.tif", &raster(false)[..]),
        ("r.tfw", b"10\r\n0\r\n0\r\n-10\r\n1005\r\n1995\r\n"),
        ("r.tif.aux.xml", notes),
    ];
    let read = problem(&of_raster(""), &files);
    assert_eq!(
        (weights(&read), read.instance.demand_position(1)),
        (vec![198.0, 5.0], Some([1025.0, 1985.0]))
    );
}

#[test]
fn a_raster_that_cannot_be_used_is_refused_with_the_cause() {
    let sound = raster(true);
    let mut huge = sound.clone();
    // The width and the height are the first two entries of the directory, and the rows of a strip follow.
    let directory = u32::from_le_bytes(huge[4..8].try_into().unwrap()) as usize;
    for entry in huge[directory + 2..]
        .chunks_exact_mut(12)
        .take(12)
        .filter(|entry| matches!(entry[..2], [0 | 1 | 22, 1]))
    {
        entry[8..].copy_from_slice(&100_000_u32.to_le_bytes());
    }
    for (keys, bytes, phrase) in [
        ("", &raster(false)[..], "no georeference"),
        ("", &sound[..sound.len() / 2], "truncated or corrupt"),
        ("", b"id,x,y\n", "truncated or corrupt"),
        ("", &huge, "100000 × 100000 cells, past the limit"),
        (", band: 2", &sound, "there is no band 2"),
        (", sheet: a", &sound, "r.tif is a GeoTIFF"),
    ] {
        assert_refused(&of_raster(keys), &[("r.tif", bytes)], phrase);
    }
}

#[test]
fn no_change_of_a_few_bytes_makes_the_reader_panic() {
    let (sound, mut random, mut refused) = (raster(true), fastrand::Rng::with_seed(1), 0);
    for _ in 0..600 {
        let mut bytes = sound.clone();
        (0..random.usize(1..4)).for_each(|_| bytes[random.usize(..sound.len())] = random.u8(..));
        refused += usize::from(try_load(&of_raster(""), &[("r.tif", &bytes)]).is_err());
    }
    assert!((100..550).contains(&refused), "{refused} were refused");
}
