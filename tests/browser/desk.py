"""A folder to solve in, and a browser to read the results with."""

import csv
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page

ROOT = Path(__file__).resolve().parents[2]
PROBLEMS = ROOT / "problems"
HOSTILE = "</script><img src=x onerror=alert(1)><!--"
PHONE = 360


@dataclass
class Desk:
    browser: Browser
    binary: str
    work: Path

    @property
    def out(self) -> Path:
        return self.work / "results"

    def write(self, name: str, text: str) -> Path:
        path = self.work / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def run(self, *arguments: str | Path, status: int = 0) -> None:
        command = [self.binary, *arguments]
        done = subprocess.run(command, cwd=self.work, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stdout + done.stderr

    def forge(self, old: str, new: str) -> None:
        """Rebuilds the reports from edited records, for answers that no quick solve gives."""
        records = self.out / "records.jsonl"
        assert old in records.read_text()
        records.write_text(records.read_text().replace(old, new))
        self.run("report", self.out)

    def rows(self, table: str) -> list[dict[str, str]]:
        with (self.out / f"{table}.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    @contextmanager
    def opened(self, width: int = 1280, address: str = "") -> Iterator[Page]:
        """Fails on any console message, script error, dialog, or request beyond the folder and `address`."""
        page = self.browser.new_page(viewport={"width": width, "height": 1000}, has_touch=width == PHONE)
        faults: list[str] = []
        requests: list[str] = []
        page.set_default_timeout(15_000)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda _: faults.append("a dialog"))
        page.on("dialog", lambda dialog: dialog.dismiss())
        page.on("request", lambda sent: requests.append(sent.url))
        page.goto(address or (self.out / "report.html").as_uri())
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.close()
        faults += [url for url in requests if not url.startswith((address or self.out.as_uri(), "blob:"))]
        assert not faults, faults


def column(page: Page, table: str, title: str) -> list[str]:
    """The cells under a heading, in the table that the selector `table` finds."""
    page.wait_for_selector(f"{table} th")
    titles = [text.strip() for text in page.locator(f"{table} th").all_text_contents()]
    cells = page.locator(f"{table} td:nth-child({titles.index(title) + 1})")
    return [text.strip() for text in cells.all_text_contents()]


def number(text: str) -> float:
    return float(text.replace(",", "").rstrip("%"))
