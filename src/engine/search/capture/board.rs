//! Groups and their free liberties, with each group's stones shared out among its liberties.
//!
//! Put a price on a stone. A liberty accepts shares up to that price, and what a group cannot share out is its
//! *surplus*. No placement takes more than the price of its stones plus all the surplus, and with the sharing at
//! its best, a maximum flow, some placement takes exactly that.

use crate::form::{Lists, NONE};

/// Shares and prices are whole numbers of this many to a stone.
pub const UNIT: i64 = 1 << 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Open,
    Played,
    Skipped,
}

#[derive(Clone, Default)]
pub struct Board {
    /// The site of each point.
    pub sites: Vec<u32>,
    pub stones: Vec<u32>,
    /// By group, its points. A position in all of these lists together is an *edge*.
    pub liberties: Lists<u32>,
    /// By point, its groups and edges.
    pub touching: Lists<(u32, u32)>,
    shares: Vec<i64>,
    surplus: Vec<i64>,
    held: Vec<i64>,
    pub price: i64,
}

/// Working memory for searches along the shares.
#[derive(Clone, Default)]
pub struct Walk {
    /// A point, the edges that lose and gain a share on the way to it, and the position of the point before.
    queue: Vec<(u32, u32, u32, u32)>,
    /// Equal to `stamp` for what this search has seen, and `SEALED` for what can pass nothing on.
    point_marks: Vec<u32>,
    stamp: u32,
    /// Changes to undo: an edge and what was added to its share.
    log: Vec<(u32, i64)>,
}

const SEALED: u32 = u32::MAX;

impl Walk {
    /// After [`Board::balance`], whether the best placement at the price plays `point`.
    pub fn is_played(&self, point: usize) -> bool {
        self.point_marks[point] == SEALED
    }
}

impl Board {
    /// A board of the groups given by their stones, and their liberties' sites with the shares that those hold.
    pub fn new<L: Iterator<Item = (u32, i64)>>(
        groups: impl Iterator<Item = (u32, L)>,
        price: i64,
        numbers: &mut [u32],
    ) -> Self {
        let mut board = Self { price, ..Self::default() };
        for (stones, liberties) in groups {
            let mut surplus = i64::from(stones) * UNIT;
            board.liberties.push(liberties.map(|(site, share)| {
                if numbers[site as usize] == NONE {
                    numbers[site as usize] = board.sites.len() as u32;
                    board.sites.push(site);
                    board.held.push(0);
                }
                board.held[numbers[site as usize] as usize] += share;
                board.shares.push(share);
                surplus -= share;
                numbers[site as usize]
            }));
            board.stones.push(stones);
            board.surplus.push(surplus);
        }
        board.sites.iter().for_each(|&site| numbers[site as usize] = NONE);
        let liberties = &board.liberties;
        let edges = (0..liberties.len()).flat_map(|group| {
            liberties.span(group).map(move |edge| (liberties.items()[edge], (group as u32, edge as u32)))
        });
        board.touching = Lists::grouped(board.sites.len(), edges);
        board
    }

    /// What is left of `groups` once points have met their `fates`, and the stones that the played points take.
    /// A group that needs more than `room` further stones is left out.
    pub fn after(
        &self,
        groups: impl Iterator<Item = usize>,
        fates: &[Fate],
        room: usize,
        numbers: &mut [u32],
    ) -> (Self, u32) {
        let mut taken = 0;
        let fate = |edge: &usize| fates[self.liberties.items()[*edge] as usize];
        let left = groups.filter_map(|group| {
            let edges = self.liberties.span(group);
            let open = edges.clone().filter(|edge| fate(edge) == Fate::Open);
            let needed = open.clone().count();
            if needed > room || edges.into_iter().any(|edge| fate(&edge) == Fate::Skipped) {
                return None;
            }
            taken += if needed == 0 { self.stones[group] } else { 0 };
            let held =
                open.map(|edge| (self.sites[self.liberties.items()[edge] as usize], self.shares[edge]));
            (needed > 0).then_some((self.stones[group], held))
        });
        (Self::new(left, self.price, numbers), taken)
    }

    /// Sets the price of a stone, and shares out all that can be. Returns the surplus.
    pub fn balance(&mut self, price: i64, walk: &mut Walk) -> i64 {
        if price < self.price {
            for (point, held) in self.held.iter_mut().enumerate().filter(|(_, held)| **held > price) {
                for &(group, edge) in &self.touching[point] {
                    let returned = self.shares[edge as usize].min(*held - price);
                    self.shares[edge as usize] -= returned;
                    self.surplus[group as usize] += returned;
                    *held -= returned;
                }
            }
        }
        self.price = price;
        walk.point_marks.clear();
        walk.point_marks.resize(self.sites.len(), 0);
        walk.stamp = 0;
        for (group, surplus) in self.surplus.iter_mut().enumerate().filter(|(_, surplus)| **surplus > 0) {
            for (&point, share) in
                self.liberties[group].iter().zip(&mut self.shares[self.liberties.span(group)])
            {
                let given = (price - self.held[point as usize]).min(*surplus);
                (*share, *surplus, self.held[point as usize]) =
                    (*share + given, *surplus - given, self.held[point as usize] + given);
            }
        }
        for group in 0..self.stones.len() {
            while self.surplus[group] > 0 {
                walk.queue.clear();
                walk.queue.extend(
                    self.liberties
                        .span(group)
                        .map(|edge| (self.liberties.items()[edge], NONE, edge as u32, NONE)),
                );
                let passed = self.pass_on(self.surplus[group], walk);
                self.surplus[group] -= passed;
                if passed == 0 {
                    // Nothing that this search saw has room, or ever will at this price.
                    walk.queue.iter().for_each(|entry| walk.point_marks[entry.0 as usize] = SEALED);
                    break;
                }
            }
            walk.log.clear();
        }
        self.surplus.iter().sum()
    }

