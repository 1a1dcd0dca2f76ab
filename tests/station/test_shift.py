"""A whole shift, in a browser. With FABRICINSPECT_SCREENS set to a folder, each screen is saved."""

import base64
import os
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from rig import station
from tools import wait_until

pytest.importorskip("selenium")
from browser import DRIVER, open_browser
from selenium.webdriver import ActionChains, Chrome, Keys

NAME = "<b>A17</b> & 'é'"


class Page:
    def __init__(self, browser: Chrome) -> None:
        self.browser = browser

    def find(self, selector: str) -> Any:
        return self.browser.find_element("css selector", selector)

    def text(self, selector: str) -> str:
        script = "const node = document.querySelector(arguments[0]); return node?.checkVisibility() ? node.innerText : ''"  # noqa: E501
        return str(self.browser.execute_script(script, selector))

    def shows(self, selector: str, text: str) -> None:
        wait_until(lambda: text.lower() in self.text(selector).lower(), 240)

    def go(self, screen: str) -> None:
        self.find(f'nav a[href="#{screen}"]').click()
        wait_until(self.find(f"main#{screen}").is_displayed)

    def keys(self, *keys: str) -> None:
        ActionChains(self.browser).send_keys(*keys).perform()

    def look(self, name: str) -> None:
        """It must fit a phone's width too."""
        for width, height in ((390, 1100), (1280, 800)):
            size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
            self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
            assert self.browser.execute_script("return document.body.scrollWidth") <= width, name
            if folder := os.environ.get("FABRICINSPECT_SCREENS"):
                self.browser.save_screenshot(f"{folder}/{name}-{width}.png")


@pytest.fixture
def page() -> Iterator[Page]:
    if not DRIVER:
        pytest.skip("there is no chromedriver")
    with open_browser() as browser:
        yield Page(browser)


def test_a_shift(page: Page, tmp_path: Path) -> None:
    cloth = "fabrictestsrc seed=3 weave=twill yarn-size=5 margin=40"
    cloth += " speed=40 flaw-spacing=0"
    mode = "video/x-raw,width=512,height=256,framerate=15/1 ! identity sleep-time=66000"
    with station(tmp_path, f"--camera={cloth} ! {mode}") as line:
        page.browser.get(f"http://127.0.0.1:{line.port}/")
        page.shows("#state", "Inspecting")
        page.go("setup")
        page.shows("#finding-edges", "Both edges")
        page.find("#by-width input").send_keys("864", Keys.ENTER)
        page.shows("#scale", "mm a pixel")
        assert line.get("status")["mm_per_pixel"] == pytest.approx(2, rel=0.04)
        page.shows("#finding-flicker", "steady")
        page.look("setup")

        page.go("articles")
        page.find("#learn input").send_keys("Twill 120", Keys.ENTER)
        page.shows("#facts", "Faintest spot")
        page.find("#settings [name=limit]").send_keys(
            Keys.CONTROL, "a", Keys.NULL, "20", Keys.ENTER
        )
        page.shows("#settings output", "Saved")
        page.look("articles")
        page.go("inspect")
        page.find("#next-roll").click()
        page.shows("#next select", "Twill 120")
        page.find("#next select").send_keys("T")
        page.find("#next [name=loom]").send_keys("7", Keys.ENTER)
        page.shows("#roll-labels", "Twill 120 · Loom 7")

    flaws = 'flaws="spot:300,1900,16,16;stain:120,2300,60,50;hole:250,3000,30,30"'
    with station(tmp_path, f"--camera={cloth} {flaws} ! {mode}") as line:
        page.browser.get(f"http://127.0.0.1:{line.port}/")
        page.shows("#roll-labels", "Twill 120")
        page.keys(NAME, Keys.ENTER)  # a bar code scanner
        page.shows("#roll-name", NAME)
        page.shows("#stop", "severe defect (hole)")
        page.shows("#latest", "Hole")
        page.shows("#live-map", "mm")
        assert not line.may_run()
        page.look("stop")
        page.find("#acknowledge").click()
        wait_until(line.may_run)
        page.look("inspect")
        page.keys("A18", Keys.ENTER)
        page.shows("#roll-name", "A18")

        page.go("history")
        page.shows("#rolls", NAME)
        page.look("history")
        page.find("#search [name=name]").send_keys("a17")
        wait_until(lambda: "A18" not in page.text("#rolls"))
        page.find("#rolls a").click()
        page.shows("#review-grade", "fail")
        page.keys(Keys.END)
        page.shows("#defect-title", "Hole")
        page.keys("r", Keys.ARROW_LEFT, "0", Keys.ARROW_LEFT, "0", Keys.END)
        page.shows("#review-grade", "pass")
        page.shows("#defect-facts", "Rejected: was hole, 4 points")
        page.find("#reject").click()
        page.shows("#reject", "Reject")
        page.find("#least-piece").send_keys(Keys.CONTROL, "a", Keys.NULL, "1")
        page.shows("#review-map", "mm")
        page.look("review")
        ticket = page.find("#ticket").get_attribute("href")

        line.process.send_signal(signal.SIGSTOP)
        page.shows("#gone", "does not answer")
        line.process.send_signal(signal.SIGCONT)

        page.browser.get(ticket)
        assert page.text("#name") == NAME
        page.shows("#cuts", "in pieces of 1.00 m")
        page.shows("#method", "A review changed")
        page.look("ticket")
        assert base64.b64decode(page.browser.print_page()).count(b"/Type /Page\n") == 1
    faults = [entry for entry in page.browser.get_log("browser") if entry["source"] != "network"]
    assert faults == []
