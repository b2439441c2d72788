"""What a councillor and a researcher look for on a saved page, on a screen and on paper."""

from playwright.sync_api import Page, expect

from .batches import results, write_corridors
from .desk import PHONE, PROBLEMS, Desk, column

CUT = """[...document.querySelectorAll('main:not([hidden]) .scroll')]
    .some(one => one.scrollWidth > one.clientWidth)"""


def on_paper(page: Page) -> None:
    page.set_viewport_size({"width": 695, "height": 1000})
    page.emulate_media(media="print")


def a_home_is_found_with_or_without_coordinates(desk: Desk) -> None:
    desk.write(
        "a.yaml",
        "objective: median\nplace: 1\nunit: minutes\nsites: [Mill]\ngraph: {edges: [[Mill, Évora, 7]]}",
    )
    for problem, name, words in (
        ("a.yaml", "evo", "Évora: 7 minutes from Mill"),
        (
            PROBLEMS / "riverside" / "clinics.yaml",
            "heath",
            "Heath: 390 people; Left out; Nearest open site: 11.2 minutes",
        ),
    ):
        desk.run("solve", problem)
        with desk.opened() as page:
            page.get_by_label("Find a home or a site by name").fill(name)
            expect(page.locator("#find li").first).to_contain_text(words)


def the_worst_group_is_named_and_tables_sort_whole(desk: Desk) -> None:
    rows = "".join(f"h{at},{at},0,{100 - at},ward {at}\n" for at in range(1, 41))
    desk.write("data/homes.csv", f"id,x,y,weight,ward\n{rows}")
    keys = "objective: median\nplace: 1\npoints: {}\ngroups: ward\nsites: [{id: s, x: 0, y: 0}]"
    desk.run("solve", desk.write("a.yaml", f"{keys}\ndemand: data/homes.csv"))
    with desk.opened() as page:
        expect(page.locator("#worst-group")).to_have_text(
            "The worst served is ward 40, with a mean trip of 40."
        )
        page.locator("#groups th", has_text="Weight").click()
        assert column(page, "#groups", "Weight") == [str(weight) for weight in range(60, 100)]
        page.locator("#groups th", has_text="Group").click()
        assert column(page, "#groups", "Group") == [f"ward {at}" for at in range(1, 41)]


def paper_has_the_whole_plan_and_no_path(desk: Desk) -> None:
    rows = "".join(f"h{at},{at},{at % 7}\n" for at in range(45))
    desk.write("my data/homes.csv", f"id,x,y\n{rows}")
    keys = "objective: median\nplace: 40\nradius: 1000\npoints: {}\nsites: homes.csv\ndemand: homes.csv"
    desk.run("solve", desk.write("my data/a.yaml", keys))
    with desk.opened() as page:
        page.get_by_role("button", name="Zoom in").click(click_count=4)
        assert "my data" in page.locator("body").inner_text()
        on_paper(page)
        expect(page.locator("#sites tbody tr")).to_have_count(40)
        expect(page.locator(".frame .number")).to_have_count(40)
        assert "my data" not in page.locator("body").inner_text()
        page.emulate_media(media="screen")
        expect(page.locator(".frame.zoomed")).to_be_visible()


def a_comparison_is_whole_on_paper_and_on_a_phone(desk: Desk) -> None:
    write_corridors(desk, 30)
    desk.write("batch/none.yaml", "objective: spread\nplace: 9\ngrid: |\n  S.\n")
    desk.write("batch/misspelt.yaml", "objective: spraed\n")
    desk.run("compare", "batch", status=1)
    with desk.opened() as page:
        assert results(page, title="problem")[:24:2] == [f"corridor-{at}" for at in range(1, 13)]
        for words in ("search: 31 of 31", "of 31"):
            expect(page.locator("#charts")).to_contain_text(words)
        expect(page.locator("#charts")).not_to_contain_text("of 32")
        page.click("#next")
        expect(page.locator("#results tbody tr").first).to_be_in_viewport()
        assert not page.evaluate(CUT)
        on_paper(page)
        expect(page.locator("#results tbody tr")).to_have_count(64)
        assert not page.evaluate(CUT)
        page.emulate_media(media="screen")
    with desk.opened(PHONE) as page:
        page.get_by_role("link", name="2 infeasible").click()
        expect(page.locator("#shown")).to_have_text("Rows 1 to 2 of 2")
        expect(page.locator("#results td.words", has_text="place").first).to_be_in_viewport(ratio=1)
        assert not page.evaluate(CUT)


def a_trace_shows_the_last_of_the_gap(desk: Desk) -> None:
    desk.run("solve", PROBLEMS / "town" / "schools.yaml", "--trace")
    with desk.opened() as page:
        expect(page.locator("#trace svg")).to_contain_text("gap (logarithmic")


def boards_have_coordinates_and_the_right_colours(desk: Desk) -> None:
    desk.write("a.sgf", "(;SZ[5]AB[aa]AW[ee])")
    desk.run(
        "solve", desk.write("a.yaml", "objective: capture\nplace: 2\ngrid: {file: a.sgf, player: white}")
    )
    with desk.opened() as page:
        assert page.locator(".frame .coordinate").all_text_contents() == [*"12345", *"12345"]
        for kind, fill in (("new-stone", "#fff"), ("own-stone", "#fff"), ("captured", "#1f2933")):
            expect(page.locator(f".frame path.{kind}")).to_have_attribute("fill", fill)
    board = "".join(f"  {'O' if row == 0 else '.'}{'.' * 99}\n" for row in range(100))
    desk.run("solve", desk.write("a.yaml", f"objective: capture\nplace: 2\ngrid: |\n{board}"))
    with desk.opened() as page:
        far = page.locator(".frame .coordinate", has_text="100")
        page.locator(".frame.zoomed").focus()
        expect(far).to_have_count(0)
        for _ in range(45):
            page.keyboard.press("ArrowRight")
        expect(far).to_have_count(1)
    desk.run("solve", PROBLEMS / "laboratory.yaml")
    with desk.opened() as page:
        expect(page.locator(".frame .number")).to_have_text(["0"] * 3)


CHECKS = [
    a_home_is_found_with_or_without_coordinates,
    the_worst_group_is_named_and_tables_sort_whole,
    paper_has_the_whole_plan_and_no_path,
    a_comparison_is_whole_on_paper_and_on_a_phone,
    a_trace_shows_the_last_of_the_gap,
    boards_have_coordinates_and_the_right_colours,
]
