//! One plan's figures, for wherever it is shown in full as text.

use std::collections::HashSet;

use super::detail::{Detail, LeftOut};
use super::record::{Number, Row, Served};
use super::table::{Cell, READABLE_DIGITS, Table};
use super::text::{Rounder, id_list, percent, rounded, rounded_apart, rounded_up};
use crate::model::short_list;

/// Longer placements are hard to tell apart by eye, so their alternatives show only what differs.
const MOST_SITES_LISTED: usize = 8;

fn readable(number: Number) -> String {
    rounded(number.0, READABLE_DIGITS)
}

fn part(share: Option<f64>, part: f64, whole: f64) -> Option<String> {
    let apart = |number, other| rounded_apart(number, other, READABLE_DIGITS);
    Some(format!("{} ({} of {})", percent(share?), apart(part, whole), apart(whole, part)))
}

impl Row {
    pub fn names<'a>(&self, ids: impl IntoIterator<Item = &'a String>) -> String {
        id_list(&ids.into_iter().map(|id| self.name_of(id).to_owned()).collect::<Vec<_>>())
    }

    /// Labelled sentences on the placement.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let mut facts = Vec::new();
        match &self.change {
            _ if self.value.is_none() => {}
            None => facts.push(("Sites", self.names(&self.sites))),
            Some(change) => {
                facts.push(("New sites", self.names(self.new_sites())));
                facts.extend(
                    (change.against.is_none() || !change.existing.is_empty())
                        .then(|| ("Existing sites", format!("{} open", change.existing.len()))),
                );
                facts.extend(
                    change
                        .against
                        .as_ref()
                        .map(|other| ("Before", format!("the plan with {}", id_list(other)))),
                );
                facts.extend(
                    (!change.closed.is_empty()).then(|| ("Closed sites", self.names(&change.closed))),
                );
                facts.extend(change.before.map(|before| ("Value before", readable(before))));
            }
        }
        let then = self.then_value.zip(self.terms.then.as_ref());
        facts.extend(then.map(|(value, caption)| ("Then", format!("{} ({caption})", readable(value)))));
        if let Some([travel, opening, penalty]) = self.costs.filter(|_| self.terms.caption.is_some()) {
            let [travel, opening, penalty] = [travel, opening, penalty].map(readable);
            let supply = self.supply_costs().map(|costs| {
                format!(", {} for handling, {} for supply", readable(costs[0]), readable(costs[1]))
            });
            facts.push((
                "Costs",
                format!(
                    "{travel} for travel, {opening} for opening, {penalty} in penalties{}",
                    supply.unwrap_or_default()
                ),
            ));
        }
        let flows = self
            .flows()
            .iter()
            .map(|flow| format!("{} to {}: {}", flow.plant, self.name_of(&flow.site), readable(flow.weight)));
        facts.extend((flows.len() > 0).then(|| ("Flows", short_list(flows))));
        facts.extend(self.outlook_facts());
        if let Some(served) = self.served {
            facts.extend(self.service_facts(served));
        }
        if let Some((past, Served { total_weight, .. })) = self.past_nearest.zip(self.served) {
            let amount = part(Some(past.0 / total_weight.0), past.0, total_weight.0).unwrap_or_default();
            facts.push((
                "Past the nearest",
                format!("{amount} goes past its nearest open site; `assign: nearest` rules that out"),
            ));
        }
        if let Some(all) = self.alternatives.as_ref().filter(|all| !all.ranked.is_empty()) {
            let sentence = match all.optimal_count {
                Some(1) => "the optimal placement is unique".to_owned(),
                Some(count) => format!(
                    "all {count} optimal placements are listed; common to all: {}",
                    self.names(&all.common_sites)
                ),
                None => "there may be more optimal placements than those listed".to_owned(),
            };
            facts.push(("Alternatives", sentence));
        }
        // Any other message is among what needs attention.
        facts.extend(
            (self.status.is_proof() && !self.message.is_empty()).then(|| ("Note", self.message.clone())),
        );
        facts
    }

    fn service_facts(&self, served: Served) -> impl Iterator<Item = (&'static str, String)> {
        let before = self.change.as_ref().and_then(|change| change.served);
        let unit = self.unit.as_ref().map(|unit| format!(" {unit}")).unwrap_or_default();
        let distance =
            |round: Rounder, distance: Option<Number>| Some(format!("{}{unit}", round(distance?.0, 4)));
        let figures = |served: Served| {
            [
                part(served.share_by_weight(), served.weight.0, served.total_weight.0),
                part(served.share_by_count(), served.count as f64, served.total_count as f64),
                distance(rounded, served.mean_distance),
                distance(rounded_up, served.worst_distance),
            ]
        };
        let [mean, worst] = if self.terms.trips {
            ["Mean detour", "Worst detour"]
        } else {
            ["Mean distance", "Worst distance"]
        };
        let labels = ["Served by weight", "Served by count", mean, worst];
        let both = figures(served).into_iter().zip(before.map(figures).unwrap_or_default());
        labels.into_iter().zip(both).filter_map(|(label, (now, before))| {
            Some((label, now? + &before.map(|before| format!("; before, {before}")).unwrap_or_default()))
        })
    }

    /// The best placements, one to a row.
    pub fn ranking_table(&self) -> Table<'_> {
        let best: HashSet<&String> = self.sites.iter().collect();
        let rows = self.alternatives.iter().flat_map(|all| all.placements()).map(
            move |(rank, value, then, sites)| {
                let lists = if best.len() <= MOST_SITES_LISTED {
                    [self.names(sites), String::new(), String::new()]
                } else {
                    let own: HashSet<&String> = sites.iter().collect();
                    let opens = self.names(sites.iter().filter(|site| !best.contains(site)));
                    [String::new(), opens, self.names(self.sites.iter().filter(|site| !own.contains(site)))]
                };
                let figures = [Cell::count(rank), Cell::Number(value.0), Cell::number(then)];
                figures.into_iter().chain(lists.map(Cell::text)).collect()
            },
        );
        Table::new(["rank", "value", "then_value", "sites", "adds", "drops"], rows)
    }

    /// What each site serves, heaviest first, and the new ones before the others.
    pub fn site_table<'a>(&'a self, detail: &'a Detail) -> Table<'a> {
        let mut sites: Vec<_> = self.sites.iter().zip(&detail.loads).enumerate().collect();
        sites.sort_by(|(first, (_, one)), (second, (_, other))| {
            self.is_existing(*first)
                .cmp(&self.is_existing(*second))
                .then(other.weight.0.total_cmp(&one.weight.0))
        });
        let rows = sites.into_iter().map(|(at, (id, load))| {
            let role = Cell::word(self.change.is_some().then(|| self.role(at)));
            [Cell::text(self.name_of(id)), role, Cell::word(self.period_of(at))]
                .into_iter()
                .chain(load.cells())
                .collect()
        });
        Table::new(["site", "role", "period"].into_iter().chain(super::columns::LOAD_FIGURES), rows)
    }

    pub fn left_out_table<'a>(&'a self, detail: &'a Detail) -> Table<'a> {
        let rows = detail.left_out.iter().map(|LeftOut(name, weight, nearest)| {
            let site = nearest.and_then(|(site, _)| self.sites.get(site)).map(|id| self.name_of(id));
            vec![
                Cell::text(name),
                Cell::Number(weight.0),
                Cell::word(site),
                Cell::number(nearest.map(|trip| trip.1)),
            ]
        });
        Table::new(["left_out", "weight", "nearest_site", "nearest_distance"], rows)
    }
}
