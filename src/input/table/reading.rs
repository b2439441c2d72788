//! Reads the fields of a frame into a table.

use super::columns::{Source, match_fields, no_column};
use super::{
    Cell, Column, Content, Crs, Field, Frame, Mapping, Notation, NumberReader, Shape, Spare, Table,
    header_key, name_degrees,
};
use crate::input::context::Context;
use crate::input::error::{quote, quote_all};
use crate::input::ids::{Names, normalise};
use crate::input::number::Decimal;
use crate::model::Numbering;

/// A row's numbers and what the space makes of them, roughly.
pub const BYTES_PER_ROW: usize = 80;
/// An id with its entry in a hash table, and its copies in the space: roughly.
const BYTES_PER_ID: usize = 300;

/// The cells of one field, and what reads them unless they are ids.
type Cursor<'a> = (Field, Box<dyn Iterator<Item = Cell<'a>> + 'a>, Option<NumberReader>);

impl Table {
    /// `markers` are more values that stand for an empty cell.
    pub fn with_markers(
        context: &mut Context,
        frame: &Frame,
        mapping: Mapping,
        fields: &[Field],
        markers: &[String],
    ) -> Option<Self> {
        let matched = match_fields(context, frame, mapping, fields)?;
        context.need(frame.origin.label(), frame.len(), BYTES_PER_ROW)?;
        let of = |test: fn(&Field) -> bool| {
            matched.iter().filter(move |(field, _)| test(field)).map(|(field, _)| field.name)
        };
        let is_filed = frame.notation != Notation::Listed;
        let crs = system(context, frame, &matched);
        let mut table = Self {
            origin: frame.origin.clone(),
            frame_rows: Vec::new(),
            names: Names::default(),
            numbering: None,
            lacks_ids: None,
            has_made_ids: frame.has_made_ids,
            id_columns: of(|field| field.content == Content::Id && field.required)
                .map(|name| (name, Vec::new()))
                .collect(),
            places: Vec::new(),
            labels: Vec::new(),
            headers: Vec::new(),
            frame: None,
            telling_column: Default::default(),
            number_columns: of(|field| field.content != Content::Id).map(|name| (name, Vec::new())).collect(),
            geographic: crs.as_ref().is_some_and(Crs::is_geographic),
            crs,
            is_converted: false,
            shapeless: None,
            spare: Vec::new(),
            is_filed,
            stated: context.stated.clone(),
        };
        let is_numbered = table.id_columns.is_empty() && fields.iter().any(|field| field.name == "id");
        if let (true, Some(&(_, Source::Column(ids)))) = (is_filed && !is_numbered, matched.first()) {
            frame.refuse_total_row(context, ids);
        }
        let mut cursors: Vec<Cursor> =
            matched.iter().map(|&one| table.cursor(frame, one, &matched, markers)).collect();
        if let Some((field, _)) = matched.iter().find(|&&(_, source)| source == Source::Shapes(0)) {
            table.check_shapes(context, frame, field.required)?;
        }
        table.read_rows(context, frame, &mut cursors)?;
        if is_numbered {
            table.number_rows(frame);
        }
        if cursors.iter().any(|(_, _, reader)| reader.as_ref().is_some_and(NumberReader::uses_commas)) {
            context.note(table.label(), "decimal commas");
        }
        if is_filed {
            table.note_columns(context, frame, &matched);
        }
        Some(table)
    }

    fn number_rows(&mut self, frame: &Frame) {
        let number = |&row: &u32| frame.numbers.get(row as usize).copied().unwrap_or(row);
        let numbers = self.frame_rows.iter().map(number).collect();
        self.numbering = Some(Numbering { numbers, raster: frame.raster.clone() });
        if frame.raster.is_none() && frame.len() > 0 {
            self.has_made_ids = true;
            self.lacks_ids = Some(match self.is_filed {
                true => (frame.header.line as usize, no_column(frame, "id", None)),
                false => (frame.origin.place(0).1, "a row lacks `id`".to_owned()),
            });
        }
    }

