"""Takes the main path of the live page in headless Firefox: a swap, an undo, a rule and a new proof.

Usage: python tests/firefox_check.py BINARY

It needs the package marionette_driver, and `firefox-esr` or `firefox` on PATH.
"""

import shutil
import sys
import tempfile

from browser.live import CLINICS, served
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

SENTENCE = "return document.querySelector('#view[aria-busy=false] #sentence')?.textContent ?? ''"


def main_path(firefox: Marionette, address: str) -> None:
    def click(path: str) -> None:
        element = firefox.find_element(By.XPATH, path)
        firefox.execute_script("arguments[0].scrollIntoView({block: 'center'})", [element])
        element.click()

    def wait_for(words: str) -> None:
        Wait(firefox, timeout=30).until(lambda _: words in firefox.execute_script(SENTENCE), message=words)

    firefox.navigate(address)
    wait_for("88.3%, up from 48.4%; no plan does better")
    click("//button[@aria-label='Change Weir']")
    click("//button[.='Swap for another']")
    firefox.find_element(By.CSS_SELECTOR, "#candidates input").send_keys("tannery")
    click("//div[@id='candidates']//button")
    wait_for("with 9,950 against 7,850")
    firefox.refresh()
    wait_for("with 9,950 against 7,850")
    click("//button[.='Undo']")
    wait_for("88.3%")
    click("//button[@aria-label='Change Weir']")
    click("//button[.='Forbid']")
    wait_for("breaks a rule")
    click("//button[.='Best plan from here']")
    wait_for("no plan does better")
    assert firefox.find_element(By.CSS_SELECTOR, ".frame path.street").rect["width"] > 100
    assert "Weir" not in firefox.find_element(By.ID, "sites").text


def main() -> None:
    program = shutil.which("firefox-esr") or shutil.which("firefox") or sys.exit("firefox is not on PATH")
    with tempfile.TemporaryDirectory() as work, served(sys.argv[1], CLINICS) as address:
        firefox = Marionette(bin=program, headless=True, workspace=work, gecko_log=f"{work}/log")
        try:
            firefox.start_session()
            main_path(firefox, address)
        finally:
            firefox.quit(in_app=False)
            firefox.cleanup()
    print("Firefox: the main path of the live page passes.")


if __name__ == "__main__":
    main()
