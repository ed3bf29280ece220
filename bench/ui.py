"""The web page on a real API server that holds a large platform, with two rollouts under way."""

import time

from argosy.core.apikinds import APPLICATION, APPLICATION_SET, NAMESPACE, RESOURCE_QUOTA
from argosy.core.objects import api_kind_of, ref_of
from bench import load
from bench.results import Result
from tests.support.browser import chromium, tab
from tests.support.ui import argosy_ui
from tests.ui.scene import Fixed, platform, served

_COMPONENTS = 20
_VALUES = {"features": {f"feature{number}": {"enabled": True, "weight": number} for number in range(50)}}
_ACTIONS = {
    "open the fleet": "#/fleet",
    "search the fleet": "#/fleet?q=ring%3Dmain",
    "open a component": "#/fleet?hub=hub&namespace=argocd&component=mesh",
    "open the teams": "#/teams",
}
# From the change of address to the frame that shows it.
_TIME_TO_DRAW = """address => new Promise(done => {
    const started = performance.now();
    const drawn = () => done(performance.now() - started);
    addEventListener("hashchange", () => requestAnimationFrame(() => setTimeout(drawn)), {once: true});
    location.hash = address;
})"""


def measure(size):
    reading = platform(size // 2, _COMPONENTS, size, more_values=_VALUES)
    objects = [*reading.resources, *reading.others]
    with load.bare_sandbox(operator=False, audit=False) as sandbox, chromium() as browser:
        hub = sandbox.hub
        _store(hub, objects)
        started = time.monotonic()
        for api_kind in {api_kind_of(obj) for obj in objects}:
            hub.list(api_kind)
        listing = time.monotonic() - started
        started = time.monotonic()
        with argosy_ui(hub.kubeconfig) as url, tab(browser, f"{url}#/fleet") as page:
            page.wait_for_selector(".matrix .cell")
            first = time.monotonic() - started
            large = _times_to_draw(page)
        # Enough rows to fill the screen, so that only the size of the whole differs.
        with served(Fixed(platform(25, _COMPONENTS, 25))) as url, tab(browser, url) as page:
            page.wait_for_selector(".tile")
            small = _times_to_draw(page)
    target = "under 3x a plain list of the same objects"
    yield Result("Page: start to first matrix", first, listing, "s", target, first < 3 * listing)
    for action in _ACTIONS:
        met = large[action] < 3 * small[action]
        yield Result(
            f"Page: {action}", large[action], small[action], "ms", "under 3x 25 clusters and teams", met
        )


def _times_to_draw(page):
    """The median of five, each from the overview."""
    times = {}
    for action, address in _ACTIONS.items():
        rounds = [[page.evaluate(_TIME_TO_DRAW, to) for to in ("#/overview", address)][1] for _ in range(5)]
        times[action] = sorted(rounds)[2]
    return times


def _store(hub, objects):
    async def store(obj):
        obj["metadata"].pop("ownerReferences", None)
        stored = await hub.client.create(obj)
        if api_kind_of(obj) not in (APPLICATION, APPLICATION_SET, RESOURCE_QUOTA):
            await hub.client.update(stored | {"status": obj["status"]}, subresource="status")

    namespaces = {ref_of(obj).namespace for obj in objects} - {""}
    load.apply_groups(hub, [[NAMESPACE.new(name)] for name in namespaces])
    load.concurrently(hub, store, objects)
