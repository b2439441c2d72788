//! `refuel`: where each trip can stop, and the legs between those stops. A trip is driven just when each of its
//! *barriers* has a chosen site. A barrier is a set of sites of which every allowed route has one.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::distances::{Detours, by_row};
use super::{Lists, Near, Scratch};
use crate::model::number::{TOLERANCE, at_most, rank};
use crate::model::{Instance, MatrixRow};

/// Two sums of the same legs differ by no more than this share.
const ROUNDING: f64 = 1e-13;

/// A site that some allowed route of a trip has.
#[derive(Clone, Copy, Default)]
pub struct Stop {
    pub site: u32,
    /// The leg from the origin and that to the destination, each infinite if it is too long.
    pub first: f64,
    pub last: f64,
    /// The shortest way from the origin and that to the destination, were all sites open.
    ahead: f64,
    behind: f64,
}

/// Trips with the same ends are one *journey*, and so are a trip and its reverse where all ways go both ways.
#[derive(Default)]
pub struct Journeys {
    /// By trip.
    pub of_trip: Vec<u32>,
    /// By journey: its stops, nearest to the origin first, and the length of its longest allowed route.
    pub stops: Lists<Stop>,
    pub longest: Vec<f64>,
    /// By site, the legs to other sites that are within the range.
    legs: Vec<MatrixRow>,
}

/// The shortest ways over `legs`, which start at these `lengths`.
fn spread(mut lengths: Vec<f64>, legs: &Lists<Near>) -> Vec<f64> {
    let starts = lengths.iter().enumerate().filter(|start| start.1.is_finite());
    let mut heap: BinaryHeap<_> = starts.map(|(site, length)| Reverse((length.to_bits(), site))).collect();
    while let Some(Reverse((bits, site))) = heap.pop() {
        if bits != lengths[site].to_bits() {
            continue;
        }
        for near in &legs[site] {
            let length = lengths[site] + near.distance;
            if length < lengths[near.row as usize] {
                lengths[near.row as usize] = length;
                heap.push(Reverse((length.to_bits(), near.row as usize)));
            }
        }
    }
    lengths
}

impl Journeys {
    pub fn new(instance: &Instance, detours: &Detours, range: f64, detour: f64) -> Self {
        let (count, mut found) = (detours.site_count, Vec::new());
        let (mut scratches, mut forward) = ([Scratch::default(), Scratch::default()], Lists::default());
        let (far, symmetric) = (range * (1.0 + TOLERANCE), detours.outward.are_symmetric());
        for site in 0..count as u32 {
            detours.outward.sites_from(site, far, &mut scratches[1], &mut found);
            forward.push(found.iter().copied().filter(|near| at_most(near.distance, range)));
        }
        let reversed = (0..)
            .zip(forward.iter())
            .flat_map(|(row, own)| own.iter().map(move |near| (near.row, Near { row, ..*near })));
        let backward = Lists::grouped(count, reversed);
        let legs = forward
            .iter()
            .map(|own| MatrixRow::of(own.iter().map(|near| (near.row, near.distance)).collect(), count));
        let mut journeys = Self { legs: legs.collect(), ..Self::default() };
        // By end and side: the legs to or from it, and the shortest ways. Some are forgotten, to bound the memory.
        let (mut known, mut ways) = (HashMap::new(), HashMap::new());
        for (trip, (&ends, &direct)) in detours.ends.iter().zip(&detours.direct).enumerate() {
            let mut places = [&instance.demand.locations, &instance.demand.ends]
                .map(|all| instance.space.place_of(all[trip]));
            if symmetric {
                places.sort_unstable();
            }
            journeys.of_trip.push(*known.entry(places).or_insert(journeys.longest.len() as u32));
            if (journeys.of_trip[trip] as usize) < journeys.longest.len() {
                continue;
            } else if ways.len() * count > MOST_REMEMBERED {
                ways.clear();
            }
            for side in 0..2 {
                ways.entry((side, ends[side])).or_insert_with(|| {
                    match side {
                        0 => detours.inward.points_near(ends[0], far / 2.0, &mut scratches[0], &mut found),
                        _ => detours.outward.sites_near(ends[1], far / 2.0, &mut scratches[1], &mut found),
                    }
                    found.retain(|near| at_most(near.distance, range / 2.0));
                    (by_row(&found, count), spread(by_row(&found, count), [&forward, &backward][side]))
                });
            }
            let [(first, ahead), (last, behind)] = [0, 1].map(|side| &ways[&(side, ends[side])]);
            let longest = if direct.is_finite() { (1.0 + detour) * direct } else { -1.0 };
            let stop = |at: usize| Stop {
                site: at as u32,
                first: first[at],
                last: last[at],
                ahead: ahead[at],
                behind: behind[at],
            };
            let mut stops: Vec<Stop> =
                (0..count).map(stop).filter(|stop| at_most(stop.ahead + stop.behind, longest)).collect();
            stops.sort_by_key(|stop| rank(stop.ahead));
            journeys.stops.push(stops);
            journeys.longest.push(longest);
        }
        journeys
    }

