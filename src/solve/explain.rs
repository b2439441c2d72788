//! Why a problem has no placement, in the file's own terms.

use super::attempt::Bench;
use super::conflict::{self, Clause};
use super::repair;
use crate::engine::Run;
use crate::form::{Scratch, Service};
use crate::model::number::show;
use crate::model::{Problem, short_list};

/// Calls `publish` with ever fuller explanations, for as long as time allows.
pub fn explain(bench: &Bench, problem: &Problem, mut publish: impl FnMut(String)) {
    publish("no placement exists; the run was stopped before the reason was found".to_owned());
    // Being stopped leaves the last explanation standing.
    _ = explain_fully(bench, problem, &mut publish);
}

fn explain_fully(bench: &Bench, problem: &Problem, publish: &mut impl FnMut(String)) -> Run {
    let site_count = problem.instance.sites.len();
    let mut fewest = 0;
    let (reason, suspects) = if problem.place.at_least > site_count {
        (
            format!("`place: {}` asks for more sites than the {site_count} there are", problem.place),
            vec![Clause::Place],
        )
    } else if let Some(reason) = out_of_reach(bench, problem)? {
        (reason, vec![Clause::Radius])
    } else {
        fewest = pieces(bench, problem)?;
        if problem.place.at_most.is_some_and(|most| most < fewest) && fewest > 1 {
            let reason = format!(
                "the demand lies in {fewest} pieces with no path between them, and each needs a site"
            );
            (format!("{reason}, but `place` is {}", problem.place), vec![Clause::Place])
        } else {
            let clauses = conflict::minimal(bench, problem)?;
            (describe_conflict(bench, problem, &clauses)?, clauses)
        }
    };
    publish(format!("{reason}; the run was stopped before a repair was found"));
    // A clause outside the conflict cannot repair it.
    let mut repairs = Vec::new();
    for clause in suspects {
        if let Some(repair) = repair::nearest(bench, problem, clause, fewest)? {
            repairs.push(repair.describe());
            publish(format!("{reason}; the nearest repair is {}", repairs.join(", or else ")));
        }
    }
    if repairs.is_empty() {
        publish(reason);
    }
    Ok(())
}

fn describe_conflict(bench: &Bench, problem: &Problem, clauses: &[Clause]) -> Run<String> {
    let duty = match problem.share {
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
    if problem.must_serve_all() || problem.share.is_some() {
        let idle = Problem {
            objective: crate::model::Objective::MaxCover,
            share: None,
            radius: Some(0.0),
            ..conflict::keeping(problem, clauses)
        };
        if bench.any_placement(&idle)?.is_some() {
            reason += &format!(" while {duty}");
        }
    }
    Ok(reason)
}

/// Names the demand points that too few sites can reach, if all must be served.
fn out_of_reach(bench: &Bench, problem: &Problem) -> Run<Option<String>> {
    if !problem.must_serve_all() {
        return Ok(None);
    }
    let service = Service::new(problem, bench.distances(problem));
    let (mut scratch, mut found) = (Scratch::default(), Vec::new());
    let mut missed = Vec::new();
    if problem.times == 1 {
        service.nearest(&(0..service.site_count as u32).collect::<Vec<_>>(), &mut scratch, &mut found);
        missed.extend(
            (0..).zip(&found).filter(|(_, near)| near.distance.is_infinite()).map(|(point, _)| point),
        );
    } else {
        for point in 0..service.point_count as u32 {
            bench.clock.poll()?;
            service.sites_near(point, f64::INFINITY, &mut scratch, &mut found);
            missed.extend((found.len() < problem.times).then_some(point));
        }
    }
    let ids = short_list(missed.iter().map(|&point| problem.instance.demand_id(point).into_owned()));
    let subject = if missed.len() == 1 {
        "1 demand point is".to_owned()
    } else {
        format!("{} demand points are", missed.len())
    };
    let fate = match problem.times {
        1 => "out of reach of every site".to_owned(),
        times => format!("in reach of fewer than {times} sites (`times`)"),
    };
    let radius = problem.radius.map(|radius| format!(" at `radius: {}`", show(radius))).unwrap_or_default();
    Ok((!missed.is_empty()).then(|| format!("{subject} {fate}{radius}: {ids}")))
}

/// How many pieces of an undirected space hold demand that must be served; 0 where that says nothing.
fn pieces(bench: &Bench, problem: &Problem) -> Run<usize> {
    if !problem.must_serve_all() || !bench.distances(problem).are_symmetric() {
        return Ok(0);
    }
    let distances = bench.distances(problem);
    let mut seen = vec![false; problem.instance.demand.len()];
    let (mut scratch, mut found, mut count) = (Scratch::default(), Vec::new(), 0);
    for point in 0..seen.len() {
        if !seen[point] {
            bench.clock.poll()?;
            count += 1;
            distances.points_around(point as u32, &mut scratch, &mut found);
            found.iter().for_each(|near| seen[near.row as usize] = true);
        }
    }
    Ok(count)
}
