"""Arrays and frames give what the same data gives from files, and are refused as files are."""

import itertools
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import emplace

MINUTES = np.array([[1.0, 9, 5], [8, 2, 5], [9, 1, 5], [2, 8, 6]])
WEIGHTS = np.array([10, 1, 1, 3])
WIDE = pd.DataFrame(MINUTES, index=["007", "NULL", "1.10", "é"], columns=[10, 20, 30])
LONG = WIDE.rename_axis(index="demand", columns="site").stack().reset_index(name="distance")


def median(**keys: Any) -> emplace.Result:
    return emplace.solve(**{"objective": "median", "place": 1, **keys})


@pytest.mark.parametrize(
    "lay",
    [
        np.ascontiguousarray,
        np.asfortranarray,
        lambda array: array.astype(np.int32),
        lambda array: array.astype(">f4"),
        lambda array: np.repeat(array, 2, axis=1)[:, ::2],
        lambda array: array.tolist(),
        lambda array: {"file": array.T, "rows": "sites"},
        lambda array: {"file": pd.DataFrame(array).add_prefix("x"), "ids": False},
    ],
)
def test_an_array_in_any_layout_matches_enumeration(lay: Any) -> None:
    random = np.random.default_rng(1)
    minutes, weights = random.integers(1, 99, (37, 43)), random.integers(1, 9, 37)
    best = min(weights @ minutes[:, pair].min(axis=1) for pair in itertools.combinations(range(43), 2))
    result = median(place=2, matrix=lay(minutes), demand=weights)
    assert (result.status, result.value, result.bound, result.gap) == ("optimal", best, best, 0)
    assert weights @ minutes[:, result.sites].min(axis=1) == best
    assert result.assignments["demand"].tolist() == list(range(37))


@pytest.mark.parametrize("weights", [WEIGHTS, WEIGHTS.tolist(), WEIGHTS[:, None], pd.Series(WEIGHTS)])
def test_a_vector_beside_an_array_is_the_weights(weights: Any) -> None:
    assert median(matrix=MINUTES, demand=weights).value == 33


def test_an_array_takes_the_ids_of_the_tables_in_order() -> None:
    demand = pd.DataFrame({"people": WEIGHTS}, index=[4.5, 3, 2, 1])
    result = median(
        matrix=MINUTES, sites=["c", "b", "a"], demand={"file": demand, "columns": {"weight": "people"}}
    )
    assert (result.value, result.sites) == (33, ["c"])
    assert result.assignments["demand"].tolist() == [4.5, 3, 2, 1]


@pytest.mark.parametrize(
    "matrix",
    [
        WIDE,
        WIDE.iloc[::-1, ::-1],
        WIDE.astype("Int64"),
        WIDE.astype(object),
        WIDE.reset_index(names="id"),
        {"file": WIDE.T, "rows": "sites"},
        LONG,
        LONG.set_index(["site", "demand"]),
        {"file": LONG.rename(columns={"site": "store"}), "columns": {"site": "store"}},
        {"pairs": LONG.to_dict("records")},
    ],
)
def test_frames_are_joined_by_id_and_ids_keep_their_types(matrix: Any) -> None:
    result = median(
        matrix=matrix, demand=pd.Series(WEIGHTS, WIDE.index), constraints=[{"forbid": [np.int64(20)]}]
    )
    assert (result.value, result.sites, type(result.sites[0])) == (33, [10], int)
    assert result.assignments["demand"].tolist() == ["007", "NULL", "1.10", "é"]


@pytest.mark.parametrize(
    "ids",
    [
        [2**60 + 1, 2**60 + 2, 2**60 + 3],
        pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)]),
        pd.date_range("2026-01-01", periods=3),
        pd.CategoricalIndex(["x", "y", "z"]),
        [" e\N{COMBINING ACUTE ACCENT}", "=1+1", "<b>"],
    ],
)
def test_any_index_comes_back_as_it_went_in(ids: Any) -> None:
    result = median(place=3, matrix=MINUTES, sites=pd.DataFrame(index=ids))
    assert result.sites == list(ids) == result.loads["site"].tolist()


