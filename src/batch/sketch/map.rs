//! Sites and demand with coordinates, projected onto a square of whole numbers.

use std::collections::{HashMap, HashSet};

use super::solved::{Solved, sample};
use super::{image, streets};
use crate::check::{self, Effect, Travel};
use crate::model::number::rank;
use crate::model::{Aim, Metric, Part, Space};
use crate::report::drawing::{Divided, Fate, MapDrawing, PointFacts, Spot};
use crate::report::record::Number;

/// The steps along the longer side: a metre each for a large city.
const SIDE: u16 = 20_000;
const MOST_DEMAND: usize = 10_000;
const MOST_CANDIDATES: usize = 400;
const MOST_EDGES: usize = 4000;
/// Of the trips that are served, and of the others.
const MOST_ROUTES: usize = 150;
const MOST_PARTS: usize = 3;

/// An equirectangular projection, true to scale at the middle latitude; or, off the globe, a plain scaling.
struct Projection {
    /// Whether the map spans the 180th meridian, so that longitudes run from 0 to 360.
    wraps: bool,
    stretch: [f64; 2],
    least: [f64; 2],
    most: [f64; 2],
    step: f64,
}

impl Projection {
    fn around(positions: impl Iterator<Item = [f64; 2]> + Clone, geographic: bool) -> Self {
        let extent = |wraps: bool| {
            let widen = |(least, most): ([f64; 2], [f64; 2]), position| {
                let [x, y] = unwrapped(position, wraps);
                ([least[0].min(x), least[1].min(y)], [most[0].max(x), most[1].max(y)])
            };
            positions.clone().fold(([f64::MAX; 2], [f64::MIN; 2]), widen)
        };
        let width = |(least, most): ([f64; 2], [f64; 2])| most[0] - least[0];
        let wraps = geographic && width(extent(true)) * 2.0 < width(extent(false));
        let (least, most) = extent(wraps);
        let degree = Metric::EARTH_RADIUS.to_radians();
        let stretch = if geographic {
            [degree * f64::midpoint(least[1], most[1]).to_radians().cos(), degree]
        } else {
            [1.0; 2]
        };
        let longer = ((most[0] - least[0]) * stretch[0]).max((most[1] - least[1]) * stretch[1]);
        let step = Some(longer / f64::from(SIDE)).filter(|step| step.is_normal()).unwrap_or(1.0);
        Self { wraps, stretch, least, most, step }
    }

    /// In steps from the top left corner, even outside the map.
    fn place(&self, position: [f64; 2]) -> [f64; 2] {
        let [x, y] = unwrapped(position, self.wraps);
        [(x - self.least[0]) * self.stretch[0] / self.step, (self.most[1] - y) * self.stretch[1] / self.step]
    }

    fn spot(&self, position: [f64; 2]) -> Spot {
        self.place(position).map(|steps| (steps.round() as u16).min(SIDE)).into()
    }

    fn size(&self) -> Spot {
        self.spot([self.most[0], self.least[1]])
    }
}

fn unwrapped([x, y]: [f64; 2], wraps: bool) -> [f64; 2] {
    [if wraps { x.rem_euclid(360.0) } else { x }, y]
}

