//! `emplace export`.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueEnum};

use super::{Exit, Failure, options, output};
use crate::batch::Source;
use crate::export::{self, Direction};
use crate::input;
use crate::model::Problem;
use crate::report::text::printable;
use crate::report::{FileNames, Folder};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Lp,
    Mps,
}

/// Write each problem as one integer program whose optimum is its value, for any other solver
#[derive(Args)]
#[command(after_help = "\
Examples:
  emplace export town.yaml --format mps > town.mps
  emplace export problems --out programs")]
pub struct Arguments {
    /// Problem files, or directories to search for .yaml and .yml files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Write a file for each problem and each setting of a sweep in this folder, and print their paths
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// CPLEX LP, or free MPS
    #[arg(long, default_value = "lp")]
    format: Format,
    /// Write a maximum as the minimum of its negative, as CBC and GLPK need in MPS
    #[arg(long, alias = "minimize")]
    minimise: bool,
}

impl Arguments {
    pub fn run(self) -> Exit {
        match (&self.out, &self.paths[..]) {
            (Some(out), _) => self.write_files(out),
            (None, [file]) if !file.is_dir() => self.print(file),
            (None, _) => Err(Failure::Usage("several programs need a folder; add `--out DIR`".to_owned())),
        }
    }

    fn form(&self) -> (export::Format, Direction) {
        let format = match self.format {
            Format::Lp => export::Format::Lp,
            Format::Mps => export::Format::Mps,
        };
        (format, if self.minimise { Direction::Minimise } else { Direction::AsProblem })
    }

    fn caveats(&self, problem: &Problem) -> impl Iterator<Item = String> {
        let sense = (self.format == Format::Mps && problem.maximises() && !self.minimise).then(|| {
            "a maximum in MPS has `OBJSENSE MAX`, which CBC ignores and GLPK refuses; \
             for them add --minimise, or use --format lp"
                .to_owned()
        });
        let then = |then: crate::model::Then| {
            format!("the program is of the value alone; `then: {}` is left out", then.name())
        };
        sense.into_iter().chain(problem.then.map(then))
    }

    fn print(&self, file: &Path) -> Exit {
        let [problem] = &options::load(file)?[..] else {
            let file = file.display();
            return Err(Failure::cause(format!("{file}: a sweep is several programs; add `--out DIR`")));
        };
        self.caveats(problem).for_each(|caveat| output::remark("warning", &caveat));
        let (format, direction) = self.form();
        output::print(|out| export::write(problem, format, direction, out)).map(|()| ExitCode::SUCCESS)
    }

    /// A bad file or a program that is too large costs none of the others.
    fn write_files(&self, out: &Path) -> Exit {
        let sources = options::problem_files(&self.paths, None)?;
        let folder = Folder::open(out).map_err(|cause| Failure::Usage(cause.to_string()))?;
        let (mut names, mut caveats, mut faults) = (FileNames::default(), BTreeSet::new(), Vec::new());
        let (format, direction) = self.form();
        for source in &sources {
            let unreadable = source.fault.as_ref().map(Failure::cause);
            let problems =
                unreadable.map_or_else(|| options::load(&source.path), Err).unwrap_or_else(|failure| {
                    faults.extend(failure.causes());
                    Vec::new()
                });
            for problem in &problems {
                let name = names.add(&name_of(source, problem), format.ending());
                caveats.extend(self.caveats(problem));
                let write = |out: &mut BufWriter<File>| export::write(problem, format, direction, out);
                match folder.replace_unsynced(&name, write) {
                    Ok(notice) => {
                        output::warn_of(notice.as_slice());
                        output::print_text(&printable(&folder.join(&name).to_string_lossy()))?;
                    }
                    Err(failure) => faults.push(failure.to_string()),
                }
            }
        }
        caveats.iter().for_each(|caveat| output::remark("warning", caveat));
        if faults.is_empty() { Ok(ExitCode::SUCCESS) } else { Err(Failure::Causes(faults)) }
    }
}

/// As in the `problem` column of the reports.
fn name_of(source: &Source, problem: &Problem) -> String {
    let path = Path::new(&source.relative).with_extension("");
    problem.name.clone().unwrap_or_else(|| path.display().to_string())
        + &input::setting_suffix(&problem.setting)
}
