"""GDAL is the reference for the rasters that go in, and must read the files that come out."""

import sqlite3

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
import rasterio.warp
from rasterio.transform import Affine
from shapely import Point, box

import emplace

DEGREES = Affine(0.01, 0, 10, 0, -0.01, 50)
METRES = Affine(100, 0, 400_000, 0, -100, 5_000_000)
KINDS = {
    "zstd tiles": {"compress": "zstd", "tiled": True, "blockxsize": 16, "blockysize": 16},
    "sparse tiles": {"tiled": True, "blockxsize": 16, "blockysize": 16, "sparse_ok": True},
    "lzw with a predictor": {"compress": "lzw", "predictor": 2, "blockysize": 7},
    "packbits bytes": {"compress": "packbits", "dtype": "uint8", "nodata": 255},
    "doubles": {"dtype": "float64", "nodata": float("nan"), "compress": "deflate", "predictor": 3},
    "bands by pixel": {"count": 3, "interleave": "pixel", "compress": "deflate", "predictor": 2},
    "bands in planes": {"count": 3, "interleave": "band", "tiled": True, "blockxsize": 16, "blockysize": 16},
    "turned": {"transform": DEGREES * Affine.rotation(20)},
    "south up": {"transform": Affine(0.01, 0, 10, 0, 0.01, 50)},
    "utm": {"crs": "EPSG:32632", "transform": METRES},
    "albers with no code": {
        "crs": "+proj=aea +lat_1=20 +lat_2=-23 +lon_0=25 +datum=WGS84",
        "transform": METRES,
    },
    "laea with no code": {"crs": "+proj=laea +lat_0=5 +lon_0=20 +x_0=70 +datum=WGS84", "transform": METRES},
    "tmerc with no code": {"crs": "+proj=tmerc +lon_0=7.3 +k=0.999 +datum=WGS84", "transform": METRES},
    "lcc with no code": {"crs": "+proj=lcc +lat_1=30 +lat_2=60 +lat_0=5 +datum=WGS84", "transform": METRES},
    "sinusoidal": {"crs": "+proj=sinu +lon_0=9 +datum=WGS84", "transform": METRES},
    "mollweide": {"crs": "ESRI:54009", "transform": METRES},
}


def write(path, **keys):
    keys = {"count": 1, "dtype": "float32", "nodata": 7, "crs": "EPSG:4326", "transform": DEGREES, **keys}
    people = np.random.default_rng(1).integers(0, 20, (keys["count"], 37, 41)).astype(keys["dtype"])
    people[:, :16, :16] = keys["nodata"]
    with rasterio.open(path, "w", driver="GTiff", height=37, width=41, **keys) as raster:
        raster.write(people)
    return keys["count"]


def metres(start, longitudes, latitudes):
    (x1, y1), x2, y2 = np.radians(start), np.radians(longitudes), np.radians(latitudes)
    half = np.sin((y2 - y1) / 2) ** 2 + np.cos(y1) * np.cos(y2) * np.sin((x2 - x1) / 2) ** 2
    return 2 * 6_371_008.8 * np.arcsin(np.sqrt(half))


@pytest.mark.parametrize("kind", KINDS)
def test_a_raster_is_read_as_gdal_reads_it_and_its_trips_lie_on_its_cells(kind, tmp_path):
    band = write(tmp_path / "people.tif", **KINDS[kind])
    with rasterio.open(tmp_path / "people.tif") as source:
        people, transform, crs = source.read(band, masked=True).filled(0), source.transform, source.crs
    rows, columns = np.nonzero(people > 0)
    xs, ys = rasterio.warp.transform(crs, "EPSG:4326", *(transform * (columns + 0.5, rows + 0.5)))
    post = (xs[9] + 0.002, ys[9])
    trips = metres(post, xs, ys)
    result = emplace.solve(
        objective="median",
        place=1,
        points={"metric": "haversine"},
        sites=pd.DataFrame({"id": ["post"], "lon": [post[0]], "lat": [post[1]]}),
        demand={"file": tmp_path / "people.tif", "band": band},
    )
    assert result.value == pytest.approx(trips @ people[rows, columns], rel=1e-7)
    result.write(tmp_path / "out", geopackage=True)
    with rasterio.open(next((tmp_path / "out/gis").glob("*.tif"))) as written:
        assert written.crs == crs and written.transform.almost_equals(transform)
        found = written.read(1, masked=True)
    assert found.count() == len(trips) and np.allclose(found[rows, columns], trips, rtol=1e-5)


