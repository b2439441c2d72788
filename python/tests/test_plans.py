"""Scenarios, periods, trips and plants, with the values worked out by hand."""

import pandas as pd

import emplace

SITES = pd.DataFrame({"x": [0, 10, 20], "y": 0}, index=[1, 2, 3])
HOMES = pd.DataFrame({"x": [0, 10, 20], "y": 0, "weight": [10, 1, 2], "later": [10, 1, 30]}, index=[*"pqr"])
LINE = {"objective": "median", "points": {}, "sites": SITES, "demand": HOMES}


def test_a_schedule_comes_back_and_is_scored() -> None:
    periods = [{"name": 2027, "place": 1}, {"name": 2028, "place": 1, "weight": "later"}]
    result = emplace.solve(**LINE, periods=periods)
    assert result.placements[["site", "period"]].to_numpy().tolist() == [[1, "2027"], [3, "2028"]]
    assert result.periods["value"].tolist() == [50, 10]
    own = emplace.score(plan={2: 2027, 3: 2028}, **LINE, periods=periods)
    assert (own.value, own.best_value, own.best_schedule) == (220, 60, ["1@2027", "3@2028"])


def test_a_scenario_may_have_a_matrix_of_its_own() -> None:
    dry = pd.DataFrame({"a": [1, 4], "b": [3, 3]}, index=["p", "q"])
    scenarios = [{"name": "dry"}, {"name": "wet", "matrix": dry.assign(a=[1, 9])}]
    result = emplace.solve(objective="median", place=1, matrix=dry, across="regret", scenarios=scenarios)
    assert (result.value, result.sites) == (1, ["b"])
    assert result.scenarios[["value", "best"]].to_numpy().tolist() == [[6, 5], [6, 6]]


def test_trips_may_be_a_frame() -> None:
    roads = pd.DataFrame({"from": [*"abc"], "to": [*"bcd"], "length": [40, 50, 60]})
    trips = pd.DataFrame({"from": [*"aa"], "to": [*"cd"], "weight": [3, 5]})
    assert emplace.solve(objective="refuel", place=1, range=100, graph=roads, trips=trips).value == 3


def test_plants_may_be_a_frame() -> None:
    plants = pd.DataFrame({"x": [0, 30], "y": 0, "capacity": [6, 20]}, index=["P", "Q"])
    result = emplace.solve(**LINE, place=1, supply={"from": plants, "rate": 0.1})
    assert result.sites == [1]
    assert result.flows[["plant", "weight", "cost"]].to_numpy().tolist() == [["P", 6, 0], ["Q", 7, 21]]


def test_a_plan_is_reported_against_another(tmp_path) -> None:
    own = emplace.score(plan=[2], against=[3], out=tmp_path, **LINE, place=1)
    assert (own.value, own.against_value, own.best_value) == (120, 210, 50)
    assert pd.read_csv(tmp_path / "results.csv").loc[0, ["value", "before"]].tolist() == [120, 210]
