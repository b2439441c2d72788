//! A plan in one plain sentence: what it buys, and whether any plan does better.

use std::borrow::Cow;

use super::entry::{Entry, strongest};
use super::record::{Number, Row, Served};
use super::text::{self, Rounder, apart, counted, grouped, percent, rounded, rounded_down, rounded_up};
use crate::model::number::same;
use crate::model::{Objective, Status};

/// The digits of a figure in a sentence, unless its whole part has more.
const DIGITS: i32 = 3;

fn figure(number: f64) -> String {
    text::figure(number, DIGITS)
}

/// With as many digits as tell it from `other`.
fn figure_beside(round: Rounder, number: f64, other: Option<f64>) -> String {
    grouped(&apart(round, number, other.filter(|&other| !same(number, other)).unwrap_or(number), DIGITS))
}

/// Like ", up from 89.8%". Nothing if there is no `before`.
fn since(now: f64, before: Option<f64>, write: impl Fn(f64) -> String) -> String {
    match before {
        None => String::new(),
        Some(before) if same(before, now) => ", as before".to_owned(),
        Some(before) => format!(", {} from {}", if now > before { "up" } else { "down" }, write(before)),
    }
}

impl Entry {
    /// That of its row, unless that found no plan and another of the `engines` on the problem has the answer.
    pub fn sentence_among(&self, engines: &[Self]) -> String {
        let (row, best) = (&self.row, &engines[strongest(engines)].row);
        match best.status {
            _ if row.value.is_some() || row.status.is_proof() => row.sentence(),
            Status::Optimal => {
                format!("{} found no plan, but {} found one and proved it best", row.engine, best.engine)
            }
            Status::Feasible => format!("{} found no plan, but {} found one", row.engine, best.engine),
            Status::Infeasible => {
                format!("{} gave no answer, but {} proved that there is no plan", row.engine, best.engine)
            }
            Status::Unknown | Status::Error => row.sentence(),
        }
    }
}

impl Row {
    /// It has no full stop. For a row without a placement it says that there is none.
    pub fn sentence(&self) -> String {
        // What no plan betters must stay so when it is rounded.
        let outward = if self.maximises() { rounded_up } else { rounded_down };
        let fault =
            self.given.as_ref().and_then(|given| given.fault.as_ref()).map(|fault| format!(": {fault}"));
        let (Some(objective), Some(Number(value))) = (self.objective, self.value) else {
            return match (self.status, self.bound) {
                _ if self.given.is_some() => format!("This plan does not work{}", fault.unwrap_or_default()),
                (Status::Infeasible, _) => "No plan meets all the conditions".to_owned(),
                (Status::Error, _) => "The problem could not be solved".to_owned(),
                (_, Some(bound)) => {
                    format!(
                        "No plan was found, and none does better than {} ({})",
                        grouped(&outward(bound.0, DIGITS)),
                        self.caption()
                    )
                }
                (_, None) => "No plan was found, though there may be one".to_owned(),
            };
        };
        let best = self.given.as_ref().and_then(|given| given.best).filter(|best| !same(best.0, value));
        let verdict = match self.bound.map(|bound| bound.0) {
            _ if fault.is_some() => format!("but it breaks a rule{}", fault.unwrap_or_default()),
            _ if best.is_some() => {
                let best = best.unwrap_or_default().0;
                let (own, best) =
                    (figure_beside(rounded, value, Some(best)), figure_beside(rounded, best, Some(value)));
                format!("the best plan does better, with {best} against {own} ({})", self.heading())
            }
            Some(bound) if self.given.is_some() && same(bound, value) && self.status != Status::Optimal => {
                "no plan has a better value, but another may win the tie".to_owned()
            }
            _ if self.status == Status::Optimal && self.terms.counts_people => {
                format!("no plan does better on the {}", self.caption())
            }
            _ if self.status == Status::Optimal => "no plan does better".to_owned(),
            Some(bound) if same(bound, value) && self.terms.then.is_some() => {
                let measure =
                    if self.terms.counts_people { &format!("the {}", self.caption()) } else { "that" };
                format!("no plan does better on {measure}, but the tie-break is not proved")
            }
            Some(bound) if bound.is_finite() => format!(
                "not proved best: its {} is {}, and no plan does better than {}",
                self.caption(),
                figure_beside(self.rounder(), value, Some(bound)),
                figure_beside(outward, bound, Some(value))
            ),
            _ => "not proved best".to_owned(),
        };
        let nearest = if self.terms.nearest { ", with nobody sent past a nearer site" } else { "" };
        format!("{}{nearest}; {verdict}", self.achievement(objective, value))
    }

