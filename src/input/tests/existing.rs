//! Tables without ids, `existing` as a table, candidates made from the demand, and `people`.

use super::*;
use crate::model::Metric;

const PLOTS: &[u8] = b"id,x,y,district\nwest,0,0,a\neast,10,0,b\n";
const HOMES: &[u8] = b"x,y,weight\n0,0,1\n4,0,5\n10,0,2\n";

fn with_existing(existing: &str, open: &[u8]) -> Problem {
    let yaml = median(&format!("points: {{}}\nsites: plots.csv\ndemand: homes.csv\nexisting: {existing}"));
    problem(&yaml, &[("plots.csv", PLOTS), ("homes.csv", HOMES), ("open.csv", open)])
}

#[test]
fn a_row_of_existing_is_the_site_of_its_id_or_is_added() {
    let both = with_existing("open.csv", b"id,x,y,capacity\nmill,4,0,\nwest,,,7\n");
    assert_eq!(
        (site_ids(&both), &both.existing[..]),
        (["west", "east", "mill"].map(String::from).into(), &[0, 2][..])
    );
    assert_eq!([0, 1, 2].map(|site| both.capacity(site)), [7.0, f64::INFINITY, f64::INFINITY]);
    assert_eq!(with_existing("open.csv", b"id\neast\n").existing, [1]);
    assert_eq!(site_ids(&with_existing("[{x: 4, y: 0}]", b"")), ["west", "east", "1"]);
    assert_eq!(with_existing("west", b"").existing, [0]);
}

#[test]
fn existing_joins_every_space() {
    let spaces = [
        ("graph: {edges: [[a, b, 1], [b, c, 5]]}\nsites: [a]", "id\nc\n", 1.0),
        ("graph: {edges: [[a, b, 1], [b, c, 5]]}", "at,id\nc,mill\n", 1.0),
        ("matrix: {pairs: [[a, u, 1], [c, u, 9], [a, v, 8], [c, v, 2]]}\nsites: [a]", "id\nc\n", 3.0),
        ("grid: |\n  S....", "id\nr1c5\n", 4.0),
    ];
    for (space, open, expected) in spaces {
        let columns = if open.starts_with("at") { ", columns: {at: at}" } else { "" };
        let yaml = median(&format!("existing: {{file: open.csv{columns}}}\n{space}"));
        assert_eq!(value(&yaml, &[("open.csv", open.as_bytes())]), Some(expected), "{space}");
    }
}

#[test]
fn numbers_for_rows_never_match_another_tables_ids() {
    let yaml = median("points: {}\nsites: plots.csv\ndemand: homes.csv\nexisting: open.csv");
    for plots in [&b"x,y\n0,0\n10,0\n"[..], b"id,x,y\n1,0,0\n2,10,0\n"] {
        let files = [("plots.csv", plots), ("homes.csv", HOMES), ("open.csv", b"x,y\n4,0\n")];
        assert_eq!(site_ids(&problem(&yaml, &files)), ["1", "2", "existing 1"]);
        assert_eq!(value(&yaml, &files), Some(4.0));
    }
    let files = [("homes.csv", HOMES), ("plots.csv", b"id\n2\n")];
    assert_refused(
        &median("points: {file: homes.csv}\nsites: plots.csv"),
        &files,
        "which has no column `id`",
    );
    assert_refused(&median("graph: {edges: [[1, 2], [2, 3]]}\ndemand: homes.csv"), &files, "no column `id`");
}

#[test]
fn rows_keep_their_numbers_under_where_and_go_in_order_beside_a_bare_matrix() {
    let picked = median("points: {file: homes.csv, where: {weight: {above: 1}}}");
    assert_eq!(site_ids(&problem(&picked, &[("homes.csv", HOMES)])), ["2", "3"]);
    let bare = median("matrix: {file: m.csv, ids: false}\ndemand: w.csv");
    assert_eq!(value(&bare, &[("m.csv", b"1,9\n8,2\n5,5\n"), ("w.csv", b"weight\n1\n10\n0\n")]), Some(29.0));
}

#[test]
fn an_id_that_two_files_share_by_chance_is_refused() {
    let yaml = median("points: {}\nsites: plots.csv\ndemand: homes.csv\nexisting: open.csv");
    let files = |open: &'static [u8]| [("plots.csv", PLOTS), ("homes.csv", HOMES), ("open.csv", open)];
    assert_refused(
        &yaml,
        &files(b"id,x,y\nwest,9,0\n"),
        "`west` is also the id of a site that stands elsewhere",
    );
    assert_eq!(problem(&yaml, &files(b"id,x,y\nwest,0.01,0\n")).existing, [0]);
}

#[test]
fn rules_see_the_columns_of_the_existing_table() {
    let yaml = median(
        "points: {}\nsites: plots.csv\ndemand: homes.csv\nexisting: open.csv\nconstraints: [{per: district, at_most: 1}]",
    );
    let files = [("plots.csv", PLOTS), ("homes.csv", HOMES), ("open.csv", b"x,y,district\n4,0,B\n")];
    // The east plot would give 4, but its district has the existing site.
    assert_eq!(value(&yaml, &files), Some(12.0));
}

#[test]
fn every_takes_the_heaviest_points_that_keep_their_distance() {
    let mut random = fastrand::Rng::with_seed(1);
    for (metric, scale, every) in [(Metric::Euclidean, 1.0, 3.0), (Metric::Haversine, 0.01, 2500.0)] {
        let mut row = |_| ([0; 2].map(|_| f64::from(random.u8(..20)) * scale), random.u8(1..6));
        let rows: Vec<([f64; 2], u8)> = (0..300).map(&mut row).collect();
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_by_key(|&at| std::cmp::Reverse(rows[at].1));
        let mut made: Vec<usize> = Vec::new();
        for at in order {
            if made.iter().all(|&other| metric.measure(rows[at].0, rows[other].0) > every) {
                made.push(at);
            }
        }
        made.sort_unstable();
        let csv: String = rows.iter().map(|([x, y], weight)| format!("{x},{y},{weight}\n")).collect();
        let name = if metric == Metric::Euclidean { "euclidean" } else { "haversine" };
        let yaml = median(&format!("points: {{metric: {name}}}\nsites: {{every: {every}}}\ndemand: d.csv"));
        let found = site_ids(&problem(&yaml, &[("d.csv", format!("x,y,weight\n{csv}").as_bytes())]));
        assert_eq!(found, made.iter().map(|at| (at + 1).to_string()).collect::<Vec<_>>());
    }
    assert_eq!(site_ids(&problem(&median("sites: {every: 2}\ngrid: |\n  ....."), &[])), ["r1c1", "r1c4"]);
    assert_refused(&median("sites: {every: 2}\ngraph: {edges: [[a, b]]}"), &[], "`a` has no `x` and `y`");
    assert_refused(
        &median("sites: {every: 2}\nmatrix: {pairs: [[a, b, 1]]}"),
        &[],
        "no meaning on a `matrix`",
    );
}

#[test]
fn people_are_read_only_on_request_and_change_no_plan() {
    let files = [("d.csv", &b"x,y,weight,people\n0,0,9,1\n5,0,1,100\n"[..])];
    let yaml = |columns: &str| median(&format!("points: {{file: d.csv, columns: {{{columns}}}}}"));
    assert_eq!(problem(&yaml(""), &files).instance.demand.total_people(), 10.0);
    assert_eq!(problem(&yaml("people: people"), &files).instance.demand.total_people(), 101.0);
    assert_eq!(value(&yaml("people: people"), &files), Some(5.0));
}
