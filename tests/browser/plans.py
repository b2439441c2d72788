"""What a planner does with the view of one plan, or of a sweep."""

import re
from math import isclose

from playwright.sync_api import Page, expect

from .desk import HOSTILE, PHONE, PROBLEMS, ROOT, Desk, column, number

CLINICS = PROBLEMS / "riverside" / "clinics.yaml"


def agree(shown: list[str], exact: list[float]) -> bool:
    """Whether the page's figures are the files', to three digits, of which the last may be rounded up."""
    return all(isclose(number(text), figure, rel_tol=1e-2) for text, figure in zip(shown, exact, strict=True))


def named_mark(page: Page) -> tuple[float, float]:
    """Where on the screen the mark is that the map names."""
    box = page.locator(".chosen circle").bounding_box()
    assert box
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def street_width(page: Page) -> float:
    return float(page.locator(".street").evaluate("path => path.getBoundingClientRect().width"))


def the_page_agrees_with_the_files(desk: Desk) -> None:
    desk.run("solve", CLINICS, "--assignments")
    (result,), points = desk.rows("results"), desk.rows("assignments")
    value, before = float(result["value"]), float(result["before"])
    total = sum(float(point["weight"]) for point in points)
    shares = f"{value / total:.1%}, up from {before / total:.1%}"
    with desk.opened() as page:
        expect(page.locator("#sentence")).to_have_text(
            f"2 new sites bring {value - before:,.0f} more people within 10 minutes: {shares}; "
            "no plan does better."
        )
        figures = [text.split()[0] for text in page.locator(".figures b").all_text_contents()]
        trips = [float(result[key]) for key in ("mean_distance", "worst_distance")]
        assert agree(figures, [value, 100 * value / total, total - value, *trips])
        expect(page.locator("#reading")).to_contain_text(shares.replace(", up from", "; before,"))

        loads = sorted(desk.rows("loads"), key=lambda load: -float(load["weight"]))
        for table, role in (("#sites", "new"), ("#existing", "existing")):
            own = [load for load in loads if load["role"] == role]
            assert column(page, table, "Site") == [load["label"] for load in own]
            for title, key in (("People served", "weight"), ("Loss if closed", "loss_if_closed")):
                assert agree(column(page, table, title), [float(load[key]) for load in own])

        left_out = sorted((one for one in points if not one["site"]), key=lambda one: -float(one["weight"]))
        names = {load["site"]: load["label"] for load in loads}
        assert column(page, "#left-out", "Place") == [point["label"] for point in left_out] != []
        assert column(page, "#left-out", "Nearest site") == [names[one["nearest_site"]] for one in left_out]
        distances = [float(point["nearest_distance"]) for point in left_out]
        assert agree(column(page, "#left-out", "Distance (minutes)"), distances)

        groups = sorted(desk.rows("groups"), key=lambda group: -float(group["weight"]))
        assert column(page, "#groups", "Group") == [group["group"] for group in groups]
        for title, key in (("Served", "served_weight"), ("Served before", "before_served_weight")):
            served = [100 * float(group[key]) / float(group["weight"]) for group in groups]
            assert agree(column(page, "#groups", title), served)


def the_map_moves_and_names_its_marks(desk: Desk) -> None:
    desk.run("solve", CLINICS)
    with desk.opened() as page:
        tip = page.locator(".tip")
        expect(page.locator(".frame")).to_contain_text("© OpenStreetMap contributors")
        for meaning in ("new site", "existing site", "newly reached", "left out", "minutes from site"):
            expect(page.locator("figure .legend")).to_contain_text(meaning)
        outline = page.locator(".frame path.left-out").get_attribute("d") or ""
        assert len(set(re.findall(r"a([\d.]+) ", outline))) == 5, "five left out, each of another weight"

        page.get_by_role("button", name="Heath").click()
        x, y = named_mark(page)
        page.keyboard.press("Escape")
        expect(tip).to_be_empty()
        page.mouse.move(x, y)
        expect(tip).to_have_text(re.compile("^Heath390 peopleLeft outNearest open site: 11.2 minutes"))

        whole = street_width(page)
        page.mouse.wheel(0, -1)
        assert street_width(page) == whole, "the wheel alone scrolls the page"
        page.keyboard.down("Control")
        page.mouse.wheel(0, -100)
        page.keyboard.up("Control")
        page.wait_for_selector(".frame.zoomed")
        assert street_width(page) > whole
        assert isclose(named_mark(page)[0], x, abs_tol=1), "the wheel zooms about the pointer"
        page.mouse.down()
        page.mouse.move(x + 50, y + 30)
        page.mouse.up()
        assert isclose(named_mark(page)[0], x + 50, abs_tol=1)
        page.get_by_role("button", name="Show all").click()
        assert isclose(street_width(page), whole)


