//! The stops and the trips of one feed, as runs of the timetable.

use std::collections::HashMap;

use super::calendar::{Calendar, Days};
use super::files::{ById, Cell, Files, whole};
use super::timetable::{Call, DAY, Run, SECOND, Time, Timetable};
use super::transfers::Transfers;
use super::window::{self, Window};
use crate::input::context::Context;
use crate::input::error::{Fault, counted};
use crate::input::limits;
use crate::model::Metric;

/// What a run's call takes in the two directions of search.
const BYTES_PER_CALL: usize = 16;

#[derive(Default)]
pub struct Stops {
    pub ids: ById<u32>,
    /// `None` for a node inside a station, where no vehicle calls.
    pub positions: Vec<Option<[f64; 2]>>,
    pub stations: Vec<Option<u32>>,
}

#[derive(Default)]
pub struct Trips {
    pub ids: ById<u32>,
    pub routes: ById<u32>,
    /// By trip, its route and its days.
    facts: Vec<(u32, Days)>,
}

/// A row of `stop_times.txt`, whose times may be [`BLANK`].
#[derive(Clone, Copy, PartialEq)]
struct Row {
    trip: u32,
    sequence: u32,
    call: Call,
    /// Along the shape; negative if it is not given.
    distance: f64,
    line: u32,
}

const BLANK: Time = -1;

/// Vehicles leave at the first time, and after every headway until just before the second.
type Frequency = ([Time; 2], u32);

fn time(cell: Cell) -> Result<Option<Time>, String> {
    cell.optional("a time like 25:35:00, within the limit of 240 hours", window::time)
}

/// Adds the feed's runs that are under way between the window and its horizon. Gives the hours of the date's service.
pub fn read(
    context: &mut Context,
    files: &mut Files,
    calendar: &Calendar,
    (window, off_street): (&Window, f64),
    timetable: &mut Timetable,
) -> Option<Option<[Time; 2]>> {
    let (stops, trips) = (stops(context, files)?, trips(context, files, calendar)?);
    let (mut rows, frequencies) =
        (rows(context, files, &stops, &trips)?, frequencies(context, files, &trips)?);
    let mut transfers = Transfers::read(context, files, &stops, &trips)?;
    let (label, first_run) = (files.label_of("stop_times.txt"), timetable.runs.len());
    let (mut hours, mut call_count) = (None::<[Time; 2]>, 0);
    for rows in rows.chunk_by_mut(|first, second| first.trip == second.trip).filter(|rows| rows.len() > 1) {
        context.accept(&label, fill_times(rows, &stops))?;
        let (trip, [first, last]) =
            (rows[0].trip, [rows[0].call.departure, rows[rows.len() - 1].call.arrival]);
        let (route, days) = trips.facts[trip as usize];
        let (once, runs_before) = ([([first, first + 1], 1)], timetable.runs.len());
        for (day, is_own) in calendar.starts(days) {
            for &([start, end], headway) in frequencies.get(&trip).map_or(&once[..], Vec::as_slice) {
                let [start, end, length] = [start, end, last - first].map(i64::from);
                let (start, end, headway) = (day + start, day + end, i64::from(headway) * i64::from(SECOND));
                if is_own && start < end {
                    let [from, to] =
                        [start, end - 1 - (end - 1 - start) % headway + length].map(|time| time as Time);
                    hours = Some(hours.map_or([from, to], |known| [known[0].min(from), known[1].max(to)]));
                }
                let over = (-length - start + headway - 1).max(0) / headway;
                let leaving =
                    (start + over * headway..end.min(window.horizon().into())).step_by(headway as usize);
                call_count += leaving.clone().count() * rows.len();
                within_limit(context, files.label(), call_count)?;
                let number = timetable.trips.len() as u32;
                timetable.runs.extend(leaving.map(|time| Run {
                    trip: number,
                    shift: time as Time - first,
                    route,
                }));
            }
        }
        if timetable.runs.len() > runs_before {
            transfers.note_runs(trip, runs_before..timetable.runs.len());
            let mut stand = |stop| transfers.stand(&stops, stop, (route, trip), &mut timetable.stops);
            timetable.trips.push(rows.iter().map(|row| Call { stop: stand(row.call.stop), ..row.call }));
        }
    }
    transfers.link(timetable, first_run, |calls| within_limit(context, files.label(), call_count + calls))?;
    context.need(files.label(), call_count, BYTES_PER_CALL)?;
    transfers.add_changes(context, files.label(), &stops, (window.walk, off_street), timetable)?;
    Some(hours)
}

