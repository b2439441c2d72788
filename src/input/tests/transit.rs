//! GTFS feeds as they come, on one road of 6 km. A kilometre on foot takes ten minutes.

use super::fixtures::zip;
use super::*;
use crate::model::Metric;

pub const ROAD: (&str, &[u8]) = (
    "road.osm",
    br#"<osm><node id="1" lat="0" lon="9.99"/><node id="2" lat="0" lon="10.06"/>
        <way id="1"><nd ref="1"/><nd ref="2"/><tag k="highway" v="residential"/></way></osm>"#,
);

/// The longitude so far along the road.
pub fn degrees(kilometres: f64) -> f64 {
    10.0 + (1000.0 * kilometres / Metric::EARTH_RADIUS).to_degrees()
}

const TIMES: &str = "trip_id,arrival_time,departure_time,stop_id,stop_sequence";
const AT_EIGHT: &str = "date: 2027-03-01, from: 08:00, to: 08:01";

/// On weekdays a bus leaves the home at 08:05, and reaches the clinic at 08:15. `changes` replace whole tables.
fn feed(changes: &[(&'static str, &str)]) -> Vec<(&'static str, Vec<u8>)> {
    let stops: String = (0..=6).map(|at| format!("s{at},{},0\n", degrees(at.into()))).collect();
    let usual = [
        ("agency.txt", "agency_timezone\nEurope/Dublin"),
        ("stops.txt", &format!("stop_id,stop_lon,stop_lat\n{stops}")),
        ("trips.txt", "route_id,service_id,trip_id\nr,week,a\nr,week,b\nr,week,c"),
        ("stop_times.txt", &format!("{TIMES}\na,08:05:00,08:05:00,s0,1\na,08:15:00,08:15:00,s5,2")),
        (
            "calendar.txt",
            "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n\
             week,1,1,1,1,1,0,0,20270101,20270630",
        ),
    ];
    let kept = usual.iter().filter(|table| changes.iter().all(|change| change.0 != table.0));
    let tables = kept.chain(changes).filter(|table| !table.1.is_empty());
    tables.map(|&(name, text)| (name, text.as_bytes().to_vec())).collect()
}

fn packed(changes: &[(&'static str, &str)]) -> Vec<u8> {
    zip(&feed(changes).iter().map(|(name, bytes)| (*name, &bytes[..])).collect::<Vec<_>>())
}

fn yaml(transit: &str) -> String {
    let file = if transit.contains("file") { "" } else { "file: a.zip, " };
    format!(
        "objective: spread\nplace: 1\nsites: [{{id: clinic, x: {}, y: 0}}]\ndemand: [{{id: home, x: 10, y: 0}}]\n\
         streets: {{file: road.osm, speed: 6, round: nearest, transit: {{{file}{transit}}}}}\n",
        degrees(5.0)
    )
}

#[track_caller]
fn minutes(transit: &str, changes: &[(&'static str, &str)]) -> f64 {
    value(&yaml(transit), &[ROAD, ("a.zip", &packed(changes))]).unwrap()
}

#[track_caller]
fn refused(transit: &str, changes: &[(&'static str, &str)], phrase: &str) {
    assert_refused(&yaml(transit), &[ROAD, ("a.zip", &packed(changes))], phrase);
}

#[test]
fn a_feed_is_read_as_it_was_saved() {
    let untidy = "\u{feff}stop_id, Stop_Sequence ,trip_id,departure_time,arrival_time,pickup_type\r\n\
                  s5,7,a,,8:15:00\r\n\r\n,,,,\r\n\"s0\",1.0,a, 8:05 ,,0.0\r\ns5,7,a,,8:15:00,\r\n";
    assert_eq!(minutes(AT_EIGHT, &[("stop_times.txt", untidy), ("agency.txt", "")]), 15.0);
    let named: Vec<_> = feed(&[]).into_iter().map(|(name, bytes)| (format!("gtfs/{name}"), bytes)).collect();
    let mut files: Vec<(&str, &[u8])> = named.iter().map(|(name, bytes)| (&**name, &bytes[..])).collect();
    let nested = zip(&files);
    files.extend([ROAD, ("a.zip", &nested)]);
    for transit in [AT_EIGHT, "file: gtfs, date: 20270301, from: '8:00:00', to: '8:01'"] {
        assert_eq!(value(&yaml(transit), &files), Some(15.0));
    }
}

#[test]
fn blank_times_follow_the_shape_if_it_is_measured() {
    let times = |distances: [&str; 3]| {
        let [start, middle, end] = distances;
        format!(
            "{TIMES},shape_dist_traveled\na,08:00:00,,s0,1,{start}\na,,,s5,2,{middle}\na,08:12:00,,s6,3,{end}"
        )
    };
    assert_eq!(minutes(AT_EIGHT, &[("stop_times.txt", &times(["0", "5", "20"]))]), 3.0);
    assert_eq!(minutes(AT_EIGHT, &[("stop_times.txt", &times(["0", "", "20"]))]), 10.0);
}

#[test]
fn days_run_past_midnight_and_by_their_own_clock() {
    let night = format!("{TIMES}\na,23:55:00,,s0,1\na,00:05:00,,s5,2\nb,00:10:00,,s0,1\nb,00:20:00,,s5,2");
    let night = [("stop_times.txt", &*night)];
    assert_eq!(minutes("date: 2027-03-01, from: 23:55, to: 23:56", &night), 10.0);
    assert_eq!(minutes("date: 2027-03-01, from: 23:59, to: 00:01, percentile: 100", &night), 21.0);
    // The clocks go forward at 01:00 on this Sunday, so its 01:35 is 00:35 by the clock.
    let times = format!("{TIMES}\na,01:35:00,,s0,1\na,01:45:00,,s5,2");
    let sunday = [
        ("stop_times.txt", &*times),
        ("calendar_dates.txt", "service_id,date,exception_type\nweek,20270328,1"),
    ];
    assert_eq!(minutes("date: 2027-03-28, from: 00:30, to: 00:31", &sunday), 15.0);
    // A second operator counts in another zone, and its 09:02 is 08:02.
    let times = format!("{TIMES}\na,09:02:00,,s0,1\na,09:09:00,,s5,2");
    let abroad = packed(&[("agency.txt", "agency_timezone\nEurope/Paris"), ("stop_times.txt", &times)]);
    let files = [ROAD, ("a.zip", &packed(&[])), ("b.zip", &abroad)];
    assert_eq!(value(&yaml(&format!("file: [a.zip, b.zip], {AT_EIGHT}")), &files), Some(9.0));
}

#[test]
fn staying_aboard_is_no_new_ride() {
    let times = format!(
        "{TIMES}\na,08:01:00,,s0,1\na,08:03:00,,s1,2\nb,08:03:00,,s1,1\nb,08:05:00,,s2,2\nc,08:06:00,,s2,1\nc,08:09:00,,s5,2"
    );
    let one_ride = format!("{AT_EIGHT}, rides: 1, walk: 5");
    let linked = |kind| format!("from_trip_id,to_trip_id,transfer_type\na,b,4\nb,c,{kind}");
    assert_eq!(minutes(&one_ride, &[("stop_times.txt", &times), ("transfers.txt", &linked(4))]), 9.0);
    assert_eq!(minutes(&one_ride, &[("stop_times.txt", &times), ("transfers.txt", &linked(5))]), 50.0);
}

#[test]
fn a_scenario_changes_only_the_keys_that_it_gives() {
    let scenarios = "scenarios: [{name: a}, {name: b, streets: {transit: {from: '07:50', percentile: 1}}}]";
    let problem = problem(&(yaml(AT_EIGHT) + scenarios), &[ROAD, ("a.zip", &packed(&[]))]);
    let values: Vec<f64> =
        solve(&problem, &Options::default()).scenarios().iter().map(|one| one.value).collect();
    assert_eq!(values, [15.0, 10.0]);
}

#[test]
fn no_service_is_never_taken_for_a_walk() {
    let covers = "the feed covers 2027-01-01 to 2027-06-30";
    refused("date: 2031-03-03, from: 08:00", &[], &format!("nothing runs on Monday 2031-03-03; {covers}"));
    refused("date: 2027-03-07, from: 08:00", &[], &format!("nothing runs on Sunday 2027-03-07; {covers}"));
    for from in ["05:00", "08:16"] {
        refused(
            &format!("date: 2027-03-01, from: {from}"),
            &[],
            "that day the feed runs from 08:05 to 08:15",
        );
    }
    let elsewhere = [("stops.txt", "stop_id,stop_lon,stop_lat\ns0,20,50\ns5,20.1,50")];
    refused(AT_EIGHT, &elsewhere, "the first is at (20, 50); is it the feed of another city?");
    let beside = |dates: &str| {
        let other = packed(&[
            ("calendar.txt", ""),
            ("calendar_dates.txt", &format!("service_id,date,exception_type\n{dates}")),
        ]);
        try_load(
            &yaml(&format!("file: [a.zip, b.zip], {AT_EIGHT}")),
            &[ROAD, ("a.zip", &packed(&[])), ("b.zip", &other)],
        )
    };
    assert!(
        beside("week,20270221,1\nweek,20270321,1").unwrap().warnings[0]
            .contains("b.zip: nothing runs on Monday")
    );
    assert!(beside("week,20260301,1").err().unwrap().to_string().contains("b.zip: nothing runs on Monday"));
}

#[test]
fn a_broken_feed_names_its_file_and_line() {
    for (row, phrase) in [
        ("a,08:15:00,,s9,2", "a.zip/stop_times.txt, line 3: the `stop_id` `s9` is not in stops.txt"),
        ("z,08:15:00,,s5,2", "stop_times.txt, line 3: the `trip_id` `z` is not in trips.txt"),
        ("a,8h15,,s5,2", "stop_times.txt, line 3: the `arrival_time` `8h15` is not a time"),
        ("a,08:04:00,,s5,2", "stop_times.txt, line 3: the time is before"),
        ("a,,,s5,2", "stop_times.txt, line 3: the first and the last stop of a trip need times"),
        ("a,08:15:00,,s5,1", "stop_times.txt, line 3: line 2 has the same `trip_id` and `stop_sequence`"),
        ("a,08:15:00,,s5", "stop_times.txt, line 3: `stop_sequence` is empty"),
    ] {
        refused(
            AT_EIGHT,
            &[("stop_times.txt", &format!("{TIMES}\r\na,08:05:00,,s0,1\r\n{row}\r\n"))],
            phrase,
        );
    }
    for (name, text, phrase) in [
        (
            "stops.txt",
            "stop_id,stop_lon,stop_lat\ns0,10,0\ns0,11,0",
            "stops.txt, line 3: the `stop_id` `s0` has an earlier row",
        ),
        (
            "stops.txt",
            "stop_id,stop_lon,stop_lat\ns0,10,NaN",
            "stops.txt, line 2: the `stop_lat` `NaN` is not a latitude",
        ),
        ("trips.txt", "route_id;service_id;trip_id", "trips.txt, line 1: there is no column `trip_id`"),
        ("trips.txt", "", "there is no trips.txt"),
        ("calendar.txt", "", "there is no calendar.txt or calendar_dates.txt"),
        ("agency.txt", "agency_timezone\nMars/Olympus", "agency.txt, line 2: the `agency_timezone`"),
        (
            "frequencies.txt",
            "trip_id,start_time,end_time,headway_secs\na,8:00:00,9:00:00,0",
            "frequencies.txt, line 2:",
        ),
    ] {
        refused(AT_EIGHT, &[(name, text)], phrase);
    }
    assert_refused(&yaml(AT_EIGHT), &[ROAD, ("a.zip", b"stop_id")], "it must be a zip or a folder");
}

#[test]
fn too_many_calls_are_refused_before_they_are_made() {
    let times: String = (0..2000).map(|at| format!("\na,08:05:00,,s0,{at}")).collect();
    let always = "trip_id,start_time,end_time,headway_secs\na,0:00:00,24:00:00,1";
    let tables = [("stop_times.txt", &*format!("{TIMES}{times}")), ("frequencies.txt", always)];
    refused(AT_EIGHT, &tables, "more than the limit of 100000000 times");
}

#[test]
fn keys_without_a_meaning_are_refused() {
    for (transit, phrase) in [
        ("from: 08:00", "needs a `date`"),
        ("date: 01/03/2027, from: 08:00", "`date` must be a day like 2027-03-01"),
        ("date: 2027-02-30, from: 08:00", "`date` must be a day"),
        ("date: 2027-03-01, from: 8am", "`from` must be a time like 07:30"),
        ("date: 2027-03-01, from: 08:00, to: 07:00", "`to` must be after `from`"),
        ("date: 2027-03-01, from: 08:00, percentile: 0.9", "`percentile` must be from 1 to 100"),
        ("date: 2027-03-01, from: 08:00, rides: 0", "`rides` must be a whole number from 1"),
        ("date: 2027-03-01, from: 08:00, walk: 800", "`walk` is in minutes"),
    ] {
        refused(transit, &[], phrase);
    }
    let files = [ROAD, ("a.zip", &packed(&[]))];
    assert_refused(
        &yaml(AT_EIGHT).replace("speed: 6", "travel: bike"),
        &files,
        "goes only with `travel: walk`",
    );
}
