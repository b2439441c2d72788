//! A grid's rows as the problem file writes them, refusing the ways in which YAML would spoil them.

use super::grid::parse;
use super::legend::{Legend, Symbol};
use crate::input::context::Context;
use crate::input::yaml::{Node, Style, Value};
use crate::model::Grid;

pub fn read(context: &mut Context, node: &Node, legend: &Legend) -> Option<Grid> {
    let label = context.label.clone();
    let starts_its_line = |start: u32| context.source[..start as usize].trim_end_matches(' ').ends_with('\n');
    let items = match &node.value {
        Value::Scalar(text, Style::Block) => {
            return parse(context, &label, (node.line + 1..).zip(text.lines()), legend);
        }
        Value::Scalar(text, Style::Quoted) => {
            return parse(context, &label, text.lines().map(|row| (node.line, row)), legend);
        }
        Value::Scalar(text, Style::Plain(start)) if !text.is_empty() && !starts_its_line(*start) => {
            std::slice::from_ref(node)
        }
        Value::List(items) => items,
        Value::Scalar(..) => {
            let cause = "write `|` after the colon and the rows below it; otherwise YAML joins the rows into one line and drops those that start with `#`";
            return context.refuse(node, cause);
        }
        Value::Map(_) => return context.mismatch(node, "rows", "a `|` block or a list"),
    };
    let rows: Vec<_> = (1..)
        .zip(items)
        .map(|(number, item)| Some((item.line, listed_row(context, item, number, legend)?)))
        .collect();
    let rows: Vec<(usize, String)> = rows.into_iter().collect::<Option<_>>()?;
    let grid = parse(context, &label, rows.iter().map(|(line, row)| (*line, row.as_str())), legend)?;
    if let Some(line) = swallowed_row(context.source, items, grid.columns, legend) {
        let cause =
            "a row is lost at `#`, which starts a comment in YAML; put quotes around it, or use a `|` block";
        context.error_in(&label, line, cause);
    }
    Some(grid)
}

/// The line of a comment that is really a row. In a list in brackets, such a row leaves no empty item behind.
fn swallowed_row(source: &str, items: &[Node], width: usize, legend: &Legend) -> Option<usize> {
    let lines: Vec<&str> = source.lines().map(str::trim).collect();
    let (first, last) = (items.first()?.line.checked_sub(1)?, items.last()?.line);
    if lines.get(first)?.starts_with("- ") {
        return None;
    }
    let is_comment = |line: &&&str| line.starts_with('#');
    let above = lines[..first].iter().rev().take_while(is_comment).count();
    let opened = first
        .checked_sub(above + 1)
        .is_some_and(|before| lines[before].contains('[') && !lines[before].contains(']'));
    let start = if opened { first - above - 1 } else { first };
    let count =
        |bracket| lines.get(start..last).into_iter().flatten().flat_map(|line| line.matches(bracket)).count();
    // A comment after the closing bracket is only a comment.
    let end = if count('[') > count(']') {
        last + lines.iter().skip(last).take_while(is_comment).count()
    } else {
        last - 1
    };
    let is_row = |&index: &usize| {
        let line = lines[index];
        let comment = if line.starts_with('#') { Some(line) } else { line.find(" #").map(|at| &line[at..]) };
        comment.and_then(|text| text.split(',').next()).is_some_and(|text| {
            let cells = text.chars().map(|symbol| legend.get(symbol)).filter(|symbol| *symbol != Symbol::Gap);
            cells.clone().count() == width && cells.into_iter().all(|symbol| symbol != Symbol::Unknown)
        })
    };
    (start..end.min(lines.len())).find(is_row).map(|index| index + 1)
}

fn listed_row(context: &mut Context, node: &Node, number: usize, legend: &Legend) -> Option<String> {
    let cause = match &node.value {
        Value::Scalar(text, Style::Plain(start))
            if is_cut_short(&context.source[*start as usize + text.len()..], legend) =>
        {
            "is cut short at `#`, which starts a comment in YAML; put quotes around it, or use a `|` block"
        }
        Value::Scalar(text, _) if text.trim().is_empty() => {
            "is empty; put quotes around a row that starts with `#`"
        }
        Value::Scalar(text, style) if *style != Style::Folded => return Some(text.to_string()),
        Value::List(cells)
            if !cells.is_empty()
                && cells.iter().all(|cell| cell.scalar().is_some_and(|text| text.chars().count() == 1)) =>
        {
            return cells.iter().map(Node::scalar).collect();
        }
        _ => "must be one line of symbols",
    };
    context.refuse(node, format!("row {number} {cause}"))
}

/// Whether what follows a bare row on its line is more cells behind a `#`, and not a remark in words.
fn is_cut_short(after: &str, legend: &Legend) -> bool {
    let rest = after
        .trim_start_matches([' ', '\t'])
        .strip_prefix('#')
        .map(|rest| rest.lines().next().unwrap_or_default());
    let first_word = rest.map(|rest| rest.split_whitespace().next().unwrap_or_default());
    first_word
        .is_some_and(|word| word.chars().all(|symbol| symbol == '#' || legend.get(symbol) != Symbol::Unknown))
}
