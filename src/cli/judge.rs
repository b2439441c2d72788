//! `emplace judge`. It solves in this process, since starting another would take longer than the answer.

use std::io::{self, Read};

use clap::Args;

use super::{Exit, Failure, output};
use crate::input::judge::{self, NUMBERS};
use crate::model::Status;
use crate::model::number::show;
use crate::solve::{Options, solve};

/// Far above the largest input that any of the problems allows.
const MOST_BYTES: u64 = 64 << 20;

/// Answer a Baekjoon Online Judge problem: its input on stdin, the bare answer (or -1) on stdout
#[derive(Args)]
#[command(after_help = "\
Examples:
  emplace judge 17141 < input.txt
  emplace judge 17141 --yaml < input.txt > laboratory.yaml")]
pub struct Arguments {
    #[arg(value_parser = number, help = format!("The problem's number: {}", known_numbers()))]
    number: u32,
    /// Print the problem file that the input stands for, in place of the answer
    #[arg(long)]
    yaml: bool,
}

fn known_numbers() -> String {
    NUMBERS.iter().map(u32::to_string).collect::<Vec<_>>().join(", ")
}

pub fn number(text: &str) -> Result<u32, String> {
    let known = text.parse().ok().filter(|number| NUMBERS.contains(number));
    known.ok_or_else(|| format!("the problems are {}", known_numbers()))
}

impl Arguments {
    pub fn run(self) -> Exit {
        let mut text = String::new();
        match io::stdin().take(MOST_BYTES).read_to_string(&mut text) {
            Ok(length) if length as u64 == MOST_BYTES => {
                return Err(Failure::cause(format!(
                    "the input is larger than the limit of {} MiB",
                    MOST_BYTES >> 20
                )));
            }
            Ok(_) => {}
            Err(cause) => return Err(Failure::cause(format!("cannot read standard input: {cause}"))),
        }
        if self.yaml {
            return output::print_text(&judge::yaml(self.number, &text)?);
        }
        let outcome = solve(&judge::problem(self.number, &text)?, &Options::default());
        match (outcome.status(), outcome.value()) {
            (Status::Optimal, Some(value)) => output::print_text(&show(value)),
            (Status::Infeasible, _) => output::print_text("-1"),
            _ => Err(Failure::cause(format!("no proved answer: {}", outcome.message()))),
        }
    }
}
