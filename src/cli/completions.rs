//! `emplace completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{CommandLine, Exit, output};

/// Print a script that completes commands and options in a shell
#[derive(Args)]
#[command(after_help = "\
Examples:
  source <(emplace completions bash)
  emplace completions fish > ~/.config/fish/completions/emplace.fish")]
pub struct Arguments {
    /// The shell to write it for
    shell: Shell,
}

impl Arguments {
    pub fn run(self) -> Exit {
        // Written to memory first, because the generator panics on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut CommandLine::command(), "emplace", &mut script);
        output::print_text(&String::from_utf8_lossy(&script))
    }
}
