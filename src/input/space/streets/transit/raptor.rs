//! Range-RAPTOR (Delling, Pajor and Werneck 2015). Round k finds the earliest arrivals with k rides. The latest
//! departure is searched first, and its labels are kept, since whoever leaves earlier can wait. So each earlier
//! departure only follows what it improves.
//!
//! A search towards a place is the same search in a mirror: times are negated, and vehicles run from their last stop.

use std::collections::HashMap;

use super::timetable::{Call, NEVER, Run, Time, Timetable};
use crate::form::Lists;
use crate::form::vector::{lesser, vectorised};

/// Walks are most of the work. Neighbours have numbers close together, so a block of them takes one instruction.
const BLOCK: usize = 16;

/// One call of a *pattern*, which is a set of runs with the same calls of which none overtakes another.
#[derive(Clone, Copy)]
struct Halt {
    stop: u32,
    /// Where the times of its runs lie, earliest first.
    first: u32,
    run_count: u32,
    alights: bool,
    is_last: bool,
}

pub struct Patterns {
    /// Those of each pattern in turn.
    halts: Vec<Halt>,
    arrivals: Vec<Time>,
    departures: Vec<Time>,
    /// By stop, the halts where one may board.
    boardings: Lists<u32>,
}

impl Patterns {
    /// `numbers` gives each stop its number here.
    pub fn new(timetable: &Timetable, numbers: &[u32], is_mirrored: bool) -> Self {
        let call = |run: &Run, at: usize| {
            let calls = timetable.calls(run);
            let Call { stop, arrival, departure, boards, alights } =
                calls[if is_mirrored { calls.len() - 1 - at } else { at }];
            let (stop, arrival, departure) =
                (numbers[stop as usize], arrival + run.shift, departure + run.shift);
            match is_mirrored {
                true => {
                    Call { stop, arrival: -departure, departure: -arrival, boards: alights, alights: boards }
                }
                false => Call { stop, arrival, departure, boards, alights },
            }
        };
        let (mut kinds, mut runs) = (HashMap::new(), timetable.runs.clone());
        let kind = |calls: &[Call]| {
            let count = kinds.len();
            *kinds
                .entry(calls.iter().map(|call| (call.stop, call.boards, call.alights)).collect::<Vec<_>>())
                .or_insert(count)
        };
        let kinds: Vec<usize> = timetable.trips.iter().map(kind).collect();
        runs.sort_by_cached_key(|run| (kinds[run.trip as usize], call(run, 0).departure));
        let (mut halts, mut arrivals, mut departures, mut boardings) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for alike in runs.chunk_by(|first, second| kinds[first.trip as usize] == kinds[second.trip as usize])
        {
            let (length, mut patterns) = (timetable.calls(&alike[0]).len(), Vec::<Vec<&Run>>::new());
            for run in alike {
                let stays_behind = |pattern: &&mut Vec<&Run>| {
                    let mut pairs =
                        (0..length).map(|at| (call(pattern[pattern.len() - 1], at), call(run, at)));
                    pairs.all(|(ahead, own)| ahead.arrival <= own.arrival && ahead.departure <= own.departure)
                };
                match patterns.iter_mut().find(stays_behind) {
                    Some(pattern) => pattern.push(run),
                    None => patterns.push(vec![run]),
                }
            }
            for (pattern, at) in patterns.iter().flat_map(|pattern| (0..length).map(move |at| (pattern, at)))
            {
                let (Call { stop, boards, alights, .. }, is_last) = (call(pattern[0], at), at + 1 == length);
                boardings.extend((boards && !is_last).then_some((stop, halts.len() as u32)));
                halts.push(Halt {
                    stop,
                    first: arrivals.len() as u32,
                    run_count: pattern.len() as u32,
                    alights,
                    is_last,
                });
                arrivals.extend(pattern.iter().map(|run| call(run, at).arrival));
                departures.extend(pattern.iter().map(|run| call(run, at).departure));
            }
        }
        Self { halts, arrivals, departures, boardings: Lists::grouped(numbers.len(), boardings.into_iter()) }
    }

