"""Times emplace beside general solvers on directories of problems, and checks that their values agree.

Each directory is a suite. A ratio is the better peer's time over emplace's; a time-out counts as the limit.
The exit status is 1 if values disagree or emplace fails.
"""

import argparse
import csv
import math
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean

from runs import Run, number, run_emplace, run_export, run_peer

PROJECT = Path(__file__).resolve().parents[2]
PEERS = ("highs", "cpsat", "spopt", "export")
COLUMNS = ("suite", "problem", "peer", "status", "value", "seconds", "note")
#: The peers' own tolerance, which is looser than emplace's.
AGREEMENT = 1e-7
#: Keeps a time that was rounded to 0 out of the ratios.
SHORTEST_SECONDS = 1e-6
#: A loss within this time goes unnoticed.
NOTICEABLE_SECONDS = 0.02

Key = tuple[str, str, str]


@dataclass
class Contest:
    problem: str
    ours: Run
    peers: dict[str, Run]

    @property
    def peer_seconds(self) -> float | None:
        return min((run.seconds for run in self.peers.values() if run.seconds is not None), default=None)

    @property
    def ratio(self) -> float | None:
        if self.ours.seconds is None or self.peer_seconds is None:
            return None
        return max(self.peer_seconds, SHORTEST_SECONDS) / max(self.ours.seconds, SHORTEST_SECONDS)

    @property
    def loses(self) -> bool:
        """Whether a peer proved it in under half our time, or did while we ran out of time."""
        if not any(run.proved for run in self.peers.values()) or self.ratio is None:
            return False
        return not self.ours.proved or (self.ratio < 1 / 2 and (self.ours.seconds or 0) > NOTICEABLE_SECONDS)

    @property
    def agrees(self) -> bool:
        # A value is never negative, so -1 can stand for "infeasible".
        values = [
            -1 if run.value is None else run.value for run in (self.ours, *self.peers.values()) if run.proved
        ]
        return all(
            value == values[0]
            if value % 1 == values[0] % 1 == 0
            else math.isclose(value, values[0], rel_tol=AGREEMENT)
            for value in values
        )

    def describe(self) -> str:
        def part(name: str, run: Run) -> str:
            return f"{name} {run.seconds:.4g} s" if run.proved else f"{name} {run.status} {run.note}".strip()

        parts = [part(name, run) for name, run in {"emplace": self.ours, **self.peers}.items()]
        ratio = "" if self.ratio is None else f" = {self.ratio:,.1f}x"
        return f"{self.problem}: {'; '.join(parts)}{ratio}{'' if self.agrees else '  VALUES DISAGREE'}"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a directory of problems, or one file"
    )
    parser.add_argument(
        "--peers", default="highs,cpsat", help="any of highs, cpsat, spopt and export (default: %(default)s)"
    )
    parser.add_argument(
        "--time-limit", type=float, default=30, metavar="SECONDS", help="default: %(default)s"
    )
    parser.add_argument("--emplace", type=Path, default=PROJECT / "target/release/emplace", metavar="BINARY")
    parser.add_argument(
        "--out", type=Path, default=PROJECT / "target/peers.csv", metavar="CSV", help="a row for each run"
    )
    parser.add_argument(
        "--reuse", type=Path, metavar="CSV", help="take the peers' runs from an earlier --out"
    )
    parsed = parser.parse_args()
    parsed.peers = [peer for peer in parsed.peers.split(",") if peer]
    if unknown := set(parsed.peers) - set(PEERS):
        parser.error(f"unknown peer {unknown.pop()}; the choices are {', '.join(PEERS)}")
    if missing := [
        path for path in (parsed.emplace, parsed.reuse, *parsed.paths) if path and not path.exists()
    ]:
        parser.error(f"{missing[0]} does not exist")
    if parsed.reuse and parsed.reuse.resolve() == parsed.out.resolve():
        parser.error("--out would overwrite the file of --reuse; name another")
    return parsed


def earlier_runs(path: Path | None) -> dict[Key, Run]:
    if path is None:
        return {}
    with path.open(encoding="utf-8", newline="") as file:
        return {
            (row["suite"], row["problem"], row["peer"]): Run(
                row["status"], number(row["value"]), number(row["seconds"]), row.get("note", "")
            )
            for row in csv.DictReader(file)
        }


def problems_in(path: Path) -> list[tuple[str, str, Path]]:
    """The suite, the name and the file of each problem."""
    folder = path if path.is_dir() else path.parent
    files = (
        sorted(file for file in path.rglob("*") if file.suffix in (".yaml", ".yml"))
        if path.is_dir()
        else [path]
    )
    return [
        (folder.resolve().name, file.relative_to(folder).with_suffix("").as_posix(), file) for file in files
    ]


def run_one(peer: str, path: Path, options: argparse.Namespace) -> Run:
    if peer == "export":
        return run_export(options.emplace, path, options.time_limit)
    return run_peer(peer, path, options.time_limit)


def summarise(suite: str, contests: list[Contest]) -> str:
    timed = [(contest.ratio, contest) for contest in contests if contest.ratio is not None]
    if not timed:
        return f"| {suite} | 0 | | | | | | |"
    worst_ratio, worst = min(timed, key=lambda pair: pair[0])
    cells = [
        suite,
        len(timed),
        sum(contest.ours.proved for _, contest in timed),
        sum(any(run.proved for run in contest.peers.values()) for _, contest in timed),
        f"{geometric_mean(contest.ours.seconds or SHORTEST_SECONDS for _, contest in timed):.3g} s",
        f"{geometric_mean(contest.peer_seconds or SHORTEST_SECONDS for _, contest in timed):.3g} s",
        f"{geometric_mean(ratio for ratio, _ in timed):,.1f}x",
        f"{worst_ratio:,.2f}x on {worst.problem}",
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> int:
    options = arguments()
    earlier = earlier_runs(options.reuse)
    suites: dict[str, list[Contest]] = {}
    options.out.parent.mkdir(parents=True, exist_ok=True)
    with options.out.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        for suite, problem, path in (entry for given in options.paths for entry in problems_in(given)):
            ours = run_emplace(options.emplace, path, options.time_limit)
            peers = {
                peer: earlier.get((suite, problem, peer)) or run_one(peer, path, options)
                for peer in options.peers
            }
            for name, run in {"emplace": ours, **peers}.items():
                writer.writerow({"suite": suite, "problem": problem, "peer": name, **asdict(run)})
            file.flush()
            suites.setdefault(suite, []).append(Contest(problem, ours, peers))
            print(suites[suite][-1].describe(), flush=True)
    print("\n| Suite | Cases | Proved by emplace | By a peer | emplace | Better peer | Ratio | Worst |")
    print("|---" * 8 + "|")
    for suite, contests in suites.items():
        print(summarise(suite, contests))
    everything = [contest for contests in suites.values() for contest in contests]
    if untimed := sum(contest.ratio is None for contest in everything):
        print(f"\nLeft out, for want of a time on both sides: {untimed}. The notes in {options.out} say why.")
    slower = [contest.problem for contest in everything if contest.loses]
    print(
        f"\nMore than twice as slow and over {NOTICEABLE_SECONDS} s: {len(slower)} of {len(everything)}",
        *slower,
    )
    failed = [contest for contest in everything if not contest.agrees or contest.ours.status == "error"]
    for contest in failed:
        print(f"FAILED {contest.describe()}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
