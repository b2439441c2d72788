//! The time of a trip on foot and by transit, over a window of departures.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::Feeds;
use super::raptor::{Patterns, Search, Walks, blocks};
use super::timetable::{Change, MINUTE, NEVER, Time, Timetable};
use super::window::Window;
use crate::form::{Heading, Lists, NONE, Network, NetworkScratch};
use crate::model::{self, MatrixRow, Transit};

/// How many trips from sites are remembered. The checker and the reports ask about the same few again and again.
const REMEMBERED_TRIPS: usize = 4_000_000;

/// What the searches in one direction share.
struct Side {
    heading: Heading,
    patterns: Patterns,
    /// By the stop where they start, in this direction.
    changes: Lists<Change>,
    walks: Vec<OnceLock<Walks>>,
}

/// Stops and places are numbered in the order of their nodes, which keeps neighbours together.
pub struct Router {
    window: Window,
    timetable: Timetable,
    streets: Network,
    /// The time that one unit of distance stands for.
    unit: f64,
    /// Whether people travel to the sites.
    is_inward: bool,
    /// By stop of the timetable.
    numbers: Vec<u32>,
    /// The node of each stop, or [`NONE`], and of each place.
    stop_nodes: Vec<u32>,
    place_nodes: Vec<u32>,
    /// The other way round.
    stops_at: Lists<u32>,
    place_at: Vec<u32>,
    /// With time, and mirrored.
    sides: [OnceLock<Side>; 2],
    /// By place.
    rows: Vec<OnceLock<Arc<MatrixRow>>>,
    remembered: AtomicUsize,
    hops: Vec<[[f32; 2]; 2]>,
}

impl fmt::Debug for Router {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "transit {}", self.window)
    }
}

/// A place, a departure in minutes, and an arrival that one can make by leaving then or earlier.
type Journey = (u32, (u32, Time));

/// Stops or places, each with how far it is.
type Reached<T> = Vec<(u32, T)>;

impl Router {
    /// `nodes` are those of the rows, and those of the stops. A unit of distance is so many `minutes`.
    pub fn new(
        feeds: Feeds,
        network: &model::Network,
        nodes: [&[Option<u32>]; 2],
        minutes: f64,
        is_inward: bool,
    ) -> Self {
        let ([rows, stops], count) = (nodes, network.node_count);
        let mut place_nodes: Vec<u32> = rows.iter().flatten().copied().collect();
        place_nodes.sort_unstable();
        place_nodes.dedup();
        let mut order: Vec<(u32, usize)> = stops.iter().map(|node| node.unwrap_or(NONE)).zip(0..).collect();
        order.sort_unstable();
        let (mut numbers, mut place_at) = (vec![0; stops.len()], vec![NONE; count]);
        order.iter().zip(0..).for_each(|(&(_, stop), number)| numbers[stop] = number);
        place_nodes.iter().zip(0..).for_each(|(&node, place)| place_at[node as usize] = place);
        let stop_nodes: Vec<u32> = order.into_iter().map(|(node, _)| node).collect();
        Self {
            hops: feeds.hops(&stops.iter().map(Option::is_some).collect::<Vec<_>>()),
            window: feeds.window,
            timetable: feeds.timetable,
            streets: Network::new(count, &network.edges, network.directed),
            unit: minutes * f64::from(MINUTE),
            is_inward,
            numbers,
            stops_at: Lists::grouped(
                count,
                stop_nodes.iter().copied().zip(0..).filter(|stop| stop.0 != NONE),
            ),
            stop_nodes,
            rows: vec![OnceLock::new(); place_nodes.len()],
            place_nodes,
            place_at,
            sides: Default::default(),
            remembered: AtomicUsize::new(0),
        }
    }

    fn side(&self, is_mirrored: bool) -> &Side {
        self.sides[usize::from(is_mirrored)].get_or_init(|| {
            let changes = self.timetable.changes.iter().map(|change| {
                let [from, to] = change.stops.map(|stop| self.numbers[stop as usize]);
                let stops = if is_mirrored { [to, from] } else { [from, to] };
                (stops[0], Change { stops, ..*change })
            });
            Side {
                // The edges of the network lead away from the sites.
                heading: if is_mirrored == self.is_inward { Heading::Forward } else { Heading::Backward },
                patterns: Patterns::new(&self.timetable, &self.numbers, is_mirrored),
                changes: Lists::grouped(self.numbers.len(), changes),
                walks: self.numbers.iter().map(|_| OnceLock::new()).collect(),
            }
        })
    }

