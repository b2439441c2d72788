//! `--geopackage`: a plan as files for a GIS. They grow with the problem, so the worker writes them, and no record
//! holds what is in them.

mod geopackage;
mod geotiff;

use std::error::Error;
use std::fs;
use std::path::Path;

use super::describe;
use super::sweep::Answer;
use crate::input::Placing;
use crate::model::{Attribute, Effect, Instance};
use crate::report::attachments::{self, GIS};
use crate::report::columns::{assignment_table, load_table};
use crate::report::record::Row;
use crate::report::table::{Cell, Table};
use crate::solve::figures::{nearest_open, portions};
use geopackage::{GeoPackage, Layer};

/// With more demand points than this, a GeoPackage has only the sites. A raster's GeoTIFF has every cell.
const MOST_POINTS: usize = 1_000_000;

type Written = Result<(), Box<dyn Error>>;

/// Writes the files of a row that has a placement into the output `folder`, and names them in the row.
pub fn add(mut row: Row, answer: &Answer, folder: &Path) -> Row {
    let instance = answer.problem.whole_instance();
    type Writer = fn(&Row, &Answer, &Path) -> Written;
    let mut files: Vec<(&str, Writer)> = vec![("gpkg", layers)];
    if answer.outcome.placement.is_none() {
        return row;
    } else if !(0..instance.sites.len()).any(|site| instance.site_position(site).is_some()) {
        row.warnings.push("no GeoPackage was written, since the sites have no coordinates".to_owned());
        return row;
    } else if instance.raster().is_some() && answer.problem.objective().serves_demand() {
        files.push(("tif", trips));
    } else if instance.demand.len() > MOST_POINTS {
        row.warnings.push(format!(
            "the GeoPackage has only the sites, since there are over {MOST_POINTS} demand points"
        ));
    }
    for (extension, write) in files {
        let name = attachments::gis_name(&row, extension);
        let partial = attachments::partial(&folder.join(&name));
        // SQLite would add to what a killed worker has left.
        let _ = fs::remove_file(&partial);
        match fs::create_dir_all(folder.join(GIS))
            .map_err(Box::from)
            .and_then(|()| write(&row, answer, &partial))
        {
            Ok(()) => row.gis.push(name),
            Err(cause) => {
                row.warnings.push(format!("cannot write {}: {cause}", folder.join(name).display()));
                // A stopped row is tried again by `--resume`.
                row.stopped = true;
                let _ = fs::remove_file(partial);
            }
        }
    }
    row
}

/// The sites, and the demand with a link from each point to its site.
fn layers(row: &Row, answer: &Answer, path: &Path) -> Written {
    let (problem, outcome) = (&answer.problem.shown(), &answer.outcome);
    let instance = &**problem.whole_instance();
    let (placing, chosen) =
        (Placing::of(instance), outcome.placement.as_ref().map_or(&[][..], |placement| &placement.sites));
    let site_at = |site: u32| placing.place(instance.site_position(site as usize));
    let lists_demand = instance.demand.len() <= MOST_POINTS;
    let detail = answer.detail(&mut row.clone(), lists_demand);
    let mut package = GeoPackage::create(path, &placing)?;

    let closed: Vec<u32> = describe::closed(problem, chosen).collect();
    let mut sites = match detail.loads.is_empty() {
        true => Table::new(["site", "role", "label"], std::iter::empty()),
        false => load_table(row, detail.loads).without(&["x", "y"]),
    };
    let mut rows: Vec<Vec<Cell>> = std::mem::replace(&mut sites.rows, Box::new(std::iter::empty())).collect();
    for (at, &site) in chosen.iter().chain(&closed).enumerate().skip(rows.len()) {
        let (id, role) = (instance.site_id(site), if at < chosen.len() { row.role(at) } else { "closed" });
        let cell = |column: &String| match &**column {
            "site" => Cell::Text(id.clone()),
            "role" => Cell::text(role),
            "label" => Cell::word(row.label_of(&id)),
            _ => Cell::Empty,
        };
        rows.push(sites.columns.iter().map(cell).collect());
    }
    let features = chosen
        .iter()
        .chain(&closed)
        .zip(rows)
        .map(|(&site, cells)| (site as usize, site_at(site).map(|at| vec![at]), cells));
    package.add(
        &Layer { name: "sites", shape: "POINT", columns: &sites.columns, own: own(instance, 0) },
        features,
    )?;

    if let (true, Some(Effect::Served(served))) = (lists_demand, outcome.effect()) {
        let served = problem.among_everyone(served);
        let point_at = |point: usize| placing.place(instance.demand_position(point));
        let Table { columns, rows } = assignment_table(row, detail.assignments.clone());
        let features = portions(&served)
            .zip(rows)
            .map(|(part, cells)| (part.point, point_at(part.point).map(|at| vec![at]), cells));
        package.add(
            &Layer { name: "demand", shape: "POINT", columns: &columns, own: own(instance, 1) },
            features,
        )?;
        let links = portions(&served).zip(assignment_table(row, detail.assignments).rows).filter_map(
            |(part, cells)| {
                let [from, mut to] = [site_at(part.service?.site)?, point_at(part.point)?];
                if placing.is_geographic && (to[0] - from[0]).abs() > 180.0 {
                    // Or a map would draw it round the world.
                    to[0] -= 360_f64.copysign(to[0] - from[0]);
                }
                // GIS programs call a line of no length invalid.
                (from != to).then(|| (part.point, Some(vec![from, to]), cells))
            },
        );
        package.add(&Layer { name: "links", shape: "LINESTRING", columns: &columns, own: &[] }, links)?;
    }
    package.finish()
}

fn own(instance: &Instance, table: usize) -> &[Attribute] {
    instance.attributes.as_ref().map_or(&[], |both| &both[table])
}

/// Each cell's trip to its site or, if it is left out, to the nearest open one.
fn trips(_: &Row, answer: &Answer, path: &Path) -> Written {
    let shown = answer.problem.shown();
    let (problem, outcome) = (shown.of_everyone(), &answer.outcome);
    let (Some(raster), Some(Effect::Served(served))) = (problem.instance.raster(), outcome.effect()) else {
        return Err("no demand is served".into());
    };
    let (served, chosen) = (
        shown.among_everyone(served),
        outcome.placement.as_ref().map_or(&[][..], |placement| &placement.sites),
    );
    let nearest =
        nearest_open(&problem, chosen, &served, &crate::check::Travel::new(&problem.instance.space));
    let cells = (0..served.len()).filter_map(|point| {
        Some((problem.instance.cell(point)?.1, served[point].or(nearest[point])?.distance as f32))
    });
    geotiff::write(path, raster, cells)
}
