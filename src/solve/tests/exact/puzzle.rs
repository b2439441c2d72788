//! Small problems with awkward numbers, held as exact decimals and written out as a user would.

use fastrand::Rng;

use crate::model::Objective;

/// A decimal in millionths.
pub type Exact = i128;
pub const ONE: Exact = 1_000_000;

#[derive(Clone, Copy, Debug)]
pub enum Numbers {
    /// Up to eighteen orders of magnitude apart.
    WideRanges,
    /// Large, and told apart only by their last digit.
    NearTies,
    /// Tenths and hundredths, whose sums floating point gets wrong in the last digit.
    DecimalSums,
    /// Each number is either huge or tiny, so that a limit which sums some of each has a dozen digits or more.
    Mixed,
}

/// At most `limit` for the factors of the chosen sites. A `sign` of -1 has it written as a lower limit.
pub struct Row {
    pub factors: Vec<Exact>,
    pub limit: Exact,
    pub sign: Exact,
}

pub struct Puzzle {
    pub objective: Objective,
    /// The first nodes are the sites, and the last is the source of `contain`.
    pub node_count: usize,
    pub edges: Vec<(usize, usize, Exact)>,
    pub costs: Vec<Exact>,
    /// A node, its weight and its load.
    pub demand: Vec<(usize, Exact, Exact)>,
    pub place: (usize, usize),
    pub radius: Option<Exact>,
    pub times: usize,
    pub share: Option<Exact>,
    /// `weighted` or `opening_costs`, whichever the objective has.
    pub variant: bool,
    pub budget: Option<Exact>,
    pub sum: Option<Row>,
    pub spacing: Option<Exact>,
    /// By site. Under either, points are assigned.
    pub capacities: Vec<Option<Exact>>,
    pub min_load: Option<Exact>,
    pub split: bool,
    pub penalty: Option<Exact>,
    /// A share, and the distance within which it is.
    pub cover: Option<(Exact, Exact)>,
    pub then_cost: bool,
}

/// Draws numbers of one kind that are at most about `10^digits`.
fn column(random: &mut Rng, numbers: Numbers, count: usize, digits: u32) -> Vec<Exact> {
    let (whole, large) = (random.u32(0..3) > 0, Exact::pow(10, random.u32(digits / 2..digits)));
    // Fifteen digits are all that floating point keeps.
    let small = Exact::pow(10, random.u32(large.ilog10().saturating_sub(7)..=5));
    let mut draw = || match numbers {
        Numbers::WideRanges if whole => random.i128(1..10) * Exact::pow(10, random.u32(0..digits)) * ONE,
        Numbers::WideRanges => random.i128(1..10) * Exact::pow(10, random.u32(0..digits + 6)),
        Numbers::Mixed if random.bool() => random.i128(1..4) * large * ONE,
        Numbers::Mixed => random.i128(1..10) * if whole { ONE } else { small },
        Numbers::NearTies => (random.i128(0..4) * large + random.i128(0..10)) * ONE,
        Numbers::DecimalSums => random.i128(1..13) * ONE / if whole { 10 } else { 100 },
    };
    (0..count).map(|_| draw()).collect()
}

/// The sum of some of `terms`, or a hair beside it, so that the limit decides by its last digit.
fn tight_limit(random: &mut Rng, terms: &[Exact]) -> Exact {
    let sum: Exact = terms.iter().filter(|_| random.bool()).sum();
    let is_a_unit = |unit: &Exact| terms.iter().all(|term| term % unit == 0);
    let hair = (0..=6).map(|places| ONE / Exact::pow(10, places)).find(is_a_unit).unwrap();
    sum + [0, 0, -hair, hair][random.usize(..4)]
}

