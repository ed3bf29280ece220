"""Remakes the README's picture from the made-up platform: `make screenshot`."""

from pathlib import Path

from tests.support.browser import chromium, tab
from tests.ui.scene import Fixed, platform, served

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "ui.png"
CELL = "#/fleet?hub=hub&namespace=argocd&component=mesh&cluster=us-east-01"

if __name__ == "__main__":
    with (
        served(Fixed(platform())) as url,
        chromium() as browser,
        tab(browser, url + CELL, viewport={"width": 1440, "height": 760}) as page,
    ):
        page.wait_for_selector(".values")
        page.screenshot(path=PICTURE, animations="disabled")
