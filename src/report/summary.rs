//! What a person wants to know first: the totals, and the rows that need a look.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::columns::expected;
use super::entry::Entry;
use super::record::Row;
use super::results::Report;
use super::table::{Cell, READABLE_DIGITS, Table};
use super::text::{counted, rounded_apart};
use super::verdict::{Verdict, meets_expectation};
use crate::model::number::show;
use crate::model::{Objective, Status};

pub const STATUSES: [Status; 5] =
    [Status::Optimal, Status::Infeasible, Status::Feasible, Status::Unknown, Status::Error];

/// Why a row needs a look, gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    Error,
    MissedExpectation,
    Disagreement,
    Unproved,
}

impl Concern {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::MissedExpectation => "missed expectation",
            Self::Disagreement => "disagreement",
            Self::Unproved => "unproved",
        }
    }

    fn of(row: &Row) -> Option<Self> {
        match row.status {
            Status::Error => Some(Self::Error),
            _ if meets_expectation(row) == Some(false) => Some(Self::MissedExpectation),
            _ if row.given.is_some() => None,
            status => (!status.is_proof()).then_some(Self::Unproved),
        }
    }
}

pub struct Finding {
    pub concern: Concern,
    /// Which of the report's entries it is about.
    pub index: usize,
    /// The problem's name, with the engine where there are several.
    pub subject: String,
    pub explanation: String,
}

/// A warning, or the message of a plan that is proved best: no fault, but the answer must not be read without it.
pub struct Remark<'a> {
    pub is_warning: bool,
    /// Which of the report's entries is the first with it.
    pub index: usize,
    /// That entry's name, or its sweep's if all the settings have it.
    pub subject: String,
    pub text: &'a str,
}

impl Remark<'_> {
    pub fn kind(&self) -> &'static str {
        if self.is_warning { "warning" } else { "note" }
    }
}

/// Each once for its file, and warnings first. `entries` are a report's from `first` on.
pub fn remarks(entries: &[Entry], mut first: usize) -> Vec<Remark<'_>> {
    let mut remarks = Vec::new();
    for of_file in entries.chunk_by(|one, other| one.row.file == other.row.file) {
        // The first row with each text, and the settings that have it.
        let mut found: HashMap<(bool, &str), (usize, HashSet<&str>)> = HashMap::new();
        for (at, Entry { name, row, .. }) in of_file.iter().enumerate() {
            let note = Some(&row.message).filter(|text| row.status == Status::Optimal && !text.is_empty());
            for (is_warning, text) in
                row.warnings.iter().map(|text| (true, text)).chain(note.map(|text| (false, text)))
            {
                found.entry((is_warning, text)).or_insert((at, HashSet::new())).1.insert(name);
            }
        }
        remarks.extend(found.into_iter().map(|((is_warning, text), (at, settings))| {
            let Entry { name, row, .. } = &of_file[at];
            let subject = match settings.len() {
                all if all == row.steps() => name.strip_suffix(row.suffix()).unwrap_or(name).to_owned(),
                1 => name.clone(),
                some => format!("{name} and {}", counted(some - 1, "more setting")),
            };
            Remark { is_warning, index: first + at, subject, text }
        }));
        first += of_file.len();
    }
    remarks.sort_by_key(|remark| (!remark.is_warning, remark.index, remark.text));
    remarks
}

/// Like "optimal 4" or "feasible 9 (bound 5)", with numbers as `write` gives them.
fn answer_with(row: &Row, write: impl Fn(f64) -> String) -> String {
    let value = row.value.map(|value| format!(" {}", write(value.0)));
    let then = row.then_value.map(|then| format!(", then {}", write(then.0))).unwrap_or_default();
    let bound =
        row.bound.filter(|_| !row.status.is_proof()).map(|bound| format!(" (bound {})", write(bound.0)));
    format!("{}{}{}{then}", row.status, value.unwrap_or_default(), bound.unwrap_or_default())
}

/// In full, since answers that clash may differ only in a late digit.
fn answer(row: &Row) -> String {
    answer_with(row, show)
}

pub fn readable_answer(row: &Row) -> String {
    // An unproved value must not read as its bound.
    let open = row.value.zip(row.bound).filter(|_| !row.status.is_proof());
    answer_with(row, |number| {
        let other = open.map_or(number, |(value, bound)| if number == value.0 { bound.0 } else { value.0 });
        rounded_apart(number, other, READABLE_DIGITS)
    })
}

impl Report {
    pub fn count_of(&self, status: Status) -> usize {
        self.entries.iter().filter(|entry| entry.row.status == status).count()
    }

