"""Measures routing on streets: its agreement with other routers, its speed on a city, and how it scales."""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

HERE = Path(__file__).resolve().parent
#: The nodes, demand points and sites of the larger generated map.
LARGE = (2_000_000, 50_000, 2_000)


@dataclass
class Bench:
    binary: Path
    work: Path
    runs: int

    def problem(self, streets: dict[str, object], demand: Path) -> Path:
        """A problem in which every demand point is a candidate, without its other columns. JSON is YAML."""
        places = [f"{row['id']},{row['lon']},{row['lat']}\n" for row in rows(demand)]
        (self.work / "places.csv").write_text("id,lon,lat\n" + "".join(places))
        keys = {"objective": "median", "place": 1, "streets": streets, "demand": "places.csv"}
        path = self.work / "problem.yaml"
        path.write_text(json.dumps(keys))
        return path

    def once(self, *arguments: object) -> tuple[float, float]:
        """The seconds of a whole process, and the megabytes of its largest one. Its output goes to a file."""
        with (self.work / "output").open("wb") as output, (self.work / "errors").open("wb") as errors:
            start = time.perf_counter()
            process = subprocess.Popen([self.binary, *map(str, arguments)], stdout=output, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            sys.exit(f"emplace {arguments} failed: {(self.work / 'errors').read_text()}")
        return time.perf_counter() - start, usage.ru_maxrss / 1024

    def median(self, *arguments: object) -> tuple[float, float]:
        seconds, megabytes = zip(*(self.once(*arguments) for _ in range(self.runs)), strict=True)
        return statistics.median(seconds), max(megabytes)

    def solve(self, problem: Path) -> str:
        seconds, megabytes = self.median("solve", problem, "--out", self.work / "results")
        status = rows(self.work / "results" / "results.csv")[0]["status"]
        return f"{status} in {seconds:.2f} s and {megabytes:.0f} MB"

    def pairs_printed(self) -> int:
        with (self.work / "output").open("rb") as output:
            return sum(1 for _ in output) - 1


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def helper(script: str, *arguments: object) -> str:
    """Runs in a process of its own, since a child's peak memory starts at that of its parent."""
    command = [sys.executable, str(HERE / script), *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def against_osrm(bench: Bench, extract: Path, points: Path, trips: Path) -> None:
    def ratios(travel: str, measure: str, column: str) -> list[float]:
        streets: dict[str, object] = {"file": str(extract.resolve()), "travel": travel, "measure": measure}
        bench.once("distances", bench.problem(streets, points))
        ours = {(row["site"], row["demand"]): float(row["distance"]) for row in rows(bench.work / "output")}
        return [ours.get((row["site"], row["demand"]), 0.0) / float(row[column]) for row in rows(trips)]

    def share_near(ratios: list[float], centre: float, margin: float) -> str:
        return f"{statistics.mean(abs(ratio / centre - 1) <= margin for ratio in ratios):.1%}"

    walks, drives = ratios("walk", "metres", "walk_metres"), ratios("drive", "minutes", "drive_minutes")
    middle = statistics.median(drives)
    print(f"OSRM, {len(walks)} walks: {share_near(walks, 1, 0.05)} within 5% by length")
    print(f"OSRM, drives: median ratio {middle:.3f}, and {share_near(drives, middle, 0.15)} within 15% of it")


def against_scipy(bench: Bench, extract: Path, demand: Path) -> None:
    problem = bench.problem({"file": str(extract.resolve())}, demand)
    two, megabytes = bench.median("distances", problem, "--jobs", 2)
    one, _ = bench.median("distances", problem, "--jobs", 1)
    print(
        f"{bench.pairs_printed()} walks: {two:.2f} s and {megabytes:.0f} MB with two jobs, {one:.2f} with one"
    )
    seconds, nodes = helper("scipy_dijkstra.py", extract, demand).split()
    print(f"SciPy's Dijkstra on {nodes} nodes: {float(seconds):.2f} s, {float(seconds) / one:.1f}x as long")


def by_transit(options: argparse.Namespace, **keys: object) -> dict[str, object]:
    date, start = options.departure.split()
    transit = {"file": [str(feed.resolve()) for feed in options.feeds], "date": date, "from": start, **keys}
    return {"file": str(options.extract.resolve()), "transit": transit}


def against_cafein_trips(bench: Bench, options: argparse.Namespace) -> None:
    end = datetime.fromisoformat(options.departure) + timedelta(minutes=30)
    streets = by_transit(options, to=f"{end:%H:%M}", rides=3, walk=30) | {
        "speed": 3.6,
        "direction": "outward",
    }
    bench.once("distances", bench.problem(streets, options.points))
    ours = {(row["site"], row["demand"]): float(row["distance"]) for row in rows(bench.work / "output")}
    ratios = [
        ours.get((row["site"], row["demand"]), 0.0) / float(row["minutes"]) for row in rows(options.rides)
    ]
    near = statistics.mean(abs(ratio - 1) <= 0.1 for ratio in ratios)
    print(f"cafein, {len(ratios)} trips: median ratio {statistics.median(ratios):.3f}, {near:.1%} within 10%")


def against_cafein(bench: Bench, options: argparse.Namespace) -> None:
    on_foot, _ = bench.median(
        "distances", bench.problem({"file": str(options.extract.resolve())}, options.demand)
    )
    problem = bench.problem(by_transit(options), options.demand)
    seconds, megabytes = bench.median("distances", problem)
    print(f"{bench.pairs_printed()} trips by transit: {seconds:.2f} s and {megabytes:.0f} MB", end=", ")
    print(f"{seconds / on_foot:.1f}x the {on_foot:.2f} s on foot")
    demand = {"file": str(options.demand.resolve()), "columns": {"weight": "population"}}
    keys = json.loads(problem.read_text()) | {"place": 10, "demand": demand, "defaults": {"weight": 0}}
    for own in ({"objective": "median", "unreachable": "skip"}, {"objective": "max-cover", "radius": 30}):
        problem.write_text(json.dumps(keys | own))
        print(f"Ten sites by transit, {own['objective']}: {bench.solve(problem)}", flush=True)
    arguments = (options.extract, options.demand, options.departure, *options.feeds)
    network, matrix, trips = map(float, helper("cafein_matrix.py", *arguments).split()[-3:])
    print(f"cafein, {trips:.0f} trips: {network:.1f} s for its network and {matrix:.1f} s for them", end=", ")
    print(f"{(network + matrix) / seconds:.1f}x as long")


def scaling(bench: Bench) -> None:
    for divisor in (10, 1):
        nodes, points, sites = (count // divisor for count in LARGE)
        problem = Path(helper("generate_map.py", bench.work, nodes, points, sites))
        seconds, megabytes = bench.median("distances", problem)
        print(f"{nodes} nodes, {points} points, {sites} sites: {bench.pairs_printed()} pairs", end=" ")
        print(f"in {seconds:.2f} s and {megabytes:.0f} MB; {bench.solve(problem)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--extract", type=Path, help="a city's .osm.pbf")
    parser.add_argument("--points", type=Path, help="a CSV of id, lon and lat, for --trips")
    parser.add_argument("--trips", type=Path, help="OSRM's site, demand, walk_metres and drive_minutes")
    parser.add_argument("--demand", type=Path, help="a CSV of id, lon and lat, whose walks are timed")
    parser.add_argument("--feeds", type=Path, nargs="+", help="GTFS feeds, by which --demand travels instead")
    parser.add_argument("--departure", help="when its hour begins, like '2019-05-13 14:00'")
    parser.add_argument("--rides", type=Path, help="cafein's site, demand and minutes between --points")
    parser.add_argument("--solve", type=Path, nargs="*", default=[], help="problem files to time")
    parser.add_argument("--scale", action="store_true", help="time generated maps of two sizes")
    parser.add_argument("--runs", type=int, default=3, help="how many runs each median is taken of")
    parser.add_argument("--binary", type=Path, default=HERE.parents[1] / "target" / "release" / "emplace")
    options = parser.parse_args()
    if ((options.trips or options.demand) and not options.extract) or (options.trips and not options.points):
        parser.error("--trips and --demand need --extract, and --trips needs --points")
    if (options.feeds and not options.departure) or (
        options.rides and not (options.feeds and options.points)
    ):
        parser.error("--feeds needs --departure, and --rides needs --feeds and --points")
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(options.binary, Path(work), options.runs)
        if options.trips:
            against_osrm(bench, options.extract, options.points, options.trips)
        for problem in options.solve:
            print(f"{problem.stem}: {bench.solve(problem)}")
        if options.rides:
            against_cafein_trips(bench, options)
        if options.demand and options.feeds:
            against_cafein(bench, options)
        elif options.demand:
            against_scipy(bench, options.extract, options.demand)
        if options.scale:
            scaling(bench)


if __name__ == "__main__":
    main()
