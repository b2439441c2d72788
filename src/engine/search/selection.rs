//! The cheapest choice of sites when each has a price of its own, and what departing from it costs.

/// The cheapest way to pick from `need` to `room` of a list of prices.
#[derive(Clone, Default)]
pub struct Selection {
    /// Positions in the list, those picked first.
    order: Vec<u32>,
    count: usize,
    pub total: f64,
    /// What picking one more gives back, by dropping another where that is needed or helps.
    refund: f64,
    /// What dropping one takes, by picking another where that is needed or helps.
    stand_in: f64,
}

impl Selection {
    pub fn pick(&mut self, prices: &[f64], need: usize, room: usize) {
        // The last order is nearly right, which makes selecting quick.
        if self.order.len() != prices.len() {
            self.order = (0..prices.len() as u32).collect();
        }
        self.count = if need == room {
            need
        } else {
            prices.iter().filter(|&&price| price < 0.0).count().clamp(need, room)
        };
        let price = |position: &u32| prices[*position as usize];
        let mut cheapest_left = f64::INFINITY;
        if self.count < prices.len() {
            cheapest_left =
                price(self.order.select_nth_unstable_by(self.count, |a, b| price(a).total_cmp(&price(b))).1);
        }
        let dearest_picked = self.picked().iter().map(price).fold(f64::NEG_INFINITY, f64::max);
        self.total = self.picked().iter().map(price).sum();
        self.refund = if self.count == room { dearest_picked } else { dearest_picked.max(0.0) };
        self.stand_in = if self.count == need { cheapest_left } else { cheapest_left.min(0.0) };
    }

    pub fn picked(&self) -> &[u32] {
        &self.order[..self.count]
    }

    /// Each position, whether it is picked, and by how much the total grows if that is reversed.
    pub fn regrets<'a>(&'a self, prices: &'a [f64]) -> impl Iterator<Item = (usize, bool, f64)> + 'a {
        self.order.iter().enumerate().map(move |(rank, &position)| {
            let (price, picked) = (prices[position as usize], rank < self.count);
            (position as usize, picked, if picked { self.stand_in - price } else { price - self.refund })
        })
    }
}
