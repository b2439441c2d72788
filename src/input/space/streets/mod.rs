//! `streets`: a map of streets, with the rows of both tables spliced in.
//!
//! The usable ways of an [`extract`] or lines of a [`layer`] become segments ([`map`]), which fall into [`pieces`].
//! Each place finds its spot on a sizeable one ([`rows`]) and is joined in there ([`splice`]). What is left once the
//! [`turns`] are restricted and most junctions are taken out ([`contract`]) is the [`network`] that searches run on.
//! With a timetable, its stops are places too, and [`transit`] finds the trips.

mod attributes;
mod classes;
mod contract;
mod extract;
mod layer;
mod map;
mod network;
mod noding;
mod oneway;
mod pieces;
mod profile;
mod restriction;
mod rows;
mod settings;
mod snap;
mod speed;
mod splice;
mod transit;
mod turns;

use std::sync::Arc;

use super::{Listed, Placed, points};
use crate::input::context::Context;
use crate::input::description::{Direction, Key, StreetsKeys, Text};
use crate::input::error::counted;
use crate::input::osm::Extract;
use crate::input::table::Layer;
use crate::model::{Instance, Objective, Points, Space, Streets, Transit};
use map::Map;
use pieces::Pieces;
use profile::Kind;
use rows::{Ground, Places};
use settings::Settings;
use snap::Index;
use transit::{Feeds, Router};

/// What the graphs and the index of the streets take for each segment, roughly.
const BYTES_PER_SEGMENT: usize = 200;

pub fn read(
    context: &mut Context,
    key: &Key<StreetsKeys>,
    unit: &Key<Text>,
    objective: Option<Objective>,
    listed: &Listed,
) -> Option<Placed> {
    let (keys, errors_before) = (key.get()?, context.error_count());
    let settings = Settings::read(context, keys, unit);
    let needs_demand = listed.sites.is_none() || objective.is_some_and(Objective::serves_demand);
    if needs_demand && listed.demand.is_none() && !listed.incomplete {
        context
            .error(key.line, "`streets` needs a `demand` table, with longitude as `x` and latitude as `y`");
    }
    if !keys.source.file.has() {
        return context
            .refuse(key.line, "`streets` needs a `file`: an OpenStreetMap extract, or a layer of lines");
    }
    listed.tables().for_each(|table| table.check_degrees(context));
    let (Points { ids, coordinates, .. }, sites, demand, others) = points::of_tables(context, listed);
    let avoided = keys.avoid.get().and_then(|layer| Layer::read(context, layer));
    let feeds = Feeds::read(context, &keys.transit, settings.off_street);
    let file = keys.source.open(context)?;
    // A large map takes a while, and with a fault in the keys or the rows it would only be misread.
    if listed.incomplete || context.error_count() > errors_before {
        return None;
    }
    let label = file.label.clone();
    let is_extract = Extract::is_named(&label);
    let [mut map, coast] = match is_extract {
        true => extract::read(context, file, keys, &settings)?,
        false => [layer::read(context, file, keys, &settings)?, Map::default()],
    };
    context.need(&label, map.segments.len() + coast.segments.len(), BYTES_PER_SEGMENT)?;
    let index = Index::new(&map);
    let mut pieces = Pieces::find(&map, &index, &settings);
    if !is_extract && !keys.crossings.has() {
        layer::refuse_doubtful_crossings(context, &label, &map, &index, &pieces)?;
    }
    let (coast, degrees) = (&Index::new(&coast), &map.degrees());
    let ground = Ground { map: &map, streets: &index, coast, pieces: &pieces, degrees };
    let stops: Vec<_> =
        feeds.iter().flat_map(|feeds| &feeds.timetable.stops).map(|stop| stop.position).collect();
    let places = Places::snap(&ground, [&coordinates, &stops], settings.snap);
    drop(index);
    places.spots.iter().flatten().for_each(|spot| pieces.keep(spot.segment));
    report_pieces(context, &label, &map, &pieces, &settings)?;
    places.report(context, &label, listed, &map, settings.snap)?;
    if let Some(feeds) = &feeds {
        let is_joined: Vec<bool> =
            places.of_stop.iter().map(|&place| places.spots[place as usize].is_some()).collect();
        feeds.report(context, &is_joined, settings.snap)?;
    }
    if let Some(layer) = avoided {
        close(context, &label, &mut map, &layer)?;
    }
    let (network, nodes) = network::build(&map, &places.positions, &places.spots, &settings);
    let node = |&place: &u32| places.spots[place as usize].map(|_| nodes[place as usize]);
    let [nodes, stops] =
        [&places.of_location, &places.of_stop].map(|all| all.iter().map(node).collect::<Vec<_>>());
    let transit = feeds.map(|feeds| {
        let is_inward = settings.direction == Direction::Inward;
        Arc::new(Router::new(feeds, &network, [&nodes, &stops], settings.unit.size, is_inward))
            as Arc<dyn Transit>
    });
    let drawn =
        |segment: usize| map.ends(&map.segments[segment]).map(|end| end.map(|degrees| degrees as f32));
    let streets = Streets {
        ids,
        coordinates,
        nodes,
        transit,
        network: Arc::new(network),
        unit: settings.unit.name,
        rounding: settings.rounding,
        segments: (0..map.segments.len()).filter(|&segment| pieces.keeps(segment)).map(drawn).collect(),
    };
    Some((Instance::new(Space::Streets(streets), sites, demand), others))
}

/// Closes the segments that touch the layer. The rows have joined by now, so none moves to another street.
fn close(context: &mut Context, label: &str, map: &mut Map, layer: &Layer) -> Option<()> {
    let touches = layer.touches(context, &map.vertices, map.segments.iter().map(|segment| segment.ends))?;
    let (mut count, mut metres) = (0, 0.0);
    for (segment, _) in map.segments.iter_mut().zip(touches).filter(|segment| segment.1) {
        (segment.speeds, count, metres) = ([0.0; 2], count + 1, metres + segment.metres);
    }
    context
        .note(label, format!("`avoid` closes {}, or {:.1} km", counted(count, "segment"), metres / 1000.0));
    if count == 0 {
        context.warn(layer.frame.origin.label(), 0, "no street touches a polygon, so `avoid` closes none");
    }
    Some(())
}

fn report_pieces(
    context: &mut Context,
    label: &str,
    map: &Map,
    pieces: &Pieces,
    settings: &Settings,
) -> Option<()> {
    let count = pieces.kept().count();
    if count == 0 {
        let cause =
            format!("there is no usable street for travel {}: none has a way back", settings.manner());
        return context.refuse_in(label, 0, cause);
    }
    let streets = map.segments.iter().filter(|segment| segment.kind != Kind::Passage);
    let (whole, kept) = (streets.map(|segment| segment.metres).sum::<f64>(), pieces.kept().sum::<f64>());
    let [kept, dropped] = [kept, (whole - kept).max(0.0)].map(|metres| format!("{:.1} km", metres / 1000.0));
    context.note(
        label,
        format!("{kept} of streets kept, and {dropped} dropped for want of a way there and back"),
    );
    if count > 1 {
        context
            .note(label, format!("they are in {count} pieces, with no way there and back between any two"));
    }
    Some(())
}
