//! Problems that are valid but look like mistakes.
//!
//! Where another reading would change the answer, the problem is refused, with the line to add for each reading.
//! A warning is only for an answer that is right however the input was meant.
//!
//! What a person typed into the problem file is taken to be meant; most of this is about what programs do to data.

mod columns;
mod ids;
mod matrix;
mod money;
mod points;
mod radius;
mod weightless;

pub use columns::{empty_cells, of_columns, of_edges};
pub use radius::{of_radius, radius_warning};

use super::context::Context;
use super::description::{Description, SitesValue, TableValue};
use crate::model::number::{LARGEST_EXACT, show};
use crate::model::{Column, Graph, Problem, Rounding, Space};

pub fn raise(context: &mut Context, description: &Description, problem: &Problem) {
    let (instance, label) = (&problem.instance, context.label.clone());
    let text = |path: std::path::PathBuf| path.display().to_string();
    match &instance.space {
        Space::Grid(_) | Space::Streets(_) => {}
        Space::Graph(graph) => {
            if let Some(file) = description.graph.get().and_then(|keys| keys.source.path(context)) {
                of_graph(context, &text(file), graph);
            }
        }
        Space::Points(_) if context.data_files.is_empty() && context.data.is_empty() => {}
        Space::Points(points) => {
            let is_stated = description.points.get().is_some_and(|keys| keys.metric.has())
                || matches!(points.rounding.rule, Rounding::TsplibNearest | Rounding::TsplibUp);
            points::raise(context, instance, points, is_stated);
        }
        Space::Matrix(matrix) => {
            if let Some((file, keys)) =
                description.matrix.get().and_then(|keys| Some((keys.source.path(context)?, keys)))
            {
                matrix::raise(context, &text(file), matrix, keys, problem.objective());
            }
        }
    }
    // Costs that the problem file lists were typed beside its other numbers.
    let are_filed = matches!(description.sites.get(), Some(SitesValue::Table(table)) if matches!(**table, TableValue::Filed(_)))
        || description.points.get().is_some_and(|keys| keys.source.file.has());
    match money::doubt(problem) {
        Some(doubt)
            if are_filed && !description.rate.has() && problem.instance.sites.cost != Column::Same(1.0) =>
        {
            context.error(description.opening_costs.line, format!("{doubt}, or if it is 1, add `rate: 1`"));
        }
        doubt => doubt.into_iter().for_each(|doubt| context.warn(&label, 0, doubt)),
    }
    of_tables(problem).into_iter().for_each(|doubt| context.warn(&label, 0, doubt));
}

fn of_tables(problem: &Problem) -> Vec<String> {
    let (instance, mut doubts) = (&problem.instance, Vec::new());
    if problem.objective().takes("sources") && instance.sources.is_empty() {
        doubts.push("there is no source, so nothing floods".to_owned());
    }
    let columns = [
        ("weights", &instance.demand.weight, instance.demand.len()),
        ("costs", &instance.sites.cost, instance.sites.len()),
    ];
    for (name, column, rows) in columns {
        let values = column.values();
        if values.iter().sum::<f64>() * (rows / values.len().max(1)) as f64 > LARGEST_EXACT {
            doubts.push(format!(
                "the {name} add up to more than 2^53, where sums are rounded; use a larger unit"
            ));
        }
    }
    doubts.extend(weightless::doubt(problem));
    doubts
}

fn of_graph(context: &mut Context, file: &str, graph: &Graph) {
    ids::raise(context, file, &graph.ids);
    let lengths = graph.edges.iter().map(|edge| edge.2);
    if graph.edges.len() > 2 && lengths.clone().all(|length| length == 0.0) {
        let remedy = "name the right column with `columns: {length: …}`, and save it with its decimals";
        context.doubt(file, 0, "0", format!("every distance is 0, as all lengths are; {remedy}"));
    }
    if let Some((marker, next)) = marker_among(lengths.clone(), lengths.fold(0.0, f64::max)) {
        let (marker, next) = (show(marker), show(next));
        let remedy =
            format!("if it closes the street, add `where: {{length: {{below: {marker}}}}}` beside `file`");
        context.doubt(
            file,
            0,
            &marker,
            format!("a length is {marker}, and the next longest {next}; {remedy}"),
        );
    }
}

/// The number that stands for "no route" among these distances, if one seems to, and the largest real one.
fn marker_among(distances: impl Iterator<Item = f64> + Clone, largest: f64) -> Option<(f64, f64)> {
    /// How many times the largest real distance a usual marker is, and any other number.
    const GAPS: [f64; 2] = [5.0, 10_000.0];
    /// Below a million, a distance far above the rest may be real.
    const LEAST_UNUSUAL: f64 = 1e6;
    let below = |limit: f64| distances.clone().filter(move |&distance| distance < limit).fold(0.0, f64::max);
    let gap = match is_usual_marker(largest) {
        true => GAPS[0],
        false if largest >= LEAST_UNUSUAL => GAPS[1],
        false => return None,
    };
    // One file may have two markers, as for no road and no bus.
    let next = Some(below(largest)).map(|next| if is_usual_marker(next) { below(next) } else { next })?;
    (next > 0.0 && largest >= gap * next).then_some((largest, next))
}

/// All nines, a power of ten, or the largest integer of 16 or 32 bits, perhaps scaled to another unit.
fn is_usual_marker(number: f64) -> bool {
    let digits = show(number).replace('.', "");
    // The last two are the 32-bit limits in minutes, from seconds.
    let limits = ["32767", "65535", "214748364", "429496729", "3579139", "7158278"];
    (number >= 999.0 && digits.bytes().all(|digit| digit == b'9'))
        || (number >= 1e4 && digits.trim_end_matches('0') == "1")
        || (number >= 1e4 && limits.iter().any(|limit| digits.starts_with(limit)))
}
