//! One step of the history: the problem as it has been edited, and the plan in hand.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::action::Action;
use crate::input::{self, Document, Edit, InputError, Placing};
use crate::model::number::show;
use crate::model::{Outcome, Placement, Problem, Rule, Space, Status};
use crate::solve::{Appraisal, Study};

/// By id, the period that opens each open site. Unlike rows, ids outlast the adding of a candidate.
pub type Plan = BTreeMap<String, u32>;

#[derive(Clone)]
pub struct State {
    /// The file with the candidates that have been added, and the problem that it states.
    document: Arc<Document>,
    filed: Problem,
    /// What has been done to that problem since.
    edits: Vec<Action>,
    pub study: Study,
    pub plan: Option<Plan>,
    /// The plan that it is set beside.
    pub kept: Option<Plan>,
    /// The last solve, unless the problem has been edited since.
    pub best: Option<Outcome>,
    pub scenario: usize,
    /// What led here, for the buttons that undo and redo it.
    pub step: String,
}

fn edit_of(action: &Action) -> Option<Edit<'_>> {
    Some(match action {
        &Action::Place(count) => Edit::Place(count),
        &Action::Radius(radius) => Edit::Radius(radius),
        &Action::Budget(budget) => Edit::Budget(budget),
        Action::Require(id) => Edit::Require(id),
        Action::Forbid(id) => Edit::Forbid(id),
        Action::Free(id) => Edit::Free(id),
        _ => return None,
    })
}

/// The sites that the rules require, and those that they forbid.
pub fn ruled(problem: &Problem) -> [BTreeSet<u32>; 2] {
    let mut sets = [BTreeSet::new(), BTreeSet::new()];
    for rule in &problem.rules {
        match rule {
            Rule::Require(sites) => sets[0].extend(sites),
            Rule::Forbid(sites) => sets[1].extend(sites),
            _ => {}
        }
    }
    sets
}

impl State {
    /// Of a sweep, the first setting.
    pub fn first(mut document: Document, problem: Problem) -> Result<Self, InputError> {
        let setting = &problem.setting;
        if setting.weight.is_some() {
            return Err(InputError::new(
                "`serve` does not take a `sweep` over `weight`; use `scenarios` for that",
            ));
        }
        setting.place.into_iter().for_each(|count| document.set("place", count as f64));
        setting.radius.into_iter().for_each(|radius| document.set("radius", radius));
        setting.budget.into_iter().for_each(|budget| document.set_budget(budget));
        let filed = Problem { expect: None, setting: Default::default(), ..problem };
        let (document, study) = (Arc::new(document), Study::new(filed.clone()));
        let step = String::new();
        Ok(Self {
            document,
            filed,
            edits: Vec::new(),
            study,
            plan: None,
            kept: None,
            best: None,
            scenario: 0,
            step,
        })
    }

    pub fn problem(&self) -> &Problem {
        self.study.problem()
    }

    pub fn placement(&self, plan: &Plan) -> Result<Placement, InputError> {
        let rows = input::SiteFinder::new(&self.problem().instance);
        let row = |(id, &period): (&String, &u32)| Some((rows.find(id)?, period));
        let open = plan.iter().map(row).collect::<Option<BTreeMap<u32, u32>>>();
        let open =
            open.ok_or_else(|| InputError::new("a site of the plan is no longer in the data files"))?;
        let periods = open.values().copied().filter(|_| self.problem().has_periods()).collect();
        Ok(Placement { periods, ..Placement::of(open.into_keys().collect()) })
    }

    pub fn solved(&self, best: Outcome) -> Self {
        let plan = best.placement.as_ref().map(|plan| {
            let periods = plan.periods.iter().copied().chain(std::iter::repeat(0));
            best.site_ids.iter().cloned().zip(periods).collect()
        });
        let (plan, step) = (plan.or_else(|| self.plan.clone()), "the search for the best plan".to_owned());
        Self { plan, best: Some(best), step, ..self.clone() }
    }

    /// The id and the name of the site that `id` means.
    fn site(&self, id: &str) -> Result<(String, String), InputError> {
        let (instance, site) = (&self.problem().instance, input::site_rows(self.problem(), &[id])?[0]);
        Ok((instance.site_id(site).into_owned(), instance.site_name(site)))
    }

