"""The ApplicationSets among an import's documents."""

from collections.abc import Iterable

from argosy.argocd.cluster_secret import TYPE_LABEL, cluster_of
from argosy.core.apikinds import APPLICATION_SET, SECRET
from argosy.core.marks import OWNER_LABEL
from argosy.core.objects import Obj, dig, labels_of
from argosy.migrate.importing.application_sets.component import convert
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
        draft, notes = convert(obj, names)
        harvest.notes += notes
        if draft:
            harvest.others.append(draft)
            name = draft.ref.name
            harvest.remark(
                draft.source, f"if it runs, take it over with `argosy adopt --applicationset {name}`"
            )


def component_for(obj: Obj, objects: Iterable[Obj]) -> tuple[Obj | None, list[Note]]:
    """For a set on a cluster, among its namespace's cluster Secrets and the Platform."""
    objects = list(objects)
    secrets = (each for each in objects if each["kind"] == SECRET.kind and TYPE_LABEL in labels_of(each))
    draft, notes = convert(obj, {cluster.server: cluster.name for cluster in map(cluster_of, secrets)})
    if draft is None:
        return None, notes
    draft.ref = draft.ref._replace(namespace=dig(obj, "metadata", "namespace"))
    accepted, findings = validated([draft], [each for each in objects if each["kind"] == "Platform"])
    return (draft.build(), notes + findings) if accepted else (None, findings)
