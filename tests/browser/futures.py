"""The views of plans over periods and across scenarios, and of trips, units, plants and transit."""

from playwright.sync_api import expect

from .desk import PHONE, PROBLEMS, Desk, column, number


def the_map_steps_through_the_periods(desk: Desk) -> None:
    desk.run("solve", PROBLEMS / "plans" / "build-order.yaml")
    periods, sites = desk.rows("periods"), desk.rows("placements")
    with desk.opened(PHONE) as page:
        values = column(page, "#periods", "Weight covered")
        assert [number(value) for value in values] == [float(period["value"]) for period in periods]
        for name in (period["period"] for period in periods):
            page.get_by_role("button", name=name).click()
            expect(page.get_by_role("button", name=name)).to_have_attribute("aria-pressed", "true")
            expect(page.locator(".frame .number")).to_have_count(sum(one["period"] <= name for one in sites))


def each_scenario_has_its_best_and_its_shortfall(desk: Desk) -> None:
    desk.run("solve", PROBLEMS / "plans" / "forecasts-and-a-flood.yaml")
    with desk.opened() as page:
        for title, key in (("This plan", "value"), ("Its own best", "best")):
            shown = [number(text) for text in column(page, "#scenarios", title)]
            assert shown == [float(row[key]) for row in desk.rows("scenarios")]
        assert column(page, "#scenarios", "Shortfall") == ["0", "0", "17,100 (10.8%)"]


def routes_units_and_flows_are_drawn(desk: Desk) -> None:
    desk.run("solve", PROBLEMS / "highways" / "chargers.yaml")
    with desk.opened() as page:
        expect(page.locator("figure .legend")).to_contain_text("trip left outtrip, by way of its stops")
        assert column(page, "#left-out", "Trip")[0] == "Quarry to City"
        assert column(page, "#left-out", "Detour (km)")[2] == "98"
    desk.run("solve", PROBLEMS / "plans" / "busy-ambulances.yaml")
    with desk.opened() as page:
        expect(page.locator(".frame")).to_contain_text("Mill School \N{MULTIPLICATION SIGN}2")
    desk.run("solve", PROBLEMS / "plans" / "plants-and-depots.yaml")
    with desk.opened() as page:
        expect(page.locator(".frame")).to_contain_text("West Bakery")
        shown = [number(text) for text in column(page, "#flows", "Weight")]
        assert shown == [float(flow["weight"]) for flow in desk.rows("flows")]


def the_lines_of_transit_lie_under_the_plan(desk: Desk) -> None:
    desk.run("solve", PROBLEMS / "riverside" / "by-bus.yaml")
    with desk.opened() as page:
        expect(page.locator("figure .legend")).to_contain_text("transit line")
        expect(page.locator(".frame path.transit-line")).to_be_visible()


CHECKS = [
    the_map_steps_through_the_periods,
    each_scenario_has_its_best_and_its_shortfall,
    routes_units_and_flows_are_drawn,
    the_lines_of_transit_lie_under_the_plan,
]