    /// Infinite if it is too long.
    #[inline]
    pub fn leg(&self, from: &Stop, to: &Stop) -> f64 {
        self.legs[from.site as usize].get(to.site)
    }

    /// Whether some allowed route has this leg, where `None` is an end of the journey.
    pub fn is_of_use(&self, journey: usize, from: Option<&Stop>, to: Option<&Stop>) -> bool {
        let length = match (from, to) {
            (Some(from), Some(to)) => from.ahead + self.leg(from, to) + to.behind,
            (None, Some(to)) => to.first + to.behind,
            (Some(from), None) => from.ahead + from.last,
            (None, None) => f64::INFINITY,
        };
        at_most(length, self.longest[journey])
    }

    /// Opens each of `stops` in turn, unless that would let the journey be driven, and gives the sites of those.
    /// If `stops` are all of the journey's, that is a barrier.
    pub fn barrier(&self, journey: usize, stops: &[Stop]) -> Vec<u32> {
        // By side and stop, the shortest way from the origin, or to the destination, over open stops.
        let mut ways: [Vec<f64>; 2] =
            [stops.iter().map(|stop| stop.first).collect(), stops.iter().map(|stop| stop.last).collect()];
        let (mut is_open, mut barrier, mut changed) = (vec![false; stops.len()], Vec::new(), Vec::new());
        for (at, stop) in stops.iter().enumerate() {
            if at_most(ways[0][at] + ways[1][at], self.longest[journey]) {
                barrier.push(stop.site);
                continue;
            }
            is_open[at] = true;
            for (side, ways) in ways.iter_mut().enumerate() {
                changed.extend(ways[at].is_finite().then_some(at));
                while let Some(from) = changed.pop() {
                    for (to, other) in stops.iter().enumerate() {
                        let way = ways[from]
                            + if side == 0 {
                                self.leg(&stops[from], other)
                            } else {
                                self.leg(other, &stops[from])
                            };
                        if way < ways[to] {
                            ways[to] = way;
                            changed.extend(is_open[to].then_some(to));
                        }
                    }
                }
            }
        }
        barrier
    }

    /// By journey, whether it can be driven with `sites`.
    pub fn driven(&self, sites: &[u32]) -> Vec<bool> {
        let (mut is_open, mut open) = (vec![false; self.legs.len()], Vec::new());
        sites.iter().for_each(|&site| is_open[site as usize] = true);
        let is_driven = |(journey, stops): (usize, &[Stop])| {
            open.clear();
            open.extend(stops.iter().filter(|stop| is_open[stop.site as usize]));
            open.iter().any(|stop: &Stop| stop.first.is_finite())
                && open.iter().any(|stop| stop.last.is_finite())
                && !self.barrier(journey, &open).is_empty()
        };
        self.stops.iter().enumerate().map(is_driven).collect()
    }

    /// The barriers of the arc cover (Capar and others 2013): until the destination is in reach, a route must get
    /// beyond the first so many stops. Also says whether they suffice, as they do where there is just one road.
    pub fn arc_cover(&self, journey: usize) -> (Vec<Vec<u32>>, bool) {
        let stops = &self.stops[journey];
        let ending = stops.iter().position(|stop| self.is_of_use(journey, Some(stop), None)).unwrap_or(0);
        // Counting the origin as 0, the first place from which a leg leads to each stop.
        let place = |number: usize| number.checked_sub(1).map(|at| &stops[at]);
        let earliest =
            |to: &Stop| (0..=stops.len()).find(|&from| self.is_of_use(journey, place(from), Some(to)));
        let earliest: Vec<usize> = stops.iter().map(|to| earliest(to).unwrap_or(0)).collect();
        let mut barriers: Vec<Vec<u32>> = Vec::new();
        for passed in 0..=ending {
            let own: Vec<u32> =
                (passed..stops.len()).filter(|&to| earliest[to] <= passed).map(|to| stops[to].site).collect();
            // A barrier that holds another asks nothing more.
            barriers.pop_if(|before| own.iter().all(|site| before.contains(site)));
            if barriers.last().is_none_or(|before| before.iter().any(|site| !own.contains(site))) {
                barriers.push(own);
            }
        }
        let is_on_the_way = |from: usize, to: &Stop| {
            place(from).map_or(to.first, |from| from.ahead + self.leg(from, to))
                <= to.ahead * (1.0 + ROUNDING)
        };
        let is_one_road = (0..stops.len())
            .all(|to| (earliest[to]..=to).all(|from| is_on_the_way(from, &stops[to])))
            && stops[ending..].iter().all(|stop| self.is_of_use(journey, Some(stop), None));
        (barriers, is_one_road)
    }
}

/// The ends times the sites for which shortest ways are kept.
const MOST_REMEMBERED: usize = 1 << 23;
