"""Times the live page of a city in Chromium: from the request until a swap, or a new proof, is painted.

    python benches/live.py CITY.osm.pbf HEXAGONS.csv

It needs a release build, the playwright package, and `chromium` on PATH.
The table of hexagons has `id`, `lon`, `lat` and `population`.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
EMPLACE = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release" / "emplace"
ROUNDS = 9
#: A frame is painted between its callback and the task after it.
TIMED = """async (action) => {
  const start = performance.now();
  await act(action);
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - start;
}"""


def measure(page: Page) -> tuple[list[float], list[float]]:
    """Each round swaps the first site for another, forbids that, and finds the best plan again."""
    swaps, proofs = [], []
    for step in range(ROUNDS):
        chosen, ids = page.evaluate("[Object.keys(live.controls.plan), [...picked.candidates.keys()]]")
        other = next(site for site in ids[100 * step :] if site not in chosen)
        swaps.append(page.evaluate(TIMED, {"move": {"close": chosen[0], "open": other}}))
        page.evaluate(TIMED, {"forbid": chosen[0]})
        proofs.append(page.evaluate(TIMED, "solve"))
        assert "no plan does better." in page.locator("#sentence").inner_text()
    return swaps, proofs


def main() -> None:
    extract, hexagons = (str(Path(path).resolve()) for path in sys.argv[1:])
    city = {
        "place": 10,
        "streets": {"file": extract},
        "demand": {"file": hexagons, "columns": {"weight": "population"}},
        "defaults": {"weight": 0},
        "unreachable": "skip",
    }
    print("| Objective | A swap | Slowest | A new proof | Slowest |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for objective, keys in {"max-cover": {"radius": 15}, "median": {}}.items():
            problem = Path(folder, "city.yaml")
            problem.write_text(json.dumps({"objective": objective, **keys, **city}))
            with subprocess.Popen(
                [EMPLACE, "serve", problem], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
            ) as server:
                try:
                    page = browser.new_page()
                    page.goto(server.stdout.readline() if server.stdout else "")
                    page.wait_for_selector("#sites")
                    cells = [
                        f"{of(times):.0f} ms" for times in measure(page) for of in (statistics.median, max)
                    ]
                    print(f"| `{objective}` | {' | '.join(cells)} |", flush=True)
                finally:
                    server.kill()


if __name__ == "__main__":
    main()