def test_a_column_named_exactly_id_wins_over_the_index() -> None:
    sites = pd.DataFrame({"ID": ["p", "q", "r"]}, index=["a", "b", "c"])
    keys = {"matrix": MINUTES, "demand": WEIGHTS}
    assert median(sites=sites, **keys).sites == ["a"]
    assert median(sites=sites.rename(columns={"ID": "id"}), **keys).sites == ["p"]
    assert median(sites={"file": sites, "columns": {"id": "ID"}}, **keys).sites == ["p"]
    assert median(sites={"file": sites.rename_axis("name"), "columns": {"id": "name"}}, **keys).sites == ["a"]


@pytest.mark.parametrize(
    "matrix",
    [
        np.where(MINUTES == 8, np.nan, MINUTES),
        np.where(MINUTES == 8, np.inf, MINUTES),
        np.ma.masked_equal(MINUTES, 8),
        pd.DataFrame(MINUTES).astype("Float64").replace(8, pd.NA),
        {"file": np.where(MINUTES == 8, -1, MINUTES), "missing": [-1]},
    ],
)
def test_what_is_missing_has_no_route(matrix: Any) -> None:
    assert median(matrix=matrix).sites == [2]


def test_an_unserved_point_has_a_null_site() -> None:
    served = emplace.solve(
        objective="max-cover", place=1, radius=2, matrix=MINUTES, demand=WEIGHTS
    ).assignments
    assert served["site"].isna().tolist() == [False, True, True, False]
    assert served["site"].dtype == "Int64"


def test_columns_serve_conditions_rules_and_groups() -> None:
    sites = pd.DataFrame({"open": [False, True, False], "staff": [5, 1, 1], "zone": [1, 1, 2]})
    result = median(
        matrix=MINUTES,
        sites=sites,
        demand=pd.DataFrame({"weight": WEIGHTS, "side": list("wwee")}),
        existing={"where": {"open": True}},
        constraints=[{"sum": "staff", "at_most": 2}, {"per": "zone", "at_least": 1}],
        groups="side",
    )
    assert (result.sites, result.new_sites, result.value, result.figures["before"]) == ([1, 2], [2], 71, 117)
    assert dict(zip(result.groups["group"], result.groups["weight"], strict=True)) == {"e": 4, "w": 11}


def test_a_graph_from_a_frame_or_a_list() -> None:
    edges = pd.DataFrame({"u": [1, 2], "v": [2, 3], "length": [4.0, 5]}).set_index(["u", "v"])
    for graph in [
        {"file": edges, "columns": {"from": "u", "to": "v"}},
        {"edges": iter([(1, 2, 4), (2, 3, 5)])},
    ]:
        result = median(graph=graph)
        assert (result.value, result.sites) == (9, [2])


def test_layers_in_different_systems_give_what_files_give(problems: Path, tmp_path: Path) -> None:
    blocks = pd.read_csv(problems / "riverside/blocks.csv", index_col="id")
    layer = gpd.GeoDataFrame(
        geometry=gpd.points_from_xy(blocks.lon, blocks.lat), index=blocks.index, crs=4326
    )
    layer["weight"] = blocks["residents"]
    known = median(
        place=3, points={"file": problems / "riverside/blocks.csv", "columns": {"weight": "residents"}}
    )
    polygons = layer.to_crs(32626).buffer(30)
    for keys in [{"points": layer}, {"points": {}, "sites": polygons, "demand": layer}]:
        result = median(place=3, **keys)
        assert (result.value, result.sites) == (pytest.approx(known.value, rel=1e-6), known.sites)
    on_streets = emplace.solve(
        problems / "riverside/pharmacies.yaml", demand=layer.reset_index(drop=True), jobs=1
    )
    assert on_streets.value == emplace.solve(problems / "riverside/pharmacies.yaml").value
    assert layer.iloc[on_streets.sites].shape[0] == 3


