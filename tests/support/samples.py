"""Many resources of each kind, for the test and the benchmark of growth. A new kind needs a line here."""

from collections.abc import Callable
from typing import NamedTuple

from argosy.argocd.workloads import REPO_SERVER
from argosy.core.apikinds import CLUSTER_ROLE, NAMESPACE
from argosy.core.marks import AGGREGATE_TO_OPERATOR
from argosy.core.objects import ApiKind, labels_of
from tests.support import fleet, settings
from tests.support.instances import instance
from tests.support.teams import team, xargoapp, xnamespace

GROUP = "growth.example.com"
WIDGET = ApiKind(f"{GROUP}/v1", "Widget")
# Nothing listens there.
_SERVER = "https://127.0.0.1:1"
_PLUGINS_PER_ARGOCD = 2


class Sample(NamedTuple):
    make: Callable
    """Given a number and an edition, 1 or 2: a resource, and then what it alone needs."""
    beside: tuple = ()
    """What all need."""
    share: float = 1
    """How many of them there are for each team, in the benchmark."""
    few: int = 5
    """How many the quick test starts with."""
    edit_concerns_all: bool = False


def _blueprint(name, kind, edition):
    schema = {"type": "object", "properties": {"edition": {"type": "integer", "default": 1}}}
    metadata = {"name": "${metadata.name}", "namespace": "${metadata.namespace}"}
    data = {"text": f"{edition} and ${{spec.edition}}"}
    spec = {
        "defines": {"group": GROUP, "kind": kind, "scope": "Namespaced", "schema": schema},
        "resources": [
            {"template": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}}
        ],
    }
    return settings.resource("Blueprint", name, spec, None)


def _platform(number, edition):
    """There is only one. What grows is the number of teams that it governs."""
    tenancy = {"defaultSize": ("small", "medium")[edition - 1]}
    return [
        settings.resource("Platform", "default", {"tenancy": tenancy}, None),
        xnamespace(f"team-{number}"),
    ]


def _team(number, edition):
    name = f"team-{number}"
    rules = {"names": [f"{name}-*"], "roles": {f"group-{edition}": "edit"}, "budget": {"cpu": "10"}}
    owner = {"team": name}
    return [
        team(name, email="team@example.com", **rules),
        xnamespace(f"{name}-a", owner=owner),
        xargoapp(f"{name}-a"),
    ]


def _instance(number, edition):
    return [
        instance(f"argocd-{number}", server={"args": [f"--loglevel={('info', 'warn')[edition - 1]}"]}),
        NAMESPACE.new(f"argocd-{number}"),
    ]


def _config(number, edition):
    name = f"robot-{number}"
    accounts, rbac = {name: {"enabled": edition == 1}}, {"groups": {name: "readonly"}}
    return [settings.config(name, accounts=accounts, rbac=rbac)]


def _health_check(number, edition):
    lua = f'return {{status = "Healthy", message = "{number} {edition}"}}'
    return [settings.health_check(f"check-{number}", kind=f"Kind{number}", lua=lua)]


def _repository(number, edition):
    url = f"{_SERVER}/{number}.git"
    return [settings.repository(url, f"repo-{number}", auth=settings.basic(), depth=edition, probe=False)]


def _credentials(number, edition):
    return [settings.credentials(f"{_SERVER}/{number}-{edition}/", f"org-{number}")]


def _plugin(number, edition):
    """The plugins of one Argo CD share a Pod, so what grows is the number of those."""
    namespace = f"argocd-{number // _PLUGINS_PER_ARGOCD}"
    obj = settings.plugin(f"plugin-{number}", namespace, generate={"command": ["echo", str(edition)]})
    return [obj, NAMESPACE.new(namespace), *repo_server(namespace)]


def repo_server(namespace):
    """With argocd-cm, as much of someone else's Argo CD as an API server takes and no Pod needs."""
    argocd_cm, *others = settings.standard_install(namespace=namespace)
    (deployment,) = (obj for obj in others if labels_of(obj) == REPO_SERVER.labels)
    pod = deployment["spec"]["template"]["spec"]
    pod["initContainers"][0]["image"] = pod["containers"][0]["image"]
    pod["volumes"] = [{"name": name, "emptyDir": {}} for name in ("sockets", "bin")]
    deployment["spec"]["template"]["metadata"] = {"labels": REPO_SERVER.selector}
    deployment["spec"]["replicas"] = 0
    return [argocd_cm, deployment]


