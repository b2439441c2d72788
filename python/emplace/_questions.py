"""The functions of the package, one for each command."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

from ._ids import text_of
from ._keywords import Keywords, unboxed
from ._native import Options, Posed
from ._results import Proof, Report, Result, Score, Sweep

if TYPE_CHECKING:
    import pandas as pd

Engine = Literal["auto", "search", "ilp", "brute"]
Path = str | os.PathLike[str]


class InputWarning(UserWarning):
    """The input is valid, but looks like a mistake."""


def pose(path: Path | None, keys: Mapping[str, Any]) -> tuple[Posed, Keywords]:
    keywords = Keywords(keys, has_file=path is not None)
    posed = Posed(None if path is None else os.fsdecode(path), keywords.keys, keywords.data)
    if posed.demand_gives_sites():
        keywords.sites = keywords.demand
    for warning in posed.warnings():
        warnings.warn(warning, InputWarning, stacklevel=3)
    return posed, keywords


@overload
def solve(
    path: Path | None = None,
    *,
    sweep: Mapping[str, Any],
    engine: Engine = "auto",
    time_limit: float = 60,
    jobs: int | None = None,
    alternatives: int = 0,
    regret: bool = False,
    **keys: Any,
) -> Sweep: ...
# Whether a file has a sweep cannot be told from its path, so this result may be either.
@overload
def solve(
    path: Path | None = None,
    *,
    sweep: None = None,
    engine: Engine = "auto",
    time_limit: float = 60,
    jobs: int | None = None,
    alternatives: int = 0,
    regret: bool = False,
    **keys: Any,
) -> Result | Any: ...
def solve(
    path: Path | None = None,
    *,
    engine: Engine = "auto",
    time_limit: float = 60,
    jobs: int | None = None,
    alternatives: int = 0,
    regret: bool = False,
    **keys: Any,
) -> Result | Sweep:
    """Solves the problem in a file, or the one that the keywords state. A `sweep` gives a `Sweep`.

    The keywords are the keys of a problem file, and override those of `path`. A DataFrame or a GeoDataFrame
    may stand wherever a file may, and `matrix` also takes an array with a row for each demand point.

    `time_limit` is in seconds, for each setting. `jobs` is the most threads; by default, all cores.
    `alternatives` asks for so many of the best placements. `regret` scores each plan of a sweep under its
    other settings. Bad input raises `InputError`.
    """
    options = Options(engine, time_limit, jobs, alternatives)
    posed, keywords = pose(path, keys)
    report = Report(posed.solve(options, regret), keywords.sites, keywords.demand)
    results = [Result(facts, report, step) for step, facts in enumerate(report.solved.answers())]
    return Sweep(results, report) if posed.is_sweep() else results[0]


def score(
    path: Path | None = None,
    plan: Iterable[Any] = (),
    *,
    close: Iterable[Any] = (),
    against: Iterable[Any] | None = None,
    out: Path | None = None,
    engine: Engine = "auto",
    time_limit: float = 60,
    jobs: int | None = None,
    **keys: Any,
) -> Score | Any:
    """Weighs opening the sites in `plan`, and shutting the existing ones in `close`, against the best.

    The problem is stated as for `solve`. With a `sweep` it returns a list, with a `Score` for each setting.
    Under `periods`, `plan` maps each site to the period that opens it. A label will do for an id.
    `out` is a folder for the usual reports of the plan, in which the plan `against` is its "before".
    """
    options = Options(engine, time_limit, jobs, 0)
    posed, keywords = pose(path, keys)

    def named(ids: Iterable[Any]) -> list[str]:
        if isinstance(ids, Mapping) and posed.has_periods():
            return [f"{text_of(site)}@{text_of(period)}" for site, period in ids.items()]
        return [ids] if isinstance(ids, str) else list(map(text_of, unboxed(ids)))

    other = None if against is None else named(against)
    answers, solved = posed.score(named(plan), named(close), other, options, out is not None)
    if out is not None:
        Report(solved, keywords.sites, keywords.demand).write(out, False, False, False, False)
    scores = [Score(facts, keywords.sites) for facts in answers]
    return scores if posed.is_sweep() else scores[0]


def verify(certificate: Path, path: Path | None = None, **keys: Any) -> Proof:
    """Checks that the file `certificate` proves its claim, and raises `InputError` if it does not.

    The problem is stated as for `solve`.
    """
    posed, keywords = pose(path, keys)
    return Proof(posed.verify(os.fsdecode(certificate)), keywords.sites)


def distances(path: Path | None = None, *, jobs: int | None = None, **keys: Any) -> pd.DataFrame:
    """The `site`, `demand` and `distance` of each pair that has a route, within `radius` if there is one.

    The problem is stated as for `solve`, but without a file it needs neither `objective` nor `place`.
    """
    from . import _tables

    options = Options("auto", 60, jobs, 0)
    if path is None and "objective" not in keys:
        keys = {"objective": "median", "place": 1, **keys}
    posed, keywords = pose(path, keys)
    (site_ids, sites), (point_ids, points), lengths = posed.trips(options)
    site_ids, point_ids = keywords.sites.restore(site_ids), keywords.demand.restore(point_ids)
    return _tables.trips((site_ids, sites), (point_ids, points), lengths)


def batch(
    paths: Path | Iterable[Path],
    *,
    engine: Engine = "auto",
    time_limit: float = 60,
    jobs: int | None = None,
    memory_limit: str | None = None,
    out: Path | None = None,
    resume: bool = False,
    assignments: bool = False,
    regret: bool = False,
    certificate: bool = False,
    geopackage: bool = False,
) -> pd.DataFrame:
    """Solves files and directories, and returns the rows of `results.csv` with the `sites` of each.

    It runs `emplace solve`, so its limits are hard, and a bad file is a row with the status `error`.
    `memory_limit` is a size like "4G". The reports are kept only if `out` names a folder.
    """
    from . import _batch

    flags = {"engine": engine, "time-limit": time_limit, "jobs": jobs, "memory-limit": memory_limit}
    switches = {
        "resume": resume,
        "assignments": assignments,
        "regret": regret,
        "certificate": certificate,
        "geopackage": geopackage,
    }
    words = [f"--{name}={value}" for name, value in flags.items() if value is not None]
    words += [f"--{name}" for name, is_on in switches.items() if is_on]
    every = [paths] if isinstance(paths, str | os.PathLike) else paths
    table = _batch.run(words, list(map(os.fsdecode, every)), out)
    for file, warning in table[["file", "warnings"]].dropna().drop_duplicates().itertuples(index=False):
        warnings.warn(f"{file}: {warning}", InputWarning, stacklevel=2)
    return table
