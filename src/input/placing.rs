//! Positions as they go out again: in the coordinate system in which the input came.

use super::table::{Conversion, Crs};
use crate::model::Instance;

pub struct Placing {
    /// `None` for a plane that nothing names.
    pub crs: Option<Crs>,
    pub is_geographic: bool,
    /// From longitude and latitude, if the instance has those in its place.
    back: Option<Conversion>,
}

impl Placing {
    pub fn of(instance: &Instance) -> Self {
        let (crs, is_converted) = Crs::of_instance(instance);
        let back = crs.as_ref().filter(|_| is_converted).map(|crs| crs.transfer(true, crs, [0.0; 2]));
        // What cannot be brought back stays in degrees, and says so.
        let crs = if let Some(Err(_)) = back { Some(Crs::degrees()) } else { crs };
        Self {
            is_geographic: crs.as_ref().is_some_and(Crs::is_geographic),
            crs,
            back: back.and_then(Result::ok),
        }
    }

    pub fn place(&self, position: Option<[f64; 2]>) -> Option<[f64; 2]> {
        let Some(back) = &self.back else { return position };
        // The way there and back leaves dust in the last digits, far below a millimetre.
        let (steps, placed) = (if self.is_geographic { 1e9 } else { 1e4 }, back(position?)?);
        Some(if Some(placed) == position {
            placed
        } else {
            placed.map(|along| (along * steps).round() / steps + 0.0)
        })
    }
}
