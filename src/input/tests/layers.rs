//! Shapefiles, GeoPackages, WKT, OpenStreetMap's tags, and coordinate systems.

use std::f64::consts::PI;

use shapefile::{Point, Polygon, PolygonRing, Polyline};

use super::fixtures::{dbf, geopackage, shp, zip};
use super::*;
use crate::input::Opened;
use crate::input::table::shape_of_binary;
use crate::model::{Metric, Points, Space};

/// UTM zone 33 north on WGS 84, as ArcGIS spells it. Its origin is 15° east on the equator, at x = 500,000.
const UTM: &[u8] = br#"PROJCS["WGS_1984_UTM_Zone_33N",GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000.0],PARAMETER["False_Northing",0.0],PARAMETER["Central_Meridian",15.0],PARAMETER["Scale_Factor",0.9996],PARAMETER["Latitude_Of_Origin",0.0],UNIT["Meter",1.0]]"#;

fn points(keys: &str, files: Files) -> Points {
    let Space::Points(points) = &problem(&median(keys), files).instance.space else { panic!("no points") };
    points.clone()
}

#[test]
fn a_polygon_stands_at_its_centre_of_area_in_every_format() {
    // A 6 × 6 square about (3, 3), less a 2 × 2 hole about (2, 2), and a 4 × 2 island about (12, 1).
    let centre = [(36.0 * 3.0 - 4.0 * 2.0 + 8.0 * 12.0) / 40.0, (36.0 * 3.0 - 4.0 * 2.0 + 8.0) / 40.0];
    let ring = |[a, b, c, d]: [f64; 4]| [[a, b], [c, b], [c, d], [a, d], [a, b]];
    let rings = [[0.0, 0.0, 6.0, 6.0], [1.0, 1.0, 3.0, 3.0], [10.0, 0.0, 14.0, 2.0]].map(ring);
    let [square, hole, island] = rings.map(|ring| ring.map(|[x, y]| format!("{x} {y} 9")).join(","));
    let wkt = format!("id,geom\na,\"MULTIPOLYGON Z ((({square}),({hole})),(({island})))\"\n");
    let [square, hole, island] = rings;
    let json = format!(
        r#"{{"type": "Feature", "geometry": {{"type": "MultiPolygon", "coordinates": [[{square:?}, {hole:?}], [{island:?}]]}}}}"#
    );
    let [square, hole, island] = rings.map(|ring| ring.map(|[x, y]| Point::new(x, y)).to_vec());
    let polygon = Polygon::with_rings(vec![
        PolygonRing::Outer(square),
        PolygonRing::Inner(hole),
        PolygonRing::Outer(island),
    ]);
    let files: Files = &[
        ("a.csv", wkt.as_bytes()),
        ("a.geojson", json.as_bytes()),
        ("a.shp", &shp(&[polygon])),
        ("a.dbf", &dbf(&[(b' ', b"a", "")])),
    ];
    for file in ["a.csv", "a.geojson", "a.shp"] {
        let found = points(&format!("points: {{file: {file}}}"), files).coordinates[0];
        assert!(Metric::Euclidean.measure(found, centre) < 1e-12, "{file}: {found:?}");
    }
}

