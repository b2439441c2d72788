//! Why a problem has no placement, in the file's own terms.

mod counts;
mod futures;
mod loads;
mod reach;
mod shares;

use super::attempt::Bench;
use super::conflict::{self, Clause};
use super::repair::{self, Repair};
use crate::engine::Run;
use crate::model::number::show;
use crate::model::{Aim, Coverage, Problem};

/// A reason that needs no search for a conflict.
struct Reason {
    text: String,
    /// The clauses that could repair it.
    suspects: Vec<Clause>,
    /// A repair that came with it.
    repair: Option<Repair>,
    /// No placement has fewer sites than this.
    fewest: usize,
}

impl Reason {
    fn new(text: String, suspects: Vec<Clause>) -> Self {
        Self { text, suspects, repair: None, fewest: 0 }
    }
}

type FindReason = fn(&Bench, &Problem) -> Run<Option<Reason>>;

/// The cheapest come first.
const DIRECT_REASONS: [FindReason; 7] = [
    counts::too_few_sites,
    counts::group_without_sites,
    reach::out_of_reach,
    loads::point_too_large,
    loads::against_the_total,
    reach::too_many_pieces,
    shares::out_of_reach,
];

/// Calls `publish` with ever fuller explanations, for as long as time allows.
pub fn explain(bench: &Bench, problem: &Problem, mut publish: impl FnMut(String)) {
    publish("no placement exists; the run was stopped before the reason was found".to_owned());
    // Being stopped leaves the last explanation standing.
    _ = explain_fully(bench, problem, &mut publish);
}

/// The first of the `direct` reasons that holds, or else a conflict.
fn reason(bench: &Bench, problem: &Problem, direct: &[FindReason]) -> Run<Reason> {
    if let Some(reason) = direct.iter().find_map(|find| find(bench, problem).transpose()) {
        return reason;
    }
    let clauses = conflict::minimal(bench, problem)?;
    // A clause outside the conflict cannot repair it.
    Ok(Reason::new(describe_conflict(bench, problem, &clauses)?, clauses))
}

fn explain_fully(bench: &Bench, problem: &Problem, publish: &mut impl FnMut(String)) -> Run {
    let Reason { text, suspects, repair, fewest } = match &problem.futures {
        Some(own) => futures::reason(bench, problem, own)?,
        None => reason(bench, problem, &DIRECT_REASONS)?,
    };
    let mut repairs: Vec<String> = repair.iter().map(|repair| repair.describe()).collect();
    let with = |repairs: &[String], otherwise: &str| match repairs {
        [] => format!("{text}{otherwise}"),
        _ => format!("{text}; the nearest repair is {}", repairs.join(", or else ")),
    };
    for clause in suspects {
        publish(with(&repairs, "; the run was stopped before a repair was found"));
        repairs.extend(repair::nearest(bench, problem, clause, fewest)?.map(Repair::describe));
    }
    publish(with(&repairs, ""));
    Ok(())
}

/// The most sites that may be open.
fn most_open(problem: &Problem) -> usize {
    let most = problem.place.at_most.map_or(usize::MAX, |most| most.saturating_add(problem.existing.len()));
    most.min(problem.instance.sites.len())
}

/// `count` and a noun, in the plural unless that is 1.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn describe_conflict(bench: &Bench, problem: &Problem, clauses: &[Clause]) -> Run<String> {
    let duty = match problem.aim.share() {
        Some(share) => format!("a `share` of {} is covered", show(share)),
        None => "all demand is served".to_owned(),
    };
    let names: Vec<String> = clauses.iter().map(|clause| clause.describe(problem)).collect();
    let Some((last, others)) = names.split_last() else {
        return Ok(format!("there is no placement in which {duty}"));
    };
    let mut reason = match others {
        [] => format!("{last} cannot hold"),
        _ => format!("{} and {last} cannot hold together", others.join(", ")),
    };
    // The demand is part of the conflict if the rules can be kept once it need not be served.
    if problem.aim.must_serve_all() || problem.aim.share().is_some() {
        let kept = conflict::keeping(problem, clauses);
        let idle = Problem {
            aim: Aim::MaxCover(Coverage::Times(kept.aim.times())),
            // Least loads still need the demand.
            radius: if kept.has_min_loads() { kept.radius } else { Some(0.0) },
            ..kept
        };
        if bench.any_placement(&idle)?.is_some() {
            reason += &format!(" while {duty}");
        }
    }
    Ok(reason)
}
