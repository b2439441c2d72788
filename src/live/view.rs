//! A state as the page shows it: the record of a report, and what the controls need.

use serde_json::{Value as Json, json};

use super::state::{Plan, State, ruled};
use crate::batch::sweep::Answer;
use crate::batch::{describe, given};
use crate::input::InputError;
use crate::model::{Outcome, Problem, Rule, Space, Status};
use crate::report::drawing::Drawing;
use crate::report::record::{Row, Run, Settings};
use crate::report::saved::Archive;
use crate::report::{self, Report};
use crate::solve::figures::Before;
use crate::solve::{Appraisal, Options, Study, Watch};

pub struct View {
    pub report: Report,
    /// Of the plan in hand.
    pub own: Option<Appraisal>,
    pub controls: Json,
}

impl View {
    /// `study` is that of the state, ready to appraise. `read` is what every row starts from.
    pub fn of(
        state: &State,
        study: &Study,
        read: &Row,
        options: &Options,
        watch: &Watch,
    ) -> Result<Self, InputError> {
        let (study, best) = (&study.showing(state.scenario), state.best.as_ref());
        let problem = study.problem();
        let row =
            Row { warnings: problem.file_warnings.to_vec(), ..describe::posed(read.clone(), problem, 0, 1) };
        let appraised = |plan: &Plan| {
            let plan = state.placement(plan)?;
            let is_found = |best: &&Outcome| {
                let same = best
                    .placement
                    .as_ref()
                    .is_some_and(|own| (&own.sites, &own.periods) == (&plan.sites, &plan.periods));
                same && state.scenario == 0 && best.status == Status::Optimal
            };
            // A solve has assigned the demand already, which may take long.
            Ok::<_, InputError>(
                best.filter(is_found).map_or_else(|| study.appraise(&plan, options, watch), Appraisal::found),
            )
        };
        let [own, kept] = [&state.plan, &state.kept].map(|plan| plan.as_ref().map(appraised).transpose());
        let (own, kept) = (own?, kept?);
        let answer = match &own {
            Some(own) => given::answer(row.clone(), study, (own, kept.as_ref()), best, options),
            None => {
                let outcome = best.cloned().unwrap_or_else(|| Outcome::bare(Status::Unknown, ""));
                Answer::of(
                    describe::answered(row.clone(), problem, &outcome),
                    problem.clone(),
                    outcome,
                    Before::default(),
                )
            }
        };
        let sentence_of = |plan: &Appraisal| {
            given::answer(row.clone(), study, (plan, None), best, options)
                .record(&Settings::default())
                .0
                .sentence()
        };
        let (row, detail) = answer.record(&Settings::default());
        let controls = json!({
            "frame": if let Some(Drawing::Map(map)) = &detail.drawing { Some(map.frame) } else { None },
            "sentences": kept.as_ref().zip(own.as_ref()).map(|(kept, own)| [sentence_of(kept), sentence_of(own)]),
            // Why the last solve gave no plan, or no proof.
            "verdict": best.filter(|best| best.status != Status::Optimal && own.is_some()).map(|best| (best.status, &best.message)),
            "plan": state.plan,
            "scenario": state.scenario,
            "problem": settings(state.problem()),
        });
        let (archive, rows) =
            Archive::in_memory(vec![(row, detail)]).map_err(|cause| InputError::new(cause.to_string()))?;
        let run = Run::of(Settings { engines: vec![read.engine], ..Settings::default() }, 1);
        Ok(Self { report: Report::new(vec![run], rows, archive), own, controls })
    }

    /// What the page's script takes in place of the data that a saved page has within it.
    pub fn json(&self, history: &Json) -> std::io::Result<Vec<u8>> {
        let mut out = format!(r#"{{"history":{history},"controls":{},"#, self.controls).into_bytes();
        report::write_page_data(&self.report, &mut out)?;
        out.push(b'}');
        Ok(out)
    }
}

/// What may be edited, as it stands.
fn settings(problem: &Problem) -> Json {
    let (instance, futures) = (&problem.instance, problem.futures.as_deref());
    let budgets = problem
        .rules
        .iter()
        .filter_map(|rule| if let Rule::Budget(budget) = rule { Some(*budget) } else { None });
    let [required, forbidden] =
        ruled(problem).map(|sites| sites.iter().map(|&site| instance.site_id(site)).collect::<Vec<_>>());
    json!({
        "place": problem.place.at_most.filter(|&most| most == problem.place.at_least),
        "radius": problem.radius,
        "takes_radius": problem.objective().takes("radius"),
        "budget": budgets.reduce(f64::min),
        "required": required,
        "forbidden": forbidden,
        "site_count": instance.sites.len(),
        "takes_candidates": matches!(instance.space, Space::Points(_) | Space::Streets(_)),
        "has_costs": problem.uses_costs(),
        "has_capacities": instance.sites.capacity.limits_any(),
        "scenarios": futures.filter(|all| all.has_scenarios()).map(|all| all.scenarios.iter().map(|one| &one.name).collect::<Vec<_>>()),
        "periods": futures.map(|all| all.periods.iter().map(|one| &one.name).collect::<Vec<_>>()),
    })
}

/// The id, the name and the position of every candidate.
pub fn sites(problem: &Problem) -> Json {
    let instance = &problem.instance;
    let site = |site: u32| {
        json!([instance.site_id(site), instance.site_name(site), instance.site_position(site as usize)])
    };
    (0..instance.sites.len() as u32).map(site).collect()
}
