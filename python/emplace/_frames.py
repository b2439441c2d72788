"""DataFrames and GeoDataFrames as tables and as matrices."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _arrays
from ._ids import LARGEST_EXACT, text_of
from ._native import Data, InputError

IdsByField = dict[str, list[Any]]
KINDS_OF_NUMBER = {"integer", "floating", "mixed-integer-float", "integer-na", "decimal", "empty"}


def read(
    label: str, frame: pd.DataFrame, keys: Mapping[str, Any], id_fields: tuple[str, ...]
) -> tuple[Data, IdsByField]:
    """`keys` are those beside `file`."""
    headers = keys["columns"] if isinstance(keys.get("columns"), Mapping) else {}
    wanted = {field: text_of(field if headers.get(field) is None else headers[field]) for field in id_fields}
    if "site" in id_fields and not is_long(frame, keys):
        return wide(label, frame, keys)
    columns = named_columns(frame, wanted)
    shapes, crs = geometry(frame)
    data = Data.table(label, len(frame), [(name, cells(one)) for name, one in columns], shapes, crs)
    found = {field: find(columns, header) for field, header in wanted.items()}
    return data, {field: distinct(column) for field, column in found.items() if column is not None}


def only_counts(frame: pd.DataFrame, keys: Mapping[str, Any]) -> bool:
    """Whether nothing names its rows but the index that pandas gives by default."""
    is_named = "id" in frame.columns or "id" in (keys.get("columns") or {})
    is_default = isinstance(frame.index, pd.RangeIndex) and frame.index.equals(pd.RangeIndex(len(frame)))
    return is_default and not is_named


def header_key(name: str) -> str:
    return "".join(name.lower().replace("_", " ").split())


def find(columns: list[tuple[str, pd.Series]], header: str) -> pd.Series | None:
    """As a file's column is found: by its very name, else whatever the case and spacing."""
    alike = [(name, column) for name, column in columns if header_key(name) == header_key(header)]
    return min(alike, key=lambda one: one[0] != header)[1] if alike else None


def named_columns(frame: pd.DataFrame, wanted: Mapping[str, str]) -> list[tuple[str, pd.Series]]:
    """The columns but those of geometry, and as much of the index as gives the `wanted` ids."""
    columns = [(text_of(name), column) for name, column in frame.items() if column.dtype.name != "geometry"]
    if wanted.get("id") == "id":
        if all(name != "id" for name, _ in columns):
            columns.insert(0, ("id", frame.index.to_flat_index().to_series()))
        return columns
    keys = {header_key(header) for header in wanted.values()} - {header_key(name) for name, _ in columns}
    for level, name in enumerate(map(text_of, frame.index.names)):
        if header_key(name) in keys:
            columns.append((name, frame.index.get_level_values(level).to_series()))
    return columns


def plain(column: pd.Series) -> pd.Series:
    """Categories as their values, and narrow floats as the decimals that they print."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        # Whole numbers would become floats beside a gap.
        kept = column.dtype.categories.dtype
        column = column.astype(kept if kept.kind == "f" or not column.hasnans else object)
    if column.dtype.kind == "f":
        narrow = column.to_numpy(dtype=getattr(column.dtype, "numpy_dtype", None), na_value=np.nan)
        return pd.Series(_arrays.widened(narrow), index=column.index)
    return column


def is_numeric(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(plain(column)) in KINDS_OF_NUMBER


def cells(column: pd.Series) -> NDArray[np.float64] | list[str]:
    column = plain(column)
    if column.dtype.kind in "iuf":
        numbers = column.to_numpy(dtype=np.float64, na_value=np.nan)
        # Long ids, such as those of H3, would lose digits.
        if column.dtype.kind == "f" or not (np.abs(numbers) >= LARGEST_EXACT).any():
            return np.require(numbers, requirements=["C", "A"])
    return texts(column)


def texts(values: pd.Series | pd.Index) -> list[str]:
    gaps = np.asarray(values.isna())
    return ["" if gap else text_of(one) for one, gap in zip(values.tolist(), gaps, strict=True)]


def distinct(column: pd.Series) -> list[Any]:
    try:
        return plain(column).drop_duplicates().tolist()
    except TypeError:  # Such as lists, which have no hash.
        return column.tolist()


def geometry(frame: Any) -> tuple[list[bytes | None] | None, str | None]:
    """The active geometry of a GeoDataFrame as well-known binary, and its system."""
    try:
        shapes = frame.geometry
    except AttributeError:
        return None, None
    if getattr(shapes, "dtype", np.dtype(object)).name != "geometry":
        return None, None
    binary, crs = (
        [one if isinstance(one, bytes) else None for one in shapes.to_wkb(output_dimension=2)],
        shapes.crs,
    )
    if crs is None:
        return binary, None
    code = crs.to_epsg()
    return binary, f"EPSG:{code}" if code else crs.to_wkt("WKT1_GDAL") or crs.to_wkt()


def is_long(frame: pd.DataFrame, keys: Mapping[str, Any]) -> bool:
    """By the rule for files."""
    if keys.get("layout") is not None:
        return str(keys["layout"]).strip().lower() == "long"
    if keys.get("columns") is not None or keys.get("rows") is not None:
        return keys.get("columns") is not None
    names = {header_key(text_of(name)) for name in [*frame.columns, *frame.index.names]}
    return len(names & {"site", "demand", "distance"}) >= 2


def distances_in(label: str, frame: pd.DataFrame) -> NDArray[np.float64]:
    for at, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "iuf" and not is_numeric(frame.iloc[:, at]):
            raise InputError(
                f"{label}: the column `{text_of(frame.columns[at])}` holds no distances; "
                "for a row per pair, name the columns with `columns: {site: …, demand: …, distance: …}`; "
                "for a column per site, make the ids the index"
            )
    kinds = set(frame.dtypes)
    if all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in kinds) and len(kinds) <= 1:
        return _arrays.widened(frame.to_numpy())
    columns = [plain(column) for _, column in frame.items()]
    return np.column_stack([one.to_numpy(dtype=np.float64, na_value=np.nan) for one in columns])


def wide(label: str, frame: pd.DataFrame, keys: Mapping[str, Any]) -> tuple[Data, IdsByField]:
    if list(frame.columns).count("id") == 1:
        frame = frame.set_index("id")
    across, down = frame.columns.to_flat_index(), frame.index.to_flat_index()
    sites, points = (down, across) if _arrays.rows_are_sites(keys) else (across, down)
    data, _ = _arrays.matrix(label, distances_in(label, frame), keys, [texts(sites), texts(points)])
    return data, {"site": sites.tolist(), "demand": points.tolist()}
