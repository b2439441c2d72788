//! The fields of each kind of table. The reader, `columns` and the schema all follow these lists.

use crate::input::number::Range;

/// One column that a table may have.
#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub content: Content,
    pub required: bool,
    /// Whether a file's column is read only if `columns` names it, since files use the name for other things.
    pub on_request: bool,
    /// Whether an empty cell has a meaning of its own, so that words such as `NA` may stand for one.
    pub may_lack: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Id,
    Number(Range),
    /// Read as 1 for forward, -1 for backward and 0 for both ways.
    Direction,
}

impl Field {
    const fn id(name: &'static str) -> Self {
        Self { name, content: Content::Id, required: true, on_request: false, may_lack: false }
    }

    pub const fn number(name: &'static str, range: Range) -> Self {
        Self { content: Content::Number(range), required: false, ..Self::id(name) }
    }

    const fn on_request(self) -> Self {
        Self { on_request: true, required: false, ..self }
    }

    const fn optional(self) -> Self {
        Self { required: false, ..self }
    }

    const fn may_lack(self) -> Self {
        Self { may_lack: true, ..self }
    }

    const fn needed(self) -> Self {
        Self { required: true, may_lack: false, ..self }
    }
}

const ID: Field = Field::id("id");
const AT: Field = Field::id("at").on_request();
const LABEL: Field = Field::id("label").on_request();
const X: Field = Field::number("x", Range::Signed).may_lack();
const Y: Field = Field::number("y", Range::Signed).may_lack();
const COST: Field = Field::number("cost", Range::NotNegative);
const CAPACITY: Field = Field::number("capacity", Range::Unbounded).may_lack();
const MIN_LOAD: Field = Field::number("min_load", Range::NotNegative).on_request().may_lack();
const ATTRACTION: Field = Field::number("attraction", Range::NotNegative).on_request();
const HANDLING: Field = Field::number("handling", Range::NotNegative).on_request();
const UNITS: Field = Field::number("units", Range::NotNegative).on_request();
const WEIGHT: Field = Field::number("weight", Range::NotNegative);
const PEOPLE: Field = Field::number("people", Range::NotNegative).on_request();
const LOAD: Field = Field::number("load", Range::NotNegative);
const RADIUS: Field = Field::number("radius", Range::Unbounded).on_request().may_lack();
const FROM: Field = Field::id("from");
const TO: Field = Field::id("to");
const ONEWAY: Field = Field { content: Content::Direction, ..Field::id("oneway").on_request() };
const REVERSE: Field = Field::number("reverse", Range::Signed).on_request().may_lack();
pub const DISTANCE: Field = Field::number("distance", Range::Unbounded).needed().may_lack();

/// A kind of table, as a type, so that the description and its schema can tell them apart.
pub trait Kind: Clone + std::fmt::Debug {
    const FIELDS: &[Field];
    /// The same fields, as lenient as they can be beside others.
    const WIDEST: &[Field] = Self::FIELDS;
}

macro_rules! kinds {
    ($($(#[$comment:meta])* $name:ident: $fields:expr $(, at widest $widest:expr)?;)+) => {$(
        $(#[$comment])*
        #[derive(Clone, Debug)]
        pub struct $name;

        impl Kind for $name {
            const FIELDS: &[Field] = &$fields;
            $(const WIDEST: &[Field] = &$widest;)?
        }
    )+};
}

kinds! {
    SiteFields: [ID, X, Y, COST, CAPACITY, RADIUS, AT, MIN_LOAD, ATTRACTION, HANDLING, UNITS, LABEL];
    DemandFields: [ID, X, Y, WEIGHT, PEOPLE, LOAD, RADIUS, AT, COST.on_request(), CAPACITY.on_request(), MIN_LOAD, ATTRACTION, HANDLING, UNITS, LABEL];
    TripFields: [ID, FROM.optional(), TO.optional(), Field { name: "from_x", ..X }, Field { name: "from_y", ..Y },
        Field { name: "to_x", ..X }, Field { name: "to_y", ..Y }, WEIGHT, PEOPLE, LOAD, RADIUS, LABEL];
    /// For one end of the trips, whose columns go by these names.
    TripEndFields: [ID, X, Y, AT, WEIGHT, PEOPLE, LOAD, RADIUS, LABEL];
    PlantFields: [ID, X, Y, AT, CAPACITY, HANDLING, LABEL];
    RivalFields: [ID, X, Y, AT, ATTRACTION];
    /// For demand on streets with no table of sites, where every point is a candidate.
    CandidateFields: [ID, X, Y, WEIGHT, PEOPLE, LOAD, RADIUS, AT, COST, CAPACITY, MIN_LOAD, ATTRACTION, HANDLING, UNITS, LABEL];
    /// For a file whose points are both sites and demand.
    PointFields: [ID, X.needed(), Y.needed(), COST, CAPACITY, WEIGHT, PEOPLE, LOAD, RADIUS, MIN_LOAD, ATTRACTION, HANDLING, UNITS, LABEL];
    /// Beside `reverse`, a negative or empty length closes its direction.
    EdgeFields: [FROM, TO, Field::number("length", Range::NotNegative), ONEWAY, REVERSE],
        at widest [FROM, TO, Field::number("length", Range::Signed).may_lack(), ONEWAY, REVERSE];
    PairFields: [Field::id("site"), Field::id("demand"), DISTANCE];
    LineFields: [Field::id("class").on_request(), ONEWAY, Field::number("speed", Range::NotNegative).on_request().may_lack()];
    NoFields: [];
}
