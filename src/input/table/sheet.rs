//! A file as a header and rows of text: finds a CSV file's delimiter, and its header below any title.

use super::header_key;
use crate::input::context::Context;
use crate::input::error::{Fault, counted};
use crate::input::file::DataFile;
use crate::input::ids::trim;
use crate::input::number::Decimal;

/// In order of preference: a comma is the likeliest to occur in a file that it does not delimit.
const DELIMITERS: [u8; 4] = [b'\t', b';', b'|', b','];
/// The rows in which the header is looked for.
const SAMPLE_ROWS: usize = 30;

/// Trimmed cells. Rows with nothing in them are left out.
#[derive(Default)]
pub struct Sheet {
    pub file: String,
    pub delimiter: u8,
    pub decimal: Option<Decimal>,
    /// Whether rows are GeoJSON features, which have numbers in place of lines.
    pub of_features: bool,
    text: String,
    cell_ends: Vec<usize>,
    rows: Vec<Extent>,
    header: usize,
}

struct Extent {
    line: usize,
    first_cell: usize,
    width: usize,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    sheet: &'a Sheet,
    first_cell: usize,
    pub width: usize,
    pub line: usize,
}

impl<'a> Row<'a> {
    /// Empty beyond the end of the row.
    pub fn cell(self, column: usize) -> &'a str {
        if column >= self.width {
            return "";
        }
        let (cell, ends) = (self.first_cell + column, &self.sheet.cell_ends);
        &self.sheet.text[cell.checked_sub(1).map_or(0, |before| ends[before])..ends[cell]]
    }

    pub fn cells(self) -> impl Iterator<Item = &'a str> + Clone {
        (0..self.width).map(move |column| self.cell(column))
    }

    /// The width without empty cells at the end.
    pub fn filled_width(self) -> usize {
        (0..self.width).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    pub fn filled_count(self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    fn matches(self, wanted: &[String]) -> usize {
        let keys: Vec<String> = self.cells().map(header_key).collect();
        wanted.iter().filter(|wanted| keys.contains(wanted)).count()
    }
}

impl Sheet {
    /// Splits a CSV file, taking for its header the row with most of the `wanted` header keys.
    pub fn from_csv(context: &mut Context, file: &DataFile, wanted: &[String]) -> Option<Self> {
        // Excel takes a first line such as `sep=;` to name the delimiter.
        let declared = file.text.lines().next().and_then(|line| line.trim_matches('"').strip_prefix("sep="));
        let declared = declared.and_then(|rest| rest.bytes().next()).filter(u8::is_ascii);
        let delimiter = file.delimiter.or(declared).unwrap_or_else(|| detect_delimiter(&file.text, wanted));
        let mut sheet = context.accept(&file.label, split(&file.text, delimiter, usize::MAX))?;
        if declared.is_some() && !sheet.rows.is_empty() {
            sheet.rows.remove(0);
        }
        if sheet.rows.is_empty() {
            return context.accept(&file.label, Err(Fault::new(0, "the file is empty")));
        }
        (sheet.file, sheet.decimal) = (file.label.clone(), file.decimal);
        sheet.header = sheet.best_header(wanted).1;
        let delimiter = match delimiter {
            b',' => "commas".to_owned(),
            b';' => "semicolons".to_owned(),
            b'\t' => "tabs".to_owned(),
            other => format!("{:?}", char::from(other)),
        };
        let (header, rows) = (sheet.header().line, counted(sheet.body().len(), "row"));
        let layout = format!("separated by {delimiter}, header on line {header}, {rows}");
        context.note(&file.label, format!("CSV in {}, {layout}", file.encoding));
        Some(sheet)
    }

    pub fn push_row<'a>(&mut self, line: usize, cells: impl Iterator<Item = &'a str>) {
        let (first_cell, text_before) = (self.cell_ends.len(), self.text.len());
        for cell in cells {
            self.text.push_str(cell);
            self.cell_ends.push(self.text.len());
        }
        if self.text.len() == text_before {
            self.cell_ends.truncate(first_cell);
        } else {
            self.rows.push(Extent { line, first_cell, width: self.cell_ends.len() - first_cell });
        }
    }

    fn row(&self, index: usize) -> Row<'_> {
        let Extent { line, first_cell, width } = self.rows[index];
        Row { sheet: self, first_cell, width, line }
    }

    pub fn header(&self) -> Row<'_> {
        self.row(self.header)
    }

    pub fn body(&self) -> impl ExactSizeIterator<Item = Row<'_>> + DoubleEndedIterator + Clone {
        (self.header + 1..self.rows.len()).map(|index| self.row(index))
    }

    fn sample(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        (0..self.rows.len().min(SAMPLE_ROWS)).map(|index| self.row(index))
    }

    /// How many of `wanted` the likeliest header has, and its index.
    fn best_header(&self, wanted: &[String]) -> (usize, usize) {
        let untitled = self.first_below_title();
        let scores = self.sample().enumerate().map(|(index, row)| (row.matches(wanted), index));
        // One cell of data may well equal a header, so one match does not pass over a full row.
        let plausible = scores.filter(|&(matches, index)| matches > 1 || index >= untitled);
        let best = plausible.max_by_key(|&(matches, index)| (matches, std::cmp::Reverse(index)));
        best.unwrap_or((0, 0))
    }

    /// Takes the header from the shape of the file, for one whose headers are ids.
    pub fn find_header_by_shape(&mut self) {
        self.header = self.first_below_title();
        let margin = self.left_margin(self.sample());
        // No demand point has an empty id, so a row that starts so is the header even under a title as wide as it.
        let has_corner = |row: Row| !row.cell(margin).is_empty();
        let titled = has_corner(self.header())
            && self
                .body()
                .next()
                .is_some_and(|row| !has_corner(row) && self.heads_numbered_rows(row, margin));
        self.header += usize::from(titled);
    }

    /// A title is one cell at the left, or a row narrower than a row of names below it.
    fn first_below_title(&self) -> usize {
        let widest = self.sample().map(Row::filled_width).max().unwrap_or(0);
        let margin = self.left_margin(self.sample());
        let names = |row: Row| {
            row.cells()
                .skip(margin + 1)
                .any(|cell| cell.starts_with(char::is_alphabetic) && cell.parse::<f64>().is_err())
        };
        let first = self
            .sample()
            .position(|row| row.filled_width() > margin + 1 || widest <= margin + 1)
            .unwrap_or(0);
        let full = self.sample().position(|row| row.filled_width() == widest).unwrap_or(0);
        let heads = |row: Row| names(row) || self.heads_numbered_rows(row, margin);
        if full > first && heads(self.row(full)) && self.row(first).filled_count() <= 2 {
            full
        } else {
            first
        }
    }

    /// Whether `row` has a word or nothing in `column`, where each of several rows below it has a number.
    pub fn heads_numbered_rows(&self, row: Row, column: usize) -> bool {
        let is_numbered = |row: Row| row.cell(column).parse::<f64>().is_ok();
        let mut below = self.sample().filter(|other| other.line > row.line);
        !is_numbered(row) && below.clone().count() >= 2 && below.all(is_numbered)
    }

    /// How many columns at the left are empty in all of `rows`.
    pub fn left_margin<'a>(&self, rows: impl Iterator<Item = Row<'a>>) -> usize {
        rows.filter_map(|row| row.cells().position(|cell| !cell.is_empty())).min().unwrap_or(0)
    }

    /// Whether `row` keeps within `width` columns; records an error if not.
    pub fn fits(&self, context: &mut Context, row: Row, width: usize) -> bool {
        let fits = row.width <= width || row.filled_width() <= width;
        if !fits {
            let counts = format!("the row has {} cells, but the header has {width}", row.filled_width());
            self.error(context, row, format!("{counts}; put quotes around a cell that holds the delimiter"));
        }
        fits
    }

    pub fn error(&self, context: &mut Context, row: Row, cause: String) {
        match row.line {
            feature if self.of_features && feature > 0 => {
                context.error_in(&self.file, 0, format!("feature {feature}: {cause}"));
            }
            line => context.error_in(&self.file, line, cause),
        }
    }
}

