//! The vehicles of all feeds, near one window of departures.

use crate::form::Lists;

/// Milliseconds. Whole numbers make a trip the same from whichever end it is searched for.
pub type Time = i32;

pub const SECOND: Time = 1000;
pub const MINUTE: Time = 60 * SECOND;
pub const DAY: Time = 24 * 60 * MINUTE;
/// Far beyond any time, and still small enough to add one to.
pub const NEVER: Time = 1 << 30;

/// A stop of a feed. One whose transfers depend on the route or the trip stands here once for each of those.
#[derive(Clone, Copy)]
pub struct Stop {
    pub position: [f64; 2],
    /// Whether it is the first that stands for its stop.
    pub is_first: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Call {
    pub stop: u32,
    pub arrival: Time,
    pub departure: Time,
    pub boards: bool,
    pub alights: bool,
}

/// One vehicle on one trip.
#[derive(Clone, Copy)]
pub struct Run {
    pub trip: u32,
    /// Added to the times of its trip, this gives the time since the window's first departure.
    pub shift: Time,
    /// Among those of its feed.
    pub route: u32,
}

/// A way from one vehicle to the next, apart from the streets.
#[derive(Clone, Copy, Default)]
pub struct Change {
    pub stops: [u32; 2],
    /// [`NEVER`] forbids it.
    pub time: Time,
    /// Whether it holds even if the walk along the streets is shorter.
    pub overrules: bool,
}

#[derive(Default)]
pub struct Timetable {
    pub stops: Vec<Stop>,
    /// Each has two calls or more, whose times never fall.
    pub trips: Lists<Call>,
    pub runs: Vec<Run>,
    /// Of several between two stops, those that overrule come last.
    pub changes: Vec<Change>,
}

impl Timetable {
    pub fn calls(&self, run: &Run) -> &[Call] {
        &self.trips[run.trip as usize]
    }

    /// Its first departure and its last arrival.
    pub fn span(&self, run: &Run) -> [Time; 2] {
        let calls = self.calls(run);
        [run.shift + calls[0].departure, run.shift + calls[calls.len() - 1].arrival]
    }
}
