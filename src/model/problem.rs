//! A problem: an objective and its rules, over data that the settings of a sweep share.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use super::number::rounded;
use super::{
    Aim, Attribute, Demand, Futures, Metric, Objective, Part, Positions, Prices, Raster, Rule, Served, Sites,
    Space, Then,
};

/// The coordinate system in which the input came.
#[derive(Clone, Debug)]
pub struct System {
    /// As `crs` would name it.
    pub text: String,
    /// Whether the instance has longitudes and latitudes in place of its coordinates.
    pub is_converted: bool,
}

/// A space with its tables.
#[derive(Clone, Debug)]
pub struct Instance {
    pub space: Space,
    pub sites: Sites,
    pub demand: Demand,
    /// The locations where the flood of `contain` starts.
    pub sources: Vec<u32>,
    /// The competitors under `market-share`. Their places and `attraction` count, and nothing else.
    pub rivals: Sites,
    /// Those of `supply`. Their places, `capacity` and `handling` count.
    pub plants: Sites,
    pub system: Option<System>,
    /// The columns of the sites and of the demand, by their rows before any is skipped, if they were asked for.
    pub attributes: Option<Arc<[Vec<Attribute>; 2]>>,
    /// Shared by the copies of one instance, which all have its space and its sites' places.
    pub origin: Arc<()>,
}

fn label_or<'a>(labels: &[String], row: u32, id: impl FnOnce() -> Cow<'a, str>) -> String {
    labels.get(row as usize).filter(|label| !label.is_empty()).cloned().unwrap_or_else(|| id().into_owned())
}

impl Instance {
    /// With no sources, rivals or plants.
    pub fn new(space: Space, sites: Sites, demand: Demand) -> Self {
        Self {
            space,
            sites,
            demand,
            sources: Vec::new(),
            rivals: Sites::at(Vec::new()),
            plants: Sites::at(Vec::new()),
            system: None,
            attributes: None,
            origin: Arc::default(),
        }
    }

    /// Whether the distances between the rows of one are those of the other.
    pub fn has_distances_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.origin, &other.origin)
            && (&self.demand.locations, &self.demand.ends) == (&other.demand.locations, &other.demand.ends)
    }

    pub fn site_id(&self, site: u32) -> Cow<'_, str> {
        self.row_id(&self.sites.ids, &self.sites.locations, site)
    }

    /// What people call a site: its label, or else its id.
    pub fn site_name(&self, site: u32) -> String {
        label_or(&self.sites.labels, site, || self.site_id(site))
    }

    pub fn demand_name(&self, point: u32) -> String {
        label_or(&self.demand.labels, point, || self.demand_id(point))
    }

    pub fn plant_name(&self, plant: u32) -> String {
        label_or(&self.plants.labels, plant, || self.plant_id(plant))
    }

    pub fn plant_id(&self, plant: u32) -> Cow<'_, str> {
        self.row_id(&self.plants.ids, &self.plants.locations, plant)
    }

    pub fn demand_id(&self, point: u32) -> Cow<'_, str> {
        self.row_id(&self.demand.ids, &self.demand.locations, point)
    }

    /// Whether positions are longitude and latitude.
    pub fn is_geographic(&self) -> bool {
        match &self.space {
            Space::Points(points) if points.metric == Metric::Haversine => true,
            Space::Streets(_) => true,
            _ => self.sites.positions.geographic || self.demand.positions.geographic,
        }
    }

    /// The raster and the cell of a demand point, if it is one.
    pub fn cell(&self, point: usize) -> Option<(&Raster, u32)> {
        self.space.spots()?.0.cell(*self.demand.locations.get(point)? as usize)
    }

    /// The raster whose cells are the demand.
    pub fn raster(&self) -> Option<&Raster> {
        self.cell(0).filter(|_| self.demand.ids.is_empty()).map(|cell| cell.0)
    }

    pub fn site_position(&self, site: usize) -> Option<[f64; 2]> {
        self.position(&self.sites.locations, &self.sites.positions, site)
    }

    pub fn demand_position(&self, point: usize) -> Option<[f64; 2]> {
        self.position(&self.demand.locations, &self.demand.positions, point)
    }

    pub fn rival_position(&self, rival: usize) -> Option<[f64; 2]> {
        self.position(&self.rivals.locations, &self.rivals.positions, rival)
    }

    pub fn position(&self, locations: &[u32], positions: &Positions, row: usize) -> Option<[f64; 2]> {
        match self.space.spots() {
            Some((_, coordinates)) => Some(coordinates[locations[row] as usize]),
            None => positions.rows.get(row).copied().flatten(),
        }
    }

    fn row_id<'a>(&'a self, ids: &'a [String], locations: &[u32], row: u32) -> Cow<'a, str> {
        ids.get(row as usize).map_or_else(|| self.space.id(locations[row as usize]), Cow::from)
    }
}