    fn departures_at(&self, halt: u32) -> &[Time] {
        let Halt { first, run_count, .. } = self.halts[halt as usize];
        &self.departures[first as usize..][..run_count as usize]
    }

    /// When one may board at `stop`, in no order.
    pub fn departures_from(&self, stop: u32) -> impl Iterator<Item = Time> {
        self.boardings[stop as usize].iter().flat_map(|&halt| self.departures_at(halt)).copied()
    }
}

/// The times from one stop to those of a block of targets.
pub struct Block(u32, [Time; BLOCK]);

/// Of several times to one target, the last counts.
pub fn blocks(mut times: Vec<(u32, Time)>) -> Box<[Block]> {
    times.sort_by_key(|time| time.0);
    let block = |times: &[(u32, Time)]| {
        let mut block = Block(times[0].0 / BLOCK as u32, [NEVER; BLOCK]);
        times.iter().for_each(|&(target, time)| block.1[target as usize % BLOCK] = time);
        block
    };
    times.chunk_by(|first, second| first.0 as usize / BLOCK == second.0 as usize / BLOCK).map(block).collect()
}

/// Where one can go on to after leaving a vehicle at one stop.
pub struct Walks {
    pub to_stops: Box<[Block]>,
    pub to_places: Box<[Block]>,
}

type Labels = Vec<[Time; BLOCK]>;

/// The earliest arrivals on foot since they were last collected.
struct Offers {
    times: Labels,
    is_touched: Vec<bool>,
    touched: Vec<u32>,
}

vectorised! {
    fn offer(offers: &mut Offers, time: Time, walks: &[Block]) {
        for Block(at, lengths) in walks {
            let known = &mut offers.times[*at as usize];
            *known = std::array::from_fn(|lane| lesser(known[lane], time + lengths[lane]));
            if !std::mem::replace(&mut offers.is_touched[*at as usize], true) {
                offers.touched.push(*at);
            }
        }
    }

    /// Empties `offers`, and lists those up to `cutoff` that better their labels.
    fn collect(offers: &mut Offers, labels: &[[Time; BLOCK]], cutoff: Time, better: &mut Vec<(u32, Time)>) {
        for at in offers.touched.drain(..) {
            offers.is_touched[at as usize] = false;
            let (times, known) = (std::mem::replace(&mut offers.times[at as usize], [NEVER; BLOCK]), &labels[at as usize]);
            let mut lanes = 0_u32;
            for lane in 0..BLOCK {
                lanes |= u32::from(times[lane] < lesser(known[lane], cutoff + 1)) << lane;
            }
            while lanes != 0 {
                better.push((at * BLOCK as u32 + lanes.trailing_zeros(), times[lanes.trailing_zeros() as usize]));
                lanes &= lanes - 1;
            }
        }
    }
}

/// Lowers each of `labels` to `value`, if that betters the first. The labels of later rounds are never worse.
#[inline]
fn improve<T: Ord + Copy>(labels: &mut [T], value: T) -> bool {
    let is_better = value < labels[0];
    if is_better {
        labels.iter_mut().for_each(|label| *label = value.min(*label));
    }
    is_better
}

pub struct Search<'a> {
    patterns: &'a Patterns,
    rides: usize,
    /// By round and stop, when one is ready to board.
    ready: Vec<Labels>,
    /// By halt and round, the earliest run that one leaves it on.
    aboard: Vec<u32>,
    /// By stop and round, when one gets off there.
    alighted: Vec<Time>,
    /// By place.
    arrived: Labels,
    /// To stops, and to places.
    offers: [Offers; 2],
    /// Stops whose label has just improved: to board, to change, and to walk on from.
    marked: [Vec<(u32, Time)>; 3],
}