#[test]
fn curves_and_polygons_on_the_date_line_stand_where_they_are() {
    let cases = [
        ("MULTISURFACE (CURVEPOLYGON (COMPOUNDCURVE ((0 0,2 0),(2 0,2 4,0 4,0 0))))", [1.0, 2.0]),
        ("CurvePolygon Z (CircularString Z (1 5 0,7 5 0,1 5 0))", [4.0, 5.0]),
        // Half a disc of radius 3, either way round.
        ("CURVEPOLYGON (COMPOUNDCURVE (CIRCULARSTRING (-3 0,0 3,3 0),(3 0,-3 0)))", [0.0, 4.0 / PI]),
        ("CURVEPOLYGON (COMPOUNDCURVE (CIRCULARSTRING (-3 0,0 -3,3 0),(3 0,-3 0)))", [0.0, -4.0 / PI]),
        (
            "MULTIPOLYGON (((179 0,180 0,180 2,179 2,179 0)),((-180 0,-177 0,-177 2,-180 2,-180 0)))",
            [-179.0, 1.0],
        ),
        ("POLYGON ((177 0,-179 0,-179 2,177 2,177 0))", [179.0, 1.0]),
        ("POLYGON ((-180 -90,180 -90,180 -80,-180 -80,-180 -90))", [0.0, -85.0]),
    ];
    for (wkt, centre) in cases {
        let text = format!("id,wkt\na,\"{wkt}\"\n");
        let found = points("points: {file: a.csv}", &[("a.csv", text.as_bytes())]).coordinates[0];
        assert!(Metric::Euclidean.measure(found, centre) < 1e-3, "{wkt}: {found:?}");
    }
    // A curve polygon whose one ring is a whole circle, in binary.
    let counts = [[10_u32, 1], [8, 3]]
        .map(|[kind, count]| [&[1][..], &kind.to_le_bytes(), &count.to_le_bytes()].concat());
    let blob = [counts.concat(), [1.0, 5.0, 7.0, 5.0, 1.0, 5.0].map(f64::to_le_bytes).concat()].concat();
    let found = shape_of_binary(Some(&blob)).position().unwrap();
    assert!(Metric::Euclidean.measure(found, [4.0, 5.0]) < 1e-9, "{found:?}");
}

#[test]
fn wkt_gives_way_to_coordinates_and_is_refused_by_its_line() {
    assert_eq!(
        points("points: {file: a.csv}", &[("a.csv", b"id,x,y,wkt\na,1,2,POINT (3 4)\n")]).coordinates,
        [[1.0, 2.0]]
    );
    for bad in ["POINT (3".to_owned(), "GEOMETRYCOLLECTION (".repeat(100_000)] {
        let text = format!("id,wkt\nb,{bad}\na,POINT (3 4)\n");
        assert_refused(
            &median("points: {file: a.csv}"),
            &[("a.csv", text.as_bytes())],
            "line 2 is not valid WKT",
        );
    }
}

#[test]
fn a_shapefile_is_read_with_its_side_files_alone_or_in_a_zip() {
    let shapes = shp(&[[0.0, 0.0], [9.0, 9.0], [3.0, 4.0]].map(|[x, y]| Point::new(x, y)));
    let table =
        dbf(&[(b' ', b"\xa3\xf3d\x9f", "1.6777217000e+007"), (b'*', b"gone", "1"), (b' ', b"b", "2.000")]);
    let files: Files = &[("d/a.shp", &shapes), ("d/a.DBF", &table), ("d/a.cpg", b"1250\r\n")];
    let packed = zip(&[files, &[("__MACOSX/d/._a.shp", b"")]].concat());
    for (file, files) in [("d/a.shp", files), ("a.zip", &[("a.zip", &packed[..])])] {
        let yaml = median(&format!("points: {{file: {file}, columns: {{weight: pop}}}}"));
        assert_eq!(site_ids(&problem(&yaml, files)), ["Łódź", "b"]);
        assert_eq!(weights(&problem(&yaml, files)), [16_777_217.0, 2.0]);
        assert_eq!(value(&yaml, files), Some(10.0));
    }
    let yaml = median("points: {file: d/a.shp}\nignore: POP");
    let opened = loaded(&yaml, files).data_files;
    let absent = opened.iter().filter(|file| file.hash == Some(Opened::ABSENT)).count();
    assert_eq!((opened.len(), absent), (5, 2));
    assert_refused(&yaml, &files[..1], "`.dbf` file of its attributes is missing");
    assert_refused(&yaml, &[files[0], ("d/a.dbf", &table[..150])], "truncated");
    assert_refused(&yaml, &[files[1], ("d/a.shp", &shapes[..150])], "truncated");
    assert_refused(&yaml, &[files[0], files[1], ("d/a.prj", &UTM[..90])], "its definition is truncated");
    let mislabelled = [files[0], files[1], ("d/a.cpg", b"UTF-8")];
    let chosen = median("points: {file: d/a.shp, where: {name: [Łódź, b]}}");
    assert_refused(&chosen, &mislabelled, "or `encoding: UTF-8` to read it as it is");
    let two = zip(&[files, &[("b.shp", b"")]].concat());
    assert_refused(&median("points: {file: a.zip}"), &[("a.zip", &two)], "the layers `a`, `b`");
}

