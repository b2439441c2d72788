"""Times whole-country problems, on a population raster and on finer cuts of it.

    python benches/national.py [--solve FILE...] [--cut RASTER] [--million]

It needs numpy and rasterio, and a release build. Each problem is one process on two jobs.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import rasterio

ROOT = Path(__file__).resolve().parent.parent
EMPLACE = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release" / "emplace"


def solve(problem: Path, seconds: int, out: Path) -> None:
    """Prints a row of a Markdown table."""
    command = [str(EMPLACE), "solve", str(problem), "--jobs=2", f"--time-limit={seconds}", f"--out={out}"]
    start, usage = time.perf_counter(), out.with_name("usage")
    run = subprocess.run(
        ["/usr/bin/time", "--format=%M", f"--output={usage}", *command, "--json"],
        capture_output=True,
        check=False,
    )
    wall, megabytes = time.perf_counter() - start, int(usage.read_text().split()[-1]) / 1024
    result = json.loads(run.stdout)["results"][0]
    outcome = f"A gap of {result['gap']:.3%}" if result["status"] == "feasible" else f"`{result['status']}`"
    page = (out / "report.html").stat().st_size / 1e6
    print(f"| {problem.stem} | {outcome} | {wall:.1f} s | {megabytes:.0f} MB | {page:.1f} MB |", flush=True)


def cut(raster: Path, parts: int, folder: Path) -> Path:
    """Each cell becomes `parts` by `parts`, each with its share of the people times 0.5 to 1.5."""
    with rasterio.open(raster) as source:
        people = source.read(1, masked=True).filled(0).repeat(parts, axis=0).repeat(parts, axis=1)
        transform, crs = source.transform * source.transform.scale(1 / parts), source.crs
    people = people / parts**2 * np.random.default_rng(1).uniform(0.5, 1.5, people.shape)
    name, (height, width) = f"cut-{parts}x{parts}", people.shape
    layout = {"height": height, "width": width, "count": 1, "dtype": "float32", "tiled": True}
    with rasterio.open(folder / f"{name}.tif", "w", transform=transform, crs=crs, **layout) as target:
        target.write(people.astype("float32"), 1)
    problem = folder / f"{name}.yaml"
    keys = "objective: max-cover, place: 300, radius: 10000, points: {}, sites: {every: 5000}"
    problem.write_text(f"{{{keys}, demand: {name}.tif}}")
    return problem


def million(folder: Path) -> list[Path]:
    """A million homes around 200 towns, with 500 candidates and 20 rivals among them."""
    random = np.random.default_rng(2)
    towns, homes = random.uniform(0, 500, (200, 2)), 1_000_000
    points = towns[random.zipf(1.3, homes) % 200] + random.normal(0, 15, (homes, 2))
    table = np.column_stack([points, random.integers(1, 50, homes)])
    np.savetxt(folder / "homes.csv", table, "%.3f,%.3f,%d", header="x,y,weight", comments="")
    for name, rows in [("sites", points[:500]), ("rivals", points[500:520])]:
        np.savetxt(folder / f"{name}.csv", rows, "%.3f,%.3f", header="x,y", comments="")
    common = "place: 20, points: {metric: euclidean}, sites: sites.csv, demand: homes.csv"
    problems = {"median": "", "market-share": ", decay: {power: 2}, rivals: rivals.csv"}
    for objective, keys in problems.items():
        (folder / f"million-{objective}.yaml").write_text(f"{{objective: {objective}, {common}{keys}}}")
    return [folder / f"million-{objective}.yaml" for objective in problems]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--solve", type=Path, nargs="+", default=[], help="problem files, for 60 s each")
    parser.add_argument("--cut", type=Path, help="a raster to cut 3 x 3 for 60 s, and 9 x 9 for 300 s")
    parser.add_argument("--million", action="store_true", help="a million random points, for 30 s")
    options = parser.parse_args()
    print("| Problem | Result | Wall time | Peak memory | Page |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        runs = [(problem, 60) for problem in options.solve]
        if options.cut:
            runs += [(cut(options.cut, 3, folder), 60), (cut(options.cut, 9, folder), 300)]
        if options.million:
            runs += [(problem, 30) for problem in million(folder)]
        for problem, seconds in runs:
            solve(problem, seconds, folder / "results")


if __name__ == "__main__":
    main()
