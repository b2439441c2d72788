//! Building a problem in code. The builder fills the description that a file would, so both get one validation.

use std::path::Path;

use super::context::Context;
use super::description::{
    DecayKeys, Description, ExistingValue, Flag, GridRows, Id, Key, Named, Number, ObjectiveName, PlaceValue,
    Rows, RuleKeys, SiteSet, SitesValue, Steps, TableValue,
};
use super::library::only_problem;
use super::table::{Cell, Kind, SiteFields};
use super::{InputError, Room, load_description};
use crate::model::{Decay, Objective, Problem, Then};

/// Builds a [`Problem`] in code, with the checks and messages of a problem file.
///
/// Each method stands for the key of the same name in a file. For the keys that have no method,
/// use [`Problem::from_yaml`].
///
/// ```
/// use emplace::{Objective, Options, Problem, solve};
///
/// let problem = Problem::builder(Objective::Median)
///     .place(1)
///     .edge("harbour", "market", 4.0)
///     .edge("market", "school", 3.0)
///     .demand("harbour", 10.0)
///     .demand("school", 25.0)
///     .forbid("school")
///     .build()?;
/// let outcome = solve(&problem, &Options::default());
/// assert_eq!(outcome.sites(), ["market"]);
/// assert_eq!(outcome.value(), Some(115.0));
/// # Ok::<(), emplace::InputError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ProblemBuilder {
    description: Box<Description>,
}

impl Problem {
    /// Starts a problem with this objective.
    pub fn builder(objective: Objective) -> ProblemBuilder {
        ProblemBuilder { description: Box::default() }.with(|all| all.objective.set(ObjectiveName(objective)))
    }
}

impl ProblemBuilder {
    /// Chooses exactly this many sites, beyond those that exist.
    pub fn place(self, count: usize) -> Self {
        self.with(|all| all.place.set(PlaceValue::Exactly(Key::given("place", Number::of(count as f64)))))
    }

    /// Lets a site serve only the demand within this distance.
    pub fn radius(self, radius: f64) -> Self {
        self.with(|all| all.radius.set(Number::of(radius)))
    }

    /// Makes the space a grid: a line for each row, in the objective's default symbols.
    pub fn grid(self, rows: &str) -> Self {
        self.with(|all| all.grid.fill().0.rows.set(GridRows::block(rows, 0)))
    }

    /// Adds a two-way edge, making the space a graph.
    pub fn edge(self, from: &str, to: &str, length: f64) -> Self {
        self.with(|all| {
            push(all.graph.fill().edges.fill(), &[("from", from), ("to", to)], &[("length", length)])
        })
    }

    /// Adds the distance from a site to a demand point, making the space a matrix.
    pub fn distance(self, site: &str, demand: &str, distance: f64) -> Self {
        let ids = [("site", site), ("demand", demand)];
        self.with(|all| push(all.matrix.fill().pairs.fill(), &ids, &[("distance", distance)]))
    }

    /// Lists a candidate of the grid, graph or matrix. Once any is listed, only those listed are candidates.
    pub fn site(self, id: &str, cost: f64) -> Self {
        self.with(|all| list(sites(all), id, &[("cost", cost)]))
    }

    /// Lists a demand point of the grid, graph or matrix. Once any is listed, only those listed count.
    pub fn demand(self, id: &str, weight: f64) -> Self {
        self.with(|all| list(Some(all.demand.fill()), id, &[("weight", weight)]))
    }

    /// Adds a candidate in the plane, making the space points at Euclidean distance.
    pub fn site_at(self, id: &str, [x, y]: [f64; 2], cost: f64) -> Self {
        self.in_the_plane().with(|all| list(sites(all), id, &[("x", x), ("y", y), ("cost", cost)]))
    }

    /// Adds a demand point in the plane, making the space points at Euclidean distance.
    pub fn demand_at(self, id: &str, [x, y]: [f64; 2], weight: f64) -> Self {
        self.in_the_plane()
            .with(|all| list(Some(all.demand.fill()), id, &[("x", x), ("y", y), ("weight", weight)]))
    }

    /// Adds a place where the flood of [`Objective::Contain`] starts.
    pub fn source(self, id: &str) -> Self {
        self.with(|all| all.sources.fill().0.0.push(Key::given("sources", Id(id.to_owned()))))
    }

    /// Requires that this site be chosen.
    pub fn require(self, id: &str) -> Self {
        self.rule(|rule| name(&mut rule.require, id))
    }

    /// Forbids choosing this site.
    pub fn forbid(self, id: &str) -> Self {
        self.rule(|rule| name(&mut rule.forbid, id))
    }

    /// Limits the total cost of the chosen sites.
    pub fn budget(self, budget: f64) -> Self {
        self.rule(|rule| rule.budget.set(Number::of(budget)))
    }

    /// Keeps chosen sites at least this far apart.
    pub fn spacing(self, spacing: f64) -> Self {
        self.rule(|rule| rule.spacing.set(Number::of(spacing)))
    }

    /// Limits the weight that each site serves.
    pub fn capacity(self, capacity: f64) -> Self {
        self.rule(|rule| rule.capacity.set(Number::of(capacity)))
    }

