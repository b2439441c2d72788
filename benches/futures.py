"""Times how a plan's cost grows with its scenarios, and a city's plan over years with a flood.

    python benches/futures.py [--extract CITY.osm.pbf --demand HEXAGONS.csv]

It needs a release build. Each time is the median of five runs on one job,
from opening the file to the checked answer.
The table of hexagons has `id`, `lon`, `lat` and `population`.
"""

from __future__ import annotations

import argparse
import csv
import json
import math
import os
import random
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
EMPLACE = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release" / "emplace"
POINTS, FORECASTS = 1000, 200


def seconds(problem: dict[str, Any], folder: Path, runs: int = 5) -> float:
    path = folder / "problem.yaml"
    path.write_text(json.dumps(problem))
    command = [str(EMPLACE), "solve", str(path), "--jobs=1", "--json", f"--out={folder / 'results'}"]
    outputs = [subprocess.run(command, capture_output=True, check=False).stdout for _ in range(runs)]
    results = [json.loads(output)["results"][0] for output in outputs]
    if any(result["status"] != "optimal" for result in results):
        raise SystemExit(f"not proved: {results[0]['message']}")
    return float(statistics.median(result["seconds"] for result in results))


def write(path: Path, rows: list[dict[str, Any]]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def town(folder: Path) -> None:
    """Random homes. In each forecast the town grows towards one side, and shrinks on the other."""
    draw = random.Random(1)
    homes = [(draw.randrange(10_000), draw.randrange(10_000), draw.randint(10, 500)) for _ in range(POINTS)]
    rows: list[dict[str, Any]] = [{"x": x, "y": y, "weight": weight} for x, y, weight in homes]
    for forecast in range(FORECASTS):
        east, north = draw.gauss(0, 0.5), draw.gauss(0, 0.5)
        for row, (x, y, weight) in zip(rows, homes, strict=True):
            row[f"f{forecast}"] = round(weight * math.exp((east * (x - 5000) + north * (y - 5000)) / 10_000))
    write(folder / "homes.csv", rows)
    write(folder / "sites.csv", [{"x": x, "y": y} for x, y, _ in homes[:200]])


def forecasts(folder: Path) -> None:
    town(folder)
    tables = {"points": {"round": "nearest"}, "sites": "sites.csv", "demand": "homes.csv", "place": 10}
    for objective, keys in {"median": {}, "max-cover": {"radius": 1200}}.items():
        for across, counts in {"mean": (1, FORECASTS), "worst": (FORECASTS // 10, FORECASTS)}.items():
            problem = {"objective": objective, "across": across, **keys, **tables}
            lists = [[{"name": f"f{at}", "weight": f"f{at}"} for at in range(count)] for count in counts]
            few, many = (seconds({**problem, "scenarios": scenarios}, folder) for scenarios in lists)
            label = f"`{objective}`, `{across}` of {counts[0]} and of {counts[1]}"
            print(f"| {label} | {few:.3f} s | {many:.3f} s | {many / few:.1f}× |", flush=True)


def city(extract: Path, demand: Path, folder: Path) -> None:
    """Twelve clinics over three years, at any hexagon. The flood covers the western fifth of them."""
    with demand.open(newline="") as file:
        rows = list(csv.DictReader(file))
    shore = sorted(float(row["lon"]) for row in rows)[len(rows) // 5]
    ring = [[shore - 1, -89], [shore, -89], [shore, 89], [shore - 1, 89], [shore - 1, -89]]
    feature = {"type": "Feature", "properties": {}, "geometry": {"type": "Polygon", "coordinates": [ring]}}
    (folder / "flood.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}))
    flood = {"name": "flood", "closed": {"inside": "flood.geojson"}, "streets": {"avoid": "flood.geojson"}}
    problem = {
        "streets": {"file": str(extract.resolve()), "travel": "walk"},
        "demand": {"file": str(demand.resolve()), "columns": {"weight": "population"}},
        "defaults": {"weight": 0},
        "unreachable": "skip",
        "periods": [{"name": year, "place": 4} for year in (2027, 2028, 2029)],
        "scenarios": [{"name": "dry", "chance": 9}, flood],
    }
    for objective, keys in {"max-cover": {"radius": 15}, "median": {"penalty": 120}}.items():
        time = seconds({"objective": objective, **keys, **problem}, folder, runs=1)
        print(f"| The city, `{objective}` | | {time:.1f} s | |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--extract", type=Path, help="the city's streets")
    parser.add_argument("--demand", type=Path, help="its hexagons")
    options = parser.parse_args()
    print("| Problem | Few | Many | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        forecasts(Path(name))
        if options.extract and options.demand:
            city(options.extract, options.demand, Path(name))


if __name__ == "__main__":
    main()
