"""The explorer in headless Chromium. SCREENSHOTS names a folder for pictures of it."""

import base64
import json
import os
from pathlib import Path

from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from tests.support.server import wait_until

MARKUP = '<img src=x onerror="document.title=1"><b id=injected>'


class Page:
    def __init__(self, browser, url, width=1200, scheme="light"):
        self.browser = browser
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        browser.get("about:blank")
        browser.get(url)
        self.wait()

    def __getitem__(self, name):
        return self.browser.find_element(By.ID, name)

    def js(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def wait(self):
        wait_until(lambda: "Done" in self["status"].text or self["error"].text, "the page has a reply")

    def run(self, body):
        self.browser.execute_script(
            "const [body, status, error, text] = arguments; body.value = text;"
            "status.textContent = error.textContent = ''",
            *(self[name] for name in ("body", "status", "error")),
            body if isinstance(body, str) else json.dumps(body),
        )
        self["body"].send_keys(Keys.CONTROL, Keys.ENTER)
        self.wait()

    def grid(self, group):
        rows = f"[...document.querySelectorAll('#{group} tr')].filter(r => r.querySelector('td'))"
        return self.js(f"{rows}.map(r => [...r.querySelectorAll('td')].map(c => c.textContent))")

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(n => n.textContent)", selector
        )

    def click(self, selector):
        self.browser.find_element(By.CSS_SELECTOR, selector).click()

    def forget_reply(self):
        self.js("document.getElementById('status').textContent = document.getElementById('error').textContent = ''")

    def drop(self, content, name="rows.csv"):
        self.forget_reply()
        self.browser.execute_script(
            """const dataTransfer = new DataTransfer();
            const bytes = Uint8Array.from(atob(arguments[0]), c => c.charCodeAt(0));
            dataTransfer.items.add(new File([bytes], arguments[1]));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));""",
            base64.b64encode(content).decode(),
            name,
        )
        self.wait()

    def step(self, number):
        """Chooses it, and gives the cells of each value by name."""
        self.js("document.getElementById('step').replaceChildren()")
        self.click(f"[data-step='{number}']")
        wait_until(lambda: self["step"].text.startswith(f"Step {number}:"), "the step is shown")
        cells = "[...f.querySelectorAll('td')].map(c => c.textContent)"
        return dict(
            self.js(
                f"[...document.querySelectorAll('#step figure')].map(f => [f.querySelector('b').textContent, {cells}])"
            )
        )

    def selected(self):
        return self.js("(b => b.value.slice(b.selectionStart, b.selectionEnd))(document.getElementById('body'))")

    def screenshot(self, name):
        if "SCREENSHOTS" in os.environ:
            size = self.browser.execute_cdp_cmd("Page.getLayoutMetrics", {})["cssContentSize"]
            whole = {"captureBeyondViewport": True, "clip": size | {"scale": 1}}
            picture = self.browser.execute_cdp_cmd("Page.captureScreenshot", whole)["data"]
            Path(os.environ["SCREENSHOTS"], f"{name}.png").write_bytes(base64.b64decode(picture))
