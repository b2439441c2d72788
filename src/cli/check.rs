//! `emplace check`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use console::style;

use super::{Exit, options, output};
use crate::batch::Source;
use crate::input::{self, Loaded};
use crate::report::text::{counted, printable};

/// Validate problems without solving them, and say how each was understood
#[derive(Args)]
#[command(after_help = "Examples:\n  emplace check town.yaml\n  emplace check problems")]
pub struct Arguments {
    /// Problem files, or directories to search for .yaml and .yml files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> Exit {
        let (sources, mut refused) = (options::problem_files(&self.paths, None)?, 0);
        for Source { path, file, fault, .. } in &sources {
            let loaded = match fault {
                Some(fault) => Err(vec![fault.clone()]),
                None => input::load(path).map_err(|error| error.messages()),
            };
            refused += usize::from(loaded.is_err());
            output::print(|out| print(file, &loaded, out))?;
        }
        let files = counted(sources.len(), "file");
        output::print(|out| {
            writeln!(out, "{files}: {} valid, {refused} with errors.", sources.len() - refused)
        })?;
        Ok(output::exit_status(refused > 0))
    }
}

fn print(file: &str, loaded: &Result<Loaded, Vec<String>>, out: &mut dyn Write) -> io::Result<()> {
    let file = style(printable(file)).bold();
    let (label, remarks) = match loaded {
        Ok(loaded) => {
            writeln!(out, "{file}: {}", style("ok").green())?;
            for line in input::describe(loaded).lines() {
                writeln!(out, "  {}", printable(line))?;
            }
            (style("warning:").yellow(), loaded.all_warnings())
        }
        Err(messages) => {
            writeln!(out, "{file}: {}", style("refused").red())?;
            (style("error:").red(), messages.clone())
        }
    };
    for remark in remarks {
        writeln!(out, "  {label:11}{}", printable(&remark))?;
    }
    writeln!(out)
}
