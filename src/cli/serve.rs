//! `emplace serve`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::options::{self, Limits};
use super::{Exit, Failure, output};
use crate::live::{self, Session};
use crate::model::Engine;

/// Serve a plan's page on this machine, where it can be changed and solved again
#[derive(Args)]
#[command(after_help = "Example:\n  emplace serve town.yaml")]
pub struct Arguments {
    /// A problem file, or a directory that has just one
    path: PathBuf,
    /// The port on 127.0.0.1 [default: any that is free]
    #[arg(long)]
    port: Option<u16>,
    #[command(flatten)]
    limits: Limits,
}

impl Arguments {
    pub fn run(self) -> Exit {
        let sources = options::problem_files(std::slice::from_ref(&self.path), None)?;
        let [source] = &sources[..] else {
            let (path, count, first) = (self.path.display(), sources.len(), &sources[0].file);
            return Err(Failure::Usage(format!(
                "{path} has {count} problem files; name one, such as {first}"
            )));
        };
        let (session, warnings) = Session::open(&source.path, self.limits.options(Engine::Auto)?)?;
        output::warn_of(&warnings);
        let port = self.port.unwrap_or(0);
        let announce = |address: &str| {
            _ = output::print_text(address);
            output::remark("serving", "open that address in a browser; Ctrl-C ends it");
        };
        live::serve(session, port, announce)
            .map_err(|cause| Failure::cause(format!("cannot serve on port {port}: {cause}")))?;
        Ok(ExitCode::SUCCESS)
    }
}