    fn time(&self, distance: f64) -> Time {
        (distance * self.unit).round().min(NEVER.into()) as Time
    }

    /// The stops that are near enough to walk to from `node`, and the places that are or lie within `limit`.
    /// Both come nearest first.
    fn on_foot(
        &self,
        node: u32,
        (heading, limit): (Heading, f64),
        scratch: &mut NetworkScratch,
    ) -> (Reached<Time>, Reached<f64>) {
        let (mut stops, mut places, walk) = (Vec::new(), Vec::new(), self.window.walk);
        self.streets.scan(
            node,
            heading,
            limit.max(f64::from(walk + 1) / self.unit),
            scratch,
            |node, distance| {
                let (time, place) = (self.time(distance), self.place_at[node as usize]);
                if time <= walk {
                    stops.extend(self.stops_at[node as usize].iter().map(|&stop| (stop, time)));
                }
                places.extend(
                    (place != NONE && (time <= walk || distance <= limit)).then_some((place, distance)),
                );
            },
        );
        (stops, places)
    }

    fn walks(&self, side: &Side, stop: u32, scratch: &mut NetworkScratch) -> Walks {
        let (mut stops, places) = match self.stop_nodes[stop as usize] {
            NONE => (vec![(stop, 0)], Vec::new()),
            node => self.on_foot(node, (side.heading, 0.0), scratch),
        };
        let changes = |overrules: bool| {
            let own = side.changes[stop as usize].iter().filter(move |change| change.overrules == overrules);
            own.map(|change| (change.stops[1], change.time))
        };
        // The last time to a stop counts.
        stops.extend(changes(false));
        stops.sort_by_key(|stop| -stop.1);
        stops.extend(changes(true));
        let places = places.into_iter().map(|(place, distance)| (place, self.time(distance)));
        Walks { to_stops: blocks(stops), to_places: blocks(places.collect()) }
    }

    /// The journeys of at most the time `longest`, from a place that has these walks to stops.
    fn outward(&self, access: &[(u32, Time)], longest: Time, scratch: &mut NetworkScratch) -> Vec<Journey> {
        let (side, window) = (self.side(false), &self.window);
        let mut search = Search::new(&side.patterns, window.rides, self.place_nodes.len());
        let mut walks = |stop: u32| side.walks[stop as usize].get_or_init(|| self.walks(side, stop, scratch));
        let (mut journeys, mut reached) = (Vec::new(), Vec::new());
        for minute in (0..window.departures as u32).rev() {
            let leaving = minute as Time * MINUTE;
            let times = access.iter().map(|&(stop, walk)| (stop, leaving + walk));
            search.leave(times, window.horizon().min(leaving + longest), &mut walks, &mut reached);
            journeys.extend(reached.iter().map(|&(place, arrival)| (place, (minute, arrival))));
        }
        journeys
    }

