"""What the questions return."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any, Literal, overload

from ._ids import Ids
from ._native import Solved

if TYPE_CHECKING:
    import pandas as pd

Status = Literal["optimal", "infeasible", "feasible", "unknown", "error"]
TABLES = (
    "results",
    "placements",
    "assignments",
    "loads",
    "groups",
    "alternatives",
    "regret",
    "scenarios",
    "periods",
    "flows",
)


def paragraphs(words: Iterable[str], doubts: Iterable[str]) -> str:
    texts = [*words, *(f"Warning: {doubt}" for doubt in doubts)]
    return "".join(f"<p>{escape(text)}</p>" for text in texts if text)


class Report:
    """The tables and drawings of all the settings of one problem, each made when it is first read."""

    def __init__(self, solved: Solved, sites: Ids, demand: Ids) -> None:
        self.sites, self.demand = sites, demand
        self._solved: Solved | None = solved
        self._tables: dict[str, pd.DataFrame] = {}
        self._views: dict[int, tuple[str, str | None]] = {}

    @property
    def solved(self) -> Solved:
        if self._solved is None:
            raise RuntimeError(
                "a result that was pickled cannot write reports; call `write` where it is solved"
            )
        return self._solved

    def table(self, name: str) -> pd.DataFrame:
        from . import _tables

        if name not in self._tables:
            self._tables[name] = _tables.frame(self.solved.table(f"{name}.csv"), self.sites, self.demand)
        return self._tables[name]

    def view(self, step: int) -> tuple[str, str | None]:
        if step not in self._views:
            self._views[step] = self.solved.view(step)
        return self._views[step]

    def write(
        self, folder: str | os.PathLike[str], svg: bool, geojson: bool, certificate: bool, geopackage: bool
    ) -> None:
        for notice in self.solved.write(os.fspath(folder), svg, geojson, certificate, geopackage):
            warnings.warn(notice, stacklevel=3)

    def __getstate__(self) -> dict[str, Any]:
        """What is made goes along, since the problem stays behind."""
        tables = {name: self.table(name) for name in TABLES}
        views = {step: self.view(step) for step in range(len(tables["results"]))}
        return {**vars(self), "_solved": None, "_tables": tables, "_views": views}


class Facts:
    """Takes its attributes from the solver, with the ids of sites as they went in."""

    def __init__(self, facts: dict[str, Any], sites: Ids) -> None:
        for name, fact in facts.items():
            setattr(self, name, sites.restore(fact) if name.endswith("sites") else fact)

    def _shown(self, *names: str) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"


class Result(Facts):
    """The answer to one problem. What is unknown is `None`."""

    status: Status
    value: float | None
    then_value: float | None
    bound: float | None
    gap: float | None
    seconds: float
    message: str
    warnings: list[str]
    """What is valid in the input, but looks like a mistake."""
    sites: list[Any]
    """All that are open, in the order of their table."""
    new_sites: list[Any]
    closed_sites: list[Any]

    def __init__(self, facts: dict[str, Any], report: Report, step: int) -> None:
        super().__init__(facts, report.sites)
        self._report, self._step = report, step

    @cached_property
    def figures(self) -> pd.Series:
        """The row of `results.csv`."""
        return self._report.table("results").iloc[self._step].copy()

    @cached_property
    def placements(self) -> pd.DataFrame:
        """The rows of `placements.csv`: one for each open site."""
        return self._rows("placements")

    @cached_property
    def assignments(self) -> pd.DataFrame:
        """The rows of `assignments.csv`: one for each demand point, or part of one."""
        return self._rows("assignments")

    @cached_property
    def loads(self) -> pd.DataFrame:
        """The rows of `loads.csv`: what each open site serves."""
        return self._rows("loads")

    @cached_property
    def groups(self) -> pd.DataFrame:
        """The rows of `groups.csv`, if the problem has `groups`."""
        return self._rows("groups")

    @cached_property
    def scenarios(self) -> pd.DataFrame:
        """The rows of `scenarios.csv`, if the problem has `scenarios`."""
        return self._rows("scenarios")

    @cached_property
    def periods(self) -> pd.DataFrame:
        """The rows of `periods.csv`, if the problem has `periods`."""
        return self._rows("periods")

    @cached_property
    def flows(self) -> pd.DataFrame:
        """The rows of `flows.csv`, if the problem has `supply`."""
        return self._rows("flows")

    @cached_property
    def alternatives(self) -> pd.DataFrame:
        """The rows of `alternatives.csv`, if any were asked for."""
        return self._rows("alternatives")

    def write(
        self,
        folder: str | os.PathLike[str],
        *,
        svg: bool = False,
        geojson: bool = False,
        certificate: bool = False,
        geopackage: bool = False,
    ) -> None:
        """Writes `report.html`, the CSV files and the records. Of a sweep, it writes every setting."""
        self._report.write(folder, svg, geojson, certificate, geopackage)

    def _rows(self, name: str) -> pd.DataFrame:
        table, problem = self._report.table(name), self._report.table("results")["problem"][self._step]
        return table.loc[table["problem"] == problem].reset_index(drop=True)

    def __repr__(self) -> str:
        return self._shown("status", "value", *(["sites"] if self.sites else ["message"]))

    def _repr_html_(self) -> str:
        sentence, drawing = self._report.view(self._step)
        return f"<div>{paragraphs([sentence, self.message], self.warnings)}{drawing or ''}</div>"


class Sweep(Sequence[Result]):
    """A result for each setting of a sweep, in order."""

    def __init__(self, results: list[Result], report: Report) -> None:
        self._results, self._report = results, report

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> list[Result]: ...
    def __getitem__(self, index: int | slice) -> Result | list[Result]:
        return self._results[index]

    def __len__(self) -> int:
        return len(self._results)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The rows of `results.csv`, and the `sites` of each."""
        table = self._report.table("results").copy()
        table["sites"] = [result.sites for result in self]
        return table

    @cached_property
    def regret(self) -> pd.DataFrame:
        """The rows of `regret.csv`, if `regret` was asked for."""
        return self._report.table("regret").copy()

    def write(
        self,
        folder: str | os.PathLike[str],
        *,
        svg: bool = False,
        geojson: bool = False,
        certificate: bool = False,
        geopackage: bool = False,
    ) -> None:
        """Writes `report.html`, the CSV files and the records."""
        self._report.write(folder, svg, geojson, certificate, geopackage)

    def __repr__(self) -> str:
        return f"Sweep({self._results!r})"

    def _repr_html_(self) -> str:
        messages = ["message"] if any(result.message for result in self) else []
        table = self.table[["problem", "status", "value", "gain", "sites", *messages]]
        doubts = dict.fromkeys(warning for result in self for warning in result.warnings)
        return paragraphs([], doubts) + table.to_html(index=False, na_rep="")


class Score(Facts):
    """A given plan, measured against the best."""

    sites: list[Any]
    value: float | None
    """Even if rules are broken. `None` if the plan `falls_short` of serving what it must."""
    then_value: float | None
    falls_short: str | None
    broken: list[str]
    """A sentence for each rule that the plan breaks."""
    against_value: float | None
    """That of the plan `against`, if one was given and has a value."""
    shortfall: float | None
    """How much worse the value is than the best."""
    best_status: Status
    best_value: float | None
    best_then_value: float | None
    best_bound: float | None
    best_sites: list[Any]
    best_schedule: list[str]
    """Under `periods`, the same with `@` and the period after each new site."""
    message: str
    warnings: list[str]

    def __repr__(self) -> str:
        return self._shown("falls_short" if self.falls_short else "value", "best_value", "broken")


class Proof(Facts):
    """What a certificate that has passed its check proves."""

    status: Literal["optimal", "infeasible"]
    value: float | None
    setting: str
    """Which problem of a sweep it is, like `[place=3]`; empty without a sweep."""

    def __repr__(self) -> str:
        return self._shown("status", "value")
