//! `contain`: put a price on walls, and a minimum cut bounds the weight lost.
//!
//! Whatever a flow delivers is either lost or passes through a wall, which gives each site a price.
//! Where no price of walls yields a cut of the right size, the search branches on whether the flood arrives at
//! a node on which the cuts disagree. Where the rules reject the cut, it branches on a site.

mod flow;

use super::domain::{Domain, State};
use super::pool::{self, Expand, Plan};
use super::selection::Selection;
use crate::engine::{Ledger, Means, Run};
use crate::form::{Flood, NONE, Rules};
use flow::{Flow, Network, Search};

#[derive(Clone)]
struct Node {
    domain: Domain,
    /// The sources, and the nodes where the flood is taken to arrive.
    wet: Vec<u32>,
    /// The nodes where it is taken not to.
    dry: Vec<u32>,
    price: f64,
    /// A flow that is valid at `price`.
    flow: Flow,
}

/// A minimum cut at some price.
#[derive(Clone)]
struct Cut {
    walls: Vec<u32>,
    lost: f64,
    /// Nearest the sources first.
    arrivals: Vec<u32>,
}

#[derive(Clone)]
struct Worker<'a> {
    flood: &'a Flood,
    network: &'a Network,
    rules: &'a Rules,
    ledger: &'a Ledger,
    total_weight: f64,
    thirst: Vec<f64>,
    search: Search,
    selection: Selection,
}

pub fn solve(flood: &Flood, rules: &Rules, root: &Domain, ledger: &Ledger, means: Means) -> Run {
    let network = Network::new(flood, &flood.lost(&[]));
    let total_weight: f64 = flood.weight.iter().sum();
    let (thirst, search, selection) = Default::default();
    let worker = Worker { flood, network: &network, rules, ledger, total_weight, thirst, search, selection };
    // The first cut of a large flood takes a while, and a run stopped before it should still have an answer.
    let doorsteps = flood.sources.iter().flat_map(|&source| &flood.arcs[source as usize]);
    let doorsteps: Vec<u32> =
        doorsteps.map(|&at| flood.site_at[at as usize]).filter(|&site| site != NONE).collect();
    worker.offer(root, &doorsteps[..doorsteps.len().min(rules.at_most)], &vec![0.0; rules.site_count]);
    let price = total_weight / (4 * rules.at_most + 1) as f64;
    let first = Node {
        domain: root.clone(),
        wet: flood.sources.clone(),
        dry: Vec::new(),
        price,
        flow: network.no_flow(),
    };
    let node_bytes = 16 * flood.arcs.items().len() + 32 * flood.weight.len() + 200;
    let plan =
        Plan { best_first: (means.bytes / 16 / node_bytes).min(10_000), ..Plan::depth_first(means.threads) };
    pool::explore(worker, first, ledger, plan)
}

impl Worker<'_> {
    fn offer(&self, domain: &Domain, walls: &[u32], prices: &[f64]) {
        let mut others: Vec<u32> = domain.free().filter(|site| !walls.contains(site)).collect();
        let spare_walls = self.rules.at_least > domain.chosen().len() + walls.len();
        if spare_walls || !self.rules.are_plain() {
            // Spare walls cost nothing where the flood arrives anyway.
            others.sort_by(|&a, &b| prices[a as usize].total_cmp(&prices[b as usize]));
        }
        if let Some(sites) = domain.completed(self.rules, &[walls, &others].concat(), walls.len()) {
            self.ledger.offer_sites(-self.flood.saved(&sites), &sites);
        }
    }

    /// Finds a minimum cut at `price`, and the bound and site prices that its flow gives.
    fn cut(&mut self, node: &mut Node, price: f64, prices: &mut Vec<f64>) -> Run<(Cut, f64)> {
        let (flood, flow) = (self.flood, &mut node.flow);
        if price < node.price {
            flow.scale(price / node.price);
        }
        node.price = price;
        for (site, &at) in (0..).zip(&flood.site_nodes) {
            let capacity = match node.domain.state(site) {
                State::Free => price,
                State::Chosen => 0.0,
                State::Excluded => f64::INFINITY,
            };
            flow.limit(at as usize, capacity);
        }
        let trifle = self.total_weight * 1e-14;
        while self.network.push(flow, &node.wet, &self.thirst, trifle, &mut self.search) {
            self.ledger.poll()?;
        }
        // A wall costs the weight under it that the flow has not counted as lost, and saves what flows through it.
        let site_price = |&at: &u32| {
            (flood.weight[at as usize] - flow.soaked[at as usize]).max(0.0) - flow.through(at as usize)
        };
        *prices = flood.site_nodes.iter().map(site_price).collect();
        let (need, room) = node.domain.need_and_room(self.rules);
        self.selection.pick(
            &node.domain.free().map(|site| prices[site as usize]).collect::<Vec<_>>(),
            need,
            room,
        );
        let delivered: f64 = flow.soaked.iter().sum();
        let built: f64 = node.domain.chosen().iter().map(|&site| prices[site as usize]).sum();
        let noise = 1e-12 * (delivered + self.total_weight);
        let bound = delivered + built + self.selection.total - noise - self.total_weight;
        let stops = self.search.arrivals().filter(|&at| !self.search.passes(at)).map(|at| flood.site_at[at]);
        let cut = Cut {
            walls: stops.filter(|&site| site != NONE && node.domain.is_free(site)).collect(),
            lost: self.search.arrivals().map(|at| self.thirst[at]).sum(),
            arrivals: self.search.arrivals().map(|at| at as u32).collect(),
        };
        Ok((cut, bound))
    }

    /// The node on which a cut with too many walls and one with few enough disagree that best divides them.
    fn contested(&self, node: &Node, tight: &Cut, loose: &Cut) -> Option<u32> {
        let mut settled = vec![false; self.thirst.len()];
        tight.arrivals.iter().chain(&node.dry).for_each(|&at| settled[at as usize] = true);
        let contested: Vec<u32> =
            loose.arrivals.iter().copied().filter(|&at| !settled[at as usize]).collect();
        contested.get(contested.len() / 2).copied()
    }
}

