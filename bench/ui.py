"""The web page on a large made-up platform, with four rollouts under way."""

import time
from dataclasses import replace

import msgspec

from argosy.core.apikinds import APPLICATION
from argosy.core.merging import deep_merge
from argosy.core.objects import ref_of
from bench import load
from bench.results import Result
from tests.support.browser import chromium, tab
from tests.support.ui import argosy_ui
from tests.ui.scene import Fixed, platform, served

_COMPONENTS = 20
_VALUES = {"features": {f"feature{number}": {"enabled": True, "weight": number} for number in range(50)}}
_OBJECTS_OF_A_CHART = [
    *(("", kind) for kind in ("ConfigMap", "Secret", "Service", "ServiceAccount")),
    *(("rbac.authorization.k8s.io", kind) for kind in ("Role", "RoleBinding")),
    ("apps", "Deployment"),
    ("policy", "PodDisruptionBudget"),
]
_ACTIONS = {
    "open the fleet": "#/fleet",
    "search the fleet": "#/fleet?q=healthy",
    "open a component": "#/fleet?hub=hub&namespace=argocd&component=mesh",
    "open the teams": "#/teams",
}
_GO_AND_DRAW = """address => new Promise(drawn => {
    addEventListener("hashchange", () => requestAnimationFrame(() => setTimeout(drawn)), {once: true});
    location.hash = address;
})"""


def measure(size):
    yield from _start(size // 2)
    yield from _work(size)


def _start(clusters):
    """On a real API server. No operator and no Argo CD run: the objects are those that they would leave."""
    reading = platform(clusters, _COMPONENTS, 0)
    fleet = [obj for obj in (*reading.resources, *reading.others) if obj["kind"] != "ArgoCDInstance"]
    with load.bare_sandbox(operator=False, audit=False) as sandbox, chromium() as browser:
        hub = sandbox.hub
        load.concurrently(hub, lambda obj: _store(hub.client, obj), fleet)
        started = time.monotonic()
        listed = len(hub.run(hub.client.list(APPLICATION)))
        plain_list = time.monotonic() - started
        with browser.new_page() as page:
            started = time.monotonic()
            with argosy_ui(hub.kubeconfig) as url:
                page.goto(f"{url}#/fleet")
                page.wait_for_selector(".matrix tbody tr")
                first_view = time.monotonic() - started
                page.wait_for_selector('.cell[data-state="Healthy"]', timeout=0)
                filled_in = time.monotonic() - started
    target = f"at most 0.25x a plain list of {listed} Applications"
    work = "Page: from the command's start to the first view"
    yield Result(work, first_view, plain_list, "s", target, first_view <= plain_list / 4)
    yield Result("Page: until the cells have filled in", filled_in, plain_list, "s")


async def _store(client, obj):
    metadata = {key: obj["metadata"].get(key) for key in ("name", "namespace", "labels", "annotations")}
    status = _synced(obj) if obj["kind"] == APPLICATION.kind else obj.get("status", {})
    await client.create(obj | {"metadata": metadata, "status": status})
    if "conditions" in status:
        await client.patch(ref_of(obj), {"status": status | {"observedGeneration": 1}}, subresource="status")


def _synced(app):
    """With what Argo CD's controller notes of one sync of a small chart. The simulation leaves that out."""
    source, status = app["spec"]["source"], app["status"]
    name, at = source["chart"], status["reconciledAt"]
    objects = [
        {"group": group, "version": "v1", "kind": kind, "namespace": name, "name": name, "status": "Synced"}
        for group, kind in _OBJECTS_OF_A_CHART
    ]
    applied = [
        each | {"hookPhase": "Running", "syncPhase": "Sync", "message": f"{each['kind']}/{name} created"}
        for each in objects
    ]
    synced = {"revision": source["targetRevision"], "source": source}
    operation = {
        "operation": {"initiatedBy": {"automated": True}, "sync": {"revision": synced["revision"]}},
        "phase": "Succeeded",
        "message": "successfully synced (all tasks run)",
        "startedAt": at,
        "finishedAt": at,
        "syncResult": synced | {"resources": applied},
    }
    history = [synced | {"id": 0, "deployedAt": at}]
    return status | {"resources": objects, "operationState": operation, "history": history}


def _work(size):
    """With no API server."""
    reading = platform(size // 2, _COMPONENTS, size, more_values=_VALUES)
    sent = msgspec.json.encode([*reading.resources, *reading.others])
    decoding = _cpu_milliseconds(lambda: msgspec.json.decode(sent))
    hub = Fixed(replace(reading, resources=[], others=[]))
    first = _cpu_milliseconds(lambda: _answer(hub, reading))
    yield Result("Page: first answer, CPU", first, decoding, "ms", "baseline: decoding the objects' JSON")

    app = next(obj for obj in reading.others if obj["kind"] == "Application")
    changed = deep_merge(app, {"status": {"health": {"status": "Degraded"}}})
    others = [changed if obj is app else obj for obj in reading.others]
    again = _cpu_milliseconds(lambda: _answer(hub, replace(reading, others=others)))
    yield Result(
        "Page: answer after a change, CPU", again, first, "ms", "under 0.5x the first", again < first / 2
    )

    # The baseline has enough rows to fill the screen, so that only the size of the whole differs.
    with chromium() as browser:
        large, small = (_drawn(browser, each) for each in (hub, Fixed(platform(25, _COMPONENTS, 25))))
    for action in _ACTIONS:
        target, met = "under 3x 25 clusters and teams", large[action] < 3 * small[action]
        yield Result(f"Page: {action}, CPU", large[action], small[action], "ms", target, met)


def _answer(hub, reading):
    hub.show(reading)
    return msgspec.json.encode(hub.content().document)


def _cpu_milliseconds(work):
    started = time.process_time()
    work()
    return (time.process_time() - started) * 1000


def _drawn(browser, hub):
    with served(hub) as url, tab(browser, url) as page:
        page.wait_for_selector(".tile")
        return _times_to_draw(page)


def _times_to_draw(page):
    """Milliseconds of the page's own CPU, for script, layout and paint: the median of three."""
    browser = page.context.new_cdp_session(page)
    browser.send("Performance.enable")

    def spent():
        metrics = browser.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime") * 1000

    def time_to(address):
        page.evaluate(_GO_AND_DRAW, "#/overview?q=start")
        before = spent()
        page.evaluate(_GO_AND_DRAW, address)
        return spent() - before

    return {action: sorted(time_to(address) for _ in range(3))[1] for action, address in _ACTIONS.items()}
