"""Debian's Chromium, headless and without a network. Run this with the system's Python."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from selenium import webdriver  # type: ignore[import-not-found]

PATIENCE_SECONDS = 60

# Two frames after the last part has come, charts have their width and are drawn.
WHEN_SETTLED = """
const done = arguments[0];
const frame = () => new Promise(requestAnimationFrame);
(async () => {
  do { await frame(); await frame(); } while (document.querySelector("[aria-busy]"));
  await frame();
  done(performance.now());
})();
"""


class Browser:
    def __init__(self) -> None:
        options = webdriver.ChromeOptions()
        for flag in (
            "--headless",
            "--no-sandbox",  # Containers have no user namespaces; the pages are our own.
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
        service = webdriver.chrome.service.Service("/usr/bin/chromedriver")
        self.driver = webdriver.Chrome(service=service, options=options)
        self.driver.set_script_timeout(PATIENCE_SECONDS)
        self.emulate()

    def emulate(self, width: int = 1280, theme: str = "light") -> None:
        screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        scheme = {"name": "prefers-color-scheme", "value": theme}
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})

    def settle(self) -> float:
        """Waits until the page is whole, and gives the seconds since it was opened."""
        return float(self.driver.execute_async_script(WHEN_SETTLED)) / 1000

    def open(self, folder: Path, route: str = "") -> float:
        self.driver.get("about:blank")
        self.driver.get(f"{(folder / 'index.html').resolve().as_uri()}#/{route}")
        return self.settle()

    def evaluate(self, expression: str, *arguments: Any) -> Any:
        return self.driver.execute_script(f"return {expression}", *arguments)

    def texts(self, selector: str) -> list[str]:
        script = "[...document.querySelectorAll(arguments[0])].map((each) => each.textContent)"
        return list(self.evaluate(script, selector))

    def element(self, selector: str) -> Any:
        return self.driver.find_element("css selector", selector)

    def wait_for(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(self.driver.current_url)
        self.settle()

    def follow(self, selector: str) -> None:
        """Clicks a link to another page."""
        self.evaluate("document.querySelector('main > *').classList.add('left')")
        self.element(selector).click()
        self.wait_for(lambda: not self.texts(".left"))

    def route(self) -> str:
        return str(self.evaluate("location.hash")).removeprefix("#/")

    def complaints(self) -> list[str]:
        """What the console has logged since the last call: exceptions, and failed requests."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def close(self) -> None:
        self.driver.quit()