fn within_limit(context: &mut Context, label: &str, calls: usize) -> Option<()> {
    let limit = limits::CALLS;
    let cause =
        || format!("within a day of the window, vehicles call at stops more than the limit of {limit} times");
    if calls <= limit { Some(()) } else { context.refuse_in(label, 0, cause()) }
}

fn stops(context: &mut Context, files: &mut Files) -> Option<Stops> {
    let (mut stops, mut rows, mut parents) = (Stops::default(), ById::new(), Vec::new());
    let columns = ["stop_id", "stop_lon", "stop_lat", "parent_station?"];
    files.rows(context, "stops.txt", columns, |_, [id, x, y, parent]| {
        let degrees =
            |most: f64| move |text: &str| text.parse().ok().filter(|degrees: &f64| degrees.abs() <= most);
        let position =
            x.optional("a longitude", degrees(180.0))?.zip(y.optional("a latitude", degrees(90.0))?);
        if id.enter(&mut rows, position)? {
            stops.ids.insert(id.bytes.into(), stops.positions.len() as u32);
            stops.positions.push(position.map(Into::into));
            parents.push(parent.bytes.to_vec());
        }
        Ok(())
    })?;
    stops.stations =
        parents.iter().map(|id| stops.ids.get(&**id).copied().filter(|_| !id.is_empty())).collect();
    Some(stops)
}

fn trips(context: &mut Context, files: &mut Files, calendar: &Calendar) -> Option<Trips> {
    let (mut trips, mut rows, mut undated) = (Trips::default(), ById::new(), 0);
    files.rows(context, "trips.txt", ["trip_id", "route_id", "service_id"], |_, [id, route, service]| {
        let count = trips.routes.len() as u32;
        let (route, days) =
            (*trips.routes.entry(route.bytes.into()).or_insert(count), calendar.services.get(service.bytes));
        if id.enter(&mut rows, (route, days))? {
            trips.ids.insert(id.bytes.into(), trips.facts.len() as u32);
            trips.facts.push((route, days.copied().unwrap_or(0)));
            undated += usize::from(days.is_none());
        }
        Ok(())
    })?;
    if undated > 0 {
        let fact =
            format!("no calendar has the `service_id` of {}, so no day has them", counted(undated, "trip"));
        context.reading(files.label(), fact);
    }
    Some(trips)
}

/// Those of the trips that run on any day near the window, in order.
fn rows(context: &mut Context, files: &mut Files, stops: &Stops, trips: &Trips) -> Option<Vec<Row>> {
    let columns = [
        "trip_id",
        "stop_sequence",
        "stop_id",
        "arrival_time",
        "departure_time",
        "pickup_type?",
        "drop_off_type?",
        "shape_dist_traveled?",
        "start_pickup_drop_off_window?",
    ];
    let (mut rows, mut on_demand) = (Vec::new(), 0);
    files.rows(context, "stop_times.txt", columns, |line, cells| {
        let [trip, sequence, stop_id, arrival, departure, pickup, drop_off, distance, booking] = cells;
        let trip = trip.among(&trips.ids, "trips.txt")?;
        if !booking.is_empty() {
            on_demand += 1;
            return Ok(());
        }
        let (stop, arrival, departure) =
            (stop_id.among(&stops.ids, "stops.txt")?, time(arrival)?, time(departure)?);
        if stops.positions[stop as usize].is_none() {
            return Err(format!("{} has no coordinates in stops.txt", stop_id.shown()));
        }
        let call = Call {
            stop,
            arrival: arrival.or(departure).unwrap_or(BLANK),
            departure: departure.or(arrival).unwrap_or(BLANK),
            boards: pickup.code(3)? != 1,
            alights: drop_off.code(3)? != 1,
        };
        let distance = distance
            .optional("a number", |text| text.parse().ok().filter(|number: &f64| number.is_finite()))?;
        let (sequence, distance) = (sequence.read("a whole number", whole)?, distance.unwrap_or(-1.0));
        rows.extend((trips.facts[trip as usize].1 != 0).then_some(Row {
            trip,
            sequence,
            call,
            distance,
            line: line as u32,
        }));
        Ok(())
    })?;
    if on_demand > 0 {
        context.reading(
            files.label(),
            format!("{} on demand cannot be timed, and nobody uses them", counted(on_demand, "call")),
        );
    }
    rows.sort_by_key(|row| (row.trip, row.sequence));
    rows.dedup_by(|row, kept| Row { line: kept.line, ..*row } == *kept);
    match rows.windows(2).find(|pair| (pair[0].trip, pair[0].sequence) == (pair[1].trip, pair[1].sequence)) {
        None => Some(rows),
        Some(pair) => {
            let cause = format!(
                "line {} has the same `trip_id` and `stop_sequence`, but says otherwise",
                pair[0].line
            );
            context.refuse_in(&files.label_of("stop_times.txt"), pair[1].line as usize, cause)
        }
    }
}

