//! A run in plain sentences: whether the engines agree, whether the expected values were met, and which was faster.

use super::entry::Entry;
use super::results::Report;
use super::text::{counted, figure};
use super::verdict::{Verdict, meets_expectation};

/// An engine is called faster only from this ratio on, since times vary from run to run.
const CLEARLY: f64 = 1.2;

/// Like "all 3 problems" or "2 of the 3 problems".
fn some_of(count: usize, all: usize, noun: &str) -> String {
    match (count == all, all) {
        (true, 1) => format!("the one {noun}"),
        (true, _) => format!("all {}", counted(all, noun)),
        (false, _) => format!("{count} of the {}", counted(all, noun)),
    }
}

impl Report {
    /// They have no full stops.
    pub fn conclusions(&self) -> Vec<String> {
        [Some(self.agreement()), Some(self.expectations()), self.speed()].into_iter().flatten().collect()
    }

    fn agreement(&self) -> String {
        let all = self.problems().count();
        if !self.compares_engines() {
            let proved = self.entries.iter().filter(|entry| entry.row.status.is_proof()).count();
            return format!("The answer is proved for {}", some_of(proved, all, "problem"));
        }
        let [disagree, agree, undecided] = Verdict::ALL
            .map(|verdict| self.problems().filter(|entries| Verdict::of(entries) == verdict).count());
        match (disagree, undecided) {
            (0, 0) => format!("The engines agree on {}", some_of(agree, all, "problem")),
            (0, _) => format!(
                "The engines agree on {}, and no other has two proofs to compare",
                some_of(agree, all, "problem")
            ),
            _ => format!("The engines disagree on {}", some_of(disagree, all, "problem")),
        }
    }

    fn expectations(&self) -> String {
        let has = |entries: &&[Entry], met: bool| {
            entries.iter().any(|entry| meets_expectation(&entry.row) == Some(met))
        };
        let expecting =
            || self.problems().filter(|entries| entries.iter().any(|entry| entry.row.expected.is_some()));
        let (all, missed) = (expecting().count(), expecting().filter(|entries| has(entries, false)).count());
        match (all, missed, expecting().filter(|entries| has(entries, true)).count()) {
            (0, ..) => "No expected value was checked".to_owned(),
            (_, 0, met) if met == all => format!("The answers meet {}", some_of(met, all, "expected value")),
            (_, 0, met) => {
                format!("The answers meet {}, and no other is proved", some_of(met, all, "expected value"))
            }
            _ => format!("The answers miss {}", some_of(missed, all, "expected value")),
        }
    }

    /// By the geometric mean, over the problems that every engine proved.
    fn speed(&self) -> Option<String> {
        let common: Vec<_> = self
            .contests()
            .filter(|entries| entries.iter().all(|entry| entry.row.status.is_proof()))
            .collect();
        if common.is_empty() {
            return self.compares_engines().then(|| {
                "No problem was proved by every engine, so their times are not compared".to_owned()
            });
        }
        let mean = |at: usize| {
            (common.iter().map(|entries| entries[at].row.seconds.max(1e-6).ln()).sum::<f64>()
                / common.len() as f64)
                .exp()
        };
        let mut means: Vec<_> =
            self.engines.iter().enumerate().map(|(at, engine)| (mean(at), engine)).collect();
        means.sort_by(|first, second| first.0.total_cmp(&second.0));
        let ([(least, fastest), (next, second), ..], among) = (&means[..], counted(common.len(), "problem"))
        else {
            return None;
        };
        Some(match next / least {
            ratio if ratio < CLEARLY => {
                format!("On the {among} that every engine proved, {fastest} and {second} were about as fast")
            }
            ratio => format!(
                "On the {among} that every engine proved, {fastest} was {} times as fast as {second}",
                figure(ratio, 2)
            ),
        })
    }
}
