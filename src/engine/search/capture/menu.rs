//! For the parts of a board that are settled, the most stones taken for each number played.

use std::sync::Arc;

use super::board::UNIT;

/// A set of sites that shares its pieces with others.
#[derive(Default)]
struct Moves {
    sites: Vec<u32>,
    pieces: Vec<Arc<Moves>>,
}

#[derive(Clone)]
pub struct Dish {
    pub played: usize,
    pub taken: u32,
    moves: Arc<Moves>,
}

impl Dish {
    pub fn new(sites: Vec<u32>, taken: u32) -> Self {
        Self { played: sites.len(), taken, moves: Arc::new(Moves { sites, pieces: Vec::new() }) }
    }

    /// The stones taken less the price of those played.
    pub fn profit(&self, price: i64) -> i64 {
        i64::from(self.taken) * UNIT - price * self.played as i64
    }

    pub fn sites(&self) -> Vec<u32> {
        let (mut sites, mut pending) = (Vec::new(), vec![&self.moves]);
        while let Some(moves) = pending.pop() {
            sites.extend(&moves.sites);
            pending.extend(&moves.pieces);
        }
        sites
    }

    fn with(&self, other: &Self) -> Self {
        let moves = match (self.played, other.played) {
            (_, 0) => Arc::clone(&self.moves),
            (0, _) => Arc::clone(&other.moves),
            _ => Arc::new(Moves {
                sites: Vec::new(),
                pieces: vec![Arc::clone(&self.moves), Arc::clone(&other.moves)],
            }),
        };
        Self { played: self.played + other.played, taken: self.taken + other.taken, moves }
    }
}

impl Drop for Moves {
    /// Unlinks by a loop, since a chain may be longer than the stack is deep.
    fn drop(&mut self) {
        while let Some(piece) = self.pieces.pop() {
            self.pieces.extend(Arc::into_inner(piece).iter_mut().flat_map(|moves| moves.pieces.drain(..)));
        }
    }
}

/// Dishes that each play more and take more than the one before.
#[derive(Clone, Default)]
pub struct Menu(pub Vec<Dish>);

impl Menu {
    pub fn only(dish: Dish) -> Self {
        Self(vec![dish])
    }

    /// The best of `dishes`.
    pub fn of(mut dishes: Vec<Dish>) -> Self {
        dishes.sort_by_key(|dish| (dish.played, u32::MAX - dish.taken));
        dishes.dedup_by(|later, earlier| later.taken <= earlier.taken);
        Self(dishes)
    }

    /// The most profitable dish at `price`.
    pub fn best_at(&self, price: i64) -> Option<&Dish> {
        self.0.iter().rev().max_by_key(|dish| dish.profit(price))
    }

    /// The knapsack step: the best sums of one dish from each menu that play at most `room`,
    /// and whose profit at `price` is at least `floor`.
    pub fn plus(&self, other: &Self, room: usize, price: i64, floor: i64) -> Self {
        let (Some(mine), Some(theirs)) = (self.0.first(), other.0.first()) else { return Self::default() };
        let fewest = mine.played + theirs.played;
        let mut best: Vec<Option<(u32, &Dish, &Dish)>> = Vec::new();
        for second in &other.0 {
            for first in self.0.iter().take_while(|first| first.played + second.played <= room) {
                let (slot, taken) = (first.played + second.played - fewest, first.taken + second.taken);
                best.resize(best.len().max(slot + 1), None);
                if best[slot].is_none_or(|known| taken > known.0)
                    && first.profit(price) + second.profit(price) >= floor
                {
                    best[slot] = Some((taken, first, second));
                }
            }
        }
        let mut dishes: Vec<Dish> = Vec::new();
        for (taken, first, second) in best.into_iter().flatten() {
            if dishes.last().is_none_or(|last| taken > last.taken) {
                dishes.push(first.with(second));
            }
        }
        Self(dishes)
    }
}
