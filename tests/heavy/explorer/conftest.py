import shutil

import pytest
from selenium import webdriver

from tests.support.pipelines import SHIPPED
from tests.support.server import Server


@pytest.fixture(scope="session")
def shipped():
    with Server("--pipelines", SHIPPED, "--reveal-constants") as server:
        yield server


@pytest.fixture(scope="session")
def chromium():
    driver = shutil.which("chromedriver")
    assert driver, "these tests need Chromium and chromedriver"
    options = webdriver.ChromeOptions()
    for flag in (
        "headless=new",
        "no-sandbox",
        "disable-dev-shm-usage",
        "disable-background-networking",
        "hide-scrollbars",
    ):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser
