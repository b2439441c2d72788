//! A grid as characters. A large one is sampled, one cell for each block, but what is scarce always shows.

use super::solved::{self, Solved, sample};
use crate::check::Effect;
use crate::model::{Grid, Roles};
use crate::report::drawing::{GridDrawing, cell};

const MOST_BLOCKS_A_SIDE: usize = 256;
const MOST_MARKS: usize = 2000;
const MOST_CANDIDATES: usize = 300;

pub fn draw(solved: &Solved, grid: &Grid) -> GridDrawing {
    let instance = &solved.problem.instance;
    let scale = grid.rows.max(grid.columns).div_ceil(MOST_BLOCKS_A_SIDE).max(1);
    let square = |location: u32| solved::square(grid, location);
    let sampled_row = |row: usize| {
        grid.cells[row * grid.columns..][..grid.columns]
            .iter()
            .step_by(scale)
            .map(|&roles| terrain(roles))
            .collect()
    };
    let mut blocks: Vec<Vec<u8>> = (0..grid.rows).step_by(scale).map(sampled_row).collect();
    let mut paint = |location: u32, symbol: u8| {
        let (row, column) = square(location);
        let (row, column) = (row as usize, column as usize);
        if scale == 1 || (row % scale == 0 && column % scale == 0) {
            blocks[row / scale][column / scale] = symbol;
        }
    };
    let (mut band, mut closest) = (1, None);
    match solved.effect {
        Some(Effect::Served(services)) => {
            let farthest =
                services.iter().flatten().map(|service| service.distance as usize).max().unwrap_or(0);
            band = (farthest + 1).div_ceil(cell::BANDS);
            solved.chosen_locations().for_each(|location| paint(location, b'0'));
            for (&location, service) in instance.demand.locations.iter().zip(services.iter()) {
                let digit = service.map(|service| b'0' + (service.distance as usize / band) as u8);
                paint(location, digit.unwrap_or(cell::LEFT_OUT));
            }
        }
        Some(Effect::Flooded(flooded)) => {
            instance.demand.locations.iter().for_each(|&location| paint(location, cell::PROTECTED));
            solved.chosen_locations().for_each(|location| paint(location, cell::OPEN));
            (0..).zip(flooded).filter(|(_, wet)| **wet).for_each(|(at, _)| paint(at, cell::FLOODED));
        }
        Some(Effect::Closest(pair)) => {
            closest =
                pair.map(|(first, second)| [first, second].map(|site| square(solved.site_location(site))));
        }
        _ => {}
    }
    if scale > 1 {
        let block =
            |location: u32| (square(location).0 as usize / scale, square(location).1 as usize / scale);
        let walls =
            (0..).zip(&grid.cells).filter(|(_, roles)| roles.has(Roles::WALL)).map(|(at, _)| block(at));
        show_if_scarce(&mut blocks, cell::WALL, walls);
        if let Some(Effect::Served(services)) = solved.effect {
            let left_out =
                instance.demand.locations.iter().zip(services.iter()).filter(|point| point.1.is_none());
            show_if_scarce(&mut blocks, cell::LEFT_OUT, left_out.map(|(&location, _)| block(location)));
        }
    }
    let marked =
        solved.out_of_reach().into_iter().map(|point| (instance.demand.locations[point], cell::LEFT_OUT));
    for (location, symbol) in marked.chain(instance.sources.iter().map(|&source| (source, cell::SOURCE))) {
        let (row, column) = square(location);
        blocks[row as usize / scale][column as usize / scale] = symbol;
    }
    let points = (0..instance.demand.len()).filter(|_| solved.served_before.is_some());
    let newly: Vec<usize> = points.filter(|&point| solved.is_newly_reached(point)).collect();
    let sites = &instance.sites.locations;
    let few_candidates = sites.len() <= MOST_CANDIDATES && sites.len() * 3 <= grid.cells.len();
    let is_unchosen = |site: &u32| few_candidates && solved.chosen.binary_search(site).is_err();
    let candidates = (0..sites.len().min(MOST_CANDIDATES) as u32).filter(is_unchosen);
    GridDrawing {
        rows: grid.rows as u32,
        columns: grid.columns as u32,
        scale: scale as u32,
        cells: solved::as_text(blocks),
        band: band as u32,
        chosen: sample(solved.chosen.len(), MOST_MARKS)
            .map(|at| square(solved.site_location(solved.chosen[at])))
            .collect(),
        candidates: candidates.map(|site| square(solved.site_location(site))).collect(),
        closest,
        newly_reached: sample(newly.len(), MOST_MARKS)
            .map(|at| square(instance.demand.locations[newly[at]]))
            .collect(),
        closed: solved
            .closed()
            .take(MOST_MARKS)
            .map(|site| (square(solved.site_location(site)), solved.site_name(site)))
            .collect(),
        rivals: sample(instance.rivals.len(), MOST_MARKS)
            .map(|rival| (square(instance.rivals.locations[rival]), solved.rival_name(rival)))
            .collect(),
    }
}

/// Paints each block that has some of a thing, unless that would drown a sample which already shows it.
fn show_if_scarce(blocks: &mut [Vec<u8>], symbol: u8, found: impl Iterator<Item = (usize, usize)>) {
    let width = blocks.first().map_or(0, Vec::len);
    let mut touched = vec![false; blocks.len() * width];
    found.for_each(|(row, column)| touched[row * width + column] = true);
    let is_scarce = 2 * touched.iter().filter(|&&touched| touched).count() <= touched.len();
    if is_scarce || !blocks.iter().any(|row| row.contains(&symbol)) {
        blocks
            .iter_mut()
            .flatten()
            .zip(touched)
            .filter(|block| block.1)
            .for_each(|(block, _)| *block = symbol);
    }
}

pub fn terrain(roles: Roles) -> u8 {
    let symbols = [(Roles::WALL, cell::WALL), (Roles::OWN, cell::OWN), (Roles::ENEMY, cell::ENEMY)];
    symbols.into_iter().find(|&(role, _)| roles.has(role)).map_or(cell::OPEN, |(_, symbol)| symbol)
}