    /// What the value measures, with the weights called what they count.
    pub fn heading(&self) -> Cow<'_, str> {
        let rest =
            self.caption().strip_prefix("weight ").filter(|rest| rest.starts_with(char::is_alphabetic));
        self.terms
            .noun
            .as_ref()
            .filter(|_| !self.terms.counts_people)
            .zip(rest)
            .map_or(self.caption().into(), |(noun, rest)| format!("{noun} {rest}").into())
    }

    /// A value that is a guarantee is rounded so that it still holds.
    fn rounder(&self) -> Rounder {
        match self.objective {
            _ if self.seeks_least_regret() => rounded_up,
            Some(Objective::Spread) => rounded_up,
            Some(Objective::Disperse) => rounded_down,
            _ => rounded,
        }
    }

    fn achievement(&self, objective: Objective, value: f64) -> String {
        let before = self.change.as_ref().and_then(|change| change.before).map(|before| before.0);
        let now = figure_beside(self.rounder(), value, before);
        let moved = || since(value, before, |before| figure_beside(self.rounder(), before, Some(value)));
        let sites = |verb| self.subject("site", verb);
        if let Some(outlook) = &self.outlook {
            return outlook.achievement(|words, verb| self.subject_with("site", words, verb), &now, &moved());
        }
        match objective {
            Objective::Capture => {
                format!("{} {}", self.subject("stone", "capture"), counted(value as usize, "stone"))
            }
            Objective::Contain => format!("{} {}", self.subject("wall", "protect"), self.weight(value, "")),
            Objective::Disperse if value.is_infinite() => {
                format!("{} with no path between any two", sites("stand"))
            }
            Objective::Disperse => format!("{} at least {} apart", sites("stand"), self.with_unit(now)),
            Objective::Spread if self.value_is_distance() => {
                // A share is of the weight that is not skipped.
                let share = self
                    .terms
                    .share
                    .map(|share| format!("{} of the {}", percent(share.0), self.shared_weight()));
                let who = share.or_else(|| self.part_served()).unwrap_or("all demand".to_owned());
                format!("{} {who} within {}{}", sites("bring"), self.reach(now), moved())
            }
            Objective::Spread => {
                format!("{} the {} to {now}{}{}", sites("hold"), self.caption(), moved(), self.for_whom())
            }
            Objective::Median => self.travel(&now, &moved()),
            Objective::Equity => {
                let mean = self.served.and_then(|served| served.mean_distance);
                let mean = mean.map(|mean| {
                    format!(", and the mean {} to {}", self.trip(), self.with_unit(figure(mean.0)))
                });
                let now = self.unit.as_ref().map_or(now.clone(), |_| self.with_unit(now));
                format!(
                    "{} the {} to {now}{}{}{}",
                    sites("bring"),
                    self.caption(),
                    moved(),
                    mean.unwrap_or_default(),
                    self.for_whom()
                )
            }
            Objective::MaxCover if self.terms.busy.is_some() && self.served.is_some() => {
                let busy = percent(self.terms.busy.unwrap_or_default().0);
                let total = self
                    .served
                    .map(|served| served.total_weight.0)
                    .filter(|&total| total > 0.0 && !self.terms.counts_people);
                let share =
                    total.map(|total| format!(", or {} of all", percent(value / total))).unwrap_or_default();
                format!(
                    "{}; with each out {busy} of the time, {now} find one free on average{share}{}",
                    self.covered(),
                    moved()
                )
            }
            Objective::MarketShare if self.terms.counts_people => {
                let people = |served: Served| served.weight.0;
                self.won(self.served.map_or(0.0, people), self.served_before().map(people))
            }
            Objective::MarketShare => self.won(value, before),
            Objective::MaxCover | Objective::SetCover | Objective::Refuel if self.served.is_none() => {
                format!("{} the {} to {now}", sites("bring"), self.heading())
            }
            Objective::MaxCover if self.terms.caption.is_some() => {
                format!("{}; after decay all who are in reach count as {now}{}", self.covered(), moved())
            }
            Objective::MaxCover => self.covered(),
            Objective::Refuel => self.driven(),
            Objective::SetCover if self.terms.counts_sites => self.covered(),
            Objective::SetCover => format!("{}, at a cost of {}", self.covered(), figure(value)),
        }
    }

    /// Like "10 new sites bring".
    fn subject(&self, noun: &str, verb: &str) -> String {
        self.subject_with(noun, "", verb)
    }

    fn subject_with(&self, noun: &str, words: &str, verb: &str) -> String {
        let count = self.new_sites().count();
        let new = (0..self.sites.len()).filter(|&at| !self.is_existing(at));
        let places =
            new.filter(|&at| !self.is_later_unit(at) || self.is_existing(at.saturating_sub(1))).count();
        let (noun, words) = if places < count {
            ("unit", &*format!(" at {}{words}", counted(places, noun)))
        } else {
            (noun, words)
        };
        let (noun, ending) = (
            if self.change.is_some() { &format!("new {noun}") } else { noun },
            if count == 1 { "s" } else { "" },
        );
        match (count, self.closed().len()) {
            (0, 0) if self.change.is_some() => format!("The existing sites {verb}"),
            (_, 0) => format!("{}{words} {verb}{ending}", counted(count, noun)),
            (_, closed) => format!("{}, with {closed} closed, {verb}{ending}", counted(count, noun)),
        }
    }

    /// An amount of weight, which may be `more` or `fewer` than before.
    fn weight(&self, amount: f64, than: &str) -> String {
        let (part, amount) =
            (amount, if amount == 0.0 && !than.is_empty() { "no".to_owned() } else { figure(amount) });
        let gap = if than.is_empty() { "" } else { " " };
        let by_count = self.served.is_some_and(|served| {
            served.total_weight.0 == served.total_count as f64 && served.weight.0 == served.count as f64
        });
        let total = self.served.map(|served| served.total_weight.0).filter(|&total| total > 0.0);
        match (&self.terms.noun, than) {
            (Some(noun), _) if noun == "people" && amount == "1" => format!("1 {than}{gap}person"),
            (Some(noun), _) => format!("{amount} {than}{gap}{noun}"),
            (None, _) if by_count => {
                format!("{amount} {than}{gap}point{}", if amount == "1" { "" } else { "s" })
            }
            (None, "") => format!("a weight of {amount}"),
            (None, _) if part == 0.0 => "no more of the demand".to_owned(),
            (None, "more") => format!("a further {} of the demand", percent(part / total.unwrap_or(part))),
            (None, _) => format!("{} less of the demand", percent(part / total.unwrap_or(part))),
        }
    }

    /// The difference from `before` where there is one, else the whole.
    fn gained(&self, now: f64, before: Option<f64>) -> String {
        match before {
            Some(before) if same(before, now) && self.new_sites().next().is_none() => self.weight(now, ""),
            Some(before) if same(before, now) => self.weight(0.0, "more"),
            Some(before) => self.weight((now - before).abs(), if now > before { "more" } else { "fewer" }),
            None => self.weight(now, ""),
        }
    }

    /// Like "66.7% of the demand", unless that is all of it.
    fn part_served(&self) -> Option<String> {
        let served = self.served?;
        match served.share_by_weight().filter(|&share| share < 1.0) {
            Some(share) => Some(format!("{} of the demand", percent(share))),
            None => (served.count < served.total_count).then(|| {
                format!("{} of {} points", figure(served.count as f64), figure(served.total_count as f64))
            }),
        }
    }

    /// For a figure that counts only those who are served.
    fn for_whom(&self) -> String {
        self.part_served().map(|part| format!(", serving {part}")).unwrap_or_default()
    }

    /// The subject of an amount that is the gain over `before`, or else is owed to the existing sites as well.
    fn earners(&self, verb: &str, before: Option<f64>) -> String {
        let (subject, count) = (self.subject("site", verb), self.new_sites().count());
        let is_shared = before.is_none() && count > 0 && count < self.sites.len();
        if is_shared { format!("With the existing sites, {subject}") } else { subject }
    }

    fn with_unit(&self, distance: String) -> String {
        match self.unit.as_deref() {
            None => format!("a distance of {distance}"),
            Some(unit @ ("steps" | "seconds" | "minutes" | "hours" | "metres" | "kilometres" | "miles"))
                if distance == "1" =>
            {
                format!("1 {}", unit.trim_end_matches('s'))
            }
            Some(unit) => format!("{distance} {unit}"),
        }
    }

    /// The same for how far a site is, which from a trip is a detour.
    fn reach(&self, distance: String) -> String {
        match (self.terms.trips, &self.unit) {
            (false, _) => self.with_unit(distance),
            (true, None) => format!("a detour of {distance}"),
            (true, Some(_)) => format!("a detour of {}", self.with_unit(distance)),
        }
    }

    fn trip(&self) -> &'static str {
        if self.terms.trips { "detour" } else { "trip" }
    }

    /// What a `share` is of.
    fn shared_weight(&self) -> &'static str {
        match self.terms.skips {
            true => "demand that can be reached",
            false if self.terms.counts_people => "weight",
            false => "demand",
        }
    }

    fn driven(&self) -> String {
        let (now, before) = (
            self.served.map_or(0.0, |served| served.weight.0),
            self.served_before().map(|served| served.weight.0),
        );
        let range = self.terms.range.map_or(String::new(), |range| text::figure(range.0, 7));
        let range = self.unit.as_ref().map_or(range.clone(), |_| self.with_unit(range));
        let (subject, gained) = (self.earners("let", before), self.gained(now, before));
        format!(
            "{subject} {gained} go there and back on a range of {range}{}",
            self.share_of_all(now, before)
        )
    }

    fn served_before(&self) -> Option<Served> {
        self.change.as_ref()?.served
    }

    /// Like ": 97.9%, up from 89.8%".
    fn share_of_all(&self, now: f64, before: Option<f64>) -> String {
        let Some(total) = self.served.map(|served| served.total_weight.0).filter(|&total| total > 0.0) else {
            return String::new();
        };
        let change = since(now, before, |before| percent(before / total));
        format!(": {}{}", percent(now / total), if before.is_some() { &change } else { " of all" })
    }

    fn covered(&self) -> String {
        let now = self.served.map_or(0.0, |served| served.weight.0);
        let before = self.served_before().map(|served| served.weight.0);
        let reach =
            self.terms.radius.map_or("reach".to_owned(), |radius| self.reach(text::figure(radius.0, 7)));
        let times = self.terms.times.map(|times| format!(" of {times} sites")).unwrap_or_default();
        let (subject, gained) = (
            self.earners(if self.terms.assigned { "serve" } else { "bring" }, before),
            self.gained(now, before),
        );
        format!("{subject} {gained} within {reach}{times}{}", self.share_of_all(now, before))
    }

    fn won(&self, value: f64, before: Option<f64>) -> String {
        format!(
            "{} {}{}",
            self.earners("win", before),
            self.gained(value, before),
            self.share_of_all(value, before)
        )
    }

    fn travel(&self, total: &str, moved: &str) -> String {
        let Some(Served { mean_distance: Some(Number(mean)), weight, total_weight, .. }) = self.served else {
            return format!("{} the {} to {total}{moved}", self.subject("site", "bring"), self.caption());
        };
        let before = self.served_before().filter(|before| before.weight == weight);
        let before = before.and_then(|before| before.mean_distance).map(|before| before.0);
        let trip = self.with_unit(figure_beside(rounded, mean, before));
        if self.terms.caption.is_none() {
            let change = since(mean, before, |before| figure_beside(rounded, before, Some(mean)));
            return format!(
                "{} the mean {} to {trip}{change}{}",
                self.subject("site", "bring"),
                self.trip(),
                self.for_whom()
            );
        }
        let (subject, share) = (self.earners("serve", None), percent(weight.0 / total_weight.0));
        let plants = self.flows().chunk_by(|first, second| first.plant == second.plant).count();
        let plants = if plants > 0 { format!(" from {}", counted(plants, "plant")) } else { String::new() };
        format!(
            "{subject} {share} of the demand{plants} at a total cost of {total}{moved}, and the mean {} is {trip}",
            self.trip()
        )
    }
}
