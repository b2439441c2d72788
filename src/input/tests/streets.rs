//! The keys of `streets`, the tags of ways, and what is refused. `tests/cli/streets` has the random towns.

use super::lines::layer;
use super::*;
use crate::input::describe;
use crate::model::Metric;

/// The position so many metres east and north of a point on the equator.
pub fn degrees([east, north]: [f64; 2]) -> [f64; 2] {
    [10.0 + (east / Metric::EARTH_RADIUS).to_degrees(), (north / Metric::EARTH_RADIUS).to_degrees()]
}

pub const CORNERS: [[f64; 2]; 4] = [[0.0, 0.0], [400.0, 0.0], [400.0, 300.0], [0.0, 300.0]];

/// A block whose south side runs east with these tags, and whose other 1000 m are a plain primary road.
pub fn block(tags: &str) -> String {
    let node = |(id, [x, y]): (usize, [f64; 2])| format!("<node id='{id}' lon='{x}' lat='{y}'/>");
    let nodes: String = CORNERS.map(degrees).into_iter().enumerate().map(node).collect();
    let tag = |(key, value): (&str, &str)| format!("<tag k='{key}' v='{}'/>", value.replace('+', " "));
    let tags: String = tags.split(' ').filter_map(|tag| tag.split_once('=')).map(tag).collect();
    format!(
        "<osm>{nodes}<way id='1'><nd ref='0'/><nd ref='1'/>{tags}</way>
        <way id='2'><nd ref='1'/><nd ref='2'/><nd ref='3'/><nd ref='0'/><tag k='highway' v='primary'/></way></osm>"
    )
}

fn row(id: &str, metres: [f64; 2]) -> String {
    let [x, y] = degrees(metres);
    format!("{{id: {id}, x: {x}, y: {y}}}")
}

pub fn trip(keys: &str, from: [f64; 2], to: [f64; 2]) -> String {
    format!(
        "objective: spread\nplace: 1\nstreets: {{{keys}}}\nsites: [{}]\ndemand: [{}]",
        row("a", from),
        row("u", to)
    )
}

#[track_caller]
pub fn assert_near(value: Option<f64>, expected: f64, label: &str) {
    assert!(value.is_some_and(|value| (value - expected).abs() < 1e-6), "{label}: {value:?}, not {expected}");
}

#[test]
fn tags_decide_who_may_go_which_way() {
    // On foot, by bike and by car: `=` both ways, `>` forward, `<` backward and `x` neither.
    let cases = [
        ("highway=residential", "==="),
        ("highway=motorway", "xx>"),
        ("highway=motorway oneway=no", "xx="),
        ("highway=motorway_link", "xx="),
        ("highway=trunk motorroad=yes", "xx="),
        ("highway=trunk motorroad=yes bicycle=yes", "x=="),
        ("highway=footway access=yes", "==x"),
        ("highway=footway bicycle=no", "=xx"),
        ("man_made=pier", "==x"),
        ("route=ferry", "==="),
        ("route=ferry foot=yes", "==x"),
        ("route=ferry foot=yes motor_vehicle=yes", "==="),
        ("route=ferry access=private", "xxx"),
        ("route=shuttle_train", "xx="),
        ("highway=road impassable=yes", "xxx"),
        ("highway=road smoothness=impassable", "==x"),
        ("highway=service area=yes", "==x"),
        ("highway=road maxheight=1.8", "==x"),
        ("highway=footway bicycle=designated", "==x"),
        ("highway=cycleway", "x=x"),
        ("highway=cycleway foot=yes oneway=yes", "=>x"),
        ("highway=track", "==x"),
        ("highway=track motor_vehicle=yes", "==="),
        ("highway=steps motorcar=yes", "==x"),
        ("highway=construction foot=yes", "xxx"),
        ("highway=service access=private", "xxx"),
        ("highway=service access=no foot=yes", "=xx"),
        ("highway=service access=destination", "==="),
        ("highway=service service=emergency_access", "==x"),
        ("highway=road vehicle=no", "=xx"),
        ("highway=road vehicle=no motorcar=yes", "=x="),
        ("highway=road motor_vehicle=agricultural;forestry", "==x"),
        ("highway=road motor_vehicle=delivery;destination", "==="),
        ("highway=road access=private foot=unknown", "xxx"),
        ("highway=road motor_vehicle:forward=no", "==<"),
        ("highway=road oneway=yes", "=>>"),
        ("highway=road oneway=-1", "=<<"),
        ("highway=road oneway=reversible", "=xx"),
        ("highway=road oneway=alternating", "==="),
        ("highway=road junction=roundabout", "=>>"),
        ("highway=road junction=circular oneway=no", "==="),
        ("highway=road oneway=yes oneway:bicycle=no", "==>"),
        ("highway=road oneway=yes cycleway=opposite_lane", "==>"),
        ("highway=road oneway=yes cycleway:left=lane cycleway:left:oneway=-1", "==>"),
        ("highway=road oneway=yes cycleway:right=lane cycleway:right:oneway=yes", "=>>"),
        ("highway=path oneway:foot=yes", ">=x"),
    ];
    for (tags, expected) in cases {
        let map = block(tags);
        let found = ["walk", "bike", "drive"].map(|travel| {
            let keys = format!("file: a.osm, travel: {travel}, measure: metres, round: nearest");
            let metres = |from: usize| {
                value(&trip(&keys, CORNERS[from], CORNERS[1 - from]), &[("a.osm", map.as_bytes())])
            };
            match [0, 1].map(|from| metres(from).unwrap() as u32) {
                [400, 400] => '=',
                [400, 1000] => '>',
                [1000, 400] => '<',
                [1000, 1000] => 'x',
                other => panic!("{tags}: {other:?}"),
            }
        });
        assert_eq!(String::from_iter(found), expected, "{tags}");
    }
}