    fn cursor<'a>(
        &self,
        frame: &'a Frame,
        (field, source): (Field, Source),
        matched: &[(Field, Source)],
        markers: &[String],
    ) -> Cursor<'a> {
        let column = match source {
            Source::Column(column) => &frame.columns[column],
            Source::Shapes(axis) => {
                let coordinate =
                    move |shape: &Shape| shape.position().map_or(Cell::Text(""), |at| Cell::Number(at[axis]));
                let reader = NumberReader::new(field, frame.notation, std::iter::empty());
                return (field, Box::new(frame.shapes.iter().flatten().map(coordinate)), Some(reader));
            }
        };
        let related = matched.iter().filter(|(field, _)| matches!(field.content, Content::Number(_)));
        let evidence =
            [column].into_iter().chain(related.filter_map(|&(_, source)| column_at(frame, source)));
        let reader = match (field.content, field.name) {
            (Content::Id, _) => None,
            (_, "x" | "y") if self.geographic => {
                Some(NumberReader::for_degrees(field, frame.notation, column))
            }
            _ => Some(NumberReader::new(field, frame.notation, evidence).with_markers(markers)),
        };
        (field, Box::new(column.cells()), reader.map(|reader| reader.called(subject(field, column))))
    }

    fn check_shapes(&mut self, context: &mut Context, frame: &Frame, are_needed: bool) -> Option<()> {
        let noun = frame.origin.numbered_as.unwrap_or("the shape on line");
        let shapes = frame.origin.numbers().iter().zip(frame.shapes.iter().flatten());
        let mut faults = shapes.filter_map(|(number, shape)| match shape {
            Shape::Point(_) | Shape::Area(..) => None,
            Shape::Lines(_) => Some(format!(
                "{noun} {number} is a line, not a `Point` or a `Polygon`; export centroids instead"
            )),
            Shape::Unusable(cause) => Some(format!("{noun} {number} {cause}")),
        });
        self.shapeless = faults.next();
        let Some(cause) = self.shapeless.as_ref().filter(|_| are_needed) else { return Some(()) };
        context.refuse_in(self.label(), 0, cause)
    }

    fn read_rows(&mut self, context: &mut Context, frame: &Frame, cursors: &mut [Cursor]) -> Option<()> {
        let (mut cells, mut ids, mut numbers, mut ids_with_room) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for row in 0..frame.len() {
            cells.clear();
            cells.extend(cursors.iter_mut().map(|(_, cells, _)| cells.next().unwrap_or(Cell::Text(""))));
            if !frame.fits(context, row, frame.header.cells as usize) {
                continue;
            }
            if self.names.ids.len() > ids_with_room {
                ids_with_room = 2 * self.names.ids.len();
                context.need(self.label(), self.names.ids.len(), BYTES_PER_ID)?;
            }
            ids.clear();
            numbers.clear();
            let (mut place, mut label) = (None, None);
            for ((field, _, reader), &cell) in cursors.iter_mut().zip(&cells) {
                let id = reader.is_none().then(|| cell.text());
                let id = id.as_deref().map(normalise);
                if field.required
                    && !field.may_lack
                    && id.as_ref().map_or(cell == Cell::Text(""), |id| id.is_empty())
                {
                    let subject =
                        reader.as_ref().map_or(format!("`{}`", field.name), |reader| reader.subject.clone());
                    frame.origin.error(context, row, format!("{subject} is empty"));
                } else if let Some(id) = id {
                    if field.required {
                        ids.push(self.names.number(&id))
                    } else if field.name == "label" {
                        label = Some(id.into_owned())
                    } else {
                        place = Some(id.into_owned())
                    }
                }
                numbers.extend(reader.as_mut().map(|reader| reader.read(context, &frame.origin, row, cell)));
            }
            if ids.len() == self.id_columns.len() && self.push(context, row, &ids, &numbers) {
                self.places.extend(place);
                self.labels.extend(label);
            }
        }
        Some(())
    }

    /// Adds a row whose ids and numbers are in the order of the fields, unless it repeats an `id`.
    fn push(&mut self, context: &mut Context, row: usize, ids: &[u32], numbers: &[f64]) -> bool {
        if let &[id] = ids
            && let Some(&first) = self.frame_rows.get(id as usize)
        {
            let earlier = self.origin.relative(first as usize, row);
            let earlier = if earlier.is_empty() { earlier } else { format!(", first{earlier}") };
            self.origin.error(
                context,
                row,
                format!("duplicate id {}{earlier}", quote(&self.names.ids[id as usize])),
            );
            return false;
        }
        self.frame_rows.push(row as u32);
        self.id_columns.iter_mut().zip(ids).for_each(|((_, column), &id)| column.push(id));
        self.number_columns.iter_mut().zip(numbers).for_each(|((_, column), &number)| column.push(number));
        true
    }

    /// Says which columns are read, and refuses a file that seems to have lost its rows or shifted its cells.
    fn note_columns(&mut self, context: &mut Context, frame: &Frame, matched: &[(Field, Source)]) {
        let label = frame.origin.label();
        let origin =
            |source| column_at(frame, source).map_or("the geometry".to_owned(), |column| quote(&column.name));
        let used = matched.iter().map(|&(field, source)| format!("{} from {}", field.name, origin(source)));
        context.note(label, used.collect::<Vec<_>>().join(", "));
        let header =
            |&(field, source): &(Field, Source)| Some((field.name, column_at(frame, source)?.name.clone()));
        self.headers = matched.iter().filter_map(header).collect();
        let is_spare = |&(at, column): &(usize, &Column)| {
            let source = if frame.wkt_column == Some(at) { Source::Shapes(0) } else { Source::Column(at) };
            !column.name.is_empty()
                && matched.iter().all(|&(_, used)| used != source)
                && !column.is_tested
                && !context.named_columns.contains(&header_key(&column.name))
        };
        let spare: Vec<&Column> =
            frame.columns.iter().enumerate().filter(is_spare).map(|(_, column)| column).collect();
        if !spare.is_empty() {
            context
                .note(label, format!("passed over: {}", quote_all(spare.iter().map(|column| &*column.name))));
        }
        let is_number = |text: &str| Decimal::parse_either(text).is_some();
        if !frame.is_of_tags && frame.raster.is_none() {
            self.spare = spare.into_iter().map(Spare::of).collect();
        }
        let unnamed = frame
            .columns
            .get(frame.header.filled as usize)
            .filter(|_| frame.header.cells > frame.header.filled);
        if let Some((row, text)) =
            unnamed.and_then(|column| column.texts().enumerate().find(|cell| is_number(cell.1)))
        {
            let stray = format!("{} stands under no header", quote(text));
            frame.origin.doubt(
                context,
                row,
                text,
                format!("{stray}; put quotes around a cell that holds the delimiter"),
            );
        }
        if frame.len() == 0 {
            let cause = match frame.is_filtered {
                true => "`where` leaves no rows of the file.",
                false => "the file has a header and no rows; was a filter left on when it was saved?",
            };
            context.error_in(
                label,
                0,
                format!("{cause} For a table that is meant to be empty, write `[]` in its place"),
            );
        }
    }
}

fn column_at(frame: &Frame, source: Source) -> Option<&Column> {
    if let Source::Column(column) = source { Some(&frame.columns[column]) } else { None }
}

/// What messages call a field: by the file's own header, where that differs.
fn subject(field: Field, column: &Column) -> String {
    match field.name {
        name if header_key(&column.name) == name => format!("`{name}`"),
        "x" | "y" => quote(&column.name),
        name => format!("`{name}` in the column {}", quote(&column.name)),
    }
}

/// The system of `x` and `y`: as `crs` states it, else as the file declares it or the headers imply.
fn system(context: &mut Context, frame: &Frame, matched: &[(Field, Source)]) -> Option<Crs> {
    let source = |name| matched.iter().find(|(field, _)| field.name == name).map(|&(_, source)| source);
    let own = match (column_at(frame, source("x")?), column_at(frame, source("y")?)) {
        (Some(x), Some(y)) => {
            if name_degrees(&y.name, &x.name) {
                frame.header_error(context, "`x` is longitude and `y` latitude; swap them in `columns`");
            }
            name_degrees(&x.name, &y.name).then(Crs::degrees)
        }
        _ => frame.declared_crs.clone(),
    };
    frame.stated_crs.clone().or(own)
}