def the_keyboard_is_enough(desk: Desk) -> None:
    desk.run("solve", CLINICS)
    with desk.opened() as page:
        page.wait_for_selector(".frame")
        page.keyboard.press("Tab")
        page.keyboard.press("Tab")
        expect(page.locator(".frame")).to_be_focused()
        names = []
        for _ in range(4 + 30):
            page.keyboard.press("n")
            names.append(page.locator(".tip b").inner_text())
        assert names[:2] == column(page, "#sites", "Site")
        assert names[4:9] == column(page, "#left-out", "Place")
        assert len(set(names)) == 30
        whole = street_width(page)
        page.keyboard.press("+")
        x = named_mark(page)[0]
        page.keyboard.press("ArrowLeft")
        assert street_width(page) > whole
        assert isclose(named_mark(page)[0], x + 60, abs_tol=1)


def a_phone_and_paper_show_it_all(desk: Desk) -> None:
    desk.run("solve", CLINICS)
    with desk.opened(PHONE) as page:
        box = page.locator(".frame .number").first.bounding_box()
        assert box
        page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(page.locator(".tip")).to_contain_text("New site")
        assert 1 <= len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) <= 2
        page.emulate_media(media="print")
        expect(page.locator(".zoom")).to_be_hidden()
        expect(page.locator(".credit")).to_be_visible()
        page.emulate_media(media="screen")


def every_kind_of_site_is_told_apart_and_names_stay_text(desk: Desk) -> None:
    problem = f"""
        objective: market-share
        place: 0
        relocate: 1
        decay: {{linear: 6}}
        points: {{}}
        groups: side
        sites:
          - {{id: a, x: 0, y: 0}}
          - {{id: b, x: 30, y: 0}}
          - {{id: __proto__, label: '{HOSTILE}', x: 9, y: 9}}
        existing: [a, b]
        rivals: [{{id: '{HOSTILE}', x: 12, y: 9}}]
        demand:
          - {{id: p, x: 1, y: 1, tags: {{side: '{HOSTILE}'}}}}
          - {{id: q, x: 9, y: 7, weight: 4}}
          - {{id: '{HOSTILE}', x: 20, y: 20}}
    """
    desk.run("solve", desk.write("a.yaml", problem))
    with desk.opened() as page:
        page.locator(".frame").focus()
        tips = []
        for _ in range(4):
            page.keyboard.press("n")
            tips.append(page.locator(".tip > *").all_text_contents()[:2])
        assert tips == [
            [HOSTILE, "New site"],
            [HOSTILE, "Rival"],
            ["b", "Closed site"],
            ["a", "Existing site"],
        ]
        for section in ("#sites", "#groups", "#left-out"):
            expect(page.locator(section)).to_contain_text(HOSTILE)
        expect(page.locator("#closed p")).to_have_text("b")
        expect(page.locator("img")).to_have_count(0)


def a_sweep_shows_its_curve_its_common_sites_and_its_regrets(desk: Desk) -> None:
    problem = """
        objective: max-cover
        place: 2
        radius: 1
        points: {}
        demand: homes.csv
        sites: homes.csv
        sweep: {weight: [day, night]}
    """
    desk.write("homes.csv", "id,x,y,day,night\ncentre,0,0,90,80\nworks,5,0,40,3\nsuburb,9,0,10,57\n")
    desk.run("solve", desk.write("a.yaml", problem), "--regret", "--alternatives", "2")
    assert [row["regret"] for row in desk.rows("regret")] == ["0", "54", "30", "0"]
    with desk.opened(PHONE) as page:
        expect(page.locator("#common")).to_have_text("Sites common to all 2 plans: centre.")
        for words in ("130", "137", "all demand: 140"):
            expect(page.locator("#view .chart")).to_contain_text(words)
        assert column(page, "#regret", "under weight night") == ["54", "0"]
        assert column(page, "#regret", "At worst") == ["54", "30"]
        page.get_by_role("link", name="weight night").click()
        assert column(page, "#alternatives", "Adds") == ["this plan", "works"]
        assert column(page, "#alternatives", "Drops") == ["", "suburb"]
        page.get_by_role("link", name="The whole sweep").click()
        expect(page.locator("#settings")).to_be_visible()


