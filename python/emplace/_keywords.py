"""Keywords as the keys of a problem file, with arrays and frames set aside to stand in for files."""

from __future__ import annotations

import numbers
import os
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ._ids import Ids, is_number, text_of
from ._native import Data, InputError

if TYPE_CHECKING:
    from ._native import _Keyword

TABLES = ("sites", "demand", "trips", "rivals", "plants")
# The fields of each table that hold ids.
ID_FIELDS = {
    **dict.fromkeys([*TABLES, "points", "existing"], ("id",)),
    "matrix": ("site", "demand"),
    "graph": ("from", "to"),
    "streets": (),
}
NAMING_IDS = {*ID_FIELDS, "constraints", "sources", "scenarios", "supply"}
SPACES = ("grid", "graph", "points", "matrix", "streets")
# The keys that take a layer of polygons.
LAYERS = ("inside", "avoid")


def is_a(value: object, module: str, *names: str) -> bool:
    """Nothing is of a type whose module was never imported."""
    return module in sys.modules and isinstance(
        value, tuple(getattr(sys.modules[module], one) for one in names)
    )


def is_array(value: object) -> bool:
    return is_a(value, "numpy", "ndarray")


def is_frame(value: object) -> bool:
    return is_a(value, "pandas", "DataFrame")


def is_numeric(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and all(isinstance(one, numbers.Real) for one in value)
    kind = getattr(getattr(value, "dtype", None), "kind", "")
    if kind == "O":  # Objects or categories, which may be numbers.
        given = list(value.dropna() if is_a(value, "pandas", "Series") else value)
        return bool(given) and all(map(is_number, given))
    return kind in ("i", "u", "f")


def unboxed(value: Any) -> Any:
    """Arrays, series and NumPy's scalars as Python's own values, and all else as it is."""
    dtype = getattr(value, "dtype", None)
    if is_a(value, "numpy", "ndarray", "generic") and value.dtype.kind == "M":
        # Nanoseconds would become an integer.
        value = value.astype("datetime64[us]")
    elif getattr(dtype, "kind", "") == "f" and hasattr(value, "tolist"):
        import numpy as np

        from . import _arrays

        return (_arrays.widened(np.asarray(value)) if not np.ma.is_masked(value) else value).tolist()
    return value.tolist() if hasattr(value, "tolist") else value


def is_missing(value: object) -> bool:
    return "pandas" in sys.modules and value is sys.modules["pandas"].NA


class Keywords:
    def __init__(self, given: Mapping[str, Any], has_file: bool) -> None:
        self.data: dict[str, Data] = {}
        self.sites, self.demand = Ids(), Ids()
        self._has_file = has_file
        given = {key: spelt_out(key, value) for key, value in given.items()}
        self._is_positional = is_positional(given.get("matrix"))
        # The tables come first, since it is their ids that the answer names.
        order = sorted(given, key=lambda key: (key not in TABLES, key not in ID_FIELDS))
        self.keys = {key: self._plain(key, self._set_aside(key, given[key], given)) for key in order}

    def _plain(self, key: str, value: Any) -> _Keyword:
        value = unboxed(value)
        if value is None or is_missing(value):
            return None
        if is_frame(value):
            raise InputError(f"`{key}` cannot hold a frame there; one may stand only where a file may")
        if isinstance(value, Mapping):
            by_id = {"sum": dict(value["sum"])} if is_a(value.get("sum"), "pandas", "Series") else {}
            given = {text_of(name): one for name, one in {**value, **by_id}.items()}
            return {
                name: self._plain(key, self._layer(one) if name in LAYERS else one)
                for name, one in given.items()
            }
        if isinstance(value, os.PathLike):
            return os.fsdecode(value)
        if isinstance(value, set | frozenset):
            value = sorted(value, key=text_of)
        # A tuple is a list, unless it is the id of a row or a node.
        is_id = (
            key in NAMING_IDS and isinstance(value, tuple) and (value in self.sites or value in self.demand)
        )
        if isinstance(value, Iterable) and not isinstance(value, str | bytes) and not is_id:
            return [self._plain(key, one) for one in value]
        return text_of(value)

    def _layer(self, value: Any) -> Any:
        """A layer of polygons, with what stands for its file set aside."""
        if isinstance(value, Mapping):
            return {**value, "file": self._layer(value["file"])} if "file" in value else value
        if is_a(value, "geopandas", "GeoSeries"):
            value = value.to_frame("geometry")
        if is_frame(value):
            from . import _frames

            label = f"<polygons {len(self.data) + 1}>"
            self.data[label] = _frames.read(label, value, {}, ())[0]
            return label
        is_path = isinstance(value, str | os.PathLike)
        return os.path.join(os.getcwd(), value) if is_path and self._has_file else value

    def _scenario(self, at: int, keys: Any, given: Mapping[str, Any]) -> Any:
        """A scenario, with what stands for the file of its space set aside."""
        if not isinstance(keys, Mapping):
            return keys
        where = f" of scenario {at + 1}"
        return {
            key: self._set_aside(key, spelt_out(key, one), given, where) if key in SPACES else one
            for key, one in keys.items()
        }

    def _set_aside(self, key: str, value: Any, given: Mapping[str, Any], where: str = "") -> Any:
        if key == "scenarios" and isinstance(value, list | tuple):
            return [self._scenario(at, one, given) for at, one in enumerate(value)]
        if key == "supply" and isinstance(value, Mapping) and "from" in value:
            return {**value, "from": self._set_aside("plants", spelt_out("plants", value["from"]), given)}
        if key == "groups":
            return self._layer(value) if isinstance(value, Mapping) else value
        if key == "demand" and (weights := self._weights(value)) is not None:
            value = {"file": weights}
        if not isinstance(value, Mapping) or value.get("file") is None:
            return self._note_listed(key, value)
        source, label = value["file"], f"<{key}{where}>"
        if isinstance(source, str | os.PathLike):
            # The paths in a problem file are relative to it, but these are relative to the caller.
            return {**value, "file": os.path.join(os.getcwd(), source)} if self._has_file else value
        if isinstance(source, Data):
            self.data[label] = source
        elif key == "matrix" and self._is_positional:
            from . import _arrays

            if is_frame(source):
                from . import _frames

                source = _frames.distances_in(label, source)
            self.data[label], (sites, points) = _arrays.matrix(label, source, value, None)
            for side, ids, count in [("sites", self.sites, sites), ("demand", self.demand, points)]:
                # A file's ids are text, whatever they look like.
                if not (isinstance(given.get(side), Mapping) and not is_frame(given[side].get("file"))):
                    ids.note_positions(count)
        elif key in ID_FIELDS and is_frame(source):
            from . import _frames

            # An index that only counts the open sites would pass for the ids of candidates.
            fields = () if key == "existing" and _frames.only_counts(source, value) else ID_FIELDS[key]
            self.data[label], ids_by_field = _frames.read(label, source, value, fields)
            self._note(key, ids_by_field)
        else:
            raise InputError(f"the `file` of `{key}` cannot be of the type `{type(source).__name__}`")
        return {**value, "file": label}

    def _weights(self, value: Any) -> Any:
        """A vector of numbers as a table of weights."""
        if is_a(value, "pandas", "Index") or not is_numeric(value):
            return None
        if is_a(value, "pandas", "Series"):
            return value.to_frame("weight")
        if self._is_positional:
            from . import _arrays

            return _arrays.weights("<demand>", value)
        if is_array(value):
            raise InputError(
                "an array of numbers as `demand` is weights in order, so `matrix` must be an array too; "
                "give a Series of weights by id, or a list of ids"
            )
        return None

    def _note_listed(self, key: str, value: Any) -> Any:
        rows = value.get("edges", value.get("pairs")) if isinstance(value, Mapping) else value
        if key == "existing":
            return value
        if key not in ID_FIELDS or not isinstance(rows, Iterable) or isinstance(rows, str) or is_frame(rows):
            return value
        rows, fields = list(unboxed(rows)), ID_FIELDS[key]

        def cell(row: Any, at: int) -> Any:
            if isinstance(row, Mapping):
                return row.get(fields[at])
            is_pair = len(fields) == 2 and isinstance(row, list | tuple)
            return next(iter(row[at:]), None) if is_pair else row

        self._note(key, {field: [cell(row, at) for row in rows] for at, field in enumerate(fields)})
        # An iterator has been used up.
        return (
            {**value, "edges" if "edges" in value else "pairs": rows} if isinstance(value, Mapping) else rows
        )

    def _note(self, key: str, ids: Mapping[str, list[Any]]) -> None:
        # A symmetric matrix may name a place on one side only, so each side gets the other's ids too.
        if key not in ("demand", "trips", "rivals", "plants"):
            for values in ids.values():
                self.sites.note(values)
        if key not in ("sites", "rivals", "plants", "existing"):
            for values in reversed(list(ids.values())):
                self.demand.note(values)


def spelt_out(key: str, value: Any) -> Any:
    """What stands alone for a file, as `{"file": ...}`."""
    if key in ID_FIELDS and is_a(value, "geopandas", "GeoSeries"):
        value = value.to_frame("geometry")
    is_source = isinstance(value, str | os.PathLike) or is_frame(value)
    if key == "existing" and isinstance(value, str):
        # A word may be the id of a site.
        is_source = os.path.isfile(value)
    is_rows = key == "matrix" and (is_array(value) or isinstance(value, list | tuple))
    return {"file": value} if (key in ID_FIELDS and is_source) or is_rows else value


def is_positional(matrix: Any) -> bool:
    """Whether the matrix is in memory and has no ids."""
    source = matrix.get("file") if isinstance(matrix, Mapping) else None
    return (
        is_array(source)
        or isinstance(source, list | tuple)
        or (is_frame(source) and matrix.get("ids") is False)
    )