impl Puzzle {
    pub fn new(seed: u64, objective: Objective, numbers: Numbers) -> Self {
        let random = &mut Rng::with_seed(seed);
        let node_count = random.usize(5..11);
        let site_count = random.usize(2..node_count.min(8));
        // Weights and lengths share the digits that a whole value can have, and now and then pass them.
        let length_digits = [1, 1, 1, 4, 9][random.usize(..5)];
        let weight_digits = if random.u32(0..8) == 0 { 12 } else { (14 - length_digits).min(12) };
        let lengths = column(random, numbers, node_count * 3 / 2, length_digits);
        let edge = |(at, &length): (usize, &Exact)| {
            let to = 1 + at % (node_count - 1);
            (random.usize(..to), to, length)
        };
        let edges: Vec<_> = lengths.iter().enumerate().map(edge).collect();
        let capacitated = objective.serves_demand() && random.u32(0..2) == 0;
        let site_count = if capacitated { site_count.min(4) } else { site_count };
        let point_count = random.usize(2..=if capacitated { 4 } else { node_count });
        let mut nodes: Vec<usize> = (0..node_count).collect();
        random.shuffle(&mut nodes);
        let weights = column(random, numbers, point_count, weight_digits);
        let loads =
            if random.u32(0..3) == 0 { weights.clone() } else { column(random, numbers, point_count, 13) };
        let costs = column(random, numbers, site_count, 12);
        let covers = matches!(objective, Objective::MaxCover | Objective::SetCover);
        let fewest = if objective == Objective::Disperse { 2 } else { 0 };
        let most = random.usize(2..=site_count.min(if capacitated { 3 } else { 5 }));
        let (mut factors, usual) = (column(random, numbers, site_count, 12), [1, -1][random.usize(..2)]);
        factors.iter_mut().for_each(|factor| *factor *= usual * [1, 1, 0, -1][random.usize(..4)]);
        let some_lengths = |random: &mut Rng| {
            let count = random.usize(1..5);
            (0..count).map(|_| lengths[random.usize(..lengths.len())]).sum::<Exact>()
        };
        let min_load =
            (capacitated && random.u32(0..3) == 0).then(|| tight_limit(random, &loads).max(loads[0]));
        let mut capacity = |site: usize| {
            let is_limited = (site == 0 && min_load.is_none()) || random.u32(0..4) > 0;
            (capacitated && is_limited).then(|| tight_limit(random, &loads).max(loads[1]))
        };
        let capacities = (0..site_count).map(&mut capacity).collect();
        let some_share = |random: &mut Rng| random.i128(1..=10) * ONE / 10;
        Self {
            objective,
            node_count,
            demand: (0..point_count).map(|point| (nodes[point], weights[point], loads[point])).collect(),
            place: (if random.bool() { fewest } else { most }, most),
            radius: (covers || (objective.serves_demand() && random.u32(0..6) == 0))
                .then(|| some_lengths(random)),
            times: if covers && !capacitated && random.u32(0..3) == 0 { 2 } else { 1 },
            share: (objective == Objective::SetCover && random.bool()).then(|| some_share(random)),
            variant: random.bool(),
            budget: (random.u32(0..3) == 0).then(|| tight_limit(random, &costs).max(0)),
            sum: (random.u32(0..3) == 0).then(|| Row {
                limit: tight_limit(random, &factors),
                factors,
                sign: [1, -1][random.usize(..2)],
            }),
            spacing: (random.u32(0..8) == 0).then(|| some_lengths(random)),
            capacities,
            min_load,
            split: capacitated && random.bool(),
            penalty: (objective == Objective::Median && random.u32(0..3) == 0)
                .then(|| random.i128(1..30) * ONE),
            cover: (objective.serves_demand() && random.u32(0..4) == 0)
                .then(|| (some_share(random), some_lengths(random))),
            then_cost: objective != Objective::SetCover && random.u32(0..3) == 0,
            edges,
            costs,
        }
    }

    pub fn assigns(&self) -> bool {
        self.min_load.is_some() || self.capacities.iter().any(Option::is_some)
    }

    pub fn yaml(&self) -> String {
        let edges =
            list(self.edges.iter().map(|&(from, to, length)| format!("[n{from}, n{to}, {}]", text(length))));
        let site = |(at, (&cost, capacity)): (usize, (&Exact, &Option<Exact>))| {
            format!(
                "{{id: n{at}, cost: {}, capacity: {}}}",
                text(cost),
                capacity.map_or("inf".to_owned(), text)
            )
        };
        let sites = list(self.costs.iter().zip(&self.capacities).enumerate().map(site));
        let demand = list(self.demand.iter().map(|&(node, weight, load)| {
            format!("{{id: n{node}, weight: {}, load: {}}}", text(weight), text(load))
        }));
        let keyed =
            |key: &str, number: Option<Exact>| number.map(|number| format!("{key}: {}", text(number)));
        let sum = self.sum.as_ref().map(|Row { factors, limit, sign }| {
            let terms =
                factors.iter().enumerate().map(|(at, &factor)| format!("n{at}: {}", text(sign * factor)));
            let side = if *sign > 0 { "at_most" } else { "at_least" };
            format!("sum: {{{}}}, {side}: {}", list(terms), text(sign * limit))
        });
        let rules = [
            keyed("budget", self.budget),
            keyed("spacing", self.spacing),
            keyed("min_load", self.min_load),
            self.cover.map(|(share, within)| format!("cover: {}, within: {}", text(share), text(within))),
            sum,
        ];
        let own_key = match self.objective {
            Objective::Spread => Some(format!("weighted: {}", self.variant)),
            Objective::Median => Some(format!("opening_costs: {}", self.variant)),
            Objective::Contain => Some(format!("sources: [n{}]", self.node_count - 1)),
            Objective::MaxCover | Objective::SetCover => Some(format!("times: {}", self.times)),
            _ => None,
        };
        let lines = [
            format!("objective: {}", self.objective),
            format!("place: {{at_least: {}, at_most: {}}}", self.place.0, self.place.1),
            format!("graph: {{edges: [{edges}]}}\nsites: [{sites}]\ndemand: [{demand}]"),
            format!("constraints: [{}]", list(rules.into_iter().flatten().map(|rule| format!("{{{rule}}}")))),
        ];
        let optional = [
            own_key,
            keyed("radius", self.radius),
            keyed("share", self.share),
            keyed("penalty", self.penalty),
            self.split.then(|| "split: true".to_owned()),
            self.then_cost.then(|| "then: cost".to_owned()),
        ];
        lines.into_iter().chain(optional.into_iter().flatten()).collect::<Vec<_>>().join("\n")
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn text(number: Exact) -> String {
    let digits = format!("{}.{:06}", number.abs() / ONE, number.abs() % ONE);
    format!("{}{}", if number < 0 { "-" } else { "" }, digits.trim_end_matches('0').trim_end_matches('.'))
}
