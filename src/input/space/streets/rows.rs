//! Where the rows of the tables join the streets, and what is said of those that cannot.

use std::collections::HashMap;

use super::map::{Map, Segment, position_key};
use super::pieces::Pieces;
use super::profile::Kind;
use super::snap::{Index, Spot};
use super::splice::SAME_SPOT;
use crate::input::context::Context;
use crate::input::error::{counted, quote, quote_all};
use crate::input::space::Listed;
use crate::input::table::Table;
use crate::model::number::show;

/// The metres that a street may lie out to sea, where the coast is roughly drawn, and still be reached from the land.
const SHALLOWS: f64 = 10.0;

/// All that decides where a point joins.
pub struct Ground<'a> {
    pub map: &'a Map,
    pub streets: &'a Index<'a>,
    /// It has the land on its left.
    pub coast: &'a Index<'a>,
    pub pieces: &'a Pieces,
    /// By vertex.
    pub degrees: &'a [u32],
}

impl Ground<'_> {
    /// Whether one can step on the street there. A bridge that leads nowhere further ends on the ground.
    fn is_ordinary(&self, spot: &Spot) -> bool {
        let Segment { ends, metres, kind, .. } = self.map.segments[spot.segment];
        let is_dead_end = |side: usize, away: f64| away < SAME_SPOT && self.degrees[ends[side] as usize] == 1;
        match kind {
            Kind::Road | Kind::Path => true,
            Kind::OffGround => is_dead_end(0, spot.along) || is_dead_end(1, metres - spot.along),
            Kind::Motorway | Kind::Passage => false,
        }
    }

    fn spot(&self, position: [f64; 2], limit: f64) -> Option<Spot> {
        let kind = |spot: &Spot| self.map.segments[spot.segment].kind;
        let is_kept = |spot: &Spot| self.pieces.keeps(spot.segment) && kind(spot) != Kind::Passage;
        let is_dry = |spot: &Spot| {
            self.coast.crossings([position, spot.position()]).all(|crossing| crossing.left > -SHALLOWS)
        };
        let nearest = |suits: &dyn Fn(&Spot) -> bool| {
            let any = self.streets.nearest(position, limit, |spot| suits(spot) && is_dry(spot))?;
            let is_ordinary = |spot: &Spot| self.is_ordinary(spot);
            let ordinary = || {
                self.streets.nearest(position, limit, |spot| is_ordinary(spot) && suits(spot) && is_dry(spot))
            };
            Some(any).filter(is_ordinary).or_else(ordinary).or(Some(any))
        };
        nearest(&is_kept).or_else(|| {
            // However few its streets, an island has no others.
            let scrap = nearest(&|spot| {
                self.pieces.of_segment[spot.segment].is_some() && kind(spot) != Kind::Passage
            })?;
            (!is_dry(&self.streets.nearest(position, f64::INFINITY, is_kept)?)).then_some(scrap)
        })
    }
}

/// The distinct coordinates of the rows.
pub struct Places {
    pub positions: Vec<[f64; 2]>,
    /// `None` for a place that is too far from any street.
    pub spots: Vec<Option<Spot>>,
    /// Locations are the rows of each table in turn.
    pub of_location: Vec<u32>,
    pub of_stop: Vec<u32>,
    has_coast: bool,
}

impl Places {
    /// With the places of any `stops` after those of the rows.
    pub fn snap(ground: &Ground, [rows, stops]: [&[[f64; 2]]; 2], limit: f64) -> Self {
        let (mut numbers, mut positions) = (HashMap::new(), Vec::new());
        let mut place = |&position: &[f64; 2]| {
            *numbers.entry(position_key(position)).or_insert_with(|| {
                positions.push(position);
                positions.len() as u32 - 1
            })
        };
        let [of_location, of_stop] = [rows, stops].map(|all| all.iter().map(&mut place).collect());
        let spots = positions.iter().map(|&position| ground.spot(position, limit)).collect();
        Self { positions, spots, of_location, of_stop, has_coast: !ground.coast.is_empty() }
    }

    /// Notes the longest leg, and names the rows that are too far to join. That all are is an error.
    pub fn report(
        &self,
        context: &mut Context,
        label: &str,
        listed: &Listed,
        map: &Map,
        limit: f64,
    ) -> Option<()> {
        let shore = if self.has_coast { " on the same side of the sea" } else { "" };
        let too_far = format!("more than {} m from any usable street{shore}", show(limit));
        let mut spots = self.of_location.iter().map(|&place| self.spots[place as usize]);
        if !self.of_location.is_empty() && spots.clone().all(|spot| spot.is_none()) {
            return context.refuse_in(
                label,
                0,
                format!("all points lie outside the map, {too_far}: {}", self.whereabouts(map)),
            );
        }
        let (mut longest, mut stranded_count) = (None::<(f64, &Table, usize)>, 0);
        for (noun, table) in [
            ("site", &listed.sites),
            ("demand point", &listed.demand),
            ("rival", &listed.rivals),
            ("existing site", &listed.existing),
            ("plant", &listed.plants),
            ("destination", &listed.destinations),
            ("site", &listed.more_sites),
        ] {
            let Some(table) = table else { continue };
            let mut stranded = Vec::new();
            for (row, spot) in (0..table.len()).zip(&mut spots) {
                match spot {
                    Some(Spot { leg, .. }) if longest.is_none_or(|(most, ..)| leg > most) => {
                        longest = Some((leg, table, row))
                    }
                    Some(_) => {}
                    None => stranded.push(table.id(row)),
                }
            }
            if !stranded.is_empty() {
                let (rows, ids) = (counted(stranded.len(), noun), quote_all(stranded.iter().map(|id| &**id)));
                let remedy = "raise `snap`, or use a wider map";
                context.warn(
                    table.label(),
                    0,
                    format!("no trip starts or ends at {rows}, {too_far}: {ids}; {remedy}"),
                );
                stranded_count += stranded.len();
            }
        }
        let joined = counted(self.of_location.len() - stranded_count, "row");
        context.note(
            label,
            format!("{joined} joined, and {stranded_count} too far to join (over {} m)", show(limit)),
        );
        if let Some((metres, table, row)) = longest {
            context.note(
                label,
                format!("the longest leg to a street is {metres:.0} m, from {}", quote(&table.id(row))),
            );
        }
        Some(())
    }

    fn whereabouts(&self, map: &Map) -> String {
        let span = |axis: usize| {
            let all =
                map.segments.iter().flat_map(|segment| map.ends(segment)).map(|position| position[axis]);
            all.clone().fold(f64::MAX, f64::min)..=all.fold(f64::MIN, f64::max)
        };
        let ([x, y], across, up) = (self.positions[0], span(0), span(1));
        let remedy = match (across.contains(&x) && up.contains(&y), across.contains(&y) && up.contains(&x)) {
            (true, _) => "raise `snap`",
            (false, true) => "`x` and `y` look swapped",
            (false, false) => "is it the right map?",
        };
        let [across, up] = [across, up].map(|span| format!("{:.3} to {:.3}", span.start(), span.end()));
        format!(
            "the streets span longitudes {across} and latitudes {up}, and the first point is at ({x}, {y}); {remedy}"
        )
    }
}
