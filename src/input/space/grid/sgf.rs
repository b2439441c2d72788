//! A Go position from an SGF game record: the main line, replayed with its captures.

use sgf_parse::go::{self, Move, Point, Prop};
use sgf_parse::{Color, SgfProp};

use crate::input::description::Colour;
use crate::input::error::{Fault, counted};
use crate::input::file::DataFile;
use crate::input::{encoding, limits};

/// SGF has one letter for each line of the board.
const LARGEST_SIDE: usize = 52;
/// The memory that the parser takes for each byte of a record, at worst.
pub const GROWTH: usize = 100;

impl Colour {
    fn other(self) -> Self {
        if self == Self::Black { Self::White } else { Self::Black }
    }
}

pub struct Position {
    /// `X` for the player's stones, `O` for the enemy's and `.` for empty points.
    pub rows: Vec<String>,
    pub summary: String,
    pub plays_white: bool,
}

/// Decodes a record by its `CA` property, unless it has been saved again in Unicode. Only its ASCII matters to us.
pub fn use_its_charset(file: &mut DataFile) {
    let start = file.bytes.windows(3).position(|bytes| bytes == b"CA[").map(|at| &file.bytes[at + 3..]);
    let label = start.and_then(|rest| str::from_utf8(rest.split(|&byte| byte == b']').next()?).ok());
    let charset = label.and_then(encoding::named).filter(|charset| charset.is_ascii_compatible());
    if let (Some(charset), None) = (charset, encoding::declared(&file.bytes, file.options.encoding)) {
        file.bytes = charset.decode_without_bom_handling(&file.bytes).0.into_owned().into_bytes();
    }
}

/// The game trees without the letter or the web page around them, and how many nodes they have.
fn games_in(text: &str) -> (&str, usize) {
    let starts_a_game =
        |rest: &str| rest.strip_prefix('(').is_some_and(|rest| rest.trim_start().starts_with(';'));
    let start = text.match_indices('(').map(|(at, _)| at).find(|&at| starts_a_game(&text[at..]));
    let record = &text[start.unwrap_or(0)..];
    let (mut depth, mut nodes, mut in_value, mut is_escaped) = (0usize, 0, false, false);
    for (at, byte) in record.bytes().enumerate() {
        match byte {
            _ if std::mem::take(&mut is_escaped) => {}
            b'\\' if in_value => is_escaped = true,
            b'[' | b']' => in_value = byte == b'[',
            _ if in_value => {}
            b';' => nodes += 1,
            b'(' => depth += 1,
            b')' if depth > 1 || starts_a_game(record[at + 1..].trim_start()) => {
                depth = depth.saturating_sub(1)
            }
            b')' => return (&record[..=at], nodes),
            _ => {}
        }
    }
    (record, nodes)
}

/// The position after `moves` moves, by default all, as `player` sees it.
pub fn replay(text: &str, moves: Option<usize>, player: Option<Colour>) -> Result<Position, Fault> {
    let fault = |cause: String| Fault::new(0, cause);
    let (record, nodes) = games_in(text);
    if nodes > limits::SGF_NODES {
        return Err(fault(format!("the record has more nodes than the limit of {}", limits::SGF_NODES)));
    }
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
    Ok(Position {
        rows,
        plays_white: player == Colour::White,
        summary: format!("a Go game after move {played}, with {name} to place"),
    })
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
        // FF[4] has a move replace whatever is on its point.
        self.stones[cell] = Some(colour);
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
