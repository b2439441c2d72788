//! `median` as a program for branch and cut: a variable for each point's cost, held up by Benders cuts.

use super::start;
use super::table::Table;
use crate::engine::search::branch_and_cut::{Count, Formulation, Program};
use crate::engine::search::crossover;
use crate::engine::search::domain::Domain;
use crate::engine::search::reach;
use crate::engine::search::simplex::Row;
use crate::engine::search::swap::Swaps;
use crate::engine::search::tolerance::LEAST_GAIN;
use crate::engine::{Incumbent, Limits, Run};
use crate::form::{Lists, Near, Rules, Scratch, Serving, Unserved};

/// A cut that is broken by less than this, in its point's units, is not worth adding.
const LEAST_VIOLATION: f64 = 1e-7;
/// A point's unit is at least this share of the range of its costs, so that its variable stays finite.
const LEAST_UNIT: f64 = 1e-15;

/// A point whose cost the free sites decide.
struct Client {
    /// The variable of what it pays above `least`, in units of `unit`, which is a power of two.
    variable: u32,
    least: f64,
    unit: f64,
    /// The most that it can pay.
    most: f64,
    /// The variables of the free sites that serve it for less than that, with their costs, cheapest first.
    servers: Vec<(u32, f64)>,
}

pub struct MedianProgram {
    pub program: Program,
    clients: Vec<Client>,
    first_cuts: Vec<Row>,
}

impl Client {
    /// The point pays at least `level`, less what each chosen site saves it on that.
    fn cut(&self, level: f64) -> Row {
        debug_assert!(level <= self.most, "above its fallback, a point need not pay the level");
        let cheaper = self.servers.iter().take_while(|server| server.1 < level);
        let terms = cheaper.map(|&(variable, cost)| (variable, (level - cost) / self.unit));
        Row::at_least(terms.chain([(self.variable, 1.0)]).collect(), (level - self.least) / self.unit)
    }
}

impl MedianProgram {
    /// `multipliers` are the Lagrangian ones, by point, which say where the first cuts belong.
    pub fn new(
        total: &Serving,
        rules: &Rules,
        root: &Domain,
        multipliers: &[f64],
        incumbent: &Incumbent,
        limits: Limits,
    ) -> Run<Self> {
        let mut program = Program::choosing(rules, root, |site| total.site_cost.get(site as usize));
        program.count = Count::Branched;
        let (fallbacks, mut pairs, mut waivers) = (start::fallbacks(total, root), Vec::new(), Vec::new());
        reach::each_site(
            &total.service,
            Some(&start::reach(total, &fallbacks)),
            incumbent,
            limits,
            |site, points| {
                if let Some(variable) = program.chooses(site).filter(|_| root.is_free(site)) {
                    let cost = |near: &Near| total.point_cost.at(near.row as usize, near.distance);
                    pairs.extend(points.iter().map(|near| (near.row, (variable, cost(near)))));
                }
                limits.afford(pairs.len() * 64, "the table of distances")
            },
        )?;
        let servers_of = Lists::grouped(multipliers.len(), pairs.into_iter());
        let (mut clients, mut first_cuts) = (Vec::new(), Vec::new());
        let spare = if let Unserved::UpTo(spare) = total.unserved() { Some(spare) } else { None };
        for (point, (servers, &fallback)) in servers_of.iter().zip(&fallbacks).enumerate() {
            let mut servers: Vec<_> = servers.iter().copied().filter(|server| server.1 < fallback).collect();
            servers.sort_by(|a, b| a.1.total_cmp(&b.1));
            let (is_out_of_reach, weight) =
                (servers.len() < root.free_count(), total.service.weight.get(point));
            // Going unserved is one more server, which costs nothing but some of the spare weight.
            if fallback.is_infinite() && spare.is_some_and(|spare| weight <= spare) {
                servers.insert(0, (program.add_binary(0.0), 0.0));
                waivers.push((servers[0].0, weight));
            }
            if fallback.is_infinite() && (is_out_of_reach || spare.is_some()) {
                program.rows.push(Row::at_least(servers.iter().map(|server| (server.0, 1.0)).collect(), 1.0));
            }
            let most =
                if fallback.is_finite() { fallback } else { servers.last().map_or(0.0, |last| last.1) };
            let least = servers.first().map_or(most, |first| first.1);
            program.offset += least;
            if least < most {
                let dearer =
                    servers.iter().map(|server| server.1).find(|&cost| cost > least.max(multipliers[point]));
                let level = dearer.unwrap_or(most);
                let unit = (level - least).max(LEAST_UNIT * (most - least)).log2().round().exp2();
                // Twice the range leaves room for the rounding of the difference.
                let variable = program.add_continuous(unit, 2.0 * (most - least) / unit);
                clients.push(Client { variable, least, unit, most, servers });
                first_cuts.extend(clients.last().map(|client| client.cut(level)));
            }
        }
        spare.into_iter().for_each(|spare| program.add_knapsack(std::mem::take(&mut waivers), spare));
        Ok(Self { program, clients, first_cuts })
    }

