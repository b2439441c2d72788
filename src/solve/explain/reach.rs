//! Demand that no site reaches, or that lies in more pieces than there may be sites.

use super::{Bench, Clause, Reason, most_open};
use crate::engine::Run;
use crate::form::{Scratch, Service};
use crate::model::number::show;
use crate::model::{Problem, Space, short_list};

/// Names the demand points that too few sites can reach, if all must be served.
pub fn out_of_reach(bench: &Bench, problem: &Problem) -> Run<Option<Reason>> {
    if !problem.aim.must_serve_all() {
        return Ok(None);
    }
    let service = Service::new(problem, bench.distances(problem));
    let (mut scratch, mut found) = (Scratch::default(), Vec::new());
    let (mut missed, is_open) = (Vec::new(), |site: &u32| problem.closed.binary_search(site).is_err());
    if problem.aim.times() == 1 {
        service.nearest(
            &(0..service.site_count as u32).filter(is_open).collect::<Vec<_>>(),
            &mut scratch,
            &mut found,
        );
        missed.extend(
            (0..).zip(&found).filter(|(_, near)| near.distance.is_infinite()).map(|(point, _)| point),
        );
    } else {
        for point in 0..service.point_count as u32 {
            bench.clock.poll()?;
            service.sites_near(point, f64::INFINITY, &mut scratch, &mut found);
            missed.extend(
                (found.iter().filter(|near| is_open(&near.row)).count() < problem.aim.times())
                    .then_some(point),
            );
        }
    }
    let ids = short_list(missed.iter().map(|&point| problem.instance.demand_id(point).into_owned()));
    let subject = if missed.len() == 1 {
        "1 demand point is".to_owned()
    } else {
        format!("{} demand points are", missed.len())
    };
    let fate = match problem.aim.times() {
        1 if !problem.closed.is_empty() => "out of reach of every site that is not `closed`".to_owned(),
        1 => "out of reach of every site".to_owned(),
        times => format!("in reach of fewer than {times} sites (`times`)"),
    };
    let radius = problem.radius.map(|radius| format!(" at `radius: {}`", show(radius))).unwrap_or_default();
    Ok((!missed.is_empty())
        .then(|| Reason::new(format!("{subject} {fate}{radius}: {ids}"), vec![Clause::Radius])))
}

/// Names the smallest island, if all demand must be served and there are too few sites for each piece to have one.
pub fn too_many_pieces(bench: &Bench, problem: &Problem) -> Run<Option<Reason>> {
    if !problem.aim.must_serve_all() || problem.place.at_most.is_none() {
        return Ok(None);
    }
    let (count, smallest) = pieces(bench, problem)?;
    if count <= most_open(problem).max(1) {
        return Ok(None);
    }
    let apart = if bench.distances(problem).are_symmetric() {
        "with no path between them"
    } else {
        "that no one site reaches"
    };
    let existing = match problem.existing.len() {
        0 => String::new(),
        count => format!(" beside {count} existing"),
    };
    let ids = short_list(smallest.iter().map(|&point| problem.instance.demand_id(point).into_owned()));
    let remedy = match problem.instance.space {
        Space::Graph(_) => ", and `keep: largest` in `graph` drops all but the largest",
        _ => "",
    };
    let text = format!(
        "the demand lies in {count} pieces {apart}, and each needs a site, but `place` is {}{existing}; \
         the smallest holds {ids}{remedy}",
        problem.place
    );
    Ok(Some(Reason { fewest: count, ..Reason::new(text, vec![Clause::Place]) }))
}

/// How many pieces hold demand, and the points of the smallest, ascending.
///
/// A piece is what the sites with a path to one point can reach. The next starts at a point outside all earlier ones,
/// so no site serves the first points of two.
fn pieces(bench: &Bench, problem: &Problem) -> Run<(usize, Vec<u32>)> {
    let distances = bench.distances(problem);
    let mut seen = vec![false; problem.instance.demand.len()];
    let (mut scratch, mut found, mut count, mut smallest) = (Scratch::default(), Vec::new(), 0, Vec::new());
    for point in 0..seen.len() as u32 {
        if seen[point as usize] {
            continue;
        }
        bench.clock.poll()?;
        let mut piece: Vec<u32> = if distances.are_symmetric() {
            distances.points_around(point, &mut scratch, &mut found);
            found.iter().map(|near| near.row).collect()
        } else {
            distances.sites_near(point, f64::INFINITY, &mut scratch, &mut found);
            let sites: Vec<u32> = found.iter().map(|near| near.row).collect();
            distances.nearest(&sites, f64::INFINITY, &mut scratch, &mut found);
            (0..).zip(&found).filter(|(_, near)| near.distance.is_finite()).map(|(point, _)| point).collect()
        };
        piece.retain(|&point| !std::mem::replace(&mut seen[point as usize], true));
        if count == 0 || piece.len() <= smallest.len() {
            smallest = piece;
        }
        count += 1;
    }
    smallest.sort_unstable();
    Ok((count, smallest))
}