def a_caption_is_true_and_an_open_answer_has_its_bound(desk: Desk) -> None:
    desk.run("solve", PROBLEMS / "town" / "ambulances.yaml")
    desk.forge(
        '"status":"optimal","value":31200,"bound":31200', '"status":"feasible","value":31200,"bound":30000'
    )
    with desk.opened() as page:
        expect(page.locator("#sentence")).to_contain_text("no plan does better than 30,000")
        expect(page.locator(".figures")).to_contain_text("Largest weight × distance31,200bound: 30,000")
        expect(page.locator(".figures")).to_contain_text("Longest trip22")
        page.evaluate("location.hash = 'batch'")
        expect(page.locator("#drawings")).to_contain_text("(largest weight × distance); bound 30,000")
        page.fill("#filter", "unproved")
        expect(page.locator("#shown")).to_have_text("Rows 1 to 1 of 1")


def many_sites_keep_their_labels(desk: Desk) -> None:
    sites = [
        f"{{id: The Community Health Centre of Ward {at}, x: {at % 4}, y: {at // 4}}}" for at in range(20)
    ]
    desk.run(
        "solve",
        desk.write("a.yaml", f"objective: disperse\nplace: 20\npoints: {{}}\nsites: [{', '.join(sites)}]"),
    )
    with desk.opened() as page:
        page.wait_for_selector(".frame")
        labels = page.locator(".frame .label:not(.scale)").all_text_contents()
        assert len(set(labels)) > 16, labels


def the_page_and_the_file_of_a_drawing_have_the_same_colours_and_legend(desk: Desk) -> None:
    for name in ("riverside/clinics", "plans/shops", "laboratory", "firebreak", "go/two-stones"):
        desk.run("solve", PROBLEMS / f"{name}.yaml", "--svg")
        drawing = (desk.out / "drawings" / f"{name.split('/')[-1]}.svg").read_text()
        with desk.opened() as page:
            page.wait_for_selector(".frame")
            paths = page.locator(".frame path[fill]").all()
            above_the_ramp = drawing.split(" from site<")[0]
            in_file = set(re.findall(r'<path d="[^"]*" fill="([^"]*)"', above_the_ramp))
            assert {path.get_attribute("fill") for path in paths} == in_file, name
            meanings = page.locator("figure .legend li:not(.ramp)")
            assert re.search(".*".join(f">{one}<" for one in meanings.all_text_contents()), drawing), name
            assert meanings.count() > 1


def runs_of_earlier_releases_are_drawn(desk: Desk) -> None:
    fixtures = {"records-v1.jsonl": 1, "first-release/records.jsonl": 0, "second-release/records.jsonl": 0}
    for fixture, status in fixtures.items():
        desk.write("old/records.jsonl", (ROOT / "tests" / "fixtures" / fixture).read_text())
        desk.run("report", "old", status=status)
        with desk.opened() as page:
            for at, row in enumerate(desk.rows("results")):
                page.evaluate(f"location.hash = 'row-{at}'")
                expect(page.locator("#name")).to_have_text(row["problem"])
                assert not row["value"] or page.locator("#view :is(.frame, .bars)").count()
                assert not re.search("undefined|NaN|null", page.locator("#view").inner_text())


CHECKS = [
    the_page_agrees_with_the_files,
    the_map_moves_and_names_its_marks,
    the_keyboard_is_enough,
    a_phone_and_paper_show_it_all,
    every_kind_of_site_is_told_apart_and_names_stay_text,
    a_sweep_shows_its_curve_its_common_sites_and_its_regrets,
    a_caption_is_true_and_an_open_answer_has_its_bound,
    many_sites_keep_their_labels,
    the_page_and_the_file_of_a_drawing_have_the_same_colours_and_legend,
    runs_of_earlier_releases_are_drawn,
]
