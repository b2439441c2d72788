//! The figures of a plan across scenarios, and its drawings over the periods.

use crate::batch::sketch::{self, Solved};
use crate::check::{self, Travel};
use crate::model::{Across, Effect, Outcome, Placement, Problem};
use crate::report::detail::Detail;
use crate::report::drawing::Drawing;
use crate::report::outlook::{Outlook, PeriodFigures, ScenarioFigures};
use crate::report::record::Number;
use crate::solve::figures::nearest_open;
use crate::solve::{PeriodValue, ScenarioValue};

/// Of more periods than this, evenly spaced ones are drawn.
const MOST_STAGES: usize = 12;

pub fn of(problem: &Problem, outcome: &Outcome) -> Option<Outlook> {
    let futures = problem.futures.as_ref()?;
    let total_chance = futures.total_chance();
    let scenarios = outcome.scenarios().into_iter().zip(&futures.scenarios).map(
        |(ScenarioValue { scenario, value, best }, own)| ScenarioFigures {
            name: scenario,
            chance: (futures.across == Across::Mean).then_some(Number(own.chance / total_chance)),
            value: Number(value),
            best: best.map(Number),
        },
    );
    let period = |PeriodValue { period, value, spent, .. }| PeriodFigures {
        name: period,
        value: Number(value),
        spent: Number(spent),
    };
    let opens = |sites: &[u32], periods: &[u32]| {
        sites
            .iter()
            .zip(periods)
            .map(|(&site, &period)| (!problem.is_existing(site)).then_some(period as usize))
            .collect()
    };
    let ranked = outcome.alternatives.iter().flat_map(|all| &all.ranked).filter(|_| problem.has_periods());
    Some(Outlook {
        across: futures.has_scenarios().then_some(futures.across),
        has_periods: problem.has_periods(),
        measure: problem.aim.caption().unwrap_or(problem.objective().descriptor().value_caption).to_owned(),
        scenarios: scenarios.collect(),
        deciding: outcome.deciding_scenario(),
        periods: outcome.periods().into_iter().map(period).collect(),
        opens: outcome.placement.as_ref().map(|plan| opens(&plan.sites, &plan.periods)).unwrap_or_default(),
        alternatives: ranked.map(|one| opens(&one.sites, &one.periods)).collect(),
    })
}

/// The picture of the first scenario in each period but the last.
pub fn stages(problem: &Problem, plan: &Placement) -> Vec<(usize, Drawing)> {
    let Some(futures) = &problem.futures else { return Vec::new() };
    let draw = |period: usize| {
        let case = problem.case(0, period);
        let (chosen, travel): (Vec<u32>, _) =
            (plan.opening_in(0..period + 1).collect(), Travel::new(&case.instance.space));
        let own = plan.in_case(futures, 0, period);
        let served = check::serve(&case, &own, &travel, &mut Vec::new());
        let (problem, served) = (&case.of_everyone(), case.among_everyone(&served).into_owned());
        let nearest = nearest_open(problem, &chosen, &served, &travel);
        let (effect, nearest_before, listed_left_out) =
            (Some(&Effect::Served(served)), Vec::new(), Vec::new());
        let solved = Solved {
            problem,
            chosen: &chosen,
            effect,
            flows: &own.flows,
            infeasible: false,
            nearest,
            nearest_before,
            served_before: None,
            listed_left_out,
        };
        sketch::draw(&solved, &Detail::default())
            .filter(|drawing| !matches!(drawing, Drawing::Bars(_)))
            .map(|drawing| (period, drawing))
    };
    let count = futures.period_count();
    (0..count - 1).step_by(count.div_ceil(MOST_STAGES)).filter_map(draw).collect()
}