    /// Asks each chosen site to serve at least this weight.
    pub fn min_load(self, load: f64) -> Self {
        self.rule(|rule| rule.min_load.set(Number::of(load)))
    }

    /// Asks that this share of the weight have a chosen site within this distance.
    pub fn cover(self, share: f64, within: f64) -> Self {
        self.rule(|rule| {
            rule.cover.set(Number::of(share));
            rule.within.set(Number::of(within));
        })
    }

    /// Lets an assignment under capacities or least loads divide a point among sites.
    pub fn split(self) -> Self {
        self.with(|all| all.split.set(Flag(true)))
    }

    /// Marks a site as open already. It costs nothing, and [`Self::place`] counts the new sites.
    pub fn existing(self, id: &str) -> Self {
        self.with(|all| {
            if let ExistingValue::Among(set) = all.existing.fill() {
                name(set, id);
            }
        })
    }

    /// Lets up to this many existing sites close, each for one more new site.
    pub fn relocate(self, count: usize) -> Self {
        self.with(|all| all.relocate.set(Number::of(count as f64)))
    }

    /// Adds the chosen sites' costs to the value of [`Objective::Median`].
    pub fn opening_costs(self) -> Self {
        self.with(|all| all.opening_costs.set(Flag(true)))
    }

    /// Sets the cost of one unit of weight over one unit of distance.
    pub fn rate(self, rate: f64) -> Self {
        self.with(|all| all.rate.set(Number::of(rate)))
    }

    /// Lets any point go unserved, at this cost for each unit of its weight.
    pub fn penalty(self, penalty: f64) -> Self {
        self.with(|all| all.penalty.set(Number::of(penalty)))
    }

    /// Makes the worth of a site to a point fall with their distance.
    pub fn decay(self, decay: Decay) -> Self {
        let mut keys = DecayKeys::default();
        match decay {
            Decay::Linear(end) => keys.linear.set(Number::of(end)),
            Decay::Exponential(rate) => keys.exponential.set(Number::of(rate)),
            Decay::Power(exponent) => keys.power.set(Number::of(exponent)),
            Decay::Steps(steps) => {
                let step =
                    |step: (f64, f64)| [step.0, step.1].map(|number| Key::given("steps", Number::of(number)));
                keys.steps.set(Steps(steps.into_iter().map(step).collect()));
            }
        }
        self.with(|all| all.decay.set(keys))
    }

    /// Gives the site that was listed last this pull under [`Objective::MarketShare`], in place of 1.
    pub fn attraction(self, attraction: f64) -> Self {
        self.with(|all| {
            if let Some(TableValue::Listed(rows)) = sites(all) {
                rows.0.set_last("attraction", Cell::Number(attraction));
            }
        })
    }

    /// Adds a competitor at a place of the grid, graph or matrix.
    pub fn rival(self, id: &str, attraction: f64) -> Self {
        self.with(|all| list(Some(all.rivals.fill()), id, &[("attraction", attraction)]))
    }

    /// Adds a competitor in the plane, making the space points at Euclidean distance.
    pub fn rival_at(self, id: &str, [x, y]: [f64; 2], attraction: f64) -> Self {
        self.in_the_plane()
            .with(|all| list(Some(all.rivals.fill()), id, &[("x", x), ("y", y), ("attraction", attraction)]))
    }

    /// Breaks ties among the best placements by a second measure.
    pub fn then(self, measure: Then) -> Self {
        self.with(|all| all.then.set(Named(measure)))
    }

    /// Validates the problem.
    ///
    /// # Errors
    ///
    /// Lists all that is wrong with it.
    pub fn build(&self) -> Result<Problem, InputError> {
        let unnamed = Path::new("");
        only_problem(load_description(&self.description, Context::new(unnamed, "", Room::Checked))?, unnamed)
    }

    fn with(mut self, change: impl FnOnce(&mut Description)) -> Self {
        change(&mut self.description);
        self
    }

    fn in_the_plane(self) -> Self {
        self.with(|all| _ = all.points.fill())
    }

    fn rule(self, fill: impl FnOnce(&mut RuleKeys)) -> Self {
        let mut rule = RuleKeys::default();
        fill(&mut rule);
        self.with(|all| all.constraints.fill().0.push(Key::given("constraints", rule)))
    }
}

fn name(key: &mut Key<SiteSet>, id: &str) {
    let id = Key::given(key.name, Id(id.to_owned()));
    if let SiteSet::Listed(ids) = key.fill() {
        ids.0.push(id);
    }
}

fn sites(description: &mut Description) -> Option<&mut TableValue<SiteFields>> {
    if let SitesValue::Table(table) = description.sites.fill() { Some(table) } else { None }
}

fn list<K: Kind>(table: Option<&mut TableValue<K>>, id: &str, numbers: &[(&'static str, f64)]) {
    if let Some(TableValue::Listed(rows)) = table {
        push(rows, &[("id", id)], numbers);
    }
}

fn push<K>(rows: &mut Rows<K>, ids: &[(&'static str, &str)], numbers: &[(&'static str, f64)]) {
    let ids = ids.iter().map(|&(field, id)| (field, Cell::Text(id)));
    let numbers = numbers.iter().map(|&(field, number)| (field, Cell::Number(number)));
    rows.0.push_named(0, &ids.chain(numbers).collect::<Vec<_>>());
}
