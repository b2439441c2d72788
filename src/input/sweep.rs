//! `sweep`: the settings of `place` and `radius` to solve for.

use super::context::Context;
use super::fields::one_or_more;
use super::limits::SWEEP_PROBLEMS;
use super::number::Range;
use super::yaml::{Node, Value};
use crate::model::Setting;
use crate::model::number::{TOLERANCE, show};

pub const KEYS: [&str; 2] = ["place", "radius"];
pub const RANGE_KEYS: [&str; 3] = ["from", "to", "step"];

/// What a sweep adds to a problem's name: nothing, `[place=3]` or `[place=3,radius=500]`.
pub fn setting_suffix(setting: &Setting) -> String {
    let place = setting.place.map(|place| format!("place={place}"));
    let radius = setting.radius.map(|radius| format!("radius={}", show(radius)));
    let parts: Vec<String> = place.into_iter().chain(radius).collect();
    if parts.is_empty() { String::new() } else { format!("[{}]", parts.join(",")) }
}

/// Every combination, with the radius changing fastest.
pub fn read(context: &mut Context, node: &Node, least_place: usize) -> Option<Vec<Setting>> {
    let fields = context.fields(node, "sweep", &KEYS)?;
    if !fields.has("place") && !fields.has("radius") {
        return context.refuse(node, "`sweep` needs `place`, `radius` or both");
    }
    let mut axis = |key| match fields.get(key) {
        Some(node) => Some(values(context, node, key, least_place)?.into_iter().map(Some).collect()),
        None => Some(vec![None]),
    };
    let (places, radii) = (axis("place"), axis("radius"));
    let (places, radii) = (places?, radii?);
    if places.len() * radii.len() > SWEEP_PROBLEMS {
        return too_long(context, node);
    }
    let settings = |&place: &Option<f64>| {
        radii.iter().map(move |&radius| Setting { place: place.map(|count| count as usize), radius })
    };
    Some(places.iter().flat_map(settings).collect())
}

fn too_long<T>(context: &mut Context, node: &Node) -> Option<T> {
    context.refuse(node, format!("`sweep` makes more problems than the limit of {SWEEP_PROBLEMS}"))
}

fn values(context: &mut Context, node: &Node, key: &str, least_place: usize) -> Option<Vec<f64>> {
    let value = |context: &mut Context, node: &Node, name: &str, least: usize| match key {
        "place" => context.count(node, name, least).map(|count| count as f64),
        _ => context.number(node, name, Range::NotNegative),
    };
    let values: Vec<f64> = if let Value::Map(_) = node.value {
        let range = context.fields(node, key, &RANGE_KEYS)?;
        let (Some(from), Some(to)) = (range.get("from"), range.get("to")) else {
            return context.refuse(node, format!("a range of `{key}` needs `from` and `to`"));
        };
        let (from, to) = (value(context, from, "from", least_place)?, value(context, to, "to", least_place)?);
        let step = range.get("step").map_or(Some(1.0), |step| value(context, step, "step", 1))?;
        if from > to || step == 0.0 {
            return context
                .refuse(node, format!("a range of `{key}` needs `from` at most `to`, and a `step` above 0"));
        }
        let steps = ((to - from) / step + TOLERANCE).floor();
        if steps >= SWEEP_PROBLEMS as f64 {
            return too_long(context, node);
        }
        (0..=steps as usize).map(|taken| without_dust(from + taken as f64 * step)).collect()
    } else {
        let read: Vec<_> =
            one_or_more(node).iter().map(|item| value(context, item, key, least_place)).collect();
        read.into_iter().collect::<Option<_>>()?
    };
    let mut sorted = values.clone();
    sorted.sort_by(f64::total_cmp);
    match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => {
            context.refuse(node, format!("`sweep` gives `{key}` the value {} twice", show(pair[0])))
        }
        None if values.is_empty() => context.refuse(node, format!("`sweep` gives `{key}` no values")),
        None => Some(values),
    }
}

/// Rounds to 15 digits, so that three steps of 0.1 are named 0.3.
fn without_dust(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}
