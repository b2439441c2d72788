//! What the settings of a sweep say together: the sites that they share, and what each plan would cost under another.

use std::collections::{HashMap, HashSet};

use super::entry::{Entry, strongest};
use super::record::Number;
use super::results::Report;
use super::swept::Key;
use super::table::{Cell, Table};
use crate::model::number::same;

/// The problems of one file.
pub struct Sweep<'a> {
    /// Which of the report's entries is its first.
    pub first: usize,
    pub entries: &'a [Entry],
    /// For each setting, the entry that says most, and which of the report's it is.
    pub settings: Vec<(usize, &'a Entry)>,
}

/// One setting's plan under the conditions of another, or of its own.
pub struct Regret<'a> {
    pub plan: &'a Entry,
    pub problem: &'a Entry,
    pub value: Option<Number>,
}

impl Regret<'_> {
    /// It is negative where the plan betters one that was not proved best.
    pub fn regret(&self) -> Option<Number> {
        let (value, own) = (self.value?.0, self.problem.row.value?.0);
        let worse = if self.problem.row.maximises() { own - value } else { value - own };
        Some(Number(if same(value, own) { 0.0 } else { worse }))
    }
}

impl Report {
    pub fn sweeps(&self) -> impl Iterator<Item = Sweep<'_>> {
        let mut next = 0;
        self.entries.chunk_by(|first, second| first.row.file == second.row.file).filter_map(move |entries| {
            let first = next;
            next += entries.len();
            entries[0].row.sweep.as_ref()?;
            let mut settings = Vec::new();
            entries.chunk_by(|one, other| one.name == other.name).fold(first, |start, engines| {
                let best = strongest(engines);
                settings.push((start + best, &engines[best]));
                start + engines.len()
            });
            Some(Sweep { first, entries, settings })
        })
    }

    pub fn regrets<'a>(&'a self, sweep: &Sweep<'a>) -> impl Iterator<Item = Regret<'a>> + use<'a> {
        let entries: Vec<&Entry> = sweep.settings.iter().map(|&(_, entry)| entry).collect();
        let by_step: HashMap<usize, &Entry> =
            entries.iter().map(|&entry| (entry.row.step(), entry)).collect();
        entries.into_iter().flat_map(move |plan| {
            let regret = |(step, value)| Some(Regret { plan, problem: by_step.get(&step)?, value });
            self.detail(plan).scored.into_iter().filter_map(regret).collect::<Vec<_>>()
        })
    }

    pub fn has_regrets(&self) -> bool {
        self.runs.iter().any(|run| run.settings.regret)
    }

    /// `regret.csv`.
    pub fn regret_table(&self) -> Table<'_> {
        let sweeps = self.sweeps().filter(|_| self.has_regrets());
        let rows = sweeps.flat_map(|sweep| self.regrets(&sweep)).map(|one| {
            let Regret { plan, problem, value } = one;
            vec![
                Cell::text(&plan.name),
                Cell::text(&problem.name),
                Cell::number(value),
                Cell::number(one.regret()),
            ]
        });
        Table::new(["plan", "problem", "value", "regret"], rows)
    }
}

impl Sweep<'_> {
    pub fn name(&self) -> &str {
        let entry = self.settings[0].1;
        entry.name.strip_suffix(entry.row.suffix()).unwrap_or(&entry.name)
    }

    /// The keys that vary, with that of the curve first.
    pub fn keys(&self) -> Vec<Key> {
        Key::varying(self.settings.iter().filter_map(|(_, entry)| entry.row.sweep.as_ref()))
    }

    /// A sentence on the new sites that are in the plan of every setting that has one.
    pub fn common_sites(&self) -> Option<String> {
        let mut plans = self.settings.iter().map(|(_, entry)| &entry.row).filter(|row| row.value.is_some());
        let first = plans.next()?;
        let (mut common, mut count): (Vec<&String>, usize) = (first.new_sites().collect(), 1);
        for plan in plans {
            let sites: HashSet<&String> = plan.sites.iter().collect();
            common.retain(|site| sites.contains(site));
            count += 1;
        }
        let kind = if first.change.is_some() { "New sites" } else { "Sites" };
        (count > 1).then(|| format!("{kind} common to all {count} plans: {}", first.names(common)))
    }
}
