"""roll.html, in headless Chromium."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
from logs import HOSTILE_NAMES, defect, gap, write_log
from tools import inspect

if not shutil.which("chromedriver"):
    pytest.skip("needs Chromium and its driver", allow_module_level=True)

from browser import open_browser
from selenium.webdriver import ActionChains, Chrome

Show = Callable[..., None]
DEFECTS = [
    defect(100, 500),
    defect(200, 2500, 300),
    defect(600, 7000, 20, 20, kind="hole", score=9),
]


@pytest.fixture(scope="module")
def browser() -> Iterator[Chrome]:
    with open_browser() as chrome:
        yield chrome


@pytest.fixture
def show(browser: Chrome, tmp_path: Path) -> Iterator[Show]:
    def report(*arguments: Any, **roll: Any) -> None:
        inspect("report", write_log(tmp_path / "log", *arguments, **roll), "-o", tmp_path / "out")
        alone = shutil.move(tmp_path / "out/roll.html", tmp_path / "alone.html")
        browser.get(Path(alone).as_uri())

    yield report
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def find(browser: Chrome, selector: str) -> Any:
    return browser.find_element("css selector", selector)


def texts(browser: Chrome, selector: str) -> list[str]:
    script = "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)"
    return browser.execute_script(script, selector)


def listed(browser: Chrome) -> list[str]:
    return texts(browser, "#defects tbody td:first-child")


def test_grade_and_gaps(browser: Chrome, show: Show) -> None:
    show([*DEFECTS, gap(4000, 4500), gap(9000, 9000, False, "camera-lost")])
    assert texts(browser, "#grade > *") == ["fail", "61.6 points per 100 yd², limit 40"]
    assert texts(browser, "#gaps td") == [
        *("Frames were dropped", "4.00", "0.50"),
        *("The camera was lost", "9.00", "unknown"),
    ]


def test_a_click_on_the_map_shows_the_picture(browser: Chrome, show: Show) -> None:
    show(DEFECTS, 8000)
    ActionChains(browser).click(find(browser, "#map .class2")).perform()
    assert find(browser, "#detail h2").text == "Defect 3"
    width = "const image = arguments[0]; return image.decode().then(() => image.naturalWidth)"
    assert browser.execute_script(width, find(browser, "#picture img")) >= 64
    find(browser, "#previous").click()
    assert "Weft-wise" in find(browser, "#detail table").text


def test_filters_and_order(browser: Chrome, show: Show) -> None:
    show(DEFECTS)
    find(browser, "#defects th:nth-child(6)").click()
    assert listed(browser) == ["1", "3", "2"]
    find(browser, "[value=weft]").click()
    assert listed(browser) == ["1", "3"]
    assert not find(browser, "#map .class4").get_attribute("d")
    find(browser, "[name=to]").send_keys("5")
    assert listed(browser) == ["1"]
    find(browser, "[name=score]").send_keys("3")
    assert find(browser, "#count").text.startswith("0 of 3")


def test_the_printout_has_every_defect_and_no_controls(browser: Chrome, show: Show) -> None:
    show([defect(500, 50 * i) for i in range(150)])
    assert len(listed(browser)) == 100
    browser.execute_script("dispatchEvent(new Event('beforeprint'))")
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    shown = [find(browser, part).is_displayed() for part in ("#filters", "#print", ".signatures")]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert len(listed(browser)) == 150
    assert shown == [False, False, True]


def test_ten_thousand_defects_make_a_small_document(browser: Chrome, show: Show) -> None:
    show([defect(i * 37 % 990, 10 * i) for i in range(10_000)], 100_000)
    assert find(browser, "#count").text == "10,000"
    assert len(texts(browser, "*")) < 2000


@pytest.mark.parametrize("name", HOSTILE_NAMES)
def test_text_from_a_log_stays_text(browser: Chrome, show: Show, name: str) -> None:
    show([defect(0, 0, picture=f"/9j/<{name}"), gap(1, 2, reason=name)], name=name)
    assert texts(browser, "h1") == [name]
    assert texts(browser, "#gaps td")[0] == name
    assert (len(texts(browser, "script")), len(texts(browser, "img"))) == (3, 0)


@pytest.mark.parametrize("length", [0, 5000])
def test_no_scale_and_no_defects(browser: Chrome, show: Show, length: int) -> None:
    show([], length, mm_across=None, mm_along=None, name=None)
    assert texts(browser, "#grade strong") == ["No grade"]
    assert listed(browser) == ["None were found."]
    assert "NaN" not in find(browser, "main").get_attribute("innerHTML")
