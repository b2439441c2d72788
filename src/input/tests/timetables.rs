//! Trips by transit, from either end, are those of a plain scan of the timetable. The feeds are random.

use std::fmt::Write;

use fastrand::Rng;

use super::transit::{ROAD, degrees};
use super::*;
use crate::check::distances_from;
use crate::form::{Distances, Scratch};
use crate::model::Metric;

/// Times are in seconds since 08:00. A step of 100 m along the road takes a minute, so ties are common.
const STEP: f64 = 60.0;
const NEVER: f64 = f64::INFINITY;
const PLACES: usize = 6;

#[derive(Clone, Copy)]
struct Stop {
    step: usize,
    is_on_road: bool,
    station: Option<usize>,
}

#[derive(Clone, Copy)]
struct Call {
    stop: usize,
    times: [f64; 2],
    boards: bool,
    alights: bool,
}

struct Run {
    route: usize,
    trip: usize,
    calls: Vec<Call>,
}

/// A stop or a station, and perhaps a route or a trip.
type End = (String, Option<usize>, Option<usize>);

struct Town {
    stops: Vec<Stop>,
    runs: Vec<Run>,
    rules: Vec<([End; 2], Option<f64>)>,
    walk: f64,
    rides: usize,
    files: Vec<(&'static str, String)>,
}

impl Stop {
    fn position(self) -> [f64; 2] {
        [degrees(self.step as f64 / 10.0), if self.is_on_road { 0.0 } else { 0.006 }]
    }

