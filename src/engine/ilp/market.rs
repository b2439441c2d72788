//! The linear program of `market-share`: a site's share of a point is at most its pull over the rivals', times the
//! rivals' share. Winning the most makes all of these hold with equality, which is the Huff model.
//!
//! Under `busy` it is Daskin's: a point has a variable for each further site, worth less than the one before.

use super::program::{Program, Sense};
use super::servers;
use crate::engine::Run;
use crate::form::{Near, Rivalry, Rules, Service, Yield};

pub fn program(service: &Service, rivalry: &Rivalry, rules: &Rules, entries: usize) -> Run<Program> {
    let mut program = Program::choosing(rules, None, entries)?;
    program.has_shares = true;
    let mut servers = servers(service, entries);
    for (point, &rivals) in (0..).zip(&rivalry.rivals) {
        let pull = |near: &Near| (near.row, rivalry.pull(near.row, near.distance));
        let mut pulls: Vec<_> = servers.of(point).iter().map(pull).filter(|pull| pull.1 > 0.0).collect();
        pulls.sort_unstable_by_key(|pull| pull.0);
        let weight = service.weight.get(point as usize);
        if weight == 0.0 || pulls.is_empty() {
            continue;
        }
        if let Yield::Busy(chance) = rivalry.curve {
            let (mut terms, mut worth) =
                (program.site_terms(pulls.iter().map(|pull| pull.0), -1.0), weight * (1.0 - chance));
            for _ in 0..pulls.len().min(rules.at_most) {
                terms.push((program.add_variable(1.0, false, -worth), 1.0));
                worth *= chance;
            }
            program.add(terms, Sense::AtMost, 0.0)?;
            continue;
        }
        let lost = program.add_variable(1.0, false, 0.0);
        let mut shares = vec![(lost, 1.0)];
        for (site, pull) in pulls {
            let (won, alone) = (program.add_variable(1.0, false, -weight), pull / (pull + rivals));
            program.add(vec![(won, 1.0), (site, -alone)], Sense::AtMost, 0.0)?;
            if rivals > 0.0 {
                program.add(vec![(won, rivals / (pull + rivals)), (lost, -alone)], Sense::AtMost, 0.0)?;
            }
            shares.push((won, 1.0));
        }
        program.add(shares, Sense::AtMost, 1.0)?;
    }
    Ok(program)
}
