//! CSV files as people and spreadsheets save them.

use encoding_rs::{EUC_KR, Encoding, WINDOWS_1250, WINDOWS_1252};

use super::*;
use crate::input::number::Decimal;

const CLEAN: &str = "id,x,y,weight\nKöln,0,0,12500\nNîmes,1.5,0,3\nMálaga,0,2.5,40\n";

fn points(options: &str) -> String {
    format!("objective: median\nplace: 1\npoints: {{file: a.csv, {options}}}\nsites: [Nîmes]")
}

fn encoded(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    encoding.encode(text).0.into_owned()
}

#[test]
fn messy_files_give_the_answer_of_a_clean_one() {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let texts = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', ",,\n,,,,,\n\n"),
        format!("Towns, with people\nid\n\n{CLEAN}"),
        format!("sep=|\n{}", CLEAN.replace(',', "|")),
        CLEAN.replace(',', ";").replace('.', ",").replace("12500", "12.500"),
        CLEAN.replace(',', ";").replace('.', ",").replace("12500", "12\u{a0}500,00"),
        CLEAN.replace("12500", "\"12,500\""),
        CLEAN.replace("12500", "12'500"),
        CLEAN.replace("1.5", "\"1,5\"").replace("2.5", "\"2,5\""),
        CLEAN.replace("Nîmes", "=\"Ni\u{302}mes\""),
        " Weight ,note,Y,X,ID\n40,\"two\nlines\",2.5,0,Málaga\n3,,0,1.5,Nîmes\n12500,6\" pipe,0,0,Köln"
            .to_owned(),
    ];
    let legacy = [
        utf16(&format!("\u{feff}{CLEAN}"), u16::to_be_bytes),
        utf16(&format!("\u{feff}{CLEAN}"), u16::to_le_bytes),
        encoded(CLEAN, WINDOWS_1252),
    ];
    let expected = value(&points(""), &[("a.csv", CLEAN.as_bytes())]);
    assert_eq!(expected, Some(12500.0 * 1.5 + 40.0 * 8.5f64.sqrt()));
    for bytes in texts.map(String::into_bytes).iter().chain(&legacy) {
        assert_eq!(value(&points(""), &[("a.csv", bytes)]), expected, "{}", String::from_utf8_lossy(bytes));
    }
}

#[test]
fn a_stated_encoding_overrules_the_guess() {
    for (id, encoding) in [("서울", EUC_KR), ("Łódź", WINDOWS_1250), ("Århus", WINDOWS_1252)] {
        let bytes = encoded(&format!("from,to\n{id},b\n"), encoding);
        let stated = median(&format!("graph: {{file: a.csv, encoding: {}}}", encoding.name()));
        let problem = problem(&stated, &[("a.csv", &bytes)]);
        assert_eq!(site_ids(&problem), [id, "b"]);
        assert!(problem.readings.is_empty());
    }
}

#[test]
fn a_wrong_guess_at_a_code_page_is_named_in_the_error() {
    // Mac Roman, which the detector never guesses.
    let files: Files = &[("a.csv", b"id,x,y,kind\nZ\x9Frich,0,0,Caf\x8E\nb,1,1,bar\n")];
    for keys in [
        "sites: [Zürich]",
        "constraints: [{require: Zürich}]",
        "sites: {file: a.csv, where: {kind: [Café, bar]}}",
    ] {
        let yaml = median(&format!("points: {{file: a.csv}}\n{keys}"));
        assert_refused(&yaml, files, "a.csv: the text is not UTF-8 and was read as ");
        assert_refused(&yaml, files, "add `encoding: ");
        assert!(try_load(&yaml.replace("a.csv", "a.csv, encoding: macintosh"), files).is_ok(), "{keys}");
    }
}

#[test]
fn a_guess_at_the_problem_files_own_code_page_is_told() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, encoded(&median("graph: {edges: [[Köln, Málaga]]}"), WINDOWS_1252)).unwrap();
    let problem = load(file.path()).unwrap().problems.remove(0);
    assert_eq!(site_ids(&problem), ["Köln", "Málaga"]);
    assert!(problem.readings[0].ends_with("save the problem file as UTF-8"), "{:?}", problem.readings);
}