    /// Moves up to `amount` from the points in the queue to points with room, by shifting shares. Returns what moved.
    fn pass_on(&mut self, amount: i64, walk: &mut Walk) -> i64 {
        let Walk { queue, point_marks, stamp, log } = walk;
        *stamp += 1;
        queue.retain(|entry| point_marks[entry.0 as usize] != SEALED);
        queue.iter().for_each(|entry| point_marks[entry.0 as usize] = *stamp);
        let (mut passed, mut position) = (0, 0);
        while let Some(&(point, ..)) = queue.get(position) {
            let room = self.price - self.held[point as usize];
            if room > 0 {
                let path = std::iter::successors(Some(&queue[position]), |entry| queue.get(entry.3 as usize));
                let shiftable = path.clone().filter_map(|entry| self.shares.get(entry.1 as usize));
                let moved = shiftable.fold(room.min(amount - passed), |moved, &share| moved.min(share));
                for (edge, change) in path
                    .flat_map(|entry| [(entry.1, -moved), (entry.2, moved)])
                    .filter(|change| change.0 != NONE)
                {
                    self.shares[edge as usize] += change;
                    log.push((edge, change));
                }
                self.held[point as usize] += moved;
                log.push((!point, moved));
                passed += moved;
                // Done, or the path is used up and the tree beyond it with it.
                if passed == amount || moved < room {
                    break;
                }
            }
            for &(group, edge) in
                self.touching[point as usize].iter().filter(|(_, edge)| self.shares[*edge as usize] > 0)
            {
                for other in self.liberties.span(group as usize) {
                    let next = self.liberties.items()[other];
                    if point_marks[next as usize] < *stamp {
                        point_marks[next as usize] = *stamp;
                        queue.push((next, edge, other as u32, position as u32));
                    }
                }
            }
            position += 1;
        }
        passed
    }

    /// After [`Self::balance`], skips each point whose playing would cost more than `slack` of the surplus.
    pub fn skip_costly(&mut self, slack: i64, fates: &mut [Fate], walk: &mut Walk) -> bool {
        let (mut affordable, mut any) = (vec![false; fates.len()], false);
        let mut pending: Vec<usize> = (0..fates.len()).rev().collect();
        while let Some(point) = pending.pop() {
            if affordable[point] || walk.is_played(point) || fates[point] != Fate::Open {
                continue;
            }
            // Playing a point costs what an endless supply there could pass on.
            let mut passed = 0;
            while passed <= slack {
                walk.queue.clear();
                walk.queue.push((point as u32, NONE, NONE, NONE));
                match self.pass_on(slack + 1 - passed, walk) {
                    0 => break,
                    more => passed += more,
                }
            }
            for (at, change) in walk.log.drain(..) {
                *self.shares.get_mut(at as usize).unwrap_or_else(|| &mut self.held[!at as usize]) -= change;
            }
            if passed <= slack {
                // Playing all that the last search saw costs just as much.
                walk.queue.iter().for_each(|entry| affordable[entry.0 as usize] = true);
                continue;
            }
            // Its groups are out of play. Their shares are withdrawn, which makes their other points costlier.
            (fates[point], any) = (Fate::Skipped, true);
            for edge in
                self.touching[point].iter().flat_map(|&(group, _)| self.liberties.span(group as usize))
            {
                let other = self.liberties.items()[edge] as usize;
                if self.shares[edge] > 0 {
                    self.held[other] -= std::mem::take(&mut self.shares[edge]);
                    affordable[other] = false;
                    pending.push(other);
                }
            }
        }
        any
    }

    /// The groups of each part that shares no liberty with another, and how many points each part has.
    pub fn parts(&self) -> (Lists<u32>, Vec<usize>) {
        let (mut seen_groups, mut seen_points) =
            (vec![false; self.stones.len()], vec![false; self.sites.len()]);
        let (mut parts, mut sizes, mut groups) = (Lists::default(), Vec::new(), Vec::new());
        for first in 0..self.stones.len() {
            groups.extend((!std::mem::replace(&mut seen_groups[first], true)).then_some(first as u32));
            let (mut visited, mut size) = (0, 0);
            while let Some(&group) = groups.get(visited) {
                visited += 1;
                for &point in self.liberties[group as usize]
                    .iter()
                    .filter(|&&point| !std::mem::replace(&mut seen_points[point as usize], true))
                {
                    size += 1;
                    let touching = self.touching[point as usize].iter().map(|pair| pair.0);
                    groups.extend(
                        touching.filter(|&other| !std::mem::replace(&mut seen_groups[other as usize], true)),
                    );
                }
            }
            if visited > 0 {
                parts.push(groups.drain(..));
                sizes.push(size);
            }
        }
        (parts, sizes)
    }
}