    /// The same to such a place. People leave on the minute, but arrive whenever a vehicle and a walk bring them.
    /// So each such arrival is tried, earliest first, for the latest departure that makes it.
    fn inward(
        &self,
        egress: &[(u32, Time)],
        walking: &[f64],
        longest: Time,
        scratch: &mut NetworkScratch,
    ) -> Vec<Journey> {
        let (side, window, last) = (self.side(true), &self.window, self.window.last_departure());
        let mut search = Search::new(&side.patterns, window.rides, self.place_nodes.len());
        let mut walks = |stop: u32| side.walks[stop as usize].get_or_init(|| self.walks(side, stop, scratch));
        let latest = |walk: f64| window.horizon().min(last + longest.min(self.time(walk)));
        let mut waiting: Vec<(Time, u32)> = walking.iter().map(|&walk| latest(walk)).zip(0..).collect();
        waiting.sort_unstable();
        let of_use = 0..=waiting.last().map_or(0, |place| place.0);
        let arrivals = egress.iter().flat_map(|&(stop, walk)| {
            side.patterns.departures_from(stop).map(move |mirrored| (walk - mirrored, stop, mirrored))
        });
        let mut arrivals: Vec<_> = arrivals.filter(|arrival| of_use.contains(&arrival.0)).collect();
        arrivals.sort_unstable_by_key(|arrival| arrival.0);
        let (mut journeys, mut reached) = (Vec::new(), Vec::new());
        for alike in arrivals.chunk_by(|first, second| first.0 == second.0) {
            // A later arrival is of no use to a place that has one for its last departure, or walks there sooner.
            while waiting.pop_if(|place| search.arrival(place.1) <= -last).is_some() {}
            let arrival = alike[0].0;
            if waiting.last().is_none_or(|place| arrival > place.0) {
                break;
            }
            let times = alike.iter().map(|&(_, stop, mirrored)| (stop, mirrored));
            search.leave(times, (longest - arrival).min(0), &mut walks, &mut reached);
            let minute = |mirrored: Time| ((-mirrored).min(last) / MINUTE) as u32;
            journeys.extend(reached.iter().map(|&(place, mirrored)| (place, (minute(mirrored), arrival))));
        }
        journeys
    }

    /// The least time that enough departures meet. `times` is working memory.
    fn percentile(&self, journeys: &[(u32, Time)], times: &mut [Time]) -> Time {
        times.fill(NEVER);
        journeys
            .iter()
            .for_each(|&(minute, arrival)| times[minute as usize] = arrival.min(times[minute as usize]));
        let mut arrival = NEVER;
        for (minute, time) in times.iter_mut().enumerate().rev() {
            arrival = arrival.min(*time);
            *time = if arrival == NEVER { NEVER } else { arrival - minute as Time * MINUTE };
        }
        *times.select_nth_unstable(self.window.meeting - 1).1
    }
}

impl Transit for Router {
    fn trips(&self, node: u32, is_site: bool, limit: f64) -> Vec<(u32, f64)> {
        if node as usize >= self.place_at.len() {
            return Vec::new();
        }
        let (is_mirrored, scratch) = (is_site == self.is_inward, &mut NetworkScratch::default());
        let (stops, places) = self.on_foot(node, (self.side(is_mirrored).heading, limit), scratch);
        let mut distances = vec![f64::INFINITY; self.place_nodes.len()];
        places.into_iter().for_each(|(place, distance)| distances[place as usize] = distance);
        let longest = self.window.horizon().min(self.time(limit) + 1);
        let journeys = match is_mirrored {
            true => self.inward(&stops, &distances, longest, scratch),
            false => self.outward(&stops, longest, scratch),
        };
        let mut times = vec![NEVER; self.window.departures];
        for (distance, journeys) in
            distances.iter_mut().zip(Lists::grouped(self.place_nodes.len(), journeys.into_iter()).iter())
        {
            // Walking takes as long at every minute, so the percentile of the lesser is the lesser of the two.
            let time = if journeys.is_empty() { NEVER } else { self.percentile(journeys, &mut times) };
            if time < self.time(*distance) {
                *distance = f64::from(time) / self.unit;
            }
        }
        self.place_nodes.iter().copied().zip(distances).filter(|trip| trip.1 <= limit.min(f64::MAX)).collect()
    }

    fn trips_of_site(&self, node: u32) -> Arc<MatrixRow> {
        let find = || Arc::new(MatrixRow::of(self.trips(node, true, f64::INFINITY), self.place_at.len()));
        match self.place_at.get(node as usize).and_then(|&place| self.rows.get(place as usize)) {
            Some(row)
                if row.get().is_some()
                    || self.remembered.fetch_add(self.rows.len(), Relaxed) < REMEMBERED_TRIPS =>
            {
                Arc::clone(row.get_or_init(find))
            }
            _ => find(),
        }
    }

    fn is_inward(&self) -> bool {
        self.is_inward
    }

    fn hops(&self) -> &[[[f32; 2]; 2]] {
        &self.hops
    }
}
