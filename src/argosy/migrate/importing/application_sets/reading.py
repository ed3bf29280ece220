"""The ApplicationSets among an import's documents."""

from collections.abc import Iterable, Mapping

from argosy.argocd.cluster_secret import TYPE_LABEL, cluster_of
from argosy.core.apikinds import APPLICATION_SET, SECRET
from argosy.core.marks import OWNER_LABEL
from argosy.core.objects import Obj, dig, labels_of
from argosy.migrate.importing.application_sets.component import Converted, convert
from argosy.migrate.importing.drafts import Note, validated
from argosy.migrate.importing.harvest import Harvest


def is_set(obj: Obj) -> bool:
    return bool(obj["kind"] == APPLICATION_SET.kind) and OWNER_LABEL not in labels_of(obj)


def read_sets(harvest: Harvest, sets: list[Obj]) -> None:
    """After the cluster Secrets, by which a list's URLs get their names."""
    clusters = (each.data for each in harvest.registrations if each.type == "cluster")
    names = {
        data["server"].rstrip("/"): data["name"] for data in clusters if {"name", "server"} <= data.keys()
    }
    for obj in sets:
        namespace = dig(obj, "metadata", "namespace", default=harvest.namespace)
        harvest.namespace = harvest.namespace or namespace
        if namespace != harvest.namespace:
            why = f"it is in {namespace}, and a component stands beside its Argo CD, in {harvest.namespace}"
            harvest.lose(f"{obj['kind']} {obj['metadata']['name']}", why)
            continue
        draft, notes = _valid(obj, names, [])
        harvest.notes += notes
        if draft:
            harvest.others.append(draft)
            command = f"argosy adopt --applicationset {draft.ref.name} -n {draft.ref.namespace}"
            harvest.remark(draft.source, f"if it runs, take it over with `{command}`")


def component_for(obj: Obj, objects: Iterable[Obj]) -> tuple[Obj | None, list[Note]]:
    """For a set on a cluster, among its namespace's cluster Secrets and the Platform."""
    objects = list(objects)
    secrets = (each for each in objects if each["kind"] == SECRET.kind and TYPE_LABEL in labels_of(each))
    names = {cluster.server: cluster.name for cluster in map(cluster_of, secrets)}
    draft, notes = _valid(obj, names, [each for each in objects if each["kind"] == "Platform"], compared=True)
    return draft.build() if draft else None, notes


def _valid(obj: Obj, names: Mapping[str, str], platform: list[Obj], *, compared: bool = False) -> Converted:
    """Of a set that is refused, only the reason is told."""
    draft, notes = convert(obj, names, compared=compared)
    if draft is None:
        return Converted(None, notes)
    draft.ref = draft.ref._replace(namespace=dig(obj, "metadata", "namespace", default="argocd"))
    accepted, findings = validated([draft], platform)
    return Converted(draft, notes + findings) if accepted else Converted(None, findings)
