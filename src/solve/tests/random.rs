//! Seeded random problems of every objective, on every space, under random rules.

use std::sync::Arc;

use fastrand::Rng;

use crate::model::{
    Aim, Column, Coverage, Decay, Demand, Graph, Grid, Grouping, Instance, Matrix, Metric, Objective, Picked,
    Place, Points, Prices, Problem, Readout, Roles, Rounding, Rule, Sites, Space, Then,
};

#[derive(Clone, Copy)]
pub struct Shape {
    pub objective: Objective,
    /// About how many locations there are.
    pub size: usize,
    pub most_sites: usize,
    pub most_placed: usize,
    pub most_rules: usize,
    pub capacities: bool,
    /// Allows `times`, `share` and huge numbers, with which a large problem can take any engine minutes.
    pub extras: bool,
    /// Adds any of existing sites, standards, least loads, splitting, money, decay and ties.
    pub planning: bool,
}

impl Shape {
    pub fn small(objective: Objective) -> Self {
        Self {
            objective,
            size: 14,
            most_sites: 9,
            most_placed: 4,
            most_rules: 0,
            capacities: false,
            extras: true,
            planning: false,
        }
    }
}

/// Small whole numbers, which tie often; or tenths; or, rarely, numbers nine orders apart.
pub fn column(random: &mut Rng, rows: usize, least: u32, extras: bool) -> Column {
    let style = random.u32(0..12);
    let mut number = || match style {
        0..3 => f64::from(random.u32(least..60)) / 10.0,
        3 if extras && random.u32(0..4) == 0 => 1e9,
        _ => f64::from(random.u32(least..8)),
    };
    if style > 7 { Column::Same(1.0) } else { Column::Each((0..rows).map(|_| number()).collect()) }
}

fn ids(count: usize) -> Vec<String> {
    (0..count).map(|at| format!("n{at}")).collect()
}

fn some_of(random: &mut Rng, from: &[u32], count: usize) -> Vec<u32> {
    let mut picked = from.to_vec();
    random.shuffle(&mut picked);
    picked.truncate(count);
    picked
}

/// A space, with the locations that may be sites and those that may be demand.
fn space(random: &mut Rng, shape: Shape) -> (Space, Vec<u32>, Vec<u32>) {
    let count = random.usize(shape.size / 2..=shape.size).max(2);
    let all: Vec<u32> = (0..count as u32).collect();
    let tenths = if random.u32(0..4) == 0 { 10.0 } else { 1.0 };
    let kinds = match shape.objective {
        Objective::Capture => 1,
        Objective::Contain => 2,
        Objective::Disperse | Objective::Refuel => 3,
        _ => 4,
    };
    let length = |random: &mut Rng, most: f64| (random.f64() * most * tenths).round() / tenths;
    match random.u32(0..kinds) {
        0 => {
            let columns = random.usize(count.isqrt().div_ceil(2)..=count.isqrt() + 1);
            let (walls, enemies, lattice) = (random.f64() * 0.3, 0.3 + random.f64() * 0.3, random.bool());
            let cell = |at: usize| match (shape.objective, random.f64()) {
                (Objective::Capture, draw) if draw < walls => Roles::OWN,
                (Objective::Capture, _) if lattice && (at / columns + at % columns).is_multiple_of(2) => {
                    Roles::ENEMY
                }
                (Objective::Capture, draw) if !lattice && draw > 1.0 - enemies => Roles::ENEMY,
                (_, draw) if draw < walls => Roles::WALL,
                _ => Roles::OPEN,
            };
            let cells: Vec<Roles> = (0..count.next_multiple_of(columns)).map(cell).collect();
            let open: Vec<u32> =
                (0..).zip(&cells).filter(|(_, cell)| cell.is_empty_point()).map(|(at, _)| at).collect();
            let diagonal = random.u32(0..4) == 0;
            (
                Space::Grid(Grid {
                    rows: cells.len() / columns,
                    columns,
                    cells,
                    diagonal,
                    plays_white: false,
                }),
                open.clone(),
                open,
            )
        }
        1 => {
            let edge =
                |at: usize| (at as u32 % count as u32, random.u32(0..count as u32), length(random, 6.0));
            let edges = (0..count * 3 / 2 + count / 3).map(edge).collect();
            (
                Space::Graph(Graph { ids: ids(count), edges, directed: random.u32(0..4) == 0 }),
                all.clone(),
                all,
            )
        }
        2 => {
            let metric = [Metric::Euclidean, Metric::Euclidean, Metric::Manhattan, Metric::Haversine]
                [random.usize(0..4)];
            let rounding =
                [Rounding::None, Rounding::Nearest, Rounding::Down, Rounding::Up][random.usize(0..4)];
            let (side, unit) =
                (3.0 * (count as f64).sqrt(), if metric == Metric::Haversine { 1e-5 } else { 1.0 });
            let coordinates =
                all.iter().map(|_| [length(random, side) * unit, length(random, side) * unit]).collect();
            // Every other size has a unit of its own.
            let rounding =
                Readout { divisor: if count.is_multiple_of(2) { 1.0 } else { 0.75 }, ..rounding.into() };
            (
                Space::Points(Points { ids: ids(count).into(), coordinates, metric, rounding }),
                all.clone(),
                all,
            )
        }
        _ => {
            let (sites, demand) = all.split_at(count.div_ceil(2));
            let mut pairs: Vec<_> =
                sites.iter().flat_map(|&site| demand.iter().map(move |&point| (site, point, 0.0))).collect();
            pairs.retain_mut(|pair| (pair.2 = length(random, 14.0), random.u32(0..8) > 0).1);
            (
                Space::Matrix(Matrix::from_pairs(ids(count), sites.len(), &pairs)),
                sites.to_vec(),
                demand.to_vec(),
            )
        }
    }
}

