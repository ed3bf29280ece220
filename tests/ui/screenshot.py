"""Remakes the README's picture from the made-up platform: `make screenshot`."""

import os
from pathlib import Path

from tests.support.browser import chromium, tab
from tests.support.debian import debian_files
from tests.ui.scene import Fixed, platform, served

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "ui.png"
PANEL = "#/fleet?hub=hub&namespace=argocd&component=monitoring"

if __name__ == "__main__":
    os.environ["XDG_DATA_HOME"] = str(debian_files("fonts-inter") / "usr" / "share")
    with (
        served(Fixed(platform())) as url,
        chromium() as browser,
        tab(browser, url + PANEL, viewport={"width": 1500, "height": 920}, timezone_id="UTC") as page,
    ):
        page.wait_for_selector(".timeline")
        page.screenshot(path=PICTURE, animations="disabled")