/// `None` unless there are coordinates for some sites and, where demand is served, for some demand.
pub fn draw(solved: &Solved) -> Option<MapDrawing> {
    let instance = &solved.problem.instance;
    let (sites, demand, rivals, plants) =
        (&instance.sites, &instance.demand, &instance.rivals, &instance.plants);
    // On a graph, coordinates in either table place a node for both.
    let mut nodes: HashMap<u32, [f64; 2]> = HashMap::new();
    if let Space::Graph(_) = instance.space {
        for (locations, positions) in [
            (&plants.locations, &plants.positions),
            (&demand.locations, &demand.positions),
            (&sites.locations, &sites.positions),
        ] {
            nodes
                .extend(locations.iter().zip(&positions.rows).filter_map(|(&node, at)| Some((node, (*at)?))));
        }
    }
    let of_site =
        |site: usize| instance.site_position(site).or_else(|| nodes.get(&sites.locations[site]).copied());
    let of_start =
        |at: usize| instance.demand_position(at).or_else(|| nodes.get(&demand.locations[at]).copied());
    let of_place = |location: &u32| {
        instance
            .space
            .spots()
            .map(|spots| spots.1[*location as usize])
            .or_else(|| nodes.get(location).copied())
    };
    let of_end = |trip: usize| of_place(demand.ends.get(trip)?);
    // Many trips start at one place, so each is marked halfway.
    let of_point = |at: usize| match demand.are_trips() {
        true => {
            of_start(at).zip(of_end(at)).map(|(from, to)| [0, 1].map(|axis| from[axis].midpoint(to[axis])))
        }
        false => of_start(at),
    };
    let (site_positions, point_positions) =
        ((0..sites.len()).filter_map(of_site), (0..demand.len()).filter_map(of_point));
    site_positions.clone().next()?;
    if solved.problem.objective().serves_demand() {
        point_positions.clone().next()?;
    }
    let of_rival =
        |at: usize| instance.rival_position(at).or_else(|| nodes.get(&rivals.locations[at]).copied());
    let of_plant = |at: usize| {
        instance
            .position(&plants.locations, &plants.positions, at)
            .or_else(|| of_place(&plants.locations[at]))
    };
    let ends = (0..demand.ends.len()).flat_map(|trip| [of_start(trip), of_end(trip)]).flatten();
    let positions = site_positions
        .chain(point_positions)
        .chain(ends)
        .chain((0..plants.len()).filter_map(of_plant))
        .chain((0..rivals.len()).filter_map(of_rival));
    let projection = Projection::around(positions, instance.is_geographic());
    let site_spot = |site: usize| of_site(site).map(|position| projection.spot(position));
    let named_site = |site: u32| Some((site_spot(site as usize)?, solved.site_name(site)));
    let node_spot = |node: &u32| nodes.get(node).map(|&position| projection.spot(position));
    let edges = match &instance.space {
        Space::Graph(graph) if graph.edges.len() <= MOST_EDGES => &graph.edges[..],
        _ => &[],
    };
    let segments = if let Space::Streets(streets) = &instance.space { &streets.segments[..] } else { &[] };
    let size = projection.size();
    let path = |segments: &[[[f32; 2]; 2]]| {
        let placed = segments.iter().map(|ends| ends.map(|end| projection.place(end.map(f64::from))));
        streets::path(placed, [size.0, size.1].map(f64::from))
    };

    let has_part = solved.problem.objective().serves_demand() || !instance.sources.is_empty();
    let image =
        image::draw(solved, |point| projection.place(of_point(point).unwrap_or_default()), SIDE.into());
    let placed = (0..if image.is_some() { 0 } else { demand.len() })
        .filter(|&point| (has_part || sites.len() > MOST_CANDIDATES) && of_point(point).is_some());
    let shown = shown(solved, placed);
    let heaviest = demand.people().values().iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let mark = |&(point, fate): &(usize, Fate)| {
        let percent = (demand.people().get(point) / heaviest * 100.0).round() as u8;
        Some((projection.spot(of_point(point)?), percent, fate))
    };
    let is_unused = |site: &u32| {
        solved.chosen.binary_search(site).is_err()
            && !(solved.effect.is_some() && solved.problem.is_existing(*site))
    };
    let unused = (0..sites.len() as u32).take_while(|_| sites.len() <= MOST_CANDIDATES).filter(is_unused);
    let (candidates, candidate_names) = unused.filter_map(named_site).unzip();
    let source = |node: &u32| Some((node_spot(node)?, instance.space.id(*node).into_owned()));
    let (sources, source_names) = instance.sources.iter().filter_map(source).take(MOST_DEMAND).unzip();
    let rival = |at: usize| Some((projection.spot(of_rival(at)?), solved.rival_name(at)));
    let plant_spot = |plant: usize| of_plant(plant).map(|position| projection.spot(position));
    let [routes, lost_routes] = routes(solved).map(|trips| {
        let line = |(trip, stops): (usize, Vec<u32>)| {
            let positions = [of_start(trip)]
                .into_iter()
                .chain(stops.into_iter().map(|site| of_site(site as usize)))
                .chain([of_end(trip)]);
            positions.map(|position| Some(projection.spot(position?))).collect()
        };
        trips.into_iter().filter_map(line).collect()
    });
    Some(MapDrawing {
        routes,
        lost_routes,
        plants: (0..plants.len())
            .filter_map(|at| Some((plant_spot(at)?, instance.plant_name(at as u32))))
            .take(MOST_DEMAND)
            .collect(),
        flows: solved
            .flows
            .iter()
            .filter_map(|flow| Some([plant_spot(flow.plant as usize)?, site_spot(flow.site as usize)?]))
            .collect(),
        size,
        step: projection.step,
        frame: [
            [projection.least[0], projection.most[1]],
            projection.stretch.map(|stretch| projection.step / stretch),
        ],
        geographic: instance.is_geographic(),
        chosen: solved.chosen.iter().map(|&site| site_spot(site as usize)).collect(),
        candidates,
        demand: shown.iter().filter_map(mark).collect(),
        demand_count: demand.len(),
        sources,
        edges: edges.iter().filter_map(|(from, to, _)| Some([node_spot(from)?, node_spot(to)?])).collect(),
        closest: match solved.effect {
            Some(&Effect::Closest(Some((first, second)))) => {
                site_spot(first as usize).zip(site_spot(second as usize)).map(Into::into)
            }
            _ => None,
        },
        streets: path(segments),
        transit: instance.space.transit().map(|transit| path(transit.hops())).unwrap_or_default(),
        points: facts(solved, shown.iter().map(|&(point, _)| point)),
        candidate_names,
        source_names,
        closed: solved.closed().filter_map(named_site).collect(),
        rivals: (0..rivals.len()).filter_map(rival).take(MOST_DEMAND).collect(),
        image,
    })
}

