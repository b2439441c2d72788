//! Every colour and symbol of a plan's picture. Shape repeats what colour says, for grey print and colour-blind readers.

use serde::{Serialize, Serializer};

use crate::report::drawing::cell;

/// Most are Okabe and Ito's, which stay apart for colour-blind readers.
pub mod colour {
    pub const BLUE: &str = "#0072b2";
    pub const SKY: &str = "#56b4e9";
    pub const GOLD: &str = "#f5b400";
    /// Kept for what is amiss.
    pub const VERMILION: &str = "#d55e00";
    pub const INK: &str = "#1f2933";
    pub const SLATE: &str = "#52606d";
    pub const GREY: &str = "#7b8794";
    pub const RULE: &str = "#d9dee3";
    pub const WHITE: &str = "#fff";
    /// For the lines of a chart.
    pub const SERIES: [&str; 6] = [BLUE, "#e69f00", "#009e73", "#cc79a7", SKY, "#6b5b95"];
    /// From near to far, on a map.
    pub const SHADES: [&str; 5] = ["#cde3f3", "#9cc7e4", "#62a3d2", "#2f78b7", "#0c4a8c"];
    /// The same on a grid.
    pub const RAMP: [&str; super::cell::BANDS] = [
        "#f7fbff", "#e3eef9", "#cde3f3", "#b3d4ea", "#93c2e1", "#6fadd7", "#4f96ca", "#337dba", "#1d63a6",
        "#0c4a8c",
    ];
}
use colour::{BLUE, GOLD, GREY, INK, SLATE, VERMILION, WHITE};

/// `svg/canvas.rs` and `script/scene.js` each have the outline of every shape.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Shape {
    Line,
    /// Fills its cell or its bar.
    Block,
    Disc,
    /// A ring outside its radius, which leaves the mark under it to be seen.
    Halo,
    RingedDisc,
    CrossedDisc,
    Square,
    CrossedSquare,
    Diamond,
    Triangle,
}

#[derive(Clone, Copy)]
pub struct Style {
    pub shape: Shape,
    pub fill: &'static str,
    pub stroke: &'static str,
    /// In pixels at any zoom, as the dashes are.
    pub width: f64,
    pub dashes: &'static str,
    pub opacity: f64,
    /// For the legend, which lists each meaning once, and passes over a style that has none.
    pub meaning: &'static str,
}

/// As an array, since a batch's page holds thousands.
impl Serialize for Style {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { shape, fill, stroke, width, dashes, opacity, meaning } = self;
        (shape, fill, stroke, width, dashes, opacity, meaning).serialize(serializer)
    }
}

impl Style {
    pub const fn of(shape: Shape, fill: &'static str, stroke: &'static str, width: f64) -> Self {
        Self { shape, fill, stroke, width, dashes: "", opacity: 1.0, meaning: "" }
    }

    pub const fn line(stroke: &'static str, width: f64, dashes: &'static str) -> Self {
        Self { dashes, ..Self::of(Shape::Line, "none", stroke, width) }
    }

    pub const fn block(fill: &'static str) -> Self {
        Self::of(Shape::Block, fill, "none", 0.0)
    }

    pub const fn means(self, meaning: &'static str) -> Self {
        Self { meaning, ..self }
    }
}

pub const NEW: Style = Style::of(Shape::Diamond, GOLD, INK, 1.6).means("new site");
pub const EXISTING: Style = Style::of(Shape::Square, INK, WHITE, 1.0).means("existing site");
pub const CLOSED: Style = Style::of(Shape::CrossedSquare, WHITE, INK, 1.5).means("closed site");
pub const RIVAL: Style = Style::of(Shape::Triangle, "#b5508c", WHITE, 1.0).means("rival");
pub const PLANT: Style = Style::of(Shape::Triangle, "#009e73", INK, 1.0).means("plant");
pub const UNUSED: Style = Style::of(Shape::Disc, WHITE, SLATE, 1.0).means("unused site");
pub const SOURCE: Style = Style::of(Shape::CrossedDisc, BLUE, WHITE, 1.5).means("source");

