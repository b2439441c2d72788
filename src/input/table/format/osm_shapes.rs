//! Where an element of OpenStreetMap stands.

use std::collections::HashMap;

use crate::input::error::Fault;
use crate::input::osm::{Element, Extract, Member, MemberKind};
use crate::input::table::Shape;
use crate::input::table::shape::{Geometry, Position, Ring, centre_of_length};

/// What an element is made of.
pub struct Place {
    /// Those of a relation.
    members: Vec<Member>,
    /// Those of a way.
    nodes: Vec<i64>,
    /// As the file gives it.
    centre: Option<Position>,
}

impl Place {
    /// `None` for a relation that is no place, such as a bus route.
    pub fn of(element: &Element) -> Option<Self> {
        let (members, nodes, centre) = match *element {
            Element::Node { position, .. } => (&[][..], &[][..], Some(position)),
            Element::Way { nodes, centre, .. } => (&[][..], nodes, centre),
            Element::Relation { members, centre, tags, .. } => {
                let is_area = matches!(tags.get("type"), Some("multipolygon" | "site" | "building"));
                (is_area || centre.is_some()).then_some((members, &[][..], centre))?
            }
        };
        Some(Self { members: members.to_vec(), nodes: nodes.to_vec(), centre })
    }

    fn ids(&self, kind: MemberKind) -> impl Iterator<Item = i64> {
        self.members.iter().filter(move |member| member.kind == kind).map(|member| member.id)
    }
}

pub fn shapes(extract: &Extract, places: &[Place]) -> Result<Vec<Shape>, Fault> {
    let mut ways: HashMap<i64, Vec<i64>> =
        places.iter().flat_map(|place| place.ids(MemberKind::Way)).map(|id| (id, Vec::new())).collect();
    if !ways.is_empty() {
        extract.elements(|element| {
            if let Element::Way { id, nodes, .. } = element {
                ways.entry(id).and_modify(|known| *known = nodes.to_vec());
            }
            Ok(())
        })?;
    }
    let own = places.iter().flat_map(|place| place.ids(MemberKind::Node).chain(place.nodes.iter().copied()));
    let mut ids: Vec<i64> = own.chain(ways.values().flatten().copied()).collect();
    ids.sort_unstable();
    ids.dedup();
    let positions = if ids.is_empty() { Vec::new() } else { extract.positions(&ids)? };
    let line = |nodes: &[i64]| -> Vec<Position> {
        nodes.iter().filter_map(|id| positions[ids.binary_search(id).ok()?]).collect()
    };
    let shape = |place: &Place| {
        let own = line(&place.nodes);
        // A download may have a few of an element's nodes by chance, and then its own centre is the better.
        let mut is_whole = own.len() == place.nodes.len();
        let mut lines = [vec![own], Vec::new()];
        for member in &place.members {
            let nodes = match member.kind {
                MemberKind::Node => std::slice::from_ref(&member.id),
                MemberKind::Way => &ways[&member.id],
                MemberKind::Relation => continue,
            };
            let vertices = if member.line.is_empty() { line(nodes) } else { member.line.clone() };
            is_whole &= vertices.len() >= nodes.len().max(1);
            lines[usize::from(member.role == "inner")].push(vertices);
        }
        let is_closed_way = place.nodes.len() > 1 && place.nodes.first() == place.nodes.last();
        let stated = place.centre.map(Shape::Point);
        let found =
            stated.clone().filter(|_| !is_whole).or_else(|| outlined(lines, is_closed_way)).or(stated);
        found.unwrap_or_else(|| Geometry::default().shape())
    };
    Ok(places.iter().map(shape).collect())
}

/// The area within the outer lines and without the inner ones. Where the outer ones close no ring, their middle.
fn outlined(lines: [Vec<Vec<Position>>; 2], is_closed: bool) -> Option<Shape> {
    let [outer, inner] = lines.map(joined);
    let is_ring = |line: &&Vec<Position>| is_closed || (line.len() > 3 && line.first() == line.last());
    let rings = |lines: &[Vec<Position>], is_hole| {
        lines.iter().filter(is_ring).map(|line| Ring { vertices: line.clone(), is_hole }).collect::<Vec<_>>()
    };
    let mut all = rings(&outer, false);
    if all.is_empty() {
        return centre_of_length(&outer).or_else(|| centre_of_length(&inner)).map(Shape::Point);
    }
    all.extend(rings(&inner, true));
    Some(Geometry { rings: all, ..Geometry::default() }.shape()).filter(|shape| shape.position().is_some())
}

/// The ways of a ring may come in any order, and run either way.
fn joined(mut lines: Vec<Vec<Position>>) -> Vec<Vec<Position>> {
    let key = |position: &Position| position.map(f64::to_bits);
    let mut by_end: HashMap<_, Vec<usize>> = HashMap::new();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| line.first() != line.last()) {
        [&line[0], &line[line.len() - 1]]
            .into_iter()
            .for_each(|end| by_end.entry(key(end)).or_default().push(at));
    }
    let mut whole = Vec::new();
    for at in 0..lines.len() {
        let mut line = std::mem::take(&mut lines[at]);
        while let Some(&end) = line.last().filter(|&end| *end != line[0])
            && let Some(next) = by_end.get_mut(&key(&end)).and_then(Vec::pop)
        {
            let mut next = std::mem::take(&mut lines[next]);
            if next.first() != Some(&end) {
                next.reverse();
            }
            line.extend(next.into_iter().skip(1));
        }
        whole.extend(Some(line).filter(|line| !line.is_empty()));
    }
    whole
}