/// The heaviest trips that are served, each with its stops, and the heaviest of the others.
fn routes(Solved { problem, chosen, effect, .. }: &Solved) -> [Vec<(usize, Vec<u32>)>; 2] {
    let demand = &problem.instance.demand;
    let Some(Effect::Served(served)) = effect.filter(|_| demand.are_trips()) else {
        return Default::default();
    };
    let mut stops: Vec<Vec<u32>> =
        served.iter().map(|service| service.iter().map(|service| service.site).collect()).collect();
    if let Aim::Refuel { range, detour } = problem.aim {
        let open: Vec<u32> =
            chosen.iter().copied().filter(|site| problem.closed.binary_search(site).is_err()).collect();
        let routes = check::routes(problem, (range, detour), &open, &Travel::new(&problem.instance.space));
        routes.into_iter().for_each(|(trip, route, _)| stops[trip] = route);
    }
    let mut trips: Vec<_> = stops.into_iter().enumerate().collect();
    trips.sort_by_cached_key(|trip| rank(-demand.people().get(trip.0)));
    [true, false].map(|is_served| {
        trips.iter().filter(|trip| served[trip.0].is_some() == is_served).take(MOST_ROUTES).cloned().collect()
    })
}

/// Where not all fit, the heaviest of those left out get up to half of the room, and the others are sampled evenly.
fn shown(solved: &Solved, points: impl Iterator<Item = usize>) -> Vec<(usize, Fate)> {
    let (out_of_reach, built) = (solved.out_of_reach(), solved.chosen_locations().collect());
    let fate = |point: usize| {
        if out_of_reach.binary_search(&point).is_ok() { Fate::LeftOut } else { fate(solved, point, &built) }
    };
    let (mut left_out, others): (Vec<_>, Vec<_>) =
        points.map(|point| (point, fate(point))).partition(|&(_, fate)| fate == Fate::LeftOut);
    let weight = |&(point, _): &(usize, Fate)| solved.problem.instance.demand.people().get(point);
    left_out.sort_by_cached_key(|one| rank(-weight(one)));
    left_out.truncate(MOST_DEMAND - others.len().min(MOST_DEMAND / 2));
    let sampled: Vec<_> =
        sample(others.len(), (MOST_DEMAND - left_out.len()).max(1)).map(|at| others[at]).collect();
    [sampled, left_out].concat()
}

fn facts(solved: &Solved, points: impl Iterator<Item = usize> + Clone) -> PointFacts {
    let served = if let Some(Effect::Served(served)) = solved.effect { &served[..] } else { &[] };
    let distance = |point: usize| Some(served[point].or(solved.nearest[point])?.distance as f32);
    let before = |point: usize| Some(solved.distance_before(point)? as f32);
    let is_lost = |point: usize| {
        solved.served_before.is_some_and(|before| before[point].is_some()) && served.get(point) == Some(&None)
    };
    let positions: HashMap<usize, usize> = points.clone().zip(0..).collect();
    PointFacts {
        divided: divided(solved, &positions),
        left_out: solved.listed_left_out.iter().map(|point| positions.get(point).copied()).collect(),
        names: points.clone().map(|point| solved.demand_name(point)).collect(),
        weights: points
            .clone()
            .map(|point| Number(solved.problem.instance.demand.people().get(point)))
            .collect(),
        distances: points.clone().filter(|_| !served.is_empty()).map(distance).collect(),
        before: points.clone().filter(|_| !solved.nearest_before.is_empty()).map(before).collect(),
        lost: points.clone().enumerate().filter(|&(_, point)| is_lost(point)).map(|(at, _)| at).collect(),
        newly_reached: points
            .enumerate()
            .filter(|&(_, point)| solved.is_newly_reached(point))
            .map(|(at, _)| at)
            .collect(),
    }
}

/// `positions` are those of the points that are drawn.
fn divided(solved: &Solved, positions: &HashMap<usize, usize>) -> Vec<Divided> {
    let Some(Effect::Served(served)) = solved.effect else { return Vec::new() };
    let is_shown = |part: &Part| part.share < 1.0 && positions.contains_key(&(part.point as usize));
    let mut parts: Vec<Part> = served.parts().filter(is_shown).collect();
    let point = |own: &mut [Part]| {
        own.sort_by_cached_key(|one| rank(-one.share));
        let saved = |part: &Part| {
            Some((solved.chosen.binary_search(&part.site).ok()?, part.share as f32, part.distance as f32))
        };
        let share = own.iter().map(|part| part.share).sum::<f64>() as f32;
        Divided(
            positions[&(own[0].point as usize)],
            share,
            own.iter().take(MOST_PARTS).filter_map(saved).collect(),
        )
    };
    parts.chunk_by_mut(|first, second| first.point == second.point).map(point).collect()
}

fn fate(solved: &Solved, point: usize, built: &HashSet<u32>) -> Fate {
    let location = solved.problem.instance.demand.locations[point];
    match solved.effect {
        Some(Effect::Served(services)) => {
            solved.trip(services[point]).map_or(Fate::LeftOut, |(rank, _)| Fate::Served(rank))
        }
        Some(Effect::Flooded(flooded)) if flooded[location as usize] => Fate::Flooded,
        Some(Effect::Flooded(_)) if !built.contains(&location) => Fate::Protected,
        _ => Fate::Plain,
    }
}
