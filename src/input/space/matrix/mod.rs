//! `matrix`: distances from sites to demand, as pairs or as a wide table.

mod array;
mod files;
mod layout;
mod long;
mod margins;
mod places;
mod wide;

use super::join::Listed;
use crate::input::context::Context;
use crate::input::data::{Content, Data};
use crate::input::description::{Key, Keys, Layout, MatrixKeys};
use crate::input::table::{Header, Kind, PairFields, wanted_headers};
use crate::model::Matrix;

/// `measuring` is the key that asks for distances between sites, if one does, and its line.
pub fn read(
    context: &mut Context,
    key: &Key<MatrixKeys>,
    measuring: Option<(&str, usize)>,
    listed: &mut Listed,
) -> Option<super::Placed> {
    let keys = key.get()?;
    let markers =
        keys.missing.get().into_iter().flat_map(|markers| &markers.0).filter_map(|marker| marker.get());
    let markers: Vec<String> = markers.map(|marker| marker.0.trim().to_owned()).collect();
    let matrix = match keys.one_of(context, key.line, &["pairs", "file"], "`matrix`")? {
        "pairs" => {
            keys.source.refuse_all(context);
            keys.refuse(context, &["layout", "rows", "ids"], "goes with `file`, and there is none");
            long::read(context, &keys.pairs.get()?.0, &[], &markers)?
        }
        _ => {
            let (matrix, label) = (from_file(context, keys, &markers, listed)?, keys.source.path(context)?);
            margins::take(context, &label.display().to_string(), matrix, listed)?
        }
    };
    if matrix.rows().is_empty() || matrix.destination_count() == 0 {
        return context.refuse(key.line, "the matrix has no distances");
    }
    places::instance(context, matrix, keys, measuring, listed)
}

fn from_file(
    context: &mut Context,
    keys: &MatrixKeys,
    markers: &[String],
    listed: &Listed,
) -> Option<Matrix> {
    let (source, has_ids) = (&keys.source, keys.ids.or(true));
    if let Some(Data(Content::Array(array))) = source.file.get().and_then(|file| context.data.get(&file.0)) {
        return array::read(context, &array.clone(), keys, markers, listed);
    }
    let implied = if source.columns.has() {
        Some(Layout::Long)
    } else {
        (keys.rows.has() || !has_ids).then_some(Layout::Wide)
    };
    let (layout, wanted) =
        (keys.layout.choice().or(implied), wanted_headers(source.mapping(), PairFields::FIELDS));
    let header = match layout {
        Some(Layout::Long) => Header::Naming(&wanted),
        Some(Layout::Wide) if has_ids => Header::Ids,
        Some(Layout::Wide) => Header::Absent,
        None => Header::NamingOrIds(&wanted),
    };
    let frame = files::frame(context, source, header)?;
    let named = || PairFields::FIELDS.iter().filter(|field| frame.column(field.name).is_some()).count();
    if layout.map_or_else(|| named() >= 2, |layout| layout == Layout::Long) {
        let wide_keys = if has_ids { &["rows"][..] } else { &["rows", "ids"] };
        keys.refuse(
            context,
            wide_keys,
            "is for the wide layout; in a long file, `columns` says which end is which",
        );
        return long::read(context, &frame, source.mapping(), markers);
    }
    source.refuse(
        context,
        &["columns"],
        "is for the long layout; a wide file's headers are the ids of its sites",
    );
    let options = wide::Options {
        rows: keys.rows.choice(),
        has_ids,
        is_stated: keys.layout.has(),
        may_be_a_triangle: keys.symmetric.or(false),
        markers,
    };
    wide::read(context, frame, &options, listed)
}
