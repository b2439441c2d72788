//! `emplace serve`, asked over HTTP as its page asks it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use crate::sandbox::{Running, Sandbox};

/// Alone, `a`, `b` and `c` cost 50, 120 and 210. The file rules out `a`.
const LINE: &str = "\
objective: median
place: 1
points: {}
sites: {file: data/sites.csv, columns: {label: name}}
demand: [{id: p, x: 0, y: 0, weight: 10}, {id: q, x: 10, y: 0, weight: 1}, {id: '007', x: 20, y: 0, weight: 2}]
constraints: [{forbid: {where: {forbidden: yes}}}]
expect: 120
";
const SITES: &str = "id,x,y,name,forbidden\na,0,0,Quay,yes\nb,10,0,Hill,no\nc,20,0,Moor,no\n";

struct Live {
    sandbox: Sandbox,
    host: String,
    path: String,
    _server: Running,
}

impl Live {
    fn start(problem: &str) -> Self {
        let sandbox = Sandbox::with(&[("town/a.yaml", problem), ("town/data/sites.csv", SITES)]);
        let (mut server, mut address) = (sandbox.start("serve town"), String::new());
        BufReader::new(server.child().stdout.take().unwrap()).read_line(&mut address).unwrap();
        let (host, path) = address.trim().strip_prefix("http://").unwrap().split_once('/').unwrap();
        Self { sandbox, host: host.to_owned(), path: format!("/{path}"), _server: server }
    }

    fn solved(problem: &str) -> Self {
        let live = Self::start(problem);
        live.wait_until(Value::is_null);
        live
    }

