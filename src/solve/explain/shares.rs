//! A `share` or a `cover` rule that asks for more of the weight than can be reached.

use std::sync::Arc;
use std::time::Instant;

use super::{Bench, Clause, Reason, Repair};
use crate::engine::{Clock, Incumbent, Run};
use crate::form::{Form, Scratch};
use crate::model::number::{TOLERANCE, at_most, percent, show};
use crate::model::{Aim, Column, Coverage, Objective, Problem, Rule};

/// Says how much of the weight can be covered, if that is too little.
pub fn out_of_reach(bench: &Bench, problem: &Problem) -> Run<Option<Reason>> {
    let total = problem.instance.demand.total_weight();
    let falls_short = |share: f64, most: &Most| !at_most(share * total, most.bound);
    if let Some(share) = problem.aim.share() {
        let covering =
            Problem { aim: Aim::MaxCover(Coverage::Times(problem.aim.times())), ..problem.clone() };
        if let Some(most) =
            most_covered(bench, &covering, share * total)?.filter(|most| falls_short(share, most))
        {
            let times = if problem.aim.times() > 1 {
                format!(" {} times", problem.aim.times())
            } else {
                String::new()
            };
            let asked = format!("`share: {}` is out of reach", show(share));
            let text = format!(
                "{asked}: {}, at most {} of the weight is covered{times}",
                most.how(problem),
                percent(most.bound / total)
            );
            // Four decimals, rounded down, are a share that someone might write.
            let repair = most
                .found
                .map(|found| Repair::Share((found / total * 1e4 * (1.0 + TOLERANCE / 2.0)).floor() / 1e4));
            return Ok(Some(Reason { repair, ..Reason::new(text, most.suspects(problem, true)) }));
        }
    }
    for (at, rule) in problem.rules.iter().enumerate() {
        let &Rule::Cover { share, within, ref of } = rule else { continue };
        let (mut covering, (weight, total)) =
            (as_max_cover(problem, at, within), problem.instance.demand.weight_of(of.as_ref()));
        if of.is_some() {
            // The other standards go by the weights that are replaced here.
            covering.rules.retain(|rule| !matches!(rule, Rule::Cover { .. }));
            Arc::make_mut(&mut covering.instance).demand.weight = weight.into_owned();
        }
        if let Some(most) =
            most_covered(bench, &covering, share * total)?.filter(|most| falls_short(share, most))
        {
            let asked = format!("`{}` is out of reach", rule.describe(&problem.instance));
            let text = format!(
                "{asked}: {}, at most {} of {} weight has a site so near",
                most.how(&covering),
                percent(most.bound / total),
                if of.is_some() { "its" } else { "the" }
            );
            return Ok(Some(Reason::new(text, most.suspects(problem, false))));
        }
    }
    Ok(None)
}

/// The problem of covering the most weight `within` a distance, under the rules on sites but the one `at` a position.
fn as_max_cover(problem: &Problem, at: usize, within: f64) -> Problem {
    let mut instance = Arc::clone(&problem.instance);
    let (sites, demand) = (&instance.sites, &instance.demand);
    if [&sites.capacity, &sites.min_load, &sites.radius, &demand.radius]
        .iter()
        .any(|column| column.limits_any())
    {
        let own = Arc::make_mut(&mut instance);
        (own.sites.capacity, own.sites.min_load) = (Column::UNLIMITED, Column::UNSTATED);
        (own.sites.radius, own.demand.radius) = (Column::UNLIMITED, Column::UNLIMITED);
    }
    let is_kept = |&(other, rule): &(usize, &Rule)| {
        other != at && !matches!(rule, Rule::Capacity(_) | Rule::MinLoad(_))
    };
    Problem {
        radius: Some(within),
        existing: problem.existing.clone(),
        relocate: problem.relocate,
        rules: problem.rules.iter().enumerate().filter(is_kept).map(|(_, rule)| rule.clone()).collect(),
        ..Problem::plain(Objective::MaxCover, instance, problem.place)
    }
}

/// What is known of the most weight that a placement covers.
struct Most {
    bound: f64,
    /// The optimum, if that is proved.
    found: Option<f64>,
    /// Whether the bound is what all sites together cover.
    is_of_all_sites: bool,
}

impl Most {
    fn how(&self, problem: &Problem) -> String {
        let is_a_load = |clause: &Clause| matches!(clause, Clause::OwnCapacities | Clause::OwnMinLoads);
        let limits = Clause::all_of(problem).into_iter();
        let limits: Vec<Clause> = limits
            .filter(|clause| is_a_load(clause) || matches!(clause, Clause::Rule(_) | Clause::Place))
            .collect();
        match limits[..] {
            _ if self.is_of_all_sites => "even with every site open".to_owned(),
            [only] => format!("under {}", only.describe(problem)),
            [.., Clause::Place] => format!("under `place: {}` and the other rules", problem.place),
            _ => "under the rules".to_owned(),
        }
    }

    /// Where sites are scarce, the repair is more of them. A least radius would take a hard solve for each digit.
    fn suspects(&self, problem: &Problem, depends_on_radius: bool) -> Vec<Clause> {
        let may_help = |clause: &Clause| match *clause {
            Clause::Radius => self.is_of_all_sites && depends_on_radius,
            Clause::Place | Clause::Rule(_) => !self.is_of_all_sites,
            _ => false,
        };
        Clause::all_of(problem).into_iter().filter(may_help).collect()
    }
}

/// Of a `max-cover` problem; `None` if it has no placement. There is no search if all sites cover less than `needed`.
fn most_covered(bench: &Bench, covering: &Problem, needed: f64) -> Run<Option<Most>> {
    bench.clock.poll()?;
    let form = Form::new(covering, || bench.distances(covering));
    let all: Vec<u32> = (0..form.rules.site_count as u32).collect();
    let of_all = -form.cost(&all, &mut Scratch::default());
    if !at_most(needed, of_all) {
        let found = (form.rules.allow(&all) && !covering.assigns()).then_some(of_all);
        return Ok(Some(Most { bound: of_all, found, is_of_all_sites: true }));
    }
    // Half of the time is kept for a conflict, in case this finds no reason.
    let halfway = |deadline: Instant| deadline - deadline.saturating_duration_since(Instant::now()) / 2;
    let clock = Clock { deadline: bench.clock.deadline.map(halfway), ..bench.clock.clone() };
    let incumbent = Incumbent::new(clock, form.whole).with_step(form.step);
    Ok(match (bench.search_alone(&form, &incumbent), -incumbent.cost()) {
        (Ok(()), f64::NEG_INFINITY) => None,
        (Ok(()), best) => Some(Most { bound: best, found: Some(best), is_of_all_sites: false }),
        (Err(_), _) => Some(Most { bound: -incumbent.bound(), found: None, is_of_all_sites: false }),
    })
}