    fn metres_to(self, other: Self) -> f64 {
        Metric::Haversine.measure(self.position(), other.position())
    }
}

fn clock(seconds: f64) -> String {
    let seconds = seconds as i64 + 8 * 3600;
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

fn to_milliseconds(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}

impl Town {
    fn random(random: &mut Rng) -> Self {
        let stop = |_| Stop {
            step: random.usize(0..=60),
            is_on_road: random.usize(0..8) > 0,
            station: Some(random.usize(0..12)).filter(|&station| station < 3),
        };
        let stops = (0..24).map(stop).collect();
        let (walk, rides) = (STEP * [0.0, 3.0, 8.0, 20.0][random.usize(0..4)], random.usize(1..=4));
        let mut town = Self { stops, runs: Vec::new(), rules: Vec::new(), walk, rides, files: Vec::new() };
        let mut text = "stop_id,stop_lon,stop_lat,parent_station\nS0,10,0,\nS1,10,0,\nS2,10,0,\n".to_owned();
        for (at, stop) in town.stops.iter().enumerate() {
            let ([x, y], station) = (stop.position(), stop.station.map(|station| format!("S{station}")));
            _ = writeln!(text, "s{at},{x},{y},{}", station.unwrap_or_default());
        }
        town.files.push(("stops.txt", text));
        town.add_trips(random);
        town.add_rules(random);
        town
    }

    fn add_trips(&mut self, random: &mut Rng) {
        let mut trips = "route_id,service_id,trip_id\n".to_owned();
        let mut times =
            "trip_id,stop_sequence,stop_id,arrival_time,departure_time,pickup_type,drop_off_type\n"
                .to_owned();
        let mut frequencies = "trip_id,start_time,end_time,headway_secs\n".to_owned();
        for route in 0..7 {
            let stops: Vec<usize> =
                (0..random.usize(2..7)).map(|_| random.usize(0..self.stops.len())).collect();
            for trip in route * 3..route * 3 + 3 {
                let (service, offset) =
                    [("today", 0.0), ("today", 0.0), ("yesterday", 86_400.0), ("never", 0.0)]
                        [random.usize(0..4)];
                let mut time = 30.0 * f64::from(random.i32(-10..50));
                let mut call = |&stop: &usize| {
                    let arrival = time + 30.0 * f64::from(random.u8(0..7));
                    time = arrival + 30.0 * f64::from(random.u8(0..4) / 3);
                    Call {
                        stop,
                        times: [arrival, time],
                        boards: random.u8(0..12) > 0,
                        alights: random.u8(0..12) > 0,
                    }
                };
                let mut calls: Vec<Call> = stops.iter().map(&mut call).collect();
                let blank = Some(random.usize(1..8)).filter(|at| at + 1 < calls.len());
                _ = writeln!(trips, "r{route},{service},t{trip}");
                for (at, call) in calls.iter().enumerate().rev() {
                    let [arrival, departure] = call
                        .times
                        .map(|time| if blank == Some(at) { String::new() } else { clock(time + offset) });
                    let [pickup, drop_off] = [call.boards, call.alights].map(|allows| u8::from(!allows));
                    _ = writeln!(
                        times,
                        "t{trip},{},s{},{arrival},{departure},{pickup},{drop_off}",
                        5 * at,
                        call.stop
                    );
                }
                if let Some(at) = blank {
                    let [before, after] = [at - 1, at + 1]
                        .map(|other| self.stops[stops[at]].metres_to(self.stops[stops[other]]));
                    let (start, end) = (calls[at - 1].times[1], calls[at + 1].times[0]);
                    calls[at].times =
                        [to_milliseconds(start + (end - start) * before / (before + after).max(1e-9)); 2];
                }
                let mut shifts = vec![0.0];
                if random.u8(0..5) == 0 {
                    shifts = vec![60.0, 300.0, 540.0];
                    let [start, end] = [60.0, 780.0].map(|shift| clock(calls[0].times[1] + offset + shift));
                    _ = writeln!(frequencies, "t{trip},{start},{end},240");
                }
                for shift in shifts.into_iter().filter(|_| service != "never") {
                    let shifted = |call: &Call| Call { times: call.times.map(|time| time + shift), ..*call };
                    self.runs.push(Run { route, trip, calls: calls.iter().map(shifted).collect() });
                }
            }
        }
        let dates =
            "service_id,date,exception_type\ntoday,20270301,1\nyesterday,20270228,1\nnever,20270401,1\n";
        self.files.extend([
            ("trips.txt", trips),
            ("stop_times.txt", times),
            ("frequencies.txt", frequencies),
        ]);
        self.files.push(("calendar_dates.txt", dates.to_owned()));
    }

    fn add_rules(&mut self, random: &mut Rng) {
        let mut text = "from_stop_id,from_route_id,from_trip_id,to_stop_id,to_route_id,to_trip_id,transfer_type,min_transfer_time\n".to_owned();
        for _ in 0..random.usize(0..60) {
            let ends = [(); 2].map(|()| {
                let run = &self.runs[random.usize(0..self.runs.len())];
                let stop = run.calls[random.usize(0..run.calls.len())].stop;
                let station =
                    self.stops[stop].station.filter(|_| random.bool()).map(|station| format!("S{station}"));
                let kind = random.u8(0..4);
                (
                    station.unwrap_or(format!("s{stop}")),
                    (kind == 0).then_some(run.route),
                    (kind == 1).then_some(run.trip),
                )
            });
            let (kind, seconds) = (random.usize(0..4), 30 * random.u16(0..12));
            for (place, route, trip) in &ends {
                let [route, trip] = [("r", route), ("t", trip)]
                    .map(|(letter, id)| id.map(|id| format!("{letter}{id}")).unwrap_or_default());
                _ = write!(text, "{place},{route},{trip},");
            }
            _ = writeln!(text, "{kind},{seconds}");
            self.rules.push((ends, [None, Some(0.0), Some(seconds.into()), Some(NEVER)][kind]));
        }
        self.files.push(("transfers.txt", text));
    }

    fn on_foot(&self, step: usize, stop: usize) -> f64 {
        let Stop { step: other, is_on_road, .. } = self.stops[stop];
        Some(STEP * step.abs_diff(other) as f64)
            .filter(|&time| is_on_road && time <= self.walk)
            .unwrap_or(NEVER)
    }

    fn change(&self, ends: [(&Run, usize); 2]) -> f64 {
        let rank = |((place, route, trip), (run, stop)): (&End, (&Run, usize))| {
            let station = self.stops[stop].station.map(|station| format!("S{station}"));
            let holds = (*place == format!("s{stop}") || station.as_ref() == Some(place))
                && route.is_none_or(|route| route == run.route)
                && trip.is_none_or(|trip| trip == run.trip);
            let is_platform = station.is_some_and(|station| station != *place);
            holds.then_some(
                100 * usize::from(trip.is_some())
                    + 10 * usize::from(route.is_some())
                    + usize::from(is_platform),
            )
        };
        let binding = self
            .rules
            .iter()
            .filter_map(|(own, time)| Some((own.iter().zip(ends).map(rank).sum::<Option<usize>>()?, *time)));
        if let Some((_, Some(time))) =
            binding.reduce(|first, second| if second > first { second } else { first })
        {
            return time;
        }
        let [from, to] = ends.map(|end| self.stops[end.1]);
        let inside = to_milliseconds(from.metres_to(to) / 100.0 * STEP);
        let is_inside = ends[0].1 == ends[1].1
            || (from.station.is_some() && from.station == to.station && inside <= self.walk);
        let outside = if from.is_on_road { self.on_foot(from.step, ends[1].1) } else { NEVER };
        if is_inside { inside.min(outside) } else { outside }
    }

    /// By origin and destination among `places`, the seconds from each of so many departures.
    fn scan(&self, places: &[usize], departures: usize) -> Vec<Vec<Vec<f64>>> {
        let events: Vec<(&Run, usize)> =
            self.runs.iter().flat_map(|run| (0..run.calls.len()).map(move |at| (run, at))).collect();
        let (call, stop) =
            (|&(run, at): &(&Run, usize)| run.calls[at], |&(run, at): &(&Run, usize)| run.calls[at].stop);
        let changes: Vec<Vec<f64>> = events
            .iter()
            .map(|to| {
                events.iter().map(|from| self.change([(from.0, stop(from)), (to.0, stop(to))])).collect()
            })
            .collect();
        let arrivals = |origin: usize, leaving: f64| {
            let mut gets_off = vec![false; events.len()];
            for _ in 0..self.rides {
                let (before, mut is_aboard) = (gets_off.clone(), false);
                for (at, event) in events.iter().enumerate() {
                    is_aboard &= event.1 > 0;
                    gets_off[at] |= is_aboard && call(event).alights;
                    let changed = (0..events.len())
                        .filter(|&from| before[from])
                        .map(|from| call(&events[from]).times[0] + changes[at][from]);
                    let ready = changed.fold(leaving + self.on_foot(origin, stop(event)), f64::min);
                    is_aboard |= call(event).boards && ready <= call(event).times[1] + 1e-6;
                }
            }
            let arrival = |&end: &usize| {
                let off = events.iter().zip(&gets_off).filter(|event| *event.1);
                let rides =
                    off.map(|(event, _)| call(event).times[0] + self.on_foot(end, stop(event)) - leaving);
                rides.fold(STEP * origin.abs_diff(end) as f64, f64::min)
            };
            places.iter().map(arrival).collect::<Vec<f64>>()
        };
        let from = |&origin: &usize| {
            let by_minute: Vec<_> =
                (0..departures).map(|minute| arrivals(origin, 60.0 * minute as f64)).collect();
            (0..places.len()).map(|end| by_minute.iter().map(|times| times[end]).collect()).collect()
        };
        places.iter().map(from).collect()
    }
}

#[test]
fn trips_are_those_of_a_plain_scan() {
    let (mut ridden, mut all) = (0, 0);
    for seed in 0..120 {
        let random = &mut Rng::with_seed(seed);
        let town = Town::random(random);
        let near_a_stop =
            |_| (town.stops[random.usize(0..town.stops.len())].step + random.usize(0..2)).min(60);
        let places: Vec<usize> = (0..PLACES).map(near_a_stop).collect();
        let (departures, percentile, is_inward) = (random.usize(1..12), random.usize(1..=100), random.bool());
        let rows = places
            .iter()
            .zip(0..)
            .map(|(&step, id)| format!("{{id: {id}, x: {}, y: 0}}", degrees(step as f64 / 10.0)));
        let yaml = median(&format!(
            "unit: s\ndemand: [{}]\nstreets:\n  file: road.osm\n  speed: 6\n  direction: {}\n  transit: {{file: ., date: 2027-03-01, \
             from: '8:00', to: '8:{departures:02}', percentile: {percentile}, rides: {}, walk: {}}}",
            rows.collect::<Vec<_>>().join(", "),
            if is_inward { "inward" } else { "outward" },
            town.rides,
            town.walk / 60.0
        ));
        let files = town.files.iter().map(|(name, text)| (*name, text.as_bytes())).chain([ROAD]);
        let (problem, scanned) = (problem(&yaml, &files.collect::<Vec<_>>()), town.scan(&places, departures));
        let (distances, scratch, found) =
            (Distances::new(&problem.instance), &mut Scratch::default(), &mut Vec::new());
        for (site, point) in (0..PLACES).flat_map(|site| (0..PLACES).map(move |point| (site, point))) {
            let mut times =
                if is_inward { scanned[point][site].clone() } else { scanned[site][point].clone() };
            times.sort_by(f64::total_cmp);
            let expected = times[(percentile * departures).div_ceil(100) - 1];
            let checked = distances_from(&problem, site as u32)[point];
            assert!(
                (checked - expected).abs() < 2e-3,
                "seed {seed}, {site} and {point}: {checked} for {expected}"
            );
            for limit in [NEVER, checked, checked - 0.01] {
                let within = (checked <= limit).then_some(checked);
                distances.points_near(site as u32, limit, scratch, found);
                assert_eq!(
                    found.iter().find(|near| near.row == point as u32).map(|near| near.distance),
                    within,
                    "seed {seed}"
                );
                distances.sites_near(point as u32, limit, scratch, found);
                assert_eq!(
                    found.iter().find(|near| near.row == site as u32).map(|near| near.distance),
                    within,
                    "seed {seed}"
                );
            }
            // One site is searched from, and many are searched for.
            for sites in [&[site as u32][..], &[site as u32; PLACES * 5]] {
                distances.nearest(sites, NEVER, scratch, found);
                assert_eq!((found[point].row, found[point].distance), (0, checked), "seed {seed}");
            }
            (ridden, all) = (
                ridden + usize::from(expected < STEP * places[site].abs_diff(places[point]) as f64),
                all + 1,
            );
        }
    }
    assert!(ridden * 5 > all, "only {ridden} of {all} trips ride");
}