#[test]
fn utf_16_without_its_mark_needs_an_encoding() {
    for text in [CLEAN, "id,x,y\nNimes,0,0\n"] {
        let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_refused(&points(""), &[("a.csv", &bytes)], "`encoding: utf-16le`");
        let stated = median("points: {file: a.csv, encoding: utf-16le}");
        assert_eq!(
            value(&stated, &[("a.csv", &bytes)]),
            value(&median("points: {file: a.csv}"), &[("a.csv", text.as_bytes())])
        );
    }
}

#[test]
fn a_wide_matrix_may_have_a_title_and_margins() {
    for text in ["Minutes;;\n\n;1;2\na;4,5;3\n", "Minutes, 2026\nto,1,b,,\na,4.5,3,,\n", ",,1,2\n,a,4.5,3\n"]
    {
        let yaml = "objective: median\nplace: 1\nmatrix: {file: a.csv}\nsites: [1]";
        assert_eq!(value(yaml, &[("a.csv", text.as_bytes())]), Some(4.5), "{text}");
    }
}

#[test]
fn a_wide_matrix_may_have_its_columns_in_any_order() {
    let yaml = "objective: median\nplace: 1\nmatrix: {file: a.csv}\nsites: [n]\ndemand: [a b, c]";
    for text in
        ["n,s,town\n1,2,a b\n3,4,c\n", "s,,n\n2,a\u{a0}b,1\n4,c,3\n", "note,town,n,s\nok,a b,1,2\nok,c,3,4\n"]
    {
        assert_eq!(value(yaml, &[("a.csv", text.as_bytes())]), Some(4.0), "{text}");
    }
}

#[test]
fn totals_are_not_taken_for_places() {
    let with = |row: &str| format!("{CLEAN}{row}").into_bytes();
    assert_refused(&points(""), &[("a.csv", &with("Total,0,0,12543"))], "line 5: the row `Total` is the sum");
    assert_refused(
        &points(""),
        &[("a.csv", &with("Total,0,0,7"))],
        "line 5: the row `Total` is named like a margin",
    );
    assert_eq!(
        weights(&problem(&(points("") + "\nliteral: Total"), &[("a.csv", &with("Total,0,0,7"))])).len(),
        4
    );
    let wide = "objective: median\nplace: 1\nmatrix: {file: a.csv}";
    assert_refused(wide, &[("a.csv", b",n,s,Sum\na,1,2,3\n")], "the column `Sum` is the sum");
}

#[test]
fn an_ambiguous_mark_is_refused_until_the_file_says() {
    let files: Files = &[("a.csv", "id;x;y;weight\nNîmes;0;0;1.250\n".as_bytes())];
    assert_refused(&points(""), files, "line 2: the mark in `1.250` may set off decimals or thousands");
    assert_eq!(weights(&problem(&points("decimal: ','"), files)), [1250.0]);
    assert_eq!(weights(&problem(&points("decimal: point"), files)), [1.25]);
}

#[test]
fn damaged_files_are_refused_at_their_line() {
    for (from, to, phrase) in [
        ("1.5", "1,5", "line 3: the row has 5 cells"),
        ("Málaga", "\n\nKöln", "line 6: duplicate id `Köln`, first on line 2"),
        ("Málaga", "", "line 4: `id` is empty"),
        ("2.5", "", "line 4: `y` is empty"),
        ("40", "-40", "line 4: `weight` must be 0 or more"),
        ("40", "n/a", "`weight` must be a number, but is `n/a`"),
        ("40", "4 0", "`4 0`"),
        ("12500", "\"12500", "line 2: a quote opens here"),
        ("id,", "town,", "is not in the `points` file, which has no column `id`"),
        ("weight", "X ,x", "could each be `x`"),
        ("id,", "PK\x03\x04", "save it as CSV"),
    ] {
        assert_refused(&points(""), &[("a.csv", CLEAN.replace(from, to).as_bytes())], phrase);
    }
    assert_refused(
        &points("columns: {weight: wieght}"),
        &[("a.csv", CLEAN.as_bytes())],
        "did you mean `weight`?",
    );
}

