//! `transfers.txt` and stations.
//!
//! A rule may hold only for some route or trip. Those then call at a *stand* of their own, which the timetable takes
//! for one more stop at the same place. So every rule becomes a change between two stops.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use super::feed::{Stops, Trips};
use super::files::{Cell, Files, whole};
use super::timetable::{Call, Change, DAY, MINUTE, NEVER, Run, SECOND, Stop, Time, Timetable};
use crate::input::context::Context;
use crate::model::Metric;

/// Which vehicles one end of a rule is about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Vehicles {
    All,
    Route(u32),
    Trip(u32),
}

struct Rule {
    /// Each a stop or a station.
    ends: [(u32, Vehicles); 2],
    /// `None` leaves the change as it would be without any rule.
    time: Option<Time>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Stand {
    stop: u32,
    route: Option<u32>,
    trip: Option<u32>,
}

#[derive(Default)]
pub struct Transfers {
    rules: Vec<Rule>,
    named: HashSet<(u32, Vehicles)>,
    /// By trip, those that its vehicle goes on as, with its riders aboard.
    links: BTreeMap<u32, Vec<u32>>,
    /// By trip, where its runs are in the timetable.
    runs: HashMap<u32, Range<usize>>,
    /// Each with its number in the timetable.
    stands: HashMap<Stand, u32>,
    /// The same by stop, and again by station.
    within: BTreeMap<u32, Vec<(Stand, u32)>>,
}

impl Transfers {
    pub fn read(context: &mut Context, files: &mut Files, stops: &Stops, trips: &Trips) -> Option<Self> {
        let columns = [
            "transfer_type",
            "min_transfer_time?",
            "from_stop_id?",
            "from_route_id?",
            "from_trip_id?",
            "to_stop_id?",
            "to_route_id?",
            "to_trip_id?",
        ];
        let mut transfers = Self::default();
        // A feed that was cut to one region keeps rules about what it no longer has. They bind nobody.
        let end = |[stop, route, trip]: [Cell; 3]| {
            let vehicles = match (trip.is_empty(), route.is_empty()) {
                (false, _) => Vehicles::Trip(*trips.ids.get(trip.bytes)?),
                (true, false) => Vehicles::Route(*trips.routes.get(route.bytes)?),
                (true, true) => Vehicles::All,
            };
            Some((*stops.ids.get(stop.bytes)?, vehicles))
        };
        files.any_rows(context, "transfers.txt", columns, |_, cells| {
            let [kind, seconds, from_stop, from_route, from_trip, to_stop, to_route, to_trip] = cells;
            let seconds = seconds.optional("a whole number", whole)?;
            let time = match kind.code(5)? {
                0 => None,
                1 => Some(0),
                2 => seconds.map(|seconds| seconds.min((NEVER / SECOND) as u32) as Time * SECOND),
                3 => Some(NEVER),
                kind => {
                    let link = trips.ids.get(from_trip.bytes).zip(trips.ids.get(to_trip.bytes));
                    link.filter(|_| kind == 4).into_iter().for_each(|(&from, &to)| {
                        let onward = transfers.links.entry(from).or_default();
                        onward.extend((!onward.contains(&to)).then_some(to));
                    });
                    return Ok(());
                }
            };
            if let Some(ends) = end([from_stop, from_route, from_trip]).zip(end([to_stop, to_route, to_trip]))
            {
                transfers.named.extend(<[_; 2]>::from(ends));
                transfers.rules.push(Rule { ends: ends.into(), time });
            }
            Ok(())
        })?;
        Some(transfers)
    }

    pub fn note_runs(&mut self, trip: u32, runs: Range<usize>) {
        self.runs.insert(trip, runs);
    }

    /// The number among `all` of the stand at which a trip of a route calls at `stop`.
    pub fn stand(&mut self, stops: &Stops, stop: u32, (route, trip): (u32, u32), all: &mut Vec<Stop>) -> u32 {
        let places = [Some(stop), stops.stations[stop as usize].filter(|&station| station != stop)];
        let is_named =
            |vehicles| places.iter().flatten().any(|&place| self.named.contains(&(place, vehicles)));
        let stand = Stand {
            stop,
            route: is_named(Vehicles::Route(route)).then_some(route),
            trip: is_named(Vehicles::Trip(trip)).then_some(trip),
        };
        *self.stands.entry(stand).or_insert_with(|| {
            let (number, is_first) = (all.len() as u32, !self.within.contains_key(&stop));
            all.push(Stop { position: stops.positions[stop as usize].unwrap_or_default(), is_first });
            places
                .iter()
                .flatten()
                .for_each(|&place| self.within.entry(place).or_default().push((stand, number)));
            number
        })
    }