/// It takes its fill from [`colour::SHADES`].
pub const SERVED: Style = Style::of(Shape::Disc, WHITE, "#3f6f99", 0.4);
pub const DEMAND: Style = Style::of(Shape::Disc, "#aab4bf", WHITE, 0.6).means("demand");
pub const FLOODED: Style = Style::of(Shape::Disc, BLUE, WHITE, 0.6).means("flooded");
pub const PROTECTED: Style = Style::of(Shape::Disc, "#f0e442", GREY, 0.8).means("protected");
pub const LEFT_OUT: Style = Style::of(Shape::CrossedDisc, VERMILION, WHITE, 0.9).means("left out");
pub const NEWLY_REACHED: Style = Style::of(Shape::Halo, GOLD, "none", 0.0).means("newly reached");
pub const LOST: Style =
    Style { dashes: "2 2", ..Style::of(Shape::Halo, "none", "#8e2a63", 1.2).means("no longer reached") };

/// The pixels of an image that take no shade of distance.
pub const PIXELS: [(u8, Style); 4] = [
    (cell::OPEN, Style::block("#aab4bf").means("demand")),
    (cell::PLACED, Style::block("#009e73").means("newly reached")),
    (cell::FEW_LEFT_OUT, Style::block("#f9dcc4").means("left out, sparser than average")),
    (cell::LEFT_OUT, Style::block(VERMILION).means("left out, denser than average")),
];

pub const STREET: Style = Style::line("#d3d9df", 3.0, "").means("street");
pub const DENSE_STREET: Style = Style::line("#aeb7c1", 0.6, "").means("street");
pub const TRANSIT: Style = Style { opacity: 0.6, ..Style::line("#9b5fb5", 1.3, "").means("transit line") };
pub const EDGE: Style = Style::line("#cfd5db", 2.5, "").means("edge");
pub const TRIP: Style = Style { opacity: 0.5, ..Style::line("#2f78b7", 1.0, "") };
pub const ROUTE: Style =
    Style { opacity: 0.6, ..Style::line("#2f78b7", 1.6, "").means("trip, by way of its stops") };
pub const LOST_ROUTE: Style =
    Style { opacity: 0.45, ..Style::line(VERMILION, 1.0, "4 4").means("trip left out") };
pub const FLOW: Style = Style::line("#009e73", 2.5, "").means("flow from a plant");
pub const CLOSEST: Style = Style::line(VERMILION, 2.5, "5 3").means("closest pair");

pub const BAR: Style = Style::block("#2f78b7");
pub const ADVERSE_BAR: Style = Style::block(VERMILION);
pub const CAPACITY: Style = Style::of(Shape::Block, WHITE, GREY, 1.0).means("spare capacity");

pub const FLOOR: Style = Style::block("#e9ecf0");
pub const FLOOR_LINES: Style = Style { opacity: 0.14, ..Style::line(INK, 1.0, "") };
pub const TERRAIN: [(u8, Style); 7] = [
    (cell::SOURCE, Style::block(BLUE).means("source")),
    (cell::FLOODED, Style::block(colour::SKY).means("flooded")),
    (cell::PROTECTED, Style::block("#fdf0b0").means("protected")),
    (cell::LEFT_OUT, Style::block("#f0a36b").means("left out")),
    (cell::OWN, Style::block(SLATE).means("own stone")),
    (cell::ENEMY, Style::block(WHITE).means("enemy stone")),
    (cell::WALL, Style::block("#323c47").means("wall")),
];

pub const WOOD: Style = Style::block("#e3bf7c");
pub const WOOD_LINES: Style = Style::line("#7a5a22", 0.8, "");

pub fn stones(plays_white: bool) -> [(u8, Style); 5] {
    let (own, enemy) = if plays_white { (WHITE, INK) } else { (INK, WHITE) };
    [
        (
            cell::PLACED,
            Style::of(Shape::RingedDisc, own, if plays_white { BLUE } else { GOLD }, 2.0).means("new stone"),
        ),
        (cell::CAPTURED, Style::of(Shape::CrossedDisc, enemy, VERMILION, 2.0).means("captured")),
        (cell::OWN, Style::of(Shape::Disc, own, INK, 1.0).means("own stone")),
        (cell::ENEMY, Style::of(Shape::Disc, enemy, INK, 1.0).means("enemy stone")),
        (cell::WALL, Style::block(GREY).means("wall")),
    ]
}
