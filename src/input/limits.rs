//! The stated limits on input. Each is far above real use, and `docs/format.md` lists them.

pub const PROBLEM_FILE_BYTES: u64 = 32 << 20;
pub const DATA_FILE_BYTES: u64 = 1 << 30;
pub const YAML_DEPTH: usize = 32;
/// The values, and the bytes of text, that aliases may add to what a file spells out.
pub const ALIAS_VALUES: usize = 1_000_000;
pub const ALIAS_BYTES: usize = 32 << 20;
pub const GRID_CELLS: usize = 100_000_000;
/// Of a raster, empty or not. No more than `GRID_CELLS` of them may be rows.
#[cfg(feature = "gis")]
pub const RASTER_CELLS: u64 = 2_000_000_000;
/// Of one strip or tile of a raster, once it is unpacked.
#[cfg(feature = "gis")]
pub const RASTER_CHUNK_BYTES: usize = 1 << 30;
pub const GRID_ROW_BYTES: usize = 32 << 20;
/// Of one row of a CSV file.
pub const ROW_BYTES: u64 = 16 << 20;
pub const COLUMNS: usize = 1_000_000;
/// Bounds a table, which would be quadratic if each feature had properties of its own.
pub const GEOJSON_PROPERTIES: usize = 1_000;
/// The same for the `tags` of listed rows.
pub const TAGS: usize = 1_000;
/// The rows that hold anything, times the columns from the first to the last that do.
#[cfg(feature = "gis")]
pub const SHEET_CELLS: usize = 25_000_000;
/// The OpenStreetMap elements that a table takes, times their distinct keys.
#[cfg(feature = "gis")]
pub const TAG_CELLS: usize = 200_000_000;
/// Geometries are parsed by recursion.
#[cfg(feature = "gis")]
pub const GEOMETRY_DEPTH: usize = 32;
pub const SWEEP_PROBLEMS: usize = 10_000;
/// Of one site.
pub const UNITS: usize = 10_000;
/// The scenarios times the periods.
pub const CASES: usize = 10_000;
/// The table of pairs grows with the square of their number.
pub const PERIODS: usize = 100;
/// The game tree is freed by recursion, so its size has to fit the stack.
pub const SGF_NODES: usize = 10_000;
/// Keeps whole numbers exact, and every sum, product and square of them finite.
pub const NUMBER: f64 = 1e15;
/// For `place`, `times` and the like.
pub const COUNT: usize = 1_000_000_000;
/// More errors than this are counted and not spelt out.
pub const ERRORS_SHOWN: usize = 30;
/// Of the usable streets, counting a junction once for each street. Far fewer fill the memory of most machines.
#[cfg(feature = "gis")]
pub const STREET_VERTICES: usize = 50_000_000;
/// How many times its own size a compressed file may inflate to. Real ones stay under 30.
#[cfg(feature = "gis")]
pub const INFLATION: u64 = 200;
/// Any compressed file may inflate to this much, since a small and regular one packs far better.
#[cfg(feature = "gis")]
pub const INFLATION_ALLOWANCE: u64 = 64 << 20;
/// The most vehicles in a trip by transit. Each has its labels in every search.
#[cfg(feature = "gis")]
pub const RIDES: usize = 20;
/// Of a walk to, between or from stops. Every stop keeps its walks.
#[cfg(feature = "gis")]
pub const WALK_MINUTES: f64 = 240.0;
/// The times of a GTFS trip are below so many days.
#[cfg(feature = "gis")]
pub const TRIP_DAYS: i32 = 10;
/// Of the vehicles of one feed at its stops, within a day of the window.
#[cfg(feature = "gis")]
pub const CALLS: usize = 100_000_000;
