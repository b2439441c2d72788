//! Writes a row's certificate, and notes in the row where that is or why there is none.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::sweep::Answer;
use crate::certify;
use crate::engine::Clock;
use crate::report::record::Row;
use crate::report::{attachments, disk};

pub fn without(mut row: Row, why: &str) -> Row {
    let separator = if row.message.is_empty() { "" } else { "; " };
    row.message += &format!("{separator}no certificate: {why}");
    row
}

/// `row` is a proved answer, and `folder` the run's output folder.
pub fn add(row: Row, answer: &Answer, folder: &Path, limit: Duration, stop: Arc<AtomicBool>) -> Row {
    if row.stopped {
        return without(row, "the run was stopped");
    }
    let Answer { problem, outcome, .. } = answer;
    let (name, clock) = (
        attachments::certificate_name(&row),
        Clock::new(Some(Instant::now() + limit), stop, Default::default()),
    );
    let optimum = outcome.placement.as_ref().map(|placement| &placement.sites[..]);
    let target = folder.join(&name);
    let partial = attachments::partial(&target);
    let attempt = || -> io::Result<Result<(), String>> {
        fs::create_dir_all(folder.join(attachments::CERTIFICATES))?;
        let mut out = BufWriter::new(File::create(&partial)?);
        if let Err(why) = certify::write(problem, optimum, clock.clone(), &mut out) {
            return Ok(Err(why));
        }
        disk::close(out.into_inner()?).map(Ok)
    };
    let (why, may_pass) = match attempt() {
        Ok(Ok(())) => return Row { certificate: Some(name), ..row },
        Ok(Err(why)) => (why, clock.poll().is_err()),
        Err(cause) => (format!("cannot write {}: {cause}", target.display()), true),
    };
    // The cause to tell is the first one.
    let _ = fs::remove_file(partial);
    // A stopped row is tried again by `--resume`.
    without(Row { stopped: may_pass, ..row }, &why)
}
