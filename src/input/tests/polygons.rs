//! `inside`, groups by polygons, and `avoid`.

use geo::{Intersects, Polygon};

use super::*;

fn layer(features: &[(&str, Vec<Vec<[f64; 2]>>)]) -> String {
    let feature = |(name, rings): &(&str, Vec<Vec<[f64; 2]>>)| {
        let closed: Vec<Vec<_>> = rings.iter().map(|ring| [&ring[..], &ring[..1]].concat()).collect();
        serde_json::json!({"type": "Feature", "properties": {"name": name}, "geometry": {"type": "Polygon", "coordinates": closed}})
    };
    serde_json::json!({"type": "FeatureCollection", "features": features.iter().map(feature).collect::<Vec<_>>()}).to_string()
}

fn square([x, y]: [f64; 2], side: f64) -> Vec<[f64; 2]> {
    vec![[x, y], [x + side, y], [x + side, y + side], [x, y + side]]
}

#[test]
fn inside_holds_what_another_geometry_library_holds_borders_and_holes_too() {
    let mut random = fastrand::Rng::with_seed(1);
    let lattice: Vec<[f64; 2]> =
        (0..441).map(|at| [f64::from(at % 21 - 10), f64::from(at / 21 - 10)]).collect();
    let csv: String = lattice.iter().map(|[x, y]| format!("{x},{y}\n")).collect();
    for _ in 0..30 {
        // A star with its corners on the lattice, so that many points lie on its sides or level with a corner.
        let directions = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];
        let star = directions.map(|way| {
            [random.i32(5..10); 2]
                .into_iter()
                .zip(way)
                .map(|(far, way)| f64::from(far * way))
                .collect::<Vec<_>>()
        });
        let (star, hole) = (star.map(|corner| [corner[0], corner[1]]).to_vec(), square([-2.0, -1.0], 3.0));
        let polygon = Polygon::new(star.clone().into(), vec![hole.clone().into()]);
        let expected = (1..).zip(&lattice).filter(|(_, at)| polygon.intersects(&geo::Coord::from(**at)));
        let files = [("p.csv", format!("x,y\n{csv}")), ("a.geojson", layer(&[("a", vec![star, hole])]))];
        let files = files.each_ref().map(|(name, text)| (*name, text.as_bytes()));
        let kept = problem(&median("points: {file: p.csv, inside: a.geojson}"), &files);
        assert_eq!(site_ids(&kept), expected.map(|(number, _)| format!("{number}")).collect::<Vec<_>>());
    }
}

const LINE: &str = "points: {}\nsites: &all [{id: a, x: 1, y: 1}, {id: b, x: 2, y: 1}, {id: c, x: 3, y: 1}, {id: d, x: 9, y: 1}]\ndemand: *all";

fn districts() -> String {
    layer(&[("west", vec![square([0.0, 0.0], 2.0)]), ("east", vec![square([2.0, 0.0], 2.0)])])
}

#[test]
fn a_layer_picks_sites_and_names_groups() {
    let districts = districts();
    let files = [("d.geojson", districts.as_bytes())];
    let east = "{file: d.geojson, where: {name: east}}";
    assert_eq!(problem(&median(&format!("{LINE}\nexisting: {{inside: {east}}}")), &files).existing, [1, 2]);
    assert_eq!(
        value(&median(&format!("{LINE}\nconstraints: [forbid: {{inside: d.geojson}}]")), &files),
        Some(21.0)
    );
    for (groups, expected) in [
        ("d.geojson", [Some("west"), Some("west"), Some("east"), None]),
        (east, [None, Some("east"), Some("east"), None]),
    ] {
        let grouped = problem(&median(&format!("{LINE}\ngroups: {{file: {groups}, by: name}}")), &files);
        assert_eq!([0, 1, 2, 3].map(|point| grouped.instance.demand.groups.of(point)), expected);
    }
}