    /// The state after an action that needs no solve.
    pub fn after(&self, action: &Action) -> Result<Self, InputError> {
        let (mut next, problem) = (self.clone(), self.problem());
        let last_period = problem.futures.as_ref().map_or(0, |futures| futures.period_count() as u32 - 1);
        let existing = || {
            problem.existing.iter().map(|&site| (problem.instance.site_id(site).into_owned(), 0)).collect()
        };
        if let Some(edit) = edit_of(action) {
            next.study.edit(edit)?;
            next.edits.push(action.clone());
            next.best = None;
        }
        next.step = match action {
            Action::Solve | Action::Undo | Action::Redo => unreachable!("the session does these"),
            &Action::Keep(keeps) => {
                next.kept = self.plan.clone().filter(|_| keeps);
                if keeps { "keeping a plan" } else { "ending the comparison" }.to_owned()
            }
            &Action::Show(scenario) => {
                let shown = problem.futures.as_ref().and_then(|futures| futures.scenarios.get(scenario));
                next.scenario = scenario;
                format!("showing {}", shown.ok_or_else(|| InputError::new("there is no such scenario"))?.name)
            }
            Action::Place(count) => format!("placing {count}"),
            Action::Radius(radius) => format!("the radius of {}", show(*radius)),
            Action::Budget(budget) => format!("the budget of {}", show(*budget)),
            Action::Free(id) => format!("freeing {}", self.site(id)?.1),
            Action::Require(id) => {
                let (id, name) = self.site(id)?;
                next.plan.get_or_insert_with(existing).entry(id).or_insert(last_period);
                format!("requiring {name}")
            }
            Action::Forbid(id) => {
                let (id, name) = self.site(id)?;
                next.plan.iter_mut().for_each(|plan| _ = plan.remove(&id));
                format!("forbidding {name}")
            }
            Action::Move { close, open, period } => {
                let [close, open] = [close, open].map(|id| id.as_deref().map(|id| self.site(id)).transpose());
                let (close, open, plan) = (close?, open?, next.plan.get_or_insert_with(existing));
                let refuse = |name: &str, cause: &str| Err(InputError::new(format!("{name} {cause}")));
                let freed = close.as_ref().map(|(id, _)| plan.remove(id));
                let period = period.or(freed.flatten()).unwrap_or(last_period);
                match (close, open) {
                    (Some((_, name)), _) if freed == Some(None) => {
                        return refuse(&name, "is not in the plan");
                    }
                    (_, Some((_, name))) if period > last_period => {
                        return refuse(&name, "cannot open in such a period");
                    }
                    (Some(_), Some((id, name))) if plan.contains_key(&id) => {
                        return refuse(&name, "is open already");
                    }
                    (close, Some((id, name))) => {
                        let is_existing = problem.is_existing(input::site_rows(problem, &[&id])?[0]);
                        plan.insert(id, if is_existing { 0 } else { period });
                        close.map_or(format!("opening {name}"), |(_, old)| {
                            format!("swapping {old} for {name}")
                        })
                    }
                    (Some((_, name)), None) => format!("closing {name}"),
                    (None, None) => return refuse("A move", "needs a site"),
                }
            }
            &Action::Add { x, y, cost, capacity } => {
                let id = next.add([x, y], [("cost", cost), ("capacity", capacity)])?;
                format!("adding {id}")
            }
        };
        Ok(next)
    }

    /// Reads the problem again with one more candidate, whose id it gives.
    fn add(&mut self, position: [f64; 2], fields: [(&str, Option<f64>); 2]) -> Result<String, InputError> {
        let instance = &self.filed.instance;
        let [x, y] = match instance.space {
            Space::Streets(_) => position,
            Space::Points(_) => Placing::of(instance).place(Some(position)).unwrap_or(position),
            _ => return Err(InputError::new("a candidate can be added only on `points` or `streets`")),
        };
        let rows = input::SiteFinder::new(instance);
        let id = (1..)
            .map(|number| format!("New site {number}"))
            .find(|id| rows.find(id).is_none())
            .unwrap_or_default();
        let fields = fields.into_iter().filter_map(|(field, value)| Some((field, value?)));
        let document = Arc::make_mut(&mut self.document);
        document.add_candidate(&id, &[("x", x), ("y", y)].into_iter().chain(fields).collect::<Vec<_>>());
        self.filed = document.load()?.into_problems().swap_remove(0);
        let (instance, site) = (&self.filed.instance, input::site_rows(&self.filed, &[&id])?[0]);
        if let Space::Streets(streets) = &instance.space
            && streets.nodes[instance.sites.locations[site as usize] as usize].is_none()
        {
            return Err(InputError::new("that spot is too far from any street"));
        }
        (self.study, self.best) = (Study::new(self.filed.clone()), None);
        self.edits.iter().filter_map(edit_of).try_for_each(|edit| self.study.edit(edit))?;
        Ok(id)
    }

    /// A problem file whose optimum is the value of the plan in hand. Unless that is proved best, it fixes the sites.
    pub fn problem_file(&self, own: &Appraisal) -> Result<String, InputError> {
        let (problem, mut document) = (self.problem(), Document::clone(&self.document));
        for edit in &self.edits {
            match *edit {
                Action::Place(count) => document.set("place", count as f64),
                Action::Radius(radius) => document.set("radius", radius),
                Action::Budget(budget) => document.set_budget(budget),
                _ => {}
            }
        }
        let ids = |sites: Vec<u32>| sites.into_iter().map(|site| problem.instance.site_id(site).into_owned());
        for ((kind, mut filed), now) in
            ["require", "forbid"].into_iter().zip(ruled(&self.filed)).zip(ruled(problem))
        {
            if !filed.is_subset(&now) {
                document.lift(kind);
                filed.clear();
            }
            document.add_sites(kind, ids(now.difference(&filed).copied().collect()));
        }
        let outcome = own.beside(self.best.as_ref());
        let (Some(plan), Some(value), Status::Optimal | Status::Feasible) =
            (&outcome.placement, outcome.value, outcome.status)
        else {
            return Err(InputError::new(
                "this plan breaks a rule, so no problem file has its value; mend it or find the best plan",
            ));
        };
        if outcome.status == Status::Feasible {
            if problem.has_periods() || problem.seeks_least_regret() {
                let cause = "a problem file cannot fix a plan of your own under `periods` or `regret`; find the best plan first";
                return Err(InputError::new(cause));
            }
            // Each existing site that closes is replaced on top of `place`.
            document.set("place", (plan.sites.len() - problem.existing.len()) as f64);
            document.add_sites("require", ids(plan.sites.clone()));
        }
        if own.note.is_none() {
            document.set("expect", value);
        }
        Ok(document.text())
    }
}
