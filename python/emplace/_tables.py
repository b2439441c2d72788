"""The tables of a report as DataFrames."""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._ids import Ids

SITE_COLUMNS = {"site", "nearest_site"}
COUNTS = {"nodes", "opened", "optimal_placements", "place", "points", "rank"}


def id_column(values: list[Any]) -> pd.Series:
    """Whole numbers stay whole beside a null."""
    if None not in values or any(isinstance(one, str) for one in values):
        return pd.Series(values)
    are_whole = all(
        one is None or isinstance(one, numbers.Integral) and abs(int(one)) < 2**63 for one in values
    )
    return pd.Series(
        values, dtype="Int64" if are_whole and any(one is not None for one in values) else object
    )


def frame(columns: Mapping[str, list[Any]], sites: Ids, demand: Ids) -> pd.DataFrame:
    def column(name: str, values: list[Any]) -> pd.Series:
        if name in SITE_COLUMNS or name == "demand":
            return id_column((demand if name == "demand" else sites).restore(values))
        if name in COUNTS:
            return pd.Series(values, dtype=float).astype("Int64")
        # A column that is empty throughout is as `read_csv` would give it.
        return pd.Series(values, dtype=float if all(one is None for one in values) else None)

    return pd.DataFrame({name: column(name, values) for name, values in columns.items()})


def trips(sites: tuple[list[Any], bytes], points: tuple[list[Any], bytes], distances: bytes) -> pd.DataFrame:
    """Each end is its ids, and a position among them for each trip."""
    ends = {
        name: pd.Series(ids).array.take(np.frombuffer(positions, np.uint32))
        for name, (ids, positions) in [("site", sites), ("demand", points)]
    }
    return pd.DataFrame({**ends, "distance": np.frombuffer(distances, np.float64)})
