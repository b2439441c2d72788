"""Opens reports and the live page in headless Chromium, and does on them what their readers do.

Usage: python tests/browser_check.py BINARY [WORD]

WORD picks checks by name. It needs the playwright package, and `chromium` on PATH.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from browser import batches, futures, live, plans, reading, truth
from browser.desk import Desk
from playwright.sync_api import sync_playwright

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def main() -> None:
    binary, word = str(Path(sys.argv[1]).resolve()), "".join(sys.argv[2:])
    chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    checks = [
        check
        for module in [plans, futures, batches, truth, reading, live]
        for check in module.CHECKS
        if word in check.__name__
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=FLAGS, chromium_sandbox=not is_root
        )
        for check in checks:
            with tempfile.TemporaryDirectory() as work:
                check(Desk(browser, binary, Path(work)))
        browser.close()
    print(f"Browser: {len(checks)} checks pass, with no error and no request beyond their own files.")


if __name__ == "__main__":
    main()
