//! The costs of serving points, by site, in blocks of neighbouring points that fill a vector register.

use crate::engine::search::lagrange::Smooth;
use crate::engine::search::reach;
use crate::engine::search::swap::Costs;
use crate::engine::{Incumbent, Limits, Run};
use crate::form::vector::{lesser, sum, sum_lanes, vectorised};
use crate::form::{Lists, NONE, Near, Serving};

pub const LANES: usize = 8;
/// With fewer entries than this to a block, plain lists are quicker.
const LEAST_FILL: usize = 2;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Block([f64; LANES]);

/// Points are numbered by their position in an order that keeps neighbours together, padded to whole blocks.
pub struct Table {
    /// For each site, the blocks in which it serves some point for less than that point's cap.
    block_numbers: Lists<u32>,
    blocks: Vec<Block>,
    /// The same as plain lists of points and costs, in place of blocks that would be mostly empty.
    scattered: Option<Lists<(u32, f64)>>,
    entry_count: usize,
    /// Costs above its point's cap are left out, so a point never pays more than that.
    /// That makes every placement look no dearer than it is, and keeps bounds true.
    pub caps: Vec<f64>,
    site_costs: Vec<f64>,
}

impl Table {
    /// Only the ascending `sites` serve anyone in it.
    pub fn build(
        total: &Serving,
        (sites, order): (&[u32], &[u32]),
        caps: Vec<f64>,
        incumbent: &Incumbent,
        limits: Limits,
    ) -> Run<Self> {
        let service = &total.service;
        let positions = reach::positions(order);
        let reach_of =
            |(point, &position): (usize, &u32)| total.point_cost.reach(point, caps[position as usize]);
        let reach: Vec<f64> = positions.iter().enumerate().map(reach_of).collect();
        let site_costs = (0..service.site_count).map(|site| total.site_cost.get(site)).collect();
        let (mut table, mut slots) = Self::without_sites(caps, site_costs);
        reach::each_of(sites, service, &reach, incumbent, limits, |points| {
            let entry = |near: &Near| {
                (positions[near.row as usize], total.point_cost.at(near.row as usize, near.distance))
            };
            table.push_site(points.iter().map(entry), &mut slots);
            limits.afford(table.blocks.len() * 2 * size_of::<Block>(), "the table of distances")
        })?;
        Ok(table.finished())
    }

    /// A table of the points that each site serves, with their costs.
    pub fn of(served: &Lists<(u32, f64)>, caps: Vec<f64>, site_costs: Vec<f64>) -> Self {
        let (mut table, mut slots) = Self::without_sites(caps, site_costs);
        served.iter().for_each(|entries| table.push_site(entries.iter().copied(), &mut slots));
        table.finished()
    }

    fn finished(mut self) -> Self {
        if self.entry_count < LEAST_FILL * self.blocks.len() {
            let entries = |(number, costs): (usize, &[f64; LANES])| ((number * LANES) as u32..).zip(*costs);
            let list = |site| self.column(site).flat_map(entries).filter(|entry| entry.1.is_finite());
            self.scattered = Some((0..self.site_count() as u32).map(list).collect());
            self.blocks = Vec::new();
        }
        self
    }

    /// By point, the least that it can pay.
    pub fn floors(&self) -> Vec<f64> {
        let mut floors = self.caps.clone();
        for site in 0..self.site_count() as u32 {
            self.each_cheaper(site, &self.caps, |point, cost| floors[point] = floors[point].min(cost));
        }
        floors
    }

    /// Also gives the working memory for [`Self::push_site`].
    fn without_sites(mut caps: Vec<f64>, site_costs: Vec<f64>) -> (Self, Vec<u32>) {
        caps.resize(caps.len().next_multiple_of(LANES), 0.0);
        let slots = vec![NONE; caps.len() / LANES];
        (
            Self {
                block_numbers: Lists::default(),
                blocks: Vec::new(),
                scattered: None,
                entry_count: 0,
                caps,
                site_costs,
            },
            slots,
        )
    }

    #[inline]
    fn push_site(&mut self, entries: impl Iterator<Item = (u32, f64)>, slots: &mut [u32]) {
        let (first, mut numbers) = (self.blocks.len(), Vec::new());
        for (point, cost) in entries {
            self.entry_count += 1;
            let slot = &mut slots[point as usize / LANES];
            if *slot == NONE {
                *slot = numbers.len() as u32;
                numbers.push(point / LANES as u32);
                self.blocks.push(Block([f64::INFINITY; LANES]));
            }
            self.blocks[first + *slot as usize].0[point as usize % LANES] = cost;
        }
        numbers.iter().for_each(|&number| slots[number as usize] = NONE);
        self.block_numbers.push(numbers);
    }

    pub fn block_count(&self) -> usize {
        self.block_numbers.items().len()
    }

    pub fn site_count(&self) -> usize {
        self.site_costs.len()
    }

    #[inline(always)]
    fn column(&self, site: u32) -> impl Iterator<Item = (usize, &[f64; LANES])> {
        let numbers = self.block_numbers[site as usize].iter().map(|&number| number as usize);
        numbers.zip(self.blocks[self.block_numbers.span(site as usize)].iter().map(|block| &block.0))
    }
}

