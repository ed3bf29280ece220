"""From the documents of one Argo CD, whatever wrote them, to resources that pass `argosy validate`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from argosy.argocd.workloads import PART_OF
from argosy.core.objects import Obj, canonical_json, dig
from argosy.migrate.importing import manifests, operator_resource
from argosy.migrate.importing.application_sets.reading import is_set, read_sets
from argosy.migrate.importing.chart.values import read_values, values_in
from argosy.migrate.importing.drafts import Note, validated
from argosy.migrate.importing.harvest import SECRET_NAME, Harvest
from argosy.migrate.importing.notifications import convert_notifications
from argosy.migrate.importing.pods import is_patch
from argosy.migrate.importing.repositories import convert_registrations
from argosy.migrate.importing.settings import convert_settings
from argosy.migrate.importing.workloads import move_reserved_keys
from argosy.platform.model import PLATFORM_NAME, Platform, PlatformSpec

DEFAULT_NAMESPACE = "argocd"

_MISSHAPEN = (AttributeError, KeyError, TypeError)
_REFERENCE = re.compile(rf'"key":"([-.\w]+)"|{SECRET_NAME}:([-.\w]+)')


class MigrationError(Exception):
    """Something stands in the way. The text says what to do."""


@dataclass
class Imported:
    resources: list[Obj]
    notes: list[Note]
    secrets: dict[str, str] = field(default_factory=dict, repr=False)
    """What the resources expect in the Secret SECRET_NAME."""
    concealed: set[str] = field(default_factory=set, repr=False)
    """Values that no output may show."""


def import_documents(documents: Iterable[Obj], namespace: str | None = None) -> Imported:
    """`namespace` is where the resources go. By default, that is where the input is."""
    harvest = harvest_of(list(documents), namespace or DEFAULT_NAMESPACE)
    drafts = harvest.drafts()
    for draft in drafts:
        draft.ref = draft.ref._replace(namespace=namespace or harvest.namespace)
    platform = list(_platform(harvest, namespace or harvest.namespace))
    drafts, refusals = validated(drafts, platform)
    resources = [draft.build() for draft in drafts if draft.entries or draft is harvest.instance]
    referred = {key for found in _REFERENCE.findall(canonical_json(resources)) for key in found}
    needed = {key: setting for key, setting in harvest.secrets.items() if key in referred}
    label = ",".join(f"{key}={value}" for key, value in PART_OF.items())
    to_store = [
        Note(
            setting.source, f"put its value into Secret {SECRET_NAME} (labelled {label}) as {key}", lost=False
        )
        for key, setting in needed.items()
    ]
    notes = sorted(
        dict.fromkeys([*harvest.all_notes(), *refusals, *to_store]), key=lambda note: not note.lost
    )
    secrets = {key: setting.text for key, setting in needed.items()}
    return Imported([*platform, *resources], notes, secrets, harvest.concealed)


def harvest_of(documents: list[Obj], default_namespace: str = DEFAULT_NAMESPACE) -> Harvest:
    """The drafts before they are validated, with a note for each key that none of them uses."""
    harvest = Harvest(_namespace_of(documents))
    try:
        _require_built(documents)
        _read(harvest, documents, harvest.namespace or default_namespace)
    except _MISSHAPEN as wrong:
        problem = f"the input is not shaped as Kubernetes or the chart would take it ({type(wrong).__name__})"
        raise MigrationError(f"{problem}; check it with `kubectl apply --dry-run=server`") from None
    harvest.namespace = harvest.namespace or default_namespace
    move_reserved_keys(harvest)
    convert_registrations(harvest)
    convert_notifications(harvest)
    convert_settings(harvest)
    return harvest


def _require_built(documents: list[Obj]) -> None:
    """From a part of an install, all else would seem to be switched off."""
    remedy = "build the overlay first: `kubectl kustomize FOLDER | argosy import -`"
    seen = set()
    for document in documents:
        if str(document.get("apiVersion")).startswith("kustomize.config.k8s.io/"):
            raise MigrationError(f"the input holds a {document.get('kind')}; {remedy}")
        workload = manifests.workload_of(document) if _is_object(document) else None
        label = f"{document.get('kind')} {dig(document, 'metadata', 'name')}"
        if "$patch" in document or (workload and is_patch(document)):
            raise MigrationError(f"{label} is a patch, as Kubernetes would not take it alone; {remedy}")
        if workload and label in seen:
            raise MigrationError(f"the input holds {label} twice; {remedy}")
        seen.add(label)


def _is_object(document: Obj) -> bool:
    return all(isinstance(name, str) for name in (document.get("kind"), dig(document, "metadata", "name")))


def _namespace_of(documents: list[Obj]) -> str:
    argocds = (obj for obj in filter(_is_object, documents) if manifests.is_argocds(obj))
    namespaces = sorted({str(dig(obj, "metadata", "namespace", default="")) for obj in argocds} - {""})
    if len(namespaces) > 1:
        raise MigrationError(
            f"the input holds an Argo CD in each of {', '.join(namespaces)}; import one at a time"
        )
    return next(iter(namespaces), "")


def _read(harvest: Harvest, documents: list[Obj], release_namespace: str) -> None:
    objects = [document for document in documents if _is_object(document)]
    others = [document for document in documents if not _is_object(document)]
    nameless = [document for document in others if document.keys() & {"kind", "apiVersion"}]
    values = values_in(harvest, [document for document in others if document not in nameless])
    resources = [obj for obj in objects if obj["kind"] == "ArgoCD"]
    if len(resources) > 1:
        raise MigrationError("the input holds several ArgoCD resources; import one at a time")
    if values:
        read_values(harvest, values, release_namespace)
    for resource in resources:
        operator_resource.read_resource(harvest, resource)
    rest = manifests.read_objects(harvest, [obj for obj in objects if obj not in resources])
    for document in nameless:
        harvest.lose(f"{document.get('kind') or document['apiVersion']} without a name", "it is no object")
    read_sets(harvest, [obj for obj in rest if is_set(obj)])
    rest = [obj for obj in rest if not is_set(obj)]
    if len(rest) == len(objects) and not values:
        raise MigrationError(
            "the input holds no settings, Secrets, ApplicationSet, ArgoCD resource or Helm values of Argo CD"
        )
    for obj in rest:
        harvest.lose(f"{obj['kind']} {obj['metadata']['name']}", "it stays as it is")


def _platform(harvest: Harvest, namespace: str) -> Iterator[Obj]:
    instance = harvest.instance
    if instance and instance.get("spec.scope") == "Cluster" and not PlatformSpec().trusts(namespace):
        harvest.remark("scope", f"the Platform must allow Cluster in {namespace}; merge this one into yours")
        spec = {"instances": {"clusterScopedNamespaces": [namespace]}}
        yield Platform.api_kind().new(PLATFORM_NAME, spec=spec)
