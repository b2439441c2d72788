//! What a plan's picture shows, as data. All that is drawn, and its colour, is decided here from the record.
//! `svg/scene.rs` and the page's `script/scene.js` only render these types.

mod grid;
mod map;
pub mod style;

use serde::{Serialize, Serializer};

use super::drawing::{self, BarChart, Drawing, PointFacts, Square};
use super::record::Row;
use super::text::figure;
pub use map::band_of_distance;
use style::Style;

/// In the picture's own units, from its top left corner.
pub type Spot = (f64, f64);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Scene {
    Picture(Box<Picture>),
    /// Charts under their titles, for a problem with no coordinates.
    Bars(Vec<(String, Vec<Bar>)>),
}

/// A label, a figure, and blocks that lie over one another, each with its share of the full length.
#[derive(Serialize)]
pub struct Bar(pub String, pub String, pub Vec<(Style, f64)>);

#[derive(Default, Serialize)]
pub struct Picture {
    pub size: Spot,
    /// What grows with the zoom, from the bottom up.
    pub ground: Vec<Ground>,
    /// What lies over that and keeps its size, from the bottom up.
    pub layers: Vec<Layer>,
    pub grid: Option<Grid>,
    /// The centre and the zoom to begin with, if not the whole.
    pub start: Option<(Spot, f64)>,
    /// The radius that there is room for around each demand point.
    pub room: f64,
    /// The length of a unit, and whether that is in metres.
    pub scale: Option<(f64, bool)>,
    pub ramp: Option<Ramp>,
    pub notes: Vec<String>,
    /// Whom the map data is owed to, and their address.
    pub credit: Option<[&'static str; 2]>,
    /// What the page tells of each [`Mark::point`].
    pub points: PointFacts,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Ground {
    /// The data of an SVG path.
    Path(Style, String),
    /// The cells that hold a character, what is told of them, and the colour to write the character in, if any.
    Cells(Style, char, String, Option<&'static str>),
}

/// A character for each square of one unit.
#[derive(Serialize)]
pub struct Grid {
    pub cells: Vec<String>,
    /// The first of the problem's cells that is shown.
    pub corner: Square,
    /// How many rows and columns of the problem a square stands for.
    pub scale: u32,
}

#[derive(Serialize)]
pub struct Layer {
    pub style: Style,
    /// In pixels. Without one, each mark takes its share of [`Picture::room`].
    pub radius: Option<f64>,
    pub labels: Labels,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Labels {
    Never,
    /// While at most 25 marks that take a label are in view.
    IfFew,
    Always,
}

#[derive(Default)]
pub struct Mark {
    pub spot: Spot,
    /// A mark without a name only adorns another.
    pub name: String,
    pub share: f32,
    pub point: Option<usize>,
    /// Positions in the row's sites: those that serve the point, or else the one that the mark stands for.
    pub sites: Vec<usize>,
    pub remark: &'static str,
}

/// As an array, since a map has up to ten thousand.
impl Serialize for Mark {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.spot, &self.name, self.share, self.point, &self.sites, self.remark).serialize(serializer)
    }
}

/// The legend of the colours of distance.
#[derive(Serialize)]
pub struct Ramp {
    pub title: String,
    /// Each with the distance at which it begins.
    pub colours: Vec<(&'static str, String)>,
    /// Whether each colour stands for that distance alone.
    pub exact: bool,
}

impl Scene {
    /// For the page, on which a picture can be moved.
    pub fn movable(row: &Row, drawing: Drawing) -> Self {
        match drawing {
            Drawing::Board(board) => Self::Picture(Box::new(grid::movable_board(board))),
            other => Self::of(row, other),
        }
    }

    pub fn of(row: &Row, drawing: Drawing) -> Self {
        Self::Picture(Box::new(match drawing {
            Drawing::Board(board) => grid::board(board),
            Drawing::Grid(grid) => grid::floor(grid, row),
            Drawing::Map(map) => map::picture(*map, row),
            Drawing::Bars(charts) => {
                return Self::Bars(
                    charts.into_iter().filter(|chart| !chart.bars.is_empty()).map(chart).collect(),
                );
            }
        }))
    }
}

fn chart(BarChart { title, bars }: BarChart) -> (String, Vec<Bar>) {
    let lengths = bars.iter().flat_map(|bar| [bar.length.0, bar.limit.unwrap_or_default().0]);
    let longest = lengths.filter(|length| length.is_finite()).fold(f64::MIN_POSITIVE, f64::max);
    let bar = |drawing::Bar { label, length, limit, adverse }| {
        let own = (if adverse { style::ADVERSE_BAR } else { style::BAR }, length);
        let blocks = limit.map(|limit| (style::CAPACITY, limit)).into_iter().chain([own]);
        let of = limit.map(|limit| format!(" of {}", figure(limit.0, 4))).unwrap_or_default();
        let blocks = blocks.map(|(style, length)| (style, (length.0 / longest).min(1.0)));
        Bar(label, figure(length.0, 4) + &of, blocks.collect())
    };
    (title, bars.into_iter().map(bar).collect())
}

impl Mark {
    fn named(spot: Spot, name: impl Into<String>) -> Self {
        Self { spot, name: name.into(), ..Self::default() }
    }

    /// `at` is a position in the row's sites.
    fn site(row: &Row, at: usize, spot: Spot) -> Option<Self> {
        Some(Self { sites: vec![at], ..Self::named(spot, row.name_of(row.sites.get(at)?)) })
    }
}

impl Picture {
    fn add_lines(&mut self, style: Style, ends: impl IntoIterator<Item = [Spot; 2]>) {
        let line = |[from, to]: [Spot; 2]| format!("M{} {}L{} {}", from.0, from.1, to.0, to.1);
        self.add_path(style, ends.into_iter().map(line).collect());
    }

    fn add_path(&mut self, style: Style, path: String) {
        self.ground.extend((!path.is_empty()).then_some(Ground::Path(style, path)));
    }

    fn add_marks(&mut self, style: Style, radius: Option<f64>, labels: Labels, marks: Vec<Mark>) {
        self.layers.extend((!marks.is_empty()).then_some(Layer { style, radius, labels, marks }));
    }

    /// These go on top, alike on maps and grids.
    fn add_sites(&mut self, row: &Row, open: Vec<Mark>, closed: Vec<Mark>, rivals: Vec<Mark>) {
        // The units of a site stand on one spot, so one mark counts them.
        let mut stations: Vec<Mark> = Vec::new();
        for mark in open {
            let is_later = mark.sites.iter().any(|&at| row.is_later_unit(at));
            match stations.last_mut().filter(|last| is_later && last.spot == mark.spot) {
                Some(last) => last.sites.extend(mark.sites),
                None => stations.push(mark),
            }
        }
        for mark in stations.iter_mut().filter(|mark| mark.sites.len() > 1) {
            mark.name += &format!(" ×{}", mark.sites.len());
        }
        let (existing, new): (Vec<_>, Vec<_>) =
            stations.into_iter().partition(|mark| mark.sites.iter().all(|&at| row.is_existing(at)));
        let size = |marks: &[Mark]| usize::from(marks.len() > 40) + usize::from(marks.len() > 400);
        let caption = row.objective.filter(|_| row.change.is_none()).map(|one| one.descriptor().site_caption);
        let own = caption.map_or(style::NEW, |caption| style::NEW.means(caption));
        self.add_marks(style::EXISTING, Some([5.5, 3.5, 3.0][size(&existing)]), Labels::IfFew, existing);
        self.add_marks(style::CLOSED, Some(6.0), Labels::IfFew, closed);
        self.add_marks(style::RIVAL, Some(7.0), Labels::IfFew, rivals);
        self.add_marks(own, Some([10.0, 6.0, 4.0][size(&new)]), Labels::Always, new);
    }
}
