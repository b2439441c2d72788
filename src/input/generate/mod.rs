//! Seeded random problems, so that anyone can benchmark without outside data.

mod boards;
mod points;

use fastrand::Rng;

use crate::model::{Aim, Objective, Place, SpaceKind};

/// These keep the text within the limit on a problem file.
const LARGEST_SIDE: usize = 5_000;
const MOST_POINTS: usize = 250_000;

/// A kind of random problem.
#[derive(Clone, Copy)]
pub struct Recipe {
    objective: Objective,
    on_grid: bool,
    /// The side of the grid, or the number of points.
    size: usize,
    count: usize,
    states_count: bool,
}

/// A problem from which candidate sites can still be taken.
pub struct Draft {
    keys: String,
    space: Space,
}

enum Space {
    /// The side, and the symbols row by row.
    Grid(usize, Vec<u8>),
    /// A line for each site, and the text after them.
    Points(Vec<String>, String),
}

impl Recipe {
    /// Without `on_grid`, an objective gets points if it takes them.
    pub fn new(
        objective: Objective,
        on_grid: Option<bool>,
        size: usize,
        place: Option<usize>,
    ) -> Result<Self, String> {
        let takes_points = objective.descriptor().spaces.contains(&SpaceKind::Points);
        let on_grid = on_grid.unwrap_or(!takes_points);
        if on_grid && objective == Objective::Refuel {
            return Err("`refuel` is generated only on points".to_owned());
        } else if !on_grid && !takes_points {
            return Err(format!("`{objective}` cannot lie on points; use `--space grid`"));
        }
        let (most, meaning) = if on_grid {
            (LARGEST_SIDE, "the side of the grid")
        } else {
            (MOST_POINTS, "the number of points")
        };
        if !(2..=most).contains(&size) {
            return Err(format!("for `{objective}` the size is {meaning}, from 2 to {most}"));
        }
        let (least, room) =
            (Place::unstated(objective).at_least.max(1), if on_grid { size * size / 2 } else { size });
        let suited = match (on_grid, takes_points) {
            (true, false) => size / 3,
            (true, true) => size.isqrt(),
            (false, _) => size.isqrt() / 2,
        };
        let count = place.unwrap_or(suited.max(2));
        if !(least..=room).contains(&count) {
            return Err(format!(
                "for `{objective}` of size {size}, the number to place must be from {least} to {room}"
            ));
        }
        Ok(Self { objective, on_grid, size, count, states_count: place.is_some() })
    }

    /// Every number is drawn as `u32`, so that a seed gives one problem on every platform.
    pub fn draw(self, random: &mut Rng) -> Draft {
        let Self { objective, size, count, .. } = self;
        let mut keys = format!("objective: {objective}\n");
        match (Aim::plain(objective).counts_site_costs(), self.states_count) {
            (true, false) => {}
            (true, true) => keys += &format!("place: {{at_most: {count}}}\n"),
            (false, _) => keys += &format!("place: {count}\n"),
        }
        let space = match objective {
            Objective::Capture => boards::strewn(self, [(b'X', 0.3), (b'O', 0.3)], random),
            Objective::Contain => boards::strewn(self, [(b'#', 0.3), (b'V', 0.15 / size as f64)], random),
            _ if self.on_grid => boards::laboratory(self, &mut keys, random),
            _ => points::scatter(self, &mut keys, random),
        };
        Draft { keys, space }
    }

    /// The key that says how far a site reaches, if the objective needs one. Sites that each reached `even_share`
    /// would together have the area of the space, and every point has a candidate within `farthest`.
    fn reach(self, even_share: f64, farthest: f64) -> String {
        match self.objective {
            Objective::MaxCover => format!("radius: {}\n", (0.8 * even_share).ceil()),
            Objective::SetCover => format!("radius: {}\n", (1.5 * even_share).ceil().max(farthest)),
            Objective::MarketShare => format!("decay: {{linear: {}}}\n", (2.0 * even_share).ceil()),
            Objective::Equity => format!("aversion: {:.2e}\n", 1.0 / even_share),
            Objective::Refuel => format!("range: {}\ndetour: 0.1\n", (3.0 * even_share).ceil()),
            _ => String::new(),
        }
    }
}

impl Draft {
    /// A self-contained problem file.
    pub fn text(&self) -> String {
        match &self.space {
            Space::Grid(side, cells) => {
                cells.chunks(*side).fold(self.keys.clone() + "grid: |\n", |text, row| {
                    text + "  " + &String::from_utf8_lossy(row) + "\n"
                })
            }
            Space::Points(sites, rest) => format!("{}sites:\n{}{rest}", self.keys, sites.concat()),
        }
    }

    /// Takes away a candidate, by its row among those left, and leaves the value of every other placement as it was.
    /// That cannot be done on a board where any empty cell may be chosen.
    pub fn drop_site(&mut self, site: usize) -> Option<()> {
        match &mut self.space {
            Space::Grid(_, cells) => {
                *cells.iter_mut().filter(|cell| **cell == boards::SITE).nth(site)? = boards::FLOOR
            }
            Space::Points(sites, _) => _ = sites.remove(site),
        }
        Some(())
    }
}