    pub fn formulation<'a>(
        &'a self,
        total: &'a Serving,
        rules: &'a Rules,
        table: &'a Table,
    ) -> MedianFormulation<'a> {
        MedianFormulation { total, rules, table, program: self }
    }
}

#[derive(Clone)]
pub struct MedianFormulation<'a> {
    total: &'a Serving<'a>,
    rules: &'a Rules,
    table: &'a Table,
    program: &'a MedianProgram,
}

impl Formulation for MedianFormulation<'_> {
    fn first_cuts(&self) -> Vec<Row> {
        self.program.first_cuts.clone()
    }

    /// The deepest cut is at the cost by which the values of a point's sites have come to 1.
    fn separate(&mut self, values: &[f64], rows: &mut Vec<Row>) {
        for client in &self.program.clients {
            let (mut lacking, mut paid, mut level) = (1.0, 0.0, client.most);
            for &(variable, cost) in &client.servers {
                let value = values[variable as usize];
                if value >= lacking - LEAST_VIOLATION {
                    level = cost;
                    break;
                }
                lacking -= value;
                paid += value * (cost - client.least);
            }
            paid += lacking * (level - client.least);
            if paid / client.unit > values[client.variable as usize] + LEAST_VIOLATION {
                rows.push(client.cut(level));
            }
        }
    }

    fn offer(&mut self, sites: &[u32], spares: &[u32], incumbent: &Incumbent) -> Run {
        offer_improved(self.total, self.rules, self.table, sites, spares, incumbent)
    }
}

/// Offers what interchange with `spares` makes of `sites`.
pub fn offer_improved(
    total: &Serving,
    rules: &Rules,
    table: &Table,
    sites: &[u32],
    spares: &[u32],
    incumbent: &Incumbent,
) -> Run {
    let mut swaps = Swaps::new(table, sites);
    swaps.descend(spares, rules, incumbent)?;
    let before =
        incumbent.sites().filter(|before| !spares.is_empty() && before.len() >= crossover::LEAST_SITES);
    let offer = |swaps: &Swaps<Table>| {
        // Unless points go unserved for nothing, the table's costs are never above the true ones, which are dear to work out.
        let least = swaps.cost() - LEAST_GAIN * swaps.cost().abs();
        if least < incumbent.cost() || matches!(total.unserved(), Unserved::UpTo(_)) {
            incumbent.offer_sites(total.cost(&swaps.sites, &mut Scratch::default()), &swaps.sites);
        }
    };
    offer(&swaps);
    let child = before
        .and_then(|before| crossover::cross(table, &before, &swaps.sites, rules.at_least == rules.at_most));
    child.filter(|child| rules.allow(child)).inspect(|child| offer(&Swaps::new(table, child)));
    Ok(())
}