#[test]
fn speeds_come_from_the_keys_then_the_tags_then_the_class() {
    let cases = [
        ("", "maxspeed=50", 5.0),
        ("travel: bike", "maxspeed=50", 15.0),
        ("travel: bike, speed: {primary: 1}", "bicycle=dismount", 5.0),
        ("travel: drive", "", 25.0),
        ("travel: drive", "maxspeed=50", 40.0),
        ("travel: drive", "maxspeed=30+mph", 24.0 * 1.609_344),
        ("travel: drive", "maxspeed=60;40", 32.0),
        ("travel: drive", "maxspeed=30 maxspeed:forward=70", 56.0),
        ("travel: drive", "maxspeed=DE:urban", 40.0),
        ("travel: drive", "maxspeed=FR:rural", 64.0),
        ("travel: drive", "maxspeed=GB:zone20", 16.0 * 1.609_344),
        ("travel: drive", "maxspeed=signals zone:maxspeed=DE:30", 24.0),
        ("travel: drive", "maxspeed:lanes=80||60", 48.0),
        ("travel: drive", "maxspeed=100 surface=gravel", 40.0),
        ("travel: drive, speed: {primary: 1}", "surface=gravel tracktype=grade5", 20.0),
        ("travel: drive, speed: 33", "surface=mud", 33.0),
        ("travel: bike", "surface=compacted", 10.0),
        ("travel: bike, speed: {primary: 1}", "oneway=-1", 5.0),
        ("speed: 1", "route=ferry", 5.0),
        ("", "route=ferry duration=00:02", 12.0),
        ("travel: bike", "route=ferry duration=3", 8.0),
        ("travel: drive, speed: 1", "route=ferry duration=0:01:30", 16.0),
        ("travel: drive, speed: 1", "route=ferry duration=PT1M12S", 20.0),
        ("travel: drive", "maxspeed=0", 25.0),
        ("travel: drive, speed: 33", "maxspeed=50", 33.0),
        ("travel: drive, speed: {residential: 44}", "maxspeed=50", 44.0),
        ("travel: drive, speed: {primary: 10}", "maxspeed=50", 40.0),
    ];
    for (keys, tags, speed) in cases {
        let map = block(&format!("highway=residential {tags}"));
        let minutes = value(
            &trip(&format!("file: a.osm, {keys}"), CORNERS[0], CORNERS[1]),
            &[("a.osm", map.as_bytes())],
        );
        assert_near(minutes, 24.0 / speed, &format!("{keys} {tags}"));
    }
}

#[test]
fn legs_count_at_their_own_speed_within_snap() {
    let map = block("highway=road oneway=yes");
    let files: Files = &[("a.osm", map.as_bytes())];
    let (from, to) = ([100.0, -30.0], [300.0, 40.0]);
    let cases = [
        ("measure: metres", 270.0),
        ("speed: 3", 5.4),
        ("speed: 3, off_street: 1", 8.2),
        ("travel: drive, speed: 60", 0.48),
        ("travel: drive, measure: metres, direction: inward", 1270.0),
        ("speed: 3, round: up", 6.0),
    ];
    let in_unit = |keys, unit| format!("{}\nunit: {unit}", trip(&format!("file: a.osm, {keys}"), from, to));
    assert_near(value(&in_unit("measure: metres", "km"), files), 0.27, "km");
    assert_near(value(&in_unit("speed: 3, round: up", "Seconds"), files), 324.0, "seconds");
    assert_near(value(&in_unit("speed: 3", "h"), files), 0.09, "hours");
    assert_refused(&in_unit("speed: 3", "km"), files, "`s`, `min`, `h`, or add `measure: metres`");
    for (keys, expected) in cases {
        assert_near(value(&trip(&format!("file: a.osm, {keys}"), from, to), files), expected, keys);
    }
    assert_eq!(value(&trip("file: a.osm", to, to), files), Some(0.0));
    // Across a one-way street from each other, neither point is behind the other.
    let across = trip("file: a.osm, travel: drive, measure: metres", [100.0, 20.0], from);
    assert_near(value(&across, files), 50.0, "across");
    assert_eq!(value(&trip("file: a.osm, snap: 35", from, to), files), None);
    let loaded = loaded(&trip("file: a.osm, snap: 35", from, to), files);
    assert!(loaded.warnings[0].contains("1 demand point, more than 35 m from any usable street: `u`"));
    for fact in ["1.4 km of streets kept", "1 row joined, and 1 too far", "leg to a street is 30 m, from `a`"]
    {
        assert!(describe(&loaded).contains(fact), "{fact}");
    }
}

