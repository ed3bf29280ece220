"""Which labels and annotations of a team's resource reach what is made from it."""

from collections.abc import Iterator

from argosy.argocd.settings_keys import CM
from argosy.argocd.tracking import (
    CHART_TRACKING_LABEL,
    DEFAULT_TRACKING_LABEL,
)
from argosy.core.apikinds import CONFIG_MAP
from argosy.core.findings import Finding, error, warning
from argosy.core.marks import OWNER_LABEL
from argosy.core.model import Resource
from argosy.core.objects import Obj, dig
from argosy.core.world import World
from argosy.platform.model import TenancyRules, matches
from argosy.tenancy.model import APPLICATION_SETTINGS, TEAM

NAME_LABEL = "kubernetes.io/metadata.name"

# Tools put these on the resource to know it as theirs. On a child, they would claim and prune that too.
_TRACKING_LABELS = (DEFAULT_TRACKING_LABEL, CHART_TRACKING_LABEL, OWNER_LABEL, "argosy.dev/blueprint", TEAM)
_NEVER_COPIED = (
    "argocd.argoproj.io/*",
    "argosy.dev/*",
    "kubectl.kubernetes.io/*",
    "meta.helm.sh/*",
    "*.toolkit.fluxcd.io/*",
    NAME_LABEL,
)


def written_labels(labels: dict[str, str], rules: TenancyRules, world: World) -> dict[str, str]:
    """The labels that the team wrote: all but those by which Argo CD or Argosy track the resource."""
    written = {key: value for key, value in labels.items() if key not in _TRACKING_LABELS}
    if written:
        written.pop(world.shared(_tracking_label, rules.instance_namespace, str), None)
    return written


def _tracking_label(world: World, namespace: str) -> str:
    """A shared reading, or each edit of argocd-cm would plan every team again."""
    return str(
        dig(world.get(CONFIG_MAP.ref(CM, namespace)), "data", "application.instanceLabelKey", default="")
    )


def copied_labels(resource: Resource, rules: TenancyRules, world: World) -> dict[str, str]:
    return _copied(written_labels(resource.metadata.labels, rules, world))


def namespace_labels(resource: Resource, rules: TenancyRules, world: World) -> dict[str, str]:
    return copied_labels(resource, rules, world) | rules.namespace_labels


def namespace_annotations(resource: Resource) -> dict[str, str]:
    return _copied(resource.metadata.annotations)


def application_annotations(resource: Resource) -> dict[str, str]:
    annotations = resource.metadata.annotations
    return _copied(annotations) | {
        key: annotations[key] for key in APPLICATION_SETTINGS if key in annotations
    }


def _copied(entries: dict[str, str]) -> dict[str, str]:
    return {key: value for key, value in entries.items() if not matches(key, _NEVER_COPIED)}


def denied_labels(name: str, labels: dict[str, str], rules: TenancyRules) -> dict[str, str]:
    """Those of a Namespace's labels that the Platform forbids, each with its rule."""
    denied = {key: "deniedLabels" for key in labels if matches(key, rules.denied_labels)}
    return dict.fromkeys(ingress_labels(name, labels, rules), "allowIngressFrom") | denied


def ingress_labels(name: str, labels: dict[str, str], rules: TenancyRules) -> list[str]:
    """The labels by which a namespace would pass for one that may connect to every team."""
    named = {NAME_LABEL: name} | rules.namespace_labels
    return [
        requirement.key
        for selector in (allowed.selector for allowed in rules.allow_ingress_from)
        if selector.matches(labels | named) and not selector.matches(named)
        for requirement in selector.requirements
        if requirement.key in labels
    ]


def denied_annotations(annotations: dict[str, str], rules: TenancyRules) -> list[str]:
    return [key for key in _copied(annotations) if matches(key, rules.denied_annotations)]


def check_namespace_metadata(resource: Resource, rules: TenancyRules, world: World) -> Iterator[Finding]:
    labels = written_labels(resource.metadata.labels, rules, world)
    for key, rule in denied_labels(resource.name, labels, rules).items():
        remedy = "use spec.managedBy" if key.endswith("/managed-by") else "remove it"
        yield error(("metadata", "labels", key), f"is reserved by the Platform's {rule}", remedy, "Forbidden")
    for key, value in rules.namespace_labels.items():
        if labels.get(key, value) != value and not matches(key, rules.denied_labels):
            problem = f'has no effect, since the Platform\'s namespaceLabels set it to "{value}"'
            yield warning(("metadata", "labels", key), problem, "remove it")
    for key in denied_annotations(resource.metadata.annotations, rules):
        problem = "is reserved by the Platform's deniedAnnotations"
        yield error(("metadata", "annotations", key), problem, "remove it", "Forbidden")


def cluster_scoped_error(resource: Resource, remedy: str) -> Finding:
    return error("metadata.namespace", f"is set, but an {resource.kind} is cluster-scoped", remedy)


def was_copied(block: str, key: str, resource: Obj, child: Obj) -> bool:
    """Whether the child's entry in `labels` or `annotations` came from the resource."""
    same = dig(child, "metadata", block, key) == dig(resource, "metadata", block, key)
    return same and not matches(key, _NEVER_COPIED)