    /// Lengthens each run by those that its riders may stay aboard for. `afford` is told how many calls that adds.
    pub fn link(
        &self,
        timetable: &mut Timetable,
        first_run: usize,
        mut afford: impl FnMut(usize) -> Option<()>,
    ) -> Option<()> {
        let runs_of = |trip: &u32| self.runs.get(trip).cloned().unwrap_or_default();
        let mut linked: Vec<(usize, &[u32])> = self
            .links
            .iter()
            .flat_map(|(trip, onward)| runs_of(trip).map(move |run| (run, &onward[..])))
            .collect();
        let spans: Vec<[Time; 2]> =
            timetable.runs[first_run..].iter().map(|run| timetable.span(run)).collect();
        let span = |run: usize| spans[run - first_run];
        // The latest comes first, so that what a run goes on as has been lengthened already.
        linked.sort_by_key(|&(run, _)| std::cmp::Reverse(span(run)));
        let (mut lengthened, mut added) = (HashMap::<usize, Vec<Run>>::new(), 0);
        for (run, onward) in linked {
            let follows = |&next: &usize| next != run && (0..DAY).contains(&(span(next)[0] - span(run)[1]));
            let next =
                onward.iter().filter_map(|trip| runs_of(trip).filter(follows).min_by_key(|&next| span(next)));
            let tails =
                next.flat_map(|next| lengthened.get(&next).cloned().unwrap_or(vec![timetable.runs[next]]));
            let (head, tails) = (timetable.runs[run], tails.collect::<Vec<Run>>());
            for (at, tail) in tails.into_iter().enumerate() {
                let shifted = |run: &Run| {
                    let (shift, calls) = (run.shift, timetable.calls(run).iter());
                    calls.map(move |call| Call {
                        arrival: call.arrival + shift,
                        departure: call.departure + shift,
                        ..*call
                    })
                };
                let calls: Vec<Call> = shifted(&head).chain(shifted(&tail)).collect();
                added += calls.len();
                afford(added)?;
                let whole = Run { trip: timetable.trips.len() as u32, shift: 0, ..head };
                timetable.trips.push(calls);
                lengthened.entry(run).or_default().push(whole);
                if at == 0 { timetable.runs[run] = whole } else { timetable.runs.push(whole) }
            }
        }
        Some(())
    }

    /// Within a station one walks in a straight line at `speed`, for at most the time `walk`.
    pub fn add_changes(
        &self,
        context: &mut Context,
        label: &str,
        stops: &Stops,
        (walk, speed): (Time, f64),
        timetable: &mut Timetable,
    ) -> Option<()> {
        let pairs = self.within.values().map(|stands| stands.len().pow(2)).sum();
        context.need(label, pairs, 8 * size_of::<Change>())?;
        for stands in self.within.values().filter(|stands| stands.len() > 1) {
            for ends in stands.iter().flat_map(|from| stands.iter().map(|to| [from.1, to.1])) {
                let [from, to] = ends.map(|stop| timetable.stops[stop as usize].position);
                let time = (Metric::Haversine.measure(from, to) * 60.0 / (speed * 1000.0) * f64::from(MINUTE))
                    .round() as Time;
                timetable.changes.extend((time <= walk).then_some(Change {
                    stops: ends,
                    time,
                    overrules: false,
                }));
            }
        }
        // The reference ranks rules by the trips that they name, and then by the routes. A stop comes before its station.
        let rank = |&(place, vehicles): &(u32, Vehicles)| {
            let by_vehicles = match vehicles {
                Vehicles::Trip(_) => 9,
                Vehicles::Route(_) => 3,
                Vehicles::All => 0,
            };
            by_vehicles + u8::from(stops.stations[place as usize].is_some())
        };
        let mut binding = BTreeMap::new();
        for Rule { ends, time } in &self.rules {
            let [from, to] = ends.map(|(place, vehicles)| {
                let is_bound = move |(stand, _): &&(Stand, u32)| match vehicles {
                    Vehicles::Trip(trip) => stand.trip == Some(trip),
                    Vehicles::Route(route) => stand.route == Some(route),
                    Vehicles::All => true,
                };
                self.within
                    .get(&place)
                    .into_iter()
                    .flatten()
                    .filter(is_bound)
                    .map(|stand| stand.1)
                    .collect::<Vec<_>>()
            });
            // Of two rules of one rank, the slower holds.
            let own = (ends.iter().map(rank).sum::<u8>(), *time);
            for pair in from.iter().flat_map(|&from| to.iter().map(move |&to| [from, to])) {
                binding.entry(pair).and_modify(|known| *known = own.max(*known)).or_insert(own);
            }
        }
        let changes = binding
            .into_iter()
            .filter_map(|(stops, (_, time))| Some(Change { stops, time: time?, overrules: true }));
        timetable.changes.extend(changes);
        Some(())
    }
}
