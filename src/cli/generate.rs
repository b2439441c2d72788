//! `emplace generate`.

use clap::Args;

use super::options::ObjectiveName;
use super::{Exit, Failure, output};
use crate::input;
use crate::model::Objective;

/// Print a random problem, the same for the same seed, for benchmarks
#[derive(Args)]
#[command(after_help = "\
Examples:
  emplace generate median --size 500 --place 20 --seed 7 > median.yaml
  emplace generate capture --size 1000 --place 2 > board.yaml")]
pub struct Arguments {
    /// What placements are judged by
    #[arg(value_parser = ObjectiveName)]
    objective: Objective,
    /// The side of the grid for capture and contain, and else the number of points
    #[arg(long, value_name = "N", default_value_t = 30)]
    size: usize,
    /// How many sites to place [default: to suit the size]
    #[arg(long, value_name = "K")]
    place: Option<usize>,
    /// Which of the random problems to make
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Arguments {
    pub fn run(self) -> Exit {
        output::print_text(
            &input::generate(self.objective, self.size, self.place, self.seed).map_err(Failure::Usage)?,
        )
    }
}