    /// How many problems have each verdict; nothing outside a comparison.
    pub fn verdict_counts(&self) -> Vec<(usize, &'static str)> {
        let verdicts: Vec<Verdict> =
            self.problems().filter(|_| self.compares_engines()).map(Verdict::of).collect();
        let count =
            |verdict: Verdict| (verdicts.iter().filter(|&&one| one == verdict).count(), verdict.name());
        Verdict::ALL.into_iter().map(count).filter(|&(count, _)| count > 0).collect()
    }

    /// Like "3 problems: 2 optimal, 1 error", or "3 problems on 2 engines: 3 agree; 6 runs: 6 optimal".
    pub fn headline(&self) -> String {
        let tally = |whole: String, counts: &[(usize, &str)]| {
            let counts = counts.iter().filter(|(count, _)| *count > 0);
            let counts: Vec<String> = counts.map(|(count, name)| format!("{count} {name}")).collect();
            if counts.is_empty() { whole } else { format!("{whole}: {}", counts.join(", ")) }
        };
        let statuses = STATUSES.map(|status| (self.count_of(status), status.name()));
        let problems = counted(self.problems().count(), "problem");
        if !self.compares_engines() {
            return tally(problems, &statuses);
        }
        let verdicts = tally(format!("{problems} on {} engines", self.engines.len()), &self.verdict_counts());
        format!("{verdicts}; {}", tally(counted(self.entries.len(), "run"), &statuses))
    }

    /// Errors, then missed expectations, disagreements and unproved rows.
    pub fn findings(&self) -> Vec<Finding> {
        let (mut findings, mut first) = (Vec::new(), 0);
        for entries in self.problems() {
            if Verdict::of(entries) == Verdict::Disagree {
                let answers =
                    entries.iter().map(|Entry { row, .. }| format!("{}: {}", row.engine, answer(row)));
                let (subject, explanation) =
                    (entries[0].name.clone(), answers.collect::<Vec<_>>().join("; "));
                findings.push(Finding { concern: Concern::Disagreement, index: first, subject, explanation });
            }
            for (at, entry) in entries.iter().enumerate() {
                let Some(concern) = Concern::of(&entry.row) else { continue };
                // A bad file is one error, however many engines were to read it.
                let same_error =
                    |other: &Entry| concern == Concern::Error && other.row.message == entry.row.message;
                if entries[..at].iter().any(same_error) {
                    continue;
                }
                let subject = if self.compares_engines() && !entries.iter().all(same_error) {
                    format!("{} ({})", entry.name, entry.row.engine)
                } else {
                    entry.name.clone()
                };
                findings.push(Finding {
                    concern,
                    index: first + at,
                    subject,
                    explanation: explain(concern, &entry.row),
                });
            }
            first += entries.len();
        }
        findings.sort_by_cached_key(|finding| finding.concern as i64);
        findings
    }

    /// The message of a lone row is left to its plan, which is shown in full.
    pub fn remarks(&self) -> Vec<Remark<'_>> {
        let mut all = remarks(&self.entries, 0);
        all.retain(|remark| remark.is_warning || self.entries.len() > 1);
        all
    }

    /// `summary.csv`.
    pub fn summary(&self) -> Table<'_> {
        let mut groups: BTreeMap<_, Vec<&Row>> = BTreeMap::new();
        for Entry { row, .. } in &self.entries {
            groups.entry((row.objective.is_none(), row.objective, row.engine)).or_default().push(row);
        }
        let rows = groups.into_iter().map(|((_, objective, engine), rows)| {
            let mut times: Vec<f64> = rows.iter().map(|row| row.seconds).collect();
            times.sort_unstable_by(f64::total_cmp);
            let count = times.len();
            let median = f64::midpoint(times[(count - 1) / 2], times[count / 2]);
            let mut cells = vec![
                Cell::word(objective.map(Objective::name)),
                Cell::text(engine.name()),
                Cell::count(count),
            ];
            cells.extend(
                STATUSES.map(|status| Cell::count(rows.iter().filter(|row| row.status == status).count())),
            );
            cells.extend([times.iter().sum(), median, times[count - 1]].map(Cell::Seconds));
            cells
        });
        let columns = ["objective", "engine", "problems"].into_iter().chain(STATUSES.map(Status::name));
        Table::new(columns.chain(["total_seconds", "median_seconds", "worst_seconds"]), rows)
    }
}

fn explain(concern: Concern, row: &Row) -> String {
    match concern {
        Concern::MissedExpectation => {
            format!("expected {}, got {}", expected(row).exact(), answer(row))
        }
        Concern::Error => row.message.clone(),
        _ if row.message.is_empty() => readable_answer(row),
        _ => format!("{}: {}", readable_answer(row), row.message),
    }
}
