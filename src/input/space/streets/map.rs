//! The usable streets as straight segments between vertices, whatever file they came from.

use std::ops::Range;

use super::profile::{Kind, Street};
use super::speed::Speeds;
use super::turns::Turn;
use crate::input::limits::STREET_VERTICES;
use crate::model::Metric;

#[derive(Clone, Copy)]
pub struct Segment {
    pub ends: [u32; 2],
    pub metres: f64,
    /// At least one direction is open, until `avoid` closes both.
    pub speeds: Speeds,
    pub kind: Kind,
}

#[derive(Default)]
pub struct Map {
    /// Longitude and latitude. Some may lie on no segment.
    pub vertices: Vec<[f64; 2]>,
    /// The segments of one street follow each other.
    pub segments: Vec<Segment>,
    pub turns: Vec<Turn>,
}

pub fn check_size(vertices: usize) -> Result<(), String> {
    match vertices > STREET_VERTICES {
        true => Err(format!(
            "the streets have more than the limit of {STREET_VERTICES} vertices; cut the map down to the area"
        )),
        false => Ok(()),
    }
}

impl Map {
    pub fn add_vertex(&mut self, position: [f64; 2]) -> u32 {
        self.vertices.push(position);
        self.vertices.len() as u32 - 1
    }

    /// Joins each two consecutive vertices that are both there, and gives the new segments.
    pub fn add_street(&mut self, vertices: &[Option<u32>], Street { speeds, kind }: Street) -> Range<usize> {
        let first = self.segments.len();
        for pair in vertices.windows(2) {
            if let [Some(from), Some(to)] = *pair
                && from != to
            {
                let metres =
                    Metric::Haversine.measure(self.vertices[from as usize], self.vertices[to as usize]);
                self.segments.push(Segment { ends: [from, to], metres, speeds, kind });
            }
        }
        first..self.segments.len()
    }

    pub fn ends(&self, segment: &Segment) -> [[f64; 2]; 2] {
        segment.ends.map(|vertex| self.vertices[vertex as usize])
    }

    /// How many segments meet at each vertex.
    pub fn degrees(&self) -> Vec<u32> {
        let mut degrees = vec![0; self.vertices.len()];
        self.segments
            .iter()
            .flat_map(|segment| segment.ends)
            .for_each(|vertex| degrees[vertex as usize] += 1);
        degrees
    }
}

/// Equal for equal coordinates. Adding zero turns -0 into 0.
pub fn position_key(position: [f64; 2]) -> [u64; 2] {
    position.map(|degrees| (degrees + 0.0).to_bits())
}

/// The bits of longitude and latitude, interleaved.
pub fn z_order(position: [f64; 2]) -> u64 {
    let [x, y] = position.map(|degrees| ((degrees / 360.0).rem_euclid(1.0) * f64::from(u32::MAX)) as u64);
    (0..32).fold(0, |key, bit| key | (x >> bit & 1) << (2 * bit) | (y >> bit & 1) << (2 * bit + 1))
}
