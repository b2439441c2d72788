//! `transit`: walking the streets and riding a GTFS timetable.
//!
//! The [`files`] of each [`feed`] give the runs that its [`calendar`] puts near the [`window`], and the changes that
//! its [`transfers`] allow. Together they are the [`timetable`]. The [`router`] joins that to the streets, and finds
//! trips by [`raptor`]. All that leaves this module is distances.

mod calendar;
mod feed;
mod files;
mod raptor;
mod router;
mod timetable;
mod transfers;
mod window;

use std::collections::HashSet;
use std::ops::Range;

use jiff::tz::TimeZone;

use crate::input::context::Context;
use crate::input::description::{Key, TransitKeys};
use crate::input::error::counted;
use crate::model::number::show;
use calendar::Calendar;
use files::{Files, Source};
pub use router::Router;
use timetable::{MINUTE, Run, Time, Timetable};
pub use window::Window;

/// A vehicle that sets out so long after the last departure still counts as service.
const WAIT: Time = 60 * MINUTE;

/// What one feed has put in the timetable.
struct Part {
    label: String,
    stops: Range<usize>,
    runs: Range<usize>,
    calendar: Calendar,
    /// The first and the last time of the date's own service.
    hours: Option<[Time; 2]>,
}

pub struct Feeds {
    pub window: Window,
    pub timetable: Timetable,
    parts: Vec<Part>,
}

impl Feeds {
    pub fn read(context: &mut Context, key: &Key<TransitKeys>, off_street: f64) -> Option<Self> {
        let (keys, window) = (key.get()?, Window::read(context, key));
        let named = keys.file.get().map_or(&[][..], |files| &files.0);
        if named.is_empty() {
            return context.refuse(key.line, "`transit` needs a `file`: a GTFS feed, as a zip or a folder");
        }
        let sources: Vec<_> = named.iter().map(|name| Source::open(context, name)).collect();
        let (window, sources) = (window?, sources.into_iter().collect::<Option<Vec<_>>>()?);
        let mut feeds =
            sources.iter().map(|source| Files::of(context, source)).collect::<Option<Vec<_>>>()?;
        let zones =
            feeds.iter_mut().map(|files| calendar::zone(context, files)).collect::<Option<Vec<_>>>()?;
        let clock = zones.iter().flatten().next().cloned().unwrap_or(TimeZone::UTC);
        let (mut timetable, mut parts) = (Timetable::default(), Vec::new());
        for (mut files, zone) in feeds.into_iter().zip(zones) {
            let calendar =
                Calendar::read(context, &mut files, &window, [&clock, zone.as_ref().unwrap_or(&clock)])?;
            let (stops, runs) = (timetable.stops.len(), timetable.runs.len());
            let hours = feed::read(context, &mut files, &calendar, (&window, off_street), &mut timetable)?;
            let (stops, runs) = (stops..timetable.stops.len(), runs..timetable.runs.len());
            parts.push(Part { label: files.label().to_owned(), stops, runs, calendar, hours });
        }
        Some(Self { window, timetable, parts })
    }

    /// Those that call at a stop which `is_joined` to the streets, and are under way by the time `until`.
    fn runs_by<'a>(
        &'a self,
        runs: &'a [Run],
        is_joined: &'a [bool],
        until: Time,
    ) -> impl Iterator<Item = &'a Run> {
        runs.iter().filter(move |run| {
            let calls = self.timetable.calls(run);
            run.shift + calls[0].departure < until && calls.iter().any(|call| is_joined[call.stop as usize])
        })
    }

    /// Notes what runs, and refuses what would leave nothing but walking.
    pub fn report(&self, context: &mut Context, is_joined: &[bool], snap: f64) -> Option<()> {
        let (errors_before, end, mut idle) = (context.error_count(), self.window.end(), Vec::new());
        for part in &self.parts {
            let runs = &self.timetable.runs[part.runs.clone()];
            let [during, near] = [end, end + WAIT].map(|until| self.runs_by(runs, is_joined, until).count());
            let routes: HashSet<u32> = self.runs_by(runs, is_joined, end).map(|run| run.route).collect();
            let (routes, trips) = (counted(routes.len(), "route"), counted(during, "trip"));
            let more = near - during;
            context.note(
                &part.label,
                format!("GTFS; {trips} on {routes} {}, and {more} more within an hour", self.window),
            );
            let stops = || part.stops.clone().filter(|&stop| self.timetable.stops[stop].is_first);
            let joined = stops().filter(|&stop| is_joined[stop]).count();
            let (far, snap) = (stops().count() - joined, show(snap));
            context.note(
                &part.label,
                format!(
                    "{} joined the streets, and {far} too far to join (over {snap} m)",
                    counted(joined, "stop")
                ),
            );
            if let Some(stop) = stops().next().filter(|_| joined == 0) {
                let [x, y] = self.timetable.stops[stop].position;
                let cause =
                    format!("no stop is within {snap} m of the streets, and the first is at ({x}, {y})");
                context.error_in(&part.label, 0, format!("{cause}; is it the feed of another city?"));
            } else if near == 0 {
                idle.push(part);
            }
        }
        for part in &idle {
            let cause = self.why_idle(part);
            // Of several operators one may well rest on a Sunday. One whose dates are over is a stale file.
            if idle.len() == self.parts.len() || !part.calendar.covers(self.window.date) {
                context.error_in(&part.label, 0, cause);
            } else {
                context.warn(&part.label, 0, cause);
            }
        }
        (context.error_count() == errors_before).then_some(())
    }

    fn why_idle(&self, part: &Part) -> String {
        let window = &self.window;
        match (part.hours, part.calendar.dates) {
            (Some([first, last]), _) => format!(
                "nothing runs near the streets {window}, or within an hour; that day the feed runs from {} to {}",
                window.clock(first),
                window.clock(last)
            ),
            (None, Some([first, last])) => {
                format!("nothing runs on {}; the feed covers {first} to {last}", window.day())
            }
            (None, None) => format!("nothing runs on {}, and the feed has no day of service", window.day()),
        }
    }

    /// The straight hops between stops of what runs in the window or soon after, for drawing.
    fn hops(&self, is_joined: &[bool]) -> Vec<[[f32; 2]; 2]> {
        let (timetable, mut trips, mut seen) = (&self.timetable, HashSet::new(), HashSet::new());
        let runs = self.runs_by(&timetable.runs, is_joined, self.window.end() + WAIT);
        let hops = runs.filter(|run| trips.insert(run.trip)).flat_map(|run| timetable.calls(run).windows(2));
        let hops = hops.map(|hop| [hop[0].stop, hop[1].stop]);
        let position = |stop: u32| timetable.stops[stop as usize].position.map(|degrees| degrees as f32);
        hops.filter(|&[from, to]| seen.insert([from.min(to), from.max(to)]))
            .map(|hop| hop.map(position))
            .collect()
    }
}
