//! What a record keeps of a problem in order to picture it. Its size is bounded, whatever the problem's.

use serde::{Deserialize, Serialize};

use super::number::Number;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Drawing {
    Board(BoardDrawing),
    Grid(GridDrawing),
    Map(Box<MapDrawing>),
    /// For a problem with no coordinates.
    Bars(Vec<BarChart>),
}

/// The characters of a board or a grid. A digit is a served cell's band of distance.
pub mod cell {
    pub const WALL: u8 = b'#';
    pub const OPEN: u8 = b'.';
    pub const OWN: u8 = b'X';
    pub const ENEMY: u8 = b'O';
    pub const PLACED: u8 = b'@';
    pub const CAPTURED: u8 = b'c';
    pub const LEFT_OUT: u8 = b'!';
    /// In an image, where fewer live than in the mean cell.
    pub const FEW_LEFT_OUT: u8 = b',';
    pub const SOURCE: u8 = b'V';
    pub const FLOODED: u8 = b'~';
    pub const PROTECTED: u8 = b'+';
    /// How many bands of distance there are at most.
    pub const BANDS: usize = 10;
}

/// A row and a column, from 0.
pub type Square = (u32, u32);

/// A Go board, or a part of a large one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoardDrawing {
    pub rows: u32,
    pub columns: u32,
    /// Where `cells` begins.
    pub corner: Square,
    /// A string for each row.
    pub cells: Vec<String>,
    /// Whether the new stones are white.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_white: bool,
    /// More of a large board, for a picture that can be moved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wider: Option<Box<Self>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GridDrawing {
    pub rows: u32,
    pub columns: u32,
    /// Each character stands for a block of this many rows and columns.
    pub scale: u32,
    /// A string for each row of blocks.
    pub cells: Vec<String>,

    /// How many steps of distance a band spans.
    pub band: u32,
    pub chosen: Vec<Square>,
    /// Empty where candidates are too many to mark.
    pub candidates: Vec<Square>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closest: Option<[Square; 2]>,
    /// Cells with demand that the existing sites alone do not serve, and the placement does.
    pub newly_reached: Vec<Square>,
    pub closed: Vec<(Square, String)>,
    pub rivals: Vec<(Square, String)>,
}

/// A position on a map, with y downwards, from 0 to [`MapDrawing::size`].
pub type Spot = (u16, u16);

/// What becomes of a demand point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    /// By this one of [`MapDrawing::chosen`].
    Served(usize),
    LeftOut,
    Flooded,
    Protected,
    /// There is no placement, or demand plays no part.
    Plain,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapDrawing {
    pub size: Spot,
    /// The length of one step of a [`Spot`]: metres on a geographic map, else the unit of the coordinates.
    pub step: f64,
    pub geographic: bool,
    /// The position of the top left corner, and how far a step goes along each axis. Only the live page needs it.
    #[serde(skip)]
    pub frame: [[f64; 2]; 2],
    /// In the order of the row's sites; `None` for a site without coordinates.
    pub chosen: Vec<Option<Spot>>,
    pub candidates: Vec<Spot>,
    /// Each with its weight as a percentage of the largest.
    pub demand: Vec<(Spot, u8, Fate)>,
    /// How many points `demand` is a sample of.
    pub demand_count: usize,
    pub sources: Vec<Spot>,
    pub edges: Vec<[Spot; 2]>,
    pub closest: Option<[Spot; 2]>,
    /// The data of an SVG path, in the steps of a [`Spot`]. It may run past the map's edges.
    pub streets: String,
    /// The same of the lines of transit.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub transit: String,
    pub points: PointFacts,
    pub candidate_names: Vec<String>,
    pub source_names: Vec<String>,
    pub closed: Vec<(Spot, String)>,
    pub rivals: Vec<(Spot, String)>,
    /// In place of `demand`, for a raster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
    /// The heaviest trips that are served, each from its origin over its stops to its destination.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<Vec<Spot>>,
    /// The same of those that are not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost_routes: Vec<Vec<Spot>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plants: Vec<(Spot, String)>,
    /// From a plant to a site.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flows: Vec<[Spot; 2]>,
}

/// Square pixels, each with what becomes of most of its people. A space has nobody, and `@` is newly reached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// Its top left corner, and the side of a pixel, in the steps of a [`Spot`].
    pub corner: [i32; 2],
    pub pixel: u32,
    /// The distance that a band spans.
    pub band: f64,
    /// A string for each row.
    pub cells: Vec<String>,
}

/// What each of [`MapDrawing::demand`] says of itself. A list that has nothing to say is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PointFacts {
    pub names: Vec<String>,
    pub weights: Vec<Number>,
    /// From the site that serves it, or else from the nearest open one.
    pub distances: Vec<Option<f32>>,
    /// From the nearest existing site.
    pub before: Vec<Option<f32>>,
    /// Positions of those that the existing sites alone do not serve, and the placement does.
    pub newly_reached: Vec<usize>,
    /// Those that were served before, and no longer are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<usize>,
    /// Those that are served, but not whole by one site.
    pub divided: Vec<Divided>,
    /// For each row of the table of those left out, its position if it is drawn.
    pub left_out: Vec<Option<usize>>,
}

/// A position in [`MapDrawing::demand`], the share of that point that is served, and its largest parts.
/// Each of those is one of [`MapDrawing::chosen`], a share and a distance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Divided(pub usize, pub f32, pub Vec<(usize, f32, f32)>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BarChart {
    pub title: String,
    pub bars: Vec<Bar>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    pub label: String,
    pub length: Number,
    /// A capacity, drawn as an outline around the bar.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<Number>,
    /// Whether the bar shows something unwanted, such as demand left out.
    pub adverse: bool,
}