#[test]
fn thousands_come_in_threes() {
    let both = |text| (Decimal::Point.parse(text), Decimal::Comma.parse(text));
    assert_eq!(both("1,234.5"), (Some(1234.5), None));
    assert_eq!(both("−1.234.567"), (None, Some(-1_234_567.0)));
    assert_eq!(both("12,34,567"), (Some(1_234_567.0), None));
    assert_eq!(both("0,125"), (None, Some(0.125)));
    assert_eq!(both("1,5E+3"), (None, Some(1500.0)));
    assert_eq!(both("1e3"), (Some(1000.0), Some(1000.0)));
    for text in ["1.2.2024", "1,23,4", ",", "-", "--1", "1e,000"] {
        assert_eq!(both(text), (None, None), "{text}");
    }
}

const ANY_MATRIX: &str = "objective: median\nplace: 1\nmatrix: {file: a.csv}";

#[test]
fn a_long_matrix_with_further_columns_is_not_taken_for_a_wide_one() {
    for header in [
        "OBJECTID,OriginID,DestinationID,Total_Miles",
        "origin_id,destination_id,minutes,km",
        "n,a,b,travel time (min)",
    ] {
        let text = format!("{header}\n1,1,10,5\n2,1,11,7\n");
        assert_refused(ANY_MATRIX, &[("a.csv", text.as_bytes())], "could be long or wide");
    }
    assert_eq!(value(ANY_MATRIX, &[("a.csv", b"km,Mile End,Times Square\na,4,3\n")]), Some(3.0));
}

#[test]
fn numbered_sites_are_told_from_a_title_and_from_row_numbers() {
    for top in
        ["Travel times,2024,\n,101,102", "Travel times,2024,\nzone,101,102", "Minutes,2024,rev 2\n,101,102"]
    {
        let text = format!("{top}\n1,1,2\n2,3,1\n");
        assert_eq!(site_ids(&problem(ANY_MATRIX, &[("a.csv", text.as_bytes())])), ["101", "102"], "{top}");
    }
    assert_refused(
        ANY_MATRIX,
        &[("a.csv", b"Minutes,2024,rev 2\nzone,101,102\n1,1,2\n2,3,1\n")],
        "line 2: `zone` is the only demand id",
    );
    for header in [",zone,A,B", ",id,A,B", "OBJECTID,tract_id,A,B"] {
        let text = format!("{header}\n0,1,10,20\n1,2,30,10\n");
        assert_eq!(value(ANY_MATRIX, &[("a.csv", text.as_bytes())]), Some(30.0), "{header}");
    }
}

#[test]
fn a_header_may_have_two_rows_and_a_table_its_notes() {
    let yaml = "objective: median\nplace: 1\npoints: {file: a.csv, columns: {id: Town, weight: Women 2030}}";
    let text = "Town,Position,,Men,,Women,\n,x,y,2020,2030,2020,2030\na,0,0,1,2,3,4\nb,1,0,5,6,7,8\n";
    for notes in ["", "\nNotes\nCounted in the spring\n", "Source: the census\n"] {
        assert_eq!(weights(&problem(yaml, &[("a.csv", format!("{text}{notes}").as_bytes())])), [4.0, 8.0]);
    }
    assert_refused(yaml, &[("a.csv", format!("{text}\nMill Lane\n").as_bytes())], "`x` is empty");
}

#[test]
fn a_guess_at_a_code_page_is_told_with_the_answer() {
    let readings = problem(&points(""), &[("a.csv", &encoded(CLEAN, WINDOWS_1252))]).readings;
    // These letters are the same in both code pages, so either guess is right.
    let told = |page| {
        format!(
            "in a.csv, the text is not UTF-8 and was read as {page}, which gives `Köln`; add `encoding: {page}`"
        )
    };
    assert!(
        ["windows-1250", "windows-1252"].iter().any(|page| readings[0].starts_with(&told(page))),
        "{readings:?}"
    );
}

#[test]
fn numbers_as_geojson_ids_keep_their_digits() {
    let ids = ["1.10", "1.1", "12345678901234567890123", "12345678901234567890124"];
    let point = r#""geometry": {"type": "Point", "coordinates": [0, 0]}"#;
    let features = ids.map(|id| format!(r#"{{"properties": {{"id": {id}}}, {point}}}"#)).join(",");
    let text = format!(r#"{{"features": [{features}]}}"#);
    let yaml = "objective: median\nplace: 1\npoints: {file: a.geojson}\nliteral: 1.10";
    assert_eq!(site_ids(&problem(yaml, &[("a.geojson", text.as_bytes())])), ids);
}