def _target_cluster(number, edition):
    spec = {"server": f"{_SERVER}/{number}-{edition}", "auth": {"bearer": {"tokenSecretRef": settings.ref()}}}
    return [settings.resource("TargetCluster", f"cluster-{number}", spec)]


def _discovery(number, edition):
    spec = {"secrets": {"matchLabels": {"pool": f"{number}-{edition}"}}}
    return [settings.resource("ClusterDiscovery", f"pool-{number}", spec)]


def _component(number, edition):
    source = fleet.CHART | {"targetRevision": f"{edition}.0.0"}
    return [fleet.component(f"component-{number}", source=source, destination={"namespace": f"c-{number}"})]


def _policy(number, edition):
    name = f"policy-{number}"
    return [
        settings.resource("RolloutPolicy", name, {"waves": [{"name": "all"}], "maxFailures": edition}),
        fleet.component(f"user-{number}", rolloutPolicy=name, destination={"namespace": f"u-{number}"}),
    ]


def _window(number, edition):
    spec = {"allow": [{"schedule": "0 9 * * 1-4", "duration": f"{edition}h"}]}
    return [settings.resource("ChangeWindow", f"window-{number}", spec)]


def _action(number, edition):
    """It cannot be changed, so its edition is a label."""
    name = f"steered-{number}"
    spec = {"component": name, "action": "Release", "cluster": "a", "by": {"user": "admin"}}
    action = settings.resource("RolloutAction", name, spec)
    action["metadata"]["labels"] = {"edition": str(edition)}
    return [action, fleet.component(name, destination={"namespace": name})]


_ARGOCD = (instance("argocd"), settings.secret(password="a-password"))
_RIGHTS = CLUSTER_ROLE.new(
    "growth",
    labels={AGGREGATE_TO_OPERATOR: "true"},
    rules=[{"apiGroups": [GROUP], "resources": ["*"], "verbs": ["get", "list", "watch", "patch"]}],
)

SAMPLES = {
    "Platform": Sample(_platform, share=0.2, edit_concerns_all=True),
    "ArgoCDInstance": Sample(_instance, share=0.04, few=1),
    "ArgoCDConfig": Sample(_config, _ARGOCD, 0.3),
    "CustomHealthCheck": Sample(_health_check, _ARGOCD, 0.3),
    "Repository": Sample(_repository, _ARGOCD, 0.3),
    "RepositoryCredentials": Sample(_credentials, _ARGOCD, 0.3),
    "ConfigManagementPlugin": Sample(_plugin, share=0.1, few=_PLUGINS_PER_ARGOCD),
    "Team": Sample(_team, share=0.1),
    "XNamespace": Sample(
        lambda n, edition: [xnamespace(f"team-{n}", {f"group-{edition}": "edit"})], share=0.2
    ),
    "XArgoApp": Sample(
        lambda n, edition: [
            xargoapp(f"team-{n}", roles={f"group-{edition}": "edit"}),
            xnamespace(f"team-{n}"),
        ],
        share=0.2,
    ),
    "TargetCluster": Sample(_target_cluster, _ARGOCD, 0.3),
    "ClusterDiscovery": Sample(_discovery, _ARGOCD, 0.3),
    "FleetComponent": Sample(_component, (fleet.fleet_project(), *map(fleet.registered, "abc")), 0.2),
    "RolloutPolicy": Sample(_policy, (fleet.fleet_project(), *map(fleet.registered, "abc")), 0.1),
    "ChangeWindow": Sample(_window, tuple(map(fleet.registered, "abc")), 0.05),
    "RolloutAction": Sample(_action, (fleet.fleet_project(), *map(fleet.registered, "abc")), 0.1),
    "Blueprint": Sample(
        lambda n, edition: [_blueprint(f"kind-{n}", f"Kind{n}", edition)], (_RIGHTS,), 0.05, few=2
    ),
    WIDGET.kind: Sample(
        lambda n, edition: [WIDGET.new(f"widget-{n}", "argocd", spec={"edition": edition})],
        (_RIGHTS, _blueprint("widget", WIDGET.kind, 1)),
        0.3,
    ),
}