#[test]
fn a_geopackage_gives_layers_and_plain_tables() {
    let package = geopackage();
    let files: Files = &[("a.gpkg", &package)];
    let with = |keys| {
        median(&format!(
            "points: {{}}\nsites: {{file: a.gpkg, layer: halls}}\ndemand: {{file: a.gpkg, {keys}}}"
        ))
    };
    let built = with("layer: homes, where: {built: true}");
    assert_eq!(site_ids(&problem(&built, files)), ["12"]);
    assert_eq!(value(&built, files), Some(1250.0));
    assert_eq!(value(&median("graph: {file: a.gpkg, layer: roads}"), files), Some(7.5));
    assert_refused(&with("layer: homes"), files, "feature 4 has no geometry");
    assert_refused(&with(""), files, "the layers `halls`, `homes`, `roads`");
    assert_refused(&built, &[files[0], ("a.gpkg-wal", b"edits")], "close the program that has it open");
    assert_refused(&built, &[("a.gpkg", &package[..5000])], "truncated or corrupt");
}

#[test]
fn tagged_nodes_and_ways_are_rows() {
    let map =
        br#"<osm><node id="1" lon="0" lat="0"/><node id="2" lon="3" lat="0"/><node id="3" lon="0" lat="3"/>
        <node id="7" lon="5" lat="5"><tag k="amenity" v="school"/><tag k="capacity" v="many"/></node>
        <node id="8" lon="6" lat="6"><tag k="amenity" v="cafe"/></node>
        <way id="3"><nd ref="1"/><nd ref="2"/><nd ref="3"/><nd ref="1"/><tag k="amenity" v="school"/></way>
        <way id="4"><nd ref="99"/><tag k="amenity" v="school"/></way></osm>"#;
    let files: Files = &[("a.osm", map)];
    let schools = points("points: {file: a.osm, where: {amenity: school}}", files);
    assert_eq!([0, 1].map(|at| schools.ids.get(at)), ["node/7", "way/3"]);
    assert_eq!((schools.coordinates, schools.metric), (vec![[5.0, 5.0], [1.0, 1.0]], Metric::Haversine));
    assert_refused(
        &median("points: {file: a.osm, where: {amenty: school}}"),
        files,
        "did you mean `amenity`?",
    );
}