/// How many sites a placement has, beyond the number of existing ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub at_least: usize,
    pub at_most: Option<usize>,
}

impl Place {
    pub fn exactly(count: usize) -> Self {
        Self { at_least: count, at_most: Some(count) }
    }

    /// What holds when a file leaves `place` out.
    pub fn unstated(objective: Objective) -> Self {
        Self { at_least: objective.descriptor().least_place, at_most: None }
    }

    pub fn allows(self, count: usize) -> bool {
        count >= self.at_least && self.at_most.is_none_or(|most| count <= most)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.at_least, self.at_most) {
            (least, Some(most)) if least == most => write!(formatter, "{most}"),
            (0, Some(most)) => write!(formatter, "{{at_most: {most}}}"),
            (least, Some(most)) => write!(formatter, "{{at_least: {least}, at_most: {most}}}"),
            (least, None) => write!(formatter, "{{at_least: {least}}}"),
        }
    }
}

/// The answer a file says it has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expect {
    Value(f64),
    /// The value, and the measure that `then` names.
    Pair(f64, f64),
    Infeasible,
}

/// The values that a sweep gave to one of its problems. Empty outside a sweep.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setting {
    pub place: Option<usize>,
    pub radius: Option<f64>,
    pub budget: Option<f64>,
    /// The column of the demand that gives the weights.
    pub weight: Option<String>,
}

/// The demand that `unreachable: skip` has left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Skipped {
    pub count: usize,
    pub weight: f64,
}

impl Skipped {
    /// All of `demand` but the rows that are `kept`, which ascend.
    pub fn of(demand: &Demand, kept: &[usize]) -> Self {
        let left = (0..demand.len()).filter(|point| kept.binary_search(point).is_err());
        Self { count: demand.len() - kept.len(), weight: left.map(|point| demand.people().get(point)).sum() }
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let points = if self.count == 1 { "point" } else { "points" };
        write!(
            formatter,
            "left out {} unreachable demand {points}, of weight {}",
            self.count,
            rounded(self.weight)
        )
    }
}

/// The demand before `unreachable: skip`, which is what reports speak of.
#[derive(Debug)]
pub struct Whole {
    pub instance: Arc<Instance>,
    /// The row in it of each point that is kept, ascending.
    pub kept: Vec<usize>,
}

/// A validated problem. Cloning one is cheap, because clones share their data.
#[derive(Clone, Debug)]
pub struct Problem {
    pub(crate) name: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) aim: Aim,
    pub(crate) instance: Arc<Instance>,
    pub(crate) place: Place,
    pub(crate) radius: Option<f64>,
    /// Ascending. Their cost in the table is 0.
    pub(crate) existing: Vec<u32>,
    /// How many of them may close.
    pub(crate) relocate: usize,
    /// Whether an assignment may divide a point. Without assignments it changes nothing.
    pub(crate) split: bool,
    /// `assign: nearest`. Nor does this change anything without them.
    pub(crate) goes_to_nearest: bool,
    pub(crate) then: Option<Then>,
    /// What reports call the unit of distance.
    pub(crate) unit: Option<String>,
    pub(crate) rules: Vec<Rule>,
    /// Its scenarios and periods, if it has either.
    pub(crate) futures: Option<Arc<Futures>>,
    /// In one case of those, the sites that serve nobody. Ascending.
    pub(crate) closed: Vec<u32>,
    pub(crate) expect: Option<Expect>,
    pub(crate) setting: Setting,
    /// Whether `unreachable: skip` holds, even if it leaves nothing out.
    pub(crate) skips: bool,
    pub(crate) skipped: Option<Skipped>,
    /// What looks like a mistake in the input.
    pub(crate) file_warnings: Arc<[String]>,
    /// By the bits of a radius, for all the settings of a sweep. Each takes searches, so it is found when it is asked for.
    pub(crate) radius_warnings: Arc<Mutex<HashMap<Option<u64>, Option<String>>>>,
    /// Present just when some demand is skipped.
    pub(crate) whole: Option<Arc<Whole>>,
    /// What was taken to be meant where the letter of the input says otherwise.
    pub(crate) readings: Arc<[String]>,
}

