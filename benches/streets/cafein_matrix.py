"""Prints cafein's seconds for its network and for its matrix, and the trips that it found.

python cafein_matrix.py EXTRACT POINTS DEPARTURE FEED...
"""

import sys
import time
import warnings

import cafein
import geopandas as gpd
import pandas as pd


def main() -> None:
    extract, points, departure, *feeds = sys.argv[1:]
    warnings.simplefilter("ignore")
    table = pd.read_csv(points)
    places = gpd.GeoDataFrame(
        table[["id"]], geometry=gpd.points_from_xy(table["lon"], table["lat"]), crs=4326
    )
    walking = {"walking_speed_kmph": 5, "max_walking_time": 20, "snap_distance": 500}
    start = time.perf_counter()
    # All that travel times do not need is turned off.
    network = cafein.TransportNetwork.from_gtfs(
        feeds, osm_pbf=extract, trip_distances=False, leg_geometries=False, street_modes=(), **walking
    )
    built = time.perf_counter()
    trips = cafein.TravelTimeMatrix(
        network, places, departure=departure, departure_time_window=60, max_rides=4, **walking
    )
    print(built - start, time.perf_counter() - built, len(trips))


if __name__ == "__main__":
    main()
