"""The planner of ClusterDiscovery."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from argosy.argocd.cluster_secret import IN_CLUSTER_NAME
from argosy.core.apikinds import SECRET
from argosy.core.fields import DNS_NAME
from argosy.core.findings import Finding, error, warning
from argosy.core.marks import may_take
from argosy.core.names import label_value, unique_name
from argosy.core.objects import (
    ApiKind,
    Obj,
    Ref,
    annotations_of,
    decode_data,
    dig,
    is_deleting,
    labels_of,
    ref_of,
    seniority,
    without_none,
)
from argosy.core.plan import Child, Edit, Plan
from argosy.core.selectors import Selector
from argosy.core.text import counted, some
from argosy.core.world import World
from argosy.fleet.clusters import claims
from argosy.fleet.clusters.access import fingerprint, read_kubeconfig
from argosy.fleet.clusters.departures import departures
from argosy.fleet.clusters.description import describing
from argosy.fleet.clusters.discovery_model import ClusterDiscovery, ClusterDiscoveryStatus
from argosy.fleet.clusters.model import DISCOVERED_BY, MAX_NAME_LENGTH, SOURCE_MISSING, TargetCluster
from argosy.kube.connection import Connection
from argosy.kube.errors import ConfigError
from argosy.platform.model import platform_of

# Cluster API gives a cluster's label to its authorities and its machines' start-up scripts too.
_LOOKS_LIKE_A_KUBECONFIG = re.compile(rb'contexts"?\s*:')
# Parsing each kubeconfig of a large fleet in every plan would take seconds.
_SERVER = re.compile(rb'\bserver"?\s*:\s*"?([^\s",}]+)')
_PLUGIN = re.compile(rb'\b(exec|auth-provider)"?\s*:')
_USER_SUFFIX = "-user-kubeconfig"


@dataclass(frozen=True)
class Source:
    """A Secret that holds a cluster's kubeconfig."""

    secret: Obj
    kubeconfig: bytes
    given_name: str

    @property
    def ref(self) -> Ref:
        return ref_of(self.secret)

    def connection(self, context: str | None) -> Connection | None:
        try:
            return read_kubeconfig(self.kubeconfig.decode(errors="replace"), context)
        except ConfigError:
            return None


def check(discovery: ClusterDiscovery, world: World) -> Iterator[Finding]:
    if platform_of(world).trusts(discovery.namespace):
        return
    untrusted = f"{discovery.namespace} is not among clusterScopedNamespaces"
    if set(discovery.spec.namespaces) - {discovery.namespace}:
        problem = f"names another namespace, and {untrusted}"
        yield error("spec.namespaces", problem, "remove it, to look in its own", "Forbidden")
    kind = _label_kind(discovery)
    if kind and (api := world.api(kind)) and not api.namespaced:
        yield error(
            "spec.labelsFrom", f"names a cluster-scoped kind, and {untrusted}", "remove it", "Forbidden"
        )


def plan(discovery: ClusterDiscovery, world: World) -> Plan:
    result = Plan()
    made = {child["metadata"]["name"]: child for child in world.children_without_status(discovery.ref)}
    sources, left = _sources(discovery, world, result), departures(world, discovery.namespace)
    missing, passed_over = [], []
    for name in sorted(sources.keys() | made.keys()):
        live = made.get(name)
        source = _choose(discovery, name, sources.get(name, []), live, result)
        if live and is_deleting(live):
            result.keep.append(ref_of(live))
        elif live and source is None:
            missing.append(name)
            result.keep.append(ref_of(live))
            result.edits.append(_mark(live, str(_source_of(live))))
        elif source and not live and name in left and _is_same_cluster(discovery, source, left[name]):
            passed_over.append(name)
        elif source:
            _register(discovery, name, source, live, world, result)
    _report(result, missing, passed_over)
    return result


def _sources(discovery: ClusterDiscovery, world: World, result: Plan) -> dict[str, list[Source]]:
    """By the name of the TargetCluster that each would become."""
    spec = discovery.spec
    sources: dict[str, list[Source]] = defaultdict(list)
    empty: dict[str, Ref] = {}
    # A cluster's labels pass from its source to the Secret that registers it.
    selector = Selector((*spec.secrets.selector.requirements, claims.NOT_OF_A_TARGET_CLUSTER))
    for namespace in sorted(set(spec.namespaces)) or [discovery.namespace]:
        secrets = {ref_of(secret).name: secret for secret in world.list(SECRET, namespace, selector)}
        kubeconfigs = {name: decode_data(secret).get(spec.key, b"") for name, secret in secrets.items()}
        for name, secret in secrets.items():
            if _is_for_people(name, kubeconfigs):
                continue
            kubeconfig = kubeconfigs[name]
            given = labels_of(secret).get(spec.name_from_label) if spec.name_from_label else name
            if not given:
                problem = f"{ref_of(secret)} lacks that label, and is passed over"
                result.findings.append(warning("spec.nameFromLabel", problem, "add it", "NoName"))
            elif _LOOKS_LIKE_A_KUBECONFIG.search(kubeconfig):
                sources[_legal_name(given)].append(Source(secret, kubeconfig, given))
            else:
                empty[_legal_name(given)] = ref_of(secret)
    if without := [str(ref) for name, ref in empty.items() if name not in sources]:
        problem = f'no kubeconfig under "{spec.key}" in {some(without)}'
        result.findings.append(warning("spec.key", problem, "check the key and the selector", "NoKubeconfig"))
    return sources