impl<'a> Search<'a> {
    pub fn new(patterns: &'a Patterns, rides: usize, place_count: usize) -> Self {
        let stop_count = patterns.boardings.len();
        let labels = |count: usize| vec![[NEVER; BLOCK]; count.div_ceil(BLOCK)];
        let offers =
            |count| Offers { times: labels(count), is_touched: vec![false; count], touched: Vec::new() };
        Self {
            patterns,
            rides,
            ready: vec![labels(stop_count); rides],
            aboard: vec![u32::MAX; patterns.halts.len() * rides],
            alighted: vec![NEVER; stop_count * rides],
            arrived: labels(place_count),
            offers: [stop_count, place_count].map(offers),
            marked: Default::default(),
        }
    }

    pub fn arrival(&self, place: u32) -> Time {
        self.arrived.as_flattened()[place as usize]
    }

    /// Leaves earlier than last time, so as to be at some stops at these `times`, and lists the places that are then
    /// reached earlier. Nothing after `cutoff` is followed, so that may never rise.
    pub fn leave<'w>(
        &mut self,
        times: impl Iterator<Item = (u32, Time)>,
        cutoff: Time,
        walks: &mut impl FnMut(u32) -> &'w Walks,
        reached: &mut Vec<(u32, Time)>,
    ) {
        let [mut boarding, mut changing, mut ending] = std::mem::take(&mut self.marked);
        boarding.extend(times.filter(|&(stop, time)| time < self.ready[0].as_flattened()[stop as usize]));
        for round in 0..self.rides {
            for (stop, time) in boarding.drain(..) {
                for labels in &mut self.ready[round..] {
                    let label = &mut labels.as_flattened_mut()[stop as usize];
                    *label = time.min(*label);
                }
                for &halt in &self.patterns.boardings[stop as usize] {
                    self.ride(halt, (time, cutoff), round, &mut changing);
                }
            }
            let is_last = round + 1 == self.rides;
            for (stop, time) in changing.drain(..) {
                let labels = &self.alighted[stop as usize * self.rides..][..self.rides];
                ending.extend((labels[self.rides - 1] == time).then_some((stop, time)));
                if labels[round] == time && !is_last {
                    offer(&mut self.offers[0], time, &walks(stop).to_stops);
                }
            }
            if is_last || self.offers[0].touched.is_empty() {
                break;
            }
            collect(&mut self.offers[0], &self.ready[round + 1], cutoff, &mut boarding);
        }
        for (stop, time) in ending.drain(..) {
            if self.alighted[(stop as usize + 1) * self.rides - 1] == time {
                offer(&mut self.offers[1], time, &walks(stop).to_places);
            }
        }
        reached.clear();
        collect(&mut self.offers[1], &self.arrived, cutoff, reached);
        reached.iter().for_each(|&(place, time)| self.arrived.as_flattened_mut()[place as usize] = time);
        self.marked = [boarding, changing, ending];
    }

    /// Boards the first run from `time` on. It is followed only until a halt that was left on it or on an earlier one
    /// with no more rides, since no run overtakes and all from there on has been seen.
    #[inline]
    fn ride(
        &mut self,
        halt: u32,
        (time, cutoff): (Time, Time),
        round: usize,
        alighting: &mut Vec<(u32, Time)>,
    ) {
        let (patterns, rides, mut at) = (self.patterns, self.rides, halt as usize);
        let departures = patterns.departures_at(halt);
        let earlier = &departures[..departures.len().min(self.aboard[at * rides + round] as usize)];
        let missed =
            earlier.len() - earlier.iter().rev().take(2).take_while(|&&leaving| leaving >= time).count();
        // A departure a minute earlier seldom catches a run that is more than one earlier.
        let run = if missed + 2 == earlier.len() {
            earlier[..missed].partition_point(|&leaving| leaving < time)
        } else {
            missed
        };
        while run < earlier.len()
            && improve(&mut self.aboard[at * rides + round..(at + 1) * rides], run as u32)
        {
            at += 1;
            let Halt { stop, first, alights, is_last, .. } = patterns.halts[at];
            let (arrival, labels) = (patterns.arrivals[first as usize + run], stop as usize * rides);
            if arrival > cutoff {
                break;
            } else if alights && improve(&mut self.alighted[labels + round..labels + rides], arrival) {
                alighting.push((stop, arrival));
            }
            if is_last {
                break;
            }
        }
    }
}
