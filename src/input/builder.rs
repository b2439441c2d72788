//! Building a problem in code. The builder makes the tree that a file would, so one reader validates both.

use std::path::Path;

use super::library::only_problem;
use super::yaml::{Node, Value};
use super::{InputError, load_tree};
use crate::model::{Objective, Problem};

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
    root: Node<'static>,
}

impl Problem {
    /// Starts a problem with this objective.
    pub fn builder(objective: Objective) -> ProblemBuilder {
        ProblemBuilder { root: map([("objective", Node::text(objective))]) }
    }
}

impl ProblemBuilder {
    /// Chooses exactly this many sites.
    pub fn place(self, count: usize) -> Self {
        self.set(&["place"], Node::text(count))
    }

    /// Lets a site serve only the demand within this distance.
    pub fn radius(self, radius: f64) -> Self {
        self.set(&["radius"], Node::text(radius))
    }

    /// Makes the space a grid: a line for each row, in the objective's default symbols.
    pub fn grid(self, rows: &str) -> Self {
        self.set(&["grid"], Node::text(rows))
    }

    /// Adds a two-way edge, making the space a graph.
    pub fn edge(self, from: &str, to: &str, length: f64) -> Self {
        self.push(&["graph", "edges"], triple(from, to, length))
    }

    /// Adds the distance from a site to a demand point, making the space a matrix.
    pub fn distance(self, site: &str, demand: &str, distance: f64) -> Self {
        self.push(&["matrix", "pairs"], triple(site, demand, distance))
    }

    /// Lists a candidate of the grid, graph or matrix. Once any is listed, only those listed are candidates.
    pub fn site(self, id: &str, cost: f64) -> Self {
        self.push(&["sites"], row(id, [("cost", cost)]))
    }

    /// Lists a demand point of the grid, graph or matrix. Once any is listed, only those listed count.
    pub fn demand(self, id: &str, weight: f64) -> Self {
        self.push(&["demand"], row(id, [("weight", weight)]))
    }

    /// Adds a candidate in the plane, making the space points at Euclidean distance.
    pub fn site_at(self, id: &str, [x, y]: [f64; 2], cost: f64) -> Self {
        self.set(&["points"], map([])).push(&["sites"], row(id, [("x", x), ("y", y), ("cost", cost)]))
    }

    /// Adds a demand point in the plane, making the space points at Euclidean distance.
    pub fn demand_at(self, id: &str, [x, y]: [f64; 2], weight: f64) -> Self {
        self.set(&["points"], map([])).push(&["demand"], row(id, [("x", x), ("y", y), ("weight", weight)]))
    }

    /// Adds a place where the flood of [`Objective::Contain`] starts.
    pub fn source(self, id: &str) -> Self {
        self.push(&["sources"], Node::text(id))
    }

    /// Requires that this site be chosen.
    pub fn require(self, id: &str) -> Self {
        self.rule("require", id)
    }

    /// Forbids choosing this site.
    pub fn forbid(self, id: &str) -> Self {
        self.rule("forbid", id)
    }

    /// Limits the total cost of the chosen sites.
    pub fn budget(self, budget: f64) -> Self {
        self.rule("budget", budget)
    }

    /// Keeps chosen sites at least this far apart.
    pub fn spacing(self, spacing: f64) -> Self {
        self.rule("spacing", spacing)
    }

    /// Limits the weight that each site serves.
    pub fn capacity(self, capacity: f64) -> Self {
        self.rule("capacity", capacity)
    }

    /// Validates the problem.
    ///
    /// # Errors
    ///
    /// Lists all that is wrong with it.
    pub fn build(&self) -> Result<Problem, InputError> {
        let unnamed = Path::new("");
        only_problem(load_tree(&self.root, unnamed, "")?, unnamed)
    }

    fn rule(self, kind: &str, value: impl ToString) -> Self {
        self.push(&["constraints"], map([(kind, Node::text(value))]))
    }

    fn set(mut self, path: &[&str], value: Node<'static>) -> Self {
        *self.at(path) = value;
        self
    }

    fn push(mut self, path: &[&str], item: Node<'static>) -> Self {
        match &mut self.at(path).value {
            Value::List(items) => items.push(item),
            fresh => *fresh = Value::List(vec![item]),
        }
        self
    }

    /// The value under a path of keys, which is made an empty map if it is missing.
    fn at(&mut self, path: &[&str]) -> &mut Node<'static> {
        path.iter().fold(&mut self.root, |node, &key| {
            let Value::Map(entries) = &mut node.value else { unreachable!("paths lead through maps") };
            let position =
                entries.iter().position(|(name, _)| name.scalar() == Some(key)).unwrap_or_else(|| {
                    entries.push((Node::text(key), map([])));
                    entries.len() - 1
                });
            &mut entries[position].1
        })
    }
}

fn map<'k>(entries: impl IntoIterator<Item = (&'k str, Node<'static>)>) -> Node<'static> {
    Node {
        line: 0,
        value: Value::Map(entries.into_iter().map(|(key, value)| (Node::text(key), value)).collect()),
    }
}

fn row<const N: usize>(id: &str, numbers: [(&str, f64); N]) -> Node<'static> {
    map([("id", Node::text(id))]
        .into_iter()
        .chain(numbers.map(|(field, number)| (field, Node::text(number)))))
}

fn triple(first: &str, second: &str, number: f64) -> Node<'static> {
    Node { line: 0, value: Value::List(vec![Node::text(first), Node::text(second), Node::text(number)]) }
}
