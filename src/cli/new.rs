//! `emplace new`.

use std::ffi::OsStr;

use clap::Args;
use clap::builder::{PossibleValue, TypedValueParser};

use super::{Exit, output};
use crate::input;
use crate::model::Objective;

/// The starters for jobs that a key poses, where the objective alone does not.
const BY_KEY: [(&str, &str); 5] = [
    ("nearest", include_str!("starters/nearest.yaml")),
    ("busy", include_str!("starters/busy.yaml")),
    ("supply", include_str!("starters/supply.yaml")),
    ("scenarios", include_str!("starters/scenarios.yaml")),
    ("periods", include_str!("starters/periods.yaml")),
];

/// Print a commented starter problem that solves as it is
#[derive(Args)]
#[command(after_help = "Example:\n  emplace new max-cover > clinics.yaml")]
pub struct Arguments {
    /// An objective, or a key to try
    #[arg(value_name = "KIND", value_parser = Starter)]
    starter: &'static str,
}

impl Arguments {
    pub fn run(self) -> Exit {
        output::print_text(self.starter)
    }
}

/// Turns a name into the text of its starter.
#[derive(Clone)]
struct Starter;

impl TypedValueParser for Starter {
    type Value = &'static str;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> clap::error::Result<&'static str> {
        let keys = BY_KEY.map(|(key, _)| format!("`{key}`")).join(", ");
        let find = move |name: &str| match BY_KEY.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)) {
            Some(&(_, text)) => Ok(text),
            None => input::parse_objective(name)
                .map(|objective| objective.descriptor().starter)
                .map_err(|cause| format!("{cause}\nThere are also starters for {keys}")),
        };
        find.parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let names = Objective::ALL.map(Objective::name).into_iter().chain(BY_KEY.map(|(key, _)| key));
        Some(Box::new(names.map(PossibleValue::new)))
    }
}