fn frequencies(
    context: &mut Context,
    files: &mut Files,
    trips: &Trips,
) -> Option<HashMap<u32, Vec<Frequency>>> {
    let mut frequencies = HashMap::<u32, Vec<Frequency>>::new();
    let columns = ["trip_id", "start_time", "end_time", "headway_secs"];
    files.any_rows(context, "frequencies.txt", columns, |_, [trip, start, end, headway]| {
        let [start, end] = [start, end].map(|cell| cell.read("a time like 25:35:00", window::time));
        let (start, end) = (start?, end?);
        // Some feeds write 01:00:00 for an hour past midnight.
        let end = if start - end > DAY / 2 { end + DAY } else { end };
        if end < start {
            return Err("`end_time` is before `start_time`".to_owned());
        }
        let headway =
            headway.read("a whole number above 0", |text| whole(text).filter(|&seconds| seconds > 0))?;
        frequencies.entry(trip.among(&trips.ids, "trips.txt")?).or_default().push(([start, end], headway));
        Ok(())
    })?;
    for own in frequencies.values_mut() {
        own.sort_unstable();
        own.dedup();
    }
    Some(frequencies)
}

/// Makes sure that the times of one trip never fall, and interpolates those that are blank.
fn fill_times(rows: &mut [Row], stops: &Stops) -> Result<(), Fault> {
    let fault = |row: &Row, cause: &str| Err(Fault::new(row.line as usize, cause));
    if let Some(end) = [rows[0], rows[rows.len() - 1]].iter().find(|row| row.call.arrival == BLANK) {
        return fault(end, "the first and the last stop of a trip need times");
    }
    let (mut latest, mut timed) = (0, 0);
    for at in 0..rows.len() {
        let call = &mut rows[at].call;
        if call.arrival == BLANK {
            continue;
        }
        for time in [&mut call.arrival, &mut call.departure] {
            // Some feeds start again from 00:00:00 at midnight.
            *time += if latest - *time > DAY / 2 { DAY } else { 0 };
            latest = if (latest..DAY * limits::TRIP_DAYS).contains(time) { *time } else { Time::MAX };
        }
        if latest == Time::MAX {
            return fault(&rows[at], "the time is before the one that the trip had reached");
        }
        if at > timed + 1 {
            interpolate(&mut rows[timed..=at], stops);
        }
        timed = at;
    }
    Ok(())
}

/// Only the first and the last of `rows` have times.
fn interpolate(rows: &mut [Row], stops: &Stops) {
    let (first, last) = (rows[0], rows[rows.len() - 1]);
    let by_shape =
        first.distance >= 0.0 && first.distance < last.distance && rows.is_sorted_by_key(|row| row.distance);
    let position = |row: &Row| stops.positions[row.call.stop as usize].unwrap_or_default();
    let step = |pair: &[Row]| match by_shape {
        true => pair[1].distance - pair[0].distance,
        false => Metric::Haversine.measure(position(&pair[0]), position(&pair[1])),
    };
    let steps: Vec<f64> = rows.windows(2).map(step).collect();
    let (length, mut passed) = (steps.iter().sum::<f64>().max(f64::MIN_POSITIVE), 0.0);
    for at in 1..steps.len() {
        passed += steps[at - 1];
        let time = first.call.departure
            + (passed / length * f64::from(last.call.arrival - first.call.departure)).round() as Time;
        (rows[at].call.arrival, rows[at].call.departure) = (time, time);
    }
}
