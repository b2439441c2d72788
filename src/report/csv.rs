//! A table as CSV.

use std::io::{self, Write};

use super::table::{Cell, Table};
use super::text::spreadsheet;

pub fn write(table: Table<'_>, out: impl Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(&table.columns)?;
    for row in table.rows {
        for cell in &row {
            match cell {
                Cell::Text(text) => writer.write_field(spreadsheet(text).as_bytes())?,
                _ => writer.write_field(cell.exact().as_bytes())?,
            }
        }
        writer.write_record(None::<&[u8]>)?;
    }
    writer.flush()
}
