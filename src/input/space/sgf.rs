//! A Go position from an SGF game record: the main line, replayed with its captures.

use sgf_parse::go::{self, Move, Point, Prop};
use sgf_parse::{Color, SgfProp};

use crate::input::error::{Fault, counted};
use crate::input::limits;

/// SGF has one letter for each line of the board.
const LARGEST_SIDE: usize = 52;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Black,
    White,
}

impl Colour {
    fn other(self) -> Self {
        if self == Self::Black { Self::White } else { Self::Black }
    }
}

pub struct Position {
    /// `X` for the player's stones, `O` for the enemy's and `.` for empty points.
    pub rows: Vec<String>,
    pub summary: String,
}

/// The position after `moves` moves, by default all, as `player` sees it.
pub fn replay(text: &str, moves: Option<usize>, player: Option<Colour>) -> Result<Position, Fault> {
    let fault = |cause: String| Fault::new(0, cause);
    if text.matches(';').count() > limits::SGF_NODES {
        return Err(fault(format!("the record has more nodes than the limit of {}", limits::SGF_NODES)));
    }
    // Records from mailing lists and servers have text before the game.
    let record = text.find('(').map_or(text, |start| &text[start..]);
    let games = go::parse(record).map_err(|error| fault(format!("not a Go game in SGF: {error}")))?;
    let [game] = &games[..] else {
        return Err(fault(format!("the file holds {} games; save the one you want by itself", games.len())));
    };
    let mut board = match game.get_property("SZ") {
        None => Board::new(19, 19),
        Some(&Prop::SZ((width, height))) => Board::new(width.into(), height.into()),
        Some(_) => None,
    }
    .ok_or_else(|| fault(format!("`SZ` must be a board size from 1 to {LARGEST_SIDE}")))?;
    let handicap = matches!(game.get_property("HA"), Some(Prop::HA(_)));
    let (mut played, mut next) = (0, if handicap { Colour::White } else { Colour::Black });
    'game: for node in game.main_variation() {
        for property in node.properties() {
            board.set_up(property).map_err(|cause| fault(format!("after move {played}, {cause}")))?;
            if let Prop::PL(colour) = property {
                next = if *colour == Color::Black { Colour::Black } else { Colour::White };
            }
        }
        for property in node.properties() {
            let (colour, played_at) = match *property {
                Prop::B(at) => (Colour::Black, at),
                Prop::W(at) => (Colour::White, at),
                _ => continue,
            };
            if moves == Some(played) {
                next = colour;
                break 'game;
            }
            played += 1;
            next = colour.other();
            board.play(colour, played_at).map_err(|cause| fault(format!("move {played} {cause}")))?;
        }
    }
    if let Some(moves) = moves.filter(|&moves| moves > played) {
        return Err(fault(format!("`move` is {moves}, but the game has {}", counted(played, "move"))));
    }
    let player = player.unwrap_or(next);
    let symbol =
        |stone: &Option<Colour>| stone.map_or('.', |colour| if colour == player { 'X' } else { 'O' });
    let rows = board.stones.chunks(board.width).map(|row| row.iter().map(symbol).collect()).collect();
    let name = if player == Colour::Black { "black" } else { "white" };
    Ok(Position { rows, summary: format!("a Go game after move {played}, with {name} to place") })
}

struct Board {
    width: usize,
    height: usize,
    stones: Vec<Option<Colour>>,
}

impl Board {
    fn new(width: usize, height: usize) -> Option<Self> {
        let fits = [width, height].iter().all(|side| (1..=LARGEST_SIDE).contains(side));
        fits.then(|| Self { width, height, stones: vec![None; width * height] })
    }

    fn cell(&self, point: Point) -> Option<usize> {
        let (column, row) = (usize::from(point.x), usize::from(point.y));
        (column < self.width && row < self.height).then_some(row * self.width + column)
    }

    fn set_up(&mut self, property: &Prop) -> Result<(), String> {
        let (points, stone) = match property {
            Prop::AB(points) => (points, Some(Colour::Black)),
            Prop::AW(points) => (points, Some(Colour::White)),
            Prop::AE(points) => (points, None),
            Prop::Invalid(name, _) if matches!(&**name, "B" | "W" | "AB" | "AW" | "AE") => {
                return Err(format!("`{name}` does not name points of the board"));
            }
            _ => return Ok(()),
        };
        for &point in points {
            let cell =
                self.cell(point).ok_or_else(|| format!("`{}` is off the board", property.identifier()))?;
            self.stones[cell] = stone;
        }
        Ok(())
    }

    fn play(&mut self, colour: Colour, at: Move) -> Result<(), &'static str> {
        let cell = match at {
            Move::Pass => return Ok(()),
            // Older records write a pass as `tt`.
            Move::Move(Point { x: 19, y: 19 }) if self.width.max(self.height) <= 19 => return Ok(()),
            Move::Move(point) => self.cell(point).ok_or("is off the board")?,
        };
        if self.stones[cell].replace(colour).is_some() {
            return Err("is on a point that already holds a stone");
        }
        for neighbour in self.neighbours(cell) {
            self.take_if_smothered(neighbour, colour.other());
        }
        self.take_if_smothered(cell, colour);
        Ok(())
    }

    fn neighbours(&self, cell: usize) -> impl Iterator<Item = usize> + use<> {
        let (row, column) = (cell / self.width, cell % self.width);
        let up = (row > 0).then(|| cell - self.width);
        let down = (row + 1 < self.height).then_some(cell + self.width);
        let left = (column > 0).then(|| cell - 1);
        let right = (column + 1 < self.width).then_some(cell + 1);
        [up, down, left, right].into_iter().flatten()
    }

    /// Removes the group at `start` if it is of `colour` and has no liberty.
    fn take_if_smothered(&mut self, start: usize, colour: Colour) {
        if self.stones[start] != Some(colour) {
            return;
        }
        let mut in_group = vec![false; self.stones.len()];
        in_group[start] = true;
        let mut pending = vec![start];
        while let Some(stone) = pending.pop() {
            for neighbour in self.neighbours(stone) {
                match self.stones[neighbour] {
                    None => return,
                    Some(found) if found == colour && !in_group[neighbour] => {
                        in_group[neighbour] = true;
                        pending.push(neighbour);
                    }
                    Some(_) => {}
                }
            }
        }
        self.stones.iter_mut().zip(in_group).filter(|(_, taken)| *taken).for_each(|(stone, _)| *stone = None);
    }
}