    fn wait_until(&self, is_so: impl Fn(&Value) -> bool) {
        while !is_so(&serde_json::from_str(&self.get("progress").1).unwrap()) {
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn send(&self, line: &str, headers: &str, body: &str) -> (u16, String) {
        let (mut stream, mut reply) = (TcpStream::connect(&self.host).unwrap(), Vec::new());
        let head = format!(
            "{line} HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
            body.len()
        );
        // A request that is refused may be cut off.
        _ = stream.write_all((head + body).as_bytes());
        _ = stream.read_to_end(&mut reply);
        let reply = String::from_utf8(reply).unwrap();
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn get(&self, name: &str) -> (u16, String) {
        self.send(&format!("GET {}{name}", self.path), &format!("Host: {}", self.host), "")
    }

    fn post(&self, name: &str, body: &str) -> (u16, String) {
        let headers = format!("Host: {0}\r\nOrigin: http://{0}", self.host);
        self.send(&format!("POST {}{name}", self.path), &headers, body)
    }

    /// The status, the value and the sites of the row that follows.
    #[track_caller]
    fn act(&self, action: Value) -> Value {
        let (status, view) = self.post("action", &action.to_string());
        assert_eq!(status, 200, "{view}");
        answer(&view)
    }

    /// The download lies in another folder, and its `expect` is the value on the page.
    #[track_caller]
    fn assert_download_proves(&self, value: &str) {
        let (status, file) = self.get("problem.yaml");
        assert!(status == 200, "{file}");
        self.sandbox.write("elsewhere/b.yaml", &file);
        self.sandbox.run("solve elsewhere --require-proof").exits(0);
        assert_eq!(
            self.sandbox.columns("results/results.csv", "value check"),
            [format!("{value}|pass")],
            "{file}"
        );
    }
}

fn answer(view: &str) -> Value {
    let row = &serde_json::from_str::<Value>(view).unwrap()["plans"]["row-0"][5];
    json!([row["status"], row["value"], row["sites"]])
}

#[test]
fn edits_are_scored_solved_undone_and_downloaded() {
    let live = Live::solved(LINE);
    assert_eq!(answer(&live.get("view").1), json!(["optimal", 120, ["b"]]));
    assert_eq!(live.act(json!({"move": {"close": "b", "open": "Moor"}})), json!(["feasible", 210, ["c"]]));
    live.assert_download_proves("210");
    assert_eq!(live.act(json!({"move": {"close": "c", "open": "a"}})), json!(["unknown", 50, ["a"]]));
    assert_eq!(live.get("problem.yaml").0, 422);
    assert_eq!(live.act(json!({"free": "a"})), json!(["feasible", 50, ["a"]]));
    assert_eq!(live.act(json!("solve")), json!(["optimal", 50, ["a"]]));
    live.assert_download_proves("50");

    live.act(json!({"place": 2}));
    live.act(json!({"forbid": "c"}));
    live.act(json!({"add": {"x": 19, "y": 0}}));
    assert_eq!(live.act(json!("solve")), json!(["optimal", 11, ["a", "New site 1"]]));
    live.assert_download_proves("11");
    (0..3).for_each(|_| _ = live.act(json!("undo")));
    assert_eq!(live.act(json!("undo")), json!(["optimal", 50, ["a"]]));
    live.act(json!("redo"));
    assert_eq!(live.act(json!("solve")), json!(["optimal", 10, ["a", "c"]]));
    assert_eq!(live.post("action", "\"redo\"").0, 422);
    assert_eq!(
        (live.sandbox.read("town/a.yaml"), live.sandbox.read("town/data/sites.csv")),
        (LINE.into(), SITES.into())
    );
}

#[test]
fn an_impossible_edit_says_why() {
    let live = Live::solved(LINE);
    for (action, words) in [
        (json!({"require": "z"}), "`z` is not a site"),
        (json!({"radius": -1}), "`radius` must be"),
        (json!({"move": {"close": "c", "open": "a"}}), "Moor is not in the plan"),
        (json!({"show": 3}), "no such scenario"),
    ] {
        let (status, cause) = live.post("action", &action.to_string());
        assert!(status == 422 && cause.contains(words), "{cause}");
    }
    assert_eq!(answer(&live.get("view").1), json!(["optimal", 120, ["b"]]));
    live.act(json!({"require": "b"}));
    live.act(json!({"require": "c"}));
    live.act(json!("solve"));
    let view: Value = serde_json::from_str(&live.get("view").1).unwrap();
    assert_eq!(view["controls"]["verdict"][0], "infeasible");
    assert!(view["controls"]["verdict"][1].as_str().unwrap().contains("`place: 1`"));
}

#[test]
fn a_regret_is_measured_anew_and_each_scenario_can_be_shown() {
    let futures = "across: regret\nscenarios: [{name: now}, {name: flood, closed: [c]}]\n";
    let live = Live::solved(&(LINE.replace("place: 1", "place: 2").replace("expect: 120\n", "") + futures));
    assert_eq!(live.act(json!({"show": 1})), json!(["optimal", 0, ["b", "c"]]));
    let view: Value = serde_json::from_str(&live.get("view").1).unwrap();
    assert_eq!(
        view["plans"]["row-0"][5]["outlook"]["scenarios"][0],
        json!({"name": "flood", "chance": null, "value": 120, "best": 120})
    );
    // With `a`, the best plans cost 10 now and 20 in a flood. This one costs 100 and 120.
    assert_eq!(live.act(json!({"free": "a"})), json!(["feasible", 100, ["b", "c"]]));
    assert_eq!(live.act(json!("solve")), json!(["optimal", 10, ["a", "b"]]));
    live.assert_download_proves("10");
}

#[test]
fn a_long_solve_shows_its_progress_and_can_be_stopped() {
    let hard = Sandbox::with(&[]).run("generate disperse --size 3000 --place 60").exits(0).stdout;
    let live = Live::start(&hard);
    live.wait_until(|progress| progress["value"].is_number() && progress["bound"].is_number());
    assert_eq!(live.post("action", "\"undo\"").0, 409);
    live.post("stop", "");
    live.wait_until(Value::is_null);
    assert_eq!(answer(&live.get("view").1)[0], "feasible");
}

#[test]
fn only_its_own_page_is_answered() {
    let live = Live::solved(LINE);
    let (own, page, port) =
        (format!("Host: {}", live.host), format!("GET {}", live.path), &live.host["127.0.0.1".len()..]);
    assert!(
        live.host.starts_with("127.0.0.1:") && live.path.len() == 34 && live.path != Live::start(LINE).path
    );
    assert_eq!(live.send(&page, &format!("Host: localhost{port}"), "").0, 200);
    for (line, headers) in [
        ("GET /", own.clone()),
        (&format!("GET /{}/", "0".repeat(32)), own.clone()),
        (&format!("GET {}/", &live.path[..20]), own.clone()),
        (&page, format!("Host: rebound.example{port}")),
        (&page, "Host: 127.0.0.1:1".to_owned()),
        (&page, format!("{own}\r\nOrigin: http://other.example")),
        (&format!("POST {}action", live.path), format!("{own}\r\nOrigin: null")),
    ] {
        assert_eq!(live.send(line, &headers, "").0, 403, "{line} {headers}");
    }
    for name in ["a.yaml", "data/sites.csv", "../town/a.yaml", "action"] {
        assert_eq!(live.get(name).0, 404, "{name}");
    }
    assert_eq!(live.post("action", &" ".repeat(66_000)).0, 413);
    assert_eq!(live.post("action", "{\"place\": \"many\"}").0, 400);
    live.sandbox.run(&format!("serve town --port {}", &port[1..])).exits(1).says("cannot serve on port");
}
