//! The costs of serving points, by site, in blocks of neighbouring points that fill a vector register.

use crate::engine::search::reach;
use crate::engine::search::swap::Costs;
use crate::engine::{Ledger, Means, Run};
use crate::form::vector::{lesser, sum_lanes, vectorised};
use crate::form::{Lists, NONE, Total};

pub const LANES: usize = 8;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Block([f64; LANES]);

/// Points are numbered by their position in an order that keeps neighbours together, padded to whole blocks.
pub struct Table {
    /// For each site, the blocks in which it serves some point for less than that point's cap.
    block_numbers: Lists<u32>,
    blocks: Vec<Block>,
    /// Costs above its point's cap are left out, so a point never pays more than that.
    /// That makes every placement look no dearer than it is, and keeps bounds true.
    pub caps: Vec<f64>,
    site_costs: Vec<f64>,
}

impl Table {
    pub fn build(total: &Total, order: &[u32], caps: Vec<f64>, ledger: &Ledger, means: Means) -> Run<Self> {
        let service = &total.service;
        let positions = reach::positions(order);
        let reach_of = |(point, &position): (usize, &u32)| match service.weight.get(point) {
            0.0 => f64::INFINITY,
            weight => caps[position as usize] / weight * (1.0 + 1e-12),
        };
        let reach: Vec<f64> = positions.iter().enumerate().map(reach_of).collect();
        let (mut block_numbers, mut blocks) = (Lists::default(), Vec::new());
        let (mut slots, mut numbers) = (vec![NONE; caps.len() / LANES], Vec::new());
        reach::each_site(service, &reach, ledger, means, |_, points| {
            let first = blocks.len();
            for near in points {
                let position = positions[near.row as usize] as usize;
                let slot = &mut slots[position / LANES];
                if *slot == NONE {
                    *slot = numbers.len() as u32;
                    numbers.push((position / LANES) as u32);
                    blocks.push(Block([f64::INFINITY; LANES]));
                }
                blocks[first + *slot as usize].0[position % LANES] =
                    total.point_cost(near.row as usize, near.distance);
            }
            numbers.iter().for_each(|&number| slots[number as usize] = NONE);
            block_numbers.push(numbers.drain(..));
            means.afford(blocks.len() * 2 * size_of::<Block>(), "the table of distances")
        })?;
        let site_costs = (0..service.site_count).map(|site| total.site_cost.get(site)).collect();
        Ok(Self { block_numbers, blocks, caps, site_costs })
    }

    #[inline(always)]
    fn column(&self, site: u32) -> impl Iterator<Item = (usize, &[f64; LANES])> {
        let numbers = self.block_numbers[site as usize].iter().map(|&number| number as usize);
        numbers.zip(self.blocks[self.block_numbers.span(site as usize)].iter().map(|block| &block.0))
    }
}

vectorised! {
    /// A site's price is its cost, less what it saves each point that bids more than serving it costs.
    pub fn price(table: &Table, bids: &[f64], sites: &[u32], prices: &mut [f64]) {
        let bids = bids.as_chunks::<LANES>().0;
        for (&site, price) in sites.iter().zip(prices) {
            let mut savings = [0.0; LANES];
            for (number, costs) in table.column(site) {
                let bids = &bids[number];
                for lane in 0..LANES {
                    savings[lane] += lesser(costs[lane] - bids[lane], 0.0);
                }
            }
            *price = table.site_costs[site as usize] + sum_lanes(savings);
        }
    }

    /// Takes 1 from a point's slope for each of `sites` that would serve it at its bid.
    pub fn count_servers(table: &Table, bids: &[f64], sites: &[u32], slope: &mut [f64]) {
        let (bids, slope) = (bids.as_chunks::<LANES>().0, slope.as_chunks_mut::<LANES>().0);
        for &site in sites {
            for (number, costs) in table.column(site) {
                let (bids, mut counted) = (bids[number], slope[number]);
                for lane in 0..LANES {
                    counted[lane] -= if costs[lane] < bids[lane] { 1.0 } else { 0.0 };
                }
                slope[number] = counted;
            }
        }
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
