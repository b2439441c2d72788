//! `capture` under plain rules: price the stones, drop the points that the price rules out, list the best ways to
//! play each small part that remains, and branch inside the large ones.

use super::board::{Board, Fate, UNIT, Walk};
use super::menu::{Dish, Menu};
use crate::engine::search::pool::Expand;
use crate::engine::{Ledger, Run};
use crate::form::Rules;

/// Parts of up to this many points are listed by trying every subset.
const TINY_PART: usize = 6;
/// Parts of up to this many are listed at one price. In larger ones the price has to follow the branching.
const SMALL_PART: usize = 16;

#[derive(Clone)]
pub struct Node {
    pub board: Board,
    /// All that is no longer on the board.
    pub menu: Menu,
}

#[derive(Clone)]
pub struct Worker<'a> {
    pub rules: &'a Rules,
    pub ledger: &'a Ledger,
    /// Only placements that take at least this many stones are sought.
    pub aim: u32,
    pub walk: Walk,
    /// By site, all [`crate::form::NONE`] between uses.
    pub numbers: Vec<u32>,
}

/// The best placement at one price, as a line in the price.
#[derive(Clone, Copy, PartialEq)]
struct Line {
    price: i64,
    played: usize,
    taken: u32,
}

impl Worker<'_> {
    fn offer(&self, taken: u32, sites: impl FnOnce() -> Vec<u32>) {
        if -f64::from(taken) < self.ledger.cost() {
            self.ledger.offer_sites(-f64::from(taken), &self.rules.padded(sites()));
        }
    }

    fn target(&self) -> i64 {
        (self.aim as i64).max((1.0 - self.ledger.cost()).max(0.0) as i64) * UNIT
    }

    /// Balances the board at the price that gives the least bound, or at one whose bound is below `enough`.
    /// Returns that bound in units, and the points that the best placement at a slightly lower price plays.
    pub fn find_price(&mut self, node: &mut Node, enough: i64) -> Run<(i64, Vec<bool>)> {
        let (room, Node { board, menu }) = (self.rules.at_most, node);
        let (mut cheap, mut dear): (Option<Line>, Option<Line>) = (None, None);
        let (mut price, mut stride, mut eager) = (board.price, board.price / 16 + 1, Vec::new());
        loop {
            self.ledger.poll()?;
            let surplus = board.balance(price, &mut self.walk);
            let Some(dish) = menu.best_at(price) else { return Ok((-1, eager)) };
            let bound = surplus + dish.profit(price) + price * room as i64;
            let points = (0..board.sites.len()).filter(|&point| self.walk.is_played(point));
            let on_board = points.clone().count();
            let taken = ((surplus + price * on_board as i64) / UNIT) as u32;
            if let Some(fitting) = menu.0.iter().rfind(|dish| dish.played + on_board <= room) {
                self.offer(taken + fitting.taken, || {
                    points.map(|point| board.sites[point]).chain(fitting.sites()).collect()
                });
            }
            let line = Line { price, played: on_board + dish.played, taken: taken + dish.taken };
            let repeated = [cheap, dear].into_iter().flatten().any(|known| known.played == line.played);
            let bracketed = cheap.is_some() && dear.is_some();
            if line.played > room {
                eager = (0..board.sites.len()).map(|point| self.walk.is_played(point)).collect();
            }
            *(if line.played > room { &mut cheap } else { &mut dear }) = Some(line);
            price = match (cheap, dear) {
                _ if bound < enough
                    || line.played == room
                    || (repeated && bracketed && line.played < room) =>
                {
                    return Ok((bound, eager));
                }
                (Some(cheap), Some(dear)) => {
                    // Where the two lines cross, rounded up.
                    let (more_taken, more_played) =
                        (i64::from(cheap.taken) - i64::from(dear.taken), (cheap.played - dear.played) as i64);
                    ((more_taken * UNIT + more_played - 1) / more_played).max(cheap.price + 1).min(dear.price)
                }
                (Some(_), _) => price + stride,
                _ if price == 0 => return Ok((bound, eager)),
                _ => (price - stride).max(price / 4),
            };
            stride *= 4;
        }
    }

    /// The ways to play a connected `board` with up to `room` stones whose profit is at least `floor`.
    fn list(&mut self, board: &Board, room: usize, floor: i64) -> Run<Menu> {
        let count = board.sites.len();
        if count <= TINY_PART {
            return Ok(list_subsets(board, room, floor));
        }
        self.ledger.poll()?;
        let busiest = (0..count).max_by_key(|&point| board.touching[point].len()).unwrap_or(0);
        let (mut fates, mut dishes) = (vec![Fate::Open; count], Vec::new());
        for (fate, played) in [(Fate::Skipped, 0), (Fate::Played, 1)].into_iter().filter(|way| way.1 <= room)
        {
            fates[busiest] = fate;
            let (mut rest, taken) =
                board.after(0..board.stones.len(), &fates, room - played, &mut self.numbers);
            let first = Dish::new(vec![board.sites[busiest]; played], taken);
            let slack = rest.balance(board.price, &mut self.walk) + first.profit(board.price) - floor;
            if slack >= 0 {
                let mut node = Node { board: rest, menu: Menu::only(first) };
                self.shrink(&mut node, room, slack, usize::MAX)?;
                dishes.extend(node.menu.0);
            }
        }
        Ok(Menu::of(dishes))
    }

    /// On a balanced board, keeps only what is within `slack` of the best profit, and moves each part of up to
    /// `small` points into the menu. Says whether the board changed.
    fn shrink(&mut self, node: &mut Node, room: usize, slack: i64, small: usize) -> Run<bool> {
        let Node { board, menu } = node;
        let price = board.price;
        let mut floor = menu.best_at(price).map_or(0, |dish| dish.profit(price)) - slack;
        let left = room - menu.0.first().map_or(0, |dish| dish.played);
        let mut fates = vec![Fate::Open; board.sites.len()];
        let skipped = board.skip_costly(slack, &mut fates, &mut self.walk);
        if skipped {
            *board = board.after(0..board.stones.len(), &fates, left, &mut self.numbers).0;
        }
        let (parts, sizes) = board.parts();
        if sizes.iter().all(|&size| size > small) {
            return Ok(skipped);
        }
        fates.fill(Fate::Open);
        let mut large = Vec::new();
        for (groups, size) in parts.iter().zip(sizes) {
            let groups = groups.iter().map(|&group| group as usize);
            if size > small {
                large.extend(groups);
            } else if !menu.0.is_empty() {
                let mut part = board.after(groups, &fates, left, &mut self.numbers).0;
                let best = part.balance(price, &mut self.walk);
                // The losses of all the parts come out of the one slack.
                floor += best;
                *menu = menu.plus(&self.list(&part, left, best - slack)?, room, price, floor);
            }
        }
        *board = board.after(large.into_iter(), &fates, left, &mut self.numbers).0;
        Ok(true)
    }
}

