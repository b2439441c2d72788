//! Changes to a problem that has been read, held to what its file could have said.

use std::path::Path;

use super::context::Context;
use super::number::Range;
use super::{InputError, Room, aim, site_rows, unreachable};
use crate::model::{Place, Problem, Rule};

/// A change to a [`Study`](crate::Study).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Edit<'a> {
    /// Choose exactly this many new sites.
    Place(usize),
    /// Replace the problem's `radius`.
    Radius(f64),
    /// Replace every `budget`.
    Budget(f64),
    /// Choose the site with this id, even if it was forbidden.
    Require(&'a str),
    /// Do not choose the site with this id, even if it was required.
    Forbid(&'a str),
    /// Neither require nor forbid the site with this id.
    Free(&'a str),
}

pub fn edited(problem: &Problem, edit: Edit) -> Result<Problem, InputError> {
    let (objective, mut context) = (problem.objective(), Context::new(Path::new(""), "", Room::Checked));
    let least = objective.descriptor().least_place;
    let mut edited = Problem { expect: None, ..problem.clone() };
    match edit {
        Edit::Place(count) if count < least => {
            context.error(0, format!("`place` must be at least {least} for `{objective}`"));
        }
        Edit::Radius(_) if !objective.takes("radius") => {
            context.error(0, format!("`radius` has no meaning for `{objective}`"));
        }
        Edit::Radius(number) | Edit::Budget(number) if Range::NotNegative.check(number).is_err() => {
            let key = if let Edit::Radius(_) = edit { "radius" } else { "budget" };
            let wanted = Range::NotNegative.check(number).err().unwrap_or_default();
            context.error(0, format!("`{key}` must be {wanted}, but is `{number}`"));
        }
        Edit::Place(count) => edited.place = Place::exactly(count),
        Edit::Budget(budget) => edited.set_budget(budget),
        Edit::Radius(radius) => {
            edited = Problem { radius: Some(radius), skipped: None, ..edited.of_everyone() };
            if edited.skips {
                unreachable::skip(&mut context, std::slice::from_mut(&mut edited));
            }
            aim::settle_aversion(&mut context, 0, &mut edited);
        }
        Edit::Require(id) | Edit::Forbid(id) | Edit::Free(id) => {
            let named = site_rows(problem, &[id])?;
            edited.rules.retain_mut(|rule| {
                let (Rule::Require(sites) | Rule::Forbid(sites)) = rule else { return true };
                sites.retain(|site| !named.contains(site));
                !sites.is_empty()
            });
            edited.rules.extend(match edit {
                Edit::Require(_) => Some(Rule::Require(named)),
                Edit::Forbid(_) => Some(Rule::Forbid(named)),
                _ => None,
            });
        }
    }
    context.finish(Some(edited))
}
