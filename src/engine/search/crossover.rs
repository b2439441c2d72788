//! Takes the best of two placements. Where they differ in places that share no point, each place is chosen by itself.

use petgraph::unionfind::UnionFind;

use super::swap::Costs;
use crate::form::NONE;
use crate::model::number::rank;

/// Placements of fewer sites seldom differ in separate places.
pub const LEAST_SITES: usize = 20;

/// By point, its cheapest of `sites` as a position, or [`NONE`], and what it pays.
fn served(costs: &impl Costs, sites: &[u32]) -> (Vec<u32>, Vec<f64>) {
    let mut paid = costs.fallbacks().to_vec();
    let mut owners = vec![NONE; paid.len()];
    for (position, &site) in (0..).zip(sites) {
        costs.each_cheaper(site, costs.fallbacks(), |point, cost| {
            if cost < paid[point] {
                (owners[point], paid[point]) = (position, cost);
            }
        });
    }
    (owners, paid)
}

/// Ascending `ours`, with what is better of ascending `theirs`, if there is any. It keeps its size if `keeps_count`.
pub fn cross(costs: &impl Costs, ours: &[u32], theirs: &[u32], keeps_count: bool) -> Option<Vec<u32>> {
    let ((our_owners, our_costs), (their_owners, their_costs)) = (served(costs, ours), served(costs, theirs));
    let sites = [ours, theirs].concat();
    let differs: Vec<bool> = sites
        .iter()
        .map(|site| ours.binary_search(site).is_err() || theirs.binary_search(site).is_err())
        .collect();
    let (mut places, mut changes) = (UnionFind::new(sites.len()), vec![0.0; sites.len()]);
    for (point, (&our, &their)) in our_owners.iter().zip(&their_owners).enumerate() {
        let owners = [our, their.saturating_add(ours.len() as u32)]
            .map(|at| Some(at).filter(|&at| at != NONE && differs[at as usize]));
        if let [Some(our), Some(their)] = owners {
            places.union(our, their);
        }
        if let Some(owner) = owners[0].or(owners[1]) {
            changes[owner as usize] += their_costs[point] - our_costs[point];
        }
    }
    // By place: what taking theirs adds to the cost, and to the count.
    let (places, mut totals) = (places.into_labeling(), vec![(0.0, 0); sites.len()]);
    for at in (0..sites.len()).filter(|&at| differs[at]) {
        let (total, sign) = (&mut totals[places[at] as usize], if at < ours.len() { -1 } else { 1 });
        *total = (total.0 + changes[at] + f64::from(sign) * costs.site_cost(sites[at]), total.1 + sign);
    }
    let mut taken: Vec<bool> =
        totals.iter().map(|&(cost, count)| cost < 0.0 && (count == 0 || !keeps_count)).collect();
    let [more, fewer] = [1, -1].map(|count| {
        let mut places: Vec<usize> =
            (0..totals.len()).filter(|&place| keeps_count && totals[place].1 == count).collect();
        places.sort_by_cached_key(|&place| rank(totals[place].0));
        places
    });
    for (more, fewer) in
        more.into_iter().zip(fewer).take_while(|&(more, fewer)| totals[more].0 + totals[fewer].0 < 0.0)
    {
        (taken[more], taken[fewer]) = (true, true);
    }
    let kept = (0..sites.len()).filter(|&at| taken[places[at] as usize] == (at >= ours.len()));
    let mut child: Vec<u32> = kept.map(|at| sites[at]).collect();
    child.sort_unstable();
    (child != ours).then_some(child)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::search::median::table::Table;
    use crate::engine::search::swap::Swaps;
    use crate::form::Lists;

    #[test]
    fn each_place_takes_the_better_parent() {
        // Sites 0 and 1 serve one point, 2 and 3 another, and 4 a third.
        let served: Lists<(u32, f64)> =
            [(0, 1.0), (0, 5.0), (1, 7.0), (1, 2.0), (2, 1.0)].into_iter().map(|pair| [pair]).collect();
        let table = Table::of(&served, vec![10.0; 3], vec![1.0; 5]);
        let child = cross(&table, &[0, 2], &[1, 3, 4], false).unwrap();
        assert_eq!((&child[..], Swaps::new(&table, &child).cost()), (&[0, 3, 4][..], 7.0));
        assert_eq!(cross(&table, &[0, 2], &[1, 3, 4], true), Some(vec![0, 3]));
        assert_eq!(cross(&table, &[0, 2], &[0, 4], true), Some(vec![0, 4]));
        assert_eq!(cross(&table, &[0, 3], &[1, 2], true), None);
    }
}