impl Problem {
    /// A problem with every optional key at its default.
    pub(crate) fn plain(objective: Objective, instance: Arc<Instance>, place: Place) -> Self {
        Self {
            name: None,
            description: None,
            aim: Aim::plain(objective),
            instance,
            place,
            radius: None,
            existing: Vec::new(),
            relocate: 0,
            split: false,
            goes_to_nearest: false,
            then: None,
            unit: None,
            rules: Vec::new(),
            futures: None,
            closed: Vec::new(),
            expect: None,
            setting: Setting::default(),
            skips: false,
            skipped: None,
            whole: None,
            file_warnings: Arc::default(),
            radius_warnings: Arc::default(),
            readings: Arc::default(),
        }
    }

    /// The `name` that the problem gives itself, if any.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// What placements are judged by.
    pub fn objective(&self) -> Objective {
        self.aim.objective()
    }

    /// A result's message, followed by how the input was read and what demand is left out, if it does not say so yet.
    pub(crate) fn qualify(&self, message: String) -> String {
        let remarks = self.readings.iter().cloned().chain(self.skips_told());
        remarks.fold(message, |message, remark| match message.is_empty() {
            true => remark,
            false if message.contains(&remark) => message,
            false => format!("{message}; {remark}"),
        })
    }

    /// What `unreachable: skip` leaves out. Scenarios that leave out the same are told of once.
    pub(crate) fn skips_told(&self) -> Vec<String> {
        let Some(futures) = &self.futures else {
            return self.skipped.iter().map(Skipped::to_string).collect();
        };
        let mut told: Vec<(&Arc<[usize]>, usize, usize)> = Vec::new();
        for (at, kept) in
            futures.scenarios.iter().enumerate().filter_map(|(at, own)| Some((at, own.kept.as_ref()?)))
        {
            match told.iter_mut().find(|known| known.0 == kept) {
                Some(known) => known.2 += 1,
                None => told.push((kept, at, 0)),
            }
        }
        let tell = |(_, first, others): (_, usize, usize)| {
            let skipped = self.case(first, futures.period_count() - 1).skipped?;
            let (name, more) = (
                &futures.scenarios[first].name,
                (others > 0).then(|| format!(", and the same points in {others} more")),
            );
            let within = futures
                .has_scenarios()
                .then(|| format!(", in the scenario `{name}`{}", more.unwrap_or_default()));
            Some(format!("{skipped}{}", within.unwrap_or_default()))
        };
        told.into_iter().filter_map(tell).collect()
    }

    pub(crate) fn has_periods(&self) -> bool {
        self.futures.as_ref().is_some_and(|futures| !futures.periods.is_empty())
    }

    /// The same with only the demand in the ascending rows `kept`.
    pub(crate) fn keeping(&self, kept: Vec<usize>) -> Self {
        let instance = Instance { demand: self.instance.demand.only(&kept), ..(*self.instance).clone() };
        let whole = Whole { instance: Arc::clone(&self.instance), kept };
        Self { instance: Arc::new(instance), whole: Some(Arc::new(whole)), ..self.clone() }
    }

    /// The same with exactly `sites` open, and of its rules only those that `keeps`.
    pub(crate) fn fixed_at(&self, sites: &[u32], keeps: fn(&Rule) -> bool) -> Self {
        let kept = self.rules.iter().filter(|rule| keeps(rule)).cloned();
        let rules = kept.chain([Rule::Require(sites.to_vec())]).collect();
        let mut fixed = Self {
            rules,
            place: Place::exactly(sites.len()),
            existing: Vec::new(),
            relocate: 0,
            ..self.clone()
        };
        if !self.instance.sites.earlier_units.is_empty() {
            // The order of the units is a rule on sites too.
            Arc::make_mut(&mut fixed.instance).sites.earlier_units.clear();
        }
        fixed
    }

