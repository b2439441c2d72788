//! The words in which reports speak of a problem.

use crate::model::{Aim, Column, Objective, Problem, Space, Then};
use crate::report::record::{Number, Terms};

pub fn unit(problem: &Problem) -> Option<String> {
    let measures = problem.objective().serves_demand() || problem.objective() == Objective::Disperse;
    let counts_steps = measures && matches!(problem.instance.space, Space::Grid(_));
    problem.unit.clone().or_else(|| counts_steps.then(|| "steps".to_owned()))
}

pub fn of(problem: &Problem) -> Terms {
    let instance = &problem.instance;
    let then = problem.then.map(|then| match then {
        Then::Median => Objective::Median.descriptor().value_caption,
        Then::Cost => Objective::SetCover.descriptor().value_caption,
        Then::Backup => "weight in reach of two sites",
    });
    let own_radii = instance.sites.radius.limits_any() || instance.demand.radius.limits_any();
    let counts_people = instance.demand.people.is_some() && problem.objective().serves_demand();
    Terms {
        caption: problem.aim.caption().map(str::to_owned),
        then: then.map(str::to_owned),
        radius: problem.radius.filter(|&radius| !own_radii && problem.aim.factor(radius) > 0.0).map(Number),
        assigned: problem.assigns(),
        // A site's own radius can leave it nearest and yet out of reach.
        nearest: problem.assigns() && problem.goes_to_nearest && !instance.sites.radius.limits_any(),
        counts_sites: problem.objective() == Objective::SetCover
            && (0..instance.sites.len())
                .all(|site| instance.sites.cost.get(site) == 1.0 || problem.is_existing(site as u32)),
        skips: !problem.skips_told().is_empty(),
        times: (problem.aim.times() > 1).then_some(problem.aim.times()),
        noun: noun(problem, counts_people)
            .or_else(|| instance.demand.are_trips().then(|| "trips".to_owned())),
        counts_people,
        trips: instance.demand.are_trips(),
        share: problem.aim.share().filter(|_| problem.objective() == Objective::Spread).map(Number),
        busy: problem.aim.busy().map(Number),
        range: if let Aim::Refuel { range, .. } = problem.aim { Some(Number(range)) } else { None },
        grouped: !instance.demand.groups.of_row.is_empty(),
    }
}

/// What the reports count, as far as the header of their column tells.
fn noun(problem: &Problem, counts_people: bool) -> Option<String> {
    const PEOPLE: [&str; 5] = ["pop", "people", "resident", "inhabitant", "person"];
    let demand = &problem.instance.demand;
    if let (Objective::Contain, Space::Grid(_), Column::Same(1.0)) =
        (problem.objective(), &problem.instance.space, &demand.weight)
    {
        return Some("cells".to_owned());
    }
    let header = if counts_people {
        demand.people_name.as_deref().unwrap_or("people")
    } else {
        demand.weight_name.as_ref()?
    };
    let header = header.to_lowercase();
    let is_people =
        |word: &str| word == "population" || PEOPLE.contains(&word.strip_suffix('s').unwrap_or(word));
    let is_plural = header.bytes().all(|letter| letter.is_ascii_lowercase()) && header.ends_with('s');
    match header.split(|letter: char| !letter.is_alphabetic()).any(is_people) {
        true => Some("people".to_owned()),
        false if is_plural && header != "weights" && !header.ends_with("ss") => Some(header),
        false => counts_people.then(|| "people".to_owned()),
    }
}
