"""Headless Chromium, for pages on disk or on loopback."""

import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

DRIVER = shutil.which("chromedriver")


def open_browser() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    # Chromium's sandbox does not start for root, as in a container. It is to look up no host.
    for flag in "headless=new", "no-sandbox", "disable-dev-shm-usage", "window-size=1200,1000":
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.add_argument("--no-proxy-server")
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    return webdriver.Chrome(service=Service(str(DRIVER)), options=options)