impl Expand for Worker<'_> {
    type Node = Node;

    fn expand(&mut self, mut node: Node, children: &mut Vec<(f64, Node)>) -> Run {
        if node.domain.propagate(self.rules).is_none() {
            return Ok(());
        }
        if node.domain.free_count() == 0 {
            self.offer(&node.domain, &[], &[]);
            return Ok(());
        }
        if node
            .domain
            .chosen()
            .iter()
            .any(|&site| node.flow.through(self.flood.site_nodes[site as usize] as usize) > 0.0)
        {
            node.flow = self.network.no_flow();
        }
        // A dry node soaks up more than all the weight there is, so that no cut worth having lets the flood reach it.
        let ample = 2.0 * self.total_weight + 1.0;
        let room = node.domain.need_and_room(self.rules).1;
        self.thirst.clone_from(&self.flood.weight);
        node.dry.iter().for_each(|&at| self.thirst[at as usize] = ample * (room + 2) as f64);
        let (mut prices, mut bound, mut price) = (Vec::new(), -self.total_weight, node.price);
        // The last cuts with too many walls, and with few enough.
        let (mut tight, mut loose): (Option<Cut>, Option<Cut>) = (None, None);
        let mut stretch = 1.3;
        loop {
            let (cut, its_bound) = self.cut(&mut node, price, &mut prices)?;
            bound = bound.max(its_bound);
            if cut.walls.len() <= room && cut.lost - self.total_weight < self.ledger.cost() {
                self.offer(&node.domain, &cut.walls, &prices);
            }
            if self.ledger.prunes(bound) || bound > 1e-9 * ample {
                return Ok(());
            }
            let seen =
                [&tight, &loose].into_iter().flatten().any(|known| known.walls.len() == cut.walls.len());
            let (exact, bracketed) = (cut.walls.len() == room, tight.is_some() && loose.is_some());
            if cut.walls.len() > room {
                tight = Some(cut)
            } else {
                loose = Some(cut)
            }
            price = match (&tight, &loose) {
                _ if exact || (seen && bracketed) => break,
                (Some(tight), Some(loose)) => ((loose.lost - tight.lost)
                    / (tight.walls.len() - loose.walls.len()) as f64)
                    .clamp(0.0, ample),
                (Some(_), None) if price < ample => (price * stretch).max(ample * 1e-6).min(ample),
                (None, Some(_)) if price > 0.0 => {
                    if stretch > 1e3 {
                        0.0
                    } else {
                        price / stretch
                    }
                }
                _ => break,
            };
            stretch *= stretch;
        }
        let both = tight.as_ref().zip(loose.as_ref()).filter(|(_, loose)| loose.walls.len() < room);
        if let Some(at) = both.and_then(|(tight, loose)| self.contested(&node, tight, loose)) {
            let mut dry = node.clone();
            dry.dry.push(at);
            node.wet.push(at);
            children.extend([(bound, node), (bound, dry)]);
            return Ok(());
        }
        let walls = loose.iter().chain(&tight).flat_map(|cut| &cut.walls).copied();
        let cheapest = node.domain.free().min_by(|&a, &b| prices[a as usize].total_cmp(&prices[b as usize]));
        let Some(site) = walls.chain(cheapest).next() else { return Ok(()) };
        let mut with = node.clone();
        node.domain.exclude(site);
        children.push((bound, node));
        children.extend(with.domain.choose(self.rules, site).map(|()| (bound, with)));
        Ok(())
    }
}