/// The delimiter that finds most of the wanted headers, and then the one that splits rows most evenly.
fn detect_delimiter(text: &str, wanted: &[String]) -> u8 {
    let end = text.match_indices('\n').nth(4 * SAMPLE_ROWS).map_or(text.len(), |(offset, _)| offset);
    let present: Vec<u8> =
        DELIMITERS.into_iter().filter(|&byte| text[..end].contains(char::from(byte))).collect();
    let score = |&delimiter: &u8| {
        let sheet = split(text, delimiter, SAMPLE_ROWS).unwrap_or_default();
        let rows_of = |width| sheet.rows.iter().filter(|row| row.width == width && width > 1).count();
        (sheet.best_header(wanted).0, sheet.rows.iter().map(|row| rows_of(row.width)).max())
    };
    match present[..] {
        [] => b',',
        [only] => only,
        _ => present.into_iter().rev().max_by_key(score).unwrap_or(b','),
    }
}

fn split(text: &str, delimiter: u8, most_rows: usize) -> Result<Sheet, Fault> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader =
        builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let mut sheet = Sheet { delimiter, ..Sheet::default() };
    let mut record = csv::StringRecord::new();
    while sheet.rows.len() < most_rows {
        let (start, line) = (reader.position().byte() as usize, reader.position().line() as usize);
        if !reader.read_record(&mut record).map_err(|error| Fault::new(line, error.to_string()))? {
            break;
        }
        let raw = text.get(start..reader.position().byte() as usize).unwrap_or_default();
        let line = line + raw.bytes().take_while(|&byte| byte == b'\n').count();
        // The parser lets a stray quote swallow the rows after it.
        if record.as_slice().contains('\n') && !closes_its_quotes(raw, delimiter) {
            return Err(Fault::new(line, "a quote opens here and is not closed at the end of its cell"));
        }
        let cells = record.iter().filter(|cell| delimiter != b' ' || !cell.is_empty());
        sheet.push_row(line, cells.map(clean));
    }
    Ok(sheet)
}

fn closes_its_quotes(record: &str, delimiter: u8) -> bool {
    let parts: Vec<&str> = record.split('"').collect();
    let ends_cell =
        |after: &&str| after.bytes().next().is_none_or(|next| [delimiter, b'\n', b' '].contains(&next));
    parts.len() % 2 == 1 && parts.iter().skip(2).step_by(2).all(ends_cell)
}

/// Trims a cell, and takes off quotes that came after a space or, as in `="007"`, an equals sign.
fn clean(cell: &str) -> &str {
    let trimmed = trim(cell);
    let opened =
        trimmed.strip_prefix("=\"").or_else(|| trimmed.strip_prefix('"').filter(|_| cell.starts_with(' ')));
    opened.and_then(|rest| rest.strip_suffix('"')).map_or(trimmed, trim)
}