#[test]
fn areas_stand_by_their_rings_or_where_overpass_says() {
    let corners = [[0, 0], [6, 0], [6, 6], [0, 6], [1, 1], [3, 1], [3, 3], [1, 3]];
    let nodes: String =
        (0..).zip(corners).map(|(id, [x, y])| format!("<node id='{id}' lon='{x}' lat='{y}'/>")).collect();
    let way = |id: u8, nodes: &[u8]| {
        format!(
            "<way id='{id}'>{}</way>",
            nodes.iter().map(|id| format!("<nd ref='{id}'/>")).collect::<String>()
        )
    };
    let school = |kind: &str, id: u8, body: &str| {
        format!("<{kind} id='{id}'>{body}<tag k='amenity' v='school'/></{kind}>")
    };
    let area =
        |id, members: &str| school("relation", id, &format!("{members}<tag k='type' v='multipolygon'/>"));
    let member = |id: u8, role: &str| format!("<member type='way' ref='{id}' role='{role}'/>");
    let ways = [way(1, &[0, 1]), way(2, &[0, 3, 2]), way(3, &[1, 2]), way(4, &[4, 5, 6, 7, 4])].concat();
    let members = [member(4, "inner"), member(1, "outer"), member(2, ""), member(3, "outer")].concat();
    let inline = "<member type='way' ref='9' role='outer'><nd lon='0' lat='0'/><nd lon='3' lat='0'/>
        <nd lon='0' lat='3'/><nd lon='0' lat='0'/></member>";
    let cases = [
        (format!("{nodes}{ways}{}", area(1, &members)), [3.125, 3.125]),
        (area(1, inline), [1.0, 1.0]),
        (area(1, &format!("<center lon='7' lat='8'/>{members}")), [7.0, 8.0]),
        (school("way", 1, "<center lon='7' lat='8'/>"), [7.0, 8.0]),
        (
            nodes.clone() + &school("way", 1, "<center lon='7' lat='8'/><nd ref='0'/><nd ref='99'/>"),
            [7.0, 8.0],
        ),
    ];
    let keys = "points: {file: a.osm, where: {amenity: school}}";
    for (elements, centre) in cases {
        let found = points(keys, &[("a.osm", format!("<osm>{elements}</osm>").as_bytes())]).coordinates;
        assert!(
            found.len() == 1 && Metric::Euclidean.measure(found[0], centre) < 1e-12,
            "{elements}: {found:?}"
        );
    }
    let bare = format!("<osm>{}</osm>", school("way", 1, "<nd ref='0'/>"));
    assert_refused(&median(keys), &[("a.osm", bare.as_bytes())], "`out center`");
}