def test_streets_from_a_layer_of_lines() -> None:
    corners = [(500000, 0), (501000, 0), (501000, 1000)]
    lines = gpd.GeoSeries([shapely.LineString(corners)], crs=32631)
    homes = gpd.GeoSeries(shapely.points([corners[0], corners[2]]), crs=32631)
    result = median(streets={"file": gpd.GeoDataFrame(geometry=lines), "measure": "metres"}, demand=homes)
    assert result.value == pytest.approx(2000, rel=0.01)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"matrix": MINUTES, "radios": 3}, "unknown key `radios`; did you mean `radius`"),
        ({"matrix": MINUTES, "place": 1.5}, "`place` must be a whole number"),
        ({"matrix": MINUTES, "place": True}, "`place` must be a whole number"),
        ({"matrix": MINUTES, "engine": "cplex"}, "`engine` must be"),
        ({"matrix": MINUTES, "time_limit": float("nan")}, "`time_limit` must be"),
        ({"matrix": MINUTES, "jobs": 0}, "`jobs` must be"),
        ({"matrix": -MINUTES}, "<matrix>: the distance from the site `0` to the point `0` must be 0 or more"),
        ({"matrix": np.where(MINUTES == 8, -np.inf, MINUTES)}, "must be a finite number"),
        ({"matrix": MINUTES * 1e15}, "limit of 1e15"),
        ({"matrix": MINUTES[0]}, "two dimensions"),
        ({"matrix": MINUTES > 3}, "must hold numbers"),
        ({"matrix": [[1, 2], [3]]}, "differ in length"),
        ({"matrix": np.empty((0, 3))}, "no distances"),
        ({"matrix": MINUTES.T, "demand": WEIGHTS}, "the array has 3 rows, but `demand` has 4"),
        ({"matrix": MINUTES, "demand": -WEIGHTS}, "<demand>: row 0: `weight` must be 0 or more"),
        ({"matrix": MINUTES, "demand": MINUTES}, "must be a vector"),
        ({"matrix": MINUTES, "sites": pd.DataFrame(index=[1, 1, 2])}, "row 1: duplicate id `1`"),
        ({"matrix": MINUTES, "sites": pd.DataFrame(index=[1, None, 2])}, "row 1: `id` is empty"),
        ({"matrix": MINUTES, "radius": WIDE}, "`radius` cannot hold a frame"),
        ({"matrix": MINUTES, "sites": {"file": 3}}, "cannot be of the type `int`"),
        ({"matrix": MINUTES, "sites": {"file": WIDE, "sheet": "a"}}, "`sheet` is for workbooks"),
        ({"matrix": {"file": WIDE, "where": {"a": 1}}}, "`where` is for tables"),
        ({"matrix": WIDE, "demand": WEIGHTS}, "give a Series of weights by id"),
        ({"matrix": WIDE, "demand": ["007", "7"]}, "`7`"),
        ({"matrix": WIDE.set_axis([1, 1, 2], axis=1)}, "duplicate id `1` of a site"),
        ({"matrix": WIDE.reset_index(names="place")}, "the column `place` holds no distances"),
        ({"matrix": WIDE.assign(tract=[5, 6, 7, 8])}, "make it the index"),
        ({"matrix": pd.DataFrame({"from_id": [1, 1], "to_id": [1, 2], "time": [0, 3]})}, "long or wide"),
        ({"graph": {"file": LONG, "format": "orlib"}}, "text is needed"),
        ({"points": gpd.GeoSeries([shapely.Point(0, 0), None])}, "<points>: row 1 has no geometry"),
        (
            {"points": pd.DataFrame({"x": 0, "y": 0, "weight": [2, 3, 5]}, index=["a", "b", "Total"])},
            "the sum of the others",
        ),
    ],
)
def test_bad_input_is_refused_with_its_cause(keys: dict[str, Any], words: str) -> None:
    with pytest.raises(emplace.InputError) as refusal:
        median(**keys)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"matrix": MINUTES, "demand": pd.DataFrame({"people": WEIGHTS})}, "the numbers under `people`"),
        ({"matrix": MINUTES, "demand": [1, np.nan, 1, 1]}, "`weight` is empty for `1`"),
        ({"matrix": np.where(MINUTES == 8, 99999, MINUTES)}, "add `missing: "),
        ({"matrix": WIDE.assign(All=WIDE.mean(axis=1))}, "margin"),
    ],
)
def test_what_has_another_reading_is_refused(keys: dict[str, Any], words: str) -> None:
    with pytest.raises(emplace.InputError, match=words):
        median(**keys)
    assert median(**keys, literal=[99999, "All"], defaults={"weight": 1}).status == "optimal"