#[test]
fn what_cannot_hold_a_row_is_refused() {
    let (districts, dot) = (
        districts(),
        r#"{"type": "FeatureCollection", "features": [{"type": "Feature", "geometry": {"type": "Point", "coordinates": [1, 1]}}]}"#,
    );
    let files = [("d.geojson", districts.as_bytes()), ("dot.geojson", dot.as_bytes())];
    let far = "points: {}\nsites: &all [{id: a, x: 500000, y: 4000000}]\ndemand: *all";
    for (keys, phrase) in [
        (format!("{LINE}\nexisting: {{inside: dot.geojson}}"), "feature 1: it is no polygon"),
        (format!("{LINE}\ngroups: {{file: d.geojson}}"), "`groups` needs `by`"),
        (format!("{LINE}\ngroups: {{file: d.geojson, by: nam}}"), "`name`"),
        ("graph: {edges: [[a, b]]}\nexisting: {inside: d.geojson}".to_owned(), "`a` has no `x` and `y`"),
        (format!("{far}\nconstraints: [forbid: {{inside: d.geojson}}]"), "has no declared system"),
    ] {
        assert_refused(&median(&keys), &files, phrase);
    }
}

#[test]
fn a_polygon_may_cross_the_date_line() {
    let across = layer(&[("a", vec![vec![[179.0, 0.0], [-179.0, 0.0], [-179.0, 2.0], [179.0, 2.0]]])]);
    let files = [
        ("a.geojson", across.as_bytes()),
        ("p.csv", b"lon,lat\n179.5,1\n-179.5,1\n180.5,1\n178,1\n-178,1\n"),
    ];
    assert_eq!(
        site_ids(&problem(&median("points: {file: p.csv, inside: a.geojson}"), &files)),
        ["1", "2", "3"]
    );
}

#[cfg(feature = "gis")]
#[test]
fn a_layer_may_be_in_another_system_than_the_rows() {
    // In UTM zone 31, the meridian 3° east is at 500,000 m.
    let wkt = b"wkt\n\"POLYGON((500000 0, 600000 0, 600000 200000, 500000 200000, 500000 0))\"\n";
    let east = layer(&[("a", vec![square([3.0, 0.0], 2.0)])]);
    let files = [
        ("utm.csv", &wkt[..]),
        ("degrees.geojson", east.as_bytes()),
        ("lon.csv", b"lon,lat\n2.999,1\n3.001,1\n"),
        ("x.csv", b"x,y\n499900,100000\n500100,100000\n"),
    ];
    for table in [
        "file: lon.csv",
        "file: x.csv, crs: 'EPSG:32631'",
        "file: x.csv, crs: 'EPSG:32631', metric: haversine",
    ] {
        for layer in ["{file: utm.csv, crs: 'EPSG:32631'}", "degrees.geojson"] {
            assert_eq!(
                site_ids(&problem(&median(&format!("points: {{{table}, inside: {layer}}}")), &files)),
                ["2"]
            );
            let among = median(&format!("points: {{{table}}}\nexisting: {{inside: {layer}}}"));
            assert_eq!(problem(&among, &files).existing, [1], "{table} in {layer}");
        }
    }
}

#[cfg(feature = "gis")]
#[test]
fn avoid_closes_the_segments_that_it_touches_and_moves_no_row() {
    use super::streets::{assert_near, block, degrees, trip};
    let (map, keys) = (block("highway=residential"), "file: m.osm, measure: metres, avoid: w.geojson");
    let water = |corner: [f64; 2], side: f64| {
        layer(&[("w", vec![square(corner, side).into_iter().map(degrees).collect()])])
    };
    let from_corner = |to: [f64; 2], water: String| {
        value(&trip(keys, [0.0, 0.0], to), &[("m.osm", map.as_bytes()), ("w.geojson", water.as_bytes())])
    };
    assert_near(from_corner([400.0, 0.0], water([150.0, -10.0], 20.0)), 1000.0, "across the middle");
    assert_near(from_corner([400.0, 0.0], water([150.0, 10.0], 20.0)), 400.0, "beside it");
    assert_eq!(from_corner([350.0, 0.0], water([150.0, -10.0], 20.0)), None, "a row on the closed segment");
    assert_eq!(from_corner([400.0, 0.0], water([-500.0, -500.0], 2000.0)), None, "all under water");
}