def test_a_raster_of_several_bands_or_with_a_mask_is_refused(tmp_path):
    write(tmp_path / "bands.tif", count=2)
    write(tmp_path / "masked.tif")
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True), rasterio.open(tmp_path / "masked.tif", "r+") as raster:
        raster.write_mask(np.eye(37, 41) == 0)
    for name, words in [("bands", "choose one with `band`"), ("masked", "by a mask")]:
        with pytest.raises(emplace.InputError, match=words):
            emplace.solve(objective="median", place=1, points={"file": tmp_path / f"{name}.tif"})


@pytest.mark.parametrize("crs", ["EPSG:32632", "EPSG:3857", "EPSG:4326", "ESRI:54009"])
def test_a_geopackage_has_the_layers_the_columns_and_the_system_of_the_input(crs, tmp_path):
    def layer(columns, *eastings):
        points = [Point(400_000 + easting, 5_000_000) for easting in eastings]
        return gpd.GeoDataFrame(columns, geometry=points, crs="EPSG:32632").to_crs(crs)

    plots = layer(
        {"id": ["007", "b"], "Owner": ["=A1", 'say "x"'], "role": ["x", "y"], "area": [2.5, 3]}, 0, 900
    )
    homes = layer({"weight": [5, 1, 2], "zip": ["0123", "4567", "8901"], "floors": [1, 2, 3]}, 0, 100, 5000)
    clinics = layer({"Owner": ["town"]}, 5100)
    keys = {"objective": "median", "place": 1, "points": {}, "sites": plots, "demand": homes}
    emplace.solve(**keys, existing=clinics).write(tmp_path, geopackage=True)
    path = tmp_path / pd.read_csv(tmp_path / "results.csv")["geopackage"][0]
    sites, demand, links = (gpd.read_file(path, layer=name) for name in ["sites", "demand", "links"])
    assert all(one.crs.equals(plots.crs, ignore_axis_order=True) for one in [sites, demand, links])
    assert sites[["site", "role", "Owner"]].to_numpy().tolist() == [
        ["007", "new", "=A1"],
        ["1", "existing", "town"],
    ]
    assert (sites["role_input"][0], sites["area"][0]) == ("x", 2.5)
    assert demand[["site", "zip", "floors"]].to_numpy().tolist() == [
        ["007", "0123", 1],
        ["007", "4567", 2],
        ["1", "8901", 3],
    ]
    assert np.allclose(demand.get_coordinates(), homes.get_coordinates(), rtol=0, atol=1e-3)
    assert (list(links["demand"]), set(links.geom_type)) == (["1", "2"], {"LineString"})
    placed = pd.read_csv(tmp_path / "placements.csv")[["x", "y"]]
    assert np.allclose(placed, sites.get_coordinates()) and np.allclose(
        placed.iloc[0], plots.get_coordinates().iloc[0]
    )
    assert sqlite3.connect(path).execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    links.to_file(tmp_path / "links.gpkg")


def test_frames_of_polygons_pick_sites_and_name_groups():
    places = pd.DataFrame({"x": [1.0, 2, 9], "y": 1.0, "weight": [9, 1, 1]}, index=list("abc"))
    areas = gpd.GeoDataFrame({"name": ["west", "east"]}, geometry=[box(0, 0, 1.5, 2), box(1.5, 0, 10, 2)])
    result = emplace.solve(
        objective="median",
        place=1,
        points={"file": places},
        constraints=[{"forbid": {"inside": areas[:1]}}],
        groups={"file": areas, "by": "name"},
    )
    assert (result.sites, result.value) == (["b"], 16)
    assert result.groups.set_index("group")["weight"].to_dict() == {"east": 2, "west": 9}
