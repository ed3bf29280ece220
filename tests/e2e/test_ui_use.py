"""Search, keys, links and themes in Chromium, on a made-up platform that is too large for one screen."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from argosy.core.findings import failure, warning
from argosy.core.merging import deep_merge
from argosy.core.plan import Plan
from tests.support.browser import check_accessibility, chromium, tab
from tests.support.ui import go_to
from tests.ui.scene import Fixed, platform, resource, served


@pytest.fixture(scope="module")
def reading():
    return platform(clusters=70, components=5, teams=130)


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
    only_tab.set_viewport_size({"width": 1360, "height": 820})
    only_tab.goto(only_tab.url.partition("#")[0])
    expect(only_tab.locator("#freshness")).to_have_text("Live")
    return only_tab


def test_the_keyboard_reaches_a_cells_values_and_the_address_brings_them_back(page):
    page.keyboard.press("2")
    page.locator('.matrix [tabindex="0"]').focus()
    for key in (*["ArrowDown"] * 3, *["ArrowRight"] * 2, "Enter"):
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


@pytest.mark.parametrize(
    ("view", "words", "found"),
    [
        ("Overview", "Rolled back", ["argocd/dns"]),
        ("Overview", "1.16.0", ["argocd/dns"]),
        ("Overview", "Unreachable", ["argocd/eu-north-07"]),
        ("Overview", "payments@example.com", ["payments"]),
        ("Fleet", "Rolled back", ["eu-west-01"]),
        ("Fleet", "unreachable", ["eu-north-07"]),
        ("Fleet", "ring=can", []),
        ("Fleet", "ring=canary cloud=gcp", ["eu-west-01"]),
        ("Fleet", "eu-north-07 healthy", []),
        ("Fleet", "(.*", []),
        ("Instances", "remote", ["edge/main"]),
        ("Instances", "stable 3.1", ["data-cd/main"]),
        ("Teams", "Degraded", ["payments"]),
        ("Teams", "deadline", ["payments"]),
        ("Teams", "Healthy support-16", ["support-16"]),
    ],
)
def test_a_search_finds_what_is_on_the_screen(page, view, words, found):
    go_to(page, view)
    page.get_by_role("searchbox").fill(words)
    names = ".problems .subject a:not(.out), tbody th strong, article h2"
    expect(page.locator(names)).to_have_text(found)


def test_an_instance_that_is_held_back_from_its_channel_says_so_and_why(page, hub, reading):
    why = "plugin sops needs an older Argo CD"
    status = {"version": "v3.1.9", "channel": "stable", "channelVersion": "v3.4.3", "heldBack": [why]}
    plan = Plan(status=status, findings=[warning((), why, "update it")])
    late = resource("ArgoCDInstance", "main", "late", plan=plan)
    hub.show(replace(reading, resources=[*reading.resources, late]))
    go_to(page, "Instances")
    page.get_by_role("searchbox").fill("held back")
    expect(page.locator("article h2")).to_have_text(["late/main"])
    expect(page.locator('article .badge[data-look="held"]')).to_have_text("Held back from v3.4.3")
    expect(page.locator("article .cause")).to_contain_text(why)


def test_helms_command_line_does_not_bury_the_cause(page, hub, reading):
    cause = f"`helm template . {'--set a=b ' * 40}` failed: set a text"
    app = resource("XArgoApp", "loud", plan=Plan(findings=[failure((), cause, "fix it", "ComparisonError")]))
    hub.show(replace(reading, resources=[*reading.resources, app]))
    shown = page.locator(".cause", has_text="set a text")
    assert shown.bounding_box()["height"] < 30


def test_a_word_on_a_card_picks_that_component(page):
    go_to(page, "Fleet")
    page.get_by_role("searchbox").fill("awaits approval")
    expect(page.locator(".matrix thead a")).to_have_text(["monitoring"])


def test_healthy_does_not_find_unhealthy_and_a_cell_is_found_by_what_argo_cd_says(page, hub, reading):
    def lost(obj):
        is_chosen = obj["metadata"]["name"].startswith("cert-manager-us-west-02-")
        return deep_merge(obj, {"status": {"health": {"status": "Missing"}}}) if is_chosen else obj

    hub.show(replace(reading, others=[*map(lost, reading.others)]))
    go_to(page, "Fleet")
    for words, found in (
        ("Missing", ["us-west-02"]),
        ("unhealthy", ["us-west-02"]),
        ("us-west-02 healthy", []),
    ):
        page.get_by_role("searchbox").fill(f"cert-manager {words}")
        expect(page.locator(".matrix tbody strong")).to_have_text(found)


@pytest.mark.parametrize("width", [1360, 390])
def test_a_long_name_stays_in_its_place(page, hub, reading, width):
    name = "a-long-name-of-a-cluster." * 9 + "example"
    hub.show(replace(reading, resources=[*reading.resources, resource("TargetCluster", name, "argocd")]))
    page.set_viewport_size({"width": width, "height": 820})
    go_to(page, "Fleet")
    page.get_by_role("searchbox").fill("long")
    head = page.get_by_role("rowheader", name=name)
    assert head.evaluate("head => head.scrollWidth <= head.clientWidth && head.clientWidth < innerWidth / 2")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_many_components_are_drawn_in_parts(page, hub, reading):
    apps = [resource("FleetComponent", f"app.shop-{number}", "argocd") for number in range(45)]
    hub.show(replace(reading, resources=[*reading.resources, *apps]))
    go_to(page, "Fleet")
    expect(page.locator(".matrix thead a")).to_have_count(40)
    page.get_by_role("button", name="Show more components (10 left)").click()
    expect(page.locator(".matrix thead a")).to_have_count(50)


@pytest.mark.parametrize("address", ["overview", "fleet?q=canary", "instances", "teams?q=payments"])
def test_a_narrow_page_is_accessible(page, address):
    page.set_viewport_size({"width": 390, "height": 820})
    page.evaluate("address => location.hash = address", f"#/{address}")
    expect(page.locator("#tabs [aria-current]")).to_have_attribute("href", f"#/{address.partition('?')[0]}")
    check_accessibility(page)


def test_a_long_list_grows_as_it_is_scrolled_and_is_searched_whole(page):
    page.keyboard.press("4")
    rows = page.locator(".teams tbody th")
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
    expect(page.locator("h1")).to_contain_text("4 components")
    expect(cell).to_be_focused()


def test_states_differ_in_shape_and_not_only_in_colour(page):
    page.keyboard.press("2")
    expect(page.locator(".legend .badge")).to_have_count(6)
    shapes = page.locator(".legend .badge").evaluate_all(
        "badges => badges.map(badge => getComputedStyle(badge, '::before').maskImage)"
    )
    assert len(set(shapes) - {"none"}) == 5  # Failed and Rolled back are both failures.


def test_the_theme_follows_the_system_until_it_is_chosen(page):
    light, dark = "rgb(245, 246, 248)", "rgb(14, 18, 23)"
    body = page.locator("body")
    expect(body).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", dark)
    page.keyboard.press("t")
    page.reload()
    expect(body).to_have_css("background-color", light)
