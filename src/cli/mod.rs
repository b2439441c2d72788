//! The command line: a file for each command, and the only code that uses clap, indicatif or the terminal.

mod board;
mod check;
mod completions;
mod distances;
mod export;
mod generate;
mod judge;
mod new;
mod options;
mod output;
mod progress;
mod publish;
mod report;
mod score;
#[cfg(feature = "serve")]
mod serve;
mod solve;
mod terminal;
mod verify;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::batch::memory::Allocator;
use crate::batch::{WORKER_FLAG, signals, worker};
use crate::input::{self, InputError};
use crate::report::FileError;

const EXAMPLES: &str = "\
Examples:
  emplace new median > town.yaml        write a starter problem
  emplace solve town.yaml               solve it, and write reports to results/
  emplace solve problems --jobs 4       solve every problem under a directory
  emplace compare problems              see whether the search and the integer program agree
  emplace score town.yaml --sites a,b   weigh today's plan against the best
  emplace serve town.yaml               change the plan in a browser, and solve again

Exit status:
  0  done
  1  a row is an error, misses its `expect`, or has engines that disagree
  2  wrong usage";

/// An exact solver for where to put k things.
#[derive(Parser)]
#[command(name = "emplace", version, after_help = EXAMPLES, max_term_width = 110, args_override_self = true)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Solve(solve::Solve),
    Compare(solve::Compare),
    Report(report::Arguments),
    Check(check::Arguments),
    Score(score::Arguments),
    #[cfg(feature = "serve")]
    Serve(serve::Arguments),
    Verify(verify::Arguments),
    Distances(distances::Arguments),
    Judge(judge::Arguments),
    New(new::Arguments),
    Generate(generate::Arguments),
    Export(export::Arguments),
    /// Print the JSON Schema of problem files, for completion in editors
    #[command(after_help = "Example:\n  emplace schema > emplace.schema.json")]
    Schema,
    Completions(completions::Arguments),
}

/// Why a command could not do its work.
enum Failure {
    /// The command line is at fault.
    Usage(String),
    /// A line for each cause.
    Causes(Vec<String>),
}

impl Failure {
    fn cause(cause: impl ToString) -> Self {
        Self::Causes(vec![cause.to_string()])
    }

    fn causes(self) -> Vec<String> {
        match self {
            Self::Usage(cause) => vec![cause],
            Self::Causes(causes) => causes,
        }
    }
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Self {
        Self::Causes(error.messages())
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        Self::cause(error)
    }
}

type Exit = Result<ExitCode, Failure>;

/// The whole of the `emplace` program. It is no part of the library's interface.
pub fn run_command_line(allocator: &Allocator) -> ExitCode {
    run(&std::env::args_os().collect::<Vec<_>>(), allocator)
}

/// The first of `arguments` is the program's name.
pub(crate) fn run(arguments: &[OsString], allocator: &Allocator) -> ExitCode {
    match arguments {
        [_, flag, brief, ..] if flag == WORKER_FLAG => {
            conclude(worker::serve(&brief.to_string_lossy(), allocator).map_err(Failure::cause))
        }
        _ => {
            signals::survive_file_size_limit();
            let status = conclude(CommandLine::parse_from(arguments).command.run());
            signals::pass_on().unwrap_or(status)
        }
    }
}

/// Says why a command failed, if it did.
fn conclude(exit: Exit) -> ExitCode {
    exit.unwrap_or_else(|failure| {
        let status = if matches!(failure, Failure::Usage(_)) { 2 } else { 1 };
        failure.causes().iter().for_each(|cause| output::complain("error", cause));
        ExitCode::from(status)
    })
}

impl Command {
    fn run(self) -> Exit {
        match self {
            Self::Solve(arguments) => arguments.run(),
            Self::Compare(arguments) => arguments.run(),
            Self::Report(arguments) => arguments.run(),
            Self::Check(arguments) => arguments.run(),
            Self::Score(arguments) => arguments.run(),
            #[cfg(feature = "serve")]
            Self::Serve(arguments) => arguments.run(),
            Self::Verify(arguments) => arguments.run(),
            Self::Distances(arguments) => arguments.run(),
            Self::Judge(arguments) => arguments.run(),
            Self::New(arguments) => arguments.run(),
            Self::Generate(arguments) => arguments.run(),
            Self::Export(arguments) => arguments.run(),
            Self::Schema => output::print_text(&input::schema()),
            Self::Completions(arguments) => arguments.run(),
        }
    }
}