    /// Replaces every `budget` by this one.
    pub(crate) fn set_budget(&mut self, budget: f64) {
        self.rules.retain(|rule| !matches!(rule, Rule::Budget(_)));
        self.rules.push(Rule::Budget(budget));
    }

    /// With the demand that is skipped.
    pub(crate) fn whole_instance(&self) -> &Arc<Instance> {
        self.whole.as_ref().map_or(&self.instance, |whole| &whole.instance)
    }

    /// The problem as reports show it, with the skipped demand back in its place. It is not for solving.
    pub(crate) fn of_everyone(&self) -> Self {
        Self { instance: Arc::clone(self.whole_instance()), whole: None, ..self.clone() }
    }

    /// `served` by the rows of [`Self::of_everyone`], where the skipped are left out.
    pub(crate) fn among_everyone<'a>(&self, served: &'a Served) -> Cow<'a, Served> {
        let Some(whole) = &self.whole else { return Cow::Borrowed(served) };
        let moved = |part: Part| Part { point: whole.kept[part.point as usize] as u32, ..part };
        Cow::Owned(Served::divided(whole.instance.demand.len(), served.parts().map(moved).collect()))
    }

    /// Whether a point's trip can be the longest. One of no weight is made by nobody, but a plain `spread` measures it.
    pub(crate) fn counts_trip(&self, point: usize) -> bool {
        self.instance.demand.people().get(point) > 0.0 || self.aim == Aim::plain(Objective::Spread)
    }

    /// A site's own capacity, else the smallest `capacity` rule, else infinity.
    pub(crate) fn capacity(&self, site: u32) -> f64 {
        let own = self.instance.sites.capacity.get(site as usize);
        let stated = |rule: &Rule| if let Rule::Capacity(capacity) = rule { Some(*capacity) } else { None };
        if own.is_finite() { own } else { self.rules.iter().filter_map(stated).fold(own, f64::min) }
    }

    /// A site's own `min_load`, else the largest such rule, else 0.
    pub(crate) fn min_load(&self, site: u32) -> f64 {
        let own = self.instance.sites.min_load.get(site as usize);
        let stated = |rule: &Rule| if let Rule::MinLoad(load) = rule { Some(*load) } else { None };
        if own.is_finite() { own } else { self.rules.iter().filter_map(stated).fold(0.0, f64::max) }
    }

    /// Whether the weights of the demand can change the answer.
    pub(crate) fn uses_weights(&self) -> bool {
        let demand = &self.instance.demand;
        self.rules.iter().any(|rule| matches!(rule, Rule::Cover { .. }))
            || matches!(self.then, Some(Then::Median | Then::Backup))
            || (self.assigns() && demand.load == demand.weight)
            || self.aim.counts_weights()
    }

    /// Whether the costs of the sites can.
    pub(crate) fn uses_costs(&self) -> bool {
        let counts = |rule: &Rule| match rule {
            Rule::Sum { column, .. } => column.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("cost")),
            other => matches!(other, Rule::Budget(_)),
        };
        let mut periods = self.futures.iter().flat_map(|futures| &futures.periods);
        periods.any(|period| period.budget.is_finite())
            || self.rules.iter().any(counts)
            || self.then == Some(Then::Cost)
            || self.aim.counts_site_costs()
    }

    pub(crate) fn is_existing(&self, site: u32) -> bool {
        self.existing.binary_search(&site).is_ok()
    }

    /// Whether placements come with an assignment of demand, as under limits on loads, `handling` and `supply`.
    pub(crate) fn assigns(&self) -> bool {
        self.has_capacities() || self.has_min_loads() || self.aim.prices().is_some_and(Prices::handles)
    }

    pub(crate) fn has_min_loads(&self) -> bool {
        self.objective().takes_loads()
            && (self.instance.sites.min_load.values().iter().any(|&load| load > 0.0)
                || self.rules.iter().any(|rule| matches!(rule, Rule::MinLoad(load) if *load > 0.0)))
    }

    pub(crate) fn has_capacities(&self) -> bool {
        self.objective().takes_loads()
            && (self.instance.sites.capacity.limits_any()
                || self.rules.iter().any(|rule| matches!(rule, Rule::Capacity(_))))
    }
}
