//! How `auto` picks an engine. It decides by the problem's shape and by work done, never by the clock.

use crate::engine::ilp::Allowance;
use crate::engine::{Halt, Run};
use crate::form::{Form, Goal};
use crate::model::Engine;

/// Past this, microlp rarely finishes sooner than the search.
const ALLOWANCE: Allowance = Allowance { entries: 30_000, pivots: 20_000 };

/// Why the integer program is the better bet, if it is.
fn case_for_ilp(form: &Form) -> Option<&'static str> {
    let contain_under_rules = matches!(form.goal, Goal::Contain(_)) && !form.rules.are_plain();
    contain_under_rules.then_some("its bound weighs the side rules together with the flood")
}

/// Runs engines through `run` until one answers, and returns that engine, its result and the reason for it.
pub fn solve(form: &Form, run: impl Fn(Engine, Allowance) -> Run) -> (Engine, Run, String) {
    let why = match case_for_ilp(form) {
        None => "auto chose search, the faster engine on this kind of problem".to_owned(),
        Some(reason) => match run(Engine::Ilp, ALLOWANCE) {
            Err(Halt::Declined(trouble) | Halt::Failed(trouble)) => {
                format!("auto fell back to search: {trouble}")
            }
            result => return (Engine::Ilp, result, format!("auto chose ilp: {reason}")),
        },
    };
    (Engine::Search, run(Engine::Search, ALLOWANCE), why)
}