fn list_subsets(board: &Board, room: usize, floor: i64) -> Menu {
    let count = board.sites.len();
    let mut taken = [0; 1 << TINY_PART];
    for (&stones, liberties) in board.stones.iter().zip(board.liberties.iter()) {
        taken[liberties.iter().fold(0, |subset, point| subset | 1 << point)] += stones;
    }
    for point in 0..count {
        (0..1 << count)
            .filter(|subset| subset >> point & 1 == 1)
            .for_each(|subset| taken[subset] += taken[subset ^ 1 << point]);
    }
    let mut best: [Option<usize>; TINY_PART + 1] = Default::default();
    for subset in 0..1_usize << count {
        let known = &mut best[subset.count_ones() as usize];
        *known = known.filter(|&known| taken[known] >= taken[subset]).or(Some(subset));
    }
    let good = |&(played, subset): &(usize, usize)| {
        played <= room && i64::from(taken[subset]) * UNIT - board.price * played as i64 >= floor
    };
    let dish = |(_, subset): (usize, usize)| {
        Dish::new(
            (0..count).filter(|point| subset >> point & 1 == 1).map(|point| board.sites[point]).collect(),
            taken[subset],
        )
    };
    Menu::of(best.into_iter().flatten().enumerate().filter(good).map(dish).collect())
}

impl Expand for Worker<'_> {
    type Node = Node;

    fn expand(&mut self, mut node: Node, children: &mut Vec<(f64, Node)>) -> Run {
        let room = self.rules.at_most;
        let (bound, eager) = loop {
            if let Some(dish) = node.menu.0.last() {
                self.offer(dish.taken, || dish.sites());
            }
            if node.board.stones.is_empty() {
                return Ok(());
            }
            let (bound, eager) = self.find_price(&mut node, self.target())?;
            if bound < self.target() {
                return Ok(());
            }
            if !self.shrink(&mut node, room, bound - self.target(), SMALL_PART)? {
                break (bound, eager);
            }
        };
        let Node { board, menu } = node;
        // A point that the placement at a lower price plays, and the one at this price does not, splits the bound.
        board.clone().balance(board.price, &mut self.walk);
        let contested = |point: usize| eager.get(point) == Some(&true) && !self.walk.is_played(point);
        let worth = |point: usize| -> i64 {
            let share = |&(group, _): &(u32, u32)| {
                i64::from(board.stones[group as usize]) * UNIT / board.liberties[group as usize].len() as i64
            };
            board.touching[point].iter().map(share).sum()
        };
        let point = (0..board.sites.len()).max_by_key(|&point| (contested(point), worth(point))).unwrap_or(0);
        let mut fates = vec![Fate::Open; board.sites.len()];
        let left = room - menu.0.first().map_or(room, |dish| dish.played);
        let bound = -((bound / UNIT) as f64);
        for (fate, played) in [(Fate::Skipped, 0), (Fate::Played, 1)].into_iter().filter(|way| way.1 <= left)
        {
            fates[point] = fate;
            let (rest, taken) = board.after(0..board.stones.len(), &fates, left - played, &mut self.numbers);
            let menu = menu.plus(&Menu::only(Dish::new(vec![board.sites[point]; played], taken)), room, 0, 0);
            children.push((bound, Node { board: rest, menu }));
        }
        Ok(())
    }
}