fn rule(random: &mut Rng, instance: &Instance) -> Rule {
    let all: Vec<u32> = (0..instance.sites.len() as u32).collect();
    let count = random.usize(1..=all.len().div_ceil(2));
    let listed = some_of(random, &all, count);
    let (at_least, at_most) = match random.u32(0..3) {
        0 => (Some(random.usize(1..3)), None),
        1 => (None, Some(random.usize(0..3))),
        _ => (Some(1), Some(random.usize(1..3))),
    };
    match random.u32(0..7) {
        0 => Rule::Require(listed[..count.min(2)].to_vec()),
        1 => Rule::Forbid(listed),
        2 => Rule::Budget(f64::from(random.u32(2..24)) / 2.0),
        3 if !matches!(instance.space, Space::Matrix(_)) => Rule::Spacing(f64::from(random.u32(2..9)) / 2.0),
        4 => Rule::IfThen { condition: listed[0], consequence: all[random.usize(..all.len())] },
        5 => {
            let step = if random.bool() { 1.0 } else { 0.1 };
            let terms = listed.iter().map(|&site| (site, f64::from(random.i32(-3..5)) * step)).collect();
            let scaled = |limit: Option<usize>| limit.map(|limit| limit as f64 * step);
            Rule::Sum { column: None, terms, at_least: scaled(at_least), at_most: scaled(at_most) }
        }
        _ => Rule::Among { sites: listed, at_least, at_most },
    }
}

pub fn problem(seed: u64, shape: Shape) -> Problem {
    let (random, objective) = (&mut Rng::with_seed(seed), shape.objective);
    let (space, mut candidates, clients) = space(random, shape);
    let source_count =
        if objective == Objective::Contain { random.usize(1..=2 + shape.size / 30) } else { 0 };
    let sources = some_of(random, &candidates, source_count);
    candidates.retain(|location| !sources.contains(location));
    let mut sites = Sites::at(some_of(random, &candidates, shape.most_sites));
    let client_count =
        if shape.capacities { shape.size / 2 } else { random.usize(shape.size * 2 / 3..=shape.size * 2) };
    let mut demand = Demand::at(some_of(random, &clients, client_count));
    (sites.cost, demand.weight) =
        (column(random, sites.len(), 0, shape.extras), column(random, demand.len(), 0, shape.extras));
    let radii =
        |random: &mut Rng, rows| Column::Each((0..rows).map(|_| f64::from(random.u32(2..14))).collect());
    match random.u32(0..12) {
        0 => sites.radius = radii(random, sites.len()),
        1 => demand.radius = radii(random, demand.len()),
        _ => {}
    }
    let placed = random.usize(if objective == Objective::Disperse { 2 } else { 1 }..=shape.most_placed);
    let mut rules = Vec::new();
    if shape.capacities {
        demand.load = column(random, demand.len(), 1, shape.extras);
        let fair = (0..demand.len()).map(|point| demand.load.get(point)).sum::<f64>() / placed as f64;
        let capacity = |random: &mut Rng| (fair * (0.8 + random.f64())).ceil();
        rules.push(Rule::Capacity(capacity(random)));
        let own = |_| if random.bool() { capacity(random) } else { f64::INFINITY };
        sites.capacity = Column::Each((0..sites.len()).map(own).collect());
    }
    let instance = Instance { sources, ..Instance::new(space, sites, demand) };
    let rule_count =
        if instance.sites.len() > 0 { random.usize(shape.most_rules.min(1)..=shape.most_rules) } else { 0 };
    rules.extend((0..rule_count).map(|_| rule(random, &instance)));
    let fewest = Place::unstated(objective).at_least;
    let place = match random.u32(0..4) {
        0 => Place { at_least: random.usize(fewest..=placed), at_most: Some(placed) },
        _ if objective == Objective::SetCover => Place { at_least: 0, at_most: Some(shape.most_placed) },
        _ => Place::exactly(placed),
    };
    let mut problem = Problem { rules, ..Problem::plain(objective, Arc::new(instance), place) };
    let covers = matches!(objective, Objective::MaxCover | Objective::SetCover);
    if covers || (objective.takes("radius") && random.u32(0..4) == 0) {
        let most = if objective == Objective::MaxCover { 12 } else { 24 };
        problem.radius = Some(f64::from(random.u32(most / 4..most)) / 2.0);
    }
    let times = if covers && shape.extras && !shape.capacities && random.u32(0..5) == 0 { 2 } else { 1 };
    match &mut problem.aim {
        Aim::MaxCover(coverage) => *coverage = Coverage::Times(times),
        aim @ Aim::SetCover { .. } => {
            let share = (shape.extras && random.u32(0..3) == 0).then(|| f64::from(random.u32(3..=10)) / 10.0);
            *aim = Aim::SetCover { times, share };
        }
        Aim::Spread { weighted: flag, .. } | Aim::Median(Prices { opening_costs: flag, .. }) => {
            *flag = random.u32(0..3) == 0
        }
        Aim::Equity { aversion, .. } => {
            *aversion = [0.3, 1.0, 1e-6, 5.0, 80.0][random.usize(0..if shape.extras { 5 } else { 2 })]
        }
        Aim::Refuel { range, detour } => {
            (*range, *detour) = (f64::from(random.u32(4..24)) / 2.0, [0.0, 0.0, 0.1, 0.5][random.usize(0..4)])
        }
        _ => {}
    }
    if objective == Objective::Refuel {
        let instance = Arc::make_mut(&mut problem.instance);
        (instance.sites.radius, instance.demand.radius) = (Column::UNLIMITED, Column::UNLIMITED);
        add_ends(random, instance);
    }
    if objective == Objective::MarketShare {
        add_market(random, &mut problem, shape);
    }
    if shape.planning {
        add_planning(random, &mut problem, shape);
        add_practice(&mut Rng::with_seed(seed ^ 0x5eed), &mut problem, shape);
    }
    problem
}

