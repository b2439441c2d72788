//! The cells of a raster as an image of who is served. It has a bounded size, whatever the raster's.

use super::solved::Solved;
use crate::model::Effect;
use crate::report::drawing::{Image, cell};
use crate::report::scene::band_of_distance;

/// The pixels along the longer side, unless the image would then have too many runs of one colour.
const MOST_PIXELS: f64 = 640.0;
const MOST_RUNS: usize = 100_000;
/// The colours of distance, and the share of the people that they span. A few far cells would leave the rest one colour.
const BANDS: usize = 5;
const SPANNED: f64 = 0.98;

/// The people of one pixel.
#[derive(Clone, Copy, Default)]
struct Pixel {
    all: f64,
    served: f64,
    newly_reached: f64,
    travelled: f64,
    cells: u32,
}

/// `None` unless the demand is a raster's. `place` gives a point's position in the steps of a map with a longer `side`.
pub fn draw(solved: &Solved, place: impl Fn(usize) -> [f64; 2], side: f64) -> Option<Image> {
    let instance = &solved.problem.instance;
    let (mut least, mut most) = ([f64::MAX; 4], [f64::MIN; 4]);
    instance.raster().filter(|_| solved.problem.objective().serves_demand())?;
    for point in 0..instance.demand.len() {
        let ((raster, number), [x, y]) = (instance.cell(point)?, place(point));
        let at = [x, y, (number % raster.columns).into(), (number / raster.columns).into()];
        (least, most) = (
            std::array::from_fn(|axis| at[axis].min(least[axis])),
            std::array::from_fn(|axis| at[axis].max(most[axis])),
        );
    }
    let sizes = [0, 1].map(|axis| {
        Some((most[axis] - least[axis]) / (most[axis + 2] - least[axis + 2])).filter(|size| size.is_normal())
    });
    let any = sizes[0].or(sizes[1])?;
    let sizes = sizes.map(|size| size.unwrap_or(any).min(side));
    let corner = [0, 1].map(|axis| (least[axis] - sizes[axis] / 2.0).floor());
    let mut pixel = (side / MOST_PIXELS).ceil();
    loop {
        let [columns, rows] =
            [0, 1].map(|axis| ((most[axis] + sizes[axis] / 2.0 - corner[axis]) / pixel) as usize + 1);
        let mut pixels = vec![Pixel::default(); columns * rows];
        for point in 0..instance.demand.len() {
            let at = place(point);
            // Those whose centres the cell covers, or else the one that it lies in.
            let [across, down] = [0, 1].map(|axis| {
                let (middle, half) = ((at[axis] - corner[axis]) / pixel, sizes[axis] / 2.0 / pixel);
                ((middle - half).round() as usize).min(middle as usize)
                    ..((middle + half).round() as usize).max(middle as usize + 1)
            });
            for row in down.filter(|&row| row < rows) {
                across
                    .clone()
                    .filter(|&column| column < columns)
                    .for_each(|column| pixels[row * columns + column].add(solved, point));
            }
        }
        let (band, cells) = colours(solved, &pixels, columns);
        if cells.iter().map(|row| row.as_bytes().chunk_by(u8::eq).count()).sum::<usize>() <= MOST_RUNS {
            return Some(Image {
                corner: corner.map(|steps| steps as i32),
                pixel: pixel as u32,
                band,
                cells,
            });
        }
        pixel = (pixel * 1.25).ceil();
    }
}

impl Pixel {
    fn add(&mut self, solved: &Solved, point: usize) {
        let people = solved.problem.instance.demand.people().get(point);
        (self.all, self.cells) = (self.all + people, self.cells + 1);
        if let Some(Effect::Served(served)) = solved.effect
            && let Some(service) = served[point]
        {
            self.served += people;
            self.travelled += people * service.distance;
            self.newly_reached += if solved.is_newly_reached(point) { people } else { 0.0 };
        }
    }

    /// The mean trip, if most of its people are served.
    fn trip(&self) -> Option<f64> {
        (self.served > self.all / 2.0).then(|| self.travelled / self.served)
    }
}

/// The distance that a band spans, and the rows of the image.
fn colours(solved: &Solved, pixels: &[Pixel], columns: usize) -> (f64, Vec<String>) {
    let mut trips: Vec<f64> = pixels.iter().filter_map(Pixel::trip).collect();
    trips.sort_unstable_by(f64::total_cmp);
    let band = band_of_distance(trips.get((trips.len() as f64 * SPANNED) as usize).copied().unwrap_or(0.0));
    let demand = &solved.problem.instance.demand;
    let mean = demand.total_people() / demand.len() as f64;
    let symbol = |pixel: &Pixel| match pixel.trip() {
        _ if pixel.cells == 0 => b' ',
        _ if solved.effect.is_none() => cell::OPEN,
        Some(_) if pixel.newly_reached > pixel.all / 2.0 => cell::PLACED,
        Some(trip) => b'0' + ((trip / band).ceil() as usize).saturating_sub(1).min(BANDS - 1) as u8,
        None if pixel.all >= mean * f64::from(pixel.cells) => cell::LEFT_OUT,
        None => cell::FEW_LEFT_OUT,
    };
    (
        band,
        pixels
            .chunks(columns)
            .map(|row| row.iter().map(symbol).map(char::from).collect::<String>().trim_end().to_owned())
            .collect(),
    )
}
