//! How `auto` picks an engine. It decides by the problem's shape and by work done, never by the clock.

use crate::engine::ilp::Allowance;
use crate::engine::{Halt, Run};
use crate::form::{Form, Goal, Total, Worst};
use crate::model::Engine;

/// How much work a run may do before it declines.
#[derive(Clone, Copy)]
pub struct Ration {
    pub program: Allowance,
    /// Of the search's Lagrangian tree.
    pub nodes: usize,
}

impl Ration {
    pub const UNLIMITED: Self =
        Self { program: Allowance { entries: usize::MAX, pivots: u64::MAX }, nodes: usize::MAX };
    /// Each engine gets through this in a few seconds at most.
    const TRIAL: Self = Self { program: Allowance { entries: 60_000, pivots: 20_000 }, nodes: 1500 };
}

/// Past this many sites or demand points, microlp is no match even for a stalled search.
const MOST_ROWS_FOR_A_SECOND_OPINION: usize = 600;

/// Runs engines through `run` until one answers, and returns that engine, its result and the reason for it.
/// Each run starts from the placement and bound that those before it left.
pub fn solve(form: &Form, run: impl Fn(Engine, Ration) -> Run) -> (Engine, Run, String) {
    let searched =
        |result| (Engine::Search, result, "auto chose search, the faster engine on such problems".to_owned());
    let is_small = |count: usize| count <= MOST_ROWS_FOR_A_SECOND_OPINION;
    let small = is_small(form.rules.site_count)
        && match &form.goal {
            Goal::Worst(Worst { service, .. }) | Goal::Total(Total { service, .. }) => {
                is_small(service.point_count)
            }
            _ => true,
        };
    let case_for_ilp = match &form.goal {
        Goal::Contain(_) if !form.rules.are_plain() => {
            "its bound weighs the side rules together with the flood"
        }
        // A simplex settles ties and near ties that prices found by subgradient steps only approach.
        _ if small => match run(Engine::Search, Ration::TRIAL) {
            Err(Halt::Declined(_)) => "the search stalled",
            result => return searched(result),
        },
        _ => return searched(run(Engine::Search, Ration::UNLIMITED)),
    };
    match run(Engine::Ilp, Ration::TRIAL) {
        Err(Halt::Declined(trouble) | Halt::Failed(trouble)) => (
            Engine::Search,
            run(Engine::Search, Ration::UNLIMITED),
            format!("auto fell back to search: {trouble}"),
        ),
        result => (Engine::Ilp, result, format!("auto chose ilp: {case_for_ilp}")),
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::form::Distances;
    use crate::model::Problem;

    /// The engines that `auto` runs when they end as `script` says, and the reason it gives.
    fn turns(yaml: &str, script: &[Run]) -> (Vec<Engine>, String) {
        let problem = Problem::from_yaml(yaml).unwrap();
        let form = Form::new(&problem, || Distances::new(&problem.instance).into());
        let ran = RefCell::new(Vec::new());
        let (engine, _, why) = solve(&form, |engine, _| {
            ran.borrow_mut().push(engine);
            script[ran.borrow().len() - 1].clone()
        });
        assert_eq!(ran.borrow().last(), Some(&engine));
        (ran.into_inner(), why)
    }

    #[test]
    fn falls_back_when_an_engine_is_too_large_fails_or_stalls() {
        let contain = "{objective: contain, place: 1, grid: {rows: [V....]}, constraints: [{spacing: 2}]}";
        let median = "{objective: median, place: 1, grid: {rows: [S...S]}}";
        let stalled = || Err(Halt::Declined("stalled".to_owned()));
        assert_eq!(turns(contain, &[Ok(())]).0, [Engine::Ilp]);
        assert_eq!(turns(contain, &[Err(Halt::Stopped)]).0, [Engine::Ilp]);
        let after_failure = turns(contain, &[Err(Halt::Failed("singular".to_owned())), Ok(())]);
        assert_eq!(
            after_failure,
            (vec![Engine::Ilp, Engine::Search], "auto fell back to search: singular".to_owned())
        );
        assert_eq!(turns(median, &[Ok(())]).0, [Engine::Search]);
        assert_eq!(turns(median, &[stalled(), Ok(())]).1, "auto chose ilp: the search stalled");
        assert_eq!(
            turns(median, &[stalled(), stalled(), Ok(())]).0,
            [Engine::Search, Engine::Ilp, Engine::Search]
        );
    }
}