#[test]
fn without_sites_the_demand_is_the_candidates_with_its_columns() {
    let (map, [[x, y], [far_x, _]]) = (block("highway=road"), [CORNERS[0], [5000.0, 0.0]].map(degrees));
    let table = format!("id,x,y,cost\na,{x},{y},7\nb,{x},{y},4\nfar,{far_x},{y},1\n");
    let files: Files = &[("a.osm", map.as_bytes()), ("a.csv", table.as_bytes())];
    let yaml = "objective: set-cover\nradius: 1\nstreets: {file: a.osm}\ndemand: a.csv\n";
    // The far point does not even reach itself.
    assert_eq!(value(yaml, files), None);
    assert_eq!(value(&format!("{yaml}unreachable: skip"), files), Some(4.0));
    let named = yaml.replace("a.csv", "{file: a.csv, columns: {cost: cost}}");
    assert_refused(&format!("{named}sites: a.csv"), files, "`cost` is a field of `sites`");
}

#[test]
fn a_street_may_cross_the_date_line() {
    let map = "<osm><node id='1' lon='179.999' lat='0'/><node id='2' lon='-179.999' lat='0'/>
        <way id='1'><nd ref='1'/><nd ref='2'/><tag k='highway' v='road'/></way></osm>";
    let yaml = "objective: spread\nplace: 1\nstreets: {file: a.osm, measure: metres, round: nearest}
sites: [{id: a, x: 179.9995, y: 0}]\ndemand: [{id: u, x: -179.9995, y: 0.0001}]";
    assert_eq!(value(yaml, &[("a.osm", map.as_bytes())]), Some(122.0));
}

#[test]
fn each_fault_names_its_cause() {
    let road = block("highway=road");
    let one_way = block("highway=road oneway=yes").replace("primary", "footway");
    let (odd, projected) = (layer(r#""dir": "up", "kmh": "fast""#), layer("").replace("10.0,", "480000.0,"));
    let cases = [
        ("file: a.osm", "<osm/>", "no usable street for travel on foot: it has no ways at all"),
        ("file: a.osm", &road.replace("highway", "railway"), "none of its ways has a `highway` tag"),
        (
            "file: a.osm, travel: drive",
            &block("").replace("primary", "steps"),
            "by car: the class or the access tags",
        ),
        ("file: a.osm", &road.replace("node id='", "node id='9"), "it lacks the nodes of its ways"),
        ("file: a.osm, travel: drive", &one_way, "none has a way back"),
        ("file: a.osm", &road[..road.len() - 9], "a.osm, line 2: the XML is truncated"),
        ("file: a.osm", &road.replace("lon='10", "lon='20"), "all points lie outside the map"),
        ("file: a.osm", &road.replace("lon", "@").replace("lat", "lon").replace('@', "lat"), "look swapped"),
        ("file: a.osm, columns: {speed: v}", &road, "`columns` is for a layer of lines"),
        ("file: a.osm, speed: 0", &road, "`speed` must be at least 0.001 km/h"),
        ("file: a.osm, speed: {primery: 9}", &road, "did you mean `primary`?"),
        ("file: a.osm, travel: car", &road, "`travel` cannot be `car`"),
        ("travel: walk", &road, "`streets` needs a `file`"),
        (
            "file: a.json, travel: bike, columns: {oneway: dir}",
            &odd,
            "feature 1: `up` in the column `dir` is no known code",
        ),
        ("file: a.osm, crossings: meet", &road, "`crossings` is for a layer of lines"),
        ("file: a.json, columns: {speed: kmh}", &odd, "feature 1: `speed` must be in km/h"),
        ("file: a.json, speed: 9, columns: {speed: kmh}", &odd, "leave one out"),
        ("file: a.json, columns: {speed: kph}", &odd, "no column `kph`; did you mean `kmh`?"),
        ("file: a.json, speed: {road: 9}", &odd, "lines have no `highway` classes"),
        ("file: a.json", &projected, "is no longitude and latitude"),
        ("file: a.csv", "from,to\na,b\n", "has no lines"),
    ];
    for (keys, text, words) in cases {
        let files = ["a.osm", "a.json", "a.csv"].map(|name| (name, text.as_bytes()));
        assert_refused(&trip(keys, CORNERS[0], CORNERS[1]), &files, words);
    }
    let files: Files = &[("a.osm", road.as_bytes())];
    let bare = "objective: median\nplace: 1\nstreets: {file: a.osm}\n";
    assert_refused(bare, files, "`streets` needs a `demand` table");
    assert_refused(&format!("{bare}demand: [u]"), files, "`u` needs both `x` and `y`");
    assert_refused(&format!("{bare}demand: [{{id: u, x: 480000, y: 6670000}}]"), files, "is past 90");
}