/// Makes trips of the demand.
fn add_ends(random: &mut Rng, instance: &mut Instance) {
    let places = [&instance.demand.locations[..], &instance.sites.locations].concat();
    instance.demand.ends = (0..instance.demand.len()).map(|_| places[random.usize(..places.len())]).collect();
}

/// The same for trips, units, standards of a group, `share` on `spread`, `busy`, `assign` and supply.
fn add_practice(random: &mut Rng, problem: &mut Problem, shape: Shape) {
    let (objective, instance) = (problem.objective(), Arc::make_mut(&mut problem.instance));
    let sometimes = |random: &mut Rng| random.u32(0..4) == 0;
    let is_a_matrix = matches!(instance.space, Space::Matrix(_));
    if !objective.serves_demand() {
        return;
    } else if !is_a_matrix && sometimes(random) {
        add_ends(random, instance);
    }
    if instance.sites.len() > 2 && sometimes(random) {
        let mut rows: Vec<usize> = (0..instance.sites.len()).collect();
        rows[1] = 0;
        let cost = instance.sites.cost.clone();
        instance.sites = Sites { cost, ids: ids(rows.len()), ..instance.sites.only(&rows) };
        instance.sites.earlier_units = (0..rows.len()).map(|row| u32::from(row == 1)).collect();
    }
    if sometimes(random) {
        let of_row = (0..instance.demand.len()).map(|_| random.u32(0..3)).collect();
        instance.demand.classes.push(Grouping { names: ids(2), of_row });
        for group in 0..2 {
            let (share, within) = (f64::from(random.u32(2..=8)) / 10.0, f64::from(random.u32(4..16)) / 2.0);
            problem.rules.push(Rule::Cover {
                share,
                within,
                of: Some(Picked { class: 0, group, words: format!("}} for {group}") }),
            });
        }
    }
    problem.goes_to_nearest = shape.capacities && random.u32(0..3) == 0;
    let may_tie = problem.then.is_some_and(|then| then != Then::Cost);
    match &mut problem.aim {
        Aim::Spread { weighted: false, share } if !may_tie && random.bool() => {
            *share = Some(f64::from(random.u32(3..=10)) / 10.0)
        }
        Aim::MaxCover(coverage @ Coverage::Times(1)) if !may_tie && !shape.capacities && random.bool() => {
            *coverage = Coverage::Busy([0.1, 0.3, 0.5, 0.9][random.usize(0..4)])
        }
        Aim::Median(prices) if shape.capacities && random.bool() => {
            (instance.sites.handling, prices.handling) =
                (column(random, instance.sites.len(), 0, false), true);
            if !is_a_matrix && random.u32(0..4) > 0 {
                let (count, total) = (random.usize(1..=3), instance.demand.total_weight());
                let mut plants = Sites::at(some_of(random, &instance.demand.locations, count));
                let capacity = |_| {
                    if sometimes(random) {
                        f64::INFINITY
                    } else {
                        (total * (0.3 + random.f64() * 0.6)).ceil()
                    }
                };
                plants.capacity = Column::Each((0..plants.len()).map(capacity).collect());
                plants.handling = column(random, plants.len(), 0, false);
                (instance.plants, prices.supply_rate) = (plants, Some([1.0, 0.25, 0.1][random.usize(0..3)]));
            }
        }
        _ => {}
    }
}