def _is_for_people(name: str, kubeconfigs: Mapping[str, bytes]) -> bool:
    """Cluster API's managed providers write NAME-user-kubeconfig too, labelled as a cluster NAME-user."""
    if not name.endswith(_USER_SUFFIX):
        return False
    main = kubeconfigs.get(f"{name.removesuffix(_USER_SUFFIX)}-kubeconfig")
    if main is None:
        return bool(_PLUGIN.search(kubeconfigs[name]))
    return _SERVER.findall(main) == _SERVER.findall(kubeconfigs[name])


def _legal_name(given: str) -> str:
    return given if len(given) <= MAX_NAME_LENGTH and re.fullmatch(DNS_NAME, given) else unique_name(given)


def _choose(
    discovery: ClusterDiscovery, name: str, sources: list[Source], live: Obj | None, result: Plan
) -> Source | None:
    """The one that can be used, else the present one, else the older."""
    present = live and _source_of(live)
    # A namesake in another namespace is another team's cluster, and must not get this one's workloads.
    fitting = [source for source in sources if not present or source.ref.namespace == present.namespace]
    fitting.sort(key=lambda source: (source.ref != present, seniority(source.secret)))
    context = discovery.spec.template.bootstrap.context
    usable = (source for source in fitting if len(fitting) == 1 or source.connection(context))
    chosen = next(usable, fitting[0] if fitting else None)
    for other in sources:
        if chosen is None or other.ref.namespace != chosen.ref.namespace:
            problem = f'{other.ref} is passed over, as "{name}" is a cluster of another namespace'
            result.findings.append(warning("spec.secrets", problem, "rename one of them", "NameTaken"))
    return chosen


def _source_of(target: Obj) -> Ref:
    ref = dig(target, "spec", "bootstrap", "kubeconfigSecretRef", default={})
    return SECRET.ref(ref.get("name", ""), ref.get("namespace") or target["metadata"]["namespace"])


def _is_same_cluster(discovery: ClusterDiscovery, source: Source, departed: str) -> bool:
    connection = source.connection(discovery.spec.template.bootstrap.context)
    return not departed or connection is None or fingerprint(connection) == departed


def _register(
    discovery: ClusterDiscovery, name: str, source: Source, live: Obj | None, world: World, result: Plan
) -> None:
    ref = TargetCluster.api_kind().ref(name, discovery.namespace)
    if name == IN_CLUSTER_NAME:
        problem = f"{source.ref} is passed over, as {claims.RESERVED_NAME}"
        result.findings.append(warning("spec.secrets", problem, "give its cluster another name", "NameTaken"))
        result.keep += [ref] if live else []
        return
    if live is None and (other := world.get(ref)) and not may_take(other, discovery.ref):
        problem = f"{source.ref} is passed over, as someone else made TargetCluster {name}"
        remedy = "to hand that over, annotate it argosy.dev/adopt=true"
        result.findings.append(warning("spec.secrets", problem, remedy, "NameTaken"))
        return
    if live and SOURCE_MISSING in annotations_of(live):
        result.edits.append(_mark(live, None))
    labels = _more_labels(discovery, source, world)
    if isinstance(labels, Finding):  # Labels decide what is deployed, so half of them will not do.
        result.findings.append(labels)
        result.keep += [ref] if live else []
        return
    spec, template = discovery.spec, discovery.spec.template.dump()
    elsewhere = source.ref.namespace if source.ref.namespace != discovery.namespace else None
    template["bootstrap"]["kubeconfigSecretRef"] = without_none(
        {"name": source.ref.name, "key": spec.key, "namespace": elsewhere}
    )
    target = ref.api_kind.new(
        name,
        ref.namespace,
        labels=describing(labels_of(source.secret) | labels)
        | spec.labels
        | {DISCOVERED_BY: label_value(discovery.name)},
        annotations=spec.annotations,
        spec={key: value for key, value in template.items() if value},
    )
    result.objects.append(Child(target, retain=True, independent=True))


def _label_kind(discovery: ClusterDiscovery) -> ApiKind | None:
    source = discovery.spec.labels_from
    return ApiKind(source.api_version, source.kind) if source else None


def _more_labels(discovery: ClusterDiscovery, source: Source, world: World) -> dict[str, str] | Finding:
    kind = _label_kind(discovery)
    if kind is None:
        return {}
    api = world.api(kind)
    if not world.serves(kind):
        problem = f"the hub does not serve {kind.kind} in {kind.api_version}"
        return warning("spec.labelsFrom", problem, "no cluster is added or changed until it does", "NoLabels")
    ref = kind.ref(source.given_name, source.ref.namespace if api is None or api.namespaced else None)
    obj = world.get(ref)
    if obj is None and not world.offline:
        remedy = "its cluster is not added or changed until it does"
        return warning("spec.labelsFrom", f"{ref} does not exist", remedy, "NoLabels")
    return labels_of(obj)


def _mark(target: Obj, missing_source: str | None) -> Edit:
    return Edit(ref_of(target), {"metadata": {"annotations": {SOURCE_MISSING: missing_source}}})


def _report(result: Plan, missing: list[str], passed_over: list[str]) -> None:
    count = len(result.objects) + len(result.keep)
    status = ClusterDiscoveryStatus.of(clusters=count, missing=len(missing), left=len(passed_over))
    result.status = status.dump()
    result.summary = f"Found {counted(count, 'cluster')}"
    if passed_over:
        result.summary += (
            f"; {some(passed_over)} left, and will be back if ConfigMap argosy-left-<name> is deleted"
        )
    if missing:
        problem = f"the Secret of {some(missing)} is gone or no longer matches"
        remedy = "a cluster stays registered until `argosy cluster leave`"
        result.findings.insert(0, warning("spec.secrets", problem, remedy, "SourceMissing"))
