//! The distance from each site to each demand point in its reach.

use std::io;
use std::sync::{Arc, mpsc};
use std::thread;

use crate::form::{Distances, Near, Routing, Scratch, Service};
use crate::model::Problem;

/// The memory for searches from the demand, whose results must be held until they can be given site by site.
const MOST_BYTES: usize = 2 << 30;
/// How many sites a thread may be ahead of the consumer.
const AHEAD: usize = 16;

/// The problem of a sweep with the widest radius.
pub fn widest<'a>(problems: impl Iterator<Item = &'a Problem>) -> Option<&'a Problem> {
    problems.max_by(|first, second| radius(first).total_cmp(&radius(second)))
}

fn radius(problem: &Problem) -> f64 {
    problem.radius.unwrap_or(f64::INFINITY)
}

/// Hands `consume` what `prepare` makes of each site's trips, in the order of the sites, whatever the number of threads.
///
/// `proceed` is told the searches done and their total, and may stop them.
pub fn each_site<T: Send>(
    problem: &Problem,
    threads: usize,
    proceed: &(dyn Fn(usize, usize) -> bool + Sync),
    prepare: impl Fn(u32, &[Near]) -> T + Sync,
    mut consume: impl FnMut(T) -> io::Result<()>,
) -> io::Result<()> {
    let (instance, prepare) = (&problem.instance, &prepare);
    let distances = Arc::new(Distances::new(instance));
    if distances.starts_at_demand() && problem.objective().serves_demand() {
        distances.route(problem, &Routing { radius: radius(problem), threads, bytes: MOST_BYTES, proceed });
    }
    let service = &Service::new(problem, distances);
    let (sites, threads) = (service.site_count, threads.min(service.site_count));
    thread::scope(|scope| {
        let start = |first: usize| {
            let (sender, receiver) = mpsc::sync_channel(AHEAD);
            let work = move || {
                let (mut scratch, mut found) = (Scratch::default(), Vec::new());
                (first as u32..sites as u32).step_by(threads).all(|site| {
                    service.points_near(site, f64::INFINITY, &mut scratch, &mut found);
                    found.sort_unstable_by_key(|near| near.row);
                    // This fails once the consumer has, which ends the thread.
                    sender.send(prepare(site, &found)).is_ok()
                })
            };
            thread::Builder::new().spawn_scoped(scope, work).map(|_| receiver)
        };
        let receivers = (0..threads).map(start).collect::<io::Result<Vec<_>>>()?;
        (0..sites).try_for_each(|site| match proceed(site, sites) {
            true => consume(receivers[site % threads].recv().map_err(io::Error::other)?),
            false => Err(io::ErrorKind::Interrupted.into()),
        })
    })
}