fn decay(random: &mut Rng) -> Decay {
    match random.u32(0..4) {
        0 => Decay::Linear(f64::from(random.u32(3..14))),
        1 => Decay::Exponential(f64::from(random.u32(1..8)) / 10.0),
        2 => Decay::Power(f64::from(random.u32(1..=4)) / 2.0),
        _ => Decay::Steps(vec![
            (1.0, 1.0),
            (f64::from(random.u32(2..5)), 0.5),
            (7.0, f64::from(random.u32(0..=5)) / 10.0),
        ]),
    }
}

fn add_market(random: &mut Rng, problem: &mut Problem, shape: Shape) {
    let instance = Arc::make_mut(&mut problem.instance);
    let count = random.usize(0..=3);
    instance.rivals = Sites::at(some_of(random, &instance.sites.locations, count));
    instance.rivals.attraction = column(random, instance.rivals.len(), 0, shape.extras);
    instance.sites.attraction = column(random, instance.sites.len(), 0, shape.extras);
    problem.aim = Aim::MarketShare(decay(random));
}

/// Each key comes by its own chance, wherever a file may state it.
fn add_planning(random: &mut Rng, problem: &mut Problem, shape: Shape) {
    let (objective, instance) = (problem.objective(), Arc::make_mut(&mut problem.instance));
    let (sites, demand) = (&mut instance.sites, &instance.demand);
    let all: Vec<u32> = (0..sites.len() as u32).collect();
    let sometimes = |random: &mut Rng| random.u32(0..3) == 0;
    if objective.serves_demand() && sometimes(random) {
        let count = random.usize(1..=2);
        problem.existing = some_of(random, &all, count);
        problem.existing.sort_unstable();
        problem.relocate = random.usize(0..=2);
        let cost =
            |site: &u32| if problem.existing.contains(site) { 0.0 } else { sites.cost.get(*site as usize) };
        sites.cost = Column::of(all.iter().map(cost).collect());
        let fewer = |count: usize| count.saturating_sub(problem.existing.len());
        problem.place =
            Place { at_least: fewer(problem.place.at_least), at_most: problem.place.at_most.map(fewer) };
    }
    if !objective.descriptor().sites_fill_their_place && sometimes(random) {
        let (share, within) = (f64::from(random.u32(2..=10)) / 10.0, f64::from(random.u32(2..14)) / 2.0);
        problem.rules.push(Rule::Cover { share, within, of: None });
    }
    if shape.capacities {
        let load: f64 = (0..demand.len()).map(|point| demand.load.get(point)).sum();
        let least = |random: &mut Rng| (load / shape.most_placed as f64 * random.f64() * 2.0).round() / 2.0;
        if random.bool() {
            problem.rules.push(Rule::MinLoad(least(random).max(0.5)));
            sites.min_load = Column::Each(
                all.iter()
                    .map(|_| if sometimes(random) { least(random) } else { f64::NEG_INFINITY })
                    .collect(),
            );
            if sometimes(random) {
                problem.rules.retain(|rule| !matches!(rule, Rule::Capacity(_)));
                sites.capacity = Column::UNLIMITED;
            }
        }
        problem.split = random.bool();
    }
    if let Aim::Median(prices) = &mut problem.aim {
        prices.rate = [1.0, 2.0, 0.25, 0.1][random.usize(0..4)];
        prices.penalty = random.bool().then(|| f64::from(random.u32(0..16)) / 2.0);
    }
    if objective == Objective::MaxCover && problem.aim.times() == 1 && sometimes(random) {
        problem.aim = Aim::MaxCover(Coverage::Gradual(decay(random)));
        problem.radius = problem.radius.filter(|_| random.bool());
    }
    let is_plain = problem.aim.times() == 1 && problem.aim.decay().is_none();
    let suits = |then: &Then| {
        objective.descriptor().ties.contains(then)
            && match then {
                Then::Median => is_plain && problem.aim.share().is_none(),
                Then::Cost => true,
                Then::Backup => is_plain && !shape.capacities,
            }
    };
    problem.then = [Then::Median, Then::Cost, Then::Backup].get(random.usize(0..4)).copied().filter(suits);
}
