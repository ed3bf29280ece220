"""A component on two clusters, a change that a check stops at the canary, and one that passes."""

import json

import yaml

from argosy.core.apikinds import CONFIG_MAP, SECRET
from argosy.core.objects import Obj, dig, encode_data, ref_of
from argosy.fleet.clusters.model import TargetCluster
from argosy.fleet.components.model import FleetComponent
from argosy.sandbox.demo.stage import Stage, Tip, demo_file
from argosy.sandbox.git import Repository
from argosy.sandbox.ports import LOOPBACK
from argosy.sandbox.tokens import request_token

# Argo CD tells clusters apart by their addresses. So the demo needs no more API servers, and leaves
# those of `--clusters` to the user.
_HOSTS = {"canary": LOOPBACK, "main": "localhost"}
_FIRST, _UNFINISHED, _SECOND, _BROKEN = "v1.0.0", "v1.0.1", "v1.1.0", "v2.0.0"


async def roll_out(stage: Stage) -> list[Tip]:
    chart = stage.git.repository("banner")
    if not chart.git("tag"):
        _publish(chart)
    stage.report("Registering the hub twice, to stand in for a fleet of two clusters")
    registered = [await stage.hub.apply(obj) for ring in _HOSTS for obj in _cluster(stage, ring)]
    await stage.until_ready(*(ref_of(obj) for obj in registered if obj["kind"] == "TargetCluster"))
    if await stage.hub.get(FleetComponent.api_kind().ref("banner", "argocd")) is None:
        await _release_versions(stage, chart)
    broken = json.dumps({"spec": {"source": {"targetRevision": _BROKEN}}})
    return [
        Tip("See the fleet", ["argosy fleet status"]),
        Tip(
            "Release a broken version; it stops at the canary, and is rolled back",
            [
                f"kubectl -n argocd patch fleetcomponent banner --type merge -p '{broken}'",
                f"argosy fleet status banner --wait --revision {_BROKEN} || echo 'Not promoted'",
            ],
        ),
    ]


async def _release_versions(stage: Stage, chart: Repository) -> None:
    hub = _hub_in(yaml.safe_load(stage.folder.kubeconfig.read_text()))
    await stage.apply(demo_file("checker.yaml"))
    token = encode_data({"token": await request_token(stage.hub, "argocd", "banner-check")})
    data = token | {"ca.crt": hub["certificate-authority-data"]}
    await stage.hub.apply(SECRET.new("banner-check", "argocd", data=data))
    for version in (_FIRST, _UNFINISHED, _SECOND):
        component = demo_file("fleet.yaml", repo_url=chart.url, version=version, hub_url=hub["server"])
        if version == _UNFINISHED:
            stage.report(f"Rolling out {version}, which Argo CD calls Healthy but which fails a check")
            await stage.until("rolled back", _is_rolled_back, *await stage.apply(component))
        else:
            stage.report(f"Rolling out {version} of a component: first to the canary, then to the rest")
            await stage.until_ready(*await stage.apply(component))


def _is_rolled_back(component: Obj | None) -> bool:
    return bool(dig(component, "status", "phase") == "RolledBack")


def _hub_in(kubeconfig: Obj) -> Obj:
    hub: Obj = next(entry["cluster"] for entry in kubeconfig["clusters"] if entry["name"] == "hub")
    return hub


def _publish(chart: Repository) -> None:
    texts = {
        _FIRST: "Hello",
        _UNFINISHED: "TODO",
        _SECOND: "Welcome",
        _BROKEN: '{{ required "set a text" .Values.text }}',
    }
    for version, text in texts.items():
        banner = CONFIG_MAP.new("banner", data={"text": f"{text} from {{{{ .Values.cluster }}}}"})
        files = {
            "Chart.yaml": yaml.safe_dump({"apiVersion": "v2", "name": "banner", "version": version}),
            "templates/banner.yaml": yaml.safe_dump(banner, width=200),
        }
        chart.commit(files, f"Release {version}")
        chart.git("tag", version)


def _cluster(stage: Stage, ring: str) -> list[Obj]:
    name = f"demo-{ring}"
    kubeconfig = yaml.safe_load(stage.folder.kubeconfig.read_text()) | {"current-context": "hub"}
    hub = _hub_in(kubeconfig)
    hub |= {"server": hub["server"].replace(LOOPBACK, _HOSTS[ring]), "tls-server-name": "kubernetes"}
    spec = {"bootstrap": {"kubeconfigSecretRef": {"name": f"{name}-kubeconfig", "key": "value"}}}
    return [
        SECRET.new(f"{name}-kubeconfig", "argocd", data=encode_data({"value": yaml.safe_dump(kubeconfig)})),
        TargetCluster.api_kind().new(name, "argocd", labels={"env": "demo", "ring": ring}, spec=spec),
    ]
