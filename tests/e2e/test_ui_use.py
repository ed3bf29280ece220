"""Search, keys, links and themes in Chromium, on a made-up platform that is too large for one screen."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium, tab
from tests.ui.scene import Fixed, platform, served


@pytest.fixture(scope="module")
def reading():
    return platform(clusters=70, components=3, teams=130)


@pytest.fixture(scope="module")
def hub(reading):
    return Fixed(reading)


@pytest.fixture(scope="module")
def only_tab(hub):
    with chromium() as browser, served(hub) as url, tab(browser, url) as page:
        yield page


@pytest.fixture
def page(only_tab, hub, reading):
    hub.show(reading)
    only_tab.goto(only_tab.url.partition("#")[0])
    expect(only_tab.locator("#freshness")).to_have_text("Live")
    return only_tab


def test_the_keyboard_reaches_a_cells_values_and_the_address_brings_them_back(page):
    page.keyboard.press("2")
    page.locator('.matrix [tabindex="0"]').focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("aside h2")).to_have_text("mesh on us-east-01")
    page.reload()
    expect(page.locator(".values tr", has_text="proxy.replicas")).to_contain_text("1canaryover aws")
    link = page.get_by_role("link", name="Open in Argo CD").get_attribute("href")
    assert link.startswith("https://argocd.example.com/applications/argocd/mesh-us-east-01")
    page.keyboard.press("Escape")
    expect(page.locator("aside")).to_be_hidden()
    expect(page.get_by_role("link", name="mesh on us-east-01: Healthy at 1.9.0")).to_be_focused()
    expect(page.locator('.matrix [tabindex="0"]')).to_have_count(1)


def test_search_picks_rows_and_columns_and_is_part_of_the_address(page):
    page.get_by_role("link", name="Fleet", exact=True).click()
    page.keyboard.press("/")
    page.keyboard.type("ring=canary mesh")
    expect(page.locator("h1")).to_contain_text("3 clusters × 1 component")  # noqa: RUF001
    page.reload()
    expect(page.locator(".matrix tbody strong")).to_have_text(["ap-south-01", "eu-west-01", "us-east-01"])
    page.get_by_role("searchbox").fill("failed")
    expect(page.locator(".matrix tbody strong")).to_have_text(["us-east-01"])
    page.get_by_role("searchbox").fill("<b>none</b>")
    expect(page.locator("main")).to_have_text("Nothing matches the search")


def test_a_long_list_grows_as_it_is_scrolled_and_is_searched_whole(page):
    page.keyboard.press("4")
    rows = page.locator(".teams tbody tr")
    expect(rows).to_have_count(40)
    page.locator(".more").scroll_into_view_if_needed()
    expect(rows).to_have_count(80)
    page.get_by_role("searchbox").fill("support-9")
    expect(rows).to_have_count(1)


def test_an_update_keeps_the_focus(page, hub, reading):
    page.keyboard.press("2")
    cell = page.get_by_role("link", name="ingress on us-east-01")
    cell.focus()
    hub.show(
        replace(reading, resources=[obj for obj in reading.resources if obj["metadata"]["name"] != "mesh"])
    )
    expect(page.locator("h1")).to_contain_text("2 components")
    expect(cell).to_be_focused()


def test_states_differ_in_shape_and_not_only_in_colour(page):
    page.keyboard.press("2")
    expect(page.locator(".legend .badge")).to_have_count(4)
    shapes = page.locator(".legend .badge").evaluate_all(
        "badges => badges.map(badge => getComputedStyle(badge, '::before').maskImage)"
    )
    assert len(set(shapes) - {"none"}) == 4


def test_the_theme_follows_the_system_until_it_is_chosen(page):
    light, dark = "rgb(245, 246, 248)", "rgb(14, 18, 23)"
    body = page.locator("body")
    expect(body).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", dark)
    page.keyboard.press("t")
    page.reload()
    expect(body).to_have_css("background-color", light)