vectorised! {
    /// A site's reduced cost is its cost, less what it saves each point that it serves for under the point's multiplier.
    /// Returns the sum of the multipliers.
    pub fn reduced_costs(table: &Table, multipliers: &[f64], sites: &[u32], reduced: &mut [f64]) -> f64 {
        let total = sum(multipliers);
        if let Some(scattered) = &table.scattered {
            for (&site, reduced) in sites.iter().zip(reduced) {
                let saving = |&(point, cost): &(u32, f64)| lesser(cost - multipliers[point as usize], 0.0);
                // Two sums, so that one addition need not wait for the last.
                let (pairs, rest) = scattered[site as usize].as_chunks::<2>();
                let (even, odd) = pairs.iter().fold((0.0, 0.0), |sums, [a, b]| (sums.0 + saving(a), sums.1 + saving(b)));
                *reduced = table.site_costs[site as usize] + even + odd + rest.first().map_or(0.0, saving);
            }
            return total;
        }
        let multipliers = multipliers.as_chunks::<LANES>().0;
        for (&site, reduced) in sites.iter().zip(reduced) {
            let mut savings = [0.0; LANES];
            for (number, costs) in table.column(site) {
                let multipliers = &multipliers[number];
                for lane in 0..LANES {
                    savings[lane] += lesser(costs[lane] - multipliers[lane], 0.0);
                }
            }
            *reduced = table.site_costs[site as usize] + sum_lanes(savings);
        }
        total
    }

    /// What each of `sites` saves the points, when each point's saving is multiplied by its scale.
    pub fn scaled_savings(table: &Table, multipliers: &[f64], scales: &[f64], sites: &[u32], savings: &mut [f64]) {
        for (&site, saving) in sites.iter().zip(savings) {
            let mut lanes = [0.0; LANES];
            if let Some(scattered) = &table.scattered {
                let saved = |&(point, cost): &(u32, f64)| scales[point as usize] * lesser(cost - multipliers[point as usize], 0.0);
                lanes[0] = scattered[site as usize].iter().map(saved).sum();
            } else {
                for (number, costs) in table.column(site) {
                    let (multipliers, scales) = (&multipliers.as_chunks::<LANES>().0[number], &scales.as_chunks::<LANES>().0[number]);
                    for lane in 0..LANES {
                        lanes[lane] += scales[lane] * lesser(costs[lane] - multipliers[lane], 0.0);
                    }
                }
            }
            *saving = -sum_lanes(lanes);
        }
    }

    /// A point's subgradient is 1, less the share of each of `sites` that serves it for under its multiplier.
    /// Without `shares`, each has 1.
    pub fn subgradient(table: &Table, multipliers: &[f64], sites: &[u32], shares: &[f64], subgradient: &mut [f64]) {
        subgradient.fill(1.0);
        let share_at = |at: usize| shares.get(at).copied().unwrap_or(1.0);
        if let Some(scattered) = &table.scattered {
            for (at, &site) in sites.iter().enumerate() {
                for &(point, cost) in &scattered[site as usize] {
                    subgradient[point as usize] -= f64::from(cost < multipliers[point as usize]) * share_at(at);
                }
            }
            return;
        }
        let (multipliers, subgradient) = (multipliers.as_chunks::<LANES>().0, subgradient.as_chunks_mut::<LANES>().0);
        for (at, &site) in sites.iter().enumerate() {
            let share = share_at(at);
            for (number, costs) in table.column(site) {
                let (multipliers, mut counted) = (multipliers[number], subgradient[number]);
                for lane in 0..LANES {
                    counted[lane] -= if costs[lane] < multipliers[lane] { share } else { 0.0 };
                }
                subgradient[number] = counted;
            }
        }
    }

    fn sizes(table: &Table, multipliers: &[f64], scales: &[f64], sites: &[u32], sizes: &mut [f64]) {
        for (&site, size) in sites.iter().zip(sizes) {
            let mut lanes = [0.0; LANES];
            if table.scattered.is_some() {
                table.each_cheaper(site, multipliers, |point, _| lanes[0] += scales[point]);
            } else {
                for (number, costs) in table.column(site) {
                    let (multipliers, scales) = (&multipliers.as_chunks::<LANES>().0[number], &scales.as_chunks::<LANES>().0[number]);
                    for lane in 0..LANES {
                        lanes[lane] += if costs[lane] < multipliers[lane] { scales[lane] } else { 0.0 };
                    }
                }
            }
            *size = sum_lanes(lanes);
        }
    }
}

impl Smooth for Table {
    fn lacks(&self, multipliers: &[f64], sites: &[u32], shares: &[f64], lacks: &mut [f64]) {
        subgradient(self, multipliers, sites, shares, lacks);
    }

    fn sizes(&self, multipliers: &[f64], scales: &[f64], sites: &[u32], written: &mut [f64]) {
        sizes(self, multipliers, scales, sites, written);
    }
}

impl Costs for Table {
    fn fallbacks(&self) -> &[f64] {
        &self.caps
    }

    fn site_cost(&self, site: u32) -> f64 {
        self.site_costs[site as usize]
    }

    #[inline]
    fn each_cheaper(&self, site: u32, limits: &[f64], mut visit: impl FnMut(usize, f64)) {
        if let Some(scattered) = &self.scattered {
            let cheaper = scattered[site as usize].iter().filter(|entry| entry.1 < limits[entry.0 as usize]);
            return cheaper.for_each(|&(point, cost)| visit(point as usize, cost));
        }
        let limits = limits.as_chunks::<LANES>().0;
        for (number, costs) in self.column(site) {
            let limits = &limits[number];
            let mut cheaper =
                (0..LANES).fold(0_u32, |mask, lane| mask | u32::from(costs[lane] < limits[lane]) << lane);
            while cheaper != 0 {
                let lane = cheaper.trailing_zeros() as usize % LANES;
                visit(number * LANES + lane, costs[lane]);
                cheaper &= cheaper - 1;
            }
        }
    }
}