def test_doubts_become_warnings_at_the_caller() -> None:
    with pytest.warns(emplace.InputWarning, match="reaches everything") as caught:
        assert median(matrix=MINUTES, radius=5000).status == "optimal"
    assert caught[0].filename == __file__


@pytest.mark.parametrize("kind", ["float32", "Float32", "float16"])
def test_a_narrow_float_is_the_decimal_that_it_prints(kind: str) -> None:
    wide = pd.DataFrame({"a": [0.3, 0.9], "b": [0.7, 0.8]}, index=["p", "q"]).astype(kind)
    long = wide.rename_axis(index="demand", columns="site").stack().reset_index(name="distance")
    mixed = wide.astype({"b": float})
    for matrix in [wide, long, mixed, wide.to_numpy(dtype=kind.lower())]:
        assert median(objective="max-cover", matrix=matrix, radius=0.3).value == 1
    assert median(objective="max-cover", matrix=[[0.7], [0.9]], radius=wide["b"].iloc[0]).value == 1
    drawn = (np.random.default_rng(0).random(2000) * 10.0 ** np.arange(-4, 4).repeat(250)).astype(
        kind.lower()
    )
    assert emplace.distances(objective="median", place=1, matrix=drawn[:, None])["distance"].tolist() == [
        float(str(one)) for one in drawn
    ]


@pytest.mark.parametrize("kind", [object, "category", "Int64", "float32"])
def test_a_series_of_numbers_is_weights_whatever_its_type(kind: Any) -> None:
    assert median(matrix=WIDE, demand=pd.Series(WEIGHTS, index=WIDE.index).astype(kind)).value == 33
    assert median(matrix=WIDE, demand=pd.Series(["007", "é"], dtype=object).astype("category")).value == 3


def test_a_date_has_no_time_of_day() -> None:
    opened = pd.to_datetime(["2020-03-01", "2021-01-01", None])
    sites = pd.DataFrame({"opened": opened}, index=WIDE.columns)
    for test in ["2021-01-01", opened[1], opened[1].date(), opened.to_numpy("datetime64[ns]")[1]]:
        for condition in [test, {"above": "2020-03-01", "at_most": test}]:
            rules = [{"require": {"where": {"opened": condition}}}]
            assert median(matrix=WIDE, sites=sites, constraints=rules).sites == [20]


def test_keywords_override_a_file(problems: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    swept = problems / "town/how-many-clinics.yaml"
    assert emplace.solve(swept, place=2).value == emplace.solve(swept)[1].value
    more = emplace.solve(problems / "laboratory.yaml", place=4)
    assert len(more.sites) == 4
    assert pd.isna(more.figures["check"])
    (tmp_path / "own.csv").write_text("id\nr1c1\n")
    monkeypatch.chdir(tmp_path)
    assert emplace.solve(problems / "laboratory.yaml", place=1, sites="own.csv").sites == ["r1c1"]


def test_tuples_are_ids_where_rows_or_nodes_have_them() -> None:
    result = median(
        graph={"edges": [((0, 0), (0, 1)), ((0, 1), (1, 1))]},
        constraints=[{"forbid": [(0, 1)]}, {"forbid": (0, 0)}],
    )
    assert (result.value, result.sites) == (3, [(1, 1)])


def test_an_index_is_ids_and_a_series_of_factors_is_by_id() -> None:
    result = median(
        matrix=MINUTES,
        demand=pd.Index([5, 6, 7, 8]),
        constraints=[{"sum": pd.Series({1: 1, 0: 1}), "at_most": 0}],
    )
    assert (result.value, result.sites, result.assignments["demand"].tolist()) == (21, [2], [5, 6, 7, 8])