/// The longitudes and latitudes are PROJ's.
#[test]
fn codes_of_epsg_and_esri_bring_rows_to_their_places() {
    let world = |projection: &str| {
        let datum =
            r#"DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0]"#;
        let degrees = format!(r#"GEOGCS["GCS_WGS_1984",{datum},UNIT["Degree",0.0174532925199433]]"#);
        format!(
            r#"PROJCS["World",{degrees},PROJECTION["{projection}"],PARAMETER["False_Easting",0.0],UNIT["Meter",1.0]]"#
        )
    };
    let cases = [
        ("EPSG:9377", [4_880_248.45, 2_066_385.76], [-74.08, 4.6]),
        ("urn:ogc:def:crs:ESRI::102003", [688_859.43, 521_056.79], [-87.63, 41.88]),
        ("EPSG:5513", [1_043_823.18, 743_011.72], [14.42, 50.08]),
        ("+init=epsg:32633", [500_000.0, 0.0], [15.0, 0.0]),
        ("EPSG:25833+5783", [500_000.0, 0.0], [15.0, 0.0]),
        ("+proj=mill +R=6371007.181 +towgs84=0,0,0", [1e6, 7e6], [8.993_206, 56.128_776]),
        ("ESRI:54003", [1e6, 7e6], [8.993_206, 56.128_776]),
        (&world("Miller_Cylindrical"), [1e6, 7e6], [8.993_206, 56.128_776]),
    ];
    for (crs, [x, y], place) in cases {
        let table = format!("id,x,y\na,{x},{y}\n");
        let keys = format!("points: {{file: a.csv, crs: '{crs}', metric: haversine}}");
        let found = points(&keys, &[("a.csv", table.as_bytes())]).coordinates[0];
        assert!(Metric::Haversine.measure(found, place) < 10.0, "{crs}: {found:?}");
    }
    let files: Files = &[("a.csv", b"id,x,y\na,10,20\n")];
    let beside_degrees = |crs: &str| {
        median(&format!(
            "points: {{}}\nsites: {{file: a.csv, crs: '{crs}'}}\ndemand: {{file: a.csv, crs: 4326}}"
        ))
    };
    assert_refused(&beside_degrees(&world("Orthographic")), files, "cannot be converted");
    assert_refused(&beside_degrees("+proj=longlat +ellps=intl"), files, "no shift of its datum is known");
    assert!(value(&beside_degrees("+proj=longlat +ellps=intl +towgs84=0,0,0"), files).unwrap() < 100.0);
    assert_refused(&median("points: {file: a.csv, crs: 27200}"), files, "or add `metric: euclidean`");
}

#[test]
fn a_projection_is_measured_as_a_plane_only_where_its_scale_is_true() {
    let cases = [
        // Web Mercator on the equator and at 60° north, Mollweide, and UTM within its zone and far outside.
        ("3857", 1000, 1000.0),
        ("3857", 8_399_738, 499.4),
        ("3857, metric: euclidean", 8_399_738, 1000.0),
        ("'ESRI:54009'", 0, 1109.5),
        ("32633", 5_000_000, 1000.0),
        ("'+proj=tmerc +x_0=-1000000 +ellps=WGS84'", 0, 971.9),
    ];
    for (crs, y, metres) in cases {
        let table = format!("id,x,y\na,500000,{y}\nb,501000,{y}\n");
        let found =
            value(&median(&format!("points: {{file: a.csv, crs: {crs}}}")), &[("a.csv", table.as_bytes())]);
        assert!((found.unwrap() - metres).abs() < 1.0, "{crs}: {found:?}");
    }
    let files: Files = &[("a.csv", b"id,x,y\na,990000,210000\n"), ("b.csv", b"id,x,y\nb,990000,212000\n")];
    let editions = "points: {}\nsites: {file: a.csv, crs: 2263}\ndemand: {file: b.csv, crs: 6539}";
    assert_eq!(value(&median(editions), files), Some(2000.0));
}

#[test]
fn tables_keep_a_shared_system_and_a_mixture_is_brought_to_degrees() {
    let files: Files = &[
        ("a.shp", &shp(&[Point::new(500_000.0, 0.0)])),
        ("a.dbf", &dbf(&[(b' ', b"a", "")])),
        ("a.prj", UTM),
        ("plain.csv", b"id,x,y\nu,500000,0\n"),
        ("degrees.csv", b"id,lon,lat\nu,15,1\n"),
    ];
    let (plane, globe) = (Metric::Euclidean, Metric::Haversine);
    let cases = [
        ("", "plain.csv", plane, [500_000.0, 500_000.0]),
        ("", "{file: plain.csv, crs: 'EPSG:32633'}", plane, [500_000.0, 500_000.0]),
        ("", "{file: plain.csv, crs: 32634}", globe, [15.0, 21.0]),
        ("", "{file: a.shp, crs: 'urn:ogc:def:crs:EPSG::32632'}", globe, [15.0, 9.0]),
        ("", "degrees.csv", globe, [15.0, 15.0]),
        ("metric: haversine", "plain.csv", globe, [15.0, 15.0]),
        ("metric: euclidean", "degrees.csv", plane, [15.0, 15.0]),
    ];
    for (keys, demand, metric, xs) in cases {
        let found = points(&format!("points: {{{keys}}}\nsites: a.shp\ndemand: {demand}"), files);
        assert_eq!(found.metric, metric, "{demand}");
        assert!((0..2).all(|row| (found.coordinates[row][0] - xs[row]).abs() < 1e-9), "{demand}: {found:?}");
    }
    assert_refused(&median("points: {file: plain.csv, crs: 'EPSG:1'}"), files, "unknown `crs` `EPSG:1`");
    let three = median("points: {file: a.shp}\nsites: degrees.csv\ndemand: plain.csv");
    assert_refused(&three, files, "no declared system");
}

#[test]
fn unit_converts_where_the_space_knows_its_own() {
    let files: Files = &[("a.csv", b"id,x,y\na,990000,210000\nb,990000,217920\n")];
    let feet = "points: {file: a.csv, crs: 2263}";
    let degree = "points: {metric: haversine, round: down}
sites: [{id: a, x: 9, y: 0}]\ndemand: [{id: b, x: 9, y: 1}]";
    let cases = [
        (feet, "null", 7920.0, "feet"),
        (feet, "ft", 7920.0, "ft"),
        (feet, "m", 7920.0 * 1200.0 / 3937.0, "m"),
        ("points: {file: a.csv, crs: 2263, metric: manhattan, round: up}", "Miles", 2.0, "Miles"),
        ("points: {file: a.csv}", "blocks", 7920.0, "blocks"),
        (degree, "null", 111_195.0, "metres"),
        (degree, "kilometers", 111.0, "kilometers"),
        (degree, "mi", 69.0, "mi"),
    ];
    for (space, unit, distance, name) in cases {
        let yaml = median(&format!("{space}\nunit: {unit}"));
        assert!((value(&yaml, files).unwrap() - distance).abs() < 1e-6, "{yaml}");
        assert_eq!(problem(&yaml, files).unit.as_deref(), Some(name));
    }
    assert!(crate::input::describe(&loaded(&median(feet), files)).contains("euclidean distance in feet"));
    for unit in ["blocks", "min", "ms"] {
        assert_refused(&median(&format!("{degree}\nunit: {unit}")), files, "`m`, `km`, `mi`, `ft`");
    }
}

#[test]
fn a_prj_file_takes_the_shift_of_the_datum_that_it_names() {
    let prj = br#"GEOGCS["GCS_GGRS_1987",DATUM["D_GGRS_1987",SPHEROID["GRS_1980",6378137.0,298.257222101]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]]"#;
    let files: Files =
        &[("a.shp", &shp(&[Point::new(23.7, 38.0)])), ("a.dbf", &dbf(&[(b' ', b"a", "")])), ("a.prj", prj)];
    let sites = |crs| {
        points(
            &format!("points: {{}}\nsites: {{file: a.shp, crs: {crs}}}\ndemand: {{file: a.shp, crs: 4326}}"),
            files,
        )
    };
    let (by_name, by_code) = (sites("null").coordinates[0], sites("4121").coordinates[0]);
    assert!(by_code[1] - 38.0 > 0.002, "{by_code:?}");
    assert!((0..2).all(|axis| (by_name[axis] - by_code[axis]).abs() < 1e-8), "{by_name:?}");
}

#[test]
fn streets_take_projected_lines_and_rows() {
    let line = Polyline::new(vec![Point::new(500_000.0, 0.0), Point::new(501_000.0, 0.0)]);
    let files: Files = &[
        ("a.shp", &shp(&[line])),
        ("a.dbf", &dbf(&[(b' ', b"a", "")])),
        ("a.prj", UTM),
        ("a.csv", b"WKT\n\"LINESTRING (500000 0,501000 0)\"\n"),
        ("u.csv", b"id,x,y\nu,501000,0\n"),
    ];
    // As Geofabrik names its layers.
    let roads =
        [("gis_osm_roads_free_1.shp", 0), ("gis_osm_roads_free_1.dbf", 1), ("gis_osm_roads_free_1.prj", 2)];
    let packed =
        zip(&[&roads.map(|(name, at)| (name, files[at].1))[..], &[("gis_osm_railways_free_1.shp", b"")]]
            .concat());
    let files: Files = &[files, &[("a.zip", &packed)]].concat();
    for file in ["a.shp", "a.csv, crs: 32633", "a.zip"] {
        let tables = "sites: [{id: s, x: 15, y: 0}]\ndemand: {file: u.csv, crs: 32633}";
        let yaml = median(&format!("streets: {{file: {file}, measure: metres, round: nearest}}\n{tables}"));
        // 1000 m over the scale of 0.9996, on a sphere that is 0.11% smaller than the equator.
        assert_eq!(value(&yaml, files), Some(999.0), "{file}");
    }
}
