"""What a meeting does on the live page."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, expect

from .desk import HOSTILE, PHONE, PROBLEMS, Desk, column

CLINICS = PROBLEMS / "riverside" / "clinics.yaml"


@contextmanager
def served(binary: str, problem: Path) -> Iterator[str]:
    """The address of the problem's live page."""
    command = [binary, "serve", problem]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


@contextmanager
def opened(desk: Desk, problem: Path, width: int = 1280) -> Iterator[Page]:
    with served(desk.binary, problem) as address, desk.opened(width, address) as page:
        expect(page.locator("#sentence")).to_contain_text("no plan does better")
        expect(page.locator("#view")).to_have_attribute("aria-busy", "false")
        yield page


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()
    expect(page.locator("#view")).to_have_attribute("aria-busy", "false")


def pick(page: Page, name: str) -> None:
    page.get_by_label("Pick a site by name").fill(name)
    page.locator("#candidates .found button").first.click()


def on_the_map(page: Page, name: str) -> tuple[float, float]:
    page.get_by_label("Find a home or a site by name").fill(name)
    page.locator("#find button").first.click()
    box = page.locator(".chosen circle").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def a_swap_is_scored_compared_undone_and_downloaded(desk: Desk) -> None:
    with opened(desk, CLINICS) as page:
        sentence = page.locator("#sentence")
        press(page, "Keep to compare")
        press(page, "Change Weir")
        press(page, "Swap for another")
        page.mouse.click(*on_the_map(page, "Tannery"))
        expect(sentence).to_contain_text("fewer people within 10 minutes")
        assert sorted(column(page, "#sites", "Site")) == ["Quarry", "Tannery"]
        expect(page.locator("#sides .panel")).to_have_text(
            [re.compile("no plan does better"), re.compile("with 9,950 against 7,850")]
        )
        expect(page.locator("figure .legend")).to_contain_text("no longer reached")
        assert column(page, "#groups", "Served") != column(page, "#groups", "Served before")

        shown, value = sentence.inner_text(), page.locator(".figures b").first.inner_text()
        page.reload()
        expect(sentence).to_have_text(shown)
        for name in ("problem", "page"):
            with page.expect_download() as download:
                press(page, f"Download the {name}")
            download.value.save_as(desk.work / "saved" / download.value.suggested_filename)
        press(page, "Undo")
        assert sorted(column(page, "#sites", "Site")) == ["Quarry", "Weir"]
        press(page, "Redo")
        expect(sentence).to_have_text(shown)
    desk.run("solve", "saved", "--require-proof")
    assert desk.rows("results")[0]["value"] == value.replace(",", "")
    (desk.work / "saved" / "report.html").replace(desk.out / "report.html")
    with desk.opened() as page:
        expect(page.locator("#sentence")).to_have_text(shown)
        expect(page.locator("#live")).to_have_count(0)


def rules_and_settings_are_solved_again_and_conflicts_are_told(desk: Desk) -> None:
    with opened(desk, CLINICS, PHONE) as page:
        page.touchscreen.tap(*on_the_map(page, "Weir"))
        press(page, "Forbid")
        expect(page.locator("#sentence")).to_contain_text("breaks a rule")
        press(page, "Best plan from here")
        expect(page.locator("#sentence")).to_contain_text("no plan does better")
        assert "Weir" not in column(page, "#sites", "Site")
        for name in ("Heath", "Beacon", "Tannery"):
            pick(page, name)
            press(page, "Require")
        press(page, "Best plan from here")
        expect(page.locator("#view .remark.infeasible")).to_contain_text("place: 2")
        page.get_by_label("Sites to place").fill("3")
        page.keyboard.press("Enter")
        expect(page.locator("#sentence")).to_contain_text("place: 3")
        press(page, "Best plan from here")
        assert sorted(column(page, "#sites", "Site")) == ["Beacon", "Heath", "Tannery"]
        page.get_by_label("Radius").fill("20")
        page.keyboard.press("Enter")
        expect(page.locator("#sentence")).to_contain_text("within 20 minutes")


def the_keyboard_adds_a_candidate_and_names_stay_text(desk: Desk) -> None:
    problem = f"""
        objective: spread
        place: 1
        points: {{}}
        sites: [{{id: __proto__, label: '{HOSTILE}', x: 0, y: 0}}]
        demand: [{{id: p, x: 0, y: 0}}, {{id: q, x: 60, y: 80}}]
    """
    with opened(desk, desk.write("a.yaml", problem)) as page:
        page.locator(".frame").focus()
        for key in ("Enter", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#picked")).to_contain_text("New site 1 is not open")
        page.get_by_label("Open in place of…").select_option(label=HOSTILE)
        expect(page.locator("#sentence")).to_contain_text("within a distance of 50")
        expect(page.locator("img")).to_have_count(0)


def a_scenario_and_a_period_are_picked(desk: Desk) -> None:
    with opened(desk, PROBLEMS / "plans" / "forecasts-and-a-flood.yaml") as page:
        page.get_by_label("Scenario").select_option(label="flood")
        expect(page.locator("#view")).to_contain_text("those of the scenario flood")
    with opened(desk, PROBLEMS / "plans" / "build-order.yaml") as page:
        press(page, "2028")
        press(page, "Change Library")
        page.get_by_label("Open in the period…").select_option(label="2029")
        expect(page.locator("#sentence")).to_contain_text("opening 1 in 2027 and 3 in 2029")
        expect(page.locator(".frame .number")).to_have_count(1)


def every_example_is_served(desk: Desk) -> None:
    names = (
        "laboratory",
        "firebreak",
        "go/two-stones",
        "town/schools",
        "island/health-posts",
        "highways/chargers",
        "plans/shops",
    )
    for name in names:
        with opened(desk, PROBLEMS / f"{name}.yaml") as page:
            page.locator("td.action button").first.click()
            press(page, "Forbid")
            assert not re.search("undefined|NaN|null|`", page.locator("body").inner_text()), name
            press(page, "Undo")
            expect(page.locator("#sentence")).to_contain_text("no plan does better")


CHECKS = [
    a_swap_is_scored_compared_undone_and_downloaded,
    rules_and_settings_are_solved_again_and_conflicts_are_told,
    the_keyboard_adds_a_candidate_and_names_stay_text,
    a_scenario_and_a_period_are_picked,
    every_example_is_served,
]
